//! What a check finds without being given a formula: model faults and deadlocks.

use super::job::{internal_error, stopped_early, without_run};
use super::{Answer, Evidence, Run, Verdict};
use crate::control::{Stoppable, Stopped};
use crate::diagnostic::{Diagnostic, Place};
use crate::logic::shortest_path;
use crate::model::{ENVIRONMENT, ExprId, Fault, Property};
use crate::space::{Space, StateSet, Via};
use crate::step::{Ending, Refusal, Round, Trace};

/// The error that a reachable model fault makes of every answer. `stand_in` gets one without a run first.
pub fn fault<S: Space>(space: &S, stand_in: impl FnOnce(Answer)) -> Stoppable<Option<Answer>> {
    let (model, faulting) = (space.model(), space.faulting()?);
    if faulting.is_empty() {
        return stranded(space);
    }
    let Some((_, Refusal::Fault(some_fault))) = refusal(space, &space.least(&faulting)?)? else {
        return Ok(Some(internal_error()));
    };
    stand_in(stopped_early(error(&model.faults[some_fault])));
    Ok(Some(match trace_to_refusal(space, &faulting) {
        Ok(Some((mut trace, round, Refusal::Fault(fault)))) => {
            trace.ending = Ending::Fault(round, fault);
            let caption = format!("In the round after step {}: {}.", trace.rounds.len(), model.faults[fault].message);
            with_run(error(&model.faults[fault]), trace, caption)
        }
        Ok(_) => internal_error(),
        Err(stopped) => without_run(error(&model.faults[some_fault]), stopped)?,
    }))
}

/// Config-settings that leave an agent nothing to do would end runs early, and so make liveness
/// hold for no good reason.
fn stranded<S: Space>(space: &S) -> Stoppable<Option<Answer>> {
    for (id, agent) in space.model().agents.iter_enumerated() {
        let states = space.stranding(id)?;
        if !states.is_empty() {
            let message = format!("{} is left without a legal action by its config-settings", agent.name);
            let fault = Fault { when: ExprId::TRUE, message, origin: Place::Whole };
            return error_in(space, &states, &fault).map(Some);
        }
    }
    Ok(None)
}

/// Where ISPL silently has no step: in a state without a successor, and for a value out of range.
pub fn dead_ends<S: Space>(space: &S) -> Stoppable<Vec<Run>> {
    let (model, reachable, mut runs) = (space.model(), space.reachable(), Vec::new());
    let stuck = reachable.minus(&space.stepping(&Via::Any)?)?;
    if !stuck.is_empty()
        && let Some(trace) = if_short(trace_to(space, &stuck))?
    {
        let idle: Vec<_> =
            model.agents.indices().filter(|agent| model.legal_moves(*agent, trace.last_state()).is_empty()).collect();
        let cause = if idle.is_empty() {
            "every round leaves a range".to_owned()
        } else {
            format!("no action is enabled for {}", model.list_agents(&idle))
        };
        let caption = format!(
            "Deadlock at step {}: {cause}. There, ISPL makes every AX and AF formula true.",
            trace.rounds.len()
        );
        runs.push(Run::new(trace, caption));
    }
    let overstepping = space.refusing()?;
    if !overstepping.is_empty()
        && let Some((trace, _, Refusal::OutOfRange(variable))) = if_short(trace_to_refusal(space, &overstepping))?
    {
        let (step, name) = (trace.rounds.len(), model.variable_name(variable));
        runs.push(Run::new(
            trace,
            format!("A round after step {step} takes {name} out of its range. ISPL leaves that round out."),
        ));
    }
    Ok(runs)
}

/// The error for a property of which some part has no value in a reachable state.
pub fn undefined<S: Space>(space: &S, property: &Property) -> Stoppable<Option<Answer>> {
    for fault in &property.faults {
        let states = space.satisfying(fault.when)?;
        if !states.is_empty() {
            return error_in(space, &states, fault).map(Some);
        }
    }
    Ok(None)
}

/// Whether some agent that is not finished can be left where no agent ever changes again.
pub fn deadlock<S: Space>(space: &S) -> Stoppable<Answer> {
    let (model, reachable) = (space.model(), space.reachable());
    let changing = space.stepping(&Via::Changing(model.variables_of(|owner| owner != ENVIRONMENT)))?;
    let frozen = reachable.minus(&space.until(reachable, &changing)?)?;
    let agents = || model.agents.indices().skip(1);
    let finished = agents()
        .try_fold(frozen.clone(), |all, agent| all.intersect(&space.satisfying(model.agents[agent].finished)?))?;
    let deadlocked = frozen.minus(&finished)?;
    if deadlocked.is_empty() {
        return Ok(Verdict::Holds.into());
    }
    shown(space, &deadlocked, Verdict::Fails, |trace| {
        let unfinished: Vec<_> =
            agents().filter(|agent| !model.holds(model.agents[*agent].finished, trace.last_state())).collect();
        let (step, names) = (trace.rounds.len(), model.list_agents(&unfinished));
        let is = if unfinished.len() == 1 { "is" } else { "are" };
        format!("From step {step} on, no agent can ever change, yet {names} {is} not in a final state.")
    })
}

fn error_in<S: Space>(space: &S, states: &S::Set, fault: &Fault) -> Stoppable<Answer> {
    shown(space, states, error(fault), |trace| format!("At step {}: {}.", trace.rounds.len(), fault.message))
}

/// A verdict with a shortest run to the states that it is about.
fn shown<S: Space>(
    space: &S,
    states: &S::Set,
    verdict: Verdict,
    caption: impl Fn(&Trace) -> String,
) -> Stoppable<Answer> {
    match trace_to(space, states) {
        Ok(Some(trace)) => Ok(with_run(verdict, trace.clone(), caption(&trace))),
        Ok(None) => Ok(internal_error()),
        Err(stopped) => without_run(verdict, stopped),
    }
}

fn if_short<T>(search: Stoppable<Option<T>>) -> Stoppable<Option<T>> {
    search.or_else(|stopped| if stopped == Stopped::RunLimit { Ok(None) } else { Err(stopped) })
}

fn trace_to<S: Space>(space: &S, goal: &S::Set) -> Stoppable<Option<Trace>> {
    shortest_path(space, space.initial(), space.reachable(), goal)?.replayed(space)
}

fn trace_to_refusal<S: Space>(space: &S, refusing: &S::Set) -> Stoppable<Option<(Trace, Round, Refusal)>> {
    let path = shortest_path(space, space.initial(), space.reachable(), refusing)?;
    Ok(path.replayed(space)?.zip(refusal(space, path.end())?).map(|(trace, (round, why))| (trace, round, why)))
}

/// A round that the stepper refuses from a single state.
fn refusal<S: Space>(space: &S, from: &S::Set) -> Stoppable<Option<(Round, Refusal)>> {
    let (model, state) = (space.model(), space.state(from));
    let round = model.complete_round(&state, space.refused_picks(from)?, None);
    Ok(round.and_then(|round| model.successor(&state, &round).err().map(|why| (round, why))))
}

fn error(fault: &Fault) -> Verdict {
    Verdict::Error(Diagnostic::error(fault.origin.clone(), &fault.message))
}

fn with_run(verdict: Verdict, trace: Trace, caption: String) -> Answer {
    Answer { evidence: Some(Evidence::of(Run::new(trace, caption))), ..verdict.into() }
}
