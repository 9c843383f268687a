//! Operators: checks their types, lowers them, and records where they have no value.

use super::context::{Access, Context};
use super::mail::{InboxPath, SIZE};
use super::types::{Type, Value, ZERO, fold_balanced};
use super::{Checked, Reported, all};
use crate::diagnostic::Span;
use crate::model::{Arithmetic, ExprId};
use crate::syntax::{Binder, Comparison, Kind, Node, Operator, Quantified};

impl Context<'_, '_> {
    pub fn condition(&mut self, node: &Node) -> Checked<ExprId> {
        self.typed(node, Type::Boolean)
    }

    pub fn typed(&mut self, node: &Node, kind: Type) -> Checked<ExprId> {
        let value = self.value_beside(node, kind)?;
        self.compiler.convert(value, kind).ok_or_else(|| self.mismatch(node, value.kind, kind))
    }

    pub fn constant(&mut self, node: &Node, kind: Type) -> Checked<i64> {
        let access = std::mem::replace(&mut self.access, Access::Constant);
        let expr = self.typed(node, kind);
        self.access = access;
        self.exprs().as_constant(expr?).ok_or_else(|| self.error(&node.span, "this must be a constant"))
    }

    pub fn value(&mut self, node: &Node) -> Checked<Value> {
        self.spend(1, &node.span)?;
        self.note_agents_in_play();
        match &node.kind {
            Kind::Boolean(truth) => Ok(Value::boolean(self.exprs().constant((*truth).into()))),
            Kind::Number(number) => Ok(Value::integer(self.exprs().constant(*number))),
            Kind::Decimal(..) => Err(self.error(&node.span, "only a whole number can stand here")),
            Kind::Nobody => Ok(Value { expr: ZERO, kind: Type::Nobody }),
            Kind::Myself | Kind::Name(_) | Kind::Member(..) | Kind::Index(..) => self.path_value(node),
            Kind::Call(..) if InboxPath::of(node).is_some() => self.path_value(node),
            Kind::Call(callee, arguments) if callee.as_name() == Some(SIZE) => self.inbox_size(arguments, &node.span),
            Kind::Call(callee, arguments) if self.is_floor_term(callee) => self.floor_term(node, callee, arguments),
            Kind::Call(callee, arguments) => self.call(node, callee, arguments).map(Value::boolean),
            Kind::Negate(operand) => self.negation(operand, &node.span).map(Value::integer),
            Kind::Chain(first, rest) => self.chain(first, rest).map(Value::integer),
            Kind::Compare(how, left, right) => self.comparison(*how, left, right).map(Value::boolean),
            Kind::Not(operand) => self.condition(operand).map(|operand| Value::boolean(self.exprs().not(operand))),
            Kind::And(_) | Kind::Mail(_) => self.closed_clause(node),
            Kind::Or(parts) => self.alternatives(parts).map(|parts| Value::boolean(self.exprs().or(parts))),
            Kind::Implies(premise, conclusion) => self.implication(premise, conclusion).map(Value::boolean),
            Kind::Iff(left, right) => self.equivalence(left, right).map(Value::boolean),
            Kind::If(parts) => self.conditional(parts),
            Kind::Quantified(quantified) if quantified.binder == Binder::Forall => self.closed_clause(node),
            Kind::Quantified(quantified) => {
                let censuses = self.compiler.censuses;
                self.quantified(quantified, &node.span).map(|value| self.quantifier_value(value, censuses))
            }
            Kind::Complement(_) | Kind::Modal(_) => {
                Err(self.error(&node.span, "this operator cannot be used inside a value"))
            }
        }
    }

    /// A type for a value that is either of one type or, at `node`, of another.
    pub fn unite(&mut self, first: Type, second: Type, node: &Node) -> Checked<Type> {
        self.compiler.common_type(first, second).ok_or_else(|| self.mismatch(node, second, first))
    }

    pub fn calculate(&mut self, operator: Arithmetic, left: ExprId, right: ExprId, span: &Span) -> Checked<ExprId> {
        let result = self.exprs().arithmetic(operator, left, right);
        result.ok_or_else(|| self.error(span, "this calculation could exceed the limit of 2^60"))
    }

