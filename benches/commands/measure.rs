//! The wall clock and peak memory of one process.
//!
//! A process inherits the peak of the one that starts it, and the benchmark grows as it generates models. So a fresh
//! copy of the benchmark starts each command, and reports back.

use std::io::Read;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use wait4::Wait4;

const TIME_LIMIT: Duration = Duration::from_secs(60);
const STARTER_FLAG: &str = "--start";

#[derive(Serialize, Deserialize)]
pub struct Measurement {
    pub seconds: f64,
    pub megabytes: u64,
    /// `None` if the time limit ended it.
    pub output: Option<String>,
}

pub fn measure(command: &mut Command) -> Measurement {
    let mut starter = Command::new(std::env::current_exe().expect("the benchmark has a path"));
    starter.arg(STARTER_FLAG).arg(command.get_program()).args(command.get_args());
    serde_json::from_slice(&starter.output().expect("the benchmark starts").stdout).expect("a measurement")
}

/// Whether this process is such a copy, which has now done its work.
pub fn serve_as_starter() -> bool {
    let words = Vec::from_iter(std::env::args_os().skip(1));
    let [flag, program, arguments @ ..] = &words[..] else { return false };
    if flag == STARTER_FLAG {
        println!("{}", serde_json::json!(run(Command::new(program).args(arguments))));
    }
    flag == STARTER_FLAG
}

fn run(command: &mut Command) -> Measurement {
    let start = Instant::now();
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("the program starts");
    let (mut stdout, (sender, receiver)) =
        (child.stdout.take().expect("output is piped"), crossbeam_channel::bounded(1));
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        sender.send(stdout.read_to_end(&mut bytes).map(|_| String::from_utf8_lossy(&bytes).into_owned()).ok())
    });
    let output = receiver.recv_timeout(TIME_LIMIT).ok().flatten();
    if output.is_none() {
        child.kill().expect("the program can be ended");
    }
    let usage = child.wait4().expect("the program ends").rusage;
    Measurement { seconds: start.elapsed().as_secs_f64(), megabytes: usage.maxrss >> 20, output }
}
