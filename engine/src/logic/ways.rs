//! Every CTL operator says that a certain kind of path exists, or that none does.

use super::lasso::lasso;
use super::path::LONGEST_RUN;
use super::revision::Revision;
use super::{Claim, Logic, Path, fairness, shortest_path};
use crate::control::{Stoppable, Stopped};
use crate::model::{Quantifier, Temporal};
use crate::space::{Space, StateSet, Via, grow, settle};

/// A deadline further off than this is shown to be missed by a loop, if there is one.
const LONGEST_COUNTED_WAIT: u32 = 1_000;
const REMEMBERED_CORES: usize = 4;

/// A kind of path.
pub(crate) struct Way<'f> {
    pub course: Course,
    /// Right in every state of the path before the goal.
    pub hold: Vec<Claim<'f>>,
    pub goal: Vec<Claim<'f>>,
    pub deadline: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Course {
    /// One step, to the goal.
    Next,
    /// Ends in the goal, by the deadline.
    Until,
    /// Has no goal, and lasts until the deadline or else forever.
    Always,
}

impl<'f> Way<'f> {
    /// The paths that make an `E` formula true, or an `A` formula false.
    pub fn all(quantifier: Quantifier, temporal: &'f Temporal) -> Vec<Self> {
        let is_sought = quantifier == Quantifier::Exists;
        let claim = |formula| Claim::new(formula, is_sought);
        let until =
            |hold, goal, deadline: &Option<u32>| Self { course: Course::Until, hold, goal, deadline: *deadline };
        let always =
            |hold, deadline: &Option<u32>| Self { course: Course::Always, hold, goal: Vec::new(), deadline: *deadline };
        match (temporal, is_sought) {
            (Temporal::Next(goal), _) => {
                vec![Self { course: Course::Next, hold: Vec::new(), goal: vec![claim(goal)], deadline: None }]
            }
            (Temporal::Eventually(goal, deadline), true) | (Temporal::Always(goal, deadline), false) => {
                vec![until(Vec::new(), vec![claim(goal)], deadline)]
            }
            (Temporal::Always(hold, deadline), true) | (Temporal::Eventually(hold, deadline), false) => {
                vec![always(vec![claim(hold)], deadline)]
            }
            (Temporal::Until(hold, goal, deadline), true) => {
                vec![until(vec![claim(hold)], vec![claim(goal)], deadline)]
            }
            (Temporal::Until(hold, goal, deadline), false) => {
                vec![
                    until(vec![claim(goal)], vec![claim(hold), claim(goal)], deadline),
                    always(vec![claim(goal)], deadline),
                ]
            }
        }
    }
}

impl<'s, S: Space> Logic<'s, S> {
    /// The states where such a path starts.
    pub fn states_with(&self, way: &Way<'s>) -> Stoppable<S::Set> {
        let (space, hold, goal) = (self.space, self.states_where_all(&way.hold)?, self.states_where_all(&way.goal)?);
        match (way.course, way.deadline) {
            (Course::Next, _) => space.pre(&goal, &Via::Any, &hold),
            (Course::Until, None) => space.until(&hold, &goal),
            (Course::Until, rounds) => grow(space.control(), &goal, rounds, |fresh| space.pre(fresh, &Via::Any, &hold)),
            (Course::Always, None) => self.forever(&hold),
            (Course::Always, rounds) => {
                let mut revision = Revision::new(space, &hold);
                settle(space.control(), hold.clone(), rounds, |kept| {
                    revision.next(kept, |among| space.pre(kept, &Via::Any, &among.intersect(kept)?))
                })
            }
        }
    }

    /// `EG hold` on fair paths.
    pub(super) fn forever(&self, hold: &S::Set) -> Stoppable<S::Set> {
        fairness::forever(self.space, &self.demands, hold, &self.core(hold)?)
    }

    fn core(&self, hold: &S::Set) -> Stoppable<S::Set> {
        if let Some((_, core)) = self.recent_cores.borrow().iter().find(|(known, _)| known == hold) {
            return Ok(core.clone());
        }
        let core = fairness::core(self.space, &self.demands, hold)?;
        let mut recent = self.recent_cores.borrow_mut();
        recent.insert(0, (hold.clone(), core.clone()));
        recent.truncate(REMEMBERED_CORES);
        Ok(core)
    }

    /// A short path of one of the ways, from one of the states. Each of them must have one.
    pub fn witness<'w>(&self, ways: &'w [Way<'s>], from: &S::Set) -> Stoppable<(&'w Way<'s>, Path<S::Set>)> {
        let (last, others) = ways.split_last().expect("every operator has a way");
        for way in others {
            let from = from.intersect(&self.states_with(way)?)?;
            if !from.is_empty() {
                return Ok((way, self.path_of(way, &from)?));
            }
        }
        Ok((last, self.path_of(last, from)?))
    }

    fn path_of(&self, way: &Way<'s>, from: &S::Set) -> Stoppable<Path<S::Set>> {
        let (space, hold, goal) = (self.space, self.states_where_all(&way.hold)?, self.states_where_all(&way.goal)?);
        match (way.course, way.deadline) {
            (Course::Next, _) => {
                let mut path = Path::at(space.least(from)?);
                path.step(space, Via::Any, &goal)?;
                Ok(path)
            }
            (Course::Until, _) => shortest_path(space, from, &hold, &goal),
            (Course::Always, None) => lasso(space, &self.demands, from, &hold, &self.core(&hold)?),
            (Course::Always, Some(rounds)) => self.wait(from, &hold, rounds),
        }
    }

    /// A path that stays in `hold` for a number of rounds.
    fn wait(&self, from: &S::Set, hold: &S::Set, rounds: u32) -> Stoppable<Path<S::Set>> {
        let space = self.space;
        let mut lasting = Vec::new();
        let endless = settle(space.control(), hold.clone(), Some(rounds), |kept| {
            if lasting.len() == LONGEST_RUN {
                return Err(Stopped::RunLimit);
            }
            lasting.push(kept.clone());
            space.pre(kept, &Via::Any, kept)
        })?;
        if rounds > LONGEST_COUNTED_WAIT && lasting.len() < rounds as usize {
            return lasso(space, &[], from, &endless, &endless);
        }
        let mut path = Path::at(space.least(from)?);
        for rounds_left in (0..rounds as usize).rev() {
            space.control().proceed()?;
            path.step(space, Via::Any, lasting.get(rounds_left).unwrap_or(&endless))?;
        }
        Ok(path)
    }
}
