//! The changes that turn one project into another, for edits that the engine makes.

use cellwright_engine::project::{Element, Machine, MachineId, Project};

use super::change::{Change, Overview, Part, Traits};
use crate::studio::floor;

struct Difference<'p> {
    new: &'p Project,
    changes: Vec<Change>,
}

/// Elements are matched by position. Some of the changes may turn out idle.
pub fn between(old: &Project, new: &Project) -> Vec<Change> {
    let changes = vec![
        Change::Overview(Overview::of(new)),
        Change::Configurations(new.configurations.clone()),
        Change::Floor(floor::edit::Change::between(old, new)),
    ];
    let mut difference = Difference { new, changes };
    difference.of_lists(&old.constants, &new.constants, Element::Constant);
    difference.of_lists(&old.types, &new.types, Element::Type);
    difference.of_lists(&old.propositions, &new.propositions, Element::Proposition);
    difference.of_lists(&old.messages, &new.messages, Element::Message);
    difference.of_lists(&old.resources, &new.resources, Element::Resource);
    difference.of_lists(&old.lemmas, &new.lemmas, Element::Lemma);
    difference.of_lists(&old.scenarios, &new.scenarios, Element::Scenario);
    difference.of_lists(&old.groups, &new.groups, Element::Group);
    difference.of_lists(&old.fairness, &new.fairness, Element::Fairness);
    difference.of_lists(&old.properties, &new.properties, Element::Property);
    difference
        .of_lengths(old.templates.len(), new.templates.len(), |index| Element::Machine(MachineId::Template(index)));
    old.machines().zip(new.machines()).for_each(|((id, old), (_, new))| difference.of_machines(id, old, new));
    difference.changes
}

impl Difference<'_> {
    fn of_machines(&mut self, id: MachineId, old: &Machine, new: &Machine) {
        if id != MachineId::Environment && old.is_network != new.is_network {
            return self.put(Change::Replace, Element::Machine(id));
        }
        self.of_lists(&old.variables, &new.variables, |index| Element::Variable(id, index));
        self.of_lists(&old.states, &new.states, |index| Element::State(id, index));
        self.of_lists(&old.transitions, &new.transitions, |index| Element::Transition(id, index));
        self.of_lists(&old.reactions, &new.reactions, |index| Element::Reaction(id, index));
        self.of_lists(&old.conditions, &new.conditions, |index| Element::Condition(id, index));
        self.of_lists(&old.behaviours, &new.behaviours, |index| Element::Behaviour(id, index));
        self.of_lists(&old.notes, &new.notes, |index| Element::Note(id, index));
        self.changes.push(Change::Traits(id, Traits::of(new)));
    }

    fn of_lists<T: PartialEq>(&mut self, old: &[T], new: &[T], element: impl Fn(usize) -> Element) {
        let changed = old.iter().zip(new).enumerate().filter(|(_, (old, new))| old != new);
        changed.for_each(|(index, _)| self.put(Change::Replace, element(index)));
        self.of_lengths(old.len(), new.len(), element);
    }

    fn of_lengths(&mut self, old: usize, new: usize, element: impl Fn(usize) -> Element) {
        (old..new).for_each(|index| self.put(Change::Insert, element(index)));
        self.changes.extend((new..old).rev().map(|index| Change::Remove(element(index))));
    }

    fn put(&mut self, change: fn(Element, Part) -> Change, element: Element) {
        self.changes.extend(Part::at(self.new, element).map(|part| change(element, part)));
    }
}
