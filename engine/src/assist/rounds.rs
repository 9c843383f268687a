//! Turns a condition on a round into the condition on a state that some legal round meets it.
//!
//! The agents' picks are eliminated one agent at a time, by trying each move. Equal expressions are
//! stored once, so the cases that leave the same remainder are worked out once.

use rustc_hash::FxHashMap;

use crate::model::{AgentId, Expr, ExprId, Exprs, Model, MoveId, Timing};

/// How many parts may be rewritten for one condition. Past that it counts as possible.
const MAX_STEPS: usize = 100_000;
/// Each agent is a level of recursion.
const MAX_AGENTS: usize = 64;

pub(super) struct Possibility<'a> {
    model: &'a Model,
    exprs: &'a mut Exprs,
    known: FxHashMap<ExprId, ExprId>,
    steps: usize,
}

impl<'a> Possibility<'a> {
    /// The expressions start as a copy of the model's.
    pub fn new(model: &'a Model, exprs: &'a mut Exprs) -> Self {
        Self { model, exprs, known: FxHashMap::default(), steps: 0 }
    }

    /// For a condition that holds only where `actor` takes part. Where working it out would take too
    /// long, the result holds in more states than it should, never in fewer.
    pub fn of(&mut self, condition: ExprId, actor: AgentId) -> ExprId {
        self.steps = 0;
        if self.exprs.reads([condition]).picks.len() > MAX_AGENTS {
            return ExprId::TRUE;
        }
        self.eliminate(condition, actor).unwrap_or(ExprId::TRUE)
    }

    fn eliminate(&mut self, condition: ExprId, agent: AgentId) -> Option<ExprId> {
        let moves = &self.model.agents[agent].moves;
        let mut cases = Vec::new();
        for picked in self.telling_moves(condition, agent) {
            let remainder = self.assuming(condition, (agent, picked), &mut FxHashMap::default())?;
            let legal = [moves[picked].guard, self.model.agents[agent].action_of(picked).allowed];
            let possible = self.eliminate_all(remainder)?;
            cases.push(self.exprs.and(legal.into_iter().chain([possible])));
        }
        Some(self.exprs.or(cases))
    }

    fn eliminate_all(&mut self, condition: ExprId) -> Option<ExprId> {
        if let Some(known) = self.known.get(&condition) {
            return Some(*known);
        }
        let next = self.exprs.reads([condition]).picks.first().copied();
        let possible = next.map_or(Some(condition), |agent| self.eliminate(condition, agent))?;
        self.known.insert(condition, possible);
        Some(possible)
    }

    /// The one move that the condition plainly demands, or else all.
    fn telling_moves(&self, condition: ExprId, agent: AgentId) -> Vec<MoveId> {
        let demanded = self.exprs.conjuncts(condition).into_iter().find_map(|part| match self.exprs[part] {
            Expr::Picked(who, picked) if who == agent => Some(picked),
            _ => None,
        });
        demanded.map_or_else(|| self.model.agents[agent].moves.indices().collect(), |picked| vec![picked])
    }

    fn assuming(
        &mut self,
        id: ExprId,
        pick: (AgentId, MoveId),
        done: &mut FxHashMap<ExprId, ExprId>,
    ) -> Option<ExprId> {
        if let Some(result) = done.get(&id) {
            return Some(*result);
        }
        self.steps += 1;
        let expr = self.exprs[id].clone();
        if self.steps > MAX_STEPS {
            return None;
        }
        let parts: Option<Vec<_>> = expr.operands().into_iter().map(|part| self.assuming(part, pick, done)).collect();
        let (parts, exprs) = (parts?, &mut *self.exprs);
        let result = match expr {
            // With interleaved timing, nobody else acts.
            Expr::Picked(who, picked) if who == pick.0 || self.model.timing == Timing::Interleaved => {
                exprs.constant(((who, picked) == pick).into())
            }
            Expr::Fired(..) => return None,
            _ => exprs.with_operands(id, &parts),
        };
        done.insert(id, result);
        Some(result)
    }
}
