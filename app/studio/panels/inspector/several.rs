//! The page for a selection of several elements, with the fields that they have in common.

use cellwright_engine::assist::{self, Site};
use cellwright_engine::project::{Colour, Element, Field, Project};
use egui::Checkbox;

use super::editor::Editor;
use super::form::Form;
use crate::studio::document::{Command, Part};
use crate::studio::request::Request;
use crate::studio::widgets::counted;

pub fn show(form: &mut Form) {
    let (project, selection) = (form.session.project(), &form.session.selection);
    let states = Vec::from_iter(selection.iter().filter_map(|element| match *element {
        Element::State(id, index) => Some((id, index, project.machine(id)?.states.get(index)?)),
        _ => None,
    }));
    if !states.is_empty() {
        form.section(&counted(states.len(), "state"));
        let initial = common_flag(form, "Initial", states.iter().map(|(.., state)| state.initial));
        let is_final = common_flag(form, "Final", states.iter().map(|(.., state)| state.is_final));
        if initial.or(is_final).is_some() {
            change(form, |project| {
                for (id, index, old) in &states {
                    let Some(state) = project.machine_mut(*id).map(|machine| &mut machine.states[*index]) else {
                        continue;
                    };
                    (state.initial, state.is_final) =
                        (initial.unwrap_or(old.initial), is_final.unwrap_or(old.is_final));
                }
            });
        }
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

fn colours(form: &mut Form) {
    let selection = &form.session.selection;
    let found = selection.iter().filter_map(|element| Part::at(form.session.project(), *element));
    let found: Vec<Option<Colour>> = found.filter_map(|mut part| colour_of(&mut part).copied()).collect();
    let Some(first) = found.first() else { return };
    form.section("Drawing");
    let Some(chosen) = form.colour(found.iter().all(|other| other == first).then_some(*first)) else { return };
    change(form, |project| {
        for element in selection {
            let slot = match *element {
                Element::State(id, at) => project.machine_mut(id).map(|of| &mut of.states[at].colour),
                Element::Transition(id, at) => project.machine_mut(id).map(|of| &mut of.transitions[at].colour),
                Element::Note(id, at) => project.machine_mut(id).map(|of| &mut of.notes[at].colour),
                _ => None,
            };
            slot.into_iter().for_each(|colour| *colour = chosen);
        }
    });
}

pub fn colour_of(part: &mut Part) -> Option<&mut Option<Colour>> {
    match part {
        Part::State(state) => Some(&mut state.colour),
        Part::Transition(transition) => Some(&mut transition.colour),
        Part::Note(note) => Some(&mut note.colour),
        _ => None,
    }
}

/// The new value, if the box was clicked.
fn common_flag(form: &mut Form, label: &str, mut values: impl Iterator<Item = bool> + Clone) -> Option<bool> {
    let (mut all, any) = (values.clone().all(|value| value), values.any(|value| value));
    let is_mixed = any && !all;
    form.ui.add(Checkbox::new(&mut all, label).indeterminate(is_mixed)).changed().then_some(all)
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
        change(form, |project| {
            for site in sites {
                site.text_mut(project).into_iter().for_each(|old| old.clone_from(&text));
            }
        });
    }
}

fn change(form: &mut Form, edit: impl FnOnce(&mut Project)) {
    let mut project = form.session.project().clone();
    edit(&mut project);
    form.requests.push(Request::Edit(Command::Become(Box::new(project)), form.gesture));
}
