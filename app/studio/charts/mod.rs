//! The run on show, as a sequence chart and a timeline.

use egui::Ui;
use egui_phosphor::regular as icon;

use super::request::Request;
use super::session::Session;
use super::views::{Page, Pane, Slot, View};

pub const VIEW: View = View {
    is_offered: |_| false,
    ..View::new::<ChartsPage>(Slot::Pane(Pane::Charts), icon::CHART_BAR_HORIZONTAL, "Charts")
};

/// What the session keeps.
#[derive(Default)]
pub struct ChartsState {}

pub enum ChartsRequest {}

/// What only the widgets need.
#[derive(Default)]
struct ChartsPage {}

pub fn handle(session: &mut Session, request: ChartsRequest) {
    let ChartsState {} = session.charts;
    match request {}
}

impl Page for ChartsPage {
    fn show(&mut self, _ui: &mut Ui, _session: &Session, _requests: &mut Vec<Request>) {}
}
