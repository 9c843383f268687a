//! The files that `convert` and `synthesize` write.

use std::path::{Path, PathBuf};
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
use crate::files::{self, FileError, Fingerprint, Format};
use crate::floor_plan;
use crate::text::Text;

/// A model that is too large to search for faults can still be written, with a warning.
const FAULT_SEARCH: Duration = Duration::from_secs(10);
const REPLACEABLE: &str = "// Each export replaces this file. Delete this line to keep changes of your own.";

pub struct Destination<'a> {
    path: &'a Path,
    kind: Kind,
    /// What the file held before the work began.
    known: Option<Fingerprint>,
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
    /// Nothing unless the settings were synthesised.
    pub found: Option<&'a [FoundSetting]>,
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
    /// Refuses, before any work is done, a file that could not be written afterwards. Call it before the input is
    /// read, which may be the same file.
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
            _ => check_writable(path).map(|()| Self { path, kind, known: Fingerprint::of_file(path) }),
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
        let mut prism_properties = None;
        let bytes = match (self.kind, input.project_to_save()) {
            (Kind::Csv, _) => configured.tables(self.path, export::csv)?.into_bytes(),
            (Kind::StructuredText, _) => configured.tables(self.path, export::structured_text)?.into_bytes(),
            (Kind::Prism, _) => {
                let export::Prism { model, properties, warnings } = configured.exported(export::prism)?;
                configured.warn(warnings);
                prism_properties = Some(properties);
                model.into_bytes()
            }
            (Kind::Ron, Some(mut project)) => {
                floor_plan::follow(&mut project, Some(input.path), self.path);
                project::write(&configured.project(project)?, Some(&input.text)).into_bytes()
            }
            (Kind::Ispl, Some(_)) => {
                let written = configured.exported(export::ispl)?;
                configured.warn(written.warnings);
                written.text.into_bytes()
            }
            // MCMAS does not read a byte-order mark.
            (_, None) => configured.edited_ispl()?.bytes_after_mark().to_vec(),
        };
        let written = self.save(&bytes)?;
        if let Some(properties) = prism_properties {
            save_prism_properties(&written.with_extension("props"), &properties)?;
        }
        if written != self.path {
            let message = format!(
                "this file changed while the command ran, so it was left as it is; the result is in {}",
                written.display()
            );
            return Err(FileError::about(self.path, message).into());
        }
        Ok(())
    }

    /// Returns where the contents went: beside the file, if someone has saved to it in the meantime.
    fn save(&self, contents: &[u8]) -> Result<PathBuf, FileError> {
        let loses_nothing =
            || [None, self.known, Some(Fingerprint::of(contents))].contains(&Fingerprint::of_file(self.path));
        if files::save_if(self.path, contents, loses_nothing)? {
            return Ok(self.path.to_owned());
        }
        let mut number = 2;
        loop {
            let mut name = self.path.file_stem().unwrap_or_default().to_owned();
            name.push(format!("-{number}"));
            let beside = self.path.with_file_name(name).with_added_extension(self.path.extension().unwrap_or_default());
            let is_free = || beside.symlink_metadata().is_err();
            if is_free() && files::save_if(&beside, contents, is_free)? {
                return Ok(beside);
            }
            number += 1;
        }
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
        self.input
            .options
            .settings
            .iter()
            .chain(self.found.into_iter().flatten().map(|setting| &setting.text))
            .cloned()
            .collect()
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

    /// The views are searched anew under the settings' texts, so that every command gives them the same tables.
    fn tables(&self, path: &Path, write: fn(&Model, &[FoundSetting]) -> String) -> Result<String, FileError> {
        let Input { source, options, .. } = self.input;
        let has_rules = self.input.project().iter().flat_map(|it| &it.floor).any(|floor| !floor.rules.is_empty());
        if !has_rules && options.settings.is_empty() && self.found.is_none() {
            return Err(FileError::about(path, "there are no settings to write; name some with --configuration"));
        }
        let (options, control) = (Options { settings: self.settings(), ..options.clone() }, Control::default());
        let (model, tables) = progress::watch(&control, || export::controller_tables(source, &options, &control))
            .map_err(|reason| FileError::about(path, format!("cannot list the settings' views: {reason}")))?;
        Ok(write(&model, &tables))
    }
}
