//! The meaning of a round, one state at a time. This file is kept simple on purpose: the state
//! spaces and the simulator's faster `stepper` are checked against it, and all evidence is replayed
//! by it before it is shown.

mod circuit;
mod course;
mod entry;
mod evaluation;
mod export;
mod initial;
mod knowledge;
mod obstacle;
mod pilot;
mod probe;
mod prospect;
mod recording;
mod simulator;
mod stepper;
#[cfg(test)]
mod tests;
mod trace;
mod walk;
mod wiring;

use std::cell::LazyCell;

use index_vec::{IndexVec, index_vec};

use crate::model::{AgentId, ExprId, FaultId, Model, MoveId, RuleId, State, Timing, UpdateId, VarId};
pub use course::{ByChance, Course, Recorded, Stop};
pub use entry::Entry;
use evaluation::Evaluation;
pub use export::{Json, write_csv};
pub use initial::InitialStates;
pub use knowledge::{Insight, MOST_VALUES, insight};
pub use obstacle::{Cause, Obstacle};
pub use pilot::{Choices, Dice, Pilot, Situation};
pub use probe::Probe;
pub use recording::{Change, Moment, Reader, Recording};
pub use simulator::{Branch, Preview, Runs, Simulator};
pub(crate) use stepper::Stepper;
pub use trace::{Ending, Trace};
pub use walk::{Fork, Halt, Walk};

/// What each agent does in a round. Only interleaved timing leaves agents without a move.
pub type Picks = IndexVec<AgentId, Option<MoveId>>;

/// Everything that is chosen in one round.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Round {
    pub picks: Picks,
    pub fired: IndexVec<UpdateId, Option<RuleId>>,
}

/// Why a round has no successor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The model does not offer these picks or rules in this state.
    Illegal,
    Fault(FaultId),
    /// The variable would leave its domain. Only in ISPL is this not a fault.
    OutOfRange(VarId),
}

impl Model {
    /// The value of an expression that reads only the state.
    pub fn value(&self, expr: ExprId, state: &State) -> i64 {
        self.value_in_round(expr, state, &Round::default())
    }

    pub fn holds(&self, expr: ExprId, state: &State) -> bool {
        self.value(expr, state) != 0
    }

    /// The value of any expression. What `round` leaves out is not picked or fired.
    pub fn value_in_round(&self, expr: ExprId, state: &State, round: &Round) -> i64 {
        Evaluation::new(&self.exprs, state, round).value(expr)
    }

    /// The moves whose guard holds and whose action the config-settings in force allow.
    pub fn legal_moves(&self, agent: AgentId, state: &State) -> Vec<MoveId> {
        let agent = &self.agents[agent];
        let is_legal = |candidate: &MoveId| {
            self.holds(agent.moves[*candidate].guard, state) && self.holds(agent.action_of(*candidate).allowed, state)
        };
        agent.moves.indices().filter(is_legal).collect()
    }

    /// The rules of an update that hold, given the picks and what earlier updates fired.
    pub fn ready_rules(&self, update: UpdateId, state: &State, round: &Round) -> Vec<RuleId> {
        let rules = &self.updates[update].rules;
        rules.indices().filter(|rule| self.value_in_round(rules[*rule].when, state, round) != 0).collect()
    }

    /// Plays one round, checking every choice in it.
    pub fn successor(&self, state: &State, round: &Round) -> Result<State, Refusal> {
        if !self.offers(state, round) {
            return Err(Refusal::Illegal);
        }
        if let Some(fault) = self.faults.position(|fault| self.value_in_round(fault.when, state, round) != 0) {
            return Err(Refusal::Fault(fault));
        }
        let mut next = state.clone();
        for (id, update) in self.stored_updates() {
            for &(variable, value) in round.fired[id].iter().flat_map(|rule| &update.rules[*rule].assignments) {
                next[variable] = self.value_in_round(value, state, round);
                if !self.variables[variable].domain.bounds().contains(next[variable]) {
                    return Err(Refusal::OutOfRange(variable));
                }
            }
        }
        self.derive(&mut next);
        Ok(next)
    }

    /// The first round with these picks that has the wanted result: a successor, or else a refusal.
    pub fn complete_round(&self, state: &State, picks: Picks, successor: Option<&State>) -> Option<Round> {
        let mut round = Round { picks, fired: index_vec![None; self.updates.len()] };
        let observed = LazyCell::new(|| self.observed_updates());
        let mut untried: Vec<std::vec::IntoIter<Option<RuleId>>> = Vec::new();
        loop {
            if untried.len() < self.updates.len() {
                let update = UpdateId::new(untried.len());
                let mut options = self.firings(update, state, &round);
                options.retain(|rule| successor.is_none_or(|next| self.yields(update, *rule, state, &round, next)));
                options.sort_by_key(|rule| !self.oversteps(update, *rule, state, &round));
                // Which rule fires matters to the rest of the round only if something reads it.
                if options.len() > 1 && !observed.contains(&update) {
                    options.truncate(1);
                }
                untried.push(options.into_iter());
            } else {
                match (self.successor(state, &round), successor) {
                    (Ok(next), Some(wanted)) if next == *wanted => return Some(round),
                    (Err(Refusal::Fault(_) | Refusal::OutOfRange(_)), None) => return Some(round),
                    _ => {}
                }
            }
            loop {
                if let Some(rule) = untried.last_mut()?.next() {
                    round.fired[untried.len() - 1] = rule;
                    break;
                }
                untried.pop();
            }
        }
    }

    /// What an update can fire: a rule that holds, or nothing if none does.
    fn firings(&self, update: UpdateId, state: &State, round: &Round) -> Vec<Option<RuleId>> {
        let ready = self.ready_rules(update, state, round);
        if ready.is_empty() { vec![None] } else { ready.into_iter().map(Some).collect() }
    }

    fn oversteps(&self, update: UpdateId, rule: Option<RuleId>, state: &State, round: &Round) -> bool {
        let mut assignments = rule.iter().flat_map(|rule| &self.updates[update].rules[*rule].assignments);
        assignments.any(|(variable, value)| {
            !self.variables[*variable].domain.bounds().contains(self.value_in_round(*value, state, round))
        })
    }

    fn yields(&self, update: UpdateId, rule: Option<RuleId>, state: &State, round: &Round, next: &State) -> bool {
        let update = &self.updates[update];
        let assignments = rule.map_or(&[][..], |rule| &update.rules[rule].assignments);
        update.variables().into_iter().filter(|variable| !self.is_derived(*variable)).all(|variable| {
            let assigned = assignments.iter().find(|(target, _)| *target == variable);
            next[variable] == assigned.map_or(state[variable], |(_, value)| self.value_in_round(*value, state, round))
        })
    }

    fn offers(&self, state: &State, round: &Round) -> bool {
        if round.picks.len() != self.agents.len() || round.fired.len() != self.updates.len() {
            return false;
        }
        let acting = round.picks.iter().flatten().count();
        let scheduled = match self.timing {
            Timing::Synchronous => acting == self.agents.len(),
            Timing::Interleaved if acting == 0 => {
                self.agents.indices().all(|agent| self.legal_moves(agent, state).is_empty())
            }
            Timing::Interleaved => acting == 1,
        };
        let is_legal = |(agent, pick): (AgentId, &Option<MoveId>)| {
            pick.is_none_or(|pick| self.legal_moves(agent, state).contains(&pick))
        };
        scheduled
            && round.picks.iter_enumerated().all(is_legal)
            && round.fired.iter_enumerated().all(|(update, rule)| self.firings(update, state, round).contains(rule))
    }
}
