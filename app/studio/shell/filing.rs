//! Opening, saving and leaving. A session is replaced only once its work is safe or given up, and
//! only by a file that has been read in full.

use std::path::{Path, PathBuf};

use egui::{Context, ViewportCommand};

use super::dialog::{Dialog, Purpose, Reply};
use crate::samples::Sample;
use crate::studio::session::{Opened, SaveError, Session};
use crate::studio::worker::Job;
use crate::studio::workspace::Workspace;

/// A way of leaving the open project.
#[derive(Debug)]
pub enum Departure {
    New,
    Sample(&'static Sample),
    File(PathBuf),
    Close,
    Quit,
}

pub struct Filing {
    window: Context,
    dialog: Option<Dialog>,
    /// What follows once the work is saved or given up.
    pending: Option<Departure>,
    opening: Option<Job<Result<Opened, String>>>,
    browsing: Option<Job<Option<PathBuf>>>,
    may_quit: bool,
}

impl Filing {
    pub fn new(window: &Context) -> Self {
        Self { window: window.clone(), dialog: None, pending: None, opening: None, browsing: None, may_quit: false }
    }

    pub fn is_asking(&self) -> bool {
        self.dialog.is_some()
    }

    pub fn is_busy(&self) -> bool {
        self.opening.is_some()
    }

    pub fn leave(&mut self, departure: Departure, workspace: &mut Option<Workspace>) {
        self.dismiss();
        match session(workspace).filter(|session| session.has_unsaved_work()) {
            Some(session) => {
                (self.dialog, self.pending) = (Some(Dialog::Unsaved { title: session.title() }), Some(departure))
            }
            None => self.depart(departure, workspace),
        }
    }

    pub fn ask_for_path(&mut self, purpose: Purpose, workspace: &mut Option<Workspace>) {
        let session = session(workspace);
        let own = session.as_ref().and_then(|session| session.storage.path.clone());
        let folder = own
            .as_deref()
            .and_then(Path::parent)
            .map(Path::to_owned)
            .or(std::env::current_dir().ok())
            .unwrap_or_default();
        let name = match session.filter(|_| purpose == Purpose::Save) {
            Some(session) if own.is_some() => session.title(),
            Some(session) => session.title().to_lowercase().replace(|c: char| !c.is_alphanumeric(), "-") + ".ron",
            None => String::new(),
        };
        self.dialog = Some(Dialog::Path { purpose, typed: folder.join(name).display().to_string() });
    }

    pub fn save(&mut self, workspace: &mut Option<Workspace>) {
        match session(workspace).and_then(|session| session.storage.path.clone()) {
            Some(path) => self.save_to(path, false, workspace),
            None => self.ask_for_path(Purpose::Save, workspace),
        }
    }

    /// Handles the window's own events, the jobs and the dialog.
    pub fn update(&mut self, workspace: &mut Option<Workspace>) {
        let (closing, dropped) = self.window.input(|input| {
            (input.viewport().close_requested(), input.raw.dropped_files.first().map(|file| file.path().to_owned()))
        });
        if closing && !self.may_quit && session(workspace).is_some_and(|session| session.has_unsaved_work()) {
            self.window.send_viewport_cmd(ViewportCommand::CancelClose);
            self.leave(Departure::Quit, workspace);
        } else if let Some(path) = dropped {
            self.leave(Departure::File(path), workspace);
        }
        match Job::poll(&mut self.opening).map(Result::flatten) {
            Some(Ok(opened)) => (*workspace, self.dialog) = (Some(Workspace::new(&self.window, opened)), None),
            Some(Err(cause)) => self.dialog = Some(Dialog::Failure { title: "The file could not be opened", cause }),
            None => {}
        }
        if let (Some(Ok(Some(path))), Some(Dialog::Path { purpose, .. })) =
            (Job::poll(&mut self.browsing), &self.dialog)
        {
            self.use_path(*purpose, path, workspace);
        }
    }

