//! One line on a terminal that shows how far a long job has come.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use cellwright_engine::control::{Control, Progress};
use crossbeam_channel::RecvTimeoutError;

use super::messages::{printable, tell};

const INTERVAL: Duration = Duration::from_millis(250);
/// A line that wraps could not be cleared.
const LINE_WIDTH: usize = 72;
const CLEAR_LINE: &str = "\r\x1b[K";

/// Runs a job on this thread. One that ends quickly shows nothing.
pub fn watch<T>(control: &Control, job: impl FnOnce() -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return job();
    }
    std::thread::scope(|scope| {
        let (_running, ended) = crossbeam_channel::bounded::<()>(0);
        scope.spawn(move || {
            let (start, mut clear) = (Instant::now(), "");
            while ended.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                clear = CLEAR_LINE;
                tell(&format!("{clear}{} s: {}", start.elapsed().as_secs(), describe(&control.progress())));
            }
            tell(clear);
        });
        job()
    })
}

/// Shows a terminal something that a running job has found.
pub fn note(text: &str) {
    if std::io::stderr().is_terminal() {
        tell(&format!("{CLEAR_LINE}{}\n", printable(text)));
    }
}

fn describe(progress: &Progress) -> String {
    let short = |count: f64| if count < 1e6 { format!("{count:.0}") } else { format!("{count:.1e}") };
    let figures = [
        (progress.depth.to_string(), "deep"),
        (short(progress.states), "states"),
        (short(progress.nodes as f64), "nodes"),
        (progress.candidates.to_string(), "tried"),
        ((progress.memory >> 20).to_string(), "MB"),
    ];
    let figures = figures.iter().filter(|(figure, _)| figure != "0").map(|(figure, unit)| format!(", {figure} {unit}"));
    printable(&progress.phase).chars().take(24).chain(figures.collect::<String>().chars()).take(LINE_WIDTH).collect()
}
