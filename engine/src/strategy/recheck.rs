//! Confirms that a strategy wins, by the definitions and with the stepper. It is kept simple on purpose,
//! and takes nothing of the game's solution on trust.

use std::collections::BTreeSet;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::referee::Referee;
use super::{Position, Side, Strategy, Turn};
use crate::control::Stoppable;
use crate::logic::Course;

pub fn wins(referee: &Referee, strategy: &Strategy) -> Stoppable<bool> {
    let starts_well = strategy.starts.iter().all(|start| {
        let position = &strategy.positions[start.position];
        start.lead_in.replay(referee.model).is_ok()
            && *start.lead_in.last_state() == position.state
            && position.rounds_left == referee.goal.deadline
            && is_safe_estimate(strategy.winner, &position.levels, &strategy.budget)
    });
    for position in &strategy.positions {
        if !is_sound(referee, strategy, position)? {
            return Ok(false);
        }
    }
    Ok(starts_well && endless_plays_are_won(referee, strategy)?)
}

/// More never harms the coalition, so it may count on less than it has, and its opponents on more.
fn is_safe_estimate(winner: Side, assumed: &[i64], real: &[i64]) -> bool {
    assumed
        .iter()
        .zip(real)
        .all(|(assumed, real)| if winner == Side::Coalition { assumed <= real } else { assumed >= real })
}

fn is_sound(referee: &Referee, strategy: &Strategy, position: &Position) -> Stoppable<bool> {
    let Position { state, levels, rounds_left, ending, turns } = position;
    if *ending != referee.ending(state, levels, *rounds_left)? {
        return Ok(false);
    }
    if let Some(ending) = ending {
        return Ok(ending.winner() == strategy.winner);
    }
    let outcomes = |moves: &[_]| referee.rounds.outcomes(state, referee.coalition, moves);
    let mut is_complete = true;
    if strategy.winner == Side::Coalition {
        let [turn] = &turns[..] else { return Ok(false) };
        let answered = BTreeSet::from_iter(turn.replies.iter().map(|reply| &strategy.positions[reply.position].state));
        is_complete = outcomes(&turn.moves)?.keys().all(|next| answered.contains(next));
    } else {
        let answered = BTreeSet::from_iter(turns.iter().map(|turn| &turn.moves));
        for moves in referee.rounds.joint_moves(referee.coalition, state)? {
            let is_no_threat = answered.contains(&moves) || referee.levels_after(state, levels, &moves).is_none();
            is_complete &= is_no_threat || outcomes(&moves)?.is_empty();
        }
    }
    Ok(is_complete && turns.iter().all(|turn| is_playable(referee, strategy, position, turn)))
}

fn is_playable(referee: &Referee, strategy: &Strategy, from: &Position, turn: &Turn) -> bool {
    let Some(levels) = referee.levels_after(&from.state, &from.levels, &turn.moves) else { return false };
    !turn.replies.is_empty()
        && turn.replies.iter().all(|reply| {
            let to = &strategy.positions[reply.position];
            referee.coalition.iter().zip(&turn.moves).all(|(agent, picked)| reply.round.picks[*agent] == Some(*picked))
                && referee.model.successor(&from.state, &reply.round).as_ref() == Ok(&to.state)
                && to.rounds_left == from.rounds_left.map(|rounds| rounds - 1)
                && is_safe_estimate(strategy.winner, &to.levels, &levels)
        })
}

/// A play that never ends is won by the coalition if its goal is `G`, or if the play is unfair.
fn endless_plays_are_won(referee: &Referee, strategy: &Strategy) -> Stoppable<bool> {
    let met = strategy.positions.iter().map(|position| Ok(referee.guide.fairness(&position.state)?.met));
    let met: Vec<Vec<bool>> = met.collect::<Stoppable<_>>()?;
    let conditions = 0..met.first().map_or(0, Vec::len);
    Ok(match (strategy.winner, referee.goal.course == Course::Always) {
        (Side::Coalition, true) => true,
        (Side::Opponents, true) => cycles(strategy, |_| true).is_empty(),
        (Side::Coalition, false) => cycles(strategy, |_| true)
            .iter()
            .all(|cycle| conditions.clone().any(|condition| cycle.iter().all(|position| !met[*position][condition]))),
        (Side::Opponents, false) => {
            conditions.into_iter().all(|condition| cycles(strategy, |position| !met[position][condition]).is_empty())
        }
    })
}

/// The largest sets of positions that a play can go round in forever, among those that pass a test.
fn cycles(strategy: &Strategy, test: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
    let edges = strategy.positions.iter().enumerate().filter(|(from, _)| test(*from)).flat_map(|(from, position)| {
        position.turns.iter().flat_map(|turn| &turn.replies).map(move |reply| (from as u32, reply.position as u32))
    });
    let graph = DiGraph::<(), ()>::from_edges(edges);
    let components = kosaraju_scc(&graph).into_iter();
    let cyclic = components.filter(|component| component.len() > 1 || graph.contains_edge(component[0], component[0]));
    cyclic.map(|component| component.iter().map(|node| node.index()).collect()).collect()
}
