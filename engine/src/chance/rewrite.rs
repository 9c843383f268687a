//! New expressions from old ones.

use rustc_hash::FxHashMap;

use crate::model::{Expr, ExprId, Exprs, Formula, Model};

/// Replaces leaves of expressions, and folds what that makes constant.
pub struct Substitution<F> {
    /// The constant that takes a leaf's place, if one does.
    value_of: F,
    done: FxHashMap<ExprId, ExprId>,
}

impl<F: Fn(&Expr) -> Option<i64>> Substitution<F> {
    pub fn new(value_of: F) -> Self {
        Self { value_of, done: FxHashMap::default() }
    }

    pub fn apply(&mut self, exprs: &mut Exprs, id: ExprId) -> ExprId {
        if let Some(done) = self.done.get(&id) {
            return *done;
        }
        let result = match (self.value_of)(&exprs[id]) {
            Some(value) => exprs.constant(value),
            None => {
                let operands: Vec<_> = exprs[id].operands().into_iter().map(|old| self.apply(exprs, old)).collect();
                exprs.with_operands(id, &operands)
            }
        };
        self.done.insert(id, result);
        result
    }
}

/// The condition that a formula is, if it speaks of one state alone.
pub fn condition_of(model: &mut Model, formula: &Formula) -> Option<ExprId> {
    let parts: Vec<ExprId> = match formula {
        Formula::Atom(condition, _) => return Some(*condition),
        Formula::Allowed(agent, action) => return Some(model.agents[*agent].actions[*action].allowed),
        _ if formula.is_boolean() => {
            formula.operands().into_iter().map(|part| condition_of(model, part)).collect::<Option<_>>()?
        }
        _ => return None,
    };
    let exprs = &mut model.exprs;
    Some(match formula {
        Formula::Not(_) => exprs.not(parts[0]),
        Formula::And(_) => exprs.and(parts),
        Formula::Or(_) => exprs.or(parts),
        Formula::Iff(..) => exprs.equal(parts[0], parts[1]),
        _ => {
            let excused = exprs.not(parts[0]);
            exprs.or([excused, parts[1]])
        }
    })
}
