//! The answers of a check, with what they are about.

use std::collections::BTreeMap;
use std::sync::Arc;

use cellwright_engine::check::{self, Answer, Question, Report, Verdict};
use cellwright_engine::control::Control;
use cellwright_engine::diagnostic::{Diagnostic, Place};
use cellwright_engine::model::{Language, Model, PropertyId};
use cellwright_engine::project::{Property, Setting};
use cellwright_engine::source::{Options, Source};

use super::Session;
use crate::studio::document::Revision;

/// What a job works on while the user goes on editing.
pub struct Snapshot {
    pub source: Source,
    pub revision: Revision,
    pub properties: Vec<Property>,
    pub is_open: bool,
}

/// The answers of one check, as far as they have come.
pub struct Verdicts {
    pub meaning: u64,
    /// The environment may withhold its moves.
    pub is_open: bool,
    /// None for the system as drawn.
    pub settings: Vec<Setting>,
    pub model: Option<Arc<Model>>,
    /// Its answers for properties have moved to `answers`.
    pub report: Option<Report>,
    /// Why the check ended without a report.
    pub failure: Option<String>,
    /// The properties as they were when the check began.
    pub properties: Vec<Property>,
    answers: BTreeMap<usize, Answer>,
}

pub enum News {
    Compiled(Arc<Model>),
    Answered(PropertyId, Answer),
}

impl Snapshot {
    pub fn compile(&self, settings: &[Setting], control: &Control) -> Result<Arc<Model>, Vec<Diagnostic>> {
        let compiled = self.source.compile_within(&options(settings), control);
        compiled.map_err(|stopped| vec![Diagnostic::error(Place::Whole, stopped.to_string())])?.map(Arc::new)
    }

    pub fn check(&self, model: &Arc<Model>, control: &Control, tell: impl Fn(News)) -> Report {
        tell(News::Compiled(Arc::clone(model)));
        let question = Question { open_environment: self.is_open, ..Question::whole(model) };
        check::check(model, &question, control, |property, answer| tell(News::Answered(property, answer.clone())))
    }
}

impl Verdicts {
    pub fn awaited(snapshot: &Snapshot, settings: Vec<Setting>) -> Self {
        Self {
            meaning: snapshot.revision.meaning,
            is_open: snapshot.is_open,
            settings,
            model: None,
            report: None,
            failure: None,
            properties: snapshot.properties.clone(),
            answers: BTreeMap::new(),
        }
    }

    pub fn of_report(snapshot: &Snapshot, settings: Vec<Setting>, model: Arc<Model>, report: Report) -> Self {
        let mut verdicts = Self::awaited(snapshot, settings);
        verdicts.take_in(News::Compiled(model));
        verdicts.conclude(Ok(report));
        verdicts
    }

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

    /// Of the properties that are on, each with its verdict if it has one for its present formula.
    pub fn standings<'a>(&'a self, now: &'a [Property]) -> impl Iterator<Item = (&'a Property, Option<&'a Verdict>)> {
        now.iter().enumerate().filter(|(_, property)| !property.off).map(|(index, property)| {
            let exact = self.answer(index, property).filter(|(_, is_exact)| *is_exact);
            (property, exact.map(|(answer, _)| &answer.verdict))
        })
    }

    pub fn take_in(&mut self, news: News) {
        match news {
            News::Compiled(model) => {
                // The drawing of an ISPL file, with its list of formulas, can lag behind its text.
                if model.language == Language::Ispl {
                    let listed = model.properties.iter().map(|property| Property {
                        name: property.name.clone(),
                        formula: property.text.clone(),
                        ..Property::default()
                    });
                    self.properties = listed.collect();
                }
                self.model = Some(model);
            }
            News::Answered(property, answer) => self.answers.extend([(property.index(), answer)]),
        }
    }

    pub fn conclude(&mut self, ending: Result<Report, String>) {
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

impl Session {
    /// Nothing while the project allows deadlocks.
    pub fn deadlock_answer<'v>(&self, verdicts: &'v Verdicts) -> Option<&'v Answer> {
        verdicts.report.as_ref()?.deadlock.as_ref().filter(|_| !self.project().allow_deadlocks)
    }

    /// Whether a finished check has an answer, if only `unknown`, to all that Check would ask now.
    pub fn are_complete(&self, verdicts: &Verdicts) -> bool {
        self.are_current(verdicts)
            && verdicts.report.is_some()
            && (self.project().allow_deadlocks || self.deadlock_answer(verdicts).is_some())
            && verdicts.standings(&self.properties()).all(|(_, verdict)| verdict.is_some())
    }

    /// Whether they are complete, and none is `unknown`.
    pub fn are_decided(&self, verdicts: &Verdicts) -> bool {
        let (properties, deadlock) = (self.properties(), self.deadlock_answer(verdicts).map(|answer| &answer.verdict));
        let mut all = verdicts.standings(&properties).filter_map(|(_, verdict)| verdict).chain(deadlock);
        self.are_complete(verdicts) && all.all(|verdict| !matches!(verdict, Verdict::Unknown(_)))
    }
}

pub fn options(settings: &[Setting]) -> Options {
    Options { settings: settings.to_vec(), ..Options::default() }
}

pub fn first_error(diagnostics: Vec<Diagnostic>) -> String {
    let first = diagnostics.iter().min_by_key(|diagnostic| diagnostic.severity);
    first.map(|error| format!("the model has an error: {error}")).unwrap_or_default()
}
