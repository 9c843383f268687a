//! Names, members and indices: what they stand for, and who may read them.

use std::rc::Rc;

use super::blueprint::{Declaration, LOCATION, SHARED, Sight};
use super::context::{Access, Context, Subject};
use super::mail::InboxPath;
use super::networks::Inside;
use super::types::{Type, Value, ZERO, beyond, candidates, select};
use super::{Checked, Global, Reported};
use crate::diagnostic::{Repair, Span};
use crate::model::{Bounds, ExprId, VarId};
use crate::syntax::{Kind, Name, Node};

pub(super) enum Meaning<'p> {
    Value(Value),
    /// A machine's name, before any index.
    Machine(usize),
    /// A blueprint and the number of one of its agents, which has been checked.
    Agent(usize, ExprId),
    Variable(Slot<'p>),
    /// A state that runs a sub-network.
    Network(Inside),
}

/// A variable of an agent that may be computed, at an index that may be computed.
pub(super) struct Slot<'p> {
    pub declaration: Rc<Declaration<'p>>,
    pub owner: ExprId,
    pub index: Option<ExprId>,
}

impl<'p> Context<'_, 'p> {
    pub fn path_value(&mut self, node: &Node) -> Checked<Value> {
        let meaning = self.resolve(node)?;
        self.value_of(meaning, &node.span)
    }

    pub fn resolve(&mut self, node: &Node) -> Checked<Meaning<'p>> {
        match &node.kind {
            _ if let Some(path) = InboxPath::of(node) => self.inbox_value(&path, &node.span).map(Meaning::Value),
            Kind::Name(name) if self.named_condition(name).is_some() => self.closed_clause(node).map(Meaning::Value),
            Kind::Myself => match self.subject {
                Some(Subject { blueprint, number }) => Ok(Meaning::Agent(blueprint, self.exprs().constant(number))),
                None => Err(self.error(&node.span, "there is no \"self\" here")),
            },
            Kind::Name(name) => self.name(name, &node.span),
            Kind::Member(base, name) => self.member(base, name, &node.span),
            Kind::Index(base, index) => self.index(base, index, &node.span),
            _ => self.value(node).map(Meaning::Value),
        }
    }

    /// The blueprint and the number of the agent that a node stands for.
    pub fn agent(&mut self, node: &Node) -> Checked<(usize, ExprId)> {
        let meaning = self.resolve(node)?;
        self.agent_of(meaning, node)
    }

    fn agent_of(&mut self, meaning: Meaning<'p>, node: &Node) -> Checked<(usize, ExprId)> {
        if let Meaning::Agent(blueprint, number) = meaning {
            return Ok((blueprint, number));
        }
        let value = self.value_of(meaning, &node.span)?;
        let Type::Agent(blueprint) = value.kind else {
            return Err(
                self.error(&node.span, format!("expected an agent, found {}", self.compiler.describe(value.kind)))
            );
        };
        let numbers = self.compiler.blueprints[blueprint].numbers();
        let [is_none, _] = beyond(self.exprs(), value.expr, numbers);
        self.fault(is_none, &node.span, |_| "is none, where an agent is needed".to_owned())?;
        Ok((blueprint, value.expr))
    }

    /// Whether a name means anything other than a value of an enumeration.
    pub fn is_declared(&self, name: &str) -> bool {
        self.bound.iter().any(|(bound, _)| bound == name)
            || self.is_variable(name)
            || self.named_condition(name).is_some()
            || self.compiler.globals.contains_key(name)
    }

    /// How to test for a state whose bare name was used as a condition.
    pub fn state_test(&self, name: &str) -> Option<String> {
        let blueprints = &self.compiler.blueprints;
        if self.subject.is_some_and(|subject| blueprints[subject.blueprint].states.contains_key(name)) {
            return Some(format!("{LOCATION} == {name}"));
        }
        blueprints
            .iter()
            .find(|machine| machine.states.contains_key(name))
            .map(|of| format!("{}.{name}", of.agent_name(1)))
    }

    pub fn unknown_name(&mut self, name: &str, span: &Span) -> Reported {
        if self.lacks_names {
            return Reported;
        }
        let error = self.diagnostic(span, format!("unknown name \"{name}\""));
        if let Some(owner) = self.compiler.blueprints.iter().find(|machine| machine.variables.contains_key(name)) {
            let remedy = format!("it is a variable of {}, as in \"{}.{name}\"", owner.name, owner.agent_name(1));
            return self.compiler.report(error.with_remedy(remedy));
        }
        let own = self.subject.map_or(SHARED, |subject| subject.blueprint);
        let bound = self.bound.iter().map(|(name, _)| name.clone());
        self.compiler.misspelt(error, name, |compiler| {
            let machines = [own, SHARED].into_iter().filter_map(|blueprint| compiler.blueprints.get(blueprint));
            let members = machines.flat_map(|machine| machine.variables.keys().chain(machine.conditions.keys()));
            let declared = members.chain(compiler.globals.keys()).copied();
            let values = compiler.enumerations.all_values().map(String::as_str);
            bound.chain(declared.chain(values).chain(["true", "false", "none", "self"]).map(str::to_owned)).collect()
        })
    }

    /// The slot's index. An agent's own element of an array of the environment needs none.
    pub fn index_of(&mut self, slot: &Slot, span: &Span) -> Checked<ExprId> {
        let declaration = &slot.declaration;
        let own =
            self.subject.filter(|own| declaration.blueprint == SHARED && declaration.is_per_agent_of(own.blueprint));
        match (slot.index, &declaration.per, own) {
            (Some(index), ..) => Ok(index),
            (None, None, _) => Ok(ZERO),
            (None, _, Some(own)) => Ok(self.exprs().constant(own.number)),
            (None, Some(per), None) => {
                let example = format!("{}[{}]", declaration.name, self.compiler.spell_index(per.kind, per.bounds.low));
                let message = format!("\"{}\" is an array", declaration.name);
                Err(self.error_with_remedy(span, message, format!("give an index, as in \"{example}\"")))
            }
        }
    }

    /// The variables that an index can pick in one agent's array, each with its condition.
    pub fn cells(
        &mut self,
        of: &Declaration,
        number: i64,
        index: ExprId,
        span: &Span,
    ) -> Checked<Vec<(VarId, ExprId)>> {
        let Bounds { low, high } = candidates(self.exprs(), index, of.indices());
        self.spend((high - low) as u64, span)?;
        let (machine, exprs) = (&self.compiler.blueprints[of.blueprint], &mut self.compiler.model.exprs);
        Ok((low..=high).map(|at| (machine.variable(number, of, at), exprs.equal_to(index, at))).collect())
    }

    fn value_of(&mut self, meaning: Meaning, span: &Span) -> Checked<Value> {
        match meaning {
            Meaning::Value(value) => Ok(value),
            Meaning::Agent(blueprint, expr) => Ok(Value { expr, kind: Type::Agent(blueprint) }),
            Meaning::Machine(blueprint) => match &self.compiler.blueprints[blueprint] {
                machine if machine.is_indexed() => {
                    let remedy = format!("pick one agent, as in \"{}\"", machine.agent_name(1));
                    Err(self.error_with_remedy(span, format!("{} is a template", machine.name), remedy))
                }
                _ => Ok(Value { expr: self.exprs().constant(1), kind: Type::Agent(blueprint) }),
            },
            Meaning::Variable(slot) => self.read(&slot, span),
            Meaning::Network(inside) => self.is_running(inside, span),
        }
    }

    fn name(&mut self, name: &str, span: &Span) -> Checked<Meaning<'p>> {
        if let Some((_, value)) = self.bound.iter().rfind(|(bound, _)| bound == name) {
            return Ok(Meaning::Value(*value));
        }
        for owner in self.subject.into_iter().chain([Subject { blueprint: SHARED, number: 1 }]) {
            let machine = self.compiler.blueprints.get(owner.blueprint);
            if let Some(declaration) = machine.and_then(|machine| machine.variables.get(name)).cloned() {
                let owner = self.exprs().constant(owner.number);
                return Ok(Meaning::Variable(Slot { declaration: declaration?, owner, index: None }));
            }
        }
        match self.compiler.globals.get(name).cloned().transpose()? {
            Some(Global::Constant(_)) if self.is_open_size(name) => {
                Err(self.error(span, format!("{name} is read as a number")))
            }
            Some(Global::Constant(value)) => Ok(Meaning::Value(Value::integer(self.exprs().constant(value)))),
            Some(Global::Machine(blueprint)) => Ok(Meaning::Machine(blueprint)),
            Some(Global::Proposition(expr, faults)) if self.access == Access::Formula => {
                self.read_count += 1;
                self.inherit(&faults, span).map(|()| Meaning::Value(Value::boolean(expr)))
            }
            _ if self.compiler.enumerations.has_value(name) => {
                let kind = Type::Enumeration(self.compiler.enumerations.intern(vec![name.to_owned()]));
                Ok(Meaning::Value(Value { expr: self.exprs().constant(0), kind }))
            }
            Some(Global::Type(_)) => Err(self.error(span, format!("\"{name}\" is a type, not a value"))),
            Some(Global::Network(_)) => Err(self.error_with_remedy(
                span,
                format!("\"{name}\" is a sub-network, not a value"),
                "name the state that runs it",
            )),
            Some(Global::Group(_)) => Err(self.error(span, format!("\"{name}\" is a group, not a value"))),
            _ if self.compiler.project.propositions.iter().any(|proposition| proposition.name == name) => {
                Err(self.error(span, format!("the proposition \"{name}\" is for formulas and later propositions")))
            }
            _ => Err(self.unknown_name(name, span)),
        }
    }

    fn member(&mut self, base: &Node, name: &Name, span: &Span) -> Checked<Meaning<'p>> {
        let own = base.as_name().and_then(|state| self.own_network(state));
        let (blueprint, owner) = match own.map_or_else(|| self.resolve(base), |inside| Ok(Meaning::Network(inside)))? {
            Meaning::Network(inside) => return self.network_member(inside, name, span),
            meaning => self.agent_of(meaning, base)?,
        };
        let machine = &self.compiler.blueprints[blueprint];
        if let Some(state) = machine.states.get(name.text) {
            return self.state_meaning(Inside { blueprint, owner, frame: 0 }, *state, span);
        }
        if let Some(condition) = machine.conditions.get(name.text).cloned() {
            return self.condition_of((blueprint, owner), &condition?, span).map(Value::boolean).map(Meaning::Value);
        }
        let Some(declaration) = machine.variables.get(name.text) else {
            let mut error =
                self.diagnostic(&name.span, format!("{} has no state or variable \"{}\"", machine.name, name.text));
            if machine.repertoire.has(name.text) {
                let test = if self.access == Access::Formula { "allowed" } else { "does" };
                error = error
                    .with_remedy(format!("it is an action, as in \"{test}({})\"", &self.text.content[span.clone()]));
            }
            return Err(self.compiler.misspelt(error, name.text, |compiler| {
                let machine = &compiler.blueprints[blueprint];
                let names = machine.states.keys().chain(machine.variables.keys()).chain(machine.conditions.keys());
                names.map(|name| (*name).to_owned()).collect()
            }));
        };
        Ok(Meaning::Variable(Slot { declaration: declaration.clone()?, owner, index: None }))
    }

    fn index(&mut self, base: &Node, index: &Node, span: &Span) -> Checked<Meaning<'p>> {
        match self.resolve(base)? {
            Meaning::Machine(blueprint) => {
                let numbers = self.compiler.blueprints[blueprint].numbers();
                Ok(Meaning::Agent(blueprint, self.checked_index(index, Type::Agent(blueprint), numbers, span)?))
            }
            Meaning::Variable(slot) if let (None, Some(per)) = (slot.index, slot.declaration.per.clone()) => {
                let index = self.checked_index(index, per.kind, per.bounds, span)?;
                Ok(Meaning::Variable(Slot { index: Some(index), ..slot }))
            }
            _ => Err(self.error(&base.span, format!("{} is neither an array nor a template", self.quote(&base.span)))),
        }
    }

    /// An index that is plainly wrong is a mistake, and one that can turn out wrong is a fault.
    pub fn checked_index(&mut self, node: &Node, kind: Type, range: Bounds, span: &Span) -> Checked<ExprId> {
        let before = self.read_count;
        let index = self.typed(node, kind)?;
        let sides = beyond(self.exprs(), index, range);
        let is_outside = self.exprs().or(sides);
        let complaint = |context: &Self| match kind {
            Type::Enumeration(_) => format!("needs an index that is {}", context.compiler.describe(kind)),
            Type::Agent(_) => format!("needs an index that is an agent from 1 to {}", range.high),
            _ => format!("needs an index from {} to {}", range.low, range.high),
        };
        if is_outside == ExprId::TRUE && self.is_live() {
            if matches!(kind, Type::Agent(blueprint) if self.compiler.blueprints[blueprint].has_broken_count) {
                return Err(Reported);
            }
            let is_literal = matches!(node.kind, Kind::Number(_) | Kind::Nobody);
            // At some size, a quantifier over agents may decide any condition.
            let is_certain = self.is_unconditional() || self.compiler.any_size.is_some();
            if is_literal || self.access == Access::Formula && self.read_count == before && is_certain {
                return Err(self.error(&node.span, format!("{} {}", self.quote(span), complaint(self))));
            }
        }
        self.fault(is_outside, span, complaint).map(|()| index)
    }

    pub fn read(&mut self, slot: &Slot, span: &Span) -> Checked<Value> {
        let (declaration, index) = (&*slot.declaration, self.index_of(slot, span)?);
        self.check_readable(slot, index, span)?;
        self.read_count += 1;
        let numbers = self.compiler.blueprints[declaration.blueprint].numbers();
        let (owners, indices) =
            (candidates(self.exprs(), slot.owner, numbers), candidates(self.exprs(), index, declaration.indices()));
        self.spend(((owners.high - owners.low + 1) * (indices.high - indices.low + 1)) as u64, span)?;
        // Only a variable of a fixed agent can be written, so other reads cannot be of a target.
        if self.reads.is_some()
            && self.is_live()
            && let Some(number) = owners.only()
        {
            // Where evaluation does not get here, the index may be bad and seem to pick any cell.
            let (mut cells, here) = (self.cells(declaration, number, index, span)?, self.here(ExprId::TRUE, span)?);
            cells.iter_mut().for_each(|(_, when)| *when = self.exprs().and([here, *when]));
            self.reads.get_or_insert_default().extend(cells);
        }
        let machine = &self.compiler.blueprints[declaration.blueprint];
        let expr = select(&mut self.compiler.model.exprs, slot.owner, owners, &mut |exprs, number| {
            select(exprs, index, indices, &mut |exprs, at| {
                exprs.variable(machine.variable(number, declaration, at), declaration.bounds)
            })
        });
        Ok(Value { expr, kind: declaration.kind })
    }

    fn check_readable(&mut self, slot: &Slot, index: ExprId, span: &Span) -> Checked<()> {
        let declaration = &slot.declaration;
        if self.access == Access::Constant {
            return Err(self.error(span, format!("this must be a constant, but {} can change", self.quote(span))));
        }
        let Some(own) = self.subject.filter(|own| own.blueprint != SHARED && self.is_live()) else { return Ok(()) };
        let (owner, indices) =
            (self.exprs().as_constant(slot.owner), candidates(self.exprs(), index, declaration.indices()));
        let is_visible = match declaration.blueprint {
            SHARED if self.access == Access::Round => true,
            SHARED => declaration.shown_to(own.blueprint, own.number).is_some_and(|shown| shown.covers(indices)),
            other => other == own.blueprint && owner == Some(own.number),
        };
        if is_visible {
            return Ok(());
        }
        let (reader, name) = (self.compiler.blueprints[own.blueprint].name, declaration.name);
        let error = self.diagnostic(span, format!("{reader} cannot see {}", self.quote(span)));
        let show =
            |template: Option<&str>| Repair::Show { variable: name.to_owned(), template: template.map(str::to_owned) };
        let error = match declaration.sight {
            _ if declaration.blueprint != SHARED => {
                error.with_remedy("keep what others must know in a variable of the environment")
            }
            _ if name == LOCATION => {
                error.with_remedy(format!("keep it in a variable of the environment, and show that to {reader}"))
            }
            Sight::Owner => {
                error.with_repair(format!("show \"{name}\" to {reader}, not only to its owner"), show(Some(reader)))
            }
            _ if declaration.is_per_agent_of(own.blueprint) && indices.only() == Some(own.number) => {
                error.with_repair(format!("show \"{name}\" to its owner"), show(None))
            }
            _ => error.with_repair(format!("show \"{name}\" to {reader}"), show(Some(reader))),
        };
        Err(self.compiler.report(error))
    }
}
