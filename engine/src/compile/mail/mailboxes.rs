//! Who may send to whom, and the variables that hold what has been sent.

use super::Route;
use crate::compile::context::{Access, Text};
use crate::compile::limits::MAX_VARIABLES;
use crate::compile::types::Type;
use crate::compile::{Checked, Compiler};
use crate::diagnostic::Place;
use crate::model::{AgentId, Bounds, ExprId, MailSlot, Mailbox, VarId, Variable};
use crate::project::{Element, Field};
use crate::syntax::{self, EMPTY, INBOX};

const MAX_CAPACITY: i64 = 100;

impl Compiler<'_> {
    pub(in crate::compile) fn declare_mailboxes(&mut self) -> Checked<()> {
        for blueprint in 0..self.blueprints.len() {
            self.blueprints[blueprint].capacity = self.capacity(blueprint).unwrap_or(MAX_CAPACITY as usize);
            for (id, drawing) in self.blueprints[blueprint].drawings() {
                for name in &drawing.acquaintances {
                    let known = self.blueprint_named(name.trim(), Place::Element(Element::Machine(id)));
                    self.blueprints[blueprint].acquaintances.extend(known.ok());
                }
            }
        }
        for (receiver, sender) in std::mem::take(&mut self.post.plan.pairs) {
            self.add_mailbox(receiver, sender)?;
        }
        Ok(())
    }

    /// The messages that a route's slots can hold. A slot's kind is a position in this, counted from 1.
    pub(super) fn carried(&self, route: Route) -> Vec<usize> {
        match self.post.is_scouting {
            true => (0..self.post.messages.len()).collect(),
            false => self.post.plan.messages.get(&route).into_iter().flatten().copied().collect(),
        }
    }

    /// The value of the kind of a slot that holds this message, if it can.
    pub(super) fn kind_of(&self, route: Route, message: usize) -> Option<usize> {
        self.carried(route).binary_search(&message).ok().map(|position| position + 1)
    }

    /// The type of a slot's kind, and its values.
    pub(super) fn kinds(&mut self, route: Route) -> (Type, Bounds) {
        let names = self.carried(route).into_iter().map(|message| self.project.messages[message].name.clone());
        let names: Vec<String> = [EMPTY.to_owned()].into_iter().chain(names).collect();
        let bounds = Bounds { low: 0, high: names.len() as i64 - 1 };
        let enumeration = self.enumerations.intern(names);
        self.post.slot_kinds.insert(enumeration);
        (Type::Enumeration(enumeration), bounds)
    }

    fn blueprint_of(&self, agent: AgentId) -> usize {
        self.blueprints.partition_point(|blueprint| blueprint.first_agent <= agent) - 1
    }

    fn capacity(&mut self, blueprint: usize) -> Checked<usize> {
        let machine = &self.blueprints[blueprint];
        let text = Text::field(Element::Machine(machine.id), Field::Mailbox, &machine.drawing.mailbox);
        let Some(node) = self.parse_optional(text, syntax::expression)? else { return Ok(1) };
        match self.context(text, Access::Constant, None).constant(&node, Type::Integer)? {
            capacity @ 1..=MAX_CAPACITY => Ok(capacity as usize),
            other => {
                Err(self.error(text.whole(), format!("a mailbox holds 1 to {MAX_CAPACITY} messages, not {other}")))
            }
        }
    }

    fn add_mailbox(&mut self, receiver: AgentId, sender: AgentId) -> Checked<()> {
        let (route, first) = ((self.blueprint_of(receiver), self.blueprint_of(sender)), self.model.variables.len());
        let name = format!("{INBOX}({})", self.model.agents[sender].name);
        let slots = (1..=self.blueprints[route.0].capacity).map(|position| {
            self.add_slot(receiver, route, if position == 1 { name.clone() } else { format!("{name}[{position}]") })
        });
        let slots = slots.collect::<Checked<_>>()?;
        let (variables, sendings) = (first..self.model.variables.len(), Vec::new());
        let mailbox = Mailbox { sender, receiver, slots, variables, sendings, receives: ExprId::FALSE };
        self.post.mailboxes.insert((receiver, sender), self.model.mailboxes.push(mailbox));
        Ok(())
    }

    fn add_slot(&mut self, owner: AgentId, route: Route, name: String) -> Checked<MailSlot> {
        let (kind, bounds) = self.kinds(route);
        let kind = self.add_slot_variable(owner, name.clone(), kind, bounds)?;
        let mut fields = vec![Vec::new()];
        for message in self.carried(route) {
            let message = self.post.messages[message].clone()?;
            let variables = message.fields.iter().map(|field| {
                let name = format!("{name}.{}.{}", message.name, field.name);
                self.add_slot_variable(owner, name, field.kind, field.bounds)
            });
            fields.push(variables.collect::<Checked<_>>()?);
        }
        Ok(MailSlot { kind, fields })
    }

    fn add_slot_variable(&mut self, owner: AgentId, name: String, kind: Type, bounds: Bounds) -> Checked<VarId> {
        let origin = Place::Element(Element::Machine(self.model.agents[owner].machine));
        let (domain, weight) = self.domain(kind, bounds);
        let total = self.model.variables.len() as u64 + 1;
        self.limit(total, MAX_VARIABLES, "variables, with those of the mailboxes", origin.clone())?;
        self.spend(weight, || origin.clone())?;
        Ok(self.model.variables.push(Variable { name, owner, domain, origin }))
    }
}
