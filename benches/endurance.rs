//! A thousand checks in the studio, each cancelled in mid-run. Memory must stay flat. Linux only.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/studio/user.rs"]
mod user;

use std::time::{Duration, Instant};

use egui::{Key, Modifiers};
use user::User;

const CYCLES: u32 = 1_000;

fn main() {
    let mut user = User::with_distributor();
    user.click("Recheck after edits");
    user.set_receivers("40");
    println!("| Cycles | Resident MB | Threads | Slowest cancel, ms |\n|---|---|---|---|");
    let mut slowest = Duration::ZERO;
    for cycle in 1..=CYCLES {
        user.harness.key_press(Key::F5);
        user.harness.run_steps(2);
        // Different delays meet the job in different phases.
        std::thread::sleep(Duration::from_millis(u64::from(cycle % 20) * 5));
        let asked = Instant::now();
        user.press(Modifiers::SHIFT, Key::F5);
        slowest = slowest.max(asked.elapsed());
        if [10, 100, 500, CYCLES].contains(&cycle) {
            std::thread::sleep(Duration::from_secs(2));
            println!("| {cycle} | {} | {} | {} |", status("VmRSS") / 1024, status("Threads"), slowest.as_millis());
        }
    }
}

fn status(field: &str) -> u64 {
    let text = std::fs::read_to_string("/proc/self/status").expect("Linux describes each process");
    let line = text.lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(':'));
    line.and_then(|line| line.split_whitespace().next()?.parse().ok()).expect("the field is a number")
}
