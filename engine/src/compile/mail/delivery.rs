//! What a round does to each mailbox: first the oldest message may leave, then the new ones join.
//!
//! A message lands at the length of the queue plus the number of messages that are sent ahead of it in
//! the round. Slots fill from the front, and whatever a slot does not use holds its lowest value, so
//! equal queues are equal states.

use std::collections::BTreeMap;

use index_vec::index_vec;

use super::Letter;
use crate::compile::types::{ZERO, fold_balanced};
use crate::compile::{Checked, Compiler};
use crate::model::{
    Arithmetic, ENVIRONMENT, ExprId, Exprs, Fault, MailSlot, Mailbox, MailboxId, Rule, Sending, Timing, Update, VarId,
};

struct Arrival {
    /// Its condition is complete.
    sending: Sending,
    /// It is sent, and the receiver is not final.
    arrives: ExprId,
    /// How many messages are sent ahead of it, if it is sent.
    ahead: ExprId,
}

/// For each slot, the condition that it is in use when the round's messages arrive.
struct Occupancy(Vec<ExprId>);

impl Compiler<'_> {
    /// Gives each mailbox an update of its own.
    pub(in crate::compile) fn deliver_mail(&mut self) -> Checked<()> {
        for id in self.model.mailboxes.indices() {
            let letters = self.post.letters.remove(&id).unwrap_or_default();
            let takings = self.post.takings.remove(&id).unwrap_or_default();
            self.model.mailboxes[id].receives = self.model.exprs.or(takings);
            let mailbox = self.model.mailboxes[id].clone();
            let origin = self.model.variables[mailbox.slots[0].kind].origin.clone();
            let occupancy = self.occupancy(&mailbox, &letters);
            let arrivals = self.arrivals(&mailbox, letters);
            let landings: usize = arrivals.iter().map(|it| occupancy.offsets(&self.model.exprs, it).count()).sum();
            self.spend(((1 + landings) * mailbox.variables.len()) as u64, || origin.clone())?;
            self.forbid_overflow(id, &occupancy, &arrivals);
            let slots =
                (0..mailbox.slots.len()).map(|position| self.next_slot(&mailbox, position, &occupancy, &arrivals));
            let assignments = slots.flatten().collect();
            let when = self.model.exprs.or(arrivals.iter().map(|arrival| arrival.arrives).chain([mailbox.receives]));
            let rules = index_vec![Rule { when, assignments, chance: None, origin: origin.clone() }];
            self.model.updates.push(Update { owner: ENVIRONMENT, rules });
            self.model.mailboxes[id].sendings = arrivals.into_iter().map(|arrival| arrival.sending).collect();
            self.check_size(&origin)?;
        }
        Ok(())
    }

    /// The sender's outcomes exclude each other. Reactions come after them, and can join any.
    fn arrivals(&mut self, mailbox: &Mailbox, letters: Vec<(ExprId, Letter)>) -> Vec<Arrival> {
        let exprs = &mut self.model.exprs;
        let is_listening = exprs.not(self.model.agents[mailbox.receiver].finished);
        let (mut arrivals, mut ahead, mut last_outcome) = (Vec::<Arrival>::new(), ZERO, None);
        let add = |exprs: &mut Exprs, left, right| {
            exprs.arithmetic(Arithmetic::Add, left, right).expect("a count of messages is small")
        };
        for (fires, Letter { source, sending, .. }) in letters {
            match (std::mem::replace(&mut last_outcome, source.outcome), source.outcome) {
                (last, Some(_)) if last != source.outcome => ahead = ZERO,
                (Some(_), None) => {
                    let sent = arrivals.iter().map(|arrival| arrival.sending.when).collect();
                    ahead = fold_balanced(sent, |left, right| add(exprs, left, right)).unwrap_or(ZERO);
                }
                _ => {}
            }
            let when = exprs.and([fires, sending.when]);
            let behind = add(exprs, ahead, if source.outcome.is_some() { sending.when } else { when });
            arrivals.push(Arrival {
                sending: Sending { when, ..sending },
                arrives: exprs.and([when, is_listening]),
                ahead,
            });
            ahead = behind;
        }
        arrivals
    }

    fn occupancy(&mut self, mailbox: &Mailbox, letters: &[(ExprId, Letter)]) -> Occupancy {
        let can_meet = self.model.timing == Timing::Synchronous
            || mailbox.sender == mailbox.receiver
            || letters.iter().any(|(_, letter)| letter.source.outcome.is_none());
        let makes_room = if can_meet { mailbox.receives } else { ExprId::FALSE };
        let is_used = |slot: &MailSlot| {
            let kind = self.model.read(slot.kind);
            let is_empty = self.model.exprs.equal(kind, ZERO);
            self.model.exprs.not(is_empty)
        };
        let before: Vec<ExprId> = mailbox.slots.iter().map(is_used).chain([ExprId::FALSE]).collect();
        let exprs = &mut self.model.exprs;
        let stays = exprs.not(makes_room);
        let after = before.windows(2).map(|pair| {
            let kept = exprs.and([stays, pair[0]]);
            let moved_up = exprs.and([makes_room, pair[1]]);
            exprs.or([kept, moved_up])
        });
        Occupancy(after.collect())
    }

    fn forbid_overflow(&mut self, id: MailboxId, occupancy: &Occupancy, arrivals: &[Arrival]) {
        let (Mailbox { sender, receiver, .. }, capacity) = (&self.model.mailboxes[id], occupancy.0.len());
        let (sender, receiver) = (&self.model.agents[*sender], &self.model.agents[*receiver]);
        let message = format!(
            "the mailbox from {} to {} is full; raise the mailbox capacity of {}, which is {capacity}",
            sender.name, receiver.name, receiver.template
        );
        for arrival in arrivals {
            let when = occupancy.lands(&mut self.model.exprs, arrival, capacity);
            self.model.faults.push(Fault { when, message: message.clone(), origin: arrival.sending.origin.clone() });
        }
    }

    fn next_slot(
        &mut self,
        mailbox: &Mailbox,
        position: usize,
        occupancy: &Occupancy,
        arrivals: &[Arrival],
    ) -> Vec<(VarId, ExprId)> {
        let slot = &mailbox.slots[position];
        // For each variable, the conditions under which it gets each value.
        let mut written: BTreeMap<VarId, BTreeMap<ExprId, Vec<ExprId>>> = BTreeMap::new();
        for arrival @ Arrival { sending, .. } in arrivals {
            let lands = occupancy.lands(&mut self.model.exprs, arrival, position);
            let kind = (slot.kind, self.model.exprs.constant(sending.kind as i64));
            let fields = slot.fields[sending.kind].iter().copied().zip(sending.fields.iter().copied());
            for (variable, value) in fields.chain([kind]).filter(|_| lands != ExprId::FALSE) {
                written.entry(variable).or_default().entry(value).or_default().push(lands);
            }
        }
        let (size, is_last) = (mailbox.variables.len() / mailbox.slots.len(), position + 1 == mailbox.slots.len());
        let next = |variable: VarId| {
            let (old, lowest) = (self.model.read(variable), self.model.variables[variable].domain.bounds().low);
            let behind = if is_last { self.model.exprs.constant(lowest) } else { self.model.read(variable + size) };
            let exprs = &mut self.model.exprs;
            let kept = exprs.if_else(mailbox.receives, behind, old);
            let cases = written.remove(&variable).into_iter().flatten().map(|(value, when)| (exprs.or(when), value));
            let arrived = fold_balanced(cases.collect(), |left: (ExprId, ExprId), right| {
                (exprs.or([left.0, right.0]), exprs.if_else(left.0, left.1, right.1))
            });
            (variable, arrived.map_or(kept, |(lands, value)| exprs.if_else(lands, value, kept)))
        };
        (0..size).map(|offset| slot.kind + offset).map(next).collect()
    }
}

