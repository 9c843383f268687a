//! The changes that turn one project into another, for edits that the engine makes.

use cellwright_engine::project::{Element, Machine, MachineId, Project};

use super::change::{Change, Overview, Part, Traits};
use crate::studio::floor;

/// Elements are matched by position. Those that are equal give changes that turn out idle.
pub fn between(old: &Project, new: &Project) -> Vec<Change> {
    let mut changes = vec![Change::Overview(Overview::of(new)), Change::Configurations(new.configurations.clone())];
    changes.push(Change::Floor(floor::edit::Change::between(old, new)));
    let mut compare = |element: &dyn Fn(usize) -> Element, old_length: usize, new_length: usize| {
        for index in 0..new_length {
            let (element, Some(part)) = (element(index), Part::at(new, element(index))) else { continue };
            match element {
                _ if index >= old_length => changes.push(Change::Insert(element, part)),
                Element::Machine(_) => {}
                _ => changes.push(Change::Replace(element, part)),
            }
        }
        changes.extend((new_length..old_length).rev().map(|index| Change::Remove(element(index))));
    };
    compare(&Element::Constant, old.constants.len(), new.constants.len());
    compare(&Element::Type, old.types.len(), new.types.len());
    compare(&Element::Proposition, old.propositions.len(), new.propositions.len());
    compare(&Element::Message, old.messages.len(), new.messages.len());
    compare(&Element::Resource, old.resources.len(), new.resources.len());
    compare(&Element::Lemma, old.lemmas.len(), new.lemmas.len());
    compare(&Element::Scenario, old.scenarios.len(), new.scenarios.len());
    compare(&Element::Group, old.groups.len(), new.groups.len());
    compare(&Element::Fairness, old.fairness.len(), new.fairness.len());
    compare(&Element::Property, old.properties.len(), new.properties.len());
    compare(&|index| Element::Machine(MachineId::Template(index)), old.templates.len(), new.templates.len());
    let pairs = old.machines().zip(new.machines()).map(|((id, old), (_, new))| (id, old, new));
    let (kept, converted): (Vec<(MachineId, &Machine, &Machine)>, Vec<_>) =
        pairs.partition(|(id, old, new)| *id == MachineId::Environment || old.is_network == new.is_network);
    for &(id, old, new) in &kept {
        compare(&|index| Element::Variable(id, index), old.variables.len(), new.variables.len());
        compare(&|index| Element::State(id, index), old.states.len(), new.states.len());
        compare(&|index| Element::Transition(id, index), old.transitions.len(), new.transitions.len());
        compare(&|index| Element::Reaction(id, index), old.reactions.len(), new.reactions.len());
        compare(&|index| Element::Condition(id, index), old.conditions.len(), new.conditions.len());
        compare(&|index| Element::Behaviour(id, index), old.behaviours.len(), new.behaviours.len());
        compare(&|index| Element::Note(id, index), old.notes.len(), new.notes.len());
    }
    changes.extend(kept.into_iter().map(|(id, _, new)| Change::Traits(id, Traits::of(new))));
    let replace =
        |(id, _, new): (_, _, &Machine)| Change::Replace(Element::Machine(id), Part::Machine(Box::new(new.clone())));
    changes.extend(converted.into_iter().map(replace));
    changes
}
