//! Goes round profitable cycles all at once, so that time does not grow with the size of the numbers.
//!
//! A point follows from points of the next states, each with some slack on an axis. Supports are chosen so
//! that every cycle of them has slack: it produces for the coalition, or drains for the opponents. The racer
//! can go round it until the original points apply. Each point can therefore move along the axis by its
//! shortest distance, measured in slack, to something that cannot move. This is one evaluation step of
//! strategy improvement for energy games (Brim and Chaloupka, "Using Strategy Improvement to Stay Alive",
//! 2012), applied to each axis in turn.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;

use super::Solving;
use super::antichain::Antichain;
use super::arena::Number;
use super::contest::{HOPELESS, Side};
use super::fixpoint::Fixpoint;

const ENDLESS: i64 = i64::MAX;
/// Longer distances are cut to this, which is beyond the range of numbers, but finite.
const FAR: i64 = 1 << 61;

/// A state, and the position of one of its points.
type Point = (Number, usize);

/// Why one requirement on a point is met. Of several, the greatest is used.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Support {
    slack: i64,
    /// Earlier points cannot form a cycle.
    is_earlier: bool,
    /// The other axes that have slack, as bits.
    also_slack: u64,
    /// The number of the point that is relied on, if that can move too.
    on: Option<usize>,
}

impl Support {
    fn fixed(slack: i64) -> Self {
        Self { slack, is_earlier: true, also_slack: 0, on: None }
    }
}

struct Search<'s, 'f, 'm> {
    fixpoint: &'s Fixpoint<'f, 'm>,
    axis: usize,
    movable: Vec<Point>,
    numbers: FxHashMap<Point, usize>,
}

/// Moves the points of some states that were found after `time`, and returns the states that improve.
pub fn follow(fixpoint: &mut Fixpoint, states: &[Number], time: u64) -> Solving<Vec<Number>> {
    let mut improved = Vec::new();
    for axis in 0..fixpoint.contest.width() {
        let search = Search::new(fixpoint, axis, states, time);
        let (work, moves) = (search.movable.len(), search.moves());
        fixpoint.spend(work)?;
        for (state, point) in moves {
            improved.extend(fixpoint.add(state, &Antichain::above(point.len(), &point))?.then_some(state));
        }
    }
    Ok(improved)
}

impl<'s, 'f, 'm> Search<'s, 'f, 'm> {
    fn new(fixpoint: &'s Fixpoint<'f, 'm>, axis: usize, states: &[Number], time: u64) -> Self {
        let points = |state: &Number| {
            let state = *state;
            (0..fixpoint.stamps[state as usize].len()).map(move |index| (state, index))
        };
        let can_move = |&(state, index): &Point| {
            fixpoint.stamps[state as usize][index] > time
                && fixpoint.secured[state as usize].point(index)[axis] > fixpoint.contest.racer.floor()
        };
        let mut movable: Vec<Point> = states.iter().flat_map(points).filter(can_move).collect();
        movable.sort_unstable_by_key(|&(state, index)| fixpoint.stamps[state as usize][index]);
        let numbers = movable.iter().copied().zip(0..).collect();
        Self { fixpoint, axis, movable, numbers }
    }

    /// The moved points, each after those that limit it. Dijkstra's algorithm.
    fn moves(&self) -> Vec<(Number, Vec<i64>)> {
        let (mut distances, mut links) = (Vec::new(), Vec::new());
        for (number, point) in self.movable.iter().enumerate() {
            let supports = self.supports(*point).unwrap_or_else(|| vec![Support::fixed(0)]);
            let fixed = supports.iter().filter(|support| support.on.is_none());
            distances.push(fixed.map(|support| support.slack).min().unwrap_or(ENDLESS));
            links.extend(supports.iter().filter_map(|support| Some((number, support.on?, *support))));
        }
        self.unfounded(&links).into_iter().for_each(|number| distances[number] = 0);
        let mut dependants = Vec::from_iter(links.into_iter().map(|(number, on, support)| (on, number, support.slack)));
        dependants.sort_unstable();
        let limited = distances.iter().copied().zip(0..).filter(|(distance, _)| *distance < ENDLESS);
        let (mut pending, mut order): (BinaryHeap<_>, Vec<usize>) = (limited.map(Reverse).collect(), Vec::new());
        while let Some(Reverse((distance, number))) = pending.pop() {
            if distance > distances[number] {
                continue;
            }
            order.push(number);
            let first = dependants.partition_point(|(on, ..)| *on < number);
            for &(_, dependant, slack) in dependants[first..].iter().take_while(|(on, ..)| *on == number) {
                let through = (distance + slack).min(FAR);
                if through < distances[dependant] {
                    distances[dependant] = through;
                    pending.push(Reverse((through, dependant)));
                }
            }
        }
        order.extend((0..distances.len()).filter(|number| distances[*number] == ENDLESS));
        order.into_iter().filter_map(|number| self.moved(self.movable[number], distances[number])).collect()
    }

