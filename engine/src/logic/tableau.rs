//! Splits what a formula asks into what must hold now and what is promised for the next state.
//!
//! This is the expansion of Gerth, Peled, Vardi and Wolper, "Simple On-the-fly Automatic
//! Verification of Linear Temporal Logic" (1995), with sets of states in the place of propositions.
//! It serves linear formulas, and branching ones whose environment may prune its moves.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Claim, Logic};
use crate::control::{Stoppable, Stopped};
use crate::model::{Formula, Quantifier, Temporal};
use crate::space::{Space, StateSet};

/// The most ways to meet one set of duties, and the most nodes of an automaton or a game.
pub const LARGEST_TABLEAU: usize = 20_000;

pub type DutyId = usize;
pub type Duties = BTreeSet<DutyId>;

/// Each set of promises, with the states in which making them is enough.
pub type Options<Set> = BTreeMap<BTreeSet<Promise>, Set>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Promise {
    pub duty: DutyId,
    /// Made for every successor, not just for some.
    pub is_for_all: bool,
    /// The duty is an "until" without a deadline, which must not be put off for ever.
    pub is_put_off: bool,
}

/// Which temporal operators are taken apart. The others count as state formulas.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    Linear,
    Branching,
}

/// A formula in negation normal form.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Duty<'f> {
    Now(Claim<'f>),
    All(Vec<DutyId>),
    Any(Vec<DutyId>),
    Next {
        is_for_all: bool,
        duty: DutyId,
    },
    /// `left U right` if it must end, and else `left R right`.
    Span {
        is_for_all: bool,
        must_end: bool,
        left: DutyId,
        right: DutyId,
        deadline: Option<u32>,
    },
}

pub struct Tableau<'l, 's, S: Space> {
    logic: &'l Logic<'s, S>,
    reading: Reading,
    duties: IndexSet<Duty<'s>, FxBuildHasher>,
    options: BTreeMap<DutyId, Options<S::Set>>,
}

impl Reading {
    pub fn takes_apart(self, formula: &Formula) -> bool {
        match formula {
            Formula::Linear(_) => self == Self::Linear,
            Formula::Branching(..) => self == Self::Branching,
            _ => formula.is_boolean() && formula.operands().into_iter().any(|operand| self.takes_apart(operand)),
        }
    }
}

impl<'l, 's, S: Space> Tableau<'l, 's, S> {
    pub fn new(logic: &'l Logic<'s, S>, reading: Reading) -> Self {
        Self { logic, reading, duties: IndexSet::default(), options: BTreeMap::new() }
    }

