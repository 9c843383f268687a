//! The subformulas of the evidence on show, each with where it holds or fails.

use std::collections::BTreeSet;

use cellwright_engine::check::Reason;
use cellwright_engine::step::Entry;
use egui::{Frame, Label, Margin, RichText, Sense, Ui, UiBuilder, WidgetInfo, WidgetType};
use egui_phosphor::regular as icon;

use crate::studio::charts::deeds;
use crate::studio::request::Request;
use crate::studio::session::{Player, Showing};
use crate::studio::theme::Palette;
use crate::studio::widgets;

const INDENT: f32 = 14.0;
const DEEPEST_INDENT: usize = 10;
/// A larger tree opens with only its top unfolded.
const MOST_UNFOLDED: usize = 60;

#[derive(Default)]
pub struct Tree {
    /// The reasons that the user has folded or unfolded.
    toggled: BTreeSet<usize>,
}

impl Tree {
    pub fn show(&mut self, ui: &mut Ui, player: &Player, showing: &Showing, requests: &mut Vec<Request>) {
        let reasons = &showing.evidence.tree;
        egui::ScrollArea::vertical().id_salt("reasons").auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            let mut hidden_below = usize::MAX;
            for (index, reason) in reasons.iter().enumerate() {
                if reason.depth > hidden_below {
                    continue;
                }
                let has_parts = reasons.get(index + 1).is_some_and(|next| next.depth > reason.depth);
                let is_folded = self.toggled.contains(&index) != (index > MOST_UNFOLDED);
                hidden_below = if is_folded { reason.depth } else { usize::MAX };
                ui.horizontal_top(|ui| {
                    ui.spacing_mut().item_spacing.x = 0.0;
                    ui.add_space(INDENT * reason.depth.min(DEEPEST_INDENT) as f32);
                    let (caret, verb) =
                        if is_folded { (icon::CARET_RIGHT, "Unfold") } else { (icon::CARET_DOWN, "Fold") };
                    let toggle = ui
                        .add_visible(has_parts, egui::Button::new(caret).frame(false).min_size([INDENT, 20.0].into()));
                    if has_parts
                        && widgets::named(toggle, &format!("{verb} {}", reason.formula)).clicked()
                        && !self.toggled.remove(&index)
                    {
                        self.toggled.insert(index);
                    }
                    line(ui, player, showing, (index, reason), requests);
                });
            }
        });
    }
}

fn line(
    ui: &mut Ui,
    player: &Player,
    showing: &Showing,
    (index, reason): (usize, &Reason),
    requests: &mut Vec<Request>,
) {
    let (palette, finding) = (Palette::of(ui), reason.finding(showing.evidence.runs.len()));
    let is_here = reason.run == showing.run && reason.steps.contains(player.position());
    let (mark, color) = if reason.holds { (icon::CHECK_CIRCLE, palette.good) } else { (icon::X_CIRCLE, palette.bad) };
    let details = if reason.because.is_empty() { finding } else { format!("{finding}: {}", reason.because) };
    let builder =
        UiBuilder::new().id_salt(index).sense(Sense::click()).layout(egui::Layout::top_down(egui::Align::Min));
    let scope = ui.scope_builder(builder, |ui| {
        let fill = match ui.response().hovered() {
            _ if is_here => palette.tint(palette.run),
            true => palette.button,
            false => egui::Color32::TRANSPARENT,
        };
        Frame::new().fill(fill).corner_radius(4).inner_margin(Margin::symmetric(5, 3)).show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.add(Label::new(RichText::new(&reason.formula).monospace()).wrap());
            let here = if is_here { format!("{} ", icon::CARET_DOUBLE_RIGHT) } else { String::new() };
            ui.add(Label::new(RichText::new(format!("{here}{mark} {details}")).small().color(color)).wrap());
        });
    });
    let name = format!("{} {details}", reason.formula);
    scope.response.widget_info(|| WidgetInfo::selected(WidgetType::SelectableLabel, true, is_here, &name));
    let (model, step) = (player.model(), reason.steps.first());
    if scope.response.hovered() {
        let state = &showing.evidence.runs[reason.run].trace.states[step];
        let read = Entry::of(model, reason.variables.iter().copied()).into_iter();
        requests.extend(read.filter_map(|entry| deeds::element(model, entry, state)).map(Request::Light));
    }
    requests.extend(scope.response.clicked().then_some(Request::ShowRun(reason.run, step)));
}
