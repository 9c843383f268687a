//! The floor: drawing it, checking it, and its runs.

use cellwright::samples::SAMPLES;
use cellwright_engine::project::Point;
use cellwright_engine::project::floor::Floor;
use egui::{Key, Modifiers, Pos2, vec2};

use crate::user::{User, file};

/// On the screen, on a new floor.
const METRE: f32 = 80.0;

impl User {
    fn with_new_floor() -> Self {
        let mut user = Self::at_start();
        user.click("New floor");
        user
    }

    pub fn with_corridor() -> Self {
        let mut user = Self::at_start();
        user.click("Samples");
        user.click("Corridor");
        user
    }

    pub fn floor(&self) -> &Floor {
        self.project().floor.as_ref().expect("the project has a floor")
    }

    fn spot(&self, x: f32, y: f32) -> Pos2 {
        self.centre("Canvas") + vec2(x, y) * METRE
    }

    /// With a pause before it, so that two clicks make no double click.
    fn click_at(&mut self, at: Pos2) {
        self.wait(1);
        self.drag(at, at);
    }

    pub fn key(&mut self, key: Key) {
        self.press(Modifiers::NONE, key);
    }

    /// Five places in a row, from (-2, 0) to (2, 0).
    fn paint_aisle(&mut self) {
        self.click("Paint with the grid brush");
        self.drag(self.spot(-2.0, 0.0), self.spot(2.0, 0.0));
        self.key(Key::Escape);
    }

    fn lanes(&self) -> Vec<String> {
        let lanes = self.floor().lanes.iter();
        lanes.map(|lane| format!("{}{}{}", lane.from, if lane.two_way { "=" } else { ">" }, lane.to)).collect()
    }

    fn play_to_the_end(&mut self, property: &str) {
        self.click(property);
        self.wait(12);
    }
}

pub fn corridor() -> &'static str {
    SAMPLES.iter().find(|sample| sample.file == "corridor").expect("the corridor is a sample").text
}

#[test]
fn a_drawn_corridor_has_a_collision_until_its_traffic_rules_are_synthesised() {
    let mut user = User::with_new_floor();
    user.paint_aisle();
    user.click("Draw two-way lanes");
    user.drag(user.spot(-1.0, 0.0), user.spot(0.0, -1.0));
    user.drag(user.spot(0.0, -1.0), user.spot(1.0, 0.0));
    assert_eq!(user.lanes(), ["p1=p2", "p2=p3", "p3=p4", "p4=p5", "p2=p6", "p6=p4"]);
    for (tool, x) in
        [("Put down docks", -2.0), ("Put down machines", 2.0), ("Drop vehicles", -2.0), ("Drop vehicles", 2.0)]
    {
        user.click(tool);
        user.click_at(user.spot(x, 0.0));
    }
    user.expect(&["Vehicle[1] at p1", "Vehicle[2] at p5", "Stop 1: Dock1", "Stop 2: Machine1", "Sensed: p4"]);
    assert!(!user.sees("Sensed: p3"));
    user.key(Key::Escape);

    user.click("Check");
    user.expect(&["no_collision: fails", "no_gridlock: fails", "all_delivered: fails"]);
    user.play_to_the_end("no_collision: fails");
    user.expect(&["Collision of Vehicle[1] and Vehicle[2] at"]);

    user.click("Synthesize");
    user.expect(&["no_collision: holds", "no_gridlock: holds", "all_delivered: holds", "Sign 1"]);

    user.click("Settings tab");
    user.expect(&["Rule 1: "]);
    user.click("Apply to guards");
    user.click("Check");
    user.expect(&["Verdicts as drawn", "no_collision: holds", "no_gridlock: holds", "Sign 1"]);
    assert!(!user.floor().rules.is_empty());
}

