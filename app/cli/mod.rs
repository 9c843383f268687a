//! The command line. Results go to standard output; progress and errors go to standard error.

mod arguments;
mod check;
mod convert;
mod input;
mod messages;
mod output;
mod picture;
mod progress;
mod simulate;
mod suggestions;
mod synthesize;
mod traces;

use std::io::{ErrorKind, Write};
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
}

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
        let text = match self.output {
            Output::Lines(lines) => lines.iter().map(|line| messages::printable(line) + "\n").collect(),
            Output::Json(value) => format!("{value:#}\n"),
        };
        match std::io::stdout().write_all(text.as_bytes()) {
            // A reader such as `head` may stop early. The status still tells the result.
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(Refusal::new(format!("cannot write the result: {error}")))
            }
            _ => Ok(self.status),
        }
    }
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
