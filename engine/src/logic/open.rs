//! Rewrites formulas for an environment that may prune its own moves.
//!
//! Most of a formula means the same open or closed. Only what is left goes to the game of
//! [`super::pruning`].

use super::Claim;
use super::tableau::Reading;
use crate::model::{Fairness, Formula, Model, Quantifier, Temporal};

/// The model with each property asking that it hold under every pruning.
pub(crate) fn opened(model: &Model) -> Model {
    let mut opened = model.clone();
    // What is fair would itself depend on the pruning.
    let has_modal_fairness =
        model.fairness.iter().any(|fairness| matches!(fairness, Fairness::Recurring(formula) if !formula.is_plain()));
    for formula in opened.properties.iter_mut().flat_map(|property| &mut property.formula) {
        open_knowledge(formula);
        make_robust(formula);
        if has_modal_fairness {
            *formula = Formula::Unsupported(
                "an open environment needs fairness conditions without modal operators".to_owned(),
            );
        }
    }
    let mut formulas = opened.properties.iter().flat_map(|property| &property.formula);
    opened.is_open = formulas.any(|formula| formula.contains(&|part| matches!(part, Formula::Robust(_))));
    opened
}

/// An agent knows only what holds under every pruning, so its knowledge is a property of states.
fn open_knowledge(formula: &mut Formula) {
    let is_about_states = matches!(formula, Formula::Knows(..) | Formula::Obliged { .. });
    for operand in formula.operands_mut() {
        open_knowledge(operand);
        if is_about_states {
            make_robust(operand);
        }
    }
}

/// The environment may prune differently after each history, so "under every pruning" moves in
/// through conjunctions, through `AX` and `AG`, and past alternatives that depend on the state alone.
fn make_robust(formula: &mut Formula) {
    if is_universal(Claim::new(formula, true)) {
        return;
    }
    let moves_in = match &*formula {
        Formula::And(_) => true,
        Formula::Or(parts) => parts.iter().filter(|part| depends_on_pruning(part)).count() == 1,
        Formula::Implies(premise, _) => !depends_on_pruning(premise),
        Formula::Branching(Quantifier::All, temporal) => matches!(**temporal, Temporal::Next(_) | Temporal::Always(..)),
        _ => false,
    };
    if moves_in {
        formula.operands_mut().into_iter().for_each(make_robust);
    } else if is_branching_only(formula) {
        *formula = Formula::Robust(Box::new(formula.clone()));
    } else {
        let reason =
            "an open environment is decided for CTL, knowledge and LTL, but not for strategies or the rest of CTL*";
        *formula = Formula::Unsupported(reason.to_owned());
    }
}

/// Whether a claim that is right stays right when moves are taken away.
pub(crate) fn is_universal(claim: Claim) -> bool {
    match (claim.formula, claim.alternatives()) {
        (Formula::Branching(quantifier, _) | Formula::Paths(quantifier, _), _)
            if claim.value != (*quantifier == Quantifier::All) =>
        {
            false
        }
        (Formula::Branching(..) | Formula::Paths(..) | Formula::Linear(_), _) => {
            claim.formula.operands().into_iter().all(|operand| is_universal(Claim::new(operand, claim.value)))
        }
        (Formula::Strategy(..), _) => false,
        (_, alternatives) => alternatives.into_iter().flatten().flatten().all(is_universal),
    }
}

fn depends_on_pruning(formula: &Formula) -> bool {
    Reading::Branching.takes_apart(formula) || !is_branching_only(formula)
}

fn is_branching_only(formula: &Formula) -> bool {
    match formula {
        Formula::Strategy(..) | Formula::Paths(..) => false,
        Formula::Knows(..) | Formula::Obliged { .. } => true,
        _ => formula.operands().into_iter().all(is_branching_only),
    }
}
