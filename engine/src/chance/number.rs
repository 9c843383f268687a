//! The two kinds of number that games are solved in, and intervals of probabilities.

use std::cmp::Ordering;
use std::hash::BuildHasher;

use num_rational::BigRational;
use num_traits::{NumAssignRef, NumRef, Signed, ToPrimitive, Zero};
use rustc_hash::FxBuildHasher;

/// Covers whatever underflow loses.
pub const TINY: f64 = 1e-100;
/// 2^-256. Multiplying by a power of two rounds nothing.
const SCALE: f64 = f64::from_bits((1023 - 256) << 52);

pub trait Number: Clone + PartialOrd + Signed + NumRef + NumAssignRef {
    fn fraction(numerator: i64, denominator: i64) -> Self;
    /// What the simplex method takes for zero.
    fn tolerance() -> Self;
    /// The work of one operation on this number, where a float's is 1.
    fn cost(&self) -> u64;
    /// Equal for equal numbers.
    fn fingerprint(&self) -> u64;
    /// Whether a product of positive numbers is so small that its relative error is unknown.
    fn has_underflowed(&self) -> bool;
    /// The factor that a [`Product`] takes out to stay in range, if these numbers have a range.
    fn scale() -> Option<Self>;
}

/// A product of fractions that is at most 1, and on the way may be far smaller than any float.
#[derive(Clone)]
pub struct Product<N> {
    /// From the scale to 1, unless it is 0.
    rest: N,
    /// How often the scale has been taken out.
    scalings: u32,
}

impl<N: Number> Product<N> {
    pub fn one() -> Self {
        Self { rest: N::one(), scalings: 0 }
    }

    /// The factor is a fraction of two machine integers, so one scaling makes up for it.
    #[inline]
    pub fn multiply(&mut self, factor: &N) {
        self.rest *= factor;
        let Some(scale) = N::scale() else { return };
        if self.rest < scale {
            self.rest /= scale;
            self.scalings += 1;
        } else if self.scalings > 0 && self.rest > N::one() {
            self.rest *= scale;
            self.scalings -= 1;
        }
    }

    /// Only this can underflow, and by far less than [`TINY`].
    #[inline]
    pub fn value(&self) -> N {
        match N::scale() {
            Some(scale) if self.scalings > 0 => self.rest.clone() * num_traits::pow(scale, self.scalings as usize),
            _ => self.rest.clone(),
        }
    }
}

impl Number for f64 {
    fn fraction(numerator: i64, denominator: i64) -> Self {
        numerator as f64 / denominator as f64
    }

    fn tolerance() -> Self {
        1e-12
    }

    fn cost(&self) -> u64 {
        1
    }

    fn fingerprint(&self) -> u64 {
        self.to_bits()
    }

    fn has_underflowed(&self) -> bool {
        *self < 1e-190
    }

    fn scale() -> Option<Self> {
        Some(SCALE)
    }
}

impl Number for BigRational {
    fn fraction(numerator: i64, denominator: i64) -> Self {
        Self::new(numerator.into(), denominator.into())
    }

    fn tolerance() -> Self {
        Self::zero()
    }

    /// Reducing a fraction takes a pass over it for each of its bits.
    fn cost(&self) -> u64 {
        let bits = self.denom().bits().max(self.numer().bits());
        (bits + 32) * (bits / 64 + 8)
    }

    fn fingerprint(&self) -> u64 {
        FxBuildHasher.hash_one((self.numer(), self.denom()))
    }

    fn has_underflowed(&self) -> bool {
        false
    }

    fn scale() -> Option<Self> {
        None
    }
}

/// A bound on the relative error of a result that this many roundings of positive numbers led to.
#[inline]
pub fn slack(roundings: u64) -> f64 {
    // A signed number converts in one instruction.
    (roundings + 2) as i64 as f64 * f64::EPSILON
}

/// Contains a probability.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    pub const ANY: Self = Self { low: 0.0, high: 1.0 };

    pub fn exactly(value: f64) -> Self {
        Self { low: value, high: value }
    }

    pub fn width(self) -> f64 {
        self.high - self.low
    }

    pub fn middle(self) -> f64 {
        self.low.midpoint(self.high)
    }

    pub fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// Contains whatever lies within these errors of the value.
    pub(super) fn around(value: f64, relative: f64, absolute: f64) -> Self {
        let error = value * relative + absolute + TINY;
        Self { low: (value - error).next_down().max(0.0), high: (value + error).next_up().min(1.0) }
    }

    /// The narrowest interval that contains a fraction.
    pub(super) fn of_fraction(fraction: &BigRational) -> Self {
        let near = fraction.to_f64().unwrap_or_default();
        match exact(near).cmp(fraction) {
            Ordering::Less => Self { low: near, high: near.next_up() },
            Ordering::Equal => Self::exactly(near),
            Ordering::Greater => Self { low: near.next_down(), high: near },
        }
    }

    /// Contains the probability of the opposite event.
    pub(super) fn complement(self) -> Self {
        // Where the subtraction rounds, its result is at least a half, so that undoing it is exact.
        let (low, high) = (1.0 - self.high, 1.0 - self.low);
        Self {
            low: if 1.0 - low < self.high { low.next_down() } else { low },
            high: if 1.0 - high > self.low { high.next_up() } else { high },
        }
    }

    /// One number if the interval is narrow enough for so many decimals. Otherwise the ends that say something,
    /// rounded outwards to those decimals, as in "at least 0.25".
    pub fn in_words(self, decimals: u8, show: impl Fn(f64) -> String) -> String {
        let scale = 10f64.powi(decimals.into());
        let rounded = |end: BigRational| end.to_f64().unwrap_or_default() / scale;
        let low = rounded((exact(self.low) * exact(scale)).floor());
        let high = rounded((exact(self.high) * exact(scale)).ceil());
        match (low > 0.0, high < 1.0) {
            _ if self.width() * scale <= 1.0 => show(self.middle()),
            (_, false) => format!("at least {}", show(low)),
            (false, true) => format!("at most {}", show(high)),
            (true, true) => format!("{} to {}", show(low), show(high)),
        }
    }

    /// Both ends in decimal, rounded outwards to the digits that the width makes worth showing.
    pub fn ends(self) -> [String; 2] {
        let digits_for = |size: f64| if size > 0.0 { -size.log10().floor() as i32 } else { 0 };
        let digits = (digits_for(self.width()) + 1).clamp(4, 10 + digits_for(self.high).clamp(0, 10)) as usize;
        let digits = if self.width() == 0.0 { 10 + digits_for(self.high).min(10) as usize } else { digits };
        let scale = BigRational::from_integer(num_traits::pow(10.into(), digits));
        [(exact(self.low) * &scale).floor(), (exact(self.high) * &scale).ceil()].map(|scaled| {
            let text = format!("{:0>width$}", scaled.to_integer(), width = digits + 1);
            let (whole, decimals) = text.split_at(1);
            format!("{whole}.{decimals}").trim_end_matches('0').trim_end_matches('.').to_owned()
        })
    }
}

impl std::fmt::Display for Interval {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.ends() {
            [low, high] if low == high => f.write_str(&low),
            [low, high] => write!(f, "[{low}, {high}]"),
        }
    }
}

/// The fraction that a finite float is.
pub fn exact(float: f64) -> BigRational {
    BigRational::from_float(float).unwrap_or_default()
}
