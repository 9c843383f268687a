//! `cellwright synthesize`.

use std::time::Duration;

use cellwright_engine::control::Control;
use cellwright_engine::floor;
use cellwright_engine::model::{Model, PropertyId};
use cellwright_engine::project::Setting;
use cellwright_engine::synthesis::{self, FoundSetting, Solution, Synthesis, Task};
use serde_json::{Value, json};

use super::arguments::Synthesize;
use super::input::Input;
use super::output::{Configured, Destination};
use super::{Outcome, Output, Refusal, Status, check, deadline, progress, suggestions};
use crate::describe;

/// A search that stops by itself at the time limit may still have a conflict to report.
const GRACE: Duration = Duration::from_millis(500);
/// Without traffic rules, a longer sensing range is tried for this long even if nobody asked.
const UNASKED_SUGGESTIONS: Duration = Duration::from_secs(20);

pub fn run(arguments: &Synthesize) -> Result<Outcome, Refusal> {
    let (shared, control) = (&arguments.check, arguments.check.control());
    let destinations = destinations(arguments)?;
    let mut input = Input::read(&shared.common, &shared.properties)?;
    input.options.settings.extend(arguments.pinned.iter().cloned());
    arguments.save_as.iter().try_for_each(|name| input.check_unambiguous(name)).map_err(|it| input.refuse(&[it]))?;
    input.require_numbers()?;
    let (model, obstacle) = input.compile_in_time(&control)?;
    let task = Task {
        configure: actions(&arguments.configure, &input)?,
        properties: input.question(&model)?.properties,
        open_environment: shared.open_environment,
        skip: arguments.solution as usize - 1,
        engine: shared.engine(),
    };
    let answer = match obstacle {
        Some(reason) => Synthesis::Unknown(reason),
        None => search(&input, &task, &control)?,
    };
    let (status, remedies) = match &answer {
        Synthesis::Configurable(solution) => {
            let (model, found, save_as) = (&solution.model, Some(&solution.settings[..]), arguments.save_as.as_deref());
            (write(&destinations, &Configured { input: &input, model, found, save_as }), None)
        }
        Synthesis::Impossible { .. } => {
            let control = if arguments.suggest { control } else { control.with_time_limit(UNASKED_SUGGESTIONS) };
            let suggests = arguments.suggest || model.floor.is_some();
            (Status::Failure, suggests.then(|| suggestions::search(&input, &task, &control)).transpose()?)
        }
        Synthesis::Unknown(_) => (Status::Unknown, None),
    };
    let output = if shared.common.json {
        let mut value = to_json(&model, &answer, &input);
        remedies.iter().for_each(|remedies| suggestions::add_to_json(&mut value, remedies));
        Output::Json(value)
    } else {
        let lines = to_lines(&model, &answer, &input).into_iter();
        Output::Lines(lines.chain(remedies.iter().flat_map(suggestions::to_lines)).collect())
    };
    Ok(Outcome { status, output })
}

fn search(input: &Input, task: &Task, control: &Control) -> Result<Synthesis, Refusal> {
    let (source, options, task, own) = (input.source.clone(), input.options.clone(), task.clone(), control.clone());
    let job = move || synthesis::synthesize(&source, &options, &task, &own);
    match progress::watch(control, || deadline::wait_for(control, GRACE, job)) {
        Ok(answer) => answer.map_err(|mistakes| input.refuse(&mistakes)),
        Err(stopped) => Ok(Synthesis::Unknown(stopped.to_string())),
    }
}

fn destinations(arguments: &Synthesize) -> Result<Vec<Destination<'_>>, Refusal> {
    let destinations = arguments.outputs.iter().map(|output| Destination::new(&arguments.check.common.file, output));
    let destinations = destinations.collect::<Result<Vec<_>, _>>()?;
    if arguments.save_as.is_some() && !destinations.iter().any(Destination::is_project) {
        return Err(Refusal::new("--save-as needs an --output that is a .ron file"));
    }
    Ok(destinations)
}

/// A file that cannot be written costs neither the other files nor the answer, which may have taken long.
fn write(destinations: &[Destination], configured: &Configured) -> Status {
    let refusals = destinations.iter().filter_map(|destination| destination.write(configured).err());
    refusals.map(Refusal::print).max().unwrap_or(Status::Success)
}

