//! Small games with known values, and random ones against a naive reference.

mod counting;
mod games;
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
use crate::project::{self, Audience, Constant, Machine, Outcome, Project, Reaction, Timing, Transition, Variable};
use crate::source::Options;

const JAMMING: &str = include_str!("../../../../sample-projects/jamming.ron");

/// A project from short lines, with the constant `N`. The environment comes first and is called
/// `World`, and a machine's first state is initial.
///
/// ```text
/// template Robot N
/// var load | 0..3 | initial | per
/// from action | guard | to ; probability ; effects ; condition | to ; …
/// on trigger | condition | effects
/// ```
pub fn sketch(lines: &str) -> Project {
    let mut project = Project { constants: vec![Constant { name: "N".into(), value: 1 }], ..Project::default() };
    project.environment.name = "World".into();
    for line in lines.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (word, rest) = line.split_once(' ').unwrap_or((line, ""));
        let field = |text: &str, sign, at| text.split(sign).nth(at).unwrap_or_default().trim().to_owned();
        let part = |at| field(rest, '|', at);
        let machine = project.templates.last_mut().unwrap_or(&mut project.environment);
        match word {
            "interleaved" => project.timing = Timing::Interleaved,
            "unfair" => project.unfair_scheduler = true,
            "may_wait" => machine.may_wait = true,
            "template" => {
                project.templates.push(Machine {
                    name: field(rest, ' ', 0),
                    count: field(rest, ' ', 1),
                    ..Machine::default()
                });
            }
            "var" => {
                let shown_to = if machine.name == "World" { Audience::All } else { Audience::Nobody };
                machine.variables.push(Variable {
                    name: part(0),
                    domain: part(1),
                    initial: part(2),
                    per: part(3),
                    shown_to,
                });
            }
            "on" => project.environment.reactions.push(Reaction { on: part(0), condition: part(1), effects: part(2) }),
            from => {
                let outcome = |text| {
                    let [to, probability, effects, condition] = [0, 1, 2, 3].map(|at| field(text, ';', at));
                    Outcome { to, probability, effects, condition, ..Outcome::default() }
                };
                let outcomes: Vec<Outcome> = rest.split('|').skip(2).map(outcome).collect();
                for name in [from].into_iter().chain(outcomes.iter().map(|outcome| outcome.to.as_str())) {
                    if machine.states.iter().all(|state| state.name != name) {
                        let initial = machine.states.is_empty();
                        machine.states.push(project::State { name: name.into(), initial, ..Default::default() });
                    }
                }
                let (from, action, guard) = (from.into(), part(0), part(1));
                machine.transitions.push(Transition { from, action, guard, outcomes, ..Transition::default() });
            }
        }
    }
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
