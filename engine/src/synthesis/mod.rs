//! Synthesis of config-settings, the problem of the paper "Reconfigurability in Reactive
//! Multiagent Systems".
//!
//! A SAT solver proposes settings, the checker refutes them, and each refutation becomes a clause
//! over only the settings that its evidence depends on. A solution is written as guards, compiled
//! from that text and checked afresh before it is returned.

mod answer;
mod candidates;
mod cover;
mod failures;
mod guards;
mod plain;
mod refute;
mod remedies;
mod search;
mod smaller;
mod targets;
#[cfg(test)]
mod tests;
mod verify;

use std::sync::Arc;

use crate::control::Control;
use crate::diagnostic::Diagnostic;
use crate::logic::{opened, unsupported};
use crate::model::Model;
use crate::source::{Options, Source};
use crate::space::run;
pub use answer::{FoundSetting, Solution, Synthesis, Task};
pub use remedies::{Change, Remedies, Remedy, remedies};
use search::{Found, SearchJob};
use targets::Targets;

/// Looks for settings under which the task's properties hold. The error is for bad input.
pub fn synthesize(
    source: &Source,
    options: &Options,
    task: &Task,
    control: &Control,
) -> Result<Synthesis, Vec<Diagnostic>> {
    let mut task = task.clone();
    let (model, targets) = match prepare(source, options, &mut task, control)? {
        Ok(prepared) => prepared,
        Err(reason) => return Ok(Synthesis::Unknown(reason)),
    };
    let task = &task;
    control.report(|progress| progress.phase = "exploring states".to_owned());
    let hints = smaller::denials(source, options, task, &model, &targets, control).unwrap_or_default();
    let mut known_conflict = None;
    let job = SearchJob { targets, task: task.clone(), hints, must_share: false };
    let found = run(&model, task.engine, control, job, |conflict| known_conflict = Some(conflict));
    Ok(match (found, known_conflict) {
        (Ok(Found::Tables { tables, is_repeated }), _) => {
            let settings = tables.iter().flat_map(|table| guards::settings(&model, table)).collect();
            let mut answer = verify::confirmed(source, options, task, settings, control);
            if let Synthesis::Configurable(solution) = &mut answer {
                solution.is_repeated = is_repeated;
            }
            answer
        }
        (Ok(Found::Conflict(conflict)), _) => Synthesis::Impossible { conflict, warnings: Vec::new() },
        (Err(stopped), Some(conflict)) => {
            let warnings =
                vec![format!("fewer of these properties may conflict too: {stopped} while they were narrowed down")];
            Synthesis::Impossible { conflict, warnings }
        }
        (Err(stopped), None) => Synthesis::Unknown(stopped.to_string()),
    })
}

/// The model to search and what to configure in it, or the reason why there can be no answer.
type Prepared = Result<(Arc<Model>, Targets), String>;

/// Takes the questions for a delivery's times out of the task, as they demand nothing.
fn prepare(
    source: &Source,
    options: &Options,
    task: &mut Task,
    control: &Control,
) -> Result<Prepared, Vec<Diagnostic>> {
    let mut model = match source.compile_within(options, control) {
        Ok(compiled) => compiled?,
        Err(stopped) => return Ok(Err(stopped.to_string())),
    };
    targets::line_up_views(&mut model);
    task.properties.retain(|id| model.floor.iter().flat_map(|plant| &plant.deliveries).all(|(query, _)| query != id));
    let model = Arc::new(if task.open_environment { opened(&model) } else { model });
    let targets = Targets::resolve(&model, &task.configure, &options.settings)?;
    Ok(undecidable(&model, task)?.map_or(Ok((model, targets)), Err))
}

fn undecidable(model: &Model, task: &Task) -> Result<Option<String>, Vec<Diagnostic>> {
    let formulas = task.properties.iter().map(|id| &model.properties[*id].formula);
    let mistakes: Vec<Diagnostic> = formulas.clone().filter_map(|formula| formula.as_ref().err().cloned()).collect();
    if !mistakes.is_empty() {
        return Err(mistakes);
    }
    Ok(formulas.flatten().chain(model.recurring_formulas()).find_map(|formula| unsupported(model, formula)))
}