    pub fn show_dialog(&mut self, workspace: &mut Option<Workspace>) {
        let Some(reply) = self.dialog.as_mut().and_then(|dialog| dialog.show(&self.window)) else { return };
        self.window.request_repaint();
        match (self.dialog.take(), reply) {
            (Some(Dialog::Unsaved { .. }), Reply::Confirm) => self.save(workspace),
            (Some(Dialog::Unsaved { .. }), Reply::Discard) => self.resume(workspace),
            (Some(Dialog::Path { purpose, typed }), Reply::Confirm) => {
                self.use_path(purpose, typed.trim().into(), workspace)
            }
            (Some(Dialog::Path { purpose, typed }), Reply::Browse) => {
                self.browse(purpose, PathBuf::from(&typed));
                self.dialog = Some(Dialog::Path { purpose, typed });
            }
            (Some(Dialog::Overwrite { path, .. }), Reply::Confirm) => self.save_to(path, true, workspace),
            (_, Reply::SaveElsewhere) => self.ask_for_path(Purpose::Save, workspace),
            _ => self.dismiss(),
        }
    }

    fn dismiss(&mut self) {
        (self.dialog, self.pending, self.opening, self.browsing) = (None, None, None, None);
    }

    fn use_path(&mut self, purpose: Purpose, path: PathBuf, workspace: &mut Option<Workspace>) {
        self.browsing = None;
        match purpose {
            Purpose::Open => self.leave(Departure::File(path), workspace),
            Purpose::Save if path.is_dir() || path.extension().is_some_and(|extension| extension == "ron") => {
                self.save_to(path, false, workspace);
            }
            Purpose::Save => self.save_to(path.with_added_extension("ron"), false, workspace),
        }
    }

    fn save_to(&mut self, path: PathBuf, may_overwrite: bool, workspace: &mut Option<Workspace>) {
        let Some(session) = session(workspace) else { return };
        self.dialog = None;
        match session.save(&path, may_overwrite) {
            Ok(()) => self.resume(workspace),
            Err(SaveError::WouldOverwrite) => {
                self.dialog = Some(Dialog::Overwrite { is_own: session.storage.path.as_ref() == Some(&path), path });
            }
            Err(SaveError::Failed(cause)) => {
                self.dialog = Some(Dialog::Failure { title: "The project could not be saved", cause })
            }
        }
    }

    fn resume(&mut self, workspace: &mut Option<Workspace>) {
        if let Some(departure) = self.pending.take() {
            self.depart(departure, workspace);
        }
    }

    fn depart(&mut self, departure: Departure, workspace: &mut Option<Workspace>) {
        match departure {
            Departure::New => *workspace = Some(Workspace::new(&self.window, Opened::blank())),
            Departure::Sample(sample) => self.open(move || Opened::sample(sample)),
            Departure::File(path) => self.open(move || Opened::file(path)),
            Departure::Close => *workspace = None,
            Departure::Quit => {
                self.may_quit = true;
                self.window.send_viewport_cmd(ViewportCommand::Close);
            }
        }
    }

    /// The dialog keeps the user from making edits that the new file would then replace.
    fn open(&mut self, read: impl FnOnce() -> Result<Opened, String> + Send + 'static) {
        (self.opening, self.dialog) = (Some(Job::spawn(&self.window, |_| read())), Some(Dialog::Opening));
    }

    fn browse(&mut self, purpose: Purpose, typed: PathBuf) {
        self.browsing.get_or_insert_with(|| {
            Job::spawn(&self.window, move |_| {
                let folder = typed.ancestors().find(|folder| folder.is_dir()).unwrap_or(Path::new("."));
                let dialog = rfd::FileDialog::new().set_directory(folder);
                let name = typed.file_name().unwrap_or_default().to_string_lossy();
                match purpose {
                    Purpose::Open => dialog.add_filter("Projects and ISPL files", &["ron", "ispl"]).pick_file(),
                    Purpose::Save => dialog.add_filter("Projects", &["ron"]).set_file_name(name).save_file(),
                }
            })
        });
    }
}

fn session(workspace: &mut Option<Workspace>) -> Option<&mut Session> {
    workspace.as_mut().map(|workspace| &mut workspace.session)
}
