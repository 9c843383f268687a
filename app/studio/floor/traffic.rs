//! A long random run, for the heat map and the deliveries.

use std::sync::Arc;

use cellwright_engine::floor::{self, Traffic};
use cellwright_engine::model::Model;
use cellwright_engine::project::Setting;

use crate::studio::session::Session;
use crate::studio::worker::Job;

pub struct Survey {
    pub rounds: usize,
    pub is_hidden: bool,
    pub outcome: Option<Result<Traffic, String>>,
    /// The meaning and the settings that the outcome is for.
    subject: (u64, Vec<Setting>),
    runs: u64,
    job: Option<Job<Result<Traffic, String>>>,
}

impl Default for Survey {
    fn default() -> Self {
        Self { rounds: 10_000, is_hidden: false, outcome: None, subject: Default::default(), runs: 0, job: None }
    }
}

impl Survey {
    pub fn on_show(&self, session: &Session) -> Option<&Traffic> {
        self.outcome.as_ref()?.as_ref().ok().filter(|_| !self.is_hidden && self.is_current(session))
    }

    pub fn is_current(&self, session: &Session) -> bool {
        session.is_current(self.subject.0) && self.subject.1 == super::settings_in_force(session)
    }

    pub fn is_running(&self) -> bool {
        self.job.is_some()
    }

    pub fn stop(&mut self) {
        self.job = None;
    }

    pub fn poll(&mut self) {
        self.outcome = Job::poll(&mut self.job).map(Result::flatten).or(self.outcome.take());
    }
}

/// The model under the settings in force, if it has a vehicle.
pub fn model(session: &Session) -> Option<&Arc<Model>> {
    let configured = session.solution().and_then(|trial| trial.verdicts.model.as_ref());
    let model = configured.or(session.analysis.model(session.revision().meaning))?;
    model.floor.as_ref().filter(|plant| !plant.vehicles().is_empty()).map(|_| model)
}

/// Each run has a new seed.
pub fn start(session: &mut Session) {
    let Some(model) = model(session).cloned() else { return };
    let subject = (session.revision().meaning, super::settings_in_force(session).to_vec());
    let (rounds, runs) = (session.floor.traffic.rounds, session.floor.traffic.runs + 1);
    let job = Job::spawn(&session.window, move |line| {
        floor::traffic(&model, rounds, runs, &line.control).map_err(|stopped| stopped.to_string())
    });
    session.floor.traffic = Survey { rounds, subject, runs, job: Some(job), ..Survey::default() };
}
