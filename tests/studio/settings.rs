//! Open environments, and what can be done with config-settings.

use std::fs;

use cellwright_engine::{ispl, source::Options};
use egui::{Key, Modifiers};

use crate::user::{User, file};

const COLLECT: &str = "Setting of Receiver.collect";

/// A worker can take a part only after the supplier has chosen to deliver one.
const SUPPLY: &str = r#"(version: 1, allow_deadlocks: true,
    environment: (name: "Supplier", states: [(name: "empty", initial: true), (name: "stocked")],
        transitions: [(from: "empty", action: "idle", outcomes: [(to: "empty")]),
            (from: "empty", action: "deliver", outcomes: [(to: "stocked")]),
            (from: "stocked", action: "clear", outcomes: [(to: "empty")])]),
    templates: [(name: "Worker", configurable: ["work"], states: [(name: "on", initial: true)],
        transitions: [(from: "on", action: "work", outcomes: [(to: "on")])])],
    properties: [(name: "restocked", formula: "AG EF Supplier.stocked")])"#;

fn synthesized(actions: &[&str]) -> User {
    let mut user = User::with_distributor().without_rechecks();
    user.enlarge_results();
    user.tick(actions);
    user.click("Synthesize");
    user.click("Settings tab");
    user
}

fn with_settings() -> User {
    synthesized(&["Receiver.collect", "Receiver.stay"])
}

fn value(user: &User, field: &str) -> String {
    user.widget(field).value().unwrap_or_default()
}

#[test]
fn an_open_environment_wins_by_withholding_a_move() {
    let (_folder, path) = file("supply.ron", SUPPLY);
    let mut user = User::with_file(&path).without_rechecks();
    user.click("Check");
    user.click("Open environment");
    user.expect(&["restocked: holds, out of date", "they are for a closed environment"]);
    user.click("Check");
    user.expect(&["Verdicts as drawn, open environment"]);
    user.click("restocked: fails");
    user.expect(&["then Supplier withholds deliver"]);
    assert!(user.texts().iter().any(|text| text.starts_with("Arrow deliver") && text.contains("withheld")));
    user.click("Synthesize");
    user.expect(&["make restocked hold in an open environment"]);
    user.click("Suggest a change");
    user.expect(&["No single change helps"]);
    user.click("Open environment");
    user.click("Synthesize");
    user.expect(&["Configurable"]);
    user.click("Settings tab");
    user.click("Another solution");
    user.expect(&["There is no other solution."]);
    assert_eq!(value(&user, "Setting of Worker.work"), "always");
}

#[test]
fn a_setting_shows_its_views_and_blocks_an_action_in_the_simulator() {
    let mut user = with_settings();
    user.fill(COLLECT, "go");
    user.click("Views of Receiver.collect");
    let rows: Vec<String> = user.texts().into_iter().filter(|text| text.contains("go = ")).collect();
    assert!(
        rows.len() >= 2 && rows.iter().all(|row| row.starts_with("allow") == row.contains("go = true")),
        "{rows:?}"
    );

    user.choose("Action of Receiver[1]", "ask");
    user.choose("Action of Receiver[2]", "rest");
    user.click("Step");
    user.expect(&["blocked by setting"]);
    user.click("Action of Receiver[1]");
    user.expect(&["collect: blocked by the setting Receiver.collect: only when go"]);
    user.press(Modifiers::NONE, Key::Escape);

    user.click("Simulate with settings");
    user.choose("Action of Receiver[1]", "ask");
    user.click("Step");
    user.expect(&["Arrow collect from trying, configurable, enabled"]);
}

#[test]
fn an_edited_setting_is_checked_again_and_can_be_taken_back() {
    let mut user = with_settings();
    let found = value(&user, COLLECT);
    user.fill(COLLECT, "og");
    user.expect(&["The settings have a mistake.", "try \"go\""]);
    user.click("Properties tab");
    user.expect(&["exclusive: not checked"]);
    user.click("Settings tab");
    user.fill(COLLECT, "always");
    user.expect(&["These settings do not meet"]);
    user.command(Key::Z);
    assert_eq!(value(&user, COLLECT), "og");
    assert_eq!(user.template().configurable.len(), 2);
    user.click("Previous");
    assert_eq!(value(&user, COLLECT), found);
    user.expect(&["These settings meet every property."]);
}

#[test]
fn a_setting_that_leaves_no_legal_action_is_no_solution() {
    let mut user = with_settings();
    user.fill(COLLECT, "never");
    user.fill("Setting of Receiver.stay", "never");
    user.expect(&[
        "These settings are no solution: Receiver[1] is left without a legal action by its config-settings.",
    ]);
    user.click("Play the run that leads there");
    user.wait(2);
    user.expect(&["Receiver[1] is in trying", "Step 1 of 1"]);
}

