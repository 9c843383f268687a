//! Least budgets, playing against strategies, and sweeps.

use egui::Key;

use crate::user::{User, file};

const SHUTTLE: &str = include_str!("../../sample-projects/shuttle.ron");
const PATROL: &str = include_str!("../../sample-projects/patrol.ron");
const LEACH: &str = include_str!("../../sample-projects/leach.ron");

/// The goalkeeper can catch the ball only by knowing the side on which it is.
const PENALTY: &str = r#"(version: 1, allow_deadlocks: true,
    environment: (variables: [(name: "left", domain: "bool", initial: "any", shown_to: Nobody)]),
    templates: [(name: "Keeper",
        states: [(name: "ready", initial: true, at: (0, 0)), (name: "saved", at: (200, 0)), (name: "beaten", at: (0, 200))],
        transitions: [
            (from: "ready", action: "dive", outcomes: [(to: "saved", condition: "left"), (to: "beaten", condition: "!left")]),
            (from: "ready", action: "jump", outcomes: [(to: "saved", condition: "!left"), (to: "beaten", condition: "left")])])],
    properties: [(name: "saves", formula: "<Keeper> F Keeper.saved")])"#;

fn checked(text: &str) -> (tempfile::TempDir, User) {
    let (folder, path) = file("model.ron", text);
    let mut user = User::with_file(&path);
    user.click("Check");
    (folder, user)
}

#[test]
fn a_point_of_the_trade_off_plays_its_strategy_while_the_gauges_fall() {
    let (_folder, mut user) = checked(SHUTTLE);
    user.click("Least budgets of cheapest");
    user.expect(&["Budget energy 0, money 6", "Strategies see the whole state."]);
    user.click("Point energy 12, money 0");
    user.expect(&["Gauge of energy: 12", "The strategy does Shuttle.trip.", "in the strategy"]);
    user.click("Try Next round");
    user.expect(&["Gauge of energy: 9"]);
    (0..3).for_each(|_| user.click("Step"));
    user.expect(&["Gauge of energy: 0", "the goal is achieved"]);
    user.click("Back");
    user.expect(&["Gauge of energy: 3"]);
    user.expect_rest();
}

#[test]
fn the_user_plays_the_intruder_and_is_caught() {
    let (_folder, mut user) = checked(PATROL);
    user.click("Play the strategy of guarded");
    user.expect(&["Gauge of Robot[1].energy: 8 of 12"]);
    user.click("Try Intruder.break_in");
    user.expect(&["Intruder is in caught"]);
}

#[test]
fn a_failed_formula_answers_each_move_that_the_user_tries() {
    let (_folder, mut user) = checked(PATROL);
    user.click("Play the strategy of alone");
    user.click("Try Robot[1].leave, which is answered by");
    user.expect(&["Intruder is in inside", "what had to stay true is false"]);
    user.click("Constant BATTERY in the tree");
    user.click("Inspector tab");
    user.fill("Value", "5");
    user.click("Strategy tab");
    user.expect(&["Out of date: the model has changed."]);
}

#[test]
fn synthesis_tells_whether_own_views_suffice() {
    for (audience, answer) in [("Nobody", "views do not suffice"), ("All", "Keeper.dive: left")] {
        let (_folder, mut user) = checked(&PENALTY.replace("Nobody", audience));
        user.click("Own views for saves");
        user.expect(&[answer]);
    }
}

#[test]
fn in_the_sorter_own_views_suffice_only_together() {
    let (_folder, mut user) = checked(include_str!("../../sample-projects/sorter.ron"));
    user.click("Own views for alone");
    user.expect(&["views do not suffice"]);
    user.click("Own views for together");
    user.expect(&["own views suffice", "Diverter.reject: "]);
}

#[test]
fn settings_for_own_views_are_checked_and_simulated_with_one_click() {
    let (_folder, mut user) = checked(&PENALTY.replace("Nobody", "All"));
    user.click("Own views for saves");
    user.click("Use these settings");
    user.expect(&["Setting of Keeper.dive", "Setting of Keeper.jump"]);
    user.click("Step");
    user.click("Properties tab");
    user.expect(&["Verdicts with settings", "saves: holds", "Keeper is in saved"]);
}

#[test]
fn own_views_are_asked_about_the_goal_after_a_property_was_added() {
    let (_folder, user) = checked(PENALTY);
    let mut user = user.without_rechecks();
    user.click("Add a property");
    user.fill("Formula", "true");
    user.click("Own views for saves");
    user.expect(&["views do not suffice"]);
}

#[test]
fn a_sweep_fills_a_table_and_is_exported() {
    let (folder, mut user) = checked(LEACH);
    user.click("Sweep tab");
    user.click("Start the sweep");
    user.expect(&["ITERATIONS = 11: holds", "ITERATIONS = 12: fails"]);
    user.choose("Property to sweep", "needed");
    user.click("Start the sweep");
    user.expect(&["ITERATIONS = 12: 84"]);
    user.click("Export as CSV");
    user.answer_with_path(&folder.path().join("sweep.csv"));
    assert_eq!(std::fs::read_to_string(folder.path().join("sweep.csv")).unwrap().lines().count(), 9);
}

/// Alone in the corridor, a vehicle takes four lanes of one round each.
#[test]
fn a_sweep_lists_delivery_times() {
    let mut project = cellwright_engine::project::read(include_str!("../../sample-projects/corridor.ron")).unwrap();
    let fleet = &mut project.floor.as_mut().unwrap().fleets[0];
    fleet.count = "CARTS".to_owned();
    let own = r#"(version: 1, constants: [(name: "CARTS", value: 1)],
        properties: [(name: "time", formula: "delivery(Vehicle[1], Dock, Lathe) =?")])"#;
    let own = cellwright_engine::project::read(own).unwrap();
    (project.constants, project.properties) = (own.constants, own.properties);
    let mut user = User::with_text("corridor.ron", &cellwright_engine::project::write(&project, None));
    user.click("Sweep tab");
    user.enter_in("Last value", "1");
    user.click("Start the sweep");
    assert!(user.texts().iter().any(|text| text.starts_with("CARTS = 1: ") && text.contains("4 rounds")));
}

#[test]
fn one_click_makes_a_shared_stock_and_one_undo_takes_it_back() {
    let (_folder, mut user) = checked(PATROL);
    let before = user.project().clone();
    user.click("Resource energy in the tree");
    user.click("Make a shared stock");
    assert_eq!(user.project().environment.variables[0].domain, "0..BATTERY");
    assert_eq!(user.template().transitions[0].guard, "energy >= 2");
    user.command(Key::Z);
    assert_eq!(*user.project(), before);
}
