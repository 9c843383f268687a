//! Invariants that fail among the states found so far, which needs no finished search.

use super::job::{Finding, without_run};
use super::{Answer, Verdict, evidence};
use crate::control::Stoppable;
use crate::logic::{Claim, Logic};
use crate::model::PropertyId;
use crate::space::{Space, StateSet};

/// `found` holds reachable states. The space takes every state for reachable.
pub fn failure<S: Space>(space: &S, found: &S::Set, id: PropertyId) -> Stoppable<Option<Finding>> {
    let (model, property) = (space.model(), &space.model().properties[id]);
    let Some(formula) = property.formula.as_ref().ok().filter(|_| model.fairness.is_empty()) else { return Ok(None) };
    let (logic, parts) = (Logic::new(space)?, formula.conjuncts());
    for part in &parts {
        let Some(invariant) = part.invariant() else { continue };
        if !invariant.is_plain() || found.lies_in(&logic.states(invariant)?)? {
            continue;
        }
        let evidence = match evidence::explain(&logic, Claim::new(part, false), space.initial().clone()) {
            Ok(evidence) => evidence,
            Err(stopped) => return Ok(Some(Finding::StandIn(id, without_run(Verdict::Fails, stopped)?))),
        };
        // The finished search could still find a fault, or show another part failing.
        let is_final =
            parts.len() == 1 && model.faults.is_empty() && property.faults.is_empty() && !model.has_settings();
        let finding = if is_final { Finding::Answer } else { Finding::StandIn };
        return Ok(evidence.is_some().then(|| finding(id, Answer { evidence, ..Verdict::Fails.into() })));
    }
    Ok(None)
}
