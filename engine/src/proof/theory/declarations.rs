//! Constants, machines, types and variables, and the values that variables start with.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::names::Global;
use super::reader::{Set, Type, Value};
use super::{Covered, ENVIRONMENT, Template, Theory};
use crate::diagnostic::{Diagnostic, Place};
use crate::model::Bounds;
use crate::project::{Element, Field, Variable};
use crate::proof::terms::{Range, Shape, Symbol, Term, Var};
use crate::syntax::{self, ENVIRONMENT_NAME, LOCATION};

const MAX_VARIABLES: usize = 2_000;

/// A variable or an array that each agent of a machine has.
#[derive(Clone)]
pub struct Declaration {
    pub machine: usize,
    pub kind: Type,
    pub per: Option<Set>,
    /// The theory's variables that it gives.
    pub variables: std::ops::Range<usize>,
}

/// A function of the state. Its arguments are its owner and its index, where those are of any size.
pub struct StateVariable {
    pub now: Symbol,
    pub next: Symbol,
    pub machine: usize,
    pub kind: Type,
    /// The owner's number, or 0 if it is an argument.
    pub number: i64,
    name: String,
    /// The index as a value and as text, if it is no argument.
    index: Option<(i64, String)>,
    /// Its position in the drawing. The location has none.
    position: Option<usize>,
}

impl StateVariable {
    pub fn is_location(&self) -> bool {
        self.position.is_none()
    }

    pub fn fixed_index(&self) -> Option<i64> {
        self.index.as_ref().map(|(value, _)| *value)
    }

    /// The owner's name and the variable's, as a model has them, with these texts as its arguments.
    pub fn spell(&self, theory: &Theory, arguments: &[String]) -> (String, String) {
        let mut arguments = arguments.iter().cloned();
        let owner = if self.number == 0 { arguments.next().unwrap_or_default() } else { self.number.to_string() };
        let index = arguments.next().or(self.index.as_ref().map(|(_, text)| text.clone()));
        let name = index.map_or(self.name.clone(), |index| format!("{}[{index}]", self.name));
        (theory.machines[self.machine].agent_name(&owner), name)
    }
}

impl<'p> Theory<'p> {
    pub(super) fn declare(&mut self, unbounded: &[String]) -> Covered<()> {
        let project = self.project;
        for constant in &project.constants {
            let set = self.options.constants.iter().rfind(|(name, _)| *name == constant.name);
            let value = Global::Constant(set.map_or(constant.value, |(_, value)| *value));
            self.globals
                .insert(&constant.name, Ok(if unbounded.contains(&constant.name) { Global::Size } else { value }));
        }
        for (position, (id, drawing)) in project.machines().enumerate() {
            let name = if drawing.name.is_empty() { ENVIRONMENT_NAME } else { &drawing.name };
            let count = self.count(Element::Machine(id), &drawing.count, unbounded)?;
            self.machines.push(Template { id, name, drawing, count, first: None, declarations: BTreeMap::new() });
            self.globals.insert(name, Ok(Global::Machine(position)));
        }
        self.globals.insert(ENVIRONMENT_NAME, Ok(Global::Machine(ENVIRONMENT)));
        for (index, definition) in project.types.iter().enumerate() {
            let set = self.set_of(&definition.text, (Element::Type(index), Field::Text));
            self.globals.insert(&definition.name, set.map(Global::Type));
        }
        (0..self.machines.len()).try_for_each(|machine| self.declare_variables(machine))
    }

    /// How a value is written in an expression.
    pub fn spell(&self, kind: &Type, value: i64) -> String {
        match kind {
            Type::Truth => (value != 0).to_string(),
            Type::Number => value.to_string(),
            Type::Names(_) => self.names[value as usize].clone(),
            Type::Agent(machine) if value != 0 => self.machines[*machine].agent_name(&value.to_string()),
            Type::Agent(_) | Type::Nobody => "none".to_owned(),
        }
    }

    /// Variables for the arguments of a function.
    pub(super) fn fresh_arguments(&mut self, symbol: Symbol) -> (Vec<Var>, Vec<Term>) {
        let sorts = self.terms.functions[symbol].arguments.clone();
        sorts.into_iter().map(|sort| self.terms.fresh(sort)).unzip()
    }

    pub(super) fn read_initial_values(&mut self) -> Covered<()> {
        for variable in 0..self.variables.len() {
            let now = self.variables[variable].now;
            let (vars, arguments) = self.fresh_arguments(now);
            let Some(values) = self.initial_values(variable, &arguments)? else { continue };
            let cell = self.terms.apply(now, &arguments);
            let options: Vec<Term> = values.into_iter().map(|value| self.terms.equal(cell, value)).collect();
            let starts = self.terms.or(options);
            let all_start = self.terms.forall(&vars, starts);
            self.initial = self.terms.and([self.initial, all_start]);
        }
        Ok(())
    }

    fn count(&mut self, element: Element, text: &str, unbounded: &[String]) -> Covered<Option<i64>> {
        if text.trim().is_empty() {
            return Ok(Some(1));
        }
        let mut reader = self.reader(text, Some((element, Field::Count)));
        let node = reader.parse(syntax::expression)?;
        if unbounded.iter().any(|name| node.as_name() == Some(name)) {
            return Ok(None);
        }
        reader.fixed(&node, &Type::Number).map(Some)
    }

    fn set_of(&mut self, text: &str, home: (Element, Field)) -> Covered<Set> {
        let mut reader = self.reader(text, Some(home));
        let domain = reader.parse(syntax::domain)?;
        reader.set(&domain)
    }

