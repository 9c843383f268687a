//! Runs on the drawing and in the timeline.

use crate::user::{User, file};

fn with_counter(guard: &str) -> User {
    let text = format!(
        r#"(version: 1, templates: [(name: "Counter", variables: [(name: "n", domain: "0..1")], states: [(name: "on", initial: true)],
            transitions: [(from: "on", action: "count", guard: "{guard}", outcomes: [(to: "on", effects: "n := n + 1")])])])"#
    );
    User::with_file(&file("counter.ron", &text).1)
}

#[test]
fn playback_stops_at_a_deadlock_and_names_the_false_guard() {
    let mut user = with_counter("n < 1");
    user.click("Play");
    user.wait(4);
    user.expect(&["Step 1 of 1", "Deadlock", "Counter cannot count: its guard n < 1 is false."]);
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
