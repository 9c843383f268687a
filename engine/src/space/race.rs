//! Runs a job on whichever state space finishes it first.
//!
//! Neither space wins on every model, and no quick test tells which will. Small models are listed
//! before decision diagrams are even set up; the others run on both, one thread each.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crossbeam_channel::{Sender, unbounded};

use super::explicit::{Effort, ExplicitSpace};
use super::{STACK_BYTES, Space, symbolic};
use crate::control::{Control, Stoppable, Stopped};
use crate::model::Model;

/// The work, in rounds tried, that listing gets before decision diagrams start.
const HEAD_START: usize = 1_000;
/// Decision diagrams do badly on floors, and only slow the listing down until it takes this much memory.
const FLOOR_HEAD_START_BYTES: usize = 256 << 20;
/// What listing may use beyond the memory of the decision diagrams that it races.
const LISTING_ALLOWANCE: usize = 12 << 20;
/// How that grows while listing has found more states than they have, or has theirs within reach.
const LEAD_ALLOWANCE_PER_MS: usize = 48 << 10;
/// States are within reach if listing them would take at most this much memory.
const REACH_BYTES: f64 = (512 << 20) as f64;
const POLL: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    #[default]
    Automatic,
    Explicit,
    Symbolic,
}

pub(crate) trait Job: Send + Sync + 'static {
    /// A partial result. Each may arrive more than once.
    type Event: Send + 'static;
    type Output: Send + 'static;

    fn run<S: Space>(&self, space: &mut S, emit: &dyn Fn(Self::Event)) -> Stoppable<Self::Output>;

    /// May be shown some reachable states during a long search, on a space that still takes every
    /// state for reachable.
    fn glimpse<S: Space>(&self, _space: &S, _found: &S::Set, _emit: &dyn Fn(Self::Event)) -> Stoppable<()> {
        Ok(())
    }
}

enum Message<J: Job> {
    Event(J::Event),
    /// The model is not small.
    HeadStartIsOver,
    Done(std::thread::Result<Stoppable<J::Output>>),
}

/// Returns as soon as the job is stopped, even while a thread is still inside a long operation.
pub(crate) fn run<J: Job>(
    model: &Arc<Model>,
    engine: Engine,
    control: &Control,
    job: J,
    mut on_event: impl FnMut(J::Event),
) -> Stoppable<J::Output> {
    let (sender, receiver) = unbounded();
    let race = Arc::new(Race {
        model: Arc::clone(model),
        control: control.part(),
        job,
        sender,
        is_contested: AtomicBool::new(engine == Engine::Automatic),
    });
    race.start(if engine == Engine::Symbolic { Race::on_diagrams } else { Race::on_lists })?;
    let mut running = 1;
    let outcome = loop {
        match receiver.recv_timeout(POLL) {
            Ok(Message::Event(event)) => on_event(event),
            Ok(Message::HeadStartIsOver) => match race.start(Race::on_diagrams) {
                Ok(()) => running += 1,
                Err(_) => race.is_contested.store(false, Ordering::Relaxed),
            },
            Ok(Message::Done(Ok(Err(Stopped::MemoryLimit)))) if running > 1 => {
                running -= 1;
                race.is_contested.store(false, Ordering::Relaxed);
            }
            Ok(Message::Done(outcome)) => break outcome,
            Err(_) => {
                if let Err(stopped) = control.proceed() {
                    break Ok(Err(stopped));
                }
            }
        }
    };
    race.control.cancel();
    outcome.unwrap_or_else(|panic| resume_unwind(panic))
}

struct Race<J: Job> {
    model: Arc<Model>,
    control: Control,
    job: J,
    sender: Sender<Message<J>>,
    is_contested: AtomicBool,
}

impl<J: Job> Race<J> {
    fn start(self: &Arc<Self>, runner: fn(&Self)) -> Stoppable<()> {
        let race = Arc::clone(self);
        let guarded = move || {
            if let Err(panic) = catch_unwind(AssertUnwindSafe(|| runner(&race))) {
                race.send(Message::Done(Err(panic)));
            }
        };
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(guarded);
        thread.map(drop).map_err(|_| Stopped::MemoryLimit)
    }

    fn on_lists(&self) {
        let (mut has_rival, started) = (false, Instant::now());
        let mut pace = |effort: Effort| loop {
            self.control.proceed()?;
            if !self.is_contested.load(Ordering::Relaxed) {
                return Ok(());
            }
            if self.model.floor.is_some() && effort.bytes < FLOOR_HEAD_START_BYTES.min(self.control.memory_limit() / 4)
            {
                return Ok(());
            }
            if !has_rival && effort.rounds > HEAD_START {
                has_rival = true;
                self.send(Message::HeadStartIsOver);
            }
            let progress = self.control.progress();
            let rival = progress.nodes * symbolic::NODE_BYTES;
            let lag = progress.states / f64::from(effort.states.max(1));
            let may_win = lag <= 1.0 || lag * effort.bytes as f64 <= REACH_BYTES;
            let earned = if may_win { started.elapsed().as_millis() as usize * LEAD_ALLOWANCE_PER_MS } else { 0 };
            if effort.bytes
                <= (LISTING_ALLOWANCE + rival + earned).min(self.control.memory_limit().saturating_sub(rival))
            {
                return Ok(());
            }
            std::thread::sleep(POLL);
        };
        match ExplicitSpace::explore(&self.model, &self.control, &mut pace) {
            Ok(mut space) => self.finish(self.run_job(&mut space)),
            Err(stopped) => self.finish(Err(stopped)),
        }
    }

    fn on_diagrams(&self) {
        symbolic::with_space(
            &self.model,
            &self.control,
            &|space, found| self.job.glimpse(space, found, &|event| self.send(Message::Event(event))),
            |space| self.run_job(space),
            |outcome| self.finish(outcome),
        );
    }

    fn run_job(&self, space: &mut impl Space) -> Stoppable<J::Output> {
        self.job.run(space, &|event| self.send(Message::Event(event)))
    }

    /// Called while the space still exists, so that nobody waits for it to be freed.
    fn finish(&self, outcome: Stoppable<J::Output>) {
        self.send(Message::Done(Ok(outcome)));
    }

    fn send(&self, message: Message<J>) {
        // Nobody listens once the race is decided.
        let _ = self.sender.send(message);
    }
}
