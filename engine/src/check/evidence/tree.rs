//! The tree of subformulas: which has which value at which step of which run, and why.

use super::words::{looping, step_name, values};
use crate::check::Run;
use crate::logic::Claim;
use crate::model::{AgentId, ENVIRONMENT, Formula, Model, VarId};

/// One subformula of a tree that is listed from the top. Those after it that are deeper give its grounds.
#[derive(Clone, Debug, PartialEq)]
pub struct Reason {
    pub depth: usize,
    /// Negations are left out: under `not p` stands `p`, with the opposite value.
    pub formula: String,
    pub holds: bool,
    pub run: usize,
    pub steps: Steps,
    /// In plain words. Blank where the deeper reasons say it all.
    pub because: String,
    /// What a condition on one state reads.
    pub variables: Vec<VarId>,
    /// A run was sought and found for this very subformula.
    pub has_witness: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Steps {
    At(usize),
    /// Both ends included.
    Between(usize, usize),
    /// Forever, round the run's loop.
    From(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Cursor {
    pub run: usize,
    pub step: usize,
}

pub(super) struct Node<'f> {
    pub claim: Claim<'f>,
    /// Where the claim is unfolded, which is the first of its steps.
    pub at: Cursor,
    pub steps: Steps,
    pub ground: Ground,
    pub below: Vec<Node<'f>>,
}

/// Why a claim is right. A number is that of the run that shows it.
pub(super) enum Ground {
    /// It is about one state, or about all runs.
    Stated,
    /// A run would show it, but there are too many.
    NoRoom,
    Operands {
        left_out: usize,
    },
    /// Below are what holds on the way, if anything must, and then the goal.
    Reaches {
        end: Cursor,
        has_hold: bool,
    },
    /// Below is what lasts.
    Lasts(usize),
    /// A linear formula holds of the run as a whole.
    Shape(usize),
    Pruned(usize),
    Confused {
        observer: Vec<AgentId>,
        there: Cursor,
    },
    /// What is not known is false.
    Untrue,
    Green {
        agent: AgentId,
        there: Cursor,
    },
}

impl Steps {
    pub(super) fn between(first: usize, last: usize) -> Self {
        if first == last { Self::At(first) } else { Self::Between(first, last) }
    }

    pub fn first(self) -> usize {
        let (Self::At(first) | Self::Between(first, _) | Self::From(first)) = self;
        first
    }

    pub fn contains(self, step: usize) -> bool {
        match self {
            Self::At(only) => step == only,
            Self::Between(first, last) => (first..=last).contains(&step),
            Self::From(first) => step >= first,
        }
    }
}

impl Reason {
    /// Such as "fails at step 2 of run 1". Runs are numbered from 1, and only if there are several.
    pub fn finding(&self, runs: usize) -> String {
        let value = if self.holds { "holds" } else { "fails" };
        let run = if runs > 1 { format!(" of run {}", self.run + 1) } else { String::new() };
        match self.steps {
            Steps::At(step) => format!("{value} at step {step}{run}"),
            Steps::Between(first, last) => format!("{value} at steps {first} to {last}{run}"),
            Steps::From(step) => format!("{value} forever from step {step}{run}"),
        }
    }
}

impl<'f> Node<'f> {
    pub fn new(claim: Claim<'f>, at: Cursor, ground: Ground, below: Vec<Self>) -> Self {
        Self { claim, at, steps: Steps::At(at.step), ground, below }
    }

    /// This node and all below it, from the top, with their depths.
    pub fn walk(&self) -> impl Iterator<Item = (usize, &Self)> {
        let mut pending = vec![(0, self)];
        std::iter::from_fn(move || {
            let (depth, node) = pending.pop()?;
            pending.extend(node.below.iter().rev().map(|below| (depth + 1, below)));
            Some((depth, node))
        })
    }
}

impl Ground {
    pub fn alone<'f>(self) -> (Self, Vec<Node<'f>>) {
        (self, Vec::new())
    }

    pub fn witness(&self) -> Option<usize> {
        match self {
            Self::Stated | Self::NoRoom | Self::Operands { .. } | Self::Untrue => None,
            Self::Lasts(run) | Self::Shape(run) | Self::Pruned(run) => Some(*run),
            Self::Reaches { end: there, .. } | Self::Confused { there, .. } | Self::Green { there, .. } => {
                Some(there.run)
            }
        }
    }
}

pub(super) fn flattened(model: &Model, runs: &[Run], root: &Node) -> Vec<Reason> {
    let reason = |(depth, node): (usize, &Node)| {
        let variables = match node.claim.formula {
            Formula::Atom(condition, _) => Vec::from_iter(model.exprs.reads([*condition]).variables),
            _ => Vec::new(),
        };
        Reason {
            depth,
            formula: model.describe(node.claim.formula),
            holds: node.claim.value,
            run: node.at.run,
            steps: node.steps,
            because: because(model, runs, node, &variables),
            variables,
            has_witness: node.ground.witness().is_some(),
        }
    };
    root.walk().map(reason).collect()
}

fn because(model: &Model, runs: &[Run], node: &Node, variables: &[VarId]) -> String {
    let the_run = |run: usize| if runs.len() > 1 { format!("run {}", run + 1) } else { "the run".to_owned() };
    match &node.ground {
        Ground::Stated => match node.claim.formula {
            Formula::Atom(..) if node.steps != Steps::At(node.at.step) => String::new(),
            Formula::Atom(..) => values(model, variables, &runs[node.at.run].trace.states[node.at.step]),
            Formula::Allowed(..) => String::new(),
            Formula::Knows(..) => "it is so in every state that looks the same".to_owned(),
            _ => "this is about all runs, so no single one shows it".to_owned(),
        },
        Ground::NoRoom => "its run is left out, as there are many already".to_owned(),
        Ground::Operands { left_out: 0 } => String::new(),
        Ground::Operands { left_out } => format!("{left_out} more of its parts are left out"),
        Ground::Reaches { end, .. } if end.step == node.at.step => "this very step shows it".to_owned(),
        Ground::Reaches { end, .. } => format!("{} goes on to step {}", the_run(end.run), end.step),
        Ground::Lasts(run) | Ground::Shape(run) => match node.below.first().map(|hold| hold.steps) {
            Some(Steps::At(last) | Steps::Between(_, last)) => {
                format!("{} gets to the deadline at step {last}", the_run(*run))
            }
            _ => format!("{} {}", the_run(*run), looping(&runs[*run].trace)),
        },
        Ground::Pruned(run) => format!("{} withholds moves along {}", model.agents[ENVIRONMENT].name, the_run(*run)),
        Ground::Confused { observer, there } => {
            format!("to {}, {} looks the same", model.list_agents(observer), step_name(*there, node.at.run))
        }
        Ground::Untrue => "what is false cannot be known".to_owned(),
        Ground::Green { agent, there } => {
            format!("{} is green at {}", model.agents[*agent].name, step_name(*there, node.at.run))
        }
    }
}
