//! The pane: what to sweep, and the answers so far.

use cellwright_engine::check::Verdict;
use cellwright_engine::sweep::{Table, summary};
use egui::{ComboBox, DragValue, RichText, Ui};
use egui_phosphor::regular as icon;

use super::{Form, SweepRequest, plot};
use crate::studio::request::Request;
use crate::studio::session::Session;
use crate::studio::shell::Export;
use crate::studio::theme::Palette;
use crate::studio::views::{self, Page, parts};
use crate::studio::widgets::{self, named, sentence};

const LABEL_WIDTH: f32 = 56.0;
const NUMBER_WIDTH: f32 = 76.0;

#[derive(Default)]
pub struct SweepPage;

impl Page for SweepPage {
    fn show(&mut self, ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
        let Some(before) = Form::of(session) else {
            return drop(ui.weak("A sweep needs a project with a constant and a property."));
        };
        let (state, mut form) = (&session.sweep, before.clone());
        ui.horizontal(|ui| property(ui, session, &mut form));
        ui.horizontal(|ui| range(ui, session, &mut form));
        requests.extend((form != before).then(|| Request::Sweep(SweepRequest::Fill(form.clone()))));
        ui.horizontal(|ui| commands(ui, session, form, requests));
        requests.extend(parts::progress(ui, state.work.status()).then_some(Request::Sweep(SweepRequest::Stop)));
        state.work.failure().into_iter().for_each(|reason| parts::setback(ui, reason));
        let Some(results) = &state.results else {
            return drop(ui.weak("Checks a property once for each value of a constant, on the system as drawn."));
        };
        let change = results.basis.change(session);
        change.into_iter().for_each(|change| parts::out_of_date(ui, change));
        if change.is_some() {
            ui.multiply_opacity(ui.visuals().disabled_alpha);
        }
        plot::show(ui, &results.table, &results.range, views::plot::height(ui, 0.45));
        table(ui, &results.table);
    }
}

fn property(ui: &mut Ui, session: &Session, form: &mut Form) {
    let all = session.properties();
    widgets::cell(ui, LABEL_WIDTH, RichText::new("Property").weak());
    let menu = ComboBox::from_id_salt("swept property").width(ui.available_width()).truncate();
    let menu = menu.selected_text(&all[form.property].name).show_ui(ui, |ui| {
        for (index, property) in all.iter().enumerate() {
            ui.selectable_value(&mut form.property, index, &property.name).on_hover_text(&property.formula);
        }
    });
    named(menu.response, "Property to sweep");
}

fn range(ui: &mut Ui, session: &Session, form: &mut Form) {
    widgets::cell(ui, LABEL_WIDTH, RichText::new("Constant").weak());
    widgets::right_aligned(ui, |ui| {
        named(ui.add(DragValue::new(&mut form.last).speed(0.1)), "Last value");
        ui.weak("to");
        named(ui.add(DragValue::new(&mut form.first).speed(0.1)), "First value");
        let menu = ComboBox::from_id_salt("swept constant").width(ui.available_width()).truncate();
        let menu = menu.selected_text(&form.constant).show_ui(ui, |ui| {
            for constant in &session.project().constants {
                if ui.selectable_label(constant.name == form.constant, &constant.name).clicked() {
                    *form = Form::around(form.property, &constant.name, constant.value);
                }
            }
        });
        named(menu.response, "Constant to sweep");
    });
}

fn commands(ui: &mut Ui, session: &Session, form: Form, requests: &mut Vec<Request>) {
    let help = "Check the property once for each value, on the system as drawn";
    if parts::main_command(ui, icon::CHART_LINE, "Start the sweep", help, None) {
        requests.push(Request::Sweep(SweepRequest::Start(form)));
    }
    let Some(results) = &session.sweep.results else { return };
    let obstacle = results.basis.change(session).map(|_| "These answers are out of date.");
    if parts::command(ui, icon::EXPORT, "Export as CSV…", "Write the rows so far to a file", obstacle) {
        let table = results.table.clone();
        let make = move |_: &_| Ok((table.csv().into_bytes(), Vec::new()));
        requests.push(Request::Export(Export::new("Export the sweep", "csv", make)));
    }
}

fn table(ui: &mut Ui, table: &Table) {
    let rest = (ui.available_width() - 2.0 * NUMBER_WIDTH - 20.0).max(0.0);
    let title = format!("{}, as drawn", table.columns[0]);
    parts::column_titles(ui, [(NUMBER_WIDTH, &*table.constant), (NUMBER_WIDTH, "states"), (rest, &*title)]);
    widgets::rows(ui, "sweep", table.rows.len(), None, |ui, index| {
        let (row, answer) = (&table.rows[index], &table.rows[index].answers[0]);
        let ((color, sign), text) = (parts::verdict_look(Palette::of(ui), &answer.verdict), summary(answer));
        let reason = match &answer.verdict {
            Verdict::Unknown(reason) => Some(reason.clone()),
            Verdict::Error(mistake) => Some(mistake.to_string()),
            _ => None,
        };
        let notes = Vec::from_iter(reason.iter().chain(&answer.warnings).map(|note| sentence(note) + "."));
        let response = widgets::row(ui, &format!("{} = {}: {text}", table.constant, row.value), false, |ui| {
            widgets::cell(ui, NUMBER_WIDTH, row.value.to_string());
            widgets::cell(ui, NUMBER_WIDTH, RichText::new(row.reachable_states.as_deref().unwrap_or_default()).weak());
            let warning = if answer.warnings.is_empty() { "" } else { icon::WARNING };
            widgets::line(ui, RichText::new(format!("{sign} {text} {warning}")).color(color));
            notes.first().into_iter().for_each(|note| drop(widgets::line(ui, RichText::new(note).small().weak())));
        });
        if !notes.is_empty() {
            response.on_hover_text(notes.join("\n"));
        }
    });
}
