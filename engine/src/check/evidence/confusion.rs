//! Why something is not known: a second run that the agent cannot tell from the first.

use super::Explainer;
use super::tree::{Cursor, Ground, Node};
use crate::check::Lookalike;
use crate::control::Stoppable;
use crate::logic::{Claim, Path, observers, pooled_view};
use crate::model::{AgentId, Formula, Knowledge, VarId};
use crate::space::{Space, StateSet, Via};

/// A longer run is not worth a search for one that looks like it at every step.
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
        self.drafts[there.run].lookalike =
            Some(Lookalike { agents: observer.to_vec(), step: there.step, other_run: at.run, other_step: at.step });
        Ok(Some(there))
    }

    /// A path to `goal` with the same view at every step as the cursor's run. Knowledge rests on the
    /// present view alone, so there may be none, but such a path shows that memory would not help.
    fn twin(&self, view: &[VarId], at: Cursor, goal: &S::Set) -> Stoppable<Option<Path<S::Set>>> {
        if at.step > LONGEST_TWIN {
            return Ok(None);
        }
        let (space, mut layers) = (self.logic.space, Vec::new());
        for state in &self.drafts[at.run].path.states[..=at.step] {
            space.control().proceed()?;
            let alike = space.lookalikes(view, state)?.intersect(self.logic.world())?;
            layers.push(match layers.last() {
                Some(before) => space.post(before, &Via::Any, &alike)?,
                None => alike.intersect(space.initial())?,
            });
        }
        let mut candidates = layers[at.step].intersect(goal)?;
        if candidates.is_empty() {
            return Ok(None);
        }
        let mut states = vec![space.least(&candidates)?];
        for layer in layers[..at.step].iter().rev() {
            candidates = space.pre(&states[0], &Via::Any, layer)?;
            states.insert(0, space.least(&candidates)?);
        }
        Ok(Some(Path { states, steps: vec![Via::Any; at.step], loop_start: None }))
    }
}
