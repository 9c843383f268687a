//! Replaces `allowed(…)` in a formula by the guards of the settings.

use super::{Operand, Restriction, machine_of, rewrite, split_call};
use crate::compile::{allowed_action, family_as_forall};
use crate::diagnostic::Span;
use crate::model::{Domain, Model, Seen};
use crate::project::condition::{Condition, Grip, tested_state};
use crate::project::{Machine, Project};
use crate::syntax::{self, Binding, DomainKind, INBOX, Kind, Node, Quantified};

pub(super) fn spell_out(project: &Project, model: &Model, formula: &str, restrictions: &[Restriction]) -> String {
    let parseable = family_as_forall(formula).unwrap_or_else(|| formula.to_owned());
    let Ok(sentence) = syntax::formula(&parseable) else { return formula.to_owned() };
    let (mut edits, mut pending) = (Vec::new(), vec![(&sentence.body, Vec::new())]);
    while let Some((node, mut bound)) = pending.pop() {
        if let Kind::Quantified(quantified) = &node.kind {
            bound.extend(&quantified.bindings);
        }
        let site = Site { project, model, formula, bound: &bound };
        match allowed_action(node).and_then(|action| site.meaning(action, restrictions)) {
            Some(meaning) => edits.push((node.span.clone(), meaning)),
            None => pending.extend(node.operands().into_iter().map(|operand| (operand, bound.clone()))),
        }
    }
    rewrite(formula, &(0..formula.len()), edits)
}

/// Where an `allowed(…)` stands.
struct Site<'a> {
    project: &'a Project,
    model: &'a Model,
    formula: &'a str,
    bound: &'a [&'a Binding<'a>],
}

impl Site<'_> {
    /// `None` if no setting is about the action.
    fn meaning(&self, action: &Node, restrictions: &[Restriction]) -> Option<String> {
        let (callee, arguments) = split_call(action);
        let Kind::Member(agent, name) = &callee.kind else { return None };
        let id = machine_of(self.project, agent, self.bound)?;
        let (machine, agent) = (self.project.machine(id)?, &self.formula[agent.span.clone()]);
        let view = self.model.agents.iter().find(|agent| agent.machine == id).map_or(&[][..], |agent| &agent.view);
        let arguments =
            Vec::from_iter(arguments.iter().map(|node| Operand::new(self.project, node, self.formula, self.bound)));
        let own = restrictions.iter().filter(|own| own.machine == id && own.action == name.text);
        let parts = Vec::from_iter(own.map(|restriction| {
            let (text, guard) = (restriction.text, &restriction.guard);
            let mut qualifier = Qualifier { site: self, machine, view, agent, text, names: vec![], edits: vec![] };
            qualifier.visit(guard);
            let qualified = Condition::Text(rewrite(text, &guard.span, qualifier.edits), Grip::of(guard));
            restriction.applied_to(agent, &arguments, qualified)
        }));
        (!parts.is_empty()).then(|| format!("({})", Condition::join(parts, Grip::And).within(Grip::Loose)))
    }
}

/// Collects the edits that turn a guard of an agent into a condition that anybody can read.
struct Qualifier<'a> {
    site: &'a Site<'a>,
    machine: &'a Machine,
    view: &'a [Seen],
    agent: &'a str,
    text: &'a str,
    /// The names that the guard binds, innermost last, and what each is called in the formula.
    names: Vec<(String, String)>,
    edits: Vec<(Span, String)>,
}

