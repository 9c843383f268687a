//! Sub-networks against the same machines with every nested state drawn out.

use std::collections::BTreeSet;

use cellwright_engine::compile::compile;
use cellwright_engine::model::{AgentId, Model};
use cellwright_engine::project::{self, Machine, Outcome, Project, State, Timing, Transition, Variable};
use cellwright_engine::source::Options;

use crate::random::Dice;
use crate::reference::{Graph, Table};
use crate::seeds;

/// The first is the template. The states `c` and `d` of a network are final.
const DRAWINGS: [&str; 4] = ["R", "N1", "N2", "N3"];
const STATES: [&str; 4] = ["a", "b", "c", "d"];

#[test]
fn networks_behave_as_flat_machines() {
    let mut deepest = 0;
    for seed in seeds(60) {
        let mut dice = Dice::new(seed);
        let timing = if dice.one_in(2) { Timing::Interleaved } else { Timing::Synchronous };
        let templates = (0..DRAWINGS.len()).map(|level| drawing(&mut dice, level)).collect();
        let nested = Project { timing, templates, ..Project::default() };
        let mut flat = Machine { states: Vec::new(), transitions: Vec::new(), ..nested.templates[0].clone() };
        flatten(&nested, &nested.templates[0], "", &mut flat);
        let start = entry(&nested, &nested.templates[0], "", "a");
        flat.states.iter_mut().for_each(|state| state.initial = state.name == start);
        let (found, expected) = (steps(&nested), steps(&Project { templates: vec![flat], ..nested.clone() }));
        assert_eq!(found, expected, "seed {seed}:\n{}", project::write(&nested, None));
        deepest = found.1.iter().filter_map(|(from, ..)| from.find(' ')).fold(deepest, usize::max);
    }
    assert_eq!(deepest, DRAWINGS.len());
}

fn drawing(dice: &mut Dice, level: usize) -> Machine {
    let states = Vec::from_iter(STATES.iter().enumerate().map(|(index, name)| {
        let is_final = index == 3 || index == 2 && level > 0;
        let can_run = !is_final && level + 1 < DRAWINGS.len() && dice.one_in(2);
        let runs = if can_run { dice.pick(&DRAWINGS[level + 1..]) } else { String::new() };
        State { name: (*name).into(), initial: index == 0, is_final, runs, ..State::default() }
    }));
    let transitions = Vec::from_iter((0..5).map(|number| {
        let from = &states[number % if level == 0 { 3 } else { 2 }];
        let guard = match dice.below(4) {
            0 if !from.runs.is_empty() => format!("{}.{}", from.name, dice.pick(&STATES[2..])),
            1 => dice.pick(&["x", "not x"]),
            _ => String::new(),
        };
        let outcomes = (0..=dice.below(2)).map(|_| Outcome {
            to: dice.pick(&STATES),
            condition: dice.pick(&["", "", "x"]),
            effects: dice.pick(&["", "x := not x"]),
            ..Outcome::default()
        });
        let outcomes = outcomes.collect();
        Transition { from: from.name.clone(), action: dice.pick(&["p", "q"]), guard, outcomes, ..Transition::default() }
    }));
    let x = Variable { name: "x".into(), domain: "bool".into(), ..Variable::default() };
    let (name, variables) = (DRAWINGS[level].into(), Vec::from_iter((level == 0).then_some(x)));
    Machine { name, is_network: level > 0, variables, states, transitions, ..Machine::default() }
}

fn network<'p>(project: &'p Project, drawing: &Machine, state: &str) -> Option<&'p Machine> {
    let runs = &drawing.states.iter().find(|other| other.name == state)?.runs;
    project.templates.iter().find(|template| template.name == *runs)
}

/// The flat state that a state is entered at. Its name is the path to it.
fn entry(project: &Project, drawing: &Machine, path: &str, state: &str) -> String {
    let path = format!("{path}{state}");
    network(project, drawing, state).map_or(path.clone(), |inner| entry(project, inner, &path, "a"))
}

fn flatten(project: &Project, drawing: &Machine, path: &str, flat: &mut Machine) {
    for state in &drawing.states {
        let name = format!("{path}{}", state.name);
        match network(project, drawing, &state.name) {
            Some(inner) => flatten(project, inner, &name, flat),
            None => flat.states.push(State { name, is_final: state.is_final && path.is_empty(), ..State::default() }),
        }
    }
    for transition in &drawing.transitions {
        let (exits, guard) = match (network(project, drawing, &transition.from), transition.guard.split_once('.')) {
            (Some(_), Some((_, exit))) => (vec![exit], ""),
            (Some(_), None) => (STATES[2..].to_vec(), &*transition.guard),
            (None, _) => (vec![""], &*transition.guard),
        };
        for exit in exits {
            let (from, guard) = (format!("{path}{}{exit}", transition.from), guard.to_owned());
            let mut copy = Transition { from, guard, ..transition.clone() };
            copy.outcomes.iter_mut().for_each(|outcome| outcome.to = entry(project, drawing, path, &outcome.to));
            flat.transitions.push(copy);
        }
    }
}

/// How many states are reachable, and every step between them with its action.
fn steps(project: &Project) -> (usize, BTreeSet<(String, Option<String>, String)>) {
    let model: Model = compile(project, &Options::default()).unwrap();
    let (graph, id) = (Graph::new(&model, Table::new()), AgentId::new(1));
    let x = model.variables.position(|variable| variable.name == "x").unwrap();
    let name = |state: usize| {
        let (state, agent) = (&graph.states[state], &model.agents[id]);
        let stack = model.drawn_stack(id, state).into_iter();
        let path = String::from_iter(stack.map(|(drawing, at)| &*project.machine(drawing).unwrap().states[at].name));
        format!("{path} {} {}", state[x], model.holds(agent.finished, state))
    };
    let steps = graph.steps.iter().enumerate().flat_map(|(from, steps)| steps.iter().map(move |step| (from, step)));
    let action = |pick: Option<_>| pick.map(|pick| model.agents[id].action_of(pick).label());
    (graph.states.len(), steps.map(|(from, step)| (name(from), action(step.round.picks[id]), name(step.to))).collect())
}
