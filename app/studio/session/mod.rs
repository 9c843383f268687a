//! Everything that belongs to one open file: the document, what is known about it, and what the
//! user is looking at.

mod addition;
mod analysis;
mod applying;
mod draft;
mod finding;
mod layouts;
mod player;
mod recheck;
mod renames;
mod settings;
mod sharing;
mod storage;
mod tab;
mod trial;
mod tuning;
mod verdicts;

use std::collections::BTreeSet;

use cellwright_engine::project::{Element, Project};
use cellwright_engine::source::Source;
use egui::Context;

use super::canvas::Marks;
use super::document::{Command, Document, Positions, Revision};
use super::elements;
use super::request::Request;
use super::views::{self, Pane, VIEWS};
use super::worker::{Job, Status};
use super::{chance, evidence, explorer, floor, proof, strategy, sweep};
use crate::history::Way;
pub use crate::text::{Replacement, Text};
pub use addition::Addition;
pub use analysis::Analysis;
use applying::Application;
pub use applying::Applied;
pub use draft::{Draft, Line};
pub use finding::{Finding, Outcome};
pub use player::*;
pub use recheck::Recheck;
pub use sharing::PrismFile;
pub use storage::{Edition, Extras, Opened, Saved, Setup, Storage};
pub use tab::Tab;
pub use trial::Trial;
pub use tuning::{ExportFormat, Standing, Tuning};
pub use verdicts::{Snapshot, Verdicts};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResultsTab {
    Properties,
    Settings,
    Problems,
    /// Where the simulator has a panel of its own, this shows the properties.
    Simulator,
}

pub struct Session {
    pub document: Document,
    pub storage: Storage,
    pub analysis: Analysis,
    pub draft: Draft,
    pub recheck: Recheck,
    /// Properties must hold however the environment withholds its moves.
    pub is_open: bool,
    pub player: Option<Player>,
    pub simulation: SimulationState,
    /// Why the simulator has no run to show.
    pub start_failure: Option<String>,
    /// Verdicts, arrows and the simulator show the system under the settings in hand.
    pub with_settings: bool,
    /// Steps per second of playback.
    pub speed: f32,
    pub selection: BTreeSet<Element>,
    /// What the pointer is over in a list.
    pub lit: BTreeSet<Element>,
    pub tab: Tab,
    /// What stands in the inspector's place.
    pub pane: Option<Pane>,
    pub evidence: evidence::EvidenceState,
    pub strategy: strategy::StrategyState,
    pub chance: chance::ChanceState,
    pub proof: proof::ProofState,
    pub sweep: sweep::SweepState,
    pub floor: floor::FloorState,
    pub explorer: explorer::ExplorerState,
    pub results_tab: ResultsTab,
    /// The inspector puts the cursor in its first field on the next frame.
    pub wants_focus: bool,
    /// Counts the automatic layouts that have come.
    pub layouts: u64,
    /// An ISPL file has no place for its configurable actions, which are named with their agent.
    ispl_ticks: BTreeSet<(String, String)>,
    /// In whose names the settings in hand and the watches are written.
    spellings: Option<renames::Spellings>,
    applied: Option<Applied>,
    applying: Option<Job<Application>>,
    /// Counts what changes the drawing without being an edit.
    redraws: u64,
    suggesting: Option<Job<Positions>>,
    /// With the version of the file that is being arranged.
    arranging: Option<Job<(u64, Command)>>,
    drawing: Option<Job<Option<(Project, Positions)>>>,
    /// The version of the ISPL text that is drawn, or being drawn.
    drawn_version: Option<u64>,
    pub window: Context,
}

impl Session {
    pub fn new(window: &Context, opened: Opened) -> Self {
        let suggesting = layouts::suggest_if_needed(window, &opened.project);
        let tab = Tab::to_open(&opened.project, &opened.extras.setup.tab);
        let mut session = Self {
            document: Document::new(opened.project),
            storage: opened.storage,
            analysis: Analysis::default(),
            draft: Draft::default(),
            recheck: Recheck::default(),
            is_open: opened.extras.setup.is_open,
            player: None,
            simulation: SimulationState::default(),
            start_failure: None,
            with_settings: false,
            speed: 1.0,
            selection: BTreeSet::new(),
            lit: BTreeSet::new(),
            tab,
            pane: None,
            evidence: Default::default(),
            strategy: Default::default(),
            chance: Default::default(),
            proof: Default::default(),
            sweep: Default::default(),
            floor: Default::default(),
            explorer: Default::default(),
            results_tab: ResultsTab::Properties,
            wants_focus: false,
            ispl_ticks: opened.extras.setup.ispl_ticks.into_iter().collect(),
            spellings: None,
            applied: None,
            applying: None,
            redraws: 0,
            layouts: 0,
            suggesting,
            arranging: None,
            drawing: None,
            drawn_version: None,
            window: window.clone(),
        };
        session.simulation.watching.watches = opened.extras.setup.watches;
        session.take_up(opened.extras.settings);
        session
    }

