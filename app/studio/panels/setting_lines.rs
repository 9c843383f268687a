//! The settings in hand, one editable line each, with the table of views behind it.

use cellwright_engine::diagnostic::{Diagnostic, Place};
use cellwright_engine::synthesis::FoundSetting;
use egui::{Button, Id, RichText, TextBuffer, TextEdit, TextStyle, Ui};
use egui_phosphor::regular as icon;

use super::ispl_editor::coloured;
use crate::studio::floor;
use crate::studio::request::Request;
use crate::studio::session::{Draft, Line, Session, Tuning};
use crate::studio::theme::Palette;
use crate::studio::widgets::{self, ROW_HEIGHT, counted, named, sentence};

const ROWS_IN_SIGHT: usize = 8;

pub fn show(ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
    let trial = session.draft.trial.as_ref().filter(|trial| session.is_current(trial.verdicts.meaning));
    let mistakes = trial.map_or(&[][..], |trial| &trial.mistakes);
    for (index, line) in session.draft.lines.iter().enumerate() {
        let is_own = |mistake: &&Diagnostic| matches!(mistake.place, Place::Setting(other, _) if other == index);
        let own: Vec<&Diagnostic> = mistakes.iter().filter(is_own).collect();
        let unfolded = Id::new(("views", line.name()));
        ui.push_id(index, |ui| {
            ui.horizontal(|ui| editor(ui, session, index, line, &own, unfolded, requests));
            own.iter().for_each(|mistake| complain(ui, mistake));
            if ui.data(|data| data.get_temp(unfolded)) == Some(true) {
                views(ui, session, line);
            }
        });
    }
    let others = mistakes.iter().filter(|mistake| !matches!(mistake.place, Place::Setting(..)));
    others.take(1).for_each(|mistake| complain(ui, mistake));
}

fn complain(ui: &mut Ui, mistake: &Diagnostic) {
    widgets::remark(ui, Palette::of(ui).bad, icon::X_CIRCLE, &sentence(&mistake.to_string()));
}

fn editor(
    ui: &mut Ui,
    session: &Session,
    index: usize,
    line: &Line,
    mistakes: &[&Diagnostic],
    unfolded: Id,
    requests: &mut Vec<Request>,
) {
    let name = line.name();
    ui.spacing_mut().item_spacing.x = 3.0;
    let pin = toggle(ui, line.is_pinned, icon::PUSH_PIN);
    if named(pin, &format!("Pin {name}"))
        .on_hover_text("A pinned setting stays while the rest is synthesized")
        .clicked()
    {
        requests.push(Request::Tune(Tuning::Pin(index, !line.is_pinned)));
    }
    floor::rules::number_of(ui, session, &line.setting(), requests);
    widgets::cell(ui, ui.available_width() * 0.45, RichText::new(&name).monospace());
    widgets::cell(ui, 58.0, RichText::new(if line.constant().is_some() { "" } else { "only when" }).small().weak());
    widgets::right_aligned(ui, |ui| {
        let remove = widgets::icon_button(ui, icon::X, &format!("Remove the setting of {name}"));
        requests.extend(remove.clicked().then_some(Request::Tune(Tuning::Remove(index))));
        let is_unfolded = ui.data(|data| data.get_temp(unfolded)) == Some(true);
        let table = named(toggle(ui, is_unfolded, icon::TABLE), &format!("Views of {name}"));
        if table.on_hover_text("Show the views in which it is allowed and denied").clicked() {
            ui.data_mut(|data| data.insert_temp(unfolded, !is_unfolded));
        }
        guard_field(ui, session, index, line, mistakes, requests);
    });
}

fn toggle(ui: &mut Ui, is_on: bool, icon: &str) -> egui::Response {
    ui.add(Button::selectable(is_on, icon).small())
}

fn guard_field(
    ui: &mut Ui,
    session: &Session,
    index: usize,
    line: &Line,
    mistakes: &[&Diagnostic],
    requests: &mut Vec<Request>,
) {
    let mut typed = line.typed.clone();
    let mut layouter = |ui: &Ui, text: &dyn TextBuffer, width: f32| {
        let mistakes = if text.as_str() == line.typed { mistakes } else { &[] };
        let mut job = coloured(ui, session, text.as_str(), mistakes.iter().copied());
        job.wrap.max_width = width;
        ui.painter().layout_job(job)
    };
    // Several lines, so that a long guard wraps.
    let field = TextEdit::multiline(&mut typed).id(Draft::field_id(index)).desired_rows(1).return_key(None);
    let field = field.font(TextStyle::Monospace).margin(4).desired_width(f32::INFINITY).hint_text("always");
    let response = named(ui.add(field.layouter(&mut layouter)), &format!("Setting of {}", line.name()))
        .on_hover_text("always, never, or a condition on what the agent sees");
    if response.changed() {
        requests.push(Request::Tune(Tuning::Retype(index, typed)));
    } else if response.has_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter)) {
        response.surrender_focus();
    }
}

fn views(ui: &mut Ui, session: &Session, line: &Line) {
    let setting = line.setting();
    egui::Frame::new().fill(Palette::of(ui).surface).corner_radius(4).inner_margin(6).show(ui, |ui| {
        ui.set_width(ui.available_width());
        match session.tried_settings() {
            Some(trial) => trial.tables_of(&setting).for_each(|found| table(ui, found)),
            None => drop(ui.weak("The views come once the settings have been checked.")),
        }
    });
}

fn table(ui: &mut Ui, found: &FoundSetting) {
    let (palette, name) = (Palette::of(ui), format!("{}.{}", found.text.agent, found.text.action));
    let count = counted(found.views.len(), "reachable view");
    ui.label(RichText::new(format!("{name} is on offer in {count}")).small().weak());
    let width = |column: &String| 7.3 * column.chars().count().max(13) as f32;
    egui::ScrollArea::horizontal().id_salt(&name).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.set_min_width(90.0 + found.columns.iter().map(|column| width(column) + 6.0).sum::<f32>());
        let cells = |ui: &mut Ui, lead: RichText, values: &[String], color| {
            widgets::cell(ui, 70.0, lead);
            for (column, value) in found.columns.iter().zip(values) {
                widgets::cell(ui, width(column), RichText::new(value).monospace().color(color));
            }
        };
        widgets::row(ui, "Columns", false, |ui| cells(ui, RichText::new(""), &found.columns, palette.weak));
        let height = ROW_HEIGHT * found.views.len().min(ROWS_IN_SIGHT) as f32;
        let area = egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height);
        area.show_rows(ui, ROW_HEIGHT, found.views.len(), |ui, range| {
            for (values, allows) in &found.views[range] {
                let (color, icon, word) =
                    if *allows { (palette.good, icon::CHECK, "allow") } else { (palette.bad, icon::PROHIBIT, "deny") };
                let view = found.columns.iter().zip(values).map(|(column, value)| format!("{column} = {value}"));
                let spoken = format!("{word}: {}", view.collect::<Vec<_>>().join(", "));
                let lead = RichText::new(format!("{icon} {word}")).color(color);
                widgets::row(ui, &spoken, false, |ui| cells(ui, lead, values, palette.text));
            }
        });
    });
}
