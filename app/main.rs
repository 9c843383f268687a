use std::process::ExitCode;

use cellwright::cli::{self, Arguments, Status};
use cellwright::studio;

fn main() -> ExitCode {
    let arguments = Arguments::read();
    let status = match arguments.command {
        Some(command) => cli::run(&command),
        None => studio::run(arguments.file).map_or_else(|error| cli::no_window(&error), |()| Status::Success),
    };
    status.into()
}
