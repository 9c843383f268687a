//! Reads the winner's moves off the antichains.
//!
//! The racer needs to know which of its points are nearer to the end, so its game is played backwards
//! once more, round by round and without shortcuts. Its strategy is then also the fastest.

use super::antichain::{Antichain, is_at_most};
use super::arena::Number;
use super::bracket::Bracket;
use super::contest::{Contest, HOPELESS, Side};
use super::fixpoint::{Fixpoint, Meter};
use super::problem::{Problem, Solved};
use super::{ANY_LEVEL, Listed, Solving, given_amounts};
use crate::control::{Stoppable, Stopped};
use crate::logic::Course;
use crate::model::{Budget, State};
use crate::space::{ExplicitSpace, Graph, ListedSet};
use crate::strategy::{Guide, Note};

struct BudgetGuide<'g, 'a> {
    space: &'g ExplicitSpace<'a>,
    contest: Contest<'g>,
    solved: &'g Solved,
    course: Course,
    winner: Side,
    /// For each state, the racer's points in the order found, each with the rounds that it needs.
    history: Vec<Vec<(u32, Vec<i64>)>>,
}

/// Hands `work` the guide for the side that wins in all of `start` with the budget's given amounts.
pub(crate) fn with_guide<'s, T>(
    logic: &Listed<'s, '_>,
    budget: &'s Budget,
    winner: Side,
    start: &ListedSet,
    most_rounds: u32,
    work: impl FnOnce(&dyn Guide) -> Stoppable<T>,
) -> Solving<T> {
    let (space, problem) = (logic.space, Problem::new(logic, budget)?);
    let given = Vec::from_iter(problem.accounts.iter().zip(given_amounts(budget)).map(|(own, size)| own.filled(size)));
    let wins = |sufficient: &[Antichain]| {
        Vec::from_iter(start.iter().map(|state| sufficient[state as usize].contains(&given)))
    };
    let bracket = Bracket::close(&problem, space.control(), wins)?;
    let solved = if winner == Side::Coalition { &bracket.sure } else { bracket.possible() };
    let (contest, goal) = (problem.contest(solved), problem.goal);
    let mut history = Vec::new();
    if goal.course != Course::Next && (contest.racer == winner || goal.deadline.is_some()) {
        let seeds = problem.seeds(&contest, solved);
        history = seeds.iter().map(|seed| seed.points().map(|point| (0, point.to_vec())).collect()).collect();
        let (mut meter, own, mut round, mut time) = (Meter::new(space.control()), as_point(winner, &given), 0, 0);
        let record = |fixpoint: &Fixpoint, improved: &[Number]| {
            round += 1;
            for state in improved.iter().map(|state| *state as usize) {
                let new =
                    fixpoint.secured[state].points().zip(&fixpoint.stamps[state]).filter(|(_, stamp)| **stamp > time);
                Vec::extend(&mut history[state], new.map(|(point, _)| (round, point.to_vec())));
            }
            time = fixpoint.clock();
            let has_arrived = |state: Number| fixpoint.secured[state as usize].contains(&own);
            round <= most_rounds && !(contest.racer == winner && start.iter().all(has_arrived))
        };
        Fixpoint::new(&contest, seeds, &mut meter).count_rounds(goal.deadline.unwrap_or(u32::MAX), record)?;
        if round > most_rounds {
            return Err(Stopped::RunLimit.into());
        }
    }
    Ok(work(&BudgetGuide { space, contest, solved, course: goal.course, winner, history })?)
}

fn as_point(side: Side, levels: &[i64]) -> Vec<i64> {
    let negated = |level: &i64| if *level == ANY_LEVEL { HOPELESS } else { -level };
    if side == Side::Coalition { levels.to_vec() } else { levels.iter().map(negated).collect() }
}

impl BudgetGuide<'_, '_> {
    /// What the winner has in a state, if it is not the racer.
    fn refuge(&self, state: usize, rounds_left: Option<u32>) -> Antichain {
        match rounds_left {
            None if self.winner == Side::Coalition => self.solved.sufficient[state].clone(),
            None => self.contest.rest(&self.solved.sufficient[state]),
            Some(left) => {
                let in_time = self.history[state].iter().filter(|(rounds, _)| *rounds <= left);
                let cells = Vec::from_iter(in_time.flat_map(|(_, point)| point).copied());
                self.contest.rest(&Antichain::above(self.contest.width(), &cells))
            }
        }
    }

    fn is_in(&self, operand: &Option<Vec<Antichain>>, state: &State, levels: &[i64]) -> bool {
        let at = operand.as_ref().zip(self.space.number(state));
        at.is_some_and(|(budgets, state)| budgets[state as usize].contains(levels))
    }
}

impl Guide for BudgetGuide<'_, '_> {
    fn may_pass(&self, state: &State, levels: &[i64]) -> Stoppable<bool> {
        Ok(self.is_in(&self.solved.hold, state, levels))
    }

    fn has_arrived(&self, state: &State, levels: &[i64]) -> Stoppable<bool> {
        Ok(self.is_in(&self.solved.target, state, levels))
    }

    fn note(&self, from: Option<&Note>, state: &State, levels: &[i64], left: Option<u32>) -> Stoppable<Option<Note>> {
        if self.course == Course::Next {
            return Ok(Some(Note { levels: levels.to_vec(), ..Note::default() }));
        }
        let Some(state) = self.space.number(state).map(|state| state as usize) else { return Ok(None) };
        let own = as_point(self.winner, levels);
        let found = if self.contest.racer == self.winner {
            let earliest = self.history[state].iter().find(|(_, point)| is_at_most(point, &own));
            earliest.filter(|(rank, _)| from.is_none_or(|from| *rank < from.rank)).cloned()
        } else {
            self.refuge(state, left).below(&own).map(|point| (0, point.to_vec()))
        };
        Ok(found.map(|(rank, point)| {
            let levels = if self.winner == Side::Coalition { point } else { self.contest.ceilings(&point) };
            Note { levels, rank, lap: 0 }
        }))
    }
}
