//! Budgets, probabilities and exports.

use crate::row::Row;

pub fn rows() -> Vec<Row> {
    vec![Row::file("probability", "sample-projects/jamming.ron", &[5, 50], "check --property delivery")]
}
