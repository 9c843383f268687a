//! Integer expressions over a state and a round. Equal expressions are stored once.

use std::collections::BTreeSet;

use index_vec::{IndexVec, define_index_type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{AgentId, MoveId, RuleId, Table, UpdateId, VarId};

define_index_type! {
    /// An expression's operands always have smaller ids than it has.
    pub struct ExprId = u32;
    DEFAULT = ExprId::TRUE;
}

impl ExprId {
    pub const FALSE: Self = Self::from_raw_unchecked(0);
    pub const TRUE: Self = Self::from_raw_unchecked(1);
}

/// Conditions have the value 0 or 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    Constant(i64),
    Variable(VarId),
    /// The agent picks this move in this round.
    Picked(AgentId, MoveId),
    /// The update fires this rule in this round.
    Fired(UpdateId, RuleId),
    Not(ExprId),
    And(Box<[ExprId]>),
    Or(Box<[ExprId]>),
    Equal(ExprId, ExprId),
    Less(ExprId, ExprId),
    Arithmetic(Arithmetic, ExprId, ExprId),
    /// A condition, the value where it holds, and the value elsewhere.
    If(ExprId, ExprId, ExprId),
    /// The table's value at an index, whose bounds lie within the table.
    Lookup(Table, ExprId),
}

/// Division rounds towards minus infinity, so a remainder has the divisor's sign. Both give 0 for
/// a divisor of 0, which front ends turn into a fault or into their own rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

/// An inclusive range of values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub low: i64,
    pub high: i64,
}

/// What some expressions depend on.
#[derive(Clone, Debug, Default)]
pub struct Reads {
    pub variables: BTreeSet<VarId>,
    pub picks: BTreeSet<AgentId>,
    pub fired: BTreeSet<UpdateId>,
}

/// The store of a model's expressions. Its constructors fold whatever is constant.
#[derive(Clone, Debug)]
pub struct Exprs {
    nodes: IndexVec<ExprId, (Expr, Bounds)>,
    ids: FxHashMap<Expr, ExprId>,
}

impl Arithmetic {
    /// Exact for operands within [`Bounds::LIMIT`], except that a product saturates.
    pub fn apply(self, left: i64, right: i64) -> i64 {
        match self {
            Self::Add => left.saturating_add(right),
            Self::Subtract => left.saturating_sub(right),
            Self::Multiply => left.saturating_mul(right),
            Self::Divide | Self::Remainder if right == 0 => 0,
            Self::Divide if right < 0 => left.saturating_neg().div_euclid(right.saturating_neg()),
            Self::Divide => left.div_euclid(right),
            Self::Remainder => left.wrapping_sub(Self::Divide.apply(left, right).wrapping_mul(right)),
        }
    }

    /// Contains every result for operands within these bounds.
    pub fn bounds(self, left: Bounds, right: Bounds) -> Bounds {
        if let (Some(left), Some(right)) = (left.only(), right.only()) {
            return Bounds::exactly(self.apply(left, right));
        }
        match self {
            Self::Divide if right.contains(0) => {
                let size = left.low.saturating_abs().max(left.high.saturating_abs());
                Bounds { low: if left.low >= 0 && right.low >= 0 { 0 } else { -size }, high: size }
            }
            Self::Remainder => Bounds { low: right.low.min(-1) + 1, high: right.high.max(1) - 1 },
            _ => {
                let corner = |left, right| Bounds::exactly(self.apply(left, right));
                corner(left.low, right.low)
                    .hull(corner(left.low, right.high))
                    .hull(corner(left.high, right.low))
                    .hull(corner(left.high, right.high))
            }
        }
    }
}

impl Bounds {
    pub const BOOLEAN: Self = Self { low: 0, high: 1 };
    /// Front ends refuse a domain or a calculation that could leave this range, so nothing wraps.
    pub const LIMIT: Self = Self { low: -(1 << 60), high: 1 << 60 };

    pub fn exactly(value: i64) -> Self {
        Self { low: value, high: value }
    }

