//! The theory against the stepper, from arbitrary states of small systems.

use std::collections::BTreeSet;

use index_vec::index_vec;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::model::{Formula, State, Temporal, Timing, UpdateId};
use crate::proof::agents::{Agents, combinations};
use crate::proof::circuit::Fuel;
use crate::proof::ground::Ground;
use crate::proof::terms::{Range, Symbol, Term};
use crate::proof::theory::Theory;
use crate::step::{Picks, Round};

/// What the stepper makes of a state.
pub struct Expected {
    pub state: State,
    pub is_initial: bool,
    /// Nothing if a round from it meets a fault, or settings strand an agent.
    pub successors: Option<BTreeSet<State>>,
}

/// A function of the theory, the numbers of its arguments, and its value. An agent is its number.
pub type Cell = (Symbol, Vec<usize>, i64);

pub fn expectations(model: &Model, seed: u64, count: usize) -> Vec<Expected> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut initial = crate::step::InitialStates::new(model);
    let start = std::iter::repeat_with(|| initial.advance(|| false)).flatten().next();
    let arbitrary = std::iter::repeat_with(|| {
        let bounds = model.variables.iter().map(|variable| variable.domain.bounds());
        bounds.map(|bounds| random.random_range(bounds.low..=bounds.high)).collect::<State>()
    });
    let expect = |state: State| Expected {
        is_initial: model.holds(model.initial, &state),
        successors: successors(model, &state),
        state,
    };
    start.into_iter().chain(arbitrary).take(count).map(expect).collect()
}

fn successors(model: &Model, state: &State) -> Option<BTreeSet<State>> {
    let legal = Vec::from_iter(model.agents.indices().map(|agent| model.legal_moves(agent, state)));
    let is_offered = |agent: &crate::model::Agent| agent.moves.iter().any(|of| model.holds(of.guard, state));
    if model.agents.iter().zip(&legal).any(|(agent, moves)| moves.is_empty() && is_offered(agent)) {
        return None;
    }
    let nobody: Picks = index_vec![None; legal.len()];
    let mut all_picks: Vec<Picks> = Vec::new();
    if model.timing == Timing::Synchronous {
        all_picks.extend(combinations(&legal).into_iter().map(|moves| moves.into_iter().map(Some).collect()));
    } else {
        for (agent, picked) in
            legal.iter().enumerate().flat_map(|(agent, moves)| moves.iter().map(move |of| (agent, of)))
        {
            all_picks.push(nobody.clone());
            all_picks.last_mut()?[agent] = Some(*picked);
        }
        all_picks.extend(all_picks.is_empty().then_some(nobody));
    }
    let mut rounds = Vec::from_iter(
        all_picks.into_iter().map(|picks| Round { picks, fired: index_vec![None; model.updates.len()] }),
    );
    for update in (0..model.updates.len()).map(UpdateId::new) {
        rounds = Vec::from_iter(rounds.into_iter().flat_map(|round| {
            let mut fired = Vec::from_iter(model.ready_rules(update, state, &round).into_iter().map(Some));
            fired.extend(fired.is_empty().then_some(None));
            fired.into_iter().map(move |rule| {
                let mut round = round.clone();
                round.fired[update] = rule;
                round
            })
        }));
    }
    rounds.iter().map(|round| model.successor(state, round).ok()).collect()
}

pub fn cells(theory: &Theory, model: &Model, size: usize, state: &State, is_next: bool) -> Vec<Cell> {
    let mut cells = Vec::new();
    for variable in &theory.variables {
        let symbol = if is_next { variable.next } else { variable.now };
        let function = &theory.terms.functions[symbol];
        for numbers in combinations(&vec![Vec::from_iter(1..=size); function.arguments.len()]) {
            let (owner, name) = variable.spell(theory, &Vec::from_iter(numbers.iter().map(usize::to_string)));
            let id =
                model.variables.indices().find(|id| model.variable_name(*id) == format!("{owner}.{name}")).unwrap();
            let value = if let Range::Names(names) = &function.range { names[state[id] as usize] } else { state[id] };
            cells.push((symbol, numbers, value));
        }
    }
    assert_eq!(cells.len(), state.len());
    cells
}

struct Small<'t> {
    theory: &'t Theory<'t>,
    ground: Ground,
}

