//! Small floors whose answers were worked out by hand.

use std::time::Duration;

use super::{SHUTTLE, checked, corridor, drawn, floor_of, model_of, row, verdicts};
use crate::check::{Detail, Engine, Question, Report, check};
use crate::control::Control;
use crate::floor::{self, DeliveryTime, Scene, Spot, import};
use crate::model::Model;
use crate::project::floor::Amount;
use crate::project::{self, Project};

const OPPOSED: &str = r#"vehicles: [(start: "a", cycle: ["B", "A"]), (start: "b", cycle: ["A", "B"])]"#;

fn added_verdicts(project: &Project, formulas: &[&str]) -> Vec<&'static str> {
    let all = verdicts(&checked(&model_of(project, formulas), Engine::Explicit));
    all[all.len() - formulas.len()..].to_vec()
}

fn last_scene(model: &Model, report: &Report, property: usize) -> Scene {
    let trace = &report.properties[property].1.evidence.as_ref().unwrap().runs[0].trace;
    assert_eq!(trace.replay(model), Ok(()));
    model.floor.as_ref().unwrap().scene(model, trace.last_state())
}

fn time(project: &Project, query: &str) -> DeliveryTime {
    match &checked(&model_of(project, &[query]), Engine::Automatic).properties.last().unwrap().1.detail {
        Some(Detail::Delivery(time)) => *time,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_collision_and_a_gridlock_are_shown_where_they_happen() {
    let model = model_of(&corridor(), &[]);
    let report = checked(&model, Engine::Automatic);
    assert_eq!(verdicts(&report), ["fails"; 3]);
    let collisions = last_scene(&model, &report, 0).collisions;
    assert_eq!((collisions.len(), collisions[0].spot, collisions[0].agents.len()), (1, Spot::Place(2), 2));
    let Scene { collisions, waits, .. } = last_scene(&model, &report, 1);
    assert!(collisions.is_empty() && waits.iter().all(|wait| wait.is_circular && !wait.by_rule));
    assert_eq!([&waits[0].on[..], &waits[1].on[..]], [[waits[1].agent], [waits[0].agent]]);
}

#[test]
fn an_inevitable_gridlock_is_played_on_until_the_vehicles_face_each_other() {
    let fleet = r#"fleets: [(name: "V", vehicles: [(start: "a", cycle: ["E"]), (start: "e", cycle: ["A"])])]"#;
    let model = model_of(&drawn(&row(5, "two_way: true", fleet), ""), &[]);
    let scene = last_scene(&model, &checked(&model, Engine::Automatic), 1);
    assert_eq!(scene.waits.iter().filter(|wait| wait.is_circular).count(), 2);
}

#[test]
fn blind_vehicles_meet_halfway_along_a_lane() {
    let mut project = drawn(&row(2, "two_way: true", &format!("fleets: [(name: \"V\", range: 0, {OPPOSED})]")), "");
    floor_of(&mut project).places.iter_mut().for_each(|place| place.capacity = Amount(2));
    let model = model_of(&project, &[]);
    let collisions = last_scene(&model, &checked(&model, Engine::Automatic), 0).collisions;
    assert_eq!(collisions[0].spot, Spot::Lane { lane: 0, from: 0, to: 1, progress: 0.5 });
}

#[test]
fn formulas_name_places_zones_and_stations() {
    let zone = format!("zones: [(name: \"far\", from: (2.5, 1), to: (0.5, -1))], {SHUTTLE}");
    let formulas = [
        "AG(at(V[1], far) <-> not at(V[1], A))",
        "AG(load(far) + load(a) == 1)",
        "AG(free(b) <-> V[1].place != b)",
        "AG(arrived(C) <-> at(V[1], c) and V[1].goal == C)",
        "AG(arrived(V[1]) <-> arrived(A) or arrived(C))",
        "EF arrived(B)",
    ];
    let expected = ["holds", "holds", "holds", "holds", "holds", "fails"];
    assert_eq!(added_verdicts(&drawn(&row(3, "two_way: true", &zone), ""), &formulas), expected);
}

#[test]
fn a_vehicle_knows_how_full_the_places_in_range_are_and_no_more() {
    let knows =
        |place: &str| format!("AG(at(Vehicle[1], dock) and not free({place}) -> K(Vehicle[1], not free({place})))");
    assert_eq!(added_verdicts(&corridor(), &[&knows("bay"), &knows("east")]), ["holds", "fails"]);
}

#[test]
fn a_bound_agent_reads_arrivals() {
    let press = r#"templates: [(name: "Press", states: [(name: "idle", initial: true), (name: "busy")], transitions: [
        (from: "idle", action: "start", guard: "arrived(C)", outcomes: [(to: "busy")]),
        (from: "busy", action: "stop", guard: "not arrived(C)", outcomes: [(to: "idle")])])]"#;
    let mut project = drawn(&row(3, "two_way: true", SHUTTLE), press);
    floor_of(&mut project).stations[2].agent = "Press".to_owned();
    let formulas =
        ["AG(arrived(C) -> AX Press.busy)", "AG(at(V[1], a) -> Press.idle)", "AG(arrived(C) -> K(Press, at(V[1], c)))"];
    assert_eq!(added_verdicts(&project, &formulas), ["holds"; 3]);
}

