//! Synthesis against trying every table of settings.

use cellwright_engine::check::Engine;
use cellwright_engine::control::Control;
use cellwright_engine::model::{ActionId, AgentId, Domain, Formula, Model, PropertyId};
use cellwright_engine::project::apply_settings;
use cellwright_engine::source::{Options, Source};
use cellwright_engine::synthesis::{Solution, Synthesis, Task, synthesize};

use crate::random::{Case, Logics};
use crate::reference::{Graph, Reference, Table};
use crate::seeds;

/// Cases with more entries than this have too many tables to try.
const MOST_ENTRIES: usize = 7;

#[test]
fn closed_environments() {
    compare(Logics::Settings, false, 120);
}

#[test]
fn strategies_and_ctl_star() {
    compare(Logics::MixedSettings, false, 60);
}

#[test]
fn open_environments() {
    compare(Logics::Settings, true, 50);
}

#[test]
fn messages() {
    compare_cases(seeds(60).filter_map(|seed| Case::mailing(seed, Logics::Settings)), Logics::Settings, false);
}

#[test]
fn agents_that_differ() {
    compare_cases(seeds(100).map(Case::uneven), Logics::Settings, false);
}

fn compare(logics: Logics, open_environment: bool, usual_seeds: u64) {
    compare_cases(seeds(usual_seeds).map(|seed| Case::new(seed, logics)), logics, open_environment);
}

fn compare_cases(cases: impl Iterator<Item = Case>, logics: Logics, open_environment: bool) {
    let (mut restricted, mut impossible) = (0, 0);
    for case in cases {
        let model = &*case.model;
        let entries = Vec::from_iter(entries(&case, &Graph::new(model, Table::new())));
        if entries.len() > MOST_ENTRIES {
            continue;
        }
        let properties: Vec<PropertyId> = model.properties.indices().collect();
        let ask = |engine, skip| {
            let task = Task {
                configure: case.configurable.clone(),
                properties: properties.clone(),
                open_environment,
                engine,
                skip,
            };
            synthesize(&case.source, &Options::default(), &task, &Control::default()).unwrap()
        };
        let (answer, symbolic) = (ask(Engine::Explicit, 0), ask(Engine::Symbolic, 0));
        assert_eq!(summary(&answer), summary(&symbolic), "the state spaces differ on {case}");
        let solutions = |properties: Vec<PropertyId>| {
            let table = |bits: usize| {
                entries
                    .iter()
                    .enumerate()
                    .filter(|(bit, _)| bits >> bit & 1 == 1)
                    .map(|(_, entry)| entry.clone())
                    .collect()
            };
            (0..1 << entries.len())
                .map(table)
                .filter(move |table: &Table| solves(model, table, &properties, open_environment))
        };
        match &answer {
            Synthesis::Configurable(solution) => {
                assert!(solves(&solution.model, &Table::new(), &properties, open_environment), "{case}");
                assert_is_permissive(&case, solution, solutions(properties.clone()));
                assert_shares_if_it_can(&case, solution, &entries, solutions(properties.clone()));
                assert_survives_as_guards(&case, solution, &properties, open_environment);
                let Synthesis::Configurable(another) = ask(Engine::Explicit, 1) else { panic!("{case}") };
                assert_eq!(another.is_repeated, another.settings == solution.settings, "{case}");
                assert_is_permissive(&case, &another, solutions(properties.clone()));
                restricted += usize::from(solution.settings.iter().any(|setting| setting.text.guard != "true"));
            }
            Synthesis::Impossible { conflict, .. } => {
                assert_eq!(solutions(conflict.clone()).next(), None, "{case}");
                for dropped in conflict {
                    let rest = conflict.iter().copied().filter(|id| id != dropped).collect();
                    assert!(solutions(rest).next().is_some(), "{conflict:?} is not minimal in {case}");
                }
                impossible += 1;
            }
            Synthesis::Unknown(reason) => assert!(
                (open_environment || logics == Logics::MixedSettings) && !model.fairness.is_empty(),
                "{reason} in {case}"
            ),
        }
    }
    assert!(
        restricted > 0 && impossible > 0,
        "{restricted} solutions restrict anything, and {impossible} cases have none"
    );
}

fn summary(answer: &Synthesis) -> String {
    match answer {
        Synthesis::Configurable(solution) => format!("{:?} {:?}", solution.settings, solution.warnings),
        other => format!("{other:?}"),
    }
}

fn solves(model: &Model, table: &Table, properties: &[PropertyId], open_environment: bool) -> bool {
    let graph = Graph::new(model, table.clone());
    let keeps_an_action = |state: usize, agent: AgentId| {
        let is_offered =
            model.agents[agent].moves.iter().any(|candidate| model.holds(candidate.guard, &graph.states[state]));
        !is_offered || !graph.legal_moves(state, agent).is_empty()
    };
    let reference = Reference::new(&graph, open_environment);
    graph.faulting.is_empty()
        && (0..graph.states.len()).all(|state| model.agents.indices().all(|agent| keeps_an_action(state, agent)))
        && reference.runs_forever()
        && properties.iter().all(|id| reference.holds(model.properties[*id].formula.as_ref().unwrap()))
}

