//! LTL and CTL*: a path of a given shape exists where the product of the state space and the
//! shape's automaton has a fair path (Vardi and Wolper, 1986; Emerson and Lei, 1987).

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;

use super::fairness::{Demand, core, forever};
use super::lasso::lasso;
use super::tableau::{Duties, LARGEST_TABLEAU, Reading, Tableau};
use super::{Claim, Logic, Path};
use crate::control::{Control, Stoppable, Stopped};
use crate::space::{Graph, Space, StateSet, Via};

/// A node of the automaton: the duties that it hands to the next state, and those put off.
type Node = (Duties, Duties);

/// For each node of the automaton, some states. No set in it is empty.
#[derive(Clone, PartialEq)]
struct Pairs<Set>(BTreeMap<usize, Set>);

struct Product<'s, S: Space> {
    space: &'s S,
    start: Pairs<S::Set>,
    everything: Pairs<S::Set>,
    /// For each set of duties: the nodes that hand it on, and the pairs that take it over.
    handovers: Vec<(Vec<usize>, Pairs<S::Set>)>,
    demands: Vec<Demand<Pairs<S::Set>>>,
}

impl<'s, S: Space> Logic<'s, S> {
    /// Where a fair path starts on which a claim about a linear formula is right.
    pub(super) fn states_with_path(&self, claim: Claim<'s>) -> Stoppable<S::Set> {
        let product = Product::new(self, claim)?;
        product.accepted(&product.core()?)?.states(self.space, product.start.0.keys())
    }

    /// The claims about single states that a claim about a linear formula rests on.
    pub fn state_claims(&self, claim: Claim<'s>) -> Vec<Claim<'s>> {
        let mut tableau = Tableau::new(self, Reading::Linear);
        tableau.duty(claim);
        tableau.state_claims().collect()
    }

    /// Such a path from one of the states. Each of them must have one.
    pub fn path_with(&self, claim: Claim<'s>, from: &S::Set) -> Stoppable<Path<S::Set>> {
        let product = Product::new(self, claim)?;
        let core = product.core()?;
        let start = product.accepted(&core)?.map(|_, states| states.intersect(from))?;
        let Path { states, steps, loop_start } = lasso(&product, &product.demands, &start, &product.everything, &core)?;
        let states = states.into_iter().flat_map(|pair| pair.0.into_values()).collect();
        Ok(Path { states, steps, loop_start }.folded())
    }
}

impl<'s, S: Space> Product<'s, S> {
    fn new(logic: &Logic<'s, S>, claim: Claim<'s>) -> Stoppable<Self> {
        let mut tableau = Tableau::new(logic, Reading::Linear);
        // In the automaton, each `G F p` would double the nodes. As a demand on the path it adds none.
        let whole = tableau.duty(claim);
        let (first, recurring) = tableau.without_recurrences(whole);
        let mut handed = IndexSet::from([first]);
        let mut nodes: IndexSet<Node> = IndexSet::new();
        let mut handovers = Vec::new();
        while let Some(duties) = handed.get_index(handovers.len()) {
            let mut takers = Pairs(BTreeMap::new());
            for (promises, states) in tableau.options(duties.clone())? {
                let next: Duties = promises.iter().map(|promise| promise.duty).collect();
                let put_off =
                    promises.iter().filter(|promise| promise.is_put_off).map(|promise| promise.duty).collect();
                handed.insert(next.clone());
                takers.add(nodes.insert_full((next, put_off)).0, states)?;
            }
            handovers.push((Vec::new(), takers));
            if nodes.len() > LARGEST_TABLEAU {
                return Err(Stopped::FormulaLimit);
            }
        }
        for (node, (next, _)) in nodes.iter().enumerate() {
            handovers[handed.insert_full(next.clone()).0].0.push(node);
        }
        let start = handovers[0].1.clone();
        let everything = handovers.iter().try_fold(start.clone(), |all, (_, takers)| all.union(takers))?;

        let lifted = |set: &S::Set| everything.map(|_, states| states.intersect(set));
        let mut demands = logic.demands.iter().map(|demand| demand.map(lifted)).collect::<Stoppable<Vec<_>>>()?;
        for claim in recurring {
            demands.push(Demand::Visit(lifted(&logic.states_where(claim)?)?));
        }
        for duty in nodes.iter().flat_map(|(_, put_off)| put_off).collect::<BTreeSet<_>>() {
            let done = everything.0.iter().filter(|(node, _)| !nodes[**node].1.contains(duty));
            demands.push(Demand::Visit(Pairs(done.map(|(node, states)| (*node, states.clone())).collect())));
        }
        Ok(Self { space: logic.space, start, everything, handovers, demands })
    }

