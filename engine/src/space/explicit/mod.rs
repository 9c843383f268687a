//! The state space as a list of states and edges.

mod classes;
mod components;
mod edges;
mod evaluate;
mod explore;
mod games;
mod labels;
mod live;
mod search;
mod set;
mod shortlist;
mod states;
#[cfg(test)]
mod tests;
mod watch;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::{Denials, Membership, Space, Via, View};
use crate::control::{Control, Stoppable};
use crate::model::{ActionId, AgentId, ExprId, Model, State, VarId};
use crate::step::Picks;
use classes::Classes;
pub use components::components;
use edges::{Edge, Edges, Lists, REFUSED};
pub use evaluate::Evaluator;
pub use explore::Effort;
use explore::Listing;
pub use games::{ListedSet, with_listed};
pub use live::Live;
use set::{Bits, Marks, Set};
pub use shortlist::Shortlist;
use states::Number;
pub use states::{Packing, Rows};

pub struct ExplicitSpace<'a> {
    model: &'a Model,
    control: &'a Control,
    packing: Packing,
    listing: Listing,
    /// The edges that the denials leave, if there are denials.
    configured: Option<Edges>,
    backward: Lists<Number>,
    denied: BTreeMap<(AgentId, ActionId), Set>,
    initial: Set,
    reachable: Set,
    marks: RefCell<Marks>,
    conditions: RefCell<FxHashMap<ExprId, Set>>,
    classes: RefCell<FxHashMap<Vec<VarId>, Rc<Classes>>>,
}

impl<'a> ExplicitSpace<'a> {
    pub fn explore(
        model: &'a Model,
        control: &'a Control,
        pace: &mut dyn FnMut(Effort) -> Stoppable<()>,
    ) -> Stoppable<Self> {
        let packing = Packing::new(model);
        let (listing, conditions) = explore::explore(model, &packing, control, pace)?;
        let reachable = Set::below(listing.states.count());
        Ok(Self {
            model,
            control,
            configured: None,
            backward: listing.edges.reversed(&reachable),
            denied: BTreeMap::new(),
            initial: Set::below(listing.initial),
            reachable,
            marks: RefCell::new(Marks::new(listing.states.count())),
            conditions: RefCell::new(conditions.into_sets()),
            classes: RefCell::default(),
            packing,
            listing,
        })
    }

    fn forward(&self) -> &Edges {
        self.configured.as_ref().unwrap_or(&self.listing.edges)
    }

    fn least_number(&self, set: &Set) -> Number {
        set.iter().min_by_key(|state| self.listing.states.row(*state)).expect("only a set with states has a least one")
    }

    fn first_picks(&self, from: &Set, wanted: impl Fn(Number, &Edge) -> bool) -> Picks {
        let from = self.least_number(from);
        let edge = self.forward().of(from).iter().find(|edge| wanted(from, edge));
        self.listing.labels.picks(edge.expect("picks are asked only of a round that exists").label)
    }

    fn classes(&self, variables: &[VarId]) -> Rc<Classes> {
        if let Some(known) = self.classes.borrow().get(variables) {
            return Rc::clone(known);
        }
        let classes = Rc::new(Classes::new(self.model, &self.packing, &self.listing.states, variables));
        self.classes.borrow_mut().insert(variables.to_vec(), Rc::clone(&classes));
        classes
    }

    fn classes_of(&self, agent: AgentId) -> Rc<Classes> {
        self.classes(&self.model.agents[agent].seen_variables())
    }

    #[inline]
    fn takes(&self, edge: &Edge, agent: AgentId, action: ActionId) -> bool {
        let pick = self.listing.labels.pick(edge.label, agent);
        pick.is_some_and(|picked| self.model.agents[agent].moves[picked].action == action)
    }
}

