//! What a protocol does, worked out with plain queues. It shares nothing with the engine.

use std::collections::{BTreeSet, VecDeque};

use cellwright_engine::project::Timing;

use super::graph::product;
use crate::random::protocol::{AGENTS, Effect, MESSAGES, PEERS, Party, Protocol, Role, Test, Value};

/// Which message it is, and its fields.
type Message = (usize, Vec<i64>);

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct World {
    pub states: [usize; 4],
    pub values: [i64; 4],
    /// By receiver, then by sender.
    pub queues: [[VecDeque<Message>; 4]; 4],
}

/// A round: the actions other than `wait`, what happens to messages, and where it leads.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Happening {
    pub actions: Vec<String>,
    /// The receiver, the sender, what happens and the message, in order for each mailbox.
    pub traffic: Vec<(usize, usize, &'static str, String)>,
    pub next: World,
}

/// What one agent does in a round.
#[derive(Clone, Default)]
struct Deed {
    agent: usize,
    action: Option<String>,
    chosen: usize,
    bound: i64,
    to: Option<usize>,
    value: Option<i64>,
    /// The senders whose messages it takes.
    taken: Vec<usize>,
    sent: Vec<(usize, Message)>,
}

pub fn text((message, fields): &Message) -> String {
    let fields = Vec::from_iter(fields.iter().map(i64::to_string)).join(", ");
    if fields.is_empty() { MESSAGES[*message].to_owned() } else { format!("{}({fields})", MESSAGES[*message]) }
}

fn role(protocol: &Protocol, agent: usize) -> &Role {
    &protocol.roles[agent.min(2)]
}

impl World {
    /// Each round, with `None` for those that meet a fault.
    pub fn rounds(&self, protocol: &Protocol) -> BTreeSet<Option<Happening>> {
        let mut rounds = match protocol.timing {
            Timing::Synchronous => product((0..4).map(|agent| match self.deeds(protocol, agent) {
                deeds if deeds.is_empty() => vec![Deed { agent, ..Deed::default() }],
                deeds => deeds,
            })),
            Timing::Interleaved => {
                (0..4).flat_map(|agent| self.deeds(protocol, agent)).map(|deed| vec![deed]).collect()
            }
        };
        rounds.extend(rounds.is_empty().then(Vec::new));
        rounds.into_iter().map(|deeds| self.after(protocol, deeds)).collect()
    }

    fn is_final(&self, protocol: &Protocol, agent: usize) -> bool {
        self.states[agent] == 2 && role(protocol, agent).ends
    }

    fn deeds(&self, protocol: &Protocol, agent: usize) -> Vec<Deed> {
        let mut deeds = Vec::new();
        for (number, arrow) in role(protocol, agent).arrows.iter().enumerate() {
            let is_open = matches!(arrow.guard.first(), Some(Test::Receive(_, _, Party::Chosen)));
            for chosen in PEERS.into_iter().take(if is_open { 2 } else { 1 }) {
                let argument = if is_open { format!("({})", AGENTS[chosen]) } else { String::new() };
                let action = Some(format!("{}.t{number}{argument}", AGENTS[agent]));
                let idle = Deed { agent, action, chosen, ..Deed::default() };
                let mut guarded = idle.clone();
                if arrow.from != self.states[agent] || !arrow.guard.iter().all(|test| self.passes(*test, &mut guarded))
                {
                    continue;
                }
                let before = deeds.len();
                for outcome in &arrow.outcomes {
                    let mut deed = Deed { to: Some(outcome.to), ..guarded.clone() };
                    if outcome.condition.is_none_or(|test| self.passes(test, &mut deed)) {
                        outcome.effects.iter().for_each(|effect| self.carry_out(effect, &mut deed));
                        deeds.push(deed);
                    }
                }
                deeds.extend((deeds.len() == before).then_some(idle));
            }
        }
        deeds
    }

