//! The compiler's errors and warnings.

use cellwright_engine::assist::{BLANK, Fix};
use cellwright_engine::diagnostic::{Diagnostic, Place, Severity};
use cellwright_engine::project::{Element, Project};
use egui::{Align, Color32, Layout, RichText, Ui};
use egui_phosphor::regular as icon;

use super::inspector::jump;
use super::ispl_editor;
use crate::studio::document::Command;
use crate::studio::elements;
use crate::studio::floor;
use crate::studio::request::Request;
use crate::studio::session::{ResultsTab, Session};
use crate::studio::theme::Palette;
use crate::studio::widgets;

pub fn show(ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
    let problems = &session.analysis.diagnostics;
    if problems.is_empty() {
        widgets::remark(ui, Palette::of(ui).weak, icon::CHECK, "No errors and no warnings.");
    }
    widgets::rows(ui, "problems", problems.len(), None, |ui, index| {
        let problem = &problems[index];
        let (place, (color, sign, word)) = (place(session, problem), appearance(Palette::of(ui), problem.severity));
        let whole = format!("{word} in {place}: {}", wording(problem));
        let response = widgets::row(ui, &whole, false, |ui| {
            ui.colored_label(color, sign);
            widgets::cell(ui, 130.0, RichText::new(place).weak());
            widgets::right_aligned(ui, |ui| {
                if let Some(fix) = fix(session, problem)
                    && widgets::icon_button(ui, icon::WRENCH, &format!("Fix: {}", fix.title())).clicked()
                {
                    requests.extend(carry_out(session, &fix));
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| widgets::line(ui, wording(problem)));
            });
        });
        requests.extend(elements::at(&problem.place).filter(|_| response.hovered()).map(Request::Light));
        if response.clicked() {
            go_to(session, problem, requests);
        }
    });
}

/// Shows the list, and goes to its first error.
pub fn go_to_first(session: &Session, requests: &mut Vec<Request>) {
    requests.push(Request::ShowResults(ResultsTab::Problems));
    if let Some(error) = session.analysis.diagnostics.first().filter(|first| first.severity == Severity::Error) {
        go_to(session, error, requests);
    }
}

/// Selects the element, and takes the cursor to the word.
fn go_to(session: &Session, problem: &Diagnostic, requests: &mut Vec<Request>) {
    match &problem.place {
        Place::Field(element, field, span) => jump::ask(&session.window, *element, *field, span.clone()),
        Place::File(span) => ispl_editor::jump_to(session, span.start),
        _ => {}
    }
    requests.push(Request::ShowPane(None));
    requests.extend(elements::at(&problem.place).map(Request::Reveal));
}

pub fn wording(problem: &Diagnostic) -> String {
    if is_blank(problem) { "fill in the pattern's blanks".to_owned() } else { problem.to_string() }
}

/// To the compiler, a blank of a property's pattern is just an unknown name.
fn is_blank(problem: &Diagnostic) -> bool {
    problem.message == format!("unknown name \"{BLANK}\"")
}

pub fn fix(session: &Session, problem: &Diagnostic) -> Option<Fix> {
    Fix::of(problem).filter(|_| session.is_editable() && !is_blank(problem))
}

/// Nothing if the problem was found in an older text, which its span may no longer fit.
pub fn carry_out(session: &Session, fix: &Fix) -> Option<Request> {
    let fixed = session.analysis.knows(session.revision()).then(|| fix.apply(session.project()))??;
    Some(Request::Edit(Command::Become(Box::new(fixed)), None))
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
    elements::at(&problem.place).map_or("the project".to_owned(), |element| path(session.project(), element))
}

/// The element's name, after its machine's.
pub fn path(project: &Project, element: Element) -> String {
    if let (Element::Floor(part), Some(drawn)) = (element, &project.floor) {
        return floor::parts::title(drawn, part).unwrap_or_default();
    }
    let machine = elements::machine_of(element).map(Element::Machine).filter(|machine| *machine != element);
    let names = machine.into_iter().chain([element]).filter_map(|element| elements::name(project, element));
    names.collect::<Vec<_>>().join(" › ")
}
