//! Rewrites what a model asks about all agents of a crowd as a question about the set of their actions.

use std::collections::{BTreeMap, BTreeSet};

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use crate::chance::rewrite::Substitution;
use crate::model::{ActionId, AgentId, Expr, ExprId, Exprs, MoveId};

/// Whose picks an expression reads, of the crowd's.
#[derive(Clone, Copy, PartialEq)]
enum Pickers {
    Nobody,
    One(AgentId),
    Several,
}

pub struct Pool<'a> {
    crowd: &'a [AgentId],
    actions: IndexVec<MoveId, ActionId>,
    /// For each action, the condition that it is in the set.
    is_taken: &'a IndexVec<ActionId, ExprId>,
    /// The actions that make a difference to anything.
    pub observed: BTreeSet<ActionId>,
    pooled: FxHashMap<ExprId, ExprId>,
    pickers: FxHashMap<ExprId, Pickers>,
}

impl<'a> Pool<'a> {
    /// The crowd is in order, and has at least two agents.
    pub fn new(
        crowd: &'a [AgentId],
        actions: IndexVec<MoveId, ActionId>,
        is_taken: &'a IndexVec<ActionId, ExprId>,
    ) -> Self {
        let (pooled, pickers) = Default::default();
        Self { crowd, actions, is_taken, observed: BTreeSet::new(), pooled, pickers }
    }

    /// An equal expression, in which each `and` or `or` that asks the same of every agent of the crowd
    /// asks it of every action in the set instead. Other uses of the crowd's picks stay.
    pub fn pooled(&mut self, exprs: &mut Exprs, id: ExprId) -> ExprId {
        if let Some(pooled) = self.pooled.get(&id) {
            return *pooled;
        }
        let mut operands: Vec<ExprId> = exprs[id].operands().into_iter().map(|old| self.pooled(exprs, old)).collect();
        if matches!(exprs[id], Expr::And(_) | Expr::Or(_))
            && let Some(by_action) = self.by_action(exprs, id, &operands)
        {
            operands.retain(|operand| !matches!(self.pickers(exprs, *operand), Pickers::One(_)));
            let is_universal = matches!(exprs[id], Expr::And(_));
            for (action, asked) in by_action {
                let is_left_out = exprs.not(self.is_taken[action]);
                let part = if is_universal {
                    exprs.or([is_left_out, asked])
                } else {
                    exprs.and([self.is_taken[action], asked])
                };
                self.observed.extend(exprs.as_constant(part).is_none().then_some(action));
                operands.push(part);
            }
        }
        let pooled = exprs.with_operands(id, &operands);
        self.pooled.insert(id, pooled);
        pooled
    }

    /// What a junction asks of an agent that takes each action, if it asks that of the whole crowd.
    fn by_action(&mut self, exprs: &mut Exprs, id: ExprId, operands: &[ExprId]) -> Option<BTreeMap<ActionId, ExprId>> {
        let mut by_agent: BTreeMap<AgentId, Vec<ExprId>> = BTreeMap::new();
        for operand in operands {
            if let Pickers::One(agent) = self.pickers(exprs, *operand) {
                by_agent.entry(agent).or_default().push(*operand);
            }
        }
        if by_agent.len() < self.crowd.len() {
            return None;
        }
        let mut by_action = BTreeMap::new();
        for (agent, parts) in by_agent {
            let own = exprs.with_operands(id, &parts);
            for (picked, action) in self.actions.iter_enumerated() {
                let value_of = |leaf: &Expr| match *leaf {
                    Expr::Picked(picker, other) if picker == agent => Some((other == picked).into()),
                    _ => None,
                };
                let asked = Substitution::new(value_of).apply(exprs, own);
                if *by_action.entry(*action).or_insert(asked) != asked {
                    return None;
                }
            }
        }
        Some(by_action)
    }

    fn pickers(&mut self, exprs: &Exprs, id: ExprId) -> Pickers {
        if let Some(known) = self.pickers.get(&id) {
            return *known;
        }
        let own = match exprs[id] {
            Expr::Picked(agent, _) if self.crowd.binary_search(&agent).is_ok() => Pickers::One(agent),
            _ => Pickers::Nobody,
        };
        let all =
            exprs[id].operands().into_iter().fold(own, |all, operand| match (all, self.pickers(exprs, operand)) {
                (Pickers::Nobody, only) | (only, Pickers::Nobody) => only,
                (one, other) if one == other => one,
                _ => Pickers::Several,
            });
        self.pickers.insert(id, all);
        all
    }
}
