//! Sets of state numbers.
//!
//! A set lists its non-empty words of 64 states. So the many single states of a long run are
//! cheap, large sets are combined a word at a time, and equal sets are equal lists.

use super::states::Number;
use crate::control::Stoppable;
use crate::space::StateSet;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Set(Vec<Block>);

/// The states from `64 * index` on, lowest bit first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Block {
    index: u32,
    bits: u64,
}

/// One bit for each state, for many tests of membership.
pub struct Bits(Vec<u64>);

/// Marks on states, for searches. Taking the marked set clears them in time that follows its size.
pub struct Marks {
    bits: Bits,
    touched: Vec<u32>,
}

impl Set {
    /// The states whose numbers are below `end`.
    pub(super) fn below(end: Number) -> Self {
        let block = |index| Block { index, bits: u64::MAX >> (64 * (index + 1_u32)).saturating_sub(end) };
        Self((0..end.div_ceil(64)).map(block).collect())
    }

    /// In order.
    pub fn iter(&self) -> impl Iterator<Item = Number> + Clone {
        self.0.iter().flat_map(|block| block.states())
    }

    pub fn len(&self) -> u64 {
        self.0.iter().map(|block| u64::from(block.bits.count_ones())).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, state: Number) -> bool {
        let found = self.0.binary_search_by_key(&(state / 64), |block| block.index);
        found.is_ok_and(|position| self.0[position].bits & bit(state) != 0)
    }

    pub fn is_subset(&self, other: &Self) -> bool {
        self.without(other).is_empty()
    }

    /// Adds a state that is at least as large as all the others.
    #[inline]
    pub(super) fn push(&mut self, state: Number) {
        match self.0.last_mut() {
            Some(last) if last.index == state / 64 => last.bits |= bit(state),
            _ => self.0.push(Block { index: state / 64, bits: bit(state) }),
        }
    }

    /// The states that pass a test, which sees them in order.
    pub(super) fn filter(&self, mut test: impl FnMut(Number) -> bool) -> Self {
        self.narrowed(|block| block.states().fold(0, |bits, state| bits | u64::from(test(state)) << (state % 64)))
    }

    pub(super) fn and(&self, other: &Self) -> Self {
        let (small, large) = by_length(self, other);
        small.beside(large, |own, theirs| own & theirs)
    }

    pub(super) fn without(&self, other: &Self) -> Self {
        self.beside(other, |own, theirs| own & !theirs)
    }

    pub(super) fn or(&self, other: &Self) -> Self {
        let (small, large) = by_length(self, other);
        let (mut joined, mut rest) = (Vec::with_capacity(small.0.len() + large.0.len()), &large.0[..]);
        for block in &small.0 {
            let (before, theirs) = advance(&mut rest, block.index);
            joined.extend_from_slice(before);
            joined.push(Block { bits: block.bits | theirs, ..*block });
        }
        joined.extend_from_slice(rest);
        Self(joined)
    }

    fn beside(&self, other: &Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        let mut rest = &other.0[..];
        self.narrowed(|block| combine(block.bits, advance(&mut rest, block.index).1))
    }

    fn narrowed(&self, mut kept: impl FnMut(Block) -> u64) -> Self {
        let blocks = self.0.iter().map(|block| Block { bits: kept(*block), ..*block });
        Self(blocks.filter(|block| block.bits != 0).collect())
    }
}

impl FromIterator<Number> for Set {
    fn from_iter<I: IntoIterator<Item = Number>>(states: I) -> Self {
        let mut set = Self::default();
        states.into_iter().for_each(|state| set.push(state));
        set.0.sort_unstable_by_key(|block| block.index);
        set.0.dedup_by(|later, kept| (later.index == kept.index).then(|| kept.bits |= later.bits).is_some());
        set
    }
}

impl StateSet for Set {
    fn union(&self, other: &Self) -> Stoppable<Self> {
        Ok(self.or(other))
    }

    fn intersect(&self, other: &Self) -> Stoppable<Self> {
        Ok(self.and(other))
    }

    fn minus(&self, other: &Self) -> Stoppable<Self> {
        Ok(self.without(other))
    }

    fn is_empty(&self) -> bool {
        Self::is_empty(self)
    }
}

impl Block {
    #[inline]
    fn states(mut self) -> impl Iterator<Item = Number> + Clone {
        std::iter::from_fn(move || {
            let lowest = (self.bits != 0).then(|| self.bits.trailing_zeros())?;
            self.bits &= self.bits - 1;
            Some(64 * self.index + lowest)
        })
    }
}

impl Bits {
    pub fn of(set: &Set) -> Self {
        let mut words = vec![0; set.0.last().map_or(0, |last| last.index as usize + 1)];
        set.0.iter().for_each(|block| words[block.index as usize] = block.bits);
        Self(words)
    }

    #[inline]
    pub fn has(&self, state: Number) -> bool {
        self.0.get(state as usize / 64).is_some_and(|word| word & bit(state) != 0)
    }

    /// Clears the bit, and tells whether it was set.
    #[inline]
    pub fn take(&mut self, state: Number) -> bool {
        let was_set = self.has(state);
        if was_set {
            self.0[state as usize / 64] ^= bit(state);
        }
        was_set
    }

    /// The states of a set whose bits are still set.
    pub fn left_of(&self, set: &Set) -> Set {
        set.narrowed(|block| self.0.get(block.index as usize).map_or(0, |word| word & block.bits))
    }
}

impl Marks {
    pub fn new(states: Number) -> Self {
        Self { bits: Bits(vec![0; states.div_ceil(64) as usize]), touched: Vec::new() }
    }

    #[inline]
    pub fn mark(&mut self, state: Number) {
        let word = &mut self.bits.0[state as usize / 64];
        if *word == 0 {
            self.touched.push(state / 64);
        }
        *word |= bit(state);
    }

    pub fn take(&mut self) -> Set {
        self.touched.sort_unstable();
        let block = |index| Block { index, bits: std::mem::take(&mut self.bits.0[index as usize]) };
        Set(self.touched.drain(..).map(block).collect())
    }
}

#[inline]
fn bit(state: Number) -> u64 {
    1 << (state % 64)
}

fn by_length<'s>(one: &'s Set, other: &'s Set) -> (&'s Set, &'s Set) {
    if one.0.len() <= other.0.len() { (one, other) } else { (other, one) }
}

/// Takes off the blocks before an index, and the bits at it. The search doubles its stride, so
/// it is quick both for a near index and for a far one.
#[inline]
fn advance<'b>(blocks: &mut &'b [Block], index: u32) -> (&'b [Block], u64) {
    let mut bound = 1;
    while blocks.get(bound - 1).is_some_and(|block| block.index < index) {
        bound *= 2;
    }
    let undecided = &blocks[bound / 2..blocks.len().min(bound - 1)];
    let (before, rest) = blocks.split_at(bound / 2 + undecided.partition_point(|block| block.index < index));
    let found = rest.first().filter(|block| block.index == index);
    *blocks = &rest[usize::from(found.is_some())..];
    (before, found.map_or(0, |block| block.bits))
}
