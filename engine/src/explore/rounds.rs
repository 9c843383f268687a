//! The rounds from one state, counted through like the digits of a number and never all held.

use index_vec::index_vec;
use num_bigint::BigUint;

use crate::model::{AgentId, Model, MoveId, RuleId, State, Timing, UpdateId};
use crate::step::Round;

#[derive(Clone)]
pub struct Rounds {
    /// Each wheel gives one pick. With interleaved timing there is one for all agents together.
    wheels: Vec<Wheel>,
    /// For each update, the rules that hold and have not been fired yet, last first.
    untried: Vec<Vec<RuleId>>,
    round: Round,
    is_spent: bool,
    pub joint_actions_done: u64,
}

#[derive(Clone)]
struct Wheel {
    picks: Vec<(AgentId, MoveId)>,
    position: usize,
}

impl Rounds {
    pub fn new(model: &Model, state: &State) -> Self {
        let picks_of = |agent| Vec::from_iter(model.legal_moves(agent, state).into_iter().map(|legal| (agent, legal)));
        let mut picks: Vec<Vec<_>> = model.agents.indices().map(picks_of).collect();
        if model.timing == Timing::Interleaved {
            picks = Vec::from_iter(Some(picks.concat()).filter(|all| !all.is_empty()));
        }
        let mut rounds = Self {
            is_spent: picks.iter().any(Vec::is_empty),
            wheels: picks.into_iter().map(|picks| Wheel { picks, position: 0 }).collect(),
            untried: Vec::new(),
            round: Round { picks: index_vec![None; model.agents.len()], fired: index_vec![None; model.updates.len()] },
            joint_actions_done: 0,
        };
        if !rounds.is_spent {
            rounds.pick(model, state);
        }
        rounds
    }

    pub fn joint_actions(&self) -> BigUint {
        self.wheels.iter().map(|wheel| BigUint::from(wheel.picks.len())).product()
    }

    pub fn current(&self) -> Option<&Round> {
        (!self.is_spent).then_some(&self.round)
    }

    /// Other rules come before other picks, and the first agents' picks change fastest.
    pub fn advance(&mut self, model: &Model, state: &State) {
        while let Some(rules) = self.untried.last_mut() {
            if let Some(rule) = rules.pop() {
                self.round.fired[self.untried.len() - 1] = Some(rule);
                return self.fire_the_rest(model, state);
            }
            self.untried.pop();
        }
        self.joint_actions_done += 1;
        self.is_spent = self.wheels.iter_mut().all(|wheel| {
            wheel.position = (wheel.position + 1) % wheel.picks.len();
            wheel.position == 0
        });
        self.pick(model, state);
    }

    fn pick(&mut self, model: &Model, state: &State) {
        self.round.picks.raw.fill(None);
        for (agent, picked) in self.wheels.iter().map(|wheel| wheel.picks[wheel.position]) {
            self.round.picks[agent] = Some(picked);
        }
        self.fire_the_rest(model, state);
    }

    fn fire_the_rest(&mut self, model: &Model, state: &State) {
        for update in (self.untried.len()..model.updates.len()).map(UpdateId::new) {
            let mut ready = model.ready_rules(update, state, &self.round);
            ready.reverse();
            self.round.fired[update] = ready.pop();
            self.untried.push(ready);
        }
    }
}
