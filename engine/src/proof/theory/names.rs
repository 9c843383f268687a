//! Names, members, indices and sets: what they stand for.

use std::rc::Rc;

use super::declarations::Declaration;
use super::reader::{Read, Reader, Set, Type, Value};
use super::{Covered, ENVIRONMENT};
use crate::diagnostic::Span;
use crate::model::Bounds;
use crate::proof::terms::{FALSE, Shape, Sort, TRUE, Term};
use crate::syntax::{Domain, DomainKind, Kind, LOCATION, Name, Node};

/// The solver has one literal per value.
const MAX_VALUES: i64 = 256;

#[derive(Clone)]
pub enum Global {
    Constant(i64),
    /// A constant that stands for any number.
    Size,
    Type(Set),
    Machine(usize),
    /// Its value and its fault, in this state and in the next.
    Proposition([(Term, Term); 2]),
}

pub enum Meaning {
    Value(Value),
    Machine(usize),
    Variable(Slot),
}

/// A variable of an agent that may be computed, at an index that may be computed.
pub struct Slot {
    pub declaration: Declaration,
    owner: Term,
    index: Option<Term>,
}

impl Reader<'_, '_> {
    pub fn path_value(&mut self, node: &Node) -> Covered<Value> {
        match self.resolve(node)? {
            Meaning::Value(value) => Ok(value),
            Meaning::Machine(machine) if !self.theory.is_sort(machine) => {
                Ok(self.theory.constant(&Type::Agent(machine), 1))
            }
            Meaning::Machine(_) => Err(self.unknown(&node.span)),
            Meaning::Variable(slot) => self.read(&slot, &node.span),
        }
    }

    pub fn resolve(&mut self, node: &Node) -> Covered<Meaning> {
        match &node.kind {
            Kind::Myself => self.myself(&node.span).map(Meaning::Value),
            Kind::Name(name) => self.name(name, &node.span),
            Kind::Member(base, name) => self.member(base, name),
            Kind::Index(base, index) => self.index(base, index),
            _ => self.value(node).map(Meaning::Value),
        }
    }

    pub fn myself(&self, span: &Span) -> Covered<Value> {
        let (machine, term) = self.subject.ok_or_else(|| self.unknown(span))?;
        Ok(Value { term, kind: Type::Agent(machine) })
    }

    /// The machine and the agent that a node stands for.
    pub fn agent(&mut self, node: &Node) -> Covered<(usize, Term)> {
        let Value { term, kind: Type::Agent(machine) } = self.value(node)? else {
            return Err(self.unknown(&node.span));
        };
        let agents = self.agents_of(machine, &node.span)?;
        self.require_member(term, &agents);
        Ok((machine, term))
    }

    /// Whether a name means anything other than a value of an enumeration.
    pub fn is_declared(&self, name: &str) -> bool {
        self.is_bound(name)
            || self.variable_named(name).is_some()
            || self.own_condition(name).is_some()
            || self.theory.globals.contains_key(name)
    }

    /// The theory's variables that a slot can be, each with the condition that it is.
    pub fn cells(&mut self, slot: &Slot, span: &Span) -> Covered<Vec<Read>> {
        let declaration = &slot.declaration;
        let own = self.subject.filter(|(machine, _)| {
            declaration.machine == ENVIRONMENT && declaration.per.as_ref().map(Set::kind) == Some(Type::Agent(*machine))
        });
        let index = slot.index.or(own.map(|(_, agent)| agent));
        if index.is_some() != declaration.per.is_some() {
            return Err(self.unknown(span));
        }
        let mut cells = Vec::new();
        for variable in declaration.variables.clone() {
            let state = &self.theory.variables[variable];
            let owner = (slot.owner, Type::Number, Some(state.number).filter(|number| *number != 0));
            let index = index.zip(declaration.per.as_ref()).map(|(at, per)| (at, per.kind(), state.fixed_index()));
            let (mut when, mut arguments) = (TRUE, Vec::new());
            for (term, kind, fixed) in [owner].into_iter().chain(index) {
                match fixed.map(|fixed| self.theory.constant(&kind, fixed).term) {
                    Some(fixed) => {
                        let matches = self.terms().equal(term, fixed);
                        when = self.terms().and([when, matches]);
                    }
                    None => arguments.push(term),
                }
            }
            cells.push(Read { variable, when, arguments, over: Vec::new() });
        }
        Ok(cells)
    }

