//! Integer arithmetic on vectors of decision diagrams.

use super::kernel::{Bdd, Kernel};
use crate::control::Stoppable;
use crate::model::{Arithmetic, Bounds, Table};

/// The value is `bounds.low` plus the unsigned number in `bits`, lowest bit first.
#[derive(Clone)]
pub struct Word {
    pub bits: Vec<Bdd>,
    pub bounds: Bounds,
}

/// Results are computed modulo a power of two that their known bounds fit, so they are exact.
pub struct Words<'k>(pub &'k Kernel);

impl Word {
    pub fn constant(value: i64) -> Self {
        Self { bits: Vec::new(), bounds: Bounds::exactly(value) }
    }

    pub fn truth(condition: Bdd) -> Self {
        Self { bits: vec![condition], bounds: Bounds::BOOLEAN }
    }
}

impl Words<'_> {
    pub fn equal(&self, left: &Word, right: &Word) -> Stoppable<Bdd> {
        let (left, right) = self.aligned(left, right)?;
        left.iter().zip(&right).try_fold(self.0.constant(true), |rest, (left, right)| left.same_as(right)?.and(&rest))
    }

    pub fn less(&self, left: &Word, right: &Word) -> Stoppable<Bdd> {
        let (left, right) = self.aligned(left, right)?;
        self.unsigned_less(&left, &right)
    }

    /// Where the bits spell a value of the word's bounds.
    pub fn is_in_bounds(&self, word: &Word) -> Stoppable<Bdd> {
        let largest = self.number(word.bounds.high - word.bounds.low, word.bits.len());
        self.unsigned_less(&largest, &word.bits)?.not()
    }

    pub fn if_else(&self, condition: &Bdd, then: &Word, otherwise: &Word) -> Stoppable<Word> {
        let (then_bits, otherwise_bits) = self.aligned(then, otherwise)?;
        Ok(Word { bits: select(condition, &then_bits, &otherwise_bits)?, bounds: then.bounds.hull(otherwise.bounds) })
    }

    pub fn look_up(&self, table: &Table, index: &Word) -> Stoppable<Word> {
        let (values, bounds) = (&table.values()[index.bounds.low as usize..], table.bounds());
        let bit = |bit| self.choose(values, &index.bits, &|value| (i64::from(value) - bounds.low) >> bit & 1 == 1);
        Ok(Word { bits: (0..bounds.bits()).map(bit).collect::<Stoppable<_>>()?, bounds })
    }

    /// Where the value at the position that the bits spell passes a test. Past the end, none does.
    fn choose(&self, values: &[i32], bits: &[Bdd], test: &impl Fn(i32) -> bool) -> Stoppable<Bdd> {
        let Some((highest, lower)) = bits.split_last().filter(|_| !values.is_empty()) else {
            return Ok(self.0.constant(values.first().is_some_and(|value| test(*value))));
        };
        let (low, high) = values.split_at(values.len().min(1 << lower.len()));
        highest.if_else(&self.choose(high, lower, test)?, &self.choose(low, lower, test)?)
    }

    pub fn apply(&self, operator: Arithmetic, left: &Word, right: &Word) -> Stoppable<Word> {
        let bounds = operator.bounds(left.bounds, right.bounds);
        let width = bounds.bits() as usize;
        let bits = match operator {
            Arithmetic::Add => self.add(
                &self.minus(left, bounds.low - right.bounds.low, width)?,
                &self.minus(right, right.bounds.low, width)?,
            )?,
            Arithmetic::Subtract => self.subtract(
                &self.minus(left, bounds.low + right.bounds.low, width)?,
                &self.minus(right, right.bounds.low, width)?,
            )?,
            Arithmetic::Multiply => {
                let product = self.multiply(&self.minus(left, 0, width)?, &self.minus(right, 0, width)?)?;
                self.add(&product, &self.number(-bounds.low, width))?
            }
            Arithmetic::Divide | Arithmetic::Remainder => {
                let mut signed = self.divide(operator, left, right, width)?;
                signed.truncate(width);
                self.add(&signed, &self.number(-bounds.low, width))?
            }
        };
        Ok(Word { bits, bounds })
    }

    /// The quotient or remainder in two's complement, at least `least_width` bits wide.
    fn divide(&self, operator: Arithmetic, left: &Word, right: &Word, least_width: usize) -> Stoppable<Vec<Bdd>> {
        let width = least_width.max(left.bounds.hull(right.bounds).hull(Bounds::exactly(0)).bits() as usize + 2);
        let (left, right, zero) = (self.minus(left, 0, width)?, self.minus(right, 0, width)?, self.number(0, width));
        let negated_if = |sign: &Bdd, bits: &[Bdd]| select(sign, &self.subtract(&zero, bits)?, bits);
        let (left_sign, right_sign) = (&left[width - 1], &right[width - 1]);
        let (dividend, divisor) = (negated_if(left_sign, &left)?, negated_if(right_sign, &right)?);
        let (mut quotient, mut remainder) = (zero.clone(), zero.clone());
        for position in (0..width).rev() {
            remainder.pop();
            remainder.insert(0, dividend[position].clone());
            quotient[position] = self.unsigned_less(&remainder, &divisor)?.not()?;
            remainder = select(&quotient[position], &self.subtract(&remainder, &divisor)?, &remainder)?;
        }
        let signs_differ = left_sign.xor(right_sign)?;
        let rounds_down = signs_differ.and(&self.0.any(remainder.clone())?)?;
        let (truncated, correction) = match operator {
            Arithmetic::Divide => (negated_if(&signs_differ, &quotient)?, self.number(-1, width)),
            _ => (negated_if(left_sign, &remainder)?, right.clone()),
        };
        let floored = select(&rounds_down, &self.add(&truncated, &correction)?, &truncated)?;
        select(&self.0.any(right)?, &floored, &zero)
    }

    fn multiply(&self, left: &[Bdd], right: &[Bdd]) -> Stoppable<Vec<Bdd>> {
        let mut product = self.number(0, left.len());
        for (shift, bit) in right.iter().enumerate() {
            self.0.control().proceed()?;
            let row = left[..left.len() - shift].iter().map(|factor| factor.and(bit)).collect::<Stoppable<Vec<_>>>()?;
            let upper = self.add(&product[shift..], &row)?;
            product.splice(shift.., upper);
        }
        Ok(product)
    }

    /// Both words as unsigned distances from one base.
    fn aligned(&self, left: &Word, right: &Word) -> Stoppable<(Vec<Bdd>, Vec<Bdd>)> {
        let hull = left.bounds.hull(right.bounds);
        let width = hull.bits() as usize;
        Ok((self.minus(left, hull.low, width)?, self.minus(right, hull.low, width)?))
    }

    /// The lowest `width` bits of `word - base`.
    fn minus(&self, word: &Word, base: i64, width: usize) -> Stoppable<Vec<Bdd>> {
        let offset = word.bounds.low - base;
        if word.bits.is_empty() {
            return Ok(self.number(offset, width));
        }
        let mut bits = word.bits.clone();
        bits.resize(width, self.0.constant(false));
        if offset == 0 { Ok(bits) } else { self.add(&bits, &self.number(offset, width)) }
    }

    fn number(&self, value: i64, width: usize) -> Vec<Bdd> {
        (0..width).map(|position| self.0.constant(value >> position.min(63) & 1 == 1)).collect()
    }

    fn subtract(&self, left: &[Bdd], right: &[Bdd]) -> Stoppable<Vec<Bdd>> {
        let inverted = |bits: &[Bdd]| bits.iter().map(Bdd::not).collect::<Stoppable<Vec<_>>>();
        inverted(&self.add(&inverted(left)?, right)?)
    }

    fn add(&self, left: &[Bdd], right: &[Bdd]) -> Stoppable<Vec<Bdd>> {
        let mut carry = self.0.constant(false);
        let add_column = |(left, right): (&Bdd, &Bdd)| {
            let differ = left.xor(right)?;
            let sum = differ.xor(&carry)?;
            carry = differ.if_else(&carry, left)?;
            Ok(sum)
        };
        left.iter().zip(right).map(add_column).collect()
    }

    fn unsigned_less(&self, left: &[Bdd], right: &[Bdd]) -> Stoppable<Bdd> {
        let mut columns = left.iter().zip(right);
        columns.try_fold(self.0.constant(false), |lower, (left, right)| left.xor(right)?.if_else(right, &lower))
    }
}

fn select(condition: &Bdd, then: &[Bdd], otherwise: &[Bdd]) -> Stoppable<Vec<Bdd>> {
    then.iter().zip(otherwise).map(|(then, otherwise)| condition.if_else(then, otherwise)).collect()
}