    fn core(&self) -> Stoppable<Pairs<S::Set>> {
        core(self, &self.demands, &self.everything)
    }

    fn accepted(&self, core: &Pairs<S::Set>) -> Stoppable<Pairs<S::Set>> {
        forever(self, &self.demands, &self.everything, core)?.intersect(&self.start)
    }
}

impl<S: Space> Graph for Product<'_, S> {
    type Set = Pairs<S::Set>;

    fn control(&self) -> &Control {
        self.space.control()
    }

    fn empty(&self) -> Self::Set {
        Pairs(BTreeMap::new())
    }

    fn pre(&self, target: &Self::Set, via: &Via, within: &Self::Set) -> Stoppable<Self::Set> {
        let mut before = self.empty();
        for (givers, takers) in &self.handovers {
            let arrivals = takers.intersect(target)?.states(self.space, takers.0.keys())?;
            for (giver, states) in
                givers.iter().filter_map(|giver| within.0.get_key_value(giver)).filter(|_| !arrivals.is_empty())
            {
                before.add(*giver, self.space.pre(&arrivals, via, states)?)?;
            }
        }
        Ok(before)
    }

    fn post(&self, source: &Self::Set, via: &Via, within: &Self::Set) -> Stoppable<Self::Set> {
        self.handovers.iter().try_fold(self.empty(), |after, (givers, takers)| {
            let departures = source.states(self.space, givers)?;
            if departures.is_empty() {
                return Ok(after);
            }
            let arrivals = self.space.post(&departures, via, self.space.reachable())?;
            after.union(&takers.map(|_, states| states.intersect(&arrivals))?.intersect(within)?)
        })
    }

    fn least(&self, set: &Self::Set) -> Stoppable<Self::Set> {
        let first = set.0.iter().take(1).map(|(node, states)| Ok((*node, self.space.least(states)?)));
        first.collect::<Stoppable<_>>().map(Pairs)
    }

    /// Steps that stay in one node are left to the state space, which is much quicker at them.
    fn until(&self, hold: &Self::Set, goal: &Self::Set) -> Stoppable<Self::Set> {
        let (mut reached, mut frontier) = (goal.clone(), goal.clone());
        while !frontier.is_empty() {
            self.control().proceed()?;
            for (givers, takers) in &self.handovers {
                for node in givers {
                    let (Some(fresh), Some(staying), Some(hold)) =
                        (frontier.0.get(node), takers.0.get(node), hold.0.get(node))
                    else {
                        continue;
                    };
                    frontier.add(*node, self.space.until(&hold.intersect(staying)?, &fresh.intersect(staying)?)?)?;
                }
            }
            reached = reached.union(&frontier)?;
            frontier = self.pre(&frontier, &Via::Any, hold)?.minus(&reached)?;
        }
        Ok(reached)
    }
}

impl<Set: StateSet> Pairs<Set> {
    fn add(&mut self, node: usize, states: Set) -> Stoppable<()> {
        if !states.is_empty() {
            let joined = self.0.get(&node).map_or_else(|| Ok(states.clone()), |known| known.union(&states))?;
            self.0.insert(node, joined);
        }
        Ok(())
    }

    fn map(&self, change: impl Fn(usize, &Set) -> Stoppable<Set>) -> Stoppable<Self> {
        let mut changed = Self(BTreeMap::new());
        self.0.iter().try_for_each(|(node, states)| changed.add(*node, change(*node, states)?))?;
        Ok(changed)
    }

    /// The states that are paired with any of the nodes.
    fn states<'n>(&self, graph: &impl Graph<Set = Set>, nodes: impl IntoIterator<Item = &'n usize>) -> Stoppable<Set> {
        nodes.into_iter().filter_map(|node| self.0.get(node)).try_fold(graph.empty(), |all, states| all.union(states))
    }
}

impl<Set: StateSet> StateSet for Pairs<Set> {
    fn union(&self, other: &Self) -> Stoppable<Self> {
        let mut joined = self.clone();
        other.0.iter().try_for_each(|(node, states)| joined.add(*node, states.clone()))?;
        Ok(joined)
    }

    fn intersect(&self, other: &Self) -> Stoppable<Self> {
        self.map(|node, states| {
            other.0.get(&node).map_or_else(|| states.minus(states), |theirs| states.intersect(theirs))
        })
    }

    fn minus(&self, other: &Self) -> Stoppable<Self> {
        self.map(|node, states| other.0.get(&node).map_or_else(|| Ok(states.clone()), |theirs| states.minus(theirs)))
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
