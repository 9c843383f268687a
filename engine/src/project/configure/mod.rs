//! Writes config-settings into a project's own guards.

mod allowed;
mod mail;
mod meaning;
mod senders;
mod stranding;
#[cfg(test)]
mod tests;

use super::condition::{Condition, Grip};
use super::{Element, Machine, MachineId, Project, Setting, Transition};
use crate::control::Control;
use crate::diagnostic::{Diagnostic, Place, Span};
use crate::syntax::{self, Binding, Domain, DomainKind, Kind, Node};

/// The project in which each setting is part of its action's guards, and in which formulas spell
/// out what `allowed(…)` meant. It is refused unless every guard and formula is shown to mean what
/// it did under the settings, and that they never leave an agent without a legal action.
pub fn apply_settings(project: &Project, settings: &[Setting], control: &Control) -> Result<Project, Vec<Diagnostic>> {
    let (project, settings) = &crate::floor::adopt_rules(project, settings)?;
    if settings.is_empty() {
        return Ok(project.clone());
    }
    if let Some(index) = project.lemmas.iter().position(|lemma| syntax::mentions(&lemma.text, "allowed")) {
        let error = Diagnostic::error(
            Place::Element(Element::Lemma(index)),
            "this lemma speaks of the settings, and would change its meaning",
        );
        return Err(vec![error.with_remedy("keep the settings as a named configuration")]);
    }
    let model = meaning::compile_part(project, settings, &[])?;
    let is_vehicle = |agent: &_| model.floor.iter().any(|plant| plant.vehicle(*agent).is_some());
    if let Some(Setting { agent, action, .. }) = settings.iter().find(|it| model.subjects(it).0.iter().any(is_vehicle))
    {
        let message =
            format!("the setting for {agent}.{action} is for no one lane, so it cannot join the floor's rules");
        let remedy =
            "write one for each lane, as in \"move(dock, aisle)\", or keep the settings as a named configuration";
        return Err(vec![Diagnostic::error(Place::Whole, message).with_remedy(remedy)]);
    }
    let restrictions: Vec<Restriction> =
        settings.iter().filter_map(|setting| Restriction::new(project, setting)).collect();
    let written = |keeps_mailboxes| {
        let mut configured = with_guards(project, &restrictions, keeps_mailboxes);
        let formulas = configured.properties.iter_mut().map(|property| &mut property.formula);
        for formula in formulas.chain(&mut configured.fairness) {
            *formula = allowed::spell_out(project, &model, formula, &restrictions);
        }
        configured
    };
    let mut configured = written(false);
    if !project.messages.is_empty() && !meaning::keeps_variables(&model, &configured) {
        configured = written(true);
    }
    meaning::confirm(project, settings, &configured)?;
    stranding::rule_out(model, control).map(|()| configured)
}

/// With `keeps_mailboxes`, what is added to the guard of a transition that sends has no bearing on which mailboxes exist.
fn with_guards(project: &Project, restrictions: &[Restriction], keeps_mailboxes: bool) -> Project {
    let mut configured = project.clone();
    for (id, machine) in project.machines() {
        let runs_it =
            |host: &Machine| project.drawings_run_by(host).iter().any(|drawing| std::ptr::eq(*drawing, machine));
        let hosts = Vec::from_iter(project.machines().filter(|(_, host)| runs_it(host)).map(|(id, _)| id));
        for transition in configured.machine_mut(id).into_iter().flat_map(|machine| &mut machine.transitions) {
            let own = restrictions.iter().filter(|own| hosts.contains(&own.machine) && own.action == transition.action);
            let added = added_condition(project, machine, transition, own);
            let is_set_apart = keeps_mailboxes && mail::may_send(project, transition);
            transition.guard = restricted_guard(transition, if is_set_apart { mail::set_apart(added) } else { added });
        }
    }
    configured
}

/// A part of a text with some of its own parts, which do not overlap, replaced.
pub(crate) fn rewrite(text: &str, part: &Span, mut edits: Vec<(Span, String)>) -> String {
    edits.sort_by_key(|(span, _)| span.start);
    let (mut result, mut position) = (String::new(), part.start);
    for (span, replacement) in edits {
        result.extend([&text[position..span.start], &replacement]);
        position = span.end;
    }
    result + &text[position..part.end]
}

/// A setting, parsed.
struct Restriction<'s> {
    machine: MachineId,
    /// Such as `Receiver[2]`, unless it is for every agent of the machine.
    agent: Option<&'s str>,
    action: &'s str,
    arguments: Vec<Operand>,
    text: &'s str,
    guard: Node<'s>,
}

/// One side of a comparison.
enum Operand {
    /// The name of an enumeration's value. The language cannot compare two different ones.
    Value(String),
    Other(String),
}

impl<'s> Restriction<'s> {
    fn new(project: &Project, setting: &'s Setting) -> Option<Self> {
        let agent = syntax::expression(&setting.agent).ok()?;
        let action = syntax::expression(&setting.action).ok()?;
        let (action, arguments) = split_call(&action);
        Some(Self {
            machine: machine_of(project, &agent, &[])?,
            agent: agent.as_name().is_none().then_some(setting.agent.trim()),
            action: action.as_name()?,
            arguments: arguments.iter().map(|argument| Operand::new(project, argument, &setting.action, &[])).collect(),
            text: &setting.guard,
            guard: syntax::expression(&setting.guard).ok()?,
        })
    }

