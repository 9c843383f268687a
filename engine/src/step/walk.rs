//! One round after another, with chance making the choices that are left open. Nothing is recorded.

use std::sync::Arc;

use index_vec::index_vec;

use super::pilot::Throw;
use super::prospect::{Prospect, prospect};
use super::{Change, Choices, Dice, InitialStates, Picks, Refusal, Round, Stepper};
use crate::model::{AgentId, ENVIRONMENT, FaultId, Language, Model, MoveId, RuleId, State, Timing, UpdateId, VarId};

/// How many random rounds may leave a variable's range before the run is given up.
const ROUND_ATTEMPTS: usize = 1_000;

/// A state of a model that rounds take further.
#[derive(Clone)]
pub struct Walk {
    stepper: Stepper,
    /// For the rounds that are still to be drawn.
    pub seed: u64,
    step: usize,
    /// How many of the last rounds changed no agent.
    quiet_rounds: usize,
}

/// Why a run cannot start or go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Halt {
    NoInitialState,
    /// The search for an initial state was given up. There may still be one.
    InitialStateNotFound,
    /// These agents have no legal action, so there is no round.
    Stuck(Vec<AgentId>),
    /// No agent can ever change again, and these are not in a final state.
    Deadlock(Vec<AgentId>),
    /// Every agent is in a final state, and nothing can change.
    Finished,
    /// The chosen moves are not legal together.
    Illegal,
    Fault(FaultId),
    /// Every round that was tried takes a variable out of its range, last this one.
    OutOfRange(VarId),
}

/// An update that could fire any of several rules.
#[derive(Clone, Debug, PartialEq)]
pub struct Fork {
    pub update: UpdateId,
    /// Each with its probability, if it has one.
    pub rules: Vec<(RuleId, Option<f64>)>,
}

impl Walk {
    /// Starts in an initial state that the seed picks.
    pub fn new(model: Arc<Model>, seed: u64) -> Result<Self, Halt> {
        let mut dice = Dice::new(seed, Throw::InitialState);
        let mut search = InitialStates::new(&model);
        match search.search(|| dice.below(2) == 0) {
            Some(state) => Ok(Self::starting_at(model, &state, seed)),
            None if search.is_finished() => Err(Halt::NoInitialState),
            None => Err(Halt::InitialStateNotFound),
        }
    }

    pub fn starting_at(model: Arc<Model>, state: &State, seed: u64) -> Self {
        Self { stepper: Stepper::new(model, state), seed, step: 0, quiet_rounds: 0 }
    }

    pub fn model(&self) -> &Arc<Model> {
        self.stepper.model()
    }

    pub fn step(&self) -> usize {
        self.step
    }

    pub fn state(&self) -> &State {
        self.stepper.state()
    }

    /// The round that was last drawn.
    pub fn round(&self) -> &Round {
        self.stepper.round()
    }

    pub fn legal_moves(&self, agent: AgentId) -> &[MoveId] {
        self.stepper.legal_moves(agent)
    }

    /// Plays a round, and returns what it changed.
    pub fn advance(&mut self, choices: &Choices) -> Result<Vec<Change>, Halt> {
        let changes = self.draw(choices)?;
        self.take(&changes);
        Ok(changes)
    }

    /// Goes to the next step, by the changes of some round.
    pub(crate) fn take(&mut self, changes: &[Change]) {
        self.stepper.apply(changes);
        self.quiet_rounds = if self.is_quiet(changes) { self.quiet_rounds + 1 } else { 0 };
        self.step += 1;
    }

    pub(crate) fn stepper(&mut self) -> &mut Stepper {
        &mut self.stepper
    }

    pub(crate) fn go_to(&mut self, step: usize, state: &State) {
        self.stepper.go_to(state);
        (self.step, self.quiet_rounds) = (step, 0);
    }

    /// Settles the next round without taking it.
    pub(super) fn draw(&mut self, choices: &Choices) -> Result<Vec<Change>, Halt> {
        let changes = self.throw(choices)?;
        self.dead_end(choices, &changes).map_or(Ok(changes), Err)
    }

    /// Like [`Self::draw`], but also at a dead end.
    pub(crate) fn throw(&mut self, choices: &Choices) -> Result<Vec<Change>, Halt> {
        let (mut dice, mut halt) = (Dice::new(self.seed, Throw::Round(self.step)), Halt::Illegal);
        for _ in 0..ROUND_ATTEMPTS {
            let picks = self.picks(choices, &mut dice)?;
            let choose = |stepper: &Stepper, update: UpdateId, ready: &[RuleId]| {
                let drawn = Fork::new(stepper, update, ready.iter().copied()).draw(&mut dice);
                choices.rules.get(&update).copied().filter(|forced| ready.contains(forced)).unwrap_or(drawn)
            };
            match self.stepper.play(&picks, choose) {
                Ok(changes) => return Ok(changes),
                Err(Refusal::Fault(fault)) => return Err(Halt::Fault(fault)),
                Err(Refusal::Illegal) => break,
                Err(Refusal::OutOfRange(variable)) => halt = Halt::OutOfRange(variable),
            }
        }
        Err(halt)
    }

