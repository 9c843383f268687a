//! First-order terms over unbounded sorts of agents. Equal terms are stored once, and the
//! constructors fold whatever is constant.

use std::rc::Rc;

use index_vec::{IndexVec, define_index_type};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::model::{Arithmetic, Bounds};

define_index_type! { pub struct Term = u32; }
define_index_type! { pub struct Symbol = u32; }
define_index_type! {
    /// A bound name. It stands for an agent, and never for `none`.
    pub struct Var = u32;
}

/// The agents of a template of any size, by the template's position among the machines.
pub type Sort = usize;

pub const FALSE: Term = Term::from_raw_unchecked(0);
pub const TRUE: Term = Term::from_raw_unchecked(1);
pub const ZERO: Term = Term::from_raw_unchecked(2);

/// A variable of the model or a choice of the round, with one value per tuple of agents.
pub struct Function {
    pub name: String,
    pub arguments: Vec<Sort>,
    pub range: Range,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Range {
    Truth,
    Numbers(Bounds),
    Names(Rc<[i64]>),
    Agents { sort: Sort, or_none: bool },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Truth(bool),
    Number(i64),
    /// A value of an enumeration. One name has one number throughout the project.
    Name(i64),
    Nobody(Sort),
    Var(Var),
    Apply(Symbol, Vec<Term>),
    Not(Term),
    And(Vec<Term>),
    Equal(Term, Term),
    Less(Term, Term),
    Arithmetic(Arithmetic, Term, Term),
    If(Term, Term, Term),
    /// This many different agents satisfy the body. With 1 it is "exists".
    AtLeast(usize, Var, Term),
}

struct Entry {
    shape: Shape,
    is_truth: bool,
    /// Meaningful for numbers only.
    bounds: Bounds,
    free: Vec<Var>,
    depth: usize,
    /// The size when written out as a tree.
    weight: usize,
}

pub struct Terms {
    pub functions: IndexVec<Symbol, Function>,
    pub sorts: IndexVec<Var, Sort>,
    entries: IndexVec<Term, Entry>,
    ids: FxHashMap<Shape, Term>,
}

impl Shape {
    pub fn operands(&self) -> Vec<Term> {
        match self {
            Self::Truth(_) | Self::Number(_) | Self::Name(_) | Self::Nobody(_) | Self::Var(_) => Vec::new(),
            Self::Apply(_, parts) | Self::And(parts) => parts.clone(),
            Self::Not(only) | Self::AtLeast(_, _, only) => vec![*only],
            Self::Equal(left, right) | Self::Less(left, right) | Self::Arithmetic(_, left, right) => {
                vec![*left, *right]
            }
            Self::If(test, then, otherwise) => vec![*test, *then, *otherwise],
        }
    }
}

impl std::ops::Index<Term> for Terms {
    type Output = Shape;

    fn index(&self, term: Term) -> &Shape {
        &self.entries[term].shape
    }
}

impl Terms {
    pub fn new() -> Self {
        let mut terms = Self {
            functions: IndexVec::new(),
            sorts: IndexVec::new(),
            entries: IndexVec::new(),
            ids: FxHashMap::default(),
        };
        for shape in [Shape::Truth(false), Shape::Truth(true), Shape::Number(0)] {
            terms.store(shape);
        }
        terms
    }

    pub fn is_truth(&self, term: Term) -> bool {
        self.entries[term].is_truth
    }

    pub fn is_agent(&self, term: Term) -> bool {
        match self[term] {
            Shape::Nobody(_) | Shape::Var(_) => true,
            Shape::Apply(symbol, _) => matches!(self.functions[symbol].range, Range::Agents { .. }),
            Shape::If(_, then, _) => self.is_agent(then),
            _ => false,
        }
    }

    pub fn bounds(&self, term: Term) -> Bounds {
        self.entries[term].bounds
    }

    pub fn free(&self, term: Term) -> &[Var] {
        &self.entries[term].free
    }

    /// Whether a term could exhaust the stack, the memory or a reader's patience.
    pub fn is_too_large(&self, term: Term) -> bool {
        self.entries[term].depth > 200 || self.entries[term].weight > 2_000_000 || self.entries.len() > 2_000_000
    }

    pub fn as_constant(&self, term: Term) -> Option<i64> {
        match self[term] {
            Shape::Truth(truth) => Some(truth.into()),
            Shape::Number(value) | Shape::Name(value) => Some(value),
            _ => None,
        }
    }

    pub fn store(&mut self, shape: Shape) -> Term {
        if let Some(known) = self.ids.get(&shape) {
            return *known;
        }
        let operands: Vec<&Entry> = shape.operands().iter().map(|operand| &self.entries[*operand]).collect();
        let mut free: Vec<Var> = operands.iter().flat_map(|operand| &operand.free).copied().collect();
        match shape {
            Shape::Var(var) => free.push(var),
            Shape::AtLeast(_, var, _) => free.retain(|other| *other != var),
            _ => {}
        }
        free.sort_unstable();
        free.dedup();
        let copies = if let Shape::AtLeast(count, ..) = shape { count } else { 1 };
        let below = operands.iter().fold(1, |sum: usize, operand| sum.saturating_add(operand.weight));
        let depth = 1 + operands.iter().map(|operand| operand.depth).max().unwrap_or(0);
        let (is_truth, bounds) = self.classify(&shape);
        let weight = below.saturating_mul(copies);
        let term = self.entries.push(Entry { shape: shape.clone(), is_truth, bounds, free, depth, weight });
        self.ids.insert(shape, term);
        term
    }

