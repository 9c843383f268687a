//! Probabilities inside other formulas, and other formulas inside probabilities.
//!
//! From the inside out, each part that the enclosing method cannot read is decided in every reachable
//! state, and replaced by a condition that holds in just those.

use std::sync::Arc;

use super::build::{Arena, Lineup};
use super::effort::{Attempt, Effort, refuse};
use super::game::Node;
use super::task::{Board, Task};
use crate::control::{Control, Stoppable};
use crate::logic::{Logic, unsupported};
use crate::model::{ExprId, Formula, Model, Odds, Query};
use crate::space::{Engine, Job, Membership, Space, run};
use crate::step::InitialStates;

pub struct Flattener<'a> {
    pub model: Model,
    /// Where a part of the formula has no value.
    pub undefined: ExprId,
    pub control: &'a Control,
}

impl Flattener<'_> {
    /// The question, with conditions for its state formulas.
    pub fn task(&mut self, odds: &Odds) -> Attempt<Task> {
        let mut odds = odds.clone();
        self.flatten_path(&mut odds.path)?;
        Task::new(self.model.clone(), &odds, self.undefined)
    }

    /// Replaces each probability by a condition. With `is_at_start`, only initial states matter.
    pub fn flatten(&mut self, formula: &mut Formula, is_at_start: bool) -> Attempt<()> {
        let Formula::Chance(odds) = formula else {
            let is_at_start = is_at_start && formula.is_boolean();
            return formula.operands_mut().into_iter().try_for_each(|operand| self.flatten(operand, is_at_start));
        };
        if !matches!(odds.query, Query::Threshold(..)) {
            return refuse(
                "\"=?\" asks for a number, so it must be the whole formula; inside another, use a threshold",
            );
        }
        let (task, effort) = (self.task(odds)?, &mut Effort::new(self.control, Effort::UNLIMITED));
        let is_one_state = is_at_start && self.has_one_initial_state(effort)?;
        let lineup = if is_one_state { task.lineup(effort)? } else { task.listed() };
        let arena = Arena::build(&task.model, &lineup, effort)?;
        let board = Board { lineup: &lineup, arena: &arena, is_everywhere: !is_at_start };
        let judgements = task.judge_states(board, self.control.interval_width(), effort)?;
        let text = self.model.describe(formula);
        let Some(truths) = judgements.iter().map(|judgement| judgement.truth).collect::<Option<Vec<bool>>>() else {
            return refuse(format!("in some state, the probability in {text} is too close to its threshold to tell"));
        };
        *formula = Formula::Atom(self.tabulate(&arena, &truths), text);
        Ok(())
    }

    fn flatten_path(&mut self, path: &mut Formula) -> Attempt<()> {
        if path.is_boolean() || matches!(path, Formula::Linear(_)) {
            return path.operands_mut().into_iter().try_for_each(|operand| self.flatten_path(operand));
        }
        self.flatten(path, false)?;
        if matches!(path, Formula::Atom(..) | Formula::Allowed(..)) {
            return Ok(());
        }
        if path.contains(&|part| matches!(part, Formula::Budget(_))) {
            return refuse("a budget cannot stand inside a probability");
        }
        if let Some(reason) = unsupported(&self.model, path) {
            return refuse(reason);
        }
        let arena = Arena::build(&self.model, &Lineup::default(), &mut Effort::new(self.control, Effort::UNLIMITED))?;
        let holds = run(&Arc::new(self.model.clone()), Engine::Automatic, self.control, Where(path.clone()), drop)?;
        let truths = Vec::from_iter((0..arena.states.count()).map(|number| {
            let mut state = arena.packing.unpack(arena.states.row(number));
            self.model.derive(&mut state);
            holds(&state)
        }));
        *path = Formula::Atom(self.tabulate(&arena, &truths), self.model.describe(path));
        Ok(())
    }

    fn has_one_initial_state(&self, effort: &mut Effort) -> Attempt<bool> {
        let (mut search, mut count) = (InitialStates::new(&self.model), 0);
        while !search.is_finished() && count < 2 {
            effort.spend(32)?;
            count += usize::from(search.advance(|| false).is_some());
        }
        Ok(count == 1)
    }

    /// A condition that has these values in the arena's first states.
    fn tabulate(&mut self, arena: &Arena<f64>, truths: &[bool]) -> ExprId {
        let mut states = Vec::from_iter(0..truths.len() as Node);
        states.sort_unstable_by_key(|state| arena.states.row(*state));
        self.decision(arena, truths, &states)
    }

    /// Halves the states, which are in order, at the first variable in which they differ.
    fn decision(&mut self, arena: &Arena<f64>, truths: &[bool], states: &[Node]) -> ExprId {
        let holding = states.iter().filter(|state| truths[**state as usize]).count();
        if holding == 0 || holding == states.len() {
            return self.model.exprs.constant((holding > 0).into());
        }
        let value = |state: Node, variable| arena.packing.get(arena.states.row(state), variable);
        let (first, middle, last) = (states[0], states[states.len() / 2], states[states.len() - 1]);
        let variable = self.model.variables.indices().find(|id| value(first, *id) != value(last, *id));
        let variable = variable.expect("two states differ");
        let limit = value(middle, variable).max(value(first, variable) + 1);
        let (below, above) = states.split_at(states.partition_point(|state| value(*state, variable) < limit));
        let (below, above) = (self.decision(arena, truths, below), self.decision(arena, truths, above));
        let (variable, limit) = (self.model.read(variable), self.model.exprs.constant(limit));
        let is_below = self.model.exprs.less(variable, limit);
        self.model.exprs.if_else(is_below, below, above)
    }
}

/// Finds where a formula holds.
struct Where(Formula);

impl Job for Where {
    type Event = ();
    type Output = Membership;

    fn run<S: Space>(&self, space: &mut S, _emit: &dyn Fn(())) -> Stoppable<Membership> {
        let space = &*space;
        Ok(space.detached(&Logic::new(space)?.states(&self.0)?))
    }
}
