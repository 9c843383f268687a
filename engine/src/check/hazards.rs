//! What a check finds without being given a formula: model faults and deadlocks.

use super::job::internal_error;
use super::{Answer, Evidence, Run, Verdict};
use crate::control::Stoppable;
use crate::diagnostic::Diagnostic;
use crate::logic::shortest_path;
use crate::model::{ENVIRONMENT, Fault, Property};
use crate::space::{Space, StateSet, Via};
use crate::step::{Ending, Refusal, Trace};

/// The error that a reachable model fault makes of every answer.
pub fn fault<S: Space>(space: &S) -> Stoppable<Option<Answer>> {
    let (model, faulting) = (space.model(), space.faulting()?);
    if faulting.is_empty() {
        return Ok(None);
    }
    let path = shortest_path(space, space.initial(), space.reachable(), &faulting)?;
    let picks = space.faulty_picks(path.end())?;
    let confirmed = path.replayed(space)?.and_then(|mut trace| {
        let round = model.complete_round(trace.last_state(), picks, None)?;
        let Err(Refusal::Fault(fault)) = model.successor(trace.last_state(), &round) else { return None };
        trace.ending = Ending::Fault(round, fault);
        Some(error(&model.faults[fault], trace, "In the round after"))
    });
    Ok(Some(confirmed.unwrap_or_else(internal_error)))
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
    let changing = space.pre(reachable, &Via::Changing(model.variables_of(|owner| owner != ENVIRONMENT)), reachable)?;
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

fn error(fault: &Fault, trace: Trace, when: &str) -> Answer {
    let caption = format!("{when} step {}: {}.", trace.rounds.len(), fault.message);
    with_run(Verdict::Error(Diagnostic::error(fault.origin.clone(), &fault.message)), trace, caption)
}

fn with_run(verdict: Verdict, trace: Trace, caption: String) -> Answer {
    Answer {
        evidence: Some(Evidence { runs: vec![Run { trace, caption, lookalike: None, withheld: Vec::new() }] }),
        ..verdict.into()
    }
}
