//! What the session does for the simulator.

use std::sync::Arc;

use cellwright_engine::model::{AgentId, Model, MoveId, RuleId, UpdateId};
use cellwright_engine::project::Setting;
use cellwright_engine::step::{Pilot, Recording, Simulator, Trace};

use super::Player;
use super::scenarios::Scenarios;
use super::until::Until;
use super::watching::Watching;
use crate::studio::session::Session;
use crate::studio::worker::Job;

pub enum Simulation {
    Load(Box<Load>),
    /// Makes the evidence on show an ordinary run, at one of its steps.
    TakeOver(usize),
    Choose(AgentId, Option<MoveId>),
    Force(UpdateId, Option<RuleId>),
    SeeAs(Option<AgentId>),
    SetSpeed(f32),
    SetSeed(u32),
    BranchOff,
    ShowBranch(usize),
    DropBranch,
    RunUntil(String),
    StopRunning,
    Watch(String),
    Unwatch(usize),
    SaveScenario,
    PlayScenario(usize),
}

/// A run to put on show, from which the user can step on.
pub struct Load {
    pub title: String,
    pub model: Arc<Model>,
    pub meaning: u64,
    /// Those in force in the model.
    pub settings: Vec<Setting>,
    /// Those that the model was compiled with, if they are not the project's.
    pub constants: Vec<(String, i64)>,
    /// Without one, the seed picks an initial state.
    pub trace: Option<Trace>,
    pub pilot: Option<Arc<dyn Pilot>>,
    pub step: usize,
}

#[derive(Default)]
pub struct SimulationState {
    pub seed: u32,
    pub until: Until,
    pub watching: Watching,
    pub scenarios: Scenarios,
    starting: Option<Job<Result<Player, String>>>,
}

impl Load {
    pub fn new(title: String, model: Arc<Model>, meaning: u64) -> Self {
        Self { title, model, meaning, settings: Vec::new(), constants: Vec::new(), trace: None, pilot: None, step: 0 }
    }

    fn into_player(self, seed: u64) -> Result<Player, String> {
        let mut simulator = match &self.trace {
            Some(trace) => Simulator::following(self.model, Recording::of(trace), seed),
            None => Simulator::new(Arc::clone(&self.model), seed).map_err(|halt| halt.describe(&self.model))?,
        };
        if let Some(pilot) = self.pilot {
            simulator = simulator.with_pilot(pilot);
        }
        simulator.go_to(self.step);
        let title = Some(self.title).filter(|title| !title.is_empty());
        Ok(Player { title, constants: self.constants, ..Player::new(simulator, self.meaning, self.settings) })
    }
}

impl SimulationState {
    pub fn is_busy(&self) -> bool {
        self.starting.is_some() || self.until.is_running() || self.watching.is_busy() || self.scenarios.is_busy()
    }
}

impl Session {
    pub(in crate::studio::session) fn simulate(&mut self, request: Simulation) {
        self.simulation.scenarios.refusal = None;
        match request {
            Simulation::Load(load) => self.load(*load),
            Simulation::TakeOver(step) => self.play(|player| {
                player.take_over();
                player.jump(|simulator| simulator.go_to(step));
            }),
            Simulation::Choose(agent, picked) => self.play(|player| player.choose(agent, picked)),
            Simulation::Force(update, rule) => self.play(|player| player.force(update, rule)),
            Simulation::SeeAs(agent) => self.play(|player| player.see_as(agent)),
            Simulation::SetSpeed(speed) => self.speed = speed,
            Simulation::SetSeed(seed) => self.set_seed(seed),
            Simulation::BranchOff => self.play(|player| {
                player.take_over();
                player.jump(Simulator::branch_off);
            }),
            Simulation::ShowBranch(branch) => self.play(|player| player.jump(|simulator| simulator.switch_to(branch))),
            Simulation::DropBranch => self.play(|player| player.jump(Simulator::drop_branch)),
            Simulation::RunUntil(condition) => self.run_until(condition),
            Simulation::StopRunning => self.simulation.until = Until::default(),
            Simulation::Watch(text) => self.simulation.watching.edit(|watches| watches.push(text)),
            Simulation::Unwatch(index) => self.simulation.watching.edit(|watches| drop(watches.remove(index))),
            Simulation::SaveScenario => self.save_scenario(),
            Simulation::PlayScenario(index) => self.play_scenario(index),
        }
    }

    pub(in crate::studio::session) fn update_simulation(&mut self) {
        if let Some(started) = Job::poll(&mut self.simulation.starting) {
            self.put_on_show(started.flatten());
        }
        self.update_until();
        let meaning = self.revision().meaning;
        if let Some(player) = &mut self.player {
            player.is_playing &= player.meaning == meaning;
            player.tick(&self.window, self.speed);
        }
        self.update_watching();
        self.update_scenarios();
    }

    pub fn play(&mut self, act: impl FnMut(&mut Player)) {
        self.player.iter_mut().for_each(act);
    }

    /// Begins a new run, in an initial state that the seed picks.
    pub fn restart(&mut self) {
        let (meaning, configured) = (self.revision().meaning, self.solution().map(|trial| &trial.verdicts));
        let settings = configured.map(|verdicts| verdicts.settings.clone()).unwrap_or_default();
        let model = configured.and_then(|verdicts| verdicts.model.as_ref()).or(self.analysis.model(meaning));
        let Some(model) = model.cloned() else { return };
        self.load(Load { settings, ..Load::new(String::new(), model, meaning) });
    }

    pub(in crate::studio::session) fn put_on_show(&mut self, started: Result<Player, String>) {
        let viewer = self.player.as_ref().and_then(|old| Some(old.model().agents[old.seeing_as?].name.clone()));
        (self.start_failure, self.player) = (started.as_ref().err().cloned(), started.ok());
        self.simulation.starting = None;
        let seed = self.simulation.seed.into();
        self.play(|player| {
            player.simulator.set_seed(seed);
            // Evidence is about what all the agents do.
            let viewer = viewer.as_ref().filter(|_| player.showing.is_none());
            player.see_as(player.model().agents.position(|agent| Some(&agent.name) == viewer));
        });
    }

    /// The search for an initial state can take long.
    fn load(&mut self, load: Load) {
        let seed = self.simulation.seed.into();
        match load.trace {
            Some(_) => self.put_on_show(load.into_player(seed)),
            None => self.simulation.starting = Some(Job::spawn(&self.window, move |_| load.into_player(seed))),
        }
    }

    fn set_seed(&mut self, seed: u32) {
        (self.simulation.seed, self.simulation.until) = (seed, Until::default());
        self.play(|player| {
            player.simulator.set_seed(seed.into());
            player.preview = None;
        });
        if self.player.as_ref().is_none_or(Player::is_untouched) {
            self.restart();
        }
    }
}
