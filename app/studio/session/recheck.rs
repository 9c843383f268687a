//! Checks the properties again shortly after each edit, and then looks for dead parts, without being
//! asked.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use cellwright_engine::assist;
use cellwright_engine::check::Verdict;
use cellwright_engine::diagnostic::Diagnostic;
use cellwright_engine::project::Setting;

use super::{Session, Trial, Verdicts};
use crate::studio::worker::{Job, Status};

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
    /// The user has cancelled a job, and nothing starts until the question changes.
    is_resting: bool,
    /// The verdicts that the first recheck after the user's own check displaced.
    asked: Option<Verdicts>,
    /// Likewise for the settings in hand.
    asked_trial: Option<Trial>,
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
            is_resting: false,
            asked: None,
            asked_trial: None,
        }
    }
}

impl Recheck {
    pub fn is_running(&self) -> bool {
        self.job.is_some()
    }

    pub fn progress(&self) -> Option<Status> {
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
            self.recheck.is_resting = false;
            self.bring_back_asked();
        }
        self.recheck.subject = Some(subject);
        if !self.recheck.is_on || self.recheck.is_resting {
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
            _ if self.is_busy_outside_views() => {}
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
        (self.recheck.due_at, self.recheck.job, self.recheck.asked) = (None, None, None);
        (self.recheck.asked_trial, self.recheck.is_resting) = (None, false);
    }

    pub(super) fn rest_until_edited(&mut self) {
        (self.recheck.due_at, self.recheck.is_resting) = (None, true);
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
                let model = snapshot.compile(&[], &line.control).ok()?;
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

    /// The last verdicts that the user asked for may have taken hours, so they are kept for an undo to bring back.
    fn take_in(&mut self, answers: Answers) {
        match answers {
            Answers::AsDrawn(verdicts) if self.is_worse(&verdicts, self.analysis.verdicts.as_ref()) => {}
            Answers::AsDrawn(verdicts) => {
                let displaced = self.analysis.verdicts.replace(*verdicts);
                self.recheck.asked = self.recheck.asked.take().or(displaced);
            }
            Answers::WithSettings(trial)
                if trial.verdicts.settings != self.draft.settings()
                    || self.is_worse(&trial.verdicts, self.draft.trial.as_ref().map(|shown| &shown.verdicts)) => {}
            Answers::WithSettings(trial) => {
                let kept =
                    self.recheck.asked_trial.take().filter(|kept| kept.verdicts.settings == trial.verdicts.settings);
                self.recheck.asked_trial = kept.or(self.draft.trial.replace(*trial));
                self.redraws += 1;
                if self.player.as_ref().is_none_or(super::Player::is_untouched) {
                    self.restart();
                }
            }
        }
    }

    /// Whether a check that ran out of time would replace an answer that still stands by `unknown`.
    fn is_worse(&self, new: &Verdicts, shown: Option<&Verdicts>) -> bool {
        let Some(shown) = shown.filter(|shown| self.are_current(shown)) else { return false };
        let is_decided = |verdict: Option<&Verdict>| !matches!(verdict, None | Some(Verdict::Unknown(_)));
        let properties = self.properties();
        let mut pairs = shown.standings(&properties).zip(new.standings(&properties));
        pairs.any(|((_, before), (_, after))| is_decided(before) && !is_decided(after))
    }

    fn bring_back_asked(&mut self) {
        if self.recheck.asked.as_ref().is_some_and(|asked| self.are_complete(asked)) {
            self.analysis.verdicts = self.recheck.asked.take();
        }
        let stands =
            |Trial { verdicts, .. }: &Trial| self.are_complete(verdicts) && verdicts.settings == self.draft.settings();
        if self.recheck.asked_trial.as_ref().is_some_and(stands) && !self.draft.is_trying() {
            self.draft.trial = self.recheck.asked_trial.take();
            self.redraws += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use cellwright_engine::control::Control;
    use cellwright_engine::project::{Element, MachineId};

    use super::*;
    use crate::history::Way;
    use crate::samples::SAMPLES;
    use crate::studio::document::Command;
    use crate::studio::session::Opened;

    fn checked(session: &Session, control: &Control) -> Box<Verdicts> {
        let snapshot = session.snapshot();
        let model = snapshot.compile(&[], &Control::default()).unwrap();
        let report = snapshot.check(&model, control, drop);
        Box::new(Verdicts::of_report(&snapshot, Vec::new(), model, report))
    }

    #[test]
    fn a_recheck_that_runs_out_of_time_costs_no_verdict() {
        let mut session = Session::new(&egui::Context::default(), Opened::sample(&SAMPLES[0]).unwrap());
        session.analysis.verdicts = Some(*checked(&session, &Control::default()));
        session.note_asked();
        let recheck_after = |session: &mut Session, doomed| {
            session.document.apply(Command::Delete([doomed].into()), None);
            session.recheck_if_due();
            session.take_in(Answers::AsDrawn(checked(session, &Control::default().with_time_limit(Duration::ZERO))));
            session.are_decided(session.verdicts().unwrap())
        };
        assert!(recheck_after(&mut session, Element::Property(0)));
        assert!(!recheck_after(&mut session, Element::Transition(MachineId::Template(0), 0)));
        session.go(Way::Back);
        session.recheck_if_due();
        assert!(session.are_decided(session.verdicts().unwrap()));
    }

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
