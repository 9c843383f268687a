//! Goals with a deadline, by backward induction: each sweep reads only the one before.

use super::graph::Certainty;
use super::matrix::{self, best};
use crate::chance::effort::{Attempt, Effort};
use crate::chance::game::{Game, Node, Side, Turn};
use crate::chance::number::{Interval, Number, slack};
use crate::chance::reach::{Deadline, Reach, Status};

/// A sweep is monotone, and commutes with scaling and with adding a constant. So the errors of the
/// sweeps add up and are not magnified, and one vector of floats is enough.
pub fn intervals(reach: &Reach<f64>, deadline: &Deadline, effort: &mut Effort) -> Attempt<Vec<Interval>> {
    let game = &*reach.game;
    let (values, gap) = values(reach, deadline, effort)?;
    let longest = (0..game.all_choices()).map(|choice| game.targets(choice).len()).max().unwrap_or(0);
    let widest = (0..game.nodes()).map(|node| match game.turn(node) {
        Turn::Of(_) => 0,
        Turn::Both(matrix) => matrix.moves(Side::Coalition).min(matrix.columns),
    });
    let per_round = slack(game.roundings + longest as u64 + 2 * widest.max().unwrap_or(0) as u64 + 4);
    let relative = (per_round * f64::from(deadline.rounds)).exp_m1() * 1.01;
    let absolute = gap * f64::from(deadline.rounds) * (1.01 + relative);
    Ok(reach.roots.iter().map(|root| Interval::around(values[*root as usize], relative, absolute)).collect())
}

/// Right for the roots, and with them the most that any matrix game's value was missed by.
pub fn values<N: Number>(reach: &Reach<N>, deadline: &Deadline, effort: &mut Effort) -> Attempt<(Vec<N>, N)> {
    let mut gap = N::zero();
    let values = induce(reach, deadline, [N::zero(), N::one()], effort, |node, values, effort| {
        node_value(&reach.game, reach.seeker, node, values, &mut gap, effort)
    })?;
    Ok((values, gap))
}

/// The value of one round from a node. `gap` rises to what that may be short by.
#[inline]
pub fn node_value<N: Number>(
    game: &Game<N>,
    seeker: Side,
    node: Node,
    values: &[N],
    gap: &mut N,
    effort: &mut Effort,
) -> Attempt<N> {
    let value = match game.turn(node) {
        Turn::Of(side) => {
            let (mut least, mut most) = (N::one(), N::zero());
            for choice in game.choices(node) {
                let worth = game.expectation(choice, values);
                least = if worth < least { worth.clone() } else { least };
                most = if worth > most { worth } else { most };
            }
            if side == seeker { most } else { least }
        }
        Turn::Both(matrix) => {
            let expectations = game.choices(node).map(|choice| game.expectation(choice, values));
            let entries = matrix.entries(seeker, &Vec::from_iter(expectations));
            let columns = matrix.moves(seeker.other());
            let (low, high) = matrix::solve(&entries, columns, effort)?.guarantees(&entries, columns);
            if high.clone() - &low > *gap {
                *gap = high - &low;
            }
            low
        }
    };
    effort.spend(2 * game.successors(node).len() as u64 * value.cost())?;
    Ok(value)
}

/// Right for the roots.
pub fn certainties<N: Number>(reach: &Reach<N>, deadline: &Deadline, effort: &mut Effort) -> Attempt<Vec<Certainty>> {
    let (game, seeker) = (&*reach.game, reach.seeker);
    let ends = [Certainty::Never, Certainty::Surely];
    induce(reach, deadline, ends, effort, |node, values, effort| {
        effort.spend(game.successors(node).len() as u64)?;
        let of_choices = game.choices(node).map(|choice| {
            let mut outcomes = game.targets(choice).iter().map(|target| values[*target as usize]);
            outcomes.next().filter(|first| outcomes.all(|other| other == *first)).unwrap_or(Certainty::Sometimes)
        });
        Ok(match game.turn(node) {
            Turn::Of(side) => best(of_choices, side == seeker).1,
            Turn::Both(matrix) => {
                let of_choices = Vec::from_iter(of_choices);
                let can_force = |(side, end): &(Side, Certainty)| {
                    let replies = 0..matrix.moves(side.other());
                    let forces = |own| replies.clone().all(|reply| of_choices[matrix.cell(*side, own, reply)] == *end);
                    (0..matrix.moves(*side)).any(forces)
                };
                [seeker.other(), seeker].into_iter().zip(ends).find(can_force).map_or(Certainty::Sometimes, |it| it.1)
            }
        })
    })
}

fn induce<N: Number, V: Clone + PartialEq>(
    reach: &Reach<N>,
    deadline: &Deadline,
    [lost, won]: [V; 2],
    effort: &mut Effort,
    mut value_of: impl FnMut(Node, &[V], &mut Effort) -> Attempt<V>,
) -> Attempt<Vec<V>> {
    let mut values =
        Vec::from_iter(reach.status.iter().map(|status| if *status == Status::Won { &won } else { &lost }).cloned());
    let mut next = values.clone();
    for before in (0..deadline.rounds as usize).rev() {
        effort.spend(1)?;
        for node in deadline.states..reach.game.nodes() {
            values[node as usize] = value_of(node, &values, effort)?;
        }
        // What the rounds before this one cannot reach does not matter.
        let reached = deadline.layers.get(before).copied().unwrap_or(deadline.states);
        for node in (0..reached).filter(|node| reach.is_open(*node)) {
            next[node as usize] = value_of(node, &values, effort)?;
        }
        if next[..reached as usize] == values[..reached as usize] {
            break;
        }
        std::mem::swap(&mut values, &mut next);
    }
    Ok(values)
}
