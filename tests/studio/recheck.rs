//! What is checked without being asked.

use egui::{Key, Modifiers, vec2};

use crate::user::User;

fn guard_collect(user: &mut User, guard: &str) {
    user.click("Arrow collect from trying");
    user.fill("Guard", guard);
}

#[test]
fn an_edit_to_the_meaning_brings_verdicts_but_opening_and_moving_do_not() {
    let mut user = User::with_distributor();
    user.drag_state("trying", vec2(10.0, 30.0));
    user.wait(3);
    user.expect(&["exclusive: not checked"]);
    guard_collect(&mut user, "go");
    user.wait_for("exclusive: holds");
    user.command(Key::Z);
    user.wait_until(|user| user.sees("exclusive: fails") && !user.sees("out of date"));
}

#[test]
fn it_can_be_switched_off_for_good() {
    let home = tempfile::tempdir().unwrap();
    let mut user = User::with_home(home.path());
    user.click("Sample Distributor");
    drop(user.without_rechecks());
    let mut user = User::with_home(home.path());
    user.click("Sample Distributor");
    guard_collect(&mut user, "go");
    user.wait(3);
    user.expect(&["exclusive: not checked"]);
    user.click("Recheck after edits");
    user.wait_for("exclusive: holds");
}

#[test]
fn a_newer_edit_replaces_a_slow_check_which_blocks_no_command() {
    let mut user = User::with_distributor();
    user.set_receivers("60");
    user.wait_for("served: checking…");
    assert_eq!(user.obstacle("Check"), None);
    user.set_receivers("3");
    user.wait_for("1112 reachable states");
}

#[test]
fn settings_in_force_are_checked_again_on_the_edited_model() {
    let mut user = User::with_distributor();
    user.tick(&["Receiver.collect", "Receiver.stay"]);
    user.click("Synthesize");
    user.set_receivers("3");
    // With three receivers, no settings meet all the properties.
    user.wait_for("These settings do not meet");
    user.expect(&["Verdicts with settings  ·"]);
}

#[test]
fn dead_parts_become_warnings_until_they_are_alive_again() {
    let mut user = User::with_distributor();
    guard_collect(&mut user, "go and req and not go");
    user.press(Modifiers::NONE, Key::Enter);
    user.click("Problems tab");
    user.wait_for("Warning in Receiver › collecting");
    user.command(Key::Z);
    assert!(!user.sees("Warning in"));
}

#[test]
fn undo_brings_back_the_verdicts_with_settings_that_a_recheck_displaced() {
    let mut user = User::with_distributor();
    user.tick(&["Receiver.collect", "Receiver.stay"]);
    user.click("Synthesize");
    user.set_receivers("3");
    user.wait_for("These settings do not meet");
    let mut user = user.without_rechecks();
    user.command(Key::Z);
    user.expect(&["Verdicts with settings", "served: holds"]);
    assert!(!user.sees("out of date"));
}