    pub fn number(&mut self, value: i64) -> Term {
        self.store(Shape::Number(value))
    }

    pub fn fresh(&mut self, sort: Sort) -> (Var, Term) {
        let var = self.sorts.push(sort);
        (var, self.store(Shape::Var(var)))
    }

    pub fn declare(&mut self, name: String, arguments: Vec<Sort>, range: Range) -> Symbol {
        self.functions.push(Function { name, arguments, range })
    }

    pub fn apply(&mut self, symbol: Symbol, arguments: &[Term]) -> Term {
        self.store(Shape::Apply(symbol, arguments.to_vec()))
    }

    pub fn not(&mut self, operand: Term) -> Term {
        match self[operand] {
            Shape::Truth(truth) => self.store(Shape::Truth(!truth)),
            Shape::Not(inner) => inner,
            _ => self.store(Shape::Not(operand)),
        }
    }

    pub fn conjuncts(&self, term: Term) -> Vec<Term> {
        match &self[term] {
            Shape::And(parts) => parts.clone(),
            Shape::Truth(true) => Vec::new(),
            _ => vec![term],
        }
    }

    pub fn and(&mut self, parts: impl IntoIterator<Item = Term>) -> Term {
        let parts: IndexSet<Term> = parts.into_iter().flat_map(|part| self.conjuncts(part)).collect();
        let is_denied = |part: &Term| matches!(&self[*part], Shape::Not(inner) if parts.contains(inner));
        match parts.len() {
            _ if parts.contains(&FALSE) || parts.iter().any(is_denied) => FALSE,
            0 => TRUE,
            1 => parts[0],
            _ => self.store(Shape::And(parts.into_iter().collect())),
        }
    }

    pub fn or(&mut self, parts: impl IntoIterator<Item = Term>) -> Term {
        let denied: Vec<Term> = parts.into_iter().map(|part| self.not(part)).collect();
        let none = self.and(denied);
        self.not(none)
    }

    pub fn implies(&mut self, premise: Term, conclusion: Term) -> Term {
        let idle = self.not(premise);
        self.or([idle, conclusion])
    }

    pub fn equal(&mut self, left: Term, right: Term) -> Term {
        let is_fixed = |term: Term| self.as_constant(term).is_some() || matches!(self[term], Shape::Nobody(_));
        let (left, right) = if is_fixed(left) { (right, left) } else { (left, right) };
        match (&self[left], &self[right]) {
            _ if left == right => TRUE,
            _ if is_fixed(left) => FALSE,
            (_, Shape::Truth(true)) => left,
            (_, Shape::Truth(false)) => self.not(left),
            (_, Shape::Nobody(_)) if self.is_somebody(left) => FALSE,
            (_, Shape::Number(value)) if !self.bounds(left).contains(*value) => FALSE,
            (&Shape::If(test, then, otherwise), _) if is_fixed(right) && is_fixed(then) => {
                let (then, otherwise) = (self.equal(then, right), self.equal(otherwise, right));
                self.if_else(test, then, otherwise)
            }
            _ => self.store(Shape::Equal(left, right)),
        }
    }

    pub fn differ(&mut self, left: Term, right: Term) -> Term {
        let same = self.equal(left, right);
        self.not(same)
    }

    pub fn all_equal(&mut self, left: &[Term], right: &[Term]) -> Term {
        let pairs: Vec<Term> = left.iter().zip(right).map(|(left, right)| self.equal(*left, *right)).collect();
        self.and(pairs)
    }

    /// A comparison moves into a choice among constants, so that a count is needed in one direction only.
    pub fn less(&mut self, left: Term, right: Term) -> Term {
        let (first, second) = (self.bounds(left), self.bounds(right));
        let is_fixed = |term: Term| self.as_constant(term).is_some();
        match (&self[left], &self[right]) {
            _ if first.high < second.low => TRUE,
            _ if first.low >= second.high => FALSE,
            (&Shape::If(test, then, otherwise), _) if is_fixed(right) && is_fixed(then) => {
                let (then, otherwise) = (self.less(then, right), self.less(otherwise, right));
                self.if_else(test, then, otherwise)
            }
            (_, &Shape::If(test, then, otherwise)) if is_fixed(left) && is_fixed(then) => {
                let (then, otherwise) = (self.less(left, then), self.less(left, otherwise));
                self.if_else(test, then, otherwise)
            }
            _ => self.store(Shape::Less(left, right)),
        }
    }

    pub fn outside(&mut self, value: Term, bounds: Bounds) -> Term {
        let (low, high) = (self.number(bounds.low), self.number(bounds.high));
        let sides = [self.less(value, low), self.less(high, value)];
        self.or(sides)
    }

