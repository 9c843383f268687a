//! `cellwright check`.

use std::path::Path;

use cellwright_engine::check::{self, Answer, FaultFound, Question, Report, Verdict};
use cellwright_engine::diagnostic::Diagnostic;
use cellwright_engine::model::Model;
use serde_json::{Value, json};

use super::arguments::Check;
use super::input::Input;
use super::messages::{Texts, tell};
use super::reports::Reports;
use super::scenarios::Replays;
use super::{Outcome, Output, Refusal, Status, any_size, progress, strategies};
use crate::describe::{details, evidence, traces};

/// Longer names, which are formulas, do not widen the table.
const MAX_NAME_WIDTH: usize = 24;

pub fn run(
    arguments: &Check,
    certificate: Option<&Path>,
    shows_strategies: bool,
    reports: &Reports,
) -> Result<Outcome, Refusal> {
    let control = arguments.control();
    let input = Input::read(&arguments.common, &arguments.properties)?;
    certificate.iter().try_for_each(|path| any_size::check_certificate(&input, path))?;
    if shows_strategies && !input.unbounded.is_empty() {
        return Err(Refusal::new("--strategy needs a number for each constant, not \"any\""));
    }
    reports.check_paths()?;
    let (model, obstacle) = input.compile_in_time(&control)?;
    let question = Question {
        open_environment: arguments.open_environment,
        engine: arguments.engine(),
        ..input.question(&model)?
    };
    if obstacle.is_none() && !input.unbounded.is_empty() {
        let (input, model, question, json) = (&input, &model, &question, arguments.common.json);
        return any_size::run(&any_size::Request { input, model, question, certificate, reports, json }, &control);
    }
    let replays = if arguments.properties.is_empty() { Replays::of(&input, &control) } else { Replays::default() };
    let mut report = match &obstacle {
        Some(reason) => unanswered(&question, reason),
        None => progress::watch(&control, || check::check(&model, &question, &control, |_, _| {})),
    };
    tell(&input.texts().describe(&distinct_errors(report.fault.as_ref(), answers(&report))));
    strategies::annotate(&model, &mut report);
    let written = reports.write(&input, &model, question.open_environment, |dossier| {
        dossier.add_check(&report);
        replays.0.iter().for_each(|(name, replay)| dossier.add_scenario(name, replay));
    });
    let find = || progress::watch(&control, || strategies::find(&model, &report, question.engine, &control));
    let found = shows_strategies.then(find).unwrap_or_default();
    let output = if arguments.common.json {
        let mut value = to_json(&model, &report, &input.texts());
        value["scenarios"] = replays.to_json();
        strategies::add_to_json(&mut value, &model, &found);
        Output::Json(value)
    } else {
        let strategies = strategies::to_lines(&model, &report, &found);
        Output::Lines([summary(&model, &report), replays.to_lines(), runs(&model, &report), strategies].concat())
    };
    Ok(Outcome { status: status(&report).max(replays.status()).max(written), output })
}

fn unanswered(question: &Question, reason: &str) -> Report {
    let unknown = || Answer::from(Verdict::Unknown(reason.to_owned()));
    let properties = question.properties.iter().map(|id| (*id, unknown())).collect();
    Report { properties, deadlock: question.deadlock.then(unknown), ..Report::default() }
}

fn answers(report: &Report) -> impl Iterator<Item = &Answer> {
    report.properties.iter().map(|(_, answer)| answer).chain(&report.deadlock)
}

pub fn status_of(answer: &Answer) -> Status {
    match answer.verdict {
        Verdict::Holds | Verdict::Value => Status::Success,
        Verdict::Fails => Status::Failure,
        Verdict::Unknown(_) => Status::Unknown,
        Verdict::Error(_) => Status::Error,
    }
}

/// Each once, however many answers it spoils.
pub fn distinct_errors<'a>(fault: Option<&FaultFound>, answers: impl Iterator<Item = &'a Answer>) -> Vec<Diagnostic> {
    let mut mistakes = Vec::from_iter(fault.map(|fault| fault.diagnostic.clone()));
    for answer in answers {
        match &answer.verdict {
            Verdict::Error(mistake) if !mistakes.contains(mistake) => mistakes.push(mistake.clone()),
            _ => {}
        }
    }
    mistakes
}

fn status(report: &Report) -> Status {
    match (&report.fault, &report.reachable_states) {
        (Some(_), _) => Status::Error,
        (None, Some(_)) => answers(report).map(status_of).max().unwrap_or(Status::Success),
        (None, None) => answers(report).map(status_of).max().unwrap_or(Status::Unknown),
    }
}

