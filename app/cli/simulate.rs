//! `cellwright simulate`. A run is written while it is played, so its length costs no memory.

use std::io::{self, Write};
use std::sync::Arc;

use cellwright_engine::control::Control;
use cellwright_engine::diagnostic::{Diagnostic, Place};
use cellwright_engine::model::{AgentId, Model};
use cellwright_engine::scenario;
use cellwright_engine::source::Options;
use cellwright_engine::step::{self, ByChance, Course, Halt, Json, Probe, Recorded, Stop, Walk};
use serde::Serialize;
use serde::ser::SerializeMap;
use serde_json::json;

use super::arguments::Simulate;
use super::input::Input;
use super::messages::{Texts, printable, tell};
use super::{Outcome, Output, Refusal, Status, scenarios, write_json};
use crate::describe::traces;

/// How many of the actions that an agent cannot take are explained.
const MOST_OBSTACLES: usize = 5;

/// Rounds by chance, which are played as they are written.
#[derive(Clone)]
struct Played {
    model: Arc<Model>,
    seed: u64,
    course: ByChance,
}

#[derive(Serialize)]
struct Replayed<'r> {
    #[serde(flatten)]
    verdict: serde_json::Value,
    trace: Option<Json<'r, Recorded<'r>>>,
}

pub fn run(arguments: &Simulate) -> Result<Outcome, Refusal> {
    let input = Input::read_bounded(&arguments.common)?;
    match &arguments.scenario {
        Some(name) => replay(&input, name, arguments),
        None => play(&input, arguments),
    }
}

fn play(input: &Input, arguments: &Simulate) -> Result<Outcome, Refusal> {
    let (model, goal) = compile(input, arguments.until.as_ref())?;
    let walk = match Walk::new(Arc::clone(&model), arguments.seed) {
        Ok(walk) => walk,
        Err(halt) if arguments.common.json => {
            let output = json!({"seed": arguments.seed, "trace": null, "halt": halt.describe(&model), "blocked": []});
            return Ok(Outcome { status: status(&model, &halt), output: Output::Json(output) });
        }
        Err(halt) => {
            return Ok(closing(status(&model, &halt), vec![format!("Stopped: {}", halt.describe(&model))], arguments));
        }
    };
    let played = Played { model, seed: arguments.seed, course: ByChance::new(walk, arguments.steps as usize, goal) };
    let (written, as_json, as_csv) = (played.clone(), arguments.common.json, arguments.csv);
    print_now(move |out| match as_json {
        true => write_json(out, &written),
        false => write_run(out, &written.model, written.course, as_csv),
    })?;
    let (status, why) = match played.course.stop() {
        Some((Stop::Halted(halt), _)) => {
            if let Halt::Fault(fault) = halt {
                let fault = &played.model.faults[fault];
                tell(&input.texts().describe(&[Diagnostic::error(fault.origin.clone(), &fault.message)]));
            }
            (status(&played.model, &halt), played.why())
        }
        Some((Stop::GoalMet, _)) => (Status::Success, played.why()),
        Some((Stop::GoalUndefined(_), _)) => (Status::Error, played.why()),
        None if arguments.until.is_some() => (Status::Unknown, Some("the condition has not held yet".to_owned())),
        None => (Status::Success, None),
    };
    let is_cut_short = arguments.until.is_some() && matches!(played.course.stop(), Some((Stop::Halted(_), _)));
    let lines = played.blocked().into_iter().chain(why.map(|why| format!("Stopped: {why}"))).collect();
    Ok(closing(if is_cut_short { status.max(Status::Unknown) } else { status }, lines, arguments))
}

fn compile(input: &Input, until: Option<&String>) -> Result<(Arc<Model>, Option<Probe>), Refusal> {
    let bare = Options { without_properties: true, ..input.options.clone() };
    let options = Options { formulas: Vec::from_iter(until.cloned()), ..input.options.clone() };
    let model = input.source.compile_probes(&bare, &options.formulas).map_err(|errors| input.refuse(&errors))?;
    tell(&input.texts().describe(&model.warnings));
    let refusal = |mistake| Refusal(Texts::new(input.path, &input.text, &options).describe(&[mistake]));
    let goal = until.map(|_| model.condition_probe(0).cloned()).transpose().map_err(refusal)?;
    Ok((Arc::new(model), goal))
}

