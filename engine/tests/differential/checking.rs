//! Verdicts, state counts and evidence against the reference.

use cellwright_engine::check::{Answer, Engine, Evidence, Question, Report, Verdict, check};
use cellwright_engine::control::Control;
use cellwright_engine::model::{ENVIRONMENT, Formula, Language, Quantifier, Temporal};
use cellwright_engine::step::Ending;

use crate::random::{Case, Logics};
use crate::reference::{Graph, Reference, Table};
use crate::seeds;

#[test]
fn ctl_and_knowledge() {
    compare(Logics::Ctl, false, 160);
}

#[test]
fn ltl_and_ctl_star() {
    compare(Logics::Linear, false, 60);
}

#[test]
fn strategies() {
    compare(Logics::Strategies, false, 60);
}

#[test]
fn open_environments() {
    compare(Logics::Ctl, true, 40);
}

#[test]
fn messages() {
    compare_cases(seeds(40).filter_map(|seed| Case::mailing(seed, Logics::Ctl)), Logics::Ctl, false);
}

fn compare(logics: Logics, open_environment: bool, usual_seeds: u64) {
    compare_cases(seeds(usual_seeds).map(|seed| Case::new(seed, logics)), logics, open_environment);
}

fn compare_cases(cases: impl Iterator<Item = Case>, logics: Logics, open_environment: bool) {
    let (mut holding, mut failing) = (0, 0);
    for case in cases {
        let [report, symbolic] = [Engine::Explicit, Engine::Symbolic].map(|engine| {
            let question = Question { engine, open_environment, deadlock: true, ..Question::whole(&case.model) };
            check(&case.model, &question, &Control::default(), |_, _| {})
        });
        assert_eq!(report, symbolic, "the state spaces differ on {case}");
        let graph = Graph::new(&case.model, Table::new());
        assert_eq!(report.reachable_states, Some(graph.states.len().to_string()), "{case}");
        let fault_depth = report.fault.as_ref().map(|fault| fault.trace.as_ref().unwrap().rounds.len());
        assert_eq!(fault_depth, graph.faulting.first().map(|state| graph.depths[*state]), "{case}");
        if fault_depth.is_some() {
            assert!(report.properties.iter().all(|(_, answer)| matches!(answer.verdict, Verdict::Error(_))), "{case}");
            continue;
        }
        compare_deadlock(&case, &graph, &report);
        if case.model.language == Language::Ispl {
            let nearest = [graph.steps.iter().position(Vec::is_empty), graph.overstepping.first().copied()];
            let depths = nearest.into_iter().flatten().map(|state| graph.depths[state]);
            assert!(report.remarks.iter().map(|run| run.trace.rounds.len()).eq(depths), "{case}");
        }
        let reference = Reference::new(&graph, open_environment);
        for (id, answer) in &report.properties {
            let (formula, text) =
                (case.model.properties[*id].formula.as_ref().unwrap(), &case.model.properties[*id].text);
            if matches!(answer.verdict, Verdict::Unknown(_))
                && !case.model.fairness.is_empty()
                && (open_environment || logics == Logics::Strategies)
            {
                continue;
            }
            let holds = reference.holds(formula);
            assert_eq!(answer.verdict, if holds { Verdict::Holds } else { Verdict::Fails }, "{text} in {case}");
            *(if holds { &mut holding } else { &mut failing }) += 1;
            if let Some(evidence) = answer.evidence.as_ref().filter(|_| !open_environment) {
                inspect_tree(&case, &reference, formula, evidence);
            }
            if !holds && !open_environment {
                inspect_counterexample(&case, &reference, formula, answer);
            }
        }
    }
    assert!(holding > failing / 4 && failing > holding / 4, "{holding} hold and {failing} fail");
}

