//! A path formula as something to reach.
//!
//! A formula is co-safe if, with its negations pushed down to the conditions, it has no `G` without
//! a deadline (Kupferman and Vardi, "Model Checking of Safety Properties"). It then holds on exactly
//! those paths on which, after finitely many rounds, nothing of it is left to show. A safe formula is
//! the negation of a co-safe one.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::effort::{Attempt, refuse};
use super::rewrite::condition_of;
use crate::model::{ExprId, Formula, Model, Temporal};

/// A deadline beyond this is often as good as none.
const LONG_DEADLINE: u32 = 1 << 10;

pub type TermId = usize;

/// A formula without negations. Conditions are numbered, and deadlines are in rounds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    Condition(usize),
    All(Vec<TermId>),
    Any(Vec<TermId>),
    Next(TermId),
    Until(TermId, TermId, Option<u32>),
    /// The second holds up to and including a state where the first does, or to the deadline.
    Release(TermId, TermId, Option<u32>),
}

#[derive(Clone)]
pub struct Goal {
    pub conditions: IndexSet<ExprId, FxBuildHasher>,
    pub terms: IndexSet<Term, FxBuildHasher>,
    pub root: TermId,
    /// The goal is the negation of the formula that was asked about.
    pub is_negated: bool,
}

impl Goal {
    /// The formula's state formulas must be conditions.
    pub fn of(model: &mut Model, path: &Formula) -> Attempt<Self> {
        let readings = [false, true].map(|is_negated| {
            let mut goal = Self { conditions: IndexSet::default(), terms: IndexSet::default(), root: 0, is_negated };
            goal.root = Reading { model, goal: &mut goal, done: FxHashMap::default() }.term(path, !is_negated);
            goal
        });
        let is_co_safe = |goal: &Self| !goal.terms.iter().any(|term| matches!(term, Term::Release(_, _, None)));
        let awkwardness = |goal: &Self| (goal.as_until().is_none(), goal.has_long_release());
        match readings.into_iter().filter(is_co_safe).min_by_key(awkwardness) {
            Some(goal) => Ok(goal),
            None => refuse(format!(
                "{} is neither safe nor co-safe: without a deadline, it asks both that something happens (F or U) \
                 and that something lasts (G); give one of the two a deadline, as in F<=10",
                model.describe(path)
            )),
        }
    }

    /// Whether a number of rounds settles the goal on every path.
    pub fn is_bounded(&self) -> bool {
        self.horizon().is_some()
    }

    /// The rounds after which the goal is settled on every path, if there are such.
    pub fn horizon(&self) -> Option<u32> {
        let mut horizons: Vec<u32> = Vec::new();
        for term in &self.terms {
            horizons.push(match term {
                Term::Condition(_) => 0,
                Term::All(parts) | Term::Any(parts) => parts.iter().map(|part| horizons[*part]).max().unwrap_or(0),
                Term::Next(operand) => horizons[*operand].saturating_add(1),
                Term::Until(first, second, deadline) | Term::Release(first, second, deadline) => {
                    horizons[*first].max(horizons[*second]).saturating_add((*deadline)?)
                }
            });
        }
        Some(horizons[self.root])
    }

    /// The longest deadline, if it is long, and all long ones are of `F` or `U`.
    pub fn long_deadline(&self) -> Option<u32> {
        let deadline = |term: &Term| if let Term::Until(_, _, deadline) = term { *deadline } else { None };
        let longest = self.terms.iter().filter_map(deadline).max();
        longest.filter(|rounds| *rounds > LONG_DEADLINE && !self.has_long_release())
    }

