//! What becomes of traffic rules and configurations when the floor is edited.

use cellwright_engine::project::floor::{Lane, Part, Routing};
use cellwright_engine::project::{self, Point};

use super::{cut, elements, everything, floor, paste, rules};
use crate::history::Way;
use crate::studio::document::{Command, Document};
use crate::studio::floor::edit::{Edit, Splice, clipboard, pasting};

const MERGE: &str = r#"(version: 1,
    configurations: [(name: "k", settings: [
        (agent: "V[1]", action: "move(b, a)", guard: "false"),
        (agent: "V[2]", action: "move(a_b_1, b)", guard: "free(c)"),
    ])],
    floor: (
        places: [(name: "a", at: (0, 0)), (name: "b", at: (4, 0)), (name: "c", at: (8, 0))],
        lanes: [(from: "a", to: "b", two_way: true, rounds: 2), (from: "b", to: "c", two_way: true)],
        stations: [(name: "A", places: ["a"], offset: (-2, 0)), (name: "C", places: ["c"], offset: (2, 0))],
        zones: [(name: "East", from: (3, -1), to: (9, 1))],
        fleets: [(name: "V", range: 3, vehicles: [(start: "a", cycle: ["C", "A"]), (start: "c", cycle: ["A", "C"])])],
        rules: [
            (vehicles: "V[1]", from: "c", to: "b", guard: "free(b_a_1) and free(b)"),
            (vehicles: "V", from: "a_b_1", to: "b", guard: "free(c)"),
        ],
    ),
)"#;
const RULES: [&str; 2] = ["V[1] c>b if free(b_a_1) and free(b)", "V a_b_1>b if free(c)"];
const SETTINGS: [&str; 2] = ["V[1] move(b, a) if false", "V[2] move(a_b_1, b) if free(c)"];

fn merge_with(old: &str, new: &str) -> Document {
    assert!(MERGE.contains(old));
    Document::new(project::read(&MERGE.replace(old, new)).unwrap())
}

fn merge() -> Document {
    merge_with("", "")
}

fn settings(document: &Document) -> Vec<String> {
    let settings = document.project().configurations[0].settings.iter();
    settings.map(|setting| format!("{} {} if {}", setting.agent, setting.action, setting.guard)).collect()
}

fn with_first_lane(mut document: Document, change: impl FnMut(&mut Lane)) -> Document {
    let edit = Edit { lanes: Splice::changing(&floor(&document).lanes, [0], change), ..Edit::default() };
    document.apply(Command::Floor(Box::new(edit)), None);
    document
}

#[test]
fn a_duplicate_has_rules_for_its_own_stops_and_lies_a_lane_below() {
    let mut document = merge();
    let clip = clipboard::copy(floor(&document), &elements(&[0, 1, 2].map(Part::Place))).unwrap();
    paste(&mut document, clip, None);
    assert_eq!(rules(&document)[2..], ["V[3] c1>b1 if free(b1_a1_1) and free(b1)", "V a1_b1_1>b1 if free(c1)"]);
    assert_eq!(floor(&document).places[3].at, Point(0.0, 4.0));
    assert_eq!(settings(&document), SETTINGS);
}

#[test]
fn a_deleted_place_takes_the_rules_of_its_stops_and_a_cut_brings_them_back() {
    let mut document = merge_with("V[1]", "V[2]");
    let (drawn, kept) = (rules(&document), settings(&document));
    let clip = cut(&mut document, elements(&[Part::Place(0)]));
    assert_eq!(rules(&document), ["V[1] c>b if free(b)"]);
    assert!(settings(&document).is_empty());
    paste(&mut document, clip, None);
    let renumbered = |old: Vec<String>| Vec::from_iter(old.iter().map(|text| text.replace("V[2]", "V[1]")));
    assert_eq!((rules(&document), settings(&document)), (renumbered(drawn), renumbered(kept)));
}

