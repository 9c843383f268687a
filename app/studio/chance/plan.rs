//! The best strategy for a property, its sampled estimate, and its weights on the drawing.

use std::collections::BTreeMap;
use std::sync::Arc;

use cellwright_engine::chance::{Advice, Estimate, Strategy};
use cellwright_engine::model::{Model, PropertyId};
use cellwright_engine::project::{Element, Setting};
use cellwright_engine::step::Pilot;
use egui::Context;

use super::Weight;
use crate::studio::canvas::Marks;
use crate::studio::request::Request;
use crate::studio::session::{Load, Session, Simulation, Snapshot};
use crate::studio::worker::{Job, Line};

/// The runs that one request adds, and how many of them are shown at a time.
const RUNS: u64 = 10_000;
const BATCH: u64 = 500;

pub struct Plan {
    settings: Vec<Setting>,
    pub found: Option<Found>,
    pub estimate: Estimate,
    /// Why there is no strategy.
    pub failure: Option<String>,
    job: Option<Job<Result<(), String>, News>>,
}

#[derive(Clone)]
pub struct Found {
    pub model: Arc<Model>,
    pub strategy: Arc<Strategy>,
}

enum News {
    Found(Found),
    Sampled(Estimate),
}

impl Plan {
    pub fn start(window: &Context, snapshot: Snapshot, settings: Vec<Setting>, property: PropertyId) -> Self {
        let in_force = settings.clone();
        let job = Job::spawn(window, move |line| {
            let model = snapshot.compile(&in_force).map_err(|mistakes| mistakes[0].to_string())?;
            let strategy = Arc::new(Strategy::find(&model, property, &line.control)?);
            line.send(News::Found(Found { model, strategy: Arc::clone(&strategy) }));
            sample(&strategy, Estimate::default(), line);
            Ok(())
        });
        Self { settings, found: None, estimate: Estimate::default(), failure: None, job: Some(job) }
    }

    /// Whether it has a strategy for these settings, or is about to.
    pub fn is_under(&self, settings: &[Setting]) -> bool {
        self.settings == settings && (self.found.is_some() || self.is_busy())
    }

    pub fn is_busy(&self) -> bool {
        self.job.is_some()
    }

    pub fn stop(&mut self) {
        if self.job.take().is_some() && self.found.is_none() {
            self.failure = Some("the search for it was stopped".to_owned());
        }
    }

    pub fn poll(&mut self) {
        let ending = Job::poll_with(&mut self.job, |news| match news {
            News::Found(found) => self.found = Some(found),
            News::Sampled(estimate) => self.estimate = estimate,
        });
        if let Some(Err(reason) | Ok(Err(reason))) = ending {
            self.failure = Some(reason);
        }
    }

    pub fn sample_more(&mut self, window: &Context) {
        let (Some(found), estimate) = (self.found.clone(), self.estimate) else { return };
        self.job = Some(Job::spawn(window, move |line| {
            sample(&found.strategy, estimate, line);
            Ok(())
        }));
    }

    pub fn playing(&self, name: &str, meaning: u64) -> Option<Request> {
        let Found { model, strategy } = self.found.clone()?;
        let load = Load::new(format!("Best strategy for {name}"), model, meaning);
        let load = Load { pilot: Some(strategy), settings: self.settings.clone(), ..load };
        Some(Request::Simulate(Simulation::Load(Box::new(load))))
    }

    /// What the strategy does at the step on show. It can follow any run from the start, but only its
    /// own runs have its memory.
    pub fn advice(&self, session: &Session) -> Option<Advice> {
        let (Found { model, strategy }, player) = (self.found.as_ref()?, session.current_player()?);
        let is_own = |pilot: &Arc<dyn Pilot>| std::ptr::addr_eq(Arc::as_ptr(pilot), Arc::as_ptr(strategy));
        if player.simulator.pilot().is_some_and(is_own) {
            return Some(strategy.advice(player.state(), player.simulator.situation().memory));
        }
        let is_at_start = player.position() == 0 && player.state().len() == model.variables.len();
        is_at_start.then(|| strategy.advice(player.state(), &strategy.start(model, player.state())))
    }
}

fn sample(strategy: &Strategy, from: Estimate, line: &Line<Result<(), String>, News>) {
    let next = |estimate: &Estimate| strategy.sample(*estimate, BATCH, &line.control);
    let estimates = std::iter::successors(next(&from), |last| (last.runs < from.runs + RUNS).then(|| next(last))?);
    estimates.for_each(|estimate| line.send(News::Sampled(estimate)));
}

/// Gives each arrow the probability that the strategy takes it now, for each player that may.
pub fn mark(session: &Session, marks: &mut Marks) {
    let Some(study) = session.chance.study.as_ref().filter(|study| study.is_current(session)) else { return };
    let is_shown =
        super::VIEW.is_open(session) || session.current_player().is_some_and(|it| it.simulator.pilot().is_some());
    let (true, Some(found), Some(Advice::Mix(mix, _))) = (is_shown, &study.plan.found, study.plan.advice(session))
    else {
        return;
    };
    let mut weights: BTreeMap<Element, BTreeMap<_, f64>> = BTreeMap::new();
    for (choices, weight) in &mix {
        for (agent, picked) in &choices.picks {
            for (machine, index) in found.model.drawn_transitions(*agent, *picked) {
                *weights.entry(Element::Transition(machine, index)).or_default().entry(*agent).or_default() += weight;
            }
        }
    }
    for (arrow, agents) in weights {
        let mut shares = Vec::from_iter(agents.values().map(|weight| percent(*weight)));
        shares.dedup();
        let players = found.model.list_agents(&Vec::from_iter(agents.keys().copied()));
        let largest = agents.into_values().fold(0.0, f64::max) as f32;
        marks.weights.insert(arrow, Weight { players, shares: shares.join(", "), largest });
    }
}

pub fn percent(weight: f64) -> String {
    match weight * 100.0 {
        share if share < 0.05 => "<0.1%".to_owned(),
        share if share > 99.95 && weight < 1.0 - 1e-9 => ">99.9%".to_owned(),
        share => format!("{}%", format!("{share:.1}").trim_end_matches(".0")),
    }
}
