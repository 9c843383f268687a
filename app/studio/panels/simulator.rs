//! The simulator: its controls, the next round's choices, the timeline and the values.

mod banners;
mod choices;
mod controls;
mod export;
pub(super) mod scenarios;
mod values;

use egui::{CentralPanel, Frame, Margin, Panel, Ui};
use egui_phosphor::regular as icon;

use super::run_graph::RunGraph;
use super::timeline::Timeline;
use crate::studio::request::Request;
use crate::studio::session::Session;
use crate::studio::theme::Palette;
use crate::studio::widgets::{self, named};

#[derive(Default)]
pub struct SimulatorPanel {
    timeline: Timeline,
    /// It stands in the timeline's place.
    graph: Option<RunGraph>,
    /// What is typed in the fields for running on and for a new watch.
    condition: String,
    new_watch: String,
}

impl SimulatorPanel {
    pub fn show(&mut self, ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
        ui.horizontal(|ui| controls::transport(ui, session, requests, |ui| self.graph_switch(ui)));
        let (palette, is_broken) = (Palette::of(ui), session.analysis.refuses(session.revision()));
        let Some(player) = session.player.as_ref().filter(|player| !(is_broken && player.is_untouched())) else {
            let failure = if is_broken { Some("the model has errors") } else { session.start_failure.as_deref() };
            return failure.into_iter().for_each(|cause| {
                widgets::remark(ui, palette.doubt, icon::WARNING, &format!("No run can start: {cause}."))
            });
        };
        ui.horizontal_wrapped(|ui| controls::tools(ui, session, player, &mut self.condition, requests));
        banners::show(ui, session, player, requests);
        let side = (ui.available_width() * 0.38).min(380.0);
        let column = |left, right| Frame::new().inner_margin(Margin { left, right, top: 0, bottom: 0 });
        let values = Panel::right("variables").frame(column(8, 0)).resizable(false).exact_size(side);
        values.show(ui, |ui| values::show(ui, session, player, &mut self.new_watch, requests));
        if let Some(graph) = &mut self.graph {
            CentralPanel::default().frame(column(0, 8)).show(ui, |ui| graph.show(ui, player, requests));
            return;
        }
        if player.showing.is_none() {
            let choices = Panel::left("choices").frame(column(0, 8)).resizable(false).exact_size(side * 0.8);
            choices.show(ui, |ui| choices::show(ui, session, player, requests));
        }
        let left = if player.showing.is_none() { 8 } else { 0 };
        CentralPanel::default().frame(column(left, 8)).show(ui, |ui| self.timeline.show(ui, session, player, requests));
    }

    fn graph_switch(&mut self, ui: &mut Ui) {
        let toggle = ui.selectable_label(self.graph.is_some(), icon::GRAPH);
        if named(toggle, "Graph").on_hover_text("Show the run's states as a graph").clicked() {
            self.graph = self.graph.is_none().then(RunGraph::default);
        }
    }
}
