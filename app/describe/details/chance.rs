//! Probabilities.

use cellwright_engine::chance::{Finding, Interval, Sizes};
use cellwright_engine::model::Model;
use serde_json::{Value, json};

pub fn to_lines(_model: &Model, finding: &Finding) -> Vec<String> {
    let Some(sizes) = &finding.sizes else { return vec![finding.to_string()] };
    let of_size = |(size, value): &(i64, Interval)| {
        let mark = if sizes.failing == Some(*size) { "  the least size that fails" } else { "" };
        format!("  {}={size}: {value}{mark}", sizes.constant)
    };
    let mut lines = vec![finding.to_string()];
    lines.extend(sizes.values.iter().map(of_size));
    lines.extend(sizes.limit.map(|limit| format!("  {} for any crowd: {limit}", bound_name(sizes))));
    lines.extend(sizes.caveat().map(|caveat| format!("  {caveat}")));
    lines
}

pub fn add_to_json(property: &mut Value, _model: &Model, finding: &Finding) {
    let ends = |interval: Interval| json!([interval.low, interval.high]);
    property["interval"] = ends(finding.interval);
    if let Some(fraction) = &finding.fraction {
        property["exact"] = fraction.as_str().into();
    }
    let Some(sizes) = &finding.sizes else { return };
    if let Some(size) = sizes.failing {
        property["size"] = size.into();
    }
    property["least_size"] = sizes.least.into();
    property["limit"] = sizes.limit.map(ends).into();
    property["null_action"] = sizes.has_null_action.into();
    property["sizes"] =
        sizes.values.iter().map(|(size, value)| json!({"size": size, "interval": ends(*value)})).collect();
}

fn bound_name(sizes: &Sizes) -> &'static str {
    if sizes.maximises { "lower bound" } else { "upper bound" }
}
