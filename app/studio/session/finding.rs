//! One run of synthesis, and the search for a change that would make an impossible task possible.

use std::collections::BTreeSet;

use cellwright_engine::check::Question;
use cellwright_engine::control::{Control, Stopped};
use cellwright_engine::model::Model;
use cellwright_engine::project::Setting;
use cellwright_engine::synthesis::{self, Change, Synthesis, Task};
use egui::Context;

use super::trial::Trial;
use super::verdicts::{Snapshot, first_error, options};
use crate::studio::worker::{Job, Status};

/// All that the answer of synthesis depends on.
#[derive(Clone, PartialEq)]
pub struct Goal {
    pub meaning: u64,
    pub formulas: BTreeSet<String>,
    pub actions: Vec<String>,
    pub pinned: Vec<Setting>,
    pub is_open: bool,
}

pub struct Finding {
    pub goal: Goal,
    /// How many solutions were passed over.
    pub skip: usize,
    /// Nothing while it runs.
    pub outcome: Option<Outcome>,
    pub suggestions: Option<Suggestions>,
    synthesizing: Option<Job<Result<Ending, String>>>,
    suggesting: Option<Job<Result<Suggestions, String>, Change>>,
}

pub enum Outcome {
    Configurable,
    /// No solution is left after those that were passed over.
    Exhausted,
    /// With the names of a minimal set of conflicting properties.
    Impossible {
        conflict: Vec<String>,
        warnings: Vec<String>,
    },
    Unknown(String),
}

#[derive(Default)]
pub struct Suggestions {
    /// Settings have been found and verified under each of these.
    pub helpful: Vec<Change>,
    pub useless: usize,
    /// Why some changes are undecided, if any are.
    pub doubt: Option<String>,
}

type Ending = (Outcome, Option<Trial>);

impl Finding {
    pub fn begin(window: &Context, snapshot: Snapshot, goal: Goal, skip: usize) -> Self {
        let asked = goal.clone();
        let synthesizing = Some(Job::spawn(window, move |line| asked.pursue(&snapshot, skip, &line.control)));
        Self { goal, skip, outcome: None, suggestions: None, synthesizing, suggesting: None }
    }

    pub fn suggest(&mut self, window: &Context, snapshot: Snapshot) {
        let goal = self.goal.clone();
        self.suggestions = Some(Suggestions::default());
        self.suggesting = Some(Job::spawn(window, move |line| {
            let task = goal.task(&*snapshot.compile(&goal.pinned, &line.control).map_err(first_error)?, 0);
            let tell = |remedy: &synthesis::Remedy| line.send(remedy.change.clone());
            let remedies = synthesis::remedies(&snapshot.source, &options(&goal.pinned), &task, &line.control, tell)
                .map_err(first_error)?;
            Ok(Suggestions {
                helpful: remedies.found.into_iter().map(|remedy| remedy.change).collect(),
                useless: remedies.useless.len(),
                doubt: remedies.unknown.into_iter().next().map(|(_, reason)| reason),
            })
        }));
    }

    pub fn is_suggesting(&self) -> bool {
        self.suggesting.is_some()
    }

    pub fn progress(&self) -> Option<Status> {
        let synthesis = self.synthesizing.as_ref().map(|job| job.status("Synthesizing"));
        synthesis.or_else(|| self.suggesting.as_ref().map(|job| job.status("Trying changes")))
    }

    pub fn cancel(&mut self) {
        if self.synthesizing.take().is_some() {
            self.outcome = Some(Outcome::Unknown(Stopped::Cancelled.to_string()));
        }
        if let (Some(_), Some(suggestions)) = (self.suggesting.take(), &mut self.suggestions) {
            suggestions.doubt = Some(Stopped::Cancelled.to_string());
        }
    }

    /// The settings, if they have just been found.
    pub fn poll(&mut self) -> Option<Trial> {
        if let Some(suggestions) = &mut self.suggestions {
            match Job::poll_with(&mut self.suggesting, |change| suggestions.helpful.push(change)).map(Result::flatten) {
                Some(Ok(all)) => *suggestions = all,
                Some(Err(reason)) => suggestions.doubt = Some(reason),
                None => {}
            }
        }
        let ending = Job::poll(&mut self.synthesizing)?.flatten();
        let (outcome, trial) = ending.unwrap_or_else(|reason| (Outcome::Unknown(reason), None));
        self.outcome = Some(outcome);
        trial
    }
}

impl Goal {
    fn pursue(&self, snapshot: &Snapshot, skip: usize, control: &Control) -> Result<Ending, String> {
        let model = snapshot.compile(&self.pinned, control).map_err(first_error)?;
        let answer = synthesis::synthesize(&snapshot.source, &options(&self.pinned), &self.task(&model, skip), control);
        Ok(match answer.map_err(first_error)? {
            Synthesis::Configurable(solution) if solution.is_repeated => (Outcome::Exhausted, None),
            Synthesis::Configurable(solution) => {
                (Outcome::Configurable, Some(Trial::of_solution(snapshot, &self.pinned, *solution, control)?))
            }
            Synthesis::Impossible { conflict, warnings } => {
                let conflict = conflict.iter().map(|id| model.properties[*id].name.clone()).collect();
                (Outcome::Impossible { conflict, warnings }, None)
            }
            Synthesis::Unknown(reason) => (Outcome::Unknown(reason), None),
        })
    }

    fn task(&self, model: &Model, skip: usize) -> Task {
        let (configure, properties) = (self.actions.clone(), Question::whole(model).properties);
        Task { configure, properties, open_environment: self.is_open, skip, ..Task::default() }
    }
}
