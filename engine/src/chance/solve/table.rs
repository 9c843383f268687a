//! A component in which the sides take turns, laid out for sweeping: in order, with the branches that
//! stay at their node divided out, so that a step is nothing but sums of products.

use super::matrix::best;
use super::step::Stepper;
use crate::chance::game::{Node, Turn};
use crate::chance::number::{Number, TINY, slack};

#[derive(Default)]
pub struct Table {
    rows: Vec<Row>,
    /// For each choice, how many branches it has.
    lengths: Vec<u32>,
    branches: Vec<Branch>,
    slack: f64,
}

#[derive(Clone, Copy)]
struct Row {
    node: Node,
    choices: u32,
    is_seekers: bool,
}

/// Sweeps wait for memory, so padding would slow them down.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Branch {
    weight: f64,
    target: Node,
}

impl Table {
    /// Nothing if both sides choose at once somewhere, or if the chance of leaving a node has underflowed.
    pub fn new(Stepper { game, seeker }: Stepper, nodes: &[Node]) -> Option<Self> {
        let mut table = Self::default();
        for &node in nodes {
            let Turn::Of(side) = game.turn(node) else { return None };
            table.rows.push(Row { node, choices: game.choices(node).len() as u32, is_seekers: side == seeker });
            for choice in game.choices(node) {
                let leaving = || game.branches(choice).filter(|(target, _)| *target != node);
                let (mass, start) = (leaving().map(|(_, weight)| weight).sum::<f64>(), table.branches.len());
                leaving().for_each(|(target, weight)| table.branches.push(Branch { weight: weight / mass, target }));
                if table.branches.len() > start && mass.has_underflowed() {
                    return None;
                }
                table.lengths.push((table.branches.len() - start) as u32);
            }
        }
        table.slack = slack(game.roundings + u64::from(*table.lengths.iter().max()?) + 4);
        Some(table)
    }

    pub fn work(&self) -> u64 {
        (2 * self.branches.len() + 2 * self.rows.len()) as u64
    }

    /// Steps at each node in turn. `update` gets its position, its entry of the values, and the step's result.
    #[inline]
    pub fn sweep<const IS_ABOVE: bool>(&self, values: &mut [f64], mut update: impl FnMut(usize, &mut f64, f64)) {
        let (mut lengths, mut branches) = (&self.lengths[..], &self.branches[..]);
        for (at, row) in self.rows.iter().enumerate() {
            let (mut least, mut most) = (f64::INFINITY, 0.0);
            for length in take(&mut lengths, row.choices) {
                let worth = expectation(take(&mut branches, *length), values);
                least = if worth < least { worth } else { least };
                most = if worth > most { worth } else { most };
            }
            let worth = if row.is_seekers { most } else { least };
            let bound = if IS_ABOVE { worth * (1.0 + self.slack) + TINY } else { worth * (1.0 - self.slack) - TINY };
            update(at, &mut values[row.node as usize], bound);
        }
    }

    /// The table in which the seeker keeps only its best choices. Its sweeps are quicker, and from
    /// below as sound.
    pub fn narrowed(&self, values: &[f64]) -> Self {
        let mut narrow = Self { slack: self.slack, ..Self::default() };
        let (mut lengths, mut branches, mut choices) = (&self.lengths[..], &self.branches[..], Vec::new());
        for row in &self.rows {
            choices.clear();
            choices.extend(take(&mut lengths, row.choices).iter().map(|length| take(&mut branches, *length)));
            if row.is_seekers {
                let (position, _) = best(choices.iter().map(|choice| expectation(choice, values)), true);
                choices.swap(0, position);
                choices.truncate(1);
            }
            narrow.rows.push(Row { choices: choices.len() as u32, ..*row });
            for choice in &choices {
                narrow.lengths.push(choice.len() as u32);
                narrow.branches.extend_from_slice(choice);
            }
        }
        narrow
    }

    /// Whether narrowing leaves few enough of the choices to pay for itself.
    pub fn is_worth_narrowing(&self) -> bool {
        let kept: usize = self.rows.iter().map(|row| if row.is_seekers { 1 } else { row.choices as usize }).sum();
        2 * kept <= self.lengths.len()
    }
}

#[inline(always)]
fn take<'t, T>(items: &mut &'t [T], count: u32) -> &'t [T] {
    let (first, rest) = items.split_at(count as usize);
    *items = rest;
    first
}

#[inline(always)]
fn expectation(branches: &[Branch], values: &[f64]) -> f64 {
    let mut sum = 0.0;
    for &Branch { weight, target } in branches {
        sum += weight * values[target as usize];
    }
    sum
}
