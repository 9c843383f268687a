//! Where a project came from, and the copies of it that go to disk.

use std::path::{Path, PathBuf};

use cellwright_engine::diagnostic::{Diagnostic, Place, line_and_column};
use cellwright_engine::project::{self, Project};
use cellwright_engine::source::Source;
use serde::{Deserialize, Serialize};

use super::Session;
use super::addition::template;
use super::draft::Line;
use crate::files::{self, Fingerprint, Format};
use crate::floor_plan;
use crate::layouts;
use crate::samples::Sample;
use crate::text::Text;

#[derive(Default)]
pub struct Storage {
    pub path: Option<PathBuf>,
    /// What the file held when it was last read or written.
    pub on_disk: Option<Fingerprint>,
    /// An ISPL file, of which the project is only a drawing.
    pub ispl: Option<Text>,
    /// What the import of a layout dropped or changed.
    pub import_notes: Vec<String>,
    /// What to try on a sample.
    pub suggestion: Option<&'static str>,
    /// The RON that was last read or written, which lends its comments to the next save.
    ron: Option<String>,
    /// Nothing if no version of the document is what the file holds.
    pub(super) saved_version: Option<u64>,
    /// The file has disappeared, so the window may hold the only copy.
    pub is_missing: bool,
}

pub struct Opened {
    pub(super) project: Project,
    pub(super) storage: Storage,
    pub(super) extras: Extras,
}

/// The work of a session that its file has no place for.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Extras {
    pub(super) settings: Vec<Line>,
    #[serde(flatten)]
    pub(super) setup: Setup,
}

/// How the user has set the studio up for one file. It is remembered from one opening to the next.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Setup {
    pub(super) ispl_ticks: Vec<(String, String)>,
    pub(super) is_open: bool,
    pub watches: Vec<String>,
    /// The name of the open tab.
    pub(super) tab: String,
}

/// One version of the document, to be written out off the UI thread.
pub struct Edition {
    version: u64,
    content: Content,
}

enum Content {
    Ron { project: Box<Project>, previous: Option<String> },
    Ispl(Vec<u8>),
}

/// An edition as the bytes of a file.
pub struct Saved {
    path: PathBuf,
    version: u64,
    bytes: Vec<u8>,
}

impl Storage {
    pub fn line_and_column(&self, place: &Place) -> Option<(usize, usize)> {
        let Place::File(span) = place else { return None };
        Some(line_and_column(self.ispl.as_ref()?.as_str(), span.start))
    }

    pub fn format(&self) -> Format {
        if self.ispl.is_some() { Format::Ispl } else { Format::Ron }
    }

    /// The file no longer holds any version of the document, so leaving would lose it.
    pub fn lose_track(&mut self) {
        self.saved_version = None;
    }
}

impl Opened {
    pub fn blank() -> Self {
        let mut project = Project {
            name: "Untitled".to_owned(),
            templates: vec![template("Agent".to_owned())],
            ..Default::default()
        };
        project.environment.name = "Environment".to_owned();
        Self::new(project, Storage::default())
    }

    pub fn blank_floor() -> Self {
        let mut opened = Self::blank();
        (opened.project.templates, opened.project.floor) = (Vec::new(), Some(Default::default()));
        opened
    }

    pub fn sample(sample: &Sample) -> Result<Self, String> {
        let text = sample.text.to_owned();
        let describe = |diagnostics: Vec<Diagnostic>| {
            files::FileError { path: sample.name.into(), text: text.clone(), diagnostics }.to_string()
        };
        Ok(Self::new(
            project::read(&text).map_err(describe)?,
            Storage { ron: Some(text), suggestion: Some(sample.summary), ..Default::default() },
        ))
    }

    /// An ISPL file opens whatever its mistakes, and is drawn once it compiles. A layout becomes a project
    /// without a file.
    pub fn file(path: PathBuf) -> Result<Self, String> {
        if layouts::is_layout(&path) {
            let (project, import_notes) = layouts::import(&path, None).map_err(|error| error.to_string())?;
            return Ok(Self::new(project, Storage { import_notes, ..Default::default() }));
        }
        let (loaded, bytes) = files::read_source_and_bytes(&path).map_err(|error| error.to_string())?;
        let path = Some(std::path::absolute(&path).unwrap_or(path));
        let storage = Storage { path, on_disk: Some(Fingerprint::of(&bytes)), ..Default::default() };
        Ok(match loaded.source {
            Source::Project(project) => Self::new(*project, Storage { ron: Some(loaded.text), ..storage }),
            Source::Ispl(_) => Self::new(Project::default(), Storage { ispl: Some(Text::new(bytes)), ..storage }),
        })
    }

