//! Small projects for tests.

use crate::project::{
    Audience, Constant, Definition, Machine, Outcome, Project, Reaction, State, Timing, Transition, Variable,
};

/// A project from short lines. The environment comes first, and a machine's first state is initial.
///
/// ```text
/// interleaved, unfair, constant N 2, environment World
/// template Robot 2
/// var load | 0..3 | initial | per | owner or all
/// from > action | parameters | guard | to @ probability | condition | effects | to | …
/// cost energy: 1, for the transition before it
/// on trigger | condition | effects
/// message name | fields
/// condition name | text, or behaviour name | text
/// may_wait, final state, knows Template, mailbox 2, network Name, runs state Name
/// ```
pub(crate) fn sketch(lines: &str) -> Project {
    let mut project = Project::default();
    for line in lines.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (word, rest) = line.split_once(' ').unwrap_or((line, ""));
        let parts: Vec<&str> = rest.split('|').map(str::trim).collect();
        let part = |index: usize| parts.get(index).copied().unwrap_or_default().to_owned();
        let definition = || Definition { name: part(0), text: part(1) };
        let machine = project.templates.last_mut().unwrap_or(&mut project.environment);
        match word {
            "interleaved" => project.timing = Timing::Interleaved,
            "unfair" => project.unfair_scheduler = true,
            "environment" => project.environment.name = part(0),
            "constant" => {
                let (name, value) = rest.split_once(' ').unwrap();
                project.constants.push(Constant { name: name.into(), value: value.parse().unwrap() });
            }
            "cost" => machine.transitions.last_mut().unwrap().cost = part(0),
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
                let outcome = |at: usize| {
                    let (to, probability) = parts[at].split_once('@').unwrap_or((parts[at], ""));
                    let (to, probability) = (to.trim().into(), probability.trim().into());
                    Outcome { to, probability, condition: part(at + 1), effects: part(at + 2), ..Outcome::default() }
                };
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
            machine.states.push(State { name: name.clone(), initial, ..Default::default() });
        }
    }
    machine.transitions.push(transition);
}
