//! Bounds for goals without a deadline, one strongly connected component after another.
//!
//! Iterating from 0 gives lower bounds. Upper bounds come from iterating down from 1, and sooner from
//! a guess just above the lower ones, which is proved by a sweep that raises none of its entries
//! (Hartmanns and Kaminski, "Optimistic Value Iteration"). A small change alone never ends the search.

use super::components::{components, is_cyclic};
use super::eliminate::{Row, eliminate};
use super::graph::{Certainty, certainties};
use super::improve;
use super::step::{ABOVE, BELOW, Stepper};
use super::table::Table;
use super::traps::Traps;
use crate::chance::effort::{Attempt, Effort, optional};
use crate::chance::game::{Node, Turn};
use crate::chance::number::{Interval, exact, slack};
use crate::chance::reach::Reach;
use crate::digraph::Lists;

/// The sweeps from below before anything else is tried.
const FIRST_PHASE: u64 = 512;
/// Of this many sweeps from below, at least one tries every choice.
const NARROW_SWEEPS: u64 = 32;
/// What solving a slow component directly may cost at first.
const DIRECT_ALLOWANCE: u64 = 1 << 24;
/// In a concurrent game the bounds need not meet. Iteration ends after this much work, and these sweeps.
const CONCURRENT_ALLOWANCE: (u64, u64) = (1 << 30, 4_000);
/// What a matrix costs on top of its branches.
const MATRIX_OVERHEAD: u64 = 128;

/// For every node. Those that the roots do not reach may be left at 0 and 1.
pub struct Bounds {
    pub low: Vec<f64>,
    pub high: Vec<f64>,
}

pub fn bounds(reach: &Reach<f64>, width: f64, effort: &mut Effort) -> Attempt<Bounds> {
    bounds_from(reach, &reach.roots, width, effort)
}

/// The same for the nodes that other roots reach.
pub fn bounds_from(reach: &Reach<f64>, roots: &[Node], width: f64, effort: &mut Effort) -> Attempt<Bounds> {
    let (game, certainties) = (&*reach.game, certainties(reach, effort)?);
    let components = components(game, roots, |node| certainties[node as usize] == Certainty::Sometimes, effort)?;
    let stepper = Stepper { game, seeker: reach.seeker };
    let share = 0.9 * width / f64::from(depth(stepper, &components).max(1));
    let known = |otherwise| certainties.iter().map(|certainty| certainty.value().unwrap_or(otherwise)).collect();
    let mut bounds = Bounds { low: known(0.0), high: known(1.0) };
    for nodes in components.iter() {
        if needs_iteration(stepper, nodes) {
            Component::new(stepper, nodes, &mut bounds).narrow(share, effort)?;
        } else {
            effort.spend(4 * game.successors(nodes[0]).len() as u64)?;
            bounds.low[nodes[0] as usize] = stepper.step::<BELOW>(nodes[0], &bounds.low, effort)?;
            bounds.high[nodes[0] as usize] = stepper.step::<ABOVE>(nodes[0], &bounds.high, effort)?;
        }
    }
    Ok(bounds)
}

pub fn needs_iteration(stepper: Stepper, nodes: &[Node]) -> bool {
    nodes.len() > 1 || matches!(stepper.game.turn(nodes[0]), Turn::Both(_)) && is_cyclic(stepper.game, nodes)
}

/// The most components on one path that each add to the width.
fn depth(stepper: Stepper, components: &Lists) -> u32 {
    let mut depths = vec![0; stepper.game.nodes() as usize];
    for nodes in components.iter() {
        let below = nodes.iter().flat_map(|node| stepper.game.successors(*node)).map(|next| depths[*next as usize]);
        let depth = below.max().unwrap_or(0) + u32::from(needs_iteration(stepper, nodes));
        nodes.iter().for_each(|node| depths[*node as usize] = depth);
    }
    depths.into_iter().max().unwrap_or(0)
}

/// What one sweep over some nodes costs.
pub fn sweep_work(stepper: Stepper, nodes: &[Node]) -> u64 {
    let of_node = |node: &Node| {
        let overhead = if let Turn::Both(_) = stepper.game.turn(*node) { MATRIX_OVERHEAD } else { 2 };
        2 * stepper.game.successors(*node).len() as u64 + overhead
    };
    nodes.iter().map(of_node).sum()
}

