//! The inspector: every field of whatever is selected, or of the project if nothing is.

pub mod editor;
pub mod form;
pub(super) mod jump;
mod machine;
mod naming;
mod picker;
mod property;
mod several;

use cellwright_engine::project::{Element, Field, MachineId, Timing};
use egui::{RichText, Ui};
use egui_phosphor::regular as icon;

use crate::studio::document::{Command, Overview, Part};
use crate::studio::elements;
use crate::studio::floor;
use crate::studio::request::Request;
use crate::studio::session::{Session, Tab};
use crate::studio::shell::Action;
use crate::studio::theme::Palette;
use crate::studio::widgets;
use form::Form;

pub fn show(ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
    let only = session.selection.first().copied().filter(|_| session.selection.len() == 1);
    let asks_for_usages = ui.horizontal(|ui| heading(ui, session, only, requests)).inner;
    if let Some(element) = only.filter(|element| has_usages(session, *element)) {
        Form::new(ui, session, only, requests).usages(element, asks_for_usages);
    }
    egui::ScrollArea::vertical().id_salt(("inspector", only)).auto_shrink(false).min_scrolled_height(0.0).show(
        ui,
        |ui| {
            if let Some(suggestion) = session.storage.suggestion.filter(|_| session.selection.is_empty()) {
                let color = Palette::of(ui).accent;
                widgets::banner(ui, color, |ui| widgets::remark(ui, color, icon::LIGHTBULB, suggestion));
            }
            let mut form = Form::new(ui, session, only, requests);
            let command = match only {
                None if session.selection.is_empty() && session.tab == Tab::Floor => {
                    let of_floor = floor::inspector::overview::show(&mut form);
                    form.section("Project");
                    of_floor.or(project(&mut form))
                }
                None if session.selection.is_empty() => project(&mut form),
                _ if floor::parts::among(&session.selection).next().is_some() => floor::inspector::show(&mut form),
                None if session.is_editable() => return several::show(&mut form),
                None => return,
                Some(Element::Machine(id)) => machine::traits(&mut form, id),
                Some(element) => part(&mut form, element),
            };
            form.element = only;
            form.general_remarks();
            form.requests.extend(command.map(|command| Request::Edit(command, form.gesture)));
        },
    );
}

fn has_usages(session: &Session, element: Element) -> bool {
    session.is_editable() && (has_name(element) || matches!(element, Element::Transition(..)))
}

/// Whether it has a name that texts can use.
fn has_name(element: Element) -> bool {
    use Element::{
        Behaviour, Condition, Constant, Group, Machine, Message, Proposition, Resource, State, Type, Variable,
    };
    matches!(element, Constant(_) | Type(_) | Message(_) | Resource(_) | Machine(_) | Proposition(_) | Group(_))
        || matches!(element, Variable(..) | State(..) | Condition(..) | Behaviour(..))
}

/// Whether the user asks to see or hide the usages.
fn heading(ui: &mut Ui, session: &Session, only: Option<Element>, requests: &mut Vec<Request>) -> bool {
    let title = match only {
        Some(element) => {
            let (kind, sign) = elements::look(session.project(), element);
            format!("{sign}  {kind}")
        }
        None if session.selection.is_empty() && session.tab == Tab::Floor => format!("{}  Floor", icon::FACTORY),
        None if session.selection.is_empty() => format!("{}  Project", icon::FOLDER_SIMPLE),
        None => format!("{}  {} elements", icon::SELECTION_ALL, session.selection.len()),
    };
    ui.label(RichText::new(title).size(15.0));
    let mut asks_for_usages = false;
    widgets::right_aligned(ui, |ui| {
        if session.is_editable()
            && !session.selection.is_empty()
            && only != Some(Element::Machine(MachineId::Environment))
        {
            Action::Delete.icon_button(ui, Some(session), requests);
        }
        asks_for_usages = only.is_some_and(|element| has_usages(session, element))
            && widgets::icon_button(ui, icon::LIST_MAGNIFYING_GLASS, "Find usages").clicked();
        let owner = only.and_then(elements::machine_of).map(Element::Machine).filter(|owner| Some(*owner) != only);
        if let Some(name) = owner.and_then(|owner| elements::name(session.project(), owner)) {
            widgets::line(ui, RichText::new(format!("in {name}")).weak());
        }
    });
    asks_for_usages
}

