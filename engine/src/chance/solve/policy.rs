//! Both sides' best play in a game without a deadline.
//!
//! The avoider does well with whatever is best for one round. The seeker does not, since a move
//! that only keeps the value may keep it for ever. It takes the mix with which iteration from 0 last
//! gained at a node, and that guarantees the iterate (Chatterjee, de Alfaro and Henzinger, "Strategy
//! Improvement for Concurrent Reachability Games").

use rand::Rng;

use super::components::components;
use super::iterate::{bounds_from, needs_iteration, sweep_work};
use super::step::{ABOVE, BELOW, Stepper};
use crate::chance::effort::{Attempt, Effort};
use crate::chance::game::{Node, Side};
use crate::chance::number::Interval;
use crate::chance::reach::{Reach, Status};

/// The work after which components get only a few sweeps each.
const ALLOWANCE: u64 = 1 << 28;
const FEW_SWEEPS: usize = 200;
const MAX_SAMPLED_ROUNDS: usize = 100_000;

/// Moves by their positions, with weights that sum to 1.
pub type Mix = Vec<(usize, f64)>;

pub struct Policy {
    pub reach: Reach<f64>,
    /// For each node, the seeker's mix and the avoider's.
    mixes: Vec<[Mix; 2]>,
    /// For each node, what the seeker's mixes guarantee, and what the avoider's concede.
    pub values: Vec<Interval>,
}

impl Policy {
    pub fn new(reach: Reach<f64>, width: f64, effort: &mut Effort) -> Attempt<Self> {
        let (game, everywhere) = (&*reach.game, Vec::from_iter(0..reach.game.nodes()));
        effort.hold(game.bytes() + 160 * everywhere.len())?;
        let (stepper, bounds) =
            (Stepper { game, seeker: reach.seeker }, bounds_from(&reach, &everywhere, width, effort)?);
        let mut earned = Vec::from_iter(reach.status.iter().map(|status| f64::from(*status == Status::Won)));
        let mut mixes = vec![[vec![(0, 1.0)], vec![(0, 1.0)]]; everywhere.len()];
        let started = effort.spent();
        for nodes in components(game, &everywhere, |node| reach.is_open(node), effort)?.iter() {
            for sweep in 1.. {
                effort.spend(4 * sweep_work(stepper, nodes))?;
                let (mut has_gained, mut is_short) = (false, false);
                for node in nodes.iter().map(|node| *node as usize) {
                    let (moves, value) = stepper.moves::<BELOW>(node as Node, &earned, effort)?;
                    if value > earned[node] {
                        (mixes[node][0], earned[node], has_gained) = (moves.rows, value, true);
                    }
                    is_short |= earned[node] < bounds.low[node] * (1.0 - width);
                }
                let is_spent = effort.spent() - started > ALLOWANCE && sweep > FEW_SWEEPS;
                if !(needs_iteration(stepper, nodes) && has_gained && is_short) || is_spent {
                    break;
                }
            }
            for node in nodes {
                mixes[*node as usize][1] = stepper.moves::<ABOVE>(*node, &bounds.high, effort)?.0.columns;
            }
        }
        let values = earned.into_iter().zip(bounds.high).map(|(low, high)| Interval { low, high }).collect();
        Ok(Self { reach, mixes, values })
    }

    pub fn mix(&self, node: Node, side: Side) -> &Mix {
        &self.mixes[node as usize][usize::from(side != self.reach.seeker)]
    }

    /// Plays both sides' mixes once, and tells whether the goal was reached. A play that goes on
    /// too long has not.
    pub fn sample(&self, mut node: Node, dice: &mut impl Rng, effort: &mut Effort) -> Attempt<bool> {
        let stepper = Stepper { game: &self.reach.game, seeker: self.reach.seeker };
        for _ in 0..MAX_SAMPLED_ROUNDS {
            if !self.reach.is_open(node) || self.values[node as usize].high == 0.0 {
                break;
            }
            effort.spend(64)?;
            let [row, column] =
                self.mixes[node as usize].each_ref().map(|mix| drawn(mix.iter().copied(), dice.random()));
            let branches = stepper.game.branches(stepper.choice(node, row, column));
            node = drawn(branches.map(|(target, weight)| (target, *weight)), dice.random());
        }
        Ok(self.reach.status[node as usize] == Status::Won)
    }
}

/// The item whose share of the weights holds a number from 0 to 1.
pub fn drawn<T>(items: impl Iterator<Item = (T, f64)>, mut fraction: f64) -> T {
    let mut last = None;
    for (item, weight) in items {
        last = Some(item);
        fraction -= weight;
        if fraction < 0.0 {
            break;
        }
    }
    last.expect("there is something to draw")
}
