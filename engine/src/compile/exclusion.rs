//! A quick test that conditions cannot hold together. It may miss that they cannot.

use crate::model::{Bounds, Expr, ExprId, Exprs};

/// Every pair is compared, so among more conditions than this the test is not tried.
const MAX_CONDITIONS: usize = 32;
const MAX_CONJUNCTS: usize = 16;

/// For each condition, whether it is known to hold only where none of the others does.
pub(super) fn stands_alone(exprs: &Exprs, conditions: &[ExprId]) -> Vec<bool> {
    if conditions.len() == 1 || conditions.len() > MAX_CONDITIONS {
        return vec![conditions.len() == 1; conditions.len()];
    }
    let facts: Vec<_> = conditions.iter().map(|condition| consequences(exprs, *condition)).collect();
    let exclude = |a: usize, b: usize| {
        let clash = |(expr, first): &(ExprId, Bounds)| {
            facts[b].iter().any(|(other, second)| expr == other && (first.high < second.low || second.high < first.low))
        };
        conditions[a] == ExprId::FALSE || conditions[b] == ExprId::FALSE || facts[a].iter().any(clash)
    };
    (0..facts.len()).map(|a| (0..facts.len()).all(|b| a == b || exclude(a, b))).collect()
}

/// Ranges that expressions are in wherever the condition holds.
fn consequences(exprs: &Exprs, condition: ExprId) -> Vec<(ExprId, Bounds)> {
    let mut facts = vec![(condition, Bounds::exactly(1))];
    for conjunct in exprs.conjuncts(condition).into_iter().take(MAX_CONJUNCTS) {
        let (test, holds) = if let Expr::Not(test) = exprs[conjunct] { (test, false) } else { (conjunct, true) };
        facts.push((test, Bounds::exactly(holds.into())));
        facts.extend(range_from(exprs, test, holds));
    }
    facts
}

fn range_from(exprs: &Exprs, test: ExprId, holds: bool) -> Option<(ExprId, Bounds)> {
    let split = |first_above: i64, is_below: bool| match is_below {
        true => Bounds { low: i64::MIN, high: first_above - 1 },
        false => Bounds { low: first_above, high: i64::MAX },
    };
    match exprs[test] {
        Expr::Equal(left, right) if holds => Some((left, Bounds::exactly(exprs.as_constant(right)?))),
        Expr::Less(left, right) => match exprs.as_constant(right) {
            Some(limit) => Some((left, split(limit, holds))),
            None => Some((right, split(exprs.as_constant(left)? + 1, !holds))),
        },
        _ => None,
    }
}