    pub fn set(&mut self, domain: &Domain) -> Covered<Set> {
        match &domain.kind {
            DomainKind::Boolean => Ok(Set::Listed(Type::Truth, Rc::new([0, 1]))),
            DomainKind::Range(low, high) => {
                let (low, high) = (self.fixed(low, &Type::Number)?, self.fixed(high, &Type::Number)?);
                self.range(Type::Number, low, high, &domain.span)
            }
            DomainKind::Values(nodes) => self.listed(nodes),
            DomainKind::Named(name) => match self.theory.globals.get(name).cloned().transpose()? {
                Some(Global::Type(set)) => Ok(set),
                Some(Global::Machine(machine)) => self.agents_of(machine, &domain.span),
                _ => Err(self.unknown(&domain.span)),
            },
        }
    }

    /// The condition that a value is not in a set.
    fn is_outside(&mut self, term: Term, set: &Set) -> Term {
        match set {
            Set::Agents(sort) => self.is_nobody(term, *sort),
            Set::Listed(Type::Truth, _) => FALSE,
            Set::Listed(Type::Names(_), names) => self.theory.is_none_of(term, names),
            Set::Listed(_, members) => {
                let (low, high) = (members.first().copied().unwrap_or(1), members.last().copied().unwrap_or(0));
                self.terms().outside(term, Bounds { low, high })
            }
        }
    }

    fn is_nobody(&mut self, term: Term, sort: Sort) -> Term {
        let nobody = self.terms().store(Shape::Nobody(sort));
        self.terms().equal(term, nobody)
    }

    fn require_member(&mut self, term: Term, set: &Set) {
        let fault = self.is_outside(term, set);
        self.faults.push(fault);
    }

    fn is_bound(&self, name: &str) -> bool {
        self.bound.iter().any(|(bound, _)| bound == name)
    }

    fn agents_of(&self, machine: usize, span: &Span) -> Covered<Set> {
        match self.theory.machines[machine].count {
            Some(count) => self.range(Type::Agent(machine), 1, count, span),
            None => Ok(Set::Agents(machine)),
        }
    }

    fn range(&self, kind: Type, low: i64, high: i64, span: &Span) -> Covered<Set> {
        if high.saturating_sub(low) >= MAX_VALUES {
            return Err(self.obstacle(span, &format!("a range of more than {MAX_VALUES} values")));
        }
        Ok(Set::Listed(kind, (low..=high).collect()))
    }

    fn listed(&mut self, nodes: &[Node]) -> Covered<Set> {
        let is_value = |name: &str| {
            let global = self.theory.globals.get(name);
            self.is_bound(name) || matches!(global, Some(Ok(Global::Constant(_) | Global::Size | Global::Machine(_))))
        };
        let names: Option<Vec<&str>> = nodes.iter().map(|node| node.as_name().filter(|name| !is_value(name))).collect();
        if let Some(names) = names {
            let codes: Rc<[i64]> = names.into_iter().map(|name| self.theory.intern(name)).collect();
            return Ok(Set::Listed(Type::Names(codes.clone()), codes));
        }
        let (mut kind, mut members) = (Type::Nobody, Vec::new());
        for node in nodes {
            kind = kind.unite(&self.value(node)?.kind);
        }
        for node in nodes {
            let member = self.fixed(node, &kind)?;
            members.extend((!members.contains(&member)).then_some(member));
        }
        Ok(Set::Listed(kind, members.into()))
    }

    fn variable_named(&self, name: &str) -> Option<(&Declaration, Option<Term>)> {
        let owners = self.subject.map(|(machine, agent)| (machine, Some(agent))).into_iter();
        owners
            .chain([(ENVIRONMENT, None)])
            .find_map(|(machine, agent)| Some((self.theory.machines.get(machine)?.declarations.get(name)?, agent)))
    }

