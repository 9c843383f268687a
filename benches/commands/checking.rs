//! Checking and synthesis.

use crate::row::Row;

const DISTRIBUTOR: &str = "sample-projects/distributor.ron";
const TANKS: &str = "benches/models/tanks.ron";
const SAFE_AND_SERVABLE: &str = "synthesize --configure Receiver.collect,Receiver.stay \
    --property servable --property leaves --property exclusive --property knows_alone";
const SAFE_AND_SERVED: &str = "synthesize --configure Receiver.collect,Receiver.stay \
    --property served --property leaves --property exclusive --property knows_alone";

pub fn rows() -> Vec<Row> {
    vec![
        Row::file("check", DISTRIBUTOR, &[2, 10, 30], "check"),
        Row::file("check", TANKS, &[3, 10, 30], "check"),
        Row::file("check, interleaved and fair", "sample-projects/charger.ron", &[3, 30], "check"),
        Row::file("check, open environment", DISTRIBUTOR, &[2, 10], "check --open-environment"),
        Row::file("synthesis, possible", DISTRIBUTOR, &[2, 16], SAFE_AND_SERVABLE),
        Row::file("synthesis, impossible", DISTRIBUTOR, &[3, 6], SAFE_AND_SERVED),
        Row::file("synthesis, possible", TANKS, &[3, 10], "synthesize"),
        Row::file("synthesis, possible", "benches/models/tools.ron", &[3, 12], "synthesize"),
    ]
}
