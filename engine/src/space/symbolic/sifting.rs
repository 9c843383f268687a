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

use super::kernel::{Bdd, Milestone};
use super::sample::Sample;
use crate::control::Control;

/// Starting again pays only if the sample shrinks to this share of its nodes.
const WORTHWHILE_SHARE: f64 = 0.5;
/// A group stops moving in one direction once the sample has grown by this factor.
const TOLERATED_GROWTH: f64 = 1.3;
/// A job that spends its time on many small diagrams would lose more by starting again than it gains.
const SMALL_SAMPLE: usize = 3_000;
const MOST_WORK_PER_NODE: usize = 500;
const SHORTEST_SIFTING: Duration = Duration::from_millis(300);
/// What a sample may take for each of its nodes, while it is made and when it has grown.
const SAMPLE_NODE_BYTES: usize = 1_000;

/// Reviews one order, for as long as the job keeps it.
pub struct Reviewer {
    /// For each bit, the group of bits that it moves with.
    group_of_bit: Vec<usize>,
    control: Control,
    trial: Option<Trial>,
    started: Instant,
    next_review: Cell<usize>,
    sifter: RefCell<Option<JoinHandle<()>>>,
    better_order: Arc<OnceLock<Vec<usize>>>,
}

/// The order must bring the job to a milestone within this much work.
#[derive(Clone, Copy)]
pub struct Trial {
    pub milestone: Milestone,
    pub work: usize,
}

/// A group of bits, and how many rows of the sample are its.
#[derive(Clone, Copy)]
struct Block {
    group: usize,
    height: usize,
}

struct Sifter {
    sample: Sample,
    blocks: Vec<Block>,
    control: Control,
    largest_size: usize,
}

impl Reviewer {
    pub fn new(group_of_bit: Vec<usize>, first_review: usize, trial: Option<Trial>, control: &Control) -> Self {
        Self {
            group_of_bit,
            control: control.part(),
            trial,
            started: Instant::now(),
            next_review: Cell::new(first_review),
            sifter: RefCell::default(),
            better_order: Arc::default(),
        }
    }

    /// The groups that the sample reads, from top to bottom.
    pub fn better_order(&self) -> Option<&Vec<usize>> {
        self.better_order.get()
    }

    pub fn has_failed(&self, milestone: Milestone, work: usize) -> bool {
        self.trial.is_some_and(|trial| milestone < trial.milestone && work > trial.work)
    }

    /// Offers diagrams that stand for what the job is doing, given its work so far.
    pub fn observe<'d>(&self, work: usize, diagrams: impl Iterator<Item = &'d Bdd> + Clone) {
        if work < self.next_review.get() || self.sifter.borrow().as_ref().is_some_and(|sifter| !sifter.is_finished()) {
            return;
        }
        self.next_review.set(2 * work);
        let sizes = work / MOST_WORK_PER_NODE..=self.control.memory_limit() / SAMPLE_NODE_BYTES;
        if !sizes.contains(&diagrams.clone().map(Bdd::size).sum::<usize>().saturating_sub(SMALL_SAMPLE.min(work))) {
            return;
        }
        let sample = Sample::of(diagrams);
        let groups: Vec<usize> = sample.widths().map(|(level, _)| self.group_of_bit[level as usize / 2]).collect();
        let mut sifter = Sifter {
            blocks: groups.chunk_by(usize::eq).map(|run| Block { group: run[0], height: run.len() }).collect(),
            control: self.control.clone().with_time_limit(SHORTEST_SIFTING.max(self.started.elapsed())),
            largest_size: 8 * sample.size() + 10_000,
            sample,
        };
        let better_order = Arc::clone(&self.better_order);
        let sift = move || drop(sifter.better_order().map(|order| better_order.set(order)));
        self.sifter.replace(std::thread::Builder::new().spawn(sift).ok());
    }
}

impl Drop for Reviewer {
    fn drop(&mut self) {
        self.control.cancel();
    }
}

impl Sifter {
    /// Moves the widest blocks first, until time is up or a pass gains little.
    fn better_order(&mut self) -> Option<Vec<usize>> {
        let first_size = self.sample.size() as f64;
        loop {
            let size_before = self.sample.size() as f64;
            let mut rows = self.sample.widths().map(|(_, width)| width);
            let mut widths: Vec<(usize, usize)> =
                self.blocks.iter().map(|block| (rows.by_ref().take(block.height).sum(), block.group)).collect();
            drop(rows);
            widths.sort_unstable();
            for (_, group) in widths.into_iter().rev() {
                self.place(self.blocks.iter().position(|block| block.group == group)?)?;
            }
            let size = self.sample.size() as f64;
            if size > 0.9 * size_before {
                return (size <= first_size * WORTHWHILE_SHARE)
                    .then(|| self.blocks.iter().map(|block| block.group).collect());
            }
        }
    }

    fn place(&mut self, start: usize) -> Option<()> {
        let (mut position, mut best) = (start, (self.sample.size(), start));
        for end in [0, self.blocks.len() - 1] {
            position = self.shift(position, start)?;
            while position != end
                && self.sample.size() as f64 <= best.0 as f64 * TOLERATED_GROWTH
                && self.control.proceed().is_ok()
            {
                position = self.shift(position, if end < position { position - 1 } else { position + 1 })?;
                best = if self.sample.size() < best.0 { (self.sample.size(), position) } else { best };
            }
        }
        self.shift(position, best.1).map(drop)
    }

    /// `None` if the sample outgrows its room on the way.
    fn shift(&mut self, from: usize, to: usize) -> Option<usize> {
        for upper in (from..to).chain((to..from).rev()) {
            let top: usize = self.blocks[..upper].iter().map(|block| block.height).sum();
            for sinking in (top..top + self.blocks[upper].height).rev() {
                for row in sinking..sinking + self.blocks[upper + 1].height {
                    self.sample.swap(row);
                    if self.sample.size() > self.largest_size {
                        return None;
                    }
                }
            }
            self.blocks.swap(upper, upper + 1);
        }
        Some(to)
    }
}
