//! Compiling, messages and proofs.

use crate::row::Row;

pub fn rows() -> Vec<Row> {
    vec![
        Row::file("check, messages", "sample-projects/auction.ron", &[4, 5], "check"),
        Row::file("proof", "benches/protocols/german.ron", &[], "check --set N=any"),
    ]
}
