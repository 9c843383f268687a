//! The state of reading one text: who reads it, which names are bound, and what evaluating it does.

use std::rc::Rc;

use super::writes::Write;
use super::{Covered, Theory};
use crate::diagnostic::{Diagnostic, Place, Span};
use crate::project::{Element, Field};
use crate::proof::terms::{FALSE, Range, Shape, Sort, TRUE, Term, Terms, Var};
use crate::syntax::{self, Binding, Node, Parsed};

/// Quantifiers over values are written out, as `compile` does.
const MAX_STEPS: usize = 500_000;

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Truth,
    Number,
    Names(Rc<[i64]>),
    /// An agent of a machine of fixed size is its number, and `none` is 0.
    Agent(usize),
    Nobody,
}

#[derive(Clone)]
pub struct Value {
    pub term: Term,
    pub kind: Type,
}

#[derive(Clone)]
pub enum Set {
    Listed(Type, Rc<[i64]>),
    Agents(Sort),
}

/// A read of one of the theory's variables, for some values of `over`.
pub struct Read {
    pub variable: usize,
    pub when: Term,
    pub arguments: Vec<Term>,
    pub over: Vec<Var>,
}

pub struct Reader<'t, 'p> {
    pub theory: &'t mut Theory<'p>,
    pub text: &'t str,
    pub home: Option<(Element, Field)>,
    /// How many named texts stand around the one that is being read.
    pub expansions: usize,
    /// The machine whose text this is, and which of its agents.
    pub subject: Option<(usize, Term)>,
    pub bound: Vec<(String, Value)>,
    /// Variables are read in the state after the round.
    pub is_next: bool,
    /// Where the text has no value.
    pub faults: Vec<Term>,
    pub reads: Vec<Read>,
    pub writes: Vec<Write>,
    steps: usize,
}

/// Gets the filter's condition, and the names that stand for agents of any size.
pub type Visit<'v, R> = dyn FnMut(&mut R, Term, &[Var]) -> Covered<()> + 'v;

impl<'p> Theory<'p> {
    pub(super) fn reader<'t>(&'t mut self, text: &'t str, home: Option<(Element, Field)>) -> Reader<'t, 'p> {
        let (bound, faults, reads, writes) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        Reader {
            theory: self,
            text,
            home,
            subject: None,
            bound,
            is_next: false,
            faults,
            reads,
            writes,
            steps: 0,
            expansions: 0,
        }
    }

    pub(super) fn is_none_of(&mut self, term: Term, names: &[i64]) -> Term {
        let is_listed =
            |range: &Range| matches!(range, Range::Names(own) if own.iter().all(|name| names.contains(name)));
        if matches!(self.terms[term], Shape::Apply(symbol, _) if is_listed(&self.terms.functions[symbol].range)) {
            return FALSE;
        }
        let others = Vec::from_iter(names.iter().map(|name| {
            let name = self.terms.store(Shape::Name(*name));
            self.terms.differ(term, name)
        }));
        self.terms.and(others)
    }

    pub(super) fn constant(&mut self, kind: &Type, value: i64) -> Value {
        let shape = match kind {
            Type::Truth => Shape::Truth(value != 0),
            Type::Names(_) => Shape::Name(value),
            Type::Number | Type::Agent(_) | Type::Nobody => Shape::Number(value),
        };
        Value { term: self.terms.store(shape), kind: kind.clone() }
    }
}

impl Value {
    pub fn truth(term: Term) -> Self {
        Self { term, kind: Type::Truth }
    }

    pub fn number(term: Term) -> Self {
        Self { term, kind: Type::Number }
    }
}

impl Set {
    pub fn kind(&self) -> Type {
        match self {
            Self::Listed(kind, _) => kind.clone(),
            Self::Agents(sort) => Type::Agent(*sort),
        }
    }
}

impl Type {
    /// A type that holds the values of both.
    pub fn unite(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Names(first), Self::Names(second)) => {
                Self::Names(first.iter().chain(second.iter().filter(|name| !first.contains(name))).copied().collect())
            }
            (Self::Nobody, _) | (Self::Agent(_), Self::Number) => other.clone(),
            _ => self.clone(),
        }
    }
}

