//! The run on show: one that the user steps through, or the evidence for a verdict.

mod playback;
mod requests;
mod scenarios;
mod until;
mod watching;

use std::sync::Arc;

use cellwright_engine::check::{Evidence, Run};
use cellwright_engine::model::{AgentId, Model, MoveId, RuleId, State, Timing, UpdateId, VarId};
use cellwright_engine::project::Setting;
use cellwright_engine::scenario::Flaw;
use cellwright_engine::source::Options;
use cellwright_engine::step::{Choices, Ending, Halt, Preview, Recording, Round, Runs, Simulator};

use super::Verdicts;
use playback::Clock;
pub use playback::SPEEDS;
pub use requests::{Load, Simulation, SimulationState};
pub use watching::Reading;

pub struct Player {
    pub simulator: Simulator,
    pub meaning: u64,
    /// Those in force in the simulator's model.
    pub settings: Vec<Setting>,
    /// The values that constants have in that model, where they need not be the project's.
    constants: Vec<(String, i64)>,
    pub showing: Option<Showing>,
    /// Of a run that was loaded, or taken over from evidence.
    title: Option<String>,
    /// What is wrong with the scenario on show, with the identity of its run.
    flaw: Option<(u64, Flaw)>,
    /// What the user has picked for the next round. Chance picks the rest.
    pub chosen: Choices,
    /// The next round. It is worked out before each frame that needs it.
    preview: Option<Preview>,
    /// Why the last attempt at a round failed.
    halt: Option<Halt>,
    pub is_playing: bool,
    clock: Clock,
    /// The agent to whose view everything is narrowed.
    pub seeing_as: Option<AgentId>,
    /// What that agent sees, in order.
    seen: Vec<VarId>,
}

pub struct Showing {
    pub title: String,
    pub evidence: Evidence,
    pub run: usize,
}

