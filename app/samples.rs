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
    Sample {
        name: "Shared charger",
        summary: "Carts run at their own pace and share one charger. See what fairness has to promise so that each gets its turn.",
        text: include_str!("../sample-projects/charger.ron"),
    },
    Sample {
        name: "Packing line",
        summary: "Packers draw on one stock. Check a deadline, and see how writes in the same round add up.",
        text: include_str!("../sample-projects/packing-line.ron"),
    },
];
