//! The intermediate sets of a game's fixpoints, from which the winner reads its moves.

use super::strategy::Game;
use super::{Course, Goal, Logic};
use crate::control::{Stoppable, Stopped};
use crate::model::AgentId;
use crate::space::{Space, StateSet, settle};

const MOST_STAGES: usize = 20_000;

pub(crate) struct Stages<Set> {
    pub plan: Plan<Set>,
    /// Where the coalition cannot prevent a fair run. Nothing without fairness.
    pub exposed: Option<Set>,
}

/// A list of rings grows: the n-th has the states from which the first can be forced within n rounds.
pub(crate) enum Plan<Set> {
    /// Go down the rings.
    Descend(Vec<Set>),
    /// Keep out of the ring for the number of rounds that are left, or else out of the last.
    Evade(Vec<Set>),
    /// With fairness, the coalition on the way to its goal. A state belongs to the first stage that no
    /// longer keeps it, and shuns that stage's set. So the stage falls, or one condition is never met again.
    Starve { kept: Vec<Set>, shunned: Vec<Set>, broken: Set },
    /// With fairness, the opponents. They go down the rings to a broken path if they can, and
    /// otherwise down those of each condition in turn.
    Tour { broken: Vec<Set>, laps: Vec<Vec<Set>> },
}

impl<'s, S: Space> Logic<'s, S> {
    /// For the side that wins in all of `start`.
    pub fn stages(
        &self,
        coalition: &[AgentId],
        goal: Goal<'s>,
        coalition_wins: bool,
        start: &S::Set,
    ) -> Stoppable<Stages<S::Set>> {
        let (game, world) = (Game { logic: self, coalition, of_interest: None }, &self.world);
        let operand = |formula: Option<_>| formula.map_or_else(|| Ok(world.clone()), |formula| self.states(formula));
        let (hold, target) = (operand(goal.hold)?, operand(goal.target)?);
        let exposed = (!self.demands.is_empty()).then(|| game.suffers_forever(world)).transpose()?;
        let plan = match (goal.course, &exposed) {
            (Course::Next, _) => Plan::Evade(Vec::new()),
            (Course::Until, Some(exposed)) => {
                let waiting = world.minus(&target)?;
                let broken = game.rings_suffered(&waiting, exposed.intersect(&waiting)?.minus(&hold)?)?;
                if coalition_wins { game.starve(&waiting, &broken)? } else { game.tour(&waiting, broken)? }
            }
            (Course::Until, None) => {
                let widen = |won: &S::Set| won.union(&game.forces(won, &hold.minus(won)?)?);
                game.race(target, goal.deadline, coalition_wins.then_some(start), widen)?
            }
            (Course::Always, _) => {
                let widen = |lost: &S::Set| {
                    let safe = world.minus(lost)?;
                    if exposed.is_some() {
                        lost.union(&game.suffers(lost, &safe)?)
                    } else {
                        world.minus(&game.forces(&safe, &safe)?)
                    }
                };
                game.race(world.minus(&hold)?, goal.deadline, (!coalition_wins).then_some(start), widen)?
            }
        };
        Ok(Stages { plan, exposed })
    }
}

impl<S: Space> Game<'_, '_, S> {
    /// The plan of the side that must reach `first`, if it starts somewhere, and otherwise of the other.
    fn race(
        &self,
        first: S::Set,
        deadline: Option<u32>,
        start: Option<&S::Set>,
        widen: impl Fn(&S::Set) -> Stoppable<S::Set>,
    ) -> Stoppable<Plan<S::Set>> {
        Ok(match (start, deadline) {
            (Some(start), _) => Plan::Descend(self.rings(first, deadline, |ring| match start.lies_in(ring)? {
                true => Ok(ring.clone()),
                false => widen(ring),
            })?),
            (None, Some(_)) => Plan::Evade(self.rings(first, deadline, widen)?),
            (None, None) => Plan::Evade(vec![settle(self.logic.space.control(), first, None, widen)?]),
        })
    }

    fn rings(
        &self,
        first: S::Set,
        rounds: Option<u32>,
        widen: impl Fn(&S::Set) -> Stoppable<S::Set>,
    ) -> Stoppable<Vec<S::Set>> {
        let mut rings = vec![first.clone()];
        settle(self.logic.space.control(), first, rounds, |ring| {
            let wider = widen(ring)?;
            rings.extend((wider != *ring).then(|| wider.clone()));
            if rings.len() > MOST_STAGES { Err(Stopped::RunLimit) } else { Ok(wider) }
        })?;
        Ok(rings)
    }

    fn rings_suffered(&self, hold: &S::Set, first: S::Set) -> Stoppable<Vec<S::Set>> {
        self.rings(first, None, |lost| lost.union(&self.suffers(lost, &hold.minus(lost)?)?))
    }

    fn starve(&self, waiting: &S::Set, broken: &[S::Set]) -> Stoppable<Plan<S::Set>> {
        let (mut kept, mut shunned) = (Vec::new(), Vec::new());
        settle(self.logic.space.control(), waiting.clone(), None, |before| {
            self.logic.demands.iter().try_fold(before.clone(), |left, demand| {
                let ring = self.suffers_until(waiting, demand.met_at(before)?)?;
                let fewer = self.suffers(&ring, &left)?;
                if fewer != left {
                    kept.push(fewer.clone());
                    shunned.push(ring);
                }
                if kept.len() > MOST_STAGES { Err(Stopped::RunLimit) } else { Ok(fewer) }
            })
        })?;
        Ok(Plan::Starve { kept, shunned, broken: broken[broken.len() - 1].clone() })
    }

    fn tour(&self, waiting: &S::Set, broken: Vec<S::Set>) -> Stoppable<Plan<S::Set>> {
        let lasting = self.suffers_forever(waiting)?;
        let laps = self.logic.demands.iter().map(|demand| self.rings_suffered(waiting, demand.met_at(&lasting)?));
        Ok(Plan::Tour { broken, laps: laps.collect::<Stoppable<_>>()? })
    }
}