    pub fn only(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn contains(self, value: i64) -> bool {
        self.low <= value && value <= self.high
    }

    pub fn covers(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    pub fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// How many bits tell the values apart.
    pub fn bits(self) -> u32 {
        u64::BITS - self.high.abs_diff(self.low).leading_zeros()
    }
}

impl Expr {
    pub fn operands(&self) -> Vec<ExprId> {
        match self {
            Self::Constant(_) | Self::Variable(_) | Self::Picked(..) | Self::Fired(..) => Vec::new(),
            Self::Not(operand) | Self::Lookup(_, operand) => vec![*operand],
            Self::And(parts) | Self::Or(parts) => parts.to_vec(),
            Self::Equal(left, right) | Self::Less(left, right) | Self::Arithmetic(_, left, right) => {
                vec![*left, *right]
            }
            Self::If(condition, then, otherwise) => vec![*condition, *then, *otherwise],
        }
    }

    /// Contains every value that the expression can take, given bounds for its operands. A
    /// variable's bounds are not an expression's to know.
    pub fn bounds(&self, mut of: impl FnMut(ExprId) -> Bounds) -> Bounds {
        let truth = |certain: bool, possible: bool| Bounds { low: certain.into(), high: possible.into() };
        match self {
            Self::Constant(value) => Bounds::exactly(*value),
            Self::Variable(_) => Bounds::LIMIT,
            Self::Picked(..) | Self::Fired(..) => Bounds::BOOLEAN,
            Self::Not(operand) => {
                let operand = of(*operand);
                truth(operand.high == 0, operand.low == 0)
            }
            Self::And(parts) | Self::Or(parts) => {
                let decisive = i64::from(matches!(self, Self::Or(_)));
                let mut result = Bounds::exactly(1 - decisive);
                for part in parts.iter().map(|part| of(*part)) {
                    if part.only() == Some(decisive) {
                        return part;
                    }
                    result = result.hull(part);
                }
                result
            }
            Self::Equal(left, right) => {
                let (left, right) = (of(*left), of(*right));
                truth(left.only().is_some() && left == right, left.low <= right.high && right.low <= left.high)
            }
            Self::Less(left, right) => {
                let (left, right) = (of(*left), of(*right));
                truth(left.high < right.low, left.low < right.high)
            }
            Self::Arithmetic(operator, left, right) => operator.bounds(of(*left), of(*right)),
            Self::If(condition, then, otherwise) => match of(*condition).only() {
                Some(0) => of(*otherwise),
                Some(_) => of(*then),
                None => of(*then).hull(of(*otherwise)),
            },
            Self::Lookup(table, index) => of(*index).only().map_or(table.bounds(), |at| Bounds::exactly(table.get(at))),
        }
    }
}

impl Default for Exprs {
    fn default() -> Self {
        let mut exprs = Self { nodes: IndexVec::new(), ids: FxHashMap::default() };
        exprs.constant(0);
        exprs.constant(1);
        exprs
    }
}

impl std::ops::Index<ExprId> for Exprs {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.nodes[id].0
    }
}

impl Exprs {
    pub fn count(&self) -> usize {
        self.nodes.len()
    }

    pub fn bounds(&self, id: ExprId) -> Bounds {
        self.nodes[id].1
    }

    pub fn as_constant(&self, id: ExprId) -> Option<i64> {
        self.bounds(id).only()
    }

    pub fn constant(&mut self, value: i64) -> ExprId {
        self.store(Expr::Constant(value), Bounds::exactly(value))
    }

    pub fn variable(&mut self, variable: VarId, bounds: Bounds) -> ExprId {
        match bounds.only() {
            Some(value) => self.constant(value),
            None => self.store(Expr::Variable(variable), bounds),
        }
    }

    pub fn picked(&mut self, agent: AgentId, picked: MoveId) -> ExprId {
        self.fold(Expr::Picked(agent, picked))
    }

    pub fn fired(&mut self, update: UpdateId, rule: RuleId) -> ExprId {
        self.fold(Expr::Fired(update, rule))
    }

    pub fn not(&mut self, operand: ExprId) -> ExprId {
        match self[operand] {
            Expr::Not(inner) => inner,
            _ => self.fold(Expr::Not(operand)),
        }
    }

    pub fn and(&mut self, parts: impl IntoIterator<Item = ExprId>) -> ExprId {
        self.junction(parts, ExprId::TRUE, Expr::And)
    }

    pub fn or(&mut self, parts: impl IntoIterator<Item = ExprId>) -> ExprId {
        self.junction(parts, ExprId::FALSE, Expr::Or)
    }

    pub fn equal(&mut self, left: ExprId, right: ExprId) -> ExprId {
        let (left, right) = if self.as_constant(left).is_some() { (right, left) } else { (left, right) };
        match (self.bounds(left), self.as_constant(right)) {
            _ if left == right => ExprId::TRUE,
            (Bounds::BOOLEAN, Some(1)) => left,
            (Bounds::BOOLEAN, Some(0)) => self.not(left),
            _ => self.fold(Expr::Equal(left, right)),
        }
    }

    pub fn equal_to(&mut self, left: ExprId, value: i64) -> ExprId {
        let value = self.constant(value);
        self.equal(left, value)
    }

    pub fn less(&mut self, left: ExprId, right: ExprId) -> ExprId {
        self.fold(Expr::Less(left, right))
    }

