//! What the user does with config-settings: synthesising, editing, keeping and applying them.

use cellwright_engine::check::{Question, Verdict};
use cellwright_engine::diagnostic::Diagnostic;
use cellwright_engine::project::{Configuration, Setting};
use cellwright_engine::synthesis::{Change, Task};
use cellwright_engine::{export, ispl};

use super::draft::{Draft, Line};
use super::finding::{Finding, Goal, Outcome};
use super::{ResultsTab, Session, Trial};
use crate::studio::document::{Command, Gesture, unused_name};
use crate::studio::elements;
use crate::studio::shell::Export;
use crate::text::Text;

pub enum Tuning {
    AnotherSolution,
    Suggest,
    /// Makes a suggested change and synthesises again.
    Remedy(Change),
    Retype(usize, String),
    Pin(usize, bool),
    Remove(usize),
    GoBack,
    /// Takes these in hand, or puts the present ones aside if there are none.
    TakeUp(Vec<Setting>),
    Check,
    Stop,
    ApplyToGuards,
    Keep,
    /// These name a configuration of the project by its position.
    Overwrite(usize),
    Rename(usize, String, Gesture),
    Delete(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub enum ExportFormat {
    Csv,
    StructuredText,
    Ispl,
}

/// What the trial of some settings says of them, the worst first.
#[derive(PartialEq)]
pub enum Standing<'a> {
    OutOfDate,
    BeingChecked,
    Mistaken,
    /// They do not keep the model running, for this reason.
    Flawed(&'a str),
    /// With the names of the properties.
    Unmet(Vec<String>),
    Incomplete,
    /// Every property holds, but the agents can get stuck for good.
    Deadlocks,
    Met,
}

impl Session {
    pub fn synthesize(&mut self) {
        self.pursue(0);
        if self.results_tab != ResultsTab::Settings || self.draft.lines.is_empty() {
            self.results_tab = ResultsTab::Properties;
        }
    }

    pub fn goal(&self) -> Goal {
        Goal {
            meaning: self.revision().meaning,
            formulas: self.formulas(),
            actions: self.ticked_actions(),
            pinned: self.draft.pinned(),
            is_open: self.is_open,
        }
    }

    /// The finished trial of the settings in hand on the present model.
    pub fn tried_settings(&self) -> Option<&Trial> {
        let trial = self.draft.trial.as_ref()?;
        (self.is_current(trial.verdicts.meaning) && trial.verdicts.report.is_some()).then_some(trial)
    }

    /// Whether the settings in hand are in no configuration and no exported file.
    pub fn has_loose_settings(&self) -> bool {
        let settings = self.draft.settings();
        !settings.is_empty() && settings != self.draft.exported && self.configuration_in_hand().is_none()
    }

    pub fn configuration_in_hand(&self) -> Option<usize> {
        let settings = self.draft.settings();
        self.project().configurations.iter().position(|kept| kept.settings == settings)
    }

    pub fn note_exported(&mut self, settings: Vec<Setting>) {
        self.draft.exported = settings;
    }

    pub fn export(&self, format: ExportFormat) -> Option<Export> {
        let trial = self.tried_settings()?;
        trial.verdicts.model.as_ref()?;
        let (ispl, settings) =
            (self.storage.ispl.as_ref().map(|text| text.bytes().to_vec()), trial.verdicts.settings.clone());
        let snapshot = self.snapshot();
        let (title, extension) = match format {
            ExportFormat::Csv => ("Export the settings as a table", "csv"),
            ExportFormat::StructuredText => ("Export the settings as Structured Text", "st"),
            ExportFormat::Ispl => ("Export the configured model as ISPL", "ispl"),
        };
        let caution = match self.standing(trial) {
            Standing::Met => None,
            Standing::Deadlocks => Some("The agents can deadlock under these settings."),
            _ => Some("These settings are not known to meet every property."),
        };
        let mut export = Export::new(title, extension, move |control| {
            let tables = || export::controller_tables(&snapshot.source, &super::verdicts::options(&settings), control);
            let (text, remarks) = match (format, &ispl) {
                (ExportFormat::Csv, _) => (tables().map(|(model, tables)| export::csv(&model, &tables))?, Vec::new()),
                (ExportFormat::StructuredText, _) => {
                    (tables().map(|(model, tables)| export::structured_text(&model, &tables))?, Vec::new())
                }
                (ExportFormat::Ispl, Some(bytes)) => {
                    let mut text = Text::new(bytes.clone());
                    text.replace_parts(ispl::configuring_edits(text.as_str(), &settings).map_err(list)?);
                    return Ok((text.bytes_after_mark().to_vec(), Vec::new()));
                }
                (ExportFormat::Ispl, None) => {
                    // The formulas may have been edited since the trial.
                    let model = snapshot.compile(&settings, control).map_err(list)?;
                    let written = export::ispl(&model, &Question::whole(&model).properties, control);
                    written.map(|ispl| (ispl.text, ispl.warnings)).map_err(|error| error.to_string())?
                }
            };
            Ok((text.into_bytes(), remarks))
        });
        (export.caution, export.settings) = (caution, Some(trial.verdicts.settings.clone()));
        export.part = "settings".to_owned();
        Some(export)
    }

    pub fn standing<'t>(&self, trial: &'t Trial) -> Standing<'t> {
        let (verdicts, properties) = (&trial.verdicts, self.properties());
        let is_unmet = |verdict: Option<&Verdict>| matches!(verdict, Some(Verdict::Fails | Verdict::Error(_)));
        let unmet = verdicts.standings(&properties).filter(|(_, verdict)| is_unmet(*verdict));
        let unmet = Vec::from_iter(unmet.map(|(property, _)| property.name.clone()));
        match &trial.flaw {
            _ if !self.are_current(verdicts) => Standing::OutOfDate,
            _ if self.draft.is_trying() => Standing::BeingChecked,
            _ if !trial.mistakes.is_empty() => Standing::Mistaken,
            Some(flaw) => Standing::Flawed(&flaw.text),
            None if !unmet.is_empty() => Standing::Unmet(unmet),
            None if !self.are_decided(verdicts) => Standing::Incomplete,
            None if is_unmet(self.deadlock_answer(verdicts).map(|answer| &answer.verdict)) => Standing::Deadlocks,
            None => Standing::Met,
        }
    }

