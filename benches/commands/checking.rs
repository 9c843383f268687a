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
        Row::generated("check, many agents", "lamps.ron", lamps, &[100, 1_000], "check"),
        Row::generated("check, many variables", "shift.ron", shift, &[50, 500], "check"),
        Row::generated("check, dense dependencies", "muddy.ispl", muddy, &[4, 16], "check"),
        Row::generated("check, long deadlines", "clock.ron", clock, &[3_000, 30_000], "check"),
        Row::generated("check, LTL assumptions", "assumed.ron", assumed, &[3, 30], "check"),
        Row::generated("synthesis, many views", "tally.ron", tally, &[60, 600], "synthesize"),
    ]
}

fn project(templates: &str, formulas: &[String]) -> String {
    let properties =
        joined(formulas.iter().enumerate().map(|(at, it)| format!("(name: \"p{at}\", formula: {it:?})")), ", ");
    format!("(version: 1, templates: [{templates}], properties: [{properties}])")
}

fn joined(parts: impl Iterator<Item = String>, separator: &str) -> String {
    parts.collect::<Vec<_>>().join(separator)
}

fn lamp_template(count: usize) -> String {
    format!(
        r#"(name: "Lamp", count: "{count}", states: [(name: "off", initial: true), (name: "on")], transitions: [
            (from: "off", action: "light", outcomes: [(to: "on")]),
            (from: "on", action: "shine", outcomes: [(to: "on")]),
            (from: "on", action: "dim", outcomes: [(to: "off")])])"#
    )
}

fn lamps(size: usize) -> String {
    project(&lamp_template(size), &["AG EF Lamp[1].on".to_owned(), "AG AF Lamp[1].off".to_owned()])
}

/// One lamp is claimed to go off again and again, given that all the others do.
fn assumed(size: usize) -> String {
    let others = joined((2..=size).map(|lamp| format!("G F Lamp[{lamp}].off")), " and ");
    project(&lamp_template(size), &[format!("LTL ({others}) -> G F Lamp[1].off")])
}

/// A shift register, whose counterexample is as long as it is.
fn shift(size: usize) -> String {
    let variables = joined((0..size).map(|bit| format!("(name: \"b{bit}\", domain: \"bool\")")), ", ");
    let moved = joined((1..size).map(|bit| format!("b{bit} := b{}", bit - 1)), "; ");
    let put =
        |bit| format!(r#"(from: "on", action: "put_{bit}", outcomes: [(to: "on", effects: "b0 := {bit}; {moved}")])"#);
    let template = format!(
        r#"(name: "Belt", variables: [{variables}], states: [(name: "on", initial: true)], transitions: [{}, {}])"#,
        put(false),
        put(true)
    );
    project(&template, &[format!("AG not Belt.b{}", size - 1)])
}

fn clock(size: usize) -> String {
    let template = format!(
        r#"(name: "Clock", variables: [(name: "time", domain: "0..{size}")], states: [(name: "on", initial: true)],
            transitions: [(from: "on", action: "tick", outcomes: [(to: "on", effects: "time := (time + 1) % ({size} + 1)")])])"#
    );
    project(&template, &["AF", "EF"].map(|operator| format!("{operator}<={size} Clock.time == {size}")))
}

/// Resting must be denied at each value of the count, one view at a time.
fn tally(size: usize) -> String {
    let template = format!(
        r#"(name: "Tally", variables: [(name: "sum", domain: "0..{size}")], states: [(name: "on", initial: true)],
            configurable: ["rest"], transitions: [(from: "on", action: "rest", outcomes: [(to: "on")]),
                (from: "on", action: "add", outcomes: [(to: "on", effects: "sum := (sum + 1) % ({size} + 1)")])])"#
    );
    project(&template, &["AG AF Tally.sum == 0".to_owned()])
}

/// Each child sees all the others' foreheads, and speaks up once enough rounds have passed.
fn muddy(size: usize) -> String {
    let each = |entry: &dyn Fn(usize) -> String, separator| joined((1..=size).map(entry), separator);
    let child = |own: usize| {
        let others = |prefix: &str, separator| {
            joined((1..=size).filter(|it| *it != own).map(|it| format!("{prefix}m{it}")), separator)
        };
        format!(
            "Agent C{own} Lobsvars = {{{}}}; Vars: knows : boolean; end Vars Actions = {{speak, pass}};
             Protocol: ({}) <= Environment.round : {{speak}}; Other : {{pass}}; end Protocol
             Evolution: knows = true if Action = speak; end Evolution end Agent\n",
            others("", ", "),
            others("Environment.", " + ")
        )
    };
    format!(
        "Semantics = SingleAssignment;
         Agent Environment Obsvars: round : 0..{size}; heard : boolean; end Obsvars Vars: {} end Vars Actions = {{none}};
         Protocol: Other : {{none}}; end Protocol
         Evolution: round = round + 1 if round < {size}; heard = true if {}; end Evolution end Agent
         {} Evaluation muddy if Environment.m1 = 1; knows if C1.knows = true; end Evaluation
         InitStates Environment.round = 0 and Environment.heard = false and ({}) and {}; end InitStates
         Formulae AF knows; AG(muddy -> !K(C1, muddy)); end Formulae",
        each(&|it| format!("m{it} : 0..1;"), " "),
        each(&|it| format!("C{it}.Action = speak"), " or "),
        each(&child, ""),
        each(&|it| format!("Environment.m{it} = 1"), " or "),
        each(&|it| format!("C{it}.knows = false"), " and ")
    )
}
