//! What the engine has said about the document, and the jobs that are asking it more.

use std::collections::BTreeSet;
use std::sync::Arc;

use cellwright_engine::check::Report;
use cellwright_engine::control::Stopped;
use cellwright_engine::diagnostic::{Diagnostic, Place, Severity};
use cellwright_engine::model::Model;
use cellwright_engine::project::Element;
use egui::Context;

use super::finding::Finding;
use super::verdicts::{News, Snapshot, Verdicts, first_error};
use crate::studio::document::Revision;
use crate::studio::elements;
use crate::studio::worker::{Job, Status};

#[derive(Default)]
pub struct Analysis {
    /// Errors come first.
    pub diagnostics: Vec<Diagnostic>,
    /// Of the system as drawn.
    pub verdicts: Option<Verdicts>,
    pub finding: Option<Finding>,
    faulty: BTreeSet<Element>,
    /// The warnings of dead parts, with the meaning for which they were found.
    dead_parts: Option<(u64, Vec<Diagnostic>)>,
    model: Option<Arc<Model>>,
    /// What the model and the diagnostics are about, and what the compiler is working on.
    compiled: Option<Revision>,
    submitted: Revision,
    compiling: Option<Job<Result<Arc<Model>, Vec<Diagnostic>>>>,
    checking: Option<Job<Result<Report, String>, News>>,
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

    pub fn is_busy(&self, revision: Revision) -> bool {
        !self.knows(revision) || self.compiling.is_some() || self.is_running()
    }

    pub fn is_checking(&self) -> bool {
        self.checking.is_some()
    }

    /// Whether a job that the user started is running.
    pub fn is_running(&self) -> bool {
        self.progress().is_some()
    }

    pub fn progress(&self) -> Option<Status> {
        self.checking.as_ref().map(|job| job.status("Checking")).or_else(|| self.finding.as_ref()?.progress())
    }

    /// Also stops the compiler if it works on anything else, such as a count that was mistyped as 100000.
    pub fn needs_compiling(&mut self, revision: Revision) -> bool {
        self.compiling.take_if(|_| self.submitted.source != revision.source);
        self.compiling.is_none() && !self.knows(revision)
    }

    pub fn compile(&mut self, window: &Context, snapshot: Snapshot) {
        self.submitted = snapshot.revision;
        self.compiling = Some(Job::spawn(window, move |line| snapshot.compile(&[], &line.control)));
    }

    pub fn check(&mut self, window: &Context, snapshot: Snapshot) {
        self.verdicts = Some(Verdicts::awaited(&snapshot, Vec::new()));
        self.checking = Some(Job::spawn(window, move |line| {
            let model = snapshot.compile(&[], &line.control).map_err(first_error)?;
            Ok(snapshot.check(&model, &line.control, |news| line.send(news)))
        }));
    }

    /// Lets go of the jobs at once. Their threads end when they next look at their flag.
    pub fn cancel(&mut self) {
        self.poll_check();
        if let (Some(_), Some(verdicts)) = (self.checking.take(), &mut self.verdicts) {
            verdicts.conclude(Err(Stopped::Cancelled.to_string()));
        }
        self.finding.iter_mut().for_each(Finding::cancel);
    }

    /// Whether the compiler has just finished.
    pub fn poll_compiler(&mut self) -> bool {
        let Some(result) = Job::poll(&mut self.compiling) else { return false };
        (self.model, self.diagnostics) =
            match result.unwrap_or_else(|cause| Err(vec![Diagnostic::error(Place::Whole, cause)])) {
                Ok(model) => {
                    let mistakes = model.properties.iter().filter_map(|property| property.formula.as_ref().err());
                    let diagnostics = mistakes.chain(&model.warnings).cloned().collect();
                    (Some(model), diagnostics)
                }
                Err(diagnostics) => (None, diagnostics),
            };
        self.dead_parts.take_if(|(meaning, _)| *meaning != self.submitted.meaning);
        self.diagnostics.extend(self.dead_parts.iter().flat_map(|(_, warnings)| warnings).cloned());
        self.diagnostics.sort_by_key(|diagnostic| diagnostic.severity);
        let errors = self.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error);
        self.faulty = errors.filter_map(|error| elements::at(&error.place)).collect();
        self.compiled = Some(self.submitted);
        true
    }

    pub fn has_dead_parts_of(&self, meaning: u64) -> bool {
        self.dead_parts.as_ref().is_some_and(|(surveyed, _)| *surveyed == meaning)
    }

    pub fn add_dead_parts(&mut self, meaning: u64, warnings: Vec<Diagnostic>) {
        if self.model(meaning).is_some() && !self.has_dead_parts_of(meaning) {
            self.diagnostics.extend(warnings.iter().cloned());
            self.dead_parts = Some((meaning, warnings));
        }
    }

    pub fn poll_check(&mut self) {
        let Some(verdicts) = &mut self.verdicts else { return };
        if let Some(ending) = Job::poll_with(&mut self.checking, |news| verdicts.take_in(news)) {
            verdicts.conclude(ending.flatten());
        }
    }
}
