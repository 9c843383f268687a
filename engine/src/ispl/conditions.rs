//! Checks the names and types in conditions and assignments, and lowers them.

use super::numbers::{self, Fraction};
use super::{Checked, Compiler, error};
use crate::diagnostic::{Diagnostic, Span};
use crate::model::{AgentId, Domain, ENVIRONMENT, ExprId, MoveId, VarId, Variable};
use crate::syntax::{Comparison, Kind, MAX_NESTING, Name, Node, Operator};

/// What one operation on a fraction with a variable denominator counts for, out of
/// [`MAX_NESTING`]. It repeats its operands, so the work of evaluation multiplies.
const VARIABLE_DIVISOR_COST: usize = 32;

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
        if !matches!(how, Comparison::Equal | Comparison::NotEqual) {
            return Err(error(span, "booleans and enumerations are compared with \"=\" and \"<>\" only"));
        }
        Ok(numbers::compare(first, how, second, &mut self.compiler.model.exprs))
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

    fn value<'t>(&mut self, node: &Node<'t>) -> Checked<Value<'t>> {
        match &node.kind {
            Kind::Boolean(value) => Ok(Value::Boolean(self.compiler.model.exprs.constant((*value).into()))),
            Kind::Number(value) => Ok(Value::Number(Fraction::whole(self.compiler.model.exprs.constant(*value)))),
            Kind::Complement(operand) => {
                self.boolean(operand).map(|operand| Value::Boolean(self.compiler.model.exprs.not(operand)))
            }
            Kind::Chain(first, rest) => match rest[0].0 {
                Operator::BitAnd | Operator::BitOr | Operator::BitXor => self.logic(first, rest).map(Value::Boolean),
                _ => self.arithmetic(first, rest, &node.span).map(Value::Number),
            },
            _ => match self.named_variable(node)? {
                Some(variable) => Ok(self.read(variable)),
                None => node.as_name().map(Value::Word).ok_or_else(|| error(&node.span, "expected a value")),
            },
        }
    }

    pub fn boolean(&mut self, node: &Node) -> Checked<ExprId> {
        match self.value(node)? {
            Value::Boolean(value) => Ok(value),
            other => Err(self.mismatch(Value::Boolean(ExprId::TRUE), other, node)),
        }
    }

    fn number(&mut self, node: &Node) -> Checked<Fraction> {
        match self.value(node)? {
            Value::Number(value) => Ok(value),
            other => Err(self.mismatch(Value::Number(Fraction::whole(ExprId::TRUE)), other, node)),
        }
    }

    fn logic(&mut self, first: &Node, rest: &[(Operator, Node)]) -> Checked<ExprId> {
        let mut result = self.boolean(first)?;
        for run in rest.chunk_by(|left, right| left.0 == right.0) {
            let (operator, span) = (run[0].0, &run[0].1.span);
            let mut terms = vec![(operator, result)];
            for (_, node) in run {
                terms.push((operator, self.boolean(node)?));
            }
            self.stack((run.len() < rest.len()).into(), span)?;
            let exprs = &mut self.compiler.model.exprs;
            result = match operator {
                Operator::BitAnd => exprs.and(terms.into_iter().map(|(_, term)| term)),
                Operator::BitOr => exprs.or(terms.into_iter().map(|(_, term)| term)),
                _ => numbers::balanced(&terms, exprs).ok_or_else(|| too_large(span))?,
            };
        }
        Ok(result)
    }

    fn arithmetic(&mut self, first: &Node, rest: &[(Operator, Node)], span: &Span) -> Checked<Fraction> {
        let mut terms = vec![(Operator::Add, self.number(first)?)];
        for (operator, node) in rest {
            terms.push((*operator, self.number(node)?));
        }
        let whole = |&(operator, term): &(_, Fraction)| {
            Some((operator, term.as_whole().filter(|_| operator != Operator::Divide)?))
        };
        if let Some(terms) = terms.iter().map(whole).collect::<Option<Vec<_>>>() {
            let result = numbers::balanced(&terms, &mut self.compiler.model.exprs);
            return result.map(Fraction::whole).ok_or_else(|| too_large(span));
        }
        terms[1..].iter().try_fold(terms[0].1, |left, &(operator, right)| {
            let exprs = &mut self.compiler.model.exprs;
            let result = left.apply(operator, right, exprs).ok_or_else(|| too_large(span))?;
            let is_dear = [left, right, result].iter().any(|value| value.has_variable_denominator(exprs));
            self.stack(if is_dear { VARIABLE_DIVISOR_COST } else { 1 }, span).map(|()| result)
        })
    }

    fn stack(&mut self, cost: usize, span: &Span) -> Checked<()> {
        self.stacked += cost;
        if self.stacked > MAX_NESTING {
            return Err(error(span, "this calculation has too many operations that build on one another"));
        }
        Ok(())
    }

    /// The variable that the node names. It is an error to name one that the section cannot read.
    fn named_variable(&self, node: &Node) -> Checked<Option<VarId>> {
        match &node.kind {
            Kind::Name("Action") | Kind::Member(_, Name { text: "Action", .. }) => {
                Err(error(&node.span, "an action can be read only as \"Action = name\", in an evolution condition"))
            }
            Kind::Name(name) => {
                Ok(self.viewer().and_then(|agent| self.compiler.names.of[agent].variables.get(name).copied()))
            }
            Kind::Member(who, name) => {
                let owner = self.compiler.named_agent(who)?;
                let variable = self.compiler.variable(owner, name.text, &name.span)?;
                self.require_visible(variable, &node.span).map(|()| Some(variable))
            }
            _ => Ok(None),
        }
    }

    fn require_visible(&self, variable: VarId, span: &Span) -> Checked<()> {
        let Some(viewer) = self.viewer() else { return Ok(()) };
        let model = &self.compiler.model;
        let (owner, name) = (model.variables[variable].owner, &model.variables[variable].name);
        if owner == viewer {
            let message = "an agent writes its own variables without a prefix";
            return Err(error(span, message).with_remedy(format!("write \"{name}\"")));
        }
        if self.compiler.names.of[viewer].observed.binary_search(&variable).is_ok() {
            return Ok(());
        }
        let hidden = error(span, format!("{} cannot see {}", model.agents[viewer].name, model.variable_name(variable)));
        Err(if owner == ENVIRONMENT { hidden.with_remedy(format!("add \"{name}\" to its Lobsvars")) } else { hidden })
    }

    fn viewer(&self) -> Option<AgentId> {
        match self.section {
            Section::View(agent) | Section::Evolution(agent) => Some(agent),
            Section::Evaluation | Section::InitStates => None,
        }
    }

    fn domain(&self, variable: VarId) -> &Domain {
        &self.compiler.model.variables[variable].domain
    }

    fn read<'t>(&mut self, variable: VarId) -> Value<'t> {
        match self.domain(variable) {
            Domain::Boolean => Value::Boolean(self.compiler.model.read(variable)),
            Domain::Integer { .. } => Value::Number(Fraction::whole(self.compiler.model.read(variable))),
            Domain::Named(_) | Domain::Reference(_) => Value::Enumeration(variable),
        }
    }

    fn value_names(&self, variable: VarId) -> &[String] {
        match self.domain(variable) {
            Domain::Named(names) => names,
            _ => &[],
        }
    }

    fn named_value(&mut self, variable: VarId, word: &str, span: &Span) -> Checked<ExprId> {
        match self.compiler.names.values.get(&(variable, word)) {
            Some(&position) => Ok(self.compiler.model.exprs.constant(position)),
            None => {
                let message =
                    format!("\"{word}\" is not a value of \"{}\"", self.compiler.model.variables[variable].name);
                Err(error(span, message).suggesting(word, self.value_names(variable)))
            }
        }
    }

    /// The value of `source` as a position among the values of `target`, if it has them all.
    fn renumbered(&mut self, source: VarId, target: VarId) -> Option<ExprId> {
        let position = |name: &String| self.compiler.names.values.get(&(target, name.as_str())).copied();
        let positions: Vec<i64> = self.value_names(source).iter().map(position).collect::<Option<_>>()?;
        let source = self.compiler.model.read(source);
        Some(numbers::look_up(source, 0, &positions, &mut self.compiler.model.exprs))
    }

    fn unknown(&self, name: &str, span: &Span) -> Diagnostic {
        let model = &self.compiler.model;
        let known: Vec<String> = match self.viewer() {
            Some(agent) => model.agents[agent].view.iter().map(|seen| seen.spelling.clone()).collect(),
            None => model.variables.indices().map(|variable| model.variable_name(variable)).collect(),
        };
        let unknown = error(span, format!("unknown variable \"{name}\""));
        match known.iter().find(|known| known.split_once('.').is_some_and(|(_, bare)| bare == name)) {
            Some(prefixed) => unknown.with_remedy(format!("try \"{prefixed}\"")),
            None => unknown.suggesting(name, known),
        }
    }

    fn mismatch(&self, wanted: Value, found: Value, node: &Node) -> Diagnostic {
        let describe = |value| match value {
            Value::Boolean(_) => "a boolean",
            Value::Number(_) => "a number",
            Value::Enumeration(_) | Value::Word(_) => "a named value",
        };
        match found {
            Value::Word(name) => self.unknown(name, &node.span),
            _ => error(&node.span, format!("expected {}, found {}", describe(wanted), describe(found))),
        }
    }
}

fn too_large(span: &Span) -> Diagnostic {
    error(span, "this calculation can pass 2^60, the limit for numbers")
}
