//! The files that `convert` and `synthesize` write.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use cellwright_engine::check::Question;
use cellwright_engine::control::Control;
use cellwright_engine::diagnostic::{Diagnostic, Place};
use cellwright_engine::model::{Model, PropertyId};
use cellwright_engine::project::{self, Configuration, Project, Setting};
use cellwright_engine::source::Options;
use cellwright_engine::synthesis::FoundSetting;
use cellwright_engine::{export, ispl};

use super::input::Input;
use super::messages::{Texts, tell};
use super::{Refusal, progress};
use crate::files::{self, FileError, Format};
use crate::text::Text;

/// A model that is too large to search for faults can still be written, with a warning.
const FAULT_SEARCH: Duration = Duration::from_secs(10);
const REPLACEABLE: &str = "// Each export replaces this file. Delete this line to keep changes of your own.";

pub struct Destination<'a> {
    path: &'a Path,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Ron,
    Ispl,
    Prism,
    Csv,
    StructuredText,
}

/// What there is to write.
pub struct Configured<'a> {
    pub input: &'a Input<'a>,
    /// With the input's settings and the found ones in force.
    pub model: &'a Arc<Model>,
    pub found: &'a [FoundSetting],
    /// The name under which a project keeps the settings, instead of having them in its guards.
    pub save_as: Option<&'a str>,
}

pub fn check_writable_as(path: &Path, extension: &str) -> Result<(), Refusal> {
    if !path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension)) {
        return Err(FileError::about(path, format!("the name of this file must end in .{extension}")).into());
    }
    check_writable(path)
}

fn check_writable(path: &Path) -> Result<(), Refusal> {
    let obstacle = match path {
        _ if path.is_dir() => "this is a folder",
        _ if !path.with_file_name(".").is_dir() => "the folder for this file does not exist",
        _ => return Ok(()),
    };
    Err(FileError::about(path, obstacle).into())
}

impl<'a> Destination<'a> {
    /// Refuses, before any work is done, a file that could not be written afterwards.
    pub fn new(input: &Path, path: &'a Path) -> Result<Self, Refusal> {
        let refuse = |obstacle: &str| Err(FileError::about(path, obstacle).into());
        let kind = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("ron") => Kind::Ron,
            Some("ispl") => Kind::Ispl,
            Some("prism") => Kind::Prism,
            Some("csv") => Kind::Csv,
            Some("st") => Kind::StructuredText,
            _ => return refuse("the name of an output must end in .ron, .ispl, .prism, .csv or .st"),
        };
        match (Format::of(input)?, kind) {
            (Format::Ispl, Kind::Ron) => refuse("an ISPL file cannot be written as a project"),
            _ => check_writable(path).map(|()| Self { path, kind }),
        }
    }

    pub fn is_project(&self) -> bool {
        self.kind == Kind::Ron
    }

    /// Whether the file is for a controller.
    pub fn is_table(&self) -> bool {
        matches!(self.kind, Kind::Csv | Kind::StructuredText)
    }

    pub fn write(&self, configured: &Configured) -> Result<(), Refusal> {
        let input = configured.input;
        let text = match (self.kind, input.project_to_save()) {
            (Kind::Csv, _) => configured.tables(self.path, export::csv)?,
            (Kind::StructuredText, _) => configured.tables(self.path, export::structured_text)?,
            (Kind::Prism, _) => {
                let export::Prism { model, properties, warnings } = configured.exported(export::prism)?;
                configured.warn(warnings);
                save_prism_properties(&self.path.with_extension("props"), &properties)?;
                model
            }
            (Kind::Ron, Some(project)) => project::write(&configured.project(project)?, Some(&input.text)),
            (Kind::Ispl, Some(_)) => {
                let written = configured.exported(export::ispl)?;
                configured.warn(written.warnings);
                written.text
            }
            // MCMAS does not read a byte-order mark.
            (_, None) => return self.save(configured.edited_ispl()?.bytes_after_mark()),
        };
        self.save(text.as_bytes())
    }

    fn save(&self, contents: &[u8]) -> Result<(), Refusal> {
        Ok(files::save(self.path, contents)?)
    }
}

/// Nobody has named this file, and people add properties of their own to it.
fn save_prism_properties(path: &Path, properties: &str) -> Result<(), FileError> {
    if path.exists() && !files::read_text(path).is_ok_and(|old| old.starts_with(REPLACEABLE)) {
        tell(&format!("{}: warning: this file is your own, so the properties were not written\n", path.display()));
        return Ok(());
    }
    files::save(path, format!("{REPLACEABLE}\n{properties}").as_bytes())
}

impl Configured<'_> {
    fn settings(&self) -> Vec<Setting> {
        self.input.options.settings.iter().chain(self.found.iter().map(|setting| &setting.text)).cloned().collect()
    }

    fn project(&self, mut project: Project) -> Result<Project, Refusal> {
        let Some(name) = self.save_as else {
            let control = Control::default();
            return progress::watch(&control, || project::apply_settings(&project, &self.settings(), &control))
                .map_err(|errors| self.input.refuse(&errors));
        };
        let saved = Configuration { name: name.to_owned(), settings: self.settings() };
        match project.configurations.iter_mut().find(|kept| kept.name == name) {
            Some(kept) => *kept = saved,
            None => project.configurations.push(saved),
        }
        Ok(project)
    }

    fn edited_ispl(&self) -> Result<Text, Refusal> {
        let mut text = Text::new(self.input.bytes.clone());
        let edits = ispl::configuring_edits(text.as_str(), &self.settings()).map_err(|errors| {
            Refusal(Texts::new(self.input.path, text.as_str(), &self.input.options).describe(&errors))
        })?;
        text.replace_parts(edits);
        Ok(text)
    }

    fn exported<T>(
        &self,
        export: impl FnOnce(&Model, &[PropertyId], &Control) -> Result<T, Diagnostic>,
    ) -> Result<T, Refusal> {
        let properties = Question::whole(self.model).properties;
        let control = Control::default().with_time_limit(FAULT_SEARCH);
        progress::watch(&control, || export(self.model, &properties, &control))
            .map_err(|refusal| self.input.refuse(&[refusal]))
    }

    fn warn(&self, warnings: Vec<String>) {
        let warnings = Vec::from_iter(warnings.into_iter().map(|text| Diagnostic::warning(Place::Whole, text)));
        tell(&self.input.texts().describe(&warnings));
    }

    /// Synthesis gives the views of the settings that it finds. Those of others, and of the floor's rules, take a search.
    fn tables(&self, path: &Path, write: fn(&Model, &[FoundSetting]) -> String) -> Result<String, FileError> {
        let Input { source, options, .. } = self.input;
        let has_rules = self.input.project().iter().flat_map(|it| &it.floor).any(|floor| !floor.rules.is_empty());
        match (has_rules || !options.settings.is_empty(), self.found) {
            (false, []) => {
                Err(FileError::about(path, "there are no settings to write; name some with --configuration"))
            }
            (false, found) => Ok(write(self.model, found)),
            (true, _) => {
                let (options, control) = (Options { settings: self.settings(), ..options.clone() }, Control::default());
                let (model, tables) =
                    progress::watch(&control, || export::controller_tables(source, &options, &control)).map_err(
                        |reason| FileError::about(path, format!("cannot list the settings' views: {reason}")),
                    )?;
                Ok(write(&model, &tables))
            }
        }
    }
}
