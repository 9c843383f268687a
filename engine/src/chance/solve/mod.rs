//! The value of a game of reaching: between floats, on the graph alone, or as a fraction.

mod components;
mod eliminate;
mod graph;
mod improve;
mod iterate;
mod matrix;
mod policy;
mod step;
mod sweep;
mod table;
mod traps;

use num_rational::BigRational;

use super::effort::{Attempt, Effort};
use super::game::Node;
use super::number::{Interval, Number};
use super::reach::{Reach, Status};
pub use graph::{Certainty, can_reach};
pub use policy::{Policy, drawn};

/// For each root, an interval that contains its value. They are wider than asked only where
/// iteration has stalled or, in a concurrent game, has used up its allowance.
pub fn intervals(reach: &Reach<f64>, width: f64, effort: &mut Effort) -> Attempt<Vec<Interval>> {
    let Some(deadline) = &reach.deadline else {
        let bounds = iterate::bounds(reach, width, effort)?;
        return Ok(at_roots(reach, |node| Interval { low: bounds.low[node], high: bounds.high[node] }));
    };
    let mut intervals = sweep::intervals(reach, deadline, effort)?;
    if intervals.iter().any(|interval| interval.low == 0.0 || interval.high == 1.0) {
        for (interval, certainty) in intervals.iter_mut().zip(certainties(reach, effort)?) {
            *interval = certainty.value().map_or(*interval, Interval::exactly);
        }
    }
    Ok(intervals)
}

/// For each root, what the graph says of its value.
pub fn certainties<N: Number>(reach: &Reach<N>, effort: &mut Effort) -> Attempt<Vec<Certainty>> {
    let all = match &reach.deadline {
        Some(deadline) => sweep::certainties(reach, deadline, effort)?,
        None => graph::certainties(reach, effort)?,
    };
    Ok(at_roots(reach, |node| all[node]))
}

/// For each root, its value. That is refused where both sides choose at once on a cycle, as the
/// value may be irrational.
pub fn fractions(reach: &Reach<BigRational>, effort: &mut Effort) -> Attempt<Vec<BigRational>> {
    let all = match &reach.deadline {
        Some(deadline) => sweep::values(reach, deadline, effort)?.0,
        None => improve::values(reach, effort)?,
    };
    Ok(at_roots(reach, |node| all[node].clone()))
}

/// Whether the side that avoids the goal can ever do so for good, where some path still reaches it.
pub fn can_stall(reach: &Reach<f64>, effort: &mut Effort) -> Attempt<bool> {
    let certainties = graph::certainties(reach, effort)?;
    let is_won = |node: Node| reach.status[node as usize] == Status::Won;
    let is_possible = can_reach(&reach.game, is_won, |node| reach.is_open(node), effort)?;
    Ok(certainties
        .iter()
        .zip(is_possible)
        .any(|(certainty, is_possible)| is_possible && *certainty == Certainty::Never))
}

/// Whether there is a node from which the seeker comes as near to the goal as it likes, but is never sure of it.
pub fn has_limits<N: Number>(reach: &Reach<N>, effort: &mut Effort) -> Attempt<bool> {
    Ok(graph::certainties(reach, effort)?.contains(&Certainty::Nearly))
}

fn at_roots<N, T>(reach: &Reach<N>, of: impl Fn(usize) -> T) -> Vec<T> {
    reach.roots.iter().map(|root| of(*root as usize)).collect()
}
