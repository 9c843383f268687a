//! Checks the names and types in conditions and assignments, and lowers them.

mod values;
mod variables;

use super::numbers::Fraction;
use super::{Checked, Compiler, error};
use crate::diagnostic::{Diagnostic, Span};
use crate::model::{AgentId, Domain, ExprId, MoveId, VarId, Variable};
use crate::syntax::{Comparison, Kind, Name, Node};

/// The section that a condition stands in, which decides what it may read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Section {
    /// A protocol, red states or a config-setting.
    View(AgentId),
    Evolution(AgentId),
    Evaluation,
    InitStates,
}

#[derive(Clone, Copy)]
enum Value<'t> {
    Boolean(ExprId),
    Number(Fraction),
    Enumeration(VarId),
    /// A name that is no variable: a value of whatever is on the other side.
    Word(&'t str),
}

/// Lowers the conditions of one section.
pub(super) struct Reader<'c, 'f> {
    compiler: &'c mut Compiler<'f>,
    section: Section,
    /// The operations of the current comparison or assignment that had to be stacked one on another.
    stacked: usize,
}

impl<'f> Compiler<'f> {
    pub(super) fn reader(&mut self, section: Section) -> Reader<'_, 'f> {
        Reader { compiler: self, section, stacked: 0 }
    }
}

impl Reader<'_, '_> {
    pub fn condition(&mut self, node: &Node) -> Checked<ExprId> {
        match &node.kind {
            Kind::Not(operand) => self.condition(operand).map(|operand| self.compiler.model.exprs.not(operand)),
            Kind::And(parts) => self.conditions(parts).map(|parts| self.compiler.model.exprs.and(parts)),
            Kind::Or(parts) => self.conditions(parts).map(|parts| self.compiler.model.exprs.or(parts)),
            Kind::Compare(how, left, right) => self.comparison(left, *how, right, &node.span),
            Kind::Implies(..) | Kind::Iff(..) => {
                Err(error(&node.span, "a condition joins comparisons with \"and\", \"or\" and \"!\" only"))
            }
            _ => Err(error(&node.span, "expected a comparison").with_remedy("test a boolean with \"= true\"")),
        }
    }

    fn conditions(&mut self, nodes: &[Node]) -> Checked<Vec<ExprId>> {
        nodes.iter().map(|node| self.condition(node)).collect()
    }

    pub fn assignment(&mut self, owner: AgentId, target: &Node, node: &Node) -> Checked<(VarId, ExprId)> {
        let name = target.as_name().ok_or_else(|| {
            error(&target.span, "an agent assigns only its own variables").with_remedy("write the bare name")
        })?;
        let variable = self.compiler.variable(owner, name, &target.span)?;
        self.stacked = 0;
        let (old, new) = (self.read(variable), self.value(node)?);
        self.require_in_range(target, node)?;
        let range = self.domain(variable).bounds();
        let value = match (old, new) {
            (Value::Boolean(_), Value::Boolean(value)) => value,
            (Value::Number(_), Value::Number(value)) => {
                let source = self.named_variable(node)?.map_or(range, |source| self.domain(source).bounds());
                if source.high < range.low || range.high < source.low {
                    return Err(error(&node.span, format!("no value of this variable is in the range of \"{name}\"")));
                }
                value.to_integer(range, &mut self.compiler.model.exprs).ok_or_else(|| too_large(&node.span))?
            }
            (Value::Enumeration(_), Value::Word(word)) => self.named_value(variable, word, &node.span)?,
            (Value::Enumeration(_), Value::Enumeration(source)) => {
                self.renumbered(source, variable).filter(|_| self.domain(source).bounds() == range).ok_or_else(
                    || error(&node.span, format!("this variable does not have the same values as \"{name}\"")),
                )?
            }
            _ => return Err(self.mismatch(old, new, node)),
        };
        Ok((variable, value))
    }

