//! Follows a guide through everything that the other side can do.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::referee::Referee;
use super::{Note, Position, Reply, Side, Turn};
use crate::control::{Stoppable, Stopped};
use crate::model::{MoveId, State};
use crate::step::Round;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Place {
    state: State,
    note: Note,
    rounds_left: Option<u32>,
}

struct Builder<'b> {
    referee: &'b Referee<'b>,
    winner: Side,
    places: IndexSet<Place, FxBuildHasher>,
}

/// The positions, of which the first are those of `starts`. Where the guide fails, so will the recheck.
pub fn positions(
    referee: &Referee,
    winner: Side,
    starts: &[&State],
    budget: &[i64],
    most: usize,
) -> Stoppable<Vec<Position>> {
    let mut builder = Builder { referee, winner, places: IndexSet::default() };
    for state in starts {
        let rounds_left = referee.goal.deadline;
        let note = builder.note(None, state, budget, rounds_left)?;
        let note = note.unwrap_or_else(|| Note { levels: budget.to_vec(), ..Note::default() });
        builder.places.insert(Place { state: (*state).clone(), note, rounds_left });
    }
    let mut positions = Vec::new();
    while let Some(place) = builder.places.get_index(positions.len()).cloned() {
        if builder.places.len() > most {
            return Err(Stopped::RunLimit);
        }
        let ending = referee.ending(&place.state, &place.note.levels, place.rounds_left)?;
        let turns = if ending.is_some() { Vec::new() } else { builder.turns(&place)? };
        let Place { state, note, rounds_left } = place;
        positions.push(Position { state, levels: note.levels, rounds_left, ending, turns });
    }
    Ok(positions)
}

impl Builder<'_> {
    fn turns(&mut self, from: &Place) -> Stoppable<Vec<Turn>> {
        let Referee { rounds, coalition, .. } = self.referee;
        let (mut turns, rounds_left) = (Vec::new(), from.rounds_left.map(|rounds| rounds - 1));
        for moves in rounds.joint_moves(coalition, &from.state)? {
            let Some(levels) = self.referee.levels_after(&from.state, &from.note.levels, &moves) else { continue };
            let outcomes = rounds.outcomes(&from.state, coalition, &moves)?;
            let (count, mut welcome) = (outcomes.len(), Vec::new());
            for (state, round) in outcomes {
                let note = self.note(Some(&from.note), &state, &levels, rounds_left)?;
                welcome.extend(note.map(|note| (round, Place { state, note, rounds_left })));
            }
            match self.winner {
                _ if count == 0 => {}
                Side::Coalition if welcome.len() == count => return Ok(vec![self.turn(moves, welcome)]),
                Side::Coalition => {}
                Side::Opponents => {
                    let best = welcome.into_iter().min_by_key(|(_, place)| place.note.rank);
                    turns.push(self.turn(moves, best));
                }
            }
        }
        Ok(turns)
    }

    fn turn(&mut self, moves: Vec<MoveId>, replies: impl IntoIterator<Item = (Round, Place)>) -> Turn {
        let reply = |(round, place)| Reply { round, position: self.places.insert_full(place).0 };
        Turn { moves, replies: replies.into_iter().map(reply).collect() }
    }

    fn note(&self, from: Option<&Note>, state: &State, levels: &[i64], left: Option<u32>) -> Stoppable<Option<Note>> {
        match self.referee.ending(state, levels, left)? {
            Some(ending) if ending.winner() == self.winner => {
                Ok(Some(Note { levels: levels.to_vec(), ..Note::default() }))
            }
            Some(_) => Ok(None),
            None => self.referee.guide.note(from, state, levels, left),
        }
    }
}
