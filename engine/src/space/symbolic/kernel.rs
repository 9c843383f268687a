//! Decision diagrams on oxidd, with limits on every operation.
//!
//! Bit `b` has two neighbouring levels: `2b` for its value now and `2b + 1` for the next state.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use oxidd::bcdd::{BCDDFunction, BCDDManagerRef};
use oxidd::util::{AllocResult, OutOfMemory};
use oxidd::{BooleanFunction, Function, Manager, ManagerRef};

use super::recursion::{Budget, Direction, Edge, Recursion};
use super::sifting::Reviewer;
use crate::control::{Control, Stoppable, Stopped};
use crate::space::StateSet;

/// A node and its slot in the unique table.
pub const NODE_BYTES: usize = 24;
const CACHE_ENTRY_BYTES: usize = 20;
/// Below this many nodes, garbage is cheaper than the cache that collecting it empties.
const FIRST_COLLECTION: usize = 600_000;
/// An operation that misses the cache this many times its size is recomputing its own results.
const THRASHING: usize = 4;

/// A closure pauses after this many steps at first, and after more each time.
pub const FIRST_SLICE: usize = 100_000;

const NODES_PER_CACHE_ENTRY: usize = 32;

pub type Level = u32;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Bdd(pub(super) BCDDFunction);

/// How far a job has come, in terms that do not depend on the variable order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Milestone {
    pub part: usize,
    /// The steps and searches that the part has begun.
    pub operations: usize,
}

pub struct Kernel {
    manager: BCDDManagerRef,
    control: Control,
    reviewer: Rc<Reviewer>,
    /// What every review includes, so that no order wins at the cost of the relation.
    landmarks: RefCell<Vec<Bdd>>,
    cache_entries: usize,
    /// Whether the memory limit leaves room for starting again with larger tables.
    can_grow: bool,
    next_collection: Cell<usize>,
    work: Cell<usize>,
    milestone: Cell<Milestone>,
}

impl Bdd {
    pub fn and(&self, other: &Self) -> Stoppable<Self> {
        allocated(self.0.and(&other.0))
    }

    pub fn or(&self, other: &Self) -> Stoppable<Self> {
        allocated(self.0.or(&other.0))
    }

    pub fn xor(&self, other: &Self) -> Stoppable<Self> {
        allocated(self.0.xor(&other.0))
    }

    pub fn same_as(&self, other: &Self) -> Stoppable<Self> {
        allocated(self.0.equiv(&other.0))
    }

    pub fn not(&self) -> Stoppable<Self> {
        allocated(self.0.not())
    }

    pub fn if_else(&self, then: &Self, otherwise: &Self) -> Stoppable<Self> {
        allocated(self.0.ite(&then.0, &otherwise.0))
    }

    pub fn is_true(&self) -> bool {
        self.0.valid()
    }

    pub fn size(&self) -> usize {
        self.0.node_count()
    }
}

impl StateSet for Bdd {
    fn union(&self, other: &Self) -> Stoppable<Self> {
        self.or(other)
    }

    fn intersect(&self, other: &Self) -> Stoppable<Self> {
        self.and(other)
    }

    fn minus(&self, other: &Self) -> Stoppable<Self> {
        allocated(other.0.imp_strict(&self.0))
    }

    fn is_empty(&self) -> bool {
        !self.0.satisfiable()
    }
}

impl Kernel {
    pub fn new(bits: u32, wanted_cache_entries: usize, reviewer: Rc<Reviewer>, control: &Control) -> Self {
        let largest_cache = 1 << (control.memory_limit() / 4 / CACHE_ENTRY_BYTES).max(1).ilog2();
        let cache_entries = wanted_cache_entries.min(largest_cache);
        let nodes = control.memory_limit().saturating_sub(cache_entries * CACHE_ENTRY_BYTES) / NODE_BYTES;
        let can_grow = cache_entries < largest_cache;
        let nodes = if can_grow { nodes.min(NODES_PER_CACHE_ENTRY * cache_entries) } else { nodes };
        let manager = oxidd::bcdd::new_manager(nodes.max(1), cache_entries, 1);
        manager.with_manager_exclusive(|manager| manager.add_vars(2 * bits));
        Self {
            manager,
            control: control.clone(),
            reviewer,
            landmarks: RefCell::default(),
            cache_entries,
            can_grow,
            next_collection: Cell::new(FIRST_COLLECTION.min(nodes / 2)),
            work: Cell::new(0),
            milestone: Cell::default(),
        }
    }