    pub fn project(&self) -> &Project {
        self.document.project()
    }

    /// The project's own properties, then those that its floor generates, in the order of the model.
    pub fn properties(&self) -> std::borrow::Cow<'_, [cellwright_engine::project::Property]> {
        floor::properties(self.project())
    }

    /// Any edit to an ISPL text counts as a new meaning.
    pub fn revision(&self) -> Revision {
        let of_text = |text: &Text| Revision { file: text.version(), source: text.version(), meaning: text.version() };
        self.storage.ispl.as_ref().map_or(self.document.revision(), of_text)
    }

    /// Whether the drawing can be edited. That of an ISPL file follows its text.
    pub fn is_editable(&self) -> bool {
        self.storage.ispl.is_none()
    }

    /// Whether there is something to undo or redo.
    pub fn can_go(&self, way: Way) -> bool {
        self.takes_back_setting(way)
            || self.storage.ispl.as_ref().map_or(self.document.can_go(way), |text| text.can_go(way))
    }

    pub fn has_unsaved_work(&self) -> bool {
        self.storage.saved_version != Some(self.revision().file) || self.storage.is_missing
    }

    /// Whether leaving would lose anything.
    pub fn is_at_risk(&self) -> bool {
        self.has_unsaved_work() || self.has_loose_settings()
    }

    pub fn is_laying_out(&self) -> bool {
        self.suggesting.is_some() || self.arranging.is_some()
    }

    pub fn is_busy(&self) -> bool {
        self.is_busy_outside_views() || views::progress(self).is_some()
    }

    /// A view's job goes on through edits, for as long as it takes, and so must not hold up a recheck.
    fn is_busy_outside_views(&self) -> bool {
        self.analysis.is_busy(self.revision())
            || self.draft.is_trying()
            || self.is_applying()
            || self.simulation.is_busy()
            || self.drawing.is_some()
            || self.is_laying_out()
            || self.floor.is_loading()
    }

    /// Whether a result for this meaning still speaks of what is on the screen.
    pub fn is_current(&self, meaning: u64) -> bool {
        meaning == self.revision().meaning
    }

    /// Whether verdicts are for the present model and the present kind of environment.
    pub fn are_current(&self, verdicts: &Verdicts) -> bool {
        self.is_current(verdicts.meaning) && verdicts.is_open == self.is_open
    }

    /// Differs whenever the diagrams need to be drawn anew.
    pub fn drawing_version(&self) -> (u64, u64) {
        (self.document.revision().file, self.redraws)
    }

    pub fn current_player(&self) -> Option<&Player> {
        self.player.as_ref().filter(|player| self.is_current(player.meaning))
    }

    pub fn marks(&self) -> Marks {
        let mut marks =
            self.current_player().map(|player| Marks::of_player(self.project(), player)).unwrap_or_default();
        VIEWS.iter().for_each(|view| (view.mark)(self, &mut marks));
        marks
    }

    /// The verdicts on show.
    pub fn verdicts(&self) -> Option<&Verdicts> {
        let configured = self.draft.trial.as_ref().filter(|_| self.with_settings).map(|trial| &trial.verdicts);
        configured.or(self.analysis.verdicts.as_ref())
    }

    /// Takes in what the jobs have sent, starts those that are due, and advances playback.
    pub fn update(&mut self) {
        self.poll_layout();
        self.follow_renames();
        if self.analysis.poll_compiler() && self.player.as_ref().is_none_or(Player::is_untouched) {
            self.restart();
        }
        let revision = self.revision();
        if self.analysis.needs_compiling(revision) && !floor::is_being_dragged(self) {
            self.analysis.compile(&self.window, self.snapshot());
        }
        self.analysis.poll_check();
        self.poll_settings();
        self.poll_application();
        self.follow_text();
        self.recheck_if_due();
        VIEWS.iter().for_each(|view| (view.update)(self));
        self.update_simulation();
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
            Request::Select(selection) => {
                self.pane.take_if(|_| !selection.is_empty() && selection != self.selection);
                self.selection = selection;
            }
            Request::Reveal(element) => self.reveal(element),
            Request::FocusInspector => (self.wants_focus, self.pane) = (true, None),
            Request::ShowTab(tab) => self.tab = tab,
            Request::ShowPane(pane) => self.pane = pane,
            Request::Evidence(request) => evidence::handle(self, request),
            Request::Strategy(request) => strategy::handle(self, request),
            Request::Chance(request) => chance::handle(self, request),
            Request::Proof(request) => proof::handle(self, request),
            Request::Sweep(request) => sweep::handle(self, request),
            Request::Floor(request) => floor::handle(self, request),
            Request::Explorer(request) => explorer::handle(self, request),
            Request::ShowResults(tab) => self.results_tab = tab,
            Request::UseSettings(on) => self.use_settings(on),
            Request::OpenEnvironment(on) => self.is_open = on,
            Request::Tune(tuning) => self.tune(tuning),
            Request::EditText(replacements) => {
                if let Some(text) = &mut self.storage.ispl {
                    text.edit(replacements);
                }
            }
            Request::Watch(title, evidence) => {
                if let Some(player) = self.verdicts().and_then(|verdicts| Player::watching(verdicts, title, evidence)) {
                    self.put_on_show(Ok(player));
                    evidence::introduce(self);
                }
            }
            Request::ShowRun(run, step) => self.play(|player| player.show_run(run, step)),
            Request::GoToStep(step) => self.play(|player| player.go_to(step)),
            Request::Simulate(request) => self.simulate(request),
            // The rest are for the studio, or cannot be done to an ISPL file.
            _ => {}
        }
    }

    /// Undoes or redoes: in the setting that is being typed, in an ISPL file's text, or in the project.
    pub fn go(&mut self, way: Way) {
        if self.takes_back_setting(way) {
            self.tune(Tuning::GoBack);
        } else if let Some(text) = &mut self.storage.ispl {
            text.go(way);
        } else {
            self.document.go(way);
            self.forget_missing();
        }
    }

    fn takes_back_setting(&self, way: Way) -> bool {
        way == Way::Back && self.draft.typing.is_some()
    }

    pub fn check(&mut self) {
        self.analysis.check(&self.window, self.snapshot());
        self.note_asked();
        self.results_tab = ResultsTab::Properties;
        self.use_settings(false);
    }

    /// How far the job has come that the user waits for.
    pub fn progress(&self) -> Option<Status> {
        self.analysis.progress().or_else(|| self.draft.progress()).or_else(|| views::progress(self))
    }

    /// Also ends what runs unasked, which would otherwise take the processor as soon as it is free.
    pub fn cancel(&mut self) {
        self.analysis.cancel();
        self.draft.cancel();
        views::stop(self);
        self.rest_until_edited();
    }

    fn use_settings(&mut self, on: bool) {
        self.with_settings = on;
        self.redraws += 1;
        if on || self.player.as_ref().is_some_and(|player| player.has_settings()) {
            self.restart();
        }
    }

    fn reveal(&mut self, element: Element) {
        self.selection = BTreeSet::from([element]);
        if let Element::Floor(_) = element {
            self.tab = Tab::Floor;
        }
        if let (Tab::Machine(_) | Tab::Floor | Tab::Explorer | Tab::SideBySide | Tab::Breach, Some(machine)) =
            (self.tab, elements::machine_of(element))
        {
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

    /// Makes the document equal to a source of its own kind, as one undo step.
    pub fn become_source(&mut self, source: Source) {
        match source {
            Source::Project(project) => self.document.apply(Command::Become(project), None),
            Source::Ispl(new) => self.storage.ispl.iter_mut().for_each(|text| text.become_equal_to(&new)),
        }
    }

    /// Of the properties that are on.
    fn formulas(&self) -> BTreeSet<String> {
        let properties = self.properties();
        let on = properties.iter().filter(|property| !property.off);
        on.map(|property| property.formula.clone()).collect()
    }

    pub fn source(&self) -> Source {
        match &self.storage.ispl {
            Some(text) => Source::Ispl(text.as_str().to_owned()),
            None => Source::Project(Box::new(self.project().clone())),
        }
    }

    pub fn snapshot(&self) -> Snapshot {
        let properties = self.properties().into_owned();
        Snapshot { source: self.source(), revision: self.revision(), properties, is_open: self.is_open }
    }
}
