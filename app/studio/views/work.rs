//! A view's job, and what came of it.

use cellwright_engine::control::Stopped;
use cellwright_engine::diagnostic::Diagnostic;
use egui::Context;

use crate::studio::worker::{Job, Line, Status};

/// An error is a reason to show, such as a limit.
pub type Outcome<T> = Result<T, String>;

/// Ends with a `T`, and may send `N`s on the way.
#[derive(Default)]
pub enum Work<T, N = ()> {
    #[default]
    Idle,
    Running(&'static str, Option<Job<Outcome<T>, N>>),
    Ended(Outcome<T>),
}

impl<T: Send + 'static, N: Send + 'static> Work<T, N> {
    /// The activity is a word such as "Sweeping".
    pub fn start(
        window: &Context,
        activity: &'static str,
        work: impl FnOnce(&Line<Outcome<T>, N>) -> Outcome<T> + Send + 'static,
    ) -> Self {
        Self::Running(activity, Some(Job::spawn(window, work)))
    }

    /// Whether it has just ended.
    pub fn poll(&mut self) -> bool {
        self.poll_with(drop)
    }

    pub fn poll_with(&mut self, on_news: impl FnMut(N)) -> bool {
        let Self::Running(_, job) = self else { return false };
        let Some(ending) = Job::poll_with(job, on_news) else { return false };
        *self = Self::Ended(ending.flatten());
        true
    }

    /// Ends it at once, without an answer.
    pub fn stop(&mut self) {
        if self.is_running() {
            *self = Self::Ended(Err(Stopped::Cancelled.to_string()));
        }
    }

    /// Lets it end with what it has found so far.
    pub fn wind_up(&self) {
        if let Self::Running(_, Some(job)) = self {
            job.stop();
        }
    }

    pub fn is_running(&self) -> bool {
        matches!(self, Self::Running(..))
    }

    pub fn status(&self) -> Option<Status> {
        if let Self::Running(activity, Some(job)) = self { Some(job.status(activity)) } else { None }
    }

    pub fn value(&self) -> Option<&T> {
        if let Self::Ended(Ok(value)) = self { Some(value) } else { None }
    }

    /// Leaves it idle if it has ended well.
    pub fn take_value(&mut self) -> Option<T> {
        self.value()?;
        if let Self::Ended(outcome) = std::mem::take(self) { outcome.ok() } else { None }
    }

    pub fn failure(&self) -> Option<&str> {
        if let Self::Ended(Err(reason)) = self { Some(reason) } else { None }
    }
}

/// Why a job's model did not compile.
pub fn first_mistake(diagnostics: Vec<Diagnostic>) -> String {
    diagnostics.iter().min_by_key(|diagnostic| diagnostic.severity).map(ToString::to_string).unwrap_or_default()
}
