//! What a user can do to a project, and the changes that keep the rest of it in step.

use std::collections::{BTreeSet, HashSet};

use cellwright_engine::project::{Element, Machine, MachineId, Note, Point, Project, State};

use super::Document;
use super::change::{Change, Overview, Part, Traits, unrouted};
use crate::studio::floor::edit;

const NOTE_SPACING: Point = Point(260.0, 110.0);

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    SetOverview(Overview),
    SetTraits(MachineId, Traits),
    /// The element is the position that the part will have.
    Add(Element, Part),
    /// A renamed state keeps its arrows, and a renamed action its marks.
    Set(Element, Part),
    /// A state takes its arrows with it.
    Delete(BTreeSet<Element>),
    MoveStates(Vec<(MachineId, usize, Point)>),
    /// Moves states and lets their machines' arrows and notes find new places too.
    Arrange(Vec<(MachineId, usize, Point)>),
    /// Replaces parts in ways that nothing else refers to, such as their places or colours.
    Restyle(Vec<(Element, Part)>),
    Floor(Box<edit::Edit>),
    /// Makes the project equal to this one. The undo step holds only what differs.
    Become(Box<Project>),
}

impl Command {
    /// Arrows name their states, so two states of one name would mix up their arrows for good.
    pub(super) fn is_possible(&self, project: &Project) -> bool {
        match self {
            Self::Set(Element::State(id, index), Part::State(new)) => project.machine(*id).is_some_and(|machine| {
                let keeps_name = machine.states.get(*index).map(|old| old.name == new.name);
                keeps_name.is_some_and(|keeps| keeps || machine.states.iter().all(|state| state.name != new.name))
            }),
            Self::Set(element, _) => Part::at(project, *element).is_some(),
            Self::Restyle(parts) => parts.iter().all(|(element, _)| Part::at(project, *element).is_some()),
            _ => true,
        }
    }

    pub(super) fn changes(self, document: &Document) -> Vec<Change> {
        let project = document.project();
        let reshaped = self.reshaped_machines(project);
        let mut changes = match self {
            Self::SetOverview(overview) => vec![Change::Overview(overview)],
            Self::SetTraits(id, traits) => vec![Change::Traits(id, traits)],
            Self::Add(element, part) => vec![Change::Insert(element, part)],
            Self::Set(element, part) => set(document, element, part),
            Self::Floor(edit) => {
                let (change, configurations) = edit::Change::editing(project, edit);
                [Change::Floor(change)].into_iter().chain(configurations.map(Change::Configurations)).collect()
            }
            Self::Become(new) => super::difference::between(project, &pinned(document, *new)),
            Self::Restyle(parts) => parts.into_iter().map(|(element, part)| Change::Replace(element, part)).collect(),
            Self::Arrange(moves) => {
                moves.chunk_by(|a, b| a.0 == b.0).flat_map(|moves| arrange(project, moves)).collect()
            }
            Self::Delete(elements) => delete(project, elements),
            Self::MoveStates(moves) => moves.into_iter().filter_map(|(id, i, at)| place(project, id, i, at)).collect(),
        };
        changes.retain(|change| !change.is_idle(project));
        if changes.is_empty() {
            return changes;
        }
        reshaped.into_iter().flat_map(|id| pin(document, id)).chain(changes).collect()
    }

    /// The machines whose automatic layout would come out differently afterwards.
    fn reshaped_machines(&self, project: &Project) -> BTreeSet<MachineId> {
        let reshaped_by = |element: &Element| match *element {
            Element::State(id, _) | Element::Transition(id, _) => vec![id],
            Element::Machine(first) => project.machines().map(|(id, _)| id).filter(|id| *id >= first).collect(),
            _ => Vec::new(),
        };
        match self {
            Self::Add(element, _) | Self::Set(element, _) => reshaped_by(element).into_iter().collect(),
            Self::Delete(elements) => elements.iter().flat_map(reshaped_by).collect(),
            _ => BTreeSet::new(),
        }
    }
}

/// The stem with the lowest number that makes it new.
pub fn unused_name<'a>(stem: &str, used: impl IntoIterator<Item = &'a String>) -> String {
    let used: HashSet<&String> = used.into_iter().collect();
    (1..=used.len() + 1).map(|number| format!("{stem}{number}")).find(|name| !used.contains(name)).unwrap_or_default()
}

fn place(project: &Project, id: MachineId, index: usize, at: Point) -> Option<Change> {
    let state = project.machine(id)?.states.get(index)?;
    Some(Change::Replace(Element::State(id, index), Part::State(State { at: Some(at), ..state.clone() })))
}

/// The moves are those of one machine. Its notes go in a row below the states.
fn arrange(project: &Project, moves: &[(MachineId, usize, Point)]) -> Vec<Change> {
    let (id, Some(machine)) = (moves[0].0, project.machine(moves[0].0)) else { return Vec::new() };
    let Point(left, bottom) =
        moves.iter().fold(moves[0].2, |corner, (.., at)| Point(corner.0.min(at.0), corner.1.max(at.1)));
    let states = moves.iter().filter_map(|(_, index, at)| place(project, id, *index, *at));
    let arrows = machine.transitions.iter().enumerate().map(|(index, transition)| {
        Change::Replace(Element::Transition(id, index), Part::Transition(unrouted(transition.clone())))
    });
    let notes = machine.notes.iter().enumerate().map(|(index, note)| {
        let at = Point(left + index as f32 * NOTE_SPACING.0, bottom + NOTE_SPACING.1);
        Change::Replace(Element::Note(id, index), Part::Note(Note { at, ..note.clone() }))
    });
    states.chain(arrows).chain(notes).collect()
}

