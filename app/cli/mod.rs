//! The command line. Results go to standard output; progress and errors go to standard error.

mod any_size;
mod arguments;
mod check;
mod convert;
mod deadline;
mod input;
mod messages;
mod output;
mod picture;
mod progress;
mod reports;
mod sample;
mod scenarios;
mod simulate;
mod strategies;
mod suggestions;
mod sweep;
mod synthesize;
mod window;

use std::io::{self, BufWriter, ErrorKind, Write};

pub use arguments::{Arguments, Command};
use clap::CommandFactory;
pub use window::open_studio;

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
        Command::Check { check, sweep: Some(span), csv, .. } => sweep::run(check, span.clone(), *csv),
        Command::Check { check, certificate, strategy, reports, .. } => {
            check::run(check, certificate.as_deref(), *strategy, reports)
        }
        Command::Synthesize(arguments) => synthesize::run(arguments),
        Command::Simulate(arguments) => simulate::run(arguments),
        Command::Convert(arguments) => convert::run(arguments),
        Command::Sample(arguments) => sample::run(arguments),
        Command::Completions { shell } => Ok(completions(*shell)),
    };
    outcome.and_then(Outcome::print).unwrap_or_else(Refusal::print)
}

fn completions(shell: clap_complete::Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), env!("CARGO_PKG_NAME"), &mut script);
    Outcome { status: Status::Success, output: Output::Stream(Box::new(move |out| out.write_all(&script))) }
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

impl Status {
    pub fn code(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::Failure => 1,
            Self::Error => 2,
            Self::Unknown => 3,
        }
    }
}
