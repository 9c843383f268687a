//! Watches, variables and mailboxes at the step on show, with what the last round changed first.

use cellwright_engine::model::Model;
use cellwright_engine::step::{Entry, Insight, MOST_VALUES};
use egui::{Color32, Key, Response, RichText, TextEdit, TextStyle, Ui};
use egui_phosphor::regular as icon;

use crate::studio::elements;
use crate::studio::request::Request;
use crate::studio::session::{Player, Reading, Session, Simulation};
use crate::studio::theme::Palette;
use crate::studio::widgets::{self, named, sentence};

pub fn show(ui: &mut Ui, session: &Session, player: &Player, new_watch: &mut String, requests: &mut Vec<Request>) {
    ui.horizontal(|ui| {
        ui.spacing_mut().interact_size.y = 0.0;
        widgets::caption(ui, "Values");
        let field = TextEdit::singleline(new_watch).font(TextStyle::Small).hint_text("Watch an expression");
        let field =
            named(ui.add(field.margin(egui::Margin::symmetric(4, 1)).desired_width(f32::INFINITY)), "New watch");
        if field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) && !new_watch.trim().is_empty() {
            requests.push(Request::Simulate(Simulation::Watch(std::mem::take(new_watch).trim().to_owned())));
        }
    });
    let (model, watching) = (player.model(), &session.simulation.watching);
    let (texts, changed) =
        (watching.texts(player).collect::<Vec<_>>(), Entry::changed(model, &player.simulator.changes()));
    let insight = watching.insight(player).and_then(Result::ok);
    let mut entries = Entry::all(model);
    // Among hidden values, the order must not give away which have changed.
    entries.sort_by_cached_key(|entry| match player.hides(entry.first_variable(model)) {
        true => 3,
        false if changed.binary_search(entry).is_ok() => 0,
        false => 1 + u8::from(entry.is_empty_mailbox(model, player.state())),
    });
    widgets::rows(ui, "variables", texts.len() + entries.len(), None, |ui, index| match texts.get(index) {
        Some(text) => watch_row(ui, session, player, index, text, requests),
        None => entry_row(ui, player, entries[index - texts.len()], insight, requests),
    });
}

fn watch_row(ui: &mut Ui, session: &Session, player: &Player, index: usize, text: &str, requests: &mut Vec<Request>) {
    let (palette, watching) = (Palette::of(ui), &session.simulation.watching);
    let (value, color) = match watching.reading(player, index) {
        Reading::Awaited => ("…".to_owned(), palette.weak),
        Reading::Mistake(mistake) => (sentence(&mistake), palette.bad),
        Reading::Unknown => ("cannot tell".to_owned(), palette.weak),
        Reading::Value(now, _) if player.seeing_as.is_some() => (format!("knows: {now}"), palette.accent),
        Reading::Value(now, Some(before)) => (format!("{before} → {now}"), palette.run),
        Reading::Value(now, None) => (now, palette.text),
    };
    line(ui, text, &value, color, |ui| {
        if index < watching.watches.len()
            && widgets::icon_button(ui, icon::X, &format!("Stop watching {text}")).clicked()
        {
            requests.push(Request::Simulate(Simulation::Unwatch(index)));
        }
    });
}

fn entry_row(ui: &mut Ui, player: &Player, entry: Entry, insight: Option<&Insight>, requests: &mut Vec<Request>) {
    let (palette, model) = (Palette::of(ui), player.model());
    let (now, before) =
        (entry.value(model, player.state()), player.motion().map(|motion| entry.value(model, motion.before)));
    let (value, color) = match before.filter(|before| *before != now) {
        _ if player.hides(entry.first_variable(model)) => {
            match insight.and_then(|known| possibilities(model, entry, known)) {
                Some(values) if values.len() == 1 => (format!("hidden, knows: {}", values[0]), palette.accent),
                Some(values) => (format!("hidden: {}", values.join(" or ")), palette.weak),
                None => ("hidden".to_owned(), palette.weak),
            }
        }
        Some(before) => (format!("{before} → {now}"), palette.run),
        None => (now, palette.text),
    };
    let response = line(ui, &entry.name(model), &value, color, |_| {});
    if let Some(element) = elements::at(&model.variables[entry.first_variable(model)].origin) {
        crate::studio::panels::link(&response, element, requests);
    }
}

/// The values that a hidden entry may have. Of a mailbox that is not known in full, its oldest message.
fn possibilities(model: &Model, entry: Entry, insight: &Insight) -> Option<Vec<String>> {
    let first = entry.first_variable(model);
    let possible = insight.possible.get(&first)?;
    let mut names: Vec<String> =
        possible.iter().take(MOST_VALUES).map(|value| model.value_name(first, *value)).collect();
    names.extend((possible.len() > MOST_VALUES).then(|| "…".to_owned()));
    if let Entry::Mailbox(_) = entry {
        names
            .iter_mut()
            .zip(possible)
            .filter(|(_, kind)| **kind != 0)
            .for_each(|(name, _)| *name = format!("{name} first"));
    }
    Some(names)
}

/// The name keeps a share of the width however long the value is, and a tooltip has both in full.
fn line(ui: &mut Ui, name: &str, value: &str, color: Color32, trailing: impl FnOnce(&mut Ui)) -> Response {
    widgets::row(ui, &format!("{name}: {value}"), false, |ui| {
        widgets::right_aligned(ui, |ui| {
            trailing(ui);
            let room = egui::vec2(ui.available_width() * 0.62, widgets::ROW_HEIGHT);
            ui.allocate_ui(room, |ui| widgets::line(ui, RichText::new(value).small().color(color)));
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                widgets::line(ui, RichText::new(name).small().weak())
            });
        });
    })
}
