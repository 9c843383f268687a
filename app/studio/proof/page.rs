//! The proof pane: what to prove, and each verdict with its details below it.

use cellwright_engine::check::Verdict;
use cellwright_engine::proof::{Conclusion, Finding, Report, Subject};
use egui::{Color32, Frame, Label, Margin, Panel, RichText, Ui};
use egui_phosphor::regular as icon;

use super::attempt::Attempt;
use super::lemmas::Lemmas;
use super::{ProofRequest, cases, obstacle, size_constants, title};
use crate::studio::elements;
use crate::studio::panels::{link, problems};
use crate::studio::request::Request;
use crate::studio::session::Session;
use crate::studio::sweep::SweepRequest;
use crate::studio::theme::Palette;
use crate::studio::views::Page;
use crate::studio::widgets::{self, named, sentence};

const INTRODUCTION: &str = "A check speaks of one size. This proves each invariant (AG of a condition) for every \
                            number of agents, or finds the least number with which it fails.";
const SWEPT_SIZES: std::ops::RangeInclusive<i64> = 1..=6;

#[derive(Default)]
pub struct ProofPage {
    lemmas: Lemmas,
}

impl Page for ProofPage {
    fn show(&mut self, ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
        let mut own = Vec::new();
        ui.horizontal_wrapped(|ui| controls(ui, session, &mut own));
        // The field for a lemma stays in sight below the step that calls for one.
        let frame = Frame::new().inner_margin(Margin::symmetric(0, 4));
        let room = ui.available_height() * 0.25;
        Panel::bottom("lemmas")
            .frame(frame)
            .resizable(false)
            .show(ui, |ui| self.lemmas.show(ui, session, room, &mut own));
        egui::ScrollArea::vertical().id_salt("proof").auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
            match &session.proof.attempt {
                Some(attempt) => answers(ui, session, attempt, &mut own),
                None => drop(ui.weak(INTRODUCTION)),
            }
        });
        // The drawing is no longer the one that an old proof is about.
        let is_current = session.proof.attempt.as_ref().is_none_or(|attempt| session.is_current(attempt.meaning));
        requests.extend(own.into_iter().filter(|request| is_current || !matches!(request, Request::Light(_))));
    }
}

/// A verdict's colour and icon.
pub fn badge(palette: &Palette, verdict: &Verdict) -> (Color32, &'static str) {
    match verdict {
        Verdict::Holds | Verdict::Value => (palette.good, icon::SEAL_CHECK),
        Verdict::Fails => (palette.bad, icon::X_CIRCLE),
        Verdict::Unknown(_) => (palette.doubt, icon::QUESTION),
        Verdict::Error(_) => (palette.bad, icon::WARNING_OCTAGON),
    }
}

fn controls(ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
    let mut ask = |request| requests.push(Request::Proof(request));
    if let Some(job) = &session.proof.job {
        if widgets::button(ui, icon::STOP_CIRCLE, "Stop the proof").clicked() {
            ask(ProofRequest::Stop);
        }
        let (activity, progress, elapsed) = job.status("proving");
        let phase = if progress.phase.is_empty() { activity } else { &progress.phase };
        widgets::line(ui, RichText::new(format!("{}, {} s", sentence(phase), elapsed.as_secs())).weak());
        return ui.ctx().request_repaint_after(std::time::Duration::from_millis(250));
    }
    let (obstacle, name) = (obstacle(session), title(session));
    let button = ui.add_enabled(obstacle.is_none(), widgets::primary(ui, format!("{} {name}", icon::SEAL_CHECK)));
    if named(button, &name).on_disabled_hover_text(obstacle.unwrap_or_default()).clicked() {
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
    let button = ui.add_enabled_ui(proved.is_some(), |ui| widgets::button(ui, icon::EXPORT, "Certificate…")).inner;
    let button = button.on_hover_text("Write the model and its proofs as SMT-LIB, for z3 to confirm");
    if button.on_disabled_hover_text("Nothing is proved of the project as it is now.").clicked() {
        requests.extend(proved.and_then(Attempt::certificate).map(Request::Export));
    }
}

fn answers(ui: &mut Ui, session: &Session, attempt: &Attempt, requests: &mut Vec<Request>) {
    let (palette, outdated) = (Palette::of(ui), attempt.outdated_by(session));
    let report = match &attempt.ending {
        None => return,
        Some(Err(reason)) => return widgets::remark(ui, palette.bad, icon::WARNING_OCTAGON, &sentence(reason)),
        Some(Ok(report)) => report,
    };
    if let Some(cause) = outdated {
        widgets::remark(ui, palette.doubt, icon::CLOCK_COUNTDOWN, &format!("Out of date: {cause}."));
        requests.extend(ui.link("Try again").clicked().then_some(Request::Proof(ProofRequest::Retry)));
    }
    ui.label(RichText::new(scope(attempt, report)).small().weak());
    if report.properties.is_empty() {
        ui.weak("No property is on.");
    }
    for conclusion in report.conclusions() {
        let (is_chosen, word) = (session.proof.subject == Some(conclusion.subject), standing(conclusion));
        let (color, icon) = match conclusion.finding() {
            _ if outdated.is_some() => (palette.weak, icon::CLOCK_COUNTDOWN),
            Some(Finding::NoInvariant) => (palette.weak, icon::MINUS_CIRCLE),
            _ => badge(palette, &conclusion.answer.verdict),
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
            let (constant, range) = (attempt.task.constants[0].clone(), SWEPT_SIZES);
            let name = format!("Check it for {constant} = {} to {}", range.start(), range.end());
            if widgets::button(ui, icon::CHART_LINE, &name).clicked() {
                requests.push(Request::Sweep(SweepRequest::Open { property: id.index(), constant, range }));
            }
        }
        _ => {}
    }
    ui.add_space(4.0);
}
