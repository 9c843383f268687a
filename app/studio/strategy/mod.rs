//! Strategies and least budgets.

use egui::Ui;
use egui_phosphor::regular as icon;

use super::request::Request;
use super::session::Session;
use super::views::{Page, Pane, Slot, View};

pub const VIEW: View =
    View { is_offered: |_| false, ..View::new::<StrategyPage>(Slot::Pane(Pane::Strategy), icon::STRATEGY, "Strategy") };

/// What the session keeps.
#[derive(Default)]
pub struct StrategyState {}

pub enum StrategyRequest {}

/// What only the widgets need.
#[derive(Default)]
struct StrategyPage {}

pub fn handle(session: &mut Session, request: StrategyRequest) {
    let StrategyState {} = session.strategy;
    match request {}
}

impl Page for StrategyPage {
    fn show(&mut self, _ui: &mut Ui, _session: &Session, _requests: &mut Vec<Request>) {}
}
