//! Messages and mailboxes.
//!
//! Only the pairs of agents that can send get a mailbox, and which those are shows only when the effects
//! are lowered, which needs the mailboxes. So a project with messages is compiled twice. The first pass,
//! the scout, takes every mailbox to hold anything, and only notes who sends what to whom.

mod delivery;
mod inbox;
mod mailboxes;
mod receiving;
mod senders;
mod sending;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::context::{Context, Text};
use super::types::{Type, beyond};
use super::{Checked, Compiler, all};
use crate::diagnostic::{Diagnostic, Place};
use crate::model::{AgentId, Bounds, ExprId, MailboxId};
use crate::project::{Definition, Element, Field};
pub(super) use crate::syntax::SIZE;
use crate::syntax::{self, Binding, Kind, NOT_MESSAGES, Name, Node};
pub(super) use inbox::InboxPath;
pub(super) use receiving::Receipt;
pub(super) use sending::Letter;

/// The blueprints of a receiver and a sender.
type Route = (usize, usize);

/// What the scout found can be sent.
#[derive(Default)]
pub(super) struct Plan {
    /// Receivers and senders.
    pairs: BTreeSet<(AgentId, AgentId)>,
    messages: BTreeMap<Route, BTreeSet<usize>>,
}

#[derive(Default)]
pub(super) struct Post<'p> {
    pub is_scouting: bool,
    pub plan: Plan,

    names: BTreeMap<&'p str, usize>,
    messages: Vec<Checked<Rc<MessageType<'p>>>>,
    /// The enumerations of what slots hold.
    slot_kinds: BTreeSet<usize>,
    /// By receiver and sender.
    mailboxes: FxHashMap<(AgentId, AgentId), MailboxId>,
    /// In the order in which they are queued, each with the condition that its effects happen.
    letters: BTreeMap<MailboxId, Vec<(ExprId, Letter)>>,
    /// The conditions under which each mailbox's oldest message is taken out.
    takings: BTreeMap<MailboxId, Vec<ExprId>>,
    /// What some `receive` asks for, with `None` for any message.
    awaited: BTreeSet<(Route, Option<usize>)>,
    /// Where a message is first awaited on a route that does not carry it.
    first_missed: BTreeMap<(Route, usize), Place>,
    /// Where each message is first sent on each route.
    first_sent: BTreeMap<(Route, usize), Place>,
}

struct MessageType<'p> {
    index: usize,
    name: &'p str,
    fields: Vec<FieldType<'p>>,
}

struct FieldType<'p> {
    name: &'p str,
    kind: Type,
    bounds: Bounds,
}

/// The guard that the scout reads: without the parts at its end that are `false` or end in `or false`. Config-settings
/// are written into guards in that way, so that they take no mailbox and no message out of the model.
pub(super) fn switched_on(mut guard: Node) -> Option<Node> {
    match &mut guard.kind {
        Kind::Boolean(false) => return None,
        Kind::Or(parts) if parts.last().is_some_and(|last| last.kind == Kind::Boolean(false)) => return None,
        Kind::And(parts) => loop {
            if let Some(kept) = switched_on(parts.pop()?) {
                parts.push(kept);
                break;
            }
        },
        _ => {}
    }
    Some(guard)
}

impl<'p> Compiler<'p> {
    /// Messages have names of their own, so that an action or a variable can be called after one.
    pub(super) fn declare_messages(&mut self) {
        for (index, Definition { name, text }) in self.project.messages.iter().enumerate() {
            let written = Text::field(Element::Message(index), Field::Name, name);
            let is_name = self.check_name(written).is_ok();
            if NOT_MESSAGES.contains(&name.as_str()) {
                self.error(written.whole(), format!("\"{name}\" is a reserved word"));
            } else if *self.post.names.entry(name).or_insert(index) != index && is_name {
                self.error(written.whole(), format!("there is already a message \"{name}\""));
            }
            let text = Text::field(Element::Message(index), Field::Text, text);
            let fields = self.parse(text, syntax::message_fields).and_then(|fields| self.field_types(text, &fields));
            self.post.messages.push(fields.map(|fields| Rc::new(MessageType { index, name, fields })));
        }
    }