    pub fn arithmetic(&mut self, operator: Arithmetic, left: Term, right: Term) -> Term {
        use Arithmetic::{Add, Divide, Multiply, Subtract};
        match (operator, self.as_constant(left), self.as_constant(right)) {
            (_, Some(left), Some(right)) => self.number(operator.apply(left, right)),
            (Add | Subtract, _, Some(0)) | (Multiply | Divide, _, Some(1)) => left,
            (Add, Some(0), _) => right,
            _ => self.store(Shape::Arithmetic(operator, left, right)),
        }
    }

    pub fn if_else(&mut self, test: Term, then: Term, otherwise: Term) -> Term {
        match (test, then, otherwise) {
            (TRUE, ..) => then,
            (FALSE, ..) => otherwise,
            _ if then == otherwise => then,
            (_, TRUE, _) => self.or([test, otherwise]),
            (_, FALSE, _) => {
                let fails = self.not(test);
                self.and([fails, otherwise])
            }
            _ => self.store(Shape::If(test, then, otherwise)),
        }
    }

    /// Drops the quantifier where the body says which agent it is, and moves out what does not depend on it.
    pub fn at_least(&mut self, count: usize, var: Var, body: Term) -> Term {
        if let Some(only) = self.definition(var, body) {
            return if count == 1 { self.instance(body, var, only) } else { FALSE };
        }
        let (inner, mut outer): (Vec<Term>, Vec<Term>) =
            self.conjuncts(body).into_iter().partition(|part| self.free(*part).contains(&var));
        if count > 1 || !inner.is_empty() {
            let inner = self.and(inner);
            outer.push(self.store(Shape::AtLeast(count, var, inner)));
        }
        self.and(outer)
    }

    pub fn exists(&mut self, vars: &[Var], body: Term) -> Term {
        vars.iter().rfold(body, |body, var| self.at_least(1, *var, body))
    }

    pub fn forall(&mut self, vars: &[Var], body: Term) -> Term {
        let denied = self.not(body);
        let exception = self.exists(vars, denied);
        self.not(exception)
    }

    /// A term without the variable to which the condition makes it equal.
    pub fn definition(&self, var: Var, condition: Term) -> Option<Term> {
        let defines = |side: Term, other: Term| {
            (self[side] == Shape::Var(var) && !self.free(other).contains(&var)).then_some(other)
        };
        self.conjuncts(condition).into_iter().find_map(|part| match self[part] {
            Shape::Equal(left, right) => defines(left, right).or(defines(right, left)),
            _ => None,
        })
    }

    /// That a term is an agent, and that the condition holds for it.
    pub fn instance(&mut self, condition: Term, var: Var, agent: Term) -> Term {
        let nobody = self.store(Shape::Nobody(self.sorts[var]));
        let parts = [self.differ(agent, nobody), self.replace(condition, var, agent)];
        self.and(parts)
    }

    /// The result means nothing where `by` is `none`.
    pub fn replace(&mut self, term: Term, var: Var, by: Term) -> Term {
        if !self.free(term).contains(&var) {
            return term;
        }
        let shape = self[term].clone();
        if let Shape::AtLeast(count, bound, body) = shape {
            // A new name, in case `by` has the old one in it.
            let (renamed, name) = self.fresh(self.sorts[bound]);
            let body = self.replace(body, bound, name);
            let body = self.replace(body, var, by);
            return self.at_least(count, renamed, body);
        }
        let parts: Vec<Term> = shape.operands().into_iter().map(|part| self.replace(part, var, by)).collect();
        match shape {
            Shape::Apply(symbol, _) => self.apply(symbol, &parts),
            Shape::Not(_) => self.not(parts[0]),
            Shape::And(_) => self.and(parts),
            Shape::Equal(..) => self.equal(parts[0], parts[1]),
            Shape::Less(..) => self.less(parts[0], parts[1]),
            Shape::Arithmetic(operator, ..) => self.arithmetic(operator, parts[0], parts[1]),
            Shape::If(..) => self.if_else(parts[0], parts[1], parts[2]),
            _ => by,
        }
    }

    fn is_somebody(&self, term: Term) -> bool {
        match self[term] {
            Shape::Var(_) => true,
            Shape::Apply(symbol, _) => matches!(self.functions[symbol].range, Range::Agents { or_none: false, .. }),
            _ => false,
        }
    }

    fn classify(&self, shape: &Shape) -> (bool, Bounds) {
        match *shape {
            Shape::Number(value) => (false, Bounds::exactly(value)),
            Shape::Name(_) | Shape::Nobody(_) | Shape::Var(_) => (false, Bounds::LIMIT),
            Shape::Apply(symbol, _) => match self.functions[symbol].range {
                Range::Numbers(bounds) => (false, bounds),
                ref other => (*other == Range::Truth, Bounds::LIMIT),
            },
            Shape::Arithmetic(operator, left, right) => (false, operator.bounds(self.bounds(left), self.bounds(right))),
            Shape::If(_, then, otherwise) => (self.is_truth(then), self.bounds(then).hull(self.bounds(otherwise))),
            _ => (true, Bounds::BOOLEAN),
        }
    }
}
