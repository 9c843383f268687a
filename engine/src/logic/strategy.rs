//! What a coalition can force, after Alur, Henzinger and Kupferman, "Alternating-Time Temporal
//! Logic" (2002). Its members see the whole state.

use super::revision::Revision;
use super::{Course, Demand, Logic};
use crate::control::Stoppable;
use crate::model::{AgentId, Formula, Temporal};
use crate::space::{Space, StateSet, Via, settle};

const ROUNDS_BEFORE_LOOKING_AHEAD: u32 = 2;
const LONGEST_LOOK_AHEAD: u32 = 16;
/// Looking ahead ends once it has met one state in this many, as it would then save little.
const SHARE_LOOKED_AT: u32 = 32;

/// What a coalition is after, in one form for all temporal operators.
#[derive(Clone, Copy)]
pub(crate) struct Goal<'f> {
    pub course: Course,
    /// What must be true on the way. Nothing if anything may.
    pub hold: Option<&'f Formula>,
    /// What must be reached. Nothing for [`Course::Always`].
    pub target: Option<&'f Formula>,
    /// For [`Course::Next`], one round.
    pub deadline: Option<u32>,
}

pub(super) struct Game<'l, 's, S: Space> {
    pub logic: &'l Logic<'s, S>,
    pub coalition: &'l [AgentId],
    /// If it only matters whether all of these states win, the game ends once that is known.
    pub of_interest: Option<&'l S::Set>,
}

impl<'f> Goal<'f> {
    pub fn of(temporal: &'f Temporal) -> Self {
        let (course, hold, target) = match temporal {
            Temporal::Next(target) => (Course::Next, None, Some(target)),
            Temporal::Eventually(target, _) => (Course::Until, None, Some(target)),
            Temporal::Until(hold, target, _) => (Course::Until, Some(hold), Some(target)),
            Temporal::Always(hold, _) => (Course::Always, Some(hold), None),
        };
        Self { course, hold, target, deadline: if course == Course::Next { Some(1) } else { temporal.deadline() } }
    }
}

impl<'s, S: Space> Logic<'s, S> {
    pub(super) fn states_forcing(
        &self,
        coalition: &[AgentId],
        goal: &'s Temporal,
        of_interest: Option<&S::Set>,
    ) -> Stoppable<S::Set> {
        let game = Game { logic: self, coalition, of_interest };
        if self.demands.is_empty() { game.won(goal) } else { self.world.minus(&game.lost_fairly(goal)?) }
    }
}

