//! Where agents start and finish, and the values that variables start with.

use super::blueprint::Declaration;
use super::context::{Access, Subject, Text};
use super::{Checked, Compiler};
use crate::model::{ExprId, VarId};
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
        for variable in Vec::from_iter(self.model.mailboxes.iter().flat_map(|of| of.variables.clone()).map(VarId::new))
        {
            let (slot, lowest) = (self.model.read(variable), self.model.variables[variable].domain.bounds().low);
            initial.push(self.model.exprs.equal_to(slot, lowest));
        }
        self.model.initial = self.model.exprs.and(initial);
    }

    fn place_agents(&mut self, blueprint: usize, initial: &mut Vec<ExprId>) {
        for number in 1..=self.blueprints[blueprint].count {
            let (machine, subject) = (&self.blueprints[blueprint], Subject { blueprint, number });
            let Some(location) = machine.location(number, 0) else { return };
            let (agent, finals) = (machine.agent(number), machine.frames[0].states_where(|state| state.is_final));
            for frame in 0..machine.frames.len() {
                let starts = self.blueprints[blueprint].frames[frame].states_where(|state| state.initial);
                initial.push(self.is_among(subject, frame, starts));
            }
            let finished = self.is_among(subject, 0, finals);
            (self.model.agents[agent].location, self.model.agents[agent].finished) = (Some(location), finished);
            self.record_nests(subject);
        }
    }

    fn initial_values(&mut self, declaration: &Declaration) -> Checked<Vec<ExprId>> {
        let (blueprint, mut conditions) = (declaration.blueprint, Vec::new());
        let Some(text) = declaration.initial else { return Ok(conditions) };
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
