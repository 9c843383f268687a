//! A transition relation, kept as a conjunction of clusters.
//!
//! Factors are multiplied out for as long as the product stays small, and the bits of a choice are
//! quantified as soon as one cluster holds all that reads them. What remains is applied cluster by
//! cluster with early quantification (Burch, Clarke and Long, "Symbolic Model Checking with
//! Partitioned Transition Relations", 1991), unless the clusters can be joined after all.

use std::cell::{Cell, OnceCell};
use std::cmp::Reverse;

use super::kernel::{Bdd, FIRST_SLICE, Kernel, Level, NODE_BYTES};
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
/// The first try at joining clusters may take this many times the work that made them.
const FIRST_JOIN: usize = 4;
/// The second waits until images have taken this many times that work, and may take as much.
const SECOND_JOIN: usize = 32;

/// One condition on a round, with the levels that it may read.
#[derive(Clone)]
pub struct Factor {
    pub bdd: Bdd,
    support: Vec<Level>,
    /// Whether it is what lets only one agent act.
    takes_turns: bool,
}

pub struct Relation {
    /// Reads no choice bits.
    whole: OnceCell<Bdd>,
    clusters: Option<Clusters>,
}

struct Clusters {
    forward: Schedule,
    backward: Schedule,
    /// Hides only the choices.
    joined: Schedule,
    /// The work that images have taken.
    spent: Cell<usize>,
    /// The work after which another try at joining them is due.
    next_join: Cell<Option<usize>>,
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
        let before = kernel.work();
        let clusters = cluster(kernel, layout, factors, |level| layout.is_choice(level))?;
        let (work, relation) = (kernel.work() - before, Self::of_clusters(kernel, layout, clusters)?);
        relation.join(kernel, FIRST_JOIN * work, Some(SECOND_JOIN * work))?;
        Ok(relation)
    }

    fn of_clusters(kernel: &Kernel, layout: &Layout, mut clusters: Vec<Factor>) -> Stoppable<Self> {
        if clusters.len() == 1 {
            return Ok(Self { whole: clusters.remove(0).bdd.into(), clusters: None });
        }
        let is_next = |level: Level| level % 2 == 1;
        let clusters = Clusters {
            forward: Schedule::new(kernel, layout, &clusters, |level| !is_next(level))?,
            backward: Schedule::new(kernel, layout, &clusters, |level| is_next(level) || layout.is_choice(level))?,
            joined: Schedule::new(kernel, layout, &clusters, |level| layout.is_choice(level))?,
            spent: Cell::new(0),
            next_join: Cell::new(None),
        };
        Ok(Self { whole: OnceCell::new(), clusters: Some(clusters) })
    }

    pub fn image(&self, kernel: &Kernel, direction: Direction, set: &Bdd, within: &Bdd) -> Stoppable<Bdd> {
        match (self.whole.get(), &self.clusters) {
            (Some(relation), _) => kernel.image(direction, set, relation, within),
            (None, Some(clusters)) => {
                let image = clusters.image(kernel, direction, set)?.and(within)?;
                if let Some(steps) = clusters.next_join.get().filter(|due| *due <= clusters.spent.get()) {
                    self.join(kernel, steps, None)?;
                }
                Ok(image)
            }
            (None, None) => unreachable!("a relation is whole or has clusters"),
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
        let (mut seen, mut next_report) = (set.clone(), kernel.work() + FIRST_SLICE);
        let reached = grow(kernel.control(), set, None, |frontier| {
            // A relation that is whole, or has become so, does the rest in one recursion.
            if self.whole.get().is_some() {
                return Ok(kernel.constant(false));
            }
            seen = seen.or(frontier)?;
            if kernel.work() > next_report {
                next_report = kernel.work() + kernel.work() / 4;
                on_progress(&seen)?;
            }
            self.image(kernel, direction, frontier, within)
        })?;
        match self.whole.get() {
            Some(relation) => kernel.closure(direction, &reached, relation, within, on_progress),
            None => Ok(reached),
        }
    }

    pub fn diagrams(&self) -> Vec<Bdd> {
        let clusters = self.clusters.iter().flat_map(|clusters| &clusters.forward.0).map(|(cluster, _)| cluster);
        self.whole.get().map_or_else(|| clusters.cloned().collect(), |whole| vec![whole.clone()])
    }

    /// Clusters that are large only for the choices that they share have a small product. If `steps` are too few
    /// to find out, there is another try once images have taken the work `next_join`.
    fn join(&self, kernel: &Kernel, steps: usize, next_join: Option<usize>) -> Stoppable<()> {
        let Some(clusters) = &self.clusters else { return Ok(()) };
        let room = kernel.control().memory_limit() / (16 * NODE_BYTES);
        let product = clusters.joined.apply_within(kernel, steps.min(room))?;
        clusters.next_join.set(next_join.filter(|_| product.is_none()));
        if let Some(whole) = product.filter(|product| product.size() <= CLUSTER_NODES) {
            self.whole.get_or_init(|| whole);
        }
        Ok(())
    }
}

impl Clusters {
    fn image(&self, kernel: &Kernel, direction: Direction, set: &Bdd) -> Stoppable<Bdd> {
        let before = kernel.work();
        let image = match direction {
            Direction::Forward => kernel.swap_now_and_next(&self.forward.apply(kernel, set.clone())?),
            Direction::Backward => self.backward.apply(kernel, kernel.swap_now_and_next(set)?),
        };
        self.spent.update(|spent| spent + kernel.work() - before);
        image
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

    /// The product of the clusters alone, or `None` once it has taken `steps` steps.
    fn apply_within(&self, kernel: &Kernel, steps: usize) -> Stoppable<Option<Bdd>> {
        let (mut product, last_step) = (kernel.constant(true), kernel.work() + steps);
        for (cluster, finished) in &self.0 {
            match kernel.try_and_exists(&product, cluster, finished, last_step.saturating_sub(kernel.work()))? {
                Some(larger) => product = larger,
                None => return Ok(None),
            }
        }
        Ok(Some(product))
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

#[cfg(test)]
mod tests {
    use super::{Direction, Relation};
    use crate::control::Control;
    use crate::source::Options;
    use crate::space::symbolic::{SymbolicSpace, with_space};
    use crate::space::{Graph, Via};

    #[test]
    fn a_search_finds_the_same_states_whether_or_not_its_clusters_are_joined_on_the_way() {
        let project = crate::project::read(include_str!("../../../../sample-projects/distributor.ron")).unwrap();
        let model = crate::compile::compile(&project, &Options::default()).unwrap();
        let compare = |space: &mut SymbolicSpace| {
            let (kernel, all, start) = (space.kernel(), &space.reachable, &space.initial);
            for (direction, expected) in
                [(Direction::Forward, all.clone()), (Direction::Backward, space.until(all, start)?)]
            {
                for next_join in [None, Some(1_000_000)] {
                    let factors = space.rounds.steps(&space.encoder, &Via::Any)?;
                    let relation = Relation::of_clusters(kernel, space.encoder.layout, factors)?;
                    let clusters = relation.clusters.as_ref().unwrap();
                    clusters.next_join.set(next_join);
                    clusters.spent.set(1_000_000);
                    assert!(relation.closure(kernel, direction, start, all, &|_| Ok(()))? == expected);
                    assert_eq!(relation.whole.get().is_some(), next_join.is_some());
                    assert!(
                        relation.image(kernel, Direction::Forward, start, all)? == space.post(start, &Via::Any, all)?
                    );
                }
            }
            Ok(())
        };
        with_space(&model, &Control::default(), &|_, _| Ok(()), compare, Result::unwrap);
    }
}
