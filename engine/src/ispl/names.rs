//! Declares agents, variables and actions, and looks their names up.

use std::collections::hash_map::Entry;

use index_vec::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};

use super::grammar::{self, Declaration, Values};
use super::{Checked, Compiler, error};
use crate::diagnostic::{Place, Span};
use crate::model::{Action, ActionId, Agent, AgentId, Domain, ENVIRONMENT, ExprId, Seen, VarId, Variable};
use crate::project::MachineId;
use crate::syntax::{Name, Node, WAIT};

#[derive(Default)]
pub(super) struct Names<'f> {
    agents: FxHashMap<&'f str, AgentId>,
    pub of: IndexVec<AgentId, AgentNames<'f>>,
    pub declarations: IndexVec<VarId, &'f Declaration<'f>>,
    /// The position of each named value of each variable.
    pub values: FxHashMap<(VarId, &'f str), i64>,
    /// What one variable's value is among another's, where that has been worked out.
    pub renumbered: FxHashMap<(VarId, VarId), Option<ExprId>>,
    pub propositions: FxHashMap<&'f str, ExprId>,
    pub groups: FxHashMap<&'f str, Vec<AgentId>>,
}

pub(super) struct AgentNames<'f> {
    pub written: &'f grammar::Agent<'f>,
    pub variables: FxHashMap<&'f str, VarId>,
    actions: FxHashMap<&'f str, ActionId>,
    /// The environment's variables that the agent sees, in order.
    pub observed: Vec<VarId>,
    pub red: ExprId,
}

impl<'f> Compiler<'f> {
    pub(super) fn declare_agents(&mut self) {
        for written in self.distinct("agent", &self.file.agents, |agent| &agent.name) {
            let id = self.model.agents.push(Agent {
                name: written.name.text.to_owned(),
                machine: self.model.agents.len().checked_sub(1).map_or(MachineId::Environment, MachineId::Template),
                template: written.name.text.to_owned(),
                location: None,
                view: Vec::new(),
                actions: IndexVec::new(),
                moves: IndexVec::new(),
                finished: ExprId::FALSE,
            });
            self.names.agents.insert(written.name.text, id);
            let (variables, actions, observed) = Default::default();
            self.names.of.push(AgentNames { written, variables, actions, observed, red: ExprId::FALSE });
            for declaration in self.distinct("variable", &written.variables, |declaration| &declaration.name) {
                self.declare_variable(id, declaration);
            }
            self.refuse_variables_named_like_values(id);
            self.declare_actions(id);
            if id != ENVIRONMENT {
                self.observe(id);
            }
        }
    }

