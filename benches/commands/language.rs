//! Compiling, messages and proofs.

use crate::row::Row;

const COMPILE: &str = "simulate --steps 0";

pub fn rows() -> Vec<Row> {
    vec![
        Row::generated("compile, agents", "crowd.ron", crowd, &[1_000, 10_000], COMPILE),
        Row::generated("compile, states", "ring.ron", ring, &[2_000, 20_000], COMPILE),
        Row::generated("compile, named values", "values.ron", values, &[1_000, 10_000], COMPILE),
        Row::generated("compile, mail between all", "gossip.ron", gossip, &[20, 200], COMPILE),
        // Converting compiles the properties, which simulating does not.
        Row::generated("compile, formula over pairs", "pairs.ron", pairs, &[100, 1_000], "convert OUT.ron"),
        Row::file("check, messages", "sample-projects/auction.ron", &[4, 5], "check"),
        Row::file("proof", "benches/protocols/german.ron", &[], "check --set N=any"),
        Row::generated("proof, states", "stages.ron", stages, &[4, 40], "check --set N=any"),
    ]
}

/// `size` agents of `R`, which goes from each state to the next and round again.
fn project(
    size: usize,
    states: usize,
    arrow: impl Fn(usize) -> (String, String),
    template: &str,
    rest: &str,
) -> String {
    let drawn = String::from_iter((0..states).map(|at| format!("(name: \"s{at}\", initial: {}),\n", at == 0)));
    let transitions = String::from_iter((0..states).map(|at| {
        let ((guard, effects), next) = (arrow(at), (at + 1) % states);
        format!(
            r#"(from: "s{at}", action: "go{at}", guard: "{guard}", outcomes: [(to: "s{next}", effects: "{effects}")]),"#
        )
    }));
    format!(
        r#"(version: 1, timing: Interleaved, constants: [(name: "N", value: {size})], {rest}
            templates: [(name: "R", count: "N", {template} states: [{drawn}], transitions: [{transitions}])])"#
    )
}

fn locked(size: usize, states: usize, formula: &str) -> String {
    let arrow = |at| match at {
        0 => ("owner == none".to_owned(), "owner := self".to_owned()),
        _ => (String::new(), if at + 1 == states { "owner := none" } else { "" }.to_owned()),
    };
    let rest = format!(
        r#"environment: (variables: [(name: "owner", domain: "R", shown_to: All)]), properties: [(formula: "{formula}")],"#
    );
    project(size, states, arrow, "", &rest)
}

fn crowd(size: usize) -> String {
    locked(size, 2, "AG true")
}

fn ring(size: usize) -> String {
    locked(2, size, "AG true")
}

fn pairs(size: usize) -> String {
    locked(size, 2, "forall i, j in R where i != j: AG !(R[i].s1 and R[j].s1)")
}

fn stages(size: usize) -> String {
    locked(2, size, &format!("forall i, j in R where i != j: AG !(R[i].s{0} and R[j].s{0})", size - 1))
}

fn values(size: usize) -> String {
    let names = Vec::from_iter((0..size).map(|at| format!("e{at}"))).join(", ");
    let arrow = |at| (format!("x != e{at}"), format!("x := if x == e0 then e{at} else x"));
    project(2, size, arrow, &format!(r#"variables: [(name: "x", domain: "{{{names}}}")],"#), "")
}

fn gossip(size: usize) -> String {
    let arrows = [("", "send news to all"), ("receive news from r", "")];
    let arrow = |at: usize| (arrows[at].0.to_owned(), arrows[at].1.to_owned());
    project(size, 2, arrow, r#"acquaintances: ["R"],"#, r#"messages: [(name: "news")],"#)
}
