//! Where agents start and finish, and the values that variables start with.

use super::blueprint::{Declaration, LOCATION};
use super::context::{Access, Subject, Text};
use super::{Checked, Compiler};
use crate::model::ExprId;
use crate::project::{Element, Field, State};
use crate::syntax::{self, Node};

impl Compiler<'_> {
    pub(super) fn lower_initial_states(&mut self) {
        let mut initial = Vec::new();
        for blueprint in 0..self.blueprints.len() {
            self.place_agents(blueprint, &mut initial);
            for declaration in self.blueprints[blueprint].declarations.clone() {
                initial.extend(self.initial_values(&declaration).unwrap_or_default());
            }
        }
        self.model.initial = self.model.exprs.and(initial);
    }

    fn place_agents(&mut self, blueprint: usize, initial: &mut Vec<ExprId>) {
        let (machine, model) = (&self.blueprints[blueprint], &mut self.model);
        let Some(Ok(declaration)) = machine.variables.get(LOCATION) else { return };
        for number in 1..=machine.count {
            let variable = machine.variable(number, declaration, 0);
            let location = model.read(variable);
            let mut among = |test: fn(&State) -> bool| {
                let chosen = machine.drawing.states.iter().zip(0..).filter(|(state, _)| test(state));
                let tests: Vec<ExprId> = chosen.map(|(_, value)| model.exprs.equal_to(location, value)).collect();
                model.exprs.or(tests)
            };
            initial.push(among(|state| state.initial));
            let finished = among(|state| state.is_final);
            let agent = &mut model.agents[machine.agent(number)];
            (agent.location, agent.finished) = (Some(variable), finished);
        }
    }

    fn initial_values(&mut self, declaration: &Declaration) -> Checked<Vec<ExprId>> {
        let (blueprint, mut conditions) = (declaration.blueprint, Vec::new());
        let Some(position) = declaration.position else { return Ok(conditions) };
        let machine = &self.blueprints[blueprint];
        let element = Element::Variable(machine.id, position);
        let text = Text::field(element, Field::Initial, &machine.drawing.variables[position].initial);
        if text.content.trim() == "any" {
            return Ok(conditions);
        }
        let node = self.parse_optional(text, syntax::expression)?;
        for number in 1..=self.blueprints[blueprint].count {
            for index in declaration.indices().low..=declaration.indices().high {
                let value = match &node {
                    Some(node) => self.initial_value(declaration, text, node, Subject { blueprint, number }, index)?,
                    None => declaration.bounds.low,
                };
                let variable = self.model.read(self.blueprints[blueprint].variable(number, declaration, index));
                conditions.push(self.model.exprs.equal_to(variable, value));
            }
        }
        Ok(conditions)
    }

    fn initial_value(
        &mut self,
        of: &Declaration,
        text: Text,
        node: &Node,
        subject: Subject,
        index: i64,
    ) -> Checked<i64> {
        let mut context = self.context(text, Access::Constant, Some(subject));
        if let (Some(name), Some(per)) = (of.index_name, &of.per) {
            context.bind(name, per.kind, index);
        }
        let value = context.constant(node, of.kind)?;
        if !of.bounds.contains(value) {
            return Err(context.error(&node.span, format!("\"{}\" cannot start with this value", of.name)));
        }
        Ok(value)
    }
}