    /// The first item of each name. The others get a warning.
    fn distinct<T>(&mut self, what: &str, items: &'f [T], name_of: impl Fn(&'f T) -> &'f Name<'f>) -> Vec<&'f T> {
        let mut seen = FxHashSet::default();
        let (first, repeated): (Vec<&T>, _) = items.iter().partition(|item| seen.insert(name_of(item).text));
        for name in repeated.into_iter().map(name_of) {
            self.warn(&name.span, format!("the {what} \"{}\" is declared again; the first one counts", name.text));
        }
        first
    }

    fn declare_variable(&mut self, owner: AgentId, declaration: &'f Declaration<'f>) {
        let id = self.names.declarations.push(declaration);
        let domain = match &declaration.values {
            Values::Boolean => Domain::Boolean,
            &Values::Range(low, high) if low > high => {
                let message = format!("the range {low}..{high} has its low end above its high end");
                self.attempt::<()>(|_| Err(error(&declaration.span, message)));
                Domain::Integer { low: high, high: low }
            }
            &Values::Range(low, high) => Domain::Integer { low, high },
            Values::Named(names) => {
                let names = self.distinct("value", names, |name| name);
                self.names.values.extend(names.iter().map(|name| (id, name.text)).zip(0..));
                Domain::Named(names.iter().map(|name| name.text.to_owned()).collect())
            }
        };
        let name = declaration.name.text;
        let origin = Place::File(declaration.span.clone());
        self.model.variables.push(Variable { name: name.to_owned(), owner, domain, origin });
        self.model.agents[owner].view.push(Seen { variable: id, spelling: name.to_owned() });
        self.names.of[owner].variables.insert(name, id);
    }

    fn refuse_variables_named_like_values(&mut self, agent: AgentId) {
        let public = self.names.of[ENVIRONMENT].written.variables.iter().filter(|declaration| declaration.public);
        let mut clashes = FxHashMap::default();
        for declaration in self.names.of[agent].written.variables.iter().chain(public) {
            let Values::Named(values) = &declaration.values else { continue };
            for value in values {
                let Some(&variable) = self.names.of[agent].variables.get(value.text) else { continue };
                if let Entry::Vacant(clash) = clashes.entry(variable) {
                    let holder = clash.insert(declaration.name.text);
                    let message = format!("\"{}\" is both a variable and a value of \"{holder}\"", value.text);
                    self.attempt::<()>(|this| Err(error(&this.names.declarations[variable].name.span, message)));
                }
            }
        }
    }

    fn declare_actions(&mut self, agent: AgentId) {
        let action = |name: &str| Action { name: name.to_owned(), arguments: Vec::new(), allowed: ExprId::TRUE };
        for name in self.distinct("action", &self.names.of[agent].written.actions, |name| name) {
            self.names.of[agent].actions.insert(name.text, self.model.agents[agent].actions.push(action(name.text)));
        }
        if self.model.agents[agent].actions.is_empty() {
            self.model.agents[agent].actions.push(action(WAIT));
        }
    }

    fn observe(&mut self, agent: AgentId) {
        let environment = self.model.agents[ENVIRONMENT].view.iter().map(|seen| seen.variable);
        let mut observed: Vec<VarId> = environment.take_while(|id| self.names.declarations[*id].public).collect();
        for name in &self.names.of[agent].written.observed {
            observed.extend(self.attempt(|this| this.variable(ENVIRONMENT, name.text, &name.span)));
        }
        observed.sort_unstable();
        observed.dedup();
        let seen = observed.iter().map(|&variable| Seen { variable, spelling: self.model.variable_name(variable) });
        let seen: Vec<Seen> = seen.collect();
        self.model.agents[agent].view.extend(seen);
        self.names.of[agent].observed = observed;
    }

    pub(super) fn agent(&self, name: &str, span: &Span) -> Checked<AgentId> {
        self.names.agents.get(name).copied().ok_or_else(|| {
            if self.names.groups.contains_key(name) {
                return error(span, format!("\"{name}\" is a group, but an agent is needed here"));
            }
            let known = self.model.agents.iter().map(|agent| &agent.name);
            error(span, format!("unknown agent \"{name}\"")).suggesting(name, known)
        })
    }

    pub(super) fn named_agent(&self, node: &Node) -> Checked<AgentId> {
        self.agent(node.as_name().ok_or_else(|| error(&node.span, "expected an agent's name"))?, &node.span)
    }

    pub(super) fn is_agent(&self, name: &str) -> bool {
        self.names.agents.contains_key(name)
    }

    pub(super) fn variable(&self, owner: AgentId, name: &str, span: &Span) -> Checked<VarId> {
        let owner = &self.names.of[owner];
        owner.variables.get(name).copied().ok_or_else(|| {
            let known = owner.written.variables.iter().map(|declaration| declaration.name.text);
            error(span, format!("{} has no variable \"{name}\"", owner.written.name.text)).suggesting(name, known)
        })
    }

    pub(super) fn action(&self, agent: AgentId, name: &str, span: &Span) -> Checked<ActionId> {
        let agent = &self.names.of[agent];
        agent.actions.get(name).copied().ok_or_else(|| {
            let known = agent.written.actions.iter().map(|action| action.text);
            error(span, format!("{} has no action \"{name}\"", agent.written.name.text)).suggesting(name, known)
        })
    }
}
