//! Sets of states and the steps between them. Logic is written once against these traits, and
//! the explicit and the symbolic space supply them.
//!
//! Nothing that a trait returns depends on which space computed it, so evidence does not either.

mod explicit;
mod race;
mod symbolic;

use std::collections::BTreeMap;

use num_bigint::BigUint;

use crate::control::{Control, Stoppable};
use crate::model::{ActionId, AgentId, ExprId, Model, MoveId, State, VarId};
use crate::step::Picks;
pub(crate) use explicit::{
    Evaluator, ExplicitSpace, ListedSet, Live, Packing, Rows, Shortlist, components, with_listed,
};
pub use race::Engine;
pub(crate) use race::{Job, run};

/// Listing recurses once per agent, and diagram operations once per bit. Untouched stack costs no memory.
const STACK_BYTES: usize = 256 << 20;

/// The values of the variables that an agent sees, in the order of its view.
pub(crate) type View = Vec<i64>;

/// The views in which actions are forbidden, on top of the model's own config-settings.
pub(crate) type Denials = BTreeMap<(AgentId, ActionId), Vec<View>>;

/// Whether a reachable state is in some set.
pub(crate) type Membership = Box<dyn Fn(&State) -> bool + Send + Sync>;

pub(crate) trait StateSet: Clone + PartialEq {
    fn union(&self, other: &Self) -> Stoppable<Self>;
    fn intersect(&self, other: &Self) -> Stoppable<Self>;
    fn minus(&self, other: &Self) -> Stoppable<Self>;
    fn is_empty(&self) -> bool;

    fn meets(&self, other: &Self) -> Stoppable<bool> {
        Ok(!self.intersect(other)?.is_empty())
    }

    fn lies_in(&self, other: &Self) -> Stoppable<bool> {
        Ok(self.minus(other)?.is_empty())
    }
}

/// Which rounds count as a step.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Via {
    Any,
    /// The agent picks one of these moves.
    Taking(AgentId, Vec<MoveId>),
    /// One of these variables changes.
    Changing(Vec<VarId>),
}

/// What a cycle must do: visit one of the states, or else take such a step.
pub(crate) struct Recurrence<'v, Set> {
    pub states: Set,
    pub via: Option<&'v Via>,
}

/// Sets hold reachable states only.
pub(crate) trait Graph {
    type Set: StateSet;

    fn control(&self) -> &Control;
    fn empty(&self) -> Self::Set;
    /// The states among `within` that have a step into `target`.
    fn pre(&self, target: &Self::Set, via: &Via, within: &Self::Set) -> Stoppable<Self::Set>;
    /// The states among `within` that a step from `source` leads to.
    fn post(&self, source: &Self::Set, via: &Via, within: &Self::Set) -> Stoppable<Self::Set>;
    /// The least state of a set that is not empty, as a set of its own.
    fn least(&self, set: &Self::Set) -> Stoppable<Self::Set>;

    /// `E(hold U goal)`.
    fn until(&self, hold: &Self::Set, goal: &Self::Set) -> Stoppable<Self::Set> {
        grow(self.control(), goal, None, |frontier| self.pre(frontier, &Via::Any, hold))
    }

    /// `source`, and what steps that stay among `within` reach from it.
    fn onward(&self, source: &Self::Set, within: &Self::Set) -> Stoppable<Self::Set> {
        grow(self.control(), source, None, |frontier| self.post(frontier, &Via::Any, within))
    }

    /// `EG hold`, without fairness.
    fn endless(&self, hold: &Self::Set) -> Stoppable<Self::Set> {
        settle(self.control(), hold.clone(), None, |kept| self.pre(kept, &Via::Any, kept))
    }

    /// The states with a step into one that only one of the sets has, if work is saved by looking at no others.
    fn unsettled(&self, _before: &Self::Set, _after: &Self::Set) -> Stoppable<Option<Self::Set>> {
        Ok(None)
    }

    /// The states on cycles within `hold` that meet all the recurrences, if there is a quicker way
    /// to them than a fixpoint.
    fn cycles<'v>(
        &self,
        _hold: &Self::Set,
        _recurrences: impl Iterator<Item = Stoppable<Recurrence<'v, Self::Set>>>,
    ) -> Stoppable<Option<Self::Set>> {
        Ok(None)
    }
}

pub(crate) trait Space: Graph {
    fn model(&self) -> &Model;
    fn initial(&self) -> &Self::Set;
    fn reachable(&self) -> &Self::Set;
    fn count(&self, set: &Self::Set) -> BigUint;
    /// Where a condition that reads only the state holds. Unlike other sets, this one may hold
    /// unreachable states, which keeps combinations of conditions cheap.
    fn condition(&self, condition: ExprId) -> Stoppable<Self::Set>;
    /// The states that agree on `variables` with some state of the set.
    fn lookalikes(&self, variables: &[VarId], set: &Self::Set) -> Stoppable<Self::Set>;
    /// The states with a round that meets a model fault or takes a variable out of its range.
    fn refusing(&self) -> Stoppable<Self::Set>;
    /// The least state of a set that is not empty.
    fn state(&self, set: &Self::Set) -> State;
    /// A copy of a set that needs the space no more.
    fn detached(&self, set: &Self::Set) -> Membership;
    /// Whether a reachable state is in the set.
    fn has(&self, set: &Self::Set, state: &State) -> Stoppable<bool>;
    /// The least picks of a step between two single states that have one.
    fn picks(&self, from: &Self::Set, via: &Via, to: &Self::Set) -> Stoppable<Picks>;
    /// The least picks of a round that is refused, from a single state that has one.
    fn refused_picks(&self, from: &Self::Set) -> Stoppable<Picks>;

