//! The state space as a list of states and edges.

mod edges;
mod evaluate;
mod explore;
mod games;
mod labels;
mod set;
mod shortlist;
mod states;
mod watch;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use num_bigint::BigUint;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Denials, Graph, Membership, Space, Via, View};
use crate::control::{Control, Stoppable};
use crate::model::{ActionId, AgentId, ExprId, Model, State, VarId};
use crate::step::Picks;
use edges::{Edge, Edges, REFUSED};
pub use evaluate::Evaluator;
pub use explore::Effort;
use explore::Listing;
pub use games::{ListedSet, with_listed};
use set::{Bits, Marks, Set, filter};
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
    backward: Edges,
    denied: BTreeMap<(AgentId, ActionId), Set>,
    initial: Set,
    reachable: Set,
    marks: RefCell<Marks>,
    conditions: RefCell<FxHashMap<ExprId, Set>>,
    classes: RefCell<FxHashMap<Vec<VarId>, Rc<Classes>>>,
}

/// The listed states, grouped by their values for some variables.
struct Classes {
    of_state: Vec<Number>,
    values: Vec<View>,
}

impl<'a> ExplicitSpace<'a> {
    pub fn explore(
        model: &'a Model,
        control: &'a Control,
        pace: &mut dyn FnMut(Effort) -> Stoppable<()>,
    ) -> Stoppable<Self> {
        let packing = Packing::new(model);
        let listing = explore::explore(model, &packing, control, pace)?;
        Ok(Self {
            model,
            control,
            configured: None,
            backward: listing.edges.reversed(),
            denied: BTreeMap::new(),
            initial: (0..listing.initial).collect(),
            reachable: (0..listing.states.count()).collect(),
            marks: RefCell::new(Marks::new(listing.states.count())),
            conditions: RefCell::new(listing.watch.sets()),
            classes: RefCell::default(),
            packing,
            listing,
        })
    }

    fn forward(&self) -> &Edges {
        self.configured.as_ref().unwrap_or(&self.listing.edges)
    }

    #[inline]
    fn counts(&self, state: Number, edge: &Edge, via: &Via) -> bool {
        match via {
            Via::Any => true,
            Via::Taking(agent, moves) => {
                self.listing.labels.pick(edge.label, *agent).is_some_and(|picked| moves.contains(&picked))
            }
            Via::Changing(variables) => {
                let (one, other) = (self.listing.states.row(state), self.listing.states.row(edge.other));
                variables.iter().any(|variable| self.packing.get(one, *variable) != self.packing.get(other, *variable))
            }
        }
    }

    fn neighbours(&self, edges: &Edges, set: &Set, via: &Via, within: &Set) -> Set {
        let mut marks = self.marks.borrow_mut();
        for state in set {
            edges.steps(state).filter(|edge| self.counts(state, edge, via)).for_each(|edge| marks.mark(edge.other));
        }
        marks.take() & within
    }

    fn closure(&self, edges: &Edges, set: &Set, within: &Set) -> Set {
        let unseen = within - set;
        let (mut marks, mut is_unseen, mut left) = (self.marks.borrow_mut(), self.dense(&unseen), unseen.len());
        let mut frontier: Vec<Number> = set.iter().collect();
        while !frontier.is_empty() {
            // In order, the edges are read from memory as a stream.
            frontier.sort_unstable();
            for state in std::mem::take(&mut frontier) {
                if left == 0 {
                    break;
                }
                for edge in edges.of(state) {
                    if edge.other != REFUSED && is_unseen.take(edge.other) {
                        marks.mark(edge.other);
                        frontier.push(edge.other);
                        left -= 1;
                    }
                }
            }
        }
        marks.take() | set
    }

    /// For many tests of membership.
    fn dense(&self, set: &Set) -> Bits {
        let mut bits = Bits::new(self.listing.states.count());
        set.iter().for_each(|state| bits.insert(state));
        bits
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
        let classify = || {
            if variables.iter().any(|variable| self.model.is_derived(*variable)) {
                return Rc::new(self.classes_by_value(variables));
            }
            let mask = self.packing.mask(variables.iter().copied());
            let (mut seen, mut masked) = (Rows::new(mask.len()), mask.clone());
            let class = |state| {
                let words = self.listing.states.row(state).iter().zip(&mask);
                masked.iter_mut().zip(words).for_each(|(masked, (word, mask))| *masked = word & mask);
                seen.number(&masked)
            };
            let of_state = (0..self.listing.states.count()).map(class).collect();
            let values =
                |class| variables.iter().map(|variable| self.packing.get(seen.row(class), *variable)).collect();
            Rc::new(Classes { of_state, values: (0..seen.count()).map(values).collect() })
        };
        Rc::clone(self.classes.borrow_mut().entry(variables.to_vec()).or_insert_with(classify))
    }

