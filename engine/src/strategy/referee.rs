//! The rules of one game: what a turn costs, and when the game is over.

use super::rounds::Rounds;
use super::{Ending, Guide};
use crate::budget::Account;
use crate::control::Stoppable;
use crate::logic::{Course, Goal};
use crate::model::{AgentId, Formula, Model, MoveId, State};

pub struct Referee<'r> {
    pub model: &'r Model,
    pub coalition: &'r [AgentId],
    pub accounts: &'r [Account],
    pub goal: Goal<'r>,
    /// Trusted only on fairness, and on operands that speak of more than one state.
    pub guide: &'r dyn Guide,
    pub rounds: &'r Rounds<'r>,
}

impl Referee<'_> {
    /// Nothing while the game is open.
    pub fn ending(&self, state: &State, levels: &[i64], rounds_left: Option<u32>) -> Stoppable<Option<Ending>> {
        let fairness = self.guide.fairness(state)?;
        if !fairness.has_fair_run {
            return Ok(Some(Ending::Excused));
        }
        let is_true = |operand: Option<&Formula>, without: bool, solved: &dyn Fn() -> Stoppable<bool>| match operand {
            None => Ok(without),
            Some(formula) => plain_truth(self.model, formula, state).map_or_else(solved, Ok),
        };
        let may_pass = is_true(self.goal.hold, true, &|| self.guide.may_pass(state, levels))?;
        let has_arrived = is_true(self.goal.target, false, &|| self.guide.has_arrived(state, levels))?;
        let unless_excused = |ending| if fairness.is_exposed { ending } else { Ending::Excused };
        Ok(match (self.goal.course, rounds_left == Some(0)) {
            (Course::Next, false) => None,
            _ if has_arrived => Some(Ending::Achieved),
            (Course::Always, _) if !may_pass => Some(Ending::Broken),
            _ if !may_pass => Some(unless_excused(Ending::Broken)),
            (Course::Always, true) => Some(Ending::Achieved),
            (_, true) => Some(unless_excused(Ending::TooLate)),
            (_, false) => None,
        })
    }

    pub fn levels_after(&self, state: &State, levels: &[i64], moves: &[MoveId]) -> Option<Vec<i64>> {
        levels_after(
            self.model,
            self.accounts,
            state,
            levels,
            self.coalition.iter().copied().zip(moves.iter().copied()),
        )
    }
}

/// The levels after the members' moves, unless those cannot be paid for.
pub fn levels_after(
    model: &Model,
    accounts: &[Account],
    state: &State,
    levels: &[i64],
    moves: impl Iterator<Item = (AgentId, MoveId)> + Clone,
) -> Option<Vec<i64>> {
    let after = |(account, level): (&Account, &i64)| {
        account.after(*level, account.cost(model, moves.clone(), |cost| model.value(cost, state)).ok()?)
    };
    accounts.iter().zip(levels).map(after).collect()
}

/// Nothing for a formula that needs more than the state.
fn plain_truth(model: &Model, formula: &Formula, state: &State) -> Option<bool> {
    let of = |operand: &Formula| plain_truth(model, operand, state);
    match formula {
        Formula::Atom(condition, _) => Some(model.holds(*condition, state)),
        Formula::Not(operand) => Some(!of(operand)?),
        Formula::And(parts) => parts.iter().try_fold(true, |all, part| Some(of(part)? && all)),
        Formula::Or(parts) => parts.iter().try_fold(false, |any, part| Some(of(part)? || any)),
        Formula::Implies(left, right) => Some(of(left)? <= of(right)?),
        Formula::Iff(left, right) => Some(of(left)? == of(right)?),
        _ => None,
    }
}
