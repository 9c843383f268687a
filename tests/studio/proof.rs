//! Proofs for any number of agents.

use egui::{Key, Modifiers};

use crate::user::{User, file};

const PERMITS: &str = r#"(
    version: 1, timing: Interleaved, constants: [(name: "N", value: 2)],
    environment: (variables: [(name: "free", domain: "0..2", initial: "2", shown_to: All)]),
    templates: [(name: "Robot", count: "N", states: [(name: "out", initial: true), (name: "inside")], transitions: [
        (from: "out", action: "enter", guard: "free > 0", outcomes: [(to: "inside", effects: "free -= 1")]),
        (from: "inside", action: "leave", outcomes: [(to: "out", effects: "free += 1")]),
    ])],
    properties: [(name: "used", formula: "AG(free < 2 -> exists i in Robot: Robot[i].inside)")],
)"#;

fn proving(sample: &str) -> User {
    let mut user = User::at_start();
    user.click(sample);
    user.press(Modifiers::NONE, Key::F7);
    user
}

#[test]
fn the_lock_is_proved_with_its_cases_on_the_arrows_and_a_certificate() {
    let mut user = proving("Sample Lock");
    user.expect(&["exclusive: proved", "Case base: holds", "Case Robot.take: holds", "Holds on take", "Holds on idle"]);
    user.expect(&["Robot[i].working -> owner == i"]);
    user.expect(&["exclusive: not checked", "Proved for any N, as drawn"]);
    let folder = tempfile::tempdir().unwrap();
    user.click("Certificate…");
    user.answer_with_path(&folder.path().join("lock.smt2"));
    user.click("OK");
    assert!(std::fs::read_to_string(folder.path().join("lock.smt2")).unwrap().contains("(check-sat)"));

    user.click("Keep lemma 1 in the project");
    assert_eq!(user.project().lemmas[0].text, "forall i in Robot: Robot[i].working -> owner == i");
    user.expect(&["exclusive: proved, out of date"]);
    assert!(!user.sees("Holds on take") && !user.sees("Proved for any N"));
    user.expect_rest();
}

#[test]
fn an_edit_to_the_model_takes_the_proof_off_the_drawing() {
    let mut user = proving("Sample Airline");
    user.expect(&["no_double_booking: proved", "not_oversold: proved", "Holds on book"]);
    user.click("Inspector tab");
    user.set_receivers("4");
    user.click("Proof tab");
    user.expect(&["Out of date: the model has changed."]);
    assert!(!user.sees("Holds on book"));
}

#[test]
fn the_crowd_fails_with_seven_and_the_run_plays() {
    let mut user = proving("Sample Crowd");
    user.expect(&["safe: fails at N=7"]);
    user.wait(4);
    user.expect(&["Visitor[1] is in aboard"]);
}

#[test]
fn a_breaking_step_is_drawn_and_a_lemma_mends_the_proof() {
    let (_folder, path) = file("permits.ron", PERMITS);
    let mut user = User::with_file(&path);
    user.click("Proof tab");
    user.click("Prove for any N");
    user.expect(&["used: unknown", "Breaks on leave", "Holds on enter", "may be unreachable"]);
    user.click("Case Robot.leave: breaks");
    user.expect(&["Drawing of state 1", "Drawing of state 2", "Robot[1] is in inside", "Robot[1] is in out"]);

    user.fill("New lemma", "free == 2");
    user.click("Add it and try again");
    user.expect(&["lemma1: fails at N=1", "used: unknown"]);
    user.fill("Text of lemma1", "free + count(i in Robot: Robot[i].inside) == 2");
    user.click("Try again");
    user.expect(&["lemma1: proved", "used: proved"]);
    user.command(Key::S);
    assert!(std::fs::read_to_string(path).unwrap().contains("free + count(i in Robot"));
}

#[test]
fn synthesised_settings_are_proved_with_one_click() {
    let mut user = proving("Sample Distributor");
    user.expect(&["exclusive: fails at N=2"]);
    user.tick(&["Receiver.collect", "Receiver.stay"]);
    user.press(Modifiers::NONE, Key::F6);
    user.click("Settings tab");
    user.click("Prove these settings for any size");
    user.expect(&["For any N, with settings", "exclusive: proved", "served: no invariant"]);
}

#[test]
fn what_is_no_invariant_is_offered_a_sweep() {
    let mut user = User::at_start();
    user.click("Sample Lock");
    user.click("available is on");
    user.press(Modifiers::NONE, Key::F7);
    user.click("available: no invariant");
    user.expect(&["not an invariant"]);
    user.click("Check it for N = 1 to 6");
    assert!(user.sees("Sweep tab") && !user.sees("available: no invariant"), "{:#?}", user.texts());
}