    /// The goal in which the long deadlines of `F` and `U` are changed. Shorter ones make it harder to reach.
    pub fn with_long_deadlines(&self, change: impl Fn(u32) -> Option<u32>) -> Self {
        let (mut terms, mut ids) = (IndexSet::default(), Vec::<TermId>::new());
        for term in &self.terms {
            let all = |parts: &[TermId]| parts.iter().map(|part| ids[*part]).collect();
            let changed = match *term {
                Term::Condition(number) => Term::Condition(number),
                Term::All(ref parts) => Term::All(all(parts)),
                Term::Any(ref parts) => Term::Any(all(parts)),
                Term::Next(operand) => Term::Next(ids[operand]),
                Term::Until(hold, target, Some(rounds)) if rounds > LONG_DEADLINE => {
                    Term::Until(ids[hold], ids[target], change(rounds))
                }
                Term::Until(hold, target, deadline) => Term::Until(ids[hold], ids[target], deadline),
                Term::Release(end, hold, deadline) => Term::Release(ids[end], ids[hold], deadline),
            };
            ids.push(terms.insert_full(changed).0);
        }
        Self { conditions: self.conditions.clone(), terms, root: ids[self.root], is_negated: self.is_negated }
    }

    fn has_long_release(&self) -> bool {
        self.terms.iter().any(|term| matches!(term, Term::Release(_, _, Some(rounds)) if *rounds > LONG_DEADLINE))
    }

    /// The two conditions and the deadline of a goal that needs no memory.
    pub fn as_until(&self) -> Option<(usize, usize, Option<u32>)> {
        let Term::Until(hold, target, deadline) = self.terms[self.root] else { return None };
        match (&self.terms[hold], &self.terms[target]) {
            (Term::Condition(hold), Term::Condition(target)) => Some((*hold, *target, deadline)),
            _ => None,
        }
    }
}

struct Reading<'a> {
    model: &'a mut Model,
    goal: &'a mut Goal,
    /// `<->` reads each side twice.
    done: FxHashMap<(*const Formula, bool), TermId>,
}

impl Reading<'_> {
    /// The term for the claim that a formula has a truth value.
    fn term(&mut self, formula: &Formula, value: bool) -> TermId {
        if let Some(done) = self.done.get(&(formula, value)) {
            return *done;
        }
        let id = match (condition_of(self.model, formula), formula) {
            (Some(condition), _) => self.condition(condition, value),
            (None, Formula::Not(operand)) => self.term(operand, !value),
            (None, Formula::And(parts) | Formula::Or(parts)) => {
                let parts = parts.iter().map(|part| self.term(part, value)).collect();
                self.junction(parts, matches!(formula, Formula::And(_)) == value)
            }
            (None, Formula::Implies(left, right)) => {
                let parts = vec![self.term(left, !value), self.term(right, value)];
                self.junction(parts, !value)
            }
            (None, Formula::Iff(left, right)) => {
                let cases = [true, false].map(|case| {
                    let parts = vec![self.term(left, case), self.term(right, case == value)];
                    self.junction(parts, true)
                });
                self.junction(cases.into(), false)
            }
            (None, Formula::Linear(temporal)) => self.temporal(temporal, value),
            (None, _) => unreachable!("state formulas have been replaced by conditions"),
        };
        self.done.insert((formula, value), id);
        id
    }

    fn temporal(&mut self, temporal: &Temporal, value: bool) -> TermId {
        let (is_until, first, second) = match temporal {
            Temporal::Next(operand) => {
                let operand = self.term(operand, value);
                return self.add(Term::Next(operand));
            }
            Temporal::Eventually(goal, _) => (value, self.condition(ExprId::TRUE, value), self.term(goal, value)),
            Temporal::Always(hold, _) => (!value, self.condition(ExprId::FALSE, value), self.term(hold, value)),
            Temporal::Until(hold, goal, _) => (value, self.term(hold, value), self.term(goal, value)),
        };
        let build = if is_until { Term::Until } else { Term::Release };
        self.add(build(first, second, temporal.deadline()))
    }

    fn condition(&mut self, condition: ExprId, value: bool) -> TermId {
        let condition = if value { condition } else { self.model.exprs.not(condition) };
        let (number, _) = self.goal.conditions.insert_full(condition);
        self.add(Term::Condition(number))
    }

    fn junction(&mut self, parts: Vec<TermId>, is_conjunction: bool) -> TermId {
        self.add(if is_conjunction { Term::All(parts) } else { Term::Any(parts) })
    }

    fn add(&mut self, term: Term) -> TermId {
        self.goal.terms.insert_full(term).0
    }
}
