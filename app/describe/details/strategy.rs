//! What a strategy may look at.

use cellwright_engine::model::Model;
use cellwright_engine::strategy::{Finding, OwnViews};
use serde_json::{Value, json};

pub const WHOLE_STATE: &str = "strategies see the whole state; --strategy shows them";

pub fn to_lines(_: &Model, finding: &Finding) -> Vec<String> {
    let advice = finding.own_views.as_ref().map(|OwnViews { configure, formula }| {
        format!("do their own views suffice? synthesize --configure '{}' --property '{formula}'", configure.join(","))
    });
    [WHOLE_STATE.to_owned()].into_iter().chain(advice).collect()
}

pub fn add_to_json(property: &mut Value, _: &Model, finding: &Finding) {
    if let Some(OwnViews { configure, formula }) = &finding.own_views {
        property["own_views"] = json!({"configure": configure, "property": formula});
    }
}