    /// Where the round that was just drawn could have gone otherwise, with the same picks.
    pub(super) fn forks(&self) -> Vec<Fork> {
        let fired = self.round().fired.iter_enumerated().filter(|(_, rule)| rule.is_some());
        let forks = fired.map(|(update, _)| Fork::new(&self.stepper, update, self.stepper.ready_rules(update)));
        forks.filter(|fork| fork.rules.len() > 1).collect()
    }

    /// Chance draws for chosen agents too, so that choosing for one leaves the others' picks alone.
    fn picks(&self, choices: &Choices, dice: &mut Dice) -> Result<Picks, Halt> {
        let mut picks: Picks = index_vec![None; self.model().agents.len()];
        let is_legal = |(agent, picked): (&AgentId, &MoveId)| {
            agent.index() < picks.len() && self.legal_moves(*agent).binary_search(picked).is_ok()
        };
        if !choices.picks.iter().all(is_legal) {
            return Err(Halt::Illegal);
        }
        match (self.model().timing, choices.picks.len()) {
            (Timing::Synchronous, _) if self.stepper.able_agents().len() < picks.len() => {
                return Err(Halt::Stuck(picks.indices().filter(|id| self.legal_moves(*id).is_empty()).collect()));
            }
            (Timing::Synchronous, _) => {
                picks.iter_mut_enumerated().for_each(|(agent, pick)| *pick = dice.one_of(self.legal_moves(agent)));
            }
            (Timing::Interleaved, 0) => {
                if let Some(agent) = dice.one_of(self.stepper.able_agents()) {
                    picks[agent] = dice.one_of(self.legal_moves(agent));
                }
            }
            (Timing::Interleaved, 1) => {}
            (Timing::Interleaved, _) => return Err(Halt::Illegal),
        }
        choices.picks.iter().for_each(|(agent, picked)| picks[*agent] = Some(*picked));
        Ok(picks)
    }

    fn is_quiet(&self, changes: &[Change]) -> bool {
        changes.iter().all(|change| self.model().variables[change.variable].owner == ENVIRONMENT)
    }

    /// Only a quiet round can come from a dead end. During a long lull the test is made less and
    /// less often, and an action that somebody chose is taken even at a dead end.
    fn dead_end(&self, choices: &Choices, changes: &[Change]) -> Option<Halt> {
        let model = self.model();
        if model.language == Language::Ispl || !self.is_quiet(changes) {
            return None;
        }
        let waits = |agent: AgentId, picked: &MoveId| model.agents[agent].moves[*picked].transitions.is_empty();
        let all_wait = || {
            let mut able = self.stepper.able_agents().iter();
            able.all(|agent| self.legal_moves(*agent).iter().all(|legal| waits(*agent, legal)))
        };
        let is_due = self.quiet_rounds.count_ones() <= 1 || changes.is_empty() && all_wait();
        if !is_due || !choices.picks.iter().all(|(agent, picked)| waits(*agent, picked)) {
            return None;
        }
        let is_for_good = match prospect(model, self.state()) {
            Prospect::AgentsMayChange => return None,
            other => other == Prospect::NothingChanges,
        };
        let agents = model.agents.indices().skip(1);
        let unfinished: Vec<_> = agents.filter(|id| !model.holds(model.agents[*id].finished, self.state())).collect();
        match unfinished.is_empty() {
            true => is_for_good.then_some(Halt::Finished),
            false => (is_for_good || model.forbids_deadlock).then_some(Halt::Deadlock(unfinished)),
        }
    }
}

impl Fork {
    fn new(stepper: &Stepper, update: UpdateId, ready: impl Iterator<Item = RuleId>) -> Self {
        let model = stepper.model();
        let value = |expr| model.value_in_round(expr, stepper.state(), stepper.round()) as f64;
        let probability = |rule: RuleId| {
            let chance = model.updates[update].rules[rule].chance.as_ref()?;
            Some(value(chance.numerator) / value(chance.denominator))
        };
        Self { update, rules: ready.map(|rule| (rule, probability(rule))).collect() }
    }

    /// Rules without probabilities are equally likely. Probabilities that are no distribution make
    /// the round a fault, whichever rule fires.
    fn draw(&self, dice: &mut Dice) -> RuleId {
        let mut rest = dice.fraction();
        let drawn = self.rules.iter().find(|(_, probability)| {
            rest -= probability.unwrap_or(1.0 / self.rules.len() as f64);
            rest < 0.0
        });
        drawn.unwrap_or(&self.rules[0]).0
    }
}

impl Halt {
    pub fn describe(&self, model: &Model) -> String {
        match self {
            Self::NoInitialState => "no state satisfies the initial condition".to_owned(),
            Self::InitialStateNotFound => "the search for an initial state was given up".to_owned(),
            Self::Stuck(agents) => format!("deadlock: no legal action for {}", model.list_agents(agents)),
            Self::Deadlock(_) => "deadlock: no agent can ever change again".to_owned(),
            Self::Finished => "every agent is in a final state".to_owned(),
            Self::Illegal => "the chosen actions are not legal here".to_owned(),
            Self::Fault(fault) => format!("model fault: {}", model.faults[*fault].message),
            Self::OutOfRange(variable) => {
                format!("no round was found that keeps {} in its range", model.variable_name(*variable))
            }
        }
    }

    /// The agents that a deadlock holds up.
    pub fn blocked_agents(&self) -> &[AgentId] {
        match self {
            Self::Stuck(agents) | Self::Deadlock(agents) => agents,
            _ => &[],
        }
    }
}
