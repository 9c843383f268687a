//! Why a verdict is what it is.

use egui::Ui;
use egui_phosphor::regular as icon;

use super::request::Request;
use super::session::Session;
use super::views::{Page, Pane, Slot, View};

pub const VIEW: View = View {
    is_offered: |_| false,
    ..View::new::<EvidencePage>(Slot::Pane(Pane::Evidence), icon::TREE_STRUCTURE, "Evidence")
};

/// What the session keeps.
#[derive(Default)]
pub struct EvidenceState {}

pub enum EvidenceRequest {}

/// What only the widgets need.
#[derive(Default)]
struct EvidencePage {}

pub fn handle(session: &mut Session, request: EvidenceRequest) {
    let EvidenceState {} = session.evidence;
    match request {}
}

impl Page for EvidencePage {
    fn show(&mut self, _ui: &mut Ui, _session: &Session, _requests: &mut Vec<Request>) {}
}
