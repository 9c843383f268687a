//! The views that join the canvas's tabs, or stand in the inspector's place, while they have
//! something to show.

mod basis;
pub mod parts;
pub mod plot;
mod twins;
mod work;

use std::sync::Arc;

use cellwright_engine::check::Answer;
use cellwright_engine::step::Pilot;
use egui::Ui;

use super::canvas::camera::Camera;
use super::canvas::{Marks, Picture};
use super::request::Request;
use super::session::{Load, Player, Session, Simulation, Tab};
use super::theme::Palette;
use super::worker::Status;
use super::{chance, charts, evidence, explorer, floor, proof, strategy, sweep};
pub use basis::{Basis, MODEL_CHANGED, SETTINGS_CHANGED, model_in_force};
pub use twins::Twins;
pub use work::{Outcome, Work, first_mistake};

pub const VIEWS: [View; 10] = [
    floor::VIEW,
    explorer::VIEW,
    evidence::SIDE_BY_SIDE,
    proof::BREACH,
    charts::VIEW,
    evidence::VIEW,
    strategy::VIEW,
    chance::VIEW,
    proof::VIEW,
    sweep::VIEW,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pane {
    Charts,
    Evidence,
    Strategy,
    Chance,
    Proof,
    Sweep,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    Tab(Tab),
    Pane(Pane),
}

pub struct View {
    pub slot: Slot,
    pub icon: &'static str,
    pub title: &'static str,
    /// Whether its tab is shown even while it is closed.
    pub is_offered: fn(&Session) -> bool,
    /// Takes in what its jobs have sent, before each frame.
    pub update: fn(&mut Session),
    /// Of a job that the user has started in it.
    pub progress: fn(&Session) -> Option<Status>,
    pub stop: fn(&mut Session),
    /// Adds its highlights to the drawing.
    pub mark: fn(&Session, &mut Marks),
    /// Adds to the line of a property, given by its position, that has a current answer.
    pub below_verdict: fn(&mut Ui, &Session, usize, &Answer, &mut Vec<Request>),
    /// A view without a page is drawn on the canvas.
    pub page: Option<fn() -> Box<dyn Page>>,
}

/// A view's widgets, with the state that only they need.
pub trait Page {
    fn show(&mut self, ui: &mut Ui, session: &Session, requests: &mut Vec<Request>);

    /// In a tab: what the zoom commands act on.
    fn camera(&mut self) -> Option<&mut Camera> {
        None
    }

    /// In a tab: what "Export the diagram" writes.
    fn picture(&self, _session: &Session, _palette: &Palette) -> Option<Picture> {
        None
    }
}

pub struct Pages(Vec<(Slot, Box<dyn Page>)>);

impl View {
    /// A view that is always offered and does nothing but show its page.
    pub const fn new<P: Page + Default + 'static>(slot: Slot, icon: &'static str, title: &'static str) -> Self {
        Self { page: Some(|| Box::new(P::default())), ..Self::without_page(slot, icon, title) }
    }

    pub const fn without_page(slot: Slot, icon: &'static str, title: &'static str) -> Self {
        Self {
            slot,
            icon,
            title,
            is_offered: |_| true,
            update: |_| {},
            progress: |_| None,
            stop: |_| {},
            mark: |_, _| {},
            below_verdict: |_, _, _, _, _| {},
            page: None,
        }
    }

    pub fn is_open(&self, session: &Session) -> bool {
        self.slot == Slot::Tab(session.tab) || session.pane.is_some_and(|pane| self.slot == Slot::Pane(pane))
    }
}

/// The views that have a tab at present.
pub fn listed(session: &Session) -> impl Iterator<Item = &'static View> {
    VIEWS.iter().filter(|view| view.is_open(session) || (view.is_offered)(session))
}

/// Of the first view that has a job running.
pub fn progress(session: &Session) -> Option<Status> {
    VIEWS.iter().find_map(|view| (view.progress)(session))
}

pub fn stop(session: &mut Session) {
    VIEWS.iter().for_each(|view| (view.stop)(session));
}

/// The tab on which runs play.
pub fn drawing_tab(session: &Session) -> Tab {
    if session.project().floor.is_some() { Tab::Floor } else { Tab::All }
}

pub fn simulate(session: &mut Session, load: Load) {
    session.handle(Request::Simulate(Simulation::Load(Box::new(load))));
}

/// The run on show, if this strategy takes part in it.
pub fn piloted_by<'s>(session: &'s Session, strategy: &Arc<impl Pilot>) -> Option<&'s Player> {
    let is_own = |pilot: &Arc<dyn Pilot>| std::ptr::addr_eq(Arc::as_ptr(pilot), Arc::as_ptr(strategy));
    session.current_player().filter(|player| player.simulator.pilot().is_some_and(is_own))
}

impl Default for Pages {
    fn default() -> Self {
        Self(VIEWS.iter().filter_map(|view| Some((view.slot, view.page?()))).collect())
    }
}

impl Pages {
    pub fn at(&mut self, slot: Slot) -> Option<&mut Box<dyn Page>> {
        self.0.iter_mut().find(|(own, _)| *own == slot).map(|(_, page)| page)
    }
}
