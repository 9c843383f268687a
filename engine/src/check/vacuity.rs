//! Warnings for properties that hold for no good reason.

use crate::budget::takes_remaining;
use crate::control::Stoppable;
use crate::logic::{Claim, Logic};
use crate::model::{Formula, shortened};
use crate::space::{Space, StateSet};

pub fn of_model<S: Space>(logic: &Logic<S>) -> Stoppable<Vec<String>> {
    let initial = logic.space.initial();
    let warning = if initial.is_empty() {
        "no state satisfies the initial condition, so every property holds"
    } else if logic.start()?.is_empty() {
        "no run is fair, so every property holds"
    } else if !initial.lies_in(logic.world())? {
        "some initial states have no fair run, and were not checked"
    } else {
        return Ok(Vec::new());
    };
    Ok(vec![warning.to_owned()])
}

/// Names the premises, of implications that the formula asserts, that are never true.
pub fn of_formula<'s, S: Space>(logic: &Logic<'s, S>, formula: &'s Formula) -> Stoppable<Vec<String>> {
    let model = logic.space.model();
    let mut unreached = Vec::new();
    // Each with whether it is read under an open environment's prunings, and not in the model as it is.
    let mut pending = vec![(Claim::new(formula, true), false)];
    while let Some((claim, is_pruned)) = pending.pop() {
        // A premise such as `i != j` is false on purpose for some agents.
        let is_constant = |formula: &Formula| matches!(formula, Formula::Atom(condition, _) if model.exprs.as_constant(*condition).is_some());
        let is_linear = |formula: &Formula| matches!(formula, Formula::Linear(_));
        let has_states = |premise: &Formula| {
            premise.is_plain() || !(is_pruned || premise.contains(&is_linear) || takes_remaining(premise))
        };
        let parts = match (claim.formula, claim.alternatives()) {
            (Formula::Implies(premise, _), _)
                if claim.value && has_states(premise) && logic.states(premise)?.is_empty() =>
            {
                unreached.extend((!premise.contains(&is_constant)).then(|| model.describe(premise)));
                continue;
            }
            (Formula::Iff(..), _) => continue,
            (_, Some(alternatives)) => Vec::from_iter(alternatives.into_iter().flatten()),
            (formula, None) => formula.operands().into_iter().map(|operand| Claim::new(operand, claim.value)).collect(),
        };
        let is_pruned = is_pruned || matches!(claim.formula, Formula::Robust(_));
        pending.extend(parts.into_iter().rev().map(|part| (part, is_pruned)));
    }
    let premises = shortened(unreached.into_iter(), "; ");
    Ok(Vec::from_iter(
        (!premises.is_empty())
            .then(|| format!("a premise is never reached, so what follows from it was not tested: {premises}")),
    ))
}
