//! Evidence, as text and as JSON.

use std::collections::BTreeSet;

use cellwright_engine::check::{Evidence, Pairing, Reason, Run, Steps};
use cellwright_engine::model::{ENVIRONMENT, Model, MoveId};
use serde_json::{Value, json};

use super::traces;

/// A chain for common knowledge can be deeper than a line is long.
const DEEPEST_INDENT: usize = 12;

/// The sentence, the tree of subformulas, and each run.
pub fn to_lines(model: &Model, name: &str, evidence: &Evidence) -> Vec<String> {
    let (runs, mut lines) = (&evidence.runs, Vec::new());
    for (index, run) in runs.iter().enumerate() {
        let which = if runs.len() > 1 { format!(", run {}", index + 1) } else { String::new() };
        lines.extend([String::new(), format!("Evidence for {name}{which}"), run.caption.clone()]);
        if index == 0 && evidence.tree.len() > 1 {
            lines.extend(evidence.tree.iter().map(|reason| reason_line(reason, runs.len())));
        }
        lines.extend(traces::to_lines(model, &run.trace, &run.withheld));
        if let Some(pairing) = run.lookalike.as_ref().and_then(|_| evidence.pairing(model, index)) {
            lines.extend(comparison(model, &pairing));
        }
    }
    lines
}

fn comparison(model: &Model, pairing: &Pairing) -> Vec<String> {
    let (row, [first, second]) = (pairing.meeting, pairing.runs.map(|run| run + 1));
    let hidden = pairing.differences(row).zip(pairing.states(row)).into_iter().flat_map(|(differences, states)| {
        differences.hidden.into_iter().map(move |id| {
            let [one, other] = states.map(|state| model.value_name(id, state[id]));
            format!("  unseen    {} is {one} in run {first} and {other} in run {second}", model.variable_name(id))
        })
    });
    [format!("  {}", pairing.likeness(model))].into_iter().chain(hidden).collect()
}

fn reason_line(reason: &Reason, runs: usize) -> String {
    let (label, indent) = (if reason.depth == 0 { "why" } else { "" }, "  ".repeat(reason.depth.min(DEEPEST_INDENT)));
    let because = if reason.because.is_empty() { String::new() } else { format!(": {}", reason.because) };
    format!("  {label:<9} {indent}{}  {}{because}", reason.formula, reason.finding(runs))
}

/// Adds the evidence's fields to those of an answer.
pub fn add_to_json(answer: &mut Value, model: &Model, evidence: &Evidence) {
    let [main, others @ ..] = &evidence.runs[..] else { return };
    answer["sentence"] = main.caption.as_str().into();
    answer["trace"] = run_to_json(model, main);
    answer["other_traces"] = others.iter().map(|run| run_to_json(model, run)).collect();
    answer["tree"] = evidence.tree.iter().map(reason_to_json).collect();
}

fn reason_to_json(reason: &Reason) -> Value {
    let last_step = match reason.steps {
        Steps::At(last) | Steps::Between(_, last) => Some(last),
        Steps::From(_) => None,
    };
    json!({
        "depth": reason.depth,
        "formula": reason.formula,
        "holds": reason.holds,
        "trace": reason.run,
        "step": reason.steps.first(),
        "last_step": last_step,
        "because": reason.because,
    })
}

pub fn run_to_json(model: &Model, run: &Run) -> Value {
    let mut value = traces::to_json(model, &run.trace);
    value["caption"] = run.caption.as_str().into();
    let environment = &model.agents[ENVIRONMENT];
    let name = |withheld: &MoveId| format!("{}.{}", environment.name, environment.action_of(*withheld).label());
    let withheld =
        |(step, moves): &(usize, Vec<_>)| json!({"step": step, "actions": BTreeSet::from_iter(moves.iter().map(name))});
    value["withheld"] = run.withheld.iter().map(withheld).collect();
    if let Some(link) = &run.lookalike {
        value["lookalike"] = json!({
            "agents": link.agents.iter().map(|agent| model.agents[*agent].name.as_str()).collect::<Value>(),
            "step": link.step,
            "other_trace": link.other_run,
            "other_step": link.other_step,
        });
    }
    value
}
