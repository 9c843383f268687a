//! Proofs for any number of agents: the verdicts, the cases of each induction, and the lemmas.

mod attempt;
mod breach;
mod cases;
mod lemmas;
mod page;
mod stamp;

use std::collections::BTreeSet;

use cellwright_engine::check::{Answer, Verdict};
use cellwright_engine::project::{Definition, Element};
use cellwright_engine::proof::{self, Breach, Case, Conclusion, Status, Subject};
use egui::Ui;
use egui_phosphor::regular as icon;

use super::canvas::Marks;
use super::document::{Command, Part, unused_name};
use super::request::Request;
use super::session::{Load, Session, Tab};
use super::views::{self, Pane, Slot, View, parts};
use attempt::Attempt;
pub use stamp::Stamp;

pub const VIEW: View = View {
    is_offered: |session| session.proof.attempt.is_some() || !size_constants(session).is_empty(),
    update,
    progress: |session| session.proof.attempt.as_ref()?.work.status(),
    stop,
    mark,
    below_verdict,
    ..View::new::<page::ProofPage>(Slot::Pane(Pane::Proof), icon::SEAL_CHECK, "Proof")
};

pub const BREACH: View = View {
    is_offered: |session| breach_on_show(session).is_some(),
    ..View::new::<breach::Drawings>(Slot::Tab(Tab::Breach), icon::LINK_BREAK, "Breaking step")
};

#[derive(Default)]
pub struct ProofState {
    attempt: Option<Attempt>,
    /// The property or lemma whose proof is on show, and one of its cases.
    subject: Option<Subject>,
    case: Option<usize>,
    /// Constants that count agents, but are to keep their value.
    fixed: BTreeSet<String>,
}

pub enum ProofRequest {
    /// Proves the properties that are on, as drawn or under the settings in hand.
    Prove {
        with_settings: bool,
    },
    /// Proves again what was last proved, with the project as it is now.
    Retry,
    Stop,
    Vary(String, bool),
    /// Shows a proof, or plays the run that refutes it.
    Choose(Subject),
    ChooseCase(usize),
    AddLemma(String),
}

impl ProofState {
    fn conclusion(&self) -> Option<&Conclusion> {
        self.attempt.as_ref()?.conclusion(self.subject?)
    }

    fn case(&self) -> Option<&Case> {
        self.conclusion()?.proof()?.cases.get(self.case?)
    }
}

/// Why no proof can be started.
pub fn obstacle(session: &Session) -> Option<&'static str> {
    Some(match session {
        _ if !session.is_editable() => "An ISPL file has a fixed number of agents.",
        _ if size_constants(session).is_empty() => "Give a template a constant, such as N, as its count.",
        _ if varying(session).is_empty() => "Tick a constant that stands for any number.",
        _ if session.analysis.refuses(session.revision()) => "The model has errors. The Problems tab leads to them.",
        _ => return None,
    })
}

/// Such as "Prove for any N".
pub fn title(session: &Session) -> String {
    let constants = varying(session);
    format!("Prove for any {}", if constants.is_empty() { "size".to_owned() } else { constants.join(" and ") })
}

/// The button that proves the settings in hand safe beyond the size that they were found for.
pub fn offer_for_settings(ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
    if !session.draft.lines.is_empty() && !size_constants(session).is_empty() {
        let (name, help) = ("Prove these settings for any size", "Prove each invariant under these settings");
        let is_asked = parts::command(ui, icon::SEAL_CHECK, name, help, obstacle(session));
        requests.extend(is_asked.then_some(Request::Proof(ProofRequest::Prove { with_settings: true })));
    }
}

/// A proof gives no verdict to the list of properties, which would otherwise seem to contradict it.
pub fn below_unchecked(ui: &mut Ui, session: &Session, index: usize) {
    let Some(attempt) = session.proof.attempt.as_ref().filter(|it| it.outdated_by(session).is_none()) else { return };
    let conclusion = attempt.conclusion(Subject::Property(index.into()));
    if conclusion.is_some_and(|conclusion| conclusion.answer.verdict == Verdict::Holds) {
        let manner = if attempt.has_settings() { "with settings" } else { "as drawn" };
        let sizes = attempt.task.constants.join(" and ");
        let text =
            format!("Proved for any {sizes}, {manner}: see the Proof pane. This list shows only what Check finds.");
        parts::below_verdict(ui, |ui| parts::footnote(ui, &text));
    }
}

