//! The wall clock and peak memory of one process.

use std::io::Read;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use wait4::Wait4;

const TIME_LIMIT: Duration = Duration::from_secs(60);

pub struct Measurement {
    pub seconds: f64,
    pub megabytes: u64,
    /// `None` if the time limit ended it.
    pub output: Option<String>,
}

pub fn measure(command: &mut Command) -> Measurement {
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
