//! Strategies as evidence: the coalition's where a formula holds, and the opponents' where it fails.
//!
//! A solver's guide says where the winner may go. `build` follows it into a finite machine, and
//! `recheck` confirms that machine with the stepper before anybody sees it.

mod build;
mod own_views;
mod pilot;
mod recheck;
mod referee;
mod rounds;
mod search;
mod sets;
#[cfg(test)]
mod tests;

use crate::budget::Account;
pub use crate::budget::Side;
use crate::control::Stoppable;
use crate::model::{AgentId, Formula, Model, MoveId, PropertyId, State};
use crate::step::{Choices, Round, Trace};
pub use own_views::{OwnViews, own_views};
pub use pilot::{Play, Standing};
pub use search::{Effort, Request, find};

/// What goes with the verdict of a strategy formula. The strategies themselves are found on demand.
#[derive(Debug, PartialEq)]
pub struct Finding {
    /// If the formula holds: the question whether the members' own views suffice too.
    pub own_views: Option<OwnViews>,
}

/// A finite machine that wins against whatever the other side does.
#[derive(Clone, Debug, PartialEq)]
pub struct Strategy {
    /// The strategy formula that it is about, for a person to read.
    pub formula: String,
    pub coalition: Vec<AgentId>,
    pub winner: Side,
    pub accounts: Vec<Account>,
    /// What each account starts with.
    pub budget: Vec<i64>,
    pub starts: Vec<Start>,
    pub positions: Vec<Position>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Start {
    /// From an initial state to the state that the formula is about.
    pub lead_in: Trace,
    pub position: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Position {
    pub state: State,
    /// The accounts have at least this in the coalition's strategy, and at most this in the opponents'.
    pub levels: Vec<i64>,
    pub rounds_left: Option<u32>,
    pub ending: Option<Ending>,
    /// The coalition's strategy has the one that it takes. The opponents' has each that can be paid for.
    pub turns: Vec<Turn>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Turn {
    /// One for each member of the coalition.
    pub moves: Vec<MoveId>,
    /// In the coalition's strategy, one for each state that can follow. The opponents' has their answer.
    pub replies: Vec<Reply>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reply {
    pub round: Round,
    pub position: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Achieved,
    /// From here, the coalition can make every run unfair, and only fair runs count.
    Excused,
    /// What had to stay true is false.
    Broken,
    TooLate,
}

/// What the winner keeps in mind at a position.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Note {
    pub levels: Vec<i64>,
    /// Falls as the winner makes progress.
    pub rank: u32,
    /// The condition of fairness that the opponents are heading for.
    pub lap: usize,
}

/// What a solver knows about a game.
pub(crate) trait Guide {
    /// Whether what must be true on the way is. Asked only if the goal has such an operand.
    fn may_pass(&self, state: &State, levels: &[i64]) -> Stoppable<bool>;
    /// Whether what must be reached is true, likewise.
    fn has_arrived(&self, state: &State, levels: &[i64]) -> Stoppable<bool>;
    /// The note for a state in which the game is still open, unless the winner must not go there.
    fn note(&self, from: Option<&Note>, state: &State, levels: &[i64], left: Option<u32>) -> Stoppable<Option<Note>>;

    fn fairness(&self, _state: &State) -> Stoppable<Fairness> {
        Ok(Fairness { has_fair_run: true, is_exposed: true, met: Vec::new() })
    }
}

pub(crate) struct Fairness {
    pub has_fair_run: bool,
    /// The coalition cannot prevent a fair run.
    pub is_exposed: bool,
    /// For each condition, whether the state meets it.
    pub met: Vec<bool>,
}

/// Whether a property speaks of what some coalition can force, with or without a budget.
pub fn is_about_strategies(model: &Model, property: PropertyId) -> bool {
    model.properties[property].formula.as_ref().is_ok_and(|formula| formula.contains(&is_game))
}

fn is_game(formula: &Formula) -> bool {
    matches!(formula, Formula::Strategy(..) | Formula::Budget(_))
}

impl Ending {
    pub fn winner(self) -> Side {
        match self {
            Self::Achieved | Self::Excused => Side::Coalition,
            Self::Broken | Self::TooLate => Side::Opponents,
        }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::Achieved => "the goal is achieved",
            Self::Excused => "from here the coalition can make every run unfair",
            Self::Broken => "what had to stay true is false",
            Self::TooLate => "time is up, and the goal is not achieved",
        }
    }
}

impl Strategy {
    /// Whether the strategy decides what this agent does.
    pub fn plays(&self, agent: AgentId) -> bool {
        self.coalition.contains(&agent) == (self.winner == Side::Coalition)
    }

    /// What the strategy does in a round, such as `Robot[1].watch, Robot[2].charge`.
    pub fn own_actions(&self, model: &Model, round: &Round) -> String {
        actions(model, round, |agent| self.plays(agent))
    }

    /// What the other side does in a round, likewise.
    pub fn other_actions(&self, model: &Model, round: &Round) -> String {
        actions(model, round, |agent| !self.plays(agent))
    }

    /// Who wins what, as a sentence.
    pub fn caption(&self, model: &Model) -> String {
        let members = model.list_agents(&self.coalition);
        match self.winner {
            Side::Coalition => format!("A strategy for {members} that achieves {}.", self.formula),
            Side::Opponents => {
                format!("The opponents' answer to each move of {members}, which defeats {}.", self.formula)
            }
        }
    }
}

/// Leaves out the agents that never have a choice.
fn actions(model: &Model, round: &Round, is_wanted: impl Fn(AgentId) -> bool) -> String {
    let choices = Choices::of(round)
        .picks
        .into_iter()
        .filter(|(agent, _)| is_wanted(*agent) && model.agents[*agent].moves.len() > 1);
    let name = |(agent, picked): (AgentId, MoveId)| {
        format!("{}.{}", model.agents[agent].name, model.agents[agent].action_of(picked).label())
    };
    Some(Vec::from_iter(choices.map(name)).join(", "))
        .filter(|names| !names.is_empty())
        .unwrap_or_else(|| "nothing".to_owned())
}
