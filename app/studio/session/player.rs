//! The run on show: one that the user steps through, or the evidence for a verdict.

use std::collections::BTreeMap;
use std::sync::Arc;

use cellwright_engine::check::{Evidence, Run};
use cellwright_engine::model::{AgentId, Language, MoveId, Timing};
use cellwright_engine::project::{Project, Setting};
use cellwright_engine::step::{Ending, Halt, Simulator};
use egui::Context;

use super::Verdicts;
use super::settings::wording;
use super::trial::governs;

/// In steps per second.
pub const SPEEDS: [f32; 6] = [0.5, 1.0, 2.0, 5.0, 20.0, 1000.0];
/// Playback pauses here, so that a run left alone does not fill the memory.
const LONGEST_PLAYBACK: usize = 100_000;
const MOST_STEPS_PER_FRAME: usize = 50;

pub struct Player {
    pub simulator: Simulator,
    pub meaning: u64,
    /// Those in force in the simulator's model.
    pub settings: Vec<Setting>,
    pub showing: Option<Showing>,
    /// What the user has picked for the next round. Chance picks the rest.
    pub chosen: BTreeMap<AgentId, MoveId>,
    /// Why the last attempt at a round failed.
    pub halt: Option<Halt>,
    pub is_playing: bool,
    /// Playback goes round a loop again and again, instead of ending with it.
    repeats: bool,
    /// When playback last took a step, on egui's clock.
    last_step_at: Option<f64>,
}

pub struct Showing {
    pub title: String,
    pub evidence: Evidence,
    pub run: usize,
}

impl Showing {
    pub fn run(&self) -> &Run {
        &self.evidence.runs[self.run]
    }
}

impl Player {
    pub fn new(simulator: Simulator, meaning: u64, settings: Vec<Setting>) -> Self {
        Self {
            simulator,
            meaning,
            settings,
            showing: None,
            chosen: BTreeMap::new(),
            halt: None,
            is_playing: false,
            repeats: false,
            last_step_at: None,
        }
    }

    pub fn watching(verdicts: &Verdicts, title: String, evidence: Evidence) -> Option<Self> {
        let simulator =
            Simulator::following(Arc::clone(verdicts.model.as_ref()?), evidence.runs.first()?.trace.clone(), 0);
        let showing = Some(Showing { title, evidence, run: 0 });
        Some(Self { showing, is_playing: true, ..Self::new(simulator, verdicts.meaning, verdicts.settings.clone()) })
    }

    /// Nothing is lost if such a run is replaced.
    pub fn is_untouched(&self) -> bool {
        self.last_step() == 0 && self.showing.is_none()
    }

    pub fn has_settings(&self) -> bool {
        !self.settings.is_empty()
    }

    /// The moves that an open environment withholds at a step of the evidence.
    pub fn withheld(&self, step: usize) -> &[MoveId] {
        let Some(run) = self.showing.as_ref().map(Showing::run) else { return &[] };
        let at = |step| run.withheld.iter().find(|(other, _)| *other == step).map(|(_, moves)| &moves[..]);
        let again = match run.trace.ending {
            Ending::Loop(start) if step == self.last_step() => at(start),
            _ => None,
        };
        at(step).or(again).unwrap_or_default()
    }

    /// The settings for a move's action, such as `Receiver.collect: only when go`.
    pub fn settings_for(&self, id: AgentId, picked: MoveId) -> String {
        let agent = &self.simulator.model().agents[id];
        let own = self.settings.iter().filter(|setting| governs(setting, agent, agent.action_of(picked)));
        let own = own.map(|setting| format!("{}.{}: {}", setting.agent, setting.action, wording(&setting.guard)));
        own.collect::<Vec<_>>().join("; ")
    }

    pub fn last_step(&self) -> usize {
        self.simulator.trace().rounds.len()
    }

    /// The step that Forward leads to. From the end of a loop, that is the loop's first.
    pub fn next_step(&self) -> Option<usize> {
        match self.simulator.trace().ending {
            _ if self.simulator.position() < self.last_step() => Some(self.simulator.position() + 1),
            Ending::Loop(start) => Some(start + 1),
            _ => None,
        }
    }

