//! Takes turns between searching a larger size and trying harder at a proof.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::circuit::Fuel;
use super::induction::{Effort, Induction, Stage};
use super::report::{Case, Finding, Lemma, Proof, Status, Subject};
use super::sizes::{ALWAYS_SEARCHED, Search};
use super::terms::FALSE;
use super::theory::{Claim, Covered, Theory};
use super::{Halt, Task, breach, in_words, with_finding};
use crate::check::{Answer, Verdict};
use crate::control::{Control, Stoppable, Stopped};
use crate::project::{Element, Field};

/// A lemma about n agents is guessed from systems of up to n + 1.
const WIDTHS: [usize; 3] = [2, 3, 4];

pub struct Prover<'t> {
    task: &'t Task,
    control: &'t Control,
    search: Search<'t>,
    theory: Covered<Theory<'t>>,
    /// For each of the search's targets.
    claims: Vec<Covered<Claim>>,
    proofs: BTreeMap<usize, Proof>,
}

impl<'t> Prover<'t> {
    pub fn new(task: &'t Task, subjects: impl Iterator<Item = Subject>, control: &'t Control) -> Self {
        let search = Search::new(task, subjects, control);
        let mut theory = Theory::new(&task.project, &task.options, &task.constants);
        let claims = search.targets.iter().map(|target| {
            let home = match target.subject {
                Subject::Property(id) if id.index() < task.project.properties.len() => {
                    Some((Element::Property(id.index()), Field::Formula))
                }
                Subject::Lemma(index) => Some((Element::Lemma(index), Field::Text)),
                _ => None,
            };
            theory.as_mut().map_err(|obstacle| obstacle.clone())?.claim(&task.texts(target.subject).1, home)
        });
        let claims = claims.collect();
        Self { task, control, search, theory, claims, proofs: BTreeMap::new() }
    }

    pub fn run(&mut self) -> Stoppable<()> {
        self.search.note_mistakes()?;
        if self.theory.is_ok() {
            self.search.note_doubts()?;
        }
        for width in WIDTHS {
            self.search.extend_to((width as i64 + 1).min(self.task.largest_size).max(ALWAYS_SEARCHED))?;

            for target in 0..self.claims.len() {
                self.attempt(target, width)?;
            }
        }
        self.search.extend_to(self.task.largest_size)?;
        (0..self.claims.len()).try_for_each(|target| self.diagnose(target))
    }

    pub fn searched(&self) -> i64 {
        self.search.searched
    }

    /// Nothing for what was not among the subjects.
    pub fn answer(&self, subject: Subject, stopped: Option<Stopped>) -> Option<Answer> {
        let position = self.search.targets.iter().position(|target| target.subject == subject)?;
        let (target, proof) = (&self.search.targets[position], self.proofs.get(&position));
        if let Some(refutation) = &target.refutation {
            return Some(refutation.clone());
        }
        let unknown = |cause: String| {
            let sizes = Vec::from_iter(self.task.constants.iter().map(|name| format!("{name}={}", self.searched())));
            let searched =
                if self.searched() > 0 { format!("; no size up to {} fails", sizes.join(", ")) } else { String::new() };
            Answer::from(Verdict::Unknown(cause + &searched))
        };
        let obstacle = self.claims[position].as_ref().err().or(target.flaw());
        let answer = match (obstacle, proof) {
            (Some(obstacle), _) => with_finding(unknown(in_words(obstacle)), Finding::Obstacle(obstacle.clone())),
            (None, Some(proof)) => {
                let answer = if target.is_settled { Verdict::Holds.into() } else { unknown(weak_cases(proof)) };
                with_finding(answer, Finding::Induction(proof.clone()))
            }
            (None, None) => unknown(stopped.map_or("the search for lemmas gave up".to_owned(), |of| of.to_string())),
        };
        Some(Answer { warnings: target.warnings.clone(), ..answer })
    }

    /// The claim of a target that is still to be proved, and can be.
    fn goal(&self, target: usize) -> Option<Claim> {
        let of = &self.search.targets[target];
        self.claims[target].as_ref().ok().copied().filter(|_| of.is_open() && of.flaw().is_none())
    }

    /// A lemma may also lean on the properties, as it may be inductive only together with one.
    fn hints(&self, target: usize) -> Vec<(Lemma, Claim)> {
        let is_lemma = |at: usize| matches!(self.search.targets[at].subject, Subject::Lemma(_));
        let others = (0..self.claims.len()).filter(|other| *other != target && (is_lemma(target) || is_lemma(*other)));
        Vec::from_iter(others.filter_map(|other| {
            let (of, claim) = (&self.search.targets[other], self.claims[other].as_ref().ok()?);
            let (name, text) = self.task.texts(of.subject);
            let is_usable = of.refutation.is_none() && of.flaw().is_none();
            is_usable.then_some((Lemma { name: Some(name), text }, *claim))
        }))
    }

