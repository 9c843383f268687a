//! Model checking: verdicts for a model's properties, with evidence.

mod evidence;
mod glimpse;
mod hazards;
mod job;
mod report;
mod routing;
#[cfg(test)]
mod tests;
mod vacuity;

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::control::Control;
use crate::logic::opened;
use crate::model::{Model, PropertyId};
pub use crate::space::Engine;
use crate::space::run;
pub use evidence::{Differences, Pairing, Reason, Steps};
pub(crate) use job::answer_with;
use job::{CheckJob, Finding};
pub use report::{Answer, Detail, Evidence, FaultFound, Lookalike, Report, Run, Verdict};
pub use routing::check;
pub(crate) use routing::trusted;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Question {
    pub properties: Vec<PropertyId>,
    /// Also look for a deadlock.
    pub deadlock: bool,
    /// The properties must hold however the environment prunes its own moves.
    pub open_environment: bool,
    pub engine: Engine,
}

impl Question {
    /// Every property that is not switched off, and deadlocks unless the model allows them.
    pub fn whole(model: &Model) -> Self {
        let properties = model.properties.indices().filter(|id| !model.properties[*id].off).collect();
        Self { properties, deadlock: model.forbids_deadlock, ..Self::default() }
    }
}

/// Answers what is decided on sets of states. It is not generic, or each caller would compile both spaces anew.
fn check_on_sets(
    model: &Arc<Model>,
    question: &Question,
    control: &Control,
    on_answer: &mut dyn FnMut(PropertyId, &Answer),
) -> Report {
    let model = &if question.open_environment { Arc::new(opened(model)) } else { Arc::clone(model) };
    let mut report = Report::default();
    let (mut answers, mut stand_ins) = (BTreeMap::new(), BTreeMap::new());
    control.report(|progress| progress.phase = "exploring states".to_owned());
    let outcome = run(model, question.engine, control, CheckJob::new(question), |finding| match finding {
        Finding::States(count) => report.reachable_states = Some(count),
        Finding::Warnings(warnings) => report.warnings = warnings,
        // The slower space may tell of the fault without a run after the quicker one has found one.
        Finding::Fault(fault) => {
            report.fault = report.fault.take().filter(|known| known.trace.is_some()).or(Some(fault))
        }
        Finding::Deadlock(answer) => report.deadlock = Some(answer),
        Finding::Remark(run) => report.remarks.extend((!report.remarks.contains(&run)).then_some(run)),
        Finding::StandIn(id, answer) => {
            // An earlier one with the same verdict may have a run.
            if stand_ins.get(&id).is_none_or(|earlier: &Answer| earlier.verdict != answer.verdict) {
                stand_ins.insert(id, answer);
            }
        }
        Finding::Answer(id, answer) => {
            answers.entry(id).or_insert_with(|| {
                on_answer(id, &answer);
                answer
            });
        }
    });
    if let Err(stopped) = outcome {
        let unknown = Answer::from(Verdict::Unknown(stopped.to_string()));
        for id in &question.properties {
            answers.entry(*id).or_insert_with(|| {
                let answer = stand_ins.remove(id).unwrap_or_else(|| unknown.clone());
                on_answer(*id, &answer);
                answer
            });
        }
        report.deadlock = report.deadlock.or(question.deadlock.then_some(unknown));
    }
    report.properties = question.properties.iter().map(|id| (*id, answers[id].clone())).collect();
    report
}
