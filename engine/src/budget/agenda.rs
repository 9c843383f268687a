//! The states whose budgets must be worked out again, in the order in which that pays.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::arena::Number;

const NOT_DUE: i64 = i64::MAX;
const IN_TURN: i64 = i64::MIN;

pub struct Agenda {
    /// These come first, from the lowest key on.
    by_key: BinaryHeap<Reverse<(i64, Number)>>,
    in_turn: VecDeque<Number>,
    /// For each state, the lowest key with which it is waiting.
    keys: Vec<i64>,
}

impl Agenda {
    /// No state can be put on it before it is admitted.
    pub fn new(states: usize) -> Self {
        Self { by_key: BinaryHeap::new(), in_turn: VecDeque::new(), keys: vec![IN_TURN; states] }
    }

    pub fn admit(&mut self, state: Number) {
        self.keys[state as usize] = NOT_DUE;
    }

    /// Without a key, the state waits its turn.
    pub fn push(&mut self, state: Number, key: Option<i64>) {
        if key.unwrap_or(IN_TURN) < self.keys[state as usize] {
            self.keys[state as usize] = key.unwrap_or(IN_TURN);
            match key {
                Some(key) => self.by_key.push(Reverse((key, state))),
                None => self.in_turn.push_back(state),
            }
        }
    }

    pub fn pop(&mut self) -> Option<Number> {
        let mut by_key = std::iter::from_fn(|| self.by_key.pop());
        let lowest = by_key.find(|Reverse((key, state))| self.keys[*state as usize] == *key);
        let state = lowest.map(|Reverse((_, state))| state).or_else(|| self.in_turn.pop_front())?;
        self.admit(state);
        Some(state)
    }
}
