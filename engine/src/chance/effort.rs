//! Why a question about a probability may go unanswered, and the bookkeeping that notices limits.

use crate::control::{Control, Stopped};

const WORK_BETWEEN_LOOKS: u64 = 1 << 15;

#[derive(Clone, Debug, PartialEq)]
pub enum Obstacle {
    Stopped(Stopped),
    /// The method does not apply, for this reason.
    Refused(String),
    /// A fault is reachable. Finding a run to it is left to the check on sets of states.
    Fault,
    /// An attempt that is only worth making while it is cheap has used up its allowance.
    Exhausted,
}

pub type Attempt<T> = Result<T, Obstacle>;

/// Counts work, in units of roughly a multiplication. Allowances are in work and not in time, so
/// that no answer depends on the machine.
pub struct Effort<'c> {
    pub control: &'c Control,
    allowance: u64,
    spent: u64,
    next_look: u64,
}

impl<'c> Effort<'c> {
    pub const UNLIMITED: u64 = u64::MAX;

    pub fn new(control: &'c Control, allowance: u64) -> Self {
        Self { control, allowance, spent: 0, next_look: 0 }
    }

    /// For an attempt that has an alternative: it may cost this much, and no more than is left.
    pub fn share(&self, allowance: u64) -> Self {
        Self::new(self.control, allowance.min(self.allowance.saturating_sub(self.spent)))
    }

    pub fn spent(&self) -> u64 {
        self.spent
    }

    #[inline]
    pub fn spend(&mut self, work: u64) -> Attempt<()> {
        self.spent += work;
        if self.spent < self.next_look { Ok(()) } else { self.look() }
    }

    /// Reports the size of the tables in use, and stops if they and as much again would not fit.
    pub fn hold(&self, bytes: usize) -> Attempt<()> {
        self.control.report(|progress| progress.memory = progress.memory.max(bytes));
        if bytes > self.control.memory_limit() / 2 { Err(Stopped::MemoryLimit.into()) } else { Ok(()) }
    }

    fn look(&mut self) -> Attempt<()> {
        self.next_look = self.spent + WORK_BETWEEN_LOOKS;
        self.control.proceed()?;
        if self.spent > self.allowance { Err(Obstacle::Exhausted) } else { Ok(()) }
    }
}

/// The result of an attempt that has an alternative. Only the end of the whole job is an error.
pub fn optional<T>(attempt: Attempt<T>) -> Attempt<Option<T>> {
    match attempt {
        Err(stop @ Obstacle::Stopped(Stopped::Cancelled | Stopped::TimeLimit)) => Err(stop),
        attempt => Ok(attempt.ok()),
    }
}

pub fn refuse<T>(reason: impl Into<String>) -> Attempt<T> {
    Err(Obstacle::Refused(reason.into()))
}

impl From<Stopped> for Obstacle {
    fn from(stopped: Stopped) -> Self {
        Self::Stopped(stopped)
    }
}

impl std::fmt::Display for Obstacle {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Stopped(stopped) => stopped.fmt(f),
            Self::Refused(reason) => f.write_str(reason),
            Self::Fault => f.write_str("a model fault is reachable"),
            Self::Exhausted => f.write_str("the game is too large"),
        }
    }
}
