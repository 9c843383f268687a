//! Whether the members can do with their own views what their strategy does with the whole state.

use cellwright_engine::check::Verdict;
use cellwright_engine::project::Setting;
use cellwright_engine::source::{Options, Source};
use cellwright_engine::strategy::own_views;
use cellwright_engine::synthesis::{Synthesis, Task, synthesize};
use egui::{Context, RichText, Ui};
use egui_phosphor::regular as icon;

use super::Subject;
use crate::studio::request::Request;
use crate::studio::session::{ResultsTab, Tuning};
use crate::studio::theme::Palette;
use crate::studio::views::{Work, first_mistake, parts};

pub struct Inquiry {
    formula: String,
    /// Ends with the settings, or with nothing if none exist.
    pub work: Work<Option<Vec<Setting>>>,
}

impl Inquiry {
    pub(super) fn begin(window: &Context, source: Source, subject: &Subject) -> Option<Self> {
        let question = own_views(&subject.model, subject.id)?;
        let (formulas, settings) = (vec![question.formula.clone()], subject.basis.settings().to_vec());
        let (options, configure) = (Options { formulas, settings, ..Options::default() }, question.configure);
        let work = Work::start(window, "Synthesizing", move |line| {
            let compiled = source.compile_within(&options, &line.control).map_err(|stopped| stopped.to_string())?;
            // Properties may have come or gone since the check, so its model cannot tell the goal's number.
            let goal = compiled.map_err(first_mistake)?.properties.last_idx();
            let task = Task { configure, properties: vec![goal], ..Task::default() };
            match synthesize(&source, &options, &task, &line.control).map_err(first_mistake)? {
                Synthesis::Configurable(found) => Ok(Some(found.settings.into_iter().map(|it| it.text).collect())),
                Synthesis::Impossible { .. } => Ok(None),
                Synthesis::Unknown(reason) => Err(reason),
            }
        });
        Some(Self { formula: question.formula, work })
    }

    pub fn show(&self, ui: &mut Ui, in_force: &[Setting], requests: &mut Vec<Request>) {
        let formula = &self.formula;
        parts::section(ui, "With their own views");
        match &self.work {
            Work::Idle | Work::Running(..) => drop(ui.weak(format!("Looking for settings that achieve {formula}…"))),
            Work::Ended(Err(reason)) => parts::setback(ui, &format!("not known: {reason}")),
            Work::Ended(Ok(None)) => {
                let text = format!("their present views do not suffice: no config-settings achieve {formula}");
                parts::verdict(ui, &Verdict::Fails, &text);
                ui.weak("Show the members more, or give them variables in which to remember what they saw.");
            }
            Work::Ended(Ok(Some(settings))) if settings.is_empty() => {
                parts::verdict(ui, &Verdict::Holds, &format!("the settings in force already achieve {formula}"));
            }
            Work::Ended(Ok(Some(settings))) => {
                let text = format!("their own views suffice: these config-settings achieve {formula}");
                parts::verdict(ui, &Verdict::Holds, &text);
                for Setting { agent, action, guard } in settings {
                    let text = RichText::new(format!("{agent}.{action}: {guard}")).monospace();
                    ui.label(text.color(Palette::of(ui).setting));
                }
                let help = "Check the properties and run the simulator under these settings";
                if parts::command(ui, icon::SLIDERS_HORIZONTAL, "Use these settings", help, None) {
                    let take_up = Request::Tune(Tuning::TakeUp([in_force, settings].concat()));
                    requests.extend([take_up, Request::ShowResults(ResultsTab::Settings), Request::ShowPane(None)]);
                }
            }
        }
    }
}
