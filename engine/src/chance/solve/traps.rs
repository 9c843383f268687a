//! Sets of nodes in which play can stay for ever, where iteration from above would stick.
//!
//! Whatever the set, and whatever mixes the avoiding side keeps to in it, no node of the set is worth
//! more than the seeker's best way out. The sets that make this tight are the maximal end components
//! under the avoider's best mixes (Kelmendi, Krämer, Křetínský and Weininger, "Value Iteration for
//! Simple Stochastic Games").

use super::components::{Components, position};
use super::step::{ABOVE, BELOW, Stepper, Yield};
use crate::chance::effort::{Attempt, Effort};
use crate::chance::game::{Node, Turn};

#[derive(Default)]
pub struct Traps(Vec<Trap>);

struct Trap {
    /// Positions in the component.
    members: Vec<Node>,
    /// For each move of the seeker that may leave, the branches that do.
    exits: Vec<Vec<(Node, f64)>>,
}

/// The seeker's moves that are not known to leave every end component, as one table.
#[derive(Default)]
struct Moves {
    /// Each move's node and the end of its targets, as positions in the component.
    ends: Vec<(Node, u32)>,
    targets: Vec<Node>,
}

impl Traps {
    pub fn find(stepper: Stepper, component: &[Node], low: &[f64], effort: &mut Effort) -> Attempt<Self> {
        let (mut moves, mut sets) = (Moves::default(), Vec::new());
        for (at, node) in (0..).zip(component) {
            let mut may_stay = false;
            each_move(stepper, *node, low, effort, |branches| {
                may_stay |= branches.iter().any(|(target, _)| target == node);
                let inner = branches.iter().map(|(target, _)| position(component, *target).map(|at| at as Node));
                if let Some(targets) = inner.collect::<Option<Vec<_>>>().filter(|all| all.iter().any(|to| *to != at)) {
                    moves.push(at, &targets);
                }
            })?;
            // With a move that stays, any mix looks as good as another from above.
            sets.extend((may_stay && matches!(stepper.game.turn(*node), Turn::Both(_))).then(|| vec![at]));
        }
        sets.extend(moves.end_components(component.len() as Node, effort)?);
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

impl Moves {
    fn push(&mut self, node: Node, targets: &[Node]) {
        self.targets.extend_from_slice(targets);
        self.ends.push((node, self.targets.len() as u32));
    }

    fn iter(&self) -> impl Iterator<Item = (Node, &[Node])> {
        let starts = std::iter::once(0).chain(self.ends.iter().map(|(_, end)| *end));
        starts.zip(&self.ends).map(|(start, (node, end))| (*node, &self.targets[start as usize..*end as usize]))
    }

    /// Drops the moves that may lead to a node without any, which is cheaper than a search for components.
    fn without_dead_ends(self, count: Node, effort: &mut Effort) -> Attempt<Self> {
        let (mut left, mut moves) = (vec![0u32; count as usize], Vec::from_iter(self.iter()));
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
                break;
            }
            // Dead ends spread in both directions.
            moves.reverse();
        }
        moves.sort_unstable_by_key(|(node, _)| *node);
        let mut kept = Self::default();
        moves.into_iter().for_each(|(node, targets)| kept.push(node, targets));
        Ok(kept)
    }

    /// Those of more than one node. Moves that leave their strongly connected component are dropped
    /// until none does.
    fn end_components(mut self, count: Node, effort: &mut Effort) -> Attempt<Vec<Vec<Node>>> {
        loop {
            self = self.without_dead_ends(count, effort)?;
            let mut first = vec![0; count as usize + 1];
            self.ends.iter().for_each(|(node, end)| first[*node as usize + 1] = *end as usize);
            (1..first.len()).for_each(|at| first[at] = first[at].max(first[at - 1]));
            let successors = |node: Node| &self.targets[first[node as usize]..first[node as usize + 1]];
            let components = Components::of_graph(count, successors, effort)?;
            let mut home = vec![0; count as usize];
            for (number, members) in (0u32..).zip(components.iter()) {
                members.iter().for_each(|member| home[*member as usize] = number);
            }
            let mut kept = Self::default();
            let stays =
                |node: Node, targets: &[Node]| targets.iter().all(|to| home[*to as usize] == home[node as usize]);
            self.iter().filter(|(node, targets)| stays(*node, targets)).for_each(|(node, to)| kept.push(node, to));
            if kept.ends.len() == self.ends.len() {
                return Ok(components.iter().filter(|members| members.len() > 1).map(<[Node]>::to_vec).collect());
            }
            self = kept;
        }
    }
}
