//! The proof pane: what to prove, and each verdict with its details below it.

use cellwright_engine::check::Verdict;
use cellwright_engine::proof::{Conclusion, Finding, Report, Subject};
use egui::{Frame, Label, Margin, Panel, RichText, Ui};
use egui_phosphor::regular as icon;

use super::attempt::Attempt;
use super::lemmas::Lemmas;
use super::{ProofRequest, cases, obstacle, size_constants, title};
use crate::studio::elements;
use crate::studio::panels::{link, problems};
use crate::studio::request::Request;
use crate::studio::session::Session;
use crate::studio::sweep::{Form, SweepRequest};
use crate::studio::theme::Palette;
use crate::studio::views::{Page, parts};
use crate::studio::widgets::{self, sentence};

const INTRODUCTION: &str = "A check speaks of one size. This proves each invariant (AG of a condition) for every \
                            number of agents, or finds the least number with which it fails.";
const LAST_SWEPT_SIZE: i64 = 6;

#[derive(Default)]
pub struct ProofPage {
    lemmas: Lemmas,
}

impl Page for ProofPage {
    fn show(&mut self, ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
        let attempt = session.proof.attempt.as_ref();
        ui.horizontal_wrapped(|ui| controls(ui, session, requests));
        let is_stopped = parts::progress(ui, attempt.and_then(|attempt| attempt.work.status()));
        requests.extend(is_stopped.then_some(Request::Proof(ProofRequest::Stop)));
        // The field for a lemma stays in sight below the step that calls for one.
        let (frame, room) = (Frame::new().inner_margin(Margin::symmetric(0, 4)), ui.available_height() * 0.25);
        let lemmas = Panel::bottom("lemmas").frame(frame).resizable(false);
        lemmas.show(ui, |ui| self.lemmas.show(ui, session, room, requests));
        egui::ScrollArea::vertical().id_salt("proof").auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
            let Some(attempt) = attempt else { return drop(ui.weak(INTRODUCTION)) };
            parts::lighting_if(session.is_current(attempt.meaning), requests, |own| answers(ui, session, attempt, own));
        });
    }
}

fn controls(ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
    let mut ask = |request| requests.push(Request::Proof(request));
    let help = "Prove each invariant that is on, for every number of agents";
    if parts::main_command(ui, icon::SEAL_CHECK, &title(session), help, obstacle(session)) {
        ask(ProofRequest::Prove { with_settings: session.with_settings });
    }
    let constants = size_constants(session);
    for constant in constants.iter().filter(|_| constants.len() > 1 || !session.proof.fixed.is_empty()) {
        let mut varies = !session.proof.fixed.contains(constant);
        if ui.checkbox(&mut varies, format!("any {constant}")).changed() {
            ask(ProofRequest::Vary(constant.clone(), varies));
        }
    }
    let attempt = session.proof.attempt.as_ref().filter(|attempt| attempt.outdated_by(session).is_none());
    let proved = attempt.filter(|attempt| attempt.report().is_some_and(|report| !report.theorems().is_empty()));
    let help = "Write the model and its proofs as SMT-LIB, for z3 to confirm";
    let obstacle = proved.is_none().then_some("Nothing is proved of the project as it is now.");
    if parts::command(ui, icon::EXPORT, "Certificate…", help, obstacle) {
        requests.extend(proved.and_then(Attempt::certificate).map(Request::Export));
    }
}

fn answers(ui: &mut Ui, session: &Session, attempt: &Attempt, requests: &mut Vec<Request>) {
    let (palette, outdated) = (Palette::of(ui), attempt.outdated_by(session));
    attempt.work.failure().into_iter().for_each(|reason| parts::setback(ui, reason));
    let Some(report) = attempt.report() else { return };
    if let Some(change) = outdated {
        parts::out_of_date(ui, change);
        requests.extend(ui.link("Try again").clicked().then_some(Request::Proof(ProofRequest::Retry)));
    }
    parts::footnote(ui, &scope(attempt, report));
    if report.properties.is_empty() {
        ui.weak("No property is on.");
    }
    for conclusion in report.conclusions() {
        let (is_chosen, word) = (session.proof.subject == Some(conclusion.subject), standing(conclusion));
        let (color, icon) = match conclusion.finding() {
            _ if outdated.is_some() => (palette.weak, icon::CLOCK_COUNTDOWN),
            Some(Finding::NoInvariant) => (palette.weak, icon::MINUS_CIRCLE),
            _ => parts::verdict_look(palette, &conclusion.answer.verdict),
        };
        let kind = if matches!(conclusion.subject, Subject::Lemma(_)) { icon::STAIRS } else { "" };
        let staleness = if outdated.is_some() { ", out of date" } else { "" };
        let row = widgets::row(ui, &format!("{}: {word}{staleness}", conclusion.name), is_chosen, |ui| {
            widgets::cell(ui, 112.0, RichText::new(format!("{icon} {word}")).color(color));
            widgets::line(ui, format!("{kind} {}", conclusion.name).trim_start());
        });
        requests.extend(row.clicked().then_some(Request::Proof(ProofRequest::Choose(conclusion.subject))));
        if is_chosen {
            ui.indent("details", |ui| details(ui, session, attempt, conclusion, requests));
        }
    }
}

