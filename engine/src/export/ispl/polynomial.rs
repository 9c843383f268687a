//! The calculations that ISPL can write: sums of products of integer variables.

use std::collections::BTreeMap;

use crate::model::VarId;

/// The coefficient of each product of variables. None is 0, and one that overflows saturates.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Polynomial(BTreeMap<Vec<VarId>, i64>);

impl Polynomial {
    pub fn number(value: i64) -> Self {
        Self::from_iter([(Vec::new(), value)])
    }

    pub fn variable(variable: VarId) -> Self {
        Self::from_iter([(vec![variable], 1)])
    }

    pub fn terms(&self) -> impl Iterator<Item = (&[VarId], i64)> + Clone {
        self.0.iter().map(|(factors, coefficient)| (&factors[..], *coefficient))
    }

    pub fn variables(&self) -> impl Iterator<Item = VarId> {
        self.0.keys().flatten().copied()
    }

    /// The term without variables.
    pub fn offset(&self) -> i64 {
        self.0.get(&[][..]).copied().unwrap_or(0)
    }

    pub fn as_number(&self) -> Option<i64> {
        self.variables().next().is_none().then(|| self.offset())
    }

    /// The variable and its sign, if this is one variable, or its negative, plus a number.
    pub fn as_shifted(&self) -> Option<(VarId, i64)> {
        match self.terms().filter(|(factors, _)| !factors.is_empty()).collect::<Vec<_>>()[..] {
            [(&[variable], sign @ (1 | -1))] => Some((variable, sign)),
            _ => None,
        }
    }

    pub fn plus(&self, other: &Self) -> Self {
        self.0.clone().into_iter().chain(other.0.clone()).collect()
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.plus(&other.times(&Self::number(-1)))
    }

    pub fn times(&self, other: &Self) -> Self {
        let products = self.terms().flat_map(|(left, first)| {
            other.terms().map(move |(right, second)| {
                let mut factors = [left, right].concat();
                factors.sort_unstable();
                (factors, first.saturating_mul(second))
            })
        });
        products.collect()
    }
}

impl FromIterator<(Vec<VarId>, i64)> for Polynomial {
    fn from_iter<I: IntoIterator<Item = (Vec<VarId>, i64)>>(terms: I) -> Self {
        let mut sum = BTreeMap::new();
        for (factors, coefficient) in terms {
            let total: &mut i64 = sum.entry(factors).or_default();
            *total = total.saturating_add(coefficient);
        }
        sum.retain(|_, coefficient| *coefficient != 0);
        Self(sum)
    }
}
