mod agreement;
mod layouts;
mod meaning;
mod mistakes;
mod reference;
mod renaming;
mod rules;

use std::sync::Arc;

use crate::check::{Engine, Question, Report, check};
use crate::compile::compile;
use crate::control::Control;
use crate::model::Model;
use crate::project::floor::Floor;
use crate::project::{self, Project};
use crate::source::Options;

const SHUTTLE: &str = r#"fleets: [(name: "V", vehicles: [(start: "a", cycle: ["C", "A"])])]"#;

fn corridor() -> Project {
    project::read(include_str!("../../../../sample-projects/corridor.ron")).unwrap()
}

/// A project from the fields of its floor, and its other fields.
fn drawn(floor: &str, rest: &str) -> Project {
    project::read(&format!("(version: 1, floor: ({floor}), {rest})")).unwrap()
}

/// The places `a`, `b` and so on in a row, each with the station `A`, `B` and so on, then more fields.
fn row(places: usize, lane: &str, more: &str) -> String {
    let names: Vec<char> = ('a'..).take(places).collect();
    let list = |entries: Vec<String>| entries.join(", ");
    format!(
        "places: [{}], lanes: [{}], stations: [{}], {more}",
        list((0..).zip(&names).map(|(x, name)| format!("(name: \"{name}\", at: ({x}, 0))")).collect()),
        list(names.windows(2).map(|ends| format!("(from: \"{}\", to: \"{}\", {lane})", ends[0], ends[1])).collect()),
        list(names.iter().map(|it| format!("(name: \"{}\", places: [\"{it}\"])", it.to_ascii_uppercase())).collect()),
    )
}

fn floor_of(project: &mut Project) -> &mut Floor {
    project.floor.as_mut().unwrap()
}

fn model_of(project: &Project, formulas: &[&str]) -> Arc<Model> {
    let options =
        Options { formulas: formulas.iter().map(|&formula| formula.to_owned()).collect(), ..Options::default() };
    Arc::new(compile(project, &options).unwrap())
}

fn checked(model: &Arc<Model>, engine: Engine) -> Report {
    check(model, &Question { engine, ..Question::whole(model) }, &Control::default(), |_, _| {})
}

fn verdicts(report: &Report) -> Vec<&'static str> {
    report.properties.iter().map(|(_, answer)| answer.verdict.name()).collect()
}
