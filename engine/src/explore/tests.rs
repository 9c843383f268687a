use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Colouring, Exploration, MOST_NODES, NodeId, PAGE, Truth};
use crate::check::Engine;
use crate::control::Control;
use crate::model::{AgentId, Model};
use crate::project;
use crate::source::{Options, Source};
use crate::step::Refusal;

/// A coin is tossed once, out of the guesser's sight, and `n` counts from -1 to 1.
const COIN: &str = r#"(version: 1, allow_deadlocks: true,
    environment: (name: "Table", variables: [(name: "n", domain: "-1..1")],
        states: [(name: "ready", initial: true), (name: "heads"), (name: "tails")],
        transitions: [(from: "ready", action: "toss", outcomes: [(to: "heads", effects: "n := 1"), (to: "tails", effects: "n := 0")])]),
    templates: [(name: "Guesser", states: [(name: "on", initial: true)])])"#;

/// Each lamp may switch on in any round, so the first state has 2^N successors.
const LAMPS: &str = r#"(version: 1, constants: [(name: "N", value: 3)],
    templates: [(name: "Lamp", count: "N", may_wait: true, states: [(name: "off", initial: true), (name: "on")],
        transitions: [(from: "off", action: "light", outcomes: [(to: "on")])])])"#;

fn compile(text: &str, formula: &str) -> Arc<Model> {
    let options = Options { formulas: vec![formula.to_owned()], ..Options::default() };
    Arc::new(Source::Project(Box::new(project::read(text).unwrap())).compile(&options).unwrap())
}

fn started(text: &str) -> Exploration {
    let mut exploration = Exploration::new(compile(text, "true"));
    exploration.list_initial(&Control::default()).unwrap();
    exploration
}

fn whole(text: &str) -> Exploration {
    let mut exploration = started(text);
    while let Some(id) = exploration.nodes().position(|node| !node.is_complete()) {
        exploration.expand(id, &Control::default()).unwrap();
    }
    exploration
}

fn truths(text: &str, formula: &str) -> Result<Vec<Truth>, String> {
    let (exploration, model) = (whole(text), compile(text, formula));
    let [listed, symbolic] = [Engine::Explicit, Engine::Symbolic].map(|engine| {
        let colouring = Colouring::new(&model, model.properties.last_idx(), false, engine, &Control::default())?;
        Ok(exploration.nodes().iter().map(|node| colouring.truth(&node.state)).collect())
    });
    assert_eq!(listed, symbolic);
    listed
}

#[test]
fn expanding_everything_finds_every_state_and_step() {
    let edges = |exploration: &Exploration| exploration.nodes().iter().map(|node| node.successors.len()).sum::<usize>();
    // Each lamp stays off, switches on or stays on.
    let lamps = whole(LAMPS);
    assert_eq!((lamps.nodes().len(), edges(&lamps)), (8, 27));
    // Twelve switchings, and each state has a round in which somebody waits.
    let in_turn = whole(&LAMPS.replace("version: 1,", "version: 1, timing: Interleaved,"));
    assert_eq!((in_turn.nodes().len(), edges(&in_turn)), (8, 20));
    let distributor = whole(include_str!("../../../sample-projects/distributor.ron"));
    assert_eq!(distributor.nodes().len(), 106);
    for (id, node) in distributor.nodes().iter_enumerated() {
        let run = distributor.run_to(id);
        assert_eq!((run.replay(distributor.model()), run.last_state()), (Ok(()), &*node.state));
    }
}

#[test]
fn astronomically_many_successors_come_in_pages_until_the_picture_is_full() {
    let (mut exploration, first) = (started(&LAMPS.replace("value: 3", "value: 80")), NodeId::new(0));
    exploration.expand(first, &Control::default()).unwrap();
    assert_eq!(exploration.nodes()[first].tried(), Some((PAGE as u64, (1_u128 << 80).to_string())));
    (0..MOST_NODES / PAGE + 2).for_each(|_| exploration.expand(first, &Control::default()).unwrap());
    let successors: BTreeSet<NodeId> = exploration.nodes()[first].successors.iter().map(|(id, _)| *id).collect();
    assert_eq!((exploration.nodes().len(), successors.last()), (MOST_NODES, Some(&NodeId::new(MOST_NODES - 1))));

    let run = exploration.run_to(NodeId::new(77));
    let kept = exploration.keep_only(NodeId::new(77));
    assert_eq!((exploration.nodes().len(), exploration.run_to(kept)), (1, run));
}

#[test]
fn initial_states_come_in_pages() {
    let mut exploration = started(&COIN.replace(r#"domain: "-1..1""#, r#"domain: "-1..10", initial: "any""#));
    assert_eq!((exploration.nodes().len(), exploration.has_all_initial()), (PAGE, false));
    exploration.list_initial(&Control::default()).unwrap();
    assert_eq!((exploration.nodes().len(), exploration.has_all_initial()), (12, true));
}

#[test]
fn states_are_grouped_by_what_an_agent_sees() {
    let sizes = |text, agent| Vec::from_iter(whole(text).groups(AgentId::new(agent)).iter().map(Vec::len));
    assert_eq!((sizes(COIN, 0), sizes(COIN, 1), sizes(LAMPS, 2)), (vec![1, 1, 1], vec![3], vec![4, 4]));
}

#[test]
fn formulas_colour_the_states_ready_heads_and_tails() {
    use Truth::{Fails, Holds, Undefined, Unfair};
    assert_eq!(truths(COIN, "n < 0 or Table.tails"), Ok(vec![Holds, Fails, Holds]));
    assert_eq!(truths(COIN, "1 / n == 1"), Ok(vec![Fails, Holds, Undefined]));
    assert_eq!(truths(COIN, "EF n == 1"), Ok(vec![Holds, Holds, Fails]));
    assert_eq!(truths(COIN, "K(Table, n == 0)"), Ok(vec![Fails, Fails, Holds]));
    assert_eq!(truths(COIN, "K(Guesser, n == 0)"), Ok(vec![Fails; 3]));
    let fair = COIN.replace("version: 1,", r#"version: 1, fairness: ["Table.heads"],"#);
    assert_eq!(truths(&fair, "AF n == 1"), Ok(vec![Holds, Holds, Unfair]));
}

#[test]
fn a_fault_marks_its_state_and_stops_a_search() {
    let faulty = COIN.replace("n := 1", "n := n + 3");
    assert!(matches!(whole(&faulty).nodes()[0].refused, Some((_, Refusal::Fault(_)))));
    assert_eq!(truths(&faulty, "EF n == 0"), Err("a model fault is reachable; Check shows the run".to_owned()));
}