    /// Makes a recovery copy stand for the file that it was a copy of.
    pub fn recovered_for(mut self, path: Option<PathBuf>, on_disk: Option<Fingerprint>, extras: Extras) -> Self {
        (self.storage.path, self.storage.on_disk, self.extras) = (path, on_disk, extras);
        self.storage.lose_track();
        self
    }

    /// Brings back how the studio was set up for this file. Recovered work has its own setup.
    pub fn set_up(mut self, remembered: impl FnOnce(&Path) -> Option<Setup>) -> Self {
        let path = self.storage.path.as_deref().filter(|_| self.storage.saved_version.is_some());
        self.extras.setup = path.and_then(remembered).unwrap_or(self.extras.setup);
        self
    }

    fn new(project: Project, storage: Storage) -> Self {
        Self { project, storage: Storage { saved_version: Some(0), ..storage }, extras: Extras::default() }
    }
}

impl Edition {
    pub fn into_file(self, path: PathBuf) -> Saved {
        let bytes = match self.content {
            Content::Ron { project, previous } => project::write(&project, previous.as_deref()).into_bytes(),
            Content::Ispl(bytes) => bytes,
        };
        Saved { path, version: self.version, bytes }
    }
}

impl Saved {
    /// Whether the condition held, so that it was written.
    pub fn write_if(&self, condition: impl FnOnce() -> bool) -> Result<bool, String> {
        files::write_if(&self.path, &self.bytes, condition).map_err(|error| format!("{}: {error}", self.path.display()))
    }
}

impl Session {
    /// The file's name, or the project's until it has a file.
    pub fn title(&self) -> String {
        let file_name = self.storage.path.as_deref().and_then(Path::file_name);
        file_name.map_or_else(|| self.project().name.clone(), |name| name.to_string_lossy().into_owned())
    }

    pub fn edition(&self) -> Edition {
        let content = match &self.storage.ispl {
            Some(text) => Content::Ispl(text.bytes().to_vec()),
            None => Content::Ron { project: Box::new(self.project().clone()), previous: self.storage.ron.clone() },
        };
        Edition { version: self.revision().file, content }
    }

    /// Typing that goes on is a new step, so that undo can return to what was saved.
    pub fn edition_to_save(&mut self, path: &Path) -> Edition {
        self.document.end_gesture();
        self.storage.ispl.iter_mut().for_each(Text::end_typing);
        let mut edition = self.edition();
        if let Content::Ron { project, .. } = &mut edition.content {
            floor_plan::follow(project, self.storage.path.as_deref(), path);
        }
        edition
    }

    /// The project follows the file to its new folder only now, as a save can fail or be declined.
    pub fn note_saved(&mut self, saved: Saved) {
        let is_as_saved = saved.version == self.revision().file;
        if self.storage.path.as_ref() != Some(&saved.path) {
            // Renames are recognised against copies of the project, which have the old path.
            self.follow_renames();
            self.document.relink_plan(|plan| floor_plan::moved(plan, self.storage.path.as_deref(), &saved.path));
            self.spellings = None;
        }
        self.storage.saved_version = Some(if is_as_saved { self.revision().file } else { saved.version });
        let storage = &mut self.storage;
        (storage.path, storage.is_missing) = (Some(saved.path), false);
        storage.on_disk = Some(Fingerprint::of(&saved.bytes));
        storage.ron = String::from_utf8(saved.bytes).ok().filter(|_| storage.ispl.is_none());
    }

    pub fn extras(&self) -> Extras {
        Extras { settings: self.draft.lines.clone(), setup: self.setup() }
    }

    pub fn setup(&self) -> Setup {
        let (ispl_ticks, watches) =
            (self.ispl_ticks.iter().cloned().collect(), self.simulation.watching.watches.clone());
        Setup { ispl_ticks, is_open: self.is_open, watches, tab: self.tab.name(self.project()).to_owned() }
    }
}
