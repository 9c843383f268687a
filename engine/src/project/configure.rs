//! Writes config-settings into a project's own guards.

use super::condition::{Condition, Grip, tested_state};
use super::{Machine, MachineId, Project, Setting, Transition};
use crate::compile::{allowed_action, family_as_forall};
use crate::diagnostic::Span;
use crate::syntax::{self, DomainKind, Kind, Node};

/// The project in which each setting is part of its action's guards, and in which formulas spell
/// out what `allowed(…)` meant. The settings must be ones that compile for the project.
///
/// Where settings would leave an agent no legal action, the new project lets it wait.
pub fn apply_settings(project: &Project, settings: &[Setting]) -> Project {
    let restrictions: Vec<Restriction> =
        settings.iter().filter_map(|setting| Restriction::new(project, setting)).collect();
    let mut configured = project.clone();
    for (id, machine) in project.machines() {
        for transition in configured.machine_mut(id).into_iter().flat_map(|machine| &mut machine.transitions) {
            let own = restrictions.iter().filter(|own| own.machine == id && own.action == transition.action);
            transition.guard = restricted_guard(machine, transition, own);
        }
    }
    let formulas = configured.properties.iter_mut().map(|property| &mut property.formula);
    for formula in formulas.chain(&mut configured.fairness) {
        *formula = spell_out_allowed(project, formula, &restrictions);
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
    arguments: Vec<&'s str>,
    text: &'s str,
    guard: Node<'s>,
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
            arguments: arguments.iter().map(|argument| &setting.action[argument.span.clone()]).collect(),
            text: &setting.guard,
            guard: syntax::expression(&setting.guard).ok()?,
        })
    }

    /// That the guard holds if the setting is for this agent and these arguments.
    fn applied_to(&self, agent: &str, arguments: &[&str], guard: Condition) -> Condition {
        let pairs = self.agent.map(|own| (agent, own)).into_iter();
        let pairs = pairs.chain(arguments.iter().copied().zip(self.arguments.iter().copied()));
        let exemptions = pairs.map(|(actual, own)| Condition::Text(format!("{actual} != {own}"), Grip::Tight));
        Condition::join(exemptions.chain([guard]), Grip::Or)
    }
}

fn restricted_guard<'s>(
    machine: &Machine,
    transition: &Transition,
    restrictions: impl Iterator<Item = &'s Restriction<'s>>,
) -> String {
    let parameters = syntax::parameters(&transition.parameters).unwrap_or_default();
    let parameters: Vec<&str> = parameters.iter().map(|binding| binding.name.text).collect();
    let added = restrictions.map(|restriction| {
        restriction.applied_to(
            "self",
            &parameters,
            Condition::in_state(&restriction.guard, restriction.text, machine, &transition.from),
        )
    });
    let added = Condition::join(added, Grip::And);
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

fn spell_out_allowed(project: &Project, formula: &str, restrictions: &[Restriction]) -> String {
    let parseable = family_as_forall(formula).unwrap_or_else(|| formula.to_owned());
    let Ok(sentence) = syntax::formula(&parseable) else { return formula.to_owned() };
    let (mut edits, mut pending) = (Vec::new(), vec![(&sentence.body, Vec::new())]);
    while let Some((node, mut bound)) = pending.pop() {
        if let Kind::Quantified(quantified) = &node.kind {
            bound.extend(&quantified.bindings);
        }
        match allowed_action(node).and_then(|action| setting_as_formula(project, action, formula, &bound, restrictions))
        {
            Some(meaning) => edits.push((node.span.clone(), meaning)),
            None => pending.extend(node.operands().into_iter().map(|operand| (operand, bound.clone()))),
        }
    }
    rewrite(formula, &(0..formula.len()), edits)
}

/// `None` if no setting is about the action.
fn setting_as_formula(
    project: &Project,
    action: &Node,
    text: &str,
    bound: &[&syntax::Binding],
    restrictions: &[Restriction],
) -> Option<String> {
    let (callee, arguments) = split_call(action);
    let Kind::Member(agent, name) = &callee.kind else { return None };
    let machine = machine_of(project, agent, bound)?;
    let agent = &text[agent.span.clone()];
    let arguments: Vec<&str> = arguments.iter().map(|argument| &text[argument.span.clone()]).collect();
    let own = restrictions.iter().filter(|own| own.machine == machine && own.action == name.text);
    let parts = Vec::from_iter(own.map(|restriction| {
        let mut edits = Vec::new();
        qualify(project, project.machine(machine)?, &restriction.guard, agent, &mut edits);
        let guard = rewrite(restriction.text, &restriction.guard.span, edits);
        Some(restriction.applied_to(agent, &arguments, Condition::Text(guard, Grip::of(&restriction.guard))))
    }));
    (!parts.is_empty())
        .then(|| format!("({})", Condition::join(parts.into_iter().flatten(), Grip::And).within(Grip::Loose)))
}

/// The edits that turn a guard of an agent into a condition that anybody can read.
fn qualify(project: &Project, machine: &Machine, node: &Node, agent: &str, edits: &mut Vec<(Span, String)>) {
    let is_own = |name: &str| name == "state" || machine.variables.iter().any(|variable| variable.name == name);
    let is_per_agent = |name: &str| {
        project.environment.variables.iter().any(|variable| variable.name == name && !variable.per.trim().is_empty())
    };
    match &node.kind {
        Kind::Myself => edits.push((node.span.clone(), agent.to_owned())),
        Kind::Name(name) if is_per_agent(name) => edits.push((node.span.clone(), format!("{name}[{agent}]"))),
        Kind::Name(name) if is_own(name) => edits.push((node.span.clone(), format!("{agent}.{name}"))),
        Kind::Index(array, index) if array.as_name().is_some_and(is_per_agent) => {
            qualify(project, machine, index, agent, edits)
        }
        Kind::Compare(_, left, _) if left.as_name() == Some("state") && tested_state(node, machine).is_some() => {
            qualify(project, machine, left, agent, edits);
        }
        _ => node.operands().into_iter().for_each(|operand| qualify(project, machine, operand, agent, edits)),
    }
}

/// The machine of an agent that is written as `Robot`, `Robot[…]` or a bound name.
fn machine_of(project: &Project, agent: &Node, bound: &[&syntax::Binding]) -> Option<MachineId> {
    let name = if let Kind::Index(template, _) = &agent.kind { template.as_name() } else { agent.as_name() }?;
    let name = match bound.iter().rfind(|binding| binding.name.text == name).map(|binding| &binding.domain.kind) {
        Some(DomainKind::Named(template)) => template,
        Some(DomainKind::Values(agents)) => return machine_of(project, &agents[0], &[]),
        _ => name,
    };
    let named = project.machines().find(|(_, machine)| machine.name == name).map(|(id, _)| id);
    named.or((name == "Environment").then_some(MachineId::Environment))
}

fn split_call<'n, 't>(node: &'n Node<'t>) -> (&'n Node<'t>, &'n [Node<'t>]) {
    if let Kind::Call(callee, arguments) = &node.kind { (callee, arguments) } else { (node, &[]) }
}
