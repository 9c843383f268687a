//! Who decides a round: the user or a strategy, and chance for the rest.

use std::collections::BTreeMap;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Picks, Recording, Round};
use crate::model::{AgentId, Model, MoveId, RuleId, State, UpdateId};

/// The parts of a round that are not left to chance.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Choices {
    pub picks: BTreeMap<AgentId, MoveId>,
    /// Each fires if it is among the rules that hold.
    pub rules: BTreeMap<UpdateId, RuleId>,
}

/// A strategy that plays some of the agents. Its memory is recorded with each step, so a run can
/// branch anywhere.
pub trait Pilot: Send + Sync {
    fn choose(&self, at: &Situation, dice: &mut Dice) -> Choices;

    /// Its answer to the picks of a round, which stand unless the answer replaces them.
    fn respond(&self, _at: &Situation, _picks: &Picks) -> Choices {
        Choices::default()
    }

    /// Its memory in an initial state. The length never changes.
    fn start(&self, _model: &Model, _state: &State) -> Vec<i64> {
        Vec::new()
    }

    fn remember(&self, _model: &Model, _memory: &mut [i64], _before: &State, _round: &Round, _after: &State) {}

    /// What the user should know at this step, such as the budget that is left.
    fn remark(&self, _at: &Situation) -> String {
        String::new()
    }
}

/// What a [`Pilot`] is shown before a round.
#[derive(Clone, Copy)]
pub struct Situation<'a> {
    pub model: &'a Model,
    /// It may go on beyond `step`.
    pub run: &'a Recording,
    pub step: usize,
    pub state: &'a State,
    pub memory: &'a [i64],
}

/// Random numbers that follow from a seed and a step alone, so that going back and forth in a run
/// does not change what chance does.
pub struct Dice(ChaCha8Rng);

#[derive(Clone, Copy)]
pub(super) enum Throw {
    InitialState,
    Round(usize),
    Pilot(usize),
}

impl Choices {
    /// Leaves nothing of a round to chance.
    pub fn of(round: &Round) -> Self {
        Self {
            picks: round.picks.iter_enumerated().filter_map(|(agent, pick)| Some((agent, (*pick)?))).collect(),
            rules: round.fired.iter_enumerated().filter_map(|(update, rule)| Some((update, (*rule)?))).collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.picks.is_empty() && self.rules.is_empty()
    }
}

impl Dice {
    pub(super) fn new(seed: u64, throw: Throw) -> Self {
        let mut numbers = ChaCha8Rng::seed_from_u64(seed);
        numbers.set_stream(match throw {
            Throw::InitialState => 0,
            Throw::Round(step) => 2 * step as u64 + 1,
            Throw::Pilot(step) => 2 * step as u64 + 2,
        });
        Self(numbers)
    }

    /// At least 0, and less than 1.
    pub fn fraction(&mut self) -> f64 {
        self.0.random()
    }

    /// `count` must not be 0.
    pub fn below(&mut self, count: usize) -> usize {
        self.0.random_range(0..count)
    }

    pub(super) fn one_of<T: Copy>(&mut self, items: &[T]) -> Option<T> {
        match items {
            [] => None,
            [only] => Some(*only),
            _ => Some(items[self.below(items.len())]),
        }
    }
}
