//! What a check finds without being given a formula: model faults and deadlocks.

use super::job::{internal_error, replay_failure, without_run};
use super::{Answer, Evidence, Run, Verdict};
use crate::control::{Stoppable, Stopped};
use crate::diagnostic::{Diagnostic, Place};
use crate::logic::shortest_path;
use crate::model::{ENVIRONMENT, Fault, Property};
use crate::space::{Space, StateSet, Via};
use crate::step::{Ending, Refusal, Round, Trace};

/// A reachable model fault, or an agent that config-settings leave nothing to do. That would end runs
/// early, and so make liveness hold for no good reason.
pub struct Flaw<Set> {
    /// For some of the states, and maybe not the nearest.
    pub diagnostic: Diagnostic,
    states: Set,
    is_in_round: bool,
}

impl<Set: StateSet> Flaw<Set> {
    pub fn find(space: &impl Space<Set = Set>) -> Stoppable<Option<Self>> {
        let (model, states) = (space.model(), space.faulting()?);
        if !states.is_empty() {
            let diagnostic = match refusal(space, &space.least(&states)?)? {
                Some((_, Refusal::Fault(fault))) => error(&model.faults[fault]),
                _ => replay_failure(),
            };
            return Ok(Some(Self { diagnostic, states, is_in_round: true }));
        }
        for (id, agent) in model.agents.iter_enumerated() {
            let states = space.stranding(id)?;
            if !states.is_empty() {
                let message = format!("{} is left without a legal action by its config-settings", agent.name);
                return Ok(Some(Self {
                    diagnostic: Diagnostic::error(Place::Whole, message),
                    states,
                    is_in_round: false,
                }));
            }
        }
        Ok(None)
    }

    /// The error that it makes of every answer, with a shortest run.
    pub fn answer(&self, space: &impl Space<Set = Set>) -> Stoppable<Answer> {
        if !self.is_in_round {
            return error_in(space, &self.states, self.diagnostic.clone());
        }
        match trace_to_refusal(space, &self.states) {
            Ok(Some((mut trace, round, Refusal::Fault(id)))) => {
                let fault = &space.model().faults[id];
                trace.ending = Ending::Fault(round, id);
                let caption = format!("In the round after step {}: {}.", trace.rounds.len(), fault.message);
                Ok(with_run(Verdict::Error(error(fault)), trace, caption))
            }
            Ok(_) => Ok(internal_error()),
            Err(stopped) => without_run(Verdict::Error(self.diagnostic.clone()), stopped),
        }
    }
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
            return error_in(space, &states, error(fault)).map(Some);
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

fn error_in<S: Space>(space: &S, states: &S::Set, diagnostic: Diagnostic) -> Stoppable<Answer> {
    let caption = |trace: &Trace| format!("At step {}: {}.", trace.rounds.len(), diagnostic.message);
    shown(space, states, Verdict::Error(diagnostic.clone()), caption)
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

fn error(fault: &Fault) -> Diagnostic {
    Diagnostic::error(fault.origin.clone(), &fault.message)
}

fn with_run(verdict: Verdict, trace: Trace, caption: String) -> Answer {
    Answer { evidence: Some(Evidence::of(Run::new(trace, caption))), ..verdict.into() }
}
