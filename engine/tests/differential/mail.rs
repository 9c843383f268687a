//! Compiled mailboxes against plain queues, round by round.

use std::collections::{BTreeMap, BTreeSet};

use cellwright_engine::compile::compile;
use cellwright_engine::model::{Fate, Model, State};
use cellwright_engine::project;
use cellwright_engine::source::Options;
use cellwright_engine::step::Round;

use crate::random::Dice;
use crate::random::protocol::{MESSAGES, Protocol};
use crate::reference::queues::{Happening, World};
use crate::reference::{Graph, Table};
use crate::seeds;

#[test]
fn mailboxes_behave_as_plain_queues() {
    let mut seen: BTreeMap<&str, usize> = BTreeMap::new();
    for seed in seeds(120) {
        let protocol = Protocol::random(&mut Dice::new(seed), seed % 3 == 0);
        let context = || format!("seed {seed}:\n{}", project::write(&protocol.project(), None));
        let model = match compile(&protocol.project(), &Options::default()) {
            Ok(model) => model,
            Err(errors) if errors[0].message == "a round can receive only one message from a sender" => continue,
            Err(errors) => panic!("{errors:?} in {}", context()),
        };
        let graph = Graph::up_to(&model, Table::new(), 40);
        let worlds: Vec<World> = graph.states.iter().map(|state| world(&model, state)).collect();
        assert_eq!(worlds[..graph.initial], [World::default()]);
        assert_eq!(BTreeSet::from_iter(&worlds).len(), worlds.len(), "equal queues differ in {}", context());
        for (from, steps) in graph.steps.iter().enumerate() {
            let rounds = steps.iter().map(|step| happening(&model, &graph.states[from], &step.round, &worlds[step.to]));
            let rounds: BTreeSet<_> = rounds.map(Some).chain(graph.faulting.contains(&from).then_some(None)).collect();
            assert_eq!(rounds, worlds[from].rounds(&protocol), "from {:?} in {}", worlds[from], context());
            let fates = rounds.iter().flatten().flat_map(|round| &round.traffic).map(|traffic| traffic.2);
            fates.chain(rounds.contains(&None).then_some("fault")).for_each(|fate| *seen.entry(fate).or_default() += 1);
        }
    }
    assert!(seen.len() == 4 && seen.values().all(|count| *count > 50), "{seen:?}");
}

fn world(model: &Model, state: &State) -> World {
    let mut world = World::default();
    for (id, agent) in model.agents.iter_enumerated() {
        world.states[id.index()] = model.drawn_state(id, state);
        world.values[id.index()] = state[agent.location.unwrap() + 1];
    }
    for (id, mailbox) in model.mailboxes.iter_enumerated() {
        let messages = model.mailbox_contents(id, state).into_iter().map(|text| {
            let message = MESSAGES.iter().position(|name| text.starts_with(name)).unwrap();
            (message, text.chars().filter_map(|letter| letter.to_digit(10)).map(i64::from).collect())
        });
        world.queues[mailbox.receiver.index()][mailbox.sender.index()] = messages.collect();
    }
    world
}

fn happening(model: &Model, state: &State, round: &Round, next: &World) -> Happening {
    let picked =
        model.agents.iter().zip(&round.picks).filter_map(|(agent, pick)| Some((agent, agent.action_of((*pick)?))));
    let actions = picked.filter(|(_, action)| action.name != "wait");
    let mut traffic = Vec::from_iter(model.traffic(state, round).into_iter().map(|traffic| {
        let fate = match traffic.fate {
            Fate::Received => "Received",
            Fate::Sent => "Sent",
            Fate::Discarded => "Discarded",
        };
        (traffic.receiver.index(), traffic.sender.index(), fate, traffic.text)
    }));
    traffic.sort_by_key(|(receiver, sender, ..)| (*receiver, *sender));
    let actions = actions.map(|(agent, action)| format!("{}.{}", agent.name, action.label())).collect();
    Happening { actions, traffic, next: next.clone() }
}
