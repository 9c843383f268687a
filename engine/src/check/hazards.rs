//! What a check finds without being given a formula: model faults and deadlocks.

use super::job::internal_error;
use super::{Answer, Evidence, Run, Verdict};
use crate::control::Stoppable;
use crate::diagnostic::Diagnostic;
use crate::logic::shortest_path;
use crate::model::{ENVIRONMENT, Fault, Property};
use crate::space::{Space, StateSet, Via};
use crate::step::{Ending, Refusal, Round, Trace};

/// The error that a reachable model fault makes of every answer.
pub fn fault<S: Space>(space: &S) -> Stoppable<Option<Answer>> {
    let (model, faulting) = (space.model(), space.faulting()?);
    if faulting.is_empty() {
        return Ok(None);
    }
    Ok(Some(match trace_to_refusal(space, &faulting)? {
        Some((mut trace, round, Refusal::Fault(fault))) => {
            trace.ending = Ending::Fault(round, fault);
            error(&model.faults[fault], trace, "In the round after")
        }
        _ => internal_error(),
    }))
}

/// Where ISPL silently has no step: in a state without a successor, and for a value out of range.
pub fn dead_ends<S: Space>(space: &S) -> Stoppable<Vec<Run>> {
    let (model, reachable, mut runs) = (space.model(), space.reachable(), Vec::new());
    let stuck = reachable.minus(&space.stepping(&Via::Any)?)?;
    if !stuck.is_empty()
        && let Some(trace) = trace_to(space, &stuck)?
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
        runs.push(run(trace, caption));
    }
    let overstepping = space.refusing()?;
    if !overstepping.is_empty()
        && let Some((trace, _, Refusal::OutOfRange(variable))) = trace_to_refusal(space, &overstepping)?
    {
        let (step, name) = (trace.rounds.len(), model.variable_name(variable));
        runs.push(run(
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
            return Ok(Some(trace_to(space, &states)?.map_or_else(internal_error, |trace| error(fault, trace, "At"))));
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
    let Some(trace) = trace_to(space, &deadlocked)? else { return Ok(internal_error()) };
    let unfinished: Vec<_> =
        agents().filter(|agent| !model.holds(model.agents[*agent].finished, trace.last_state())).collect();
    let caption = format!(
        "From step {} on, no agent can ever change. Not in a final state: {}.",
        trace.rounds.len(),
        model.list_agents(&unfinished)
    );
    Ok(with_run(Verdict::Fails, trace, caption))
}

fn trace_to<S: Space>(space: &S, goal: &S::Set) -> Stoppable<Option<Trace>> {
    shortest_path(space, space.initial(), space.reachable(), goal)?.replayed(space)
}

fn trace_to_refusal<S: Space>(space: &S, refusing: &S::Set) -> Stoppable<Option<(Trace, Round, Refusal)>> {
    let (model, path) = (space.model(), shortest_path(space, space.initial(), space.reachable(), refusing)?);
    let picks = space.refused_picks(path.end())?;
    Ok(path.replayed(space)?.and_then(|trace| {
        let round = model.complete_round(trace.last_state(), picks, None)?;
        let refusal = model.successor(trace.last_state(), &round).err()?;
        Some((trace, round, refusal))
    }))
}

fn error(fault: &Fault, trace: Trace, when: &str) -> Answer {
    let caption = format!("{when} step {}: {}.", trace.rounds.len(), fault.message);
    with_run(Verdict::Error(Diagnostic::error(fault.origin.clone(), &fault.message)), trace, caption)
}

fn with_run(verdict: Verdict, trace: Trace, caption: String) -> Answer {
    Answer { evidence: Some(Evidence { runs: vec![run(trace, caption)] }), ..verdict.into() }
}

fn run(trace: Trace, caption: String) -> Run {
    Run { trace, caption, lookalike: None, withheld: Vec::new() }
}
