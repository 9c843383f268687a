//! Looks for a better variable order while the job goes on.
//!
//! Each time the job's work has grown enough, the diagrams of the operation at hand are copied
//! and sifted on another thread (Rudell, "Dynamic Variable Ordering for Ordered Binary Decision
//! Diagrams", 1993). If they shrink a lot, the job starts again in that order. A job whose order
//! is good loses almost no time, and no result depends on the order.

use std::cell::{Cell, RefCell};
use std::sync::{Arc, OnceLock};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use oxidd::bcdd::BCDDFunction;
use oxidd::util::AllocResult;
use oxidd::{BooleanFunction, HasLevel, Manager, ManagerRef};
use oxidd_core::LevelView;

use super::kernel::{Bdd, Level};
use crate::control::Control;

pub const FIRST_REVIEW: usize = 50_000;
/// Starting again pays only if the sample shrinks to this share of its nodes.
const WORTHWHILE_SHARE: f64 = 0.7;
/// A group stops moving in one direction once the sample has grown by this factor.
const TOLERATED_GROWTH: f64 = 1.3;
const SHORTEST_SIFTING: Duration = Duration::from_millis(500);
const LARGEST_SAMPLE: usize = 2_000_000;

pub struct Reviewer {
    /// For each bit, the group of bits that it moves with.
    group_of_bit: Vec<usize>,
    control: Control,
    started: Instant,
    next_review: Cell<usize>,
    /// What every sample includes, so that no order wins at the cost of the relation.
    landmarks: RefCell<Vec<Bdd>>,
    sifter: RefCell<Option<JoinHandle<()>>>,
    better_order: Arc<OnceLock<Vec<usize>>>,
}

/// A node's level, then its children. Those are positions in a list after the two leaves.
type Node = (Level, usize, usize);

/// A group of bits, and how many of its levels the sample uses.
#[derive(Clone, Copy)]
struct Block {
    group: usize,
    height: Level,
}

struct Sifter<'m, M> {
    manager: &'m M,
    blocks: Vec<Block>,
    size: usize,
    /// oxidd aborts the process if a swap finds no room, and one swap can treble the nodes.
    largest_size: usize,
}

impl Reviewer {
    pub fn new(group_of_bit: Vec<usize>, first_review: usize, control: &Control) -> Self {
        Self {
            group_of_bit,
            control: control.part(),
            started: Instant::now(),
            next_review: Cell::new(first_review),
            landmarks: RefCell::default(),
            sifter: RefCell::default(),
            better_order: Arc::default(),
        }
    }

    pub fn set_landmarks(&self, landmarks: Vec<Bdd>) {
        self.landmarks.replace(landmarks);
    }

    /// The groups that the sample reads, from top to bottom.
    pub fn better_order(&self) -> Option<&Vec<usize>> {
        self.better_order.get()
    }

    /// Offers the operands and result of an operation, given the job's work so far.
    pub fn observe(&self, work: usize, diagrams: &[&Bdd]) {
        if work < self.next_review.get() || self.sifter.borrow().as_ref().is_some_and(|sifter| !sifter.is_finished()) {
            return;
        }
        self.next_review.set(3 * work);
        let mut nodes: Vec<Node> = Vec::new();
        let mut copy = |diagram: &Bdd| {
            diagram.fold([0, 1], |level, low, high| {
                nodes.push((level, *low, *high));
                nodes.len() + 1
            })
        };
        let roots: Vec<usize> = self.landmarks.borrow().iter().chain(diagrams.iter().copied()).map(&mut copy).collect();
        if nodes.len() > LARGEST_SAMPLE.min(self.control.memory_limit() / 1_000) {
            return;
        }
        let control = self.control.part().with_time_limit(SHORTEST_SIFTING.max(2 * self.started.elapsed()));
        let (group_of_bit, better_order) = (self.group_of_bit.clone(), Arc::clone(&self.better_order));
        let sift = move || {
            if let Ok(Some(order)) = sift(&nodes, &roots, &group_of_bit, &control) {
                better_order.get_or_init(|| order);
            }
        };
        self.sifter.replace(std::thread::Builder::new().spawn(sift).ok());
    }
}

impl Drop for Reviewer {
    fn drop(&mut self) {
        self.control.cancel();
    }
}

