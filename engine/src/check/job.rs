//! A check, as it runs on one state space.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::hazards::Flaw;
use super::{Answer, FaultFound, Question, Run, Verdict, evidence, glimpse, hazards, vacuity};
use crate::control::{Stoppable, Stopped};
use crate::diagnostic::{Diagnostic, Place};
use crate::logic::{Claim, Logic, unsupported};
use crate::model::{Formula, Language, Model, PropertyId};
use crate::space::{Job, Space, StateSet};

pub struct CheckJob {
    question: Question,
    /// What one state space has answered, the other can skip.
    answered: Mutex<BTreeSet<PropertyId>>,
    glimpsed: Mutex<BTreeSet<PropertyId>>,
}

pub enum Finding {
    States(String),
    Warnings(Vec<String>),
    Fault(FaultFound),
    Deadlock(Answer),
    Remark(Run),
    /// Stands in for the answer if the job is stopped before that is complete.
    StandIn(PropertyId, Answer),
    Answer(PropertyId, Answer),
}

impl CheckJob {
    pub fn new(question: &Question) -> Self {
        Self { question: question.clone(), answered: Mutex::default(), glimpsed: Mutex::default() }
    }

    fn answer_each(
        &self,
        emit: &dyn Fn(Finding),
        mut answer: impl FnMut(usize, PropertyId) -> Stoppable<Answer>,
    ) -> Stoppable<()> {
        for (position, &id) in self.question.properties.iter().enumerate() {
            if !locked(&self.answered).contains(&id) {
                emit(Finding::Answer(id, answer(position, id)?));
                locked(&self.answered).insert(id);
            }
        }
        Ok(())
    }

    fn fail_all<S: Space>(&self, space: &S, flaw: &Flaw<S::Set>, emit: &dyn Fn(Finding)) -> Stoppable<()> {
        let stand_in = stopped_early(Verdict::Error(flaw.diagnostic.clone()));
        self.question.properties.iter().for_each(|id| emit(Finding::StandIn(*id, stand_in.clone())));
        let error = flaw.answer(space)?;
        if let Verdict::Error(diagnostic) = &error.verdict {
            let trace = error.evidence.as_ref().map(|evidence| evidence.runs[0].trace.clone());
            emit(Finding::Fault(FaultFound { diagnostic: diagnostic.clone(), trace }));
        }
        if self.question.deadlock {
            emit(Finding::Deadlock(error.clone()));
        }
        self.answer_each(emit, |_, _| Ok(error.clone()))
    }

    /// The property's formula, or the answer to a property that needs no checking.
    fn admit(model: &Model, id: PropertyId) -> Result<&Formula, Verdict> {
        let formula = model.properties[id].formula.as_ref().map_err(|mistake| Verdict::Error(mistake.clone()))?;
        unsupported(model, formula).map_or(Ok(formula), |reason| Err(Verdict::Unknown(reason)))
    }
}

impl Job for CheckJob {
    type Event = Finding;
    type Output = ();

    fn glimpse<S: Space>(&self, space: &S, found: &S::Set, emit: &dyn Fn(Finding)) -> Stoppable<()> {
        let mut glimpsed = locked(&self.glimpsed);
        for &id in &self.question.properties {
            if !glimpsed.contains(&id)
                && Self::admit(space.model(), id).is_ok()
                && let Some(finding) = glimpse::failure(space, found, id)?
            {
                let is_final = matches!(finding, Finding::Answer(..));
                emit(finding);
                locked(&self.answered).extend(is_final.then_some(id));
                glimpsed.insert(id);
            }
        }
        Ok(())
    }