    /// Where one of an enumeration's values is expected, its name means that value.
    fn value_beside(&mut self, node: &Node, expected: Type) -> Checked<Value> {
        let (Type::Enumeration(id), Some(name)) = (expected, node.as_name()) else { return self.value(node) };
        let is_bound =
            self.bound.iter().any(|(bound, value)| bound == name && matches!(value.kind, Type::Enumeration(_)));
        match self.compiler.enumerations.position(id, name) {
            Some(position) if !is_bound => Ok(Value { expr: self.exprs().constant(position), kind: expected }),
            None if self.is_absent_message(id, name) => Ok(Value { expr: self.exprs().constant(-1), kind: expected }),
            None if !self.is_declared(name) && !self.lacks_names => {
                let message = format!("expected {}, found \"{name}\"", self.compiler.describe(expected));
                let error = self.diagnostic(&node.span, message);
                Err(self.compiler.misspelt(error, name, |compiler| compiler.enumerations.names(id).to_vec()))
            }
            _ => self.value(node),
        }
    }

    fn mismatch(&mut self, node: &Node, found: Type, wanted: Type) -> Reported {
        let (wanted_text, found_text) = (self.compiler.describe(wanted), self.compiler.describe(found));
        let error = self.diagnostic(&node.span, format!("expected {wanted_text}, found {found_text}"));
        let state = node.as_name().filter(|_| wanted == Type::Boolean).and_then(|name| self.state_test(name));
        self.compiler.report(match state {
            Some(test) => error.offering(&test),
            None => error,
        })
    }

    fn negation(&mut self, operand: &Node, span: &Span) -> Checked<ExprId> {
        let operand = self.typed(operand, Type::Integer)?;
        self.calculate(Arithmetic::Subtract, ZERO, operand, span)
    }

    fn chain(&mut self, first: &Node, rest: &[(Operator, Node)]) -> Checked<ExprId> {
        let mut result = self.typed(first, Type::Integer);
        for (operator, node) in rest {
            let right = self.typed(node, Type::Integer);
            result =
                result.and_then(|left| self.operation(*operator, left, right?, &(first.span.start..node.span.end)));
        }
        result
    }

    fn operation(&mut self, operator: Operator, left: ExprId, right: ExprId, span: &Span) -> Checked<ExprId> {
        let Some(operator) = operator.arithmetic() else {
            return Err(self.error_with_remedy(span, "there are no bit operators", "write \"and\" or \"or\""));
        };
        if matches!(operator, Arithmetic::Divide | Arithmetic::Remainder) {
            let is_zero = self.exprs().equal_to(right, 0);
            self.fault(is_zero, span, |_| "divides by zero".to_owned())?;
        }
        self.calculate(operator, left, right, span)
    }

    fn comparison(&mut self, how: Comparison, left: &Node, right: &Node) -> Checked<ExprId> {
        let is_equality = how.is_equality();
        // The side that has a type of its own tells what a name or a number on the other side means.
        let is_untyped = |node: &Node| {
            matches!(node.kind, Kind::Number(_)) || node.as_name().is_some_and(|name| !self.is_declared(name))
        };
        let is_swapped = is_equality && is_untyped(left) && !is_untyped(right);
        let (left, right) = if is_swapped { (right, left) } else { (left, right) };
        let before = self.read_count;
        let first = if is_equality { self.value(left) } else { self.typed(left, Type::Integer).map(Value::integer) };
        let between = self.read_count;
        let second = match first {
            Ok(first) => self.typed(right, first.kind),
            Err(reported) if right.as_name().is_some() => Err(reported),
            Err(reported) => self.value(right).and(Err(reported)),
        };
        let (Value { expr: first, kind }, second) = (first?, second?);
        match (between > before, self.read_count > between) {
            _ if !is_equality || kind == Type::Boolean => {}
            (true, false) => self.check_attainable((left, first), (right, second))?,
            (false, true) => self.check_attainable((right, second), (left, first))?,
            _ => {}
        }
        Ok(how.lower(first, second, self.exprs()))
    }