    fn agents(&self, party: Party, deed: &Deed) -> Vec<usize> {
        match party {
            Party::Agent(agent) => vec![agent],
            Party::Myself => vec![deed.agent],
            Party::Computed => vec![PEERS[self.values[deed.agent] as usize]],
            Party::Chosen => vec![deed.chosen],
            Party::Peers => PEERS.to_vec(),
            Party::All => (0..4).collect(),
        }
    }

    fn value(&self, value: Value, deed: &Deed) -> i64 {
        match value {
            Value::Number(number) => number,
            Value::Own => self.values[deed.agent],
            Value::Bound => deed.bound,
        }
    }

    fn passes(&self, test: Test, deed: &mut Deed) -> bool {
        let queues = &self.queues[deed.agent];
        let oldest = |sender: usize, wanted: Option<usize>| {
            queues[sender].front().filter(|(message, _)| wanted.is_none_or(|wanted| wanted == *message))
        };
        match test {
            Test::Is(number) => self.values[deed.agent] == number,
            Test::SizeBelow(limit, party) => queues[self.agents(party, deed)[0]].len() < limit,
            Test::Has(is_so, message, party) => {
                self.agents(party, deed).into_iter().any(|sender| oldest(sender, message).is_some()) == is_so
            }
            Test::Receive(message, pattern, party) => self.agents(party, deed).into_iter().all(|sender| {
                let Some((_, fields)) = oldest(sender, message) else { return false };
                if pattern == Some(Value::Bound) {
                    deed.bound = fields[fields.len() - 1];
                }
                let fits = pattern.is_none_or(|pattern| fields.last() == Some(&self.value(pattern, deed)));
                deed.taken.extend(fits.then_some(sender));
                fits
            }),
        }
    }

    fn carry_out(&self, effect: &Effect, deed: &mut Deed) {
        match effect {
            Effect::Set(value) => deed.value = Some(self.value(*value, deed)),
            Effect::If(test, effect) if self.passes(*test, deed) => self.carry_out(effect, deed),
            Effect::If(..) => {}
            Effect::Send(message, value, party) => {
                let fields = [self.values[deed.agent], self.value(*value, deed)][2 - message..].to_vec();
                let mut receivers = self.agents(*party, deed);
                receivers.retain(|receiver| *receiver != deed.agent || !matches!(party, Party::All | Party::Peers));
                deed.sent.extend(receivers.into_iter().map(|receiver| (receiver, (*message, fields.clone()))));
            }
        }
    }

    fn after(&self, protocol: &Protocol, mut deeds: Vec<Deed>) -> Option<Happening> {
        let actions: Vec<String> = deeds.iter().filter_map(|deed| deed.action.clone()).collect();
        for chosen in PEERS.into_iter().filter(|peer| actions.contains(&format!("{}.t0", AGENTS[*peer]))) {
            let mut reaction = Deed { chosen, ..Deed::default() };
            protocol.reaction.iter().for_each(|effect| self.carry_out(effect, &mut reaction));
            deeds.push(reaction);
        }
        let (mut next, mut traffic) = (self.clone(), Vec::new());
        for &Deed { agent, to, value, ref taken, .. } in &deeds {
            next.states[agent] = to.unwrap_or(next.states[agent]);
            next.values[agent] = value.unwrap_or(next.values[agent]);
            if BTreeSet::from_iter(taken).len() < taken.len() {
                return None;
            }
            for sender in taken {
                traffic.push((agent, *sender, "Received", text(&next.queues[agent][*sender].pop_front().unwrap())));
            }
        }
        for (sender, (receiver, message)) in deeds.iter().flat_map(|deed| deed.sent.iter().map(|it| (deed.agent, it))) {
            let (queue, is_final) = (&mut next.queues[*receiver][sender], self.is_final(protocol, *receiver));
            traffic.push((*receiver, sender, if is_final { "Discarded" } else { "Sent" }, text(message)));
            queue.extend((!is_final).then(|| message.clone()));
            if queue.len() > role(protocol, *receiver).capacity {
                return None;
            }
        }
        traffic.sort_by_key(|(receiver, sender, ..)| (*receiver, *sender));
        Some(Happening { actions, traffic, next })
    }
}
