//! A run as a table: who does what in each round, and what that changes.

use cellwright_engine::check::Run;
use cellwright_engine::model::{Model, State};
use cellwright_engine::step::{Ending, Entry, Round};

use super::escape;
use super::html::joined;
use crate::describe::traces::withheld_actions;

/// Of a longer run, the middle is left out.
const MOST_STEPS: usize = 400;

pub fn table(model: &Model, run: &Run) -> String {
    let (trace, last) = (&run.trace, run.trace.rounds.len());
    let skipped = MOST_STEPS / 2..(last + 1).saturating_sub(MOST_STEPS / 2);
    let steps = joined(0..=last, |step| match skipped.contains(&step) {
        false => step_rows(model, run, step),
        true if step == skipped.start => note(&format!("Steps {step} to {} are left out.", skipped.end - 1)),
        true => String::new(),
    });
    let ending = match &trace.ending {
        Ending::Open => String::new(),
        Ending::Loop(start) => note(&format!("This is step {start} again, and the run repeats from there forever.")),
        Ending::Fault(round, fault) => {
            row("", "fault", actions(model, trace.last_state(), round), [model.faults[*fault].message.clone()])
        }
    };
    format!(
        "<table class=\"steps\">\n<thead><tr><th>Step</th><th>Who does what</th><th>What changes</th></tr></thead>\n{steps}{ending}</table>\n"
    )
}

fn step_rows(model: &Model, run: &Run, step: usize) -> String {
    let (trace, state) = (&run.trace, &run.trace.states[step]);
    let own = match step.checked_sub(1).map(|before| (&trace.states[before], &trace.rounds[before])) {
        None => {
            let entries = Entry::all(model).into_iter().filter(|entry| !entry.is_empty_mailbox(model, state));
            row(
                "",
                "0",
                ["start".to_owned()],
                entries.map(|entry| format!("{} = {}", entry.name(model), entry.value(model, state))),
            )
        }
        Some((before, round)) => {
            let changed = Entry::of(model, state.indices().filter(|variable| before[*variable] != state[*variable]));
            let change = |entry: Entry| {
                format!("{}: {} → {}", entry.name(model), entry.value(model, before), entry.value(model, state))
            };
            let class = if matches!(trace.ending, Ending::Loop(start) if start < step) { "loop" } else { "" };
            row(class, &step.to_string(), actions(model, before, round), changed.into_iter().map(change))
        }
    };
    let withheld = joined(run.withheld.iter().filter(|(at, _)| *at == step), |(_, moves)| {
        note(&format!("The environment withholds {}.", withheld_actions(model, moves).join(", ")))
    });
    own + &withheld + &if trace.ending == Ending::Loop(step) { note("The loop begins here.") } else { String::new() }
}

fn actions(model: &Model, before: &State, round: &Round) -> Vec<String> {
    let picks = round.picks.iter_enumerated().filter_map(|(agent, pick)| Some((agent, (*pick)?)));
    let acting = picks.filter(|(agent, _)| model.agents[*agent].moves.len() > 1);
    let actions = acting
        .map(|(agent, pick)| format!("{}: {}", model.agents[agent].name, model.describe_move(before, agent, pick)));
    actions.chain(model.messages_in(before, round)).collect()
}

fn row(
    class: &str,
    step: &str,
    actions: impl IntoIterator<Item = String>,
    changes: impl IntoIterator<Item = String>,
) -> String {
    let item = |text: String| format!("<span>{}</span> ", escape(&text));
    format!(
        "<tr class=\"{class}\"><th>{step}</th><td>{}</td><td>{}</td></tr>\n",
        joined(actions, item),
        joined(changes, item)
    )
}

fn note(text: &str) -> String {
    format!("<tr><td colspan=\"3\" class=\"note\">{}</td></tr>\n", escape(text))
}
