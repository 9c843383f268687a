//! Holds a job to the time limit although parts of it, such as compiling, never look at the clock.

use std::time::Duration;

use cellwright_engine::control::{Control, Stopped};
use crossbeam_channel::RecvTimeoutError;

const INTERVAL: Duration = Duration::from_millis(50);
/// No less than the main thread has.
const STACK_BYTES: usize = 16 << 20;

/// The job's result, unless it is still running when `grace` has passed since the limit. It is then
/// left behind, and ends with the process.
pub fn wait_for<T: Send + 'static>(
    control: &Control,
    grace: Duration,
    job: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Stopped> {
    let (running, ended) = crossbeam_channel::bounded::<()>(0);
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let _running = running;
        job()
    });
    let thread = thread.map_err(|_| Stopped::MemoryLimit)?;
    let outlasts = |time| ended.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
    while outlasts(INTERVAL) {
        control.proceed().or_else(|stopped| if outlasts(grace) { Err(stopped) } else { Ok(()) })?;
    }
    Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
}
