//! A property over a range of a constant.

use egui::Ui;
use egui_phosphor::regular as icon;

use super::request::Request;
use super::session::Session;
use super::views::{Page, Pane, Slot, View};

pub const VIEW: View =
    View { is_offered: |_| false, ..View::new::<SweepPage>(Slot::Pane(Pane::Sweep), icon::CHART_LINE, "Sweep") };

/// What the session keeps.
#[derive(Default)]
pub struct SweepState {}

pub enum SweepRequest {}

/// What only the widgets need.
#[derive(Default)]
struct SweepPage {}

pub fn handle(session: &mut Session, request: SweepRequest) {
    let SweepState {} = session.sweep;
    match request {}
}

impl Page for SweepPage {
    fn show(&mut self, _ui: &mut Ui, _session: &Session, _requests: &mut Vec<Request>) {}
}
