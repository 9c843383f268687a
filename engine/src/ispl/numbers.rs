//! ISPL's arithmetic, in which `/` does not round, as integer expressions.

use crate::model::Arithmetic::{self, Add, Divide, Multiply, Remainder, Subtract};
use crate::model::{Bounds, ExprId, Exprs};
use crate::syntax::{Comparison, Operator};

const ZERO: ExprId = ExprId::FALSE;
const ONE: ExprId = ExprId::TRUE;

/// The denominator is never negative. Where it is 0 the numerator is not, and the value is the
/// infinity of that sign. What has no value, such as 0/0 or the difference of infinities, is 0.
#[derive(Clone, Copy)]
pub(super) struct Fraction {
    numerator: ExprId,
    denominator: ExprId,
}

/// Each operation gives `None` if a result could leave [`Bounds::LIMIT`].
impl Fraction {
    pub fn whole(value: ExprId) -> Self {
        Self { numerator: value, denominator: ONE }
    }

    pub fn as_whole(self) -> Option<ExprId> {
        (self.denominator == ONE).then_some(self.numerator)
    }

    pub fn has_variable_denominator(self, exprs: &Exprs) -> bool {
        exprs.as_constant(self.denominator).is_none()
    }

    pub fn apply(self, operator: Operator, other: Self, exprs: &mut Exprs) -> Option<Self> {
        let (numerator, denominator) = match operator {
            Operator::Multiply => (
                exprs.arithmetic(Multiply, self.numerator, other.numerator)?,
                exprs.arithmetic(Multiply, self.denominator, other.denominator)?,
            ),
            Operator::Divide => {
                let is_negative = exprs.less(other.numerator, ZERO);
                let mut signed = |left, right| {
                    let product = exprs.arithmetic(Multiply, left, right)?;
                    let negated = exprs.arithmetic(Subtract, ZERO, product)?;
                    Some(exprs.if_else(is_negative, negated, product))
                };
                (signed(self.numerator, other.denominator)?, signed(self.denominator, other.numerator)?)
            }
            _ => {
                let (left, right, denominator) = self.over_common_denominator(other, exprs)?;
                let operator = if operator == Operator::Subtract { Subtract } else { Add };
                (exprs.arithmetic(operator, left, right)?, denominator)
            }
        };
        if !exprs.bounds(denominator).contains(0) {
            return Some(Self { numerator, denominator });
        }
        let is_zero = exprs.equal(numerator, ZERO);
        Some(Self { numerator, denominator: exprs.if_else(is_zero, ONE, denominator) })
    }

    pub fn compare(self, how: Comparison, other: Self, exprs: &mut Exprs) -> Option<ExprId> {
        let (left, right, _) = self.over_common_denominator(other, exprs)?;
        Some(how.lower(left, right, exprs))
    }

    /// The value where it is a whole number, and one outside `range` elsewhere.
    pub fn to_integer(self, range: Bounds, exprs: &mut Exprs) -> Option<ExprId> {
        if self.denominator == ONE {
            return Some(self.numerator);
        }
        let remainder = exprs.arithmetic(Remainder, self.numerator, self.denominator)?;
        let is_whole = [exprs.less(ZERO, self.denominator), exprs.equal(remainder, ZERO)];
        let is_whole = exprs.and(is_whole);
        let quotient = exprs.arithmetic(Divide, self.numerator, self.denominator)?;
        let outside = exprs.constant(range.high + 1);
        Some(exprs.if_else(is_whole, quotient, outside))
    }

    /// Both numerators and the denominator. Two infinities keep only their signs.
    fn over_common_denominator(self, other: Self, exprs: &mut Exprs) -> Option<(ExprId, ExprId, ExprId)> {
        if self.denominator == other.denominator && !exprs.bounds(self.denominator).contains(0) {
            return Some((self.numerator, other.numerator, self.denominator));
        }
        let both_infinite = [exprs.equal(self.denominator, ZERO), exprs.equal(other.denominator, ZERO)];
        let both_infinite = exprs.and(both_infinite);
        let mut scaled = |numerator, factor| {
            let (is_negative, minus_one) = (exprs.less(numerator, ZERO), exprs.constant(-1));
            let sign = exprs.if_else(is_negative, minus_one, ONE);
            let product = exprs.arithmetic(Multiply, numerator, factor)?;
            Some(exprs.if_else(both_infinite, sign, product))
        };
        let (left, right) = (scaled(self.numerator, other.denominator)?, scaled(other.numerator, self.denominator)?);
        Some((left, right, exprs.arithmetic(Multiply, self.denominator, other.denominator)?))
    }
}

/// A sum, a product or an exclusive or as a balanced tree, so that its depth stays small. The
/// first term's operator only says whether the terms after it count as added or subtracted.
pub(super) fn balanced(terms: &[(Operator, ExprId)], exprs: &mut Exprs) -> Option<ExprId> {
    if let [(_, only)] = terms {
        return Some(*only);
    }
    let (front, back) = terms.split_at(terms.len().div_ceil(2));
    let (left, right) = (balanced(front, exprs)?, balanced(back, exprs)?);
    let operator: Arithmetic = match (front[0].0, back[0].0) {
        (_, Operator::BitXor) => return Some(Comparison::NotEqual.lower(left, right, exprs)),
        (_, Operator::Multiply) => Multiply,
        (first, second) if first == second => Add,
        _ => Subtract,
    };
    exprs.arithmetic(operator, left, right)
}

/// The entry of a table at `index`, where the first entry is at `first`.
pub(super) fn look_up(index: ExprId, first: i64, table: &[i64], exprs: &mut Exprs) -> ExprId {
    if table.iter().copied().eq(first..first + table.len() as i64) {
        return index;
    }
    if let [only] = table {
        return exprs.constant(*only);
    }
    let (front, back) = table.split_at(table.len() / 2);
    let middle = first + front.len() as i64;
    let (front, back) = (look_up(index, first, front, exprs), look_up(index, middle, back, exprs));
    let middle = exprs.constant(middle);
    let is_in_front = exprs.less(index, middle);
    exprs.if_else(is_in_front, front, back)
}
