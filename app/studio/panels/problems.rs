//! The compiler's errors and warnings.

use cellwright_engine::diagnostic::{Diagnostic, Severity};
use cellwright_engine::project::Element;
use egui::{Color32, RichText, Ui};
use egui_phosphor::regular as icon;

use super::link;
use crate::studio::elements;
use crate::studio::request::Request;
use crate::studio::session::Session;
use crate::studio::theme::Palette;
use crate::studio::widgets;

pub fn show(ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
    let problems = &session.analysis.diagnostics;
    if problems.is_empty() {
        widgets::remark(ui, Palette::of(ui).weak, icon::CHECK, "No errors and no warnings.");
    }
    widgets::rows(ui, "problems", problems.len(), None, |ui, index| {
        let problem = &problems[index];
        let (place, (color, icon, word)) = (place(session, problem), appearance(Palette::of(ui), problem.severity));
        let whole = format!("{word} in {place}: {problem}");
        let response = widgets::row(ui, &whole, false, |ui| {
            ui.colored_label(color, icon);
            widgets::cell(ui, 130.0, RichText::new(place).weak());
            widgets::line(ui, problem.to_string());
        });
        if let Some(element) = elements::at(&problem.place) {
            link(&response, element, requests);
        }
    });
}

pub fn appearance(palette: &Palette, severity: Severity) -> (Color32, &'static str, &'static str) {
    match severity {
        Severity::Error => (palette.bad, icon::X_CIRCLE, "Error"),
        Severity::Warning => (palette.doubt, icon::WARNING, "Warning"),
    }
}

pub fn place(session: &Session, problem: &Diagnostic) -> String {
    if let Some((line, column)) = session.storage.line_and_column(&problem.place) {
        return format!("line {line}, column {column}");
    }
    let Some(element) = elements::at(&problem.place) else { return "the project".to_owned() };
    let machine = elements::machine_of(element).map(Element::Machine).filter(|machine| *machine != element);
    let names = machine.into_iter().chain([element]).filter_map(|element| elements::name(session.project(), element));
    names.collect::<Vec<_>>().join(" › ")
}
