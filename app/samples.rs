//! The sample projects, built into the binary.

#[derive(Debug, PartialEq)]
pub struct Sample {
    pub name: &'static str,
    /// What a newcomer can try with it.
    pub summary: &'static str,
    pub text: &'static str,
}

pub const SAMPLES: &[Sample] = &[
    Sample {
        name: "Distributor",
        summary: "Receivers share one distributor. Watch two of them collect at once, then synthesise the settings that \
              make them take turns.",
        text: include_str!("../sample-projects/distributor.ron"),
    },
    Sample {
        name: "Machining cell",
        summary: "Two robot arms serve a machine tool. Synthesise settings that keep them apart, then change the product \
              and synthesise again.",
        text: include_str!("../sample-projects/cell.ron"),
    },
];
