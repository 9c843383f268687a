//! Checks the properties again shortly after each edit, and then looks for dead parts, without being
//! asked.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use cellwright_engine::assist;
use cellwright_engine::control::Progress;
use cellwright_engine::diagnostic::Diagnostic;
use cellwright_engine::project::Setting;

use super::{Session, Trial, Verdicts};
use crate::studio::worker::Job;

/// In seconds, from the last edit to the check of a quick model.
const SHORTEST_PAUSE: f64 = 0.7;
const LONGEST_PAUSE: f64 = 120.0;
/// The pause is this many times as long as the last check took.
const PAUSE_PER_SECOND: f64 = 3.0;
const TIME_LIMIT: Duration = Duration::from_secs(10);

pub struct Recheck {
    pub is_on: bool,
    /// The last check ran into the time limit.
    pub is_slow: bool,
    pause: f64,
    /// What the newest check is or will be about. The file as it was opened gets none.
    subject: Option<Subject>,
    /// On egui's clock.
    due_at: Option<f64>,
    job: Option<Job<Option<(Answers, Duration)>>>,
    /// With the meaning that is surveyed. There are no warnings if it took too long.
    survey: Option<Job<(u64, Option<Vec<Diagnostic>>)>>,
}

/// All that the verdicts depend on, besides the settings.
#[derive(PartialEq)]
struct Subject {
    meaning: u64,
    /// An ISPL file's formulas are a part of its meaning.
    formulas: Option<BTreeSet<String>>,
    allow_deadlocks: bool,
    is_open: bool,
}

enum Answers {
    AsDrawn(Box<Verdicts>),
    WithSettings(Box<Trial>),
}

impl Default for Recheck {
    fn default() -> Self {
        Self {
            is_on: true,
            is_slow: false,
            pause: SHORTEST_PAUSE,
            subject: None,
            due_at: None,
            job: None,
            survey: None,
        }
    }
}

impl Recheck {
    pub fn is_running(&self) -> bool {
        self.job.is_some()
    }

    pub fn progress(&self) -> Option<(&'static str, Progress, Duration)> {
        self.job.as_ref().map(|job| job.status("Rechecking"))
    }

    fn adapt_to(&mut self, taken: Duration) {
        self.is_slow = taken >= TIME_LIMIT;
        let least = if self.is_slow { 2.0 * self.pause } else { SHORTEST_PAUSE };
        self.pause = (PAUSE_PER_SECOND * taken.as_secs_f64()).max(least).min(LONGEST_PAUSE);
    }
}

impl Session {
    pub(super) fn recheck_if_due(&mut self) {
        let (now, subject) = (self.window.input(|input| input.time), self.subject());
        if self.recheck.subject.as_ref().is_some_and(|earlier| *earlier != subject) {
            (self.recheck.due_at, self.recheck.job, self.recheck.survey) = (Some(now + self.recheck.pause), None, None);
        }
        self.recheck.subject = Some(subject);
        if !self.recheck.is_on {
            (self.recheck.job, self.recheck.survey) = (None, None);
            return;
        }
        if let Some(Ok(Some((answers, taken)))) = Job::poll(&mut self.recheck.job) {
            self.recheck.adapt_to(taken);
            self.take_in(answers);
        }
        if let Some(ending) = Job::poll(&mut self.recheck.survey) {
            let (meaning, warnings) = ending.unwrap_or((self.revision().meaning, Some(Vec::new())));
            if warnings.is_none() {
                self.recheck.adapt_to(TIME_LIMIT);
            }
            self.analysis.add_dead_parts(meaning, warnings.unwrap_or_default());
        }
        match self.recheck.due_at {
            Some(due_at) if now < due_at => self.window.request_repaint_after_secs((due_at - now) as f32),
            // The end of those jobs brings another frame.
            _ if self.is_busy() => {}
            Some(_) => self.start_recheck(),
            None => {}
        }
        if self.recheck.due_at.is_none() && !self.recheck.is_running() && !self.recheck.is_slow && !self.is_busy() {
            self.start_survey();
        }
    }

    /// Counts the present question as asked, so that an edit just before it brings no second check.
    pub(super) fn note_asked(&mut self) {
        self.recheck.subject = Some(self.subject());
        (self.recheck.due_at, self.recheck.job) = (None, None);
    }

    fn subject(&self) -> Subject {
        Subject {
            meaning: self.revision().meaning,
            formulas: self.is_editable().then(|| self.formulas()),
            allow_deadlocks: !self.is_editable() || self.project().allow_deadlocks,
            is_open: self.is_open,
        }
    }

    fn start_recheck(&mut self) {
        self.recheck.due_at = None;
        if self.analysis.refuses(self.revision()) || self.verdicts().is_some_and(|shown| self.are_complete(shown)) {
            return;
        }
        let snapshot = self.snapshot();
        let settings: Vec<Setting> = if self.with_settings { self.draft.settings() } else { Vec::new() };
        self.recheck.job = Some(Job::spawn(&self.window, move |line| {
            let (started, control) = (Instant::now(), line.control.clone().with_time_limit(TIME_LIMIT));
            let answers = if settings.is_empty() {
                let model = snapshot.compile(&[]).ok()?;
                let report = snapshot.check(&model, &control, drop);
                Answers::AsDrawn(Box::new(Verdicts::of_report(&snapshot, settings, model, report)))
            } else {
                Answers::WithSettings(Box::new(Trial::run(&snapshot, settings, &control, drop)))
            };
            Some((answers, started.elapsed()))
        }));
    }

    fn start_survey(&mut self) {
        let meaning = self.revision().meaning;
        let is_wanted = self.recheck.survey.is_none() && !self.analysis.has_dead_parts_of(meaning);
        let Some(model) = self.analysis.model(meaning).filter(|_| is_wanted).cloned() else { return };
        let project = self.project().clone();
        self.recheck.survey = Some(Job::spawn(&self.window, move |line| {
            (meaning, assist::dead_parts(&model, &project, &line.control.clone().with_time_limit(TIME_LIMIT)).ok())
        }));
    }

    /// As after an undo, or when only a property was switched off.
    fn are_complete(&self, verdicts: &Verdicts) -> bool {
        let has_deadlock_answer = verdicts.report.as_ref().map(|report| report.deadlock.is_some());
        self.are_current(verdicts)
            && has_deadlock_answer == Some(!self.project().allow_deadlocks)
            && verdicts.standings(&self.properties()).all(|(_, verdict)| verdict.is_some())
    }

    fn take_in(&mut self, answers: Answers) {
        match answers {
            Answers::AsDrawn(verdicts) => self.analysis.verdicts = Some(*verdicts),
            Answers::WithSettings(trial) if trial.verdicts.settings == self.draft.settings() => {
                self.draft.trial = Some(*trial);
                self.redraws += 1;
                if self.player.as_ref().is_none_or(super::Player::is_untouched) {
                    self.restart();
                }
            }
            Answers::WithSettings(_) => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pause_grows_with_slow_checks_and_shrinks_after_a_quick_one() {
        let mut recheck = Recheck::default();
        let pauses = [2, 10, 10, 10, 10, 0].map(|seconds| {
            recheck.adapt_to(Duration::from_secs(seconds));
            (recheck.pause, recheck.is_slow)
        });
        assert_eq!(pauses, [(6.0, false), (30.0, true), (60.0, true), (120.0, true), (120.0, true), (0.7, false)]);
    }
}
