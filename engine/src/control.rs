//! Limits, cancellation and progress of a running job.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

/// Half of what the machine or its container has, which leaves room for the studio and for
/// whatever a job's estimate of its own size misses.
static DEFAULT_MEMORY_LIMIT: LazyLock<usize> = LazyLock::new(|| {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let total = system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory);
    usize::try_from(total / 2).unwrap_or(usize::MAX / 4).max(256 << 20)
});

/// Why a job ended without an answer. Never a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stopped {
    Cancelled,
    TimeLimit,
    MemoryLimit,
    /// The automaton of one formula has more nodes than can be handled.
    FormulaLimit,
    /// A run that the job needs is too long to build.
    RunLimit,
}

pub(crate) type Stoppable<T> = Result<T, Stopped>;

impl std::fmt::Display for Stopped {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Cancelled => "the job was cancelled",
            Self::TimeLimit => "the time limit was reached",
            Self::MemoryLimit => "the memory limit was reached",
            Self::RunLimit => "the run that shows it has more than 100,000 rounds",
            Self::FormulaLimit => "the formula combines too many temporal operators or too long a deadline",
        })
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Progress {
    /// What the job is doing, such as "exploring states".
    pub phase: String,
    /// Rounds from the initial states that the search has covered, or 0 if it does not go by rounds.
    pub depth: usize,
    /// States found so far; approximate when large.
    pub states: f64,
    /// Decision diagram nodes in use.
    pub nodes: usize,
    /// Estimated size of the job's tables, in bytes.
    pub memory: usize,
    /// Config-settings that synthesis has tried.
    pub candidates: usize,
}

/// Shared by a job and whoever waits for it. Clones control the same job.
#[derive(Clone, Debug)]
pub struct Control {
    /// The job's own flag comes last, after those of the jobs it is a part of.
    cancel_flags: Vec<Arc<AtomicBool>>,
    deadline: Option<Instant>,
    memory_limit: usize,
    interval_width: f64,
    progress: Arc<Mutex<Progress>>,
}

impl Default for Control {
    fn default() -> Self {
        Self {
            cancel_flags: vec![Arc::default()],
            deadline: None,
            memory_limit: *DEFAULT_MEMORY_LIMIT,
            interval_width: 1e-6,
            progress: Arc::default(),
        }
    }
}

impl Control {
    /// Stops the job once `limit` has passed, counted from now, or at an earlier limit that it has.
    pub fn with_time_limit(self, limit: Duration) -> Self {
        Self { deadline: self.deadline.into_iter().chain(Instant::now().checked_add(limit)).min(), ..self }
    }

    /// For a last small search after the time has run out. It can still be cancelled.
    pub(crate) fn without_time_limit(&self) -> Self {
        Self { deadline: None, ..self.clone() }
    }

    pub fn with_memory_limit(self, bytes: usize) -> Self {
        Self { memory_limit: bytes, ..self }
    }

    /// How wide the interval around a probability may be.
    pub fn with_interval_width(self, width: f64) -> Self {
        Self { interval_width: width, ..self }
    }

    pub fn interval_width(&self) -> f64 {
        self.interval_width
    }

    pub fn cancel(&self) {
        if let Some(own) = self.cancel_flags.last() {
            own.store(true, Ordering::Relaxed);
        }
    }

    pub fn progress(&self) -> Progress {
        self.report(|progress| progress.clone())
    }

    pub fn memory_limit(&self) -> usize {
        self.memory_limit
    }

    /// Long loops call this on every round.
    pub fn proceed(&self) -> Result<(), Stopped> {
        if self.cancel_flags.iter().any(|flag| flag.load(Ordering::Relaxed)) {
            Err(Stopped::Cancelled)
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Stopped::TimeLimit)
        } else {
            Ok(())
        }
    }

    /// The control of a part of this job, which can also be cancelled alone.
    pub fn part(&self) -> Self {
        let mut part = self.clone();
        part.cancel_flags.push(Arc::default());
        part
    }

    pub(crate) fn report<T>(&self, update: impl FnOnce(&mut Progress) -> T) -> T {
        update(&mut self.progress.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
