//! The meaning of projects, seen through the stepper and a naive search.

mod any_size;
mod chances;
mod formulas;
mod mail;
mod mistakes;
mod networks;
mod protocols;
mod resources;
mod rounds;
mod samples;
mod settings;
mod sizes;

use std::collections::BTreeSet;

use index_vec::index_vec;

use super::compile;
use super::sketch::sketch;
use crate::diagnostic::{Diagnostic, Place};
use crate::model::{Model, State, Timing, UpdateId};
use crate::project::{self, Outcome, Project};
use crate::source::Options;
use crate::step::{InitialStates, Picks, Refusal, Round};

fn model_of(lines: &str) -> Model {
    compile(&sketch(lines), &Options::default()).unwrap()
}

/// The diagnostic, after the text that it points at in the saved file.
fn pointed(project: &Project, diagnostic: &Diagnostic) -> String {
    let text = project::write(project, None);
    match (&diagnostic.place, project::locate(&text, &diagnostic.place)) {
        (Place::Field(_, _, span), Some(start)) => format!("[{}] {diagnostic}", &text[start..start + span.len()]),
        _ => diagnostic.to_string(),
    }
}

#[derive(Debug, Default, PartialEq)]
struct Reachable {
    states: BTreeSet<State>,
    steps: BTreeSet<(State, State)>,
    faults: BTreeSet<String>,
}

fn explore(model: &Model) -> Reachable {
    let (mut search, mut pending, mut found) = (InitialStates::new(model), Vec::new(), Reachable::default());
    while !search.is_finished() {
        pending.extend(search.advance(|| false));
    }
    while let Some(state) = pending.pop() {
        if !found.states.insert(state.clone()) {
            continue;
        }
        for round in rounds(model, &state) {
            match model.successor(&state, &round) {
                Ok(next) => {
                    found.steps.insert((state.clone(), next.clone()));
                    pending.push(next);
                }
                Err(Refusal::Fault(fault)) => drop(found.faults.insert(model.faults[fault].message.clone())),
                Err(other) => panic!("{other:?} in {state:?}"),
            }
        }
    }
    found
}

fn rounds(model: &Model, state: &State) -> Vec<Round> {
    let fired = index_vec![None; model.updates.len()];
    let mut rounds: Vec<Round> =
        picks(model, state).into_iter().map(|picks| Round { picks, fired: fired.clone() }).collect();
    for update in (0..model.updates.len()).map(UpdateId::new) {
        for mut round in std::mem::take(&mut rounds) {
            let ready = model.ready_rules(update, state, &round);
            rounds.extend(ready.is_empty().then(|| round.clone()));
            for rule in ready {
                round.fired[update] = Some(rule);
                rounds.push(round.clone());
            }
        }
    }
    rounds
}

fn picks(model: &Model, state: &State) -> Vec<Picks> {
    let idle: Picks = index_vec![None; model.agents.len()];
    let with = |picks: &Picks, agent| {
        Vec::from_iter(model.legal_moves(agent, state).into_iter().map(|picked| {
            let mut picks = picks.clone();
            picks[agent] = Some(picked);
            picks
        }))
    };
    let agents = model.agents.indices();
    match model.timing {
        Timing::Synchronous => {
            agents.fold(vec![idle], |all, agent| all.iter().flat_map(|picks| with(picks, agent)).collect())
        }
        Timing::Interleaved => {
            let single: Vec<Picks> = agents.flat_map(|agent| with(&idle, agent)).collect();
            if single.is_empty() { vec![idle] } else { single }
        }
    }
}
