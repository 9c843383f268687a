//! Two runs that an agent confuses: their steps row by row, and the states of one row.

use cellwright_engine::check::{Differences, Pairing};
use cellwright_engine::model::Model;
use cellwright_engine::step::Entry;
use egui::{Color32, RichText, Ui};
use egui_phosphor::regular as icon;

use super::Pair;
use crate::studio::charts::deeds::{self, who_acted};
use crate::studio::request::Request;
use crate::studio::session::Session;
use crate::studio::theme::Palette;
use crate::studio::views::parts;
use crate::studio::widgets;

const MARK_WIDTH: f32 = 20.0;

#[derive(Default)]
pub struct Comparison {
    /// The row that the list last scrolled to.
    followed: Option<usize>,
}

impl Comparison {
    pub fn show(&mut self, ui: &mut Ui, session: &Session, model: &Model, pair: &Pair, requests: &mut Vec<Request>) {
        let pairing = &pair.pairing;
        parts::footnote(ui, &pairing.likeness(model));
        let reveal = Some(pair.row).filter(|row| self.followed.replace(*row) != Some(*row));
        parts::rows_within(ui, ui.available_height() * 0.45, "paired steps", pairing.rows(), reveal, |ui, row| {
            steps(ui, session, model, pair, row, requests);
        });
        ui.separator();
        states(ui, model, pair, requests);
    }
}

/// How a row looks to the agent: an icon, its colour, and the same in words.
pub fn likeness(palette: &Palette, model: &Model, pairing: &Pairing, row: usize) -> (&'static str, Color32, String) {
    let who = model.list_agents(pairing.agents);
    match pairing.differences(row) {
        None => (icon::MINUS, palette.weak, "only one run has a step here".to_owned()),
        Some(differences) if differences.seen.is_empty() => {
            (icon::EQUALS, palette.accent, format!("the same to {who}"))
        }
        Some(_) => (icon::NOT_EQUALS, palette.doubt, format!("different to {who}")),
    }
}

fn steps(ui: &mut Ui, session: &Session, model: &Model, pair: &Pair, row: usize, requests: &mut Vec<Request>) {
    let (palette, pairing) = (Palette::of(ui), &pair.pairing);
    let arrival = |side: usize, step: usize| {
        let trace = pairing.traces[side];
        step.checked_sub(1).map(|before| (&trace.states[before], &trace.rounds[before]))
    };
    let texts = [0, 1].map(|side| {
        let step = pairing.step(side, row)?;
        if pairing.waits(side, row) {
            return Some(format!("still at step {step}"));
        }
        let acts = arrival(side, step).map(|(before, round)| who_acted(model, before, round));
        Some(format!("{step}  {}", acts.unwrap_or("Start".to_owned())))
    });
    let (mark, color, words) = likeness(palette, model, pairing, row);
    let spoken =
        (0..2).filter_map(|side| Some(format!("run {} step {}", pairing.runs[side] + 1, pairing.step(side, row)?)));
    let name = format!("Row of {}: {words}", Vec::from_iter(spoken).join(" and "));
    let response = widgets::row(ui, &name, row == pair.row, |ui| {
        let width = (ui.available_width() - MARK_WIDTH) / 2.0 - ui.spacing().item_spacing.x;
        let text = |side: usize| RichText::new(texts[side].clone().unwrap_or_default()).small();
        widgets::cell(ui, width, text(0));
        widgets::cell(ui, MARK_WIDTH, RichText::new(mark).color(color));
        widgets::cell(ui, width, text(1));
    });
    if row == pairing.meeting {
        ui.painter().rect_stroke(response.rect, 4, (1.0, palette.run), egui::StrokeKind::Inside);
    }
    let Some(pointer) = response.hover_pos().or(response.clicked().then(|| response.rect.left_center())) else {
        return;
    };
    // A step that the next row has too would lead there.
    let near = usize::from(pointer.x > response.rect.center().x);
    let own = |side| Some((side, pairing.step(side, row).filter(|step| pairing.row(side, *step) == row)?));
    let Some((side, step)) = own(near).or(own(1 - near)) else { return };
    let response = response.on_hover_text(Vec::from_iter(texts.into_iter().flatten()).join("\n"));
    if let Some((before, round)) = arrival(side, step) {
        requests.extend(deeds::all_followed(session.project(), model, before, round).map(Request::Light));
    }
    requests.extend(response.clicked().then_some(Request::ShowRun(pairing.runs[side], step)));
}

/// In order.
pub fn differing(model: &Model, pair: &Pair) -> Vec<Entry> {
    let Differences { seen, hidden } = pair.pairing.differences(pair.row).unwrap_or_default();
    let mut entries = Entry::of(model, seen.into_iter().chain(hidden));
    entries.sort_unstable();
    entries
}

/// What differs comes first, then what the agent sees, then the rest.
fn states(ui: &mut Ui, model: &Model, pair: &Pair, requests: &mut Vec<Request>) {
    let (palette, pairing) = (Palette::of(ui), &pair.pairing);
    let Some(states) = pairing.states(pair.row) else {
        return drop(ui.weak(format!("Run {} has no step in this row.", pairing.runs[1 - pair.side] + 1)));
    };
    let differing = differing(model, pair);
    let mut entries = Entry::all(model);
    entries.sort_by_key(|entry| (differing.binary_search(entry).is_err(), !pairing.sees(entry.first_variable(model))));
    let room = ui.available_width() - MARK_WIDTH - 3.0 * ui.spacing().item_spacing.x - 10.0;
    let widths = [MARK_WIDTH, room * 0.5, room * 0.25, room * 0.25];
    let [first, second] = pairing.runs.map(|run| format!("run {}", run + 1));
    parts::column_titles(ui, widths.into_iter().zip(["", "variable", &first, &second]));
    let who = model.list_agents(pairing.agents);
    widgets::rows(ui, "paired variables", entries.len(), None, |ui, index| {
        let (entry, name) = (entries[index], entries[index].name(model));
        let [one, other] = states.map(|state| entry.value(model, state));
        let (eye, sight) = match pairing.sees(entry.first_variable(model)) {
            true => (icon::EYE, format!("seen by {who}")),
            false => (icon::EYE_SLASH, format!("hidden from {who}")),
        };
        let (spoken, color, sign) = match one == other {
            true => (format!("{name} is {one} in both, {sight}"), palette.weak, ""),
            false => (format!("{name} differs: {one} or {other}, {sight}"), palette.run, "≠ "),
        };
        let response = widgets::row(ui, &spoken, false, |ui| {
            for (width, text) in widths.into_iter().zip([eye.to_owned(), name, one, format!("{sign}{other}")]) {
                widgets::cell(ui, width, RichText::new(text).small().color(color));
            }
        });
        if response.on_hover_text(&spoken).hovered() {
            requests
                .extend(states.into_iter().filter_map(|state| deeds::element(model, entry, state)).map(Request::Light));
        }
    });
}