    /// Whether all that anybody can do is the `wait` that stands in for no legal action.
    pub fn is_at_standstill(&self) -> bool {
        let (model, state) = (self.simulator.model(), self.simulator.state());
        let only_waits = |id: AgentId| {
            model.legal_moves(id, state).iter().all(|legal| model.agents[id].moves[*legal].transitions.is_empty())
        };
        model.language == Language::Project && model.agents.indices().all(only_waits)
    }

    pub fn go_to(&mut self, step: usize) {
        self.is_playing = false;
        self.move_to(step);
    }

    pub fn show_run(&mut self, run: usize, step: usize) {
        if let Some(showing) = self.showing.as_mut().filter(|showing| run < showing.evidence.runs.len()) {
            showing.run = run;
            self.simulator = Simulator::following(Arc::clone(self.simulator.model()), showing.run().trace.clone(), 0);
            self.go_to(step);
        }
    }

    pub fn choose(&mut self, agent: AgentId, picked: Option<MoveId>) {
        if picked.is_some() && self.simulator.model().timing == Timing::Interleaved {
            self.chosen.clear();
        }
        self.chosen.remove(&agent);
        self.chosen.extend(picked.map(|picked| (agent, picked)));
        self.is_playing = false;
    }

    /// Plays a new round from the step on show, which makes evidence an ordinary run.
    pub fn step(&mut self) {
        let chosen: Vec<_> = std::mem::take(&mut self.chosen).into_iter().collect();
        self.halt = self.simulator.step(&chosen).err();
        if matches!(self.halt, None | Some(Halt::Fault(_))) {
            self.showing = None;
        }
    }

    pub fn toggle_playback(&mut self) {
        self.is_playing = !self.is_playing;
        (self.repeats, self.last_step_at) = (true, None);
        if self.is_playing && self.showing.is_some() && self.next_step().is_none() {
            self.move_to(0);
        }
    }

    pub fn tick(&mut self, window: &Context, speed: f32) {
        if !self.is_playing {
            return;
        }
        let now = window.input(|input| input.time);
        let waited = (now - *self.last_step_at.get_or_insert(now)) as f32;
        let due = ((waited * speed) as usize).min(MOST_STEPS_PER_FRAME);
        for _ in 0..due {
            self.is_playing = self.is_playing && self.advance();
            self.last_step_at = Some(now);
        }
        window.request_repaint_after_secs(1.0 / speed - if due == 0 { waited } else { 0.0 });
    }

    /// Whether playback goes on.
    fn advance(&mut self) -> bool {
        match self.next_step() {
            Some(step) => self.move_to(step),
            None if self.showing.is_some() => return false,
            None => {
                self.step();
                return self.halt.is_none() && !self.is_at_standstill() && self.last_step() < LONGEST_PLAYBACK;
            }
        }
        let loops = self.repeats && self.next_step().is_some();
        self.showing.is_none() || loops || self.simulator.position() < self.last_step()
    }

    fn move_to(&mut self, step: usize) {
        self.simulator.go_to(step);
        self.chosen.clear();
        self.halt = None;
    }
}

/// The actions that leave an agent's state and that it cannot take, each with what forbids it.
pub fn obstacles(project: &Project, player: &Player, id: AgentId) -> BTreeMap<String, String> {
    let (model, state) = (player.simulator.model(), player.simulator.state());
    let agent = &model.agents[id];
    let mut obstacles = BTreeMap::new();
    let Some(machine) = project.machine(agent.machine) else { return obstacles };
    let here = machine.states.get(model.drawn_state(id, state)).map(|state| &state.name);
    for (picked, offer) in agent.moves.iter_enumerated() {
        let mut drawn = offer.transitions.iter().filter_map(|index| machine.transitions.get(*index));
        let Some(transition) = drawn.find(|transition| Some(&transition.from) == here) else { continue };
        let reason = match transition.guard.trim() {
            _ if model.holds(offer.guard, state) => {
                format!("blocked by the setting {}", player.settings_for(id, picked))
            }
            "" => "it is not offered here".to_owned(),
            guard => format!("its guard {guard} is false"),
        };
        obstacles.insert(agent.action_of(picked).label(), reason);
    }
    for legal in model.legal_moves(id, state) {
        obstacles.remove(&agent.action_of(legal).label());
    }
    obstacles
}