#[test]
fn a_pinned_setting_stays_while_the_rest_is_synthesized() {
    let mut user = with_settings();
    user.fill(COLLECT, "go and go");
    user.click("Pin Receiver.collect");
    user.fill("Setting of Receiver.stay", "always");
    user.expect(&["do not meet"]);
    user.click("Synthesize");
    user.expect(&["Configurable", "Arrow collect from trying, only when go and go"]);
    assert_eq!(value(&user, COLLECT), "go and go");
    assert_ne!(value(&user, "Setting of Receiver.stay"), "always");

    user.fill(COLLECT, "always");
    user.click("Synthesize");
    user.expect(&["with the pinned ones as they are"]);
    assert_eq!(value(&user, COLLECT), "always");
}

#[test]
fn another_solution_differs_from_the_first() {
    // The walker may take either door, but only one of them may be open.
    let (_folder, path) = file(
        "doors.ron",
        r#"(version: 1, allow_deadlocks: true, templates: [(name: "W", configurable: ["left", "right"],
            states: [(name: "hall", initial: true), (name: "a"), (name: "b")],
            transitions: [(from: "hall", action: "left", outcomes: [(to: "a")]),
                (from: "hall", action: "right", outcomes: [(to: "b")])])],
            properties: [(name: "one", formula: "!(EX W.a and EX W.b)")])"#,
    );
    let mut user = User::with_file(&path);
    user.enlarge_results();
    user.click("Synthesize");
    user.click("Settings tab");
    let doors = |user: &User| [value(user, "Setting of W.left"), value(user, "Setting of W.right")];
    let [left, right] = doors(&user);
    assert_ne!(left, right);
    user.click("Another solution");
    assert_eq!(doors(&user), [right, left]);
    user.click("Another solution");
    user.expect(&["There is no other solution."]);
}

#[test]
fn configurations_are_kept_renamed_loaded_and_deleted() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("kept.ron");
    let mut user = with_settings();
    let found = value(&user, COLLECT);
    user.save_as(&path);
    user.command(Key::W);
    user.expect(&["Keep the config-settings?"]);
    user.click("Keep and save");
    user.open(&path);
    user.enlarge_results();
    user.click("Settings tab");
    user.fill("Name of configuration 1", "Day shift");
    user.click("Load Day shift");
    assert_eq!(value(&user, COLLECT), found);
    user.expect(&["These settings meet every property.", "in use"]);

    user.fill(COLLECT, "go and go");
    user.click("Keep");
    user.click("Delete Day shift");
    let guards = |user: &User| -> Vec<String> {
        user.project()
            .configurations
            .iter()
            .map(|kept| kept.settings.iter().find(|setting| setting.action == "collect").unwrap().guard.clone())
            .collect()
    };
    assert_eq!(guards(&user), ["go and go"]);
    user.command(Key::Z);
    assert_eq!(guards(&user), [found, "go and go".to_owned()]);
}

#[test]
fn applying_settings_is_one_undo_step_and_names_the_formulas_that_change() {
    let mut user = with_settings();
    let drawn = user.project().clone();
    user.click("Apply to guards");
    user.expect(&["In allowed_when_safe, collects_when_allowed, permission_ends, allowed(…)"]);
    user.click("Check");
    user.expect(&["Verdicts as drawn", "exclusive: holds", "served: holds"]);
    user.command(Key::Z);
    assert_eq!(*user.project(), drawn);
    user.expect(&["These settings meet every property."]);
    user.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    assert!(*user.project() != drawn && !user.sees(COLLECT));
}

#[test]
fn a_suggested_change_is_made_with_one_click() {
    let mut user = synthesized(&["Receiver.collect"]);
    user.click("Suggest a change");
    user.click("Also configure Receiver.stay");
    assert_eq!(user.template().configurable, ["collect", "stay"]);
    user.expect(&["Configurable"]);
}

#[test]
fn settings_are_exported_in_three_formats() {
    let folder = tempfile::tempdir().unwrap();
    let mut user = with_settings();
    user.click("Properties tab");
    user.click("served is on");
    user.click("Settings tab");
    let mut export = |item: &str, name: &str, extension: &str| {
        user.choose("Export", item);
        user.answer_with_path(&folder.path().join(name));
        user.expect(&["has been written"]);
        user.click("OK");
        fs::read_to_string(folder.path().join(name).with_extension(extension)).unwrap()
    };
    assert!(export("Table (CSV)…", "table", "csv").contains("\"Receiver.collect\",\"any other view\",\"deny\""));
    assert_eq!(export("Structured Text…", "plc.st", "st").matches("END_FUNCTION").count(), 2);
    let model = ispl::compile(&export("Configured model (ISPL)…", "model", "ispl"), &Options::default()).unwrap();
    assert_eq!(model.properties.len(), 4);

    user.choose("Export", "Table (CSV)…");
    user.answer_with_path(&folder.path().join("table.csv"));
    user.expect(&["The file already exists"]);
}

