//! Floors, the simulator and project files.

use crate::row::Row;

const PLANT: &str = "sample-projects/plant.ron";

pub fn rows() -> Vec<Row> {
    vec![
        Row::file("check, floor", PLANT, &[3, 4, 6], "check"),
        Row::file("traffic rules", PLANT, &[3, 4], "synthesize --property no_collision --property no_gridlock"),
        Row::file("simulate 1,000 rounds", "sample-projects/distributor.ron", &[10, 100], "simulate --steps 1000"),
    ]
}
