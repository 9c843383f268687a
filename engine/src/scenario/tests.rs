use std::mem::discriminant;

use super::*;
use crate::project::{self, scenario::Step};
use crate::source::Source;
use crate::step::{Choices, Simulator, Trace};

/// A die that shows any face at first, and may then be rolled or, on a 3, put away.
const DICE: &str = r#"(version: 1, constants: [(name: "N", value: 2)],
    environment: (variables: [(name: "total", domain: "0..1000")]),
    templates: [(name: "Die", count: "N", variables: [(name: "face", domain: "1..3", initial: "any")],
        states: [(name: "rolling", initial: true), (name: "away", final: true)],
        transitions: [
            (from: "rolling", action: "roll", outcomes: [
                (to: "rolling", effects: "face := 1"), (to: "rolling", effects: "face := 2"), (to: "rolling", effects: "face := 3")]),
            (from: "rolling", action: "add", outcomes: [(to: "rolling", effects: "total += 1"), (to: "rolling", effects: "total += 2")]),
            (from: "rolling", action: "keep", guard: "face == 3", outcomes: [(to: "away")])])],
    scenarios: [SCENARIO])"#;

fn dice(scenario: &str) -> Project {
    project::read(&DICE.replace("SCENARIO", scenario)).unwrap()
}

fn replayed(project: &Project) -> Replay {
    replay(project, &[], &[0], &Control::default()).remove(0)
}

#[track_caller]
fn check(fields: &str, expected: &str) {
    let replay = replayed(&dice(&format!("(name: \"s\", {fields})")));
    let flaw = replay.flaw.map(|flaw| format!(" {flaw}")).unwrap_or_default();
    assert_eq!(format!("{}{flaw}", replay.standing.name()), expected);
}

/// Saves a run by chance, and expects the saved text to give the same states.
fn round_trip(mut project: Project, seed: u32, steps: usize) -> Scenario {
    let model = Arc::new(Source::Project(Box::new(project.clone())).compile(&Options::default()).unwrap());
    let mut simulator = Simulator::new(Arc::clone(&model), seed.into()).unwrap();
    (0..steps).find_map(|_| simulator.step(&Choices::default()).err());
    let run = simulator.run();
    project.scenarios = vec![record(&project, &project.constants, &model, run, seed, &Control::default()).unwrap()];
    let mut project = project::read(&project::write(&project, None)).unwrap();
    let replay = replayed(&project);
    let [original, again] = [run, &replay.run.unwrap().1].map(|run| run.excerpt(0..=steps));
    let course = |trace: Trace| (trace.states, discriminant(&trace.ending));
    assert_eq!(course(again), course(original), "seed {seed}: {:?}", replay.flaw);
    project.scenarios.remove(0)
}

#[test]
fn values_choose_the_start_and_the_outcomes() {
    check(
        r#"start: ["Die[2].face == 3"], steps: [
            (does: ["Die[1].roll", "Die[2].keep"], gives: ["Die[1].face == 3"], expect: ["Die[2].away"]),
            (does: ["Die [1] . add"], gives: ["Environment.total == 2"])],
        expect: ["total == 2 and Die[1].face == 3"]"#,
        "holds",
    );
    check(r#"steps: [(does: ["Die[1].add", "Die[2].add"], gives: ["Environment.total == 4"])]"#, "holds");
}