impl<'s, S: Space> Game<'_, 's, S> {
    fn won(&self, temporal: &'s Temporal) -> Stoppable<S::Set> {
        let (logic, goal) = (self.logic, Goal::of(temporal));
        let operand = |formula: Option<_>| formula.map_or_else(|| Ok(logic.world.clone()), |own| logic.states(own));
        let (hold, target) = (operand(goal.hold)?, operand(goal.target)?);
        let avoiding = |avoided: S::Set, within: S::Set| logic.space.avoiding(self.coalition, &avoided, &within);
        match goal.course {
            Course::Next => self.forces(&target, &logic.world),
            Course::Until => self.iterate(target, goal, |won, from, to| {
                won.union(&avoiding(to.minus(won)?, hold.intersect(from)?.minus(won)?)?)
            }),
            Course::Always => {
                self.iterate(hold, goal, |safe, from, to| avoiding(to.minus(safe)?, safe.intersect(from)?))
            }
        }
    }

    /// `step` makes the next approximation among some states, given a set that holds all their successors.
    ///
    /// The sets of late rounds are the costly ones, yet most of their states are far from those of interest. So
    /// early on, some rounds are tried on just the states that can be reached in the rounds that are left.
    fn iterate(
        &self,
        first: S::Set,
        goal: Goal,
        step: impl Fn(&S::Set, &S::Set, &S::Set) -> Stoppable<S::Set>,
    ) -> Stoppable<S::Set> {
        let (world, mut rounds) = (&self.logic.world, 0);
        let mut revision = Revision::new(self.logic.space, world);
        let is_decided = |states: &S::Set| match self.of_interest {
            Some(asked) => Ok(asked.lies_in(states)? == (goal.course == Course::Until)),
            None => Ok(false),
        };
        settle(self.logic.space.control(), first, goal.deadline, |current| {
            if is_decided(current)? {
                return Ok(current.clone());
            }
            if let Some(asked) = self.of_interest.filter(|_| rounds == ROUNDS_BEFORE_LOOKING_AHEAD) {
                let most = goal.deadline.map_or(LONGEST_LOOK_AHEAD, |all| LONGEST_LOOK_AHEAD.min(all - rounds));
                let near = self.surroundings(asked, most)?;
                let ahead =
                    near.windows(2).rev().try_fold(current.clone(), |later, pair| step(&later, &pair[0], &pair[1]))?;
                if is_decided(&ahead)? {
                    return Ok(ahead);
                }
            }
            rounds = rounds.saturating_add(1);
            revision.next(current, |among| step(current, among, world))
        })
    }

    /// The states within 0, 1, 2, … rounds of `start`, for as long as they are few.
    fn surroundings(&self, start: &S::Set, most_rounds: u32) -> Stoppable<Vec<S::Set>> {
        let (space, world) = (self.logic.space, &self.logic.world);
        let (few, mut near) = (space.count(world) / SHARE_LOOKED_AT, vec![start.clone()]);
        while let Some(last) = near.last().filter(|last| near.len() <= most_rounds as usize && space.count(last) <= few)
        {
            near.push(last.union(&space.post(last, &Via::Any, world)?)?);
        }
        Ok(near)
    }

    /// Only fair outcomes count, so the coalition loses where it cannot avoid a fair one that
    /// misses the goal. Deadlines are not admitted here.
    fn lost_fairly(&self, goal: &'s Temporal) -> Stoppable<S::Set> {
        let world = &self.logic.world;
        let missing = |formula| world.minus(&self.logic.states(formula)?);
        match goal {
            Temporal::Next(goal) => self.suffers(&self.suffers_forever(world)?.intersect(&missing(goal)?)?, world),
            Temporal::Eventually(goal, _) => self.suffers_forever(&missing(goal)?),
            Temporal::Always(hold, _) => self.suffers_until(world, missing(hold)?),
            Temporal::Until(hold, goal, _) => {
                let waiting = missing(goal)?;
                let broken = self.suffers_forever(world)?.intersect(&missing(hold)?)?.intersect(&waiting)?;
                self.suffers_until(&waiting, broken)?.union(&self.suffers_forever(&waiting)?)
            }
        }
    }

    /// Where among `within` the coalition can make sure that the next state is in `target`.
    pub fn forces(&self, target: &S::Set, within: &S::Set) -> Stoppable<S::Set> {
        self.logic.space.avoiding(self.coalition, &self.logic.world.minus(target)?, within)
    }

    /// Where among `within` it cannot rule out that the next state is in `target`.
    pub fn suffers(&self, target: &S::Set, within: &S::Set) -> Stoppable<S::Set> {
        let exposed = self.logic.space.pre(target, &Via::Any, within)?;
        exposed.minus(&self.logic.space.avoiding(self.coalition, target, &exposed)?)
    }

    pub fn suffers_until(&self, hold: &S::Set, goal: S::Set) -> Stoppable<S::Set> {
        settle(self.logic.space.control(), goal, None, |lost| lost.union(&self.suffers(lost, &hold.minus(lost)?)?))
    }

    pub fn suffers_forever(&self, hold: &S::Set) -> Stoppable<S::Set> {
        settle(self.logic.space.control(), hold.clone(), None, |kept| {
            self.logic.demands.iter().try_fold(kept.clone(), |left, demand: &Demand<S::Set>| {
                self.suffers(&self.suffers_until(hold, demand.met_at(kept)?)?, &left)
            })
        })
    }
}
