//! Everything that belongs to one open file: the document, what is known about it, and what the
//! user is looking at.

mod addition;
mod analysis;
mod player;
mod settings;
mod storage;
mod tab;

use std::collections::BTreeSet;
use std::sync::Arc;

use cellwright_engine::model::Model;
use cellwright_engine::project::{Element, MachineId, Project};
use cellwright_engine::source::Source;
use cellwright_engine::step::Simulator;
use egui::Context;

use super::canvas::{Marks, layout};
use super::document::{Command, Document, Positions};
use super::elements;
use super::request::Request;
use super::worker::Job;
pub use addition::Addition;
pub use analysis::{Analysis, Finding, Snapshot, Verdicts};
pub use player::{Player, SPEEDS, obstacles};
pub use settings::wording;
pub use storage::{Opened, SaveError, Storage};
pub use tab::Tab;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResultsTab {
    Properties,
    Settings,
    Problems,
}

pub struct Session {
    pub document: Document,
    pub storage: Storage,
    pub analysis: Analysis,
    pub player: Option<Player>,
    /// Why the simulator has no run to show.
    pub start_failure: Option<String>,
    /// Verdicts, arrows and the simulator show the system under the synthesised settings.
    pub with_settings: bool,
    /// Steps per second of playback.
    pub speed: f32,
    pub selection: BTreeSet<Element>,
    /// What the pointer is over in a list.
    pub lit: BTreeSet<Element>,
    pub tab: Tab,
    pub results_tab: ResultsTab,
    /// The inspector puts the cursor in its first field on the next frame.
    pub wants_focus: bool,
    /// An ISPL file has no place for its configurable actions.
    ispl_ticks: BTreeSet<(MachineId, String)>,
    /// Counts what changes the drawing without being an edit.
    redraws: u64,
    runs_started: u64,
    starting: Option<Job<Result<Player, String>>>,
    suggesting: Option<Job<Positions>>,
    /// With the version of the file that is being arranged.
    arranging: Option<Job<(u64, Command)>>,
    window: Context,
}

impl Session {
    pub fn new(window: &Context, opened: Opened) -> Self {
        let unplaced =
            opened.project.machines().filter(|(_, machine)| machine.states.iter().any(|state| state.at.is_none()));
        let unplaced: Vec<_> = unplaced.map(|(id, machine)| (id, machine.clone())).collect();
        let suggesting = (!unplaced.is_empty()).then(|| {
            Job::spawn(window, move |_| unplaced.iter().map(|(id, machine)| (*id, layout::suggest(machine))).collect())
        });
        Self {
            document: Document::new(opened.project),
            storage: opened.storage,
            analysis: Analysis::default(),
            player: None,
            start_failure: None,
            with_settings: false,
            speed: 1.0,
            selection: BTreeSet::new(),
            lit: BTreeSet::new(),
            tab: Tab::All,
            results_tab: ResultsTab::Properties,
            wants_focus: false,
            ispl_ticks: BTreeSet::new(),
            redraws: 0,
            runs_started: 0,
            starting: None,
            suggesting,
            arranging: None,
            window: window.clone(),
        }
    }

    pub fn project(&self) -> &Project {
        self.document.project()
    }

    pub fn is_editable(&self) -> bool {
        self.storage.ispl().is_none()
    }

    pub fn has_unsaved_work(&self) -> bool {
        self.storage.saved_version != self.document.revision().file
    }

    pub fn is_laying_out(&self) -> bool {
        self.suggesting.is_some() || self.arranging.is_some()
    }

    pub fn is_busy(&self) -> bool {
        self.analysis.is_busy(self.document.revision()) || self.starting.is_some() || self.is_laying_out()
    }

    /// Whether a result for this meaning still speaks of what is on the screen.
    pub fn is_current(&self, meaning: u64) -> bool {
        meaning == self.document.revision().meaning
    }

    /// Differs whenever the diagrams need to be drawn anew.
    pub fn drawing_version(&self) -> (u64, u64) {
        (self.document.revision().file, self.redraws)
    }

    pub fn current_player(&self) -> Option<&Player> {
        self.player.as_ref().filter(|player| self.is_current(player.meaning))
    }

    pub fn marks(&self) -> Marks {
        let at_position =
            |player: &Player| Marks::at_step(self.project(), &player.simulator, player.simulator.position());
        self.current_player().map(at_position).unwrap_or_default()
    }

    /// The verdicts on show.
    pub fn verdicts(&self) -> Option<&Verdicts> {
        let configured = self.analysis.solution().filter(|_| self.with_settings).map(|(_, verdicts)| verdicts);
        configured.or(self.analysis.verdicts.as_ref())
    }

