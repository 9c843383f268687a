//! The command line. Results go to standard output; progress and errors go to standard error.

mod arguments;
mod check;
mod convert;
mod deadline;
mod details;
mod input;
mod messages;
mod output;
mod picture;
mod progress;
mod simulate;
mod suggestions;
mod synthesize;
mod traces;

use std::io::{self, BufWriter, ErrorKind, Write};
use std::process::ExitCode;

pub use arguments::{Arguments, Command};

/// How a command ended. Of several results, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Success,
    Unknown,
    /// A property fails, there is a deadlock, or no settings exist.
    Failure,
    /// Bad input or a model fault.
    Error,
}

/// A command's result, in the form that was asked for.
struct Outcome {
    status: Status,
    output: Output,
}

enum Output {
    Lines(Vec<String>),
    Json(serde_json::Value),
    /// For a result that is too large to hold as text.
    Stream(Box<Writing>),
}

type Writing = dyn FnOnce(&mut dyn Write) -> io::Result<()>;

/// Why a command could not be carried out, ready to be printed.
struct Refusal(String);

pub fn run(command: &Command) -> Status {
    let outcome = match command {
        Command::Check(arguments) => check::run(arguments),
        Command::Synthesize(arguments) => synthesize::run(arguments),
        Command::Simulate(arguments) => simulate::run(arguments),
        Command::Convert(arguments) => convert::run(arguments),
    };
    outcome.and_then(Outcome::print).unwrap_or_else(Refusal::print)
}

/// Reports that the studio could not start.
pub fn no_window(error: &dyn std::error::Error) -> Status {
    let hint = "\"cellwright --help\" lists the commands that need no display";
    Refusal::new(format!("cannot open the studio: {error}\n{hint}")).print()
}

impl Outcome {
    fn print(self) -> Result<Status, Refusal> {
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        let written = match self.output {
            Output::Lines(lines) => lines.iter().try_for_each(|line| writeln!(out, "{}", messages::printable(line))),
            Output::Json(value) => write_json(&mut out, &value),
            Output::Stream(write) => write(&mut out),
        };
        match written.and_then(|()| out.flush()) {
            // A reader such as `head` may stop early. The status still tells the result.
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(Refusal::new(format!("cannot write the result: {error}")))
            }
            _ => Ok(self.status),
        }
    }
}

fn write_json(out: &mut dyn Write, value: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}

impl Refusal {
    fn new(message: impl std::fmt::Display) -> Self {
        Self(format!("error: {message}\n"))
    }

    fn print(self) -> Status {
        messages::tell(&self.0);
        Status::Error
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(match status {
            Status::Success => 0,
            Status::Failure => 1,
            Status::Error => 2,
            Status::Unknown => 3,
        })
    }
}