    fn begin(&self, doing: &str, target: usize) {
        let name = self.task.texts(self.search.targets[target].subject).0;
        self.control.report(|progress| progress.phase = format!("{doing} {name}"));
    }

    fn attempt(&mut self, target: usize, width: usize) -> Stoppable<()> {
        let (Some(goal), hints) = (self.goal(target), self.hints(target)) else { return Ok(()) };
        self.begin("proving", target);
        let (Ok(theory), listings) = (&mut self.theory, self.search.listings()?) else { return Ok(()) };
        let mut lemmas = None;
        for reach in 1..=2 {
            let mut may_reach_further = false;
            lemmas = unless_too_hard(|| {
                let mut induction =
                    Induction::new(theory, listings, Effort { width, reach }, false, &Fuel::new(self.control))?;
                let is_proved = induction.prove(goal, &hints, false)?;
                may_reach_further = !is_proved && induction.is_cut_short() && width == WIDTHS[0];
                is_proved.then(|| induction.pruned()).transpose()
            })?;
            if !may_reach_further {
                break;
            }
        }
        if let Some(lemmas) = lemmas {
            self.proofs.insert(target, Proof { lemmas, cases: cases(theory, |_| Ok(Status::Holds))? });
            self.search.targets[target].is_settled = true;
        }
        Ok(())
    }

    /// Finds out which cases stand in the way of a proof.
    fn diagnose(&mut self, target: usize) -> Stoppable<()> {
        let (Some(goal), hints) = (self.goal(target), self.hints(target)) else { return Ok(()) };
        self.begin("examining", target);
        let (Ok(theory), listings) = (&mut self.theory, self.search.listings()?) else { return Ok(()) };
        let mut outcome = None;
        for width in [WIDTHS[1], WIDTHS[0]] {
            outcome = unless_too_hard(|| {
                let (effort, fuel) = (Effort { width, reach: 1 }, Fuel::new(self.control));
                let mut induction = Induction::new(theory, listings, effort, true, &fuel)?;
                induction.prove(goal, &hints, true)?;
                let hypotheses = induction.hypotheses();
                Ok(Some((hypotheses, induction.pruned()?, induction.broken)))
            })?;
            if outcome.is_some() {
                break;
            }
        }
        let Some((hypotheses, lemmas, broken)) = outcome else { return Ok(()) };
        let (search, count, mut models) = (&self.search, self.task.constants.len(), BTreeMap::new());
        let mut model_of_size = |size: usize| {
            let compiled = || Some(search.instance(&vec![size as i64; count], self.control).ok()?.ok()?.model);
            models.entry(size).or_insert_with(compiled).as_ref().map(Arc::clone)
        };
        let cases = cases(theory, |stage| {
            if !broken.contains(&stage) {
                return Ok(Status::Holds);
            }
            let fuel = Fuel::new(self.control);
            let breach =
                unless_too_hard(|| breach::find(theory, stage, (goal, &hypotheses), &mut model_of_size, &fuel))?;
            Ok(breach.map_or(Status::Open, Status::Broken))
        })?;
        self.search.targets[target].is_settled = broken.is_empty();
        self.proofs.insert(target, Proof { lemmas, cases });
        Ok(())
    }
}

fn unless_too_hard<T>(attempt: impl FnOnce() -> Result<Option<T>, Halt>) -> Stoppable<Option<T>> {
    attempt().or_else(|halt| match halt {
        Halt::Stopped(stopped) => Err(stopped),
        Halt::TooHard => Ok(None),
    })
}

fn cases(theory: &Theory, mut status: impl FnMut(Stage) -> Stoppable<Status>) -> Stoppable<Vec<Case>> {
    let mut stages = vec![(Stage::Base, "base".to_owned(), theory.initial_states())];
    stages.extend((theory.stuck != FALSE).then(|| (Stage::Standstill, Case::GUARDS.to_owned(), Vec::new())));
    let steps = theory.cases.iter().enumerate();
    stages.extend(steps.map(|(at, case)| (Stage::Step(Some(at)), case.name.clone(), case.arrows.clone())));
    stages.into_iter().map(|(stage, name, elements)| Ok(Case { name, elements, status: status(stage)? })).collect()
}

fn weak_cases(proof: &Proof) -> String {
    let names =
        Vec::from_iter(proof.cases.iter().filter(|case| case.status != Status::Holds).map(|case| case.name.as_str()));
    format!("the induction does not go through for {}", names.join(", "))
}
