//! How the elements of a project are named and pictured.

use cellwright_engine::diagnostic::Place;
use cellwright_engine::project::{Element, Machine, MachineId, Project};
use egui_phosphor::regular as icon;

use super::floor::parts;

pub fn kind(element: Element) -> &'static str {
    appearance(element).0
}

pub fn icon(element: Element) -> &'static str {
    appearance(element).1
}

fn appearance(element: Element) -> (&'static str, &'static str) {
    match element {
        Element::Constant(_) => ("Constant", icon::HASH),
        Element::Type(_) => ("Type", icon::BRACKETS_CURLY),
        Element::Message(_) => ("Message", icon::ENVELOPE_SIMPLE),
        Element::Resource(_) => ("Resource", icon::BATTERY_MEDIUM),
        Element::Condition(..) => ("Condition", icon::DIAMOND),
        Element::Behaviour(..) => ("Behaviour", icon::FUNCTION),
        Element::Lemma(_) => ("Lemma", icon::STAIRS),
        Element::Scenario(_) => ("Scenario", icon::FILM_STRIP),
        Element::Floor(part) => parts::appearance(part),
        Element::Machine(MachineId::Environment) => ("Environment", icon::GLOBE_SIMPLE),
        Element::Machine(_) => ("Template", icon::ROBOT),
        Element::Variable(..) => ("Variable", icon::CUBE),
        Element::State(..) => ("State", icon::CIRCLE),
        Element::Transition(..) | Element::Outcome(..) => ("Transition", icon::ARROW_RIGHT),
        Element::Reaction(..) => ("Reaction", icon::LIGHTNING),
        Element::Note(..) => ("Note", icon::NOTE),
        Element::Proposition(_) => ("Proposition", icon::TAG),
        Element::Group(_) => ("Group", icon::USERS),
        Element::Fairness(_) => ("Fairness condition", icon::SCALES),
        Element::Property(_) => ("Property", icon::SHIELD_CHECK),
    }
}

/// The kind and the icon of an element of this project, where a template may be a sub-network.
pub fn look(project: &Project, element: Element) -> (&'static str, &'static str) {
    match element {
        Element::Machine(id) if project.machine(id).is_some_and(|machine| machine.is_network) => {
            ("Sub-network", icon::FLOW_ARROW)
        }
        _ => appearance(element),
    }
}

/// The sub-network that a state runs.
pub fn network_of(project: &Project, element: Element) -> Option<MachineId> {
    let Element::State(id, index) = element else { return None };
    let name = &project.machine(id)?.states.get(index)?.runs;
    project.machines().find(|(_, machine)| machine.is_network && machine.name == *name).map(|(id, _)| id)
}

pub fn machine_name(id: MachineId, machine: &Machine) -> &str {
    if machine.name.is_empty() { kind(Element::Machine(id)) } else { &machine.name }
}

/// Nothing if the project has no such element.
pub fn name(project: &Project, element: Element) -> Option<&str> {
    Some(match whole(element) {
        Element::Constant(index) => &project.constants.get(index)?.name,
        Element::Type(index) => &project.types.get(index)?.name,
        Element::Machine(id) => machine_name(id, project.machine(id)?),
        Element::Variable(id, index) => &project.machine(id)?.variables.get(index)?.name,
        Element::State(id, index) => &project.machine(id)?.states.get(index)?.name,
        Element::Transition(id, index) | Element::Outcome(id, index, _) => {
            &project.machine(id)?.transitions.get(index)?.action
        }
        Element::Reaction(id, index) => &project.machine(id)?.reactions.get(index)?.on,
        Element::Note(id, index) => project.machine(id)?.notes.get(index)?.text.lines().next().unwrap_or_default(),
        Element::Proposition(index) => &project.propositions.get(index)?.name,
        Element::Group(index) => &project.groups.get(index)?.name,
        Element::Message(index) => &project.messages.get(index)?.name,
        Element::Resource(index) => &project.resources.get(index)?.name,
        Element::Lemma(index) => &project.lemmas.get(index)?.name,
        Element::Scenario(index) => &project.scenarios.get(index)?.name,
        Element::Condition(id, index) => &project.machine(id)?.conditions.get(index)?.name,
        Element::Behaviour(id, index) => &project.machine(id)?.behaviours.get(index)?.name,
        Element::Floor(part) => parts::name(project.floor.as_ref()?, part)?,
        Element::Fairness(index) => project.fairness.get(index)?,
        Element::Property(index) => &project.properties.get(index)?.name,
    })
}

pub fn machine_of(element: Element) -> Option<MachineId> {
    match element {
        Element::Machine(id)
        | Element::Variable(id, _)
        | Element::Condition(id, _)
        | Element::Behaviour(id, _)
        | Element::State(id, _)
        | Element::Transition(id, _)
        | Element::Outcome(id, ..)
        | Element::Reaction(id, _)
        | Element::Note(id, _) => Some(id),
        _ => None,
    }
}

/// The element to select for a place.
pub fn at(place: &Place) -> Option<Element> {
    match place {
        Place::Element(element) | Place::Field(element, ..) => Some(whole(*element)),
        _ => None,
    }
}

/// An outcome is selected as its transition.
fn whole(element: Element) -> Element {
    match element {
        Element::Outcome(id, transition, _) => Element::Transition(id, transition),
        other => other,
    }
}

/// A machine's states, transitions and notes.
pub fn drawn(id: MachineId, machine: &Machine) -> impl Iterator<Item = Element> {
    let states = (0..machine.states.len()).map(move |index| Element::State(id, index));
    let transitions = (0..machine.transitions.len()).map(move |index| Element::Transition(id, index));
    states.chain(transitions).chain((0..machine.notes.len()).map(move |index| Element::Note(id, index)))
}

/// Every element that can be selected.
pub fn all(project: &Project) -> impl Iterator<Item = Element> {
    let of_machines = project.machines().flat_map(|(id, machine)| {
        let variables = (0..machine.variables.len()).map(move |index| Element::Variable(id, index));
        let reactions = (0..machine.reactions.len()).map(move |index| Element::Reaction(id, index));
        let conditions = (0..machine.conditions.len()).map(move |index| Element::Condition(id, index));
        let behaviours = (0..machine.behaviours.len()).map(move |index| Element::Behaviour(id, index));
        [Element::Machine(id)]
            .into_iter()
            .chain(variables)
            .chain(conditions)
            .chain(behaviours)
            .chain(drawn(id, machine))
            .chain(reactions)
    });
    of_machines
        .chain((0..project.properties.len()).map(Element::Property))
        .chain((0..project.constants.len()).map(Element::Constant))
        .chain((0..project.types.len()).map(Element::Type))
        .chain((0..project.propositions.len()).map(Element::Proposition))
        .chain((0..project.groups.len()).map(Element::Group))
        .chain((0..project.fairness.len()).map(Element::Fairness))
        .chain((0..project.messages.len()).map(Element::Message))
        .chain((0..project.resources.len()).map(Element::Resource))
        .chain((0..project.lemmas.len()).map(Element::Lemma))
        .chain((0..project.scenarios.len()).map(Element::Scenario))
        .chain(project.floor.iter().flat_map(parts::named).map(Element::Floor))
}