fn replay(input: &Input, name: &str, arguments: &Simulate) -> Result<Outcome, Refusal> {
    let kept = input.project().map_or(&[][..], |project| &project.scenarios);
    let (Some(project), Some(index)) = (input.project(), kept.iter().position(|scenario| scenario.name == name)) else {
        let mistake = Diagnostic::error(Place::Whole, format!("there is no scenario \"{name}\""));
        return Err(input.refuse(&[mistake.suggesting(name, kept.iter().map(|scenario| &scenario.name))]));
    };
    let replay = scenario::replay(project, &input.options.settings, &[index], &Control::default()).remove(0);
    if replay.run.is_none() {
        // A mistake in the project itself is told with its place.
        input.compile()?;
    }
    let (status, lines) = (scenarios::status(&replay), scenarios::lines(name, &replay));
    let (verdict, as_json, as_csv) = (scenarios::to_json(name, &replay), arguments.common.json, arguments.csv);
    print_now(move |out| match (&replay.run, as_json) {
        (run, true) => {
            let trace = run.as_ref().map(|(model, run)| Json { model, course: run.course() });
            write_json(out, &Replayed { verdict, trace })
        }
        (Some((model, run)), false) => write_run(out, model, run.course(), as_csv),
        (None, false) => Ok(()),
    })?;
    Ok(closing(status, lines, arguments))
}

/// For what must be written before the command's status is known.
fn print_now(write: impl FnOnce(&mut dyn Write) -> io::Result<()> + 'static) -> Result<Status, Refusal> {
    Outcome { status: Status::Success, output: Output::Stream(Box::new(write)) }.print()
}

fn write_run(out: &mut dyn Write, model: &Model, course: impl Course, as_csv: bool) -> io::Result<()> {
    match as_csv {
        true => step::write_csv(model, course, out),
        false => traces::lines(model, course, &[]).try_for_each(|line| writeln!(out, "{}", printable(&line))),
    }
}

/// The lines follow a run in text. JSON has said it all, and a table is kept clear of them.
fn closing(status: Status, mut lines: Vec<String>, arguments: &Simulate) -> Outcome {
    if arguments.csv {
        lines.iter().for_each(|line| tell(&format!("{}\n", printable(line))));
    }
    lines.retain(|_| !(arguments.csv || arguments.common.json));
    Outcome { status, output: Output::Lines(lines) }
}

fn status(model: &Model, halt: &Halt) -> Status {
    match halt {
        Halt::Finished => Status::Success,
        Halt::Deadlock(_) if !model.forbids_deadlock => Status::Success,
        Halt::Stuck(_) | Halt::Deadlock(_) => Status::Failure,
        Halt::InitialStateNotFound | Halt::OutOfRange(_) => Status::Unknown,
        Halt::NoInitialState | Halt::Illegal | Halt::Fault(_) => Status::Error,
    }
}

impl Played {
    fn why(&self) -> Option<String> {
        Some(self.course.stop()?.0.describe(&self.model))
    }

    /// What holds up each agent in a deadlock.
    fn blocked(&self) -> Vec<String> {
        let Some((Stop::Halted(halt), state)) = self.course.stop() else { return Vec::new() };
        let of_agent = |agent: &AgentId| self.model.blockage(*agent, &state).take(MOST_OBSTACLES);
        halt.blocked_agents().iter().flat_map(of_agent).map(|(_, sentence)| sentence).collect()
    }
}

impl Serialize for Played {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("seed", &self.seed)?;
        fields.serialize_entry("trace", &Json { model: &self.model, course: self.course.clone() })?;
        fields.serialize_entry("halt", &self.why())?;
        fields.serialize_entry("blocked", &self.blocked())?;
        fields.end()
    }
}
