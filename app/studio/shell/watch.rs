//! Notices when the open file changes on disk. A thread looks, so an idle window stays asleep.

use std::path::PathBuf;
use std::time::Duration;

use egui::Context;

use crate::files::Fingerprint;
use crate::studio::worker::Job;

const INTERVAL: Duration = Duration::from_millis(700);

/// What a file holds. Nothing if it is gone or cannot be read.
type Contents = Option<Fingerprint>;

pub struct Watch {
    /// What the session read or wrote, or what the user has chosen to ignore.
    accepted: Contents,
    seen: Contents,
    looking: Option<Job<(), Contents>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Alteration {
    Changed,
    Removed,
}

impl Watch {
    pub fn new(window: &Context, path: PathBuf, known: Contents) -> Self {
        let looking = Job::spawn(window, move |line| {
            let (mut last_stamp, mut seen) = (None, known);
            while line.control.proceed().is_ok() {
                let stamp = path.metadata().ok().map(|file| (file.len(), file.modified().ok()));
                if last_stamp.replace(stamp) != Some(stamp) {
                    let contents = Fingerprint::of_file(&path);
                    if std::mem::replace(&mut seen, contents) != contents {
                        line.send(contents);
                    }
                }
                std::thread::sleep(INTERVAL);
            }
        });
        Self { accepted: known, seen: known, looking: Some(looking) }
    }

    /// What the file holds, if that has just changed.
    pub fn update(&mut self) -> Option<Contents> {
        let before = self.seen;
        Job::poll_with(&mut self.looking, |contents| self.seen = contents);
        (self.seen != before).then_some(self.seen)
    }

    pub fn alteration(&self) -> Option<Alteration> {
        (self.seen != self.accepted).then_some(self.seen.map_or(Alteration::Removed, |_| Alteration::Changed))
    }

    pub fn accept(&mut self) {
        self.accepted = self.seen;
    }
}
