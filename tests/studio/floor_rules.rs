//! Traffic rules on the floor, in the Settings tab and on the clipboard.

use egui::Key;

use crate::floor::corridor;
use crate::user::User;

#[test]
fn blind_vehicles_get_rules_once_the_suggested_range_is_applied() {
    let mut user = User::with_corridor();
    user.click("all_delivered is on");
    user.click("Fleet Vehicle in the tree");
    user.enter_in("Senses", "0");
    user.click("Synthesize");
    user.expect(&["Impossible: no settings for Vehicle.move", "all_delivered: off"]);
    user.click("Suggest a change");
    user.click("Give Vehicle a sensing range of 1");
    assert_eq!(user.floor().fleets[0].range.0, 1);
    user.expect(&["no_collision: holds", "no_gridlock: holds", "Sensed: west"]);
}

#[test]
fn no_sign_covers_the_name_of_a_place() {
    let mut user = User::with_text("corridor.ron", corridor());
    user.click("Synthesize");
    let (canvas, signs) = (user.rect("Canvas"), [1, 2, 3, 4].map(|number| user.rect(&format!("Sign {number}"))));
    for place in &user.floor().places {
        let written = user.harness.output().shapes.iter().find_map(|clipped| match &clipped.shape {
            egui::Shape::Text(text) if text.galley.text() == place.name && canvas.contains(text.pos) => {
                Some(text.visual_bounding_rect())
            }
            _ => None,
        });
        let name = written.expect("each place shows its name");
        assert!(signs.iter().all(|sign| name.distance_to_pos(sign.center()) > sign.width() / 2.0), "{}", place.name);
    }
}

#[test]
fn a_sign_at_a_fork_stands_clear_of_the_other_lane() {
    let mut user = User::with_corridor();
    user.click("Synthesize");
    user.expect(&["Rule 2: At east, never drive to middle", "Rule 4: At west, never drive to bay"]);
    for (sign, other) in [("Sign 2", ["east", "bay"]), ("Sign 4", ["west", "middle"])] {
        let (sign, [from, to]) = (user.rect(sign), other.map(|place| user.centre(&format!("Place {place}"))));
        let nearest = (0..=100).map(|step| from.lerp(to, step as f32 / 100.0).distance(sign.center()));
        assert!(nearest.fold(f32::INFINITY, f32::min) > sign.width());
    }
}

#[test]
fn the_settings_tab_lists_each_rule_once_below_its_commands() {
    let mut user = User::with_corridor();
    user.click("Synthesize");
    user.click("Place bay");
    user.click("Settings tab");
    let (number, field) = (user.rect("Rule 2: "), user.rect("Setting of Vehicle.move(east, middle)"));
    assert!(field.y_range().contains(number.center().y) && !user.sees("TRAFFIC RULES"));
    assert!(user.rect("Apply to guards").bottom() < user.rect("Rule 1: ").top());
}

#[test]
fn rules_at_stops_and_a_kept_configuration_survive_the_clipboard() {
    let text = r#"(version: 1,
        configurations: [(name: "k", settings: [(agent: "V[1]", action: "move(b_a_1, a)", guard: "free(b)")])],
        floor: (
            places: [(name: "a", at: (0, 0)), (name: "b", at: (4, 0))],
            lanes: [(from: "a", to: "b", two_way: true, rounds: 2)],
            fleets: [(name: "V", routing: Free, vehicles: [(start: "a")])],
            rules: [(vehicles: "V", from: "a_b_1", to: "b", guard: "free(a)")],
        ),
    )"#;
    let mut user = User::with_text("slow.ron", text);
    let before = user.project().clone();
    user.command(Key::A);
    let clip = user.cut();
    assert!(user.floor().rules.is_empty() && user.project().configurations[0].settings.is_empty());
    user.paste(&clip);
    assert_eq!((user.floor().rules.len(), &user.floor().rules), (1, &before.floor.unwrap().rules));
    assert_eq!(user.project().configurations, before.configurations);
}
