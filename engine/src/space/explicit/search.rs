//! Steps and searches along the listed edges.

use super::edges::Edge;
use super::set::{Bits, Set};
use super::states::Number;
use super::{ExplicitSpace, components};
use crate::control::{Control, Stoppable};
use crate::space::{Graph, Recurrence, Via};

impl Graph for ExplicitSpace<'_> {
    type Set = Set;

    fn control(&self) -> &Control {
        self.control
    }

    fn empty(&self) -> Set {
        Set::default()
    }

    fn pre(&self, target: &Set, via: &Via, within: &Set) -> Stoppable<Set> {
        let (counts, size) = (self.counts(via), within.len());
        let among = |sources: &Set, is_target: &dyn Fn(Number) -> bool| {
            sources.filter(|state| self.forward().steps(state).any(|it| counts(state, it) && is_target(it.target)))
        };
        if size > 4 * target.len() {
            let mut marks = self.marks.borrow_mut();
            target.iter().for_each(|state| self.backward.of(state).iter().for_each(|source| marks.mark(*source)));
            let sources = marks.take().and(within);
            return Ok(if *via == Via::Any { sources } else { among(&sources, &|state| target.contains(state)) });
        }
        if size < u64::from(self.listing.states.count()) / 1024 {
            return Ok(among(within, &|state| target.contains(state)));
        }
        let target = Bits::of(target);
        Ok(within.filter(|state| self.forward().of(state).iter().any(|it| target.has(it.target) && counts(state, it))))
    }

    fn post(&self, source: &Set, via: &Via, within: &Set) -> Stoppable<Set> {
        let (counts, mut marks) = (self.counts(via), self.marks.borrow_mut());
        for state in source.iter() {
            self.forward().steps(state).filter(|edge| counts(state, edge)).for_each(|edge| marks.mark(edge.target));
        }
        Ok(marks.take().and(within))
    }

    fn least(&self, set: &Set) -> Stoppable<Set> {
        Ok(Set::from_iter([self.least_number(set)]))
    }

    fn until(&self, hold: &Set, goal: &Set) -> Stoppable<Set> {
        Ok(self.closure(goal, hold, |state| self.backward.of(state).iter().copied()))
    }

    fn onward(&self, source: &Set, within: &Set) -> Stoppable<Set> {
        Ok(self.closure(source, within, |state| self.forward().of(state).iter().map(|edge| edge.target)))
    }

    /// Peels off states whose last way to stay is gone, in time linear in the edges.
    fn endless(&self, hold: &Set) -> Stoppable<Set> {
        let (mut kept, mut doubted) = (Bits::of(hold), Vec::new());
        // For each state, how many of its first edges are known to lead out.
        let mut passed = vec![0_u32; self.listing.states.count() as usize];
        for state in hold.iter() {
            doubted.push(state);
            while let Some(state) = doubted.pop() {
                let passed = &mut passed[state as usize];
                if !kept.has(state) {
                    continue;
                }
                match self.forward().of(state)[*passed as usize..].iter().position(|edge| kept.has(edge.target)) {
                    Some(more) => *passed += more as u32,
                    None => {
                        kept.take(state);
                        doubted.extend_from_slice(self.backward.of(state));
                    }
                }
            }
        }
        Ok(kept.left_of(hold))
    }

    fn unsettled(&self, before: &Set, after: &Set) -> Stoppable<Option<Set>> {
        let changed = before.without(after).or(&after.without(before));
        let is_few = changed.len() <= self.reachable.len() / 8;
        is_few.then(|| self.pre(&changed, &Via::Any, &self.reachable)).transpose()
    }

    fn cycles<'v>(
        &self,
        hold: &Set,
        recurrences: impl Iterator<Item = Stoppable<Recurrence<'v, Set>>>,
    ) -> Stoppable<Option<Set>> {
        let (count, forward) = (self.listing.states.count(), self.forward());
        let tests = recurrences.map(|it| it.map(|it| (Bits::of(&it.states), it.via.map(|via| self.counts(via)))));
        let tests = tests.collect::<Stoppable<Vec<_>>>()?;
        let mut marks = self.marks.borrow_mut();
        let mut is_member = vec![false; count as usize];
        let visit = |component: &[Number]| {
            component.iter().for_each(|state| is_member[*state as usize] = true);
            let has_step = |counts: &dyn Fn(Number, &Edge) -> bool| {
                let stays = |state, edge: &Edge| is_member[edge.target as usize] && counts(state, edge);
                component.iter().any(|state| forward.steps(*state).any(|edge| stays(*state, edge)))
            };
            let recurs = has_step(&|_, _| true)
                && tests.iter().all(|(states, counts)| {
                    component.iter().any(|state| states.has(*state)) || counts.as_ref().is_some_and(|it| has_step(it))
                });
            for &state in component {
                is_member[state as usize] = false;
                if recurs {
                    marks.mark(state);
                }
            }
        };
        let inside = Bits::of(hold);
        components(
            count,
            hold.iter(),
            |state| inside.has(state),
            |state| forward.steps(state).map(|edge| edge.target),
            visit,
        );
        Ok(Some(marks.take()))
    }
}

impl ExplicitSpace<'_> {
    /// Tells whether an edge from a state to a state is such a step.
    pub(super) fn counts<'c>(&'c self, via: &'c Via) -> impl Fn(Number, &Edge) -> bool {
        let mask =
            if let Via::Changing(variables) = via { self.packing.mask(variables.iter().copied()) } else { Vec::new() };
        move |state, edge| match via {
            Via::Any => true,
            Via::Taking(agent, moves) => {
                self.listing.labels.pick(edge.label, *agent).is_some_and(|picked| moves.contains(&picked))
            }
            Via::Changing(_) => {
                let pairs = self.listing.states.row(state).iter().zip(self.listing.states.row(edge.target));
                pairs.zip(&mask).any(|((one, other), mask)| (one ^ other) & mask != 0)
            }
        }
    }

    /// Goes layer by layer, so that the edges are read from memory in order.
    fn closure<I>(&self, start: &Set, within: &Set, neighbours: impl Fn(Number) -> I) -> Set
    where
        I: Iterator<Item = Number>,
    {
        let sought = within.without(start);
        let (mut marks, mut unseen, mut left) = (self.marks.borrow_mut(), Bits::of(&sought), sought.len());
        let mut frontier = start.clone();
        while !frontier.is_empty() && left > 0 {
            for state in frontier.iter() {
                neighbours(state).filter(|next| unseen.take(*next)).for_each(|next| marks.mark(next));
            }
            frontier = marks.take();
            left -= frontier.len();
        }
        sought.without(&unseen.left_of(&sought)).or(start)
    }
}
