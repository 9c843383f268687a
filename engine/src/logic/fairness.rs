//! Fair paths, after Emerson and Lei, "Efficient Model Checking in Fragments of the Propositional
//! Mu-Calculus" (1986), with strong fairness as in Kesten, Pnueli and Raviv, "Algorithmic
//! Verification of Linear Temporal Logic Specifications" (1998).

use crate::control::Stoppable;
use crate::space::{Graph, Recurrence, StateSet, Via, settle};

/// What a fair path does infinitely often.
#[derive(Clone)]
pub(crate) enum Demand<Set> {
    Visit(Set),
    /// It takes such a step. A weak demand is also met by visiting a state where the step is not
    /// legal, and a strong one by never visiting a state where it is.
    Take {
        via: Via,
        legal: Set,
        is_strong: bool,
    },
}

/// `EG hold` on fair paths, given the [`core`] of `hold`.
pub(super) fn forever<G: Graph>(
    graph: &G,
    demands: &[Demand<G::Set>],
    hold: &G::Set,
    core: &G::Set,
) -> Stoppable<G::Set> {
    // Only strong fairness takes states out of the core that still have a path into it.
    if demands.iter().any(Demand::is_strong) { graph.until(hold, core) } else { Ok(core.clone()) }
}

/// The part of `hold` that has every fair cycle in it, and a fair path inside it from each state.
pub(super) fn core<G: Graph>(graph: &G, demands: &[Demand<G::Set>], hold: &G::Set) -> Stoppable<G::Set> {
    if demands.is_empty() {
        return graph.endless(hold);
    }
    if !demands.iter().any(Demand::is_strong)
        && let Some(cycles) = graph.cycles(hold, demands.iter().map(|demand| demand.recurrence(hold)))?
    {
        return graph.until(hold, &cycles);
    }
    settle(graph.control(), hold.clone(), None, |kept| {
        let kept = demands.iter().try_fold(kept.clone(), |kept, demand| {
            graph.control().proceed()?;
            let can_meet = graph.until(&kept, &demand.met_within(graph, &kept)?)?;
            match demand {
                Demand::Take { legal, is_strong: true, .. } => can_meet.union(&kept.minus(legal)?),
                _ => Ok(can_meet),
            }
        })?;
        graph.endless(&kept)
    })
}

impl<Set: StateSet> Demand<Set> {
    pub(super) fn map<T>(&self, change: impl Fn(&Set) -> Stoppable<T>) -> Stoppable<Demand<T>> {
        Ok(match self {
            Self::Visit(states) => Demand::Visit(change(states)?),
            Self::Take { via, legal, is_strong } => {
                Demand::Take { via: via.clone(), legal: change(legal)?, is_strong: *is_strong }
            }
        })
    }

    fn is_strong(&self) -> bool {
        matches!(self, Self::Take { is_strong: true, .. })
    }

    fn recurrence(&self, region: &Set) -> Stoppable<Recurrence<'_, Set>> {
        let via = if let Self::Take { via, .. } = self { Some(via) } else { None };
        Ok(Recurrence { states: self.met_at(region)?, via })
    }

    /// The states of `region` that meet the demand by being visited.
    pub(super) fn met_at(&self, region: &Set) -> Stoppable<Set> {
        match self {
            Self::Visit(states) => region.intersect(states),
            Self::Take { legal, is_strong: false, .. } => region.minus(legal),
            Self::Take { is_strong: true, .. } => region.minus(region),
        }
    }

    /// The states of `region` that meet the demand by being visited, or by a step inside it.
    pub(super) fn met_within<G: Graph<Set = Set>>(&self, graph: &G, region: &Set) -> Stoppable<Set> {
        match self {
            Self::Visit(_) => self.met_at(region),
            Self::Take { via, .. } => self.met_at(region)?.union(&graph.pre(region, via, region)?),
        }
    }

    /// Whether a path that stays in `region` meets the demand whatever it does.
    pub(super) fn is_void_in(&self, region: &Set) -> Stoppable<bool> {
        match self {
            Self::Visit(_) => Ok(false),
            Self::Take { legal, .. } => Ok(!region.meets(legal)?),
        }
    }
}
