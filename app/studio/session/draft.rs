//! The config-settings in hand: found, loaded or edited. They outlive edits to the model, and
//! whatever replaces them can be taken back.

use cellwright_engine::control::Stopped;
use cellwright_engine::project::Setting;
use egui::{Context, Id};
use serde::{Deserialize, Serialize};

use super::trial::Trial;
use super::verdicts::{News, Snapshot};
use crate::studio::worker::{Job, Status};

/// The words that stand for constant guards.
const WORDS: [(&str, &str); 2] = [("always", "true"), ("never", "false")];

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub agent: String,
    pub action: String,
    /// `always`, `never` or a guard.
    pub typed: String,
    /// Synthesis keeps it as it is.
    pub is_pinned: bool,
}

#[derive(Default)]
pub struct Draft {
    pub lines: Vec<Line>,
    /// Always about the present lines, if perhaps for an earlier model.
    pub trial: Option<Trial>,
    /// The line that is being typed in. Its keystrokes are taken back together.
    pub(super) typing: Option<usize>,
    /// The settings as they last went into an exported file.
    pub(super) exported: Vec<Setting>,
    earlier: Vec<Vec<Line>>,
    trying: Option<Job<Trial, News>>,
}

impl Line {
    pub fn new(setting: &Setting, is_pinned: bool) -> Self {
        let typed = match WORDS.iter().find(|(word, guard)| [*word, *guard].contains(&setting.guard.trim())) {
            Some((word, guard)) if *guard == setting.guard.trim() => (*word).to_owned(),
            Some((variable, _)) => format!("({variable})"),
            None => setting.guard.clone(),
        };
        Self { agent: setting.agent.clone(), action: setting.action.clone(), typed, is_pinned }
    }

    pub fn name(&self) -> String {
        format!("{}.{}", self.agent, self.action)
    }

    pub fn setting(&self) -> Setting {
        let guard = self.constant().unwrap_or(&self.typed).to_owned();
        Setting { agent: self.agent.clone(), action: self.action.clone(), guard }
    }

    /// The guard, if a word stands for it. An empty field restricts nothing.
    pub fn constant(&self) -> Option<&'static str> {
        let typed = self.typed.trim();
        WORDS.iter().find(|(word, _)| *word == typed || typed.is_empty()).map(|(_, guard)| *guard)
    }
}

impl Draft {
    /// Of the text field of a line.
    pub fn field_id(index: usize) -> Id {
        Id::new(("setting", index))
    }

    pub fn settings(&self) -> Vec<Setting> {
        self.lines.iter().map(Line::setting).collect()
    }

    pub fn pinned(&self) -> Vec<Setting> {
        self.lines.iter().filter(|line| line.is_pinned).map(Line::setting).collect()
    }

    pub fn has_earlier(&self) -> bool {
        !self.earlier.is_empty()
    }

    pub fn progress(&self) -> Option<Status> {
        self.trying.as_ref().map(|job| job.status("Checking the settings"))
    }

    pub fn is_trying(&self) -> bool {
        self.trying.is_some()
    }

    /// The present lines, and the earlier ones.
    pub(super) fn all_mut(&mut self) -> impl Iterator<Item = &mut Vec<Line>> {
        self.earlier.iter_mut().chain([&mut self.lines])
    }

    pub(super) fn replace(&mut self, lines: Vec<Line>) {
        if !self.lines.is_empty() && self.lines != lines {
            self.earlier.push(std::mem::take(&mut self.lines));
        }
        (self.lines, self.trial, self.trying, self.typing) = (lines, None, None, None);
    }

    pub(super) fn adopt(&mut self, trial: Trial, pinned: &[Setting]) {
        let lines = trial.verdicts.settings.iter().map(|setting| Line::new(setting, pinned.contains(setting)));
        self.replace(lines.collect());
        self.trial = Some(trial);
    }

    pub(super) fn retype(&mut self, index: usize, typed: String) {
        if self.typing.replace(index) != Some(index) {
            self.earlier.push(self.lines.clone());
        }
        self.lines.get_mut(index).into_iter().for_each(|line| line.typed.clone_from(&typed));
    }

    /// The present lines go to the far end, so that going back again and again visits them all.
    pub(super) fn go_back(&mut self) {
        let Some(lines) = self.earlier.pop() else { return };
        let present = std::mem::take(&mut self.lines);
        self.earlier.splice(0..0, (!present.is_empty()).then_some(present));
        self.replace(lines);
    }

    pub(super) fn try_out(&mut self, window: &Context, snapshot: Snapshot) {
        let settings = self.settings();
        (self.trial, self.trying) = (None, None);
        if !settings.is_empty() {
            self.trial = Some(Trial::awaited(&snapshot, settings.clone()));
            self.trying = Some(Job::spawn(window, move |line| {
                Trial::run(&snapshot, settings, &line.control, |news| line.send(news))
            }));
        }
    }

    pub(super) fn cancel(&mut self) {
        if let (Some(_), Some(trial)) = (self.trying.take(), &mut self.trial) {
            trial.verdicts.conclude(Err(Stopped::Cancelled.to_string()));
        }
    }

    /// Whether there is a new model under the settings, and whether the trial has just ended.
    pub(super) fn poll(&mut self) -> (bool, bool) {
        let Some(trial) = &mut self.trial else { return (false, false) };
        let had_model = trial.verdicts.model.is_some();
        let ending = Job::poll_with(&mut self.trying, |news| trial.verdicts.take_in(news));
        let has_ended = ending.is_some();
        match ending {
            Some(Ok(finished)) => *trial = finished,
            Some(Err(reason)) => trial.verdicts.conclude(Err(reason)),
            None => {}
        }
        (!had_model && trial.verdicts.model.is_some(), has_ended)
    }
}
