//! A run of a model.

use super::{Refusal, Round};
use crate::model::{FaultId, Model, State};

/// `rounds[n]` leads from `states[n]` to `states[n + 1]`. The first state is initial.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace {
    pub states: Vec<State>,
    pub rounds: Vec<Round>,
    pub ending: Ending,
}

/// What follows the last state of a run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The run could go on in any way.
    Open,
    /// The last state is the one at this step, and the rounds since then repeat forever.
    Loop(usize),
    /// This round from the last state meets a fault.
    Fault(Round, FaultId),
}

impl Trace {
    pub fn starting_at(state: State) -> Self {
        Self { states: vec![state], rounds: Vec::new(), ending: Ending::Open }
    }

    pub fn last_state(&self) -> &State {
        &self.states[self.rounds.len()]
    }

    pub fn push(&mut self, round: Round, state: State) {
        self.rounds.push(round);
        self.states.push(state);
    }

    /// Forgets everything after the state at `step`.
    pub fn truncate(&mut self, step: usize) {
        self.states.truncate(step + 1);
        self.rounds.truncate(step);
        self.ending = Ending::Open;
    }

    /// Plays the trace on the model. The error is the first step that the model does not allow.
    pub fn replay(&self, model: &Model) -> Result<(), usize> {
        if !model.holds(model.initial, &self.states[0]) {
            return Err(0);
        }
        for (step, round) in self.rounds.iter().enumerate() {
            if model.successor(&self.states[step], round).as_ref() != Ok(&self.states[step + 1]) {
                return Err(step + 1);
            }
        }
        let ends_as_stated = match &self.ending {
            Ending::Open => true,
            Ending::Loop(start) => *start < self.rounds.len() && self.states[*start] == *self.last_state(),
            Ending::Fault(round, fault) => model.successor(self.last_state(), round) == Err(Refusal::Fault(*fault)),
        };
        if ends_as_stated { Ok(()) } else { Err(self.rounds.len()) }
    }
}