#[test]
fn an_exported_table_has_the_rules_that_are_part_of_the_floor() {
    let rule = r#"rules: [(vehicles: "Vehicle", from: "west", to: "bay", guard: "false")], fleets: ["#;
    let corridor = include_str!("../../sample-projects/corridor.ron").replace("fleets: [", rule);
    let (mut user, folder) = (User::with_text("begun.ron", &corridor), tempfile::tempdir().unwrap());
    user.click("Synthesize");
    user.click("Settings tab");
    user.widget("Export").scroll_to_me();
    user.wait(1);
    user.choose("Export", "Structured Text…");
    user.answer_with_path(&folder.path().join("rules.st"));
    user.expect(&["has been written"]);
    let program = fs::read_to_string(folder.path().join("rules.st")).unwrap();
    assert!(program.contains("Allow_Vehicle_move_west_bay := FALSE;"), "{program}");
}

#[test]
fn an_action_of_a_sub_network_gets_its_setting_from_the_machine_that_runs_it() {
    let mut user = User::with_text(
        "nested.ron",
        r#"(version: 1, templates: [
            (name: "Arm", states: [(name: "busy", initial: true, runs: "Job")]),
            (name: "Job", is_network: true, states: [(name: "held", initial: true), (name: "fallen", at: (300, 0))],
                transitions: [(from: "held", action: "hold", outcomes: [(to: "held")]),
                    (from: "held", action: "drop", outcomes: [(to: "fallen")])])],
            properties: [(name: "careful", formula: "AG !Arm.busy.fallen")])"#,
    );
    user.tick(&["Job.drop"]);
    user.click("Synthesize");
    user.expect(&["Configurable", "careful: holds", "Arrow drop from held, never"]);
}

#[test]
fn settings_under_which_the_agents_deadlock_are_not_called_a_solution() {
    let text = r#"(version: 1, templates: [(name: "Arm", configurable: ["go"], may_wait: true,
        states: [(name: "here", initial: true), (name: "there")],
        transitions: [(from: "here", action: "go", outcomes: [(to: "there")]), (from: "there", action: "back", outcomes: [(to: "here")])])],
        properties: [(name: "stays", formula: "AG Arm.here")],
        configurations: [(name: "still", settings: [(agent: "Arm", action: "go", guard: "false")])])"#;
    let mut user = User::with_text("arm.ron", text);
    user.click("Settings tab");
    user.click("Load still");
    user.expect(&["The agents can deadlock under these settings"]);
    user.click("Allow deadlocks");
    user.expect(&["These settings meet every property."]);
}

#[test]
fn the_settings_in_hand_and_the_watches_follow_a_rename_and_its_undoing() {
    let mut user = with_settings();
    user.fill(COLLECT, "go and trying");
    user.click("New watch");
    user.enter("Receiver[1].trying");
    user.click("State trying");
    user.fill("Name", "eager");
    user.click("Template Receiver in the tree");
    user.fill("Name", "Taker");
    assert_eq!(value(&user, "Setting of Taker.collect"), "go and eager");
    user.expect(&["Stop watching Taker[1].eager"]);
    (0..2).for_each(|_| user.command(Key::Z));
    assert_eq!(value(&user, COLLECT), "go and trying");
    user.click("Arrow stay from trying");
    user.fill("Action", "linger");
    user.expect(&["Setting of Receiver.stay"]);
}

#[test]
fn the_settings_in_hand_follow_an_action_that_is_erased_and_typed_anew() {
    let mut user = with_settings();
    let guard = value(&user, COLLECT);
    user.click("Arrow collect from trying");
    user.click("Action");
    user.press(Modifiers::NONE, Key::End);
    "collect".chars().for_each(|_| user.press(Modifiers::NONE, Key::Backspace));
    ["t", "a", "k", "e"].iter().for_each(|letter| user.type_text(letter));
    assert_eq!(value(&user, "Setting of Receiver.take"), guard);
    user.command(Key::Z);
    assert_eq!(value(&user, COLLECT), guard);
    user.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    assert_eq!(value(&user, "Setting of Receiver.take"), guard);
}
