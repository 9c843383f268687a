//! Copying and pasting. What is copied is the text of a small project, whose environment holds the
//! parts of machines, so it can go to another window or to a text editor.

use std::collections::{BTreeSet, HashMap, HashSet};

use cellwright_engine::project::{Audience, Element, Machine, MachineId, Point, Project, State};
use egui::{Rect, Vec2, vec2};

use super::arrows::{offset, saved};
use crate::studio::document::Document;

/// How far a copy lies from its original.
const STAGGER: Vec2 = vec2(40.0, 60.0);

/// A project with something added, and the elements that are new.
pub struct Pasted {
    pub project: Project,
    pub added: BTreeSet<Element>,
}

pub fn copy(document: &Document, selection: &BTreeSet<Element>) -> Project {
    let mut clip = copy_shared(document, selection);
    for (id, _) in document.project().machines() {
        let mut parts = copy_parts(document, id, selection);
        let (taken, own) = (extent(&clip.environment), extent(&parts));
        if taken.is_finite() && own.is_finite() {
            shift(&mut parts, taken.right_top() - own.left_top() + vec2(200.0, 0.0));
        }
        merge(id, &mut clip.environment, parts, &mut BTreeSet::new());
    }
    clip
}

/// The parts of machines go into `target`, around the point if there is one.
pub fn paste(document: &Document, mut clip: Project, target: MachineId, around: Option<Point>) -> Pasted {
    let mut pasted = Pasted { project: document.project().clone(), added: BTreeSet::new() };
    pasted.add_parts(document, target, std::mem::take(&mut clip.environment), around);
    pasted.add_shared(clip);
    pasted
}

/// Each part is copied within its own machine.
pub fn duplicate(document: &Document, selection: &BTreeSet<Element>) -> Pasted {
    let mut pasted = Pasted { project: document.project().clone(), added: BTreeSet::new() };
    for (id, _) in document.project().machines() {
        pasted.add_parts(document, id, copy_parts(document, id, selection), None);
    }
    pasted.add_shared(copy_shared(document, selection));
    pasted
}

impl Pasted {
    fn add_parts(&mut self, document: &Document, id: MachineId, mut parts: Machine, around: Option<Point>) {
        let Some(machine) = self.project.machine_mut(id).filter(|_| parts != Machine::default()) else { return };
        *machine = placed(document, id);
        add_missing_ends(machine, &mut parts);
        for (index, state) in parts.states.iter_mut().enumerate() {
            state.at.get_or_insert(Point(index as f32 * 200.0, 0.0));
        }
        if let Some(around) = around.filter(|_| extent(&parts).is_finite()) {
            let centre = extent(&parts).center();
            shift(&mut parts, offset(around) - centre.to_vec2());
        }
        let spot = |at: Point| (at.0 as i64, at.1 as i64);
        let taken: HashSet<_> = points(machine).map(spot).collect();
        // Far from the origin a shift can be lost to rounding, so the tries are counted.
        for _ in 0..taken.len() {
            if !points(&parts).any(|at| taken.contains(&spot(at))) {
                break;
            }
            shift(&mut parts, STAGGER);
        }
        if id != MachineId::Environment {
            parts.variables.iter_mut().for_each(|variable| variable.shown_to = Audience::Nobody);
        }
        let reactions = std::mem::take(&mut parts.reactions);
        merge(id, machine, parts, &mut self.added);
        let element = |index| Element::Reaction(MachineId::Environment, index);
        append(&mut self.project.environment.reactions, reactions, element, &mut self.added);
    }

