//! `cellwright check --sweep`.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use cellwright_engine::check::Verdict;
use cellwright_engine::model::shortened;
use cellwright_engine::sweep::{Row, Sweep, Table, figure, summary};
use serde_json::{Value, json};

use super::arguments::{Amount, Check};
use super::input::Input;
use super::messages::tell;
use super::{Outcome, Output, Refusal, Status, check, progress};

const LONGEST_BAR: f64 = 20.0;

#[derive(Clone, Debug)]
pub struct Span {
    constant: String,
    range: RangeInclusive<i64>,
}

pub fn span(text: &str) -> Result<Span, &'static str> {
    let usage = "expected a name, \"=\" and two whole numbers with \"..\" between them, such as N=2..8";
    let (name, (first, last)) =
        text.split_once('=').and_then(|(name, range)| Some((name, range.split_once("..")?))).ok_or(usage)?;
    let [first, last] = [first, last].map(|end| end.trim().parse::<i64>().map_err(|_| usage));
    Ok(Span { constant: name.trim().to_owned(), range: first?..=last? })
}

pub fn run(arguments: &Check, Span { constant, range }: Span, as_csv: bool) -> Result<Outcome, Refusal> {
    let control = arguments.control();
    if arguments.common.constants.iter().any(|(name, amount)| *name == constant || matches!(amount, Amount::Any)) {
        return Err(Refusal::new(format!(
            "--sweep gives {constant} its values, and needs a number for each other constant"
        )));
    }
    let input = Input::read(&arguments.common, &arguments.properties)?;
    let project = input.project().ok_or_else(|| Refusal::new("ISPL has no constants to sweep"))?;
    let sweep =
        Sweep { constant, range, only: None, open_environment: arguments.open_environment, engine: arguments.engine() };
    let mut table = sweep.table(project, &input.options).map_err(|mistake| input.refuse(&[mistake]))?;
    let mut records = Vec::new();
    progress::watch(&control, || {
        sweep.run(project, &input.options, &control, &mut |row, checked| {
            progress::note(&format!(
                "{}={}: {}",
                sweep.constant,
                row.value,
                Vec::from_iter(row.answers.iter().map(summary)).join("; ")
            ));
            if arguments.common.json {
                let record = checked.map(|(model, report)| check::to_json(model, report, &input.texts()));
                records.push(with_value(row.value, record.unwrap_or_else(|| unchecked(&table.columns, &row))));
            }
            table.rows.push(row);
        })
    });
    tell(&input.texts().describe(&check::distinct_errors(None, table.rows.iter().flat_map(|row| &row.answers))));
    let status = table.rows.iter().flat_map(|row| &row.answers).map(check::status_of).max().unwrap_or(Status::Success);
    let output = match as_csv {
        true => Output::Stream(Box::new(move |out| out.write_all(table.csv().as_bytes()))),
        false if arguments.common.json => Output::Json(json!({"constant": table.constant, "sweep": records})),
        false => Output::Lines(to_lines(&table)),
    };
    Ok(Outcome { status, output })
}

fn with_value(value: i64, check: Value) -> Value {
    let fields = if let Value::Object(fields) = check { fields } else { Default::default() };
    [("value".to_owned(), Value::from(value))].into_iter().chain(fields).collect()
}

fn unchecked(names: &[String], row: &Row) -> Value {
    let properties = names.iter().zip(&row.answers).map(
        |(name, answer)| json!({"name": name, "verdict": answer.verdict.name(), "reason": answer.verdict.reason()}),
    );
    json!({"reachable_states": null, "properties": properties.collect::<Value>()})
}

fn to_lines(table: &Table) -> Vec<String> {
    let column = |heading: &str, cell: &dyn Fn(&Row) -> String| -> Vec<String> {
        padded([heading.to_owned()].into_iter().chain(table.rows.iter().map(cell)).collect())
    };
    let mut columns = vec![
        column(&table.constant, &|row| row.value.to_string()),
        column("states", &|row| row.reachable_states.clone().unwrap_or_default()),
    ];
    for (index, name) in table.columns.iter().enumerate() {
        columns.push(column(name, &|row| summary(&row.answers[index])));
        let largest = table.rows.iter().filter_map(|row| figure(&row.answers[index])).fold(0.0, f64::max);
        let bar = |row: &Row| {
            "█".repeat(figure(&row.answers[index]).map_or(0.0, |own| own / largest * LONGEST_BAR).round() as usize)
        };
        columns.extend((largest > 0.0).then(|| column("", &bar)));
    }
    let line = |index: usize| {
        Vec::from_iter(columns.iter().map(|cells| cells[index].as_str())).join("  ").trim_end().to_owned()
    };
    let mut lines = Vec::from_iter((0..=table.rows.len()).map(line));
    lines.extend(notes(table));
    lines
}

/// Each reason and warning once, with the values that it is for.
fn notes(table: &Table) -> impl Iterator<Item = String> {
    let mut notes: BTreeMap<(&str, &str), Vec<i64>> = BTreeMap::new();
    for (row, answer) in table.rows.iter().flat_map(|row| row.answers.iter().map(move |answer| (row, answer))) {
        let reason = if let Verdict::Unknown(reason) = &answer.verdict { Some(("unknown", reason)) } else { None };
        for (kind, text) in reason.into_iter().chain(answer.warnings.iter().map(|warning| ("warning", warning))) {
            notes.entry((kind, text)).or_default().push(row.value);
        }
    }
    notes.into_iter().map(|((kind, text), mut values)| {
        values.dedup();
        format!("{kind} for {} = {}: {text}", table.constant, shortened(values.iter().map(i64::to_string), ", "))
    })
}

fn padded(cells: Vec<String>) -> Vec<String> {
    let width = cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(0);
    cells.iter().map(|cell| format!("{cell:<width$}")).collect()
}
