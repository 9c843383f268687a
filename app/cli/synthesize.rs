//! `cellwright synthesize`.

use std::path::Path;

use cellwright_engine::ispl;
use cellwright_engine::model::{Model, PropertyId};
use cellwright_engine::project::{self, Setting};
use cellwright_engine::synthesis::{self, Solution, Synthesis, Task};
use serde_json::{Value, json};

use super::arguments::Synthesize;
use super::input::{self, Input};
use super::{Outcome, Output, Refusal, Status, check, progress};

pub fn run(arguments: &Synthesize) -> Result<Outcome, Refusal> {
    let (shared, control) = (&arguments.check, arguments.check.control());
    arguments.output.iter().try_for_each(|output| input::require_output(&shared.common.file, output))?;
    let input = Input::read(&shared.common, &shared.properties)?;
    let model = input.compile()?;
    let task = Task {
        skip: 0,
        configure: actions(&arguments.configure, &input, &model)?,
        properties: input.question(&model)?.properties,
        open_environment: shared.open_environment,
        engine: shared.engine(),
    };
    let answer = match &input.unbounded {
        Some(reason) => Synthesis::Unknown(reason.clone()),
        None => progress::watch(&control, || synthesis::synthesize(&input.source, &input.options, &task, &control))
            .map_err(|mistakes| input.refuse(&mistakes))?,
    };
    if let (Synthesis::Configurable(solution), Some(output)) = (&answer, &arguments.output) {
        write_configured(&input, solution, output)?;
    }
    let status = match answer {
        Synthesis::Configurable(_) => Status::Success,
        Synthesis::Impossible { .. } => Status::Failure,
        Synthesis::Unknown(_) => Status::Unknown,
    };
    let output = if shared.common.json {
        Output::Json(to_json(&model, &answer, &input))
    } else {
        Output::Lines(to_lines(&model, &answer))
    };
    Ok(Outcome { status, output })
}

/// The actions of the command line, or else those that the project marks as configurable.
fn actions(lists: &[String], input: &Input, model: &Model) -> Result<Vec<String>, Refusal> {
    let mut actions: Vec<String> = lists.iter().flat_map(|list| split_list(list)).map(str::to_owned).collect();
    if let (true, Some(project)) = (lists.is_empty(), input.project()) {
        for (id, machine) in project.machines() {
            let Some(agent) = model.agents.iter().find(|agent| agent.machine == id) else { continue };
            actions.extend(machine.configurable.iter().map(|action| format!("{}.{action}", agent.template)));
        }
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

fn write_configured(input: &Input, solution: &Solution, output: &Path) -> Result<(), Refusal> {
    let settings: Vec<Setting> = solution.settings.iter().map(|setting| setting.text.clone()).collect();
    let text = match input.project() {
        Some(project) => project::write(&project::apply_settings(project, &settings), Some(&input.text)),
        None => ispl::configure(&input.text, &settings).map_err(|mistakes| input.refuse(&mistakes))?,
    };
    input::save(output, &text)
}

fn to_lines(model: &Model, answer: &Synthesis) -> Vec<String> {
    let (mut lines, warnings) = match answer {
        Synthesis::Configurable(solution) => (solution_lines(solution), &solution.warnings[..]),
        Synthesis::Impossible { conflict, warnings } => (conflict_lines(model, conflict), &warnings[..]),
        Synthesis::Unknown(reason) => (vec![format!("unknown: {reason}")], &[][..]),
    };
    lines.extend(warnings.iter().map(|warning| format!("warning: {warning}")));
    lines
}

fn solution_lines(solution: &Solution) -> Vec<String> {
    let mut lines = vec!["configurable".to_owned(), String::new()];
    for Setting { agent, action, guard } in solution.settings.iter().map(|setting| &setting.text) {
        lines.push(match guard.as_str() {
            "true" => format!("{agent}: {action} always"),
            "false" => format!("{agent}: {action} never"),
            _ => format!("{agent}: {action} only when {guard}"),
        });
    }
    lines.extend([String::new(), "With these settings:".to_owned()]);
    lines.extend(check::summary(&solution.model, &solution.report));
    lines
}

fn conflict_lines(model: &Model, conflict: &[PropertyId]) -> Vec<String> {
    let heading = match conflict {
        [] => "impossible: no settings keep the model running without a fault",
        [_] => "impossible: no settings make this property hold",
        _ => "impossible: no settings make these properties hold together",
    };
    let rows = conflict.iter().map(|id| &model.properties[*id]).map(|property| match &property.name {
        name if *name == property.text => format!("  {name}"),
        name => format!("  {name}: {}", property.text),
    });
    std::iter::once(heading.to_owned()).chain(rows).collect()
}

fn to_json(model: &Model, answer: &Synthesis, input: &Input) -> Value {
    match answer {
        Synthesis::Configurable(solution) => json!({
            "verdict": "configurable",
            "settings": solution.settings.iter().map(|setting| &setting.text).collect::<Vec<_>>(),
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
