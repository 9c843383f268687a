//! A long random run, for the heat map and the deliveries.

use std::sync::Arc;

use cellwright_engine::floor::{self, Traffic};
use cellwright_engine::model::Model;

use crate::studio::session::Session;
use crate::studio::views::{self, Basis, Work};

pub struct Survey {
    pub rounds: usize,
    pub is_hidden: bool,
    pub work: Work<Traffic>,
    pub basis: Basis,
    runs: u64,
}

impl Default for Survey {
    fn default() -> Self {
        Self { rounds: 10_000, is_hidden: false, work: Work::Idle, basis: Basis::default(), runs: 0 }
    }
}

impl Survey {
    pub fn on_show(&self, session: &Session) -> Option<&Traffic> {
        self.work.value().filter(|_| !self.is_hidden && self.basis.is_current(session))
    }
}

/// The model under the settings in force, if it has a vehicle.
pub fn model(session: &Session) -> Option<&Arc<Model>> {
    views::model_in_force(session).filter(|model| model.floor.as_ref().is_some_and(|it| !it.vehicles().is_empty()))
}

/// Each run has a new seed.
pub fn start(session: &mut Session) {
    let Some(model) = model(session).cloned() else { return };
    let (rounds, runs) = (session.floor.traffic.rounds, session.floor.traffic.runs + 1);
    let work = Work::start(&session.window, "Driving", move |line| floor::traffic(&model, rounds, runs, &line.control));
    session.floor.traffic = Survey { rounds, is_hidden: false, work, basis: Basis::in_force(session), runs };
}