    /// The duty to make a claim right.
    pub fn duty(&mut self, claim: Claim<'s>) -> DutyId {
        let duty = match (claim.formula, claim.alternatives()) {
            (formula, _) if !self.reading.takes_apart(formula) => Duty::Now(claim),
            (Formula::Branching(quantifier, temporal), _) => {
                self.temporal(temporal, claim.value, claim.value == (*quantifier == Quantifier::All))
            }
            (Formula::Linear(temporal), _) => self.temporal(temporal, claim.value, true),
            (_, alternatives) => {
                let all = |claims: Vec<Claim<'s>>| {
                    let parts = Duty::All(claims.into_iter().map(|claim| self.duty(claim)).collect());
                    self.store(parts)
                };
                Duty::Any(alternatives.into_iter().flatten().map(all).collect())
            }
        };
        self.store(duty)
    }

    /// The parts of a duty that must all be met, and apart from them each `p` of a part `G F p` about states.
    pub fn without_recurrences(&self, duty: DutyId) -> (Duties, Vec<Claim<'s>>) {
        let (mut others, mut recurring, mut pending) = (Duties::new(), Vec::new(), vec![duty]);
        while let Some(id) = pending.pop() {
            let below = |id: DutyId, is_f| self.plain_span(&self.duties[id]).filter(|it| it.0 == is_f).map(|it| it.1);
            let recurrent = below(id, false).and_then(|inner| below(inner, true)).map(|id| &self.duties[id]);
            match (&self.duties[id], recurrent) {
                (Duty::All(parts), _) => pending.extend(parts.iter().rev()),
                (_, Some(Duty::Now(claim))) => recurring.push(*claim),
                _ => drop(others.insert(id)),
            }
        }
        (others, recurring)
    }

    /// The state formulas that the duties so far rest on.
    pub fn state_claims(&self) -> impl Iterator<Item = Claim<'s>> {
        self.duties.iter().filter_map(|duty| if let Duty::Now(claim) = duty { Some(*claim) } else { None })
    }

    pub fn options(&mut self, duties: impl IntoIterator<Item = DutyId>) -> Stoppable<Options<S::Set>> {
        duties.into_iter().try_fold(self.promising([]), |options, duty| {
            let more = self.options_of(duty)?;
            self.both(&options, &more)
        })
    }

    fn temporal(&mut self, temporal: &'s Temporal, value: bool, is_for_all: bool) -> Duty<'s> {
        let (left, right, must_end, deadline) = match temporal {
            Temporal::Next(next) => return Duty::Next { is_for_all, duty: self.duty(Claim::new(next, value)) },
            Temporal::Eventually(goal, deadline) => (None, goal, value, *deadline),
            Temporal::Always(hold, deadline) => (None, hold, !value, *deadline),
            Temporal::Until(hold, goal, deadline) => (Some(hold), goal, value, *deadline),
        };
        let left = match left {
            Some(left) => self.duty(Claim::new(left, value)),
            None => self.store(if must_end { Duty::All(Vec::new()) } else { Duty::Any(Vec::new()) }),
        };
        let right = self.duty(Claim::new(right, value));
        let duty = Duty::Span { is_for_all, must_end, left, right, deadline };
        // On one path, F F p is F p and F G F p is G F p, and likewise with F and G exchanged.
        let is_absorbed =
            self.plain_span(&duty).zip(self.plain_span(&self.duties[right])).is_some_and(|(outer, inner)| {
                outer.0 == inner.0
                    || self.plain_span(&self.duties[inner.1]).is_some_and(|innermost| innermost.0 == outer.0)
            });
        if is_absorbed && self.reading == Reading::Linear { self.duties[right].clone() } else { duty }
    }

    /// For `F p` and `G p` without a deadline: whether it is `F`, and `p`.
    fn plain_span(&self, duty: &Duty) -> Option<(bool, DutyId)> {
        let Duty::Span { must_end, left, right, deadline: None, .. } = *duty else { return None };
        let trivial = if must_end { Duty::All(Vec::new()) } else { Duty::Any(Vec::new()) };
        (self.duties[left] == trivial).then_some((must_end, right))
    }

    fn store(&mut self, duty: Duty<'s>) -> DutyId {
        match duty {
            Duty::All(parts) | Duty::Any(parts) if parts.len() == 1 => parts[0],
            _ => self.duties.insert_full(duty).0,
        }
    }

    fn options_of(&mut self, id: DutyId) -> Stoppable<Options<S::Set>> {
        if let Some(known) = self.options.get(&id) {
            return Ok(known.clone());
        }
        let options = match self.duties[id].clone() {
            Duty::Now(claim) => self.simplified([(BTreeSet::new(), self.logic.states_where(claim)?)])?,
            Duty::All(parts) => self.options(parts)?,
            Duty::Any(parts) => {
                let each = parts.into_iter().map(|part| self.options_of(part)).collect::<Stoppable<Vec<_>>>()?;
                self.simplified(each.into_iter().flatten())?
            }
            Duty::Next { is_for_all, duty } => self.promising([Promise { duty, is_for_all, is_put_off: false }]),
            Duty::Span { right, deadline: Some(0), .. } => self.options_of(right)?,
            Duty::Span { is_for_all, must_end, left, right, deadline } => {
                let duty = self.store(Duty::Span {
                    is_for_all,
                    must_end,
                    left,
                    right,
                    deadline: deadline.map(|rounds| rounds - 1),
                });
                let again = self.promising([Promise { duty, is_for_all, is_put_off: must_end && deadline.is_none() }]);
                let (left, right) = (self.options_of(left)?, self.options_of(right)?);
                if must_end {
                    self.simplified(self.both(&left, &again)?.into_iter().chain(right))?
                } else {
                    self.both(&right, &self.simplified(left.into_iter().chain(again))?)?
                }
            }
        };
        self.options.insert(id, options.clone());
        Ok(options)
    }

    fn promising(&self, promises: impl IntoIterator<Item = Promise>) -> Options<S::Set> {
        Options::from([(promises.into_iter().collect(), self.logic.world.clone())])
    }

    fn both(&self, left: &Options<S::Set>, right: &Options<S::Set>) -> Stoppable<Options<S::Set>> {
        if left.len() * right.len() > LARGEST_TABLEAU {
            return Err(Stopped::FormulaLimit);
        }
        let pairs = left.iter().flat_map(|left| right.iter().map(move |right| (left, right)));
        let joined = pairs.map(|(left, right)| Ok((self.tightest(left.0 | right.0), left.1.intersect(right.1)?)));
        self.simplified(joined.collect::<Stoppable<Vec<_>>>()?)
    }

    /// Drops each promise that differs from another only in a more lenient deadline. Without this,
    /// a deadline of n rounds could have 2^n nodes.
    fn tightest(&self, promises: BTreeSet<Promise>) -> BTreeSet<Promise> {
        let mut tightest: BTreeMap<_, (i64, Promise)> = BTreeMap::new();
        let mut kept = BTreeSet::new();
        for promise in promises {
            if let Duty::Span { is_for_all, must_end, left, right, deadline: Some(rounds) } = self.duties[promise.duty]
            {
                let slack = if must_end { i64::from(rounds) } else { -i64::from(rounds) };
                let known =
                    tightest.entry((promise.is_for_all, is_for_all, must_end, left, right)).or_insert((slack, promise));
                *known = (*known).min((slack, promise));
            } else {
                kept.insert(promise);
            }
        }
        kept.extend(tightest.into_values().map(|(_, promise)| promise));
        kept
    }

    /// Joins equal promises, and promises nothing where nothing needs promising.
    fn simplified(&self, options: impl IntoIterator<Item = (BTreeSet<Promise>, S::Set)>) -> Stoppable<Options<S::Set>> {
        let mut joined = Options::new();
        for (promises, states) in options {
            self.logic.space.control().proceed()?;
            let known = joined.entry(promises).or_insert_with(|| self.logic.space.empty());
            *known = states.union(known)?;
        }
        if let Some(settled) = joined.get(&BTreeSet::new()).cloned() {
            for states in joined.values_mut().skip(1) {
                *states = states.minus(&settled)?;
            }
        }
        joined.retain(|_, states| !states.is_empty());
        Ok(joined)
    }
}
