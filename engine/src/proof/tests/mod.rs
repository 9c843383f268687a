mod certificates;
mod coverage;
mod protocols;
mod random;
mod rounds;
mod soundness;

use std::sync::Arc;

use super::*;
use crate::check::{Question, check};
use crate::compile::compile;
use crate::model::Model;
use crate::project::{self, Definition, Setting};

const LOCK: &str = include_str!("../../../../sample-projects/lock.ron");
const AIRLINE: &str = include_str!("../../../../sample-projects/airline.ron");
const CROWD: &str = include_str!("../../../../sample-projects/crowd.ron");
const DISTRIBUTOR: &str = include_str!("../../../../sample-projects/distributor.ron");

/// Asks about the properties that are on, for any N.
fn task(text: &str) -> Task {
    Task { deadlock: false, ..Task::whole(project::read(text).unwrap(), Options::default(), vec!["N".to_owned()]) }
}

fn asking(mut task: Task, formula: &str) -> Task {
    task.options.formulas = vec![formula.to_owned()];
    Task { properties: vec![PropertyId::new(task.project.properties.len())], ..task }
}

fn with_lemmas(mut task: Task, texts: &[&str]) -> Task {
    let lemma = |(number, text): (usize, &&str)| Definition { name: format!("l{number}"), text: (*text).to_owned() };
    task.project.lemmas = texts.iter().enumerate().map(lemma).collect();
    task
}

fn setting(agent: &str, action: &str, guard: &str) -> Setting {
    Setting { agent: agent.to_owned(), action: action.to_owned(), guard: guard.to_owned() }
}

fn configured_distributor() -> Task {
    let mut task = Task { properties: vec![PropertyId::new(2)], ..task(DISTRIBUTOR) };
    task.options.settings = vec![setting("Receiver", "collect", "go")];
    task
}

fn run(task: &Task) -> Report {
    prove(task, &Control::default())
}

fn first(task: &Task) -> Conclusion {
    run(task).properties.remove(0)
}

fn model_at(task: &Task, size: i64) -> Arc<Model> {
    let options = Options { constants: vec![("N".to_owned(), size)], ..task.options.clone() };
    Arc::new(compile(&task.project, &options).unwrap_or_else(|mistakes| panic!("{mistakes:?}")))
}

/// The verdicts of an ordinary check.
fn verdicts_at(task: &Task, size: i64) -> Vec<Verdict> {
    let question = Question { properties: task.properties.clone(), ..Question::default() };
    let report = check(&model_at(task, size), &question, &Control::default(), |_, _| {});
    report.properties.into_iter().map(|(_, answer)| answer.verdict).collect()
}

fn lemma_texts(conclusion: &Conclusion) -> Vec<&str> {
    conclusion.proof().unwrap().lemmas.iter().map(|lemma| lemma.text.as_str()).collect()
}

fn reason(conclusion: &Conclusion) -> &str {
    let Verdict::Unknown(reason) = &conclusion.answer.verdict else { panic!("{:?}", conclusion.answer.verdict) };
    reason
}