impl Space for ExplicitSpace<'_> {
    fn model(&self) -> &Model {
        self.model
    }

    fn initial(&self) -> &Set {
        &self.initial
    }

    fn reachable(&self) -> &Set {
        &self.reachable
    }

    fn count(&self, set: &Set) -> BigUint {
        set.len().into()
    }

    fn condition(&self, condition: ExprId) -> Stoppable<Set> {
        if let Some(truth) = self.model.exprs.as_constant(condition) {
            return Ok(if truth == 0 { Set::default() } else { self.reachable.clone() });
        }
        self.control.proceed()?;
        let evaluate = || {
            let mut evaluator = Evaluator::new(self.model, &self.packing);
            let holds = |state: &Number| {
                evaluator.enter(self.listing.states.row(*state));
                evaluator.in_state(condition) != 0
            };
            (0..self.listing.states.count()).filter(holds).collect()
        };
        Ok(self.conditions.borrow_mut().entry(condition).or_insert_with(evaluate).clone())
    }

    fn lookalikes(&self, variables: &[VarId], set: &Set) -> Stoppable<Set> {
        Ok(self.reachable.filter(self.classes(variables).like(set)))
    }

    fn refusing(&self) -> Stoppable<Set> {
        Ok(self.reachable.filter(|state| self.forward().of(state).iter().any(|edge| edge.target == REFUSED)))
    }

    fn detached(&self, set: &Set) -> Membership {
        let (packing, mut rows) = (Packing::new(self.model), Rows::new(self.packing.words));
        for state in set.iter() {
            rows.number(self.listing.states.row(state));
        }
        Box::new(move |state| rows.find(&packing.pack(state)).is_some())
    }

    fn has(&self, set: &Set, state: &State) -> Stoppable<bool> {
        Ok(self.number(state).is_some_and(|number| set.contains(number)))
    }

    fn state(&self, set: &Set) -> State {
        let mut state = self.packing.unpack(self.listing.states.row(self.least_number(set)));
        self.model.derive(&mut state);
        state
    }

    fn picks(&self, from: &Set, via: &Via, to: &Set) -> Stoppable<Picks> {
        let counts = self.counts(via);
        Ok(self.first_picks(from, |from, edge| to.contains(edge.target) && counts(from, edge)))
    }

    fn refused_picks(&self, from: &Set) -> Stoppable<Picks> {
        Ok(self.first_picks(from, |_, edge| edge.target == REFUSED))
    }

    fn avoiding(&self, coalition: &[AgentId], avoided: &Set, within: &Set) -> Stoppable<Set> {
        Ok(self.coalition_avoids(coalition, avoided, within))
    }

    fn prunable(&self, avoided: &Set, needs: &[(usize, Set)], within: &Set) -> Stoppable<Set> {
        Ok(self.environment_avoids(avoided, needs, within))
    }

    fn views(&self, agent: AgentId, set: &Set) -> Stoppable<Vec<View>> {
        Ok(self.classes_of(agent).views_of(set))
    }

    fn deny(&mut self, denials: &Denials) -> Stoppable<()> {
        let classes = Vec::from_iter(denials.keys().map(|(agent, _)| self.classes_of(*agent)));
        let tests = denials.iter().zip(&classes).map(|((denial, views), classes)| (*denial, classes.having(views)));
        let tests: Vec<_> = tests.collect();
        let (mut configured, mut in_force, marks) = (Edges::new(), Vec::new(), &mut *self.marks.borrow_mut());
        let listed = Set::below(self.listing.states.count());
        let (mut unseen, mut frontier) = (Bits::of(&listed.without(&self.initial)), self.initial.clone());
        while !frontier.is_empty() {
            for state in frontier.iter() {
                in_force.clear();
                in_force.extend(tests.iter().filter(|(_, is_denied)| is_denied(state)).map(|(denial, _)| *denial));
                let is_kept = |edge: &Edge| !in_force.iter().any(|&(agent, action)| self.takes(edge, agent, action));
                configured.extend(self.listing.edges.of(state).iter().copied().filter(is_kept));
                configured.close(state);
                let targets = configured.of(state).iter().map(|edge| edge.target);
                targets.filter(|target| unseen.take(*target)).for_each(|target| marks.mark(target));
            }
            frontier = marks.take();
        }
        self.reachable = listed.without(&unseen.left_of(&listed));
        self.backward = configured.reversed(&self.reachable);
        self.configured = Some(configured);
        self.denied = tests.into_iter().map(|(denial, is_denied)| (denial, self.reachable.filter(is_denied))).collect();
        Ok(())
    }

    fn denied(&self, agent: AgentId, action: ActionId) -> Stoppable<Set> {
        Ok(self.denied.get(&(agent, action)).cloned().unwrap_or_default())
    }

    fn venturing(&self, agent: AgentId, action: ActionId, target: &Set) -> Stoppable<Set> {
        let others = || self.denied.iter().filter(|((other, _), _)| *other != agent);
        let leads_there = |state, edge: &Edge| {
            self.takes(edge, agent, action)
                && target.contains(edge.target)
                && !others().any(|(&(other, own), denied)| self.takes(edge, other, own) && denied.contains(state))
        };
        let ventures = |state| self.listing.edges.steps(state).any(|edge| leads_there(state, edge));
        Ok(self.denied(agent, action)?.filter(ventures))
    }
}
