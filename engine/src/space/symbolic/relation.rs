//! A transition relation, kept as a conjunction of clusters.
//!
//! Factors are multiplied out for as long as the product stays small, and the bits of a choice are
//! quantified as soon as one cluster holds all that reads them. What remains is applied cluster by
//! cluster with early quantification (Burch, Clarke and Long, "Symbolic Model Checking with
//! Partitioned Transition Relations", 1991).

use std::cmp::Reverse;

use super::kernel::{Bdd, FIRST_SLICE, Kernel, Level};
use super::layout::Layout;
use super::recursion::Direction;
use crate::control::Stoppable;
use crate::space::{StateSet, grow};

/// Up to this many nodes, any product of factors is kept.
const CLUSTER_NODES: usize = 100_000;
/// A smaller product would count for less than the factors, and an order that suits only them can
/// be ruinous for their product.
const REVIEWED_PRODUCT: usize = 20_000;
const LARGEST_CLUSTER: usize = 1_000_000;

/// One condition on a round, with the levels that it may read.
#[derive(Clone)]
pub struct Factor {
    pub bdd: Bdd,
    support: Vec<Level>,
    /// Whether it is what lets only one agent act.
    takes_turns: bool,
}

pub enum Relation {
    /// Reads no choice bits.
    Whole(Bdd),
    Clustered {
        forward: Schedule,
        backward: Schedule,
    },
}

/// Each cluster with the levels that nothing after it reads.
pub struct Schedule(Vec<(Bdd, Bdd)>);

impl Factor {
    pub fn new(bdd: Bdd) -> Self {
        Self { support: bdd.support(), bdd, takes_turns: false }
    }

    pub fn of_turns(bdd: Bdd) -> Self {
        Self { takes_turns: true, ..Self::new(bdd) }
    }

    /// The factor where the levels to which `values` gives a value have it.
    pub fn assuming(&self, kernel: &Kernel, values: &[Option<bool>]) -> Stoppable<Self> {
        if self.support.iter().all(|level| values[*level as usize].is_none()) {
            return Ok(self.clone());
        }
        kernel.assume(&self.bdd, values).map(Self::new)
    }

    fn mean_level(&self) -> usize {
        self.support.iter().map(|level| *level as usize).sum::<usize>() / self.support.len().max(1)
    }
}

impl Relation {
    pub fn new(kernel: &Kernel, layout: &Layout, factors: Vec<Factor>) -> Stoppable<Self> {
        let mut clusters = cluster(kernel, layout, factors, |level| layout.is_choice(level))?;
        if clusters.len() == 1 {
            return Ok(Self::Whole(clusters.remove(0).bdd));
        }
        let is_next = |level: Level| level % 2 == 1;
        Ok(Self::Clustered {
            forward: Schedule::new(kernel, layout, &clusters, |level| !is_next(level))?,
            backward: Schedule::new(kernel, layout, &clusters, |level| is_next(level) || layout.is_choice(level))?,
        })
    }

    pub fn image(&self, kernel: &Kernel, direction: Direction, set: &Bdd, within: &Bdd) -> Stoppable<Bdd> {
        match (self, direction) {
            (Self::Whole(relation), _) => kernel.image(direction, set, relation, within),
            (Self::Clustered { forward, .. }, Direction::Forward) => {
                kernel.swap_now_and_next(&forward.apply(kernel, set.clone())?)?.and(within)
            }
            (Self::Clustered { backward, .. }, Direction::Backward) => {
                backward.apply(kernel, kernel.swap_now_and_next(set)?)?.and(within)
            }
        }
    }

    /// `on_progress` is shown the states so far, now and then.
    pub fn closure(
        &self,
        kernel: &Kernel,
        direction: Direction,
        set: &Bdd,
        within: &Bdd,
        on_progress: &dyn Fn(&Bdd) -> Stoppable<()>,
    ) -> Stoppable<Bdd> {
        if let Self::Whole(relation) = self {
            return kernel.closure(direction, set, relation, within, on_progress);
        }
        let (mut reached, mut next_report) = (set.clone(), kernel.work() + FIRST_SLICE);
        grow(kernel.control(), set, None, |frontier| {
            reached = reached.or(frontier)?;
            if kernel.work() > next_report {
                next_report = kernel.work() + kernel.work() / 4;
                on_progress(&reached)?;
            }
            self.image(kernel, direction, frontier, within)
        })
    }

