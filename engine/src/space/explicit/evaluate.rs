//! Evaluates expressions on one state and many rounds from it.
//!
//! Before the picks are known, each expression is evaluated as far as the state decides it. That
//! is remembered, so a round only pays for what really depends on it, and the next state only for
//! what reads a variable that differs.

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
    /// The state's words, and then a count of the states entered.
    keys: Vec<u64>,
    decided: IndexVec<ExprId, Decided>,
    /// What the round decides, valid where the stamp is the current one.
    completed: IndexVec<ExprId, (u64, i64)>,
    round_stamp: u64,
}

/// What a state decided of an expression. It stands while some bits of one key are the same.
#[derive(Clone, Copy)]
struct Decided {
    key: usize,
    mask: u64,
    bits: u64,
    value: i64,
}

impl Decided {
    const UNSURVEYED: Self = Self { key: 0, mask: 0, bits: 1, value: OPEN };

    fn is_surveyed(&self) -> bool {
        (self.mask, self.bits) != (Self::UNSURVEYED.mask, Self::UNSURVEYED.bits)
    }
}

impl<'a> Evaluator<'a> {
    pub fn new(model: &'a Model, packing: &'a Packing) -> Self {
        Self {
            model,
            packing,
            state: vec![0; packing.words],
            legal: index_vec![Vec::new(); model.agents.len()],
            round: Round { picks: index_vec![None; model.agents.len()], fired: index_vec![None; model.updates.len()] },
            keys: vec![0; packing.words + 1],
            decided: index_vec![Decided::UNSURVEYED; model.exprs.count()],
            completed: index_vec![(0, OPEN); model.exprs.count()],
            round_stamp: 1,
        }
    }

    pub fn enter(&mut self, state: &[u64]) {
        for ((own, key), word) in self.state.iter_mut().zip(&mut self.keys).zip(state) {
            (*own, *key) = (*word, *word);
        }
        self.keys[self.packing.words] += 1;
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
        let known = &self.decided[expr];
        if self.keys[known.key] & known.mask == known.bits { known.value } else { self.decide(expr) }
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

    /// The key and the bits of it that an expression's value follows from. It is the count of states if the
    /// expression reads several words, or the round.
    #[cold]
    fn survey(&mut self, expr: ExprId) -> (usize, u64) {
        if !self.decided[expr].is_surveyed() {
            let whole = (self.packing.words, u64::MAX);
            let join = |(key, mask), (other, more)| match (mask, more) {
                (0, _) => (other, more),
                _ if key == other || more == 0 => (key, mask | more),
                _ => whole,
            };
            let (key, mask) = match &self.model.exprs[expr] {
                Expr::Picked(..) | Expr::Fired(..) => whole,
                Expr::Variable(variable) => match self.packing.definition(*variable) {
                    Some(definition) => self.survey(definition),
                    None => self.packing.bits(*variable),
                },
                other => other.operands().into_iter().map(|operand| self.survey(operand)).fold((0, 0), join),
            };
            // No state may match before one is decided.
            let (key, mask) = if mask == u64::MAX { whole } else { (key, mask) };
            self.decided[expr] = Decided { key, mask, bits: u64::MAX, value: OPEN };
        }
        (self.decided[expr].key, self.decided[expr].mask)
    }

    fn decide(&mut self, expr: ExprId) -> i64 {
        if !self.decided[expr].is_surveyed() {
            self.survey(expr);
        }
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
        let known = &mut self.decided[expr];
        (known.bits, known.value) = (self.keys[known.key] & known.mask, value);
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
        let mut both = |left: &ExprId, right: &ExprId| {
            Some((value(self, *left), value(self, *right))).filter(|(left, right)| *left != OPEN && *right != OPEN)
        };
        match expr {
            Expr::Equal(left, right) => both(left, right).map_or(OPEN, |(left, right)| (left == right).into()),
            Expr::Less(left, right) => both(left, right).map_or(OPEN, |(left, right)| (left < right).into()),
            Expr::Arithmetic(operator, left, right) => {
                both(left, right).map_or(OPEN, |(left, right)| operator.apply(left, right))
            }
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
