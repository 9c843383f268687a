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
use crate::studio::session::{Player, Session};
use crate::studio::theme::Palette;
use crate::studio::widgets::{self, named};

/// The least width that has room for them.
const THREE_COLUMNS: f32 = 680.0;
const WIDEST_SIDE: f32 = 380.0;

#[derive(Default)]
pub struct SimulatorPanel {
    timeline: Timeline,
    /// It stands in the timeline's place.
    graph: Option<RunGraph>,
    /// Where it shares its column with the choices.
    prefers_timeline: bool,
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
        self.columns(ui, session, player, requests);
    }

    /// Evidence leaves nothing to choose. In a narrow panel, the choices and the timeline share a column.
    fn columns(&mut self, ui: &mut Ui, session: &Session, player: &Player, requests: &mut Vec<Request>) {
        let (width, is_narrow) = (ui.available_width(), ui.available_width() < THREE_COLUMNS);
        let side = (width * if is_narrow { 0.48 } else { 0.36 }).min(WIDEST_SIDE);
        let column = |left, right| Frame::new().inner_margin(Margin { left, right, top: 0, bottom: 0 });
        let values = Panel::right("variables").frame(column(8, 0)).resizable(false).exact_size(side);
        values.show(ui, |ui| values::show(ui, session, player, &mut self.new_watch, requests));
        let has_choices = player.showing.is_none() && self.graph.is_none();
        if has_choices && !is_narrow {
            Panel::left("choices").frame(column(0, 8)).resizable(false).exact_size(side * 0.85).show(ui, |ui| {
                widgets::caption(ui, choices::title(player));
                choices::show(ui, session, player, requests);
            });
        }
        CentralPanel::default().frame(column(if has_choices && !is_narrow { 8 } else { 0 }, 8)).show(ui, |ui| {
            if let Some(graph) = &mut self.graph {
                return graph.show(ui, player, requests);
            }
            if has_choices && is_narrow {
                ui.horizontal(|ui| self.column_tabs(ui, player));
            } else {
                widgets::caption(ui, Timeline::title(player));
            }
            if has_choices && is_narrow && !self.prefers_timeline {
                choices::show(ui, session, player, requests);
            } else {
                self.timeline.show(ui, session, player, requests);
            }
        });
    }

    fn column_tabs(&mut self, ui: &mut Ui, player: &Player) {
        for (is_timeline, title) in [(false, choices::title(player)), (true, Timeline::title(player))] {
            if widgets::tab(ui, self.prefers_timeline == is_timeline, title, title).clicked() {
                self.prefers_timeline = is_timeline;
            }
        }
    }

    fn graph_switch(&mut self, ui: &mut Ui) {
        let toggle = ui.selectable_label(self.graph.is_some(), icon::GRAPH);
        if named(toggle, "Graph").on_hover_text("Show the run's states as a graph").clicked() {
            self.graph = self.graph.is_none().then(RunGraph::default);
        }
    }
}