fn compare_deadlock(case: &Case, graph: &Graph, report: &Report) {
    let model = graph.model;
    let of_agents = |state: usize| {
        Vec::from_iter(model.variables_of(|owner| owner != ENVIRONMENT).into_iter().map(|v| graph.states[state][v]))
    };
    let is_deadlock = |start: usize| {
        let mut seen = vec![start];
        for position in 0..graph.states.len() {
            for step in seen.get(position).copied().iter().flat_map(|state| &graph.steps[*state]) {
                seen.extend((!seen.contains(&step.to)).then_some(step.to));
            }
        }
        seen.iter().all(|state| of_agents(*state) == of_agents(start))
            && model.agents.iter().skip(1).any(|agent| !model.holds(agent.finished, &graph.states[start]))
    };
    let nearest = (0..graph.states.len()).find(|state| is_deadlock(*state)).map(|state| graph.depths[state]);
    let answer = report.deadlock.as_ref().unwrap();
    assert_eq!(answer.verdict == Verdict::Fails, nearest.is_some(), "{case}");
    assert_eq!(answer.evidence.as_ref().map(|evidence| evidence.runs[0].trace.rounds.len()), nearest, "{case}");
}

/// It starts where the formula fails, its loops are fair, and an invariant's is a shortest path.
fn inspect_counterexample(case: &Case, reference: &Reference, formula: &Formula, answer: &Answer) {
    let graph = reference.graph;
    let number = |state| graph.states.iter().position(|known| known == state).unwrap();
    let runs = &answer.evidence.as_ref().unwrap().runs;
    assert!(!reference.truth(formula)[number(&runs[0].trace.states[0])], "{case}");
    for trace in runs.iter().map(|run| &run.trace) {
        assert!(trace.states.iter().all(|state| reference.world[number(state)]), "{case}");
        if let Ending::Loop(start) = trace.ending {
            let arcs = (start..trace.rounds.len()).map(|step| {
                let from = number(&trace.states[step]);
                (from, graph.steps[from].iter().position(|known| known.round == trace.rounds[step]).unwrap(), 0)
            });
            assert!(reference.unmet(1, &arcs.collect::<Vec<_>>()).is_none(), "an unfair loop in {case}");
        }
    }
    if let Formula::Branching(Quantifier::All, temporal) = formula
        && let Temporal::Always(invariant, _) = &**temporal
        && invariant.is_plain()
    {
        let truth = reference.truth(invariant);
        let nearest = (0..truth.len()).find(|state| reference.world[*state] && !truth[*state]).unwrap();
        assert_eq!(runs[0].trace.rounds.len(), graph.depths[nearest], "{case}");
        assert!(!truth[number(runs[0].trace.last_state())], "{case}");
    }
}

/// Each subformula has the stated value at the stated steps, and paired runs look the same where they meet.
fn inspect_tree(case: &Case, reference: &Reference, formula: &Formula, evidence: &Evidence) {
    let (graph, mut pending) = (reference.graph, vec![formula]);
    let parts: Vec<&Formula> =
        std::iter::from_fn(|| pending.pop().inspect(|part| pending.extend(part.operands()))).collect();
    let is_linear = |part: &Formula| matches!(part, Formula::Linear(_));
    for reason in &evidence.tree {
        let states = evidence.runs[reason.run].trace.states.iter().enumerate();
        let states = states.filter(|(step, _)| reason.steps.contains(*step));
        let numbers: Vec<Option<usize>> =
            states.map(|(_, state)| graph.states.iter().position(|known| known == state)).collect();
        let mut meant = parts.iter().filter(|part| !is_linear(part) && graph.model.describe(part) == reason.formula);
        let is_right = |part: &&Formula| {
            let truth = reference.truth(part);
            !numbers.is_empty() && numbers.iter().all(|number| truth[number.unwrap()] == reason.holds)
        };
        assert!(meant.any(is_right), "{reason:?} in {case}");
    }
    for (index, run) in evidence.runs.iter().enumerate() {
        assert!(run.caption.ends_with('.'), "{case}");
        if let Some(pairing) = evidence.pairing(graph.model, index) {
            assert!(pairing.differences(pairing.meeting).unwrap().seen.is_empty(), "{case}");
        }
    }
}