/// No other solution allows all that this one allows in its reachable views, and more. A setting
/// that agents share is the most permissive only among shared ones.
fn assert_is_permissive(case: &Case, solution: &Solution, mut others: impl Iterator<Item = Table>) {
    if solution.settings.iter().any(|setting| setting.agents.len() > 1) {
        return;
    }
    let graph = Graph::new(&solution.model, Table::new());
    let is_denied = |(agent, action, view): &(AgentId, ActionId, Vec<i64>)| {
        (0..graph.states.len()).any(|state| graph.view(state, *agent) == *view && !graph.allows(state, *agent, *action))
    };
    let (denied, allowed): (Table, Table) = entries(case, &graph).into_iter().partition(is_denied);
    let better = others.find(|other| other.is_disjoint(&allowed) && !denied.is_subset(other));
    assert_eq!(better, None, "{:?} could allow more in {case}", solution.settings);
}

/// Unless that is refused, writing the settings into the guards gives the same states, and a solution.
fn assert_survives_as_guards(case: &Case, solution: &Solution, properties: &[PropertyId], open_environment: bool) {
    let Source::Project(project) = &case.source else { return };
    let settings = Vec::from_iter(solution.settings.iter().map(|setting| setting.text.clone()));
    let Ok(applied) = apply_settings(project, &settings, &Control::default()) else { return };
    let model = Source::Project(Box::new(applied)).compile(&Options::default()).unwrap();
    let states = |model| Graph::new(model, Table::new()).states;
    assert_eq!(states(&model), states(&solution.model), "{settings:?} in {case}");
    assert!(solves(&model, &Table::new(), properties, open_environment), "{settings:?} in {case}");
}

/// If some solution treats all the agents of each template alike, the one that was found does.
fn assert_shares_if_it_can(
    case: &Case,
    solution: &Solution,
    entries: &[(AgentId, ActionId, Vec<i64>)],
    mut others: impl Iterator<Item = Table>,
) {
    let model = &*case.model;
    let actions = |agent| {
        let settings = solution.settings.iter().filter(|setting| setting.agents.contains(&agent));
        Vec::from_iter(settings.map(|setting| setting.action))
    };
    let are_alike = |one: AgentId, other: AgentId| {
        model.agents[one].machine == model.agents[other].machine
            && model.see_alike(one, other)
            && actions(one) == actions(other)
    };
    // A reference reads as nobody, the agent itself, or another.
    let read = |agent: AgentId, view: &[i64]| {
        Vec::from_iter(model.agents[agent].view.iter().zip(view).map(|(seen, value)| {
            match &model.variables[seen.variable].domain {
                Domain::Reference(agents) if *value > 0 => 1 + i64::from(agents[*value as usize - 1] != agent),
                _ => *value,
            }
        }))
    };
    let has_peer = |agent: AgentId| model.agents.indices().any(|other| other != agent && are_alike(agent, other));
    let is_shared = |table: &Table| {
        entries.iter().filter(|one| has_peer(one.0)).all(|one| {
            let same = entries.iter().filter(|it| it.1 == one.1 && are_alike(it.0, one.0));
            same.filter(|it| read(it.0, &it.2) == read(one.0, &one.2))
                .all(|it| table.contains(it) == table.contains(one))
        })
    };
    let is_whole_template = |agent: AgentId| {
        let mut all = model.agents.indices().filter(|it| model.agents[*it].machine == model.agents[agent].machine);
        has_peer(agent) && all.all(|other| are_alike(agent, other))
    };
    if solution.settings.iter().any(|setting| setting.agents.len() == 1 && is_whole_template(setting.agents[0])) {
        assert_eq!(others.find(is_shared), None, "{:?} could be shared in {case}", solution.settings);
    }
}

/// The entries that can matter in a graph's states.
fn entries(case: &Case, graph: &Graph) -> Table {
    let mut entries = Table::new();
    for (id, agent) in graph.model.agents.iter_enumerated() {
        for (action, details) in agent.actions.iter_enumerated() {
            if ![&agent.name, &agent.template]
                .iter()
                .any(|name| case.configurable.contains(&format!("{name}.{}", details.name)))
            {
                continue;
            }
            let mut formulas = graph.model.properties.iter().flat_map(|property| &property.formula);
            let is_named = formulas.any(|formula| formula.contains(&|part| *part == Formula::Allowed(id, action)));
            let is_offered = |state: usize| {
                agent.moves_of(action).iter().any(|m| graph.model.holds(agent.moves[*m].guard, &graph.states[state]))
            };
            let states = (0..graph.states.len()).filter(|state| is_named || is_offered(*state));
            entries.extend(states.map(|state| (id, action, graph.view(state, id))));
        }
    }
    entries
}
