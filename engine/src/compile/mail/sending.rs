//! `send`.

use super::MessageType;
use crate::compile::context::Context;
use crate::compile::types::candidates;
use crate::compile::writes::Source;
use crate::compile::{Checked, Compiler, all};
use crate::diagnostic::Span;
use crate::model::{ExprId, MailboxId, Sending};
use crate::syntax::{Message, Node};

/// One message for one mailbox. Its condition takes it for granted that the effects happen.
pub(in crate::compile) struct Letter {
    pub(super) mailbox: MailboxId,
    pub(super) source: Source,
    pub(super) sending: Sending,
}

/// An agent's blueprint and number, and the condition that it is meant.
type Recipient = (usize, i64, ExprId);

impl Context<'_, '_> {
    pub(in crate::compile) fn send(
        &mut self,
        written: &Message,
        receiver: Option<&Node>,
        source: Source,
        span: &Span,
    ) -> Checked<Vec<Letter>> {
        let contents = self.message_named(&written.name).and_then(|it| Ok((self.contents(&it, written)?, it)));
        let recipients = self.recipients(receiver, span);
        let ((fields, message), own, mut letters) = (contents?, self.own(), Vec::new());
        for (blueprint, number, is_meant) in recipients? {
            self.spend(16 + fields.len() as u64, span)?;
            let (when, route) = (self.here(is_meant, span)?, (blueprint, own.blueprint));
            if when == ExprId::FALSE {
                continue;
            }
            let Compiler { post, blueprints, .. } = &mut *self.compiler;
            post.first_sent.entry((route, message.index)).or_insert_with(|| self.text.place(written.name.span.clone()));
            if post.is_scouting {
                post.plan
                    .pairs
                    .insert((blueprints[blueprint].agent(number), blueprints[own.blueprint].agent(own.number)));
                post.plan.messages.entry(route).or_default().insert(message.index);
            }
            let mailbox = self.compiler.mailbox(route, number, own.number);
            if let Some((mailbox, kind)) = mailbox.zip(self.compiler.kind_of(route, message.index)) {
                let sending = Sending { when, kind, fields: fields.clone(), origin: self.text.place(span.clone()) };
                letters.push(Letter { mailbox, source, sending });
            }
        }
        Ok(letters)
    }

    fn contents(&mut self, message: &MessageType, written: &Message) -> Checked<Vec<ExprId>> {
        self.check_field_count(message, written)?;
        all(written.fields.iter().zip(&message.fields).map(|(node, field)| {
            let (value, is_outside) = self.field_value(node, field)?;
            self.fault(is_outside, &node.span, |context| context.misfit(field)).map(|()| value)
        }))
    }

    /// `all` and a template's name leave out the sender itself.
    fn recipients(&mut self, receiver: Option<&Node>, span: &Span) -> Checked<Vec<Recipient>> {
        let own = self.own();
        let sender = &self.compiler.blueprints[own.blueprint];
        let machines: Vec<usize> = match receiver {
            None if sender.acquaintances.is_empty() => {
                let message = format!("{} has no acquaintances to send to", sender.name);
                return Err(self.error_with_remedy(span, message, "list the templates that it may send to"));
            }
            None => sender.acquaintances.iter().copied().collect(),
            Some(node) if let Some(template) = self.compiler.template_named(node) => {
                self.check_acquainted((template, own.blueprint), &node.span).map(|()| vec![template])?
            }
            Some(node) => return self.one_recipient(node),
        };
        let agents = |at: usize| (1..=self.compiler.blueprints[at].count).map(move |number| (at, number, ExprId::TRUE));
        let others = machines.into_iter().flat_map(agents).filter(|it| (it.0, it.1) != (own.blueprint, own.number));
        Ok(others.collect())
    }

    fn one_recipient(&mut self, node: &Node) -> Checked<Vec<Recipient>> {
        let (blueprint, agent) = self.agent(node)?;
        self.check_acquainted((blueprint, self.own().blueprint), &node.span)?;
        let numbers = self.compiler.blueprints[blueprint].numbers();
        let numbers = candidates(self.exprs(), agent, numbers);
        Ok((numbers.low..=numbers.high)
            .map(|number| (blueprint, number, self.exprs().equal_to(agent, number)))
            .collect())
    }
}

impl Compiler<'_> {
    /// Sends the letters in the rounds in which `fires` holds.
    pub(in crate::compile) fn post_letters(&mut self, letters: Vec<Letter>, fires: ExprId) {
        for letter in letters {
            self.post.letters.entry(letter.mailbox).or_default().push((fires, letter));
        }
    }
}
