//! Steps in which some choices of a round are made before the others.

use std::panic::resume_unwind;

use crossbeam_channel::unbounded;

use super::ExplicitSpace;
use super::edges::REFUSED;
use super::evaluate::Evaluator;
use super::set::{Bits, Set};
use super::states::Number;
use crate::control::{Control, Stoppable, Stopped};
use crate::model::{AgentId, ExprId, Model, MoveId, State};
use crate::space::STACK_BYTES;

/// The numbers of some listed states.
pub type ListedSet = Set;

/// A joint move of a coalition in one state.
pub struct Choice<'c> {
    pub state: Number,
    /// One for each member.
    pub moves: &'c [MoveId],
    /// In order, and never empty.
    pub successors: &'c [Number],
    /// The value of an expression in the state.
    pub value: &'c mut dyn FnMut(ExprId) -> i64,
}

/// Does work that needs the states one by one. What it tells on the way goes to `on_news`.
pub fn with_listed<N: Send, T: Send>(
    model: &Model,
    control: &Control,
    work: impl FnOnce(&ExplicitSpace, &dyn Fn(N)) -> T + Send,
    on_news: impl FnMut(N),
) -> Stoppable<T> {
    let (sender, news) = unbounded();
    let list_and_work = move || {
        let space = ExplicitSpace::explore(model, control, &mut |_| control.proceed())?;
        Ok(work(&space, &|item| drop(sender.send(item))))
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, list_and_work);
        let thread = thread.map_err(|_| Stopped::MemoryLimit)?;
        news.into_iter().for_each(on_news);
        thread.join().unwrap_or_else(|panic| resume_unwind(panic))
    })
}

impl ExplicitSpace<'_> {
    pub fn number(&self, state: &State) -> Option<Number> {
        self.listing.states.find(&self.packing.pack(state))
    }

    /// Goes through the states in order. A joint move that can meet a fault is no choice. Timing must be synchronous.
    pub fn for_each_choice<E>(
        &self,
        coalition: &[AgentId],
        mut visit: impl FnMut(Choice) -> Result<(), E>,
    ) -> Result<(), E> {
        let (joint_action, labels) = (self.listing.labels.joint_actions(coalition), &self.listing.labels);
        let mut evaluator = Evaluator::new(self.model, &self.packing);
        let (mut edges, mut moves, mut successors) = (Vec::new(), Vec::new(), Vec::new());
        for state in self.reachable.iter() {
            evaluator.enter(self.listing.states.row(state));
            edges.clear();
            edges.extend(self.forward().of(state).iter().map(|edge| (joint_action[edge.label as usize], *edge)));
            edges.sort_unstable();
            for alike in edges.chunk_by(|one, other| one.0 == other.0) {
                moves.clear();
                moves.extend(coalition.iter().filter_map(|agent| labels.pick(alike[0].1.label, *agent)));
                successors.clear();
                successors.extend(alike.iter().map(|(_, edge)| edge.target));
                successors.dedup();
                if successors.last() != Some(&REFUSED) {
                    visit(Choice {
                        state,
                        moves: &moves,
                        successors: &successors,
                        value: &mut |expr| evaluator.in_state(expr),
                    })?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn coalition_avoids(&self, coalition: &[AgentId], avoided: &Set, within: &Set) -> Set {
        let avoided = Bits::of(avoided);
        let joint_action = self.listing.labels.joint_actions(coalition);
        let mut spoilt_in = vec![Number::MAX; joint_action.len()];
        within.filter(|state| {
            for edge in self.forward().steps(state).filter(|edge| avoided.has(edge.target)) {
                spoilt_in[joint_action[edge.label as usize] as usize] = state;
            }
            self.forward().steps(state).any(|edge| spoilt_in[joint_action[edge.label as usize] as usize] != state)
        })
    }

    /// A label is a joint action of the agents together with one move of the environment.
    pub(super) fn environment_avoids(&self, avoided: &Set, needs: &[(usize, Set)], within: &Set) -> Set {
        let avoided = Bits::of(avoided);
        let joint_action = self.listing.labels.joint_actions(&Vec::from_iter(self.model.agents.indices().skip(1)));
        let (mut withheld_in, mut answered_in) =
            (vec![Number::MAX; joint_action.len()], vec![Number::MAX; joint_action.len()]);
        let mut successors = Vec::new();
        within.filter(|state| {
            let edges = self.forward().steps(state);
            edges
                .clone()
                .filter(|edge| avoided.has(edge.target))
                .for_each(|edge| withheld_in[edge.label as usize] = state);
            successors.clear();
            for edge in edges.clone().filter(|edge| withheld_in[edge.label as usize] != state) {
                answered_in[joint_action[edge.label as usize] as usize] = state;
                successors.push(edge.target);
            }
            successors.sort_unstable();
            successors.dedup();
            edges.clone().all(|edge| answered_in[joint_action[edge.label as usize] as usize] == state)
                && needs
                    .iter()
                    .all(|(count, needed)| successors.iter().filter(|next| needed.contains(**next)).count() >= *count)
        })
    }
}