    fn comparison(&mut self, left: &Node, how: Comparison, right: &Node, span: &Span) -> Checked<ExprId> {
        if let Some(agent) = self.actor(left)? {
            return self.action_test(agent, how, right, span);
        }
        self.stacked = 0;
        let values = (self.value(left)?, self.value(right)?);
        self.require_form(left, how, right, span)?;
        let (first, second) = match values {
            (Value::Number(first), Value::Number(second)) => {
                self.require_in_range(left, right)?;
                self.require_in_range(right, left)?;
                return first.compare(how, second, &mut self.compiler.model.exprs).ok_or_else(|| too_large(span));
            }
            (Value::Boolean(first), Value::Boolean(second)) => (first, second),
            (Value::Enumeration(variable), Value::Word(word)) => {
                (self.compiler.model.read(variable), self.named_value(variable, word, &right.span)?)
            }
            (Value::Word(word), Value::Enumeration(variable)) => {
                (self.compiler.model.read(variable), self.named_value(variable, word, &left.span)?)
            }
            (Value::Enumeration(first), Value::Enumeration(second)) => [(first, second), (second, first)]
                .into_iter()
                .find_map(|(part, all)| Some((self.renumbered(part, all)?, self.compiler.model.read(all))))
                .ok_or_else(|| error(span, "neither of these variables has all the values of the other"))?,
            (Value::Word(word), _) => return Err(self.unknown(word, &left.span)),
            (first, second) => return Err(self.mismatch(first, second, right)),
        };
        if !how.is_equality() {
            return Err(error(span, "booleans and enumerations are compared with \"=\" and \"<>\" only"));
        }
        Ok(how.lower(first, second, &mut self.compiler.model.exprs))
    }

    fn require_form(&self, left: &Node, how: Comparison, right: &Node, span: &Span) -> Checked<()> {
        let is_literal = |node: &Node| matches!(node.kind, Kind::Boolean(_) | Kind::Number(_));
        if is_literal(left) && is_literal(right) {
            return Err(error(span, "this compares two literals"));
        }
        let is_simple = how == Comparison::Equal && matches!(left.kind, Kind::Member(..));
        let is_simple = is_simple && (is_literal(right) || matches!(right.kind, Kind::Name(_) | Kind::Member(..)));
        if self.section == Section::InitStates && !is_simple {
            return Err(error(
                span,
                "under InitStates, a comparison is \"Agent.x = constant\" or \"Agent.x = Agent.y\"",
            ));
        }
        Ok(())
    }

    fn require_in_range(&self, variable: &Node, literal: &Node) -> Checked<()> {
        let Kind::Number(number) = literal.kind else { return Ok(()) };
        match self.named_variable(variable)?.map(|variable| &self.compiler.model.variables[variable]) {
            Some(Variable { name, domain: Domain::Integer { low, high }, .. }) if !(*low..=*high).contains(&number) => {
                Err(error(&literal.span, format!("{number} is outside the range {low}..{high} of \"{name}\"")))
            }
            _ => Ok(()),
        }
    }

    /// Whose action the node stands for, if it is `Action` or `Agent.Action`.
    fn actor(&self, node: &Node) -> Checked<Option<AgentId>> {
        match (&node.kind, self.section) {
            (Kind::Name("Action"), Section::Evolution(agent)) => Ok(Some(agent)),
            (Kind::Member(who, Name { text: "Action", .. }), Section::Evolution(_)) => {
                self.compiler.named_agent(who).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn action_test(&mut self, agent: AgentId, how: Comparison, action: &Node, span: &Span) -> Checked<ExprId> {
        let name = action.as_name().filter(|_| how == Comparison::Equal).ok_or_else(|| {
            error(span, "an action is tested only as \"Action = name\"")
                .with_remedy("to exclude one, put \"!\" before it")
        })?;
        let action = self.compiler.action(agent, name, &action.span)?;
        Ok(self.compiler.model.exprs.picked(agent, MoveId::new(action.index())))
    }
}

fn too_large(span: &Span) -> Diagnostic {
    error(span, "this calculation can pass 2^60, the limit for numbers")
}
