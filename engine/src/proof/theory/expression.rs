//! Operators. Agents of any size can only be compared for equality and used as indices.

use super::Covered;
use super::counting::has_count;
use super::reader::{Reader, Type, Value};
use crate::compile::allowed_action;
use crate::diagnostic::Span;
use crate::model::{Arithmetic, Bounds};
use crate::proof::terms::{Range, Shape, Sort, Term, ZERO};
use crate::syntax::{Binder, Comparison, Kind, Node, Operator, Quantified};

impl Reader<'_, '_> {
    pub fn condition(&mut self, node: &Node) -> Covered<Term> {
        self.typed(node, &Type::Truth)
    }

    pub fn typed(&mut self, node: &Node, kind: &Type) -> Covered<Term> {
        let value = self.value_beside(node, kind)?;
        self.convert(&value, kind, &node.span)
    }

    pub fn fixed(&mut self, node: &Node, kind: &Type) -> Covered<i64> {
        let term = self.typed(node, kind)?;
        self.terms().as_constant(term).ok_or_else(|| self.obstacle(&node.span, "a set that depends on an agent"))
    }

    pub fn value(&mut self, node: &Node) -> Covered<Value> {
        let value = match &node.kind {
            Kind::Boolean(truth) => self.theory.constant(&Type::Truth, (*truth).into()),
            Kind::Number(number) => self.theory.constant(&Type::Number, *number),
            Kind::Nobody => self.theory.constant(&Type::Nobody, 0),
            Kind::Myself | Kind::Name(_) | Kind::Member(..) | Kind::Index(..) => self.path_value(node)?,
            Kind::Negate(_) | Kind::Chain(..) => Value::number(self.calculation(node)?),
            Kind::If(parts) => self.conditional(parts)?,
            Kind::Quantified(quantified) if quantified.binder == Binder::Count => {
                Value::number(self.plain_count(node)?)
            }
            _ => Value::truth(self.connective(node)?),
        };
        self.spend(value.term, &node.span).map(|()| value)
    }

    pub fn calculate(&mut self, operator: Arithmetic, left: Term, right: Term, span: &Span) -> Covered<Term> {
        let terms = &self.theory.terms;
        if !Bounds::LIMIT.covers(operator.bounds(terms.bounds(left), terms.bounds(right))) {
            return Err(self.obstacle(span, "numbers of this size"));
        }
        if matches!(operator, Arithmetic::Divide | Arithmetic::Remainder) {
            let is_zero = self.terms().equal(right, ZERO);
            self.faults.push(is_zero);
        }
        let result = self.terms().arithmetic(operator, left, right);
        self.spend(result, span).map(|()| result)
    }

    fn connective(&mut self, node: &Node) -> Covered<Term> {
        match &node.kind {
            Kind::Call(callee, arguments) => match (callee.as_name(), arguments.as_slice()) {
                (Some("does"), [action]) => self.does(action),
                (Some("allowed"), [action]) => self.allowed(action),
                _ => Err(self.unknown(&node.span)),
            },
            Kind::Compare(how, left, right) => self.comparison(*how, left, right, &node.span),
            Kind::Not(operand) => self.condition(operand).map(|operand| self.terms().not(operand)),
            Kind::And(parts) => self.while_all(parts.iter().map(|part| (part, true))),
            Kind::Or(parts) => {
                self.while_all(parts.iter().map(|part| (part, false))).map(|none| self.terms().not(none))
            }
            Kind::Implies(premise, conclusion) => {
                self.while_all([(&**premise, true), (&**conclusion, false)].into_iter()).map(|no| self.terms().not(no))
            }
            Kind::Iff(left, right) => {
                let (left, right) = (self.condition(left)?, self.condition(right)?);
                Ok(self.terms().equal(left, right))
            }
            Kind::Quantified(quantified) => self.quantified(quantified),
            _ => Err(self.unknown(&node.span)),
        }
    }

