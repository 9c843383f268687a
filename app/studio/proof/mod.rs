//! Proofs for any number of agents.

use egui::Ui;
use egui_phosphor::regular as icon;

use super::request::Request;
use super::session::Session;
use super::views::{Page, Pane, Slot, View};

pub const VIEW: View =
    View { is_offered: |_| false, ..View::new::<ProofPage>(Slot::Pane(Pane::Proof), icon::SEAL_CHECK, "Proof") };

/// What the session keeps.
#[derive(Default)]
pub struct ProofState {}

pub enum ProofRequest {}

/// What only the widgets need.
#[derive(Default)]
struct ProofPage {}

pub fn handle(session: &mut Session, request: ProofRequest) {
    let ProofState {} = session.proof;
    match request {}
}

impl Page for ProofPage {
    fn show(&mut self, _ui: &mut Ui, _session: &Session, _requests: &mut Vec<Request>) {}
}
