//! Every text that has a part in a project's rounds, or can keep it from compiling.
//!
//! No pattern here has `..`, so a new field does not compile until it is listed or set aside with a reason.

use crate::project::{Definition, Machine, Outcome, Project, Reaction, Resource, Setting, Transition, Variable};
use crate::source::Options;

pub struct Text<'p> {
    /// How a message names it.
    pub what: String,
    pub role: Role,
    pub content: &'p str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Rule,
    Count,
    /// A named condition or behaviour.
    Named,
    Trigger,
}

#[derive(Default)]
struct Texts<'p>(Vec<Text<'p>>);

/// The texts that belong to no machine, other than formulas.
pub fn outside_machines<'p>(project: &'p Project, options: &'p Options) -> Vec<Text<'p>> {
    let Project {
        types,
        messages,
        resources,
        // See `of_machine`.
        environment: _,
        templates: _,
        // The scope refuses these.
        floor: _,
        fairness: _,
        // The scope reads what the formula uses of these, and blanks the rest.
        properties: _,
        propositions: _,
        groups: _,
        // These are not compiled.
        lemmas: _,
        scenarios: _,
        configurations: _,
        // These are no expressions.
        version: _,
        name: _,
        description: _,
        timing: _,
        allow_deadlocks: _,
        unfair_scheduler: _,
        constants: _,
    } = project;
    // The scope reads one formula, and blanks the others and the probes.
    let Options { settings, formulas: _, probes: _, constants: _, without_properties: _ } = options;
    let mut texts = Texts::default();
    for Definition { name, text } in types.iter().chain(messages) {
        texts.add(&format!("\"{name}\""), Role::Rule, [text]);
    }
    for Resource { name, capacity, by_maximum: _ } in resources {
        texts.add(&format!("the capacity of \"{name}\""), Role::Rule, [capacity]);
    }
    for Setting { agent, action, guard } in settings {
        texts.add(&format!("the config-setting for {agent}.{action}"), Role::Rule, [agent, action, guard]);
    }
    texts.0
}

pub fn of_machine(machine: &Machine) -> Vec<Text<'_>> {
    let Machine {
        count,
        mailbox,
        variables,
        conditions,
        behaviours,
        transitions,
        reactions,
        weakly_fair,
        strongly_fair,
        // These marks change no verdict, even if they have a mistake.
        configurable: _,
        // These are no expressions.
        name: _,
        is_network: _,
        acquaintances: _,
        may_wait: _,
        states: _,
        notes: _,
    } = machine;
    let (owner, mut texts) = (name_of(machine), Texts::default());
    texts.add(&format!("the count of {owner}"), Role::Count, [count]);
    texts.add(&format!("the mailbox of {owner}"), Role::Rule, [mailbox]);
    for Variable { name, domain, per, initial, shown_to: _ } in variables {
        texts.add(&format!("the variable \"{name}\" of {owner}"), Role::Rule, [domain, per, initial]);
    }
    for Definition { name, text } in conditions.iter().chain(behaviours) {
        texts.add(&format!("\"{name}\" of {owner}"), Role::Named, [text]);
    }
    for Transition { from, action, parameters, guard, cost, outcomes, route: _, fork: _, colour: _ } in transitions {
        let what = format!("the transition \"{action}\" of {owner} from \"{from}\"");
        texts.add(&what, Role::Rule, [parameters, guard, cost]);
        for Outcome { condition, probability, effects, to: _, route: _ } in outcomes {
            texts.add(&what, Role::Rule, [condition, probability, effects]);
        }
    }
    for Reaction { on, condition, effects } in reactions {
        let what = format!("the reaction to \"{on}\"");
        texts.add(&what, Role::Trigger, [on]);
        texts.add(&what, Role::Rule, [condition, effects]);
    }
    texts.add(&format!("a fair action of {owner}"), Role::Rule, weakly_fair.iter().chain(strongly_fair));
    texts.0
}

pub fn name_of(machine: &Machine) -> &str {
    if machine.name.is_empty() { "the environment" } else { &machine.name }
}

impl<'p> Texts<'p> {
    fn add(&mut self, what: &str, role: Role, contents: impl IntoIterator<Item = &'p String>) {
        let written = contents.into_iter().filter(|content| !content.is_empty());
        self.0.extend(written.map(|content| Text { what: what.to_owned(), role, content }));
    }
}