/// Each answer with its name and what was asked.
fn rows<'r>(model: &'r Model, report: &'r Report) -> impl Iterator<Item = (&'r str, &'r str, &'r Answer)> {
    let properties = report.properties.iter().map(|(id, answer)| (&model.properties[*id], answer));
    let properties = properties.map(|(property, answer)| (property.name.as_str(), property.text.as_str(), answer));
    properties.chain(report.deadlock.iter().map(|answer| ("no deadlock", "", answer)))
}

/// The state count and the table of verdicts.
pub fn summary(model: &Model, report: &Report) -> Vec<String> {
    let mut lines = vec![format!("Reachable states: {}", report.reachable_states.as_deref().unwrap_or("not counted"))];
    lines.extend(report.warnings.iter().map(|warning| format!("warning: {warning}")));
    lines.extend(report.remarks.iter().map(|remark| format!("warning: {}", remark.caption)));
    lines.extend(answers(report).next().map(|_| String::new()));
    lines.extend(table(&Vec::from_iter(rows(model, report).map(|(name, text, answer)| (model, name, text, answer)))));
    lines
}

/// Each row has the model that its answer is about, its name, and what was asked.
pub fn table(rows: &[(&Model, &str, &str, &Answer)]) -> Vec<String> {
    let (mut lines, widths) = (Vec::new(), rows.iter().map(|(_, name, ..)| name.chars().count()));
    let width = widths.filter(|width| *width <= MAX_NAME_WIDTH).max().unwrap_or(0);
    for &(model, name, text, answer) in rows {
        let row = format!("{:<8} {name:<width$}  {}", answer.verdict.name(), if text == name { "" } else { text });
        lines.push(row.trim_end().to_owned());
        let warnings = answer.warnings.iter().map(|warning| format!("warning: {warning}"));
        let details = answer.detail.iter().flat_map(|detail| details::to_lines(model, detail));
        lines.extend(
            answer.verdict.reason().into_iter().chain(details).chain(warnings).map(|note| format!("{:8} {note}", "")),
        );
    }
    lines
}

/// The runs behind what went wrong. Those behind a success are only in the JSON.
fn runs(model: &Model, report: &Report) -> Vec<String> {
    if let Some(trace) = report.fault.as_ref().and_then(|fault| fault.trace.as_ref()) {
        let heading = vec![String::new(), "A shortest run to the fault:".to_owned()];
        return [heading, traces::to_lines(model, trace, &[])].concat();
    }
    let mut lines = Vec::new();
    for (name, _, answer) in rows(model, report).filter(|(.., answer)| answer.verdict != Verdict::Holds) {
        lines.extend(answer.evidence.iter().flat_map(|evidence| evidence::to_lines(model, name, evidence)));
    }
    for remark in &report.remarks {
        lines.extend([String::new(), remark.caption.clone()]);
        lines.extend(traces::to_lines(model, &remark.trace, &[]));
    }
    lines
}

pub fn to_json(model: &Model, report: &Report, texts: &Texts) -> Value {
    let properties = report.properties.iter().map(|(id, answer)| {
        let property = &model.properties[*id];
        with_answer(json!({"name": property.name, "formula": property.text}), model, answer, texts)
    });
    let fault = report.fault.as_ref().map(|fault| {
        let mut value = texts.to_json(&fault.diagnostic);
        value["trace"] = fault.trace.as_ref().map(|trace| traces::to_json(model, trace)).into();
        value
    });
    let warnings = model.warnings.iter().map(Diagnostic::to_string).chain(report.warnings.iter().cloned());
    json!({
        "reachable_states": report.reachable_states,
        "properties": properties.collect::<Value>(),
        "deadlock": report.deadlock.as_ref().map(|answer| with_answer(json!({}), model, answer, texts)),
        "fault": fault,
        "remarks": report.remarks.iter().map(|run| evidence::run_to_json(model, run)).collect::<Value>(),
        "warnings": warnings.collect::<Value>(),
    })
}

pub fn with_answer(mut value: Value, model: &Model, answer: &Answer, texts: &Texts) -> Value {
    value["verdict"] = answer.verdict.name().into();
    if let Some(reason) = answer.verdict.reason() {
        value["reason"] = reason.into();
    }
    if let Verdict::Error(mistake) = &answer.verdict {
        value["error"] = texts.to_json(mistake);
    }
    answer.detail.iter().for_each(|detail| details::add_to_json(&mut value, model, detail));
    value["warnings"] = json!(answer.warnings);
    answer.evidence.iter().for_each(|evidence| evidence::add_to_json(&mut value, model, evidence));
    value
}
