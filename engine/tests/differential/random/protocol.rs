//! Random protocols, as data that both a project and the plain queues are made from.
//!
//! The agents are numbered: the environment `Post` is 0, `Hub` is 1, and `Peer[1]` and `Peer[2]` are 2 and 3.
//! Each has three states and a variable from 0 to 1.

use cellwright_engine::project::{
    self, Definition, Machine, Project, Property, Reaction, State, Timing, Transition, Variable,
};

use super::formulas::Vocabulary;
use super::{Dice, Logics};

pub const AGENTS: [&str; 4] = ["Post", "Hub", "Peer[1]", "Peer[2]"];
pub const PEERS: [usize; 2] = [2, 3];
/// The n-th message has n fields.
pub const MESSAGES: [&str; 3] = ["ping", "one", "two"];
const ROLES: [&str; 3] = ["Post", "Hub", "Peer"];
const VARIABLES: [&str; 3] = ["p", "h", "x"];

pub struct Protocol {
    pub timing: Timing,
    pub roles: [Role; 3],
    /// What the environment does once for each peer that takes its first transition.
    pub reaction: Vec<Effect>,
}

pub struct Role {
    pub capacity: usize,
    pub ends: bool,
    pub arrows: Vec<Arrow>,
}

pub struct Arrow {
    pub from: usize,
    pub guard: Vec<Test>,
    pub outcomes: Vec<Outcome>,
}