    /// A formula that tests a variable for equality with a value outside its domain is likely a
    /// slip. A quantifier may well range over more values than one variable has.
    fn check_attainable(&mut self, variable: (&Node, ExprId), value: (&Node, ExprId)) -> Checked<()> {
        let is_variable = matches!(variable.0.kind, Kind::Name(_) | Kind::Member(..) | Kind::Index(..));
        if self.access != Access::Formula || !self.is_live() || !is_variable {
            return Ok(());
        }
        let (bounds, constant) = (self.exprs().bounds(variable.1), self.exprs().as_constant(value.1));
        // A mailbox that nobody sends to reads as a constant, whatever the ranges of its fields.
        if bounds.only().is_some() && InboxPath::of(variable.0).is_some() {
            return Ok(());
        }
        let is_bound = |node: &Node| self.bound.iter().any(|(name, _)| Some(name.as_str()) == node.as_name());
        match constant.filter(|constant| !bounds.contains(*constant) && !value.0.contains(&is_bound)) {
            Some(constant) => Err(self.error_with_remedy(
                &value.0.span,
                format!("{} is never {constant}", self.quote(&variable.0.span)),
                format!("its range is {}..{}", bounds.low, bounds.high),
            )),
            None => Ok(()),
        }
    }

    /// A clause whose bindings end with it.
    pub fn closed_clause(&mut self, node: &Node) -> Checked<Value> {
        self.scoped(|context| context.clause(node, None)).map(Value::boolean)
    }

    /// Each part is evaluated only if those before it are false.
    fn alternatives(&mut self, parts: &[Node]) -> Checked<Vec<ExprId>> {
        self.scoped(|context| all(parts.iter().map(|part| context.proviso(part, false))))
    }

    /// Lowers a condition, and assumes that it has the given value. What a true one binds stays bound.
    pub fn proviso(&mut self, node: &Node, value: bool) -> Checked<ExprId> {
        let condition = if value { self.clause(node, None) } else { self.condition(node) }?;
        let assumed = if value { condition } else { self.exprs().not(condition) };
        self.assume(assumed);
        Ok(condition)
    }

    fn implication(&mut self, premise: &Node, conclusion: &Node) -> Checked<ExprId> {
        let (premise, conclusion) =
            self.scoped(|context| (context.proviso(premise, true), context.condition(conclusion)));
        let idle = self.exprs().not(premise?);
        Ok(self.exprs().or([idle, conclusion?]))
    }

    fn equivalence(&mut self, left: &Node, right: &Node) -> Checked<ExprId> {
        let (left, right) = (self.condition(left), self.condition(right));
        Ok(self.exprs().equal(left?, right?))
    }

    fn conditional(&mut self, [test, then, otherwise]: &[Node; 3]) -> Checked<Value> {
        let (test, first) = self.scoped(|context| (context.proviso(test, true), context.value(then)));
        let failed = test.map_or(ExprId::TRUE, |test| self.exprs().not(test));
        let second = self.assuming(failed, |context| context.value(otherwise));
        let (test, first, second) = (test?, first?, second?);
        // The values of the enumeration that comes first keep their positions, so the larger one does.
        let size = |value: Value| {
            if let Type::Enumeration(id) = value.kind { self.compiler.enumerations.names(id).len() } else { 0 }
        };
        let kind = match size(first) > 0 && size(first) < size(second) {
            true => self.unite(second.kind, first.kind, otherwise)?,
            false => self.unite(first.kind, second.kind, otherwise)?,
        };
        let [first, second] = [first, second].map(|value| self.compiler.convert(value, kind).unwrap_or(value.expr));
        Ok(Value { expr: self.exprs().if_else(test, first, second), kind })
    }

    /// `exists` or `count`. Every instance is evaluated, so that no fault depends on how agents are numbered.
    fn quantified(&mut self, quantified: &Quantified, span: &Span) -> Checked<Value> {
        let mut parts = Vec::new();
        self.expand(&quantified.bindings, quantified.filter.as_ref(), &mut |context, filter| {
            let body = context.condition(&quantified.body)?;
            parts.push(context.exprs().and([filter, body]));
            Ok(())
        })?;
        if quantified.binder == Binder::Exists {
            return Ok(Value::boolean(self.exprs().or(parts)));
        }
        let parts = parts.into_iter().map(Ok).collect();
        let sum = fold_balanced(parts, |left, right| self.calculate(Arithmetic::Add, left?, right?, span));
        sum.unwrap_or(Ok(ZERO)).map(Value::integer)
    }
}
