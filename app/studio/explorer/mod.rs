//! The state space, as far as the user has expanded it.

use egui::Ui;
use egui_phosphor::regular as icon;

use super::request::Request;
use super::session::{Session, Tab};
use super::views::{Page, Slot, View};

pub const VIEW: View =
    View { is_offered: |_| false, ..View::new::<ExplorerPage>(Slot::Tab(Tab::Explorer), icon::GRAPH, "Explorer") };

/// What the session keeps.
#[derive(Default)]
pub struct ExplorerState {}

pub enum ExplorerRequest {}

/// What only the widgets need.
#[derive(Default)]
struct ExplorerPage {}

pub fn handle(session: &mut Session, request: ExplorerRequest) {
    let ExplorerState {} = session.explorer;
    match request {}
}

impl Page for ExplorerPage {
    fn show(&mut self, _ui: &mut Ui, _session: &Session, _requests: &mut Vec<Request>) {}
}
