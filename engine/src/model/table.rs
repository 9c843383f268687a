//! Lists of numbers that expressions look values up in.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

use super::Bounds;

/// Copying, hashing and comparing a table with its copies cost the same whatever its length.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table(Arc<Contents>);

#[derive(Debug, PartialEq, Eq)]
struct Contents {
    digest: u64,
    bounds: Bounds,
    values: Box<[i32]>,
}

impl Table {
    #[inline]
    pub fn get(&self, index: i64) -> i64 {
        self.0.values[index as usize].into()
    }

    pub fn values(&self) -> &[i32] {
        &self.0.values
    }

    pub fn bounds(&self) -> Bounds {
        self.0.bounds
    }
}

/// There must be at least one value.
impl FromIterator<i32> for Table {
    fn from_iter<I: IntoIterator<Item = i32>>(values: I) -> Self {
        let values: Box<[i32]> = values.into_iter().collect();
        let bounds = values.iter().map(|value| Bounds::exactly((*value).into())).reduce(Bounds::hull);
        let bounds = bounds.expect("a table has a value");
        Self(Arc::new(Contents { digest: FxBuildHasher.hash_one(&values), bounds, values }))
    }
}

impl Hash for Table {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.digest.hash(state);
    }
}
