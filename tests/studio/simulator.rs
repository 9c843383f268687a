//! Runs on the drawing and in the timeline.

use egui::{Key, Modifiers};

use crate::user::{User, file};

fn with_counter(guard: &str) -> User {
    let text = format!(
        r#"(version: 1, templates: [(name: "Counter", variables: [(name: "n", domain: "0..1")], states: [(name: "on", initial: true)],
            transitions: [(from: "on", action: "count", guard: "{guard}", outcomes: [(to: "on", effects: "n := n + 1")])])])"#
    );
    User::with_text("counter.ron", &text)
}

#[test]
fn playback_stops_at_a_deadlock_and_names_the_false_guard() {
    let mut user = with_counter("n < 1");
    user.click("Play");
    user.wait(4);
    user.expect(&["Step 1 of 1", "Deadlock", "Counter cannot count: it needs n < 1, but n is 1."]);
}

#[test]
fn a_fault_is_reported_with_the_run_that_leads_to_it() {
    let mut user = with_counter("");
    user.click("Check");
    user.expect(&["Model fault in Counter › count"]);
    user.click("Play the run that leads to it");
    user.wait(2);
    user.expect(&["Step 1 of 1", "Fault: ", "Counter.n: 0 → 1"]);
}

#[test]
fn a_lasso_shows_its_loop_and_knowledge_its_second_run() {
    let mut user = User::with_distributor();
    user.click("Check");
    user.click("served: fails");
    user.expect(&["LEAD-IN", "Loop, repeated forever"]);
    user.click("knows_alone: fails");
    user.click("Run 2");
    user.expect(&["looks like step"]);
}

#[test]
fn a_run_of_ten_thousand_steps_builds_only_the_rows_in_sight() {
    let mut user = User::with_distributor();
    user.choose("Speed", "1000/s");
    user.click("Play");
    user.wait(12);
    user.click("Pause");
    let rows: Vec<usize> =
        user.texts().iter().filter_map(|text| text.strip_prefix("Step ")?.split_once(':')?.0.parse().ok()).collect();
    assert!((3..20).contains(&rows.len()) && rows[0] > 10_000, "{rows:?}");
}

/// A dial that the user sets, and a coin that it may toss. Only the environment sees `secret`, which
/// is 2 or 3 once `lit` is set.
const DIAL: &str = r#"(version: 1,
    environment: (variables: [(name: "lit", domain: "bool", shown_to: All), (name: "secret", domain: "0..3")],
        states: [(name: "dark", initial: true, at: (0, 0)), (name: "bright", at: (300, 0))],
        transitions: [(from: "dark", action: "light", outcomes: [
            (to: "bright", effects: "lit := true; secret := 2"), (to: "bright", effects: "lit := true; secret := 3")])]),
    templates: [(name: "Dial", variables: [(name: "x", domain: "0..3")], states: [(name: "on", initial: true, at: (0, 0))],
        transitions: [
            (from: "on", action: "set", parameters: "k in 1..3", outcomes: [(to: "on", effects: "x := k")]),
            (from: "on", action: "toss", guard: "lit and x > 0", outcomes: [
                (to: "on", probability: "999/1000", effects: "x := 1"), (to: "on", probability: "1/1000", effects: "x := 0")])])],
    propositions: [(name: "large", text: "secret > 1"), (name: "odd", text: "secret == 3")])"#;

fn with_dial(settings: &[&str]) -> User {
    let mut user = User::with_text("dial.ron", DIAL);
    settings.iter().for_each(|action| take(&mut user, action));
    user
}

fn take(user: &mut User, action: &str) {
    user.choose("Action of Dial", action);
    user.click("Step");
}

fn submit(user: &mut User, field: &str, text: &str) {
    user.fill(field, text);
    user.press(Modifiers::NONE, Key::Enter);
}

#[test]
fn another_choice_at_an_earlier_step_branches_and_keeps_both() {
    let mut user = with_dial(&["set(1)", "set(2)", "set(3)"]);
    user.click("Step 1: ");
    take(&mut user, "set(3)");
    user.expect(&["Branch 2 of 2", "Step 2 of 2", "Dial.x: 1 → 3"]);
    user.choose("Branch 2 of 2", "Branch 1: 3 steps");
    user.expect(&["Step 2 of 3", "Dial.x: 1 → 2"]);
}

#[test]
fn scrubbing_shows_the_step_under_the_pointer() {
    let mut user = with_dial(&["set(1)", "set(2)", "set(3)", "set(1)"]);
    let bar = user.rect("Scrub");
    user.drag(bar.right_center() - egui::vec2(4.0, 0.0), bar.center());
    user.expect(&["Step 2 of 4", "Dial.x: 1 → 2"]);
    user.drag(bar.center(), bar.left_center());
    user.expect(&["Step 0 of 4", "Dial.x: 0"]);
}

#[test]
fn a_disabled_action_names_its_false_part_and_an_outcome_can_be_forced() {
    let mut user = with_dial(&[]);
    user.click("Action of Dial");
    user.expect(&["toss: needs lit, but lit is false"]);
    user.press(Modifiers::NONE, Key::Escape);
    take(&mut user, "set(2)");
    user.choose("Action of Dial", "toss");
    user.choose("Outcome for Dial", "to on, x := 0  (0.1%)");
    user.click("Step");
    user.expect(&["Dial.x: 2 → 0"]);
}

