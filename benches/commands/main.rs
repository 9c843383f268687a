//! Times whole commands, and reports their peak memory.
//!
//! `cargo bench --bench commands` runs every row. Words after `--` pick the rows that contain them,
//! and ISPL files after it are checked instead. If `MCMAS` names that program, it is timed on each
//! check too: on the same ISPL file, or on the project's export.

mod checking;
mod floors;
mod games;
mod language;
mod measure;
mod row;
mod sharing;

use std::process::Command;

use serde_json::Value;

use measure::{Measurement, measure};
use row::{Case, Row};

const REPEATS: usize = 3;

fn main() {
    if measure::serve_as_starter() {
        return;
    }
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    let (files, filters): (Vec<String>, Vec<String>) = words.into_iter().partition(|word| word.ends_with(".ispl"));
    let mut rows: Vec<Row> = files.into_iter().map(|file| Row::file("check", &file, &[], "check")).collect();
    if rows.is_empty() {
        rows.extend(
            [checking::rows, language::rows, games::rows, floors::rows, sharing::rows].iter().flat_map(|it| it()),
        );
        rows.retain(|row| filters.is_empty() || filters.iter().any(|filter| row.mentions(filter)));
    }
    println!("| Feature | Model | Answer | Seconds | MB | MCMAS |\n|---|---|---|---|---|---|");
    for row in &rows {
        row.cases().for_each(|case| print(&case));
    }
}

fn print(case: &Case) {
    let mut runs: Vec<Measurement> = Vec::new();
    while runs.len() < REPEATS && runs.iter().all(|run| run.output.is_some()) {
        runs.push(measure(case.command().arg("--json")));
    }
    runs.sort_by(|one, other| one.seconds.total_cmp(&other.seconds));
    let (median, peak) = (&runs[runs.len() / 2], runs.iter().map(|run| run.megabytes).max().unwrap_or(0));
    let answer = median.output.as_deref().map_or("time limit".to_owned(), answer);
    let peer = beside_peer(case, median.seconds, &answer).unwrap_or_default();
    println!("| {} | {} | {answer} | {:.3} | {peak} | {peer} |", case.feature(), case.model(), median.seconds);
}

fn beside_peer(case: &Case, our_seconds: f64, our_answer: &str) -> Option<String> {
    let peer = std::env::var_os("MCMAS").filter(|_| case.is_plain_check())?;
    let Some(file) = case.as_ispl() else { return Some("no export".to_owned()) };
    let Measurement { seconds, megabytes, output } = measure(Command::new(peer).arg(file));
    let Some(output) = output else { return Some(format!("over {seconds:.0} s")) };
    let verdicts = output.lines().filter(|line| line.ends_with("in the model"));
    let answer: String = verdicts.map(|line| if line.ends_with("TRUE in the model") { 'T' } else { 'F' }).collect();
    let agreement = if answer == our_answer { String::new() } else { format!(", but it answers {answer}") };
    Some(format!("{seconds:.2} s, {megabytes} MB: {:.0}x{agreement}", seconds / our_seconds))
}

/// A letter for each property, or else what the command has made.
fn answer(output: &str) -> String {
    let json: Value = serde_json::from_str(output).unwrap_or_default();
    let letter = |property: &Value| match property["verdict"].as_str() {
        Some("holds") => 'T',
        Some("fails") => 'F',
        Some("value") => '=',
        _ => '?',
    };
    let letters = json["properties"].as_array().map(|properties| properties.iter().map(letter).collect());
    let count = |list: &Value, unit| list.as_array().map(|items| format!("{} {unit}", items.len()));
    letters
        .or(json["verdict"].as_str().map(str::to_owned))
        .or(count(&json["trace"]["actions"], "rounds"))
        .or(count(&json["sweep"], "checks"))
        .or(json["output"].as_str().map(|_| "written".to_owned()))
        .unwrap_or("no answer".to_owned())
}
