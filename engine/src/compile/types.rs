//! Types, and the finite sets that variables and bound names range over.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Compiler;
use crate::model::{Bounds, ExprId, Exprs};

pub(super) const ZERO: ExprId = ExprId::FALSE;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Type {
    Boolean,
    Integer,
    /// A value's name alone belongs to the enumeration of just that name.
    Enumeration(usize),
    /// An agent of this blueprint, numbered from 1, or 0 for none.
    Agent(usize),
    /// The word `none`.
    Nobody,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Value {
    pub expr: ExprId,
    pub kind: Type,
}

#[derive(Clone, Debug)]
pub(super) struct Set {
    pub kind: Type,
    /// Empty if `low` is above `high`.
    pub bounds: Bounds,
    /// The members, unless they are all the values within the bounds.
    pub listed: Option<Rc<[i64]>>,
}

#[derive(Default)]
pub(super) struct Enumerations {
    names: Vec<Arc<[String]>>,
    positions: Vec<FxHashMap<String, i64>>,
    ids: FxHashMap<Arc<[String]>, usize>,
    /// The first enumeration that has each name.
    homes: FxHashMap<String, usize>,
    /// By a value and two enumerations. Each takes as long as the first has names.
    conversions: FxHashMap<(ExprId, usize, usize), Option<ExprId>>,
}

impl Value {
    pub fn boolean(expr: ExprId) -> Self {
        Self { expr, kind: Type::Boolean }
    }

    pub fn integer(expr: ExprId) -> Self {
        Self { expr, kind: Type::Integer }
    }
}

impl Set {
    pub fn range(kind: Type, low: i64, high: i64) -> Self {
        Self { kind, bounds: Bounds { low, high }, listed: None }
    }

    /// What a variable over this set can hold, which for agents includes `none`.
    pub fn storable(&self) -> Bounds {
        if let Type::Agent(_) = self.kind { Bounds { low: 0, ..self.bounds } } else { self.bounds }
    }

    pub fn size(&self) -> u64 {
        self.listed.as_ref().map_or((self.bounds.high - self.bounds.low + 1).max(0) as u64, |list| list.len() as u64)
    }

    pub fn members(&self) -> impl Iterator<Item = i64> {
        (0..self.size()).map(|n| self.listed.as_ref().map_or(self.bounds.low + n as i64, |list| list[n as usize]))
    }
}

impl Enumerations {
    /// The names must differ from each other.
    pub fn intern(&mut self, names: Vec<String>) -> usize {
        *self.ids.entry(names.into()).or_insert_with_key(|names| {
            let id = self.names.len();
            for name in names.iter() {
                self.homes.entry(name.clone()).or_insert(id);
            }
            self.positions.push(names.iter().cloned().zip(0..).collect());
            self.names.push(names.clone());
            id
        })
    }

    pub fn names(&self, id: usize) -> &[String] {
        &self.names[id]
    }

    pub fn shared_names(&self, id: usize) -> Arc<[String]> {
        Arc::clone(&self.names[id])
    }

    pub fn position(&self, id: usize, name: &str) -> Option<i64> {
        self.positions[id].get(name).copied()
    }

    pub fn has_value(&self, name: &str) -> bool {
        self.homes.contains_key(name)
    }

    /// In the order of declaration.
    pub fn all_values(&self) -> impl Iterator<Item = &String> {
        self.names.iter().flat_map(|names| names.iter())
    }

    fn overlap(&self, first: usize, second: usize) -> bool {
        let is_smaller = self.names[first].len() <= self.names[second].len();
        let (small, large) = if is_smaller { (first, second) } else { (second, first) };
        self.names[small].iter().any(|name| self.position(large, name).is_some())
    }

    fn convert(&mut self, value: ExprId, from: usize, to: usize, exprs: &mut Exprs) -> Option<ExprId> {
        if let Some(known) = self.conversions.get(&(value, from, to)) {
            return *known;
        }
        let (names, positions) = (self.names(from), Bounds { low: 0, high: self.names(from).len() as i64 - 1 });
        let converted = self.overlap(from, to).then(|| {
            select(exprs, value, positions, &mut |exprs, at| {
                exprs.constant(self.position(to, &names[at as usize]).unwrap_or(-1))
            })
        });
        self.conversions.insert((value, from, to), converted);
        converted
    }

    /// The first one's values keep their positions.
    fn union(&mut self, first: usize, second: usize) -> usize {
        let added = Vec::from_iter(self.names[second].iter().filter(|name| self.position(first, name).is_none()));
        if added.is_empty() { first } else { self.intern(self.names[first].iter().chain(added).cloned().collect()) }
    }
}

impl Compiler<'_> {
    /// The value as one of another type, if the two can mean the same thing. An agent stands for its
    /// number, and a name that the other enumeration lacks becomes -1.
    pub(super) fn convert(&mut self, value: Value, to: Type) -> Option<ExprId> {
        match (value.kind, to) {
            (from, to) if from == to => Some(value.expr),
            _ if self.depends_on_numbering(value, to) => None,
            (Type::Nobody | Type::Integer, Type::Agent(_)) | (Type::Agent(_), Type::Integer | Type::Nobody) => {
                Some(value.expr)
            }
            (Type::Enumeration(from), Type::Enumeration(to)) => {
                self.enumerations.convert(value.expr, from, to, &mut self.model.exprs)
            }
            _ => None,
        }
    }

    /// A type that holds the values of both.
    pub(super) fn common_type(&mut self, first: Type, second: Type) -> Option<Type> {
        match (first, second) {
            _ if first == second => Some(first),
            (Type::Enumeration(first), Type::Enumeration(second)) => {
                Some(Type::Enumeration(self.enumerations.union(first, second)))
            }
            (agent @ Type::Agent(_), Type::Nobody) | (Type::Nobody, agent @ Type::Agent(_)) => Some(agent),
            (Type::Agent(at), Type::Integer) | (Type::Integer, Type::Agent(at)) => {
                (!self.has_any_size(at)).then_some(Type::Integer)
            }
            _ => None,
        }
    }

    pub(super) fn describe(&self, kind: Type) -> String {
        match kind {
            Type::Boolean => "true or false".to_owned(),
            Type::Integer => "a number".to_owned(),
            Type::Enumeration(id) => match self.enumerations.names(id) {
                [only] => format!("the value \"{only}\""),
                names if names.len() > 8 => format!("one of {}, …", names[..8].join(", ")),
                names => format!("one of {}", names.join(", ")),
            },
            Type::Agent(blueprint) => format!("an agent of {}", self.blueprints[blueprint].name),
            Type::Nobody => "none".to_owned(),
        }
    }

    /// How a value is written in an expression.
    pub(super) fn spell(&self, kind: Type, value: i64) -> String {
        match kind {
            Type::Boolean => (value != 0).to_string(),
            Type::Integer => value.to_string(),
            Type::Enumeration(id) => self.enumerations.names(id)[value as usize].clone(),
            Type::Agent(blueprint) if value != 0 => self.blueprints[blueprint].agent_name(value),
            Type::Agent(_) | Type::Nobody => "none".to_owned(),
        }
    }

    /// How a value is written between square brackets.
    pub(super) fn spell_index(&self, kind: Type, value: i64) -> String {
        self.spell(if let Type::Agent(_) = kind { Type::Integer } else { kind }, value)
    }
}