    /// Points that must stay, so that no cycle is left that gains nothing. Every cycle has a link to a point that is
    /// not earlier. For the opponents, slack on another axis will do, if no point of the cycle is indifferent to it.
    fn unfounded(&self, links: &[(usize, usize, Support)]) -> Vec<usize> {
        let tight = || links.iter().filter(|(.., support)| support.slack == 0);
        if tight().all(|(.., support)| support.is_earlier) {
            return Vec::new();
        }
        let components =
            kosaraju_scc(&DiGraph::<(), ()>::from_edges(tight().map(|(from, on, _)| (*from as u32, *on as u32))));
        let (mut component_of, mut draining) = (vec![0; self.movable.len()], Vec::new());
        for (index, component) in components.iter().enumerate() {
            component.iter().for_each(|node| component_of[node.index()] = index);
            let points = || component.iter().map(|node| self.point(self.movable[node.index()]));
            let can_drain =
                |axis| self.fixpoint.contest.racer == Side::Opponents && points().all(|point| point[axis] != HOPELESS);
            draining.push(self.other_axes(can_drain));
        }
        let is_idle = |&&(from, on, support): &&(usize, usize, Support)| {
            !support.is_earlier
                && component_of[from] == component_of[on]
                && support.also_slack & draining[component_of[on]] == 0
        };
        tight().filter(is_idle).map(|(from, ..)| *from).collect()
    }

    /// Those of the other axes that pass a test, as far as there are bits for them.
    fn other_axes(&self, test: impl Fn(usize) -> bool) -> u64 {
        let axes = (0..self.fixpoint.contest.width().min(u64::BITS as usize)).filter(|axis| *axis != self.axis);
        axes.filter(|axis| test(*axis)).map(|axis| 1 << axis).sum()
    }

    fn moved(&self, (state, index): Point, distance: i64) -> Option<(Number, Vec<i64>)> {
        let mut point = Some(distance).filter(|distance| *distance > 0).map(|_| self.point((state, index)).to_vec())?;
        let value = if distance == ENDLESS { HOPELESS } else { point[self.axis] - distance };
        point[self.axis] = self.fixpoint.contest.settled(self.axis, value)?;
        Some((state, point))
    }

    fn point(&self, (state, index): Point) -> &[i64] {
        self.fixpoint.secured[state as usize].point(index)
    }

    /// One support for each requirement on the point, if it has them.
    fn supports(&self, of: Point) -> Option<Vec<Support>> {
        let contest = self.fixpoint.contest;
        if contest.racer == Side::Opponents {
            let against = |(costs, successors): (&[i64], &[Number])| {
                let by_successors = successors.iter().filter_map(|next| self.support_in(*next, costs, of));
                by_successors.chain(self.support_by_price(costs, of)).max()
            };
            return contest.choices(of.0).map(against).collect();
        }
        let by_choice = |(costs, successors): (&[i64], &[Number])| -> Option<Vec<Support>> {
            successors.iter().map(|next| self.support_in(*next, costs, of)).collect()
        };
        let mut best = contest.choices(of.0).filter_map(by_choice).max_by_key(|all| all.iter().min().copied())?;
        let point = self.point(of);
        let floor = contest.hold.map_or(Some(0), |hold| {
            let fits = |need: &&[i64]| (0..need.len()).all(|axis| need[axis] <= point[axis]);
            hold[of.0 as usize].points().filter(fits).map(|need| need[self.axis]).min()
        })?;
        best.push(Support::fixed(point[self.axis] - floor));
        Some(best)
    }

    fn support_in(&self, next: Number, costs: &[i64], of: Point) -> Option<Support> {
        let (contest, stamps, point) = (self.fixpoint.contest, &self.fixpoint.stamps, self.point(of));
        let secured = &self.fixpoint.secured[next as usize];
        let fits = |axis: usize, later| contest.moved(axis, later, costs[axis]).is_some_and(|own| own <= point[axis]);
        let support = |index: usize| {
            let later = secured.point(index);
            if !(0..point.len()).filter(|axis| *axis != self.axis).all(|axis| fits(axis, later[axis])) {
                return None;
            }
            if later[self.axis] == HOPELESS {
                return Some(Support::fixed(ENDLESS));
            }
            let slack = |axis: usize| point[axis] - later[axis] - contest.shift(costs[axis]);
            let on = self.numbers.get(&(next, index)).copied();
            let is_earlier = on.is_none() || stamps[next as usize][index] < stamps[of.0 as usize][of.1];
            let also_slack = self.other_axes(|axis| slack(axis) > 0);
            (slack(self.axis) >= 0).then(|| Support { slack: slack(self.axis).min(FAR), is_earlier, also_slack, on })
        };
        secured.candidates(fits).filter_map(support).max()
    }

    /// The choice cannot be paid for at the point's levels.
    fn support_by_price(&self, costs: &[i64], of: Point) -> Option<Support> {
        let point = self.point(of);
        let support = |axis: usize| {
            let highest = self.fixpoint.contest.too_little(axis, costs[axis]).filter(|level| *level <= point[axis])?;
            let is_for_good = axis != self.axis || highest == HOPELESS;
            Some(Support::fixed(if is_for_good { ENDLESS } else { point[axis] - highest }))
        };
        (0..point.len()).filter_map(support).max()
    }
}
