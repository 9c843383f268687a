//! `cellwright check --set N=any`.

use std::path::Path;
use std::sync::Arc;

use cellwright_engine::chance;
use cellwright_engine::check::{Question, Verdict};
use cellwright_engine::control::Control;
use cellwright_engine::diagnostic::Diagnostic;
use cellwright_engine::model::Model;
use cellwright_engine::proof::{self, Conclusion, Finding, Report, Subject, Task};
use serde_json::{Value, json};

use super::check::{distinct_errors, status_of, table, with_answer};
use super::input::Input;
use super::messages::{Texts, tell};
use super::output::check_writable_as;
use super::reports::Reports;
use super::{Outcome, Output, Refusal, Status, progress};
use crate::describe::{details, evidence};
use crate::files;

/// What `check` has worked out before it sees that a constant is `any`.
pub struct Request<'a> {
    pub input: &'a Input<'a>,
    /// At the sizes that the file has.
    pub model: &'a Arc<Model>,
    pub question: &'a Question,
    pub certificate: Option<&'a Path>,
    pub reports: &'a Reports,
    pub json: bool,
}

/// Refuses, before any work is done, a certificate that could not be written afterwards.
pub fn check_certificate(input: &Input, path: &Path) -> Result<(), Refusal> {
    if input.unbounded.is_empty() {
        return Err(Refusal::new("--certificate needs a proof, as with \"--set N=any\""));
    }
    check_writable_as(path, "smt2")
}

pub fn run(request: &Request, control: &Control) -> Result<Outcome, Refusal> {
    let Request { input, model, question, .. } = *request;
    let project = input.project().expect("only a project has constants").clone();
    let task = Task {
        deadlock: question.deadlock,
        engine: question.engine,
        ..Task::new(project, input.options.clone(), input.unbounded.clone(), question.properties.clone())
    };
    let report = progress::watch(control, || {
        let mut report = proof::prove(&task, control);
        report.properties.iter_mut().for_each(|conclusion| answer_chance(&task, question, conclusion, control));
        report
    });
    tell(&input.texts().describe(&distinct_errors(None, report.conclusions().map(|conclusion| &conclusion.answer))));
    let written = request.certificate.map(|path| write_certificate(&task, &report, path)).transpose()?.flatten();
    let reported = request.reports.write(input, model, question.open_environment, |dossier| {
        dossier.add_proofs(&report, &task.constants);
        dossier.warnings.extend(notes(&task, &report));
    });
    let output = if request.json {
        Output::Json(to_json(&task, &report, model, &input.texts(), written))
    } else {
        Output::Lines(to_lines(&task, &report, model, written))
    };
    let status = report.conclusions().map(|conclusion| status_of(&conclusion.answer)).max();
    Ok(Outcome { status: status.unwrap_or(Status::Unknown).max(reported), output })
}

/// Probabilities have a method of their own, which follows one constant.
fn answer_chance(task: &Task, question: &Question, conclusion: &mut Conclusion, control: &Control) {
    let (Subject::Property(id), true) = (conclusion.subject, chance::asks_for_chance(&conclusion.text)) else { return };
    conclusion.answer = match &task.constants[..] {
        _ if question.open_environment => {
            Verdict::Unknown("probabilities cannot be combined with an open environment".to_owned()).into()
        }
        [constant] => chance::for_any_size(&task.project, &task.options, constant, id, control, &mut |_| {}),
        _ => Verdict::Unknown("for a probability, only one constant can be \"any\"".to_owned()).into(),
    };
}

/// Writes nothing where nothing is proved.
fn write_certificate<'p>(task: &Task, report: &Report, path: &'p Path) -> Result<Option<&'p Path>, Refusal> {
    let theorems = report.theorems();
    if theorems.is_empty() {
        tell(&format!("{}: warning: nothing was proved, so this file was not written\n", path.display()));
        return Ok(None);
    }
    let text = proof::certificate(task, &theorems).map_err(Refusal::new)?;
    files::save(path, text.as_bytes())?;
    Ok(Some(path))
}

/// A failure's evidence belongs to the model of its own size.
fn model_of<'m>(conclusion: &'m Conclusion, otherwise: &'m Model) -> &'m Model {
    conclusion.failure().map_or(otherwise, |instance| &instance.model)
}

fn notes(task: &Task, report: &Report) -> Vec<String> {
    let (constant, mut notes) = (&task.constants[0], Vec::new());
    if task.deadlock && report.deadlock.is_none() && report.searched > 0 {
        notes
            .push(format!("A proof does not rule out deadlocks. None was found up to {constant}={}.", report.searched));
    }
    if report.properties.iter().any(|conclusion| conclusion.finding() == Some(&Finding::NoInvariant)) {
        notes.push(format!("To check what is not an invariant size by size, use \"--sweep {constant}=1..8\"."));
    }
    notes
}

fn to_lines(task: &Task, report: &Report, model: &Model, certificate: Option<&Path>) -> Vec<String> {
    let name = |of: &Conclusion| match of.subject {
        Subject::Lemma(_) if of.name != of.text => format!("lemma {}", of.name),
        _ => of.name.clone(),
    };
    let names: Vec<String> = report.conclusions().map(name).collect();
    let rows = report.conclusions().zip(&names).map(|(of, name)| (model_of(of, model), &**name, &*of.text, &of.answer));
    let mut lines = vec![format!("For any {}", task.constants.join(" and ")), String::new()];
    lines.extend(table(&rows.collect::<Vec<_>>()));
    let notes = notes(task, report).into_iter();
    let notes: Vec<String> = notes.chain(certificate.map(|path| format!("Certificate: {}", path.display()))).collect();
    lines.extend(notes.first().map(|_| String::new()).into_iter().chain(notes));
    let mut shown = Vec::new();
    for (conclusion, name) in report.conclusions().zip(&names) {
        lines.extend(conclusion.proof().into_iter().flat_map(|proof| details::proof::breach_lines(name, proof)));
        // A model fault has one run for all.
        if let (Some(instance), Some(runs)) = (conclusion.failure(), &conclusion.answer.evidence)
            && !shown.contains(&runs)
        {
            lines.extend(evidence::to_lines(&instance.model, &format!("{name} at {instance}"), runs));
            shown.push(runs);
        }
    }
    lines
}

fn to_json(task: &Task, report: &Report, model: &Model, texts: &Texts, certificate: Option<&Path>) -> Value {
    let one = |of: &Conclusion| {
        with_answer(json!({"name": of.name, "formula": of.text}), model_of(of, model), &of.answer, texts)
    };
    let warnings = model.warnings.iter().map(Diagnostic::to_string).chain(notes(task, report));
    json!({
        "reachable_states": null,
        "any": task.constants,
        "searched_up_to": report.searched,
        "properties": report.properties.iter().map(one).collect::<Value>(),
        "lemmas": report.lemmas.iter().map(one).collect::<Value>(),
        "deadlock": report.deadlock.as_ref().map(one),
        "certificate": certificate.map(|path| path.display().to_string()),
        "warnings": warnings.collect::<Value>(),
    })
}
