//! Proves that a state is at a dead end, without listing joint actions or successors.
//!
//! The agents' variables keep their values, and each of the environment's gets an interval that
//! holds all its future values. If no rule can then change an agent, none ever will. Intervals
//! lose precision, so a deadlock may be missed, but none is ever made up.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use crate::model::{Bounds, ENVIRONMENT, Expr, ExprId, Model, State, Update, VarId};

const MOST_PASSES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Prospect {
    AgentsMayChange,
    OnlyEnvironmentMayChange,
    NothingChanges,
}

struct Estimate<'a> {
    model: &'a Model,
    ranges: &'a IndexVec<VarId, Bounds>,
    known: FxHashMap<ExprId, Bounds>,
}

pub(super) fn prospect(model: &Model, state: &State) -> Prospect {
    let mut ranges: IndexVec<VarId, Bounds> = state.iter().map(|value| Bounds::exactly(*value)).collect();
    for pass in 0..MOST_PASSES {
        let Some(growth) = (Estimate { model, ranges: &ranges, known: FxHashMap::default() }).growth(pass > 0) else {
            break;
        };
        if growth.is_empty() {
            return if pass == 0 { Prospect::NothingChanges } else { Prospect::OnlyEnvironmentMayChange };
        }
        // A counter would take a pass per value, so an interval grows straight to the domain's end.
        for (variable, new) in growth {
            let (range, domain) = (&mut ranges[variable], model.variables[variable].domain.bounds());
            range.low = if new.low < range.low { domain.low } else { range.low };
            range.high = if new.high > range.high { domain.high } else { range.high };
        }
    }
    Prospect::AgentsMayChange
}

impl Estimate<'_> {
    /// The values beyond their ranges that the environment's variables may take, unless an agent's may.
    /// Until some stored variable has grown, the derived ones cannot, and their rules cost the most.
    fn growth(&mut self, has_grown: bool) -> Option<Vec<(VarId, Bounds)>> {
        let (model, mut growth) = (self.model, Vec::new());
        let updates: Vec<&Update> = match has_grown {
            true => model.updates.iter().collect(),
            false => model.stored_updates().map(|(_, update)| update).collect(),
        };
        for rule in updates.into_iter().flat_map(|update| &update.rules) {
            if self.bounds(rule.when).only() == Some(0) {
                continue;
            }
            for &(variable, value) in &rule.assignments {
                let (range, details, new) = (self.ranges[variable], &model.variables[variable], self.bounds(value));
                let domain = details.domain.bounds();
                // A round that leaves the domain has no successor.
                let new = Bounds { low: new.low.max(domain.low), high: new.high.min(domain.high) };
                match new.low <= new.high && range.covers(new) {
                    true => {}
                    false if details.owner == ENVIRONMENT => growth.push((variable, new)),
                    false => return None,
                }
            }
        }
        Some(growth)
    }

    fn bounds(&mut self, id: ExprId) -> Bounds {
        if let Some(known) = self.known.get(&id) {
            return *known;
        }
        let model = self.model;
        let mut if_possible = |conditions: &[ExprId]| {
            let is_possible = conditions.iter().all(|condition| self.bounds(*condition).only() != Some(0));
            Bounds { low: 0, high: is_possible.into() }
        };
        let bounds = match &model.exprs[id] {
            Expr::Picked(agent, picked) => {
                let agent = &model.agents[*agent];
                if_possible(&[agent.moves[*picked].guard, agent.action_of(*picked).allowed])
            }
            Expr::Fired(update, rule) => if_possible(&[model.updates[*update].rules[*rule].when]),
            Expr::Variable(variable) => self.ranges[*variable],
            other => other.bounds(|operand| self.bounds(operand)),
        };
        self.known.insert(id, bounds);
        bounds
    }
}
