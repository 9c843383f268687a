use super::{Solution, Synthesis, Task, synthesize};
use crate::control::Control;
use crate::project;
use crate::source::{Options, Source};
use crate::space::Engine;

fn solution(project: &str, action: &str, formula: &str, control: &Control) -> Solution {
    let source = Source::Project(Box::new(project::read(project).unwrap()));
    let options = Options { formulas: vec![formula.to_owned()], ..Options::default() };
    let properties = vec![source.compile(&options).unwrap().properties.last_idx()];
    let task = Task { configure: vec![action.to_owned()], properties, engine: Engine::Explicit, ..Task::default() };
    match synthesize(&source, &options, &task, control).unwrap() {
        Synthesis::Configurable(solution) => *solution,
        other => panic!("{other:?}"),
    }
}

/// The dock has one lane, so no rule for a lane can deny a second one there.
#[test]
fn an_exit_can_be_denied_where_there_is_none() {
    let corridor = include_str!("../../../sample-projects/corridor.ron");
    let found = solution(corridor, "Vehicle.move", "AG not allowed(Vehicle[1].move(2))", &Control::default());
    assert!(found.settings.iter().any(|setting| setting.text.action == "move(2)"), "{:?}", found.settings);
}

#[test]
fn one_candidate_settles_many_views() {
    let tally = r#"(version: 1, templates: [(name: "Tally", variables: [(name: "sum", domain: "0..99")],
        states: [(name: "on", initial: true)], transitions: [(from: "on", action: "rest", outcomes: [(to: "on")]),
            (from: "on", action: "add", outcomes: [(to: "on", effects: "sum := (sum + 1) % 100")])])])"#;
    let control = Control::default();
    let found = solution(tally, "Tally.rest", "AG AF Tally.sum == 0", &control);
    assert_eq!(found.settings[0].text.guard, "sum == 0");
    assert!(control.progress().candidates < 20, "{} candidates", control.progress().candidates);
}
