//! One amount of a budget: a resource that the coalition pools, or that one member holds.

use crate::model::{AgentId, Amount, Bounds, ExprId, Model, MoveId, ResourceId};

/// A level that stands for any amount, however large. Costs do not change it.
pub const ANY_LEVEL: i64 = i64::MAX;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Account {
    /// Such as `energy` or `Robot[1].energy`.
    pub name: String,
    pub capacity: Option<i64>,
    resource: ResourceId,
    holder: Option<AgentId>,
}

impl Account {
    pub(crate) fn new(model: &Model, amount: &Amount) -> Self {
        let Amount { resource, holder, .. } = *amount;
        Self { name: model.amount_name(amount), capacity: model.resources[resource].capacity, resource, holder }
    }

    /// What the moves of the coalition's members cost together, given the values of expressions in
    /// their state. The error is the member and move with which the sum leaves the range of numbers.
    pub fn cost(
        &self,
        model: &Model,
        moves: impl Iterator<Item = (AgentId, MoveId)>,
        mut value: impl FnMut(ExprId) -> i64,
    ) -> Result<i64, (AgentId, MoveId)> {
        let mut total = None;
        for (agent, picked) in moves.filter(|(agent, _)| self.holder.is_none_or(|holder| holder == *agent)) {
            let entry = model.agents[agent].moves[picked].costs.iter().find(|(resource, _)| *resource == self.resource);
            let own = entry.map_or(0, |(_, cost)| value(*cost));
            let combined = match total {
                None => own,
                Some(total) if model.resources[self.resource].by_maximum => own.max(total),
                Some(total) => own + total,
            };
            total = Some(Some(combined).filter(|sum| Bounds::LIMIT.contains(*sum)).ok_or((agent, picked))?);
        }
        Ok(total.unwrap_or(0))
    }

    /// The level after a cost, unless the cost cannot be paid.
    pub fn after(&self, level: i64, cost: i64) -> Option<i64> {
        let left = if level == ANY_LEVEL { level } else { level.saturating_sub(cost) };
        (left >= 0).then(|| self.filled(left))
    }

    /// As much of an amount as fits.
    pub fn filled(&self, amount: i64) -> i64 {
        self.capacity.map_or(amount, |capacity| amount.min(capacity))
    }
}
