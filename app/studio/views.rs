//! The views that join the canvas's tabs, or stand in the inspector's place, while they have
//! something to show.

use cellwright_engine::check::Answer;
use egui::Ui;

use super::canvas::camera::Camera;
use super::canvas::{Marks, Picture};
use super::request::Request;
use super::session::{Session, Tab};
use super::theme::Palette;
use super::{chance, charts, evidence, explorer, floor, proof, strategy, sweep};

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
    pub is_busy: fn(&Session) -> bool,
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
            is_busy: |_| false,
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
