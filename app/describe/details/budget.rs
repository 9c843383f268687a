//! Least budgets.

use cellwright_engine::budget::Finding;
use cellwright_engine::model::Model;
use serde_json::{Map, Value};

use super::strategy::WHOLE_STATE;

pub fn to_lines(_: &Model, finding: &Finding) -> Vec<String> {
    let table = |budgets| table(&finding.accounts, budgets);
    match &finding.not_ruled_out {
        None if finding.budgets.is_empty() => vec!["no budget suffices".to_owned()],
        None => [table(&finding.budgets), vec![WHOLE_STATE.to_owned()]].concat(),
        Some(possible) => {
            let known = match finding.budgets.is_empty() {
                true => vec!["no budget is known to suffice".to_owned()],
                false => [vec!["these suffice:".to_owned()], table(&finding.budgets)].concat(),
            };
            [known, vec!["any budget that suffices is at least one of these:".to_owned()], table(possible)].concat()
        }
    }
}

pub fn add_to_json(property: &mut Value, _: &Model, finding: &Finding) {
    let list = |budgets: &[Vec<i64>]| budgets.iter().map(|amounts| to_json(&finding.accounts, amounts)).collect();
    match &finding.not_ruled_out {
        None => property["budgets"] = list(&finding.budgets),
        Some(possible) => {
            property["sufficient_budgets"] = list(&finding.budgets);
            property["not_ruled_out"] = list(possible);
        }
    }
}

fn to_json(accounts: &[String], amounts: &[i64]) -> Value {
    Map::from_iter(accounts.iter().cloned().zip(amounts.iter().map(|amount| Value::from(*amount)))).into()
}

fn table(accounts: &[String], budgets: &[Vec<i64>]) -> Vec<String> {
    let numbers = budgets.iter().map(|amounts| amounts.iter().map(i64::to_string).collect());
    let rows: Vec<Vec<String>> = [accounts.to_vec()].into_iter().chain(numbers).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths = Vec::from_iter((0..accounts.len()).map(width));
    let line = |row: &Vec<String>| {
        Vec::from_iter(row.iter().zip(&widths).map(|(cell, width)| format!("{cell:>width$}"))).join("  ")
    };
    rows.iter().map(line).collect()
}
