//! `receive` and `has`: conditions that test a mailbox's oldest message and bind its fields.

use super::inbox::Address;
use super::senders::unnamed_sender;
use super::{MessageType, Route};
use crate::compile::context::{Access, Context};
use crate::compile::types::{Value, candidates};
use crate::compile::{Checked, Compiler, all};
use crate::diagnostic::{Diagnostic, Place, Span};
use crate::model::{ExprId, Fault, MailboxId};
use crate::syntax::{ANYTHING, Binder, Kind, Mail, Node, Quantified};

/// The oldest message of a mailbox is taken out, provided that the condition which asks for it is met.
#[derive(Clone)]
pub(in crate::compile) struct Receipt {
    mailbox: MailboxId,
    pub when: ExprId,
    origin: Place,
}

impl Context<'_, '_> {
    /// A condition whose patterns stay bound after it. Given `receipts`, it may receive in the parts that
    /// must all hold for it to hold.
    pub(in crate::compile) fn clause(
        &mut self,
        node: &Node,
        mut receipts: Option<&mut Vec<Receipt>>,
    ) -> Checked<ExprId> {
        match &node.kind {
            Kind::And(parts) => {
                let parts = self.keeping_bindings(|context| {
                    all(parts.iter().map(|part| {
                        context.clause(part, receipts.as_deref_mut()).inspect(|holds| context.assume(*holds))
                    }))
                })?;
                Ok(self.exprs().and(parts))
            }
            Kind::Name(name) if let Some(condition) = self.named_condition(name) => condition
                .and_then(|named| self.expanding(&named, &node.span, |context, body| context.clause(body, receipts)))
                .inspect_err(|_| self.lacks_names = true),
            Kind::Mail(mail) => self.mail(mail, &node.span, receipts).inspect_err(|_| self.lacks_names = true),
            Kind::Quantified(each) if each.binder == Binder::Forall => self.each_clause(each, receipts),
            _ => self.condition(node),
        }
    }

    /// Every instance is evaluated, so that no fault depends on how agents are numbered.
    fn each_clause(&mut self, each: &Quantified, mut receipts: Option<&mut Vec<Receipt>>) -> Checked<ExprId> {
        let (mut parts, censuses) = (Vec::new(), self.compiler.censuses);
        self.expand(&each.bindings, each.filter.as_ref(), &mut |context, filter| {
            let first = receipts.as_ref().map_or(0, |receipts| receipts.len());
            let body = context.clause(&each.body, receipts.as_deref_mut())?;
            let exprs = context.exprs();
            for receipt in receipts.iter_mut().flat_map(|receipts| &mut receipts[first..]) {
                receipt.when = exprs.and([filter, receipt.when]);
            }
            let excluded = exprs.not(filter);
            parts.push(exprs.or([excluded, body]));
            Ok(())
        })?;
        let all_hold = Value::boolean(self.exprs().and(parts));
        Ok(self.quantifier_value(all_hold, censuses).expr)
    }

    fn mail(&mut self, mail: &Mail, span: &Span, receipts: Option<&mut Vec<Receipt>>) -> Checked<ExprId> {
        if mail.takes && receipts.is_none() {
            let message = "only a transition can receive, in a part of its guard or of a condition that must hold";
            return Err(self.error_with_remedy(span, message, "look at the message with \"has\""));
        }
        let message = mail.message.as_ref().map(|written| self.message_named(&written.name)).transpose()?;
        if let Some((message, written)) = message.as_ref().zip(mail.message.as_ref().filter(|it| !it.fields.is_empty()))
        {
            self.check_field_count(message, written)?;
        }
        let receiver = self.addressee(mail.receiver.as_ref(), span)?;
        let Some(receipts) = receipts.filter(|_| mail.takes) else {
            return self.has(mail, receiver, message.as_deref(), span);
        };
        let address = self.source(mail, receiver, span)?;
        let holds = self.fits(mail, address, message.as_deref(), true, span)?;
        self.await_message(address.route, message.as_deref(), mail);
        receipts.extend(self.receipts(address, span)?);
        Ok(holds)
    }

    /// Without one sender, it asks whether any of them has sent the message.
    fn has(
        &mut self,
        mail: &Mail,
        receiver: (usize, ExprId),
        message: Option<&MessageType>,
        span: &Span,
    ) -> Checked<ExprId> {
        let senders = match &mail.sender {
            Some(sender) if let Some(template) = self.compiler.template_named(sender) => {
                self.check_acquainted((receiver.0, template), &sender.span).map(|()| vec![template])?
            }
            Some(sender) => {
                let address = self.address(receiver, sender)?;
                return self.fits(mail, address, message, true, span);
            }
            None => match self.compiler.acquainted_with(receiver.0) {
                nobody if nobody.is_empty() => vec![self.sole_sender(receiver.0, mail, span)?],
                senders => senders,
            },
        };
        let is_single = matches!(senders[..], [only] if !self.compiler.blueprints[only].is_indexed());
        let mut tests = Vec::new();
        for blueprint in senders {
            for number in 1..=self.compiler.blueprints[blueprint].count {
                let (route, sender) = ((receiver.0, blueprint), self.exprs().constant(number));
                tests.push(self.fits(
                    mail,
                    Address { route, receiver: receiver.1, sender },
                    message,
                    is_single,
                    span,
                )?);
            }
        }
        Ok(self.exprs().or(tests))
    }