    fn name(&mut self, name: &str, span: &Span) -> Covered<Meaning> {
        if let Some((_, value)) = self.bound.iter().rfind(|(bound, _)| bound == name) {
            return Ok(Meaning::Value(value.clone()));
        }
        if let Some(named) = self.own_condition(name) {
            return self.expand_condition(named, span).map(Value::truth).map(Meaning::Value);
        }
        if let Some((declaration, owner)) = self.variable_named(name) {
            let declaration = declaration.clone();
            let owner = owner.unwrap_or_else(|| self.terms().number(1));
            return Ok(Meaning::Variable(Slot { declaration, owner, index: None }));
        }
        let value = match (self.theory.globals.get(name).cloned().transpose()?, self.theory.code_of(name)) {
            (Some(Global::Constant(value)), _) => self.theory.constant(&Type::Number, value),
            (Some(Global::Size), _) => return Err(self.in_whole_text(span, &format!("arithmetic on {name}"))),
            (Some(Global::Machine(machine)), _) => return Ok(Meaning::Machine(machine)),
            (Some(Global::Proposition(readings)), _) => {
                let (term, fault) = readings[usize::from(self.is_next)];
                self.faults.push(fault);
                Value::truth(term)
            }
            (_, Some(code)) => self.theory.constant(&Type::Names(Rc::new([code])), code),
            _ => return Err(self.unknown(span)),
        };
        Ok(Meaning::Value(value))
    }

    fn member(&mut self, base: &Node, name: &Name) -> Covered<Meaning> {
        let (machine, owner) = self.agent(base)?;
        if let Some(named) = self.named_condition(machine, name.text) {
            return self.condition_of((machine, owner), named, &name.span).map(Value::truth).map(Meaning::Value);
        }
        let machine = &self.theory.machines[machine];
        let is_state = machine.drawing.states.iter().any(|state| state.name == name.text);
        let declaration = machine.declarations.get(if is_state { LOCATION } else { name.text });
        let slot =
            Slot { declaration: declaration.ok_or_else(|| self.unknown(&name.span))?.clone(), owner, index: None };
        if !is_state {
            return Ok(Meaning::Variable(slot));
        }
        let (location, state) = (self.read(&slot, &name.span)?, self.theory.name_term(name.text));
        Ok(Meaning::Value(Value::truth(self.terms().equal(location.term, state))))
    }

    fn index(&mut self, base: &Node, index: &Node) -> Covered<Meaning> {
        let meaning = self.resolve(base)?;
        let set = match &meaning {
            Meaning::Machine(machine) => self.agents_of(*machine, &base.span)?,
            Meaning::Variable(Slot { declaration: Declaration { per: Some(per), .. }, index: None, .. }) => per.clone(),
            _ => return Err(self.unknown(&base.span)),
        };
        let term = self.typed(index, &set.kind())?;
        self.require_member(term, &set);
        Ok(match meaning {
            Meaning::Variable(slot) => Meaning::Variable(Slot { index: Some(term), ..slot }),
            _ => Meaning::Value(Value { term, kind: set.kind() }),
        })
    }

    /// With a bad index the value is arbitrary, and the fault has been recorded.
    fn read(&mut self, slot: &Slot, span: &Span) -> Covered<Value> {
        let mut cells = self.cells(slot, span)?;
        if cells.iter().any(|cell| cell.when != FALSE) {
            cells.retain(|cell| cell.when != FALSE);
        }
        let mut value = None;
        for cell in cells.iter().rev() {
            let variable = &self.theory.variables[cell.variable];
            let symbol = if self.is_next { variable.next } else { variable.now };
            let term = self.terms().apply(symbol, &cell.arguments);
            value = Some(value.map_or(term, |otherwise| self.terms().if_else(cell.when, term, otherwise)));
        }
        self.reads.extend(cells);
        Ok(Value { term: value.ok_or_else(|| self.unknown(span))?, kind: slot.declaration.kind.clone() })
    }
}
