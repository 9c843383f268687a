//! `cellwright sample`.

use std::path::PathBuf;

use cellwright_engine::diagnostic::{Diagnostic, Place};

use super::arguments::Sample;
use super::{Outcome, Output, Refusal, Status};
use crate::files;
use crate::samples::SAMPLES;

pub fn run(arguments: &Sample) -> Result<Outcome, Refusal> {
    let lines = match &arguments.name {
        None => SAMPLES.iter().map(|sample| format!("{:<16}{}", sample.file, sample.summary)).collect(),
        Some(name) => vec![write(name.strip_suffix(".ron").unwrap_or(name), arguments.out.clone())?],
    };
    Ok(Outcome { status: Status::Success, output: Output::Lines(lines) })
}

fn write(name: &str, out: Option<PathBuf>) -> Result<String, Refusal> {
    let Some(sample) = SAMPLES.iter().find(|sample| sample.file == name) else {
        let mistake = Diagnostic::error(Place::Whole, format!("there is no sample \"{name}\""));
        return Err(Refusal::new(mistake.suggesting(name, SAMPLES.iter().map(|sample| sample.file))));
    };
    let out = out.unwrap_or_else(|| format!("{name}.ron").into());
    files::save_new(&out, sample.text.as_bytes())?;
    Ok(format!("Wrote {}", out.display()))
}
