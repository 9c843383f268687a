//! The value of an expression in one state and round.

use rustc_hash::FxHashMap;

use super::Round;
use crate::model::{Expr, ExprId, Exprs, State};

/// Walks an expression as a tree, which is fastest. A walk that grows longer than there are expressions
/// is meeting shared parts again and again, so from then on it remembers their values.
pub(super) struct Evaluation<'a> {
    exprs: &'a Exprs,
    state: &'a State,
    round: &'a Round,
    steps_left: usize,
    known: FxHashMap<ExprId, i64>,
}

impl<'a> Evaluation<'a> {
    pub fn new(exprs: &'a Exprs, state: &'a State, round: &'a Round) -> Self {
        Self { exprs, state, round, steps_left: exprs.count(), known: FxHashMap::default() }
    }

    pub fn value(&mut self, expr: ExprId) -> i64 {
        if self.steps_left > 0 {
            self.steps_left -= 1;
            return self.calculate(expr);
        }
        let value = self.known.get(&expr).copied().unwrap_or_else(|| self.calculate(expr));
        self.known.insert(expr, value);
        value
    }

    fn calculate(&mut self, expr: ExprId) -> i64 {
        let Self { exprs, state, round, .. } = *self;
        let mut value = |operand: &ExprId| self.value(*operand);
        match &exprs[expr] {
            Expr::Constant(constant) => *constant,
            Expr::Variable(variable) => state[*variable],
            Expr::Picked(agent, picked) => (round.picks.get(*agent) == Some(&Some(*picked))).into(),
            Expr::Fired(update, rule) => (round.fired.get(*update) == Some(&Some(*rule))).into(),
            Expr::Not(operand) => (value(operand) == 0).into(),
            Expr::And(parts) => parts.iter().all(|part| value(part) != 0).into(),
            Expr::Or(parts) => parts.iter().any(|part| value(part) != 0).into(),
            Expr::Equal(left, right) => (value(left) == value(right)).into(),
            Expr::Less(left, right) => (value(left) < value(right)).into(),
            Expr::Arithmetic(operator, left, right) => operator.apply(value(left), value(right)),
            Expr::If(condition, then, otherwise) => {
                let taken = if value(condition) != 0 { then } else { otherwise };
                value(taken)
            }
            Expr::Lookup(table, index) => table.get(value(index)),
        }
    }
}