#[test]
fn a_guard_keeps_what_it_asks_of_the_parts_that_are_left() {
    let (place, zone) = (Part::Place(0), Part::Zone(0));
    for (guard, part, expected) in [
        ("free(a)", place, None),
        ("free(a) or free(b)", place, None),
        ("not free(a_b_1)", place, Some("false")),
        ("goal == A or free(b)", place, Some("free(b)")),
        ("not (goal != A and load(b) == 1)", place, Some("not (load(b) == 1)")),
        ("load(a) + load(b) < 1", place, Some("0 + load(b) < 1")),
        ("(free(b) or goal == C) and free(a)", place, Some("(free(b) or goal == C)")),
        ("free(East)", zone, Some("free(b) and free(c)")),
        (
            "not free(East) or 2 * load(East) < 3",
            zone,
            Some("not (free(b) and free(c)) or 2 * (load(b) + load(c)) < 3"),
        ),
    ] {
        let mut document = merge_with(r#""V[1]", from: "c""#, r#""V", from: "c""#);
        let rules = Splice::changing(&floor(&document).rules, [0], |rule| rule.guard = guard.to_owned());
        document.apply(Command::Floor(Box::new(Edit { rules, ..Edit::default() })), None);
        let clip = cut(&mut document, elements(&[part]));
        assert_eq!(floor(&document).rules.first().map(|rule| &*rule.guard), expected, "{guard}");
        paste(&mut document, clip, None);
        assert_eq!((floor(&document).rules.len(), &*floor(&document).rules[0].guard), (2, guard));
    }
}

#[test]
fn a_cut_vehicle_takes_its_rules_and_settings_to_its_new_number() {
    let mut document = merge();
    let clip = cut(&mut document, elements(&[Part::Vehicle(0, 0)]));
    assert_eq!(rules(&document), RULES[1..]);
    assert_eq!(settings(&document), ["V[1] move(a_b_1, b) if free(c)"]);
    paste(&mut document, clip, None);
    assert_eq!(rules(&document), [RULES[1], "V[2] c>b if free(b_a_1) and free(b)"]);
    assert_eq!(settings(&document), ["V[1] move(a_b_1, b) if free(c)", "V[2] move(b, a) if false"]);
    (0..2).for_each(|_| document.go(Way::Back));
    assert_eq!(document.project(), merge().project());
}

#[test]
fn the_last_vehicles_of_a_fleet_take_all_its_rules_along() {
    for parts in [&[Part::Vehicle(0, 0), Part::Vehicle(0, 1)][..], &[Part::Fleet(0)]] {
        let mut document = merge();
        let clip = cut(&mut document, elements(parts));
        assert!(rules(&document).is_empty() && settings(&document).is_empty());
        assert!(pasting::alone(clip.floor.clone()).rules.is_empty());
        paste(&mut document, clip, None);
        assert_eq!(document.project(), merge().project());
    }
}

#[test]
fn a_cut_rule_can_be_pasted() {
    let mut document = merge();
    let clip = cut(&mut document, elements(&[Part::Rule(1)]));
    assert_eq!(rules(&document), RULES[..1]);
    (0..2).for_each(|_| paste(&mut document, clip.clone(), None));
    assert_eq!(rules(&document), RULES);
}

#[test]
fn pasted_vehicles_join_no_fleet_that_would_change_them() {
    let source = merge();
    let clip = clipboard::copy(floor(&source), &everything(&source)).unwrap();
    for other in ["range: 4", "range: 3, routing: Free", r#"range: 3, count: "2""#] {
        let mut document = merge_with("range: 3", other);
        paste(&mut document, clip.clone(), None);
        let fleet = &floor(&document).fleets[1];
        assert_eq!((&*fleet.name, fleet.range.0, fleet.routing, fleet.vehicles.len()), ("V1", 3, Routing::Shortest, 2));
        assert_eq!(rules(&document)[2..], ["V1[1] c1>b1 if free(b1_a1_1) and free(b1)", "V1 a1_b1_1>b1 if free(c1)"]);
    }
    let roaming = merge_with(r#", cycle: ["C", "A"]"#, "");
    let mut document = merge_with("range: 3", r#"range: 3, cycle: ["A", "C"]"#);
    paste(&mut document, clipboard::copy(floor(&roaming), &everything(&roaming)).unwrap(), None);
    assert!(floor(&document).fleets[1].cycle.is_empty());
}

#[test]
fn rules_follow_a_lanes_rounds() {
    let longer = with_first_lane(merge(), |lane| lane.rounds.0 = 4);
    assert_eq!(rules(&longer), [RULES[0], "V a_b_3>b if free(c)"]);
    assert_eq!(settings(&longer), [SETTINGS[0], "V[2] move(a_b_3, b) if free(c)"]);
    assert_eq!(with_first_lane(longer, |lane| lane.rounds.0 = 2).project(), merge().project());
    let mut shorter = with_first_lane(merge(), |lane| lane.rounds.0 = 1);
    assert_eq!(rules(&shorter), ["V[1] c>b if free(b)", "V a>b if free(c)"]);
    shorter.go(Way::Back);
    assert_eq!(shorter.project(), merge().project());
}

#[test]
fn rules_follow_a_lanes_direction() {
    let turn = |lane: &mut Lane| std::mem::swap(&mut lane.from, &mut lane.to);
    assert_eq!(rules(&with_first_lane(merge(), turn)), RULES);
    let one_way = with_first_lane(merge(), |lane| lane.two_way = false);
    assert_eq!(rules(&one_way), ["V[1] c>b if free(a_b_1) and free(b)", RULES[1]]);
    assert_eq!(settings(&one_way), SETTINGS[1..]);
    assert_eq!(rules(&with_first_lane(one_way, turn)), RULES[..1]);
}

#[test]
fn rules_follow_a_lanes_ends() {
    let moved = with_first_lane(merge(), |lane| lane.to = "c".to_owned());
    assert_eq!(rules(&moved), ["V[1] c>b if free(c_a_1) and free(b)", "V a_c_1>c if free(c)"]);
    assert_eq!(settings(&moved), ["V[1] move(c, a) if false", "V[2] move(a_c_1, c) if free(c)"]);
    assert_eq!(rules(&with_first_lane(merge(), |lane| lane.to = "a".to_owned())), RULES);
}

/// The second lane's stop is the sixth position, and so `a_b_1_5`, until the first lane goes.
#[test]
fn a_rule_stays_on_its_own_of_two_parallel_lanes() {
    let text = MERGE.replace(r#"(from: "b", to: "c""#, r#"(from: "a", to: "b", rounds: 2), (from: "b", to: "c""#);
    let text = text.replace(r#"from: "c", to: "b""#, r#"from: "a_b_1_5", to: "b""#);
    let mut document = Document::new(project::read(&text).unwrap());
    document.apply(Command::Delete(elements(&[Part::Lane(0)])), None);
    assert_eq!(rules(&document), ["V[1] a_b_1>b if free(b)"]);
}
