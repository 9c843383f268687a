//! The first pass over a formula, which finds its mistakes and the states in which it has no value.
//!
//! A formula's connectives are not expressions, yet `i != none -> x[i]` must be no fault there either.

use super::context::Context;
use super::{Checked, all};
use crate::syntax::{Binder, Kind, Node};

impl Context<'_, '_> {
    pub fn survey(&mut self, node: &Node) -> Checked<()> {
        if is_plain(node) {
            return self.condition(node).map(drop);
        }
        match &node.kind {
            Kind::And(parts) => self.survey_in_turn(parts.iter(), true),
            Kind::Or(parts) => self.survey_in_turn(parts.iter(), false),
            Kind::Implies(premise, conclusion) => self.survey_in_turn([&**premise, conclusion].into_iter(), true),
            Kind::Not(_) | Kind::Iff(..) => self.survey_operands(node),
            Kind::Modal(_) => self.elsewhere(self.is_live(), |context| context.survey_operands(node)),
            Kind::Quantified(quantified) if quantified.binder != Binder::Count => {
                let filter = quantified.filter.as_ref();
                self.expand(&quantified.bindings, filter, &mut |context, _| context.survey(&quantified.body))
            }
            _ if allowed_action(node).is_some() => Ok(()),
            _ => self.condition(node).map(drop),
        }
    }

    fn survey_operands(&mut self, node: &Node) -> Checked<()> {
        all(node.operands().into_iter().map(|operand| self.survey(operand))).map(drop)
    }

    fn survey_in_turn<'n>(&mut self, parts: impl Iterator<Item = &'n Node<'n>>, goes_on: bool) -> Checked<()> {
        self.scoped(|context| {
            let survey =
                |part| if is_plain(part) { context.proviso(part, goes_on).map(drop) } else { context.survey(part) };
            all(parts.map(survey)).map(drop)
        })
    }
}

/// Whether a part of a formula is an ordinary expression.
pub(super) fn is_plain(node: &Node) -> bool {
    !node.contains(&|node| matches!(node.kind, Kind::Modal(_)) || allowed_action(node).is_some())
}

/// The action in `allowed(…)`.
pub(crate) fn allowed_action<'n, 't>(node: &'n Node<'t>) -> Option<&'n Node<'t>> {
    match &node.kind {
        Kind::Call(callee, arguments) if callee.as_name() == Some("allowed") && arguments.len() == 1 => {
            arguments.first()
        }
        _ => None,
    }
}
