//! Plays a strategy in the simulator, against the user or against chance.

use std::sync::Arc;

use super::referee::levels_after;
use super::{Ending, Position, Side, Strategy, Turn};
use crate::model::{Model, State};
use crate::step::{Choices, Dice, Picks, Pilot, Round, Situation};

/// Its memory is the start that it follows, the rounds played, the position, and then the levels.
pub struct Play(pub Arc<Strategy>);

const START: usize = 0;
const ROUNDS: usize = 1;
const POSITION: usize = 2;
const LEVELS: usize = 3;
/// In place of a position.
const ASTRAY: i64 = -1;
const OVERSPENT: i64 = -2;

/// How far a play has come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing<'s> {
    /// On the way to the state that the formula is about, with the next round.
    LeadIn(&'s Round),
    Open(&'s Position),
    Ended(Ending),
    /// The coalition has made a move that it could not pay for.
    Overspent,
    /// The run has left what the strategy covers.
    Astray,
}

impl Play {
    pub fn standing(&self, memory: &[i64]) -> Standing<'_> {
        let position = match memory[POSITION] {
            ASTRAY => return Standing::Astray,
            OVERSPENT => return Standing::Overspent,
            position => &self.0.positions[position as usize],
        };
        match self.0.starts[memory[START] as usize].lead_in.rounds.get(memory[ROUNDS] as usize) {
            Some(round) => Standing::LeadIn(round),
            None => position.ending.map_or(Standing::Open(position), Standing::Ended),
        }
    }

    /// What each account really has.
    pub fn levels<'m>(&self, memory: &'m [i64]) -> &'m [i64] {
        &memory[LEVELS..]
    }

    /// The levels after a turn, unless it cannot be paid for.
    pub fn levels_after(&self, model: &Model, state: &State, memory: &[i64], picks: &Picks) -> Option<Vec<i64>> {
        let moves = self.0.coalition.iter().filter_map(|agent| Some((*agent, picks[*agent]?)));
        levels_after(model, &self.0.accounts, state, self.levels(memory), moves)
    }

    /// How the play stands, as a sentence.
    pub fn news(&self, model: &Model, memory: &[i64]) -> String {
        let members = model.list_agents(&self.0.coalition);
        match (self.standing(memory), self.0.winner) {
            (Standing::LeadIn(_), _) => "On the way to where the game begins.".to_owned(),
            (Standing::Open(_), Side::Coalition) => format!("The strategy plays {members}, and you play the others."),
            (Standing::Open(position), Side::Opponents) if position.turns.is_empty() => {
                format!("The game is over: there is no move left for {members}.")
            }
            (Standing::Open(_), Side::Opponents) => format!("You play {members}, and the opponents answer."),
            (Standing::Ended(ending), _) => format!("The game is over: {}.", ending.describe()),
            (Standing::Overspent, _) => "The game is over: the budget did not cover that move.".to_owned(),
            (Standing::Astray, _) => "This run has left the strategy.".to_owned(),
        }
    }

    fn turn<'p>(&self, position: &'p Position, picks: &Picks) -> Option<&'p Turn> {
        let is_taken =
            |turn: &&Turn| self.0.coalition.iter().zip(&turn.moves).all(|(agent, own)| picks[*agent] == Some(*own));
        position.turns.iter().find(is_taken)
    }
}

impl Pilot for Play {
    fn choose(&self, at: &Situation, _: &mut Dice) -> Choices {
        match self.standing(at.memory) {
            Standing::LeadIn(round) => Choices::of(round),
            Standing::Open(position) if self.0.winner == Side::Coalition => {
                let moves = position.turns.iter().flat_map(|turn| &turn.moves);
                Choices { picks: self.0.coalition.iter().copied().zip(moves.copied()).collect(), ..Choices::default() }
            }
            _ => Choices::default(),
        }
    }

    fn respond(&self, at: &Situation, picks: &Picks) -> Choices {
        let (Standing::Open(position), Side::Opponents) = (self.standing(at.memory), self.0.winner) else {
            return Choices::default();
        };
        let mut answer = self.turn(position, picks).map(|turn| Choices::of(&turn.replies[0].round)).unwrap_or_default();
        answer.picks.retain(|agent, _| self.0.plays(*agent));
        answer
    }

    fn start(&self, _: &Model, state: &State) -> Vec<i64> {
        let found = self.0.starts.iter().enumerate().find(|(_, start)| start.lead_in.states[0] == *state);
        let (start, position) = found.map_or((0, ASTRAY), |(index, start)| (index as i64, start.position as i64));
        [&[start, 0, position][..], &self.0.budget].concat()
    }

    fn remember(&self, model: &Model, memory: &mut [i64], before: &State, round: &Round, after: &State) {
        match self.standing(memory) {
            Standing::LeadIn(_) => {
                memory[ROUNDS] += 1;
                if self.0.starts[memory[START] as usize].lead_in.states[memory[ROUNDS] as usize] != *after {
                    memory[POSITION] = ASTRAY;
                }
            }
            Standing::Open(position) => match self.levels_after(model, before, memory, &round.picks) {
                Some(levels) => {
                    let replies = self.turn(position, &round.picks).into_iter().flat_map(|turn| &turn.replies);
                    let next = replies.map(|reply| reply.position).find(|next| self.0.positions[*next].state == *after);
                    memory[POSITION] = next.map_or(ASTRAY, |next| next as i64);
                    memory[LEVELS..].copy_from_slice(&levels);
                }
                None => memory[POSITION] = OVERSPENT,
            },
            Standing::Ended(_) | Standing::Overspent | Standing::Astray => {}
        }
    }

    fn remark(&self, at: &Situation) -> String {
        let news = self.news(at.model, at.memory);
        let levels = self.0.accounts.iter().zip(self.levels(at.memory));
        let levels = Vec::from_iter(levels.map(|(account, level)| format!("{} {level}", account.name)));
        if levels.is_empty() { news } else { format!("{news} Left: {}.", levels.join(", ")) }
    }
}