    /// Takes in what the jobs have sent, starts those that are due, and advances playback.
    pub fn update(&mut self) {
        if let Some(positions) = Job::poll(&mut self.suggesting) {
            self.document.suggest(positions.unwrap_or_default());
            self.redraws += 1;
        }
        if let Some(Ok((version, command))) = Job::poll(&mut self.arranging)
            && version == self.document.revision().file
        {
            self.document.apply(command, None);
        }
        if let Some(started) = Job::poll(&mut self.starting) {
            let started = started.flatten();
            (self.start_failure, self.player) = (started.as_ref().err().cloned(), started.ok());
        }
        if self.analysis.poll_compiler() && self.player.as_ref().is_none_or(Player::is_untouched) {
            self.restart();
        }
        if self.analysis.needs_compiling(self.document.revision()) {
            self.analysis.compile(&self.window, self.snapshot());
        }
        self.analysis.poll_check();
        if self.analysis.poll_synthesis() {
            self.use_settings(self.analysis.solution().is_some());
        }
        let meaning = self.document.revision().meaning;
        if let Some(player) = &mut self.player {
            player.is_playing &= player.meaning == meaning;
            player.tick(&self.window, self.speed);
        }
    }

    pub fn handle(&mut self, request: Request) {
        match request {
            Request::Edit(command, gesture) if self.is_editable() => {
                if matches!(command, Command::Delete(_)) {
                    self.selection.clear();
                }
                self.document.apply(command, gesture);
                self.forget_missing();
            }
            Request::Add(addition) if self.is_editable() => self.add(addition),
            Request::AbandonGesture => self.document.abandon_gesture(),
            Request::Tick(machine, action, ticked) => self.tick(machine, action, ticked),
            Request::Select(selection) => self.selection = selection,
            Request::Reveal(element) => self.reveal(element),
            Request::FocusInspector => self.wants_focus = true,
            Request::ShowTab(tab) => self.tab = tab,
            Request::ShowResults(tab) => self.results_tab = tab,
            Request::UseSettings(on) => self.use_settings(on),
            Request::Watch(title, evidence) => {
                if let Some(player) = self.verdicts().and_then(|verdicts| Player::watching(verdicts, title, evidence)) {
                    (self.player, self.starting) = (Some(player), None);
                }
            }
            Request::ShowRun(run, step) => self.play(|player| player.show_run(run, step)),
            Request::GoToStep(step) => self.play(|player| player.go_to(step)),
            Request::Choose(agent, picked) => self.play(|player| player.choose(agent, picked)),
            Request::SetSpeed(speed) => self.speed = speed,
            Request::Edit(..) | Request::Add(_) | Request::Do(_) | Request::Leave(_) | Request::Light(_) => {}
        }
    }

    /// Undoes or redoes.
    pub fn travel(&mut self, step: fn(&mut Document)) {
        step(&mut self.document);
        self.forget_missing();
    }

    pub fn play(&mut self, act: impl FnMut(&mut Player)) {
        self.player.iter_mut().for_each(act);
    }

    pub fn check(&mut self) {
        self.analysis.check(&self.window, self.snapshot());
        self.results_tab = ResultsTab::Properties;
        self.use_settings(false);
    }

    pub fn synthesize(&mut self) {
        self.analysis.synthesize(&self.window, self.snapshot(), self.ticked_actions());
        self.results_tab = ResultsTab::Properties;
        self.use_settings(false);
    }

    /// Begins a new run, in an initial state that chance picks.
    pub fn restart(&mut self) {
        let configured = self.solution().map(|solution| Arc::clone(&solution.model));
        let (meaning, with_settings) = (self.document.revision().meaning, configured.is_some());
        let Some(model): Option<Arc<Model>> = configured.or_else(|| self.analysis.model(meaning).cloned()) else {
            return;
        };
        self.runs_started += 1;
        let seed = self.runs_started;
        self.starting = Some(Job::spawn(&self.window, move |_| {
            let simulator = Simulator::new(Arc::clone(&model), seed).map_err(|halt| halt.describe(&model))?;
            Ok(Player::new(simulator, meaning, with_settings))
        }));
    }

    /// Lays out the machines of the tab on show, as one undo step.
    pub fn arrange(&mut self) {
        let shown = self.project().machines().filter(|(id, _)| self.tab.shows(*id));
        let machines: Vec<_> = shown.map(|(id, machine)| (id, machine.clone())).collect();
        let version = self.document.revision().file;
        self.arranging = Some(Job::spawn(&self.window, move |_| {
            let moves = machines.iter().flat_map(|(id, machine)| {
                layout::arrange(machine).into_iter().enumerate().map(|(index, at)| (*id, index, at))
            });
            (version, Command::MoveStates(moves.collect()))
        }));
    }

    fn use_settings(&mut self, on: bool) {
        self.with_settings = on;
        self.redraws += 1;
        if on || self.player.as_ref().is_some_and(|player| player.with_settings) {
            self.restart();
        }
    }

    fn reveal(&mut self, element: Element) {
        self.selection = BTreeSet::from([element]);
        if let (Tab::Machine(_), Some(machine)) = (self.tab, elements::machine_of(element)) {
            self.tab = Tab::Machine(machine);
        }
    }

    fn forget_missing(&mut self) {
        let project = self.document.project();
        self.selection.retain(|element| elements::name(project, *element).is_some());
        if matches!(self.tab, Tab::Machine(id) if project.machine(id).is_none()) {
            self.tab = Tab::All;
        }
    }

    fn snapshot(&self) -> Snapshot {
        let source = match self.storage.ispl() {
            Some(text) => Source::Ispl(text.to_owned()),
            None => Source::Project(Box::new(self.project().clone())),
        };
        Snapshot { source, revision: self.document.revision(), properties: self.project().properties.clone() }
    }
}
