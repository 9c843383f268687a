//! Runs, as text that shows only what changes and as JSON that shows everything.

use cellwright_engine::model::{ENVIRONMENT, Model, MoveId, State};
use cellwright_engine::step::{Course, Ending, Entry, Json, Recording, Round, Trace};
use serde_json::{Value, json};

/// Lists are broken into lines of about this many characters.
const WIDTH: usize = 100;

/// `withheld` has the moves that an open environment keeps back, by step.
pub fn to_lines(model: &Model, trace: &Trace, withheld: &[(usize, Vec<MoveId>)]) -> Vec<String> {
    lines(model, Recording::of(trace).course(), withheld).collect()
}

/// Reads each step only when its lines are asked for.
pub fn lines<C: Course>(model: &Model, course: C, withheld: &[(usize, Vec<MoveId>)]) -> impl Iterator<Item = String> {
    let first = step_lines(model, &course, withheld);
    let mut unfinished = Some(course);
    let rest = std::iter::from_fn(move || {
        let course = unfinished.as_mut()?;
        match course.advance() {
            true => Some(step_lines(model, course, withheld)),
            false => unfinished.take().map(|course| ending_lines(model, &course)),
        }
    });
    first.into_iter().chain(rest.flatten())
}

fn step_lines(model: &Model, course: &impl Course, withheld: &[(usize, Vec<MoveId>)]) -> Vec<String> {
    let (step, state, mut lines) = (course.step(), course.state(), Vec::new());
    let mut shown = Entry::changed(model, course.changes());
    if step == 0 {
        shown = Entry::all(model);
        shown.retain(|entry| !entry.is_empty_mailbox(model, state));
    } else {
        lines.extend((course.ending() == Ending::Loop(step - 1)).then(|| "  loop".to_owned()));
        lines.extend(round_lines(model, &course.before(), course.round()));
    }
    let values = shown.into_iter().map(|entry| format!("{} = {}", entry.name(model), entry.value(model, state)));
    lines.extend(wrapped(&format!("step {step}"), values, "nothing changes"));
    for (_, moves) in withheld.iter().filter(|(at, _)| *at == step) {
        lines.extend(wrapped("  without", withheld_actions(model, moves).into_iter(), "nothing"));
    }
    lines
}

fn ending_lines(model: &Model, course: &impl Course) -> Vec<String> {
    match course.ending() {
        Ending::Open => Vec::new(),
        Ending::Loop(start) => vec![format!("  This is step {start} again, and the run repeats from there forever.")],
        Ending::Fault(round, fault) => {
            let fault = format!("  {:<10}{}", "fault", model.faults[fault].message);
            [round_lines(model, course.state(), &round), vec![fault]].concat()
        }
    }
}

pub fn withheld_actions(model: &Model, moves: &[MoveId]) -> Vec<String> {
    let environment = &model.agents[ENVIRONMENT];
    environment.describe_moves(moves).iter().map(|action| format!("{}.{action}", environment.name)).collect()
}

fn round_lines(model: &Model, before: &State, round: &Round) -> Vec<String> {
    let actions = round.picks.iter_enumerated().filter_map(|(agent, picked)| {
        Some(format!("{}.{}", model.agents[agent].name, model.describe_move(before, agent, (*picked)?)))
    });
    let mail = model.messages_in(before, round).into_iter().map(|sentence| format!("  {:<10}{sentence}", "  mail"));
    wrapped("  does", actions, "nothing").into_iter().chain(mail).collect()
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
    json!(Json { model, course: Recording::of(trace).course() })
}
