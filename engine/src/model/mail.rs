//! Mailboxes, and the messages that a round moves.
//!
//! A mailbox's slots are ordinary variables of its receiver, and an ordinary update fills and empties
//! them. Nothing here adds to the meaning of a model: it says how to read those variables as messages.

use std::ops::Range;

use index_vec::{IndexVec, define_index_type};

use super::{AgentId, ExprId, Model, State, VarId};
use crate::diagnostic::Place;
use crate::step::Round;

define_index_type! { pub struct MailboxId = u32; }

/// The mailboxes, in the order of their receivers and then their senders, which is also that of their
/// variables.
pub type Mailboxes = IndexVec<MailboxId, Mailbox>;

/// The queue from one agent to another.
#[derive(Clone, Debug)]
pub struct Mailbox {
    pub sender: AgentId,
    pub receiver: AgentId,
    /// Oldest first, one for each message that there is room for.
    pub slots: Vec<MailSlot>,
    /// The positions of all the slots' variables.
    pub variables: Range<usize>,
    /// Those that happen in one round are queued in this order.
    pub sendings: Vec<Sending>,
    /// Holds in a round that takes the oldest message out.
    pub receives: ExprId,
}

#[derive(Clone, Debug)]
pub struct MailSlot {
    /// 0 for an empty slot. The other values are named after the messages.
    pub kind: VarId,
    /// The fields of each value of `kind`. Those of the other values hold their lowest value.
    pub fields: Vec<Vec<VarId>>,
}

#[derive(Clone, Debug)]
pub struct Sending {
    /// May read the picks and the fired rules. It holds whether or not the receiver is final.
    pub when: ExprId,
    /// A value of [`MailSlot::kind`].
    pub kind: usize,
    pub fields: Vec<ExprId>,
    pub origin: Place,
}

/// What a round does with one message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Traffic {
    pub mailbox: MailboxId,
    pub sender: AgentId,
    pub receiver: AgentId,
    pub fate: Fate,
    /// Such as `bid(2)`.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    /// Taken from the front of the mailbox.
    Received,
    /// Put at the back of the mailbox.
    Sent,
    /// Sent to an agent in a final state, so it never enters the mailbox.
    Discarded,
}

impl Model {
    /// The mailbox of which a variable is a part.
    pub fn mailbox_of(&self, variable: VarId) -> Option<MailboxId> {
        let at = self.mailboxes.raw.partition_point(|mailbox| mailbox.variables.end <= variable.index());
        self.mailboxes.raw.get(at)?.variables.contains(&variable.index()).then(|| MailboxId::new(at))
    }

    /// An agent's incoming mailboxes.
    pub fn inboxes(&self, agent: AgentId) -> impl ExactSizeIterator<Item = MailboxId> + use<> {
        let before = |agent: AgentId| self.mailboxes.raw.partition_point(|mailbox| mailbox.receiver < agent);
        (before(agent)..before(agent + 1)).map(MailboxId::new)
    }

    /// For each variable, the agent that it is best kept beside. That is its owner, but a mailbox of an agent
    /// with many goes with its sender, whose state says far more about what it holds.
    pub fn neighbours(&self) -> IndexVec<VarId, AgentId> {
        let mut neighbours: IndexVec<VarId, AgentId> = self.variables.iter().map(|variable| variable.owner).collect();
        let load = |agent| self.inboxes(agent).len();
        for mailbox in self.mailboxes.iter().filter(|mailbox| load(mailbox.receiver) > load(mailbox.sender).max(1)) {
            neighbours.raw[mailbox.variables.clone()].fill(mailbox.sender);
        }
        neighbours
    }

    /// Such as `Auctioneer.inbox(Bidder[2])`, which is also how a formula names it.
    pub fn mailbox_name(&self, mailbox: MailboxId) -> String {
        self.variable_name(self.mailboxes[mailbox].slots[0].kind)
    }

    /// The messages in a mailbox, oldest first, such as `bid(2)`.
    pub fn mailbox_contents(&self, mailbox: MailboxId, state: &State) -> Vec<String> {
        self.mailboxes[mailbox].slots.iter().map_while(|slot| self.held_in(slot, state)).collect()
    }

    /// What a round from a state does with messages: first all that it receives, then all that it
    /// sends. In a round that meets a fault, these are what it attempts.
    pub fn traffic(&self, state: &State, round: &Round) -> Vec<Traffic> {
        let value = |expr: ExprId| self.value_in_round(expr, state, round);
        let (mut received, mut sent) = (Vec::new(), Vec::new());
        for (id, mailbox) in self.mailboxes.iter_enumerated() {
            let (sender, receiver, first) = (mailbox.sender, mailbox.receiver, &mailbox.slots[0]);
            let traffic = |fate, text| Traffic { mailbox: id, sender, receiver, fate, text };
            if round.picks.get(receiver).is_some_and(Option::is_some) && value(mailbox.receives) != 0 {
                received.extend(self.held_in(first, state).map(|text| traffic(Fate::Received, text)));
            }
            for sending in mailbox.sendings.iter().filter(|sending| value(sending.when) != 0) {
                let fate = if self.holds(self.agents[receiver].finished, state) { Fate::Discarded } else { Fate::Sent };
                let values = sending.fields.iter().map(|field| value(*field));
                sent.push(traffic(fate, self.message_text(first, sending.kind, values)));
            }
        }
        [received, sent].concat()
    }

    /// Such as `Bidder[1] sends bid(2) to Auctioneer`.
    pub fn describe_traffic(&self, Traffic { sender, receiver, fate, text, .. }: &Traffic) -> String {
        let (sender, receiver) = (&self.agents[*sender].name, &self.agents[*receiver].name);
        match fate {
            Fate::Received => format!("{receiver} receives {text} from {sender}"),
            Fate::Sent => format!("{sender} sends {text} to {receiver}"),
            Fate::Discarded => format!("{sender} sends {text} to {receiver}, which is final, so it is discarded"),
        }
    }

    fn held_in(&self, slot: &MailSlot, state: &State) -> Option<String> {
        let kind = state[slot.kind] as usize;
        (kind != 0).then(|| self.message_text(slot, kind, slot.fields[kind].iter().map(|field| state[*field])))
    }

    fn message_text(&self, slot: &MailSlot, kind: usize, values: impl Iterator<Item = i64>) -> String {
        let spell = |(field, value): (&VarId, i64)| match self.variables[*field].domain.bounds().contains(value) {
            true => self.value_name(*field, value),
            false => value.to_string(),
        };
        let name = self.value_name(slot.kind, kind as i64);
        let values: Vec<String> = slot.fields[kind].iter().zip(values).map(spell).collect();
        if values.is_empty() { name } else { format!("{name}({})", values.join(", ")) }
    }
}
