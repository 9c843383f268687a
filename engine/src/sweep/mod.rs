//! Properties over a range of a constant.

mod spreadsheet;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::check::{Answer, Detail, Engine, Question, Report, Verdict, check};
use crate::compile::compile_within;
use crate::control::Control;
use crate::diagnostic::{Diagnostic, Place};
use crate::floor;
use crate::model::{Model, PropertyId, shortened};
use crate::project::Project;
use crate::source::Options;

const MOST_VALUES: u64 = 10_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Sweep {
    pub constant: String,
    pub range: RangeInclusive<i64>,
    /// Without one: all properties that are on, and the formulas of the options.
    pub only: Option<PropertyId>,
    pub open_environment: bool,
    pub engine: Engine,
}

pub type OnRow<'o> = dyn FnMut(Row, Option<(&Model, &Report)>) + 'o;

/// The answers so far, without their runs.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub constant: String,
    /// The names of the properties.
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub value: i64,
    pub reachable_states: Option<String>,
    /// One for each column, with the warnings of the whole check among its own.
    pub answers: Vec<Answer>,
}

impl Sweep {
    /// The table without rows, or why there can be none.
    pub fn table(&self, project: &Project, options: &Options) -> Result<Table, Diagnostic> {
        let (name, (first, last)) = (&self.constant, self.range.clone().into_inner());
        let refusal = |cause: &str| Diagnostic::error(Place::Whole, format!("cannot sweep \"{name}\": {cause}"));
        let known = || project.constants.iter().map(|constant| &constant.name);
        let columns = Vec::from_iter(self.asked(project, options).into_iter().map(|(_, name)| name));
        if !known().any(|constant| constant == name) {
            Err(refusal("the project has no such constant").suggesting(name, known()))
        } else if first > last {
            Err(refusal(&format!("the range from {first} to {last} is empty")))
        } else if last.abs_diff(first) >= MOST_VALUES {
            Err(refusal(&format!("the range has more than {MOST_VALUES} values")))
        } else if columns.is_empty() {
            Err(refusal("there is no property to check"))
        } else {
            Ok(Table { constant: name.clone(), columns, rows: Vec::new() })
        }
    }

    /// Hands over a row for each value, in order, with the whole check behind it if there was one. A value with
    /// which the project does not compile gets errors, and those that `control` leaves no time for get `unknown`.
    pub fn run(&self, project: &Project, options: &Options, control: &Control, on_row: &mut OnRow) {
        let properties = self.asked(project, options).into_iter().map(|(id, _)| id).collect();
        let question =
            Question { properties, open_environment: self.open_environment, engine: self.engine, deadlock: false };
        let mut options = options.clone();
        options.constants.retain(|(name, _)| *name != self.constant);
        for value in self.range.clone() {
            let constants = [&options.constants[..], &[(self.constant.clone(), value)]].concat();
            match compiled(project, &Options { constants, ..options.clone() }, control) {
                Ok(model) => {
                    // The race between the state spaces reads the progress, which must therefore start afresh.
                    control.report(|progress| *progress = Default::default());
                    let report = check(&model, &question, control, |_, _| {});
                    let answers = report.properties.iter().map(|(_, answer)| {
                        let warnings = [&report.warnings[..], &answer.warnings].concat();
                        Answer { evidence: None, warnings, ..answer.clone() }
                    });
                    let row =
                        Row { value, reachable_states: report.reachable_states.clone(), answers: answers.collect() };
                    on_row(row, Some((&model, &report)));
                }
                Err(verdict) => on_row(
                    Row { value, reachable_states: None, answers: vec![verdict.into(); question.properties.len()] },
                    None,
                ),
            }
        }
    }

    fn asked(&self, project: &Project, options: &Options) -> Vec<(PropertyId, String)> {
        let own = project.properties.iter().cloned().chain(floor::properties(project));
        let own =
            own.map(|property| (property.off, if property.name.is_empty() { property.formula } else { property.name }));
        let all = (0..).map(PropertyId::new).zip(own.chain(options.formulas.iter().map(|text| (false, text.clone()))));
        all.filter(|(id, (is_off, _))| self.only.map_or(!is_off, |only| only == *id))
            .map(|(id, (_, name))| (id, name))
            .collect()
    }
}

/// The model, or the verdict that all its properties get.
fn compiled(project: &Project, options: &Options, control: &Control) -> Result<Arc<Model>, Verdict> {
    match control.proceed().and_then(|()| compile_within(project, options, control)) {
        Ok(Ok(model)) => Ok(Arc::new(model)),
        Ok(Err(mut mistakes)) => {
            mistakes.sort_by_key(|mistake| mistake.severity);
            Err(Verdict::Error(mistakes.swap_remove(0)))
        }
        Err(stopped) => Err(Verdict::Unknown(stopped.to_string())),
    }
}

/// An answer in a few words, such as `holds`, `0.25` or `(0, 2) (1, 1)`.
pub fn summary(answer: &Answer) -> String {
    let figures = match &answer.detail {
        Some(Detail::Budget(finding)) if finding.not_ruled_out.is_some() => None,
        Some(Detail::Budget(finding)) if finding.budgets.is_empty() => Some("no budget suffices".to_owned()),
        Some(Detail::Budget(finding)) => Some(shortened(finding.budgets.iter().map(|amounts| tuple(amounts)), " ")),
        Some(Detail::Chance(finding)) => Some(finding.interval.to_string()),
        Some(Detail::Delivery(time)) => Some(time.to_string()),
        _ => None,
    };
    match figures {
        Some(figures) if answer.verdict == Verdict::Value => figures,
        Some(figures) => format!("{}: {figures}", answer.verdict.name()),
        None => answer.verdict.name().to_owned(),
    }
}

/// The number that an answer comes down to, for a plot: the middle of a probability's interval, the one amount of a
/// least budget, or the worst time of a delivery.
pub fn figure(answer: &Answer) -> Option<f64> {
    match (&answer.detail, &answer.verdict) {
        (Some(Detail::Budget(finding)), Verdict::Value) if finding.accounts.len() == 1 => {
            finding.budgets.first().map(|amounts| amounts[0] as f64)
        }
        (Some(Detail::Chance(finding)), Verdict::Value | Verdict::Holds | Verdict::Fails) => {
            Some(finding.interval.middle())
        }
        (Some(Detail::Delivery(time)), _) => time.worst.map(f64::from),
        _ => None,
    }
}

fn tuple(amounts: &[i64]) -> String {
    let list = Vec::from_iter(amounts.iter().map(i64::to_string)).join(", ");
    if amounts.len() == 1 { list } else { format!("({list})") }
}
