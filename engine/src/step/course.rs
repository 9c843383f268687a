//! A run that is read once from start to end, whether it was recorded or is being played.

use std::cell::RefCell;
use std::rc::Rc;

use super::{Change, Choices, Ending, Halt, Probe, Reader, Recording, Round, Walk};
use crate::model::{Model, State};

/// A copy reads the same steps again.
pub trait Course: Clone {
    fn step(&self) -> usize;
    fn state(&self) -> &State;
    /// The round that led to this step.
    fn round(&self) -> &Round;
    fn changes(&self) -> &[Change];
    /// Goes to the next step, if there is one.
    fn advance(&mut self) -> bool;
    /// A loop is known from the start, and a fault at the last step.
    fn ending(&self) -> Ending;

    /// The state that [`Self::round`] began in.
    fn before(&self) -> State {
        let mut before = self.state().clone();
        self.changes().iter().for_each(|change| before[change.variable] = change.old);
        before
    }
}

/// The [`Course`] of a [`Recording`].
#[derive(Clone)]
pub struct Recorded<'r> {
    reader: Reader<'r>,
    ending: &'r Ending,
}

/// Rounds by chance, in constant memory.
#[derive(Clone)]
pub struct ByChance {
    walk: Walk,
    changes: Vec<Change>,
    last_step: usize,
    /// It ends early where this holds.
    goal: Option<Probe>,
    /// Shared by the copies, so that it is known once any has come to the end.
    stop: Rc<RefCell<Option<(Stop, State)>>>,
}

/// Why rounds by chance ended before the last step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    Halted(Halt),
    GoalMet,
    /// The goal has no value, for this reason.
    GoalUndefined(String),
}

impl Stop {
    pub fn describe(&self, model: &Model) -> String {
        match self {
            Self::Halted(halt) => halt.describe(model),
            Self::GoalMet => "the condition holds".to_owned(),
            Self::GoalUndefined(reason) => format!("the condition has no value: {reason}"),
        }
    }
}

impl Probe {
    /// Why a run with this goal stops in a state, if it does.
    pub fn stop_at(&self, model: &Model, state: &State) -> Option<Stop> {
        match self.value(model, state) {
            Ok(value) => (value != 0).then_some(Stop::GoalMet),
            Err(reason) => Some(Stop::GoalUndefined(reason.to_owned())),
        }
    }
}

impl Recording {
    pub fn course(&self) -> Recorded<'_> {
        Recorded { reader: self.reader(0), ending: self.ending() }
    }
}

impl Course for Recorded<'_> {
    fn step(&self) -> usize {
        self.reader.step()
    }

    fn state(&self) -> &State {
        &self.reader.moment().state
    }

    fn round(&self) -> &Round {
        &self.reader.moment().round
    }

    fn changes(&self) -> &[Change] {
        self.reader.changes()
    }

    fn advance(&mut self) -> bool {
        self.reader.advance()
    }

    fn ending(&self) -> Ending {
        self.ending.clone()
    }
}

impl ByChance {
    /// The goal is a probe of the walk's model.
    pub fn new(walk: Walk, last_step: usize, goal: Option<Probe>) -> Self {
        Self { walk, changes: Vec::new(), last_step, goal, stop: Rc::default() }
    }

    /// With the last state.
    pub fn stop(&self) -> Option<(Stop, State)> {
        self.stop.borrow().clone()
    }

    fn play(&mut self) -> Result<(), Option<Stop>> {
        if let Some(stop) = self.goal.as_ref().and_then(|goal| goal.stop_at(self.walk.model(), self.walk.state())) {
            return Err(Some(stop));
        }
        if self.walk.step() >= self.last_step {
            return Err(None);
        }
        self.changes = self.walk.advance(&Choices::default()).map_err(Stop::Halted)?;
        Ok(())
    }
}

impl Course for ByChance {
    fn step(&self) -> usize {
        self.walk.step()
    }

    fn state(&self) -> &State {
        self.walk.state()
    }

    fn round(&self) -> &Round {
        self.walk.round()
    }

    fn changes(&self) -> &[Change] {
        &self.changes
    }

    fn advance(&mut self) -> bool {
        self.play().map_err(|stop| self.stop.replace(stop.map(|stop| (stop, self.walk.state().clone())))).is_ok()
    }

    fn ending(&self) -> Ending {
        match self.stop() {
            Some((Stop::Halted(Halt::Fault(fault)), _)) => Ending::Fault(self.walk.round().clone(), fault),
            _ => Ending::Open,
        }
    }
}
