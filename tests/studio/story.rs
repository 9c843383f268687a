//! A first session from beginning to end.

use egui::{Key, vec2};

use crate::user::{User, file};

#[test]
fn draw_step_check_configure_save_and_open_ispl() {
    let mut user = User::with_distributor();
    user.expect(&[
        "State empty",
        "State full",
        "State waiting",
        "State trying",
        "State collecting",
        "Arrow grant from empty",
    ]);
    step_by_hand(&mut user);
    check_and_watch(&mut user);
    synthesize(&mut user);
    edit_save_and_reopen(&mut user);
    check_ispl(&mut user);
}

fn step_by_hand(user: &mut User) {
    user.choose("Action of Receiver[1]", "ask");
    user.choose("Action of Receiver[2]", "rest");
    user.click("Step");
    user.expect(&["Receiver[1] is in trying", "Receiver[2] is in waiting", "Arrow ask from waiting, just taken"]);
    user.expect(&["Distributor.req[1]: false → true", "Arrow grant from empty, enabled"]);
    user.click("Step");
    user.expect(&["Distributor is in full", "Step 2 of 2"]);
    user.click("Back");
    user.expect(&["Distributor is in empty", "Step 1 of 2"]);
    user.click("Forward");
    user.expect(&["Distributor is in full"]);
}

fn check_and_watch(user: &mut User) {
    user.expect(&["served: not checked"]);
    user.click("Check");
    user.expect(&["served: fails", "leaves: fails", "exclusive: fails", "knows_alone: fails", "servable: holds"]);
    user.expect(&["106 reachable states", "no deadlock: holds"]);
    user.click("exclusive: fails");
    user.expect(&["Step 0 of 2", "Receiver[1] is in waiting"]);
    user.wait(3);
    user.expect(&[
        "Receiver[1] is in collecting",
        "Receiver[2] is in collecting",
        "Arrow collect from trying, just taken",
    ]);
}

fn synthesize(user: &mut User) {
    user.tick(&["Receiver.collect", "Receiver.stay"]);
    user.expect(&["Arrow collect from trying, configurable", "Arrow stay from collecting, configurable"]);
    assert!(!user.sees("out of date"));
    user.click("Synthesize");
    user.expect(&["served: holds", "leaves: holds", "exclusive: holds", "knows_alone: holds", "servable: holds"]);
    user.expect(&[
        "Verdicts with settings",
        "Arrow collect from trying, only when",
        "Arrow stay from trying, only when",
    ]);
}

fn edit_save_and_reopen(user: &mut User) {
    user.click("Receiver tab");
    user.double_click(user.rect("State collecting").center() + vec2(260.0, 0.0));
    user.type_text("resting");
    user.connect("collecting", "resting");
    user.type_text("retire");
    user.fill("Guard", "go");
    let drawn = user.project().clone();
    let transition = user.template().transitions.last().unwrap();
    assert_eq!(
        [&transition.from, &transition.action, &transition.guard, &transition.outcomes[0].to],
        ["collecting", "retire", "go", "resting"]
    );
    user.fill("Effects", "oops");
    user.command(Key::Z);
    assert_eq!(*user.project(), drawn);

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.ron");
    user.save_as(&path);
    user.command(Key::W);
    user.expect(&["Keep the config-settings?"]);
    user.click("Discard");
    user.open(&path);
    assert_eq!(*user.project(), drawn);
    user.expect(&["State resting", "Arrow retire from collecting"]);
    assert!(std::fs::read_to_string(path).unwrap().contains("// A grant in the same round"));
}

fn check_ispl(user: &mut User) {
    let (_folder, path) = file("crossing.ispl", include_str!("crossing.ispl"));
    user.open(&path);
    user.expect(&["State outside", "State across", "Arrow enter from outside", "ISPL text"]);
    user.click("Check");
    let [crash, entry] = [0, 1].map(|index| user.project().properties[index].name.clone());
    // The lamp and both carts move freely, and any of the 8 combinations comes within three rounds.
    user.expect(&["8 reachable states", &format!("{entry}: holds")]);
    user.click(&format!("{crash}: fails"));
    user.wait(2);
    user.expect(&["North is in inside", "West is in across", "Arrow cross from away, just taken"]);

    user.tick(&["North.enter", "West.cross"]);
    user.click("Synthesize");
    user.expect(&[&format!("{crash}: holds"), &format!("{entry}: holds")]);
}
