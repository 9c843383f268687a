//! The variables that a section can read, and their named values.

use super::{Reader, Section, Value};
use crate::diagnostic::{Diagnostic, Span};
use crate::ispl::numbers::{self, Fraction};
use crate::ispl::{Checked, error};
use crate::model::{AgentId, Domain, ENVIRONMENT, ExprId, VarId};
use crate::syntax::{Kind, Name, Node};

impl Reader<'_, '_> {
    /// The variable that the node names. It is an error to name one that the section cannot read.
    pub(super) fn named_variable(&self, node: &Node) -> Checked<Option<VarId>> {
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

    pub(super) fn domain(&self, variable: VarId) -> &Domain {
        &self.compiler.model.variables[variable].domain
    }

    pub(super) fn read<'t>(&mut self, variable: VarId) -> Value<'t> {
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

    pub(super) fn named_value(&mut self, variable: VarId, word: &str, span: &Span) -> Checked<ExprId> {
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
    pub(super) fn renumbered(&mut self, source: VarId, target: VarId) -> Option<ExprId> {
        if let Some(known) = self.compiler.names.renumbered.get(&(source, target)) {
            return *known;
        }
        let position = |name: &String| self.compiler.names.values.get(&(target, name.as_str())).copied();
        let positions: Option<Vec<i64>> = self.value_names(source).iter().map(position).collect();
        let value = self.compiler.model.read(source);
        let value = positions.map(|positions| numbers::look_up(value, 0, &positions, &mut self.compiler.model.exprs));
        self.compiler.names.renumbered.insert((source, target), value);
        value
    }

    pub(super) fn unknown(&self, name: &str, span: &Span) -> Diagnostic {
        let model = &self.compiler.model;
        let known: Vec<String> = match self.viewer() {
            Some(agent) => model.agents[agent].view.iter().map(|seen| seen.spelling.clone()).collect(),
            None => model.variables.indices().map(|variable| model.variable_name(variable)).collect(),
        };
        let unknown = error(span, format!("unknown variable \"{name}\""));
        match known.iter().find(|known| known.split_once('.').is_some_and(|(_, bare)| bare == name)) {
            Some(prefixed) => unknown.offering(prefixed),
            None => unknown.suggesting(name, known),
        }
    }

    pub(super) fn mismatch(&self, wanted: Value, found: Value, node: &Node) -> Diagnostic {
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