    pub fn diagrams(&self) -> Vec<Bdd> {
        match self {
            Self::Whole(relation) => vec![relation.clone()],
            Self::Clustered { forward, .. } => forward.0.iter().map(|(cluster, _)| cluster.clone()).collect(),
        }
    }
}

impl Schedule {
    /// Plans the product of a set with all clusters, without the levels that are `hidden`.
    pub fn new(
        kernel: &Kernel,
        layout: &Layout,
        clusters: &[Factor],
        hidden: impl Fn(Level) -> bool,
    ) -> Stoppable<Self> {
        let mut last_reader = vec![0; 2 * layout.bits() as usize];
        for (position, cluster) in clusters.iter().enumerate() {
            cluster.support.iter().for_each(|level| last_reader[*level as usize] = position);
        }
        let mut finished = vec![Vec::new(); clusters.len()];
        for level in (0..2 * layout.bits()).filter(|level| hidden(*level)) {
            finished[last_reader[level as usize]].push(level);
        }
        let stages =
            clusters.iter().zip(finished).map(|(cluster, levels)| Ok((cluster.bdd.clone(), kernel.levels(levels)?)));
        stages.collect::<Stoppable<_>>().map(Self)
    }

    pub fn apply(&self, kernel: &Kernel, set: Bdd) -> Stoppable<Bdd> {
        self.0.iter().try_fold(set, |product, (cluster, finished)| kernel.and_exists(&product, cluster, finished))
    }
}

/// At least one cluster, with the same conjunction as the factors once `hidden` is quantified.
pub fn cluster(
    kernel: &Kernel,
    layout: &Layout,
    mut factors: Vec<Factor>,
    hidden: impl Fn(Level) -> bool,
) -> Stoppable<Vec<Factor>> {
    // From the bottom up, each product only adds to the top of the last one.
    factors.retain(|factor| !factor.bdd.is_true());
    let turns = factors.iter().find(|factor| factor.takes_turns).map(|turns| turns.support.len());
    if turns.is_some_and(|turns| factors.iter().any(|it| !it.takes_turns && 2 * it.support.len() > turns)) {
        // Where only one agent acts, picks cost little to keep, so a wide factor can wait for all under it.
        factors.sort_by_key(|factor| (!factor.takes_turns, Reverse(factor.support.first().copied())));
    } else {
        factors.sort_by_cached_key(|factor| Reverse(factor.mean_level()));
    }
    let mut readers = vec![0_usize; 2 * layout.bits() as usize];
    factors.iter().flat_map(|factor| &factor.support).for_each(|level| readers[*level as usize] += 1);

    let mut clusters = Vec::new();
    let (mut product, mut size_bound) = (kernel.constant(true), 0);
    for factor in factors {
        if product.is_empty() {
            break;
        }
        if size_bound > REVIEWED_PRODUCT && size_bound < CLUSTER_NODES {
            size_bound = product.size();
        }
        if size_bound > REVIEWED_PRODUCT {
            kernel.review(&[&product]);
        }
        factor.support.iter().for_each(|level| readers[*level as usize] -= 1);
        let finished = |readers: &[usize]| {
            kernel
                .levels(factor.support.iter().copied().filter(|level| hidden(*level) && readers[*level as usize] == 0))
        };
        // A large product may still grow by about what the factor adds, which splitting would not save.
        let limit = CLUSTER_NODES.max(size_bound + size_bound / 16).min(LARGEST_CLUSTER);
        let work = kernel.work();
        let merged = kernel.try_and_exists(&product, &factor.bdd, &finished(&readers)?, 4 * limit)?;
        let last_size = size_bound;
        size_bound += kernel.work() - work;
        if size_bound > limit || size_bound / CLUSTER_NODES > last_size / CLUSTER_NODES {
            size_bound = merged.as_ref().map_or(usize::MAX, Bdd::size);
        }
        match merged {
            Some(merged) if size_bound <= limit => product = merged,
            _ => {
                let closed = Factor::new(product);
                closed.support.iter().for_each(|level| readers[*level as usize] += 1);
                clusters.extend((!closed.bdd.is_true()).then_some(closed));
                product = kernel.exists(&factor.bdd, &finished(&readers)?)?;
                size_bound = product.size();
            }
        }
    }
    if clusters.is_empty() {
        return Ok(vec![Factor {
            bdd: product,
            support: (0..2 * layout.bits()).filter(|level| !hidden(*level)).collect(),
            takes_turns: false,
        }]);
    }
    clusters.push(Factor::new(product));
    Ok(clusters)
}