/// The actions of the command line, or else those that the project marks as configurable.
fn actions(lists: &[String], input: &Input) -> Result<Vec<String>, Refusal> {
    let mut actions: Vec<String> = lists.iter().flat_map(|list| split_list(list)).map(str::to_owned).collect();
    if let (true, Some(project)) = (lists.is_empty(), input.project()) {
        actions = Task::marked_actions(project);
    }
    if actions.is_empty() {
        return Err(Refusal::new("name the actions to restrict, as in --configure Robot.move,Robot.load"));
    }
    Ok(actions)
}

/// Splits at commas, except those between an action's arguments.
fn split_list(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let is_separator = move |letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        letter == ',' && depth == 0
    };
    list.split(is_separator).map(str::trim).filter(|action| !action.is_empty())
}

fn to_lines(model: &Model, answer: &Synthesis, input: &Input) -> Vec<String> {
    let (mut lines, warnings) = match answer {
        Synthesis::Configurable(solution) => (solution_lines(solution, input), &solution.warnings[..]),
        Synthesis::Impossible { conflict, warnings } => (conflict_lines(model, conflict), &warnings[..]),
        Synthesis::Unknown(reason) => (vec![format!("unknown: {reason}")], &[][..]),
    };
    lines.extend(warnings.iter().map(|warning| format!("warning: {warning}")));
    lines
}

pub fn setting_line(Setting { agent, action, guard }: &Setting) -> String {
    format!("{agent}: {action} {}", describe::condition(guard))
}

/// Those of the settings that are traffic rules, as sentences.
fn traffic_rules(solution: &Solution, input: &Input) -> Vec<String> {
    let settings: Vec<Setting> = solution.settings.iter().map(|setting| setting.text.clone()).collect();
    let signs = input
        .project()
        .iter()
        .flat_map(|project| &project.floor)
        .flat_map(|it| floor::signs(it, &settings))
        .collect::<Vec<_>>();
    signs
        .iter()
        .filter(|sign| sign.rule.is_none())
        .map(|sign| format!("{}: {}", sign.vehicles, sign.sentence))
        .collect()
}

fn solution_lines(solution: &Solution, input: &Input) -> Vec<String> {
    let repeated = if solution.is_repeated { ": there are fewer solutions, and this is the last" } else { "" };
    let mut lines = vec![format!("configurable{repeated}"), String::new()];
    lines.extend(input.options.settings.iter().map(|setting| setting_line(setting) + " (pinned)"));
    let is_traffic_rule = |found: &&FoundSetting| solution.model.floor.as_ref().is_some_and(|it| it.is_rule(found));
    lines.extend(solution.settings.iter().filter(|it| !is_traffic_rule(it)).map(|setting| setting_line(&setting.text)));
    lines.extend(traffic_rules(solution, input));
    lines.extend([String::new(), "With these settings:".to_owned()]);
    lines.extend(check::summary(&solution.model, &solution.report));
    lines
}

fn conflict_lines(model: &Model, conflict: &[PropertyId]) -> Vec<String> {
    let heading = match conflict {
        [] => {
            "impossible: no settings keep the model free of faults, with a legal action for every agent and a fair run"
        }
        [_] => "impossible: no settings make this property hold",
        _ => "impossible: no settings make these properties hold together",
    };
    let rows = conflict.iter().map(|id| &model.properties[*id]).map(|property| match &property.name {
        name if *name == property.text => format!("  {name}"),
        name => format!("  {name}: {}", property.text),
    });
    let duty = (!conflict.is_empty())
        .then(|| "Settings must also leave every agent a legal action and a fair run.".to_owned());
    std::iter::once(heading.to_owned()).chain(rows).chain(duty).collect()
}

fn to_json(model: &Model, answer: &Synthesis, input: &Input) -> Value {
    match answer {
        Synthesis::Configurable(solution) => json!({
            "verdict": "configurable",
            "settings": solution.settings.iter().map(|setting| &setting.text).collect::<Vec<_>>(),
            "rules": traffic_rules(solution, input),
            "pinned": input.options.settings,
            "repeated": solution.is_repeated,
            "warnings": solution.warnings,
            "check": check::to_json(&solution.model, &solution.report, &input.texts()),
        }),
        Synthesis::Impossible { conflict, warnings } => json!({
            "verdict": "impossible",
            "settings": null,
            "conflict": conflict.iter().map(|id| &model.properties[*id].name).collect::<Vec<_>>(),
            "warnings": warnings,
        }),
        Synthesis::Unknown(reason) => json!({"verdict": "unknown", "settings": null, "reason": reason}),
    }
}
