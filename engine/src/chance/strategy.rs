//! The best strategy for a question, in a form that can be shown and played.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rustc_hash::FxHashMap;

use super::automaton::{LOST, Memory, START, WON};
use super::bracket::bracket;
use super::build::{Arena, Lineup};
use super::checker::Checker;
use super::effort::{Attempt, Effort, refuse};
use super::game::{Node, Side};
use super::number::Interval;
use super::reach::{Pairs, Reach};
use super::shadow::Shadow;
use super::solve::{Policy, drawn};
use crate::control::Control;
use crate::model::{AgentId, Formula, Model, PropertyId, State, UpdateId};
use crate::step::{Choices, Dice, Pilot, Round, Situation};

/// A strategy is a table over the whole game, which is not worth waiting longer for.
const ALLOWANCE: u64 = 1 << 34;
/// The normal distribution's quantile for a confidence of 95 in 100.
const QUANTILE: f64 = 1.959_963_984_540_054;

/// It plays the coalition or, if the formula has none, everybody.
pub struct Strategy {
    pub players: Vec<AgentId>,
    /// What the strategy guarantees, and what the best opponents concede.
    pub value: Interval,
    side: Side,
    is_negated: bool,
    lineup: Lineup,
    arena: Arena<f64>,
    pairs: Pairs,
    policy: Policy,
    /// Whether the coalition wants the path formula to hold.
    maximises: bool,
    /// If the game is the loose one of some crowds. The memory then has its flags after the automaton's state.
    shadow: Option<Shadow>,
    /// The initial state that is worst for the coalition.
    start: Node,
}

/// What a strategy does at one moment of a run.
#[derive(Clone, Debug, PartialEq)]
pub enum Advice {
    /// The run has settled whether the path formula holds.
    Settled(bool),
    /// The joint moves with their weights, and bounds on the probability of the path formula from here on, which
    /// may be far apart.
    Mix(Vec<(Choices, f64)>, Interval),
    /// The run has left the game, as a change of settings can make it do.
    Astray,
}

/// How often the path formula held when both sides played their best.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Estimate {
    pub runs: u64,
    pub successes: u64,
}

impl Strategy {
    /// The error is the reason why there is none to show.
    pub fn find(model: &Model, property: PropertyId, control: &Control) -> Result<Self, String> {
        control.report(|progress| progress.phase = "finding the strategy".to_owned());
        Self::attempt(model, property, control).map_err(|obstacle| obstacle.to_string())
    }

    fn attempt(model: &Model, property: PropertyId, control: &Control) -> Attempt<Self> {
        let property = &model.properties[property];
        let Ok(Formula::Chance(odds)) = &property.formula else {
            return refuse("only a formula that is one question about a probability has a strategy");
        };
        let (mut task, effort) =
            (Checker::new(model, control).flattener(property).task(odds)?, &mut Effort::new(control, ALLOWANCE));
        let side = if task.coalition.is_empty() { Side::Opponents } else { Side::Coalition };
        let (width, mut shadow, mut bracketed) = (control.interval_width(), None, None);
        if side == Side::Coalition
            && let Some(found) = bracket(&task, &task.lineup(effort)?, width, control)?
            && found.judgement.interval.width() <= width
        {
            shadow = Some(Shadow { loose: found.loose.model.clone(), stand_ins: found.stand_ins });
            (task, bracketed) = (found.loose, Some(found.judgement.interval));
        }
        let lineup = Lineup { recorded: Some(side), horizon: task.goal.horizon(), ..task.lineup(effort)? };
        let arena = Arena::build(&task.model, &lineup, effort)?;
        let (reach, pairs) = Reach::product(&arena, task.quest(false), effort)?;
        let policy = Policy::new(reach, width, effort)?;
        let sign = if task.seeker == Side::Coalition { 1.0 } else { -1.0 };
        let worth = |root: &Node| sign * policy.values[*root as usize].middle();
        let Some(start) = policy.reach.roots.iter().copied().min_by(|a, b| worth(a).total_cmp(&worth(b))) else {
            return refuse("the model has no initial state");
        };
        let (value, is_negated, maximises) = (Interval::ANY, task.goal.is_negated, task.maximises());
        let players = if side == Side::Coalition { task.coalition } else { model.agents.indices().collect() };
        let strategy =
            Self { players, value, side, is_negated, lineup, arena, pairs, policy, maximises, shadow, start };
        let value = strategy.value_at(start);
        Ok(Self { value: value.hull(bracketed.unwrap_or(value)), ..strategy })
    }

    /// The memory is the one that this strategy keeps as a [`Pilot`].
    pub fn advice(&self, state: &State, memory: &[i64]) -> Advice {
        let (located, memory) = (self.locate(state, memory), memory.first());
        let memory = memory.and_then(|memory| Memory::try_from(*memory).ok());
        if let Some(end @ (WON | LOST)) = memory {
            return Advice::Settled((end == WON) != self.is_negated);
        }
        let found = located.zip(memory).and_then(|((number, agents), memory)| {
            Some((number, agents, self.pairs.nodes.get_index_of(&(number, memory))? as Node))
        });
        let Some((number, agents, node)) = found else { return Advice::Astray };
        let moves = &self.arena.moves[number as usize];
        let mix = self.policy.mix(node, self.side).iter().map(|(at, weight)| (choices(&moves[*at], &agents), *weight));
        Advice::Mix(mix.collect(), self.prospect(node))
    }

