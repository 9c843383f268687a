//! States packed into machine words, each stored once and numbered.

use hashbrown::HashTable;
use index_vec::IndexVec;

use crate::model::{Bounds, ExprId, Model, State, VarId};

pub type Number = u32;

/// Rows get a direct table once it needs no more than this many slots for each.
const SLOTS_PER_ROW: u64 = 64;

/// Earlier variables take higher bits, so packed states compare as states do. Derived variables take none.
pub struct Packing {
    fields: IndexVec<VarId, Field>,
    pub words: usize,
}

struct Field {
    place: Place,
    bounds: Bounds,
    definition: Option<ExprId>,
}

/// Where in a row of words a number lies.
#[derive(Clone, Copy)]
pub(super) struct Place {
    word: usize,
    shift: u32,
    mask: u64,
}

/// Hands out places, from the highest bit of the first word on.
#[derive(Default)]
pub(super) struct Placer {
    word: usize,
    used: u32,
}

/// Rows of equal width, numbered in the order in which they were first seen.
pub struct Rows {
    width: usize,
    cells: Vec<u64>,
    numbers: HashTable<Number>,
    /// Every row is one word that ends in this many zeros, if that is not 0.
    unused_bits: u32,
    /// Once the rows are dense enough: by row, one more than its number if it was asked for since. That spares a
    /// search through memory that is far apart.
    direct: Vec<Number>,
}

impl Placer {
    pub fn place(&mut self, bounds: Bounds) -> Place {
        if self.used + bounds.bits() > u64::BITS {
            *self = Self { word: self.word + 1, used: 0 };
        }
        self.used += bounds.bits();
        Place { word: self.word, shift: (u64::BITS - self.used) % u64::BITS, mask: (1 << bounds.bits()) - 1 }
    }

    pub fn words(&self) -> usize {
        self.word + 1
    }
}

impl Place {
    #[inline]
    pub fn get(self, row: &[u64]) -> u64 {
        row[self.word] >> self.shift & self.mask
    }

    #[inline]
    pub fn set(self, row: &mut [u64], code: u64) {
        row[self.word] = row[self.word] & !(self.mask << self.shift) | (code & self.mask) << self.shift;
    }
}

impl Packing {
    pub fn new(model: &Model) -> Self {
        let mut placer = Placer::default();
        let field = |variable: VarId| {
            let definition = model.derived.get(&variable).copied();
            let bounds =
                if definition.is_some() { Bounds::exactly(0) } else { model.variables[variable].domain.bounds() };
            Field { place: placer.place(bounds), bounds, definition }
        };
        let fields = model.variables.indices().map(field).collect();
        Self { fields, words: placer.words() }
    }

    /// The word that holds a variable, and its bits there.
    pub(super) fn bits(&self, variable: VarId) -> (usize, u64) {
        let place = self.fields[variable].place;
        (place.word, place.mask << place.shift)
    }

    #[inline]
    pub fn definition(&self, variable: VarId) -> Option<ExprId> {
        self.fields[variable].definition
    }

    /// 0 for a derived variable.
    #[inline]
    pub fn get(&self, packed: &[u64], variable: VarId) -> i64 {
        let field = &self.fields[variable];
        field.place.get(packed) as i64 + field.bounds.low
    }

    /// Whether a stored variable can have the value.
    #[inline]
    pub(super) fn fits(&self, variable: VarId, value: i64) -> bool {
        self.fields[variable].bounds.contains(value)
    }

    #[inline]
    pub fn set(&self, packed: &mut [u64], variable: VarId, value: i64) {
        let field = &self.fields[variable];
        field.place.set(packed, (value - field.bounds.low) as u64);
    }

    /// The word, and the bits of it, that giving a variable a value would change.
    #[inline]
    pub(super) fn difference(&self, packed: &[u64], variable: VarId, value: i64) -> (usize, u64) {
        let Field { place, bounds, .. } = self.fields[variable];
        (place.word, (place.get(packed) ^ (value - bounds.low) as u64) << place.shift)
    }

    pub fn pack(&self, state: &State) -> Vec<u64> {
        let mut packed = vec![0; self.words];
        state.iter_enumerated().for_each(|(variable, value)| self.set(&mut packed, variable, *value));
        packed
    }

    pub fn unpack(&self, packed: &[u64]) -> State {
        self.fields.indices().map(|variable| self.get(packed, variable)).collect()
    }

    /// The bits that hold some variables.
    pub fn mask(&self, variables: impl IntoIterator<Item = VarId>) -> Vec<u64> {
        let mut mask = vec![0; self.words];
        variables.into_iter().for_each(|variable| self.fields[variable].place.set(&mut mask, u64::MAX));
        mask
    }
}

impl Rows {
    pub fn new(width: usize) -> Self {
        Self { width, cells: Vec::new(), numbers: HashTable::new(), unused_bits: 0, direct: Vec::new() }
    }

    pub fn of_states(packing: &Packing) -> Self {
        let used = packing.mask(packing.fields.indices());
        let unused_bits = if let [only] = used[..] { only.trailing_zeros() % u64::BITS } else { 0 };
        Self { unused_bits, ..Self::new(packing.words) }
    }

    pub fn count(&self) -> Number {
        self.numbers.len() as Number
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.cells[..]) + size_of_val(&self.direct[..]) + self.numbers.allocation_size()
    }

    #[inline]
    pub fn row(&self, number: Number) -> &[u64] {
        &self.cells[number as usize * self.width..][..self.width]
    }

    pub fn find(&self, row: &[u64]) -> Option<Number> {
        self.numbers.find(hash(row), |known| self.row(*known) == row).copied()
    }

    #[inline]
    pub fn number(&mut self, row: &[u64]) -> Number {
        if self.direct.is_empty() {
            return self.number_by_hash(row);
        }
        let slot = (row[0] >> self.unused_bits) as usize;
        if self.direct[slot] == 0 {
            self.direct[slot] = self.number_by_hash(row) + 1;
        }
        self.direct[slot] - 1
    }

    #[inline]
    fn number_by_hash(&mut self, row: &[u64]) -> Number {
        let (width, fresh) = (self.width, self.count());
        let stored = |number: &Number| &self.cells[*number as usize * width..][..width];
        let number = *self
            .numbers
            .entry(
                hash(row),
                |known| stored(known).iter().zip(row).all(|(one, other)| one == other),
                |known| hash(stored(known)),
            )
            .or_insert(fresh)
            .get();
        if number == fresh {
            self.cells.extend_from_slice(row);
            let last_slot = u64::MAX >> self.unused_bits;
            if u64::from(fresh) == last_slot / SLOTS_PER_ROW {
                self.direct = vec![0; last_slot as usize + 1];
            }
        }
        number
    }
}

/// Folding the product's halves together spreads the high bits of a word, which are the first to be used.
#[inline]
fn hash(row: &[u64]) -> u64 {
    row.iter().fold(0x243f_6a88_85a3_08d3, |hash, word| {
        let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
        (product >> 64) as u64 ^ product as u64
    })
}
