//! The answers of a check.

use std::sync::Arc;

use super::Reason;
use crate::diagnostic::Diagnostic;
use crate::model::{AgentId, MoveId, PropertyId};
use crate::step::Trace;
use crate::{budget, chance, proof, strategy};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    /// An exact decimal number. There is none if a limit ended the search for the states, or for a fault in them.
    pub reachable_states: Option<String>,
    /// One for each property that was asked about, in the order asked.
    pub properties: Vec<(PropertyId, Answer)>,
    /// The answer to "no deadlock is reachable", if that was asked.
    pub deadlock: Option<Answer>,
    /// A reachable model fault. Every answer is then an error.
    pub fault: Option<FaultFound>,
    /// Remarks on the model as a whole, such as that it has no fair run.
    pub warnings: Vec<String>,
    /// Runs to where an ISPL model has no successor, or a step out of range. ISPL's verdicts stand
    /// all the same, but they may not mean what the modeller expects.
    pub remarks: Vec<Run>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    pub verdict: Verdict,
    /// What shows a failure or an error, or a success that is about some run.
    pub evidence: Option<Evidence>,
    pub detail: Option<Detail>,
    pub warnings: Vec<String>,
}

/// What a method has found besides the verdict.
#[derive(Clone, Debug, PartialEq)]
pub enum Detail {
    Budget(Arc<budget::Finding>),
    Chance(Arc<chance::Finding>),
    Delivery(crate::floor::DeliveryTime),
    Proof(Arc<proof::Finding>),
    Strategy(Arc<strategy::Finding>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Holds,
    Fails,
    /// The answer to `=?`, which is in the detail.
    Value,
    /// With the reason: a limit, or a method that is incomplete.
    Unknown(String),
    Error(Diagnostic),
}

#[derive(Clone, Debug, PartialEq)]
pub struct FaultFound {
    pub diagnostic: Diagnostic,
    /// A shortest run to the fault, unless it is too long or the check was stopped first.
    pub trace: Option<Trace>,
}

impl FaultFound {
    /// What every question about the model gets.
    pub fn answer(&self) -> Answer {
        let evidence = self.trace.clone().map(|trace| Evidence::of(Run::new(trace, self.diagnostic.to_string())));
        Answer { evidence, ..Verdict::Error(self.diagnostic.clone()).into() }
    }
}

/// Runs that the stepper has replayed. The first is the main one; the others back up a step of an
/// earlier one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Evidence {
    pub runs: Vec<Run>,
    /// The subformulas that the runs bear out. It is empty where there is no formula.
    pub tree: Vec<Reason>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub trace: Trace,
    /// What this run shows, as one sentence. The main run's tells the whole story.
    pub caption: String,
    /// For knowledge: the state of an earlier run that an agent cannot tell from one of this run.
    pub lookalike: Option<Lookalike>,
    /// Steps at which an open environment withholds moves, at least against some joint actions.
    pub withheld: Vec<(usize, Vec<MoveId>)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Lookalike {
    /// Several agents pool their views.
    pub agents: Vec<AgentId>,
    pub step: usize,
    pub other_run: usize,
    pub other_step: usize,
    /// The steps of the other run and of this one that stand side by side.
    pub(super) rows: Vec<[Option<usize>; 2]>,
}

impl Evidence {
    pub fn of(run: Run) -> Self {
        Self { runs: vec![run], tree: Vec::new() }
    }
}

impl Run {
    pub fn new(trace: Trace, caption: String) -> Self {
        Self { trace, caption, lookalike: None, withheld: Vec::new() }
    }
}

impl Verdict {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Holds => "holds",
            Self::Fails => "fails",
            Self::Value => "value",
            Self::Unknown(_) => "unknown",
            Self::Error(_) => "error",
        }
    }

    /// Why there is no answer.
    pub fn reason(&self) -> Option<String> {
        match self {
            Self::Holds | Self::Fails | Self::Value => None,
            Self::Unknown(reason) => Some(reason.clone()),
            Self::Error(mistake) => Some(mistake.to_string()),
        }
    }
}

impl From<Verdict> for Answer {
    fn from(verdict: Verdict) -> Self {
        Self { verdict, evidence: None, detail: None, warnings: Vec::new() }
    }
}
