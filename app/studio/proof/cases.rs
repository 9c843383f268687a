//! One induction: its cases, and the lemmas that it uses.

use cellwright_engine::proof::{Case, Lemma, Proof, Status};
use egui::{Label, RichText, Ui};
use egui_phosphor::regular as icon;

use super::{ProofRequest, breach, stamp};
use crate::studio::request::Request;
use crate::studio::session::Session;
use crate::studio::theme::Palette;
use crate::studio::views::parts;
use crate::studio::widgets::{self, sentence};

pub fn show(ui: &mut Ui, session: &Session, proof: &Proof, requests: &mut Vec<Request>) {
    ui.label(sentence(&proof.summary()) + ".");
    widgets::caption(ui, "Cases");
    for (position, case) in proof.cases.iter().enumerate() {
        let is_chosen = session.proof.case == Some(position);
        let (color, icon) = stamp(&case.status).look(Palette::of(ui));
        let name = format!("Case {}: {}", case.name, case.status.name());
        let row = widgets::row(ui, &name, is_chosen, |ui| {
            widgets::cell(ui, 72.0, RichText::new(format!("{icon} {}", case.status.name())).color(color));
            widgets::line(ui, RichText::new(&case.name).monospace());
        });
        ui.add_space(-ui.spacing().item_spacing.y);
        let row = row.on_hover_text(meaning(position, case));
        requests.extend(row.clicked().then_some(Request::Proof(ProofRequest::ChooseCase(position))));
        requests.extend(case.elements.iter().filter(|_| is_chosen || row.hovered()).copied().map(Request::Light));
        match &case.status {
            Status::Broken(step) if is_chosen => breach::details(ui, session, step, position, requests),
            Status::Open if is_chosen => drop(ui.weak("No proof was found, and no step of a small system breaks it.")),
            _ => {}
        }
    }
    if !proof.lemmas.is_empty() {
        parts::section(ui, "Lemmas used");
    }
    for (number, lemma) in (1..).zip(&proof.lemmas) {
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Min), |ui| used(ui, session, number, lemma, requests));
    }
}

fn meaning(position: usize, case: &Case) -> String {
    match case.name.as_str() {
        _ if position == 0 => "Every initial state satisfies the invariant and the lemmas.".to_owned(),
        Case::GUARDS => "Every guard has a value, and settings leave each agent a legal action.".to_owned(),
        Case::WAIT => "A round in which nobody takes an action keeps the invariant and the lemmas.".to_owned(),
        action => format!("A round with {action} keeps the invariant and the lemmas, and meets no fault."),
    }
}

fn used(ui: &mut Ui, session: &Session, number: usize, lemma: &Lemma, requests: &mut Vec<Request>) {
    let is_kept = lemma.name.is_some() || session.project().lemmas.iter().any(|own| own.text == lemma.text);
    if !is_kept && widgets::icon_button(ui, icon::PUSH_PIN, &format!("Keep lemma {number} in the project")).clicked() {
        requests.push(Request::Proof(ProofRequest::AddLemma(lemma.text.clone())));
    }
    let text = lemma.name.as_ref().map_or(lemma.text.clone(), |name| format!("{name}: {}", lemma.text));
    ui.vertical(|ui| ui.add(Label::new(RichText::new(text).monospace()).wrap()));
}
