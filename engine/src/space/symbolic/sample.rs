//! A copy of some diagrams in which neighbouring levels can be exchanged.
//!
//! It only has to tell the size that an order would give, so it has no cache, no locks and no
//! table between swaps. That makes a swap several times quicker than oxidd's.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::kernel::{Bdd, Level};

type NodeId = u32;

#[derive(Clone, Copy)]
struct Node {
    /// The level that the node's variable had in the job. It stays as the order changes.
    variable: Level,
    children: [NodeId; 2],
    parents: u32,
}

pub struct Sample {
    /// The first two are the leaves.
    nodes: Vec<Node>,
    free: Vec<NodeId>,
    /// From top to bottom: each variable that is read, with its nodes.
    rows: Vec<(Level, Vec<NodeId>)>,
    /// The nodes of one row by their children, during a swap.
    twins: FxHashMap<[NodeId; 2], NodeId>,
}

impl Sample {
    pub fn of<'d>(diagrams: impl IntoIterator<Item = &'d Bdd>) -> Self {
        let mut nodes = vec![Node { variable: Level::MAX, children: [0; 2], parents: 1 }; 2];
        let mut known: FxHashMap<(Level, [NodeId; 2]), NodeId> = FxHashMap::default();
        for diagram in diagrams {
            let root = diagram.fold([0, 1], |variable, &low, &high| {
                *known.entry((variable, [low, high])).or_insert_with(|| {
                    [low, high].iter().for_each(|child| nodes[*child as usize].parents += 1);
                    nodes.push(Node { variable, children: [low, high], parents: 0 });
                    nodes.len() as NodeId - 1
                })
            });
            nodes[root as usize].parents += 1;
        }
        let mut rows = BTreeMap::<Level, Vec<NodeId>>::new();
        (0..).zip(&nodes).skip(2).for_each(|(id, node)| rows.entry(node.variable).or_default().push(id));
        Self { nodes, free: Vec::new(), rows: rows.into_iter().collect(), twins: FxHashMap::default() }
    }

    pub fn size(&self) -> usize {
        self.nodes.len() - self.free.len()
    }

    /// From top to bottom: each variable, and how many nodes it has.
    pub fn widths(&self) -> impl Iterator<Item = (Level, usize)> {
        self.rows.iter().map(|(variable, nodes)| (*variable, nodes.len()))
    }

    /// Exchanges a row with the one below it. Every node keeps its function.
    pub fn swap(&mut self, upper: usize) {
        self.rows.swap(upper, upper + 1);
        let (risen, sunk) = (self.rows[upper].0, self.rows[upper + 1].0);
        let reads_risen = |id: &mut NodeId| {
            self.nodes[*id as usize].children.iter().any(|child| self.nodes[*child as usize].variable == risen)
        };
        let rewritten: Vec<NodeId> = self.rows[upper + 1].1.extract_if(.., reads_risen).collect();
        if rewritten.is_empty() {
            return;
        }
        let capacity = self.rows[upper + 1].1.len() + 2 * rewritten.len();
        self.twins.clear();
        self.twins.shrink_to(4 * capacity);
        self.twins.extend(self.rows[upper + 1].1.iter().map(|id| (self.nodes[*id as usize].children, *id)));
        for &id in &rewritten {
            let old = self.nodes[id as usize].children;
            let [low, high] = old.map(|child| match self.nodes[child as usize] {
                Node { variable, children, .. } if variable == risen => children,
                _ => [child; 2],
            });
            let children = [0, 1].map(|value| self.adopt(upper + 1, sunk, [low[value], high[value]]));
            old.iter().for_each(|child| self.nodes[*child as usize].parents -= 1);
            self.nodes[id as usize] = Node { variable: risen, children, ..self.nodes[id as usize] };
        }
        // Only the risen row can have lost parents for good: its children have all been adopted.
        let orphans: Vec<NodeId> =
            self.rows[upper].1.extract_if(.., |id| self.nodes[*id as usize].parents == 0).collect();
        for child in orphans.iter().flat_map(|orphan| self.nodes[*orphan as usize].children).collect::<Vec<_>>() {
            self.nodes[child as usize].parents -= 1;
        }
        self.free.extend(orphans);
        self.rows[upper].1.extend(rewritten);
    }

    /// The node of a row with these children, which gains a parent.
    fn adopt(&mut self, row: usize, variable: Level, children: [NodeId; 2]) -> NodeId {
        let create = || {
            children.iter().for_each(|child| self.nodes[*child as usize].parents += 1);
            let node = Node { variable, children, parents: 0 };
            let id = self.free.pop().unwrap_or(self.nodes.len() as NodeId);
            match self.nodes.get_mut(id as usize) {
                Some(slot) => *slot = node,
                None => self.nodes.push(node),
            }
            self.rows[row].1.push(id);
            id
        };
        let id =
            if children[0] == children[1] { children[0] } else { *self.twins.entry(children).or_insert_with(create) };
        self.nodes[id as usize].parents += 1;
        id
    }
}
