//! A zero-sum stochastic game, as sparse tables: nodes have choices, and choices have branches.

use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::number::Number;

pub type Node = u32;
pub type Choice = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Coalition,
    Opponents,
}

/// How a node's choice is made.
#[derive(Clone, Copy)]
pub enum Turn<'g> {
    Of(Side),
    Both(&'g Matrix),
}

/// The coalition picks a row and the opponents a column, at once.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Matrix {
    pub columns: usize,
    /// Row by row, the positions among the node's choices.
    pub cells: Vec<u32>,
}

pub struct Game<N> {
    /// 0 and 1 are the sides, and the rest number the matrices.
    turns: Vec<u32>,
    matrices: IndexSet<Matrix, FxBuildHasher>,
    matrix_bytes: usize,
    first_choice: Vec<Choice>,
    first_branch: Vec<u32>,
    targets: Vec<Node>,
    weights: Vec<N>,
    /// No weight has been rounded more often than this.
    pub roundings: u64,
}

impl Side {
    pub fn other(self) -> Self {
        if self == Self::Coalition { Self::Opponents } else { Self::Coalition }
    }
}

impl Matrix {
    /// How many moves a side has.
    pub fn moves(&self, side: Side) -> usize {
        if side == Side::Coalition { self.cells.len() / self.columns } else { self.columns }
    }

    /// The position of the choice that a move of `side` and one of the other side make together.
    #[inline]
    pub fn cell(&self, side: Side, own: usize, other: usize) -> usize {
        let (row, column) = if side == Side::Coalition { (own, other) } else { (other, own) };
        self.cells[row * self.columns + column] as usize
    }

    /// The values of the choices, laid out with a row for each move of `side`.
    pub fn entries<V: Clone>(&self, side: Side, of_choices: &[V]) -> Vec<V> {
        let others = self.moves(side.other());
        let row = |own| (0..others).map(move |other| of_choices[self.cell(side, own, other)].clone());
        (0..self.moves(side)).flat_map(row).collect()
    }
}

impl<N> Default for Game<N> {
    fn default() -> Self {
        Self {
            turns: Vec::new(),
            matrices: IndexSet::default(),
            matrix_bytes: 0,
            first_choice: vec![0],
            first_branch: vec![0],
            targets: Vec::new(),
            weights: Vec::new(),
            roundings: 0,
        }
    }
}

impl<N: Number> Game<N> {
    pub fn nodes(&self) -> Node {
        self.turns.len() as Node
    }

    pub fn all_choices(&self) -> Choice {
        self.first_branch.len() as Choice - 1
    }

    /// About the work of looking at every branch once.
    pub fn sweep_work(&self) -> u64 {
        2 * (self.turns.len() + self.targets.len()) as u64
    }

    /// Whether both sides ever choose at once.
    pub fn is_concurrent(&self) -> bool {
        !self.matrices.is_empty()
    }

    /// Beyond the range of the tables' indices, more than any limit.
    pub fn bytes(&self) -> usize {
        if self.targets.len() > i32::MAX as usize {
            return usize::MAX / 4;
        }
        let indices = 2 * self.turns.len() + self.first_branch.len() + self.targets.len();
        4 * indices + size_of_val(&self.weights[..]) + self.matrix_bytes
    }

    #[inline]
    pub fn turn(&self, node: Node) -> Turn<'_> {
        match self.turns[node as usize] {
            0 => Turn::Of(Side::Coalition),
            1 => Turn::Of(Side::Opponents),
            number => Turn::Both(&self.matrices[number as usize - 2]),
        }
    }

    /// Whether a side has more than one move at a node.
    pub fn chooses(&self, side: Side, node: Node) -> bool {
        match self.turn(node) {
            Turn::Of(mover) => mover == side && self.choices(node).len() > 1,
            Turn::Both(_) => true,
        }
    }

    #[inline]
    pub fn choices(&self, node: Node) -> Range<Choice> {
        self.first_choice[node as usize]..self.first_choice[node as usize + 1]
    }

    #[inline]
    fn span(&self, choices: Range<Choice>) -> Range<usize> {
        self.first_branch[choices.start as usize] as usize..self.first_branch[choices.end as usize] as usize
    }

    #[inline]
    pub fn targets(&self, choice: Choice) -> &[Node] {
        &self.targets[self.span(choice..choice + 1)]
    }

    /// A branch is possible even if its weight has underflowed to 0.
    #[inline(always)]
    pub fn branches(&self, choice: Choice) -> impl ExactSizeIterator<Item = (Node, &N)> {
        let span = self.span(choice..choice + 1);
        self.targets[span.clone()].iter().copied().zip(&self.weights[span])
    }

    /// The targets of all of a node's choices.
    #[inline]
    pub fn successors(&self, node: Node) -> &[Node] {
        &self.targets[self.span(self.choices(node))]
    }

    #[inline(always)]
    pub fn expectation(&self, choice: Choice, values: &[N]) -> N {
        let mut sum = N::zero();
        for (target, weight) in self.branches(choice) {
            sum += weight.clone() * &values[target as usize];
        }
        sum
    }

    /// Adds a choice to the node that is being built.
    pub fn push_choice(&mut self, branches: impl IntoIterator<Item = (Node, N)>) {
        for (target, weight) in branches {
            self.targets.push(target);
            self.weights.push(weight);
        }
        self.first_branch.push(self.targets.len() as u32);
    }

    /// The choices of the node that is being built.
    pub fn pending(&self) -> Range<Choice> {
        self.first_choice[self.turns.len()]..self.all_choices()
    }

    pub fn close_node(&mut self, turn: Turn) {
        let code = match turn {
            Turn::Of(side) => side as usize,
            Turn::Both(matrix) => {
                2 + self.matrices.get_index_of(matrix).unwrap_or_else(|| {
                    self.matrix_bytes += size_of_val(&matrix.cells[..]);
                    self.matrices.insert_full(matrix.clone()).0
                })
            }
        };
        self.turns.push(code as u32);
        self.first_choice.push(self.all_choices());
    }

    /// Adds the nodes of another game. Targets in either that have `mark` set number those nodes.
    pub fn append(&mut self, other: &Self, mark: Node) {
        let first = self.nodes();
        for node in 0..other.nodes() {
            for choice in other.choices(node) {
                self.push_choice(other.branches(choice).map(|(target, weight)| (target, weight.clone())));
            }
            self.close_node(other.turn(node));
        }
        if other.nodes() > 0 {
            self.targets
                .iter_mut()
                .filter(|target| **target >= mark)
                .for_each(|target| *target = *target - mark + first);
        }
    }
}