fn project(form: &mut Form) -> Option<Command> {
    let before = Overview::of(form.session.project());
    let mut overview = before.clone();
    form.prose("Name", &mut overview.name, "such as Two robots");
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

fn part(form: &mut Form, element: Element) -> Option<Command> {
    let before = Part::at(form.session.project(), element)?;
    let mut part = before.clone();
    if has_name(element) {
        form.name(element);
    }
    match (&mut part, element) {
        (Part::Constant(constant), _) => form.number("Value", &mut constant.value),
        (Part::Definition(definition), Element::Type(_)) => {
            form.code("Values", Field::Text, &mut definition.text, "{red, green} or 0..N");
        }
        (Part::Definition(definition), Element::Group(_)) => {
            form.code("Members", Field::Text, &mut definition.text, "such as Robot[1], Crane");
        }
        (Part::Definition(definition), Element::Message(_)) => {
            form.code("Fields", Field::Text, &mut definition.text, "none; or price: 0..3, urgent: bool");
            form.help("An agent sends it to its acquaintances, which are chosen on its template's page.");
        }
        (Part::Definition(definition), Element::Condition(..)) => {
            form.code("Condition", Field::Text, &mut definition.text, "such as load < 2");
            form.help("A guard can use it by its name.");
        }
        (Part::Definition(definition), Element::Behaviour(..)) => {
            form.code("Effects", Field::Text, &mut definition.text, "such as load += 1");
            form.help("Effects can use it by its name.");
        }
        (Part::Definition(definition), Element::Lemma(_)) => {
            form.prose("Name", &mut definition.name, "such as holder_is_inside");
            form.formula("Invariant", Field::Text, &mut definition.text, "such as forall i in Robot: …");
            form.help("A proof for any number of agents first proves this, and then uses it.");
        }
        (Part::Resource(resource), Element::Resource(index)) => {
            form.code("Capacity", Field::Capacity, &mut resource.capacity, "no limit; or 10");
            form.help("Production above the capacity is lost, as with a full battery.");
            let options = [(false, "The sum of the costs"), (true, "The largest cost")];
            form.choice("A round takes", &mut resource.by_maximum, &options);
            form.help("Agents that work at once add up their energy, but not their time.");
            crate::studio::strategy::stock::button(form.ui, form.session, index, form.requests);
        }
        (Part::Definition(definition), _) => {
            form.formula("Condition", Field::Text, &mut definition.text, "such as Robot[1].busy")
        }
        (Part::Fairness(condition), _) => {
            form.formula("Condition", Field::Text, condition, "such as Robot[1].idle");
            form.help("Only runs in which this holds again and again count.");
            form.help("For one condition per agent, start with \"for each i in Robot:\". An action is made fair on its machine's page.");
        }
        (Part::Property(property), _) => property::show(form, element, property),
        (Part::Reaction(reaction), _) => {
            form.code("On", Field::On, &mut reaction.on, "such as Robot[i].ask");
            form.code("Condition", Field::Condition, &mut reaction.condition, "always; or not busy");
            form.code("Effects", Field::Effects, &mut reaction.effects, "such as req[i] := true");
            form.help("Robot[i].ask fires once for each agent that asks; any Robot.ask fires once a round.");
        }
        (Part::Scenario(scenario), Element::Scenario(index)) => {
            super::simulator::scenarios::page(form, index, scenario)
        }
        (Part::Note(note), _) => form.prose("Text", &mut note.text, "A remark on the drawing"),
        (Part::Variable(variable), Element::Variable(id, _)) => machine::variable(form, id, variable),
        (Part::State(state), _) => machine::state(form, state),
        (Part::Transition(transition), Element::Transition(id, index)) => {
            machine::transition(form, id, index, transition)
        }
        _ => {}
    }
    form.element = Some(element);
    form.values(element);
    several::colours(form);
    (part != before).then_some(Command::Set(element, part))
}
