//! Random protocols with nested sub-networks, against an interpreter that has plain queues and a stack.

use std::collections::BTreeMap;

use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

const AGENTS: [&str; 3] = ["Environment", "R[1]", "R[2]"];
/// A robot's drawing and `Outer` run the next network in this state.
const CALL: usize = 1;
const FINAL: usize = 2;

/// `ping`, or `val` with its field.
type Message = Option<i64>;

#[derive(Clone, Copy, PartialEq)]
enum Guard {
    Always,
    Ping(usize),
    Any(usize),
    /// `val` with the agent's own value, from a robot of its choice.
    OwnValue,
    HasFewerThanTwo(usize),
}

#[derive(Clone, Copy)]
enum Recipient {
    One(usize),
    Robots,
    All,
    Computed,
}

#[derive(Clone, Copy)]
enum Change {
    Keep,
    Flip,
    Read(usize),
}

struct Ending {
    only_if: Option<i64>,
    to: usize,
    change: Change,
    /// Whether each has a field, and whom it is for.
    sends: Vec<(bool, Recipient)>,
}

struct Arrow {
    from: usize,
    guard: Guard,
    endings: Vec<Ending>,
}

struct Protocol {
    is_interleaved: bool,
    capacity: usize,
    /// The environment's, then a robot's, `Outer` and `Inner`.
    drawings: [Vec<Arrow>; 4],
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct World {
    stacks: [Vec<usize>; 3],
    values: [i64; 3],
    /// By receiver and sender. None is empty.
    queues: BTreeMap<(usize, usize), Vec<Message>>,
}

/// The depth and the position of an arrow, the mailbox that its guard takes from, and the ending that applies.
type Deed<'p> = (usize, usize, Option<usize>, Option<&'p Ending>);

fn random_arrow(chance: &mut ChaCha8Rng, from: usize, to: usize) -> Arrow {
    let [a, b, c] = [(); 3].map(|()| chance.random_range(0..3));
    let guards =
        [Guard::Always, Guard::Always, Guard::Ping(a), Guard::Any(a), Guard::OwnValue, Guard::HasFewerThanTwo(a)];
    let recipients = [Recipient::One(b), Recipient::One(a), Recipient::Robots, Recipient::All, Recipient::Computed];
    let endings = (0..chance.random_range(1..=2)).map(|number| Ending {
        only_if: chance.random_bool(0.2).then(|| chance.random_range(0..=1)),
        to: if number == 0 { to } else { from },
        change: *[Change::Keep, Change::Flip, Change::Read(b), Change::Read(c)].choose(chance).unwrap(),
        sends: Vec::from_iter(
            (0..chance.random_range(0..=2)).map(|_| (chance.random(), *recipients.choose(chance).unwrap())),
        ),
    });
    let endings = endings.collect();
    Arrow { from, guard: *guards.choose(chance).unwrap(), endings }
}

impl Protocol {
    fn random(chance: &mut ChaCha8Rng) -> Self {
        let ends = [(0, CALL), (CALL, FINAL), (0, CALL), (CALL, 0), (CALL, CALL)];
        let drawings = [(); 4].map(|()| Vec::from(ends.map(|(from, to)| random_arrow(chance, from, to))));
        Self { is_interleaved: chance.random(), capacity: chance.random_range(1..=4), drawings }
    }

    fn lines(&self) -> String {
        let mut lines =
            format!("{}\nmessage ping\nmessage val | v: 0..1\n", if self.is_interleaved { "interleaved" } else { "" });
        let post = format!("knows R\nknows Environment\nmailbox {}", self.capacity);
        let heads = [
            format!("var y | 0..1\non R[i].a1_0 || send val(y) to i\n{post}"),
            format!("template R 2\nvar x | 0..1\n{post}"),
            "network Outer".to_owned(),
            "network Inner".to_owned(),
        ];
        for (at, (head, runs)) in heads.iter().zip(["", "runs s1 Outer", "runs s1 Inner", ""]).enumerate() {
            let arrows = self.drawings[at].iter().enumerate();
            let arrows =
                arrows.map(|(number, arrow)| arrow.line(&format!("a{at}_{number}"), if at == 0 { "y" } else { "x" }));
            lines += &format!("{head}\n{}final s2\n{runs}\n", String::from_iter(arrows));
        }
        lines
    }

