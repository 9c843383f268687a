//! Conditions that are evaluated while states are listed, and not in a pass of their own each.
//!
//! That pays where they share costly parts with the guards, as they do through derived variables.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::evaluate::Evaluator;
use super::set::Set;
use super::states::Number;
use crate::model::{ExprId, Formula, Model};

const MOST_WATCHED: usize = 128;

/// Each condition with the states so far in which it holds.
pub struct Watch(Vec<(ExprId, Set)>);

impl Watch {
    pub fn new(model: &Model) -> Self {
        if model.derived.is_empty() {
            return Self(Vec::new());
        }
        let guards = model.agents.iter().flat_map(|agent| &agent.moves).map(|candidate| candidate.guard);
        let mut conditions: BTreeSet<ExprId> = guards.collect();
        let properties = model.properties.iter().filter(|property| !property.off);
        let mut formulas: Vec<&Formula> = properties.flat_map(|property| &property.formula).collect();
        while let Some(formula) = formulas.pop() {
            formulas.extend(formula.operands());
            if let Formula::Atom(condition, _) = formula {
                conditions.insert(*condition);
            }
        }
        let varying = conditions.into_iter().filter(|condition| model.exprs.as_constant(*condition).is_none());
        Self(varying.take(MOST_WATCHED).map(|condition| (condition, Set::default())).collect())
    }

    /// States must come in order, each with the evaluator in it.
    pub fn record(&mut self, state: Number, evaluator: &mut Evaluator) {
        for (condition, states) in &mut self.0 {
            if evaluator.in_state(*condition) != 0 {
                states.push(state);
            }
        }
    }

    pub fn into_sets(self) -> FxHashMap<ExprId, Set> {
        self.0.into_iter().collect()
    }
}
