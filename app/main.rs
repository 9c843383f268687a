use std::process::ExitCode;

use cellwright::cli::{self, Arguments};

fn main() -> ExitCode {
    let arguments = Arguments::read();
    let status = match arguments.command {
        Some(command) => cli::run(&command),
        None => cli::open_studio(arguments.file),
    };
    status.code().into()
}