/// The round that led to the step on show.
#[derive(Clone, Copy)]
pub struct Motion<'p> {
    pub before: &'p State,
    pub round: &'p Round,
    /// How far its animation has come: 1 at rest.
    pub fraction: f32,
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
            constants: Vec::new(),
            showing: None,
            flaw: None,
            title: None,
            chosen: Choices::default(),
            preview: None,
            halt: None,
            is_playing: false,
            clock: Clock::default(),
            seeing_as: None,
            seen: Vec::new(),
        }
    }

    pub fn watching(verdicts: &Verdicts, title: String, evidence: Evidence) -> Option<Self> {
        let run = Recording::of(&evidence.runs.first()?.trace);
        let simulator = Simulator::following(Arc::clone(verdicts.model.as_ref()?), run, 0);
        let showing = Some(Showing { title, evidence, run: 0 });
        Some(Self { showing, is_playing: true, ..Self::new(simulator, verdicts.meaning, verdicts.settings.clone()) })
    }

    pub fn model(&self) -> &Arc<Model> {
        self.simulator.model()
    }

    /// The branch on show.
    pub fn run(&self) -> &Recording {
        self.simulator.run()
    }

    pub fn position(&self) -> usize {
        self.simulator.position()
    }

    pub fn last_step(&self) -> usize {
        self.run().last_step()
    }

    pub fn loop_start(&self) -> Option<usize> {
        if let Ending::Loop(start) = self.run().ending() { Some(*start) } else { None }
    }

    pub fn state(&self) -> &State {
        self.simulator.state()
    }

    pub fn legal_moves(&self, agent: AgentId) -> &[MoveId] {
        self.simulator.legal_moves(agent)
    }

    pub fn title(&self) -> Option<&str> {
        self.showing.as_ref().map(|showing| showing.title.as_str()).or(self.title.as_deref())
    }

    pub fn flaw(&self) -> Option<&Flaw> {
        self.flaw.as_ref().filter(|(run, _)| *run == self.run().identity()).map(|(_, flaw)| flaw)
    }

    /// What its model was compiled with.
    fn options(&self) -> Options {
        Options { constants: self.constants.clone(), settings: self.settings.clone(), ..Options::default() }
    }

    pub fn motion(&self) -> Option<Motion<'_>> {
        let (before, round) = self.simulator.last_round()?;
        Some(Motion { before, round, fraction: self.fraction() })
    }

    /// Whether the agent as which the user sees the run cannot see a variable.
    pub fn hides(&self, variable: VarId) -> bool {
        self.seeing_as.is_some() && self.seen.binary_search(&variable).is_err()
    }

    pub fn preview(&self) -> Option<&Preview> {
        self.preview.as_ref()
    }

    /// Why the run did not go on, or cannot go on from here. A drawing that has just been begun is
    /// not told that it is stuck.
    pub fn halt(&self) -> Option<&Halt> {
        let is_dead_end =
            |halt: &&Halt| matches!(halt, Halt::Stuck(_) | Halt::Deadlock(_) | Halt::Finished) && !self.is_untouched();
        self.halt.as_ref().or_else(|| self.preview()?.halt.as_ref().filter(is_dead_end))
    }

    /// Nothing is lost if such a run is replaced.
    pub fn is_untouched(&self) -> bool {
        self.last_step() == 0 && self.title().is_none() && self.simulator.runs().branches().len() == 1
    }

    pub fn has_settings(&self) -> bool {
        !self.settings.is_empty()
    }

    /// The moves that an open environment withholds at a step of the evidence.
    pub fn withheld(&self, step: usize) -> &[MoveId] {
        let Some(run) = self.showing.as_ref().map(Showing::run) else { return &[] };
        let at = |step| run.withheld.iter().find(|(other, _)| *other == step).map(|(_, moves)| &moves[..]);
        at(step).or(self.loop_start().filter(|_| step == self.last_step()).and_then(at)).unwrap_or_default()
    }

    /// The settings for a move's action, such as `Receiver.collect: only when go`.
    pub fn settings_for(&self, id: AgentId, picked: MoveId) -> String {
        let own = self.settings.iter().filter(|setting| self.model().governs(setting, self.state(), id, picked));
        let own = own.map(|setting| {
            format!("{}.{}: {}", setting.agent, setting.action, crate::describe::condition(&setting.guard))
        });
        own.collect::<Vec<_>>().join("; ")
    }

    /// The step that Forward leads to. From the end of a loop, that is the loop's first.
    pub fn next_step(&self) -> Option<usize> {
        let from = if self.position() < self.last_step() { Some(self.position()) } else { self.loop_start() };
        from.map(|step| step + 1)
    }

    pub fn go_to(&mut self, step: usize) {
        self.is_playing = false;
        self.move_to(step);
    }

    pub fn show_run(&mut self, run: usize, step: usize) {
        if let Some(showing) = self.showing.as_mut().filter(|showing| run < showing.evidence.runs.len()) {
            showing.run = run;
            self.simulator.adopt(Runs::of(Recording::of(&showing.run().trace)));
            self.go_to(step);
        }
    }

    /// Makes evidence an ordinary run.
    pub fn take_over(&mut self) {
        self.title = self.showing.take().map(|showing| showing.title).or(self.title.take());
    }

    pub fn see_as(&mut self, agent: Option<AgentId>) {
        self.seeing_as = agent;
        self.seen = agent.map(|agent| self.model().agents[agent].seen_variables()).unwrap_or_default();
        self.seen.sort_unstable();
    }

    pub fn choose(&mut self, agent: AgentId, picked: Option<MoveId>) {
        if picked.is_some() && self.model().timing == Timing::Interleaved {
            self.chosen.picks.clear();
        }
        self.chosen.picks.remove(&agent);
        self.chosen.picks.extend(picked.map(|picked| (agent, picked)));
        (self.is_playing, self.preview, self.halt) = (false, None, None);
    }

    pub fn force(&mut self, update: UpdateId, rule: Option<RuleId>) {
        self.chosen.rules.remove(&update);
        self.chosen.rules.extend(rule.map(|rule| (update, rule)));
        (self.is_playing, self.preview, self.halt) = (false, None, None);
    }

    /// Plays a round from the step on show. Where the run has gone on otherwise, it branches.
    pub fn step(&mut self) {
        let halt = self.simulator.step(&self.chosen).err();
        if matches!(halt, None | Some(Halt::Fault(_))) {
            self.take_over();
            self.arrive(halt.is_none());
        }
        self.halt = halt;
    }

    /// Moves the simulator in some way that is not one step forward.
    fn jump(&mut self, act: impl FnOnce(&mut Simulator)) {
        act(&mut self.simulator);
        self.is_playing = false;
        self.arrive(false);
    }

    fn move_to(&mut self, step: usize) {
        let is_next = self.next_step() == Some(step);
        self.simulator.go_to(step);
        self.arrive(is_next);
    }

    fn arrive(&mut self, by_one_round: bool) {
        (self.chosen, self.preview, self.halt) = (Choices::default(), None, None);
        self.clock.note_arrival(by_one_round);
    }
}