    fn deeds(&self, world: &World, agent: usize) -> Vec<Deed<'_>> {
        let (stack, value) = (&world.stacks[agent], world.values[agent]);
        let Some(depth) = (stack.len() - 1).checked_sub(usize::from(stack.last() == Some(&FINAL))) else {
            return vec![];
        };
        let (drawing, mut deeds) = (&self.drawings[agent.min(1) + depth], Vec::new());
        for (number, arrow) in drawing.iter().enumerate().filter(|(_, arrow)| arrow.from == stack[depth]) {
            let oldest = |sender| world.queue(agent, sender).first().copied();
            let takings = match arrow.guard {
                Guard::Always => vec![None],
                Guard::Ping(sender) => Vec::from_iter((oldest(sender) == Some(None)).then_some(Some(sender))),
                Guard::Any(sender) => Vec::from_iter(oldest(sender).map(|_| Some(sender))),
                Guard::OwnValue => (1..=2).filter(|sender| oldest(*sender) == Some(Some(value))).map(Some).collect(),
                Guard::HasFewerThanTwo(sender) => {
                    Vec::from_iter((world.queue(agent, sender).len() < 2).then_some(None))
                }
            };
            let endings = arrow.endings.iter().filter(|ending| ending.only_if.is_none_or(|wanted| wanted == value));
            let mut endings = Vec::from_iter(endings.map(Some));
            endings.resize(endings.len().max(1), None);
            deeds.extend(
                takings.into_iter().flat_map(|taken| endings.iter().map(move |end| (depth, number, taken, *end))),
            );
        }
        deeds
    }

    /// `None` stands for a fault.
    fn successors(&self, world: &World) -> BTreeSet<Option<World>> {
        let mut rounds = vec![Vec::new()];
        for agent in 0..3 {
            let deeds = Vec::from_iter(self.deeds(world, agent).into_iter().map(|deed| vec![(agent, deed)]));
            if self.is_interleaved {
                rounds.extend(deeds);
            } else if !deeds.is_empty() {
                rounds = rounds.iter().flat_map(|round| deeds.iter().map(|deed| [&round[..], deed].concat())).collect();
            }
        }
        let is_anybody_able = rounds.len() > 1;
        rounds.retain(|round| !round.is_empty() || !is_anybody_able);
        rounds.iter().map(|round| self.after(world, round)).collect()
    }

    fn after(&self, world: &World, round: &[(usize, Deed)]) -> Option<World> {
        let (mut next, mut taken, mut sent, mut answers) = (world.clone(), Vec::new(), Vec::new(), Vec::new());
        for &(agent, (depth, number, taking, ending)) in round {
            answers.extend((agent > 0 && (depth, number) == (0, 0)).then_some((agent, 0, Some(world.values[0]))));
            let (Some(ending), value) = (ending, world.values[agent]) else { continue };
            taken.extend(taking.map(|sender| (agent, sender)));
            match ending.change {
                Change::Flip => next.values[agent] = 1 - value,
                Change::Read(sender) if let [Some(field), ..] = world.queue(agent, sender) => {
                    next.values[agent] = *field;
                    taken.push((agent, sender));
                }
                Change::Keep | Change::Read(_) => {}
            }
            for (has_field, recipient) in &ending.sends {
                let is_meant = |other: &usize| match recipient {
                    Recipient::One(one) => other == one,
                    Recipient::Robots => *other > 0 && *other != agent,
                    Recipient::All => *other != agent,
                    Recipient::Computed => *other as i64 == value + 1,
                };
                sent.extend((0..3).filter(is_meant).map(|receiver| (receiver, agent, has_field.then_some(value))));
            }
            next.stacks[agent].truncate(depth);
            next.stacks[agent].push(ending.to);
            next.stacks[agent].extend((agent > 0 && depth < 2 && ending.to == CALL).then_some(0));
        }
        (BTreeSet::from_iter(&taken).len() == taken.len()).then_some(())?;
        taken.iter().for_each(|pair| _ = next.queues.get_mut(pair).unwrap().remove(0));
        for (receiver, sender, message) in sent.into_iter().chain(answers).filter(|it| world.stacks[it.0] != [FINAL]) {
            next.queues.entry((receiver, sender)).or_default().push(message);
        }
        next.queues.retain(|_, queue| !queue.is_empty());
        next.queues.values().all(|queue| queue.len() <= self.capacity).then_some(next)
    }
}

