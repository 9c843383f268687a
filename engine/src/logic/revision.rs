//! The rounds of a fixpoint in which a state changes only after one of its successors has.

use crate::control::Stoppable;
use crate::space::{Graph, StateSet};

/// Remembers the last approximation, so that a long fixpoint need not look at every state in every round.
pub(super) struct Revision<'g, G: Graph> {
    graph: &'g G,
    everywhere: &'g G::Set,
    before: Option<G::Set>,
}

impl<'g, G: Graph> Revision<'g, G> {
    pub fn new(graph: &'g G, everywhere: &'g G::Set) -> Self {
        Self { graph, everywhere, before: None }
    }

    /// The approximation after `current`. `step` makes it, and need be right only among the states that it is given.
    pub fn next(&mut self, current: &G::Set, step: impl FnOnce(&G::Set) -> Stoppable<G::Set>) -> Stoppable<G::Set> {
        let before = self.before.replace(current.clone());
        let Some(unsettled) = before.map_or(Ok(None), |before| self.graph.unsettled(&before, current))? else {
            return step(self.everywhere);
        };
        let among = unsettled.intersect(self.everywhere)?;
        step(&among)?.intersect(&among)?.union(&current.minus(&among)?)
    }
}
