//! The edges of every state, in one list.

use super::states::Number;

/// Where a round leads that meets a fault or leaves a range.
pub const REFUSED: Number = Number::MAX;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    /// The state at the far end.
    pub other: Number,
    /// The number of the round's picks.
    pub label: Number,
}

#[derive(Clone, Default)]
pub struct Edges {
    /// Where each state's edges end.
    ends: Vec<usize>,
    edges: Vec<Edge>,
}

impl Edges {
    /// Adds edges to the first state that is not closed.
    pub fn extend(&mut self, edges: impl IntoIterator<Item = Edge>) {
        self.edges.extend(edges);
    }

    pub fn close_state(&mut self) {
        self.ends.push(self.edges.len());
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.ends[..]) + size_of_val(&self.edges[..])
    }

    #[inline]
    pub fn of(&self, state: Number) -> &[Edge] {
        let start = state.checked_sub(1).map_or(0, |previous| self.ends[previous as usize]);
        &self.edges[start..self.ends[state as usize]]
    }

    /// The edges of a state that lead to a state.
    #[inline]
    pub fn steps(&self, state: Number) -> impl Iterator<Item = &Edge> + Clone {
        self.of(state).iter().filter(|edge| edge.other != REFUSED)
    }

    pub fn reversed(&self) -> Self {
        let states = self.ends.len() as Number;
        let mut reversed =
            Self::with_room(states, self.edges.iter().map(|edge| edge.other).filter(|to| *to != REFUSED));
        for state in 0..states {
            for edge in self.steps(state) {
                reversed.fill(edge.other, Edge { other: state, ..*edge });
            }
        }
        reversed
    }

    /// Keeps the order among the edges of each state.
    pub fn from_pairs(states: Number, pairs: impl Iterator<Item = (Number, Edge)> + Clone) -> Self {
        let mut edges = Self::with_room(states, pairs.clone().map(|(state, _)| state));
        pairs.for_each(|(state, edge)| edges.fill(state, edge));
        edges
    }

    /// Has a slot for each of the owners. Until all are filled, `ends` holds each state's next free one.
    fn with_room(states: Number, owners: impl Iterator<Item = Number>) -> Self {
        let mut ends = vec![0; states as usize];
        owners.for_each(|state| ends[state as usize] += 1);
        let mut total = 0;
        for end in &mut ends {
            (*end, total) = (total, total + *end);
        }
        Self { ends, edges: vec![Edge::default(); total] }
    }

    #[inline]
    fn fill(&mut self, state: Number, edge: Edge) {
        self.edges[self.ends[state as usize]] = edge;
        self.ends[state as usize] += 1;
    }
}
