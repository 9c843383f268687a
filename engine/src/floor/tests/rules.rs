//! Traffic rules, from synthesis to sentences.

use super::{SHUTTLE, checked, compile, corridor, drawn, floor_of, model_of, row, verdicts};
use crate::check::{Engine, Question};
use crate::control::Control;
use crate::floor::signs;
use crate::project::floor::{Amount, Rule};
use crate::project::{Project, Setting, apply_settings};
use crate::source::{Options, Source};
use crate::synthesis::{Change, Synthesis, Task, remedies, synthesize};

fn task(project: &Project, engine: Engine) -> (Source, Task) {
    let configure = vec![format!("{}.move", project.floor.as_ref().unwrap().fleets[0].name)];
    let properties = Question::whole(&model_of(project, &[])).properties;
    (Source::Project(Box::new(project.clone())), Task { configure, properties, engine, ..Task::default() })
}

fn rules_for(project: &Project, engine: Engine) -> Option<Vec<Setting>> {
    let (source, task) = task(project, engine);
    match synthesize(&source, &Options::default(), &task, &Control::default()).unwrap() {
        Synthesis::Configurable(solution) => Some(solution.settings.into_iter().map(|found| found.text).collect()),
        Synthesis::Impossible { .. } => None,
        Synthesis::Unknown(reason) => panic!("{reason}"),
    }
}

#[test]
fn the_corridor_gets_shared_rules_none_of_which_can_be_spared() {
    let (project, rules) = (corridor(), rules_for(&corridor(), Engine::Explicit).unwrap());
    assert_eq!(Some(&rules), rules_for(&project, Engine::Symbolic).as_ref());
    assert!(rules.iter().all(|rule| rule.agent == "Vehicle"));
    let sentences: Vec<String> =
        signs(project.floor.as_ref().unwrap(), &rules).into_iter().map(|it| it.sentence).collect();
    assert!(sentences.iter().any(|it| it.ends_with("enter the west aisle only when both of its places are free")));
    let verdicts_with = |rules: &[Setting]| {
        verdicts(&checked(
            &model_of(&apply_settings(&project, rules, &Control::default()).unwrap(), &[]),
            Engine::Explicit,
        ))
    };
    assert_eq!(verdicts_with(&rules), ["holds"; 3]);
    for spared in 0..rules.len() {
        assert_ne!(
            verdicts_with(&[&rules[..spared], &rules[spared + 1..]].concat()),
            ["holds"; 3],
            "{:?}",
            rules[spared]
        );
    }
}

#[test]
fn a_longer_range_is_suggested_where_it_helps() {
    let mut project = corridor();
    floor_of(&mut project).fleets[0].range = Amount(0);
    assert_eq!(rules_for(&project, Engine::Explicit), None);
    let (source, task) = task(&project, Engine::Explicit);
    let found = remedies(&source, &Options::default(), &task, &Control::default(), |_| {}).unwrap().found;
    let changes: Vec<Change> = found.into_iter().map(|remedy| remedy.change).collect();
    assert_eq!(changes, [Change::Range { fleet: "Vehicle".to_owned(), range: 1 }]);
}

#[test]
fn no_range_lets_vehicles_pass_in_a_single_lane() {
    let fleet =
        r#"fleets: [(name: "V", vehicles: [(start: "a", cycle: ["C", "A"]), (start: "c", cycle: ["A", "C"])])]"#;
    let (source, task) = task(&drawn(&row(3, "two_way: true", fleet), ""), Engine::Explicit);
    let tried = remedies(&source, &Options::default(), &task, &Control::default(), |_| {}).unwrap();
    assert!(tried.found.is_empty() && tried.unknown.is_empty() && !tried.useless.is_empty());
}