    /// The mailbox that a `receive` takes from.
    fn source(&mut self, mail: &Mail, receiver: (usize, ExprId), span: &Span) -> Checked<Address> {
        let blueprint = match &mail.sender {
            None => self.sole_sender(receiver.0, mail, span)?,
            Some(sender) if let Some(template) = self.compiler.template_named(sender) => template,
            Some(sender) => {
                // A new name is bound only if it is clear what it ranges over.
                if sender.as_name().is_some_and(|name| !self.is_declared(name)) {
                    self.sole_sender(receiver.0, mail, span)?;
                }
                return self.address(receiver, sender);
            }
        };
        let route = (receiver.0, blueprint);
        self.check_acquainted(route, mail.sender.as_ref().map_or(span, |sender| &sender.span))?;
        let (machine, unnamed) = (&self.compiler.blueprints[blueprint], unnamed_sender(blueprint));
        let sender = match self.bound.iter().find(|(name, _)| *name == unnamed && self.access == Access::Guard) {
            Some((_, chosen)) => chosen.expr,
            None if !machine.is_indexed() => self.exprs().constant(1),
            None => {
                let remedy = format!("name the sender, as in \"from {}\"", machine.agent_name(1));
                return Err(self.error_with_remedy(span, "only a guard can leave the sender open", remedy));
            }
        };
        Ok(Address { route, receiver: receiver.1, sender })
    }

    /// The condition that the oldest message is the written one. A name that means nothing yet is bound to
    /// its field, and anything else must equal it.
    fn fits(
        &mut self,
        mail: &Mail,
        address: Address,
        message: Option<&MessageType>,
        is_single: bool,
        span: &Span,
    ) -> Checked<ExprId> {
        let holds = self.slot_holds(address, 0, message, span)?;
        let Some((message, written)) = message.zip(mail.message.as_ref()) else { return Ok(holds) };
        let mut tests = vec![holds];
        for (position, (pattern, field)) in written.fields.iter().zip(&message.fields).enumerate() {
            let value = self.slot_field(address, 0, message, position, span)?;
            match self.new_name(pattern, field.kind) {
                Some(ANYTHING) => {}
                Some(name) if is_single && self.subject.is_some() => self.bound.push((name.to_owned(), value)),
                Some(name) => {
                    let place = if self.subject.is_some() { "without one sender" } else { "in a formula" };
                    let message = format!("unknown name \"{name}\", which cannot be bound {place}");
                    return Err(self.error_offering(&pattern.span, message, ANYTHING));
                }
                None => {
                    let (wanted, _) = self.assuming(holds, |context| context.field_value(pattern, field))?;
                    tests.push(self.exprs().equal(value.expr, wanted));
                }
            }
        }
        Ok(self.exprs().and(tests))
    }

    fn await_message(&mut self, route: Route, message: Option<&MessageType>, mail: &Mail) {
        if self.access == Access::Formula {
            return;
        }
        self.compiler.post.awaited.insert((route, message.map(|message| message.index)));
        if let Some((message, written)) = message.zip(mail.message.as_ref())
            && self.compiler.kind_of(route, message.index).is_none()
        {
            let place = self.text.place(written.name.span.clone());
            self.compiler.post.first_missed.entry((route, message.index)).or_insert(place);
        }
    }

    fn receipts(&mut self, address: Address, span: &Span) -> Checked<Vec<Receipt>> {
        let numbers = self.compiler.blueprints[address.route.1].numbers();
        let (senders, receiver) = (candidates(self.exprs(), address.sender, numbers), self.own().number);
        self.spend((senders.high - senders.low) as u64, span)?;
        let receipts = (senders.low..=senders.high).filter_map(|sender| {
            let mailbox = self.compiler.mailbox(address.route, receiver, sender)?;
            let (when, origin) = (self.exprs().equal_to(address.sender, sender), self.text.place(span.clone()));
            Some(Receipt { mailbox, when, origin })
        });
        Ok(receipts.collect())
    }
}

impl Compiler<'_> {
    /// Takes the messages out in the rounds in which `fires` holds.
    pub(in crate::compile) fn take_messages(&mut self, receipts: &[Receipt], fires: ExprId) {
        for receipt in receipts {
            let when = self.model.exprs.and([fires, receipt.when]);
            self.post.takings.entry(receipt.mailbox).or_default().push(when);
        }
    }

    /// A round receives one message per mailbox, so two receipts of one outcome must not meet.
    pub(in crate::compile) fn forbid_double_receipts(&mut self, mut receipts: Vec<&Receipt>, fires: ExprId) {
        receipts.sort_by_key(|receipt| receipt.mailbox);
        for rivals in receipts.chunk_by(|one, other| one.mailbox == other.mailbox).filter(|_| fires != ExprId::FALSE) {
            let mut earlier = rivals[0].when;
            for Receipt { mailbox, when, origin } in &rivals[1..] {
                let both = self.model.exprs.and([earlier, *when]);
                earlier = self.model.exprs.or([earlier, *when]);
                if both == ExprId::TRUE {
                    let error = Diagnostic::error(origin.clone(), "a round can receive only one message from a sender");
                    self.report(error.with_remedy("receive the second in another transition"));
                }
                let message = format!("{} is received from twice in one round", self.model.mailbox_name(*mailbox));
                let when = self.model.exprs.and([fires, both]);
                self.model.faults.push(Fault { when, message, origin: origin.clone() });
            }
        }
    }
}
