//! The meaning of projects, seen through the stepper and a naive search.

mod chances;
mod formulas;
mod mail;
mod mistakes;
mod networks;
mod resources;
mod rounds;
mod samples;
mod settings;
mod sizes;

use std::collections::BTreeSet;

use index_vec::index_vec;

use super::compile;
use crate::diagnostic::{Diagnostic, Place};
use crate::model::{Model, State, Timing, UpdateId};
use crate::project::{self, Audience, Definition, Machine, Outcome, Project, Reaction, Transition, Variable};
use crate::source::Options;
use crate::step::{InitialStates, Picks, Refusal, Round};

/// A project from short lines. The environment comes first, and a machine's first state is initial.
///
/// ```text
/// template Robot 2
/// var load | 0..3 | initial | per | owner or all
/// from > action | parameters | guard | to | condition | effects | to | …
/// on trigger | condition | effects
/// message name | fields
/// condition name | text, or behaviour name | text
/// knows Template, mailbox 2, network Name, runs state Name
/// ```
fn sketch(lines: &str) -> Project {
    let mut project = Project::default();
    for line in lines.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (word, rest) = line.split_once(' ').unwrap_or((line, ""));
        let parts: Vec<&str> = rest.split('|').map(str::trim).collect();
        let part = |index: usize| parts.get(index).copied().unwrap_or_default().to_owned();
        let definition = || Definition { name: part(0), text: part(1) };
        let machine = project.templates.last_mut().unwrap_or(&mut project.environment);
        match word {
            "interleaved" => project.timing = Timing::Interleaved,
            "may_wait" => machine.may_wait = true,
            "final" => machine.states.iter_mut().for_each(|state| state.is_final |= state.name == rest),
            "message" => project.messages.push(definition()),
            "condition" => machine.conditions.push(definition()),
            "behaviour" => machine.behaviours.push(definition()),
            "knows" => machine.acquaintances.push(part(0)),
            "mailbox" => machine.mailbox = part(0),
            "network" => project.templates.push(Machine { name: part(0), is_network: true, ..Machine::default() }),
            "runs" => {
                let (name, network) = rest.split_once(' ').unwrap();
                machine.states.iter_mut().find(|state| state.name == name).unwrap().runs = network.into();
            }
            "template" => {
                let (name, count) = rest.split_once(' ').unwrap_or((rest, ""));
                project.templates.push(Machine { name: name.into(), count: count.into(), ..Machine::default() });
            }
            "var" => {
                let shown_to = match part(4).as_str() {
                    "owner" => Audience::Owner,
                    "all" => Audience::All,
                    _ => Audience::Nobody,
                };
                machine.variables.push(Variable {
                    name: part(0),
                    domain: part(1),
                    initial: part(2),
                    per: part(3),
                    shown_to,
                });
            }
            "on" => project.environment.reactions.push(Reaction { on: part(0), condition: part(1), effects: part(2) }),
            from => {
                let outcome =
                    |at| Outcome { to: part(at), condition: part(at + 1), effects: part(at + 2), ..Outcome::default() };
                let outcomes = (3..parts.len()).step_by(3).map(outcome).collect();
                let action = part(0).replace("> ", "");
                draw(
                    machine,
                    Transition {
                        from: from.into(),
                        action,
                        parameters: part(1),
                        guard: part(2),
                        outcomes,
                        ..Transition::default()
                    },
                );
            }
        }
    }
    project
}

fn draw(machine: &mut Machine, transition: Transition) {
    for name in [&transition.from].into_iter().chain(transition.outcomes.iter().map(|outcome| &outcome.to)) {
        if machine.states.iter().all(|state| state.name != *name) {
            let initial = machine.states.is_empty();
            machine.states.push(project::State { name: name.clone(), initial, ..Default::default() });
        }
    }
    machine.transitions.push(transition);
}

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
