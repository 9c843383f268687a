//! Finds the byte of a project file at which a diagnostic points.

use std::cell::OnceCell;

use super::outline::{Node, Outline};
use crate::diagnostic::Place;
use crate::project::floor::Part;
use crate::project::{Element, Field, MachineId};

/// Finds places in the text of a project file, which it scans at most once.
pub struct Locator<'t> {
    text: &'t str,
    outline: OnceCell<Option<Outline<'t>>>,
}

impl<'t> Locator<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, outline: OnceCell::new() }
    }

    /// The byte offset of a place. A field that the file leaves out is found at its element.
    pub fn find(&self, place: &Place) -> Option<usize> {
        let (element, field) = match place {
            Place::File(span) => return Some(span.start),
            Place::Element(element) => (element, None),
            Place::Field(element, field, span) => (element, Some((field, span.start))),
            Place::Whole | Place::Formula(..) | Place::Setting(..) => return None,
        };
        let outline = self.outline.get_or_init(|| Outline::parse(self.text).ok()).as_ref()?;
        let node = element_node(&outline.root, *element)?;
        let within_field = field.and_then(|(field, offset)| {
            let string = if let Element::Fairness(_) = element { node } else { child(node, key(*field))? };
            Some(string.span.start + offset_in_literal(&self.text[string.span.clone()], offset)?)
        });
        Some(within_field.unwrap_or(node.span.start))
    }
}

/// [`Locator::find`], for a single place.
pub fn locate(text: &str, place: &Place) -> Option<usize> {
    Locator::new(text).find(place)
}

/// The byte offset of one of a project file's configurations.
pub fn locate_configuration(text: &str, index: usize) -> Option<usize> {
    let outline = Outline::parse(text).ok()?;
    entry(&outline.root, "configurations", index).map(|node| node.span.start)
}

fn element_node(root: &Node, element: Element) -> Option<&Node> {
    let machine = |id| match id {
        MachineId::Environment => child(root, "environment"),
        MachineId::Template(index) => entry(root, "templates", index),
    };
    match element {
        Element::Constant(index) => entry(root, "constants", index),
        Element::Type(index) => entry(root, "types", index),
        Element::Message(index) => entry(root, "messages", index),
        Element::Resource(index) => entry(root, "resources", index),
        Element::Machine(id) => machine(id),
        Element::Condition(id, index) => entry(machine(id)?, "conditions", index),
        Element::Behaviour(id, index) => entry(machine(id)?, "behaviours", index),
        Element::Variable(id, index) => entry(machine(id)?, "variables", index),
        Element::State(id, index) => entry(machine(id)?, "states", index),
        Element::Transition(id, index) => entry(machine(id)?, "transitions", index),
        Element::Outcome(id, transition, index) => {
            entry(entry(machine(id)?, "transitions", transition)?, "outcomes", index)
        }
        Element::Reaction(id, index) => entry(machine(id)?, "reactions", index),
        Element::Note(id, index) => entry(machine(id)?, "notes", index),
        Element::Proposition(index) => entry(root, "propositions", index),
        Element::Group(index) => entry(root, "groups", index),
        Element::Fairness(index) => entry(root, "fairness", index),
        Element::Property(index) => entry(root, "properties", index),
        Element::Lemma(index) => entry(root, "lemmas", index),
        Element::Scenario(index) => entry(root, "scenarios", index),
        Element::Floor(part) => part_node(child(root, "floor")?, part),
    }
}

fn part_node(floor: &Node, part: Part) -> Option<&Node> {
    match part {
        Part::Whole => Some(floor),
        Part::Place(index) => entry(floor, "places", index),
        Part::Lane(index) => entry(floor, "lanes", index),
        Part::Station(index) => entry(floor, "stations", index),
        Part::Wall(index) => entry(floor, "walls", index),
        Part::Zone(index) => entry(floor, "zones", index),
        Part::Fleet(index) => entry(floor, "fleets", index),
        Part::Vehicle(fleet, index) => entry(entry(floor, "fleets", fleet)?, "vehicles", index),
        Part::Rule(index) => entry(floor, "rules", index),
    }
}

fn key(field: Field) -> &'static str {
    match field {
        Field::Name => "name",
        Field::Text => "text",
        Field::Count => "count",
        Field::Domain => "domain",
        Field::Per => "per",
        Field::Initial => "initial",
        Field::From => "from",
        Field::Action => "action",
        Field::Parameters => "parameters",
        Field::Guard => "guard",
        Field::To => "to",
        Field::Condition => "condition",
        Field::Effects => "effects",
        Field::On => "on",
        Field::Formula => "formula",
        Field::Capacity => "capacity",
        Field::Mailbox => "mailbox",
        Field::Runs => "runs",
        Field::Cost => "cost",
        Field::Probability => "probability",
    }
}

fn child<'n>(record: &'n Node, key: &str) -> Option<&'n Node> {
    record.items().iter().find(|item| item.key == key).map(|item| &item.value)
}

fn entry<'n>(record: &'n Node, list: &str, index: usize) -> Option<&'n Node> {
    child(record, list)?.items().get(index).map(|item| &item.value)
}

/// Where the byte at `offset` of a string's value is spelt in its literal.
fn offset_in_literal(literal: &str, offset: usize) -> Option<usize> {
    let is_raw = literal.starts_with('r');
    let (mut spelt, mut meant) = (literal.find('"')? + 1, 0);
    let end = literal.rfind('"')?;
    while meant < offset && spelt < end {
        let rest = &literal[spelt..end];
        let (length, meaning) = match rest.as_bytes() {
            [b'\r', b'\n', ..] => (2, 1),
            [b'\\', b'u', ..] if !is_raw => {
                let close = rest.find('}')?;
                (close + 1, char::from_u32(u32::from_str_radix(&rest[3..close], 16).ok()?)?.len_utf8())
            }
            [b'\\', b'x', ..] if !is_raw => (4, 1),
            [b'\\', ..] if !is_raw => (2, 1),
            _ => rest.chars().next().map(|next| (next.len_utf8(), next.len_utf8()))?,
        };
        (spelt, meant) = (spelt + length, meant + meaning);
    }
    Some(spelt)
}