    /// Adds runs to an estimate. The same calls give the same estimate.
    pub fn sample(&self, estimate: Estimate, runs: u64, control: &Control) -> Option<Estimate> {
        let (mut dice, effort) =
            (ChaCha8Rng::seed_from_u64(estimate.runs), &mut Effort::new(control, Effort::UNLIMITED));
        (0..runs).try_fold(estimate, |Estimate { runs, successes }, _| {
            effort.spend(1).ok()?;
            let holds = self.policy.sample(self.start, &mut dice, effort).ok()? != self.is_negated;
            Some(Estimate { runs: runs + 1, successes: successes + u64::from(holds) })
        })
    }

    fn value_at(&self, node: Node) -> Interval {
        let value = self.policy.values[node as usize];
        if self.is_negated { value.complement() } else { value }
    }

    /// Contains the probability in the real game. The loose game is known to have the same value only at the start.
    /// Later, the crowds may have lost what they keep in it.
    fn prospect(&self, node: Node) -> Interval {
        let value = self.value_at(node);
        match self.shadow {
            None => value,
            Some(_) if self.maximises => Interval { high: 1.0, ..value },
            Some(_) => Interval { low: 0.0, ..value },
        }
    }

    /// The number of the state that stands for this one, and who plays each agent's part in that.
    fn locate(&self, state: &State, memory: &[i64]) -> Option<(Node, FxHashMap<AgentId, AgentId>)> {
        let loose = self.shadow.as_ref().map(|shadow| shadow.state(state, memory.get(1..).unwrap_or_default()));
        let state = loose.as_ref().unwrap_or(state);
        let (packing, symmetry) = (&self.arena.packing, &self.lineup.symmetry);
        let (mut packed, mut codes, mut agents) = (packing.pack(state), Vec::new(), FxHashMap::default());
        for class in &symmetry.classes {
            class.codes(packing, &packed, &mut codes);
            codes.sort_unstable();
            agents.extend(class.agents.iter().zip(&codes).map(|(part, (_, at))| (*part, class.agents[*at])));
        }
        symmetry.sort(packing, &mut packed, &mut codes);
        Some((self.arena.states.find(&packed)?, agents))
    }

    /// Lets the automaton read the state that the run has come to.
    fn enter(&self, memory: &mut [i64], state: &State) {
        let letter = self.locate(state, memory).map(|(number, _)| self.pairs.letters[number as usize]);
        let next = Memory::try_from(memory[0]).ok().and_then(|left| match left {
            WON | LOST => Some(left),
            _ => self.pairs.automaton.known_step(left, letter?),
        });
        memory[0] = next.map_or(-1, i64::from);
    }
}

fn choices(round: &Round, agents: &FxHashMap<AgentId, AgentId>) -> Choices {
    let player = |part: usize| agents.get(&AgentId::new(part)).map_or(part, |agent| agent.index());
    let picks = round.picks.iter().enumerate().filter_map(|(part, pick)| Some((AgentId::new(player(part)), (*pick)?)));
    let rules = round.fired.iter().enumerate().filter_map(|(part, rule)| Some((UpdateId::new(player(part)), (*rule)?)));
    Choices { picks: picks.collect(), rules: rules.collect() }
}

impl Pilot for Strategy {
    fn choose(&self, at: &Situation, dice: &mut Dice) -> Choices {
        match self.advice(at.state, at.memory) {
            Advice::Mix(mix, _) => drawn(mix.into_iter(), dice.fraction()),
            Advice::Settled(_) | Advice::Astray => Choices::default(),
        }
    }

    fn start(&self, _model: &Model, state: &State) -> Vec<i64> {
        let mut memory = vec![START.into()];
        memory.extend(self.shadow.iter().flat_map(|shadow| shadow.first_flags(state)));
        self.enter(&mut memory, state);
        memory
    }

    fn remember(&self, model: &Model, memory: &mut [i64], before: &State, round: &Round, after: &State) {
        if let Some(shadow) = &self.shadow {
            shadow.follow(model, &mut memory[1..], before, round);
        }
        self.enter(memory, after);
    }

    fn remark(&self, at: &Situation) -> String {
        match self.advice(at.state, at.memory) {
            Advice::Settled(true) => "the path formula holds on this run".to_owned(),
            Advice::Settled(false) => "the path formula fails on this run".to_owned(),
            Advice::Mix(_, value) => {
                format!("probability from here: {}", value.in_words(4, |it| format!("{it:.4}")))
            }
            Advice::Astray => "the strategy does not know this state".to_owned(),
        }
    }
}

impl Estimate {
    pub fn mean(self) -> f64 {
        self.successes as f64 / self.runs.max(1) as f64
    }

    /// Wilson's interval, which holds the probability in about 95 of 100 estimates.
    pub fn confidence(self) -> Interval {
        let (runs, mean, square) = (self.runs as f64, self.mean(), QUANTILE * QUANTILE);
        let centre = (self.successes as f64 + square / 2.0) / (runs + square);
        let radius = QUANTILE * (runs * mean * (1.0 - mean) + square / 4.0).sqrt() / (runs + square);
        Interval { low: (centre - radius).max(0.0), high: (centre + radius).min(1.0) }
    }
}
