//! Writing the settings in hand into the guards. Showing that the meaning stays can take long, so it is a job.

use cellwright_engine::diagnostic::Diagnostic;
use cellwright_engine::ispl;
use cellwright_engine::project::{self, Project, Setting};
use cellwright_engine::source::Source;

use super::tuning::list;
use super::{Replacement, Session, Tuning};
use crate::studio::worker::Job;

/// Settings that have been written into the guards.
pub struct Applied {
    /// The meanings of the model before and after.
    before: u64,
    after: u64,
    /// The settings that are in hand again, while the edit is undone.
    given_back: Option<Vec<Setting>>,
    /// The formulas in which `allowed` was spelt out.
    pub rewritten: Vec<String>,
    pub failure: Option<String>,
}

/// The edit that applies some settings to one version of the file.
pub(super) struct Application {
    version: u64,
    settings: Vec<Setting>,
    edit: Result<Edit, Vec<Diagnostic>>,
}

enum Edit {
    Project(Box<Project>),
    Text(Vec<Replacement>),
}

impl Session {
    pub fn is_applying(&self) -> bool {
        self.applying.is_some()
    }

    pub fn just_applied(&self) -> Option<&Applied> {
        self.applied.as_ref().filter(|applied| self.is_current(applied.after))
    }

    pub(super) fn apply_to_guards(&mut self) {
        let Some(settings) = self.tried_settings().map(|trial| trial.verdicts.settings.clone()) else { return };
        let (version, source) = (self.revision().file, self.source());
        self.applying = Some(Job::spawn(&self.window, move |line| {
            let edit = match source {
                Source::Ispl(text) => ispl::configuring_edits(&text, &settings).map(Edit::Text),
                Source::Project(drawn) => {
                    project::apply_settings(&drawn, &settings, &line.control).map(Box::new).map(Edit::Project)
                }
            };
            Application { version, settings, edit }
        }));
    }

    pub(super) fn poll_application(&mut self) {
        let before = self.revision().meaning;
        if let Some(ending) = Job::poll(&mut self.applying) {
            let outcome = ending.and_then(|application| self.carry_out(application));
            let (after, failure) = (self.revision().meaning, outcome.as_ref().err().cloned());
            self.applied =
                Some(Applied { before, after, given_back: None, rewritten: outcome.unwrap_or_default(), failure });
        } else if let Some(applied) = self.applied.as_mut().filter(|applied| applied.before != applied.after) {
            // Undoing the edit that applied the settings gives them back, and redoing it takes them again.
            if before == applied.before && applied.given_back.is_none() {
                if self.draft.lines.is_empty() {
                    self.tune(Tuning::GoBack);
                }
                let settings = self.draft.settings();
                self.applied.iter_mut().for_each(|applied| applied.given_back = Some(settings.clone()));
            } else if before == applied.after
                && applied.given_back.take().is_some_and(|given| given == self.draft.settings())
            {
                self.take_up(Vec::new());
            }
        }
    }

    /// Returns the names of the formulas that were rewritten.
    fn carry_out(&mut self, application: Application) -> Result<Vec<String>, String> {
        if application.version != self.revision().file || application.settings != self.draft.settings() {
            return Err("the model or the settings were edited in the meantime".to_owned());
        }
        let mut rewritten = Vec::new();
        match (application.edit.map_err(list)?, &mut self.storage.ispl) {
            (Edit::Text(replacements), Some(text)) => text.replace_parts(replacements),
            (Edit::Text(_), None) => {}
            (Edit::Project(project), _) => {
                rewritten = rewritten_formulas(self.project(), &project);
                self.become_source(Source::Project(project));
            }
        }
        self.take_up(Vec::new());
        Ok(rewritten)
    }
}

fn rewritten_formulas(old: &Project, new: &Project) -> Vec<String> {
    let properties = old.properties.iter().zip(&new.properties).filter(|(old, new)| old.formula != new.formula);
    let conditions = (1..).zip(old.fairness.iter().zip(&new.fairness)).filter(|(_, (old, new))| old != new);
    let conditions = conditions.map(|(number, _)| format!("fairness condition {number}"));
    properties.map(|(old, _)| old.name.clone()).chain(conditions).collect()
}
