//! Evaluates expressions on one state and many rounds from it.
//!
//! Before the picks are known, each expression is evaluated as far as the state decides it. That
//! is remembered, so a round only pays for what really depends on it.

use index_vec::{IndexVec, index_vec};

use super::shortlist::Shortlist;
use super::states::Packing;
use crate::model::{AgentId, Expr, ExprId, Model, MoveId, Timing, VarId};
use crate::step::Round;

/// Stands for a value that depends on the round. Real values stay within a smaller range.
pub const OPEN: i64 = i64::MIN;

pub struct Evaluator<'a> {
    model: &'a Model,
    packing: &'a Packing,
    pub state: Vec<u64>,
    pub legal: IndexVec<AgentId, Vec<MoveId>>,
    pub round: Round,
    /// What the state decides, valid where the stamp is the current one.
    decided: IndexVec<ExprId, (u64, i64)>,
    stamp: u64,
    /// What the round decides, likewise.
    completed: IndexVec<ExprId, (u64, i64)>,
    round_stamp: u64,
}

impl<'a> Evaluator<'a> {
    pub fn new(model: &'a Model, packing: &'a Packing) -> Self {
        Self {
            model,
            packing,
            state: vec![0; packing.words],
            legal: index_vec![Vec::new(); model.agents.len()],
            round: Round { picks: index_vec![None; model.agents.len()], fired: index_vec![None; model.updates.len()] },
            decided: index_vec![(0, OPEN); model.exprs.count()],
            stamp: 0,
            completed: index_vec![(0, OPEN); model.exprs.count()],
            round_stamp: 1,
        }
    }

    pub fn enter(&mut self, state: &[u64]) {
        self.state.copy_from_slice(state);
        self.stamp += 1;
    }

    /// Must come before anything that reads the round is evaluated in this state.
    pub fn find_legal_moves(&mut self, shortlists: &[Shortlist]) {
        for (id, agent) in self.model.agents.iter_enumerated() {
            self.legal[id].clear();
            for candidate in shortlists[id.index()].possible(self.packing, &self.state).iter().copied().map(MoveId::new)
            {
                let details = &agent.moves[candidate];
                if self.in_state(details.guard) != 0 && self.in_state(agent.actions[details.action].allowed) != 0 {
                    self.legal[id].push(candidate);
                }
            }
        }
    }

    /// Must follow each change to a part of the round that an expression reads.
    pub fn forget_round(&mut self) {
        self.round_stamp += 1;
    }

    /// The value in every round from this state, or [`OPEN`].
    #[inline]
    pub fn in_state(&mut self, expr: ExprId) -> i64 {
        match self.decided[expr] {
            (stamp, value) if stamp == self.stamp => value,
            _ => self.decide(expr),
        }
    }

    #[inline]
    pub fn variable(&mut self, variable: VarId) -> i64 {
        match self.packing.definition(variable) {
            Some(definition) => self.in_state(definition),
            None => self.packing.get(&self.state, variable),
        }
    }

    #[inline]
    pub fn in_round(&mut self, expr: ExprId) -> i64 {
        match self.in_state(expr) {
            OPEN if self.completed[expr].0 == self.round_stamp => self.completed[expr].1,
            OPEN => self.complete(expr),
            value => value,
        }
    }

    fn decide(&mut self, expr: ExprId) -> i64 {
        let value = match &self.model.exprs[expr] {
            Expr::Picked(agent, picked) => match &self.legal[*agent][..] {
                [only] if only == picked && self.model.timing == Timing::Synchronous => 1,
                legal if legal.binary_search(picked).is_ok() => OPEN,
                _ => 0,
            },
            Expr::Fired(update, rule) if self.in_state(self.model.updates[*update].rules[*rule].when) == 0 => 0,
            Expr::Fired(..) => OPEN,
            other => self.combine(other, Self::in_state),
        };
        self.decided[expr] = (self.stamp, value);
        value
    }

    fn complete(&mut self, expr: ExprId) -> i64 {
        let value = match &self.model.exprs[expr] {
            Expr::Picked(agent, picked) => (self.round.picks[*agent] == Some(*picked)).into(),
            Expr::Fired(update, rule) => (self.round.fired[*update] == Some(*rule)).into(),
            other => self.combine(other, Self::in_round),
        };
        self.completed[expr] = (self.round_stamp, value);
        value
    }

    #[inline(always)]
    fn combine(&mut self, expr: &Expr, value: impl Fn(&mut Self, ExprId) -> i64) -> i64 {
        let mut binary = |left: &ExprId, right: &ExprId, apply: &dyn Fn(i64, i64) -> i64| match (
            value(self, *left),
            value(self, *right),
        ) {
            (OPEN, _) | (_, OPEN) => OPEN,
            (left, right) => apply(left, right),
        };
        match expr {
            Expr::Equal(left, right) => binary(left, right, &|left, right| (left == right).into()),
            Expr::Less(left, right) => binary(left, right, &|left, right| (left < right).into()),
            Expr::Arithmetic(operator, left, right) => binary(left, right, &|left, right| operator.apply(left, right)),
            Expr::Constant(constant) => *constant,
            Expr::Variable(variable) => self.variable(*variable),
            Expr::Picked(..) | Expr::Fired(..) => OPEN,
            Expr::Not(operand) => match value(self, *operand) {
                OPEN => OPEN,
                truth => 1 - truth,
            },
            Expr::And(parts) | Expr::Or(parts) => {
                let decisive = i64::from(matches!(expr, Expr::Or(_)));
                let mut result = 1 - decisive;
                for part in parts {
                    match value(self, *part) {
                        truth if truth == decisive => return decisive,
                        OPEN => result = OPEN,
                        _ => {}
                    }
                }
                result
            }
            Expr::If(condition, then, otherwise) => match value(self, *condition) {
                OPEN => OPEN,
                0 => value(self, *otherwise),
                _ => value(self, *then),
            },
            Expr::Lookup(table, index) => match value(self, *index) {
                OPEN => OPEN,
                index => table.get(index),
            },
        }
    }
}
