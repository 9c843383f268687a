//! A copy of a set's diagram, which outlives the space and can go to another thread.

use rustc_hash::FxHashMap;

use super::SymbolicSpace;
use super::kernel::{Bdd, Level};
use super::layout::Slot;
use crate::model::VarId;
use crate::space::{Membership, Space};

/// The positions 0 and 1 stand for false and true, and the nodes come after them.
const LEAVES: usize = 2;

struct Node {
    variable: VarId,
    lowest_value: i64,
    bit: usize,
    /// The positions for a bit that is clear, and for one that is set.
    branches: [usize; 2],
}

pub fn membership(space: &SymbolicSpace, set: &Bdd) -> Membership {
    let (model, layout) = (space.model(), space.encoder.layout);
    let bits: FxHashMap<Level, (VarId, usize)> = (model.stored_variables())
        .flat_map(|id| {
            layout.levels(Slot::Variable(id)).iter().enumerate().map(move |(bit, level)| (*level, (id, bit)))
        })
        .collect();
    let mut nodes = Vec::new();
    let root = set.fold([0, 1], |level, low, high| {
        let (variable, bit) = bits[&level];
        let lowest_value = model.variables[variable].domain.bounds().low;
        nodes.push(Node { variable, lowest_value, bit, branches: [*low, *high] });
        LEAVES + nodes.len() - 1
    });
    Box::new(move |state| {
        let mut position = root;
        while let Some(node) = position.checked_sub(LEAVES).map(|index| &nodes[index]) {
            position = node.branches[((state[node.variable] - node.lowest_value) >> node.bit & 1) as usize];
        }
        position == 1
    })
}
