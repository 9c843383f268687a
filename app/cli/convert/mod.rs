//! `cellwright convert`.

mod layout;

use std::sync::Arc;

use cellwright_engine::check::{Answer, Question, Verdict, check};
use cellwright_engine::control::Control;
use cellwright_engine::diagnostic::{Diagnostic, Place};
use cellwright_engine::model::Model;
use serde_json::json;

use super::arguments::Convert;
use super::input::Input;
use super::messages::tell;
use super::output::{Configured, Destination};
use super::{Outcome, Output, Refusal, Status, picture, progress};
use crate::files::FileError;
use crate::layouts;
use crate::studio::PictureFormat;

pub fn run(arguments: &Convert) -> Result<Outcome, Refusal> {
    if layouts::is_layout(&arguments.common.file) || layouts::is_lif(&arguments.out) {
        return layout::run(arguments);
    }
    if let Some(format) = PictureFormat::of(&arguments.out) {
        return picture::run(arguments, format);
    }
    if arguments.diagram.is_some() {
        return Err(Refusal::new("--diagram needs an output that ends in .svg or .png"));
    }
    let destination = Destination::new(&arguments.common.file, &arguments.out)?;
    let input = Input::read_bounded(&arguments.common)?;
    let project =
        input.project().ok_or_else(|| FileError::about(input.path, "only a .ron project can be converted"))?;
    let model = input.compile()?;
    destination.write(&Configured { input: &input, model: &model, found: None, save_as: None })?;
    if destination.is_table() {
        warn_unless_verified(&input, &model);
    }
    let output = if arguments.common.json {
        let mut value = json!({
            "output": arguments.out.to_string_lossy(),
            "templates": project.templates.len(),
            "agents": model.agents.len() - 1,
            "properties": project.properties.len(),
        });
        project.floor.iter().for_each(|floor| layout::add_counts(&mut value, floor));
        Output::Json(value)
    } else {
        Output::Lines(vec![format!("Wrote {}", arguments.out.display())])
    };
    Ok(Outcome { status: Status::Success, output })
}

/// The project may have changed since its configuration was synthesised.
fn warn_unless_verified(input: &Input, model: &Arc<Model>) {
    let control = Control::default();
    let report = progress::watch(&control, || check(model, &Question::whole(model), &control, |_, _| {}));
    let properties = report.properties.iter().map(|(id, answer)| (&model.properties[*id], answer));
    let properties = properties.map(|(property, answer)| (property.name.as_str(), property.origin.clone(), answer));
    let deadlock = report.deadlock.iter().map(|answer| ("\"no deadlock\"", Place::Whole, answer));
    for (name, place, Answer { verdict, .. }) in properties.chain(deadlock) {
        if !matches!(verdict, Verdict::Holds | Verdict::Value) {
            let message = format!("with these settings, the verdict of {name} is \"{}\"", verdict.name());
            tell(&input.texts().describe(&[Diagnostic::warning(place, message)]));
        }
    }
}
