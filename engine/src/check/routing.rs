//! Hands each property to the method that decides it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Answer, FaultFound, Question, Report, Verdict, check_on_sets};
use crate::control::Control;
use crate::model::{Formula, Model, PropertyId};
use crate::{budget, chance, floor};

/// Answers a question, calling `on_answer` for each property as soon as its answer is complete.
/// Whatever `control` cuts short is `unknown`.
pub fn check(
    model: &Arc<Model>,
    question: &Question,
    control: &Control,
    mut on_answer: impl FnMut(PropertyId, &Answer),
) -> Report {
    let uses = |id: &PropertyId, test: fn(&Formula) -> bool| {
        model.properties[*id].formula.as_ref().is_ok_and(|formula| formula.contains(&test))
    };
    let (mut chances, rest): (Vec<_>, Vec<_>) =
        question.properties.iter().copied().partition(|id| uses(id, |part| matches!(part, Formula::Chance(_))));
    let (budgets, properties): (Vec<_>, Vec<_>) =
        rest.into_iter().partition(|id| uses(id, |part| matches!(part, Formula::Budget(_))));
    let on_sets =
        |question: &Question, on_answer: floor::verdicts::OnAnswer| check_on_sets(model, question, control, on_answer);
    // The search for a probability can show all that a check without properties would, and spare it.
    let mut checker = chance::Checker::new(model, control);
    let is_all_chance = chances.len() == question.properties.len() && !question.open_environment;
    let mut first = chances.first().filter(|_| is_all_chance).map(|id| checker.answer(*id));
    let mut answers: BTreeMap<PropertyId, Answer> = BTreeMap::new();
    for id in if first.is_some() && checker.excludes_faults() { std::mem::take(&mut chances) } else { Vec::new() } {
        on_answer(id, answers.entry(id).or_insert(first.take().unwrap_or_else(|| checker.answer(id))));
    }
    let mut report = checker.report(question.deadlock).unwrap_or_else(|| {
        floor::verdicts::check(model, &Question { properties, ..question.clone() }, control, &mut on_answer, on_sets)
    });
    let is_searched = report.reachable_states.is_some();

    answers.extend(report.properties.drain(..));
    let mut note = |id, answer| {
        on_answer(id, &answer);
        answers.insert(id, answer);
    };
    let closed_only = "budgets and probabilities cannot be combined with an open environment";
    let obstacle = report.fault.as_ref().map(FaultFound::answer);
    match obstacle.or(question.open_environment.then(|| Verdict::Unknown(closed_only.to_owned()).into())) {
        Some(answer) => budgets.iter().chain(&chances).for_each(|id| note(*id, answer.clone())),
        None => {
            let is_sound = is_searched || model.faults.is_empty() && !model.has_settings();
            budget::check(model, &budgets, control, &mut |id, answer| note(id, trusted(answer, is_sound)));
            for &id in &chances {
                let answer = first.take().unwrap_or_else(|| checker.answer(id));
                note(id, trusted(answer, is_searched || checker.excludes_faults()));
            }
        }
    }
    report.properties = question.properties.iter().map(|id| (*id, answers[id].clone())).collect();
    report
}

/// Budgets, probabilities and delivery times are right only in a model that is known to reach no fault.
pub(crate) fn trusted(answer: Answer, is_sound: bool) -> Answer {
    match answer.verdict {
        Verdict::Holds | Verdict::Fails | Verdict::Value if !is_sound => {
            Verdict::Unknown("a limit ended the search for a model fault".to_owned()).into()
        }
        _ => answer,
    }
}
