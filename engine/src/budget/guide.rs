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
use super::{ANY_LEVEL, Listed, Solving};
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
    history: History,
}

/// For each state, the racer's points in the order found, each after the number of rounds that it needs.
#[derive(Default)]
struct History {
    width: usize,
    entries: Vec<Vec<i64>>,
    bytes: usize,
}

/// Who wins a game in all of some states, with each of some budgets.
pub(crate) struct Victory<'v> {
    pub winner: Side,
    pub start: &'v ListedSet,
    /// Each has a number for every amount.
    pub budgets: &'v [Vec<i64>],
}

/// Hands `work` the guide for the winner.
pub(crate) fn with_guide<'s, T>(
    logic: &Listed<'s, '_>,
    budget: &'s Budget,
    Victory { winner, start, budgets }: Victory,
    most_rounds: u32,
    work: impl FnOnce(&dyn Guide) -> Stoppable<T>,
) -> Solving<T> {
    let (space, problem) = (logic.space, Problem::new(logic, budget)?);
    let filled = |sizes: &Vec<i64>| problem.accounts.iter().zip(sizes).map(|(own, size)| own.filled(*size)).collect();
    let given: Vec<Vec<i64>> = budgets.iter().map(filled).collect();
    let wins = |sufficient: &[Antichain]| {
        let each = |state| given.iter().map(move |levels| sufficient[state as usize].contains(levels));
        Vec::from_iter(start.iter().flat_map(each))
    };
    let bracket = Bracket::close(&problem, space.control(), wins)?;
    let solved = if winner == Side::Coalition { &bracket.sure } else { bracket.possible() };
    let (contest, goal) = (problem.contest(solved), problem.goal);
    let mut history = History::default();
    if goal.course != Course::Next && (contest.racer == winner || goal.deadline.is_some()) {
        let seeds = problem.seeds(&contest, solved);
        history = History::new(contest.width(), &seeds);
        let (mut on_the_way, mut round) = (Vec::from_iter(given.iter().map(|levels| as_point(winner, levels))), 0);
        let record = |secured: &[Antichain], gains: &[(Number, Antichain)]| {
            round += 1;
            gains.iter().for_each(|(state, gain)| history.add(*state as usize, round, gain));
            on_the_way.retain(|own| !start.iter().all(|state| secured[state as usize].contains(own)));
            match round > most_rounds {
                true => Err(Stopped::RunLimit),
                false if history.bytes > space.control().memory_limit() / 2 => Err(Stopped::MemoryLimit),
                false => Ok(contest.racer != winner || !on_the_way.is_empty()),
            }
        };
        let mut meter = Meter::new(space.control());
        Fixpoint::new(&contest, seeds, &mut meter).count_rounds(goal.deadline.unwrap_or(u32::MAX), record)?;
    }
    Ok(work(&BudgetGuide { space, contest, solved, course: goal.course, winner, history })?)
}

impl History {
    fn new(width: usize, seeds: &[Antichain]) -> Self {
        let mut history = Self { width, entries: vec![Vec::new(); seeds.len()], bytes: 0 };
        seeds.iter().enumerate().for_each(|(state, seed)| history.add(state, 0, seed));
        history
    }

    fn add(&mut self, state: usize, round: u32, gain: &Antichain) {
        for point in gain.points() {
            self.entries[state].push(round.into());
            self.entries[state].extend_from_slice(point);
        }
        self.bytes += gain.len() * (self.width + 1) * size_of::<i64>();
    }

    /// All that the racer secures within some rounds.
    fn within(&self, state: usize, rounds: u32) -> Antichain {
        if let Some(improvements) = self.improvements(state) {
            let in_time = improvements.partition_point(|[needed, _]| *needed <= rounds.into());
            return Antichain::above(1, improvements[..in_time].last().map_or(&[], |best| &best[1..]));
        }
        let in_time = self.of(state, 0).take_while(|(needed, _)| *needed <= rounds);
        Antichain::above(self.width, &Vec::from_iter(in_time.flat_map(|(_, point)| point).copied()))
    }

    /// The first point that is at most the given one, after the rounds that it needs.
    fn earliest(&self, state: usize, own: &[i64]) -> Option<(u32, &[i64])> {
        let too_high = self.improvements(state).map_or(0, |all| all.partition_point(|[_, point]| *point > own[0]));
        self.of(state, too_high).find(|(_, point)| is_at_most(point, own))
    }

    /// With one amount, each entry is below all before it, so they can be bisected.
    fn improvements(&self, state: usize) -> Option<&[[i64; 2]]> {
        (self.width == 1).then(|| self.entries[state].as_chunks().0)
    }

    fn of(&self, state: usize, skipped: usize) -> impl Iterator<Item = (u32, &[i64])> {
        self.entries[state].chunks_exact(self.width + 1).skip(skipped).map(|entry| (entry[0] as u32, &entry[1..]))
    }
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
            Some(left) => self.contest.rest(&self.history.within(state, left)),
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
            let earliest = self.history.earliest(state, &own);
            earliest
                .filter(|(rank, _)| from.is_none_or(|from| *rank < from.rank))
                .map(|(rank, point)| (rank, point.to_vec()))
        } else {
            self.refuge(state, left).below(&own).map(|point| (0, point.to_vec()))
        };
        Ok(found.map(|(rank, point)| {
            let levels = if self.winner == Side::Coalition { point } else { self.contest.ceilings(&point) };
            Note { levels, rank, lap: 0 }
        }))
    }
}
