//! Opening, saving and leaving. A session is replaced only once its work is safe or given up, and
//! only by a file that has been read in full.

mod writing;

use std::path::{Path, PathBuf};

use egui::{Context, Ui, ViewportCommand};

use super::dialog::{Dialog, Purpose, Reply, Setback};
use super::home::Home;
use super::notices;
use super::recovery::{Leftover, Shelter};
use super::watch::Watch;
use crate::floor_plan;
use crate::samples::Sample;
use crate::studio::canvas::label::around;
use crate::studio::floor;
use crate::studio::request::Request;
use crate::studio::session::{Opened, Session, Tuning};
use crate::studio::worker::Job;
use crate::studio::workspace::Workspace;
use writing::Writing;

/// A way of leaving the open project.
pub enum Departure {
    New,
    NewFloor,
    Sample(&'static Sample),
    File(PathBuf),
    Recover(Box<Leftover>),
    Close,
    Quit,
}

type Opening = Job<Result<(Opened, Option<Shelter>), String>>;

pub struct Filing {
    pub home: Home,
    window: Context,
    dialog: Option<Dialog>,
    /// What follows once the work is saved or given up.
    pending: Option<Departure>,
    opening: Option<Opening>,
    /// The file that is being opened.
    wanted: Option<PathBuf>,
    browsing: Option<Job<Option<PathBuf>>>,
    writing: Writing,
    watch: Option<Watch>,
    may_quit: bool,
}

impl Filing {
    pub fn new(window: &Context, home: Option<PathBuf>) -> Self {
        Self {
            home: Home::new(window, home),
            window: window.clone(),
            dialog: None,
            pending: None,
            opening: None,
            wanted: None,
            browsing: None,
            writing: Writing::default(),
            watch: None,
            may_quit: false,
        }
    }

    pub fn is_asking(&self) -> bool {
        self.dialog.is_some()
    }

    pub fn is_busy(&self) -> bool {
        self.opening.is_some() || self.writing.is_busy()
    }

    pub fn leave(&mut self, departure: Departure, workspace: &mut Option<Workspace>) {
        self.dismiss();
        self.dialog = match session(workspace) {
            Some(_) if self.writing.is_saving() => Some(Dialog::Waiting("Saving…")),
            Some(session) if session.has_unsaved_work() => {
                Some(Dialog::Unsaved { title: session.title(), has_settings: session.has_loose_settings() })
            }
            Some(session) if session.has_loose_settings() => Some(Dialog::Settings { can_keep: session.is_editable() }),
            _ => return self.depart(departure, workspace),
        };
        self.pending = Some(departure);
    }

    pub fn ask_for_path(&mut self, purpose: Purpose, workspace: &mut Option<Workspace>) {
        let session = session(workspace);
        let own = session.as_ref().and_then(|session| session.storage.path.clone());
        let nearby = own.as_ref().or(self.home.preferences.recent.first()).and_then(|path| path.parent());
        let folder = nearby.map(Path::to_owned).or(std::env::current_dir().ok()).unwrap_or_default();
        let name = session.map(|session| {
            let stem = match own.as_deref().and_then(Path::file_stem) {
                Some(stem) => stem.to_string_lossy().into_owned(),
                None => session.title().to_lowercase().replace(|c: char| !c.is_alphanumeric(), "-"),
            };
            match &purpose {
                Purpose::Open | Purpose::Picture => String::new(),
                Purpose::Save => format!("{stem}.{}", session.storage.format().extension()),
                Purpose::Export(export) => format!("{stem}{}.{}", around("-", &export.part, ""), export.extensions[0]),
            }
        });
        let typed = folder.join(name.unwrap_or_default()).display().to_string();
        self.dialog =
            Some(Dialog::Path { purpose, typed, recent: self.home.preferences.recent.clone(), setback: None });
    }

    /// The path stays in its field, to be corrected.
    fn ask_again(&mut self, purpose: Purpose, path: &Path, reason: String) {
        let (typed, recent) = (path.display().to_string(), self.home.preferences.recent.clone());
        self.dialog = Some(Dialog::Path { purpose, typed, recent, setback: Some(Setback::Refused(reason)) });
    }

    pub fn ask_to_delete(&mut self, leftover: Leftover) {
        self.dialog = Some(Dialog::Delete(leftover));
    }

