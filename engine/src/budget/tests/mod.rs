mod antichains;
mod cases;
mod random;

use std::sync::Arc;

use crate::check::{Answer, Detail, Question, Verdict, check};
use crate::control::Control;
use crate::diagnostic::Diagnostic;
use crate::model::Model;
use crate::project::{self, Project};
use crate::source::{Options, Source};

pub(crate) const SHUTTLE: &str = include_str!("../../../../sample-projects/shuttle.ron");
pub(crate) const PATROL: &str = include_str!("../../../../sample-projects/patrol.ron");
pub(crate) const LEACH: &str = include_str!("../../../../sample-projects/leach.ron");

/// The formula is the model's last property.
pub(crate) fn compile(project: Project, formula: &str, constants: &[(&str, i64)]) -> Arc<Model> {
    Arc::new(try_to_compile(project, formula, constants).unwrap())
}

fn try_to_compile(project: Project, formula: &str, constants: &[(&str, i64)]) -> Result<Model, Vec<Diagnostic>> {
    let constants = constants.iter().map(|(name, value)| ((*name).to_owned(), *value)).collect();
    let options = Options { formulas: vec![formula.to_owned()], constants, ..Options::default() };
    Source::Project(Box::new(project)).compile(&options)
}

pub(crate) fn read(text: &str) -> Project {
    project::read(text).unwrap()
}

pub(crate) fn ask(model: &Arc<Model>) -> Answer {
    let question = Question { properties: vec![model.properties.last_idx()], ..Question::default() };
    check(model, &question, &Control::default(), |_, _| {}).properties.remove(0).1
}

/// The verdict with its reason, or the least budgets.
fn told(text: &str, formula: &str, constants: &[(&str, i64)]) -> String {
    let answer = match try_to_compile(read(text), formula, constants) {
        Ok(model) => ask(&Arc::new(model)),
        Err(mut mistakes) => Verdict::Error(mistakes.remove(0)).into(),
    };
    match (&answer.verdict, &answer.detail) {
        (Verdict::Value, Some(Detail::Budget(finding))) => format!("{:?}", finding.budgets),
        (_, Some(Detail::Budget(finding))) => format!("{:?}, perhaps {:?}", finding.budgets, finding.not_ruled_out),
        (Verdict::Unknown(reason), _) => format!("unknown: {reason}"),
        (Verdict::Error(mistake), _) => format!("error: {mistake}"),
        (verdict, _) => [&[verdict.name().to_owned()][..], &answer.warnings].concat().join("; "),
    }
}
