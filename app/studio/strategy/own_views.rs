//! Whether the members can do with their own views what their strategy does with the whole state.

use cellwright_engine::control::Stopped;
use cellwright_engine::model::PropertyId;
use cellwright_engine::project::Setting;
use cellwright_engine::source::{Options, Source};
use cellwright_engine::strategy::own_views;
use cellwright_engine::synthesis::{Synthesis, Task, synthesize};
use egui::{Context, RichText, Ui};
use egui_phosphor::regular as icon;

use super::Subject;
use crate::studio::theme::Palette;
use crate::studio::widgets;
use crate::studio::worker::Job;

/// The settings, nothing if none exist, or why that is not known.
type Outcome = Result<Option<Vec<Setting>>, String>;

pub struct Inquiry {
    formula: String,
    job: Option<Job<Outcome>>,
    outcome: Option<Outcome>,
}

impl Inquiry {
    pub(super) fn begin(window: &Context, source: Source, subject: &Subject) -> Option<Self> {
        let question = own_views(&subject.model, subject.id)?;
        let options = Options {
            formulas: vec![question.formula.clone()],
            settings: subject.settings.clone(),
            ..Options::default()
        };
        let properties = vec![PropertyId::new(subject.model.properties.len())];
        let task = Task { configure: question.configure, properties, ..Task::default() };
        let job = Job::spawn(window, move |line| match synthesize(&source, &options, &task, &line.control) {
            Ok(Synthesis::Configurable(solution)) => {
                Ok(Some(solution.settings.into_iter().map(|found| found.text).collect()))
            }
            Ok(Synthesis::Impossible { .. }) => Ok(None),
            Ok(Synthesis::Unknown(reason)) => Err(reason),
            Err(mistakes) => Err(mistakes.first().map(ToString::to_string).unwrap_or_default()),
        });
        Some(Self { formula: question.formula, job: Some(job), outcome: None })
    }

    pub fn is_running(&self) -> bool {
        self.job.is_some()
    }

    pub fn poll(&mut self) {
        if let Some(outcome) = Job::poll(&mut self.job) {
            self.outcome = Some(outcome.flatten());
        }
    }

    pub fn stop(&mut self) {
        if self.job.take().is_some() {
            self.outcome = Some(Err(Stopped::Cancelled.to_string()));
        }
    }

    pub fn show(&self, ui: &mut Ui) {
        let (palette, formula) = (Palette::of(ui), &self.formula);
        widgets::caption(ui, "With their own views");
        match &self.outcome {
            None => drop(ui.weak(format!("Synthesizing settings for {formula}…"))),
            Some(Err(reason)) => widgets::remark(ui, palette.doubt, icon::QUESTION, &format!("Not known: {reason}.")),
            Some(Ok(None)) => {
                let text = format!("Their present views do not suffice: no config-settings achieve {formula}.");
                widgets::remark(ui, palette.bad, icon::X_CIRCLE, &text);
                ui.weak("Show the members more, or give them variables in which to remember what they saw.");
            }
            Some(Ok(Some(settings))) => {
                let text = format!("Their own views suffice: these config-settings achieve {formula}.");
                widgets::remark(ui, palette.good, icon::CHECK_CIRCLE, &text);
                for Setting { agent, action, guard } in settings {
                    ui.label(RichText::new(format!("{agent}.{action}: {guard}")).monospace().color(palette.setting));
                }
            }
        }
    }
}
