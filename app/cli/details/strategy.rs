//! Strategies.

use cellwright_engine::model::Model;
use cellwright_engine::strategy::Finding;
use serde_json::Value;

pub fn to_lines(_model: &Model, _finding: &Finding) -> Vec<String> {
    Vec::new()
}

pub fn add_to_json(_property: &mut Value, _model: &Model, _finding: &Finding) {}
