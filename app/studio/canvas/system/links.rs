//! Who sees, writes and reacts to what, read from the project's texts so that it needs no valid model.

use std::collections::BTreeSet;

use cellwright_engine::project::{Audience, Element, Machine, MachineId, Project, Variable};
use cellwright_engine::syntax::{self, Dialect, Effect, EffectKind, Kind, Node, Parser, Token};

use crate::studio::document::{Command, Part};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// Each agent's guards can read its own element.
    SeesOwn,
    Sees,
    /// Outcomes read a variable that is not shown.
    Senses,
    Writes,
    /// Between two templates, for one kind of message.
    Sends,
}

/// An action of one machine that another one's reaction or outcome depends on.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cue {
    pub listener: Element,
    pub actor: MachineId,
    pub action: String,
}

/// What a template has to do with each of the environment's variables, in their order.
pub fn relations(project: &Project, template: &Machine) -> Vec<(usize, Relation)> {
    let (mut read, mut written) = (BTreeSet::new(), BTreeSet::new());
    for outcome in template.transitions.iter().flat_map(|transition| &transition.outcomes) {
        read.extend(words(&outcome.condition));
        collect(&outcome.effects, &syntax::effects(&outcome.effects).unwrap_or_default(), &mut read, &mut written);
    }
    for text in template.behaviours.iter().map(|behaviour| &behaviour.text) {
        collect(text, &syntax::effects(text).unwrap_or_default(), &mut read, &mut written);
    }
    let mut relations = Vec::new();
    for (index, variable) in project.environment.variables.iter().enumerate() {
        let name = variable.name.as_str();
        let is_own = template.variables.iter().any(|own| own.name == name);
        let reading = sight(variable, template).or((read.contains(name) && !is_own).then_some(Relation::Senses));
        let writing = (written.contains(name) && !is_own).then_some(Relation::Writes);
        relations.extend(reading.into_iter().chain(writing).map(|relation| (index, relation)));
    }
    relations
}

pub fn cues(project: &Project) -> BTreeSet<Cue> {
    let mut cues = BTreeSet::new();
    let mut add = |listener, (agent, action): (&str, &str)| {
        let is_named = |(id, machine): &(MachineId, &Machine)| {
            machine.name == agent || (*id == MachineId::Environment && agent == "Environment")
        };
        // The agent may be given by a variable. Then it can be any machine that has the action.
        let named = project.machines().find(is_named).map(|(id, _)| id);
        let actors = project.machines().filter(|(id, machine)| {
            named.map_or_else(|| machine.transitions.iter().any(|t| t.action == action), |named| named == *id)
        });
        cues.extend(actors.map(|(actor, _)| Cue { listener, actor, action: action.to_owned() }));
    };
    for (id, machine) in project.machines() {
        for (index, reaction) in machine.reactions.iter().enumerate() {
            let trigger = syntax::trigger(&reaction.on).ok().map(|trigger| (trigger.agent.text, trigger.action.text));
            let all = trigger.into_iter().chain(done(&reaction.condition)).chain(done(&reaction.effects));
            all.for_each(|cue| add(Element::Reaction(id, index), cue));
        }
        for (index, transition) in machine.transitions.iter().enumerate() {
            let texts = transition.outcomes.iter().flat_map(|outcome| [&outcome.condition, &outcome.effects]);
            texts.flat_map(|text| done(text)).for_each(|cue| add(Element::Transition(id, index), cue));
        }
    }
    cues
}

/// The sender, the message by its position, and the receiver. A sub-network stands for whoever runs it.
pub fn mail(project: &Project) -> Vec<(MachineId, usize, MachineId)> {
    let after =
        |verb| Vec::from_iter(project.machines().map(|(id, machine)| (id, machine, names_after(verb, machine))));
    let (senders, receivers, mut links) = (after("send"), after("receive"), Vec::new());
    for (index, message) in project.messages.iter().enumerate() {
        let mentions = |(.., names): &&(_, _, BTreeSet<&str>)| names.contains(message.name.as_str());
        for (from, sender, _) in senders.iter().filter(mentions) {
            let is_known = |to: &Machine| sender.is_network || to.is_network || sender.acquaintances.contains(&to.name);
            let known = receivers.iter().filter(mentions).filter(|(_, receiver, _)| is_known(receiver));
            links.extend(known.map(|(to, ..)| (*from, index, *to)));
        }
    }
    links
}

