//! Every reachable state, found by trying every round on the stepper.

use std::collections::{BTreeMap, BTreeSet};

use cellwright_engine::model::{ActionId, AgentId, Model, MoveId, State, Timing, VarId};
use cellwright_engine::step::{Refusal, Round};

/// The agents, actions and views that are denied.
pub type Table = BTreeSet<(AgentId, ActionId, Vec<i64>)>;

pub struct Graph<'m> {
    pub model: &'m Model,
    pub states: Vec<State>,
    /// The first this many states are the initial ones.
    pub initial: usize,
    /// Each state's distance from an initial one.
    pub depths: Vec<usize>,
    pub steps: Vec<Vec<Step>>,
    /// The states with a round that meets a fault.
    pub faulting: Vec<usize>,
    /// Those with a round that leaves a range.
    pub overstepping: Vec<usize>,
    denied: Table,
}

pub struct Step {
    pub round: Round,
    pub to: usize,
}

impl<'m> Graph<'m> {
    pub fn new(model: &'m Model, denied: Table) -> Self {
        Self::up_to(model, denied, usize::MAX)
    }

    /// Only the first `limit` states get their steps.
    pub fn up_to(model: &'m Model, denied: Table, limit: usize) -> Self {
        let domains = model.variables.indices().map(|variable| starting_values(model, variable));
        let states: Vec<State> =
            product(domains).into_iter().map(State::from).filter(|state| model.holds(model.initial, state)).collect();
        let mut numbers: BTreeMap<State, usize> = states.iter().cloned().zip(0..).collect();
        let (initial, depths) = (states.len(), vec![0; states.len()]);
        let mut graph = Self {
            model,
            states,
            initial,
            depths,
            steps: Vec::new(),
            faulting: Vec::new(),
            overstepping: Vec::new(),
            denied,
        };
        while graph.steps.len() < graph.states.len().min(limit) {
            let (from, mut steps) = (graph.steps.len(), Vec::new());
            for round in graph.rounds(from) {
                match model.successor(&graph.states[from], &round) {
                    Ok(next) => {
                        let to = *numbers.entry(next).or_insert_with_key(|next| {
                            graph.states.push(next.clone());
                            graph.depths.push(graph.depths[from] + 1);
                            graph.states.len() - 1
                        });
                        steps.push(Step { round, to });
                    }
                    Err(Refusal::Fault(_)) => graph.faulting.push(from),
                    Err(Refusal::OutOfRange(_)) => graph.overstepping.push(from),
                    Err(Refusal::Illegal) => {}
                }
            }
            graph.steps.push(steps);
        }
        graph
    }

    pub fn view(&self, state: usize, agent: AgentId) -> Vec<i64> {
        self.model.agents[agent].view.iter().map(|seen| self.states[state][seen.variable]).collect()
    }

    pub fn allows(&self, state: usize, agent: AgentId, action: ActionId) -> bool {
        self.model.holds(self.model.agents[agent].actions[action].allowed, &self.states[state])
            && !self.denied.contains(&(agent, action, self.view(state, agent)))
    }

    pub fn legal_moves(&self, state: usize, agent: AgentId) -> Vec<MoveId> {
        let mut moves = self.model.legal_moves(agent, &self.states[state]);
        moves.retain(|legal| self.allows(state, agent, self.model.agents[agent].moves[*legal].action));
        moves
    }

    pub fn is_legal(&self, state: usize, agent: AgentId, moves: &[MoveId]) -> bool {
        self.legal_moves(state, agent).iter().any(|legal| moves.contains(legal))
    }

    /// Includes picks that the timing forbids, which the stepper then refuses.
    fn rounds(&self, state: usize) -> Vec<Round> {
        let model = self.model;
        let idle = (model.timing == Timing::Interleaved).then_some(None);
        let picks = product(
            model
                .agents
                .indices()
                .map(|agent| self.legal_moves(state, agent).into_iter().map(Some).chain(idle).collect()),
        );
        let unfired =
            picks.into_iter().map(|picks| Round { picks: picks.into(), fired: vec![None; model.updates.len()].into() });
        model.updates.indices().fold(unfired.collect(), |rounds: Vec<Round>, update| {
            let firings = |round: Round| {
                let fire = |rule| {
                    let mut round = round.clone();
                    round.fired[update] = Some(rule);
                    round
                };
                let fired: Vec<Round> =
                    model.ready_rules(update, &self.states[state], &round).into_iter().map(fire).collect();
                if fired.is_empty() { vec![round] } else { fired }
            };
            rounds.into_iter().flat_map(firings).collect()
        })
    }
}

/// The values that no part of the initial condition about this variable alone rules out.
fn starting_values(model: &Model, variable: VarId) -> Vec<i64> {
    let mut own = model.exprs.conjuncts(model.initial);
    own.retain(|part| model.exprs.reads([*part]).variables.into_iter().eq([variable]));
    let is_possible =
        |value: &i64| own.iter().all(|part| model.holds(*part, &vec![*value; model.variables.len()].into()));
    let bounds = model.variables[variable].domain.bounds();
    (bounds.low..=bounds.high).filter(is_possible).collect()
}

pub fn product<T: Clone>(factors: impl Iterator<Item = Vec<T>>) -> Vec<Vec<T>> {
    factors.fold(vec![Vec::new()], |tuples, factor| {
        tuples
            .iter()
            .flat_map(|tuple| factor.iter().map(move |item| [tuple.clone(), vec![item.clone()]].concat()))
            .collect()
    })
}
