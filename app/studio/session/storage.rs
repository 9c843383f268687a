//! Where a project came from, and saving it.

use std::path::{Path, PathBuf};

use cellwright_engine::diagnostic::{Diagnostic, Place, line_and_column};
use cellwright_engine::ispl;
use cellwright_engine::project::{self, Project};
use cellwright_engine::source::Source;

use super::Session;
use super::addition::template;
use crate::files;
use crate::samples::Sample;

#[derive(Default)]
pub struct Storage {
    pub path: Option<PathBuf>,
    /// What was last read or written. It lends its comments to the next save, and shows whether
    /// someone else has written to the file.
    text: Option<String>,
    is_ispl: bool,
    pub(super) saved_version: u64,
}

pub struct Opened {
    pub(super) project: Project,
    pub(super) storage: Storage,
}

pub enum SaveError {
    /// The file holds something that this session has not read.
    WouldOverwrite,
    Failed(String),
}

impl Storage {
    /// The text of an ISPL file, of which the project is only a drawing.
    pub fn ispl(&self) -> Option<&str> {
        self.text.as_deref().filter(|_| self.is_ispl)
    }

    pub fn line_and_column(&self, place: &Place) -> Option<(usize, usize)> {
        let Place::File(span) = place else { return None };
        Some(line_and_column(self.text.as_ref()?, span.start))
    }

    fn describe(&self, diagnostics: Vec<Diagnostic>) -> String {
        let (path, text) =
            (self.path.clone().unwrap_or_else(|| "sample".into()), self.text.clone().unwrap_or_default());
        files::FileError { path, text, diagnostics }.to_string()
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
        Self { project, storage: Storage::default() }
    }

    pub fn sample(sample: &Sample) -> Result<Self, String> {
        let storage = Storage { text: Some(sample.text.to_owned()), ..Default::default() };
        Ok(Self { project: project::read(sample.text).map_err(|errors| storage.describe(errors))?, storage })
    }

    pub fn file(path: PathBuf) -> Result<Self, String> {
        let loaded = files::read_source(&path).map_err(|error| error.to_string())?;
        let is_ispl = matches!(loaded.source, Source::Ispl(_));
        let storage = Storage { path: Some(path), text: Some(loaded.text), is_ispl, saved_version: 0 };
        let project = match loaded.source {
            Source::Project(project) => *project,
            Source::Ispl(text) => ispl::draw(&text).map_err(|errors| storage.describe(errors))?,
        };
        Ok(Self { project, storage })
    }
}

impl Session {
    /// The file's name, or the project's until it has a file.
    pub fn title(&self) -> String {
        let file_name = self.storage.path.as_deref().and_then(Path::file_name);
        file_name.map_or_else(|| self.project().name.clone(), |name| name.to_string_lossy().into_owned())
    }

    pub fn save(&mut self, path: &Path, may_overwrite: bool) -> Result<(), SaveError> {
        let is_known = || {
            self.storage.path.as_deref() == Some(path)
                && files::read_source(path).is_ok_and(|on_disk| Some(on_disk.text) == self.storage.text)
        };
        if !may_overwrite && path.is_file() && !is_known() {
            return Err(SaveError::WouldOverwrite);
        }
        let text = project::write(self.project(), self.storage.text.as_deref());
        files::write_atomically(path, text.as_bytes())
            .map_err(|error| SaveError::Failed(format!("{}: {error}", path.display())))?;
        // Typing that goes on is a new step, so that undo can return to what was saved.
        self.document.end_gesture();
        let saved_version = self.document.revision().file;
        self.storage = Storage { path: Some(path.to_owned()), text: Some(text), is_ispl: false, saved_version };
        Ok(())
    }
}
