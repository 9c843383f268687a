//! Where a round leads once everybody has picked: the opponents settle the outcomes that have no
//! probabilities, and then the others are drawn.

use index_vec::{IndexVec, index_vec};

use super::picks::{Digit, Odometer, Twins};
use super::symmetry::Symmetry;
use crate::chance::effort::{Attempt, Effort, Obstacle, refuse};
use crate::chance::game::Node;
use crate::chance::number::{Number, Product};
use crate::model::{AgentId, ENVIRONMENT, Model, Rule, Timing, UpdateId};
use crate::space::{Evaluator, Live, Packing, Rows, Shortlist};

/// A probability's numerator, denominator and quotient, its product, and the count of orderings.
const ROUNDINGS_PER_DRAW: u64 = 8;

/// How much of an update must wait for the outcomes of others.
#[derive(Clone, Copy, PartialEq)]
enum Waiting {
    Nothing,
    Values,
    Conditions,
}

/// Updates with several rules that hold.
#[derive(Default)]
struct Forks {
    /// The position of each among the live updates, and the start of its rules among the ready ones.
    updates: Vec<(usize, usize)>,
    odometer: Odometer,
}

pub struct Rounds<'a, N> {
    model: &'a Model,
    packing: &'a Packing,
    symmetry: &'a Symmetry,
    pub evaluator: Evaluator<'a>,
    pub states: Rows,
    pub twins: Twins,
    /// The result of [`Self::draw`], in the order of the targets.
    pub branches: Vec<(Node, N)>,
    pub roundings: u64,
    /// Some round from the current state changes an agent.
    pub changes_agents: bool,
    current: Node,
    agent_bits: Vec<u64>,
    waiting: IndexVec<UpdateId, Waiting>,
    has_waiting: bool,
    possible_moves: Vec<Shortlist>,
    live: Live<'a>,
    /// For each live update, the position among the live rules of the one that it fires.
    fired: Vec<Option<usize>>,
    /// The positions of the rules that hold, with their probabilities.
    ready: Vec<(usize, N)>,
    open: Forks,
    lotteries: Forks,
    /// Positions among the live updates that are applied after each draw.
    postponed: Vec<usize>,
    /// For each lottery: the weight of the draws up to it, how many twins it has before it, and
    /// how many of those have drawn what it has.
    partial: Vec<(Product<N>, i64, i64)>,
    certain: Vec<u64>,
    next: Vec<u64>,
    codes: Vec<(u64, usize)>,
}

impl<'a, N: Number> Rounds<'a, N> {
    pub fn new(model: &'a Model, packing: &'a Packing, symmetry: &'a Symmetry) -> Self {
        let waiting: IndexVec<_, _> = model.updates.iter().map(|update| waiting(model, &update.rules.raw)).collect();
        Self {
            model,
            packing,
            symmetry,
            evaluator: Evaluator::new(model, packing),
            states: Rows::of_states(packing),
            twins: index_vec![None; model.agents.len()],
            branches: Vec::new(),
            roundings: 0,
            changes_agents: false,
            current: 0,
            agent_bits: packing.mask(model.variables_of(|owner| owner != ENVIRONMENT)),
            has_waiting: !model.exprs.reads(model.round_expressions()).fired.is_empty(),
            waiting,
            possible_moves: Vec::from_iter(
                model.agents.iter().map(|agent| Shortlist::new(model, agent.moves.iter().map(|each| each.guard))),
            ),
            live: Live::new(model, packing),
            fired: Vec::new(),
            ready: Vec::new(),
            open: Forks::default(),
            lotteries: Forks::default(),
            postponed: Vec::new(),
            partial: Vec::new(),
            certain: Vec::new(),
            next: Vec::new(),
            codes: Vec::new(),
        }
    }

    /// The number of the state that stands for this one.
    pub fn number(&mut self, mut state: Vec<u64>) -> Node {
        self.symmetry.sort(self.packing, &mut state, &mut self.codes);
        self.states.number(&state)
    }

