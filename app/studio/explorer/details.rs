//! The selected state: what can be done with it, its successors and its variables.

use cellwright_engine::explore::{Arrival, Exploration, Node, NodeId};
use cellwright_engine::step::{Entry, Refusal};
use egui::{RichText, Ui};
use egui_phosphor::regular as icon;

use super::{ExplorerRequest, Shown};
use crate::studio::charts::deeds::who_acted;
use crate::studio::session::Session;
use crate::studio::theme::Palette;
use crate::studio::views::parts;
use crate::studio::widgets::{self, counted};

/// A longer number of joint actions is given as a power of ten.
const MOST_DIGITS: usize = 9;

pub fn show(ui: &mut Ui, session: &Session, shown: &Shown, id: NodeId, asked: &mut Vec<ExplorerRequest>) {
    let (exploration, node) = (&shown.exploration, &shown.exploration.nodes()[id]);
    ui.horizontal(|ui| {
        ui.label(RichText::new(format!("State {}", id.index())).size(15.0));
        widgets::right_aligned(ui, |ui| {
            let keep = widgets::icon_button(ui, icon::SCISSORS, "Keep only this state");
            asked.extend(keep.clicked().then_some(ExplorerRequest::KeepOnly(id)));
        });
    });
    ui.horizontal_wrapped(|ui| {
        if !node.is_complete() {
            let name = if node.is_expanded() { "More successors" } else { "Expand" };
            asked.extend(widgets::button(ui, icon::PLUS, name).clicked().then_some(ExplorerRequest::Expand(id)));
        }
        let obstacle = shown.basis.change(session).map(|_| "These states are out of date.");
        let help = "Load the run to this state in the simulator";
        if parts::command(ui, icon::STEERING_WHEEL, "Take over", help, obstacle) {
            asked.push(ExplorerRequest::TakeOver(id));
        }
    });
    refusal(ui, exploration, node);
    if node.is_expanded() {
        successors(ui, exploration, node, asked);
    }
    variables(ui, exploration, node);
}

fn refusal(ui: &mut Ui, exploration: &Exploration, node: &Node) {
    let model = exploration.model();
    let Some((round, refusal)) = &node.refused else { return };
    let text = match refusal {
        Refusal::Fault(fault) => format!("Fault: {}", model.faults[*fault].message),
        Refusal::OutOfRange(variable) => format!("Left out: {} would leave its range", model.variable_name(*variable)),
        Refusal::Illegal => return,
    };
    let text = format!("{} {text} ({})", icon::WARNING_OCTAGON, who_acted(model, &node.state, round));
    widgets::line(ui, RichText::new(text).small().color(Palette::of(ui).bad));
}

fn successors(ui: &mut Ui, exploration: &Exploration, node: &Node, asked: &mut Vec<ExplorerRequest>) {
    widgets::caption(ui, &counted(node.successors.len(), "successor"));
    if let Some((tried, all)) = node.tried() {
        let all = if all.len() > MOST_DIGITS { format!("over 10^{}", all.len() - 1) } else { all };
        parts::footnote(ui, &format!("So far, from {tried} of {all} joint actions"));
    }
    parts::rows_within(ui, ui.available_height() * 0.4, "successors", node.successors.len(), None, |ui, index| {
        let (target, round) = &node.successors[index];
        let acts = who_acted(exploration.model(), &node.state, round);
        let row = widgets::row(ui, &format!("To state {}: {acts}", target.index()), false, |ui| {
            widgets::cell(ui, 24.0, RichText::new(target.index().to_string()).monospace().weak());
            widgets::line(ui, RichText::new(&acts).small());
        });
        asked.extend(row.clicked().then_some(ExplorerRequest::Select(*target)));
    });
}

/// Those that differ from the state from which it was found come first.
fn variables(ui: &mut Ui, exploration: &Exploration, node: &Node) {
    widgets::caption(ui, "Variables");
    let (palette, model, now) = (Palette::of(ui), exploration.model(), &node.state);
    let before = if let Arrival::From(id, _) = node.arrival { &exploration.nodes()[id].state } else { now };
    let changed = Entry::of(model, now.indices().filter(|id| before[*id] != now[*id]));
    let mut entries = Entry::all(model);
    entries.sort_by_key(|entry| changed.binary_search(entry).is_err());
    widgets::rows(ui, "explored variables", entries.len(), None, |ui, index| {
        let (name, [old, new]) =
            (entries[index].name(model), [before, now].map(|state| entries[index].value(model, state)));
        let (value, color) = if old == new { (new, palette.text) } else { (format!("{old} → {new}"), palette.run) };
        widgets::row(ui, &format!("{name} here: {value}"), false, |ui| {
            widgets::right_aligned(ui, |ui| {
                widgets::line(ui, RichText::new(&value).small().color(color));
                let rest = egui::Layout::left_to_right(egui::Align::Center);
                ui.with_layout(rest, |ui| widgets::line(ui, RichText::new(&name).small().weak()));
            });
        });
    });
}
