//! The inspector's pages for a machine and what it holds.

use std::collections::BTreeSet;

use cellwright_engine::model::Action;
use cellwright_engine::project::{Audience, Element, Field, Machine, MachineId, Outcome, State, Transition, Variable};
use egui::RichText;
use egui_phosphor::regular as icon;

use super::form::Form;
use crate::studio::document::{Command, Traits};
use crate::studio::panels::link;
use crate::studio::request::Request;
use crate::studio::session::{Addition, Tab};
use crate::studio::theme::Palette;
use crate::studio::{elements, widgets};

/// For how many values of parameters fairness can be set one by one.
const MAX_VALUES: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Fairness {
    None,
    Weak,
    Strong,
}

pub fn traits(form: &mut Form, id: MachineId) -> Option<Command> {
    let machine = form.session.project().machine(id)?;
    let mut traits = Traits::of(machine);
    form.name(Element::Machine(id));
    if machine.is_network {
        form.help("A state that runs this network can be left once the network is in a final state.");
    } else if id != MachineId::Environment {
        form.code("Count", Field::Count, &mut traits.count, "one agent; or 2, or N");
    }
    if !machine.is_network {
        form.flag("May wait at any time", &mut traits.may_wait, "Otherwise it waits only when no transition is legal.");
    }
    form.section("Variables");
    list(form, (0..machine.variables.len()).map(|index| Element::Variable(id, index)));
    add(form, "Add a variable", Addition::Variable(id));
    if form.session.is_editable() {
        form.section("Conditions and behaviours");
        list(form, (0..machine.conditions.len()).map(|index| Element::Condition(id, index)));
        list(form, (0..machine.behaviours.len()).map(|index| Element::Behaviour(id, index)));
        add(form, "Name a condition", Addition::Condition(id));
        add(form, "Name a behaviour", Addition::Behaviour(id));
    }
    let has_mail =
        !(form.session.project().messages.is_empty() && traits.acquaintances.is_empty() && traits.mailbox.is_empty());
    if has_mail && id != MachineId::Environment && !machine.is_network {
        form.section("Sends messages to");
        templates(form, &mut traits.acquaintances, "These agents are its acquaintances.");
        form.code("Mailbox", Field::Mailbox, &mut traits.mailbox, "holds 1 per sender; or 2");
    }
    if id == MachineId::Environment && form.session.is_editable() {
        form.section("Reactions");
        list(form, (0..machine.reactions.len()).map(|index| Element::Reaction(id, index)));
        add(form, "Add a reaction", Addition::Reaction);
        form.section("Protocol");
        form.help("With states and transitions, the environment also acts by itself.");
        add(form, "Add a state", Addition::State(id, None));
    }
    if form.session.is_editable() {
        action_fairness(form, id, machine, &mut traits);
        unusual_marks(form, machine, &mut traits);
    }
    (traits != Traits::of(machine)).then_some(Command::SetTraits(id, traits))
}

fn add(form: &mut Form, title: &str, addition: Addition) {
    if form.button(icon::PLUS, title) {
        form.requests.push(Request::Add(addition));
    }
}

fn list(form: &mut Form, members: impl Iterator<Item = Element>) {
    let session = form.session;
    form.ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for element in members {
            let name = elements::name(session.project(), element).unwrap_or_default();
            let response = widgets::row(ui, &format!("{} {name}", elements::kind(element)), false, |ui| {
                ui.weak(elements::icon(element));
                widgets::line(ui, RichText::new(name).monospace());
            });
            link(&response, element, form.requests);
        }
    });
}

fn action_fairness(form: &mut Form, id: MachineId, machine: &Machine, traits: &mut Traits) {
    for (index, action) in form.session.actions(machine).into_iter().enumerate() {
        if index == 0 {
            form.section("Fairness of actions");
        }
        fairness(form, action, traits);
    }
    // Any edit here is followed by a moment without a current model, in which the rows must stay.
    let memory = form.id("actions with arguments");
    let model = form.session.analysis.model(form.session.revision().meaning);
    let agent = model.and_then(|model| model.agents.iter().find(|agent| agent.machine == id));
    let labels: Vec<String> = match agent {
        Some(agent) => {
            agent.actions.iter().filter(|of| !of.arguments.is_empty()).take(MAX_VALUES).map(Action::label).collect()
        }
        None => form.ui.data(|data| data.get_temp(memory)).unwrap_or_default(),
    };
    let switch = form.id("fairness per value");
    let mut is_open = form.ui.data(|data| data.get_temp(switch)).unwrap_or(false);
    if !labels.is_empty() {
        form.flag("Set it per value", &mut is_open, "Makes an action fair for some of its parameters' values only.");
    }
    for label in labels.iter().filter(|_| is_open) {
        form.help(label);
        form.is_wide = true;
        fairness(form, label, traits);
        form.is_wide = false;
    }
    form.ui.data_mut(|data| {
        data.insert_temp(memory, labels);
        data.insert_temp(switch, is_open);
    });
}

fn fairness(form: &mut Form, action: &String, traits: &mut Traits) {
    let options = [
        (Fairness::None, "None"),
        (Fairness::Weak, "Weak: if it stays legal"),
        (Fairness::Strong, "Strong: if often legal"),
    ];
    let mut lists = [(Fairness::Strong, &mut traits.strongly_fair), (Fairness::Weak, &mut traits.weakly_fair)];
    let before = lists.iter().find(|(_, list)| list.contains(action)).map_or(Fairness::None, |(strength, _)| *strength);
    let mut chosen = before;
    form.choice(action, &mut chosen, &options);
    for (strength, list) in lists.iter_mut().filter(|_| chosen != before) {
        list.retain(|other| other != action);
        list.extend((*strength == chosen).then(|| action.clone()));
    }
}