    fn run<S: Space>(&self, space: &mut S, emit: &dyn Fn(Finding)) -> Stoppable<()> {
        let (space, model) = (&*space, space.model());
        let begin = |part: usize, phase: String| {
            space.begin_part(1 + part);
            space.control().report(|progress| progress.phase = phase);
        };
        let count = space.count(space.reachable()).to_string();
        space.control().report(|progress| progress.states = count.parse().unwrap_or(f64::INFINITY));
        if let Some(flaw) = Flaw::find(space)? {
            emit(Finding::Fault(FaultFound { diagnostic: flaw.diagnostic.clone(), trace: None }));
            emit(Finding::States(count));
            return self.fail_all(space, &flaw, emit);
        }
        emit(Finding::States(count));

        let is_decidable = model.recurring_formulas().all(|formula| unsupported(model, formula).is_none());
        let logic = is_decidable.then(|| Logic::new(space)).transpose()?;
        if let Some(logic) = &logic {
            emit(Finding::Warnings(vacuity::of_model(logic)?));
        }
        self.answer_each(emit, |position, id| {
            begin(position, format!("checking {}", model.properties[id].name));
            match (Self::admit(model, id), &logic) {
                (Ok(formula), Some(logic)) => match answer(logic, id, formula, emit) {
                    Err(limit @ Stopped::FormulaLimit) => Ok(Verdict::Unknown(limit.to_string()).into()),
                    answer => answer,
                },
                (Err(verdict), _) => Ok(verdict.into()),
                (Ok(_), None) => unreachable!("no formula is admitted where fairness is unsupported"),
            }
        })?;
        if self.question.deadlock {
            begin(self.question.properties.len(), "looking for a deadlock".to_owned());
            emit(Finding::Deadlock(hazards::deadlock(space)?));
        }
        if model.language == Language::Ispl {
            begin(self.question.properties.len() + 1, "looking for states without a successor".to_owned());
            hazards::dead_ends(space)?.into_iter().for_each(|run| emit(Finding::Remark(run)));
        }
        Ok(())
    }
}

/// The answer to a property that has this formula, on a logic that knows where its budgets suffice.
pub(crate) fn answer_with<'s, S: Space>(
    logic: &Logic<'s, S>,
    id: PropertyId,
    formula: &'s Formula,
) -> Stoppable<Answer> {
    answer(logic, id, formula, &|_| {})
}

fn answer<'s, S: Space>(
    logic: &Logic<'s, S>,
    id: PropertyId,
    formula: &'s Formula,
    emit: &dyn Fn(Finding),
) -> Stoppable<Answer> {
    if let Some(error) = hazards::undefined(logic.space, &logic.space.model().properties[id])? {
        return Ok(error);
    }
    // One failing part settles a conjunction, and the others may be costly.
    let (start, mut claim, mut failing) = (logic.start()?, Claim::new(formula, true), logic.space.empty());
    for part in if formula.is_plain() { vec![formula] } else { formula.conjuncts() } {
        failing = logic.failing_start(part)?;
        if !failing.is_empty() {
            claim = Claim::new(part, false);
            break;
        }
    }
    let holds = claim.value;
    let verdict = if holds { Verdict::Holds } else { Verdict::Fails };
    emit(Finding::StandIn(id, stopped_early(verdict.clone())));
    if start.is_empty() {
        let warnings = vec!["this holds only because the model has no run that counts".to_owned()];
        return Ok(Answer { warnings, ..verdict.into() });
    }
    let evidence = match evidence::explain(logic, claim, if holds { start } else { failing }) {
        Ok(Some(evidence)) => evidence,
        Ok(None) => return Ok(internal_error()),
        Err(stopped) => return without_run(verdict, stopped),
    };
    if !holds {
        return Ok(Answer { evidence: Some(evidence), ..verdict.into() });
    }
    let shows_a_run = evidence.tree.iter().any(|reason| reason.has_witness);
    Ok(Answer {
        evidence: shows_a_run.then_some(evidence),
        warnings: vacuity::of_formula(logic, formula)?,
        ..verdict.into()
    })
}

fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

fn stopped_early(verdict: Verdict) -> Answer {
    Answer { warnings: vec!["the check was stopped before it found a run to show".to_owned()], ..verdict.into() }
}

/// A run that is too long costs a verdict its evidence. Any other stop ends the job.
pub fn without_run(verdict: Verdict, stopped: Stopped) -> Stoppable<Answer> {
    if stopped == Stopped::RunLimit {
        Ok(Answer { warnings: vec![stopped.to_string()], ..verdict.into() })
    } else {
        Err(stopped)
    }
}

/// The answer when the stepper does not confirm what a state space found.
pub fn internal_error() -> Answer {
    Verdict::Error(replay_failure()).into()
}

pub fn replay_failure() -> Diagnostic {
    Diagnostic::error(Place::Whole, "internal error: a trace that the checker found does not replay")
        .with_remedy("please report this, with the model")
}
