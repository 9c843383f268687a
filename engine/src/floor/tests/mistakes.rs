//! What is said of floors that are wrong or doubtful.

use expect_test::{Expect, expect};

use super::{drawn, floor_of, row};
use crate::compile::compile;
use crate::diagnostic::{Diagnostic, Place};
use crate::project::floor::Amount;
use crate::project::{self, Element, Project};
use crate::source::Options;

fn check(project: &Project, expected: &Expect) {
    assert_eq!(project::read(&project::write(project, None)).as_ref(), Ok(project));
    let found = compile(project, &Options::default()).map_or_else(
        |mistakes| mistakes,
        |model| model.properties.iter().filter_map(|it| it.formula.clone().err()).chain(model.warnings).collect(),
    );
    let line = |found: &Diagnostic| match &found.place {
        Place::Element(Element::Floor(part)) | Place::Field(Element::Floor(part), ..) => {
            format!("{:?} at {part:?}: {found}\n", found.severity)
        }
        _ => format!("{:?}: {found}\n", found.severity),
    };
    expected.assert_eq(&found.iter().map(line).collect::<String>());
}

#[test]
fn names_that_are_missing_or_repeated() {
    let floor = r#"places: [(name: "hall"), (name: "hall", at: (1, 0)), (name: "2nd", at: (2, 0), capacity: 0)],
        lanes: [(from: "hall", to: "hal", rounds: 5000)], stations: [(name: "Saw", places: ["yard"])],
        fleets: [(name: "V", vehicles: [(start: "gate", cycle: ["Sow"])])]"#;
    check(
        &drawn(floor, ""),
        &expect![[r#"
        Error at Place(1): there is already a place, station or zone "hall"
        Error at Place(2): "2nd" cannot be a name; use letters, digits and "_", start with a letter, and avoid reserved words
        Error at Place(2): the capacity of "2nd" must be from 1 to 1000, not 0
        Error at Lane(0): the lane from "hall" to "hal" needs the place "hal", which is missing; try "hall"
        Error at Lane(0): the rounds of the lane from "hall" to "hal" must be from 1 to 1000, not 5000
        Error at Station(0): the station "Saw" needs the place "yard", which is missing
        Error at Vehicle(0, 0): V[1] needs the place "gate", which is missing
        Error at Vehicle(0, 0): V[1] visits "Sow", which is not a station; try "Saw"
        Warning at Place(0): "hall" is not joined to the rest of the floor
        Warning at Place(1): "hall" is not joined to the rest of the floor
        Warning at Place(2): "2nd" is not joined to the rest of the floor
    "#]],
    );
}

#[test]
fn places_that_cannot_be_reached_or_left() {
    let floor = r#"places: [(name: "a"), (name: "b", at: (1, 0)), (name: "source", at: (2, 0)), (name: "sink", at: (3, 0)),
            (name: "island", at: (1, 0))],
        lanes: [(from: "a", to: "b", two_way: true), (from: "source", to: "a"), (from: "b", to: "sink"), (from: "a", to: "a")],
        stations: [(name: "Far", places: ["island"])], zones: [(name: "void", from: (8, 8), to: (9, 9))]"#;
    check(
        &drawn(floor, ""),
        &expect![[r#"
        Warning at Place(4): "island" and "b" are separate places on one spot
        Warning at Lane(3): the lane from "a" to "a" leads nowhere, and is ignored
        Warning at Place(2): "source" cannot be reached from the rest of the floor
        Warning at Place(3): "sink" cannot be left
        Warning at Place(4): "island" is not joined to the rest of the floor
        Warning at Station(0): the station "Far" cannot be reached from the rest of the floor
        Warning at Zone(0): there is no place in the zone "void"
    "#]],
    );
}

#[test]
fn vehicles_that_cannot_start_or_do_their_round() {
    let fleet =
        r#"fleets: [(name: "V", count: "4", vehicles: [(start: "a", cycle: ["B", "A"]), (start: "a", cycle: ["B"])])]"#;
    let mut project = drawn(&row(2, "", fleet), "");
    check(
        &project,
        &expect![[r#"
        Error at Vehicle(0, 0): V[1] cannot reach the station "A" from "B"
        Error at Vehicle(0, 1): V[2] starts at "a", which is full already
        Error at Fleet(0): V cannot reach the station "A" from "B"
        Error at Fleet(0): there is no free place left from which another V can reach its first station
        Warning at Place(0): "a" cannot be reached from the rest of the floor
        Warning at Place(1): "b" cannot be left
        Warning at Station(0): the station "A" cannot be reached from the rest of the floor
    "#]],
    );
    floor_of(&mut project).fleets[0].count = "M".to_owned();
    check(
        &project,
        &expect![[r#"
        Error at Fleet(0): unknown name "M"
        Error at Vehicle(0, 0): V[1] cannot reach the station "A" from "B"
        Warning at Place(0): "a" cannot be reached from the rest of the floor
        Warning at Place(1): "b" cannot be left
        Warning at Station(0): the station "A" cannot be reached from the rest of the floor
    "#]],
    );
}

#[test]
fn rules_and_formulas_that_ask_for_too_much() {
    let more = r#"fleets: [(name: "V", vehicles: [(start: "a", cycle: ["C", "A"])])],
        rules: [(vehicles: "V", from: "a", to: "b", guard: "free(c)"), (vehicles: "V", from: "a", to: "c")]"#;
    let rest = r#"properties: [(formula: "AG free(d)"), (formula: "EF at(a)"), (formula: "EF arrived(b)"),
        (formula: "delivery(V[1], A, B) =?"), (formula: "delivery(V[1], A, C) < 3")]"#;
    let mut project = drawn(&row(3, "two_way: true", more), rest);
    check(
        &project,
        &expect![[r#"
        Error at Rule(0): "c" is out of sensing range from "a"; give the fleet a longer range
        Error at Rule(1): this rule is for a lane from "a" to "c", which is missing
    "#]],
    );
    let floor = floor_of(&mut project);
    (floor.fleets[0].range, _) = (Amount(2), floor.rules.pop());
    check(
        &project,
        &expect![[r#"
        Error: "d" is no place, zone or station; try "a"
        Error: these are the wrong arguments; write as in "at(Vehicle[1], dock)"
        Error: "b" is no station; try "B"
        Error: this vehicle never visits "B"
        Error: a delivery's time is asked for on its own; write as in "delivery(Vehicle[1], Dock, Lathe) =?"
    "#]],
    );
}

#[test]
fn an_agent_sees_only_its_own_stations() {
    let press = r#"templates: [(name: "Press", states: [(name: "idle", initial: true)], transitions: [
        (from: "idle", action: "start", guard: "arrived(A)", outcomes: [(to: "idle", condition: "free(a)")])])]"#;
    let mut project = drawn(&row(2, "two_way: true", r#"fleets: [(name: "V", count: "1", cycle: ["A", "B"])]"#), press);
    floor_of(&mut project).stations[1].agent = "Pres".to_owned();
    check(
        &project,
        &expect![[r#"
        Error at Station(1): unknown template "Pres"; try "Press"
        Error: this agent cannot see arrivals at "A"; bind the station to it
        Error: this agent cannot see "free(a)"; an agent sees only arrivals at the stations that are bound to it, as in "arrived(Lathe)"
    "#]],
    );
}
