//! The actions of ISPL's agents, and how they stand for the model's moves.
//!
//! With interleaved timing every agent still picks an action, and the environment's action says
//! whose turn it is. The turn is then no part of any state or view.

use rustc_hash::FxHashMap;

use super::condition::{Condition, Subject};
use super::values::Values;
use super::{Checked, Exporter};
use crate::model::{ActionId, AgentId, ENVIRONMENT, MoveId, Timing};

/// The move of an agent whose turn it is not.
const NO_MOVE: i64 = -1;

/// An agent of the ISPL file. The first ones are the model's agents.
#[derive(Default)]
pub struct Party {
    pub name: String,
    pub remark: Option<String>,
    pub actions: Vec<Act>,
    /// The last action is enabled exactly where no other is.
    pub ends_with_other: bool,
    /// The environment's action that lets this agent move.
    turn: Option<usize>,
}

pub struct Act {
    pub name: String,
    pub enabled: Condition,
    /// The moves that it stands for, whose guards exclude each other.
    moves: Vec<MoveId>,
}

impl Act {
    pub fn new(name: String, enabled: Condition) -> Self {
        Self { name, enabled, moves: Vec::new() }
    }
}

impl Exporter<'_> {
    pub(super) fn define_protocols(&mut self) -> Checked<()> {
        let is_interleaved = self.model.timing == Timing::Interleaved;
        for (id, agent) in self.model.agents.iter_enumerated() {
            let actions = self.actions(id)?;
            let mut moves: Vec<i64> = actions.iter().flat_map(|act| &act.moves).map(|id| id.index() as i64).collect();
            moves.extend(is_interleaved.then_some(NO_MOVE));
            moves.sort_unstable();
            self.simplifier.possible.insert(Subject::Move(id), moves.into_iter().collect());
            let (name, mut turn) = (agent.name.clone(), None);
            if is_interleaved && id != ENVIRONMENT && !actions.is_empty() {
                let can_move = self.some_enabled(&actions);
                turn = Some(self.parties[0].actions.len());
                self.parties[0].actions.push(Act::new(format!("turn {name}"), can_move));
            }
            self.parties.push(Party { name, actions, turn, ..Party::default() });
        }
        for index in 0..self.parties.len() {
            let mut actions = std::mem::take(&mut self.parties[index].actions);
            let stuck = self.some_enabled(&actions).negated();
            if (is_interleaved && stuck != Condition::FALSE) || actions.is_empty() {
                actions.push(Act::new("idle".to_owned(), if is_interleaved { stuck } else { Condition::FALSE }));
            }
            let (last, others) = actions.split_last().expect("there is an action");
            self.parties[index].ends_with_other = self.some_enabled(others).negated() == last.enabled;
            self.set_actions(index, actions);
        }
        Ok(())
    }

    pub(super) fn set_actions(&mut self, party: usize, actions: Vec<Act>) {
        self.simplifier.possible.insert(Subject::Action(party), Values::between(0, actions.len() as i64 - 1));
        self.parties[party].actions = actions;
    }

    fn some_enabled(&mut self, actions: &[Act]) -> Condition {
        self.simplifier.any(actions.iter().map(|act| act.enabled.clone()))
    }

    /// An action of the model becomes several if an agent can choose between its transitions.
    fn actions(&mut self, id: AgentId) -> Checked<Vec<Act>> {
        let agent = &self.model.agents[id];
        let mut actions: Vec<Act> = Vec::new();
        let mut namesakes: FxHashMap<ActionId, Vec<usize>> = FxHashMap::default();
        for (picked, one) in agent.moves.iter_enumerated() {
            let [guard, allowed] = [one.guard, agent.action_of(picked).allowed].map(|test| self.condition(test));
            let legal = self.simplifier.all([guard, allowed]);
            self.proceed(&one.origin)?;
            if legal == Condition::FALSE {
                continue;
            }
            let namesakes = namesakes.entry(one.action).or_default();
            let is_apart = |index: &usize| self.simplifier.exclude_each_other(&actions[*index].enabled, &legal);
            let index = namesakes.iter().copied().find(is_apart).unwrap_or(actions.len());
            if index == actions.len() {
                namesakes.push(index);
                actions.push(Act::new(agent.action_of(picked).label(), Condition::FALSE));
            }
            actions[index].enabled = self.simplifier.any([actions[index].enabled.clone(), legal]);
            actions[index].moves.push(picked);
        }
        Ok(actions)
    }

    /// The same condition, with tests of actions in place of tests of moves.
    pub(super) fn in_actions(&mut self, condition: Condition) -> Condition {
        match condition {
            Condition::In(Subject::Move(agent), moves) => {
                let possible = &self.simplifier.possible[&Subject::Move(agent)];
                if possible.intersect(&moves).contains(NO_MOVE) {
                    self.picks_among(agent, &moves.complement()).negated()
                } else {
                    self.picks_among(agent, &moves)
                }
            }
            Condition::Junction(is_all, parts) => {
                let parts = parts.into_iter().map(|part| self.in_actions(part)).collect();
                self.simplifier.all([Condition::Junction(is_all, parts)])
            }
            other => other,
        }
    }

    fn picks_among(&mut self, agent: AgentId, wanted: &Values) -> Condition {
        let (party, subject) = (&self.parties[agent.index()], Subject::Action(agent.index()));
        let is_wanted = |picked: &MoveId| wanted.contains(picked.index() as i64);
        let turn = party.turn.map(|turn| Condition::is(Subject::Action(0), turn));
        let actions = party.actions.iter().enumerate().filter(|(_, act)| act.moves.iter().any(is_wanted));
        let actions: Vec<(usize, Vec<MoveId>)> = actions.map(|(index, act)| (index, act.moves.clone())).collect();
        let takes_any = party.actions.iter().flat_map(|act| &act.moves).all(is_wanted);
        if let (Some(turn), true) = (&turn, takes_any) {
            return turn.clone();
        }
        let mut ways = Vec::new();
        for (index, moves) in actions {
            let (chosen, others): (Vec<MoveId>, Vec<MoveId>) = moves.into_iter().partition(is_wanted);
            let marks: Vec<Condition> = chosen.iter().map(|picked| self.mark(agent, *picked, &others)).collect();
            let marked = self.simplifier.any(marks);
            ways.push(self.simplifier.all([Condition::is(subject, index), marked]));
        }
        let takes = self.simplifier.any(ways);
        self.simplifier.all(turn.into_iter().chain([takes]))
    }

    /// What tells a move from others of its action: its source state if that does, or else its guard.
    fn mark(&mut self, agent: AgentId, picked: MoveId, others: &[MoveId]) -> Condition {
        if others.is_empty() {
            return Condition::TRUE;
        }
        let (moves, source) = (&self.model.agents[agent].moves, self.source_test(agent, picked));
        let is_enough = others.iter().all(|other| {
            let guard = self.condition(moves[*other].guard);
            self.simplifier.exclude_each_other(&source, &guard)
        });
        if is_enough { source } else { self.condition(moves[picked].guard) }
    }

    /// The first test of a move's guard, which is that of its source state.
    pub(super) fn source_test(&mut self, agent: AgentId, picked: MoveId) -> Condition {
        self.condition(self.model.exprs.conjuncts(self.model.agents[agent].moves[picked].guard)[0])
    }
}
