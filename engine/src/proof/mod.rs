//! Invariants for any number of agents: a search of small sizes, then induction over rounds.
//!
//! # Why a proof holds at every size
//!
//! `theory` reads the project as first-order formulas in which each template of any size is a sort:
//! `initial`, `round` (the choices are legal), `update`, `fault`, `excess` and `stuck`. A system of
//! any size, with a state, a round and the next state, is a structure for them. With `Inv` the
//! invariant together with its lemmas, these must have no model at all:
//!
//! 1. `initial` and not `Inv`;
//! 2. `Inv` and `stuck`;
//! 3. `Inv`, `round`, and `fault` or `excess`;
//! 4. `Inv`, `round`, `update`, and not `Inv` in the next state.
//!
//! By 2 and 3 no round from a state in `Inv` meets a fault, so `update` describes it exactly, and by 1
//! and 4 every reachable state is in `Inv`. That includes the fair ones, and those that an open
//! environment leaves. Templates that share a constant are proved for sizes that differ, too.
//!
//! There is no cutoff to trust. `ground` names a witness for each "exists", applies each "for all" to
//! the agents so named, and hands the result to a SAT solver. Each clause follows from the formulas,
//! so if the clauses have no solution, the formulas have no model of any size. Where no witness or
//! reference depends on another agent, the converse holds too (Bernays and Schönfinkel, 1928).
//! Elsewhere a solution can be spurious, which costs a proof and never gives a wrong one.
//!
//! The small systems only suggest lemmas and refute. Nothing that they show is assumed.

mod agents;
mod breach;
mod certificate;
mod circuit;
mod ground;
mod induction;
mod prover;
mod report;
mod sizes;
mod terms;
#[cfg(test)]
mod tests;
mod theory;
mod views;

use std::sync::Arc;

use crate::check::{Answer, Detail, Engine, Verdict};
use crate::control::{Control, Stopped};
use crate::diagnostic::Diagnostic;
use crate::model::PropertyId;
use crate::project::{Project, Property};
use crate::source::Options;
use crate::{floor, syntax};
pub use certificate::{Theorem, certificate};
use prover::Prover;
pub use report::{Breach, Case, Conclusion, Finding, Instance, Lemma, Proof, Report, Status, Subject};
pub use theory::is_invariant;

/// No larger size is searched for a failure.
pub const LARGEST_SIZE: i64 = 12;

/// A project that compiles with its options, and what is asked about it.
#[derive(Clone, Debug)]
pub struct Task {
    pub project: Project,
    pub options: Options,
    /// The constants that stand for any number from 1 up.
    pub constants: Vec<String>,
    /// As numbered in the project's model.
    pub properties: Vec<PropertyId>,
    /// Also look for a deadlock in the sizes that are searched.
    pub deadlock: bool,
    /// For the small systems.
    pub engine: Engine,
    pub largest_size: i64,
}

/// Why an attempt ended without an answer.
#[derive(Clone, Copy, Debug)]
enum Halt {
    Stopped(Stopped),
    /// It has used up its steps.
    TooHard,
}

impl From<Stopped> for Halt {
    fn from(stopped: Stopped) -> Self {
        Self::Stopped(stopped)
    }
}

impl Task {
    /// Asks about these properties, and not about deadlocks.
    pub fn new(project: Project, options: Options, constants: Vec<String>, properties: Vec<PropertyId>) -> Self {
        Self {
            project,
            options,
            constants,
            properties,
            deadlock: false,
            engine: Engine::default(),
            largest_size: LARGEST_SIZE,
        }
    }

    /// Asks about every property that is on, and about deadlocks unless the project allows them.
    pub fn whole(project: Project, options: Options, constants: Vec<String>) -> Self {
        let task = Self { deadlock: !project.allow_deadlocks, ..Self::new(project, options, constants, Vec::new()) };
        let all = task.all_properties().into_iter().enumerate();
        Self { properties: all.filter(|(_, of)| !of.off).map(|(index, _)| PropertyId::new(index)).collect(), ..task }
    }

