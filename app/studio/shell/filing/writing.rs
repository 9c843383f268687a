//! Saving and exporting, off the UI thread. Editing goes on during a save, but leaving waits for it.

use std::path::PathBuf;

use super::{Filing, session};
use crate::files::Fingerprint;
use crate::studio::session::{Saved, Session};
use crate::studio::shell::Export;
use crate::studio::shell::dialog::{Dialog, Purpose};
use crate::studio::worker::Job;
use crate::studio::workspace::Workspace;

#[derive(Default)]
pub struct Writing {
    saving: Option<Job<Result<Saved, Setback>>>,
    /// A save that was asked for during another, and whether it may overwrite anything.
    queued: Option<(PathBuf, bool)>,
    /// Ends with the dialog that reports on it.
    exporting: Option<Job<(Export, Dialog)>>,
}

enum Setback {
    /// The file holds something that this session has not read.
    WouldOverwrite(PathBuf),
    Failed(String),
}

impl Writing {
    pub fn is_saving(&self) -> bool {
        self.saving.is_some()
    }

    pub fn is_busy(&self) -> bool {
        self.saving.is_some() || self.exporting.is_some()
    }

    pub fn cancel_export(&mut self) {
        self.exporting = None;
    }
}

impl Filing {
    pub fn save(&mut self, workspace: &mut Option<Workspace>) {
        match session(workspace).and_then(|session| session.storage.path.clone()) {
            Some(path) => self.write(Purpose::Save, path, false, workspace),
            None => self.ask_for_path(Purpose::Save, workspace),
        }
    }

    pub(super) fn write(
        &mut self,
        purpose: Purpose,
        path: PathBuf,
        may_overwrite: bool,
        workspace: &mut Option<Workspace>,
    ) {
        let path = std::path::absolute(&path).unwrap_or(path);
        match (purpose, session(workspace)) {
            (Purpose::Export(export), Some(session)) => {
                match crate::floor_plan::spare(session.project(), session.storage.path.as_deref(), &path) {
                    Ok(()) => self.export(export, path, may_overwrite),
                    Err(refusal) => self.ask_again(Purpose::Export(export), &path, refusal.to_string()),
                }
            }
            (Purpose::Save, Some(session)) => self.save_to(path, may_overwrite, session),
            _ => {}
        }
    }

    pub(super) fn poll_writing(&mut self, workspace: &mut Option<Workspace>) {
        let Some(session) = session(workspace) else { return };
        match Job::poll(&mut self.writing.exporting) {
            Some(Ok((export, dialog))) => {
                if let (Some(settings), Dialog::Exported { .. }) = (export.settings, &dialog) {
                    session.note_exported(settings);
                }
                let is_plain = matches!(&dialog, Dialog::Exported { remarks, .. } if remarks.is_empty());
                self.dialog = Some(dialog).filter(|_| !(is_plain && export.is_quiet));
            }
            Some(Err(cause)) => self.dialog = Some(export_failure(cause)),
            None => {}
        }
        let Some(ending) = Job::poll(&mut self.writing.saving) else { return };
        let setback = ending.unwrap_or_else(|cause| Err(Setback::Failed(cause))).map(|saved| session.note_saved(saved));
        self.follow_file(session);
        self.home.renew_copy();
        match (setback, self.writing.queued.take()) {
            (Ok(()), Some((path, may_overwrite))) => self.save_to(path, may_overwrite, session),
            (Ok(()), None) => self.pending.take().into_iter().for_each(|departure| self.leave(departure, workspace)),
            (Err(Setback::WouldOverwrite(path)), _) => {
                let is_own = session.storage.path.as_ref() == Some(&path);
                self.dialog = Some(Dialog::Overwrite { purpose: Purpose::Save, path, is_own });
            }
            (Err(Setback::Failed(cause)), _) => {
                self.dialog = Some(Dialog::Failure { title: "The project could not be saved", cause, leftover: None });
            }
        }
    }

    fn save_to(&mut self, path: PathBuf, may_overwrite: bool, session: &mut Session) {
        self.dialog = self.pending.is_some().then_some(Dialog::Waiting("Saving…"));
        if self.writing.is_saving() {
            self.writing.queued = Some((path, may_overwrite));
            return;
        }
        let known = session.storage.on_disk.filter(|_| session.storage.path.as_ref() == Some(&path));
        let edition = session.edition_to_save(&path);
        self.watch = None;
        self.writing.saving = Some(Job::spawn(&self.window, move |_| {
            let saved = edition.into_file(path.clone());
            let loses_nothing = || !path.is_file() || known.is_some() && Fingerprint::of_file(&path) == known;
            let is_written = saved.write_if(|| may_overwrite || loses_nothing()).map_err(Setback::Failed)?;
            if is_written { Ok(saved) } else { Err(Setback::WouldOverwrite(path)) }
        }));
    }

    fn export(&mut self, export: Export, path: PathBuf, may_overwrite: bool) {
        self.dialog = Some(Dialog::Waiting("Exporting…"));
        self.writing.exporting = Some(Job::spawn(&self.window, move |line| {
            let dialog = match export.write(&path, may_overwrite, &line.control) {
                Ok(Some(remarks)) => Dialog::Exported { path, remarks },
                Ok(None) => Dialog::Overwrite { purpose: Purpose::Export(export.clone()), path, is_own: false },
                Err(cause) => export_failure(cause),
            };
            (export, dialog)
        }));
    }
}

fn export_failure(cause: String) -> Dialog {
    Dialog::Failure { title: "The file could not be exported", cause, leftover: None }
}
