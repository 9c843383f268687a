//! The part of a state space that a person has expanded, one page of successors at a time. Only the
//! stepper is used, so the size of the whole space does not matter.

mod colouring;
mod rounds;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::Arc;

use index_vec::{IndexVec, define_index_type};
use rustc_hash::FxHashMap;

use crate::control::{Control, Stopped};
use crate::model::{AgentId, Model, State};
use crate::step::{InitialStates, Refusal, Round, Trace};
pub use colouring::{Colouring, Truth};
use rounds::Rounds;

define_index_type! {
    /// States are numbered in the order in which they were found.
    pub struct NodeId = u32;
}

/// How many states one expansion lists.
pub const PAGE: usize = 8;
/// More states than this cannot be read in one picture.
pub const MOST_NODES: usize = 500;
/// Many rounds can lead to one state, so a page also ends after about this many evaluations.
const PAGE_EFFORT: usize = 1_000_000;

/// The states that have been listed so far, and the rounds between them.
#[derive(Clone)]
pub struct Exploration {
    model: Arc<Model>,
    nodes: IndexVec<NodeId, Node>,
    ids: FxHashMap<Arc<State>, NodeId>,
    /// How many of the initial states, in their order, have been listed.
    initial_listed: usize,
    has_all_initial: bool,
}

/// A state in an [`Exploration`].
#[derive(Clone)]
pub struct Node {
    pub state: Arc<State>,
    pub arrival: Arrival,
    /// The successors found so far, each with the first round that leads there.
    pub successors: Vec<(NodeId, Arc<Round>)>,
    /// The first round found that has no successor, and why.
    pub refused: Option<(Arc<Round>, Refusal)>,
    listing: Listing,
}

/// How a state was first reached.
#[derive(Clone)]
pub enum Arrival {
    Initial,
    /// The node is an earlier one.
    From(NodeId, Arc<Round>),
    /// At the end of a run whose other states are not shown.
    After(Arc<Trace>),
}

#[derive(Clone)]
enum Listing {
    NotBegun,
    Begun(Arc<Rounds>),
    Complete,
}

impl Exploration {
    /// Has no states until some are listed or adopted.
    pub fn new(model: Arc<Model>) -> Self {
        Self { model, nodes: IndexVec::new(), ids: FxHashMap::default(), initial_listed: 0, has_all_initial: false }
    }

    pub fn model(&self) -> &Arc<Model> {
        &self.model
    }

    pub fn nodes(&self) -> &IndexVec<NodeId, Node> {
        &self.nodes
    }

    pub fn find(&self, state: &State) -> Option<NodeId> {
        self.ids.get(state).copied()
    }

    pub fn is_full(&self) -> bool {
        self.nodes.len() >= MOST_NODES
    }

    pub fn has_all_initial(&self) -> bool {
        self.has_all_initial
    }

    /// Adds the next page of initial states.
    pub fn list_initial(&mut self, control: &Control) -> Result<(), Stopped> {
        let model = Arc::clone(&self.model);
        let (mut search, mut found, end) = (InitialStates::new(&model), 0, self.initial_listed + PAGE);
        while !search.is_finished() {
            control.proceed()?;
            let Some(state) = search.advance(|| false) else { continue };
            found += 1;
            if found > end || self.is_full() {
                return Ok(());
            }
            self.add(state, || Arrival::Initial);
            self.initial_listed = self.initial_listed.max(found);
        }
        self.has_all_initial = true;
        Ok(())
    }

