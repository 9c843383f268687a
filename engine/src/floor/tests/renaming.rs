//! Renaming parts of a floor, and what has the same name elsewhere.

use super::{SHUTTLE, checked, drawn, model_of, row, verdicts};
use crate::assist::{self, Target};
use crate::check::Engine;
use crate::project::floor::Part;
use crate::project::{Audience, Element, Field, MachineId, Project};

fn rename(project: &mut Project, part: Part, name: &str) -> Result<(), String> {
    assist::rename(project, Target::Element(Element::Floor(part)), name).map(|renamed| *project = renamed)
}

#[test]
fn renaming_reaches_every_use_and_nothing_else() {
    let rules = format!(r#"rules: [(vehicles: "V[1]", from: "a", to: "b", guard: "free(b)")], {SHUTTLE}"#);
    let rest = r#"constants: [(name: "b", value: 1)],
        properties: [(formula: "AG(at(V[b], b) -> V[1].place == b and load(b) == b) and EF arrived(C)")]"#;
    let mut project = drawn(&row(3, "two_way: true", &rules), rest);
    for (part, name) in [(Part::Place(1), "mid"), (Part::Station(2), "Saw"), (Part::Fleet(0), "Cart")] {
        rename(&mut project, part, name).unwrap();
    }
    let formula = "AG(at(Cart[b], mid) -> Cart[1].place == mid and load(mid) == b) and EF arrived(Saw)";
    assert_eq!(project.properties[0].formula, formula);
    assert_eq!(verdicts(&checked(&model_of(&project, &[]), Engine::Explicit)), ["holds"; 4]);
    assert_eq!(rename(&mut project, Part::Place(0), "Saw"), Err("a part of the floor has this name".to_owned()));
}

#[test]
fn the_editor_tells_a_station_from_a_machine_of_the_same_name() {
    let rest = r#"templates: [(name: "C", states: [(name: "idle", initial: true)])],
        properties: [(formula: "AG(arrived(C) and V[1].goal == C -> C.idle)")]"#;
    let project = drawn(&row(3, "two_way: true", SHUTTLE), rest);
    let renamed = assist::rename(&project, Target::Element(Element::Machine(MachineId::Template(0))), "Saw").unwrap();
    assert_eq!(renamed.properties[0].formula, "AG(arrived(C) and V[1].goal == C -> Saw.idle)");
    let offered = |text: &str| {
        let candidates = assist::complete(&project, Element::Property(0), Field::Formula, text, text.len()).candidates;
        Vec::from_iter(candidates.into_iter().map(|candidate| candidate.text)).join(" ")
    };
    assert_eq!(
        ["EF at(V[1], ", "EF arrived(", "EF V[1]."].map(offered),
        ["a b c A B C", "A B C", "halted running goal place"]
    );
}

#[test]
fn the_stops_in_a_lane_follow_the_names_of_its_ends() {
    let rules = format!(r#"rules: [(vehicles: "V", from: "a_b_1", to: "b", guard: "free(b)")], {SHUTTLE}"#);
    let rest = r#"properties: [(formula: "EF at(V[1], b_a_1) and EF b_c_1 == V[1].place")]"#;
    let mut project = drawn(&row(3, "two_way: true, rounds: 2", &rules), rest);
    rename(&mut project, Part::Place(1), "mid").unwrap();
    assert_eq!(project.properties[0].formula, "EF at(V[1], mid_a_1) and EF mid_c_1 == V[1].place");
    assert_eq!(verdicts(&checked(&model_of(&project, &[]), Engine::Explicit)), ["holds"; 4]);
}

#[test]
fn a_machine_keeps_its_own_place_and_a_fleet_what_it_is_shown() {
    let rest = r#"environment: (variables: [(name: "green", domain: "bool", shown_to: Templates(["V"]))]),
        templates: [(name: "Arm", variables: [(name: "place", domain: "{a, z}")], states: [(name: "on", initial: true)],
            transitions: [(from: "on", action: "move", parameters: "to in {a, z}", guard: "place == a", outcomes: [(to: "on")])])],
        properties: [(formula: "AG(V[1].place == a -> Arm.place == a)")],
        scenarios: [(steps: [(does: ["Arm.move(a)", "V[1].move(a)"])])]"#;
    let mut project = drawn(&row(3, "two_way: true", SHUTTLE), rest);
    rename(&mut project, Part::Place(0), "home").unwrap();
    rename(&mut project, Part::Fleet(0), "Cart").unwrap();
    assert_eq!(project.properties[0].formula, "AG(Cart[1].place == home -> Arm.place == a)");
    assert_eq!(project.templates[0].transitions[0].guard, "place == a");
    assert_eq!(project.scenarios[0].steps[0].does, ["Arm.move(a)", "Cart[1].move(home)"]);
    assert_eq!(project.environment.variables[0].shown_to, Audience::Templates(vec!["Cart".to_owned()]));
}
