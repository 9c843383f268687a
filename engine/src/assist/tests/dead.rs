use std::sync::Arc;

use super::{DISTRIBUTOR, read};
use crate::assist::dead_parts;
use crate::compile::compile;
use crate::control::{Control, Stopped};
use crate::project::{Project, Timing};
use crate::source::Options;

const YARD: &str = r#"(version: 1, templates: [(
    name: "R", count: "2",
    states: [(name: "a", initial: true), (name: "b"), (name: "c"), (name: "d")],
    transitions: [
        (from: "a", action: "lead", guard: "self == 1", outcomes: [(to: "b")]),
        (from: "a", action: "third", guard: "self == 3", outcomes: [(to: "c")]),
        (from: "c", action: "back", outcomes: [(to: "a")]),
        (from: "a", action: "look", outcomes: [
            (to: "a", condition: "self == 2 and does(R[1].lead)"),
            (to: "d", condition: "does(R[2].lead) or does(R[1].lead) and does(R[1].look)"),
        ]),
    ],
)])"#;

fn dead(project: &Project, control: &Control) -> Result<Vec<String>, Stopped> {
    let model = Arc::new(compile(project, &Options::default()).unwrap());
    Ok(dead_parts(&model, project, control)?.into_iter().map(|warning| warning.message).collect())
}

#[test]
fn a_part_is_dead_only_if_no_agent_uses_it() {
    assert_eq!(
        dead(&read(YARD), &Control::default()).unwrap(),
        [
            r#"the state "c" is never reached"#,
            r#"the state "d" is never reached"#,
            r#""third" can never fire from "a": it is never legal there"#,
            r#""back" can never fire from "c": the machine never gets there"#,
            r#"the outcome of "look" that leads to "d" can never happen: its condition is always false"#,
        ]
    );
}

#[test]
fn interleaved_agents_never_act_together() {
    let warnings = dead(&Project { timing: Timing::Interleaved, ..read(YARD) }, &Control::default()).unwrap();
    assert!(warnings.iter().any(|warning| warning.contains(r#""look" that leads to "a""#)), "{warnings:?}");
}

#[test]
fn the_distributor_uses_all_its_parts() {
    assert_eq!(dead(&read(DISTRIBUTOR), &Control::default()), Ok(Vec::new()));
}

#[test]
fn a_stopped_search_calls_nothing_dead() {
    let control = Control::default();
    control.cancel();
    assert_eq!(dead(&read(YARD), &control), Err(Stopped::Cancelled));
}
