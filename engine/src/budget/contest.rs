//! One round of a game with budgets, backwards.
//!
//! Every goal is a race in which one side must get somewhere: the coalition to its goal for `U`, the
//! opponents to a failure for `G`. What that side has secured only grows, so both are least fixpoints.
//! The coalition's are sets of budgets that suffice. The opponents' are sets of budgets that do not,
//! which are held negated, so that they are upward-closed too.

use super::ANY_LEVEL;
use super::antichain::{Antichain, Cells, on_axis};
use super::arena::{Arena, Number};

/// The opponents' floor: no amount on this axis is enough.
pub const HOPELESS: i64 = -(1 << 62);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Coalition,
    Opponents,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Axis {
    /// No level is ever higher.
    pub capacity: Option<i64>,
    /// The opponents claim nothing about higher levels, unless they can about all.
    pub horizon: Option<i64>,
}

pub struct Contest<'c> {
    pub arena: &'c Arena,
    /// Those of the arena, or a projection of them.
    pub prices: &'c [i64],
    pub axes: Vec<Axis>,
    /// Who must get somewhere.
    pub racer: Side,
    /// The budgets with which the coalition may pass through each state.
    pub hold: Option<&'c [Antichain]>,
}

impl Side {
    pub fn floor(self) -> i64 {
        if self == Self::Coalition { 0 } else { HOPELESS }
    }
}

impl Contest<'_> {
    pub fn width(&self) -> usize {
        self.axes.len()
    }

    /// For each choice, its costs and the states that it can lead to.
    pub fn choices(&self, state: Number) -> impl Iterator<Item = (&[i64], &[Number])> {
        let costs = |price: usize| &self.prices[price * self.width()..][..self.width()];
        self.arena.choices(state).map(move |(price, successors)| (costs(price), successors))
    }

    /// What the racer secures in a state, given what it has secured in the next ones.
    pub fn before(&self, state: Number, secured: &[Antichain]) -> Antichain {
        match self.racer {
            Side::Coalition => self.affordable(state, secured, None),
            Side::Opponents => self.unaffordable(state, secured),
        }
    }

    /// A part of `before` that has all that the racer owes to its `fresh` points, which are among the secured ones.
    pub fn before_fresh(&self, state: Number, secured: &[Antichain], fresh: &[Antichain]) -> Antichain {
        match self.racer {
            Side::Coalition => self.affordable(state, secured, Some(fresh)),
            Side::Opponents => self.unaffordable(state, secured),
        }
    }

    /// What a cost adds to a component of the racer's points.
    pub fn shift(&self, cost: i64) -> i64 {
        if self.racer == Side::Coalition { cost } else { -cost }
    }

    /// A component before a round with this cost, unless no level corresponds to it.
    pub fn moved(&self, axis: usize, after: i64, cost: i64) -> Option<i64> {
        if after == HOPELESS { Some(after) } else { self.settled(axis, after + self.shift(cost)) }
    }

    /// A component brought into the range of its axis.
    pub fn settled(&self, axis: usize, value: i64) -> Option<i64> {
        let Axis { capacity, horizon } = self.axes[axis];
        match self.racer {
            Side::Coalition => Some(value.max(0)).filter(|need| capacity.is_none_or(|capacity| *need <= capacity)),
            Side::Opponents if value == HOPELESS || capacity.is_some_and(|capacity| -value >= capacity) => {
                Some(HOPELESS)
            }
            Side::Opponents => (value <= 0).then(|| horizon.map_or(value, |horizon| value.max(-horizon))),
        }
    }

    /// The highest level that cannot pay a cost, as a component of the opponents' points.
    pub fn too_little(&self, axis: usize, cost: i64) -> Option<i64> {
        self.settled(axis, 1 - cost)
    }

    /// What the racer has secured from the start, given the budgets with which the goal's operand holds.
    pub fn seed(&self, holding: &Antichain) -> Antichain {
        match self.racer {
            Side::Coalition => self.fitted(holding),
            Side::Opponents => self.fitted(&holding.mirrored_complement(0, HOPELESS)),
        }
    }

    /// The racer's points, brought into the range of the axes.
    pub fn fitted(&self, points: &Antichain) -> Antichain {
        points.map(self.width(), |point, image| {
            (0..point.len()).all(|axis| self.settled(axis, point[axis]).map(|value| image[axis] = value).is_some())
        })
    }

    /// What the other side has, where the racer has this.
    pub fn rest(&self, secured: &Antichain) -> Antichain {
        let other = if self.racer == Side::Coalition { Side::Opponents } else { Side::Coalition };
        secured.mirrored_complement(self.racer.floor(), other.floor())
    }

    /// The highest levels that a point of the opponents stands for.
    pub fn ceilings(&self, point: &[i64]) -> Vec<i64> {
        let level = |value: i64| if value == HOPELESS { ANY_LEVEL } else { -value };
        point
            .iter()
            .zip(&self.axes)
            .map(|(value, axis)| level(*value).min(axis.capacity.unwrap_or(ANY_LEVEL)))
            .collect()
    }

    /// Some choice can be paid for, and leaves enough whatever follows.
    fn affordable(&self, state: Number, secured: &[Antichain], fresh: Option<&[Antichain]>) -> Antichain {
        let hold = self.hold.map(|hold| &hold[state as usize]);
        if hold.is_some_and(Antichain::is_empty) {
            return Antichain::empty(self.width());
        }
        let mut cells = Cells::new();
        for (costs, successors) in self.choices(state) {
            let mut needs = successors.iter().map(|next| &secured[*next as usize]);
            if let [only] = successors {
                self.add_moved(&mut cells, &fresh.unwrap_or(secured)[*only as usize], costs);
            } else if !needs.clone().any(Antichain::is_empty)
                && let Some(mut needed) = match fresh {
                    Some(fresh) => Some(self.union_among(fresh, successors)),
                    None => needs.next().cloned(),
                }
            {
                needs.for_each(|more| needed.intersect_with(more));
                self.add_moved(&mut cells, &needed, costs);
            }
        }
        let mut enough = Antichain::above(self.width(), &cells);
        if let Some(hold) = hold.filter(|hold| hold.cells().iter().any(|need| *need > 0)) {
            enough.intersect_with(&self.fitted(hold));
        }
        enough
    }

    /// Every choice either cannot be paid for, or leaves too little for something that can follow.
    fn unaffordable(&self, state: Number, secured: &[Antichain]) -> Antichain {
        let width = self.width();
        let mut lacking = Antichain::whole(width, HOPELESS);
        for (costs, successors) in self.choices(state) {
            let mut cells = Cells::new();
            for (axis, level) in (0..width).filter_map(|axis| Some((axis, self.too_little(axis, costs[axis])?))) {
                cells.extend(on_axis(width, axis, level, HOPELESS));
            }
            successors.iter().for_each(|next| self.add_moved(&mut cells, &secured[*next as usize], costs));
            lacking.intersect_with(&Antichain::above(width, &cells));
            if lacking.is_empty() {
                break;
            }
        }
        lacking
    }

    fn union_among(&self, sets: &[Antichain], states: &[Number]) -> Antichain {
        let cells = Cells::from_iter(states.iter().flat_map(|state| sets[*state as usize].cells()).copied());
        Antichain::above(self.width(), &cells)
    }

    fn add_moved(&self, cells: &mut Cells, after: &Antichain, costs: &[i64]) {
        for point in after.points() {
            let start = cells.len();
            cells.extend((0..point.len()).map_while(|axis| self.moved(axis, point[axis], costs[axis])));
            if cells.len() < start + point.len() {
                cells.truncate(start);
            }
        }
    }
}
