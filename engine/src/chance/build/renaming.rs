//! Puts agents in each other's places, and compares the model with the result.

use std::collections::BTreeSet;

use index_vec::IndexVec;

use super::symmetry::Class;
use crate::model::{AgentId, Expr, ExprId, Model, Rule, UpdateId, VarId};

pub type Writers = IndexVec<VarId, Option<UpdateId>>;

/// A map of agents, and of what belongs to them.
pub struct Renaming {
    agents: IndexVec<AgentId, AgentId>,
    variables: IndexVec<VarId, VarId>,
    updates: IndexVec<UpdateId, UpdateId>,
}

impl Renaming {
    /// `place` tells for each position in the class whose place that agent takes.
    pub fn new(model: &Model, writers: &Writers, class: &Class, place: impl Fn(usize) -> usize) -> Self {
        let mut renaming = Self {
            agents: model.agents.indices().collect(),
            variables: model.variables.indices().collect(),
            updates: model.updates.indices().collect(),
        };
        for (at, agent) in class.agents.iter().enumerate() {
            let next = place(at);
            renaming.agents[*agent] = class.agents[next];
            renaming.updates[agent.index()] = UpdateId::new(class.agents[next].index());
            for (old, new) in class.variables[at].iter().zip(&class.variables[next]) {
                renaming.variables[*old] = *new;
                if let (Some(old), Some(new)) = (writers[*old], writers[*new]) {
                    renaming.updates[old] = new;
                }
            }
        }
        renaming
    }

    pub fn leaf(&self, leaf: &Expr) -> Expr {
        match *leaf {
            Expr::Variable(variable) => Expr::Variable(self.variables[variable]),
            Expr::Picked(agent, picked) => Expr::Picked(self.agents[agent], picked),
            Expr::Fired(update, rule) => Expr::Fired(self.updates[update], rule),
            _ => leaf.clone(),
        }
    }

    pub fn keeps_agents(&self, model: &Model, becomes: &mut impl FnMut(ExprId, ExprId) -> bool) -> bool {
        model.agents.iter().zip(&self.agents).all(|(old, new)| {
            let new = &model.agents[*new];
            old.moves.len() == new.moves.len()
                && becomes(old.finished, new.finished)
                && old.moves.indices().all(|id| {
                    becomes(old.moves[id].guard, new.moves[id].guard)
                        && becomes(old.action_of(id).allowed, new.action_of(id).allowed)
                })
        })
    }

    pub fn keeps_updates(&self, model: &Model, becomes: &mut impl FnMut(ExprId, ExprId) -> bool) -> bool {
        // An agent's outcomes are counted along with its picks, so its update must follow it.
        let is_permutation = self.updates.iter().collect::<BTreeSet<_>>().len() == self.updates.len()
            && self.agents.iter().zip(&self.updates).all(|(agent, update)| agent.index() == update.index());
        is_permutation
            && model.updates.iter().zip(&self.updates).all(|(old, new)| {
                let (old, new) = (&old.rules, &model.updates[*new].rules);
                old.len() == new.len() && old.iter().zip(new).all(|(old, new)| self.keeps_rule(old, new, becomes))
            })
    }

    fn keeps_rule(&self, old: &Rule, new: &Rule, becomes: &mut impl FnMut(ExprId, ExprId) -> bool) -> bool {
        let keeps_chance = match (old.chance, new.chance) {
            (Some(old), Some(new)) => {
                becomes(old.numerator, new.numerator) && becomes(old.denominator, new.denominator)
            }
            (old, new) => old == new,
        };
        keeps_chance
            && becomes(old.when, new.when)
            && old.assignments.len() == new.assignments.len()
            && (old.assignments.iter().zip(&new.assignments))
                .all(|(old, new)| self.variables[old.0] == new.0 && becomes(old.1, new.1))
    }
}
