//! Runs on in the background until a condition holds.

use std::sync::Arc;
use std::time::{Duration, Instant};

use cellwright_engine::diagnostic::Diagnostic;
use cellwright_engine::model::Model;
use cellwright_engine::step::{Choices, Probe, Runs, Simulator, Stop};

use super::Player;
use super::watching::probed;
use crate::studio::session::Session;
use crate::studio::worker::{Job, Line};

const MOST_ROUNDS: usize = 1_000_000;
const MOST_BYTES: usize = 1 << 30;
const NEWS_INTERVAL: Duration = Duration::from_millis(100);

type Ended = Result<String, String>;

#[derive(Default)]
pub struct Until {
    job: Option<Job<Ended, Runs>>,
    /// The run and the step at which the job left the player. If the user moves it, the job ends.
    left_at: (u64, usize),
    /// How it ended, or why it could not run.
    result: Option<Ended>,
}

impl Until {
    pub fn is_running(&self) -> bool {
        self.job.is_some()
    }

    pub fn result(&self) -> Option<&Ended> {
        self.result.as_ref()
    }
}

impl Session {
    /// A blank condition never holds.
    pub(super) fn run_until(&mut self, condition: String) {
        let (source, Some(player)) = (self.source(), &mut self.player) else { return };
        player.is_playing = false;
        let (mut simulator, first, options) = (player.simulator.clone(), player.chosen.clone(), player.options());
        let job = Job::spawn(&self.window, move |line| {
            let text = if condition.trim().is_empty() { None } else { Some([condition]) };
            let model = text.map(|text| probed(&source, &options, &text, simulator.model())).transpose()?;
            let goal = model.as_ref().map(|model| Ok((&**model, model.condition_probe(0)?)));
            let goal = goal.transpose().map_err(|mistake: Diagnostic| mistake.to_string())?;
            let ending = run(&mut simulator, first, goal, line);
            line.send(simulator.runs().clone());
            Ok(ending)
        });
        self.simulation.until = Until { job: Some(job), left_at: place(player), result: None };
    }

    pub(super) fn update_until(&mut self) {
        let (meaning, until) = (self.revision().meaning, &mut self.simulation.until);
        let is_undisturbed =
            |player: &&mut Player| place(player) == until.left_at && !player.is_playing && player.meaning == meaning;
        let Some(player) = self.player.as_mut().filter(is_undisturbed) else { return *until = Until::default() };
        let mut latest = None;
        until.result =
            Job::poll_with(&mut until.job, |runs| latest = Some(runs)).map(Result::flatten).or(until.result.take());
        if let Some(runs) = latest {
            let before = (player.run().identity(), player.last_step());
            player.jump(|simulator| simulator.adopt(runs));
            if before != (player.run().identity(), player.last_step()) {
                player.take_over();
            }
            until.left_at = place(player);
        }
    }
}

fn place(player: &Player) -> (u64, usize) {
    (player.run().identity(), player.position())
}

/// Takes at least one step: along the run as far as it goes, unless the user has chosen otherwise,
/// and then by chance. Returns why it stopped.
fn run(
    simulator: &mut Simulator,
    mut choices: Choices,
    goal: Option<(&Model, &Probe)>,
    line: &Line<Ended, Runs>,
) -> String {
    let (model, mut told_at) = (Arc::clone(simulator.model()), Instant::now());
    let stop_at = |state: &_| goal.and_then(|(model, probe)| probe.stop_at(model, state));
    if choices.is_empty() {
        let (mut reader, mut stop) = (simulator.run().reader(simulator.position()), None);
        while stop.is_none() && line.control.proceed().is_ok() && reader.advance() {
            stop = stop_at(&reader.moment().state);
        }
        simulator.go_to(reader.step());
        if let Some(stop) = stop {
            return stop.describe(&model);
        }
    }
    for _ in 0..MOST_ROUNDS {
        let halt = simulator.step(&std::mem::take(&mut choices)).err();
        if let Some(stop) = halt.map(Stop::Halted).or_else(|| stop_at(simulator.state())) {
            return stop.describe(&model);
        }
        if told_at.elapsed() >= NEWS_INTERVAL {
            if line.control.proceed().is_err() || simulator.run().bytes() > MOST_BYTES {
                return "the run has filled its gigabyte of memory".to_owned();
            }
            line.send(simulator.runs().clone());
            told_at = Instant::now();
        }
    }
    format!("a million rounds have passed{}", if goal.is_some() { ", and the condition has not held" } else { "" })
}
