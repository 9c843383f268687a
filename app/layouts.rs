//! Reads layout files of other tools as projects.

use std::path::Path;

use cellwright_engine::diagnostic::Diagnostic;
use cellwright_engine::floor::import::{self, Imported};
use cellwright_engine::project::{self, MAX_FILE_BYTES, Project};

use crate::files::{FileError, read_text};

/// The extensions of LIF files, then those of MovingAI maps and scenarios.
pub const EXTENSIONS: [&str; 4] = ["json", "lif", "map", "scen"];

pub fn is_layout(path: &Path) -> bool {
    has_extension(path, &EXTENSIONS)
}

pub fn is_lif(path: &Path) -> bool {
    has_extension(path, &EXTENSIONS[..2])
}

/// The project, and notes on what was dropped or changed. `vehicles` is how many of a scenario's
/// agents to take, or how many vehicles to add to a layout that has none.
pub fn import(path: &Path, vehicles: Option<usize>) -> Result<(Project, Vec<String>), FileError> {
    let mut imported = match path {
        _ if is_lif(path) => read(path, import::lif)?,
        _ if has_extension(path, &["map"]) => read(path, import::map)?,
        _ => scenario(path, vehicles)?,
    };
    if let Some(vehicles) = vehicles.filter(|_| imported.floor.fleets.is_empty()) {
        imported.add_roaming_fleet(vehicles);
    }
    let notes = std::mem::take(&mut imported.notes);
    let project = imported.into_project(&path.file_stem().unwrap_or_default().to_string_lossy(), vehicles);
    // A map has a limit of its own, but LIF can keep any amount of text.
    if is_lif(path) && project::write(&project, None).len() > MAX_FILE_BYTES {
        let limit = MAX_FILE_BYTES >> 20;
        return Err(FileError::about(path, format!("as a project it would pass {limit} MiB, and could not be opened")));
    }
    Ok((project, notes))
}

/// Its map lies beside it.
fn scenario(path: &Path, vehicles: Option<usize>) -> Result<Imported, FileError> {
    let map = read(&path.with_file_name(read(path, import::scenario_map_name)?), import::map)?;
    let mut imported = read(path, |text| import::scenario(text, &map.floor, vehicles))?;
    imported.notes.splice(0..0, map.notes);
    Ok(imported)
}

fn read<T>(path: &Path, reader: impl FnOnce(&str) -> Result<T, Vec<Diagnostic>>) -> Result<T, FileError> {
    let text = read_text(path)?;
    reader(&text).map_err(|diagnostics| FileError { path: path.to_owned(), text, diagnostics })
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}