    /// That the guard holds if the setting is for this agent and these arguments.
    fn applied_to(&self, agent: &str, arguments: &[Operand], guard: Condition) -> Condition {
        let other_agent = self.agent.map(|own| Condition::Text(format!("{agent} != {own}"), Grip::Tight));
        let other_arguments = arguments.iter().zip(&self.arguments).map(|(actual, own)| actual.differs_from(own));
        Condition::join(other_agent.into_iter().chain(other_arguments).chain([guard]), Grip::Or)
    }
}

impl Operand {
    fn new(project: &Project, node: &Node, text: &str, bound: &[&Binding]) -> Self {
        let is_declared = |name: &str| {
            bound.iter().any(|binding| binding.name.text == name)
                || project.constants.iter().any(|constant| constant.name == name)
                || machine_named(project, name).is_some()
        };
        let written = &text[node.span.clone()];
        match node.kind {
            Kind::Name(name) if !is_declared(name) => Self::Value(name.to_owned()),
            Kind::Boolean(_) | Kind::Number(_) | Kind::Nobody | Kind::Name(_) | Kind::Index(..) => {
                Self::Other(written.to_owned())
            }
            _ => Self::Other(format!("({written})")),
        }
    }

    fn differs_from(&self, other: &Self) -> Condition {
        match (self, other) {
            (Self::Value(left), Self::Value(right)) => Condition::Decided(left != right),
            (Self::Value(left) | Self::Other(left), Self::Value(right) | Self::Other(right)) => {
                Condition::Text(format!("{left} != {right}"), Grip::Tight)
            }
        }
    }
}

fn added_condition<'s>(
    project: &Project,
    machine: &Machine,
    transition: &Transition,
    restrictions: impl Iterator<Item = &'s Restriction<'s>>,
) -> Condition {
    let parameters = syntax::parameters(&transition.parameters).unwrap_or_default();
    let names = parameters.iter().map(|binding| binding.name.text).chain(senders::named(machine, &transition.guard));
    let parameters = Vec::from_iter(names.map(|name| Operand::Other(name.to_owned())));
    let added = restrictions.map(|restriction| {
        let guard = Condition::in_state(&restriction.guard, restriction.text, machine, &transition.from);
        let applied = restriction.applied_to("self", &parameters, guard);
        if mail::may_bind(project, &applied) { mail::set_apart(applied) } else { applied }
    });
    Condition::join(added, Grip::And)
}

fn restricted_guard(transition: &Transition, added: Condition) -> String {
    let drawn = match syntax::expression(&transition.guard) {
        _ if added == Condition::Decided(true) => return transition.guard.clone(),
        _ if transition.guard.trim().is_empty() => Condition::Decided(true),
        Ok(node) => Condition::verbatim(&node, &transition.guard),
        Err(_) => Condition::Text(transition.guard.clone(), Grip::Loose),
    };
    // What was drawn stays readable even where the setting forbids the action for good.
    let added = if added == Condition::Decided(false) { Condition::Text("false".into(), Grip::Tight) } else { added };
    Condition::join([drawn, added], Grip::And).within(Grip::Loose)
}

/// The machine of an agent that is written as `Robot`, `Robot[…]` or a bound name.
fn machine_of(project: &Project, agent: &Node, bound: &[&Binding]) -> Option<MachineId> {
    let name = if let Kind::Index(template, _) = &agent.kind { template.as_name() } else { agent.as_name() }?;
    match bound.iter().rposition(|binding| binding.name.text == name) {
        Some(at) => machine_of_members(project, &bound[at].domain, &bound[..at]),
        None => machine_named(project, name),
    }
}

/// The project compiles, so its types do not name each other in a circle.
fn machine_of_members(project: &Project, domain: &Domain, bound: &[&Binding]) -> Option<MachineId> {
    match &domain.kind {
        DomainKind::Values(agents) => agents.iter().find_map(|agent| machine_of(project, agent, bound)),
        DomainKind::Named(name) => match project.types.iter().find(|named| named.name == *name) {
            Some(named) => machine_of_members(project, &syntax::domain(&named.text).ok()?, &[]),
            None => machine_named(project, name),
        },
        DomainKind::Boolean | DomainKind::Range(..) => None,
    }
}

fn machine_named(project: &Project, name: &str) -> Option<MachineId> {
    let named = project.machines().find(|(_, machine)| machine.name == name).map(|(id, _)| id);
    named.or((name == "Environment").then_some(MachineId::Environment))
}

fn split_call<'n, 't>(node: &'n Node<'t>) -> (&'n Node<'t>, &'n [Node<'t>]) {
    if let Kind::Call(callee, arguments) = &node.kind { (callee, arguments) } else { (node, &[]) }
}

impl Project {
    /// A machine, then the sub-networks that its states run, however deep.
    pub fn drawings_run_by<'p>(&'p self, machine: &'p Machine) -> Vec<&'p Machine> {
        let (mut drawings, mut next) = (vec![machine], 0);
        while let Some(drawing) = drawings.get(next).copied() {
            for network in self.templates.iter().filter(|template| template.is_network) {
                let is_run = drawing.states.iter().any(|state| state.runs.trim() == network.name);
                let is_new = drawings.iter().all(|known| !std::ptr::eq(*known, network));
                drawings.extend((is_run && is_new).then_some(network));
            }
            next += 1;
        }
        drawings
    }
}