    /// In the order of the model: the project's, its floor's, and the formulas of the options.
    fn all_properties(&self) -> Vec<Property> {
        let added = self.options.formulas.iter().map(|text| Property { formula: text.clone(), ..Property::default() });
        self.project.properties.iter().cloned().chain(floor::properties(&self.project)).chain(added).collect()
    }

    /// The name and the text of a property or a lemma.
    fn texts(&self, subject: Subject) -> (String, String) {
        let (name, text) = match subject {
            Subject::Property(id) => {
                let property = self.all_properties().swap_remove(id.index());
                (property.name, property.formula)
            }
            Subject::Lemma(index) => (self.project.lemmas[index].name.clone(), self.project.lemmas[index].text.clone()),
            Subject::Deadlock => ("no deadlock".to_owned(), String::new()),
        };
        (if name.is_empty() { text.clone() } else { name }, text)
    }

    /// One with a mistake counts, so that the mistake is reported.
    fn is_provable(&self, subject: Subject) -> bool {
        let text = self.texts(subject).1;
        let formula = if let Subject::Lemma(_) = subject { theory::as_property(&text) } else { text };
        let is_delivery = self.project.floor.is_some() && syntax::mentions(&formula, "delivery");
        is_invariant(&self.project, &formula) || syntax::formula(&formula).is_err() && !is_delivery
    }
}

/// The constants that the count of some template depends on.
pub fn size_constants(project: &Project) -> Vec<String> {
    let fleets = project.floor.iter().flat_map(|floor| &floor.fleets).map(|fleet| &fleet.count);
    let counts = project.templates.iter().map(|template| &template.count).chain(fleets);
    let counts = Vec::from_iter(counts.filter_map(|count| syntax::expression(count).ok()));
    let is_used = |name: &String| counts.iter().any(|count| count.contains(&|node| node.as_name() == Some(name)));
    project.constants.iter().map(|constant| constant.name.clone()).filter(is_used).collect()
}

/// Whatever `control` cuts short is `unknown`.
pub fn prove(task: &Task, control: &Control) -> Report {
    let is_provable = |subject: &Subject| task.is_provable(*subject);
    let properties = Vec::from_iter(task.properties.iter().copied().map(Subject::Property));
    let has_lemmas = properties.is_empty() || properties.iter().any(is_provable);
    let lemmas = Vec::from_iter((0..task.project.lemmas.len()).filter(|_| has_lemmas).map(Subject::Lemma));
    let subjects = properties.iter().chain(&lemmas).copied().filter(is_provable);
    let mut prover = Prover::new(task, subjects.chain(task.deadlock.then_some(Subject::Deadlock)), control);
    let stopped = prover.run().err();
    let conclude = |subject: Subject| {
        let (name, text) = task.texts(subject);
        let answer = prover.answer(subject, stopped).unwrap_or_else(|| no_invariant(task));
        Conclusion { subject, name, text, answer }
    };
    Report {
        properties: properties.into_iter().map(conclude).collect(),
        lemmas: lemmas.into_iter().map(conclude).collect(),
        deadlock: task
            .deadlock
            .then(|| conclude(Subject::Deadlock))
            .filter(|found| found.answer.verdict == Verdict::Fails),
        searched: prover.searched(),
    }
}

impl Report {
    /// The invariants and lemmas that are proved.
    pub fn theorems(&self) -> Vec<Theorem<'_>> {
        let proved = self.conclusions().filter(|conclusion| conclusion.answer.verdict == Verdict::Holds);
        proved
            .filter_map(|of| Some(Theorem { name: &of.name, formula: &of.text, lemmas: &of.proof()?.lemmas }))
            .collect()
    }
}

fn no_invariant(task: &Task) -> Answer {
    let constants = task.constants.join(" and ");
    let reason =
        format!("this is not an invariant (\"AG\" of a condition), so it cannot be proved for any {constants}");
    with_finding(Verdict::Unknown(reason).into(), Finding::NoInvariant)
}

fn with_finding(answer: Answer, finding: Finding) -> Answer {
    Answer { detail: Some(Detail::Proof(Arc::new(finding))), ..answer }
}

fn in_words(obstacle: &Diagnostic) -> String {
    format!("proofs do not cover {}", obstacle.message)
}
