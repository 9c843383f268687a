//! Reading what a mailbox holds: `inbox(b)`, `inbox(b)[2].bid.price` and `size(inbox(b))`.

use super::{MessageType, Route};
use crate::compile::blueprint::SHARED;
use crate::compile::context::{Access, Context};

use crate::compile::types::{Type, Value, ZERO, candidates, fold_balanced, select};
use crate::compile::{Checked, Compiler};
use crate::diagnostic::Span;
use crate::model::{Arithmetic, Bounds, ExprId, MailSlot, MailboxId, VarId};
use crate::syntax::{INBOX, Kind, Name, Node};

/// A mailbox whose receiver and sender may be computed.
#[derive(Clone, Copy)]
pub(super) struct Address {
    pub route: Route,
    pub receiver: ExprId,
    pub sender: ExprId,
}

/// The parts of `Agent.inbox(sender)[position].message.field`.
pub(in crate::compile) struct InboxPath<'n, 't> {
    receiver: Option<&'n Node<'t>>,
    arguments: &'n [Node<'t>],
    position: Option<&'n Node<'t>>,
    /// The message, then its field.
    members: [Option<&'n Name<'t>>; 2],
}

impl<'n, 't> InboxPath<'n, 't> {
    pub fn of(mut node: &'n Node<'t>) -> Option<Self> {
        let (mut members, mut position) = ([None; 2], None);
        while let (Kind::Member(base, name), [last, None]) = (&node.kind, members) {
            (node, members) = (base, [Some(name), last]);
        }
        if let Kind::Index(base, index) = &node.kind {
            (node, position) = (base, Some(&**index));
        }
        let Kind::Call(callee, arguments) = &node.kind else { return None };
        let receiver = match &callee.kind {
            Kind::Name(INBOX) => None,
            Kind::Member(receiver, Name { text: INBOX, .. }) => Some(&**receiver),
            _ => return None,
        };
        Some(Self { receiver, arguments, position, members })
    }
}

impl Compiler<'_> {
    /// The mailbox between two agents of a route, by their numbers.
    pub(super) fn mailbox(&self, route: Route, receiver: i64, sender: i64) -> Option<MailboxId> {
        let pair = (self.blueprints[route.0].agent(receiver), self.blueprints[route.1].agent(sender));
        self.post.mailboxes.get(&pair).copied()
    }
}

impl Context<'_, '_> {
    pub(in crate::compile) fn inbox_value(&mut self, path: &InboxPath, span: &Span) -> Checked<Value> {
        let address = self.inbox_address(path, span)?;
        let position = path.position.map_or(Ok(0), |position| self.slot_position(position, address.route.0))?;
        let Some(name) = path.members[0] else { return self.slot_kind(address, position, span) };
        let message = self.message_named(name)?;
        let Some(name) = path.members[1] else {
            return self.slot_holds(address, position, Some(&message), span).map(Value::boolean);
        };
        match message.fields.iter().position(|field| field.name == name.text) {
            Some(field) => self.slot_field(address, position, &message, field, span),
            None => {
                let error = self.diagnostic(&name.span, format!("\"{}\" has no field \"{}\"", message.name, name.text));
                let known = message.fields.iter().map(|field| field.name.to_owned());
                Err(self.compiler.misspelt(error, name.text, |_| known.collect()))
            }
        }
    }

    /// Whether a message is compared with a slot that never holds it. What is sent can depend on the
    /// constants, so only in a formula, which would pass for that reason alone, is that a mistake.
    pub(in crate::compile) fn is_absent_message(&self, enumeration: usize, name: &str) -> bool {
        let post = &self.compiler.post;
        self.subject.is_some() && post.slot_kinds.contains(&enumeration) && post.names.contains_key(name)
    }

    /// `size(inbox(b))`.
    pub(in crate::compile) fn inbox_size(&mut self, arguments: &[Node], span: &Span) -> Checked<Value> {
        let path = arguments.first().and_then(InboxPath::of);
        let Some(path) =
            path.filter(|path| arguments.len() == 1 && path.position.is_none() && path.members[0].is_none())
        else {
            return Err(self.error(span, "this takes one mailbox, as in \"size(inbox(Robot[1]))\""));
        };
        let address = self.inbox_address(&path, span)?;
        let positions = 0..self.compiler.blueprints[address.route.0].capacity;
        let filled = positions.map(|position| self.slot_holds(address, position, None, span)).collect();
        let sum = fold_balanced(filled, |left, right| self.calculate(Arithmetic::Add, left?, right?, span));
        sum.unwrap_or(Ok(ZERO)).map(Value::integer)
    }

    /// The agent whose mailbox a text reads: the one that is written, or else the subject.
    pub(super) fn addressee(&mut self, written: Option<&Node>, span: &Span) -> Checked<(usize, ExprId)> {
        if self.access == Access::Constant {
            return Err(self.error(span, format!("this must be a constant, but {} can change", self.quote(span))));
        }
        self.read_count += 1;
        let (blueprint, number) = match (written, self.subject) {
            (Some(node), _) => self.agent(node)?,
            (None, Some(own)) => (own.blueprint, self.exprs().constant(own.number)),
            (None, None) => {
                let remedy = "put the agent first, as in \"Robot[1] has order\" or \"Robot[1].inbox(Crane)\"";
                return Err(self.error_with_remedy(span, "this does not say whose mailbox it reads", remedy));
            }
        };
        self.check_private(blueprint, number, span).map(|()| (blueprint, number))
    }

