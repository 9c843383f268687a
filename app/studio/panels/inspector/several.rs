//! The page for a selection of several elements, with the fields that they have in common.

use cellwright_engine::assist::{self, Site};
use cellwright_engine::project::{Colour, Element, Field, Project};
use egui::Checkbox;

use super::editor::Editor;
use super::form::Form;
use crate::studio::document::Command;
use crate::studio::request::Request;
use crate::studio::shell::Action;
use crate::studio::widgets::counted;

pub fn show(form: &mut Form) {
    let (project, selection) = (form.session.project(), &form.session.selection);
    let states = Vec::from_iter(selection.iter().filter_map(|element| match *element {
        Element::State(id, index) => project.machine(id)?.states.get(index),
        _ => None,
    }));
    if !states.is_empty() {
        form.section(&counted(states.len(), "state"));
        common_flag(form, "Initial", states.iter().map(|state| state.initial), Action::ToggleInitial);
        common_flag(form, "Final", states.iter().map(|state| state.is_final), Action::ToggleFinal);
    }
    transitions(form);
    colours(form);
    form.help("A change here applies to all of them. Drag one of the states to move them all.");
}

fn transitions(form: &mut Form) {
    let (project, mut arrows, mut outcomes) = (form.session.project(), Vec::new(), Vec::new());
    for element in &form.session.selection {
        if let Element::Transition(id, index) = *element {
            let count = project.machine(id).and_then(|of| of.transitions.get(index)).map_or(0, |of| of.outcomes.len());
            arrows.push(*element);
            outcomes.extend((0..count).map(|number| Element::Outcome(id, index, number)));
        }
    }
    if !arrows.is_empty() {
        form.section(&counted(arrows.len(), "transition"));
        common_text(form, "Guard", &arrows, Field::Guard);
        common_text(form, "Condition", &outcomes, Field::Condition);
        common_text(form, "Effects", &outcomes, Field::Effects);
    }
}

/// The menu that colours the selection, be that one element or many.
pub fn colours(form: &mut Form) {
    let mut found = form.session.selection.iter().filter_map(|element| colour_of(form.session.project(), *element));
    let Some(first) = found.next().filter(|_| form.session.is_editable()) else { return };
    let common = found.all(|other| other == first).then_some(first);
    form.ui.add_space(6.0);
    let chosen = form.colour(common);
    form.requests.extend(chosen.map(|colour| Request::Do(Action::Paint(colour))));
}

/// Nothing for an element that cannot have one.
fn colour_of(project: &Project, element: Element) -> Option<Option<Colour>> {
    Some(match element {
        Element::State(id, index) => project.machine(id)?.states.get(index)?.colour,
        Element::Transition(id, index) => project.machine(id)?.transitions.get(index)?.colour,
        Element::Note(id, index) => project.machine(id)?.notes.get(index)?.colour,
        _ => return None,
    })
}

fn common_flag(form: &mut Form, label: &str, mut values: impl Iterator<Item = bool> + Clone, toggle: Action) {
    let (mut all, any) = (values.clone().all(|value| value), values.any(|value| value));
    let is_mixed = any && !all;
    let is_clicked = form.ui.add(Checkbox::new(&mut all, label).indeterminate(is_mixed)).changed();
    form.requests.extend(is_clicked.then_some(Request::Do(toggle)));
}

fn common_text(form: &mut Form, label: &str, elements: &[Element], field: Field) {
    let (project, sites) = (form.session.project(), elements.iter().map(|element| Site::Field(*element, field)));
    let texts: Vec<&String> = sites.clone().filter_map(|site| site.text(project)).collect();
    let Some(first) = texts.first() else { return };
    let is_common = texts.iter().all(|text| text == first);
    let mut text = if is_common { String::clone(first) } else { String::new() };
    let completer = |text: &str, cursor| assist::complete(project, elements[0], field, text, cursor);
    let hint = if is_common { "none has one" } else { "they differ; typing replaces all" };
    let editor = Editor { hint, completer: Some(&completer), ..Editor::default() };
    if form.text(label, &mut text, editor, None).is_some_and(|response| response.changed()) {
        let mut project = project.clone();
        for site in sites {
            site.text_mut(&mut project).into_iter().for_each(|old| old.clone_from(&text));
        }
        form.requests.push(Request::Edit(Command::Become(Box::new(project)), form.gesture));
    }
}