impl<'t> Reader<'t, '_> {
    pub fn terms(&mut self) -> &mut Terms {
        &mut self.theory.terms
    }

    pub fn parse<T>(&self, rule: impl FnOnce(&'t str) -> Parsed<T>) -> Covered<T> {
        rule(self.text).map_err(|_| self.unknown(&(0..self.text.len())))
    }

    /// A guard or a condition. A blank one is true.
    pub fn test(&mut self) -> Covered<Term> {
        if self.text.trim().is_empty() {
            return Ok(TRUE);
        }
        let node = self.parse(syntax::expression)?;
        self.condition(&node)
    }

    /// Where the text has no value, if it is evaluated where `evaluated` holds.
    pub fn fault(&mut self, evaluated: Term) -> Term {
        let faults = std::mem::take(&mut self.faults);
        let any = self.terms().or(faults);
        self.terms().and([evaluated, any])
    }

    pub fn obstacle(&self, span: &Span, construct: &str) -> Diagnostic {
        let quote = syntax::quoted(self.text[span.clone()].trim());
        let place = self.home.map_or(Place::Whole, |(element, field)| Place::Field(element, field, span.clone()));
        Diagnostic::error(place, format!("{construct}, as in {quote}"))
    }

    /// Quotes the whole text, where the part alone would not tell what is done with it.
    pub fn in_whole_text(&self, span: &Span, construct: &str) -> Diagnostic {
        Diagnostic { place: self.obstacle(span, construct).place, ..self.obstacle(&(0..self.text.len()), construct) }
    }

    pub fn index_obstacle(&self, sort: Sort, span: &Span) -> Diagnostic {
        self.in_whole_text(span, &format!("arithmetic on the indices of {}", self.theory.machines[sort].name))
    }

    pub fn unknown(&self, span: &Span) -> Diagnostic {
        self.obstacle(span, "this kind of text")
    }

    pub fn spend(&mut self, term: Term, span: &Span) -> Covered<()> {
        self.steps += 1;
        if self.steps > MAX_STEPS || self.theory.terms.is_too_large(term) {
            return Err(self.obstacle(span, "a text of this size"));
        }
        Ok(())
    }

    /// Reads something that is evaluated only where all the conditions hold.
    pub fn under<T>(&mut self, conditions: &[Term], read: impl FnOnce(&mut Self) -> Covered<T>) -> Covered<T> {
        let (faults, reads, writes) = (self.faults.len(), self.reads.len(), self.writes.len());
        let result = read(self)?;
        let whens = self.reads[reads..].iter_mut().map(|read| &mut read.when);
        let whens = whens.chain(self.writes[writes..].iter_mut().map(|write| &mut write.when));
        for term in self.faults[faults..].iter_mut().chain(whens).filter(|term| **term != FALSE) {
            *term = self.theory.terms.and(conditions.iter().copied().chain([*term]));
        }
        Ok(result)
    }

    /// Visits every combination of listed values, with one variable for all agents of a sort.
    pub fn expand(&mut self, bindings: &[Binding], filter: Option<&Node>, visit: &mut Visit<Self>) -> Covered<()> {
        self.expand_over(bindings, filter, &mut Vec::new(), visit)
    }

    fn expand_over(
        &mut self,
        bindings: &[Binding],
        filter: Option<&Node>,
        vars: &mut Vec<Var>,
        visit: &mut Visit<Self>,
    ) -> Covered<()> {
        let Some((binding, rest)) = bindings.split_first() else {
            return match filter.map_or(Ok(TRUE), |filter| self.condition(filter))? {
                FALSE => Ok(()),
                condition => self.under(&[condition], |reader| visit(reader, condition, vars)),
            };
        };
        let mut with = |reader: &mut Self, value: Value, vars: &mut Vec<Var>| {
            reader.spend(value.term, &binding.name.span)?;
            reader.bound.push((binding.name.text.to_owned(), value));
            reader.expand_over(rest, filter, vars, visit)?;
            reader.bound.pop();
            Ok(())
        };
        match self.set(&binding.domain)? {
            Set::Listed(kind, members) => members.iter().try_for_each(|member| {
                let value = self.theory.constant(&kind, *member);
                with(self, value, vars)
            }),
            Set::Agents(sort) => {
                let (var, term) = self.terms().fresh(sort);
                let marks = (self.faults.len(), self.reads.len(), self.writes.len());
                vars.push(var);
                with(self, Value { term, kind: Type::Agent(sort) }, vars)?;
                vars.pop();
                self.close(var, marks);
                Ok(())
            }
        }
    }

    /// What has been recorded since the marks happens for every value of the variable.
    fn close(&mut self, var: Var, (faults, reads, writes): (usize, usize, usize)) {
        let found = self.faults.split_off(faults);
        let any = self.terms().or(found);
        let fault = self.terms().exists(&[var], any);
        self.faults.push(fault);
        self.reads[reads..].iter_mut().for_each(|read| read.over.push(var));
        self.writes[writes..].iter_mut().for_each(|write| write.over.push(var));
    }
}