    /// Checks that the subject may look inside an agent: at its mailboxes, or through its conditions.
    pub(in crate::compile) fn check_private(&mut self, blueprint: usize, number: ExprId, span: &Span) -> Checked<()> {
        let Some(own) = self.subject.filter(|own| own.blueprint != SHARED && self.is_live()) else { return Ok(()) };
        if own.blueprint == blueprint && self.exprs().as_constant(number) == Some(own.number) {
            return Ok(());
        }
        let reader = self.compiler.blueprints[own.blueprint].name;
        Err(self.error(span, format!("{reader} cannot see {}, which belongs to another agent", self.quote(span))))
    }

    /// The condition that a slot holds this message, or any.
    pub(super) fn slot_holds(
        &mut self,
        address: Address,
        position: usize,
        message: Option<&MessageType>,
        span: &Span,
    ) -> Checked<ExprId> {
        let kind = self.slot_kind(address, position, span)?.expr;
        let wanted = message.map(|message| self.compiler.kind_of(address.route, message.index));
        let exprs = self.exprs();
        Ok(match wanted {
            Some(wanted) => wanted.map_or(ExprId::FALSE, |wanted| exprs.equal_to(kind, wanted as i64)),
            None => {
                let is_empty = exprs.equal(kind, ZERO);
                exprs.not(is_empty)
            }
        })
    }

    pub(super) fn slot_field(
        &mut self,
        address: Address,
        position: usize,
        message: &MessageType,
        field: usize,
        span: &Span,
    ) -> Checked<Value> {
        let (kind, declared) = (self.compiler.kind_of(address.route, message.index), &message.fields[field]);
        let expr =
            self.read_slot(address, declared.bounds, span, |slots| Some(slots[position].fields[kind?][field]))?;
        Ok(Value { expr, kind: declared.kind })
    }

    fn slot_kind(&mut self, address: Address, position: usize, span: &Span) -> Checked<Value> {
        let (kind, bounds) = self.compiler.kinds(address.route);
        self.spend(bounds.high as u64, span)?;
        Ok(Value { expr: self.read_slot(address, bounds, span, |slots| Some(slots[position].kind))?, kind })
    }

    /// A mailbox that nobody sends to has no variables, and reads as an empty one.
    fn read_slot(
        &mut self,
        Address { route, receiver, sender }: Address,
        bounds: Bounds,
        span: &Span,
        variable: impl Fn(&[MailSlot]) -> Option<VarId>,
    ) -> Checked<ExprId> {
        if self.compiler.post.is_scouting {
            return Ok(self.compiler.unknown(bounds));
        }
        let Compiler { model, blueprints, .. } = &*self.compiler;
        let receivers = candidates(&model.exprs, receiver, blueprints[route.0].numbers());
        let senders = candidates(&model.exprs, sender, blueprints[route.1].numbers());
        self.spend(((receivers.high - receivers.low + 1) * (senders.high - senders.low + 1)) as u64, span)?;
        let Compiler { post, model, blueprints, .. } = &mut *self.compiler;
        Ok(select(&mut model.exprs, receiver, receivers, &mut |exprs, receiver| {
            select(exprs, sender, senders, &mut |exprs, sender| {
                let pair = (blueprints[route.0].agent(receiver), blueprints[route.1].agent(sender));
                match post.mailboxes.get(&pair).and_then(|mailbox| variable(&model.mailboxes[*mailbox].slots)) {
                    Some(variable) => exprs.variable(variable, bounds),
                    None => exprs.constant(bounds.low),
                }
            })
        }))
    }

    fn inbox_address(&mut self, path: &InboxPath, span: &Span) -> Checked<Address> {
        let [sender] = path.arguments else {
            return Err(self.error(span, "a mailbox is named after its sender, as in \"inbox(Robot[1])\""));
        };
        let receiver = self.addressee(path.receiver, span)?;
        self.address(receiver, sender)
    }

    pub(super) fn address(&mut self, (blueprint, receiver): (usize, ExprId), written: &Node) -> Checked<Address> {
        let (from, sender) = self.agent(written)?;
        self.check_acquainted((blueprint, from), &written.span)?;
        Ok(Address { route: (blueprint, from), receiver, sender })
    }

    fn slot_position(&mut self, node: &Node, receiver: usize) -> Checked<usize> {
        let capacity = self.compiler.blueprints[receiver].capacity as i64;
        match self.constant(node, Type::Integer)? {
            position if (1..=capacity).contains(&position) => Ok(position as usize - 1),
            _ if !self.is_live() => Ok(0),
            position => {
                Err(self.error(&node.span, format!("this mailbox has the positions 1 to {capacity}, not {position}")))
            }
        }
    }
}