    /// Runs `body` with oxidd's thread-local state set up once, instead of once per operation.
    pub fn enter<T>(&self, body: impl FnOnce() -> T) -> T {
        self.manager.with_manager_shared(|_| body())
    }

    pub fn control(&self) -> &Control {
        &self.control
    }

    pub fn can_grow(&self) -> bool {
        self.can_grow
    }

    /// Steps of recursion so far, which bound the nodes that they made.
    pub fn work(&self) -> usize {
        self.work.get()
    }

    pub fn milestone(&self) -> Milestone {
        self.milestone.get()
    }

    pub fn set_milestone(&self, milestone: Milestone) {
        self.milestone.set(milestone);
    }

    /// Counts an operation that the job begins.
    pub fn advance(&self) {
        self.milestone.update(|milestone| Milestone { operations: milestone.operations + 1, ..milestone });
    }

    pub fn set_landmarks(&self, landmarks: Vec<Bdd>) {
        self.landmarks.replace(landmarks);
    }

    /// Lets the order be judged by these diagrams, if a review is due.
    pub fn review(&self, diagrams: &[&Bdd]) {
        self.reviewer.observe(self.work(), self.landmarks.borrow().iter().chain(diagrams.iter().copied()));
    }

    pub fn constant(&self, value: bool) -> Bdd {
        Bdd(self.manager.with_manager_shared(|m| if value { BCDDFunction::t(m) } else { BCDDFunction::f(m) }))
    }

    pub fn literal(&self, level: Level) -> Stoppable<Bdd> {
        self.cube([(level, true)])
    }

    pub fn cube(&self, literals: impl IntoIterator<Item = (Level, bool)>) -> Stoppable<Bdd> {
        let mut literals: Vec<(Level, bool)> = literals.into_iter().collect();
        literals.sort_unstable();
        literals.dedup();
        self.recurse(|recursion| recursion.cube(&literals))
    }

    /// A set of levels, in the form that quantification takes.
    pub fn levels(&self, levels: impl IntoIterator<Item = Level>) -> Stoppable<Bdd> {
        self.cube(levels.into_iter().map(|level| (level, true)))
    }

    pub fn all(&self, parts: Vec<Bdd>) -> Stoppable<Bdd> {
        self.in_pairs(parts, true, Bdd::and)
    }

    pub fn any(&self, parts: Vec<Bdd>) -> Stoppable<Bdd> {
        self.in_pairs(parts, false, Bdd::or)
    }

    pub fn exists(&self, f: &Bdd, levels: &Bdd) -> Stoppable<Bdd> {
        self.and_exists(f, &self.constant(true), levels)
    }

    pub fn and_exists(&self, f: &Bdd, g: &Bdd, levels: &Bdd) -> Stoppable<Bdd> {
        let result = self.recurse(|r| r.and_exists(r.edge(f), r.edge(g), r.edge(levels)))?;
        self.review(&[f, g, &result]);
        Ok(result)
    }

    /// Like [`Self::and_exists`], but gives `None` once it has taken `steps` steps.
    pub fn try_and_exists(&self, f: &Bdd, g: &Bdd, levels: &Bdd, steps: usize) -> Stoppable<Option<Bdd>> {
        self.recurse_within(steps, usize::MAX, |r| r.and_exists(r.edge(f), r.edge(g), r.edge(levels)))
    }

    /// The states among `within` that are one step of `relation` from `set`.
    pub fn image(&self, direction: Direction, set: &Bdd, relation: &Bdd, within: &Bdd) -> Stoppable<Bdd> {
        let result = self.recurse(|r| r.image(direction, r.edge(set), r.edge(relation), r.edge(within)))?;
        self.review(&[set, within, &result]);
        Ok(result)
    }