    /// The user keeps what is in the window, although the file holds something else.
    pub fn ignore_alteration(&mut self, workspace: &mut Option<Workspace>) {
        self.watch.iter_mut().for_each(Watch::accept);
        session(workspace).into_iter().for_each(|session| session.storage.lose_track());
    }

    /// Handles the window's own events and the jobs.
    pub fn update(&mut self, workspace: &mut Option<Workspace>) {
        let (closing, dropped) = self.window.input(|input| {
            (input.viewport().close_requested(), input.raw.dropped_files.first().map(|file| file.path().to_owned()))
        });
        if let (Some(contents), Some(session)) = (self.watch.as_mut().and_then(Watch::update), session(workspace)) {
            session.storage.is_missing = contents.is_none();
        }
        let is_at_risk =
            closing && (self.writing.is_saving() || session(workspace).is_some_and(|open| open.is_at_risk()));
        if is_at_risk && !self.may_quit {
            self.window.send_viewport_cmd(ViewportCommand::CancelClose);
            self.leave(Departure::Quit, workspace);
        } else if let Some(path) = dropped {
            self.leave(Departure::File(path), workspace);
        }
        self.poll_opening(workspace);
        self.poll_writing(workspace);
        if let (Some(picked), Some(Dialog::Path { purpose, setback, .. })) =
            (Job::poll(&mut self.browsing), &mut self.dialog)
        {
            match (picked.ok().flatten(), purpose.clone()) {
                (Some(path), purpose) => self.use_path(purpose, path, workspace),
                (None, _) => *setback = Some(Setback::NothingPicked),
            }
        }
    }

    pub fn autosave(&mut self, session: &Session) {
        if !self.may_quit {
            self.home.autosave(&self.window, session);
            self.home.remember_setup(session);
        }
    }

    pub fn show_notices(&self, ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
        let alteration = self.watch.as_ref().and_then(Watch::alteration);
        notices::show(ui, session, alteration, self.home.failure.as_deref(), requests);
    }

    pub fn show_dialog(&mut self, workspace: &mut Option<Workspace>) {
        let Some(reply) = self.dialog.as_mut().and_then(|dialog| dialog.show(&self.window)) else { return };
        self.window.request_repaint();
        match (self.dialog.take(), reply) {
            (Some(Dialog::Unsaved { .. }), Reply::Confirm) => self.save(workspace),
            (Some(Dialog::Settings { .. }), Reply::Confirm) => {
                session(workspace).into_iter().for_each(|session| session.tune(Tuning::Keep));
                self.save(workspace);
            }
            (Some(Dialog::Unsaved { .. } | Dialog::Settings { .. }), Reply::Discard) => {
                self.pending.take().into_iter().for_each(|departure| self.depart(departure, workspace));
            }
            (Some(Dialog::Path { purpose, typed, .. }), Reply::Confirm) => {
                self.use_path(purpose, typed.trim().into(), workspace)
            }
            (Some(Dialog::Path { purpose, typed, recent, .. }), Reply::Browse) => {
                self.browse(&purpose, session(workspace).as_deref(), PathBuf::from(&typed));
                self.dialog = Some(Dialog::Path { purpose, typed, recent, setback: None });
            }
            (Some(Dialog::Overwrite { path, purpose, .. }), Reply::Confirm) => {
                self.write(purpose, path, true, workspace)
            }
            (Some(Dialog::Overwrite { purpose, .. }), Reply::SaveElsewhere) => self.ask_for_path(purpose, workspace),
            (Some(Dialog::Recover(leftover) | Dialog::Failure { leftover: Some(leftover), .. }), Reply::Confirm) => {
                self.leave(Departure::Recover(Box::new(leftover)), workspace);
            }
            (Some(Dialog::Recover(leftover) | Dialog::Delete(leftover)), Reply::Discard) => {
                leftover.delete();
                self.home.look_for_leftovers();
            }
            _ => self.dismiss(),
        }
    }

    fn dismiss(&mut self) {
        (self.dialog, self.pending, self.opening, self.wanted, self.browsing) = (None, None, None, None, None);
        self.writing.cancel_export();
    }

