//! Conversions from and to the layout files of other tools.

use cellwright_engine::diagnostic::{Diagnostic, Place, Severity};
use cellwright_engine::floor::{self, import::COUNT};
use cellwright_engine::project::{self, Floor, Project};
use cellwright_engine::source::Options;
use serde_json::{Value, json};

use crate::cli::arguments::{Amount, Common, Convert};
use crate::cli::input::Input;
use crate::cli::messages::{Texts, printable, tell};
use crate::cli::{Outcome, Output, Refusal, Status};
use crate::files::{self, FileError, Format};
use crate::layouts;

pub fn run(arguments: &Convert) -> Result<Outcome, Refusal> {
    let (file, out) = (&arguments.common.file, &arguments.out);
    if !layouts::is_lif(out) && Format::of(out).ok() != Some(Format::Ron) {
        return Err(
            FileError::about(out, "a layout can be written as a .ron project, or as LIF in .json or .lif").into()
        );
    }
    if files::is_same(file, out) {
        return Err(FileError::about(out, "this file is the layout that is being read; name another").into());
    }
    if arguments.common.configuration.is_some() {
        return Err(Refusal::new("a layout has no place for settings, so --configuration does not apply"));
    }
    let (project, mut notes) = read(&arguments.common)?;
    let floor = project.floor.as_ref().ok_or_else(|| FileError::about(file, "there is no floor to write as LIF"))?;
    // The file that was read has no lines for these to point at.
    let problems = floor::problems(floor).into_iter().map(|problem| Diagnostic { place: Place::Whole, ..problem });
    let (mistakes, warnings): (Vec<_>, Vec<_>) = problems.partition(|problem| problem.severity == Severity::Error);
    let options = Options::default();
    let texts = Texts::new(file, "", &options);
    if !mistakes.is_empty() {
        return Err(Refusal(texts.describe(&mistakes)));
    }
    let (text, losses) = if layouts::is_lif(out) {
        floor::export_lif(floor, &project.name)
    } else {
        (project::write(&project, None), Vec::new())
    };
    // A project holds much that a layout cannot bring back.
    let save = if layouts::is_lif(out) { files::save } else { files::save_new };
    save(out, text.as_bytes())?;
    notes.extend(losses);
    notes.iter().for_each(|note| tell(&format!("{}: note: {}\n", file.display(), printable(note))));
    tell(&texts.describe(&warnings));
    let output = if arguments.common.json {
        let warnings: Vec<String> = warnings.iter().map(ToString::to_string).collect();
        let mut value = json!({"output": out.to_string_lossy(), "notes": notes, "warnings": warnings});
        add_counts(&mut value, floor);
        Output::Json(value)
    } else {
        let floor::Counts { places, lanes, stations } = floor::counts(floor);
        Output::Lines(vec![format!("Wrote {} (places: {places}, lanes: {lanes}, stations: {stations})", out.display())])
    };
    Ok(Outcome { status: Status::Success, output })
}

pub fn add_counts(value: &mut Value, floor: &Floor) {
    let floor::Counts { places, lanes, stations } = floor::counts(floor);
    (value["places"], value["lanes"], value["stations"]) = (places.into(), lanes.into(), stations.into());
}

fn read(common: &Common) -> Result<(Project, Vec<String>), Refusal> {
    if !layouts::is_layout(&common.file) {
        return Ok((Input::read_bounded(common)?.project().cloned().unwrap_or_default(), Vec::new()));
    }
    let vehicles = match &common.constants[..] {
        [] => None,
        [(name, Amount::Number(count @ 1..))] if name == COUNT => Some(*count as usize),
        _ => {
            return Err(Refusal::new(format!(
                "a layout has only one thing to set: {COUNT}, a number of vehicles from 1"
            )));
        }
    };
    Ok(layouts::import(&common.file, vehicles)?)
}
