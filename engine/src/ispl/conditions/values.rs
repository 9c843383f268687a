//! The two sides of a comparison, and the right side of an assignment.

use super::{Reader, Value, too_large};
use crate::diagnostic::Span;
use crate::ispl::numbers::{self, Fraction};
use crate::ispl::{Checked, error};
use crate::model::ExprId;
use crate::syntax::{Kind, MAX_NESTING, Node, Operator};

/// What one operation on a fraction with a variable denominator counts for, out of
/// [`MAX_NESTING`]. It repeats its operands, so the work of evaluation multiplies.
const VARIABLE_DIVISOR_COST: usize = 32;

impl Reader<'_, '_> {
    pub(super) fn value<'t>(&mut self, node: &Node<'t>) -> Checked<Value<'t>> {
        match &node.kind {
            Kind::Boolean(value) => Ok(Value::Boolean(self.compiler.model.exprs.constant((*value).into()))),
            Kind::Number(value) => Ok(Value::Number(Fraction::whole(self.compiler.model.exprs.constant(*value)))),
            Kind::Complement(operand) => {
                self.boolean(operand).map(|operand| Value::Boolean(self.compiler.model.exprs.not(operand)))
            }
            Kind::Chain(first, rest) => match rest[0].0 {
                Operator::BitAnd | Operator::BitOr | Operator::BitXor => self.logic(first, rest).map(Value::Boolean),
                _ => self.arithmetic(first, rest, &node.span).map(Value::Number),
            },
            _ => match self.named_variable(node)? {
                Some(variable) => Ok(self.read(variable)),
                None => node.as_name().map(Value::Word).ok_or_else(|| error(&node.span, "expected a value")),
            },
        }
    }

    pub fn boolean(&mut self, node: &Node) -> Checked<ExprId> {
        match self.value(node)? {
            Value::Boolean(value) => Ok(value),
            other => Err(self.mismatch(Value::Boolean(ExprId::TRUE), other, node)),
        }
    }

    fn number(&mut self, node: &Node) -> Checked<Fraction> {
        match self.value(node)? {
            Value::Number(value) => Ok(value),
            other => Err(self.mismatch(Value::Number(Fraction::whole(ExprId::TRUE)), other, node)),
        }
    }

    fn logic(&mut self, first: &Node, rest: &[(Operator, Node)]) -> Checked<ExprId> {
        let mut result = self.boolean(first)?;
        for run in rest.chunk_by(|left, right| left.0 == right.0) {
            let (operator, span) = (run[0].0, &run[0].1.span);
            let mut terms = vec![(operator, result)];
            for (_, node) in run {
                terms.push((operator, self.boolean(node)?));
            }
            self.stack((run.len() < rest.len()).into(), span)?;
            let exprs = &mut self.compiler.model.exprs;
            result = match operator {
                Operator::BitAnd => exprs.and(terms.into_iter().map(|(_, term)| term)),
                Operator::BitOr => exprs.or(terms.into_iter().map(|(_, term)| term)),
                _ => numbers::balanced(&terms, exprs).ok_or_else(|| too_large(span))?,
            };
        }
        Ok(result)
    }

    fn arithmetic(&mut self, first: &Node, rest: &[(Operator, Node)], span: &Span) -> Checked<Fraction> {
        let mut terms = vec![(Operator::Add, self.number(first)?)];
        for (operator, node) in rest {
            terms.push((*operator, self.number(node)?));
        }
        let whole = |&(operator, term): &(_, Fraction)| {
            Some((operator, term.as_whole().filter(|_| operator != Operator::Divide)?))
        };
        if let Some(terms) = terms.iter().map(whole).collect::<Option<Vec<_>>>() {
            let result = numbers::balanced(&terms, &mut self.compiler.model.exprs);
            return result.map(Fraction::whole).ok_or_else(|| too_large(span));
        }
        terms[1..].iter().try_fold(terms[0].1, |left, &(operator, right)| {
            let exprs = &mut self.compiler.model.exprs;
            let result = left.apply(operator, right, exprs).ok_or_else(|| too_large(span))?;
            let is_dear = [left, right, result].iter().any(|value| value.has_variable_denominator(exprs));
            self.stack(if is_dear { VARIABLE_DIVISOR_COST } else { 1 }, span).map(|()| result)
        })
    }

    fn stack(&mut self, cost: usize, span: &Span) -> Checked<()> {
        self.stacked += cost;
        if self.stacked > MAX_NESTING {
            return Err(error(span, "this calculation has too many operations that build on one another"));
        }
        Ok(())
    }
}
