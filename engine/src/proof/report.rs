//! The answers for any number of agents.

use std::sync::Arc;

use crate::check::{Answer, Detail};
use crate::diagnostic::Diagnostic;
use crate::model::{Model, PropertyId};
use crate::project::Element;
use crate::step::{Ending, Trace};

/// The answers to a [`super::Task`].
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// One for each property that was asked about, in the order asked.
    pub properties: Vec<Conclusion>,
    /// One for each of the project's lemmas, if an invariant was asked about.
    pub lemmas: Vec<Conclusion>,
    /// A deadlock in a small system. A proof does not rule one out.
    pub deadlock: Option<Conclusion>,
    /// Every size up to this one was searched.
    pub searched: i64,
}

/// The answer about one subject.
#[derive(Clone, Debug)]
pub struct Conclusion {
    pub subject: Subject,
    pub name: String,
    pub text: String,
    /// Its detail is a [`Finding`].
    pub answer: Answer,
}

/// What a conclusion is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Property(PropertyId),
    Lemma(usize),
    Deadlock,
}

/// What a verdict for any size rests on.
#[derive(Clone, Debug, PartialEq)]
pub enum Finding {
    /// The smallest system in which the invariant fails, or which has a fault. The evidence is a run of it.
    Failure(Instance),
    /// A proof if all its cases hold.
    Induction(Proof),
    /// The construct that no proof covers.
    Obstacle(Diagnostic),
    NoInvariant,
}

/// The system at one size.
#[derive(Clone, Debug)]
pub struct Instance {
    /// The value of each constant that stands for any number.
    pub sizes: Vec<(String, i64)>,
    pub model: Arc<Model>,
}

/// An induction over rounds, finished or not.
#[derive(Clone, Debug, PartialEq)]
pub struct Proof {
    pub lemmas: Vec<Lemma>,
    /// The base case comes first.
    pub cases: Vec<Case>,
}

/// An invariant that a proof needs, and has proved too.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lemma {
    /// Nothing for one that was found automatically.
    pub name: Option<String>,
    pub text: String,
}

/// One part of an induction: the initial states, or the rounds with one action.
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    /// Such as `base` or `Robot.enter`.
    pub name: String,
    /// The action's transitions, or the initial states.
    pub elements: Vec<Element>,
    pub status: Status,
}

/// Whether the induction goes through in a case.
#[derive(Clone, Debug, PartialEq)]
pub enum Status {
    Holds,
    Broken(Breach),
    /// Neither proved nor broken in a small system.
    Open,
}

/// A state that satisfies the invariant and the lemmas, and a round from it that breaks the invariant
/// or meets a fault. The state may be unreachable. Where the state alone is at fault, there is no round.
#[derive(Clone, Debug)]
pub struct Breach {
    pub size: i64,
    pub model: Arc<Model>,
    pub trace: Trace,
    pub is_fault: bool,
}

impl Report {
    pub fn conclusions(&self) -> impl Iterator<Item = &Conclusion> {
        self.properties.iter().chain(&self.lemmas).chain(&self.deadlock)
    }
}

impl Conclusion {
    pub fn finding(&self) -> Option<&Finding> {
        match &self.answer.detail {
            Some(Detail::Proof(finding)) => Some(finding),
            _ => None,
        }
    }

    /// Finished or not.
    pub fn proof(&self) -> Option<&Proof> {
        if let Some(Finding::Induction(proof)) = self.finding() { Some(proof) } else { None }
    }

    pub fn failure(&self) -> Option<&Instance> {
        if let Some(Finding::Failure(instance)) = self.finding() { Some(instance) } else { None }
    }
}

impl Instance {
    /// The largest of the constants.
    pub fn size(&self) -> i64 {
        self.sizes.iter().map(|(_, size)| *size).max().unwrap_or(0)
    }
}

/// Such as `N=7`.
impl std::fmt::Display for Instance {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&Vec::from_iter(self.sizes.iter().map(|(name, size)| format!("{name}={size}"))).join(", "))
    }
}

impl Case {
    /// The name of the case for the faults that a state has by itself.
    pub const GUARDS: &str = "guards";
    /// The name of the case for the rounds in which nobody takes an action.
    pub const WAIT: &str = crate::syntax::WAIT;
}

impl Proof {
    pub fn is_complete(&self) -> bool {
        self.cases.iter().all(|case| case.status == Status::Holds)
    }

    /// Such as `proved by induction in 5 cases, with 2 lemmas`.
    pub fn summary(&self) -> String {
        let lemmas = match self.lemmas.len() {
            0 => "no lemma".to_owned(),
            1 => "1 lemma".to_owned(),
            count => format!("{count} lemmas"),
        };
        let (all, held) = (self.cases.len(), self.cases.iter().filter(|case| case.status == Status::Holds).count());
        if self.is_complete() {
            format!("proved by induction in {all} cases, with {lemmas}")
        } else {
            format!("{held} of {all} cases hold, with {lemmas}")
        }
    }
}

impl Breach {
    /// What the step shows, in sentences.
    pub fn caption(&self) -> String {
        let what = match (&self.trace.ending, self.trace.rounds.is_empty()) {
            (Ending::Fault(..), _) => "the round from it meets a model fault",
            (_, false) => "the next state breaks the invariant",
            _ if self.is_fault => "a guard has no value in it, or settings leave an agent without a legal action",
            _ => return format!("At size {}, this initial state breaks the invariant.", self.size),
        };
        format!(
            "At size {}, the first state satisfies the invariant and the lemmas, and {what}. \
             The first state may be unreachable: if it is, add a lemma that rules it out.",
            self.size
        )
    }
}

impl Status {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Holds => "holds",
            Self::Broken(_) => "breaks",
            Self::Open => "open",
        }
    }
}

/// The sizes determine the model.
impl PartialEq for Instance {
    fn eq(&self, other: &Self) -> bool {
        self.sizes == other.sizes
    }
}

impl PartialEq for Breach {
    fn eq(&self, other: &Self) -> bool {
        (self.size, &self.trace) == (other.size, &other.trace)
    }
}
