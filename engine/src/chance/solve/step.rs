//! One step of iteration at one node, rounded away from the true value.
//!
//! A move that may stay at the node is valued as if it were repeated until it leaves. That keeps
//! the least fixed point, and gets there at once where plain iteration would creep.

use super::matrix::{self, Mixes, best};
use crate::chance::effort::{Attempt, Effort};
use crate::chance::game::{Choice, Game, Matrix, Node, Side, Turn};
use crate::chance::number::{Number, TINY, slack};

pub const BELOW: bool = false;
pub const ABOVE: bool = true;

/// What some branches are worth together.
#[derive(Clone, Copy)]
pub struct Yield<const IS_ABOVE: bool> {
    gain: f64,
    mass: f64,
    /// The value that no average can pass. Using it keeps equal values exactly equal.
    extreme: f64,
    terms: u64,
}

impl<const IS_ABOVE: bool> Yield<IS_ABOVE> {
    pub const NONE: Self = Self { gain: 0.0, mass: 0.0, extreme: if IS_ABOVE { 0.0 } else { 1.0 }, terms: 0 };

    #[inline]
    pub fn with_branch(self, weight: f64, value: f64) -> Self {
        self.with(weight, Self { gain: value, mass: 1.0, extreme: value, terms: 1 })
    }

    #[inline]
    fn with(self, weight: f64, other: Self) -> Self {
        let is_further = if IS_ABOVE { other.extreme > self.extreme } else { other.extreme < self.extreme };
        Self {
            gain: self.gain + weight * other.gain,
            mass: self.mass + weight * other.mass,
            extreme: if is_further { other.extreme } else { self.extreme },
            terms: self.terms + other.terms,
        }
    }

    /// A bound on the average value. Never leaving is worth nothing.
    #[inline]
    pub fn average(self, roundings: u64) -> f64 {
        if self.mass.has_underflowed() {
            return if self.terms == 0 { 0.0 } else { self.extreme };
        }
        let (average, slack) = (self.gain / self.mass, slack(roundings + self.terms + 4));
        let bound = if IS_ABOVE { average * (1.0 + slack) + TINY } else { average * (1.0 - slack) - TINY };
        let is_beyond = if IS_ABOVE { bound > self.extreme } else { bound < self.extreme };
        if is_beyond { self.extreme } else { bound }
    }
}

#[derive(Clone, Copy)]
pub struct Stepper<'g> {
    pub game: &'g Game<f64>,
    pub seeker: Side,
}

impl Stepper<'_> {
    pub fn step<const IS_ABOVE: bool>(self, node: Node, values: &[f64], effort: &mut Effort) -> Attempt<f64> {
        match self.game.turn(node) {
            Turn::Of(side) => Ok(self.best_choice::<IS_ABOVE>(node, side, values).1),
            Turn::Both(matrix) => Ok(self.best_mixes::<IS_ABOVE>(node, matrix, values, effort)?.1),
        }
    }

    /// Both sides' moves in a step, and its result. Rows are the seeker's.
    pub fn moves<const IS_ABOVE: bool>(
        self,
        node: Node,
        values: &[f64],
        effort: &mut Effort,
    ) -> Attempt<(Mixes<f64>, f64)> {
        match self.game.turn(node) {
            Turn::Both(matrix) => self.best_mixes::<IS_ABOVE>(node, matrix, values, effort),
            Turn::Of(side) => {
                let (position, value) = self.best_choice::<IS_ABOVE>(node, side, values);
                let (row, column) = if side == self.seeker { (position, 0) } else { (0, position) };
                Ok((Mixes { rows: vec![(row, 1.0)], columns: vec![(column, 1.0)] }, value))
            }
        }
    }

    /// The choice that a move of the seeker and one of the other side make.
    pub fn choice(self, node: Node, row: usize, column: usize) -> Choice {
        let position = match self.game.turn(node) {
            Turn::Of(_) => row + column,
            Turn::Both(matrix) => matrix.cell(self.seeker, row, column),
        };
        self.game.choices(node).start + position as Choice
    }

    /// How many moves the seeker has.
    pub fn rows(self, node: Node) -> usize {
        match self.game.turn(node) {
            Turn::Of(side) if side == self.seeker => self.game.choices(node).len(),
            Turn::Of(_) => 1,
            Turn::Both(matrix) => matrix.moves(self.seeker),
        }
    }

    #[inline(always)]
    fn leaving<const IS_ABOVE: bool>(self, node: Node, choice: Choice, values: &[f64]) -> Yield<IS_ABOVE> {
        let mut sum = Yield::NONE;
        for (target, weight) in self.game.branches(choice) {
            if target != node {
                sum = sum.with_branch(*weight, values[target as usize]);
            }
        }
        sum
    }

    fn best_choice<const IS_ABOVE: bool>(self, node: Node, side: Side, values: &[f64]) -> (usize, f64) {
        let worth = |choice| self.leaving::<IS_ABOVE>(node, choice, values).average(self.game.roundings);
        best(self.game.choices(node).map(worth), side == self.seeker)
    }

    /// A bound from below is what the seeker's mix guarantees, and one from above what the other's does.
    fn best_mixes<const IS_ABOVE: bool>(
        self,
        node: Node,
        matrix: &Matrix,
        values: &[f64],
        effort: &mut Effort,
    ) -> Attempt<(Mixes<f64>, f64)> {
        let yields = Vec::from_iter(self.game.choices(node).map(|each| self.leaving::<IS_ABOVE>(node, each, values)));
        let advantages = Vec::from_iter(yields.iter().map(|each| each.gain - each.mass * values[node as usize]));
        let avoider = self.seeker.other();
        let mixes = matrix::solve(&matrix.entries(self.seeker, &advantages), matrix.moves(avoider), effort)?;
        let (side, mix) = if IS_ABOVE { (avoider, &mixes.columns) } else { (self.seeker, &mixes.rows) };
        let against = |reply| {
            let add = |sum: Yield<IS_ABOVE>, &(own, weight)| sum.with(weight, yields[matrix.cell(side, own, reply)]);
            mix.iter().fold(Yield::NONE, add).average(self.game.roundings + mix.len() as u64)
        };
        let value = best((0..matrix.moves(side.other())).map(against), IS_ABOVE).1;
        Ok((mixes, value))
    }
}
