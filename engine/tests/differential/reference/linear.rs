//! Linear formulas by guessing, in every state, the truth of each "next" subformula
//! (Lichtenstein and Pnueli, 1985). The open environment builds on the same terms.

use cellwright_engine::model::{Formula, Quantifier, Temporal};

use super::{Reference, Truth};

/// Guesses are bits of a number. `Until` and `Always` speak of some path, as `Next` does.
#[derive(Clone, PartialEq)]
pub enum Term {
    Known(Truth),
    Not(Box<Term>),
    And(Vec<Term>),
    Next(usize),
    Until { hold: Box<Term>, goal: Box<Term>, guess: usize },
    Always { hold: Box<Term>, guess: usize },
}

pub struct Terms<'r> {
    reference: &'r Reference<'r>,
    /// What each guess says about a successor.
    pub guessed: Vec<Term>,
}

/// Where a fair path starts on which the formula has this value.
pub fn some_path(reference: &Reference, formula: &Formula, value: bool) -> Truth {
    let mut terms = Terms::new(reference);
    let whole = terms.of(formula);
    let copies = 1 << terms.guessed.len();
    let table = |term: &Term| term.table(reference.world.len(), copies);
    let guessed: Vec<Truth> = terms.guessed.iter().map(table).collect();
    let fitting_guesses =
        |node: usize| guessed.iter().enumerate().map(|(bit, truth)| usize::from(truth[node]) << bit).sum::<usize>();
    let fitting: Vec<usize> = (0..reference.world.len() * copies).map(fitting_guesses).collect();
    let settled = terms.guessed.iter().filter_map(|term| Some(table(&not(term.pending()?))));
    let fair = reference.fair_paths(copies, &|from, to| from % copies == fitting[to], &settled.collect::<Vec<_>>());
    reference
        .each(|state| (0..copies).any(|guesses| fair[state * copies + guesses] && whole.value(state, guesses) == value))
}

pub fn not(term: Term) -> Term {
    Term::Not(Box::new(term))
}

fn or(parts: Vec<Term>) -> Term {
    not(Term::And(parts.into_iter().map(not).collect()))
}

impl Term {
    pub fn value(&self, state: usize, guesses: usize) -> bool {
        let (of, is_guessed) = (|term: &Self| term.value(state, guesses), |guess: &usize| guesses >> guess & 1 == 1);
        match self {
            Self::Known(truth) => truth[state],
            Self::Not(term) => !of(term),
            Self::And(parts) => parts.iter().all(of),
            Self::Next(guess) => is_guessed(guess),
            Self::Until { hold, goal, guess } => of(goal) || of(hold) && is_guessed(guess),
            Self::Always { hold, guess } => of(hold) && is_guessed(guess),
        }
    }

    pub fn table(&self, states: usize, copies: usize) -> Truth {
        (0..states * copies).map(|node| self.value(node / copies, node % copies)).collect()
    }

    /// Where the term's value rests on something that has yet to happen.
    pub fn pending(&self) -> Option<Self> {
        match self {
            Self::Until { goal, .. } => Some(Self::And(vec![self.clone(), not((**goal).clone())])),
            Self::Always { hold, .. } => Some(Self::And(vec![not(self.clone()), (**hold).clone()])),
            _ => None,
        }
    }
}

impl<'r> Terms<'r> {
    pub fn new(reference: &'r Reference<'r>) -> Self {
        Self { reference, guessed: Vec::new() }
    }

    pub fn of(&mut self, formula: &Formula) -> Term {
        if !formula.is_boolean() && !matches!(formula, Formula::Linear(_) | Formula::Branching(..)) {
            return Term::Known(self.reference.truth(formula));
        }
        let parts: Vec<Term> = formula.operands().into_iter().map(|operand| self.of(operand)).collect();
        let (first, last) = (
            parts.first().cloned().unwrap_or(Term::And(Vec::new())),
            parts.last().cloned().unwrap_or(Term::And(Vec::new())),
        );
        let anything = Term::And(Vec::new());
        match formula {
            Formula::Not(_) => not(first),
            Formula::And(_) => Term::And(parts),
            Formula::Or(_) => or(parts),
            Formula::Implies(..) => or(vec![not(first), last]),
            Formula::Iff(..) => or(vec![Term::And(parts), Term::And(vec![not(first), not(last)])]),
            Formula::Linear(temporal) | Formula::Branching(Quantifier::Exists, temporal) => match **temporal {
                Temporal::Next(_) => self.next(first),
                Temporal::Eventually(_, deadline) => self.until(anything, first, deadline),
                Temporal::Always(_, deadline) => self.always(first, deadline),
                Temporal::Until(_, _, deadline) => self.until(first, last, deadline),
            },
            Formula::Branching(Quantifier::All, temporal) => not(match **temporal {
                Temporal::Next(_) => self.next(not(first)),
                Temporal::Eventually(_, deadline) => self.always(not(first), deadline),
                Temporal::Always(_, deadline) => self.until(anything, not(first), deadline),
                Temporal::Until(_, _, deadline) => {
                    or(vec![self.until(not(last.clone()), not(or(parts)), deadline), self.always(not(last), deadline)])
                }
            }),
            _ => unreachable!(),
        }
    }

    fn next(&mut self, term: Term) -> Term {
        self.guessed.push(term);
        Term::Next(self.guessed.len() - 1)
    }

    fn until(&mut self, hold: Term, goal: Term, deadline: Option<u32>) -> Term {
        match deadline {
            None => self.recurring(Term::Until { hold: hold.into(), goal: goal.into(), guess: self.guessed.len() }),
            Some(rounds) => (0..rounds)
                .fold(goal.clone(), |later, _| or(vec![goal.clone(), Term::And(vec![hold.clone(), self.next(later)])])),
        }
    }

    fn always(&mut self, hold: Term, deadline: Option<u32>) -> Term {
        match deadline {
            None => self.recurring(Term::Always { hold: hold.into(), guess: self.guessed.len() }),
            Some(rounds) => (0..rounds).fold(hold.clone(), |later, _| Term::And(vec![hold.clone(), self.next(later)])),
        }
    }

    fn recurring(&mut self, term: Term) -> Term {
        self.guessed.push(term.clone());
        term
    }
}
