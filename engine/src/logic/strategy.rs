//! What a coalition can force, after Alur, Henzinger and Kupferman, "Alternating-Time Temporal
//! Logic" (2002). Its members see the whole state.

use super::{Course, Demand, Logic};
use crate::control::Stoppable;
use crate::model::{AgentId, Formula, Temporal};
use crate::space::{Space, StateSet, Via, settle};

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
    fn won(&self, goal: &'s Temporal) -> Stoppable<S::Set> {
        let (logic, control) = (self.logic, self.logic.space.control());
        let wins = |states: &S::Set| self.of_interest.map(|asked| asked.lies_in(states)).transpose();
        let until = |hold: &S::Set, goal, deadline: &Option<u32>| {
            settle(control, logic.states(goal)?, *deadline, |won| match wins(won)? {
                Some(true) => Ok(won.clone()),
                _ => won.union(&self.forces(won, &hold.minus(won)?)?),
            })
        };
        match goal {
            Temporal::Next(goal) => self.forces(&logic.states(goal)?, &logic.world),
            Temporal::Eventually(goal, deadline) => until(&logic.world, goal, deadline),
            Temporal::Until(hold, goal, deadline) => until(&logic.states(hold)?, goal, deadline),
            Temporal::Always(hold, deadline) => {
                settle(control, logic.states(hold)?, *deadline, |safe| match wins(safe)? {
                    Some(false) => Ok(safe.clone()),
                    _ => self.forces(safe, safe),
                })
            }
        }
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