/// Marks for single values, or for actions that are gone, would otherwise be easy to overlook.
fn unusual_marks(form: &mut Form, machine: &Machine, traits: &mut Traits) {
    for (list, kind) in traits.action_lists().into_iter().zip(["configurable", "weakly fair", "strongly fair"]) {
        list.retain(|mark| {
            machine.transitions.iter().any(|transition| transition.action == *mark)
                || !form.button(icon::X, &format!("Unmark {kind} {mark}"))
        });
    }
}

pub fn variable(form: &mut Form, id: MachineId, variable: &mut Variable) {
    form.code("Type", Field::Domain, &mut variable.domain, "bool, 0..3 or {a, b}");
    form.code("One per", Field::Per, &mut variable.per, "just one; or Robot");
    form.code("Initially", Field::Initial, &mut variable.initial, "the first value; or any");
    if id != MachineId::Environment && variable.shown_to == Audience::Nobody {
        return;
    }
    let named = match &variable.shown_to {
        Audience::Templates(names) => names.clone(),
        _ => Vec::new(),
    };
    let options = [
        (Audience::Nobody, "No agent"),
        (Audience::Owner, "Each agent its own"),
        (Audience::All, "All agents"),
        (Audience::Templates(named), "Some templates"),
    ];
    form.choice("Shown to", &mut variable.shown_to, &options);
    if let Audience::Templates(names) = &mut variable.shown_to {
        templates(form, names, "The guards of these agents may read the variable.");
    }
}

/// A tick for each template, and for each name in the list that is no template's.
fn templates(form: &mut Form, names: &mut Vec<String>, help: &str) {
    let known = form.session.project().templates.iter().filter(|template| !template.is_network);
    for name in known.map(|template| template.name.clone()).chain(names.clone()).collect::<BTreeSet<_>>() {
        let mut is_listed = names.contains(&name);
        form.flag(&name, &mut is_listed, help);
        if is_listed != names.contains(&name) {
            names.retain(|other| *other != name);
            names.extend(is_listed.then_some(name));
        }
    }
}

pub fn state(form: &mut Form, state: &mut State) {
    form.flag("Initial", &mut state.initial, "A run can begin here.");
    form.flag("Final", &mut state.is_final, "The machine has finished here, and only waits.");
    let project = form.session.project();
    let networks = || project.templates.iter().filter(|template| template.is_network);
    if networks().next().is_none() && state.runs.is_empty() {
        return;
    }
    let nothing = "No sub-network";
    form.menu("Runs", &if state.runs.is_empty() { nothing.to_owned() } else { state.runs.clone() }, |ui| {
        ui.selectable_value(&mut state.runs, String::new(), nothing);
        networks().for_each(|network| drop(ui.selectable_value(&mut state.runs, network.name.clone(), &network.name)));
    });
    form.field_remarks(Field::Runs);
    if let Some(network) = form.element.and_then(|element| elements::network_of(project, element))
        && form.button(icon::FLOW_ARROW, "Open the sub-network")
    {
        form.requests.push(Request::ShowTab(Tab::Machine(network)));
    }
}

pub fn transition(form: &mut Form, id: MachineId, index: usize, transition: &mut Transition) {
    let Some(machine) = form.session.project().machine(id) else { return };
    form.action(id, index);
    form.code("Guard", Field::Guard, &mut transition.guard, "always; or load < 2");
    form.code("For each", Field::Parameters, &mut transition.parameters, "such as i in Robot");
    if !(form.session.project().resources.is_empty() && transition.cost.is_empty()) {
        form.code("Cost", Field::Cost, &mut transition.cost, "free; or energy: 3, money: -1");
    }
    form.state("From", Field::From, &mut transition.from, machine);
    if id != MachineId::Environment {
        setting(form, id, index, &transition.action);
    }
    let (count, mut removed) = (transition.outcomes.len(), None);
    for (number, outcome) in transition.outcomes.iter_mut().enumerate() {
        form.element = Some(Element::Outcome(id, index, number));
        form.section(&if count > 1 { format!("Outcome {}", number + 1) } else { "Outcome".to_owned() });
        form.state("To", Field::To, &mut outcome.to, machine);
        form.code("Condition", Field::Condition, &mut outcome.condition, "always; or not busy");
        if count > 1 || !outcome.probability.is_empty() {
            form.code("Probability", Field::Probability, &mut outcome.probability, "left open; or 0.1, or 1/3");
        }
        form.code("Effects", Field::Effects, &mut outcome.effects, "such as load += 1");
        form.general_remarks();
        if count > 1 && form.button(icon::MINUS, &format!("Remove outcome {}", number + 1)) {
            removed = Some(number);
        }
    }
    if let Some(number) = removed {
        transition.outcomes.remove(number);
    }
    if form.button(icon::GIT_FORK, "Add an outcome") {
        transition.outcomes.push(Outcome { to: transition.from.clone(), ..Default::default() });
    }
}

fn setting(form: &mut Form, id: MachineId, transition: usize, action: &String) {
    let mut ticked = form.session.is_ticked(id, action);
    if form.ui.checkbox(&mut ticked, "Configurable").on_hover_text("Synthesis may restrict this action.").changed() {
        form.requests.push(Request::Tick(id, action.clone(), ticked));
    }
    let lines = form.session.solution().and_then(|_| form.session.arrow_settings(id).remove(&transition));
    for line in lines.into_iter().flatten() {
        widgets::remark(form.ui, Palette::of(form.ui).setting, icon::SLIDERS_HORIZONTAL, &line);
    }
}
