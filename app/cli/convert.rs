//! `cellwright convert`.

use cellwright_engine::project;
use serde_json::json;

use super::arguments::Convert;
use super::input::{self, Input};
use super::{Outcome, Output, Refusal, Status};
use crate::files::FileError;

pub fn run(arguments: &Convert) -> Result<Outcome, Refusal> {
    input::require_output(&arguments.common.file, &arguments.out)?;
    let input = Input::read_bounded(&arguments.common)?;
    let project =
        input.project().ok_or_else(|| FileError::about(input.path, "only a .ron project can be converted"))?;
    let model = input.compile()?;
    input::save(&arguments.out, &project::write(project, Some(&input.text)))?;
    let output = if arguments.common.json {
        Output::Json(json!({
            "output": arguments.out.to_string_lossy(),
            "templates": project.templates.len(),
            "agents": model.agents.len() - 1,
            "properties": project.properties.len(),
        }))
    } else {
        Output::Lines(vec![format!("Wrote {}", arguments.out.display())])
    };
    Ok(Outcome { status: Status::Success, output })
}
