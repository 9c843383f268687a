//! Removes from a formula the tests that expanding its quantifiers has decided, such as `i != j`.
//! Left in, they would look like premises that are never reached.

use crate::model::{Budget, ExprId, Formula, Odds, Temporal};

/// The atom for a test that reads nothing.
pub(super) fn truth(value: bool) -> Formula {
    Formula::Atom(if value { ExprId::TRUE } else { ExprId::FALSE }, value.to_string())
}

pub(super) fn simplify(formula: Formula) -> Formula {
    let boxed = |operand: Box<Formula>| Box::new(simplify(*operand));
    match formula {
        Formula::Not(operand) => negate(simplify(*operand)),
        Formula::And(parts) => junction(parts, true, Formula::And),
        Formula::Or(parts) => junction(parts, false, Formula::Or),
        Formula::Implies(premise, conclusion) => match simplify(*premise) {
            premise if let Some(holds) = as_truth(&premise) => {
                if holds {
                    simplify(*conclusion)
                } else {
                    truth(true)
                }
            }
            premise => Formula::Implies(Box::new(premise), boxed(conclusion)),
        },
        Formula::Iff(left, right) => Formula::Iff(boxed(left), boxed(right)),
        Formula::Knows(kind, agents, known) => Formula::Knows(kind, agents, boxed(known)),
        Formula::Obliged { agent, green, formula } => Formula::Obliged { agent, green, formula: boxed(formula) },
        Formula::Paths(quantifier, operand) => Formula::Paths(quantifier, boxed(operand)),
        Formula::Branching(quantifier, goal) => Formula::Branching(quantifier, temporal(*goal)),
        Formula::Strategy(agents, goal) => Formula::Strategy(agents, temporal(*goal)),
        Formula::Budget(budget) => Formula::Budget(Box::new(Budget { goal: temporal(*budget.goal), ..*budget })),
        Formula::Chance(odds) => Formula::Chance(Box::new(Odds { path: simplify(odds.path), ..*odds })),
        Formula::Linear(goal) => Formula::Linear(temporal(*goal)),
        Formula::Atom(..) | Formula::Allowed(..) | Formula::Robust(_) | Formula::Unsupported(_) => formula,
    }
}

fn temporal(goal: Temporal) -> Box<Temporal> {
    Box::new(match goal {
        Temporal::Next(next) => Temporal::Next(simplify(next)),
        Temporal::Eventually(goal, deadline) => Temporal::Eventually(simplify(goal), deadline),
        Temporal::Always(hold, deadline) => Temporal::Always(simplify(hold), deadline),
        Temporal::Until(hold, goal, deadline) => Temporal::Until(simplify(hold), simplify(goal), deadline),
    })
}

fn as_truth(formula: &Formula) -> Option<bool> {
    if let Formula::Atom(_, label) = formula { label.parse().ok() } else { None }
}

fn negate(formula: Formula) -> Formula {
    as_truth(&formula).map_or_else(|| Formula::Not(Box::new(formula)), |holds| truth(!holds))
}

fn junction(parts: Vec<Formula>, neutral: bool, build: fn(Vec<Formula>) -> Formula) -> Formula {
    let mut parts: Vec<Formula> =
        parts.into_iter().map(simplify).filter(|part| as_truth(part) != Some(neutral)).collect();
    match parts.len() {
        _ if parts.iter().any(|part| as_truth(part).is_some()) => truth(!neutral),
        0 => truth(neutral),
        1 => parts.remove(0),
        _ => build(parts),
    }
}
