//! Work off the UI thread. Each job has its own thread and channel, so a slow one holds up no
//! other, and the answer of an abandoned job reaches nobody.

mod memory;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use cellwright_engine::control::{Control, Progress, Stopped};
use crossbeam_channel::{Receiver, Sender, unbounded};

use memory::Tenant;

/// Formulas and decision diagrams are walked recursively. Untouched stack costs no memory.
const STACK_BYTES: usize = 512 << 20;

/// A running job that ends with a `T` and may send `N`s on the way. Dropping it cancels it.
pub struct Job<T, N = ()> {
    control: Control,
    started: Instant,
    events: Receiver<Event<T, N>>,
}

/// What a job does, how far it has come and how long it has run.
pub type Status = (&'static str, Progress, Duration);

enum Event<T, N> {
    News(N),
    /// The error says why the job broke off.
    Ended(Result<T, String>),
}

/// The job's end of the channel.
pub struct Line<T, N> {
    pub control: Control,
    tenant: Arc<Tenant>,
    events: Sender<Event<T, N>>,
    window: egui::Context,
}

impl<T: Send + 'static, N: Send + 'static> Job<T, N> {
    pub fn spawn(window: &egui::Context, work: impl FnOnce(&Line<T, N>) -> T + Send + 'static) -> Self {
        let (sender, events) = unbounded();
        let tenant = Tenant::admit();
        let control = tenant.control.clone();
        let line = Line { control: control.clone(), tenant, events: sender.clone(), window: window.clone() };
        let thread = std::thread::Builder::new().name("job".to_owned()).stack_size(STACK_BYTES).spawn(move || {
            let result = catch_unwind(AssertUnwindSafe(|| work(&line))).map_err(|panic| describe(&*panic));
            line.post(Event::Ended(if line.tenant.is_evicted() {
                Err(Stopped::MemoryLimit.to_string())
            } else {
                result
            }));
        });
        if let Err(error) = thread {
            sender.send(Event::Ended(Err(format!("the job could not start: {error}")))).ok();
        }
        Self { control, started: Instant::now(), events }
    }

    pub fn status(&self, activity: &'static str) -> Status {
        (activity, self.control.progress(), self.started.elapsed())
    }

    /// Whether it has sent nothing that waits to be polled.
    pub fn is_silent(&self) -> bool {
        self.events.is_empty()
    }

    /// Unlike dropping the job, this lets it end with what it has found so far.
    pub fn stop(&self) {
        self.control.cancel();
    }

    /// Passes on the news of the job in a slot. Once it has ended, empties the slot.
    pub fn poll_with(slot: &mut Option<Self>, mut on_news: impl FnMut(N)) -> Option<Result<T, String>> {
        loop {
            match slot.as_ref()?.events.try_recv().ok()? {
                Event::News(news) => on_news(news),
                Event::Ended(result) => {
                    *slot = None;
                    return Some(result);
                }
            }
        }
    }

    pub fn poll(slot: &mut Option<Self>) -> Option<Result<T, String>> {
        Self::poll_with(slot, drop)
    }
}

impl<T, N> Drop for Job<T, N> {
    fn drop(&mut self) {
        self.control.cancel();
    }
}

impl<T, N> Line<T, N> {
    /// An evicted job would tell that it was cancelled.
    pub fn send(&self, news: N) {
        if !self.tenant.is_evicted() {
            self.post(Event::News(news));
        }
    }

    fn post(&self, event: Event<T, N>) {
        if self.events.send(event).is_ok() {
            self.window.request_repaint();
        }
    }
}

fn describe(panic: &(dyn std::any::Any + Send)) -> String {
    let message = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
    format!("internal error: {}", message.unwrap_or("the job broke off"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_ends_the_job_with_its_message_after_its_news() {
        let mut slot = Some(Job::<(), u8>::spawn(&egui::Context::default(), |line| {
            line.send(7);
            panic!("no luck");
        }));
        let mut news = Vec::new();
        let ending = std::iter::repeat_with(|| Job::poll_with(&mut slot, |n| news.push(n))).flatten().next();
        assert_eq!((news, ending), (vec![7], Some(Err("internal error: no luck".to_owned()))));
    }

    #[test]
    fn an_evicted_job_is_stopped_keeps_its_earlier_news_and_names_the_limit() {
        let mut slot = Some(Job::<(), bool>::spawn(&egui::Context::default(), |line| {
            line.send(true);
            line.tenant.evict();
            while line.control.proceed().is_ok() {}
            line.send(false);
        }));
        let mut news = Vec::new();
        let ending = std::iter::repeat_with(|| Job::poll_with(&mut slot, |n| news.push(n))).flatten().next();
        assert_eq!((news, ending), (vec![true], Some(Err("the memory limit was reached".to_owned()))));
    }
}