fn scope(attempt: &Attempt, report: &Report) -> String {
    let (constants, manner) =
        (&attempt.task.constants, if attempt.has_settings() { "with settings" } else { "as drawn" });
    let searched = match report.searched {
        0 => String::new(),
        size if attempt.task.deadlock && report.deadlock.is_none() => format!("  ·  no deadlock up to size {size}"),
        size => format!("  ·  searched up to size {size}"),
    };
    format!("For any {}, {manner}{searched}", constants.join(" and "))
}

fn standing(conclusion: &Conclusion) -> String {
    match (&conclusion.answer.verdict, conclusion.finding()) {
        (Verdict::Holds, _) => "proved".to_owned(),
        (verdict, Some(Finding::Failure(instance))) => format!("{} at {instance}", verdict.name()),
        (_, Some(Finding::NoInvariant)) => "no invariant".to_owned(),
        (verdict, _) => verdict.name().to_owned(),
    }
}

fn details(ui: &mut Ui, session: &Session, attempt: &Attempt, conclusion: &Conclusion, requests: &mut Vec<Request>) {
    let (palette, answer) = (Palette::of(ui), &conclusion.answer);
    ui.add(Label::new(RichText::new(&conclusion.text).monospace().small().weak()).wrap());
    let cause = match (&answer.verdict, conclusion.finding()) {
        (Verdict::Error(mistake), _) => Some((mistake, sentence(&mistake.to_string()))),
        (Verdict::Unknown(reason), Some(Finding::Obstacle(obstacle))) => Some((obstacle, sentence(reason))),
        (Verdict::Unknown(reason), _) => {
            ui.label(sentence(reason) + ".");
            None
        }
        _ => None,
    };
    if let Some((diagnostic, text)) = cause {
        ui.label(text + ".");
        if let Some(element) = elements::at(&diagnostic.place).filter(|_| attempt.outdated_by(session).is_none()) {
            link(&ui.link(format!("Go to {}", problems::place(session, diagnostic))), element, requests);
        }
    }
    answer.warnings.iter().for_each(|text| widgets::remark(ui, palette.doubt, icon::WARNING, &sentence(text)));
    match (conclusion.finding(), conclusion.subject) {
        (Some(Finding::Induction(proof)), _) => cases::show(ui, session, proof, requests),
        (Some(Finding::Failure(instance)), subject) => {
            answer
                .evidence
                .iter()
                .flat_map(|evidence| evidence.runs.first())
                .for_each(|run| drop(ui.label(&run.caption)));
            ui.weak("No smaller size shows this.");
            let is_playable = session.is_current(attempt.meaning) && answer.evidence.is_some();
            if is_playable && widgets::button(ui, icon::PLAY, &format!("Play the run at {instance}")).clicked() {
                requests.push(Request::Proof(ProofRequest::Choose(subject)));
            }
        }
        (Some(Finding::NoInvariant), Subject::Property(id)) if attempt.outdated_by(session).is_none() => {
            let constant = attempt.task.constants[0].clone();
            let name = format!("Check it for {constant} = 1 to {LAST_SWEPT_SIZE}");
            let obstacle = attempt.has_settings().then_some("A sweep checks the system as drawn, without settings.");
            if parts::command(ui, icon::CHART_LINE, &name, "Sweep over the first sizes", obstacle) {
                let form = Form { property: id.index(), constant, first: 1, last: LAST_SWEPT_SIZE };
                requests.push(Request::Sweep(SweepRequest::Start(form)));
            }
        }
        _ => {}
    }
    ui.add_space(4.0);
}