#[inline]
fn sweep<const IS_ABOVE: bool>(
    stepper: Stepper,
    nodes: &[Node],
    table: Option<&Table>,
    values: &mut [f64],
    effort: &mut Effort,
    mut update: impl FnMut(usize, &mut f64, f64),
) -> Attempt<()> {
    if let Some(table) = table {
        table.sweep::<IS_ABOVE>(values, update);
        return Ok(());
    }
    for (at, node) in nodes.iter().enumerate() {
        let new = stepper.step::<IS_ABOVE>(*node, values, effort)?;
        update(at, &mut values[*node as usize], new);
    }
    Ok(())
}

struct Component<'a> {
    stepper: Stepper<'a>,
    nodes: &'a [Node],
    bounds: &'a mut Bounds,
    work: u64,
    table: Option<Table>,
    narrows: bool,
    traps: Option<Traps>,
    caps: Vec<f64>,
}

impl<'a> Component<'a> {
    fn new(stepper: Stepper<'a>, nodes: &'a [Node], bounds: &'a mut Bounds) -> Self {
        let (table, work) = (Table::new(stepper, nodes), sweep_work(stepper, nodes));
        let narrows = table.as_ref().is_some_and(Table::is_worth_narrowing);
        Self { stepper, nodes, bounds, work, table, narrows, traps: None, caps: Vec::new() }
    }

    /// Brings the bounds within `share` of the width that the nodes outside pass on.
    fn narrow(mut self, share: f64, effort: &mut Effort) -> Attempt<()> {
        let (game, started, inherited) = (self.stepper.game, effort.spent(), self.inherited_width());
        let is_concurrent = self.nodes.iter().any(|node| matches!(game.turn(*node), Turn::Both(_)));
        // The closer the lower bounds are, the sooner a guess is proved, and narrow sweeps are cheap.
        let (mut tolerance, mut sweeps) = (share / if self.narrows { 1024.0 } else { 4.0 }, 0);
        loop {
            let (made, distance) = self.raise(sweeps.max(FIRST_PHASE), tolerance, effort)?;
            sweeps += made;
            if distance <= tolerance {
                self.guess(inherited + 0.75 * share, sweeps + 8, effort)?;
                tolerance /= 8.0;
            }
            // Most components have no trap, and their first guess is proved without looking for one.
            if self.width() > inherited + share {
                self.find_traps(effort)?;
            }
            let mut has_fallen = false;
            for _ in 0..sweeps / 8 + 1 {
                if self.width() <= inherited + share {
                    return Ok(());
                }
                has_fallen = self.lower(false, effort)?;
            }
            let (spent, is_stalled) = (effort.spent() - started, distance == 0.0 && !has_fallen);
            if !is_concurrent && (is_stalled || sweeps >= FIRST_PHASE) {
                let allowance = if is_stalled { 64 * DIRECT_ALLOWANCE } else { DIRECT_ALLOWANCE };
                if optional(self.solve_directly(&mut Effort::new(effort.control, allowance + spent / 4)))?.is_some() {
                    return Ok(());
                }
            }
            if is_stalled || is_concurrent && spent > CONCURRENT_ALLOWANCE.0 && sweeps > CONCURRENT_ALLOWANCE.1 {
                return Ok(());
            }
            // A phase that ends at once must still lengthen the next guess.
            sweeps += sweeps / 4 + 1;
        }
    }

    /// The component's own nodes still have the bounds 0 and 1, which no other open node has exactly.
    fn inherited_width(&self) -> f64 {
        let successors = self.nodes.iter().flat_map(|node| self.stepper.game.successors(*node));
        successors.map(|next| self.width_at(*next)).filter(|width| *width < 1.0).fold(0.0, f64::max)
    }

    fn width(&self) -> f64 {
        self.nodes.iter().map(|node| self.width_at(*node)).fold(0.0, f64::max)
    }

    fn width_at(&self, node: Node) -> f64 {
        self.bounds.high[node as usize] - self.bounds.low[node as usize]
    }

    /// Sweeps until the rate of change suggests that the limit is within the tolerance. Returns the
    /// number of sweeps and that estimate. Where it pays, most sweeps try only the seeker's best choices.
    fn raise(&mut self, most: u64, tolerance: f64, effort: &mut Effort) -> Attempt<(u64, f64)> {
        let (mut before, mut distance, mut narrow) = (0.0, f64::INFINITY, None);
        for sweep in 1..=most {
            let is_full =
                !self.narrows || distance <= tolerance || sweep.is_power_of_two() || sweep % NARROW_SWEEPS == 0;
            let change = self.sweep_from_below(narrow.as_ref().filter(|_| !is_full), effort)?;
            distance = match change {
                0.0 => 0.0,
                _ if change < before => change * before / (before - change),
                _ => f64::INFINITY,
            };
            if is_full && (distance <= tolerance || sweep == most) {
                return Ok((sweep, distance));
            }
            if is_full && self.narrows {
                narrow = self.table.as_ref().map(|table| table.narrowed(&self.bounds.low));
            }
            before = change;
        }
        Ok((most, f64::INFINITY))
    }

