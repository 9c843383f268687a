//! The deterministic automaton of a goal, built as far as it is used.
//!
//! Its states are what is left to show, found by progression (Bacchus and Kabanza, "Using Temporal
//! Logics to Express Search Control Knowledge for Planning"). They are kept as disjunctions of
//! conjunctions in which nothing implies anything else, so there are finitely many.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::effort::{Attempt, Effort};
use super::goal::{Goal, Term, TermId};
use crate::control::Stopped;

const MAX_ALTERNATIVES: usize = 1 << 10;
const NO_DEADLINE: u32 = u32::MAX;

/// A state of the automaton.
pub type Memory = u32;
/// A number for the truth values of the goal's conditions in some state.
pub type Letter = u32;

pub const WON: Memory = 0;
pub const LOST: Memory = 1;
pub const START: Memory = 2;

/// Terms in order, each with the rounds that it has left.
type Duties = Vec<(TermId, u32)>;
type Alternatives = Vec<Duties>;

pub struct Automaton {
    goal: Goal,
    letters: IndexSet<Vec<bool>, FxBuildHasher>,
    memories: IndexSet<Alternatives, FxBuildHasher>,
    steps: FxHashMap<(Memory, Letter), Memory>,
    duties: usize,
}

impl Automaton {
    pub fn new(goal: &Goal) -> Self {
        let memories = [vec![vec![]], vec![], vec![vec![fresh(goal, goal.root)]]].into_iter().collect();
        Self { goal: goal.clone(), letters: IndexSet::default(), memories, steps: FxHashMap::default(), duties: 0 }
    }

    pub fn bytes(&self) -> usize {
        16 * (self.duties + self.steps.len()) + 96 * self.memories.len()
    }

    pub fn letter(&mut self, truths: &[bool]) -> Letter {
        self.letters.get_index_of(truths).unwrap_or_else(|| self.letters.insert_full(truths.to_vec()).0) as Letter
    }

    /// What is left to show from the next state on.
    pub fn step(&mut self, memory: Memory, letter: Letter, effort: &mut Effort) -> Attempt<Memory> {
        if let Some(next) = self.known_step(memory, letter) {
            return Ok(next);
        }
        let truths = &self.letters[letter as usize];
        let mut progression = Progression { goal: &self.goal, truths, effort, done: FxHashMap::default() };
        let mut left = Vec::new();
        for duties in &self.memories[memory as usize] {
            let rest = progression.all(duties.iter().copied())?;
            left = progression.either(left, rest)?;
        }
        self.duties += left.iter().map(Vec::len).sum::<usize>();
        let next = self.memories.insert_full(left).0 as Memory;
        self.steps.insert((memory, letter), next);
        Ok(next)
    }

    pub fn known_step(&self, memory: Memory, letter: Letter) -> Option<Memory> {
        self.steps.get(&(memory, letter)).copied()
    }
}

fn fresh(goal: &Goal, term: TermId) -> (TermId, u32) {
    match goal.terms[term] {
        Term::Until(_, _, Some(deadline)) | Term::Release(_, _, Some(deadline)) => (term, deadline),
        _ => (term, NO_DEADLINE),
    }
}

struct Progression<'a, 'c> {
    goal: &'a Goal,
    truths: &'a [bool],
    effort: &'a mut Effort<'c>,
    done: FxHashMap<(TermId, u32), Alternatives>,
}

impl Progression<'_, '_> {
    fn after(&mut self, (term, rounds): (TermId, u32)) -> Attempt<Alternatives> {
        if let Some(done) = self.done.get(&(term, rounds)) {
            return Ok(done.clone());
        }
        let goal = self.goal;
        let truth = |holds: bool| if holds { vec![vec![]] } else { vec![] };
        let later = |at_the_end: bool| match rounds {
            0 => truth(at_the_end),
            _ => vec![vec![(term, rounds - u32::from(!matches!(goal.terms[term], Term::Until(_, _, None))))]],
        };
        let left = match &goal.terms[term] {
            Term::Condition(number) => truth(self.truths[*number]),
            Term::All(parts) => self.all(parts.iter().map(|part| fresh(goal, *part)))?,
            Term::Any(parts) => parts.iter().try_fold(Vec::new(), |any, part| {
                let part = self.after(fresh(goal, *part))?;
                self.either(any, part)
            })?,
            Term::Next(operand) => vec![vec![fresh(goal, *operand)]],
            Term::Until(hold, target, _) => {
                let (hold, target) = (self.after(fresh(goal, *hold))?, self.after(fresh(goal, *target))?);
                let waiting = self.both(&hold, &later(false))?;
                self.either(target, waiting)?
            }
            Term::Release(end, hold, _) => {
                let (end, hold) = (self.after(fresh(goal, *end))?, self.after(fresh(goal, *hold))?);
                let going_on = self.either(end, later(true))?;
                self.both(&hold, &going_on)?
            }
        };
        self.done.insert((term, rounds), left.clone());
        Ok(left)
    }

    fn all(&mut self, mut duties: impl Iterator<Item = (TermId, u32)>) -> Attempt<Alternatives> {
        duties.try_fold(vec![vec![]], |all, duty| {
            let part = self.after(duty)?;
            self.both(&all, &part)
        })
    }

    fn both(&mut self, one: &Alternatives, other: &Alternatives) -> Attempt<Alternatives> {
        one.iter().try_fold(Vec::new(), |any, first| {
            let joined = other.iter().map(|second| self.joined(first, second)).collect();
            self.either(any, joined)
        })
    }

    /// `kept` has no alternative that implies another.
    fn either(&mut self, mut kept: Alternatives, more: Alternatives) -> Attempt<Alternatives> {
        for duties in more {
            self.effort.spend(16 * (kept.len() as u64 + 1) * (duties.len() as u64 + 1))?;
            if !kept.iter().any(|other| self.implies(&duties, other)) {
                kept.retain(|other| !self.implies(other, &duties));
                kept.push(duties);
            }
        }
        kept.sort_unstable();
        if kept.len() > MAX_ALTERNATIVES { Err(Stopped::FormulaLimit.into()) } else { Ok(kept) }
    }

    fn joined(&self, one: &Duties, other: &Duties) -> Duties {
        let mut duties = [&one[..], other].concat();
        duties.sort_unstable_by_key(|duty| (duty.0, std::cmp::Reverse(self.strength(*duty))));
        duties.dedup_by_key(|duty| duty.0);
        duties
    }

    fn implies(&self, strong: &Duties, weak: &Duties) -> bool {
        weak.iter().all(|duty| {
            let found = strong.binary_search_by_key(&duty.0, |other| other.0);
            found.is_ok_and(|at| self.strength(strong[at]) >= self.strength(*duty))
        })
    }

    /// Of two duties with one term, the stronger implies the weaker.
    fn strength(&self, (term, rounds): (TermId, u32)) -> u32 {
        if matches!(self.goal.terms[term], Term::Release(..)) { rounds } else { !rounds }
    }
}
