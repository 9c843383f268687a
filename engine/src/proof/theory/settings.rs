//! The config-settings in force.

use super::names::Meaning;
use super::reader::Reader;
use super::rounds::{Argument, Occasion};
use super::{Covered, Theory};
use crate::diagnostic::Diagnostic;
use crate::project::Setting;
use crate::proof::terms::{FALSE, TRUE, Term};
use crate::syntax::{self, Node};

impl Theory<'_> {
    pub(super) fn has_settings(&self) -> bool {
        !self.options.settings.is_empty()
    }

    /// Where the settings allow an agent's action, and where they have no value. Without arguments,
    /// they must allow it for all values.
    pub(super) fn setting(
        &mut self,
        of: &Occasion,
        action: &str,
        arguments: Option<&[Argument]>,
        is_next: bool,
    ) -> Covered<(Term, Term)> {
        let (options, mut allowed, mut undefined) = (self.options, TRUE, FALSE);
        let occasion = Occasion { bound: Vec::new(), ..of.clone() };
        for setting in &options.settings {
            let blame = |obstacle: Diagnostic| Diagnostic {
                message: format!("{}, in the setting of {}.{}", obstacle.message, setting.agent, setting.action),
                ..obstacle
            };
            let applies = self.applies(setting, of, action, arguments).map_err(blame)?;
            if applies != FALSE {
                let mut reader = self.reader_for(&occasion, &setting.guard, None);
                reader.is_next = is_next;
                let (guard, fault) = (reader.test().map_err(blame)?, reader.fault(applies));
                let rule = self.terms.implies(applies, guard);
                (allowed, undefined) = (self.terms.and([allowed, rule]), self.terms.or([undefined, fault]));
            }
        }
        Ok((allowed, undefined))
    }

    fn applies(
        &mut self,
        setting: &Setting,
        of: &Occasion,
        action: &str,
        values: Option<&[Argument]>,
    ) -> Covered<Term> {
        let mut reader = self.reader(&setting.agent, None);
        let node = reader.parse(syntax::expression)?;
        let (machine, agent) = match reader.resolve(&node)? {
            Meaning::Machine(machine) => (machine, of.agent),
            _ => reader.agent(&node)?,
        };
        let mut reader = self.reader(&setting.action, None);
        let node = reader.parse(syntax::expression)?;
        let (_, name, arguments) = reader.split_action(&node)?;
        if machine != of.machine || name.text != action {
            return Ok(FALSE);
        }
        let signature = reader.signature(machine, &name, arguments.len())?;
        for (position, (node, kind)) in arguments.iter().zip(signature).enumerate() {
            let wanted = Argument::Fixed(kind.clone(), reader.fixed(node, &kind)?);
            if values.is_some_and(|values| values[position] != wanted) {
                return Ok(FALSE);
            }
        }
        Ok(self.terms.equal(agent, of.agent))
    }
}

impl Reader<'_, '_> {
    pub fn allowed(&mut self, node: &Node) -> Covered<Term> {
        let (Some(agent), action, arguments) = self.split_action(node)? else { return Err(self.unknown(&node.span)) };
        let (machine, agent) = self.agent(agent)?;
        let signature = self.signature(machine, &action, arguments.len())?;
        let values = arguments.iter().zip(signature);
        let values = values.map(|(node, kind)| Ok(Argument::Fixed(kind.clone(), self.fixed(node, &kind)?)));
        let values = values.collect::<Covered<Vec<Argument>>>()?;
        let occasion = Occasion { machine, agent, over: Vec::new(), bound: Vec::new() };
        let values = (!values.is_empty()).then_some(values.as_slice());
        let (allowed, undefined) = self.theory.setting(&occasion, action.text, values, self.is_next)?;
        self.faults.push(undefined);
        Ok(allowed)
    }
}
