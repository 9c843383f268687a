//! Small games with known values, and random ones against a naive reference.

mod counting;
mod games;
mod growth;
mod random;
mod reference;
mod sizes;

use std::sync::Arc;

use num_rational::BigRational;

use super::number::exact;
use super::{Finding, Interval};
use crate::check::{Answer, Detail, Question, Verdict, check};
use crate::compile::compile;
use crate::control::Control;
use crate::model::{Model, PropertyId};
use crate::project::{self, Audience, Project};
use crate::source::Options;

const JAMMING: &str = include_str!("../../../../sample-projects/jamming.ron");

/// With the constant `N`, and an environment `World` that shows all its variables.
pub fn sketch(lines: &str) -> Project {
    let mut project = crate::compile::sketch::sketch(&format!("constant N 1 \n environment World \n {lines}"));
    project.environment.variables.iter_mut().for_each(|variable| variable.shown_to = Audience::All);
    project
}

fn jamming() -> Project {
    let mut project = project::read(JAMMING).unwrap();
    project.properties.clear();
    project
}

fn options(size: i64, formula: &str) -> Options {
    Options { constants: vec![("N".into(), size)], formulas: vec![formula.into()], ..Options::default() }
}

/// Its only property is the formula.
fn model(project: &Project, size: i64, formula: &str) -> Arc<Model> {
    Arc::new(compile(project, &options(size, formula)).unwrap())
}

fn answer_of(model: &Arc<Model>) -> Answer {
    let question = Question { properties: vec![PropertyId::new(0)], ..Question::default() };
    check(model, &question, &Control::default(), |_, _| {}).properties.swap_remove(0).1
}

fn answer(project: &Project, formula: &str) -> Answer {
    answer_of(&model(project, 1, formula))
}

fn finding(answer: &Answer) -> &Finding {
    match &answer.detail {
        Some(Detail::Chance(finding)) => finding,
        _ => panic!("no probability in {answer:?}"),
    }
}

fn ratio(text: &str) -> BigRational {
    text.parse().unwrap()
}

fn contains(interval: Interval, value: &BigRational) -> bool {
    exact(interval.low) <= *value && *value <= exact(interval.high)
}

#[track_caller]
fn assert_value(answer: &Answer, value: &BigRational) {
    assert_eq!(answer.verdict, Verdict::Value, "{answer:?}");
    let interval = finding(answer).interval;
    assert!(contains(interval, value) && interval.width() <= 1e-6, "{value} and {interval:?}");
}

/// Each line is a formula after its verdict, its value, or some words of the reason for `unknown`.
#[track_caller]
fn expect(project: &Project, lines: &str) {
    for (expected, formula) in lines.lines().filter_map(|line| line.trim().split_once(": ")) {
        let answer = answer(project, formula);
        match (expected.parse(), &answer.verdict) {
            (Ok(value), _) => assert_value(&answer, &value),
            (_, Verdict::Unknown(reason)) => assert!(reason.contains(expected), "{formula}: {reason}"),
            (_, verdict) => assert_eq!(verdict.name(), expected, "{formula}: {answer:?}"),
        }
    }
}