    fn use_path(&mut self, purpose: Purpose, path: PathBuf, workspace: &mut Option<Workspace>) {
        self.browsing = None;
        let extensions = purpose.extensions(session(workspace).as_deref());
        let fits = |wanted: &&str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(wanted));
        match (&purpose, extensions.first()) {
            (Purpose::Open, _) => self.leave(Departure::File(path), workspace),
            (Purpose::Picture, _) => {
                match floor_plan::check(&path).map_err(|fault| format!("The picture could not be used: {fault}.")) {
                    Ok(()) => {
                        self.dialog = None;
                        session(workspace).into_iter().for_each(|session| floor::link_picture(session, &path));
                    }
                    Err(reason) => self.ask_again(purpose, &path, reason),
                }
            }
            (_, Some(usual)) if !path.is_dir() && !extensions.iter().any(fits) => {
                self.write(purpose, path.with_added_extension(usual), false, workspace)
            }
            _ => self.write(purpose, path, false, workspace),
        }
    }

    fn depart(&mut self, departure: Departure, workspace: &mut Option<Workspace>) {
        match departure {
            Departure::New => self.install(Some(Opened::blank()), None, workspace),
            Departure::NewFloor => self.install(Some(Opened::blank_floor()), None, workspace),
            Departure::Sample(sample) => self.open(move || Ok((Opened::sample(sample)?, None))),
            Departure::File(path) => {
                self.wanted = Some(path.clone());
                self.open(move || Ok((Opened::file(path)?, None)));
            }
            Departure::Recover(leftover) => {
                self.open(move || leftover.recover().map(|(opened, shelter)| (opened, Some(shelter))));
            }
            Departure::Close => {
                self.home.look_for_leftovers();
                self.install(None, None, workspace);
            }
            Departure::Quit => {
                self.may_quit = true;
                self.home.turn_over(None);
                self.window.send_viewport_cmd(ViewportCommand::Close);
            }
        }
    }

    /// The dialog keeps the user from making edits that the new file would then replace.
    fn open(&mut self, read: impl FnOnce() -> Result<(Opened, Option<Shelter>), String> + Send + 'static) {
        (self.opening, self.dialog) = (Some(Job::spawn(&self.window, |_| read())), Some(Dialog::Waiting("Opening…")));
    }

    fn poll_opening(&mut self, workspace: &mut Option<Workspace>) {
        let Some(ending) = Job::poll(&mut self.opening) else { return };
        let leftover = self.wanted.take().and_then(|path| self.home.leftover_of(&path));
        self.dialog = match ending.flatten() {
            Ok((opened, shelter)) => {
                self.install(Some(opened), shelter, workspace);
                leftover.map(Dialog::Recover)
            }
            Err(cause) => Some(Dialog::Failure { title: "The file could not be opened", cause, leftover }),
        };
    }

    fn install(&mut self, opened: Option<Opened>, shelter: Option<Shelter>, workspace: &mut Option<Workspace>) {
        let opened = opened.map(|opened| opened.set_up(|path| self.home.preferences.setup_of(path).cloned()));
        *workspace = opened.map(|opened| Workspace::new(&self.window, opened));
        self.home.turn_over(shelter);
        self.watch = None;
        if let Some(workspace) = workspace {
            workspace.adopt(&self.home.preferences);
            self.follow_file(&workspace.session);
        }
    }

    fn follow_file(&mut self, session: &Session) {
        if let Some(path) = &session.storage.path {
            self.watch = Some(Watch::new(&self.window, path.clone(), session.storage.on_disk));
            self.home.remember(path.clone());
        }
    }

    fn browse(&mut self, purpose: &Purpose, session: Option<&Session>, typed: PathBuf) {
        let (extensions, is_read) = (purpose.extensions(session), matches!(purpose, Purpose::Open | Purpose::Picture));
        self.browsing.get_or_insert_with(|| {
            Job::spawn(&self.window, move |_| {
                let folder = typed.ancestors().find(|folder| folder.is_dir()).unwrap_or(Path::new("."));
                let dialog =
                    rfd::FileDialog::new().set_directory(folder).add_filter(extensions.join(", "), &extensions);
                let name = typed.file_name().unwrap_or_default().to_string_lossy();
                if is_read { dialog.pick_file() } else { dialog.set_file_name(name).save_file() }
            })
        });
    }
}

fn session(workspace: &mut Option<Workspace>) -> Option<&mut Session> {
    workspace.as_mut().map(|workspace| &mut workspace.session)
}