    /// That each part has its given value. A part is evaluated only if those before it have, but
    /// as in `compile`, one with `allowed` protects nothing.
    fn while_all<'n>(&mut self, parts: impl Iterator<Item = (&'n Node<'n>, bool)>) -> Covered<Term> {
        let (mut met, mut provisos) = (Vec::new(), Vec::new());
        for (part, wanted) in parts {
            let term = self.under(&provisos, |reader| reader.condition(part))?;
            let term = if wanted { term } else { self.terms().not(term) };
            met.push(term);
            provisos.extend((!part.contains(&|node| allowed_action(node).is_some())).then_some(term));
        }
        Ok(self.terms().and(met))
    }

    /// Where one of an enumeration's values is expected, its name means that value.
    fn value_beside(&mut self, node: &Node, expected: &Type) -> Covered<Value> {
        let is_bound =
            |name| self.bound.iter().any(|(bound, value)| bound == name && matches!(value.kind, Type::Names(_)));
        let code = node.as_name().filter(|name| !is_bound(*name)).and_then(|name| self.theory.code_of(name));
        match (expected, code) {
            (Type::Names(names), Some(code)) if names.contains(&code) => Ok(self.theory.constant(expected, code)),
            _ => self.value(node),
        }
    }

    fn sort_of(&self, kind: &Type) -> Option<Sort> {
        if let Type::Agent(machine) = *kind { Some(machine).filter(|at| self.theory.is_sort(*at)) } else { None }
    }

    fn convert(&mut self, value: &Value, to: &Type, span: &Span) -> Covered<Term> {
        let is_numeric = |kind: &Type| matches!(kind, Type::Number | Type::Agent(_) | Type::Nobody);
        match (self.sort_of(&value.kind), self.sort_of(to)) {
            _ if value.kind == *to || matches!((&value.kind, to), (Type::Names(_), Type::Names(_))) => Ok(value.term),
            _ if !is_numeric(&value.kind) || !is_numeric(to) => Err(self.unknown(span)),
            (None, None) => Ok(value.term),
            (None, Some(sort)) => self.numbered_agent(value.term, sort, span),
            (Some(sort), _) => Err(self.index_obstacle(sort, span)),
        }
    }

    /// Only the first agent exists at every size.
    fn numbered_agent(&mut self, number: Term, sort: Sort, span: &Span) -> Covered<Term> {
        let name = self.theory.machines[sort].name;
        match self.terms().as_constant(number) {
            Some(0) => Ok(self.terms().store(Shape::Nobody(sort))),
            Some(1) => {
                let range = Range::Agents { sort, or_none: false };
                let first = self.theory.machines[sort].first;
                let first = first.unwrap_or_else(|| self.terms().declare(format!("{name}[1]"), Vec::new(), range));
                self.theory.machines[sort].first = Some(first);
                Ok(self.terms().apply(first, &[]))
            }
            Some(number) => {
                Err(self.in_whole_text(span, &format!("naming {name}[{number}], which not every size has")))
            }
            None => Err(self.index_obstacle(sort, span)),
        }
    }

    fn calculation(&mut self, node: &Node) -> Covered<Term> {
        let (mut result, rest) = match &node.kind {
            Kind::Negate(operand) => (ZERO, vec![(Operator::Subtract, &**operand)]),
            Kind::Chain(first, rest) => {
                (self.typed(first, &Type::Number)?, rest.iter().map(|(operator, node)| (*operator, node)).collect())
            }
            _ => return Err(self.unknown(&node.span)),
        };
        for (operator, right) in rest {
            let operator = operator.arithmetic().ok_or_else(|| self.unknown(&node.span))?;
            let right = self.typed(right, &Type::Number)?;
            result = self.calculate(operator, result, right, &node.span)?;
        }
        Ok(result)
    }

    fn comparison(&mut self, how: Comparison, left: &Node, right: &Node, span: &Span) -> Covered<Term> {
        let (first, second) = match how {
            _ if has_count(left) || has_count(right) => self.counted_sides(how, left, right, span)?,
            Comparison::Equal | Comparison::NotEqual => self.sides_of_one_type(left, right)?,
            _ => (self.typed(left, &Type::Number)?, self.typed(right, &Type::Number)?),
        };
        let ((first, second, is_negated), terms) = (how.reduced(first, second), self.terms());
        let test = if how.is_equality() { terms.equal(first, second) } else { terms.less(first, second) };
        Ok(if is_negated { terms.not(test) } else { test })
    }

    /// The side that has a type of its own tells what a name on the other side means.
    fn sides_of_one_type(&mut self, left: &Node, right: &Node) -> Covered<(Term, Term)> {
        let is_bare = |node: &Node| node.as_name().is_some_and(|name| !self.is_declared(name));
        let (left, right) = if is_bare(left) && !is_bare(right) { (right, left) } else { (left, right) };
        let first = self.value(left)?;
        let second = self.value_beside(right, &first.kind)?;
        let kind = if self.sort_of(&second.kind).is_some() { &second.kind } else { &first.kind };
        Ok((self.convert(&first, kind, &left.span)?, self.convert(&second, kind, &right.span)?))
    }

    fn conditional(&mut self, [test, then, otherwise]: &[Node; 3]) -> Covered<Value> {
        let test = self.condition(test)?;
        let fails = self.terms().not(test);
        let first = self.under(&[test], |reader| reader.value(then))?;
        let second = self.under(&[fails], |reader| reader.value(otherwise))?;
        let kind = first.kind.unite(&second.kind);
        let (first, second) =
            (self.convert(&first, &kind, &then.span)?, self.convert(&second, &kind, &otherwise.span)?);
        Ok(Value { term: self.terms().if_else(test, first, second), kind })
    }

    fn quantified(&mut self, quantified: &Quantified) -> Covered<Term> {
        let (is_universal, mut witnesses) = (quantified.binder == Binder::Forall, Vec::new());
        self.expand(&quantified.bindings, quantified.filter.as_ref(), &mut |reader, filter, vars| {
            let body = reader.condition(&quantified.body)?;
            let terms = reader.terms();
            let body = if is_universal { terms.not(body) } else { body };
            let both = terms.and([filter, body]);
            witnesses.push(terms.exists(vars, both));
            Ok(())
        })?;
        let some = self.terms().or(witnesses);
        Ok(if is_universal { self.terms().not(some) } else { some })
    }
}