pub fn handle(session: &mut Session, request: ProofRequest) {
    match request {
        ProofRequest::Prove { with_settings } => start(session, with_settings),
        ProofRequest::Retry => start(session, session.proof.attempt.as_ref().is_some_and(Attempt::has_settings)),
        ProofRequest::Stop => stop(session),
        ProofRequest::Vary(constant, true) => drop(session.proof.fixed.remove(&constant)),
        ProofRequest::Vary(constant, false) => drop(session.proof.fixed.insert(constant)),
        ProofRequest::Choose(subject) => choose(session, subject),
        ProofRequest::ChooseCase(case) => {
            session.proof.case = Some(case);
            if breach_on_show(session).is_some() {
                session.tab = Tab::Breach;
            }
        }
        ProofRequest::AddLemma(text) => {
            let lemmas = &session.project().lemmas;
            let lemma = Definition { name: unused_name("lemma", lemmas.iter().map(|lemma| &lemma.name)), text };
            session.handle(Request::Edit(Command::Add(Element::Lemma(lemmas.len()), Part::Definition(lemma)), None));
        }
    }
}

fn size_constants(session: &Session) -> Vec<String> {
    if session.is_editable() { proof::size_constants(session.project()) } else { Vec::new() }
}

fn varying(session: &Session) -> Vec<String> {
    size_constants(session).into_iter().filter(|constant| !session.proof.fixed.contains(constant)).collect()
}

fn start(session: &mut Session, with_settings: bool) {
    session.pane = Some(Pane::Proof);
    if obstacle(session).is_none() {
        session.proof.attempt = Some(Attempt::start(session, varying(session), with_settings));
    }
}

fn update(session: &mut Session) {
    if let Some(attempt) = &mut session.proof.attempt
        && attempt.work.poll()
        && let Some(subject) = attempt.most_urgent()
    {
        choose(session, subject);
    }
    if session.tab == Tab::Breach && breach_on_show(session).is_none() {
        session.tab = views::drawing_tab(session);
    }
}

/// What has been proved by then is kept.
fn stop(session: &mut Session) {
    session.proof.attempt.iter().for_each(|attempt| attempt.work.wind_up());
}

fn choose(session: &mut Session, subject: Subject) {
    session.proof.subject = Some(subject);
    let cases = session.proof.conclusion().and_then(Conclusion::proof).map_or(&[][..], |proof| &proof.cases);
    session.proof.case = cases.iter().position(|case| matches!(case.status, Status::Broken(_)));
    let (Some(attempt), Some(conclusion)) = (attempt_on_drawing(session), session.proof.conclusion()) else { return };
    let run = conclusion.answer.evidence.as_ref().and_then(|evidence| evidence.runs.first());
    let (Some(instance), Some(run)) = (conclusion.failure(), run) else { return };
    let what = if conclusion.answer.verdict == Verdict::Fails { "fails" } else { "has an error" };
    let load = Load {
        settings: attempt.task.options.settings.clone(),
        constants: instance.sizes.clone(),
        trace: Some(run.trace.clone()),
        ..Load::new(format!("“{}” {what} at {instance}.", conclusion.name), instance.model.clone(), attempt.meaning)
    };
    views::simulate(session, load);
    session.play(|player| player.is_playing = player.last_step() > 0);
}

/// The last attempt, if it is about the drawing as it is now. Its steps stay true while lemmas are edited.
fn attempt_on_drawing(session: &Session) -> Option<&Attempt> {
    session.proof.attempt.as_ref().filter(|attempt| session.is_current(attempt.meaning))
}

fn breach_on_show(session: &Session) -> Option<&Breach> {
    attempt_on_drawing(session)?;
    if let Status::Broken(breach) = &session.proof.case()?.status { Some(breach) } else { None }
}

fn stamp(status: &Status) -> Stamp {
    match status {
        Status::Holds => Stamp::Holds,
        Status::Broken(_) => Stamp::Breaks,
        Status::Open => Stamp::Open,
    }
}

fn mark(session: &Session, marks: &mut Marks) {
    let is_shown = |attempt: &&Attempt| VIEW.is_open(session) && attempt.outdated_by(session).is_none();
    let conclusion = session.proof.attempt.as_ref().filter(is_shown).and(session.proof.conclusion());
    for case in conclusion.and_then(Conclusion::proof).iter().flat_map(|proof| &proof.cases) {
        marks.stamps.extend(case.elements.iter().map(|element| (*element, stamp(&case.status))));
    }
}

/// An invariant that holds at one size invites the question about all.
fn below_verdict(ui: &mut Ui, session: &Session, index: usize, answer: &Answer, requests: &mut Vec<Request>) {
    let project = session.project();
    if answer.verdict == Verdict::Holds
        && session.selection.contains(&Element::Property(index))
        && obstacle(session).is_none()
        && project.properties.get(index).is_some_and(|property| proof::is_invariant(project, &property.formula))
    {
        parts::below_verdict(ui, |ui| {
            let link = parts::link(ui, icon::SEAL_CHECK, &title(session), "Prove it for any size");
            let request = Request::Proof(ProofRequest::Prove { with_settings: session.with_settings });
            requests.extend(link.clicked().then_some(request));
        });
    }
}