#[test]
fn rules_speak_of_long_lanes_and_roomy_places() {
    let mut project = corridor();
    let floor = floor_of(&mut project);
    (floor.lanes[0].rounds, floor.places[3].capacity, floor.fleets[0].range) = (Amount(2), Amount(2), Amount(3));
    let configured =
        apply_settings(&project, &rules_for(&project, Engine::Explicit).unwrap(), &Control::default()).unwrap();
    assert_eq!(verdicts(&checked(&model_of(&configured, &[]), Engine::Explicit)), ["holds"; 3]);
    assert_eq!(signs(configured.floor.as_ref().unwrap(), &[]).len(), configured.floor.unwrap().rules.len());
}

#[test]
fn guards_are_read_as_sentences() {
    let mut project = corridor();
    let floor = floor_of(&mut project);
    let cases = [
        ("false", "never drive to middle"),
        ("free(east) and free(bay) and free(dock)", "drive to middle only when east, bay and dock are free"),
        (
            "free(east) or goal == Dock and not free(bay)",
            "drive to middle only when east is free, or heading for Dock and bay is taken",
        ),
        ("load(bay) < 2", "drive to middle only when load(bay) < 2"),
    ];
    for (guard, words) in cases {
        let [vehicles, from, to, guard] = ["Vehicle", "west", "middle", guard].map(str::to_owned);
        floor.rules = vec![Rule { vehicles, from, to, guard }];
        let sign = signs(floor, &[]).remove(0);
        assert_eq!((sign.sentence, sign.lane, sign.from, sign.to), (format!("at west, {words}"), 1, 1, 2));
    }
}

#[test]
fn a_vehicle_cannot_be_kept_from_being_served() {
    let [agent, action, guard] = ["(Vehicle[1])", "(serve)", "false"].map(str::to_owned);
    let options = Options { settings: vec![Setting { agent, action, guard }], ..Options::default() };
    let (source, task) = task(&corridor(), Engine::Explicit);
    let task = Task { configure: vec!["Vehicle.serve".to_owned()], ..task };
    let refusals =
        [source.compile(&options).err(), synthesize(&source, &Options::default(), &task, &Control::default()).err()];
    assert_eq!(
        refusals.map(|refusal| refusal.unwrap().remove(0).message),
        ["a vehicle's \"serve\" cannot have a setting"; 2]
    );
}

#[test]
fn a_rule_that_a_vehicle_cannot_obey_is_marked() {
    let mut project = corridor();
    let [vehicles, from, to, guard] = ["Vehicle", "west", "middle", "free(east)"].map(str::to_owned);
    floor_of(&mut project).rules = vec![Rule { vehicles, from, to, guard }];
    assert_eq!(model_of(&project, &[]).warnings, []);
    floor_of(&mut project).fleets[0].vehicles[1].range = Some(1);
    let expected = "\"east\" is out of the range of Vehicle[2], which takes it for empty in this rule";
    assert_eq!(model_of(&project, &[]).warnings[0].message, expected);
}

#[test]
fn a_rule_governs_only_the_move_along_its_lane() {
    let rule = |from: &str, to: &str| Setting {
        agent: "V".to_owned(),
        action: format!("move({from}, {to})"),
        guard: "false".to_owned(),
    };
    let options = Options { settings: vec![rule("a", "b"), rule("b", "a")], ..Options::default() };
    let model = compile(&drawn(&row(3, "two_way: true", SHUTTLE), ""), &options).unwrap();
    let vehicle = &model.floor.as_ref().unwrap().vehicles[0];
    // Each of the two lanes is the first out of its place, and the vehicle is at a.
    let state = vec![0; model.variables.len()].into();
    let governs = |setting| model.governs(setting, &state, vehicle.agent, crate::model::MoveId::new(0));
    assert_eq!(Vec::from_iter(options.settings.iter().map(governs)), [true, false]);
}

#[test]
fn a_setting_for_all_moves_says_why_it_cannot_join_the_floor() {
    let [agent, action, guard] = ["Vehicle", "move", "goal == Dock"].map(str::to_owned);
    let refusal = apply_settings(&corridor(), &[Setting { agent, action, guard }], &Control::default()).unwrap_err();
    assert!(refusal[0].message.contains("Vehicle.move is for no one lane"), "{refusal:?}");
}