#[test]
fn without_fairness_a_vehicle_may_wait_for_ever() {
    for (options, delivered) in [("", "holds"), ("timing: Interleaved", "holds"), ("unfair_scheduler: true", "fails")] {
        let report = checked(&model_of(&drawn(&row(3, "two_way: true", SHUTTLE), options), &[]), Engine::Explicit);
        assert_eq!(verdicts(&report), ["holds", "holds", delivered], "{options}");
    }
}

#[test]
fn a_delivery_takes_the_rounds_of_its_lanes_and_of_stations_on_the_way() {
    let fleet = r#"fleets: [(name: "V", vehicles: [(start: "a", cycle: ["A", "B", "C"])])]"#;
    let mut project = drawn(&row(3, "two_way: true, rounds: 3", fleet), "");
    floor_of(&mut project).stations[1].rounds = Amount(2);
    assert_eq!(time(&project, "delivery(V[1], A, C) =?"), DeliveryTime { best: Some(8), worst: Some(8) });
    assert_eq!(time(&project, "delivery(V[1], C, A)=?"), DeliveryTime { best: Some(6), worst: Some(6) });
    assert_eq!(time(&corridor(), "delivery(Vehicle[1], Dock, Lathe) =?"), DeliveryTime { best: Some(4), worst: None });
}

#[test]
fn a_delivery_behind_a_slow_vehicle_takes_longer_at_worst() {
    let fleet =
        r#"fleets: [(name: "V", vehicles: [(start: "a", cycle: ["B", "A"]), (start: "c", cycle: ["B", "A"])])]"#;
    let mut project = drawn(&row(4, "", fleet), "");
    let floor = floor_of(&mut project);
    floor.lanes.push(project::floor::Lane { from: "d".to_owned(), to: "a".to_owned(), ..Default::default() });
    floor.stations[1].rounds = Amount(3);
    // The other may have all three rounds at b before it. One more round takes it out of b, and then b is entered.
    assert_eq!(time(&project, "delivery(V[1], A, B) =?"), DeliveryTime { best: Some(1), worst: Some(5) });
}

#[test]
fn a_long_run_counts_deliveries_and_waiting() {
    let alone = model_of(&drawn(&row(3, "two_way: true", SHUTTLE), ""), &[]);
    let traffic = floor::traffic(&alone, 1_500, 1, &Control::default()).unwrap();
    // A delivery takes two moves and one service, and each is put off with a chance of one in ten.
    assert!((28.0..32.0).contains(&traffic.deliveries_per_100_rounds()), "{traffic:?}");
    assert_eq!((traffic.waiting, traffic.deliveries[1], traffic.collisions), (vec![0; 3], 0, 0));
    let crowded = floor::traffic(&model_of(&corridor(), &[]), 300, 1, &Control::default()).unwrap();
    assert!(crowded.collisions > 0 && crowded.gridlocks > 0 && crowded.waiting.iter().sum::<u64>() > 0, "{crowded:?}");
}

#[test]
fn a_collision_is_found_among_more_vehicles_than_can_be_explored() {
    let mut imported =
        import::map(&format!("height 20\nwidth 20\nmap\n{}", (".".repeat(20) + "\n").repeat(20))).unwrap();
    imported.add_roaming_fleet(30);
    let model = model_of(&imported.into_project("hall", Some(30)), &[]);
    let report = checked(&model, Engine::Automatic);
    assert_eq!((verdicts(&report), &report.reachable_states), (vec!["fails"; 3], &None));
    assert_eq!(last_scene(&model, &report, 0).collisions.len(), 1);
}

#[test]
fn the_environment_sees_arrivals_and_collisions_as_they_are() {
    for (guard, expected) in [("collision()", "fails"), ("arrived(C)", "holds"), ("arrived(V[1])", "holds")] {
        let environment = format!(
            r#"environment: (variables: [(name: "seen", domain: "bool")], states: [(name: "e", initial: true)],
                transitions: [(from: "e", action: "note", guard: "{guard}", outcomes: [(to: "e", effects: "seen := true")])])"#
        );
        let project = drawn(&row(3, "two_way: true", SHUTTLE), &environment);
        assert_eq!(added_verdicts(&project, &["EF seen", "AX not seen"]), [expected, "holds"], "{guard}");
    }
}

#[test]
fn nothing_collides_on_a_floor_without_vehicles() {
    assert_eq!(added_verdicts(&drawn(&row(2, "", ""), ""), &["AG not collision()"]), ["holds"]);
}

#[test]
fn a_place_that_a_station_lists_twice_counts_once() {
    let mut project = drawn(&row(3, "two_way: true", SHUTTLE), "");
    floor_of(&mut project).stations[2].places.push("c".to_owned());
    assert_eq!(added_verdicts(&project, &["AG load(C) <= 1"]), ["holds"]);
}

