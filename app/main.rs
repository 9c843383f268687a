use std::process::ExitCode;

use cellwright::cli::{self, Arguments};
use clap::Parser;

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let status = match arguments.command {
        Some(command) => cli::run(&command),
        None => cli::no_window(&std::io::Error::from(std::io::ErrorKind::Unsupported)),
    };
    status.into()
}
