//! The simulator's incremental rounds and its dead ends, against the reference's graph.

use std::collections::BTreeSet;
use std::sync::Arc;

use cellwright_engine::model::{ENVIRONMENT, State};
use cellwright_engine::step::{Choices, Halt, Refusal, Walk};

use crate::random::{Case, Logics};
use crate::reference::{Graph, Table};
use crate::seeds;

#[test]
fn random_walks_take_only_the_models_rounds_and_stop_only_at_dead_ends() {
    let (mut rounds, mut dead_ends) = (0, 0);
    for case in seeds(200).map(|seed| Case::new(seed, Logics::Settings)) {
        let model = &case.model;
        let Ok(mut walk) = Walk::new(Arc::clone(model), case.seed) else { continue };
        for _ in 0..40 {
            let before = walk.state().clone();
            for agent in model.agents.indices() {
                assert_eq!(walk.legal_moves(agent), model.legal_moves(agent, &before), "{case}");
            }
            let expected = match walk.advance(&Choices::default()) {
                Ok(_) => Ok(walk.state().clone()),
                Err(Halt::Fault(fault)) => Err(Refusal::Fault(fault)),
                Err(Halt::Deadlock(_) | Halt::Finished) => {
                    assert!(no_agent_ever_changes(&case, &before), "{case}");
                    dead_ends += 1;
                    break;
                }
                Err(_) => break,
            };
            assert_eq!(model.successor(&before, walk.round()), expected, "{case}");
            rounds += 1;
        }
    }
    assert!(rounds > 1_000 && dead_ends > 5, "{rounds} rounds, {dead_ends} dead ends");
}

fn no_agent_ever_changes(case: &Case, from: &State) -> bool {
    let graph = Graph::new(&case.model, Table::new());
    let mut pending: Vec<usize> = graph.states.iter().position(|state| state == from).into_iter().collect();
    let mut reached = BTreeSet::new();
    while let Some(state) = pending.pop() {
        if reached.insert(state) {
            pending.extend(graph.steps[state].iter().map(|step| step.to));
        }
    }
    let watched = case.model.variables_of(|owner| owner != ENVIRONMENT);
    let is_alike = |state: &usize| watched.iter().all(|variable| graph.states[*state][*variable] == from[*variable]);
    !reached.is_empty() && reached.iter().all(is_alike)
}
