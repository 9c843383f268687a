//! The run on show, as a sequence chart and a timeline of variables.

pub mod deeds;
mod export;
mod grid;
mod sequence;
mod variables;
mod viewport;

use std::sync::Arc;

use cellwright_engine::model::{AgentId, ENVIRONMENT, Model};
use cellwright_engine::step::{Entry, Recording};
use egui::{TextEdit, Ui};
use egui_phosphor::regular as icon;

use super::request::Request;
use super::session::{Player, Session};
use super::shell::Export;
use super::theme::Palette;
use super::views::{MODEL_CHANGED, Page, Pane, Slot, View, parts};
use super::widgets::{self, named};
pub use export::chart_picture;
use grid::Chart;
use sequence::Sequence;
use variables::{STEP_WIDTHS, Variables};
use viewport::Viewport;

pub const VIEW: View = View {
    is_offered: |session| session.player.is_some(),
    ..View::new::<ChartsPage>(Slot::Pane(Pane::Charts), icon::CHART_BAR_HORIZONTAL, "Charts")
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ChartKind {
    #[default]
    Sequence,
    Variables,
}

#[derive(Default)]
struct ChartsPage {
    kind: ChartKind,
    /// For each kind of chart.
    filters: [String; 2],
    viewports: [Viewport; 2],
    zoom: Zoom,
    lanes: Option<Lanes>,
}

/// A position among the widths of the timeline's steps.
struct Zoom(usize);

/// The agents and variables that pass the filters. Naming them all takes too long for every frame.
struct Lanes {
    model: Arc<Model>,
    filters: [String; 2],
    seeing_as: Option<AgentId>,
    agents: Vec<AgentId>,
    entries: Vec<Entry>,
}

impl Default for Zoom {
    fn default() -> Self {
        Self(1)
    }
}

impl Page for ChartsPage {
    fn show(&mut self, ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
        let Some(player) = &session.player else { return drop(ui.weak("There is no run to chart.")) };
        let is_exported = self.controls(ui);
        if !session.is_current(player.meaning) {
            parts::out_of_date(ui, MODEL_CHANGED);
        }
        self.lanes.take_if(|lanes| !lanes.are_for(player, &self.filters));
        let lanes = self.lanes.get_or_insert_with(|| Lanes::new(player, &self.filters));
        let chart = lanes.chart(self.kind, player.run(), STEP_WIDTHS[self.zoom.0]);
        let viewport = &mut self.viewports[self.kind as usize];
        viewport.show(ui, &*chart, session, player, requests);

        if is_exported {
            let picture = export::from_place(&*chart, viewport.scroll, Some(player.position()), Palette::of(ui));
            let part = if self.kind == ChartKind::Sequence { "sequence" } else { "timeline" };
            requests.push(Request::Export(Export::picture(part, export::EXTENT, picture)));
        }
    }
}

impl ChartsPage {
    /// Whether the user asks to export the chart.
    fn controls(&mut self, ui: &mut Ui) -> bool {
        let mut is_exported = false;
        ui.horizontal(|ui| {
            ui.selectable_value(&mut self.kind, ChartKind::Sequence, "Sequence");
            ui.selectable_value(&mut self.kind, ChartKind::Variables, "Timeline");
            widgets::right_aligned(ui, |ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                let filter = if self.kind == ChartKind::Sequence { "Filter agents" } else { "Filter variables" };
                is_exported = widgets::icon_button(ui, icon::EXPORT, "Export the chart").clicked();
                if self.kind == ChartKind::Variables {
                    self.zoom_buttons(ui);
                }
                let field = TextEdit::singleline(&mut self.filters[self.kind as usize]).hint_text(filter);
                named(ui.add(field.desired_width(ui.available_width())), filter)
                    .on_hover_text("Parts of names, separated by commas");
            });
        });
        is_exported
    }

    fn zoom_buttons(&mut self, ui: &mut Ui) {
        if widgets::icon_button(ui, icon::MAGNIFYING_GLASS_PLUS, "Wider steps").clicked() {
            self.zoom.0 = self.zoom.0.saturating_sub(1);
        }
        if widgets::icon_button(ui, icon::MAGNIFYING_GLASS_MINUS, "Narrower steps").clicked() {
            self.zoom.0 = (self.zoom.0 + 1).min(STEP_WIDTHS.len() - 1);
        }
    }
}

impl Lanes {
    fn all(model: &Arc<Model>) -> Self {
        let entries = Entry::all(model);
        let is_shared = |entry: &Entry| model.variables[entry.first_variable(model)].owner == ENVIRONMENT;
        let is_blank = model.agents[ENVIRONMENT].moves.len() == 1 && !entries.iter().any(is_shared);
        Self {
            model: Arc::clone(model),
            filters: Default::default(),
            seeing_as: None,
            agents: model.agents.indices().skip(is_blank.into()).collect(),
            entries,
        }
    }

    fn new(player: &Player, filters: &[String; 2]) -> Self {
        let (model, seeing_as) = (player.model(), player.seeing_as);
        let mut lanes = Self { filters: filters.clone(), seeing_as, ..Self::all(model) };
        let is_shown = |agent: &AgentId| seeing_as.is_none_or(|own| own == *agent);
        lanes.agents.retain(|agent| is_shown(agent) && passes(&filters[0], &model.agents[*agent].name));
        lanes
            .entries
            .retain(|entry| !player.hides(entry.first_variable(model)) && passes(&filters[1], &entry.name(model)));
        lanes
    }

    fn are_for(&self, player: &Player, filters: &[String; 2]) -> bool {
        Arc::ptr_eq(&self.model, player.model()) && self.filters == *filters && self.seeing_as == player.seeing_as
    }

    fn chart<'a>(&'a self, kind: ChartKind, run: &'a Recording, step_width: f32) -> Box<dyn Chart + 'a> {
        let model = &*self.model;
        match kind {
            ChartKind::Sequence => Box::new(Sequence { model, run, agents: &self.agents }),
            ChartKind::Variables => Box::new(Variables { model, run, entries: &self.entries, step_width }),
        }
    }
}

/// A blank filter lets every name pass.
fn passes(filter: &str, name: &str) -> bool {
    let (mut parts, name) =
        (filter.split(',').map(str::trim).filter(|part| !part.is_empty()).peekable(), name.to_lowercase());
    parts.peek().is_none() || parts.any(|part| name.contains(&part.to_lowercase()))
}
