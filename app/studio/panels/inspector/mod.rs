//! The inspector: every field of whatever is selected, or of the project if nothing is.

mod form;
mod machine;

use cellwright_engine::project::{Element, Field, MachineId, Timing};
use egui::{RichText, Ui};
use egui_phosphor::regular as icon;

use crate::studio::document::{Command, Overview, Part};
use crate::studio::elements;
use crate::studio::request::Request;
use crate::studio::session::Session;
use crate::studio::shell::Action;
use crate::studio::widgets;
use form::Form;

pub fn show(ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
    let only = session.selection.first().copied().filter(|_| session.selection.len() == 1);
    ui.horizontal(|ui| heading(ui, session, only, requests));
    egui::ScrollArea::vertical().id_salt(("inspector", only)).auto_shrink(false).show(ui, |ui| {
        let mut form = Form::new(ui, session, only);
        let command = match only {
            None if session.selection.is_empty() => project(&mut form),
            None => return form.help("Drag one of the states to move them all."),
            Some(Element::Machine(id)) => machine::traits(&mut form, id, requests),
            Some(element) => part(&mut form, element, requests),
        };
        form.element = only;
        form.general_remarks();
        requests.extend(command.map(|command| Request::Edit(command, form.gesture)));
    });
}

fn heading(ui: &mut Ui, session: &Session, only: Option<Element>, requests: &mut Vec<Request>) {
    let title = match only {
        Some(element) => format!("{}  {}", elements::icon(element), elements::kind(element)),
        None if session.selection.is_empty() => format!("{}  Project", icon::FOLDER_SIMPLE),
        None => format!("{}  {} elements", icon::SELECTION_ALL, session.selection.len()),
    };
    ui.label(RichText::new(title).size(15.0));
    widgets::right_aligned(ui, |ui| {
        if session.is_editable()
            && !session.selection.is_empty()
            && only != Some(Element::Machine(MachineId::Environment))
        {
            Action::Delete.icon_button(ui, Some(session), requests);
        }
        let owner = only.and_then(elements::machine_of).map(Element::Machine).filter(|owner| Some(*owner) != only);
        if let Some(name) = owner.and_then(|owner| elements::name(session.project(), owner)) {
            widgets::line(ui, RichText::new(format!("in {name}")).weak());
        }
    });
}

fn project(form: &mut Form) -> Option<Command> {
    let before = Overview::of(form.session.project());
    let mut overview = before.clone();
    form.prose("Name", &mut overview.name, "");
    form.prose("Description", &mut overview.description, "What the system is for");
    if !form.session.is_editable() {
        form.help("This is a drawing of an ISPL file. It can be simulated, checked and configured, but not edited.");
        return None;
    }
    form.choice(
        "Timing",
        &mut overview.timing,
        &[(Timing::Synchronous, "Synchronous"), (Timing::Interleaved, "Interleaved")],
    );
    if overview.timing == Timing::Interleaved {
        form.help("One participant acts in each round.");
        form.flag("Unfair scheduler", &mut overview.unfair_scheduler, "A participant may be left waiting forever.");
    } else {
        form.help("Every participant acts in every round.");
    }
    form.flag("Allow deadlocks", &mut overview.allow_deadlocks, "Check does not look for deadlocks.");
    (overview != before).then_some(Command::SetOverview(overview))
}

fn part(form: &mut Form, element: Element, requests: &mut Vec<Request>) -> Option<Command> {
    let before = Part::at(form.session.project(), element)?;
    let mut part = before.clone();
    match (&mut part, element) {
        (Part::Constant(constant), _) => {
            form.code("Name", Field::Name, &mut constant.name, "");
            form.number("Value", &mut constant.value);
        }
        (Part::Definition(definition), _) => {
            let (label, hint) = match element {
                Element::Type(_) => ("Values", "{red, green} or 0..N"),
                Element::Group(_) => ("Members", "Robot[1], Conveyor"),
                _ => ("Condition", "Robot[1].busy"),
            };
            form.code("Name", Field::Name, &mut definition.name, "");
            form.code(label, Field::Text, &mut definition.text, hint);
        }
        (Part::Fairness(condition), _) => {
            form.code("Condition", Field::Text, condition, "Robot[1].idle");
            form.help("Only runs in which this holds again and again count.");
        }
        (Part::Property(property), _) => {
            form.code("Name", Field::Name, &mut property.name, "");
            form.code("Formula", Field::Formula, &mut property.formula, "AG !collision");
            form.prose("Description", &mut property.description, "What it asks, in plain words");
            form.flag("Switched off", &mut property.off, "Check and Synthesize leave it out.");
        }
        (Part::Reaction(reaction), _) => {
            form.code("On", Field::On, &mut reaction.on, "Robot[i].ask");
            form.code("Condition", Field::Condition, &mut reaction.condition, "always");
            form.code("Effects", Field::Effects, &mut reaction.effects, "req[i] := true");
            form.help("Robot[i].ask fires once for each agent that asks; any Robot.ask fires once a round.");
        }
        (Part::Variable(variable), Element::Variable(id, _)) => machine::variable(form, id, variable),
        (Part::State(state), Element::State(id, index)) => machine::state(form, id, index, state),
        (Part::Transition(transition), Element::Transition(id, index)) => {
            machine::transition(form, id, index, transition, requests)
        }
        _ => {}
    }
    (part != before).then_some(Command::Set(element, part))
}
