//! The page and the JUnit file that `check` can write.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use cellwright_engine::ispl;
use cellwright_engine::model::Model;

use super::input::Input;
use super::output::check_writable_as;
use super::{Refusal, Status};
use crate::files;
use crate::report::Dossier;

#[derive(Debug, clap::Args)]
pub struct Reports {
    /// Write one self-contained page with the diagrams, verdicts, runs and settings
    #[arg(long, value_name = "OUT.html", conflicts_with = "sweep")]
    report: Option<PathBuf>,
    /// Write the verdicts as JUnit XML
    #[arg(long, value_name = "OUT.xml", conflicts_with = "sweep")]
    junit: Option<PathBuf>,
}

impl Reports {
    /// Refuses, before any work is done, a file that could not or should not be written afterwards.
    pub(super) fn check_paths(&self) -> Result<(), Refusal> {
        self.report.iter().try_for_each(|path| check_writable_as(path, "html"))?;
        self.junit.iter().try_for_each(|path| check_writable_as(path, "xml"))
    }

    /// A failure is told at once, and does not keep the verdicts from being printed.
    pub(super) fn write(
        &self,
        input: &Input,
        model: &Arc<Model>,
        is_open: bool,
        fill: impl FnOnce(&mut Dossier),
    ) -> Status {
        if self.report.is_none() && self.junit.is_none() {
            return Status::Success;
        }
        let drawing = || self.report.as_ref().and_then(|_| ispl::draw(&input.text).ok()).unwrap_or_default();
        let project = input.project().cloned().unwrap_or_else(drawing);
        let file = input.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let mut dossier = Dossier::new(file, project, Arc::clone(model), input.options.settings.clone(), is_open);
        fill(&mut dossier);
        let page = self.report.iter().map(|path| save(path, &dossier.html()));
        page.chain(self.junit.iter().map(|path| save(path, &dossier.junit()))).fold(Status::Success, Status::max)
    }
}

fn save(path: &Path, text: &str) -> Status {
    files::save(path, text.as_bytes()).map_or_else(|error| Refusal::from(error).print(), |()| Status::Success)
}
