//! A sweep as one CSV table.

use indexmap::{IndexMap, IndexSet};

use super::Table;
use crate::check::{Answer, Detail, Verdict};

/// A spreadsheet would run a cell that starts with one of these.
const FORMULA_SIGNS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

impl Table {
    /// A line for each value and property, or for each of its least budgets.
    pub fn csv(&self) -> String {
        let answers = || self.rows.iter().flat_map(|row| &row.answers);
        let figures_met: IndexSet<String> = answers().flat_map(figures).flat_map(IndexMap::into_keys).collect();
        let mut writer = csv::Writer::from_writer(Vec::new());
        let mut write = |lead: [&str; 4], figures: Vec<&str>, reason: &str| {
            let record = lead.into_iter().chain(figures).chain([reason]);
            writer.write_record(record).expect("lines of one length can be written to memory");
        };
        let headings = figures_met.iter().map(String::as_str).collect();
        write([&self.constant, "property", "verdict", "reachable states"], headings, "reason");
        for row in &self.rows {
            let (value, states) = (row.value.to_string(), row.reachable_states.as_deref().unwrap_or_default());
            for (name, answer) in self.columns.iter().zip(&row.answers) {
                let (name, reason) = (as_text(name), as_text(&reason(answer)));
                for line in figures(answer) {
                    let cells = figures_met.iter().map(|heading| line.get(heading).map_or("", String::as_str));
                    write([&value, &name, answer.verdict.name(), states], cells.collect(), &reason);
                }
            }
        }
        String::from_utf8(writer.into_inner().expect("memory can be flushed")).expect("only text was written")
    }
}

/// For each line of an answer, its numbers under their headings.
fn figures(answer: &Answer) -> Vec<IndexMap<String, String>> {
    match &answer.detail {
        Some(Detail::Budget(finding)) if !finding.budgets.is_empty() => {
            let line =
                |amounts: &Vec<i64>| finding.accounts.iter().cloned().zip(amounts.iter().map(i64::to_string)).collect();
            finding.budgets.iter().map(line).collect()
        }
        Some(Detail::Chance(finding)) => {
            let ends = [("lower bound", finding.interval.low), ("upper bound", finding.interval.high)];
            vec![ends.into_iter().map(|(heading, end)| (heading.to_owned(), format!("{end:?}"))).collect()]
        }
        Some(Detail::Delivery(time)) => {
            let ends = [("rounds at best", time.best), ("rounds at worst", time.worst)].into_iter();
            vec![ends.filter_map(|(heading, rounds)| Some((heading.to_owned(), rounds?.to_string()))).collect()]
        }
        _ => vec![IndexMap::new()],
    }
}

fn reason(answer: &Answer) -> String {
    match (&answer.verdict, &answer.detail) {
        (Verdict::Unknown(reason), _) => reason.clone(),
        (Verdict::Error(mistake), _) => mistake.to_string(),
        (_, Some(Detail::Budget(finding))) if finding.budgets.is_empty() => super::summary(answer),
        (_, Some(Detail::Delivery(time))) if time.worst.is_none() => time.to_string(),
        _ => answer.warnings.join("; "),
    }
}

fn as_text(text: &str) -> String {
    if text.starts_with(FORMULA_SIGNS) { format!("'{text}") } else { text.to_owned() }
}
