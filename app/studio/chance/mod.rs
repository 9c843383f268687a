//! Probabilities and the strategies that attain them.

use egui::Ui;
use egui_phosphor::regular as icon;

use super::request::Request;
use super::session::Session;
use super::views::{Page, Pane, Slot, View};

pub const VIEW: View =
    View { is_offered: |_| false, ..View::new::<ChancePage>(Slot::Pane(Pane::Chance), icon::DICE_FIVE, "Chance") };

/// What the session keeps.
#[derive(Default)]
pub struct ChanceState {}

pub enum ChanceRequest {}

/// What only the widgets need.
#[derive(Default)]
struct ChancePage {}

pub fn handle(session: &mut Session, request: ChanceRequest) {
    let ChanceState {} = session.chance;
    match request {}
}

impl Page for ChancePage {
    fn show(&mut self, _ui: &mut Ui, _session: &Session, _requests: &mut Vec<Request>) {}
}
