//! The rules and faults that one state leaves possible, worked out as far as the state decides them.
//!
//! A state has many rounds, and in most rules only the pick that sets them off depends on the round.

use std::ops::Range;

use super::evaluate::{Evaluator, OPEN};
use super::shortlist::Shortlist;
use super::states::Packing;
use crate::model::{AgentId, Expr, ExprId, Model, MoveId, RuleId, UpdateId, VarId};

pub struct Live<'a> {
    model: &'a Model,
    packing: &'a Packing,
    /// Each update with whether it is observed, and its rules.
    possible_rules: Vec<(UpdateId, bool, Shortlist)>,
    possible_faults: Shortlist,
    pub updates: Vec<LiveUpdate>,
    pub rules: Vec<LiveRule>,
    writes: Vec<Write>,
    pub faults: Vec<ExprId>,
}

#[derive(Clone)]
pub struct LiveUpdate {
    pub id: UpdateId,
    /// Whether something reads which rule it fires.
    pub is_observed: bool,
    pub rules: Range<usize>,
}

pub struct LiveRule {
    pub id: RuleId,
    when: When,
    writes: Range<usize>,
}

enum When {
    Always,
    Picked(AgentId, MoveId),
    Holds(ExprId),
}

#[derive(Clone, Copy)]
enum Write {
    /// Flips some bits of a word of the state.
    Flip(usize, u64),
    /// The value depends on the round, or is out of range.
    Assign(VarId, ExprId),
}

impl<'a> Live<'a> {
    pub fn new(model: &'a Model, packing: &'a Packing) -> Self {
        let observed = model.observed_updates();
        let possible_rules = model.stored_updates().map(|(id, update)| {
            (id, observed.contains(&id), Shortlist::new(model, update.rules.iter().map(|rule| rule.when)))
        });
        Self {
            model,
            packing,
            possible_rules: possible_rules.collect(),
            possible_faults: Shortlist::new(model, model.faults.iter().map(|fault| fault.when)),
            updates: Vec::new(),
            rules: Vec::new(),
            writes: Vec::new(),
            faults: Vec::new(),
        }
    }

    /// For the evaluator's state, in which it knows the legal moves.
    pub fn find(&mut self, evaluator: &mut Evaluator) {
        let Self { model, packing, updates, rules, writes, faults, .. } = self;
        updates.clear();
        rules.clear();
        writes.clear();
        for &(id, is_observed, ref possible) in &self.possible_rules {
            let first_rule = rules.len();
            for &position in possible.possible(packing, &evaluator.state) {
                let (rule, first_write) = (&model.updates[id].rules[position], writes.len());
                let when = match (evaluator.in_state(rule.when), &model.exprs[rule.when]) {
                    (0, _) => continue,
                    (OPEN, Expr::Picked(agent, picked)) => When::Picked(*agent, *picked),
                    (OPEN, _) => When::Holds(rule.when),
                    _ => When::Always,
                };
                writes.extend(rule.assignments.iter().filter_map(|it| Write::of(*it, packing, evaluator)));
                rules.push(LiveRule { id: RuleId::new(position), when, writes: first_write..writes.len() });
            }
            evaluator.round.fired[id] = None;
            if first_rule < rules.len() {
                updates.push(LiveUpdate { id, is_observed, rules: first_rule..rules.len() });
            }
        }
        faults.clear();
        let possible = self.possible_faults.possible(packing, &evaluator.state);
        faults.extend(possible.iter().map(|it| model.faults[*it].when).filter(|when| evaluator.in_state(*when) != 0));
    }

    /// Makes a rule's writes in the next state. Tells whether every value is in its range.
    #[inline]
    pub fn write(&self, rule: &LiveRule, evaluator: &mut Evaluator, next: &mut [u64]) -> bool {
        for write in &self.writes[rule.writes.clone()] {
            match *write {
                Write::Flip(word, bits) => next[word] ^= bits,
                Write::Assign(variable, value) => match evaluator.in_round(value) {
                    value if self.packing.fits(variable, value) => self.packing.set(next, variable, value),
                    _ => return false,
                },
            }
        }
        true
    }
}

impl LiveRule {
    #[inline]
    pub fn is_ready(&self, evaluator: &mut Evaluator) -> bool {
        match self.when {
            When::Always => true,
            When::Picked(agent, picked) => evaluator.round.picks[agent] == Some(picked),
            When::Holds(condition) => evaluator.in_round(condition) != 0,
        }
    }
}

impl Write {
    /// Nothing if the variable has that value already.
    #[inline]
    fn of((variable, value): (VarId, ExprId), packing: &Packing, evaluator: &mut Evaluator) -> Option<Self> {
        let known = evaluator.in_state(value);
        if known == OPEN || !packing.fits(variable, known) {
            return Some(Self::Assign(variable, value));
        }
        let (word, bits) = packing.difference(&evaluator.state, variable, known);
        (bits != 0).then_some(Self::Flip(word, bits))
    }
}
