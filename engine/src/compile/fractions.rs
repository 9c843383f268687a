//! The arithmetic of probabilities, in which division is exact.

use num_rational::Ratio;

use super::Checked;
use super::context::Context;
use super::types::{Type, ZERO};
use crate::diagnostic::Span;
use crate::model::Arithmetic::{Add, Multiply, Subtract};
use crate::model::{Chance, ExprId};
use crate::syntax::{Kind, Node, Operator};

const ONE: ExprId = ExprId::TRUE;

impl Context<'_, '_> {
    pub fn fraction(&mut self, node: &Node) -> Checked<Chance> {
        match &node.kind {
            Kind::Decimal(digits, scale) => Ok(self.reduced(Ratio::new(*digits, *scale))),
            Kind::Negate(operand) => {
                let operand = self.fraction(operand)?;
                self.combine(Operator::Subtract, whole(ZERO), operand, &node.span)
            }
            Kind::Chain(first, rest) if rest.iter().all(|(operator, _)| *operator != Operator::Remainder) => {
                let start = self.fraction(first)?;
                rest.iter().try_fold(start, |left, (operator, right)| {
                    let (span, right) = (first.span.start..right.span.end, self.fraction(right)?);
                    self.combine(*operator, left, right, &span)
                })
            }
            Kind::Chain(_, rest) if rest.iter().any(|(operator, _)| *operator == Operator::Divide) => {
                let message = "division is exact in a probability, so it cannot be mixed with a remainder";
                Err(self.error(&node.span, message))
            }
            Kind::If(parts) => {
                let (test, then) =
                    self.scoped(|context| (context.proviso(&parts[0], true), context.fraction(&parts[1])));
                let failed = self.exprs().not(test?);
                let otherwise = self.assuming(failed, |context| context.fraction(&parts[2]))?;
                let (then, otherwise, denominator) = self.on_one_denominator(then?, otherwise, &node.span)?;
                Ok(Chance { numerator: self.exprs().if_else(test?, then, otherwise), denominator })
            }
            _ => self.typed(node, Type::Integer).map(whole),
        }
    }

    /// The sum of the fractions whose conditions hold.
    pub fn total(&mut self, terms: &[(ExprId, Chance)], span: &Span) -> Checked<Chance> {
        terms.iter().try_fold(whole(ZERO), |total, &(condition, term)| {
            let numerator = self.exprs().if_else(condition, term.numerator, ZERO);
            let denominator = match self.exprs().as_constant(term.denominator) {
                Some(_) => term.denominator,
                None => self.exprs().if_else(condition, term.denominator, ONE),
            };
            self.combine(Operator::Add, total, Chance { numerator, denominator }, span)
        })
    }

    /// Nothing if the fraction depends on the state, or divides by zero.
    pub fn as_ratio(&mut self, fraction: Chance) -> Option<Ratio<i64>> {
        let denominator = self.exprs().as_constant(fraction.denominator).filter(|denominator| *denominator != 0)?;
        Some(Ratio::new(self.exprs().as_constant(fraction.numerator)?, denominator))
    }

    fn combine(&mut self, operator: Operator, left: Chance, right: Chance, span: &Span) -> Checked<Chance> {
        let result = if matches!(operator, Operator::Add | Operator::Subtract) {
            let (left, right, denominator) = self.on_one_denominator(left, right, span)?;
            let how = if operator == Operator::Add { Add } else { Subtract };
            Chance { numerator: self.calculate(how, left, right, span)?, denominator }
        } else {
            let right = if operator == Operator::Divide { self.reciprocal(right, span)? } else { right };
            Chance {
                numerator: self.calculate(Multiply, left.numerator, right.numerator, span)?,
                denominator: self.calculate(Multiply, left.denominator, right.denominator, span)?,
            }
        };
        Ok(self.as_ratio(result).map_or(result, |ratio| self.reduced(ratio)))
    }

    /// The denominator stays positive even where the division is a fault.
    fn reciprocal(&mut self, fraction: Chance, span: &Span) -> Checked<Chance> {
        let is_zero = self.exprs().equal_to(fraction.numerator, 0);
        self.fault(is_zero, span, |_| "divides by zero".to_owned())?;
        let is_negative = self.exprs().less(fraction.numerator, ZERO);
        let minus_one = self.exprs().constant(-1);
        let sign = self.exprs().if_else(is_negative, minus_one, ONE);
        let size = self.calculate(Multiply, fraction.numerator, sign, span)?;
        let numerator = self.calculate(Multiply, fraction.denominator, sign, span)?;
        Ok(Chance { numerator, denominator: self.exprs().if_else(is_zero, ONE, size) })
    }

    /// Both numerators, then the denominator.
    fn on_one_denominator(&mut self, left: Chance, right: Chance, span: &Span) -> Checked<(ExprId, ExprId, ExprId)> {
        if left.denominator == right.denominator {
            return Ok((left.numerator, right.numerator, left.denominator));
        }
        let quotient = Chance { numerator: left.denominator, denominator: right.denominator };
        let factors = self.as_ratio(quotient).map_or(quotient, |ratio| self.reduced(ratio));
        Ok((
            self.calculate(Multiply, left.numerator, factors.denominator, span)?,
            self.calculate(Multiply, right.numerator, factors.numerator, span)?,
            self.calculate(Multiply, left.denominator, factors.denominator, span)?,
        ))
    }

    fn reduced(&mut self, ratio: Ratio<i64>) -> Chance {
        Chance { numerator: self.exprs().constant(*ratio.numer()), denominator: self.exprs().constant(*ratio.denom()) }
    }
}

fn whole(numerator: ExprId) -> Chance {
    Chance { numerator, denominator: ONE }
}
