//! Numbers for expressions, such that equal numbers mean equal values. The order and grouping of
//! the operands of `and`, `or` and `+` do not matter.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::model::{AgentId, Arithmetic, Expr, ExprId, Model, Table, Timing};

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

impl Forms {
    fn applied(&mut self, operator: Operator, mut operands: Vec<Form>) -> Form {
        if matches!(operator, Operator::And | Operator::Or | SUM) {
            let flatten = |operand: Form| match &self.shapes[operand as usize] {
                Shape::Applied(inner, parts) if *inner == operator => parts.clone(),
                _ => vec![operand],
            };
            operands = operands.into_iter().flat_map(flatten).collect();
        }
        if matches!(operator, Operator::And | Operator::Or | Operator::Equal | SUM) {
            operands.sort_unstable();
        }
        self.number(Shape::Applied(operator, operands))
    }

    fn number(&mut self, shape: Shape) -> Form {
        self.shapes.insert_full(shape).0 as Form
    }
}
