//! The edges of every state, in one list.

use super::set::Set;
use super::states::Number;

/// Where a round leads that meets a fault or leaves a range. No set has it.
pub const REFUSED: Number = Number::MAX;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    pub target: Number,
    /// The number of the round's picks.
    pub label: Number,
}

/// A list for each state.
pub struct Lists<T> {
    /// Where each state's list starts and ends.
    spans: Vec<[u32; 2]>,
    items: Vec<T>,
    /// Where the list starts that is being added to.
    open: u32,
}

pub type Edges = Lists<Edge>;

impl<T> Lists<T> {
    pub fn new() -> Self {
        Self { spans: Vec::new(), items: Vec::new(), open: 0 }
    }

    pub fn extend(&mut self, items: impl IntoIterator<Item = T>) {
        self.items.extend(items);
    }

    /// Gives a state the items that were added since the last one was closed.
    pub fn close(&mut self, state: Number) {
        if self.spans.len() <= state as usize {
            self.spans.resize(state as usize + 1, [0; 2]);
        }
        let start = std::mem::replace(&mut self.open, self.items.len() as u32);
        self.spans[state as usize] = [start, self.open];
    }

    pub fn count(&self) -> usize {
        self.items.len()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.spans[..]) + size_of_val(&self.items[..])
    }

    #[inline]
    pub fn of(&self, state: Number) -> &[T] {
        self.spans.get(state as usize).map_or(&[], |[start, end]| &self.items[*start as usize..*end as usize])
    }
}

impl Edges {
    /// The edges of a state that lead to a state.
    #[inline]
    pub fn steps(&self, state: Number) -> impl Iterator<Item = &Edge> + Clone {
        self.of(state).iter().filter(|edge| edge.target != REFUSED)
    }

    /// For each state, the source of each edge to it. `sources` are the states that have edges.
    pub fn reversed(&self, sources: &Set) -> Lists<Number> {
        let mut spans = vec![[0; 2]; self.spans.len()];
        self.items.iter().filter(|edge| edge.target != REFUSED).for_each(|edge| spans[edge.target as usize][1] += 1);
        let mut total = 0;
        for span in &mut spans {
            (*span, total) = ([total; 2], total + span[1]);
        }
        let mut items = vec![0; total as usize];
        for source in sources.iter() {
            for edge in self.steps(source) {
                let end = &mut spans[edge.target as usize][1];
                items[*end as usize] = source;
                *end += 1;
            }
        }
        Lists { spans, items, open: total }
    }
}