#[test]
fn a_scenario_that_no_longer_replays_says_where_and_why() {
    let both_roll = r#"(does: ["Die[1].roll", "Die[2].roll"])"#;
    check(
        &format!(r#"steps: [{both_roll}, (does: ["Die[1].keep", "Die[2].roll"])]"#),
        "fails at step 2: Die[1] cannot keep: it needs face == 3, but face is 1",
    );
    check(r#"steps: [(does: ["Die[1].rol"])]"#, "fails at step 1: Die[1] has no action \"rol\"; try \"roll\"");
    check(
        r#"steps: [(does: ["Die[1].roll"])]"#,
        "fails at step 1: Die[2] cannot wait here, and the step names none of its actions: roll, add",
    );
    check(
        r#"steps: [(does: ["Die[1].add", "Die[2].add"], gives: ["Environment.total == 5"])]"#,
        "fails at step 1: no outcome gives Environment.total == 5",
    );
    check(r#"start: ["Environment.total == 1"]"#, "fails at step 0: no initial state has Environment.total == 1");
    check(r#"start: ["Die[1].face"]"#, "error at step 0: \"Die[1].face\" must read like \"Coin.face == heads\"");
    check(r#"start: ["total == 1"]"#, "fails at step 0: no initial state has total == 1");
    check(
        &format!(r#"steps: [{both_roll}], expect: ["Die[1].rolling and Die[2].face > 1"]"#),
        "fails at step 1: expected Die[1].rolling and Die[2].face > 1, but Die[2].face is 1",
    );
    check(r#"expect: ["total"]"#, "error at step 0: in the expectation \"total\": this must be true or false");
}

#[test]
fn a_scenario_keeps_its_own_constants() {
    check(r#"constants: [(name: "N", value: 1)], steps: [(does: ["Die[1].roll"])], expect: ["N == 1"]"#, "holds");
}

#[test]
fn recorded_runs_replay_to_the_same_states() {
    let samples = [
        include_str!("../../../sample-projects/auction.ron"),
        include_str!("../../../sample-projects/dock-booking.ron"),
        include_str!("../../../sample-projects/corridor.ron"),
    ];
    for seed in 0..8 {
        round_trip(dice(""), seed, 12);
        samples.iter().for_each(|text| drop(round_trip(project::read(text).unwrap(), seed, 30)));
    }
    let mut crowd = dice("");
    crowd.constants[0].value = 30;
    assert!(round_trip(crowd, 1, 3).expect[0].starts_with("count(i in Die: Die[i]."));
}

#[test]
fn a_run_into_a_fault_replays_into_it() {
    let mut project = dice("");
    project.environment.variables[0].domain = "0..2".to_owned();
    project.templates[0].transitions.pop();
    (0..4).for_each(|seed| assert_eq!(round_trip(project.clone(), seed, 50).expect, [""; 0]));
}

#[test]
fn a_long_run_is_left_to_its_seed() {
    let project = project::read(include_str!("../../../sample-projects/distributor.ron")).unwrap();
    let by_chance = Some(project::scenario::Stretch { rounds: 3_000, seed: 4 });
    assert_eq!(round_trip(project, 4, 3_000).steps, [Step { by_chance, ..Step::default() }]);
}

#[test]
fn a_drive_outlives_a_new_order_of_lanes_and_a_new_count() {
    let mut project = project::read(include_str!("../../../sample-projects/plant.ron")).unwrap();
    project.floor.as_mut().unwrap().lanes.iter_mut().step_by(4).for_each(|lane| lane.rounds.0 = 2);
    project.scenarios = vec![round_trip(project.clone(), 1, 40)];
    assert!(project.scenarios[0].expect.iter().any(|text| text.starts_with("Vehicle[3].place == ")));
    project.floor.as_mut().unwrap().lanes.reverse();
    project.constants[0].value = 1;
    assert_eq!(replayed(&project).flaw, None);
}

#[test]
fn a_move_is_named_by_where_it_leads_or_by_its_lane() {
    let mut project = project::read(include_str!("../../../sample-projects/corridor.ron")).unwrap();
    let mut flaw = |deed: &str| {
        let steps = vec![Step { does: vec![format!("Vehicle[1].{deed}")], ..Step::default() }];
        project.scenarios =
            vec![Scenario { steps, expect: vec!["at(Vehicle[1], west)".to_owned()], ..Scenario::default() }];
        replayed(&project).flaw.map(|flaw| flaw.reason)
    };
    assert_eq!([flaw("move(west)"), flaw("move(1)")], [None, None]);
    assert_eq!(flaw("move(bay)").unwrap(), "Vehicle[1] cannot move: no lane leads from dock to bay");
}
