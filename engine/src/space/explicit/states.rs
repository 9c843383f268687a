//! States packed into machine words, each stored once and numbered.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use index_vec::IndexVec;
use rustc_hash::FxBuildHasher;

use crate::model::{Bounds, ExprId, Model, State, VarId};

pub type Number = u32;

/// Earlier variables take higher bits, so packed states compare as states do. Derived variables take none.
pub struct Packing {
    fields: IndexVec<VarId, Field>,
    pub words: usize,
}

struct Field {
    word: usize,
    shift: u32,
    mask: u64,
    low: i64,
    definition: Option<ExprId>,
}

/// Rows of equal width, numbered in the order in which they were first seen.
pub struct Rows {
    width: usize,
    cells: Vec<u64>,
    numbers: HashTable<Number>,
}

impl Packing {
    pub fn new(model: &Model) -> Self {
        let (mut word, mut free) = (0, u64::BITS);
        let place = |variable: VarId| {
            let definition = model.derived.get(&variable).copied();
            let bounds =
                if definition.is_some() { Bounds::exactly(0) } else { model.variables[variable].domain.bounds() };
            if bounds.bits() > free {
                (word, free) = (word + 1, u64::BITS);
            }
            free -= bounds.bits();
            Field { word, shift: free % u64::BITS, mask: (1 << bounds.bits()) - 1, low: bounds.low, definition }
        };
        let fields = model.variables.indices().map(place).collect();
        Self { fields, words: word + 1 }
    }

    #[inline]
    pub fn definition(&self, variable: VarId) -> Option<ExprId> {
        self.fields[variable].definition
    }

    /// 0 for a derived variable.
    #[inline]
    pub fn get(&self, packed: &[u64], variable: VarId) -> i64 {
        let field = &self.fields[variable];
        (packed[field.word] >> field.shift & field.mask) as i64 + field.low
    }

    #[inline]
    pub fn set(&self, packed: &mut [u64], variable: VarId, value: i64) {
        let field = &self.fields[variable];
        let others = packed[field.word] & !(field.mask << field.shift);
        packed[field.word] = others | ((value - field.low) as u64 & field.mask) << field.shift;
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
        for field in variables.into_iter().map(|variable| &self.fields[variable]) {
            mask[field.word] |= field.mask << field.shift;
        }
        mask
    }
}

impl Rows {
    pub fn new(width: usize) -> Self {
        Self { width, cells: Vec::new(), numbers: HashTable::new() }
    }

    pub fn count(&self) -> Number {
        self.numbers.len() as Number
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.cells[..]) + self.numbers.allocation_size()
    }

    #[inline]
    pub fn row(&self, number: Number) -> &[u64] {
        &self.cells[number as usize * self.width..][..self.width]
    }

    pub fn find(&self, row: &[u64]) -> Option<Number> {
        self.numbers.find(FxBuildHasher.hash_one(row), |known| self.row(*known) == row).copied()
    }

    pub fn number(&mut self, row: &[u64]) -> Number {
        let (width, fresh) = (self.width, self.count());
        let stored = |number: &Number| &self.cells[*number as usize * width..][..width];
        let hash = |row: &[u64]| FxBuildHasher.hash_one(row);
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
        }
        number
    }
}