    fn field_types(&mut self, text: Text, fields: &[Binding<'p>]) -> Checked<Vec<FieldType<'p>>> {
        let mut seen = BTreeSet::new();
        all(fields.iter().map(|Binding { name, domain }| {
            if !seen.insert(name.text) {
                let message = format!("there is already a field \"{}\"", name.text);
                return Err(self.error(text.place(name.span.clone()), message));
            }
            let values = self.unbroken_range(text, domain)?;
            Ok(FieldType { name: name.text, kind: values.kind, bounds: values.storable() })
        }))
    }

    pub(super) fn warn_of_idle_messages(&mut self) {
        for ((route, message), place) in std::mem::take(&mut self.post.first_sent) {
            if [Some(message), None].iter().all(|wanted| !self.post.awaited.contains(&(route, *wanted))) {
                let (receiver, sender) = (self.blueprints[route.0].name, self.blueprints[route.1].name);
                let name = &self.project.messages[message].name;
                let warning = Diagnostic::warning(place, format!("{receiver} never receives \"{name}\" from {sender}"));
                self.report(warning.with_remedy(format!("give {receiver} a guard with \"receive {name}\"")));
            }
        }
        for ((route, message), place) in std::mem::take(&mut self.post.first_missed) {
            let (receiver, sender) = (self.blueprints[route.0].name, self.blueprints[route.1].name);
            let name = &self.project.messages[message].name;
            self.report(Diagnostic::warning(place, format!("{sender} never sends \"{name}\" to {receiver}")));
        }
        let awaited = self.post.awaited.iter().filter_map(|(_, message)| *message);
        let used: BTreeSet<usize> = self.post.plan.messages.values().flatten().copied().chain(awaited).collect();
        for (index, message) in self.project.messages.iter().enumerate().filter(|(index, _)| !used.contains(index)) {
            let message = format!("nobody sends or receives \"{}\"", message.name);
            self.report(Diagnostic::warning(Place::Element(Element::Message(index)), message));
        }
    }
}

impl<'p> Context<'_, 'p> {
    fn message_named(&mut self, name: &Name) -> Checked<Rc<MessageType<'p>>> {
        let post = &self.compiler.post;
        if let Some(index) = post.names.get(name.text) {
            return post.messages[*index].clone();
        }
        let error = self.diagnostic(&name.span, format!("there is no message \"{}\"", name.text));
        let error = error.with_remedy("add it to the project's messages");
        Err(self
            .compiler
            .misspelt(error, name.text, |compiler| compiler.post.names.keys().map(|name| (*name).to_owned()).collect()))
    }

    fn check_field_count(&mut self, message: &MessageType, written: &syntax::Message) -> Checked<()> {
        let names: Vec<&str> = message.fields.iter().map(|field| field.name).collect();
        let has = match names.as_slice() {
            _ if names.len() == written.fields.len() => return Ok(()),
            [] => "no fields".to_owned(),
            [only] => format!("1 field ({only})"),
            _ => format!("{} fields ({})", names.len(), names.join(", ")),
        };
        Err(self.error(&written.name.span, format!("\"{}\" has {has}, not {}", message.name, written.fields.len())))
    }

    /// A value for a field, and the condition that the field cannot hold it. A number that plainly
    /// does not fit is a mistake.
    fn field_value(&mut self, node: &Node, field: &FieldType) -> Checked<(ExprId, ExprId)> {
        let value = self.typed(node, field.kind)?;
        let sides = beyond(self.exprs(), value, field.bounds);
        let is_outside = self.exprs().or(sides);
        if is_outside == ExprId::TRUE && matches!(node.kind, Kind::Number(_)) {
            return Err(self.error(&node.span, format!("{} {}", self.quote(&node.span), self.misfit(field))));
        }
        Ok((value, is_outside))
    }

    fn misfit(&self, FieldType { name, kind, bounds }: &FieldType) -> String {
        match kind {
            Type::Integer => {
                format!("does not fit the field \"{name}\", whose range is {}..{}", bounds.low, bounds.high)
            }
            _ => format!("does not fit the field \"{name}\", which is {}", self.compiler.describe(*kind)),
        }
    }
}