    pub fn tune(&mut self, tuning: Tuning) {
        match tuning {
            Tuning::AnotherSolution => self.pursue(self.solutions_seen()),
            Tuning::Suggest => {
                let snapshot = self.snapshot();
                if let Some(finding) = &mut self.analysis.finding {
                    finding.suggest(&self.window, snapshot);
                }
            }
            Tuning::Remedy(change) => self.remedy(change),
            Tuning::Retype(index, typed) => {
                self.draft.retype(index, typed);
                self.try_settings();
            }
            Tuning::Pin(index, on) => self.draft.lines.get_mut(index).into_iter().for_each(|line| line.is_pinned = on),
            Tuning::Remove(index) => {
                let others = self.draft.lines.iter().enumerate().filter(|(other, _)| *other != index);
                self.take_up(others.map(|(_, line)| line.clone()).collect());
            }
            Tuning::GoBack => {
                self.draft.go_back();
                self.try_settings();
            }
            Tuning::TakeUp(settings) => {
                self.take_up(settings.iter().map(|setting| Line::new(setting, false)).collect())
            }
            Tuning::Check => self.try_settings(),
            Tuning::Stop => self.draft.cancel(),
            Tuning::ApplyToGuards => self.apply_to_guards(),
            Tuning::Keep | Tuning::Overwrite(_) | Tuning::Rename(..) | Tuning::Delete(_) => self.file_away(tuning),
        }
    }

    pub(super) fn poll_settings(&mut self) {
        let focused = self.window.memory(|memory| memory.focused());
        self.draft.typing.take_if(|index| focused != Some(Draft::field_id(*index)));
        if let Some(finding) = &mut self.analysis.finding
            && let Some(trial) = finding.poll()
        {
            self.draft.adopt(trial, &finding.goal.pinned);
            self.use_settings(true);
        }
        let (has_new_model, has_ended) = self.draft.poll();
        self.redraws += u64::from(has_ended);
        if has_new_model && self.with_settings {
            self.restart();
        }
    }

    pub(super) fn take_up(&mut self, lines: Vec<Line>) {
        self.draft.replace(lines);
        self.try_settings();
    }

    /// A run under the former settings would pass for one under these, so it ends here.
    fn try_settings(&mut self) {
        self.draft.try_out(&self.window, self.snapshot());
        self.analysis.finding.take_if(|finding| {
            matches!(finding.outcome, Some(Outcome::Configurable | Outcome::Exhausted | Outcome::Unknown(_)))
        });
        self.use_settings(!self.draft.lines.is_empty());
    }

    fn pursue(&mut self, skip: usize) {
        self.analysis.finding = Some(Finding::begin(&self.window, self.snapshot(), self.goal(), skip));
        self.applied = None;
    }

    fn solutions_seen(&self) -> usize {
        let last = self.analysis.finding.as_ref().filter(|finding| finding.goal == self.goal());
        last.map_or(0, |finding| finding.skip + usize::from(matches!(finding.outcome, Some(Outcome::Configurable))))
    }

    fn remedy(&mut self, change: Change) {
        match change {
            Change::Configure { template, action } => {
                let named =
                    self.project().machines().find(|(id, machine)| elements::machine_name(*id, machine) == template);
                if let Some((id, _)) = named {
                    self.tick(id, action, true);
                }
            }
            show => self.become_source(show.apply(&self.source(), &Task::default()).0),
        }
        self.pursue(0);
    }

    fn file_away(&mut self, tuning: Tuning) {
        let (mut project, settings, mut gesture) = (self.project().clone(), self.draft.settings(), None);
        let kept = &mut project.configurations;
        match tuning {
            Tuning::Keep => {
                let name = unused_name("Configuration ", kept.iter().map(|kept| &kept.name));
                kept.push(Configuration { name, settings });
            }
            Tuning::Overwrite(index) if index < kept.len() => kept[index].settings = settings,
            Tuning::Rename(index, name, typing) if index < kept.len() => {
                (kept[index].name, gesture) = (name, Some(typing))
            }
            Tuning::Delete(index) if index < kept.len() => drop(kept.remove(index)),
            _ => return,
        }
        self.document.apply(Command::Become(Box::new(project)), gesture);
    }
}

pub(super) fn list(mistakes: Vec<Diagnostic>) -> String {
    mistakes.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n")
}