    /// `set`, and the states any number of steps from it through `within`. It works in slices,
    /// between which garbage is collected, the order reviewed and `on_slice` shown the set so far.
    pub fn closure(
        &self,
        direction: Direction,
        set: &Bdd,
        relation: &Bdd,
        within: &Bdd,
        on_slice: &dyn Fn(&Bdd) -> Stoppable<()>,
    ) -> Stoppable<Bdd> {
        let (mut reached, mut slice) = (set.clone(), FIRST_SLICE);
        loop {
            let pause_step = self.work() + slice;
            reached = self.recurse_until(pause_step, |r| {
                r.closure(direction, r.edge(&reached), r.edge(relation), r.edge(within))
            })?;
            self.review(&[within, &reached]);
            if self.work() <= pause_step {
                return Ok(reached);
            }
            on_slice(&reached)?;
            slice += slice / 2;
        }
    }

    /// Renames a function of only current bits to the next bits, or the other way round.
    pub fn swap_now_and_next(&self, f: &Bdd) -> Stoppable<Bdd> {
        self.recurse(|r| r.swap_now_and_next(r.edge(f)))
    }

    /// Fixes the levels to which `values` gives a value.
    pub fn assume(&self, f: &Bdd, values: &[Option<bool>]) -> Stoppable<Bdd> {
        self.recurse(|r| r.assume(r.edge(f), values))
    }

    /// Long chains of operations on one growing diagram are quadratic; pairing up is not.
    fn in_pairs(&self, mut parts: Vec<Bdd>, unit: bool, join: fn(&Bdd, &Bdd) -> Stoppable<Bdd>) -> Stoppable<Bdd> {
        while parts.len() > 1 {
            let joined = parts.chunks(2).map(|pair| match pair {
                [left, right] => join(left, right),
                _ => Ok(pair[0].clone()),
            });
            parts = joined.collect::<Stoppable<_>>()?;
        }
        Ok(parts.pop().unwrap_or_else(|| self.constant(unit)))
    }

    fn recurse(
        &self,
        operation: impl for<'m, 'id> FnOnce(&Recursion<'m, 'id>) -> AllocResult<Edge<'m, 'id>>,
    ) -> Stoppable<Bdd> {
        self.recurse_until(usize::MAX, operation)
    }

    fn recurse_until(
        &self,
        pause_step: usize,
        operation: impl for<'m, 'id> FnOnce(&Recursion<'m, 'id>) -> AllocResult<Edge<'m, 'id>>,
    ) -> Stoppable<Bdd> {
        let steps = if self.can_grow { THRASHING * self.cache_entries } else { usize::MAX };
        self.recurse_within(steps, pause_step, operation)?.ok_or(Stopped::MemoryLimit)
    }

    fn recurse_within(
        &self,
        steps: usize,
        pause_step: usize,
        operation: impl for<'m, 'id> FnOnce(&Recursion<'m, 'id>) -> AllocResult<Edge<'m, 'id>>,
    ) -> Stoppable<Option<Bdd>> {
        self.manager.with_manager_shared(|manager| {
            let look_around = || {
                let nodes = manager.approx_num_inner_nodes();
                let memory = nodes * NODE_BYTES + self.cache_entries * CACHE_ENTRY_BYTES;
                self.control
                    .report(|progress| (progress.nodes, progress.memory) = (nodes, memory.max(progress.memory)));
                self.control.proceed().is_ok()
                    && self.reviewer.better_order().is_none()
                    && !self.reviewer.has_failed(self.milestone(), self.work())
            };
            if manager.approx_num_inner_nodes() > self.next_collection.get() {
                manager.gc();
                self.next_collection.set(self.next_collection.get().max(3 * manager.num_inner_nodes()));
            }
            let last_step = self.work.get().saturating_add(steps);
            let budget = Budget { work: &self.work, last_step, pause_step, may_go_on: &look_around };
            match operation(&Recursion::new(manager, budget)) {
                Ok(edge) => Ok(Some(Bdd(BCDDFunction::from_edge(manager, edge.into_edge())))),
                Err(OutOfMemory) => {
                    self.control.proceed()?;
                    if self.work.get() > last_step { Ok(None) } else { Err(Stopped::MemoryLimit) }
                }
            }
        })
    }
}

fn allocated(result: AllocResult<BCDDFunction>) -> Stoppable<Bdd> {
    result.map(Bdd).map_err(|OutOfMemory| Stopped::MemoryLimit)
}