    /// Adds the next page of a state's successors.
    pub fn expand(&mut self, id: NodeId, control: &Control) -> Result<(), Stopped> {
        let (model, state) = (Arc::clone(&self.model), Arc::clone(&self.nodes[id].state));
        let mut rounds = match &self.nodes[id].listing {
            Listing::NotBegun => Rounds::new(&model, &state),
            Listing::Begun(rounds) => Rounds::clone(rounds),
            Listing::Complete => return Ok(()),
        };
        let end = self.nodes[id].successors.len() + PAGE;
        for _ in 0..(PAGE_EFFORT / model.exprs.count()).max(4 * PAGE) {
            control.proceed()?;
            let Some(round) = rounds.current() else { break };
            let node = &self.nodes[id];
            match model.successor(&state, round) {
                Ok(next) if self.ids.get(&next).is_some_and(|known| node.leads_to(*known)) => {}
                // A page ends before a successor that it has no room for, so that "more" is no empty promise.
                Ok(_) if node.successors.len() == end => break,
                Ok(next) if self.is_full() && self.find(&next).is_none() => break,
                Ok(next) => {
                    let round = Arc::new(round.clone());
                    let target = self.add(next, || Arrival::From(id, Arc::clone(&round)));
                    self.nodes[id].successors.push((target, round));
                }
                Err(refusal) => {
                    self.nodes[id].refused.get_or_insert_with(|| (Arc::new(round.clone()), refusal));
                }
            }
            rounds.advance(&model, &state);
        }
        self.nodes[id].listing =
            if rounds.current().is_some() { Listing::Begun(Arc::new(rounds)) } else { Listing::Complete };
        Ok(())
    }

    /// Expands every state that has not been expanded yet, while there is room.
    pub fn expand_frontier(&mut self, control: &Control) -> Result<(), Stopped> {
        for id in self.nodes.indices() {
            if !self.nodes[id].is_expanded() && !self.is_full() {
                self.expand(id, control)?;
            }
        }
        Ok(())
    }

    /// Adds the state in which a run from an initial state ends.
    pub fn adopt(&mut self, run: Trace) -> NodeId {
        let state = run.last_state().clone();
        self.add(state, || if run.rounds.is_empty() { Arrival::Initial } else { Arrival::After(Arc::new(run)) })
    }

    /// Forgets all other states, which makes room to go on from this one.
    pub fn keep_only(&mut self, id: NodeId) -> NodeId {
        let run = self.run_to(id);
        *self = Self::new(Arc::clone(&self.model));
        self.adopt(run)
    }

    /// The run by which a state was first reached.
    pub fn run_to(&self, mut id: NodeId) -> Trace {
        let mut steps = Vec::new();
        let mut run = loop {
            let node = &self.nodes[id];
            match &node.arrival {
                Arrival::Initial => break Trace::starting_at(State::clone(&node.state)),
                Arrival::After(run) => break Trace::clone(run),
                Arrival::From(before, round) => {
                    steps.push((round, &node.state));
                    id = *before;
                }
            }
        };
        steps.into_iter().rev().for_each(|(round, state)| run.push(Round::clone(round), State::clone(state)));
        run
    }

    /// The states, in groups that the agent cannot tell apart, ordered by their first members.
    pub fn groups(&self, agent: AgentId) -> Vec<Vec<NodeId>> {
        let seen = self.model.agents[agent].seen_variables();
        let mut groups: BTreeMap<Vec<i64>, Vec<NodeId>> = BTreeMap::new();
        for (id, node) in self.nodes.iter_enumerated() {
            groups.entry(seen.iter().map(|variable| node.state[*variable]).collect()).or_default().push(id);
        }
        let mut groups = Vec::from_iter(groups.into_values());
        groups.sort_unstable();
        groups
    }

    fn add(&mut self, state: State, arrival: impl FnOnce() -> Arrival) -> NodeId {
        *self.ids.entry(Arc::new(state)).or_insert_with_key(|state| {
            let (state, listing) = (Arc::clone(state), Listing::NotBegun);
            self.nodes.push(Node { state, arrival: arrival(), successors: Vec::new(), refused: None, listing })
        })
    }
}

impl Node {
    pub fn is_expanded(&self) -> bool {
        !matches!(self.listing, Listing::NotBegun)
    }

    /// Whether every round from it has been tried.
    pub fn is_complete(&self) -> bool {
        matches!(self.listing, Listing::Complete)
    }

    /// While it is partly expanded: how many joint actions have been tried, and how many there are.
    pub fn tried(&self) -> Option<(u64, String)> {
        let Listing::Begun(rounds) = &self.listing else { return None };
        Some((rounds.joint_actions_done, rounds.joint_actions().to_string()))
    }

    fn leads_to(&self, target: NodeId) -> bool {
        self.successors.iter().any(|(known, _)| *known == target)
    }
}
