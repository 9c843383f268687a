//! Saves the run on show as a scenario, replays the project's after each edit, and plays one.

use std::sync::Arc;

use cellwright_engine::project::{Element, Scenario};
use cellwright_engine::scenario::{self, Replay, Standing};
use cellwright_engine::step::{Ending, Simulator};

use super::Player;
use crate::studio::document::{Command, Part, unused_name};
use crate::studio::request::Request;
use crate::studio::session::{ResultsTab, Session};
use crate::studio::worker::Job;

#[derive(Default)]
pub struct Scenarios {
    /// The source that was last replayed, or is being replayed.
    source: Option<u64>,
    /// One for each scenario of that source, once they have come.
    replays: Vec<Replay>,
    replaying: Option<Job<Vec<Replay>>>,
    recording: Option<Job<Result<Scenario, String>>>,
    /// Why the run could not be saved.
    pub refusal: Option<String>,
}

impl Scenarios {
    pub fn is_busy(&self) -> bool {
        self.replaying.is_some() || self.recording.is_some()
    }
}

impl Session {
    /// How a scenario fares in the project as it is now, if that is known.
    pub fn replay(&self, index: usize) -> Option<&Replay> {
        let scenarios = &self.simulation.scenarios;
        scenarios.replays.get(index).filter(|_| scenarios.source == Some(self.revision().source))
    }

    /// Why the run on show cannot be saved as a scenario.
    pub fn scenario_obstacle(&self) -> Option<&'static str> {
        Some(match self.current_player() {
            _ if !self.is_editable() => "An ISPL file has no place for scenarios.",
            None => "There is no run of the current model. Restart.",
            Some(player) if player.last_step() == 0 && *player.run().ending() == Ending::Open => "Take a step first.",
            Some(_) if self.simulation.scenarios.recording.is_some() => "The run is being saved.",
            Some(_) => return None,
        })
    }

    pub(super) fn save_scenario(&mut self) {
        let Some(player) = self.current_player().filter(|_| self.scenario_obstacle().is_none()) else { return };
        let (project, model, run) = (self.project().clone(), Arc::clone(player.model()), player.run().clone());
        let mut constants = project.constants.clone();
        for constant in &mut constants {
            let own = player.constants.iter().find(|(name, _)| *name == constant.name);
            constant.value = own.map_or(constant.value, |(_, value)| *value);
        }
        let (seed, watched) = (self.simulation.seed, self.simulation.watching.conditions(&run.state(run.last_step())));
        self.simulation.scenarios.recording = Some(Job::spawn(&self.window, move |line| {
            let mut scenario = scenario::record(&project, &constants, &model, &run, seed, &line.control)?;
            let is_new = |condition: &String| !scenario.expect.contains(condition);
            let watched: Vec<String> = watched.into_iter().filter(is_new).collect();
            scenario.expect.extend(watched.into_iter().filter(|_| !matches!(run.ending(), Ending::Fault(..))));
            Ok(scenario)
        }));
    }

    pub(super) fn play_scenario(&mut self, index: usize) {
        let (Some(replay), Some(scenario)) = (self.replay(index), self.project().scenarios.get(index)) else { return };
        let Some((model, run)) = &replay.run else { return };
        let player = Player {
            title: Some(format!("Scenario “{}”.", scenario.name)),
            flaw: replay.flaw.clone().map(|flaw| (run.identity(), flaw)),
            constants: scenario.constants.iter().map(|constant| (constant.name.clone(), constant.value)).collect(),
            is_playing: run.last_step() > 0,
            ..Player::new(Simulator::following(Arc::clone(model), run.clone(), 0), self.revision().meaning, Vec::new())
        };
        self.put_on_show(Ok(player));
    }

    pub(super) fn update_scenarios(&mut self) {
        let (count, scenarios) = (self.project().scenarios.len(), &mut self.simulation.scenarios);
        if let Some(replays) = Job::poll(&mut scenarios.replaying) {
            scenarios.replays =
                replays.unwrap_or_else(|cause| vec![Replay::without_run(Standing::Error, cause); count]);
        }
        if let Some(recorded) = Job::poll(&mut scenarios.recording).map(Result::flatten) {
            scenarios.refusal = recorded.as_ref().err().cloned();
            recorded.into_iter().for_each(|scenario| self.add_scenario(scenario));
        }
        let revision = self.revision();
        let compiles = self.analysis.knows(revision) && !self.analysis.refuses(revision);
        if compiles && !self.project().scenarios.is_empty() && self.simulation.scenarios.source != Some(revision.source)
        {
            let (project, scenarios) = (self.project().clone(), &mut self.simulation.scenarios);
            (scenarios.source, scenarios.replays) = (Some(revision.source), Vec::new());
            scenarios.replaying = Some(Job::spawn(&self.window, move |line| {
                scenario::replay(&project, &[], &Vec::from_iter(0..project.scenarios.len()), &line.control)
            }));
        }
    }

    /// The cursor goes to its name.
    fn add_scenario(&mut self, scenario: Scenario) {
        let kept = &self.project().scenarios;
        let (element, name) =
            (Element::Scenario(kept.len()), unused_name("scenario", kept.iter().map(|kept| &kept.name)));
        let addition = Command::Add(element, Part::Scenario(Scenario { name, ..scenario }));
        [Request::Edit(addition, None), Request::Reveal(element), Request::FocusInspector]
            .into_iter()
            .for_each(|request| self.handle(request));
        if self.results_tab != ResultsTab::Simulator {
            self.results_tab = ResultsTab::Properties;
        }
    }
}