impl Occupancy {
    /// How many messages can be ahead of one, up to the first that cannot fit.
    fn offsets(&self, exprs: &Exprs, arrival: &Arrival) -> std::ops::RangeInclusive<usize> {
        let bounds = exprs.bounds(arrival.ahead);
        bounds.low as usize..=(bounds.high as usize).min(self.0.len())
    }

    /// The condition that a message lands in a slot, or at the capacity, that it finds no room. A round
    /// that overflows has no successor, so the last slot need not test that it is free.
    fn lands(&self, exprs: &mut Exprs, arrival: &Arrival, position: usize) -> ExprId {
        let cases = self.offsets(exprs, arrival).filter(|ahead| *ahead <= position).map(|ahead| {
            let length = position - ahead;
            let is_long_enough = length.checked_sub(1).map_or(ExprId::TRUE, |last| self.0[last]);
            let is_free = if position + 1 < self.0.len() { exprs.not(self.0[length]) } else { ExprId::TRUE };
            let is_so_far_back = exprs.equal_to(arrival.ahead, ahead as i64);
            exprs.and([is_so_far_back, is_long_enough, is_free])
        });
        let cases: Vec<ExprId> = cases.collect();
        let is_placed = exprs.or(cases);
        exprs.and([arrival.arrives, is_placed])
    }
}
