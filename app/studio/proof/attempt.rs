//! One run of the prover, with what it was asked.

use std::sync::Arc;

use cellwright_engine::check::Verdict;
use cellwright_engine::compile::compile_within;
use cellwright_engine::proof::{self, Conclusion, Finding, Report, Subject, Task};
use cellwright_engine::source::Options;

use crate::studio::session::Session;
use crate::studio::shell::Export;
use crate::studio::views::{MODEL_CHANGED, SETTINGS_CHANGED, Work, first_mistake};

pub struct Attempt {
    pub meaning: u64,
    pub task: Arc<Task>,
    pub work: Work<Report>,
}

impl Attempt {
    pub fn start(session: &Session, constants: Vec<String>, with_settings: bool) -> Self {
        let settings = if with_settings { session.draft.settings() } else { Vec::new() };
        let options = Options { settings, ..Options::default() };
        let task = Arc::new(Task::whole(session.project().clone(), options, constants));
        let own = Arc::clone(&task);
        let work = Work::start(&session.window, "Proving", move |line| {
            let compiled = compile_within(&own.project, &own.options, &line.control);
            match compiled.map_err(|stopped| stopped.to_string())?.map(drop) {
                Ok(()) => Ok(proof::prove(&own, &line.control)),
                Err(mistakes) => Err(format!("the model or its settings have an error: {}", first_mistake(mistakes))),
            }
        });
        Self { meaning: session.revision().meaning, task, work }
    }

    pub fn has_settings(&self) -> bool {
        !self.task.options.settings.is_empty()
    }

    pub fn report(&self) -> Option<&Report> {
        self.work.value()
    }

    pub fn conclusion(&self, subject: Subject) -> Option<&Conclusion> {
        self.report()?.conclusions().find(|conclusion| conclusion.subject == subject)
    }

    /// What has changed since, so that the answers may no longer be the project's.
    pub fn outdated_by(&self, session: &Session) -> Option<&'static str> {
        let (then, now) = (&self.task.project, session.project());
        Some(match self.task.options.settings.as_slice() {
            _ if !session.is_current(self.meaning) => MODEL_CHANGED,
            settings @ [_, ..] if settings != session.draft.settings() => SETTINGS_CHANGED,
            _ if then.properties != now.properties => "the properties have changed",
            _ if then.lemmas != now.lemmas => "the lemmas have changed",
            _ => return None,
        })
    }

    /// What to show first: a failure, or else an unfinished proof, or else a finished one.
    pub fn most_urgent(&self) -> Option<Subject> {
        let rank = |conclusion: &&Conclusion| match (&conclusion.answer.verdict, conclusion.finding()) {
            (Verdict::Fails | Verdict::Error(_), _) => 0,
            (_, Some(Finding::NoInvariant)) => 3,
            (Verdict::Holds, _) => 2,
            _ => 1,
        };
        self.report()?.conclusions().min_by_key(rank).map(|conclusion| conclusion.subject)
    }

    pub fn certificate(&self) -> Option<Export> {
        let (task, report) = (Arc::clone(&self.task), self.report()?.clone());
        Some(Export::new("Export the certificate", "smt2", move |_| {
            proof::certificate(&task, &report.theorems()).map(|text| (text.into_bytes(), Vec::new()))
        }))
    }
}
