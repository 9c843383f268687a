//! What can be typed on the command line.

use std::path::PathBuf;
use std::time::Duration;

use cellwright_engine::check::Engine;
use cellwright_engine::control::Control;
use cellwright_engine::diagnostic::{Diagnostic, Place};
use cellwright_engine::project::Setting;
use clap::builder::NonEmptyStringValueParser;
use clap::error::ErrorKind;
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum, value_parser};

use super::sweep;

const MAX_STEPS: i64 = 1_000_000_000;
const EXIT_STATUS: &str = "Exit status: 0 all hold or configurable; 1 a failure, a deadlock or impossible; \
                           2 bad input or a model fault; 3 unknown.";

/// Draws, simulates, checks and configures systems of cooperating machines.
#[derive(Debug, Parser)]
#[command(name = "cellwright", version, args_conflicts_with_subcommands = true, after_help = EXIT_STATUS)]
pub struct Arguments {
    /// A .ron project or an .ispl file to open in the studio
    #[arg(value_parser = studio_file)]
    pub file: Option<PathBuf>,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Check properties, and show the runs that break them
    Check {
        #[command(flatten)]
        check: Check,
        /// With N=any, write the proofs as SMT-LIB, for a solver such as z3 to confirm
        #[arg(long, value_name = "OUT.smt2")]
        certificate: Option<PathBuf>,
        #[command(flatten)]
        reports: super::reports::Reports,
        /// Show the strategy behind each verdict about what agents can force
        #[arg(long)]
        strategy: bool,
        /// Check once for each value of a constant, such as N=2..8
        #[arg(long, value_name = "NAME=FIRST..LAST", value_parser = sweep::span, conflicts_with_all = ["certificate", "strategy"])]
        sweep: Option<sweep::Span>,
        /// Print the sweep as CSV
        #[arg(long, requires = "sweep", conflicts_with = "json")]
        csv: bool,
    },
    /// Find config-settings under which the properties hold
    Synthesize(Synthesize),
    /// Play a random run, or replay a scenario
    Simulate(Simulate),
    /// Export a project, its settings, its floor or a picture, or import a LIF or MovingAI layout
    Convert(Convert),
    /// List the built-in sample projects, or write one to a file
    Sample(Sample),
    /// Print the script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Debug, Args)]
pub struct Common {
    /// A .ron project or an .ispl file
    pub file: PathBuf,
    /// Give a constant of the project a value, such as N=5; "check" also takes N=any
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = constant)]
    pub constants: Vec<(String, Amount)>,
    /// Put the settings that the project keeps under this name in force
    #[arg(long, value_name = "NAME")]
    pub configuration: Option<String>,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Amount {
    Number(i64),
    Any,
}