fn sift(nodes: &[Node], roots: &[usize], group_of_bit: &[usize], control: &Control) -> AllocResult<Option<Vec<usize>>> {
    let mut levels: Vec<Level> = nodes.iter().map(|node| node.0).collect();
    levels.sort_unstable();
    levels.dedup();
    let group = |level: &Level| group_of_bit[*level as usize / 2];
    let runs = levels.chunk_by(|upper, lower| group(upper) == group(lower));
    let blocks = runs.map(|run| Block { group: group(&run[0]), height: run.len() as Level }).collect();

    let largest_size = 8 * nodes.len() + 100_000;
    oxidd::bcdd::new_manager(4 * largest_size, 1024, 1).with_manager_exclusive(|manager| {
        manager.add_vars(levels.len() as Level);
        let mut built = vec![BCDDFunction::f(manager), BCDDFunction::t(manager)];
        for (level, low, high) in nodes {
            let position = levels.partition_point(|other| other < level) as Level;
            built.push(super::recursion::join(manager, position, [&built[*low], &built[*high]])?);
        }
        let _kept_alive: Vec<BCDDFunction> = roots.iter().map(|root| built[*root].clone()).collect();
        drop(built);
        Ok(manager.reorder(|manager| {
            let size = manager.num_inner_nodes();
            let mut sifter = Sifter { manager: &*manager, blocks, size, largest_size };
            sifter.sift(control)?;
            let is_worthwhile = sifter.size as f64 <= size as f64 * WORTHWHILE_SHARE;
            is_worthwhile.then(|| sifter.blocks.iter().map(|block| block.group).collect())
        }))
    })
}

impl<M: Manager<InnerNode: HasLevel>> Sifter<'_, M> {
    /// Widest blocks first, until time is up or a pass gains little. `None` if it ran out of room.
    fn sift(&mut self, control: &Control) -> Option<()> {
        loop {
            let size_before = self.size;
            let mut widths: Vec<(usize, usize)> = Vec::new();
            for (position, block) in self.blocks.iter().enumerate() {
                let top = self.top(position);
                widths
                    .push(((top..top + block.height).map(|level| self.manager.level(level).len()).sum(), block.group));
            }
            widths.sort_unstable();
            for (_, group) in widths.into_iter().rev().take_while(|_| control.proceed().is_ok()) {
                self.place(self.blocks.iter().position(|block| block.group == group)?, control)?;
            }
            if self.size as f64 >= size_before as f64 * WORTHWHILE_SHARE {
                return Some(());
            }
        }
    }

    fn place(&mut self, start: usize, control: &Control) -> Option<()> {
        let (mut position, mut best) = (start, (self.size, start));
        for end in [0, self.blocks.len() - 1] {
            position = self.shift(position, start)?;
            while position != end && self.size as f64 <= best.0 as f64 * TOLERATED_GROWTH && control.proceed().is_ok() {
                position = self.shift(position, if end < position { position - 1 } else { position + 1 })?;
                best = if self.size < best.0 { (self.size, position) } else { best };
            }
        }
        self.shift(position, best.1).map(drop)
    }

    fn shift(&mut self, from: usize, to: usize) -> Option<usize> {
        (from..to).chain((to..from).rev()).try_for_each(|upper| self.swap_with_next(upper))?;
        Some(to)
    }

    fn swap_with_next(&mut self, upper: usize) -> Option<()> {
        let (top, upper_height, lower_height) =
            (self.top(upper), self.blocks[upper].height, self.blocks[upper + 1].height);
        for sinking in (top..top + upper_height).rev() {
            for level in sinking..sinking + lower_height {
                let width = || self.manager.level(level).len() + self.manager.level(level + 1).len();
                let others = self.size - width();
                // SAFETY: a sifter exists only inside `Manager::reorder`, on the one thread that has
                // the manager.
                #[allow(unsafe_code)]
                unsafe {
                    oxidd_reorder::level_down(self.manager, level);
                }
                self.size = Some(others + width()).filter(|size| *size <= self.largest_size)?;
            }
        }
        self.blocks.swap(upper, upper + 1);
        Some(())
    }

    fn top(&self, position: usize) -> Level {
        self.blocks[..position].iter().map(|block| block.height).sum()
    }
}
