//! Messages, named texts, sub-networks, costs and probabilities, made through the tree and the inspector.

use cellwright_engine::project::Outcome;
use egui::Key;

use crate::user::{User, file};

const PAIR: &str = r#"(version: 1, allow_deadlocks: true, templates: [
    (name: "Boss", states: [(name: "idle", initial: true, at: (0, 0)), (name: "done", at: (300, 0))],
     transitions: [(from: "idle", action: "order", outcomes: [(to: "done")])]),
    (name: "Hand", states: [(name: "waiting", initial: true, at: (0, 0)), (name: "working", at: (300, 0))],
     transitions: [(from: "waiting", action: "begin", outcomes: [(to: "working")])]),
], properties: [(name: "obeys", formula: "AG(Hand.working -> Boss.done) and AF Hand.working and AX Hand.waiting")])"#;

#[test]
fn a_message_is_declared_sent_and_received() {
    let (_folder, path) = file("pair.ron", PAIR);
    let mut user = User::with_file(&path);
    user.click("Check");
    user.expect(&["obeys: fails"]);
    user.click("Add to Messages");
    user.click("Arrow order from idle");
    user.fill("Effects", "send message1 to Hand");
    user.expect(&["Hand is a stranger to Boss"]);
    user.click("Template Boss in the tree");
    user.click("Hand");
    user.click("Arrow begin from waiting");
    user.fill("Guard", "receive message1");
    user.click("Check");
    user.expect(&["No errors", "obeys: holds"]);
    user.click("System tab");
    user.expect(&["Boss: sends message1", "Hand: receives message1"]);
}

#[test]
fn a_state_opens_the_network_that_it_runs() {
    let (_folder, path) = file("pair.ron", PAIR);
    let mut user = User::with_file(&path);
    user.click("Add to Sub-networks");
    user.enter("Prepare");
    user.click("Boss tab");
    user.click("State idle");
    user.choose("Runs", "Prepare");
    user.expect(&["No errors", "State idle : Prepare"]);
    assert!(!user.sees("State start"));
    user.double_click(user.centre("State idle"));
    user.expect(&["State start", "Arrow finish from start"]);
}

#[test]
fn costs_and_probabilities_are_typed_at_the_arrow_and_can_be_undone() {
    let (_folder, path) = file("pair.ron", PAIR);
    let mut user = User::with_file(&path);
    let before = user.project().clone();
    user.click("Add to Resources");
    user.enter("energy");
    user.click("Arrow order from idle");
    user.fill("Cost", "enrgy: 3");
    user.expect(&["There is no resource \"enrgy\""]);
    user.fill("Cost", "energy: 3");
    user.click("Add an outcome");
    user.fill("Probability", "0.9");
    user.expect(&["Only some of the outcomes that apply have a probability"]);
    let arrow = &user.template().transitions[0];
    assert_eq!(arrow.cost, "energy: 3");
    assert!(matches!(&arrow.outcomes[..], [Outcome { probability, .. }, _] if probability == "0.9"));
    while user.obstacle("Undo").is_none() {
        user.command(Key::Z);
    }
    assert_eq!(*user.project(), before);
}
