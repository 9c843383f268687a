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

/// Each condition with one bit for each state so far.
pub struct Watch(Vec<(ExprId, Vec<u8>)>);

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
        Self(varying.take(MOST_WATCHED).map(|condition| (condition, Vec::new())).collect())
    }

    /// States must come in order, each with the evaluator in it.
    pub fn record(&mut self, state: Number, evaluator: &mut Evaluator) {
        for (condition, bits) in &mut self.0 {
            bits.resize(state as usize / 8 + 1, 0);
            bits[state as usize / 8] |= u8::from(evaluator.in_state(*condition) != 0) << (state % 8);
        }
    }

    pub fn sets(&self) -> FxHashMap<ExprId, Set> {
        self.0.iter().map(|(condition, bits)| (*condition, Set::from_lsb0_bytes(0, bits))).collect()
    }
}