    /// Returns the largest gain.
    fn sweep_from_below(&mut self, narrow: Option<&Table>, effort: &mut Effort) -> Attempt<f64> {
        effort.spend(narrow.map_or(self.work, Table::work))?;
        let mut change = 0.0;
        let update = |_, value: &mut f64, new: f64| {
            change = if new - *value > change { new - *value } else { change };
            *value = if new > *value { new } else { *value };
        };
        let table = narrow.or(self.table.as_ref());
        sweep::<BELOW>(self.stepper, self.nodes, table, &mut self.bounds.low, effort, update)?;
        Ok(change)
    }

    fn find_traps(&mut self, effort: &mut Effort) -> Attempt<()> {
        let (game, seeker) = (self.stepper.game, self.stepper.seeker);
        let chooses = |side| self.nodes.iter().any(|node| game.chooses(side, *node));
        // If only the avoider chooses, a trap has the value 0, which the graph has shown already.
        if chooses(seeker) && (self.traps.is_none() || chooses(seeker.other())) {
            self.traps = Some(Traps::find(self.stepper, self.nodes, &self.bounds.low, effort)?);
        }
        Ok(())
    }

    /// Keeps a guess for the upper bounds if it can be proved.
    fn guess(&mut self, margin: f64, most: u64, effort: &mut Effort) -> Attempt<()> {
        let proved = Vec::from_iter(self.nodes.iter().map(|node| self.bounds.high[*node as usize]));
        for (node, high) in self.nodes.iter().zip(&proved) {
            self.bounds.high[*node as usize] = high.min(self.bounds.low[*node as usize] + margin);
        }
        let mut is_proved = false;
        for _ in 0..most {
            is_proved = !self.lower(true, effort)?;
            if is_proved {
                break;
            }
        }
        for (node, old) in self.nodes.iter().zip(proved) {
            let high = &mut self.bounds.high[*node as usize];
            *high = if is_proved { high.min(old) } else { old };
        }
        Ok(())
    }

    /// One sweep from above. It tells whether a guess has had to rise, or else whether a bound has fallen.
    fn lower(&mut self, is_guess: bool, effort: &mut Effort) -> Attempt<bool> {
        effort.spend(self.work)?;
        let (high, mut has_moved) = (&mut self.bounds.high, false);
        if let Some(traps) = &self.traps {
            traps.cap(self.nodes.len(), high, self.stepper.game.roundings, &mut self.caps);
        }
        let caps = &self.caps[..];
        sweep::<ABOVE>(self.stepper, self.nodes, self.table.as_ref(), high, effort, |at, value, new| {
            let new = new.min(caps.get(at).copied().unwrap_or(1.0));
            has_moved |= if is_guess { new > *value } else { new < *value };
            *value = if is_guess || new < *value { new } else { *value };
        })?;
        Ok(has_moved)
    }

    fn solve_directly(&mut self, effort: &mut Effort) -> Attempt<()> {
        let (low, high) = (self.direct(&self.bounds.low, effort)?, self.direct(&self.bounds.high, effort)?);
        for (at, node) in self.nodes.iter().map(|node| *node as usize).enumerate() {
            self.bounds.low[node] = self.bounds.low[node].max(low[at].low);
            self.bounds.high[node] = self.bounds.high[node].min(high[at].high);
        }
        Ok(())
    }

    /// The values, if those outside were exact.
    fn direct(&self, outside: &[f64], effort: &mut Effort) -> Attempt<Vec<Interval>> {
        let (game, nodes) = (self.stepper.game, self.nodes);
        let longest = nodes.iter().map(|node| game.successors(*node).len() as u64).max().unwrap_or(0);
        let per_row = game.roundings + longest + 2;
        let (values, roundings) = if nodes.iter().all(|node| game.choices(*node).len() == 1) {
            effort.spend(16 * self.work)?;
            let row = |node: &Node| Row::of(game, nodes, (*node, game.choices(*node).start), outside, |weight| *weight);
            eliminate(nodes.iter().map(row).collect::<Attempt<_>>()?, per_row, effort)?
        } else {
            let values = improve::of_component(game, self.stepper.seeker, nodes, outside, |it| exact(*it), effort)?;
            (values.iter().map(|value| Interval::of_fraction(value).low).collect(), 3 * per_row * nodes.len() as u64)
        };
        Ok(values.into_iter().map(|value| Interval::around(value, slack(roundings).exp_m1(), 0.0)).collect())
    }
}