impl Small<'_> {
    fn is(&mut self, cells: &[Cell]) -> batsat::Lit {
        let (terms, agents) = (&self.theory.terms, &mut self.ground.agents);
        let parts = Vec::from_iter(cells.iter().map(|(symbol, numbers, value)| {
            let function = &terms.functions[*symbol];
            let agent =
                |sort, number: usize| number.checked_sub(1).map_or(agents.nobody(sort), |at| agents.active(sort)[at]);
            let arguments = Vec::from_iter(function.arguments.iter().zip(numbers).map(|(sort, at)| agent(*sort, *at)));
            let value = if let Range::Agents { sort, .. } = function.range {
                agent(sort, *value as usize) as i64
            } else {
                *value
            };
            let cases = agents.cell(terms, *symbol, &arguments).unwrap();
            agents.circuit.has_value(&cases, value)
        }));
        agents.circuit.and(parts)
    }

    fn allows(&mut self, formulas: &[Term], literals: &[batsat::Lit]) -> bool {
        let mut assumptions = literals.to_vec();
        assumptions.extend(formulas.iter().map(|formula| self.ground.premise(&self.theory.terms, *formula).unwrap()));
        self.ground.is_satisfiable(&self.theory.terms, &[], &assumptions).unwrap()
    }
}

/// Whether the state satisfies the conditions under the formula's `AG`s.
fn satisfies(model: &Model, formula: &Formula, state: &State) -> bool {
    let parts = Vec::from_iter(formula.operands().into_iter().map(|part| satisfies(model, part, state)));
    match formula {
        Formula::Atom(expr, _) => model.holds(*expr, state),
        Formula::Allowed(agent, action) => model.holds(model.agents[*agent].actions[*action].allowed, state),
        Formula::Not(_) => !parts[0],
        Formula::And(_) => !parts.contains(&false),
        Formula::Or(_) => parts.contains(&true),
        Formula::Implies(..) => !parts[0] || parts[1],
        Formula::Iff(..) => parts[0] == parts[1],
        Formula::Branching(_, temporal) if matches!(**temporal, Temporal::Always(..)) => parts[0],
        other => panic!("{other:?}"),
    }
}

#[test]
fn the_theory_has_the_rounds_and_the_faults_of_the_stepper() {
    let (mut faulty, mut sound) = (0, 0);
    for seed in random::seeds(120) {
        let (task, size) = (random::task(seed, false), [2, 2, 1, 3][seed as usize % 4]);
        let (model, context) = (model_at(&task, size as i64), || random::describe(seed, &task));
        let Ok(mut theory) = Theory::new(&task.project, &task.options, &task.constants) else { continue };
        let claim = theory.claim(&task.project.properties[0].formula, None).unwrap();
        let (property, fuel) = (&model.properties[0], Fuel::new(&Control::default()));
        let mut small = Small { theory: &theory, ground: Ground::new(Agents::closed(&theory, size, &fuel).unwrap()) };
        for Expected { state, is_initial, successors } in expectations(&model, seed, 6) {
            let now = small.is(&cells(&theory, &model, size, &state, false));
            let next = small.is(&cells(&theory, &model, size, &state, true));
            assert_eq!(small.allows(&[theory.initial], &[now]), is_initial, "{state:?} in {}", context());
            let claimed = small.allows(&[claim.now], &[now]);
            let is_defined = property.faults.iter().all(|fault| !model.holds(fault.when, &state));
            let is_true = is_defined && satisfies(&model, property.formula.as_ref().unwrap(), &state);
            assert!(claimed == is_true || !claimed && property.text.contains("allowed"), "{state:?} in {}", context());
            assert_eq!(small.allows(&[claim.next], &[next]), claimed, "{state:?} in {}", context());
            if small.allows(&[theory.round, theory.excess], &[now]) {
                continue;
            }
            let has_fault =
                small.allows(&[theory.stuck], &[now]) || small.allows(&[theory.round, theory.fault], &[now]);
            assert_eq!(has_fault, successors.is_none(), "{state:?} in {}", context());
            *(if has_fault { &mut faulty } else { &mut sound }) += 1;
            let mut others = vec![now];
            for successor in successors.iter().flatten() {
                let next = small.is(&cells(&theory, &model, size, successor, true));
                assert!(
                    small.allows(&[theory.round, theory.update], &[now, next]),
                    "{state:?} to {successor:?} in {}",
                    context()
                );
                others.push(!next);
            }
            assert!(has_fault || !small.allows(&[theory.round, theory.update], &others), "{state:?} in {}", context());
        }
    }
    assert!(faulty > 50 && sound > 200, "{faulty} states with a fault and {sound} without");
}
