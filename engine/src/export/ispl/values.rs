//! Sets of whole numbers.

use crate::model::Bounds;

/// Inclusive ranges, in order, with gaps between them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Values(Vec<(i64, i64)>);

impl Values {
    pub fn between(low: i64, high: i64) -> Self {
        Self(Vec::from_iter((low <= high).then_some((low, high))))
    }

    pub fn only(value: i64) -> Self {
        Self::between(value, value)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, value: i64) -> bool {
        self.0.iter().any(|(low, high)| (*low..=*high).contains(&value))
    }

    pub fn ranges(&self) -> &[(i64, i64)] {
        &self.0
    }

    pub fn iter(&self) -> impl Iterator<Item = i64> {
        self.0.iter().flat_map(|(low, high)| *low..=*high)
    }

    pub fn count(&self) -> u64 {
        self.0.iter().map(|(low, high)| high.abs_diff(*low) + 1).sum()
    }

    pub fn complement(&self) -> Self {
        let (mut gaps, mut start) = (Vec::new(), Some(i64::MIN));
        for (low, high) in &self.0 {
            gaps.extend(start.filter(|start| start < low).map(|start| (start, low - 1)));
            start = high.checked_add(1);
        }
        gaps.extend(start.map(|start| (start, i64::MAX)));
        Self(gaps)
    }

    pub fn intersect(&self, other: &Self) -> Self {
        let (mut common, mut left, mut right) = (Vec::new(), 0, 0);
        while let (Some(first), Some(second)) = (self.0.get(left), other.0.get(right)) {
            common.extend(Self::between(first.0.max(second.0), first.1.min(second.1)).0);
            *(if first.1 < second.1 { &mut left } else { &mut right }) += 1;
        }
        Self(common)
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.intersect(&other.complement())
    }
}

impl From<Bounds> for Values {
    fn from(bounds: Bounds) -> Self {
        Self::between(bounds.low, bounds.high)
    }
}

/// The values must come in ascending order.
impl FromIterator<i64> for Values {
    fn from_iter<I: IntoIterator<Item = i64>>(values: I) -> Self {
        let mut ranges: Vec<(i64, i64)> = Vec::new();
        for value in values {
            match ranges.last_mut() {
                Some((_, high)) if *high + 1 == value => *high = value,
                _ => ranges.push((value, value)),
            }
        }
        Self(ranges)
    }
}
