//! Numbers for expressions, such that equal numbers mean equal values. The order and grouping of
//! the operands of `and`, `or` and `+` do not matter.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::model::{AgentId, Arithmetic, Expr, ExprId, Model, MoveId, RuleId, Table, Timing};

pub type Form = u32;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Shape {
    Leaf(Expr),
    Applied(Operator, Vec<Form>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Operator {
    Not,
    And,
    Or,
    Equal,
    Less,
    Arithmetic(Arithmetic),
    If,
    Lookup(usize),
    /// These two join the parts of a whole model, in order and in any order.
    List,
    Set,
}

const SUM: Operator = Operator::Arithmetic(Arithmetic::Add);

#[derive(Default)]
pub struct Forms {
    shapes: IndexSet<Shape, FxBuildHasher>,
    tables: IndexSet<Table, FxBuildHasher>,
}

/// The forms of a model's expressions after their leaves have been renamed.
pub struct Renamed<'a, F> {
    model: &'a Model,
    rename: F,
    done: FxHashMap<ExprId, Form>,
}

impl<'a, F: Fn(&Expr) -> Expr> Renamed<'a, F> {
    pub fn new(model: &'a Model, rename: F) -> Self {
        Self { model, rename, done: FxHashMap::default() }
    }

    pub fn form(&mut self, forms: &mut Forms, id: ExprId) -> Form {
        if let Some(done) = self.done.get(&id) {
            return *done;
        }
        let expr = &self.model.exprs[id];
        let mut operands: Vec<Form> = expr.operands().into_iter().map(|operand| self.form(forms, operand)).collect();
        let operator = match *expr {
            Expr::Constant(_) | Expr::Variable(_) | Expr::Picked(..) | Expr::Fired(..) => None,
            Expr::Not(_) => Some(Operator::Not),
            Expr::And(_) => Some(Operator::And),
            Expr::Or(_) => Some(Operator::Or),
            Expr::Equal(..) => Some(Operator::Equal),
            Expr::Less(..) => Some(Operator::Less),
            Expr::Arithmetic(operator, ..) => Some(Operator::Arithmetic(operator)),
            Expr::If(condition, then, otherwise) if self.is_sum_over_actors(condition, then, otherwise) => {
                operands.remove(0);
                Some(SUM)
            }
            Expr::If(..) => Some(Operator::If),
            Expr::Lookup(ref table, _) => Some(Operator::Lookup(forms.tables.insert_full(table.clone()).0)),
        };
        let form = match operator {
            Some(operator) => forms.applied(operator, operands),
            None => forms.number(Shape::Leaf((self.rename)(expr))),
        };
        self.done.insert(id, form);
        form
    }

    /// One form for some conditions, the initial states, each agent's moves and each update's rules.
    pub fn whole(&mut self, forms: &mut Forms, conditions: &[ExprId]) -> Form {
        let model = self.model;
        let mut list = |names: Vec<Expr>, exprs: Vec<ExprId>| {
            let mut parts = Vec::from_iter(names.iter().map(|name| forms.number(Shape::Leaf((self.rename)(name)))));
            parts.extend(exprs.into_iter().map(|expr| self.form(forms, expr)));
            forms.applied(Operator::List, parts)
        };
        let mut parts = vec![list(Vec::new(), [conditions, &[model.initial]].concat())];
        for (id, agent) in model.agents.iter_enumerated() {
            let guards = agent.moves.iter_enumerated().flat_map(|(at, it)| [it.guard, agent.action_of(at).allowed]);
            parts.push(list(vec![Expr::Picked(id, MoveId::new(0))], guards.chain([agent.finished]).collect()));
        }
        for (id, update) in model.updates.iter_enumerated() {
            let (mut names, mut exprs) = (vec![Expr::Fired(id, RuleId::new(0))], Vec::new());
            for rule in &update.rules {
                names.extend(rule.assignments.iter().map(|(variable, _)| Expr::Variable(*variable)));
                exprs.extend(rule.assignments.iter().map(|(_, value)| *value).chain([rule.when]));
                exprs.extend(rule.chance.iter().flat_map(|chance| [chance.numerator, chance.denominator]));
            }
            parts.push(list(names, exprs));
        }
        forms.applied(Operator::Set, parts)
    }

    /// With interleaved timing, what agents add to a variable is a tree of `if`s in the order of the
    /// agents. It is their sum, since an agent that does not act adds 0.
    fn is_sum_over_actors(&self, condition: ExprId, then: ExprId, otherwise: ExprId) -> bool {
        let (mut own, mut others, mut asked) = (Vec::new(), Vec::new(), Vec::new());
        if self.model.timing != Timing::Interleaved
            || !self.needs(then, &mut own)
            || !self.needs(otherwise, &mut others)
        {
            return false;
        }
        self.cases(condition, &mut asked);
        let actors = |cases: &[ExprId]| cases.iter().map(|case| self.actor(*case)).collect::<Option<Vec<_>>>();
        let are_apart = |(one, other): (Vec<AgentId>, Vec<AgentId>)| one.iter().all(|actor| !other.contains(actor));
        own.iter().all(|case| asked.contains(case)) && actors(&asked).zip(actors(&others)).is_some_and(are_apart)
    }

    /// Lists conditions without any of which the value is 0, if it can.
    fn needs(&self, value: ExprId, cases: &mut Vec<ExprId>) -> bool {
        match self.model.exprs[value] {
            Expr::If(condition, _, otherwise) => {
                self.cases(condition, cases);
                self.needs(otherwise, cases)
            }
            Expr::Arithmetic(Arithmetic::Add, left, right) => self.needs(left, cases) && self.needs(right, cases),
            _ => value == ExprId::FALSE,
        }
    }

    fn cases(&self, condition: ExprId, cases: &mut Vec<ExprId>) {
        match &self.model.exprs[condition] {
            Expr::Or(parts) => parts.iter().for_each(|part| self.cases(*part, cases)),
            _ => cases.push(condition),
        }
    }

    /// An agent that must act for the condition to hold.
    fn actor(&self, condition: ExprId) -> Option<AgentId> {
        match &self.model.exprs[condition] {
            Expr::Picked(agent, _) => Some(*agent),
            Expr::Fired(update, rule) => self.actor(self.model.updates[*update].rules[*rule].when),
            Expr::And(parts) => parts.iter().find_map(|part| self.actor(*part)),
            Expr::Or(parts) => self.actor(parts[0]).filter(|one| parts.iter().all(|p| self.actor(*p) == Some(*one))),
            _ => None,
        }
    }
}

impl Operator {
    fn is_commutative(self) -> bool {
        matches!(self, Self::And | Self::Or | Self::Equal | Self::Set | SUM)
    }
}

impl Forms {
    /// The leaves of a form, each with a digest of all that surrounds it there. Leaves that `merge` makes equal
    /// cannot be told apart in a digest, so two of them have the same one if exchanging them keeps the form.
    pub fn uses(&self, root: Form, merge: impl Fn(&Expr) -> Expr) -> impl Iterator<Item = (&Expr, u64)> {
        let shapes = &self.shapes[..=root as usize];
        let place = |operator: &Operator, at: usize| if operator.is_commutative() { 0 } else { at };
        // A shape comes after its operands.
        let mut inside: Vec<u64> = Vec::new();
        for shape in shapes {
            inside.push(match shape {
                Shape::Leaf(leaf) => digest(merge(leaf)),
                Shape::Applied(operator, operands) => {
                    let parts = operands.iter().zip(0..).map(|(it, at)| (inside[*it as usize], place(operator, at)));
                    digest((operator, parts.map(digest).fold(0, u64::wrapping_add)))
                }
            });
        }
        let mut around = vec![None; shapes.len()];
        around[root as usize] = Some(0u64);
        for (form, shape) in shapes.iter().enumerate().rev() {
            let (Shape::Applied(operator, operands), Some(outer)) = (shape, around[form]) else { continue };
            for (at, operand) in operands.iter().enumerate() {
                let sum = around[*operand as usize].get_or_insert(0);
                *sum = sum.wrapping_add(digest((outer, inside[form], place(operator, at))));
            }
        }
        shapes.iter().zip(inside.into_iter().zip(around)).filter_map(|(shape, (inside, around))| match shape {
            Shape::Leaf(leaf) => Some((leaf, digest((inside, around?)))),
            Shape::Applied(..) => None,
        })
    }

    fn applied(&mut self, operator: Operator, mut operands: Vec<Form>) -> Form {
        if matches!(operator, Operator::And | Operator::Or | SUM) {
            let flatten = |operand: Form| match &self.shapes[operand as usize] {
                Shape::Applied(inner, parts) if *inner == operator => parts.clone(),
                _ => vec![operand],
            };
            operands = operands.into_iter().flat_map(flatten).collect();
        }
        if operator.is_commutative() {
            operands.sort_unstable();
        }
        self.number(Shape::Applied(operator, operands))
    }

    fn number(&mut self, shape: Shape) -> Form {
        self.shapes.insert_full(shape).0 as Form
    }
}

/// Digests are added up, which takes a hash that mixes well.
fn digest(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