#[derive(Debug, Args)]
#[command(after_help = EXIT_STATUS)]
#[group(skip)]
pub struct Check {
    #[command(flatten)]
    pub common: Common,
    /// A property's name, or a formula [default: the file's properties]
    #[arg(long = "property", value_name = "P")]
    pub properties: Vec<String>,
    /// The properties must hold however the environment prunes its own moves
    #[arg(long)]
    pub open_environment: bool,
    /// Answer "unknown" after this many seconds
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Answer "unknown" rather than use more megabytes than this [default: half of the machine's]
    #[arg(long, value_name = "MB", value_parser = value_parser!(u32).range(1..))]
    memory_limit: Option<u32>,
    /// How wide the interval around a probability may be [default: 1e-6]
    #[arg(long, value_name = "WIDTH", value_parser = width)]
    precision: Option<f64>,
    /// How sets of states are held; the answers are the same
    #[arg(long, value_enum, default_value_t = EngineName::Automatic)]
    engine: EngineName,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum EngineName {
    Automatic,
    Explicit,
    Symbolic,
}

#[derive(Debug, Args)]
pub struct Synthesize {
    /// The actions to restrict; A is a template or one agent [default: those that the project marks]
    #[arg(long, value_name = "A.a,B.b")]
    pub configure: Vec<String>,
    /// Keep a setting as it is while the others are synthesised
    #[arg(long = "pin", value_name = "A.a=GUARD", value_parser = setting)]
    pub pinned: Vec<Setting>,
    /// Give the K-th solution
    #[arg(long, value_name = "K", default_value_t = 1, value_parser = value_parser!(u32).range(1..))]
    pub solution: u32,
    /// If no settings exist, search for the smallest changes that would help
    #[arg(long)]
    pub suggest: bool,
    /// Write the configured model (.ron, .ispl) or its settings (.csv, .st)
    #[arg(long = "output", value_name = "OUT")]
    pub outputs: Vec<PathBuf>,
    /// In a .ron output, keep the settings under this name instead of adding them to the guards
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    pub save_as: Option<String>,
    #[command(flatten)]
    pub check: Check,
}

#[derive(Debug, Args)]
pub struct Simulate {
    #[command(flatten)]
    pub common: Common,
    /// How many rounds to play
    #[arg(long, value_name = "K", default_value_t = 20, value_parser = value_parser!(u32).range(..=MAX_STEPS))]
    pub steps: u32,
    /// The same seed gives the same run
    #[arg(long, value_name = "S", default_value_t = 0)]
    pub seed: u64,
    /// Stop as soon as this condition holds
    #[arg(long, value_name = "CONDITION")]
    pub until: Option<String>,
    /// Replay the run that the project keeps under this name, and test its expectations
    #[arg(long, value_name = "NAME", conflicts_with_all = ["steps", "seed", "until"])]
    pub scenario: Option<String>,
    /// Print the run as a CSV table
    #[arg(long, conflicts_with = "json")]
    pub csv: bool,
}

#[derive(Debug, Args)]
pub struct Convert {
    #[command(flatten)]
    pub common: Common,
    /// The .ron, .ispl, .prism, .csv, .st, .json, .svg or .png file to write
    pub out: PathBuf,
    /// In a picture, draw one machine, or "system" for the overview, instead of all machines
    #[arg(long, value_name = "NAME")]
    pub diagram: Option<String>,
}

#[derive(Debug, Args)]
pub struct Sample {
    /// Such as "distributor"
    pub name: Option<String>,
    /// The file to write, which must not exist yet [default: NAME.ron]
    pub out: Option<PathBuf>,
}

impl Arguments {
    /// The arguments of this process, which ends here if they are wrong.
    pub fn read() -> Self {
        Self::try_parse().unwrap_or_else(|error| {
            // A misspelt command passes for a file, and the blame would go to the word after it.
            let of_first_word = Self::try_parse_from(std::env::args_os().take(2)).err();
            of_first_word.filter(|error| error.kind() == ErrorKind::ValueValidation).unwrap_or(error).exit()
        })
    }
}

impl Check {
    /// The time limit counts from this call.
    pub fn control(&self) -> Control {
        let control = self.timeout.into_iter().fold(Control::default(), Control::with_time_limit);
        let control = self.precision.into_iter().fold(control, Control::with_interval_width);
        let bytes = self.memory_limit.map(|megabytes| (megabytes as usize).saturating_mul(1 << 20));
        bytes.into_iter().fold(control, Control::with_memory_limit)
    }

    pub fn engine(&self) -> Engine {
        match self.engine {
            EngineName::Automatic => Engine::Automatic,
            EngineName::Explicit => Engine::Explicit,
            EngineName::Symbolic => Engine::Symbolic,
        }
    }
}

/// Keeps a misspelt command from opening a window.
fn studio_file(text: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    let is_file_name = path.extension().is_some() || path.exists();
    is_file_name.then_some(path).ok_or_else(|| {
        let arguments = Arguments::command();
        let commands: Vec<&str> = arguments.get_subcommands().map(clap::Command::get_name).collect();
        let message = format!("expected {} or a file to open", commands.join(", "));
        Diagnostic::error(Place::Whole, message).suggesting(text, commands).to_string()
    })
}

fn constant(text: &str) -> Result<(String, Amount), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected a name, \"=\" and a value, such as N=5")?;
    let amount = match value.trim() {
        "any" => Amount::Any,
        number => Amount::Number(number.parse().map_err(|_| "the value must be a whole number")?),
    };
    Ok((name.trim().to_owned(), amount))
}

fn setting(text: &str) -> Result<Setting, &'static str> {
    let usage = "expected an agent or template, \".\", an action, \"=\" and a guard, such as Robot.enter=go";
    let (subject, guard) = text.split_once('=').filter(|(_, guard)| !guard.trim().is_empty()).ok_or(usage)?;
    let (agent, action) = subject.split_once('.').ok_or(usage)?;
    let [agent, action, guard] = [agent, action, guard].map(|part| part.trim().to_owned());
    Ok(Setting { agent, action, guard })
}

fn width(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|width| (1e-12..1.0).contains(width)).ok_or("expected a number from 1e-12 to below 1")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or("expected a number of seconds, such as 60 or 0.5")
}
