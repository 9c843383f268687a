//! Reports and pictures.

use crate::row::Row;

pub fn rows() -> Vec<Row> {
    vec![
        Row::generated("long counterexample", "counter.ron", counter, &[1_000, 10_000], "check"),
        Row::generated("report", "counter.ron", counter, &[1_000, 10_000], "check --report OUT.html --junit OUT.xml"),
        Row::generated("report", "ring.ron", ring, &[30, 300], "check --report OUT.html --junit OUT.xml"),
        Row::generated("picture, SVG", "ring.ron", ring, &[30, 300], "convert OUT.svg"),
        Row::generated("picture, PNG", "ring.ron", ring, &[30, 300], "convert OUT.png"),
    ]
}

/// Counts up to the size, which its property denies.
fn counter(size: usize) -> String {
    format!(
        r#"(version: 1, templates: [(name: "Clock", variables: [(name: "time", domain: "0..{size}", initial: "0")],
            states: [(name: "on", initial: true)],
            transitions: [(from: "on", action: "tick",
                outcomes: [(to: "on", effects: "time := (time + 1) % ({size} + 1)")])])],
            properties: [(name: "early", formula: "AG Clock.time < {size}")])"#
    )
}

/// One machine with so many states, and a property that fails for each tenth of them.
fn ring(size: usize) -> String {
    let each = |step, entry: &dyn Fn(usize) -> String| (0..size).step_by(step).map(entry).collect::<String>();
    let states = each(1, &|at| {
        format!("(name: \"s{at}\", initial: {}, at: ({}, {})),\n", at == 0, at % 20 * 200, at / 20 * 150)
    });
    let transitions =
        each(1, &|at| format!("(from: \"s{at}\", action: \"go{at}\", outcomes: [(to: \"s{}\")]),\n", (at + 1) % size));
    let properties = each(10, &|at| format!("(name: \"avoids{at}\", formula: \"AG !Belt.s{at}\"),\n"));
    format!(
        "(version: 1, templates: [(name: \"Belt\", states: [{states}], transitions: [{transitions}])], \
         properties: [{properties}])"
    )
}