    fn add_shared(&mut self, clip: Project) {
        let (project, added) = (&mut self.project, &mut self.added);
        append_named(&mut project.constants, clip.constants, |item| &mut item.name, Element::Constant, added);
        append_named(&mut project.types, clip.types, |item| &mut item.name, Element::Type, added);
        append_named(&mut project.propositions, clip.propositions, |item| &mut item.name, Element::Proposition, added);
        append_named(&mut project.messages, clip.messages, |item| &mut item.name, Element::Message, added);
        append_named(&mut project.resources, clip.resources, |item| &mut item.name, Element::Resource, added);
        append_named(&mut project.lemmas, clip.lemmas, |item| &mut item.name, Element::Lemma, added);
        append_named(&mut project.scenarios, clip.scenarios, |item| &mut item.name, Element::Scenario, added);
        append_named(&mut project.groups, clip.groups, |item| &mut item.name, Element::Group, added);
        append_named(&mut project.properties, clip.properties, |item| &mut item.name, Element::Property, added);
        let template = |index| Element::Machine(MachineId::Template(index));
        append_named(&mut project.templates, clip.templates, |item| &mut item.name, template, added);
        append(&mut project.fairness, clip.fairness, Element::Fairness, added);
    }
}

/// What belongs to the project as a whole, templates included.
fn copy_shared(document: &Document, selection: &BTreeSet<Element>) -> Project {
    let project = document.project();
    let templates =
        (0..project.templates.len()).map(MachineId::Template).filter(|id| selection.contains(&Element::Machine(*id)));
    Project {
        constants: chosen(&project.constants, selection, Element::Constant),
        types: chosen(&project.types, selection, Element::Type),
        templates: templates.map(|id| placed(document, id)).collect(),
        propositions: chosen(&project.propositions, selection, Element::Proposition),
        messages: chosen(&project.messages, selection, Element::Message),
        resources: chosen(&project.resources, selection, Element::Resource),
        lemmas: chosen(&project.lemmas, selection, Element::Lemma),
        scenarios: chosen(&project.scenarios, selection, Element::Scenario),
        groups: chosen(&project.groups, selection, Element::Group),
        fairness: chosen(&project.fairness, selection, Element::Fairness),
        properties: chosen(&project.properties, selection, Element::Property),
        ..Project::default()
    }
}

/// The arrows between selected states come along.
fn copy_parts(document: &Document, id: MachineId, selection: &BTreeSet<Element>) -> Machine {
    let machine = placed(document, id);
    if selection.contains(&Element::Machine(id)) {
        return if id == MachineId::Environment {
            Machine { name: String::new(), ..machine }
        } else {
            Machine::default()
        };
    }
    let states = chosen(&machine.states, selection, |index| Element::State(id, index));
    let names: HashSet<&String> = states.iter().map(|state| &state.name).collect();
    let transitions = machine.transitions.iter().enumerate().filter(|(index, transition)| {
        let is_inside =
            names.contains(&transition.from) && transition.outcomes.iter().all(|outcome| names.contains(&outcome.to));
        is_inside || selection.contains(&Element::Transition(id, *index))
    });
    let transitions: Vec<_> = transitions.map(|(_, transition)| transition.clone()).collect();
    let marked =
        |list: &[String]| list.iter().filter(|name| transitions.iter().any(|t| t.action == **name)).cloned().collect();
    Machine {
        variables: chosen(&machine.variables, selection, |index| Element::Variable(id, index)),
        conditions: chosen(&machine.conditions, selection, |index| Element::Condition(id, index)),
        behaviours: chosen(&machine.behaviours, selection, |index| Element::Behaviour(id, index)),
        reactions: chosen(&machine.reactions, selection, |index| Element::Reaction(id, index)),
        notes: chosen(&machine.notes, selection, |index| Element::Note(id, index)),
        configurable: marked(&machine.configurable),
        weakly_fair: marked(&machine.weakly_fair),
        strongly_fair: marked(&machine.strongly_fair),
        states,
        transitions,
        ..Machine::default()
    }
}

/// An arrow that was copied without its state joins the state of that name, or gets a new one.
fn add_missing_ends(machine: &Machine, parts: &mut Machine) {
    let mut known: HashSet<String> =
        machine.states.iter().chain(&parts.states).map(|state| state.name.clone()).collect();
    let ends = parts
        .transitions
        .iter()
        .flat_map(|t| [&t.from].into_iter().chain(t.outcomes.iter().map(|outcome| &outcome.to)));
    let missing = ends.filter(|name| known.insert((*name).clone()));
    parts.states.extend(missing.map(|name| State { name: name.clone(), ..State::default() }));
}

