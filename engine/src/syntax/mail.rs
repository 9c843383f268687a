//! Messages: their fields, `send`, `receive` and `has`.
//!
//! None of these words is reserved. One means what it does here only if a name follows on the same
//! line, which no variable called `send` or `has` could be followed by.

use super::{Binding, EffectKind, Error, Kind, Mail, Message, Node, Parsed, Parser, Token};

pub const INBOX: &str = "inbox";
pub const SIZE: &str = "size";
/// What a slot without a message holds.
pub const EMPTY: &str = "empty";
/// Words that can stand where a message's name does.
pub const NOT_MESSAGES: [&str; 3] = [EMPTY, "any", "from"];

impl<'t> Parser<'t> {
    /// Whether the next token is this word, with a name after it on the same line.
    pub(super) fn at_verb(&self, verb: &str) -> bool {
        if self.word() != verb {
            return false;
        }
        let rest = self.rest();
        let gap = &rest[..rest.len() - rest.trim_start().len()];
        let (token, word) = self.peek(1);
        token == Token::Name && !gap.contains('\n') && (word != "U" || self.logic.is_none())
    }

    /// A path, or a test of a mailbox.
    pub(super) fn path_or_mail(&mut self) -> Parsed<Node<'t>> {
        if self.at_verb("receive") || self.at_verb("has") {
            return self.mail(None);
        }
        let path = self.path()?;
        if self.at_verb("has") { self.mail(Some(path)) } else { Ok(path) }
    }

    fn mail(&mut self, receiver: Option<Node<'t>>) -> Parsed<Node<'t>> {
        self.deepen()?;
        let start = receiver.as_ref().map_or(self.start(), |receiver| receiver.span.start);
        let takes = self.advance().text == "receive";
        if self.word() == "from" {
            return Err(self.expected("a message or \"any\""));
        }
        let message = if self.eat_word("any") { None } else { Some(self.message()?) };
        let sender = self.eat_word("from").then(|| self.nested(Self::path)).transpose()?;
        Ok(self.node(start, Kind::Mail(Box::new(Mail { takes, receiver, message, sender }))))
    }

    pub(super) fn send(&mut self) -> Parsed<EffectKind<'t>> {
        self.expect_word("send")?;
        let message = self.message()?;
        if !self.eat_word("to") {
            return Err(self.expected("\"to\" and an agent, a template or \"all\""));
        }
        let receiver = self.nested(Self::path)?;
        let is_all = receiver.as_name() == Some("all") && !receiver.parenthesized;
        Ok(EffectKind::Send { message, receiver: (!is_all).then_some(receiver) })
    }

    pub(super) fn misplaced_receive(&mut self) -> Error {
        Error::new(self.advance().span, "\"receive\" is a condition, as the message may not be there")
            .with_remedy("put it in the guard, or between \"if\" and \"then\"")
    }

    fn message(&mut self) -> Parsed<Message<'t>> {
        let name = self.name("a message")?;
        let fields = if self.at(Token::Open) { self.arguments()? } else { Vec::new() };
        Ok(Message { name, fields })
    }

    pub(super) fn message_field(&mut self) -> Parsed<Binding<'t>> {
        let name = self.name("a field, as in \"price: 0..3\"")?;
        // Parameters are written with "in", so people write fields that way too.
        if !self.eat_word("in") {
            self.expect_word(":")?;
        }
        Ok(Binding { name, domain: self.domain()?.into() })
    }
}