#[test]
fn the_floor_shares_names_with_constants_and_machines() {
    let rest = r#"constants: [(name: "b", value: 0), (name: "v", value: 1), (name: "exit", value: 1)],
        templates: [(name: "C", states: [(name: "idle", initial: true)])]"#;
    let formulas = ["AG(V[1].place == b <-> at(V[1], b))", "AG(V[1].goal == C and at(V[1], c) <-> arrived(C))"];
    let report = checked(&model_of(&drawn(&row(3, "two_way: true", SHUTTLE), rest), &formulas), Engine::Explicit);
    assert_eq!(verdicts(&report), ["holds"; 5]);
}

#[test]
fn a_one_way_lane_does_not_hide_a_two_way_lane_beside_it() {
    for position in [0, 1] {
        let mut project = drawn(&row(2, "two_way: true", &format!("fleets: [(name: \"V\", {OPPOSED})]")), "");
        let floor = floor_of(&mut project);
        floor.places.iter_mut().for_each(|place| place.capacity = Amount(2));
        floor.lanes.insert(position, project::floor::Lane { two_way: false, ..floor.lanes[0].clone() });
        assert_eq!(verdicts(&checked(&model_of(&project, &[]), Engine::Explicit)), ["fails"; 3]);
    }
}

#[test]
fn a_collision_is_still_sought_after_a_limit_but_not_after_a_cancel() {
    let (model, cancelled) = (model_of(&corridor(), &[]), Control::default());
    cancelled.cancel();
    for (control, expected) in [(Control::default().with_time_limit(Duration::ZERO), "fails"), (cancelled, "unknown")] {
        assert_eq!(verdicts(&check(&model, &Question::whole(&model), &control, |_, _| {})), [expected; 3]);
    }
}

#[test]
fn a_reaction_follows_the_moves_to_the_place_that_it_names() {
    let environment = r#"environment: (variables: [(name: "bound", domain: "bool")], reactions: [
        (on: "V[i].move(c)", effects: "bound := true"), (on: "V[i].serve", effects: "bound := false")])"#;
    let formula = "AG(bound <-> V[1].place == b_c_1 or at(V[1], c) and V[1].goal == C)";
    let project = drawn(&row(3, "two_way: true, rounds: 2", SHUTTLE), environment);
    assert_eq!(added_verdicts(&project, &[formula]), ["holds"]);
}

/// An environment whose `hits` counts how often the reaction fires in the first round in which it does.
fn counting(trigger: &str, more_variables: &str) -> String {
    format!(
        r#"environment: (variables: [(name: "hits", domain: "0..3"), {more_variables}],
            reactions: [(on: "{trigger}", condition: "hits == 0", effects: "hits += 1")])"#
    )
}

#[test]
fn a_reaction_to_any_move_to_a_place_fires_once_whichever_lanes_are_taken() {
    let fleet = r#"fleets: [(name: "V", vehicles: [(start: "b", cycle: ["C"]), (start: "d", cycle: ["C"])])]"#;
    for (trigger, both_count) in [("any V.move(c)", "fails"), ("V[i].move(c)", "holds")] {
        let project = drawn(&row(4, "two_way: true", fleet), &counting(trigger, ""));
        assert_eq!(added_verdicts(&project, &["EF hits == 1", "EF hits == 2"]), ["holds", both_count], "{trigger}");
    }
}

#[test]
fn a_variable_does_not_hide_the_place_of_a_move() {
    let project = drawn(&row(3, "two_way: true", SHUTTLE), &counting("V[i].move(c)", r#"(name: "c", domain: "0..2")"#));
    assert_eq!(added_verdicts(&project, &["AG(at(V[1], C) -> hits == 1)"]), ["holds"]);
}

#[test]
fn a_reaction_follows_a_long_lane_beside_a_short_one() {
    let fleet = r#"fleets: [(name: "V", routing: Free, vehicles: [(start: "a", cycle: ["B", "A"])])]"#;
    let mut project = drawn(&row(2, "two_way: true", fleet), &counting("V[i].move(b)", ""));
    let floor = floor_of(&mut project);
    floor.lanes.push(project::floor::Lane { rounds: Amount(2), ..floor.lanes[0].clone() });
    assert_eq!(added_verdicts(&project, &["AG(V[1].place == a or hits > 0)"]), ["holds"]);
}

#[test]
fn a_vehicle_starts_with_empty_mailboxes() {
    let desk = r#"messages: [(name: "job", text: "n: 1..2")], templates: [(name: "Desk", acquaintances: ["V"],
        states: [(name: "open", initial: true), (name: "shut")], transitions: [
        (from: "open", action: "order", outcomes: [(to: "shut", effects: "send job(2) to V[1]")])])]"#;
    let formulas = ["V[1] has job", "AX V[1].inbox(Desk).job.n == 2"];
    assert_eq!(added_verdicts(&drawn(&row(3, "two_way: true", SHUTTLE), desk), &formulas), ["fails", "holds"]);
}