/// A machine that has an initial state gets no second one, and its actions keep their marks.
fn merge(id: MachineId, machine: &mut Machine, mut parts: Machine, added: &mut BTreeSet<Element>) {
    let has_initial = machine.states.iter().any(|state| state.initial);
    parts.states.iter_mut().for_each(|state| state.initial &= !has_initial);
    let renamed = append_named(
        &mut machine.states,
        parts.states,
        |state| &mut state.name,
        |index| Element::State(id, index),
        added,
    );
    for transition in &mut parts.transitions {
        for end in transition.outcomes.iter_mut().map(|outcome| &mut outcome.to).chain([&mut transition.from]) {
            renamed.get(end).into_iter().for_each(|name| end.clone_from(name));
        }
    }
    let is_new = |action: &String| machine.transitions.iter().all(|transition| transition.action != *action);
    machine.configurable.extend(parts.configurable.into_iter().filter(is_new));
    machine.weakly_fair.extend(parts.weakly_fair.into_iter().filter(is_new));
    machine.strongly_fair.extend(parts.strongly_fair.into_iter().filter(is_new));
    append(&mut machine.transitions, parts.transitions, |index| Element::Transition(id, index), added);
    append_named(
        &mut machine.conditions,
        parts.conditions,
        |item| &mut item.name,
        |index| Element::Condition(id, index),
        added,
    );
    append_named(
        &mut machine.behaviours,
        parts.behaviours,
        |item| &mut item.name,
        |index| Element::Behaviour(id, index),
        added,
    );
    append(&mut machine.notes, parts.notes, |index| Element::Note(id, index), added);
    append(&mut machine.reactions, parts.reactions, |index| Element::Reaction(id, index), added);
    append_named(
        &mut machine.variables,
        parts.variables,
        |item| &mut item.name,
        |index| Element::Variable(id, index),
        added,
    );
}

fn chosen<T: Clone>(list: &[T], selection: &BTreeSet<Element>, element: impl Fn(usize) -> Element) -> Vec<T> {
    list.iter()
        .enumerate()
        .filter(|(index, _)| selection.contains(&element(*index)))
        .map(|(_, item)| item.clone())
        .collect()
}

fn append<T>(list: &mut Vec<T>, new: Vec<T>, element: impl Fn(usize) -> Element, added: &mut BTreeSet<Element>) {
    added.extend((list.len()..list.len() + new.len()).map(element));
    list.extend(new);
}

/// A name that is taken gets a number. Returns the new name for each old one.
fn append_named<T>(
    list: &mut Vec<T>,
    mut new: Vec<T>,
    name: fn(&mut T) -> &mut String,
    element: impl Fn(usize) -> Element,
    added: &mut BTreeSet<Element>,
) -> HashMap<String, String> {
    let mut used: HashSet<String> = list.iter_mut().map(|item| name(item).clone()).collect();
    let mut renamed = HashMap::new();
    for name in new.iter_mut().map(name) {
        let (old, mut number) = (name.clone(), 1);
        while !used.insert(name.clone()) {
            number += 1;
            *name = format!("{old}_{number}");
        }
        renamed.entry(old).or_insert_with(|| name.clone());
    }
    append(list, new, element, added);
    renamed
}

/// A machine with every state's position written in.
fn placed(document: &Document, id: MachineId) -> Machine {
    let mut machine = document.project().machine(id).cloned().unwrap_or_default();
    machine.states.iter_mut().enumerate().for_each(|(index, state)| state.at = Some(document.position(id, index)));
    machine
}

fn points(machine: &Machine) -> impl Iterator<Item = Point> {
    machine.states.iter().filter_map(|state| state.at).chain(machine.notes.iter().map(|note| note.at))
}

fn extent(machine: &Machine) -> Rect {
    Rect::from_points(&points(machine).map(|at| offset(at).to_pos2()).collect::<Vec<_>>())
}

fn shift(machine: &mut Machine, by: Vec2) {
    let states = machine.states.iter_mut().filter_map(|state| state.at.as_mut());
    states.chain(machine.notes.iter_mut().map(|note| &mut note.at)).for_each(|at| *at = saved(offset(*at) + by));
}
