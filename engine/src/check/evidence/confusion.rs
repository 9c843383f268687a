//! Why something is not known: a second run that the agent cannot tell from the first.

use super::Explainer;
use super::tree::{Cursor, Ground, Node};
use crate::check::Lookalike;
use crate::control::Stoppable;
use crate::logic::{Claim, Path, observers, pooled_view};
use crate::model::{AgentId, Formula, Knowledge, VarId};
use crate::space::{Space, StateSet, Via};

/// Runs that look the same all along are sought, and preferred to a shortest one, up to this many rounds.
const LONGEST_TWIN: usize = 100;

impl<'s, S: Space> Explainer<'_, 's, S> {
    /// Shows a chain of states, each looking like the last to someone, that ends where `known` fails.
    pub(super) fn confuse(
        &mut self,
        claim: Claim<'s>,
        (kind, agents, known): (Knowledge, &[AgentId], &'s Formula),
        mut at: Cursor,
    ) -> Stoppable<Node<'s>> {
        let (logic, doubted) = (self.logic, Claim::new(known, false));
        let here = logic.space.least(self.states(at))?;
        self.drafts[at.run].path.states[at.step] = here.clone();
        let mut hops = Vec::new();
        for target in logic.links_to(kind, agents, &here, logic.states_where(doubted)?)? {
            for observer in observers(kind, agents) {
                if let Some(there) = self.mistake(observer, at, &target)? {
                    hops.push((at, Ground::Confused { observer: observer.to_vec(), there }));
                    at = there;
                    break;
                }
            }
        }
        if hops.is_empty() {
            hops.push((at, Ground::Untrue));
        }
        let last = self.explain(doubted, at)?;
        Ok(hops.into_iter().rfold(last, |below, (at, ground)| Node::new(claim, at, ground, vec![below])))
    }

    /// Starts a run to a state of `target` that the observer cannot tell from the cursor's, if there is one.
    fn mistake(&mut self, observer: &[AgentId], at: Cursor, target: &S::Set) -> Stoppable<Option<Cursor>> {
        let view = pooled_view(self.logic.space.model(), observer);
        let alike = self.logic.space.lookalikes(&view, self.states(at))?.intersect(target)?;
        if alike.is_empty() {
            return Ok(None);
        }
        let there = match self.twin(&view, at, &alike)? {
            Some(path) => self.start_run(path),
            None => self.run_to(&alike)?,
        };
        let (agents, rows) = (observer.to_vec(), Vec::new());
        self.drafts[there.run].lookalike =
            Some(Lookalike { agents, step: there.step, other_run: at.run, other_step: at.step, rows });
        Ok(Some(there))
    }

    /// A path to `goal` that looks like the cursor's run all along, at the same pace if it can. Knowledge
    /// rests on the present view alone, so there may be none, but such a path is far easier to follow.
    fn twin(&self, view: &[VarId], at: Cursor, goal: &S::Set) -> Stoppable<Option<Path<S::Set>>> {
        if at.step > LONGEST_TWIN {
            return Ok(None);
        }
        let (space, mut stages) = (self.logic.space, Vec::new());
        for state in &self.drafts[at.run].path.states[..=at.step] {
            space.control().proceed()?;
            stages.push(space.lookalikes(view, state)?.intersect(self.logic.world())?);
        }
        if let Some(path) = path_through(space, &stages, goal, false)? {
            return Ok(Some(path));
        }
        stages.dedup();
        path_through(space, &stages, goal, true)
    }
}

/// A shortest path from an initial state through each stage in turn, which ends in `goal`.
fn path_through<S: Space>(
    space: &S,
    stages: &[S::Set],
    goal: &S::Set,
    may_linger: bool,
) -> Stoppable<Option<Path<S::Set>>> {
    let (last, mut seen) = (stages.len() - 1, vec![space.empty(); stages.len()]);
    seen[0] = stages[0].intersect(space.initial())?;
    // For each number of rounds, the states that it newly reaches in each stage.
    let mut layers = vec![seen.clone()];
    let earlier_stages = |stage: usize| stage.checked_sub(1).into_iter().chain(may_linger.then_some(stage));
    while !layers[layers.len() - 1][last].meets(goal)? {
        let (layer, mut next) = (&layers[layers.len() - 1], vec![space.empty(); stages.len()]);
        if layers.len() > LONGEST_TWIN || layer.iter().all(StateSet::is_empty) {
            return Ok(None);
        }
        for (stage, within) in stages.iter().enumerate() {
            space.control().proceed()?;
            let sources = earlier_stages(stage).try_fold(space.empty(), |all, earlier| all.union(&layer[earlier]))?;
            if !sources.is_empty() {
                next[stage] = space.post(&sources, &Via::Any, within)?.minus(&seen[stage])?;
                seen[stage] = seen[stage].union(&next[stage])?;
            }
        }
        layers.push(next);
    }
    let (mut states, mut stage) = (vec![space.least(&layers[layers.len() - 1][last].intersect(goal)?)?], last);
    for layer in layers.iter().rev().skip(1) {
        for earlier in earlier_stages(stage) {
            let sources = space.pre(&states[0], &Via::Any, &layer[earlier])?;
            if !sources.is_empty() {
                states.insert(0, space.least(&sources)?);
                stage = earlier;
                break;
            }
        }
    }
    Ok(Some(Path { steps: vec![Via::Any; states.len() - 1], states, loop_start: None }))
}