fn names_after<'m>(verb: &str, machine: &'m Machine) -> BTreeSet<&'m str> {
    let of_arrows = machine.transitions.iter().flat_map(|transition| {
        transition.outcomes.iter().flat_map(|outcome| [&outcome.condition, &outcome.effects]).chain([&transition.guard])
    });
    let texts = of_arrows.chain(machine.conditions.iter().chain(&machine.behaviours).map(|named| &named.text));
    let pairs = texts.flat_map(|text| words(text).zip(words(text).skip(1)));
    pairs.filter(|(word, _)| *word == verb).map(|(_, name)| name).collect()
}

/// Hides a variable from one template, shows it to another, or both.
pub fn relinked(project: &Project, index: usize, from: Option<usize>, to: Option<usize>) -> Option<Command> {
    let mut variable = project.environment.variables.get(index)?.clone();
    if let Some(from) = from {
        let others = viewers(project, &variable, |template, sees| sees && template != from);
        variable.shown_to = if others.is_empty() { Audience::Nobody } else { Audience::Templates(others) };
    }
    if let Some(to) = to {
        variable.shown_to = match variable.shown_to {
            Audience::Nobody if is_per(&variable, project.templates.get(to)?) => Audience::Owner,
            Audience::All => Audience::All,
            _ => Audience::Templates(viewers(project, &variable, |template, sees| sees || template == to)),
        };
    }
    Some(Command::Set(Element::Variable(MachineId::Environment, index), Part::Variable(variable)))
}

pub fn sight(variable: &Variable, template: &Machine) -> Option<Relation> {
    match &variable.shown_to {
        Audience::Nobody => None,
        Audience::Owner => is_per(variable, template).then_some(Relation::SeesOwn),
        Audience::All => Some(Relation::Sees),
        Audience::Templates(names) => names.contains(&template.name).then_some(Relation::Sees),
    }
}

/// The names of the templates that are kept, given their number and whether they see the variable now.
fn viewers(project: &Project, variable: &Variable, keep: impl Fn(usize, bool) -> bool) -> Vec<String> {
    let kept = project
        .templates
        .iter()
        .enumerate()
        .filter(|(index, template)| keep(*index, sight(variable, template).is_some()));
    kept.map(|(_, template)| template.name.clone()).collect()
}

fn is_per(variable: &Variable, template: &Machine) -> bool {
    variable.per.split_whitespace().last() == Some(&template.name)
}

fn collect<'t>(text: &'t str, effects: &[Effect<'t>], read: &mut BTreeSet<&'t str>, written: &mut BTreeSet<&'t str>) {
    for effect in effects {
        let (value, bodies) = match &effect.kind {
            EffectKind::Assign { target, value, .. } => {
                written.extend(assigned(target));
                (Some(value), [&[][..], &[]])
            }
            EffectKind::ForEach { filter, body, .. } => (filter.as_ref(), [&body[..], &[]]),
            EffectKind::If { condition, then, otherwise } => (Some(condition), [&then[..], &otherwise[..]]),
            EffectKind::Send { .. } => {
                read.extend(words(&text[effect.span.clone()]));
                continue;
            }
            EffectKind::Behaviour(_) => continue,
        };
        read.extend(value.into_iter().flat_map(|node| words(&text[node.span.clone()])));
        bodies.into_iter().for_each(|body| collect(text, body, read, written));
    }
}

fn assigned<'t>(target: &Node<'t>) -> Option<&'t str> {
    match &target.kind {
        Kind::Index(array, _) => assigned(array),
        Kind::Member(_, name) => Some(name.text),
        _ => target.as_name(),
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut parser = Parser::new(text, Dialect::Project);
    std::iter::from_fn(move || (!parser.at(Token::End)).then(|| parser.advance().text))
}

/// The agent and the action of each `does(…)`.
fn done(text: &str) -> Vec<(&str, &str)> {
    let (mut words, mut found) = (words(text), Vec::new());
    while words.any(|word| word == "does") {
        let (agent, mut depth) = (words.nth(1), 0);
        words.find(|word| {
            depth += i32::from(*word == "[") - i32::from(*word == "]");
            depth == 0 && *word == "."
        });
        found.extend(agent.zip(words.next()));
    }
    found
}