#[test]
fn the_seed_decides_the_run() {
    let mut user = User::with_distributor();
    let mut steps_with = |seed: &str| {
        submit(&mut user, "Seed", seed);
        user.click("Restart");
        (0..4).for_each(|_| user.click("Step"));
        user.texts().into_iter().filter(|text| text.starts_with("Step ")).collect::<Vec<_>>()
    };
    let first = steps_with("5");
    assert_ne!(first, steps_with("6"));
    assert_eq!(first, steps_with("5"));
}

#[test]
fn running_until_a_condition_follows_the_run_and_then_chance() {
    let mut user = with_dial(&["set(1)", "set(2)", "set(1)"]);
    user.click("Step 0: ");
    submit(&mut user, "Condition to run until", "Dial.x == 2");
    user.expect(&["Step 2 of 3", "Stopped: the condition holds."]);
    submit(&mut user, "Condition to run until", "Dial.x == 0");
    user.expect(&["Dial: toss", " → 0", "Stopped: the condition holds."]);
    submit(&mut user, "Condition to run until", "Dial.y == 0");
    user.expect(&["Cannot run until that: "]);
}

#[test]
fn a_watch_shows_its_value_its_change_or_its_mistake() {
    let mut user = with_dial(&["set(1)", "set(3)"]);
    ["Dial.x * 10", "6 / (Dial.x - 3)", "lamp"].into_iter().for_each(|text| submit(&mut user, "New watch", text));
    user.expect(&["Dial.x * 10: 10 → 30", "zero", "lamp: Unknown name"]);
    user.click("Stop watching Dial.x * 10");
    user.click("Back");
    user.expect(&["6 / (Dial.x - 3): -2 → -3"]);
    assert!(!user.sees("Dial.x * 10"));
}

#[test]
fn seeing_as_an_agent_hides_what_it_cannot_see_and_says_what_it_knows() {
    let mut user = with_dial(&["set(1)"]);
    user.expect(&["Environment is in bright"]);
    user.choose("Point of view", "See as Dial");
    user.expect(&["2 states look like this to Dial", "large: knows: true", "odd: cannot tell"]);
    user.expect(&["Environment.secret: hidden: 2 or 3", "Environment.lit: false → true"]);
    user.click("Back");
    user.expect(&["Dial knows the whole state", "Environment.secret: hidden, knows: 0", "odd: knows: false"]);
}

#[test]
fn a_token_travels_and_a_message_flies() {
    let mut user = User::with_text("auction.ron", include_str!("../../sample-projects/auction.ron"));
    let mut places = vec![user.centre("Auctioneer is in start").x];
    user.click_without_waiting("Step");
    let mut distances = Vec::new();
    for _ in 0..2 {
        user.harness.run_steps(5);
        places.push(user.centre("Auctioneer is in waiting").x);
        distances
            .push(user.rect("Auctioneer sends call to Bidder[1]").min.distance(user.centre("Bidder[1] is in start")));
    }
    user.wait(1);
    places.push(user.centre("Auctioneer is in waiting").x);
    assert!(places.is_sorted_by(|a, b| a < b) && distances[1] < distances[0], "{places:?} {distances:?}");
    user.expect(&["Bidder[1] is in start, with 1 in its mail", "Bidder[1].inbox(Auctioneer): empty → [call]"]);
}

#[test]
fn a_run_is_saved_renamed_given_an_expectation_played_and_deleted() {
    let mut user = with_dial(&["set(1)", "set(3)"]);
    user.choose("Keep the run", "Save as a scenario");
    user.fill("Name", "up");
    user.click("Expect more");
    user.fill("Expectation 1", "Dial.x == 2");
    user.expect(&["Scenario up: fails", "At step 2: expected Dial.x == 2, but Dial.x is 3."]);
    user.fill("Expectation 1", "Dial.x == 3");
    user.click("Restart");
    user.click("Scenario up: holds");
    user.wait(4);
    user.expect(&["Scenario “up”.", "Step 2 of 2", "Dial.x: 1 → 3"]);
    assert!(user.rect("Expectation 1").width() < 280.0, "the inspector keeps its width");
    user.click("Delete");
    assert!(user.project().scenarios.is_empty());
    user.command(Key::Z);
    assert_eq!(user.project().scenarios[0].steps[1].does, ["Dial.set(3)"]);
}

#[test]
fn a_run_is_exported_as_a_table() {
    let (mut user, (_folder, path)) = (with_dial(&["set(1)", "set(3)"]), file("notes.txt", ""));
    user.choose("Keep the run", "Export as CSV…");
    user.answer_with_path(&path.with_file_name("run.csv"));
    let table = std::fs::read_to_string(path.with_file_name("run.csv")).unwrap();
    assert!(table.lines().nth(3).is_some_and(|row| row.contains("Dial: set(3)") && row.ends_with("\"3\"")), "{table}");
}
