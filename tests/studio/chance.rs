//! The pane for probabilities.

use egui_kittest::kittest::NodeT;

use crate::user::User;

fn studying_delivery() -> User {
    let mut user = User::with_text("jamming.ron", include_str!("../../sample-projects/jamming.ron"));
    user.click("Check");
    user.expect(&["Probability [0.6093249917, "]);
    user.click("Strategy and plot for delivery");
    user
}

#[test]
fn the_value_stands_beside_an_estimate_and_a_plot_between_its_bounds() {
    let mut user = studying_delivery();
    user.expect(&[
        "in 10000 runs",
        "95% confidence",
        "Plot of N=1: [0.916556677",
        "N=6: [0.110869977",
        "for every N from 1 on",
    ]);
    user.click("Sample more");
    user.expect(&["in 20000 runs"]);
    user.expect_rest();
}

#[test]
fn a_plot_of_an_earlier_model_is_marked_and_cannot_be_extended() {
    let mut user = studying_delivery().without_rechecks();
    user.click("Inspector tab");
    user.set_receivers("4");
    user.click("Chance tab");
    user.expect(&["Out of date: the model has changed."]);
    assert!(user.widget("Plot up to").accesskit_node().is_disabled());
}

/// Only a fifth node can hit, so no crowd of alike nodes can stand in for all sizes.
#[test]
fn a_reduction_that_would_be_unsound_is_refused_and_each_size_is_still_plotted() {
    let text = r#"(version: 1, constants: [(name: "N", value: 2)],
        environment: (variables: [(name: "hit", domain: "bool")],
            reactions: [(on: "any Node.jam", condition: "exists i in Node: does(Node[i].jam) and i > 4", effects: "hit := true")]),
        templates: [(name: "Node", count: "N", may_wait: true, states: [(name: "on", initial: true)],
            transitions: [(from: "on", action: "jam", outcomes: [(to: "on")])])],
        properties: [(name: "spared", formula: "<Node[1]> P>=1 [G<=2 !hit]")])"#;
    let mut user = User::with_text("fifth.ron", text);
    user.click("Check");
    user.click("Strategy and plot for spared");
    user.expect(&["spared: holds", "no bounds for any N", "identity of an agent", "N=4: 1; N=5: 0"]);
}

#[test]
fn the_strategy_shows_on_the_arrows_and_plays_in_the_simulator() {
    let mut user = studying_delivery();
    user.expect(&["25%\u{a0}Node[1].try(0)", "25%\u{a0}Node[1].try(3)", "Weight for Node[1]: 100%"]);
    user.click("Play in the simulator");
    user.expect(&["Best strategy for “delivery”", "Probability from here: 0.6093"]);
    (0..15).for_each(|_| user.click("Step"));
    user.expect(&["on this run."]);
}

#[test]
fn a_strategy_against_a_crowd_promises_only_a_bound_from_here() {
    let mut project = cellwright_engine::project::read(include_str!("../../sample-projects/jamming.ron")).unwrap();
    project.constants.iter_mut().filter(|constant| constant.name == "N").for_each(|constant| constant.value = 6);
    let mut user = User::with_text("jamming.ron", &cellwright_engine::project::write(&project, None));
    user.click("Check");
    user.click("Strategy and plot for delivery");
    user.expect(&["with at least 11% from here on"]);
    user.click("Play in the simulator");
    user.expect(&["Probability from here: at least 0.1108"]);
}

/// The bold bet is the better one, until the configuration forbids it.
const BETS: &str = r#"(version: 1,
    templates: [(name: "Gambler",
        states: [(name: "ready", initial: true), (name: "won", final: true), (name: "lost", final: true)],
        transitions: [
            (from: "ready", action: "safe", outcomes: [(to: "won", probability: "1/2"), (to: "lost", probability: "1/2")]),
            (from: "ready", action: "bold", outcomes: [(to: "won", probability: "3/4"), (to: "lost", probability: "1/4")])])],
    properties: [(name: "luck", formula: "Pmax=? [F Gambler.won]")],
    configurations: [(name: "careful", settings: [(agent: "Gambler", action: "bold", guard: "false")])])"#;

#[test]
fn a_study_is_out_of_date_under_other_settings_or_another_environment() {
    let mut user = User::with_text("bets.ron", BETS).without_rechecks();
    user.click("Check");
    user.click("Strategy and plot for luck");
    user.expect(&["100%\u{a0}Gambler.bold", "Weight for Gambler"]);
    user.expect_rest();
    user.click("Settings tab");
    user.click("Load careful");
    user.expect(&["Out of date: the settings have changed."]);
    assert!(!user.sees("Weight for Gambler") && !user.sees("100%\u{a0}Gambler.bold"));
    user.click("Compute again");
    user.expect(&["with settings", "100%\u{a0}Gambler.safe", "with 50% from here on"]);
    user.click("Properties tab");
    user.click("Open environment");
    user.expect(&["Out of date: this is for a closed environment."]);
    assert!(user.obstacle("Compute again").is_some());
}

/// A hundred tails in a row are less likely than the gap between 1 and the float below it.
#[test]
fn the_bounds_zero_and_one_are_decided_without_rounding() {
    let text = r#"(version: 1,
        templates: [(name: "Coin", states: [(name: "tails", initial: true), (name: "heads", final: true)], transitions: [
            (from: "tails", action: "toss", outcomes: [(to: "heads", probability: "1/2"), (to: "tails", probability: "1/2")])])],
        properties: [
            (name: "sure", formula: "P>=1 [F Coin.heads]"),
            (name: "nearly", formula: "P>=1 [F<=100 Coin.heads]"),
            (name: "possible", formula: "P>0 [!F<=100 Coin.heads]")])"#;
    let mut user = User::with_text("coin.ron", text);
    user.click("Check");
    user.expect(&["sure: holds", "nearly: fails", "possible: holds"]);
}

#[test]
fn a_bad_sum_leads_to_its_transition_and_to_a_run_that_meets_it() {
    let text = r#"(version: 1,
        templates: [(name: "Tool", variables: [(name: "wear", domain: "0..2")],
            states: [(name: "sharp", initial: true), (name: "blunt", final: true)],
            transitions: [(from: "sharp", action: "cut", guard: "wear < 2", outcomes: [
                (to: "sharp", probability: "if wear == 0 then 0.9 else 0.8", effects: "wear += 1"),
                (to: "blunt", probability: "0.1")])])],
        properties: [(name: "dulls", formula: "Pmax=? [F Tool.blunt]")])"#;
    let mut user = User::with_text("tool.ron", text).without_rechecks();
    user.click("Check");
    user.expect(&["dulls: error", "Model fault in", "the probabilities of the outcomes that apply"]);
    user.click("Play the run that leads to it");
    user.wait(3);
    user.expect(&["Step 1 of 1"]);
    assert_eq!(user.widget("Guard").value().as_deref(), Some("wear < 2"));
    user.enter_in("Guard", "wear < 1");
    assert!(!user.sees("Model fault in"), "a fault of the earlier model is not on show");
    user.command(egui::Key::Z);
    user.expect(&["Model fault in"]);
}
