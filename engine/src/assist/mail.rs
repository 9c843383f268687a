//! The names in messages, in patterns, and in the named conditions that hold them.

use super::loose::Word;
use super::scope::{Scope, Sort, Symbol};
use super::site::Site;
use crate::project::{Element, Field, MachineId};
use crate::syntax::{self, Binding, Kind, Mail, Message, Node, Token};

/// The compiler refuses named conditions that stand deeper inside each other.
const MAX_DEPTH: usize = 6;

impl<'p> Scope<'p> {
    pub fn message(&self, name: &str) -> Symbol {
        self.messages.get(name).map_or(Symbol::Unknown, |index| Symbol::Declared(Element::Message(*index)))
    }

    pub fn message_fields(&mut self, message: usize, fields: &[Binding<'p>]) -> Vec<(&'p str, Sort)> {
        let declare = |field: &Binding<'p>| {
            self.note(field.name.text, &field.name.span, Symbol::Field(message));
            (field.name.text, self.domain(&field.domain))
        };
        fields.iter().map(declare).collect()
    }

    pub fn send(&mut self, message: &Message<'p>, receiver: Option<&Node<'p>>) {
        let sorts = self.note_message(message);
        message.fields.iter().zip(sorts).for_each(|(value, sort)| self.beside(value, sort));
        receiver.into_iter().for_each(|receiver| self.visit(receiver));
    }

    /// Leaves the new names bound.
    pub fn mail(&mut self, mail: &Mail<'p>) {
        mail.receiver.iter().for_each(|receiver| self.visit(receiver));
        match mail.sender.as_ref().map(|sender| (sender, &sender.kind)) {
            Some((_, Kind::Index(template, index))) if mail.takes => {
                let sort = self.node(template).index.unwrap_or_default();
                self.pattern(index, sort);
            }
            Some((sender, _)) if mail.takes => {
                let counted =
                    self.senders().find(|id| self.project.machine(*id).is_some_and(|of| !of.count.is_empty()));
                self.pattern(sender, counted.map_or(Sort::Other, Sort::Agent));
            }
            sender => sender.into_iter().for_each(|(sender, _)| self.visit(sender)),
        }
        if let Some(message) = &mail.message {
            let sorts = self.note_message(message);
            message.fields.iter().zip(sorts).for_each(|(pattern, sort)| self.pattern(pattern, sort));
        }
    }

    /// Binds what a named condition binds. Its own names are noted where it is defined.
    pub fn expand_condition(&mut self, condition: Element) {
        if self.depth < MAX_DEPTH && self.expanded.insert(condition) {
            self.depth += 1;
            self.bind_patterns(Site::Field(condition, Field::Text));
            self.depth -= 1;
        }
    }

    /// Binds what a guard or a condition binds, and notes nothing.
    pub fn bind_patterns(&mut self, site: Site) {
        let (outer, before) = (self.site, self.occurrences.len());
        if let Some(Ok(node)) = site.text(self.project).map(|text| syntax::expression(text)) {
            self.site = site;
            self.visit(&node);
        }
        self.occurrences.truncate(before);
        self.site = outer;
    }

    /// The machines that may send to the subject.
    pub fn senders(&self) -> impl Iterator<Item = MachineId> {
        let host = self.host();
        self.agent_machines().filter(move |id| self.acquaintances(*id).any(|known| Some(known) == host))
    }

    pub fn agent_machines(&self) -> impl Iterator<Item = MachineId> {
        self.machines.keys().copied().filter(|id| !self.is_network(*id))
    }

    pub fn acquaintances(&self, of: MachineId) -> impl Iterator<Item = MachineId> {
        let drawings = self.relatives(Some(of)).filter_map(|(id, _)| self.project.machine(id));
        drawings.flat_map(|drawing| &drawing.acquaintances).filter_map(|name| self.global(name.trim())?.1.machine())
    }

    /// The sorts of the message's fields, and then no sort for any field too many.
    fn note_message(&mut self, message: &Message<'p>) -> impl Iterator<Item = Sort> + use<> {
        self.note(message.name.text, &message.name.span, self.message(message.name.text));
        let fields = self.messages.get(message.name.text).into_iter().flat_map(|index| &self.fields[*index]);
        Vec::from_iter(fields.map(|(_, sort)| *sort)).into_iter().chain(std::iter::repeat(Sort::Other))
    }
}

/// Whether a message's name comes after these words.
pub(super) fn expects_message(before: &[Word]) -> bool {
    matches!(before, [.., (_, "send" | "receive" | "has", _)])
}

/// The verb, if these words end in `send bid(2)`, `receive bid` or the like.
pub(super) fn verb_before_message<'t>(before: &[Word<'t>]) -> Option<&'t str> {
    match super::loose::without_brackets(before, [Token::Open, Token::Close]) {
        [verb @ .., (Token::Name, ..)] if expects_message(verb) => verb.last().map(|word| word.1),
        _ => None,
    }
}