    fn classes_by_value(&self, variables: &[VarId]) -> Classes {
        let mut evaluator = Evaluator::new(self.model, &self.packing);
        let (mut seen, mut row) = (Rows::new(variables.len()), Vec::new());
        let class = |state| {
            evaluator.enter(self.listing.states.row(state));
            row.clear();
            row.extend(variables.iter().map(|variable| evaluator.variable(*variable) as u64));
            seen.number(&row)
        };
        let of_state = (0..self.listing.states.count()).map(class).collect();
        let values = |class| seen.row(class).iter().map(|value| *value as i64).collect();
        Classes { of_state, values: (0..seen.count()).map(values).collect() }
    }

    fn takes(&self, edge: &Edge, agent: AgentId, action: ActionId) -> bool {
        let pick = self.listing.labels.pick(edge.label, agent);
        pick.is_some_and(|picked| self.model.agents[agent].moves[picked].action == action)
    }
}

impl Classes {
    /// For each class, whether the set has a state of it.
    fn met_by(&self, set: &Set) -> Vec<bool> {
        let mut is_met = vec![false; self.values.len()];
        set.iter().for_each(|state| is_met[self.of_state[state as usize] as usize] = true);
        is_met
    }
}

impl Graph for ExplicitSpace<'_> {
    type Set = Set;

    fn control(&self) -> &Control {
        self.control
    }

    fn empty(&self) -> Set {
        Set::new()
    }

    fn pre(&self, target: &Set, via: &Via, within: &Set) -> Stoppable<Set> {
        if within.len() > target.len() {
            return Ok(self.neighbours(&self.backward, target, via, within));
        }
        let is_large = within.len() > u64::from(self.listing.states.count()) / 16;
        let dense = is_large.then(|| self.dense(target));
        let is_target = |state| dense.as_ref().map_or_else(|| target.contains(state), |dense| dense.has(state));
        let leads_there = |state, edge: &Edge| is_target(edge.other) && self.counts(state, edge, via);
        Ok(filter(within, |state| self.forward().steps(state).any(|edge| leads_there(state, edge))))
    }

    fn post(&self, source: &Set, via: &Via, within: &Set) -> Stoppable<Set> {
        Ok(self.neighbours(self.forward(), source, via, within))
    }

    fn least(&self, set: &Set) -> Stoppable<Set> {
        Ok(Set::from([self.least_number(set)]))
    }

    fn until(&self, hold: &Set, goal: &Set) -> Stoppable<Set> {
        Ok(self.closure(&self.backward, goal, hold))
    }

    fn onward(&self, source: &Set, within: &Set) -> Stoppable<Set> {
        Ok(self.closure(self.forward(), source, within))
    }

    /// Peels off states whose last way to stay is gone, in time linear in the edges.
    fn endless(&self, hold: &Set) -> Stoppable<Set> {
        let mut ways_to_stay = vec![0_usize; self.listing.states.count() as usize];
        let (mut doomed, holds) = (self.marks.borrow_mut(), self.dense(hold));
        for state in hold {
            ways_to_stay[state as usize] = self.forward().steps(state).filter(|edge| holds.has(edge.other)).count();
            if ways_to_stay[state as usize] == 0 {
                doomed.mark(state);
            }
        }
        doomed.spread(|state, doomed| {
            for edge in self.backward.steps(state) {
                let ways = &mut ways_to_stay[edge.other as usize];
                if *ways == 1 {
                    doomed.mark(edge.other);
                }
                *ways = ways.saturating_sub(1);
            }
        });
        Ok(hold - doomed.take())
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
            return Ok(if truth == 0 { Set::new() } else { self.reachable.clone() });
        }
        self.control.proceed()?;
        let evaluate = || {
            let mut evaluator = Evaluator::new(self.model, &self.packing);
            let mut marks = self.marks.borrow_mut();
            for state in 0..self.listing.states.count() {
                evaluator.enter(self.listing.states.row(state));
                if evaluator.in_state(condition) != 0 {
                    marks.mark(state);
                }
            }
            marks.take()
        };
        Ok(self.conditions.borrow_mut().entry(condition).or_insert_with(evaluate).clone())
    }

    fn lookalikes(&self, variables: &[VarId], set: &Set) -> Stoppable<Set> {
        let classes = self.classes(variables);
        let is_met = classes.met_by(set);
        Ok(filter(&self.reachable, |state| is_met[classes.of_state[state as usize] as usize]))
    }

    fn refusing(&self) -> Stoppable<Set> {
        Ok(filter(&self.reachable, |state| self.forward().of(state).iter().any(|edge| edge.other == REFUSED)))
    }

    fn detached(&self, set: &Set) -> Membership {
        let (packing, mut rows) = (Packing::new(self.model), Rows::new(self.packing.words));
        for state in set {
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
        Ok(self.first_picks(from, |from, edge| to.contains(edge.other) && self.counts(from, edge, via)))
    }

    fn refused_picks(&self, from: &Set) -> Stoppable<Picks> {
        Ok(self.first_picks(from, |_, edge| edge.other == REFUSED))
    }

    fn avoiding(&self, coalition: &[AgentId], avoided: &Set, within: &Set) -> Stoppable<Set> {
        Ok(self.coalition_avoids(coalition, avoided, within))
    }

    fn prunable(&self, avoided: &Set, needs: &[(usize, Set)], within: &Set) -> Stoppable<Set> {
        Ok(self.environment_avoids(avoided, needs, within))
    }

    fn views(&self, agent: AgentId, set: &Set) -> Stoppable<Vec<View>> {
        let classes = self.classes(&self.model.agents[agent].seen_variables());
        let met = classes.values.iter().zip(classes.met_by(set)).filter(|(_, is_met)| *is_met);
        let mut views: Vec<View> = met.map(|(view, _)| view.clone()).collect();
        views.sort_unstable();
        Ok(views)
    }

    fn deny(&mut self, denials: &Denials) -> Stoppable<()> {
        let verdicts = denials.iter().map(|(&(agent, action), views)| {
            let classes = self.classes(&self.model.agents[agent].seen_variables());
            let views: FxHashSet<&View> = views.iter().collect();
            let is_denied: Vec<bool> = classes.values.iter().map(|view| views.contains(view)).collect();
            ((agent, action), move |state: Number| is_denied[classes.of_state[state as usize] as usize])
        });
        let verdicts: Vec<_> = verdicts.collect();
        let mut kept: Vec<(Number, Edge)> = Vec::new();
        let mut in_force = Vec::new();
        let mut marks = self.marks.borrow_mut();
        self.initial.iter().for_each(|state| marks.mark(state));
        marks.spread(|state, marks| {
            in_force.clear();
            in_force.extend(verdicts.iter().filter(|(_, is_denied)| is_denied(state)).map(|(denial, _)| *denial));
            let breaks = |edge: &Edge, &(agent, action): &(AgentId, ActionId)| self.takes(edge, agent, action);
            for edge in
                self.listing.edges.of(state).iter().filter(|edge| !in_force.iter().any(|denial| breaks(edge, denial)))
            {
                kept.push((state, *edge));
                if edge.other != REFUSED {
                    marks.mark(edge.other);
                }
            }
        });
        self.reachable = marks.take();
        let configured = Edges::from_pairs(self.listing.states.count(), kept.iter().copied());
        self.backward = configured.reversed();
        self.configured = Some(configured);
        self.denied =
            verdicts.into_iter().map(|(denial, is_denied)| (denial, filter(&self.reachable, is_denied))).collect();
        Ok(())
    }

    fn denied(&self, agent: AgentId, action: ActionId) -> Stoppable<Set> {
        Ok(self.denied.get(&(agent, action)).cloned().unwrap_or_default())
    }

    fn venturing(&self, agent: AgentId, action: ActionId, target: &Set) -> Stoppable<Set> {
        let others = || self.denied.iter().filter(|((other, _), _)| *other != agent);
        let leads_there = |state, edge: &Edge| {
            self.takes(edge, agent, action)
                && target.contains(edge.other)
                && !others().any(|(&(other, own), denied)| self.takes(edge, other, own) && denied.contains(state))
        };
        let ventures = |state| self.listing.edges.steps(state).any(|edge| leads_there(state, edge));
        Ok(filter(&self.denied(agent, action)?, ventures))
    }
}
