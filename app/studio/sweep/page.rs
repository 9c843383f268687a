//! The pane: what to sweep, and the answers so far.

use cellwright_engine::check::Verdict;
use cellwright_engine::sweep::{Table, summary};
use egui::{ComboBox, DragValue, RichText, Ui};
use egui_phosphor::regular as icon;

use super::{Form, Results, SweepRequest, plot};
use crate::studio::request::Request;
use crate::studio::session::Session;
use crate::studio::shell::Export;
use crate::studio::theme::Palette;
use crate::studio::views::Page;
use crate::studio::widgets::{self, named, sentence};

const NUMBER_WIDTH: f32 = 84.0;

#[derive(Default)]
pub struct SweepPage;

impl Page for SweepPage {
    fn show(&mut self, ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
        let Some(before) = Form::of(session) else {
            return drop(ui.weak("A sweep needs a project with a constant and a property."));
        };
        let mut form = before.clone();
        ui.horizontal_wrapped(|ui| fields(ui, session, &mut form));
        requests.extend((form != before).then(|| Request::Sweep(SweepRequest::Fill(form.clone()))));
        ui.horizontal(|ui| buttons(ui, session, form, requests));
        let palette = Palette::of(ui);
        if let Some(failure) = &session.sweep.failure {
            widgets::remark(ui, palette.doubt, icon::WARNING, &format!("{}.", sentence(failure)));
        }
        let Some(results) = &session.sweep.results else {
            return drop(ui.weak("Checks a property once for each value of a constant, on the system as drawn."));
        };
        if !results.are_current(session) {
            widgets::remark(
                ui,
                palette.doubt,
                icon::CLOCK_COUNTDOWN,
                "Out of date: the project has changed since this sweep.",
            );
        }
        plot::show(ui, &results.table, &results.range, (ui.available_height() * 0.5).clamp(110.0, 280.0));
        table(ui, &results.table);
    }
}

fn fields(ui: &mut Ui, session: &Session, form: &mut Form) {
    let (project, all) = (session.project(), session.properties());
    let properties =
        ComboBox::from_id_salt("swept property").width(130.0).truncate().selected_text(&all[form.property].name);
    let properties = properties.show_ui(ui, |ui| {
        for (index, property) in all.iter().enumerate() {
            ui.selectable_value(&mut form.property, index, &property.name).on_hover_text(&property.formula);
        }
    });
    named(properties.response, "Property to sweep");
    ui.label("for");
    let constants = ComboBox::from_id_salt("swept constant")
        .width(90.0)
        .truncate()
        .selected_text(&form.constant)
        .show_ui(ui, |ui| {
            for constant in &project.constants {
                if ui.selectable_label(constant.name == form.constant, &constant.name).clicked() {
                    *form = Form::around(form.property, &constant.name, constant.value);
                }
            }
        });
    named(constants.response, "Constant to sweep");
    for (word, name, end) in [("from", "First value", &mut form.first), ("to", "Last value", &mut form.last)] {
        ui.label(word);
        named(ui.add(DragValue::new(end).speed(0.1)), name);
    }
}

fn buttons(
    ui: &mut Ui,
    session: &Session,
    Form { property, constant, first, last }: Form,
    requests: &mut Vec<Request>,
) {
    if session.sweep.job.is_some() {
        requests.extend(
            widgets::button(ui, icon::STOP_CIRCLE, "Stop the sweep")
                .clicked()
                .then_some(Request::Sweep(SweepRequest::Stop)),
        );
    } else if named(ui.add(widgets::primary(ui, format!("{} Sweep", icon::CHART_LINE))), "Start the sweep").clicked() {
        requests.push(Request::Sweep(SweepRequest::Open { property, constant, range: first..=last }));
    }
    let Some(Results { table, range, .. }) = &session.sweep.results else { return };
    if widgets::button(ui, icon::FILE_CSV, "Export as CSV").clicked() {
        let table = table.clone();
        requests.push(Request::Export(Export::new("Export the sweep", "csv", move |_| {
            Ok((table.csv().into_bytes(), Vec::new()))
        })));
    }
    if let Some(value) = range.clone().nth(table.rows.len()).filter(|_| session.sweep.job.is_some()) {
        ui.weak(format!("checking {} = {value}…", table.constant));
    }
}

fn table(ui: &mut Ui, table: &Table) {
    let palette = Palette::of(ui);
    ui.horizontal(|ui| {
        ui.add_space(5.0);
        let heading = |text: &str| RichText::new(text).small().weak();
        [table.constant.as_str(), "states"].into_iter().for_each(|text| widgets::cell(ui, NUMBER_WIDTH, heading(text)));
        widgets::line(ui, heading(&table.columns[0]));
    });
    widgets::rows(ui, "sweep", table.rows.len(), None, |ui, index| {
        let (row, answer) = (&table.rows[index], &table.rows[index].answers[0]);
        let (color, sign, reason) = match &answer.verdict {
            Verdict::Holds => (palette.good, icon::CHECK_CIRCLE, None),
            Verdict::Fails => (palette.bad, icon::X_CIRCLE, None),
            Verdict::Value => (palette.accent, icon::EQUALS, None),
            Verdict::Unknown(reason) => (palette.doubt, icon::QUESTION, Some(reason.clone())),
            Verdict::Error(mistake) => (palette.bad, icon::WARNING_OCTAGON, Some(mistake.to_string())),
        };
        let text = summary(answer);
        widgets::row(ui, &format!("{} = {}: {text}", table.constant, row.value), false, |ui| {
            widgets::cell(ui, NUMBER_WIDTH, row.value.to_string());
            widgets::cell(ui, NUMBER_WIDTH, RichText::new(row.reachable_states.as_deref().unwrap_or_default()).weak());
            widgets::line(ui, RichText::new(format!("{sign} {text}")).color(color));
            reason
                .iter()
                .chain(answer.warnings.first())
                .for_each(|note| drop(widgets::line(ui, RichText::new(note).small().weak())));
        });
    });
}
