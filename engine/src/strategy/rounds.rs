//! Lists all the ways in which a round can go, with the stepper alone.

use std::cell::Cell;

use index_vec::index_vec;
use indexmap::IndexMap;

use crate::control::{Control, Stoppable, Stopped};
use crate::model::{AgentId, Model, MoveId, State, UpdateId};
use crate::step::{Refusal, Round};

pub struct Rounds<'r> {
    model: &'r Model,
    control: &'r Control,
    /// How many more may be tried.
    allowance: Cell<usize>,
}

impl<'r> Rounds<'r> {
    pub fn new(model: &'r Model, control: &'r Control, allowance: usize) -> Self {
        Self { model, control, allowance: Cell::new(allowance) }
    }

    /// Every combination of a legal move for each of the agents, in order.
    pub fn joint_moves(&self, agents: &[AgentId], state: &State) -> Stoppable<Vec<Vec<MoveId>>> {
        let mut combinations = vec![Vec::new()];
        for agent in agents {
            let legal = self.model.legal_moves(*agent, state);
            self.spend(combinations.len() * legal.len().saturating_sub(1))?;
            let extended =
                |start: &Vec<MoveId>| Vec::from_iter(legal.iter().map(|last| [start, &[*last][..]].concat()));
            combinations = combinations.iter().flat_map(extended).collect();
        }
        Ok(combinations)
    }

    /// The states that can follow the coalition's moves, each with the first round that leads to it.
    /// There are none if a model fault can follow, as the coalition must not risk one.
    pub fn outcomes(
        &self,
        state: &State,
        coalition: &[AgentId],
        moves: &[MoveId],
    ) -> Stoppable<IndexMap<State, Round>> {
        let model = self.model;
        let others = Vec::from_iter(model.agents.indices().filter(|agent| !coalition.contains(agent)));
        let mut outcomes = IndexMap::new();
        for answer in self.joint_moves(&others, state)? {
            let mut round =
                Round { picks: index_vec![None; model.agents.len()], fired: index_vec![None; model.updates.len()] };
            for (agent, picked) in coalition.iter().zip(moves).chain(others.iter().zip(&answer)) {
                round.picks[*agent] = Some(*picked);
            }
            for round in self.firings(state, round)? {
                match model.successor(state, &round) {
                    Ok(next) => drop(outcomes.entry(next).or_insert(round)),
                    Err(Refusal::Fault(_)) => return Ok(IndexMap::new()),
                    Err(Refusal::Illegal | Refusal::OutOfRange(_)) => {}
                }
            }
        }
        Ok(outcomes)
    }

    /// The rounds with these picks, one for each choice of rules.
    fn firings(&self, state: &State, picked: Round) -> Stoppable<Vec<Round>> {
        let (mut complete, mut pending) = (Vec::new(), vec![(picked, 0)]);
        while let Some((mut round, first)) = pending.pop() {
            self.spend(1)?;
            for update in (first..self.model.updates.len()).map(UpdateId::new) {
                let ready = self.model.ready_rules(update, state, &round);
                for other in ready.iter().skip(1).rev() {
                    round.fired[update] = Some(*other);
                    pending.push((round.clone(), update.index() + 1));
                }
                round.fired[update] = ready.first().copied();
            }
            complete.push(round);
        }
        Ok(complete)
    }

    fn spend(&self, rounds: usize) -> Stoppable<()> {
        self.allowance.set(self.allowance.get().checked_sub(rounds).ok_or(Stopped::RunLimit)?);
        self.control.proceed()
    }
}