pub struct Outcome {
    pub to: usize,
    pub condition: Option<Test>,
    pub effects: Vec<Effect>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Party {
    Agent(usize),
    Myself,
    /// The peer that the agent's variable picks.
    Computed,
    /// The peer that the guard leaves open, or that a reaction is to.
    Chosen,
    /// All peers. A `receive` takes from each, and a `send` leaves out the sender.
    Peers,
    All,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Value {
    Number(i64),
    Own,
    /// The field that the guard binds.
    Bound,
}

#[derive(Clone, Copy)]
pub enum Test {
    /// Any message if none is given. The value is a pattern for the last field.
    Receive(Option<usize>, Option<Value>, Party),
    Has(bool, Option<usize>, Party),
    SizeBelow(usize, Party),
    Is(i64),
}

pub enum Effect {
    /// The last field gets the value, and an earlier one the sender's variable.
    Send(usize, Value, Party),
    Set(Value),
    If(Test, Box<Effect>),
}

/// What a text can name.
#[derive(Clone, Copy, Default)]
struct Names {
    role: usize,
    /// Keeps to a few messages and routes.
    is_tame: bool,
    chosen: bool,
    bound: bool,
}

impl Protocol {
    /// A tame one seldom overflows, and so has verdicts to compare.
    pub fn random(dice: &mut Dice, is_tame: bool) -> Self {
        let timing = if dice.one_in(2) { Timing::Interleaved } else { Timing::Synchronous };
        let roles = [0, 1, 2].map(|role| {
            let count = if role == 0 { dice.below(if is_tame { 1 } else { 3 }) } else { 3 + dice.below(2) };
            let arrows = (0..count).map(|number| arrow(dice, role, number, is_tame)).collect();
            Role { capacity: if is_tame { 2 } else { 1 + dice.below(4) }, ends: dice.one_in(2), arrows }
        });
        let names = Names { chosen: true, is_tame, ..Names::default() };
        Self { timing, roles, reaction: Vec::from_iter((!is_tame && dice.one_in(3)).then(|| send(dice, names))) }
    }

    pub fn project(&self) -> Project {
        let fields = ["", "v: 0..1", "u: 0..1, v: 0..1"];
        let messages =
            MESSAGES.iter().zip(fields).map(|(name, text)| Definition { name: (*name).into(), text: text.into() });
        let [mut environment, hub, peer] = [0, 1, 2].map(|role| self.machine(role));
        let effects = effects_text(&self.reaction, 0);
        environment.reactions.push(Reaction { on: "Peer[b].t0".into(), effects, ..Reaction::default() });
        let templates = vec![hub, Machine { count: "2".into(), ..peer }];
        Project { timing: self.timing, messages: messages.collect(), environment, templates, ..Project::default() }
    }

    pub fn with_properties(&self, dice: &mut Dice, logics: Logics) -> Project {
        let agents = Vec::from_iter(AGENTS[1..].iter().map(|agent| (*agent).to_owned()));
        let facts = [".s1", ".s2", " has any", " has one(1)", " has ping from Peer[2]", ".inbox(Hub) == empty"];
        let atoms = agents.iter().flat_map(|agent| facts.map(|fact| format!("{agent}{fact}"))).collect();
        let vocabulary = Vocabulary { logics, atoms, agents, groups: vec!["Peer".into()], is_project: true };
        let properties = (0..if logics == Logics::Settings { 1 } else { 4 }).map(|number| Property {
            name: format!("f{number}"),
            formula: match logics {
                Logics::Settings => {
                    format!("AG !{}", dice.condition(&["Hub.s2", "Peer[1].s2", "(Peer[1] has any)", "(Hub has any)"]))
                }
                _ => vocabulary.property(dice),
            },
            ..Property::default()
        });
        let mut project =
            Project { properties: properties.collect(), unfair_scheduler: dice.one_in(2), ..self.project() };
        project.templates[0].may_wait = logics == Logics::Settings;
        project
    }

    /// Every other arrow has its guard and its effects under names.
    fn machine(&self, role: usize) -> Machine {
        let Role { capacity, ends, arrows } = &self.roles[role];
        let state = |n| State { name: format!("s{n}"), initial: n == 0, is_final: n == 2 && *ends, ..State::default() };
        let (mut conditions, mut behaviours) = (Vec::new(), Vec::new());
        let transitions = arrows.iter().enumerate().map(|(number, arrow)| {
            let named = |list: &mut Vec<Definition>, stem: &str, text: String| {
                if number % 2 == 0 || text.is_empty() {
                    return text;
                }
                list.push(Definition { name: format!("{stem}{}", list.len()), text });
                list[list.len() - 1].name.clone()
            };
            let outcomes = arrow.outcomes.iter().map(|outcome| project::Outcome {
                to: format!("s{}", outcome.to),
                condition: outcome.condition.map_or(String::new(), |test| test_text(test, role)),
                effects: named(&mut behaviours, "Do", effects_text(&outcome.effects, role)),
                ..Default::default()
            });
            let guard = Vec::from_iter(arrow.guard.iter().map(|test| test_text(*test, role))).join(" and ");
            let (from, action) = (format!("s{}", arrow.from), format!("t{number}"));
            Transition {
                from,
                action,
                outcomes: outcomes.collect(),
                guard: named(&mut conditions, "If", guard),
                ..Default::default()
            }
        });
        Machine {
            name: ROLES[role].into(),
            acquaintances: ROLES.map(str::to_owned).to_vec(),
            mailbox: capacity.to_string(),
            variables: vec![Variable { name: VARIABLES[role].into(), domain: "0..1".into(), ..Variable::default() }],
            states: (0..3).map(state).collect(),
            transitions: transitions.collect(),
            conditions,
            behaviours,
            ..Machine::default()
        }
    }
}

fn arrow(dice: &mut Dice, role: usize, number: usize, is_tame: bool) -> Arrow {
    let (from, mut names, mut guard) =
        (if number < 2 { number } else { dice.below(2) }, Names { role, is_tame, ..Names::default() }, vec![]);
    if number > 0 && !dice.one_in(4) {
        let party = match dice.below(8) {
            0..3 => Party::Chosen,
            3 => Party::Peers,
            _ => sender(dice, names),
        };
        let message = (!dice.one_in(3)).then(|| self::message(dice, names));
        let patterns = [None, Some(Value::Number(1)), Some(Value::Own), Some(Value::Bound), Some(Value::Bound)];
        let pattern = patterns[dice.below(if party == Party::Peers { 3 } else { 5 })].filter(|_| message > Some(0));
        (names.chosen, names.bound) = (party == Party::Chosen, pattern == Some(Value::Bound));
        guard.push(Test::Receive(message, pattern, party));
    }
    guard.extend((number > 0 && dice.one_in(4)).then(|| look(dice, names)));
    let outcomes = (0..=usize::from(dice.one_in(3))).map(|_| {
        let to = if is_tame && guard.is_empty() { from + 1 } else { dice.below(3) };
        let sends =
            if is_tame && to <= from { 0 } else { usize::from(number == 0) + dice.below(if is_tame { 2 } else { 3 }) };
        let mut effects = Vec::from_iter((0..sends).map(|_| send(dice, names)));
        effects.extend(dice.one_in(2).then(|| Effect::Set(value(dice, names))));
        let may_receive = !is_tame || guard.is_empty();
        let effects = effects.into_iter().map(|effect| match dice.one_in(4) {
            true => Effect::If(condition(dice, names, may_receive), Box::new(effect)),
            false => effect,
        });
        Outcome {
            to,
            effects: effects.collect(),
            condition: dice.one_in(5).then(|| condition(dice, names, may_receive)),
        }
    });
    Arrow { from, outcomes: outcomes.collect(), guard }
}

fn sender(dice: &mut Dice, names: Names) -> Party {
    match dice.below(8) {
        _ if names.is_tame && names.role == 2 => Party::Agent(1),
        0 => Party::Computed,
        1 => Party::Myself,
        2 | 3 if names.chosen => Party::Chosen,
        4 | 5 if names.role == 2 => Party::Agent(1),
        _ => Party::Agent(dice.below(4)),
    }
}

fn look(dice: &mut Dice, names: Names) -> Test {
    match dice.below(4) {
        0 => Test::Is(dice.below(2) as i64),
        1 => Test::SizeBelow(1 + dice.below(2), sender(dice, names)),
        _ => {
            let party = [Party::All, Party::Peers, sender(dice, names)][dice.below(3)];
            Test::Has(dice.one_in(2), dice.one_in(2).then(|| dice.below(3)), party)
        }
    }
}

fn condition(dice: &mut Dice, names: Names, may_receive: bool) -> Test {
    match may_receive && dice.one_in(2) {
        true => Test::Receive(dice.one_in(2).then(|| dice.below(3)), None, sender(dice, names)),
        false => look(dice, names),
    }
}

fn message(dice: &mut Dice, names: Names) -> usize {
    dice.below(MESSAGES.len() - usize::from(names.is_tame))
}

fn value(dice: &mut Dice, names: Names) -> Value {
    [Value::Number(0), Value::Number(1), Value::Own, if names.bound { Value::Bound } else { Value::Number(1) }]
        [dice.below(4)]
}

fn send(dice: &mut Dice, names: Names) -> Effect {
    let party = match dice.below(8) {
        0 if !names.is_tame => Party::All,
        1 | 2 if !names.is_tame || names.role == 1 => Party::Peers,
        _ => sender(dice, names),
    };
    Effect::Send(message(dice, names), value(dice, names), party)
}

fn party_text(party: Party, role: usize) -> String {
    match party {
        Party::Agent(agent) => AGENTS[agent].into(),
        Party::Myself => "self".into(),
        Party::Computed => format!("Peer[{} + 1]", VARIABLES[role]),
        Party::Chosen => "Peer[b]".into(),
        Party::Peers => "Peer".into(),
        Party::All => "all".into(),
    }
}

fn message_text(message: Option<usize>, first: &str, last: Option<Value>, role: usize) -> String {
    let name = message.map_or("any", |message| MESSAGES[message]);
    match (message, last.map(|value| value_text(value, role))) {
        (Some(1), Some(last)) => format!("{name}({last})"),
        (Some(2), Some(last)) => format!("{name}({first}, {last})"),
        _ => name.into(),
    }
}

fn value_text(value: Value, role: usize) -> String {
    match value {
        Value::Number(number) => number.to_string(),
        Value::Own => VARIABLES[role].into(),
        Value::Bound => "got".into(),
    }
}

fn test_text(test: Test, role: usize) -> String {
    match test {
        Test::Receive(message, pattern, party) => match (message_text(message, "_", pattern, role), party) {
            (message, Party::Peers) => format!("(forall i in Peer: receive {message} from i)"),
            (message, _) => format!("receive {message} from {}", party_text(party, role)),
        },
        Test::Has(is_so, message, party) => {
            let from = if party == Party::All { String::new() } else { format!(" from {}", party_text(party, role)) };
            format!("{}has {}{from}", if is_so { "" } else { "not " }, message_text(message, "", None, role))
        }
        Test::SizeBelow(limit, party) => format!("size(inbox({})) < {limit}", party_text(party, role)),
        Test::Is(number) => format!("{} == {number}", VARIABLES[role]),
    }
}

fn effects_text(effects: &[Effect], role: usize) -> String {
    let text = |effect: &Effect| match effect {
        Effect::Send(message, value, party) => {
            let message = message_text(Some(*message), VARIABLES[role], Some(*value), role);
            format!("send {message} to {}", party_text(*party, role))
        }
        Effect::Set(value) => format!("{} := {}", VARIABLES[role], value_text(*value, role)),
        Effect::If(test, effect) => {
            format!("if {} then {}", test_text(*test, role), effects_text(std::slice::from_ref(effect), role))
        }
    };
    Vec::from_iter(effects.iter().map(text)).join("; ")
}
