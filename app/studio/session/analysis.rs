//! What the engine has said about the document, and the jobs that are asking it more.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use cellwright_engine::check::{self, Answer, Question, Report, Verdict};
use cellwright_engine::control::{Progress, Stopped};
use cellwright_engine::diagnostic::{Diagnostic, Place, Severity};
use cellwright_engine::model::{Model, PropertyId};
use cellwright_engine::project::{Element, Property};
use cellwright_engine::source::{Options, Source};
use cellwright_engine::synthesis::{self, Solution, Synthesis, Task};
use egui::Context;

use crate::studio::document::Revision;
use crate::studio::elements;
use crate::studio::worker::Job;

/// What a job works on while the user goes on editing.
pub struct Snapshot {
    pub source: Source,
    pub revision: Revision,
    pub properties: Vec<Property>,
}

#[derive(Default)]
pub struct Analysis {
    /// Errors come first.
    pub diagnostics: Vec<Diagnostic>,
    /// Of the system as drawn.
    pub verdicts: Option<Verdicts>,
    pub finding: Option<Finding>,
    faulty: BTreeSet<Element>,
    model: Option<Arc<Model>>,
    /// What the model and the diagnostics are about, and what the compiler is working on.
    compiled: Option<Revision>,
    submitted: Revision,
    compiling: Option<Job<Result<Model, Vec<Diagnostic>>>>,
    checking: Option<Job<Result<Report, String>, CheckNews>>,
    synthesizing: Option<Job<Result<Synthesis, String>>>,
}

enum CheckNews {
    Compiled(Arc<Model>),
    Answered(PropertyId, Answer),
}

/// The answers of one check, as far as they have come.
pub struct Verdicts {
    pub meaning: u64,
    pub with_settings: bool,
    pub model: Option<Arc<Model>>,
    /// Its answers for properties have moved to `answers`.
    pub report: Option<Report>,
    /// Why the check ended without a report.
    pub failure: Option<String>,
    /// The properties as they were when the check began.
    pub properties: Vec<Property>,
    answers: BTreeMap<usize, Answer>,
}

/// One run of synthesis.
pub struct Finding {
    pub actions: Vec<String>,
    /// Nothing while it runs.
    pub answer: Option<Synthesis>,
    /// Has answers only if there is a solution.
    pub verdicts: Verdicts,
}

impl Analysis {
    pub fn model(&self, meaning: u64) -> Option<&Arc<Model>> {
        self.model.as_ref().filter(|_| self.compiled.is_some_and(|compiled| compiled.meaning == meaning))
    }

    /// Whether the compiler has refused this very revision.
    pub fn refuses(&self, revision: Revision) -> bool {
        self.model.is_none() && self.knows(revision)
    }

    /// Whether the diagnostics are about this very text, so that their spans fit it.
    pub fn knows(&self, revision: Revision) -> bool {
        self.compiled.is_some_and(|compiled| compiled.source == revision.source)
    }

    pub fn has_error(&self, element: Element) -> bool {
        self.faulty.contains(&element)
    }

    pub fn solution(&self) -> Option<(&Solution, &Verdicts)> {
        let finding = self.finding.as_ref()?;
        let Some(Synthesis::Configurable(solution)) = &finding.answer else { return None };
        Some((solution, &finding.verdicts))
    }

    pub fn is_busy(&self, revision: Revision) -> bool {
        !self.knows(revision) || self.compiling.is_some() || self.is_running()
    }

    pub fn is_checking(&self) -> bool {
        self.checking.is_some()
    }

    /// Whether a job that the user started is running.
    pub fn is_running(&self) -> bool {
        self.checking.is_some() || self.synthesizing.is_some()
    }

    pub fn progress(&self) -> Option<(&'static str, Progress, Duration)> {
        let check = self.checking.as_ref().map(|job| ("Checking", job.control().progress(), job.elapsed()));
        check
            .or_else(|| self.synthesizing.as_ref().map(|job| ("Synthesizing", job.control().progress(), job.elapsed())))
    }

    /// Edits made while the compiler is busy wait for it, and are then compiled together.
    pub fn needs_compiling(&self, revision: Revision) -> bool {
        self.compiling.is_none() && !self.knows(revision)
    }

    pub fn compile(&mut self, window: &Context, snapshot: Snapshot) {
        self.submitted = snapshot.revision;
        self.compiling = Some(Job::spawn(window, move |_| snapshot.source.compile(&Options::default())));
    }

    pub fn check(&mut self, window: &Context, snapshot: Snapshot) {
        self.verdicts = Some(Verdicts::awaited(&snapshot, false));
        self.checking = Some(Job::spawn(window, move |line| {
            let model = Arc::new(snapshot.source.compile(&Options::default()).map_err(first_error)?);
            line.send(CheckNews::Compiled(Arc::clone(&model)));
            let pass_on = |property, answer: &Answer| line.send(CheckNews::Answered(property, answer.clone()));
            Ok(check::check(&model, &Question::whole(&model), &line.control, pass_on))
        }));
    }