impl Qualifier<'_> {
    fn visit(&mut self, node: &Node) {
        let agent = self.agent;
        match &node.kind {
            Kind::Myself => self.edits.push((node.span.clone(), agent.to_owned())),
            Kind::Name(name) => self.edits.extend(self.spelling(name).map(|spelling| (node.span.clone(), spelling))),
            Kind::Quantified(quantified) => self.quantified(quantified),
            Kind::Call(callee, senders) => {
                if callee.as_name() == Some(INBOX) {
                    self.edits.push((callee.span.clone(), format!("{agent}.{INBOX}")));
                }
                callee.operands().into_iter().chain(senders).for_each(|part| self.visit(part));
            }
            Kind::Member(state, _) if let Some(name) = self.free_name(state).filter(|name| self.runs_network(name)) => {
                self.edits.push((state.span.clone(), format!("{agent}.{name}")));
            }
            Kind::Mail(mail) => {
                let verb = node.span.start + self.text[node.span.clone()].find("has").unwrap_or(0);
                self.edits.extend(mail.receiver.is_none().then(|| (verb..verb, format!("{agent} "))));
                node.operands().into_iter().for_each(|operand| self.visit(operand));
            }
            Kind::Index(array, index) => {
                if !array.as_name().is_some_and(|name| self.is_per_agent(name)) {
                    self.visit(array);
                }
                if !self.is_index_name(array, index) {
                    self.visit(index);
                }
            }
            Kind::Compare(_, left, right)
                if self.is_value_name(left, right)
                    || left.as_name() == Some("state") && tested_state(node, self.machine).is_some() =>
            {
                self.visit(left)
            }
            _ => node.operands().into_iter().for_each(|operand| self.visit(operand)),
        }
    }

    fn quantified(&mut self, quantified: &Quantified) {
        let (outer, mut last_domain) = (self.names.len(), None);
        for Binding { name, domain } in &quantified.bindings {
            // The names in `i, j in Robot` share the text of their domain.
            match &domain.kind {
                _ if last_domain.replace(&domain.span) == Some(&domain.span) => {}
                DomainKind::Range(low, high) => [low, high].into_iter().for_each(|end| self.visit(end)),
                DomainKind::Values(values) => values.iter().for_each(|value| self.listed(value)),
                DomainKind::Boolean | DomainKind::Named(_) => {}
            }
            let fresh = self.uncaptured(name.text);
            self.edits.push((name.span.clone(), fresh.clone()));
            self.names.push((name.text.to_owned(), fresh));
        }
        quantified.filter.iter().chain([&quantified.body]).for_each(|part| self.visit(part));
        self.names.truncate(outer);
    }

    /// A list holds only constants, so a name in it is never a variable.
    fn listed(&mut self, value: &Node) {
        if value.as_name().is_none_or(|name| self.bound_as(name).is_some()) {
            self.visit(value);
        }
    }

    /// The name, or a new one if it would hide a name that the formula binds.
    fn uncaptured(&self, name: &str) -> String {
        let mut fresh = name.to_owned();
        if self.site.bound.iter().any(|binding| binding.name.text == name) {
            while self.text.contains(&fresh) || self.site.formula.contains(&fresh) {
                fresh.push('_');
            }
        }
        fresh
    }

    fn spelling(&self, name: &str) -> Option<String> {
        let declares = |drawing: &Machine| {
            drawing.variables.iter().any(|it| it.name == name) || drawing.conditions.iter().any(|it| it.name == name)
        };
        let is_own = name == "state" || self.site.project.drawings_run_by(self.machine).into_iter().any(declares);
        match self.bound_as(name) {
            Some(fresh) => Some(fresh.clone()),
            None if is_own => Some(format!("{}.{name}", self.agent)),
            None => self.is_per_agent(name).then(|| format!("{name}[{}]", self.agent)),
        }
    }

    fn runs_network(&self, state: &str) -> bool {
        self.machine.states.iter().any(|other| other.name == state && !other.runs.trim().is_empty())
    }

    fn bound_as(&self, name: &str) -> Option<&String> {
        self.names.iter().rfind(|(written, _)| written == name).map(|(_, fresh)| fresh)
    }

    fn is_per_agent(&self, name: &str) -> bool {
        let shared = &self.site.project.environment.variables;
        shared.iter().any(|variable| variable.name == name && !variable.per.trim().is_empty())
    }

    /// Beside a variable, the name of one of its values means that value, whatever else has the name.
    fn is_value_name(&self, variable: &Node, value: &Node) -> bool {
        let written = &self.text[variable.span.clone()];
        let array = if let Kind::Index(array, _) = &variable.kind { array.as_name() } else { None };
        let mut cells = self
            .view
            .iter()
            .filter(|it| it.spelling == written || it.spelling.split('[').next() == array.or(variable.as_name()));
        cells.any(|seen| match (&self.site.model.variables[seen.variable].domain, self.free_name(value)) {
            (Domain::Named(values), Some(name)) => values.iter().any(|value| value == name),
            _ => false,
        })
    }

    /// Likewise for an index of an array.
    fn is_index_name(&self, array: &Node, index: &Node) -> bool {
        let cell = array.as_name().zip(self.free_name(index)).map(|(array, index)| format!("{array}[{index}]"));
        self.view.iter().any(|seen| Some(&seen.spelling) == cell.as_ref())
    }

    fn free_name<'t>(&self, node: &Node<'t>) -> Option<&'t str> {
        node.as_name().filter(|name| self.bound_as(name).is_none())
    }
}