/// The values within `range` that an index can have, or the nearest one if there are none.
pub(super) fn candidates(exprs: &Exprs, index: ExprId, range: Bounds) -> Bounds {
    let bounds = exprs.bounds(index);
    Bounds { low: bounds.low.clamp(range.low, range.high), high: bounds.high.clamp(range.low, range.high) }
}

/// The option that an index picks, found by halving so that the expression stays shallow. An index
/// outside the range picks the nearest option.
pub(super) fn select(
    exprs: &mut Exprs,
    index: ExprId,
    range: Bounds,
    option: &mut impl FnMut(&mut Exprs, i64) -> ExprId,
) -> ExprId {
    let range = candidates(exprs, index, range);
    if let Some(only) = range.only() {
        return option(exprs, only);
    }
    let middle = range.low + (range.high - range.low + 1) / 2;
    let lower = select(exprs, index, Bounds { high: middle - 1, ..range }, option);
    let upper = select(exprs, index, Bounds { low: middle, ..range }, option);
    let middle = exprs.constant(middle);
    let is_lower = exprs.less(index, middle);
    exprs.if_else(is_lower, lower, upper)
}

/// The conditions that a value is below the bounds, and that it is above them.
pub(super) fn beyond(exprs: &mut Exprs, value: ExprId, bounds: Bounds) -> [ExprId; 2] {
    let (low, high) = (exprs.constant(bounds.low), exprs.constant(bounds.high));
    [exprs.less(value, low), exprs.less(high, value)]
}

/// Combines neighbours until one item is left, so that the result stays shallow.
pub(super) fn fold_balanced<T>(mut items: Vec<T>, mut combine: impl FnMut(T, T) -> T) -> Option<T> {
    while items.len() > 1 {
        let mut rest = std::mem::take(&mut items).into_iter();
        while let Some(first) = rest.next() {
            items.push(match rest.next() {
                Some(second) => combine(first, second),
                None => first,
            });
        }
    }
    items.pop()
}
