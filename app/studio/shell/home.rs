//! The studio's own folder: preferences, recent files and recovery copies. One thread does the
//! writing, in the order asked.

use std::io;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use crossbeam_channel::{Receiver, Sender, unbounded};
use egui::Context;
use serde::{Deserialize, Serialize};

use super::recovery::{self, About, Leftover, Shelter};
use crate::files;
use crate::studio::session::{Edition, Extras, Session, Setup};

const MOST_RECENT_FILES: usize = 6;
const MOST_SETUPS: usize = 100;
/// In seconds, from an edit to its recovery copy.
const AUTOSAVE_DELAY: f64 = 1.0;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    /// The newest first.
    pub recent: Vec<PathBuf>,
    pub checks_only_when_asked: bool,
    /// Dragged states do not snap.
    pub moves_freely: bool,
    /// The theme follows the system's until the user picks one.
    pub is_dark: Option<bool>,
    pub scale: Option<f32>,
    /// By file, the newest first.
    setups: Vec<(PathBuf, Setup)>,
}

#[derive(Default)]
pub struct Home {
    pub preferences: Preferences,
    /// The recovery copies that no window owns, the newest first.
    pub leftovers: Vec<Leftover>,
    /// Why the last recovery copy could not be written.
    pub failure: Option<String>,
    /// Without one, nothing outlasts the window.
    scribe: Option<Scribe>,
    /// The work that the recovery copy holds.
    sheltered: Option<(u64, Extras)>,
    /// On egui's clock.
    due_at: Option<f64>,
}

struct Scribe {
    folder: PathBuf,
    errands: Sender<Errand>,
    outcomes: Receiver<Option<String>>,
    thread: JoinHandle<()>,
}

enum Errand {
    Prefer(Box<dyn Fn(&mut Preferences) + Send>),
    Shelter(Box<(Edition, About)>),
    /// Deletes this window's recovery copy, and perhaps takes over another.
    Replace(Option<Shelter>),
}

impl Preferences {
    pub fn setup_of(&self, path: &Path) -> Option<&Setup> {
        self.setups.iter().find(|(file, _)| file == path).map(|(_, setup)| setup)
    }
}

impl Home {
    pub fn new(window: &Context, folder: Option<PathBuf>) -> Self {
        let mut home = Self::default();
        home.preferences = folder.as_deref().map(read_preferences).unwrap_or_default();
        home.scribe = folder.map(|folder| Scribe::start(window.clone(), folder));
        home.look_for_leftovers();
        home
    }

    /// The change is made again to what is on disk, which another window may have changed.
    pub fn prefer(&mut self, change: impl Fn(&mut Preferences) + Send + 'static) {
        change(&mut self.preferences);
        self.send(Errand::Prefer(Box::new(change)));
    }

    pub fn remember(&mut self, path: PathBuf) {
        self.prefer(move |preferences| {
            preferences.recent.retain(|other| *other != path);
            preferences.recent.insert(0, path.clone());
            preferences.recent.truncate(MOST_RECENT_FILES);
        });
    }

    pub fn remember_setup(&mut self, session: &Session) {
        let (Some(path), mut setup) = (session.storage.path.clone(), session.setup()) else { return };
        let remembered = self.preferences.setup_of(&path).cloned().unwrap_or_default();
        // The watches follow renames, which the file may never get.
        if session.has_unsaved_work() {
            setup.watches.clone_from(&remembered.watches);
        }
        if setup != remembered {
            self.prefer(move |preferences| {
                preferences.setups.retain(|(other, _)| *other != path);
                preferences.setups.insert(0, (path.clone(), setup.clone()));
                preferences.setups.truncate(MOST_SETUPS);
            });
        }
    }

    pub fn look_for_leftovers(&mut self) {
        self.leftovers = self.scribe.as_ref().map(|scribe| recovery::leftovers(&scribe.folder)).unwrap_or_default();
    }

    pub fn leftover_of(&mut self, path: &Path) -> Option<Leftover> {
        self.look_for_leftovers();
        let resolved = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
        self.leftovers
            .iter()
            .find(|leftover| leftover.about.path.as_deref().and_then(resolved) == resolved(path))
            .cloned()
    }

    /// The work of the session before is saved or given up. A recovered one brings its own copy.
    pub fn turn_over(&mut self, shelter: Option<Shelter>) {
        (self.sheltered, self.due_at) = (shelter.is_some().then(Default::default), None);
        self.renew_copy();
        self.send(Errand::Replace(shelter));
    }

    /// Has the recovery copy rewritten or deleted in due course, as when the file that it names has changed.
    pub fn renew_copy(&mut self) {
        // No work has this version.
        self.sheltered.iter_mut().for_each(|(version, _)| *version = u64::MAX);
    }

    /// Keeps a recovery copy for as long as the session has work that could be lost.
    pub fn autosave(&mut self, window: &Context, session: &Session) {
        let Some(scribe) = &self.scribe else { return };
        self.failure = scribe.outcomes.try_iter().last().unwrap_or(self.failure.take());
        let work = session.is_at_risk().then(|| (session.revision().file, session.extras()));
        if work == self.sheltered {
            self.due_at = None;
            return;
        }
        let Some((_, extras)) = &work else { return self.turn_over(None) };
        let now = window.input(|input| input.time);
        let wait = *self.due_at.get_or_insert(now + AUTOSAVE_DELAY) - now;
        if wait > 0.0 || !scribe.errands.is_empty() {
            return window.request_repaint_after_secs(wait.max(0.1) as f32);
        }
        self.send(Errand::Shelter(Box::new((session.edition(), About::of(session, extras.clone())))));
        (self.sheltered, self.due_at) = (work, None);
    }

    fn send(&self, errand: Errand) {
        if let Some(scribe) = &self.scribe {
            scribe.errands.send(errand).ok();
        }
    }
}

/// The process may be about to end, so the errands are finished first.
impl Drop for Home {
    fn drop(&mut self) {
        if let Some(Scribe { errands, thread, .. }) = self.scribe.take() {
            drop(errands);
            thread.join().ok();
        }
    }
}

impl Scribe {
    fn start(window: Context, folder: PathBuf) -> Self {
        let ((errands, inbox), (outbox, outcomes), home) = (unbounded(), unbounded(), folder.clone());
        let thread = std::thread::spawn(move || {
            let (mut shelter, mut last_failure) = (None, None);
            for errand in inbox {
                let failure = match errand {
                    // A lost preference is not worth an interruption.
                    Errand::Prefer(change) => {
                        write_preferences(&home, &change).ok();
                        continue;
                    }
                    Errand::Shelter(work) => recovery::shelter(&home, &mut shelter, work.0, &work.1).err(),
                    Errand::Replace(next) => {
                        std::mem::replace(&mut shelter, next).into_iter().for_each(Shelter::demolish);
                        None
                    }
                };
                if failure != last_failure {
                    last_failure.clone_from(&failure);
                    outbox.send(failure).ok();
                    window.request_repaint();
                }
            }
        });
        Self { folder, errands, outcomes, thread }
    }
}

fn read_preferences(folder: &Path) -> Preferences {
    let bytes = std::fs::read(folder.join("preferences.json")).unwrap_or_default();
    serde_json::from_slice(&bytes).unwrap_or_default()
}

fn write_preferences(folder: &Path, change: &dyn Fn(&mut Preferences)) -> io::Result<()> {
    let mut preferences = read_preferences(folder);
    change(&mut preferences);
    std::fs::create_dir_all(folder)?;
    files::write_atomically(&folder.join("preferences.json"), &serde_json::to_vec_pretty(&preferences)?)
}
