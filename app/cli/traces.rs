//! Runs, as text that shows only what changes and as JSON that shows everything.

use cellwright_engine::model::{Domain, ENVIRONMENT, Model, MoveId, State, VarId};
use cellwright_engine::step::{Ending, Round, Trace};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

/// Lists are broken into lines of about this many characters.
const WIDTH: usize = 100;

/// `withheld` has the moves that an open environment keeps back, by step.
pub fn to_lines(model: &Model, trace: &Trace, withheld: &[(usize, Vec<MoveId>)]) -> Vec<String> {
    let mut lines = Vec::new();
    for (step, state) in trace.states.iter().enumerate() {
        let before = step.checked_sub(1);
        if let Some(before) = before {
            lines.extend(round_lines(model, &trace.rounds[before]));
        }
        let changed = state.indices().filter(|id| before.is_none_or(|before| trace.states[before][*id] != state[*id]));
        let changes = changed.map(|id| format!("{} = {}", model.variable_name(id), model.value_name(id, state[id])));
        lines.extend(wrapped(&format!("step {step}"), changes, "nothing changes"));
        for (_, moves) in withheld.iter().filter(|(at, _)| *at == step) {
            lines.extend(wrapped("  without", withheld_actions(model, moves).into_iter(), "nothing"));
        }
    }
    match &trace.ending {
        Ending::Open => {}
        Ending::Loop(start) => {
            lines.push(format!("  This is step {start} again, and the run repeats from there forever."))
        }
        Ending::Fault(round, fault) => {
            lines.extend(round_lines(model, round));
            lines.push(format!("  {:<10}{}", "fault", model.faults[*fault].message));
        }
    }
    lines
}

pub fn withheld_actions(model: &Model, moves: &[MoveId]) -> Vec<String> {
    let environment = &model.agents[ENVIRONMENT];
    let name = |withheld: &MoveId| format!("{}.{}", environment.name, environment.action_of(*withheld).label());
    let mut names: Vec<String> = moves.iter().map(name).collect();
    names.dedup();
    names
}

fn round_lines(model: &Model, round: &Round) -> Vec<String> {
    wrapped("  does", actions(model, round).map(|(agent, action)| format!("{agent}.{action}")), "nothing")
}

fn wrapped(label: &str, items: impl Iterator<Item = String>, if_empty: &str) -> Vec<String> {
    let mut rows: Vec<String> = Vec::new();
    for item in items {
        match rows.last_mut() {
            Some(row) if row.len() + item.len() <= WIDTH => *row += &format!(", {item}"),
            _ => rows.push(item),
        }
    }
    if rows.is_empty() {
        rows.push(if_empty.to_owned());
    }
    let labels = std::iter::once(label).chain(std::iter::repeat(""));
    labels.zip(rows).map(|(label, row)| format!("  {label:<9} {row}")).collect()
}

pub fn to_json(model: &Model, trace: &Trace) -> Value {
    json!(serializable(model, trace))
}

/// `actions[n]` leads from `states[n]` to the next state, or to the fault after the last.
#[derive(Serialize)]
struct Fields<'t, S, A> {
    states: S,
    actions: A,
    loop_start: Option<&'t usize>,
    fault: Option<&'t String>,
}

/// A list whose items are made one at a time, as they are written.
struct Lazy<I>(I);

impl<I: Iterator<Item = Value> + Clone> Serialize for Lazy<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

pub fn serializable<'t>(model: &'t Model, trace: &'t Trace) -> impl Serialize {
    let (loop_start, faulting_round, fault) = match &trace.ending {
        Ending::Open => (None, None, None),
        Ending::Loop(start) => (Some(start), None, None),
        Ending::Fault(round, fault) => (None, Some(round), Some(&model.faults[*fault].message)),
    };
    let named =
        |state: &State| state.indices().map(|id| (model.variable_name(id), value(model, id, state[id]))).collect();
    let rounds = trace.rounds.iter().chain(faulting_round);
    let (states, actions) = (trace.states.iter().map(named), rounds.map(|round| actions(model, round).collect()));
    Fields { states: Lazy(states), actions: Lazy(actions), loop_start, fault }
}

fn value(model: &Model, variable: VarId, value: i64) -> Value {
    match model.variables[variable].domain {
        Domain::Boolean => (value != 0).into(),
        Domain::Integer { .. } => value.into(),
        Domain::Named(_) | Domain::Reference(_) => model.value_name(variable, value).into(),
    }
}

fn actions<'m>(model: &'m Model, round: &Round) -> impl Iterator<Item = (&'m str, String)> {
    let picks = model.agents.iter().zip(&round.picks);
    picks.filter_map(|(agent, pick)| Some((agent.name.as_str(), agent.action_of((*pick)?).label())))
}
