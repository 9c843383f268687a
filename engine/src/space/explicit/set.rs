//! Sets of state numbers. Compressed bitmaps keep the many small sets of a long trace cheap.

use roaring::RoaringBitmap;

use super::states::Number;
use crate::control::Stoppable;
use crate::space::StateSet;

pub type Set = RoaringBitmap;

/// One bit for each state, lowest first.
pub struct Bits(Vec<u8>);

/// Marks on states, for searches. Taking the marked set clears them in time that follows its size.
pub struct Marks {
    bits: Bits,
    marked: Vec<Number>,
}

impl StateSet for Set {
    fn union(&self, other: &Self) -> Stoppable<Self> {
        Ok(self | other)
    }

    fn intersect(&self, other: &Self) -> Stoppable<Self> {
        Ok(self & other)
    }

    fn minus(&self, other: &Self) -> Stoppable<Self> {
        Ok(self - other)
    }

    fn is_empty(&self) -> bool {
        Self::is_empty(self)
    }

    fn meets(&self, other: &Self) -> Stoppable<bool> {
        Ok(!self.is_disjoint(other))
    }
}

/// The states of `set` that pass a test.
pub fn filter(set: &Set, mut test: impl FnMut(Number) -> bool) -> Set {
    Set::from_sorted_iter(set.iter().filter(|state| test(*state))).expect("a set lists its states in order")
}

impl Bits {
    pub fn new(states: Number) -> Self {
        Self(vec![0; states.div_ceil(8) as usize])
    }

    #[inline]
    pub fn has(&self, state: Number) -> bool {
        self.0[state as usize / 8] >> (state % 8) & 1 == 1
    }

    /// Clears the bit, and tells whether it was set.
    #[inline]
    pub fn take(&mut self, state: Number) -> bool {
        let was_set = self.has(state);
        if was_set {
            self.0[state as usize / 8] ^= 1 << (state % 8);
        }
        was_set
    }

    #[inline]
    pub fn insert(&mut self, state: Number) {
        self.0[state as usize / 8] |= 1 << (state % 8);
    }
}

impl Marks {
    pub fn new(states: Number) -> Self {
        Self { bits: Bits::new(states), marked: Vec::new() }
    }

    #[inline]
    pub fn mark(&mut self, state: Number) {
        if !self.bits.has(state) {
            self.bits.insert(state);
            self.marked.push(state);
        }
    }

    /// Lets `visit` mark more states for each marked one, until no state is new.
    pub fn spread(&mut self, mut visit: impl FnMut(Number, &mut Self)) {
        let mut position = 0;
        while let Some(&state) = self.marked.get(position) {
            visit(state, self);
            position += 1;
        }
    }

    pub fn take(&mut self) -> Set {
        let set = if self.marked.len() * 32 > self.bits.0.len() {
            Set::from_lsb0_bytes(0, &self.bits.0)
        } else {
            self.marked.sort_unstable();
            self.marked.iter().collect()
        };
        self.marked.drain(..).for_each(|state| self.bits.0[state as usize / 8] = 0);
        set
    }
}
