//! The window of an open project: its session, and the panels' own state.

mod drawing;

use cellwright_engine::project::{MachineId, Point};
use egui::{CentralPanel, Context, Event, Frame, Id, Margin, Panel, Ui, Vec2};

use super::canvas::{Canvas, NUDGES};
use super::floor::{self, FloorAction};
use super::panels::{self, SimulatorPanel, Tree};
use super::proof::ProofRequest;
use super::request::Request;
use super::session::{Opened, Player, Session};
use super::shell::{Action, Export, Finder, Preferences, bars};
use super::theme::Palette;
use super::views::{Pages, Slot};
use crate::history::Way;

const ZOOM_STEP: f32 = 1.25;
/// A narrower window has no tree, and one lower panel in which the simulator is a tab.
const ROOMY_WIDTH: f32 = 900.0;
const PANE_SHARE: f32 = 0.36;
const NARROWEST_PANE: f32 = 260.0;
const NARROWEST_CANVAS: f32 = 400.0;
const LOWER_HEIGHT: f32 = 270.0;

pub struct Workspace {
    pub session: Session,
    canvas: Canvas,
    pages: Pages,
    tree: Tree,
    simulator: SimulatorPanel,
    hides_panels: bool,
    finder: Option<Finder>,
    /// Why the last command did nothing. It shows until the next click or key.
    notice: Option<&'static str>,
    /// Where to paste what the clipboard is about to deliver.
    paste_spot: Option<(MachineId, Point)>,
    window: Context,
}

impl Workspace {
    pub fn new(window: &Context, opened: Opened) -> Self {
        window.request_repaint();
        let session = Session::new(window, opened);
        Self {
            session,
            canvas: Canvas::default(),
            pages: Pages::default(),
            tree: Tree::default(),
            simulator: SimulatorPanel::default(),
            hides_panels: false,
            finder: None,
            notice: None,
            paste_spot: None,
            window: window.clone(),
        }
    }

    pub fn adopt(&mut self, preferences: &Preferences) {
        self.session.recheck.is_on = !preferences.checks_only_when_asked;
        self.canvas.moves_freely = preferences.moves_freely;
    }

    pub fn is_busy(&self) -> bool {
        self.session.is_busy() || self.canvas.is_busy()
    }

    pub fn show(&mut self, ui: &mut Ui, requests: &mut Vec<Request>) {
        let (session, size) = (&self.session, ui.available_size());
        let padded = padded(ui);
        Panel::bottom("status").show(ui, |ui| bars::status(ui, session, self.notice, requests));
        if !self.hides_panels {
            show_below(ui, size, session, &mut self.simulator, requests);
        }
        if !self.hides_panels && size.x >= ROOMY_WIDTH {
            let tree = Panel::left("tree").frame(padded).default_size(190.0).size_range(150.0..=size.x * 0.3);
            tree.show(ui, |ui| self.tree.show(ui, session, requests));
        }
        // A text needs more room than a form, so each has a width of its own.
        let (id, width) = match session.pane {
            Some(_) => ("pane", size.x * PANE_SHARE),
            None if session.is_editable() => ("inspector", 280.0),
            None => ("text", size.x * 0.34),
        };
        let inspector = Panel::right(Id::new((id, size.x < ROOMY_WIDTH)))
            .frame(padded)
            .default_size(width)
            .size_range(NARROWEST_PANE..=(ui.available_width() - NARROWEST_CANVAS).max(NARROWEST_PANE));
        inspector.show(ui, |ui| {
            panels::pane_tabs(ui, session, requests);
            match session.pane.and_then(|pane| self.pages.at(Slot::Pane(pane))) {
                Some(page) => page.show(ui, session, requests),
                None => panels::inspector(ui, session, requests),
            }
        });
        Panel::top("tabs").show(ui, |ui| panels::tabs(ui, session, &self.canvas, requests));
        CentralPanel::no_frame().show(ui, |ui| match self.pages.at(Slot::Tab(session.tab)) {
            Some(page) => {
                let camera = self.canvas.camera(session.tab);
                page.camera().into_iter().for_each(|own| *own = *camera);
                page.show(ui, session, requests);
                page.camera().into_iter().for_each(|own| *camera = *own);
            }
            None => self.canvas.show(ui, session, requests),
        });
        self.finder.take_if(|finder| !finder.show(ui.ctx(), session, requests));
        self.session.wants_focus = false;
        self.take_clipboard_events(requests);
        self.light_up(ui.ctx(), requests);
    }

    pub fn handle(&mut self, request: Request) {
        match request {
            Request::Do(action) => self.perform(action),
            other => {
                let reveals = matches!(other, Request::Reveal(_) | Request::Add(_));
                let is_addition = matches!(other, Request::Add(_));
                self.session.handle(other);
                self.canvas.wanted = self.session.selection.first().copied().filter(|_| reveals);
                if is_addition && self.canvas.edit_in_place(&self.session) {
                    self.session.wants_focus = false;
                }
            }
        }
    }