    pub fn at_most(&mut self, left: ExprId, right: ExprId) -> ExprId {
        let greater = self.less(right, left);
        self.not(greater)
    }

    /// `None` if the result could leave [`Bounds::LIMIT`].
    pub fn arithmetic(&mut self, operator: Arithmetic, left: ExprId, right: ExprId) -> Option<ExprId> {
        use Arithmetic::{Add, Divide, Multiply, Subtract};
        match (operator, self.as_constant(left), self.as_constant(right)) {
            (Add | Subtract, _, Some(0)) | (Multiply | Divide, _, Some(1)) => Some(left),
            (Add, Some(0), _) | (Multiply, Some(1), _) => Some(right),
            _ => Bounds::LIMIT
                .covers(operator.bounds(self.bounds(left), self.bounds(right)))
                .then(|| self.fold(Expr::Arithmetic(operator, left, right))),
        }
    }

    pub fn if_else(&mut self, condition: ExprId, then: ExprId, otherwise: ExprId) -> ExprId {
        match self.as_constant(condition) {
            Some(0) => otherwise,
            Some(_) => then,
            None if then == otherwise => then,
            None => self.fold(Expr::If(condition, then, otherwise)),
        }
    }

    pub fn lookup(&mut self, table: &Table, index: ExprId) -> ExprId {
        debug_assert!(Bounds { low: 0, high: table.values().len() as i64 - 1 }.covers(self.bounds(index)));
        self.fold(Expr::Lookup(table.clone(), index))
    }

    /// The same operator on other operands, whose bounds are no wider. A leaf is returned as it is.
    pub fn with_operands(&mut self, id: ExprId, parts: &[ExprId]) -> ExprId {
        match self[id].clone() {
            Expr::Constant(_) | Expr::Variable(_) | Expr::Picked(..) | Expr::Fired(..) => id,
            Expr::Not(_) => self.not(parts[0]),
            Expr::And(_) => self.and(parts.iter().copied()),
            Expr::Or(_) => self.or(parts.iter().copied()),
            Expr::Equal(..) => self.equal(parts[0], parts[1]),
            Expr::Less(..) => self.less(parts[0], parts[1]),
            Expr::Arithmetic(operator, ..) => {
                self.arithmetic(operator, parts[0], parts[1]).expect("the bounds are no wider than before")
            }
            Expr::If(..) => self.if_else(parts[0], parts[1], parts[2]),
            Expr::Lookup(table, _) => self.lookup(&table, parts[0]),
        }
    }

    /// The parts of a conjunction, however it is nested.
    pub fn conjuncts(&self, id: ExprId) -> Vec<ExprId> {
        match &self[id] {
            Expr::And(parts) => parts.iter().flat_map(|part| self.conjuncts(*part)).collect(),
            _ => vec![id],
        }
    }

    pub fn reads(&self, roots: impl IntoIterator<Item = ExprId>) -> Reads {
        let mut reads = Reads::default();
        self.visit(roots, |expr| match expr {
            Expr::Variable(variable) => drop(reads.variables.insert(*variable)),
            Expr::Picked(agent, _) => drop(reads.picks.insert(*agent)),
            Expr::Fired(update, _) => drop(reads.fired.insert(*update)),
            _ => {}
        });
        reads
    }

    /// Shows `visitor` each distinct expression at or below the roots.
    pub fn visit(&self, roots: impl IntoIterator<Item = ExprId>, mut visitor: impl FnMut(&Expr)) {
        let mut seen = FxHashSet::default();
        let mut pending: Vec<ExprId> = roots.into_iter().collect();
        while let Some(id) = pending.pop() {
            if seen.insert(id) {
                visitor(&self[id]);
                pending.extend(self[id].operands());
            }
        }
    }

    fn junction(
        &mut self,
        parts: impl IntoIterator<Item = ExprId>,
        neutral: ExprId,
        build: fn(Box<[ExprId]>) -> Expr,
    ) -> ExprId {
        let parts: Box<[ExprId]> = parts.into_iter().filter(|part| *part != neutral).collect();
        match *parts {
            [] => neutral,
            [only] => only,
            _ => self.fold(build(parts)),
        }
    }

    fn fold(&mut self, expr: Expr) -> ExprId {
        let bounds = expr.bounds(|operand| self.bounds(operand));
        match bounds.only() {
            Some(value) => self.constant(value),
            None => self.store(expr, bounds),
        }
    }

    fn store(&mut self, expr: Expr, bounds: Bounds) -> ExprId {
        *self.ids.entry(expr).or_insert_with_key(|expr| self.nodes.push((expr.clone(), bounds)))
    }
}