    /// Where among `within` a coalition can pick so that there is a successor, and none is avoided.
    fn avoiding(&self, coalition: &[AgentId], avoided: &Self::Set, within: &Self::Set) -> Stoppable<Self::Set>;
    /// Where among `within` the environment can withhold each of its moves that may lead to an
    /// avoided state, and still have a move for every joint action of the agents. Each need is a
    /// number of successors that must be left in a set.
    fn prunable(&self, avoided: &Self::Set, needs: &[(usize, Self::Set)], within: &Self::Set) -> Stoppable<Self::Set>;

    /// The agent's views of the states of a set, in order.
    fn views(&self, agent: AgentId, set: &Self::Set) -> Stoppable<Vec<View>>;
    /// Replaces the denials in force, which must not take an agent's last legal action away.
    /// Sets from before may hold states that are no longer reachable.
    fn deny(&mut self, denials: &Denials) -> Stoppable<()>;
    /// Where the denials in force forbid an action.
    fn denied(&self, agent: AgentId, action: ActionId) -> Stoppable<Self::Set>;
    /// Those of these states from which the action would have a round into `target`, with the other
    /// agents under their denials. `target` may be a set from before the denials.
    fn venturing(&self, agent: AgentId, action: ActionId, target: &Self::Set) -> Stoppable<Self::Set>;

    /// Tells that the job begins one of its parts, which it numbers in order. A job that skips parts must.
    fn begin_part(&self, _number: usize) {}

    /// The reachable states in which a condition holds.
    fn satisfying(&self, condition: ExprId) -> Stoppable<Self::Set> {
        self.condition(condition)?.intersect(self.reachable())
    }

    /// The states that have a step.
    fn stepping(&self, via: &Via) -> Stoppable<Self::Set> {
        self.pre(self.reachable(), via, self.reachable())
    }

    /// The states with a round that meets a model fault. Where there are faults, leaving a range is one.
    fn faulting(&self) -> Stoppable<Self::Set> {
        if self.model().faults.is_empty() { Ok(self.empty()) } else { self.refusing() }
    }

    /// Where neither the model's config-settings nor the denials forbid an action.
    fn allowed(&self, agent: AgentId, action: ActionId) -> Stoppable<Self::Set> {
        self.satisfying(self.model().agents[agent].actions[action].allowed)?.minus(&self.denied(agent, action)?)
    }

    /// Where the guard of some move of the action holds, config-settings aside.
    fn offered(&self, agent: AgentId, action: ActionId) -> Stoppable<Self::Set> {
        let mut moves = self.model().agents[agent].moves.iter().filter(|candidate| candidate.action == action);
        moves.try_fold(self.empty(), |offered, candidate| offered.union(&self.satisfying(candidate.guard)?))
    }

    /// Where the model's own config-settings take an agent's last legal action away.
    fn stranding(&self, agent: AgentId) -> Stoppable<Self::Set> {
        let actions = &self.model().agents[agent].actions;
        let (mut offered, mut legal) = (self.empty(), self.empty());
        if self.model().agents[agent].has_settings() {
            for (id, action) in actions.iter_enumerated() {
                let states = self.offered(agent, id)?;
                legal = legal.union(&states.intersect(&self.condition(action.allowed)?)?)?;
                offered = offered.union(&states)?;
            }
        }
        offered.minus(&legal)
    }

    /// Where one of the moves is legal.
    fn legal(&self, agent: AgentId, moves: &[MoveId]) -> Stoppable<Self::Set> {
        moves.iter().try_fold(self.empty(), |legal, candidate| {
            let candidate = &self.model().agents[agent].moves[*candidate];
            legal.union(&self.satisfying(candidate.guard)?.intersect(&self.allowed(agent, candidate.action)?)?)
        })
    }
}

/// The least set that holds `start` and is closed under `step`, which must distribute over union.
/// With `rounds`, what that many steps reach of it.
pub(crate) fn grow<S: StateSet>(
    control: &Control,
    start: &S,
    rounds: Option<u32>,
    mut step: impl FnMut(&S) -> Stoppable<S>,
) -> Stoppable<S> {
    let (mut reached, mut frontier) = (start.clone(), start.clone());
    for _ in 0..rounds.map_or(u64::MAX, u64::from) {
        if frontier.is_empty() {
            break;
        }
        control.proceed()?;
        frontier = step(&frontier)?.minus(&reached)?;
        reached = reached.union(&frontier)?;
    }
    Ok(reached)
}

/// Applies `step` until nothing changes, or at most `rounds` times.
pub(crate) fn settle<S: PartialEq>(
    control: &Control,
    start: S,
    rounds: Option<u32>,
    mut step: impl FnMut(&S) -> Stoppable<S>,
) -> Stoppable<S> {
    let mut current = start;
    for _ in 0..rounds.map_or(u64::MAX, u64::from) {
        control.proceed()?;
        let next = step(&current)?;
        if next == current {
            break;
        }
        current = next;
    }
    Ok(current)
}
