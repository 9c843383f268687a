//! How many states a counted one stands for.

use std::ops::RangeInclusive;

use num_bigint::BigUint;

use super::symmetry::Symmetry;
use crate::space::Packing;

/// The size is a multinomial for each class. Each is derived from the one before, because states that are listed in
/// a row mostly differ in a few agents, while starting afresh takes a long multiplication for every agent.
pub struct Orbits<'a> {
    symmetry: &'a Symmetry,
    packing: &'a Packing,
    /// For each class, how many agents shared each local state last time, largest group first.
    groups: Vec<Vec<usize>>,
    size: BigUint,
    codes: Vec<(u64, usize)>,
}

impl<'a> Orbits<'a> {
    pub fn new(symmetry: &'a Symmetry, packing: &'a Packing) -> Self {
        let groups = symmetry.classes.iter().map(|class| vec![class.agents.len()]).collect();
        Self { symmetry, packing, groups, size: 1u8.into(), codes: Vec::new() }
    }

    /// The state is a sorted one.
    pub fn size(&mut self, state: &[u64]) -> &BigUint {
        for (class, old) in self.symmetry.classes.iter().zip(&mut self.groups) {
            class.codes(self.packing, state, &mut self.codes);
            let mut new = Vec::from_iter(self.codes.chunk_by(|a, b| a.0 == b.0).map(<[_]>::len));
            new.sort_unstable_by(|a, b| b.cmp(a));
            // Each step moves one agent to another group, so its result is a multinomial and the division is exact.
            for (left, joined) in surplus(old, &new).flat_map(Iterator::rev).zip(surplus(&new, old).flatten()) {
                self.size *= left;
                self.size /= joined;
            }
            *old = new;
        }
        &self.size
    }
}

/// For each group, the ranks of the agents that its counterpart has no room for.
fn surplus(groups: &[usize], others: &[usize]) -> impl Iterator<Item = RangeInclusive<usize>> {
    groups.iter().zip(others.iter().chain(std::iter::repeat(&0))).map(|(own, other)| other + 1..=*own)
}