    pub fn enter(&mut self, state: Node) -> Attempt<()> {
        let (model, evaluator) = (self.model, &mut self.evaluator);
        evaluator.enter(self.states.row(state));
        evaluator.find_legal_moves(&self.possible_moves);
        if model.timing == Timing::Synchronous && evaluator.legal.iter().any(Vec::is_empty) {
            return Err(Obstacle::Fault);
        }
        for class in &self.symmetry.classes {
            class.codes(self.packing, &evaluator.state, &mut self.codes);
            for (pair, agents) in self.codes.windows(2).zip(class.agents.windows(2)) {
                self.twins[agents[1]] = (pair[0].0 == pair[1].0).then_some(agents[0]);
            }
        }
        self.live.find(evaluator);
        self.fired.resize(self.live.updates.len(), None);
        (self.current, self.changes_agents) = (state, false);
        Ok(())
    }

    /// Follows a change of picks. It settles each open outcome in the first way.
    pub fn prepare(&mut self) -> Attempt<()> {
        self.evaluator.forget_round();
        self.certain.clone_from(&self.evaluator.state);
        self.ready.clear();
        self.postponed.clear();
        for forks in [&mut self.open, &mut self.lotteries] {
            forks.updates.clear();
            forks.odometer.digits.clear();
        }
        for position in 0..self.live.updates.len() {
            let (waiting, start) = (self.waiting[self.live.updates[position].id], self.ready.len());
            if waiting == Waiting::Conditions {
                self.postponed.push(position);
                continue;
            }
            self.find_ready(position);
            let first = self.ready.get(start).map(|(rule, _)| *rule);
            self.fire(position, first);
            if self.ready.len() > start + 1 {
                self.add_fork(position, start);
                self.postponed.push(position);
            } else if waiting == Waiting::Values {
                self.postponed.push(position);
            } else if let Some(rule) = first
                && !self.live.write(&self.live.rules[rule], &mut self.evaluator, &mut self.certain)
            {
                return Err(Obstacle::Fault);
            }
        }
        Ok(())
    }

    /// Settles the open outcomes in the next way, if there is one.
    pub fn resettle(&mut self) -> bool {
        let changed = self.open.odometer.advance();
        for at in 0..self.open.updates.len() {
            let (position, start) = self.open.updates[at];
            self.fire(position, Some(self.ready[start + self.open.odometer.digits[at].value].0));
        }
        changed.is_some()
    }

    /// The updates whose outcome the opponents choose in this round.
    pub fn open_updates(&self) -> impl Iterator<Item = UpdateId> {
        self.open.updates.iter().map(|(position, _)| self.live.updates[*position].id)
    }

    /// Finds the distribution of the next state.
    pub fn draw(&mut self, effort: &mut Effort) -> Attempt<()> {
        self.branches.clear();
        self.partial.clear();
        loop {
            let weight = self.weigh();
            effort.spend(8 * (self.live.updates.len() + self.twins.len()) as u64 + 2 * weight.cost())?;
            let target = self.land()?;
            self.branches.push((target, weight));
            if self.branches.len().is_multiple_of(1 << 16) {
                effort.hold(self.states.bytes() + size_of_val(&self.branches[..]))?;
            }
            match self.lotteries.odometer.advance() {
                Some(changed) => self.partial.truncate(changed),
                None => break,
            }
        }
        let drawn = self.branches.len();
        self.branches.sort_by_key(|(target, _)| *target);
        self.branches.dedup_by(|later, kept| {
            let is_same = later.0 == kept.0;
            if is_same {
                kept.1 += &later.1;
            }
            is_same
        });
        let roundings = ROUNDINGS_PER_DRAW * self.lotteries.updates.len() as u64 + (drawn - self.branches.len()) as u64;
        self.roundings = self.roundings.max(roundings);
        if let [(_, only)] = &mut self.branches[..] {
            *only = N::one();
        }
        Ok(())
    }

    #[inline]
    fn fire(&mut self, position: usize, rule: Option<usize>) {
        self.fired[position] = rule;
        self.evaluator.round.fired[self.live.updates[position].id] = rule.map(|rule| self.live.rules[rule].id);
    }