    /// Says why a command cannot be used, and goes to the cause.
    pub fn explain(&mut self, action: Action) {
        let mut requests = Vec::new();
        self.notice = action.obstacle(Some(&self.session));
        action.lead_to_obstacle(&self.session, &mut requests);
        requests.into_iter().for_each(|request| self.handle(request));
    }

    pub fn forget_notice(&mut self) {
        let is_press = |event: &Event| {
            matches!(event, Event::Key { pressed: true, .. } | Event::PointerButton { pressed: true, .. })
        };
        self.notice.take_if(|_| self.window.input(|input| input.events.iter().any(is_press)));
    }

    /// The file that a command writes, if it is an export.
    pub fn export(&mut self, action: Action) -> Option<Export> {
        match action {
            Action::ExportPicture => Some(self.picture()),
            Action::ExportReport => self.session.report(),
            Action::ExportPrism(file) => Some(self.session.prism_export(file)),
            Action::Floor(FloorAction::ExportLif) => floor::actions::lif(self.session.project()),
            _ => None,
        }
    }

    fn picture(&mut self) -> Export {
        let (session, palette) = (&self.session, Palette::for_theme(self.window.theme()));
        let own = self.pages.at(Slot::Tab(session.tab)).and_then(|page| page.picture(session, palette));
        let picture = own.unwrap_or_else(|| self.canvas.picture(session, palette));
        Export::picture(
            session.tab.name(session.project()),
            "The whole tab, with its highlights, as an .svg or .png file.",
            picture,
        )
    }

    /// A gesture lasts while its field has the cursor, or the pointer or an arrow key is down.
    pub fn end_finished_gesture(&mut self, window: &Context) {
        let has_cursor = window.memory(|memory| memory.focused()) == self.session.document.gesture();
        if !has_cursor
            && !window.input(|input| input.pointer.any_down() || NUDGES.iter().any(|(key, _)| input.key_down(*key)))
        {
            self.session.document.end_gesture();
        }
    }

    /// These requests come with every frame, so only a change in them asks for another.
    fn light_up(&mut self, window: &Context, requests: &mut Vec<Request>) {
        let lights = requests.extract_if(.., |request| matches!(request, Request::Light(_)));
        let lit =
            lights.filter_map(|light| if let Request::Light(element) = light { Some(element) } else { None }).collect();
        if std::mem::replace(&mut self.session.lit, lit) != self.session.lit {
            window.request_repaint();
        }
    }

    fn perform(&mut self, action: Action) {
        let session = &mut self.session;
        match action {
            Action::Undo => session.go(Way::Back),
            Action::Redo => session.go(Way::Forward),
            Action::Panels => self.hides_panels ^= true,
            Action::Find => self.finder = Some(Finder::default()),
            Action::Arrange => {
                session.arrange();
                self.canvas.fit(session.tab);
            }
            Action::ZoomIn => self.canvas.zoom_by(session.tab, ZOOM_STEP),
            Action::ZoomOut => self.canvas.zoom_by(session.tab, 1.0 / ZOOM_STEP),
            Action::ZoomToFit => self.canvas.fit(session.tab),
            Action::Check => session.check(),
            Action::Synthesize => session.synthesize(),
            Action::Prove => {
                session.handle(Request::Proof(ProofRequest::Prove { with_settings: session.with_settings }))
            }
            Action::Cancel => session.cancel(),
            Action::Step => session.play(Player::step),
            Action::Back => session.play(|player| player.go_to(player.simulator.position().saturating_sub(1))),
            Action::Forward => session.play(|player| player.go_to(player.next_step().unwrap_or(player.last_step()))),
            Action::Play => session.play(Player::toggle_playback),
            Action::Restart => session.restart(),
            other => self.draw(other),
        }
    }
}

/// Sizes that a cramped window forces have ids of their own, so that a roomy one does not inherit them.
fn show_below(ui: &mut Ui, size: Vec2, session: &Session, simulator: &mut SimulatorPanel, requests: &mut Vec<Request>) {
    let (padded, height) = (padded(ui), LOWER_HEIGHT.min(size.y * 0.5));
    let below = Panel::bottom(Id::new(("below", height as u32))).frame(padded.inner_margin(0)).resizable(true);
    below.default_size(height).size_range(height.min(120.0)..=size.y * 0.7).show(ui, |ui| {
        if size.x < ROOMY_WIDTH {
            CentralPanel::default()
                .frame(padded)
                .show(ui, |ui| panels::results(ui, session, Some(simulator), requests));
        } else {
            let results = Panel::left("results").frame(padded).default_size(500.0).size_range(440.0..=size.x * 0.5);
            results.show(ui, |ui| panels::results(ui, session, None, requests));
            CentralPanel::default().frame(padded).show(ui, |ui| simulator.show(ui, session, requests));
        }
    });
}

fn padded(ui: &Ui) -> Frame {
    Frame::new().fill(Palette::of(ui).panel).inner_margin(Margin::symmetric(8, 6))
}