#[test]
fn places_and_lanes_are_drawn_with_the_gestures_of_a_machine() {
    let mut user = User::with_distributor();
    user.click("Add to Floor");
    user.double_click(user.spot(-0.1, 0.2));
    user.drag(user.centre("Place p1") + vec2(13.0, 0.0), user.spot(2.1, -0.2));
    user.key(Key::O);
    user.drag(user.spot(2.0, 0.0), user.spot(2.0, 1.0));
    assert_eq!(
        Vec::from_iter(user.floor().places.iter().map(|it| it.at)),
        [Point(0.0, 0.0), Point(2.0, 0.0), Point(2.0, 1.0)]
    );
    assert_eq!(user.lanes(), ["p1=p2", "p2>p3"]);
    user.expect(&["Warning mark on p3", "Scale bar of 1 m"]);

    user.key(Key::Escape);
    user.drag(user.centre("Start of the selection"), user.centre("Place p1"));
    user.click("Reverse the direction");
    assert_eq!(user.lanes(), ["p1=p2", "p3>p1"]);
    user.double_click(user.centre("Place p1"));
    user.enter("gate");
    assert_eq!(user.lanes(), ["gate=p2", "p3>gate"]);
    user.key(Key::Delete);
    assert!(user.lanes().is_empty());
    user.command(Key::Z);
    assert_eq!(user.lanes(), ["gate=p2", "p3>gate"]);
    (0..7).for_each(|_| user.command(Key::Z));
    assert!(user.project().floor.is_none() && !user.sees("Floor tab"));
}

#[test]
fn a_group_is_moved_edited_and_copied_in_one_step_each() {
    let mut user = User::with_new_floor();
    user.paint_aisle();
    let painted = user.floor().clone();
    user.drag(user.spot(-2.5, -0.5), user.spot(2.5, 0.5));
    user.enter_in("Rounds", "3");
    user.choose("Direction", "One-way");
    assert!(user.floor().lanes.iter().all(|lane| lane.rounds.0 == 3 && !lane.two_way));
    user.drag(user.centre("Place p3"), user.spot(1.1, 0.9));
    assert_eq!((user.floor().places[0].at, user.floor().places[4].at), (Point(-1.0, 1.0), Point(3.0, 1.0)));
    user.enter_in("Y", "-1.25");
    user.key(Key::ArrowLeft);
    assert_eq!(user.floor().places[4].at, Point(2.0, -1.25));
    let clip = user.cut();
    assert!(user.floor().places.is_empty());
    user.paste(&clip);
    user.command(Key::D);
    assert_eq!((user.floor().places.len(), user.floor().lanes.len()), (10, 8));
    (0..8).for_each(|_| user.command(Key::Z));
    assert_eq!(*user.floor(), painted);
}

#[test]
fn moving_a_place_leaves_verdicts_current_and_changes_one_line() {
    let (_folder, path) = file("corridor.ron", corridor());
    let mut user = User::with_file(&path);
    user.click("Check");
    let bay = user.centre("Place bay");
    user.drag(bay, bay - vec2(0.0, 30.0));
    assert!(user.sees("no_collision: fails") && !user.sees("out of date"), "{:#?}", user.texts());
    user.command(Key::S);
    let saved = std::fs::read_to_string(&path).unwrap();
    assert_eq!(saved.lines().zip(corridor().lines()).filter(|(new, old)| new != old).count(), 1);
    user.enter_in("Capacity", "2");
    user.expect(&["out of date"]);
}

#[test]
fn a_vehicle_glides_between_places_and_a_gridlock_shows_who_waits() {
    let text = r#"(version: 1, floor: (
        places: [(name: "a", at: (0, 0)), (name: "b", at: (1, 0)), (name: "c", at: (2, 0))],
        lanes: [(from: "a", to: "b", two_way: true), (from: "b", to: "c", two_way: true)],
        stations: [(name: "A", places: ["a"]), (name: "C", places: ["c"])],
        fleets: [(name: "Cart", vehicles: [(start: "a", cycle: ["C", "A"]), (start: "c", cycle: ["A", "C"])])],
        rules: [(vehicles: "Cart", from: "c", to: "b", guard: "false")],
    ))"#;
    let (_folder, path) = file("line.ron", text);
    let mut user = User::with_file(&path);
    let (start, end) = (user.centre("Place a").x, user.centre("Place b").x);
    user.click("Play");
    let mut glided = false;
    while user.centre("Cart[1] at").x < end - 0.5 {
        glided |= user.centre("Cart[1] at").x > start + 10.0;
        user.harness.step();
    }
    assert!(glided);
    user.wait(1);
    user.expect(&["Cart[1] waits for Cart[2]"]);
}

