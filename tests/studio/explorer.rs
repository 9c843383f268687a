//! The state-space explorer.

use egui::{Key, Modifiers};

use crate::user::User;

fn exploring(receivers: &str) -> User {
    let mut user = User::with_distributor().without_rechecks();
    user.set_receivers(receivers);
    user.click("Explorer tab");
    user
}

fn colour_by(user: &mut User, formula: &str) {
    user.fill("Formula to colour by", formula);
    user.press(Modifiers::NONE, Key::Enter);
}

/// In the first round, each of two receivers may ask or rest.
#[test]
fn states_are_expanded_coloured_and_grouped() {
    let mut user = exploring("2");
    user.expect(&["1 state shown", "Explored state 0: empty 2×waiting (initial)"]);
    let first = user.centre("Explored state 0");
    user.double_click(first);
    user.expect(&["4 states shown", "4 SUCCESSORS", "To state 3: Receiver[1]: ask  ·  Receiver[2]: ask"]);
    colour_by(&mut user, "EX Receiver[1].collecting");
    user.expect(&["Explored state 1, holds", "Explored state 2, fails", "holds in 2", "fails in 2"]);
    colour_by(&mut user, "K(Receiver[1], Receiver[2].trying)");
    user.expect(&["fails in 4"]);
    colour_by(&mut user, "Receiver[1].tyring");
    user.expect(&["No colours: "]);
    user.choose("Group by view", "As Receiver[1] sees");
    assert_eq!(user.texts().iter().filter(|text| text.starts_with("View ") && text.ends_with(": 2 states")).count(), 2);
    user.expect_rest();
}

#[test]
fn a_state_goes_to_the_simulator_and_another_comes_back() {
    let mut user = exploring("2");
    user.click("Expand");
    user.click("Explored state 3");
    user.expect(&["Receiver[2].state here: waiting → trying"]);
    user.click("Take over");
    user.expect(&["Step 1 of 1", "Step 1: Receiver[1]: ask  ·  Receiver[2]: ask"]);
    user.click("Step");
    user.click("Explorer tab");
    user.click("Simulator's state");
    user.expect(&["5 states shown", "Explored state 4: full", "State 4"]);
}

#[test]
fn a_huge_system_shows_only_the_pages_that_were_asked_for() {
    let mut user = exploring("60");
    user.click("Expand");
    user.expect(&["8 states shown", "from 8 of over 10^18 joint actions"]);
    user.click("More successors");
    colour_by(&mut user, "Receiver[4].trying");
    user.expect(&["16 states shown", "holds in 8"]);
}

#[test]
fn an_edit_makes_an_exploration_stale_until_it_starts_again() {
    let mut user = exploring("2");
    user.click("Expand");
    user.set_receivers("3");
    user.expect(&["Out of date: the model has changed.", "4 states shown"]);
    user.click("Start again");
    user.click("Expand");
    user.expect(&["8 states shown"]);
}
