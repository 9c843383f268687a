//! Why a boolean combination has its value: the operands that give it that value.

use super::Logic;
use crate::control::Stoppable;
use crate::model::Formula;
use crate::space::{Space, StateSet};

/// That a formula has a truth value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Claim<'f> {
    pub formula: &'f Formula,
    pub value: bool,
}

/// Claims that are all right in some states, and there imply another claim.
pub(crate) type Reason<'f, Set> = (Vec<Claim<'f>>, Set);

impl<'f> Claim<'f> {
    pub fn new(formula: &'f Formula, value: bool) -> Self {
        Self { formula, value }
    }

    pub fn opposite(self) -> Self {
        Self { value: !self.value, ..self }
    }

    /// For a boolean combination: the claim is right where all claims of one alternative are.
    pub fn alternatives(self) -> Option<Vec<Vec<Self>>> {
        let alike = |formula| Self::new(formula, self.value);
        Some(match (self.formula, self.value) {
            (Formula::Not(operand), _) => vec![vec![alike(operand).opposite()]],
            (Formula::And(parts), true) | (Formula::Or(parts), false) => vec![parts.iter().map(alike).collect()],
            (Formula::And(parts), false) | (Formula::Or(parts), true) => {
                parts.iter().map(|part| vec![alike(part)]).collect()
            }
            (Formula::Implies(left, right), true) => vec![vec![alike(left).opposite()], vec![alike(right)]],
            (Formula::Implies(left, right), false) => vec![vec![alike(left).opposite(), alike(right)]],
            (Formula::Iff(left, right), _) => {
                vec![vec![Self::new(left, true), alike(right)], vec![Self::new(left, false), alike(right).opposite()]]
            }
            _ => return None,
        })
    }
}

impl<'s, S: Space> Logic<'s, S> {
    /// Splits states in which some alternative is right among the alternatives, simple ones first.
    pub fn reasons(
        &self,
        mut alternatives: Vec<Vec<Claim<'s>>>,
        states: &S::Set,
    ) -> Stoppable<Vec<Reason<'s, S::Set>>> {
        alternatives.sort_by_cached_key(|claims| !claims.iter().all(|claim| claim.formula.is_plain()));
        let (mut reasons, mut left) = (Vec::new(), states.clone());
        for claims in alternatives {
            if left.is_empty() {
                break;
            }
            let share = self.narrowed(&left, &claims)?;
            if !share.is_empty() {
                left = left.minus(&share)?;
                reasons.push((claims, share));
            }
        }
        Ok(reasons)
    }
}