/// Gives the states without a position the one at which they are shown.
fn pin(document: &Document, id: MachineId) -> impl Iterator<Item = Change> {
    let states = document.project().machine(id).into_iter().flat_map(|machine| machine.states.iter().enumerate());
    states
        .filter(|(_, state)| state.at.is_none())
        .filter_map(move |(index, _)| place(document.project(), id, index, document.position(id, index)))
}

/// Where states or transitions differ, automatic layout would come out differently on the next opening.
fn pinned(document: &Document, mut new: Project) -> Project {
    for (id, old) in document.project().machines() {
        let differs = |new: &&mut Machine| new.states != old.states || new.transitions != old.transitions;
        let states = new.machine_mut(id).filter(differs).into_iter().flat_map(|machine| &mut machine.states);
        for (index, state) in states.enumerate().take(old.states.len()) {
            state.at.get_or_insert_with(|| document.position(id, index));
        }
    }
    new
}

fn set(document: &Document, element: Element, mut part: Part) -> Vec<Change> {
    let project = document.project();
    let mut changes = Vec::new();
    match (element, &mut part) {
        (Element::State(id, index), Part::State(new)) => {
            new.at = new.at.or(Some(document.position(id, index)));
            changes.extend(project.machine(id).into_iter().flat_map(|machine| redirect(id, machine, index, &new.name)));
        }
        (Element::Transition(id, index), Part::Transition(new)) => {
            changes.extend(project.machine(id).and_then(|machine| carry_marks(id, machine, index, &new.action)));
        }
        _ => {}
    }
    changes.push(Change::Replace(element, part));
    changes
}

fn redirect(id: MachineId, machine: &Machine, state: usize, new_name: &str) -> Vec<Change> {
    let old_name = &machine.states[state].name;
    if machine.states[..state].iter().any(|earlier| earlier.name == *old_name) {
        return Vec::new();
    }
    let transitions = machine.transitions.iter().enumerate();
    transitions
        .filter(|(_, old)| old.from == *old_name || old.outcomes.iter().any(|outcome| outcome.to == *old_name))
        .map(|(index, old)| {
            let mut new = old.clone();
            let ends = new.outcomes.iter_mut().map(|outcome| &mut outcome.to).chain([&mut new.from]);
            ends.filter(|end| *end == old_name).for_each(|end| new_name.clone_into(end));
            Change::Replace(Element::Transition(id, index), Part::Transition(new))
        })
        .collect()
}

/// When an action's last transition is renamed, its marks go to a new name or end with it.
fn carry_marks(id: MachineId, machine: &Machine, transition: usize, new_name: &str) -> Option<Change> {
    let old_name = &machine.transitions[transition].action;
    let uses = |name: &str| machine.transitions.iter().filter(|other| other.action == name).count();
    if old_name == new_name || uses(old_name) > 1 {
        return None;
    }
    let mut traits = Traits::of(machine);
    for list in traits.action_lists() {
        if uses(new_name) > 0 {
            list.retain(|name| name != old_name);
        }
        list.iter_mut().filter(|name| *name == old_name).for_each(|name| new_name.clone_into(name));
    }
    Some(Change::Traits(id, traits))
}

fn delete(project: &Project, mut doomed: BTreeSet<Element>) -> Vec<Change> {
    let on_floor = edit::Change::deleting(project, &doomed).into_iter();
    let mut changes = Vec::from_iter(on_floor.flat_map(|(it, kept)| [Change::Floor(it), Change::Configurations(kept)]));
    doomed.retain(|element| *element != Element::Machine(MachineId::Environment));
    doomed.retain(|element| Part::at(project, *element).is_some());
    for (id, machine) in project.machines() {
        changes.extend(detach(id, machine, &mut doomed));
        changes.push(drop_marks(id, machine, &doomed));
    }
    // Later elements go first, and a machine's elements before it, so that positions stay valid.
    changes.extend(doomed.into_iter().rev().map(Change::Remove));
    changes
}

/// Dooms the transitions that lose their source or every target, and trims the other forks.
fn detach(id: MachineId, machine: &Machine, doomed: &mut BTreeSet<Element>) -> Vec<Change> {
    let names = |gone: bool| -> HashSet<&String> {
        let states = machine.states.iter().enumerate();
        states.filter(|(i, _)| doomed.contains(&Element::State(id, *i)) == gone).map(|(_, state)| &state.name).collect()
    };
    let gone = &names(true) - &names(false);
    let mut changes = Vec::new();
    for (index, transition) in machine.transitions.iter().enumerate() {
        let lost = transition.outcomes.iter().filter(|outcome| gone.contains(&outcome.to)).count();
        if gone.contains(&transition.from) || (lost > 0 && lost == transition.outcomes.len()) {
            doomed.insert(Element::Transition(id, index));
        } else if lost > 0 {
            let mut trimmed = transition.clone();
            trimmed.outcomes.retain(|outcome| !gone.contains(&outcome.to));
            changes.push(Change::Replace(Element::Transition(id, index), Part::Transition(trimmed)));
        }
    }
    changes
}

fn drop_marks(id: MachineId, machine: &Machine, doomed: &BTreeSet<Element>) -> Change {
    let mut traits = Traits::of(machine);
    for list in traits.action_lists() {
        list.retain(|name| {
            let mut uses = machine.transitions.iter().enumerate().filter(|(_, other)| other.action == *name).peekable();
            uses.peek().is_none() || uses.any(|(index, _)| !doomed.contains(&Element::Transition(id, index)))
        });
    }
    Change::Traits(id, traits)
}
