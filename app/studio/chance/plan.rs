//! The best strategy for a property, and its sampled estimate.

use std::sync::Arc;

use cellwright_engine::chance::{Advice, Estimate, Strategy};
use cellwright_engine::model::{Model, PropertyId};
use cellwright_engine::project::Setting;
use cellwright_engine::step::Pilot;
use egui::Context;

use crate::studio::session::{Load, Session, Snapshot};
use crate::studio::views::{self, Basis, Work};

/// The runs that one request adds are shown batch by batch.
const BATCHES: usize = 20;
const RUNS_PER_BATCH: u64 = 500;

pub struct Plan {
    pub search: Work<Found>,
    pub sampling: Work<(), Estimate>,
    pub estimate: Estimate,
}

pub struct Found {
    pub model: Arc<Model>,
    pub strategy: Arc<Strategy>,
}

impl Plan {
    pub fn start(window: &Context, snapshot: Snapshot, settings: Vec<Setting>, property: PropertyId) -> Self {
        let search = Work::start(window, "Searching", move |line| {
            let model = snapshot.compile(&settings, &line.control).map_err(views::first_mistake)?;
            Ok(Found { strategy: Arc::new(Strategy::find(&model, property, &line.control)?), model })
        });
        Self { search, sampling: Work::Idle, estimate: Estimate::default() }
    }

    pub fn poll(&mut self, window: &Context) {
        if self.search.poll() {
            self.sample_more(window);
        }
        self.sampling.poll_with(|estimate| self.estimate = estimate);
    }

    pub fn sample_more(&mut self, window: &Context) {
        let Some(found) = self.search.value() else { return };
        let (strategy, from) = (Arc::clone(&found.strategy), self.estimate);
        self.sampling = Work::start(window, "Sampling", move |line| {
            let mut estimate = from;
            for _ in 0..BATCHES {
                let Some(better) = strategy.sample(estimate, RUNS_PER_BATCH, &line.control) else { break };
                estimate = better;
                line.send(estimate);
            }
            Ok(())
        });
    }

    pub fn playing(&self, name: &str, basis: &Basis) -> Option<Load> {
        let Found { model, strategy } = self.search.value()?;
        Some(Load { pilot: Some(strategy.clone()), ..basis.load(format!("Best strategy for “{name}”."), model) })
    }

    /// What the strategy does at the step on show. It can follow any run of its model from the start, but only
    /// its own runs have its memory.
    pub fn advice(&self, session: &Session, basis: &Basis) -> Option<Advice> {
        let Found { model, strategy } = self.search.value().filter(|_| basis.is_current(session))?;
        if let Some(player) = views::piloted_by(session, strategy) {
            return Some(strategy.advice(player.state(), player.simulator.situation().memory));
        }
        let player = session.current_player().filter(|player| player.position() == 0)?;
        // The run that refutes a proof has another number of agents.
        let is_same_model = player.settings == basis.settings() && player.state().len() == model.variables.len();
        is_same_model.then(|| strategy.advice(player.state(), &strategy.start(model, player.state())))
    }
}
