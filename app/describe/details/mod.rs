//! What a method has found besides its verdict, as text and as JSON.

mod budget;
mod chance;
pub mod proof;
mod strategy;

use cellwright_engine::check::Detail;
use cellwright_engine::model::Model;
use serde_json::{Value, json};

/// What stands below the verdict.
pub fn to_lines(model: &Model, detail: &Detail) -> Vec<String> {
    match detail {
        Detail::Budget(finding) => budget::to_lines(model, finding),
        Detail::Chance(finding) => chance::to_lines(model, finding),
        Detail::Delivery(time) => vec![time.to_string()],
        Detail::Proof(finding) => proof::to_lines(model, finding),
        Detail::Strategy(finding) => strategy::to_lines(model, finding),
    }
}

pub fn add_to_json(property: &mut Value, model: &Model, detail: &Detail) {
    match detail {
        Detail::Budget(finding) => budget::add_to_json(property, model, finding),
        Detail::Chance(finding) => chance::add_to_json(property, model, finding),
        Detail::Delivery(time) => property["rounds"] = json!({"best": time.best, "worst": time.worst}),
        Detail::Proof(finding) => proof::add_to_json(property, model, finding),
        Detail::Strategy(finding) => strategy::add_to_json(property, model, finding),
    }
}
