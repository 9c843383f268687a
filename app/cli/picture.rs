//! `cellwright convert` to a picture.

use cellwright_engine::ispl;
use serde_json::json;

use super::arguments::Convert;
use super::input::Input;
use super::{Outcome, Output, Refusal, Status};
use crate::files::{self, FileError};
use crate::studio::{Picture, PictureFormat};

/// A project is drawn whether or not it compiles.
pub fn run(arguments: &Convert, format: PictureFormat) -> Result<Outcome, Refusal> {
    let (input, out) = (Input::read_bounded(&arguments.common)?, &arguments.out);
    let project = match input.project() {
        Some(project) => project,
        None => &ispl::draw(&input.text).map_err(|mistakes| input.refuse(&mistakes))?,
    };
    crate::floor_plan::spare(project, Some(input.path), out)?;
    let picture = Picture::of(project, arguments.diagram.as_deref());
    let bytes =
        picture.and_then(|picture| picture.encode(format)).map_err(|cause| FileError::about(input.path, cause))?;
    files::save(out, &bytes)?;
    let output = if arguments.common.json {
        Output::Json(json!({ "output": out.to_string_lossy(), "templates": project.templates.len() }))
    } else {
        Output::Lines(vec![format!("Wrote {}", out.display())])
    };
    Ok(Outcome { status: Status::Success, output })
}
