//! Sets of nodes in which play can stay for ever, where iteration from above would stick.
//!
//! Whatever the set, and whatever mixes the avoiding side keeps to in it, no node of the set is worth
//! more than the seeker's best way out. The sets that make this tight are the maximal end components
//! under the avoider's best mixes (Kelmendi, Krämer, Křetínský and Weininger, "Value Iteration for
//! Simple Stochastic Games").

use super::components::position;
use super::step::{ABOVE, BELOW, Stepper, Yield};
use crate::chance::effort::{Attempt, Effort};
use crate::chance::game::{Node, Turn};
use crate::digraph::Lists;

#[derive(Default)]
pub struct Traps(Vec<Trap>);

struct Trap {
    /// Positions in the component.
    members: Vec<Node>,
    /// For each move of the seeker that may leave, the branches that do.
    exits: Vec<Vec<(Node, f64)>>,
}

/// A move of the seeker: its node and its targets, as positions in the component.
type Move<'t> = (Node, &'t [Node]);

impl Traps {
    pub fn find(stepper: Stepper, component: &[Node], low: &[f64], effort: &mut Effort) -> Attempt<Self> {
        let (mut movers, mut moves, mut sets) = (Vec::new(), Lists::default(), Vec::new());
        for (at, node) in (0..).zip(component) {
            let mut may_stay = false;
            each_move(stepper, *node, low, effort, |branches| {
                may_stay |= branches.iter().any(|(target, _)| target == node);
                let inner = branches.iter().map(|(target, _)| position(component, *target).map(|at| at as Node));
                if let Some(targets) = inner.collect::<Option<Vec<_>>>().filter(|all| all.iter().any(|to| *to != at)) {
                    movers.push(at);
                    moves.push(&targets);
                }
            })?;
            // With a move that stays, any mix looks as good as another from above.
            sets.extend((may_stay && matches!(stepper.game.turn(*node), Turn::Both(_))).then(|| vec![at]));
        }
        sets.extend(end_components(movers.into_iter().zip(moves.iter()).collect(), component.len() as Node, effort)?);
        let trap = |members: Vec<Node>| {
            let is_member = |node| position(component, node).is_some_and(|at| position(&members, at as Node).is_some());
            let mut exits = Vec::new();
            for member in &members {
                each_move(stepper, component[*member as usize], low, effort, |branches| {
                    let leaving = Vec::from_iter(branches.iter().copied().filter(|(target, _)| !is_member(*target)));
                    exits.extend((!leaving.is_empty()).then_some(leaving));
                })?;
            }
            Ok(Trap { members, exits })
        };
        sets.into_iter().map(trap).collect::<Attempt<_>>().map(Self)
    }

    /// Gives each position of the component the most that it can be worth. Without traps, `caps` is left empty.
    pub fn cap(&self, size: usize, high: &[f64], roundings: u64, caps: &mut Vec<f64>) {
        caps.clear();
        caps.resize(if self.0.is_empty() { 0 } else { size }, 1.0);
        for trap in &self.0 {
            let worth = |exit: &Vec<(Node, f64)>| {
                let add = |sum: Yield<ABOVE>, &(target, weight)| sum.with_branch(weight, high[target as usize]);
                exit.iter().fold(Yield::NONE, add).average(roundings + 1)
            };
            let best = trap.exits.iter().map(worth).fold(0.0, f64::max);
            trap.members.iter().for_each(|member| caps[*member as usize] = caps[*member as usize].min(best));
        }
    }
}

/// Shows `visitor` the branches of each move of the seeker, against the mix that is best from below.
fn each_move(
    stepper: Stepper,
    node: Node,
    low: &[f64],
    effort: &mut Effort,
    mut visitor: impl FnMut(&[(Node, f64)]),
) -> Attempt<()> {
    effort.spend(32 + 16 * stepper.game.successors(node).len() as u64)?;
    let (replies, mut branches) = (stepper.moves::<BELOW>(node, low, effort)?.0.columns, Vec::new());
    for row in 0..stepper.rows(node) {
        branches.clear();
        for (column, share) in &replies {
            let choice = stepper.game.branches(stepper.choice(node, row, *column));
            branches.extend(choice.map(|(target, weight)| (target, share * weight)));
        }
        visitor(&branches);
    }
    Ok(())
}

/// The maximal end components of more than one node. Moves that leave their strongly connected component are
/// dropped until none does.
fn end_components(mut moves: Vec<Move>, count: Node, effort: &mut Effort) -> Attempt<Vec<Vec<Node>>> {
    loop {
        drop_dead_ends(&mut moves, count, effort)?;
        effort.spend(4 * u64::from(count) + 16 * moves.len() as u64)?;
        let edges = moves.iter().flat_map(|(node, targets)| targets.iter().map(|target| (*node, *target)));
        let successors = Lists::grouped(count, edges);
        let components = Lists::components(count, 0..count, |_| true, |node| successors.of(node));
        let mut home = vec![0; count as usize];
        for (number, members) in (0u32..).zip(components.iter()) {
            members.iter().for_each(|member| home[*member as usize] = number);
        }
        let before = moves.len();
        moves.retain(|(node, targets)| targets.iter().all(|to| home[*to as usize] == home[*node as usize]));
        if moves.len() == before {
            return Ok(components.iter().filter(|members| members.len() > 1).map(<[Node]>::to_vec).collect());
        }
    }
}

/// Drops the moves that may lead to a node without any, which is cheaper than a search for components.
fn drop_dead_ends(moves: &mut Vec<Move>, count: Node, effort: &mut Effort) -> Attempt<()> {
    let mut left = vec![0u32; count as usize];
    moves.iter().for_each(|(node, _)| left[*node as usize] += 1);
    loop {
        let before = moves.len();
        effort.spend(8 * before as u64)?;
        moves.retain(|(node, targets)| {
            let is_kept = targets.iter().all(|target| left[*target as usize] > 0);
            left[*node as usize] -= u32::from(!is_kept);
            is_kept
        });
        if moves.len() == before {
            return Ok(());
        }
        // Dead ends spread in both directions.
        moves.reverse();
    }
}