    #[inline]
    fn find_ready(&mut self, position: usize) {
        let update = &self.live.updates[position];
        for (at, rule) in update.rules.clone().zip(&self.live.rules[update.rules.clone()]) {
            if rule.is_ready(&mut self.evaluator) {
                let chance = self.model.updates[update.id].rules[rule.id].chance;
                let mut value = |part| self.evaluator.in_round(part);
                let weight = chance.map_or_else(N::one, |of| N::fraction(value(of.numerator), value(of.denominator)));
                self.ready.push((at, weight));
            }
        }
    }

    fn add_fork(&mut self, position: usize, start: usize) {
        let (update, first) = (self.live.updates[position].id, self.live.rules[self.ready[start].0].id);
        let is_lottery = self.model.updates[update].rules[first].chance.is_some();
        let forks = if is_lottery { &mut self.lotteries } else { &mut self.open };
        let (agent, picks) = (AgentId::new(update.index()), &self.evaluator.round.picks);
        let twin = self.twins.get(agent).copied().flatten().filter(|twin| picks[*twin] == picks[agent]);
        let is_of = |twin: AgentId, position: usize| self.live.updates[position].id.index() == twin.index();
        let twin = twin.and_then(|twin| forks.updates.iter().rposition(|(other, _)| is_of(twin, *other)));
        forks.updates.push((position, start));
        forks.odometer.digits.push(Digit { value: 0, base: self.ready.len() - start, twin });
    }

    /// Fires the current draw, and returns the probability of all that are like it: a multinomial
    /// for each group of twins.
    fn weigh(&mut self) -> N {
        for at in self.partial.len()..self.lotteries.updates.len() {
            let ((position, start), digit) = (self.lotteries.updates[at], self.lotteries.odometer.digits[at]);
            self.fire(position, Some(self.ready[start + digit.value].0));
            let (digits, chance) = (&self.lotteries.odometer.digits, &self.ready[start + digit.value].1);
            let mut weight = self.partial.last().map_or_else(Product::one, |before| before.0.clone());
            weight.multiply(chance);
            let (mut twins, mut alike) = (1, 1);
            if let Some(twin) = digit.twin {
                twins += self.partial[twin].1;
                alike += if digits[twin].value == digit.value { self.partial[twin].2 } else { 0 };
                weight.multiply(&N::fraction(twins, alike));
            }
            self.partial.push((weight, twins, alike));
        }
        self.partial.last().map_or_else(N::one, |last| last.0.value())
    }

    fn land(&mut self) -> Attempt<Node> {
        if self.has_waiting {
            self.evaluator.forget_round();
        }
        self.next.clone_from(&self.certain);
        for at in 0..self.postponed.len() {
            let (position, start) = (self.postponed[at], self.ready.len());
            if self.waiting[self.live.updates[position].id] == Waiting::Conditions {
                self.find_ready(position);
                if self.ready.len() > start + 1 {
                    return refuse("a choice among outcomes depends on the outcomes of others in the same round");
                }
                let only = self.ready.drain(start..).next().map(|(rule, _)| rule);
                self.fire(position, only);
            }
            if let Some(rule) = self.fired[position]
                && !self.live.write(&self.live.rules[rule], &mut self.evaluator, &mut self.next)
            {
                return Err(Obstacle::Fault);
            }
        }
        if self.live.faults.iter().any(|when| self.evaluator.in_round(*when) != 0) {
            return Err(Obstacle::Fault);
        }
        let words = self.next.iter().zip(&self.evaluator.state).zip(&self.agent_bits);
        self.changes_agents |= words.fold(0, |changed, ((new, old), bits)| changed | (new ^ old) & bits) != 0;
        if self.next.iter().eq(&self.evaluator.state) {
            return Ok(self.current);
        }
        self.symmetry.sort(self.packing, &mut self.next, &mut self.codes);
        Ok(self.states.number(&self.next))
    }
}

fn waiting(model: &Model, rules: &[Rule]) -> Waiting {
    let chances = rules.iter().flat_map(|rule| rule.chance).flat_map(|chance| [chance.numerator, chance.denominator]);
    let values = rules.iter().flat_map(|rule| &rule.assignments).map(|(_, value)| *value);
    if !model.exprs.reads(rules.iter().map(|rule| rule.when).chain(chances)).fired.is_empty() {
        Waiting::Conditions
    } else if !model.exprs.reads(values).fired.is_empty() {
        Waiting::Values
    } else {
        Waiting::Nothing
    }
}
