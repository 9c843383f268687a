//! The explorer's states, steps and colours against the reference.

use std::collections::BTreeSet;
use std::sync::Arc;

use cellwright_engine::check::Engine;
use cellwright_engine::control::Control;
use cellwright_engine::explore::{Colouring, Exploration, MOST_NODES, Truth};

use crate::random::{Case, Logics};
use crate::reference::{Graph, Reference, Table};
use crate::seeds;

#[test]
fn expanded_states_and_their_colours() {
    let (control, mut coloured) = (Control::default(), 0);
    for case in seeds(80).map(|seed| Case::new(seed, Logics::Ctl)) {
        let (graph, mut exploration) =
            (Graph::new(&case.model, Table::new()), Exploration::new(Arc::clone(&case.model)));
        if graph.states.len() >= MOST_NODES {
            continue;
        }
        while !exploration.has_all_initial() {
            exploration.list_initial(&control).unwrap();
        }
        while let Some(id) = exploration.nodes().position(|node| !node.is_complete()) {
            exploration.expand(id, &control).unwrap();
        }
        assert_eq!(exploration.nodes().len(), graph.states.len(), "{case}");
        let id = |state: usize| exploration.find(&graph.states[state]).unwrap();
        for (state, steps) in graph.steps.iter().enumerate() {
            let listed: BTreeSet<_> = exploration.nodes()[id(state)].successors.iter().map(|(to, _)| *to).collect();
            assert_eq!(listed, steps.iter().map(|step| id(step.to)).collect(), "{case}");
        }
        if graph.faulting.is_empty() {
            coloured += compare_colours(&case, &graph);
        }
    }
    assert!(coloured > 500, "only {coloured} states were coloured");
}

fn compare_colours(case: &Case, graph: &Graph) -> usize {
    let (reference, mut coloured) = (Reference::new(graph, false), 0);
    for ((id, property), engine) in
        case.model.properties.iter_enumerated().zip([Engine::Explicit, Engine::Symbolic].repeat(2))
    {
        let colouring = Colouring::new(&case.model, id, false, engine, &Control::default()).unwrap();
        let truth = reference.truth(property.formula.as_ref().unwrap());
        for (number, state) in graph.states.iter().enumerate().filter(|(number, _)| reference.world[*number]) {
            let expected = if truth[number] { Truth::Holds } else { Truth::Fails };
            assert_eq!(colouring.truth(state), expected, "{} in {case}", property.text);
            coloured += 1;
        }
    }
    coloured
}