impl Arrow {
    fn line(&self, action: &str, own: &str) -> String {
        let guard = match self.guard {
            Guard::Always => String::new(),
            Guard::Ping(sender) => format!("receive ping from {}", AGENTS[sender]),
            Guard::Any(sender) => format!("receive any from {}", AGENTS[sender]),
            Guard::OwnValue => format!("receive val({own}) from R[b]"),
            Guard::HasFewerThanTwo(sender) => format!("size(inbox({})) < 2", AGENTS[sender]),
        };
        let endings = self.endings.iter().map(|ending| {
            let change = match ending.change {
                Change::Keep => String::new(),
                Change::Flip => format!("{own} := 1 - {own}"),
                Change::Read(sender) => format!("if receive val(w) from {} then {own} := w", AGENTS[sender]),
            };
            let sends = ending.sends.iter().map(|(has_field, recipient)| {
                let message = if *has_field { format!("val({own})") } else { "ping".to_owned() };
                match recipient {
                    Recipient::One(one) => format!("; send {message} to {}", AGENTS[*one]),
                    Recipient::Robots => format!("; send {message} to R"),
                    Recipient::All => format!("; send {message} to all"),
                    Recipient::Computed => format!("; send {message} to R[{own} + 1]"),
                }
            });
            let condition = ending.only_if.map_or(String::new(), |value| format!("{own} == {value}"));
            format!("| s{} | {condition} | {change}{}", ending.to, String::from_iter(sends))
        });
        format!("s{} > {action} || {guard} {}\n", self.from, String::from_iter(endings))
    }
}

impl World {
    fn queue(&self, receiver: usize, sender: usize) -> &[Message] {
        self.queues.get(&(receiver, sender)).map_or(&[], Vec::as_slice)
    }

    /// Reads the state by the names that a user sees.
    fn of(model: &Model, state: &State) -> Self {
        let named = model.variables.indices().map(|id| (model.variable_name(id), model.value_name(id, state[id])));
        let named: BTreeMap<String, String> = named.collect();
        let read = |agent: usize, name: &str| named.get(&format!("{}.{name}", AGENTS[agent])).map(String::as_str);
        let number = |text: &str| text.trim_start_matches('s').parse::<usize>().unwrap();
        let stacks = [0, 1, 2].map(|agent| {
            let all = ["state", "s1.state", "s1.s1.state"].into_iter().filter_map(|name| read(agent, name).map(number));
            let mut stack = Vec::from_iter(all);
            let depth = stack.iter().position(|state| *state != CALL).map_or(stack.len(), |top| top + 1);
            assert!(
                stack.split_off(depth).iter().all(|idle| *idle == 0),
                "a network that does not run is at its start"
            );
            stack
        });
        let values = [(0, "y"), (1, "x"), (2, "x")].map(|(agent, name)| number(read(agent, name).unwrap()) as i64);
        let queue = |(receiver, sender): (usize, usize)| {
            let slots = ["", "[2]", "[3]", "[4]"].map(|position| format!("inbox({}){position}", AGENTS[sender]));
            let filled = slots.iter().filter(|slot| read(receiver, slot).is_some_and(|kind| kind != "empty"));
            let message = |slot: &String| {
                let field = read(receiver, &format!("{slot}.val.v")).filter(|_| read(receiver, slot) == Some("val"));
                field.map(|field| number(field) as i64)
            };
            ((receiver, sender), Vec::from_iter(filled.map(message)))
        };
        let queues = (0..9).map(|pair| queue((pair / 3, pair % 3))).filter(|(_, queue)| !queue.is_empty());
        Self { stacks, values, queues: queues.collect() }
    }
}

#[test]
fn every_round_of_a_random_protocol_is_the_interpreters() {
    let (mut faults, mut deepest, mut longest) = (0, 0, 0);
    for seed in 0..40 {
        let chance = &mut ChaCha8Rng::seed_from_u64(seed);
        let protocol = Protocol::random(chance);
        let model = model_of(&protocol.lines());
        let mut starts = InitialStates::new(&model);
        let mut visited = Vec::from_iter(std::iter::repeat_with(|| starts.advance(|| false)).flatten().take(1));
        for _ in 0..25 {
            let state = visited.iter().rev().take(4).choose(chance).unwrap().clone();
            let next = Vec::from_iter(rounds(&model, &state).iter().map(|round| model.successor(&state, round).ok()));
            let found = BTreeSet::from_iter(next.iter().map(|next| Some(World::of(&model, next.as_ref()?))));
            let world = World::of(&model, &state);
            assert_eq!(found, protocol.successors(&world), "seed {seed}, from {world:?} in\n{}", protocol.lines());
            faults += usize::from(found.contains(&None));
            deepest = deepest.max(world.stacks[1].len());
            longest = world.queues.values().map(Vec::len).fold(longest, usize::max);
            visited.extend(next.into_iter().flatten().choose(chance));
        }
    }
    assert!(faults > 50 && (deepest, longest) == (3, 4), "{faults} faults, depth {deepest}, length {longest}");
}
