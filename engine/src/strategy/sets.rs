//! The guide for a game without budgets, on either state space.

use super::{Fairness, Guide, Note};
use crate::control::Stoppable;
use crate::logic::{Goal, Logic, Plan, Stages};
use crate::model::{AgentId, State};
use crate::space::Space;

pub struct SetGuide<'g, S: Space> {
    space: &'g S,
    world: S::Set,
    hold: S::Set,
    target: S::Set,
    fair_sets: Vec<S::Set>,
    stages: Stages<S::Set>,
}

impl<'g, S: Space> SetGuide<'g, S> {
    pub fn new(
        logic: &Logic<'g, S>,
        coalition: &[AgentId],
        goal: Goal<'g>,
        coalition_wins: bool,
        start: &S::Set,
    ) -> Stoppable<Self> {
        let operand = |formula: Option<_>| formula.map_or_else(|| Ok(logic.space.empty()), |own| logic.states(own));
        Ok(Self {
            space: logic.space,
            world: logic.world().clone(),
            hold: operand(goal.hold)?,
            target: operand(goal.target)?,
            fair_sets: logic.fair_sets()?,
            stages: logic.stages(coalition, goal, coalition_wins, start)?,
        })
    }

    /// The first of some nested sets of which the state is a member, or is not.
    fn first(&self, sets: &[S::Set], state: &State, is_member: bool) -> Stoppable<Option<u32>> {
        let (mut low, mut high) = (0, sets.len());
        while low < high {
            let middle = low.midpoint(high);
            if self.space.has(&sets[middle], state)? == is_member {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        Ok((low < sets.len()).then_some(low as u32))
    }

    /// The state's rank, if it is lower than the one before.
    fn descent(&self, rings: &[S::Set], before: Option<&Note>, state: &State) -> Stoppable<Option<u32>> {
        Ok(self.first(rings, state, true)?.filter(|rank| before.is_none_or(|before| *rank < before.rank)))
    }

    /// The rings to a broken path count as one more lap, which is never left.
    fn tour(
        &self,
        broken: &[S::Set],
        laps: &[Vec<S::Set>],
        from: Option<&Note>,
        state: &State,
    ) -> Stoppable<Option<Note>> {
        let (lap, before) = match from {
            None if self.first(broken, state, true)?.is_some() => (laps.len(), None),
            None => (0, None),
            Some(from) if from.rank == 0 && from.lap < laps.len() => ((from.lap + 1) % laps.len(), None),
            Some(from) => (from.lap, Some(from)),
        };
        let rank = self.descent(laps.get(lap).map_or(broken, Vec::as_slice), before, state)?;
        Ok(rank.map(|rank| Note { levels: Vec::new(), rank, lap }))
    }
}

impl<S: Space> Guide for SetGuide<'_, S> {
    fn may_pass(&self, state: &State, _: &[i64]) -> Stoppable<bool> {
        self.space.has(&self.hold, state)
    }

    fn has_arrived(&self, state: &State, _: &[i64]) -> Stoppable<bool> {
        self.space.has(&self.target, state)
    }

    fn note(&self, from: Option<&Note>, state: &State, _: &[i64], left: Option<u32>) -> Stoppable<Option<Note>> {
        let is_in = |set: Option<&S::Set>| set.map_or(Ok(false), |set| self.space.has(set, state));
        let rank = match &self.stages.plan {
            Plan::Descend(rings) => self.descent(rings, from, state)?,
            Plan::Evade(rings) => {
                let ring = left.and_then(|left| rings.get(left as usize)).or(rings.last());
                (!is_in(ring)?).then_some(0)
            }
            Plan::Starve { kept, shunned, broken } => {
                let is_barred = is_in(Some(broken))? || is_in(from.and_then(|from| shunned.get(from.rank as usize)))?;
                self.first(kept, state, false)?.filter(|_| !is_barred)
            }
            Plan::Tour { broken, laps } => return self.tour(broken, laps, from, state),
        };
        Ok(rank.map(|rank| Note { rank, ..Note::default() }))
    }

    fn fairness(&self, state: &State) -> Stoppable<Fairness> {
        let has = |set: &S::Set| self.space.has(set, state);
        let met = self.fair_sets.iter().map(has).collect::<Stoppable<_>>()?;
        Ok(match &self.stages.exposed {
            Some(exposed) => Fairness { has_fair_run: has(&self.world)?, is_exposed: has(exposed)?, met },
            None => Fairness { has_fair_run: true, is_exposed: true, met },
        })
    }
}