    pub fn synthesize(&mut self, window: &Context, snapshot: Snapshot, actions: Vec<String>) {
        let on = snapshot.properties.iter().enumerate().filter(|(_, property)| !property.off);
        let properties = on.map(|(index, _)| PropertyId::new(index)).collect();
        let task = Task { configure: actions.clone(), properties, ..Default::default() };
        self.finding = Some(Finding { actions, answer: None, verdicts: Verdicts::awaited(&snapshot, true) });
        self.synthesizing = Some(Job::spawn(window, move |line| {
            synthesis::synthesize(&snapshot.source, &Options::default(), &task, &line.control).map_err(first_error)
        }));
    }

    /// Lets go of the jobs at once. Their threads end when they next look at their flag.
    pub fn cancel(&mut self) {
        self.poll_check();
        if let (Some(_), Some(verdicts)) = (self.checking.take(), &mut self.verdicts) {
            verdicts.conclude(Err(Stopped::Cancelled.to_string()));
        }
        if let (Some(_), Some(finding)) = (self.synthesizing.take(), &mut self.finding) {
            finding.answer = Some(Synthesis::Unknown(Stopped::Cancelled.to_string()));
        }
    }

    /// Whether the compiler has just finished.
    pub fn poll_compiler(&mut self) -> bool {
        let Some(result) = Job::poll(&mut self.compiling) else { return false };
        (self.model, self.diagnostics) =
            match result.unwrap_or_else(|cause| Err(vec![Diagnostic::error(Place::Whole, cause)])) {
                Ok(model) => {
                    let mistakes = model.properties.iter().filter_map(|property| property.formula.as_ref().err());
                    let diagnostics = mistakes.chain(&model.warnings).cloned().collect();
                    (Some(Arc::new(model)), diagnostics)
                }
                Err(diagnostics) => (None, diagnostics),
            };
        self.diagnostics.sort_by_key(|diagnostic| diagnostic.severity);
        let errors = self.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error);
        self.faulty = errors.filter_map(|error| elements::at(&error.place)).collect();
        self.compiled = Some(self.submitted);
        true
    }

    pub fn poll_check(&mut self) {
        let Some(verdicts) = &mut self.verdicts else { return };
        let ending = Job::poll_with(&mut self.checking, |news| match news {
            CheckNews::Compiled(model) => verdicts.model = Some(model),
            CheckNews::Answered(property, answer) => verdicts.answers.extend([(property.index(), answer)]),
        });
        if let Some(ending) = ending {
            verdicts.conclude(ending.flatten());
        }
    }

    /// Whether synthesis has just finished.
    pub fn poll_synthesis(&mut self) -> bool {
        let (Some(ending), Some(finding)) = (Job::poll(&mut self.synthesizing), &mut self.finding) else {
            return false;
        };
        let answer = ending.flatten().unwrap_or_else(Synthesis::Unknown);
        if let Synthesis::Configurable(solution) = &answer {
            finding.verdicts.model = Some(Arc::clone(&solution.model));
            finding.verdicts.conclude(Ok(solution.report.clone()));
        }
        finding.answer = Some(answer);
        true
    }
}

impl Verdicts {
    /// The answer for a property, and whether it was given for the formula that it has now.
    pub fn answer(&self, index: usize, property: &Property) -> Option<(&Answer, bool)> {
        if self.properties.get(index).is_some_and(|asked| asked.formula == property.formula) {
            return self.answers.get(&index).map(|answer| (answer, true));
        }
        let find = |is_same: &dyn Fn(&Property) -> bool| {
            self.answers
                .iter()
                .find(|(index, _)| self.properties.get(**index).is_some_and(is_same))
                .map(|(_, answer)| answer)
        };
        let exact = find(&|asked| asked.formula == property.formula).map(|answer| (answer, true));
        exact.or_else(|| find(&|asked| asked.name == property.name).map(|answer| (answer, false)))
    }

    fn awaited(snapshot: &Snapshot, with_settings: bool) -> Self {
        let (meaning, properties) = (snapshot.revision.meaning, snapshot.properties.clone());
        Self { meaning, with_settings, model: None, report: None, failure: None, properties, answers: BTreeMap::new() }
    }

    fn conclude(&mut self, ending: Result<Report, String>) {
        match ending {
            Ok(mut report) => {
                self.answers.extend(report.properties.drain(..).map(|(property, answer)| (property.index(), answer)));
                self.report = Some(report);
            }
            Err(reason) => {
                for (index, _) in self.properties.iter().enumerate().filter(|(_, property)| !property.off) {
                    self.answers.entry(index).or_insert_with(|| Verdict::Unknown(reason.clone()).into());
                }
                self.failure = Some(reason);
            }
        }
    }
}

fn first_error(diagnostics: Vec<Diagnostic>) -> String {
    let first = diagnostics.iter().min_by_key(|diagnostic| diagnostic.severity);
    first.map(|error| format!("the model has an error: {error}")).unwrap_or_default()
}