    fn declare_variables(&mut self, machine: usize) -> Covered<()> {
        let Template { id, drawing, .. } = self.machines[machine];
        if !drawing.states.is_empty() {
            let states: Rc<[i64]> = drawing.states.iter().map(|state| self.intern(&state.name)).collect();
            self.add_variables(machine, LOCATION, None, &Set::Listed(Type::Names(states.clone()), states), None)?;
        }
        for (position, variable) in drawing.variables.iter().enumerate() {
            let element = Element::Variable(id, position);
            let values = self.set_of(&variable.domain, (element, Field::Domain))?;
            let per = self.indices(variable, element)?;
            self.add_variables(machine, &variable.name, Some(position), &values, per)?;
        }
        Ok(())
    }

    fn indices(&mut self, variable: &Variable, element: Element) -> Covered<Option<Set>> {
        if variable.per.trim().is_empty() {
            return Ok(None);
        }
        let mut reader = self.reader(&variable.per, Some((element, Field::Per)));
        let (_, domain) = reader.parse(syntax::array_index)?;
        reader.set(&domain).map(Some)
    }

    fn add_variables(
        &mut self,
        machine: usize,
        name: &'p str,
        position: Option<usize>,
        values: &Set,
        per: Option<Set>,
    ) -> Covered<()> {
        let mut sorts = Vec::from_iter(self.is_sort(machine).then_some(machine));
        let mut indices = vec![None];
        match &per {
            Some(Set::Agents(sort)) => sorts.push(*sort),
            Some(Set::Listed(kind, members)) => {
                let kind = if let Type::Agent(_) = kind { &Type::Number } else { kind };
                indices = members.iter().map(|index| Some((*index, self.spell(kind, *index)))).collect();
            }
            None => {}
        }
        let start = self.variables.len();
        for (number, index) in self.machines[machine].numbers().flat_map(|n| indices.iter().map(move |at| (n, at))) {
            if self.variables.len() >= MAX_VARIABLES {
                return Err(Diagnostic::error(Place::Whole, format!("more than {MAX_VARIABLES} variables")));
            }
            let template = &self.machines[machine];
            let owner = if number == 0 { template.name.to_owned() } else { template.agent_name(&number.to_string()) };
            let label = index.iter().fold(format!("{owner}.{name}"), |label, (_, at)| format!("{label}[{at}]"));
            let next = self.terms.declare(format!("{label}'"), sorts.clone(), range_of(values));
            let now = self.terms.declare(label, sorts.clone(), range_of(values));
            let (kind, name, index) = (values.kind(), name.to_owned(), index.clone());
            self.variables.push(StateVariable { now, next, machine, kind, number, name, index, position });
        }
        let declaration = Declaration { machine, kind: values.kind(), per, variables: start..self.variables.len() };
        self.machines[machine].declarations.insert(name, declaration);
        Ok(())
    }

    /// Nothing if the variable starts with any value.
    fn initial_values(&mut self, variable: usize, arguments: &[Term]) -> Covered<Option<Vec<Term>>> {
        let StateVariable { machine, number, position, now, .. } = self.variables[variable];
        let (Template { id, drawing, .. }, kind) = (&self.machines[machine], self.variables[variable].kind.clone());
        let (id, drawing) = (*id, *drawing);
        let Some(position) = position else {
            let states = drawing.states.iter().filter(|state| state.initial);
            return Ok(Some(states.map(|state| self.name_term(&state.name)).collect()));
        };
        let declared = &drawing.variables[position];
        match declared.initial.trim() {
            "any" => return Ok(None),
            "" => return Ok(Some(vec![self.terms.store(lowest(&self.terms.functions[now].range))])),
            _ => {}
        }
        let owner = if number == 0 { arguments[0] } else { self.terms.number(number) };
        let per = self.machines[machine].declarations[declared.name.as_str()].per.as_ref().map(Set::kind);
        let name = syntax::array_index(&declared.per).ok().and_then(|(name, _)| name);
        let index = name.zip(per).map(|(name, kind)| {
            let value = match self.variables[variable].fixed_index() {
                Some(index) => self.constant(&kind, index),
                None => Value { term: arguments[arguments.len() - 1], kind },
            };
            (name.text.to_owned(), value)
        });
        let mut reader = self.reader(&declared.initial, Some((Element::Variable(id, position), Field::Initial)));
        (reader.subject, reader.bound) = (Some((machine, owner)), Vec::from_iter(index));
        let node = reader.parse(syntax::expression)?;

        Ok(Some(vec![reader.typed(&node, &kind)?]))
    }

    pub(super) fn name_term(&mut self, name: &str) -> Term {
        let code = self.intern(name);
        self.terms.store(Shape::Name(code))
    }
}

fn range_of(values: &Set) -> Range {
    match values {
        Set::Agents(sort) => Range::Agents { sort: *sort, or_none: true },
        Set::Listed(Type::Truth, _) => Range::Truth,
        Set::Listed(Type::Names(_), names) => Range::Names(names.clone()),
        Set::Listed(kind, members) => {
            let (low, high) = (members.first().copied().unwrap_or(0), members.last().copied().unwrap_or(0));
            Range::Numbers(Bounds { low: if *kind == Type::Number { low } else { 0 }, high })
        }
    }
}

fn lowest(range: &Range) -> Shape {
    match range {
        Range::Truth => Shape::Truth(false),
        Range::Numbers(bounds) => Shape::Number(bounds.low),
        Range::Names(names) => Shape::Name(names[0]),
        Range::Agents { sort, .. } => Shape::Nobody(*sort),
    }
}
