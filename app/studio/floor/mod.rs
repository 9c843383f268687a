//! The factory floor.

use egui::Ui;
use egui_phosphor::regular as icon;

use super::request::Request;
use super::session::{Session, Tab};
use super::views::{Page, Slot, View};

pub const VIEW: View =
    View { is_offered: |_| false, ..View::new::<FloorPage>(Slot::Tab(Tab::Floor), icon::FACTORY, "Floor") };

/// What the session keeps.
#[derive(Default)]
pub struct FloorState {}

pub enum FloorRequest {}

/// What only the widgets need.
#[derive(Default)]
struct FloorPage {}

pub fn handle(session: &mut Session, request: FloorRequest) {
    let FloorState {} = session.floor;
    match request {}
}

impl Page for FloorPage {
    fn show(&mut self, _ui: &mut Ui, _session: &Session, _requests: &mut Vec<Request>) {}
}
