//! The tour and the help.

use egui::{Key, Modifiers};

use crate::user::User;

type Act = fn(&mut User);

#[test]
fn the_tour_notices_each_thing_that_it_asks_for() {
    let stops: [(&str, Act); 8] = [
        ("Step the system", |user| user.click("Step")),
        ("Go back", |user| user.click("Back")),
        ("Check every run", |user| user.click("Check")),
        ("Watch what goes wrong", |user| user.click("exclusive: fails")),
        ("Repair it by hand", |user| {
            user.click("Arrow collect from trying");
            user.fill("Guard", "go");
            user.click("Check");
        }),
        ("Take it back", |user| user.click("Undo")),
        ("Say what may be restricted", |user| user.tick(&["Receiver.collect", "Receiver.stay"])),
        ("Synthesise the settings", |user| user.click("Synthesize")),
    ];
    let mut user = User::at_start();
    user.click("Help");
    user.click("Take the tour");
    for (title, act) in stops {
        user.expect(&[title]);
        act(&mut user);
        user.click("Next");
    }
    user.click("Finish the tour");
    assert!(!user.sees("Draw your own"));
}

#[test]
fn the_tour_ends_with_its_sample() {
    let mut user = User::at_start();
    user.click("Help");
    user.click("Take the tour");
    user.expect(&["Step the system", "Skip"]);
    user.command(Key::N);
    assert!(!user.sees("Step the system"));
}

#[test]
fn the_help_finds_an_operator_by_its_meaning() {
    let mut user = User::with_distributor();
    user.press(Modifiers::NONE, Key::F1);
    user.expect(&["not p"]);
    user.fill("Search the operators", "pooled what");
    user.expect(&["DK(g, p)"]);
    assert!(!user.sees("GCK(g, p)"));
    user.press(Modifiers::NONE, Key::F1);
    assert!(!user.sees("DK(g, p)"));
}