#[test]
fn a_delivery_time_and_a_heat_map_need_no_formula() {
    let mut user = User::with_corridor();
    user.click("Vehicle[2] at");
    user.key(Key::Delete);
    user.choose("Leg", "Dock → Lathe");
    user.click("Ask for the best and worst time");
    // Four lanes of one round each, with nobody in the way.
    user.expect(&["delivery1: value", "4 rounds"]);
    user.command(Key::Z);
    user.command(Key::Z);
    user.enter_in("Length", "400");
    user.click("Map the waiting");
    user.expect(&["Heat map legend", "deliveries per 100 rounds", "The run had to begin again"]);
    user.expect_rest();
    user.click("Place middle");
    user.enter_in("Capacity", "2");
    assert!(!user.sees("Heat map legend"));
}

#[test]
fn a_station_is_bound_to_an_agent_and_a_vehicle_gets_another_start_and_cycle() {
    let mut user = User::with_corridor();
    user.click("New template");
    user.click("Floor tab");
    user.click("Station Lathe");
    user.choose("Bound to", "Agent1");
    user.enter_in("Name", "Mill");
    user.drag(user.centre("Vehicle[1] at"), user.centre("Place bay"));
    user.choose("Routing", "Free");
    user.click("Remove stop 2");
    user.choose("Add a stop", "Dock");
    user.click("Move stop 2 up");
    let (floor, formula) = (user.floor(), &user.project().properties[0].formula);
    let vehicle = &floor.fleets[0].vehicles[0];
    assert_eq!(
        (&*floor.stations[1].agent, &*vehicle.start, vehicle.cycle.join(" ")),
        ("Agent1", "bay", "Dock Mill".into())
    );
    assert!(vehicle.routing.is_some() && formula.contains("Mill"));
    user.expect(&["No errors"]);
}

#[test]
fn stray_places_are_marked_before_any_check() {
    let text = r#"(version: 1, floor: (
        places: [(name: "a", at: (0, 0)), (name: "b", at: (2, 0)), (name: "twin", at: (0, 0)),
            (name: "source", at: (0, 2)), (name: "sink", at: (4, 0)), (name: "island", at: (4, 2))],
        lanes: [(from: "a", to: "b", two_way: true), (from: "twin", to: "b", two_way: true),
            (from: "source", to: "a"), (from: "b", to: "sink")],
    ))"#;
    let user = User::with_text("stray.ron", text);
    let marked =
        Vec::from_iter(user.texts().iter().filter_map(|it| Some(it.strip_prefix("Warning mark on ")?.to_owned())));
    assert_eq!(marked, ["twin", "source", "sink", "island"]);
    user.expect(&["Lane a ↔ b", "Lane source → a"]);
}

/// Two carts face the place between them, which the second can enter only against its lane.
#[test]
fn a_lanes_direction_and_a_places_capacity_bind_the_simulator_and_the_checker() {
    let text = r#"(version: 1, floor: (
        places: [(name: "a", at: (0, 0)), (name: "b", at: (1, 0)), (name: "c", at: (2, 0))],
        lanes: [(from: "a", to: "b"), (from: "b", to: "c")],
        fleets: [(name: "Cart", routing: Free, vehicles: [(start: "a"), (start: "c")])],
    ))"#;
    let mut user = User::with_text("line.ron", text).without_rechecks();
    for _ in 0..8 {
        user.key(Key::F10);
        user.expect(&["Cart[2] at c"]);
        assert!(!user.sees("Cart[1] at c"));
    }
    user.click("Check");
    user.expect(&["no_collision: holds"]);
    user.click("Lane b → c");
    user.click("Reverse the direction");
    user.click("Check");
    user.expect(&["no_collision: fails"]);
    user.click("Place b");
    user.enter_in("Capacity", "2");
    user.click("Check");
    user.expect(&["no_collision: holds"]);
    user.click("Restart");
    (0..12).for_each(|_| user.key(Key::F10));
    user.expect(&["Cart[1] at b", "Cart[2] at b"]);
    assert!(!user.sees("Collision"));
}

/// The drag holds the place by its position in the list, where its neighbour would move up.
#[test]
fn delete_in_mid_drag_overwrites_no_other_place() {
    let mut user = User::with_new_floor();
    user.paint_aisle();
    user.hold_and_move(user.centre("Place p2"), user.spot(-1.0, 1.0));
    user.harness.key_press(Key::Delete);
    user.harness.hover_at(user.spot(-1.0, 2.0));
    user.wait(1);
    assert!(user.floor().places.iter().any(|place| place.name == "p3"));
}
