//! Results belong to the model that they were found for.

use egui::{Key, vec2};

use crate::user::User;

#[test]
fn only_an_edit_to_the_meaning_makes_results_stale() {
    let mut user = User::with_distributor().without_rechecks();
    user.click("Check");
    user.expect(&["106 reachable states  ·  no fairness assumed  ·  N = 2"]);
    user.click("exclusive: fails");
    user.drag_state("trying", vec2(10.0, 30.0));
    user.expect(&["unsaved changes"]);
    assert!(!user.sees("ut of date"));

    user.click("Arrow collect from trying");
    user.fill("Guard", "go");
    user.expect(&["exclusive: fails, out of date", "servable: holds, out of date", "changed since this run"]);
    assert!(!user.sees("Receiver[1] is in"));
    user.command(Key::Z);
    assert!(!user.sees("ut of date"));
}

#[test]
fn a_new_formula_leaves_the_other_verdicts_current() {
    let mut user = User::with_distributor().without_rechecks();
    user.click("Check");
    user.click("servable: holds");
    user.fill("Formula", "AG false");
    user.expect(&["servable: holds, out of date"]);
    assert!(!user.sees("fails, out of date"));
}

#[test]
fn an_edit_in_mid_run_makes_the_coming_verdicts_stale() {
    let mut user = User::with_distributor().without_rechecks();
    user.click("Arrow rest from waiting");
    user.harness.key_press(Key::F5);
    user.harness.key_press(Key::Delete);
    user.settle();
    user.expect(&["exclusive: fails, out of date"]);
}

#[test]
fn cancel_ends_a_job_without_a_verdict() {
    let mut user = User::with_distributor().without_rechecks();
    user.tick(&["Receiver.collect", "Receiver.stay"]);
    user.set_receivers("60");
    for (job, note) in [("Check", "The check did not finish"), ("Synthesize", "Synthesis has no answer")] {
        user.click_without_waiting(job);
        user.expect(&["ing  ·  "]);
        user.click_without_waiting("Cancel job");
        user.expect(&[&format!("{note}: the job was cancelled")]);
        assert!(!user.harness.state().is_busy());
    }
    user.expect(&["servable: unknown"]);
}

#[test]
fn impossible_names_the_conflict_until_the_question_changes() {
    let mut user = User::with_distributor().without_rechecks();
    assert!(user.obstacle("Synthesize").unwrap().contains("Tick an action"));
    user.tick(&["Receiver.collect"]);
    user.click("Synthesize");
    user.expect(&["Impossible: no settings for Receiver.collect make"]);
    assert!(!user.sees("Out of date"));
    user.tick(&["Receiver.stay"]);
    user.expect(&["Out of date. Impossible"]);
}

#[test]
fn settings_leave_the_drawing_when_the_model_changes() {
    let mut user = User::with_distributor().without_rechecks();
    user.tick(&["Receiver.collect", "Receiver.stay"]);
    user.click("Synthesize");
    user.set_receivers("3");
    user.expect(&[
        "The settings' check is out of date",
        "exclusive: holds, out of date",
        "Arrow collect from trying, configurable",
    ]);
}

#[test]
fn an_idle_window_requests_no_repaints() {
    let mut user = User::with_distributor().without_rechecks();
    user.click("Check");
    user.click("exclusive: fails");
    user.click("Formula");
    user.wait(5);
    assert!(!user.harness.ctx.has_requested_repaint(), "{:?}", user.harness.ctx.repaint_causes());
    user.click("Graph");
    user.expect(&["Graph of the run"]);
    user.click("Graph");
    user.wait(2);
    assert!(!user.harness.ctx.has_requested_repaint(), "{:?}", user.harness.ctx.repaint_causes());
}

#[test]
fn a_running_check_shows_its_progress_while_editing_and_saving_go_on() {
    let (folder, mut user) = (tempfile::tempdir().unwrap(), User::with_distributor().without_rechecks());
    let path = folder.path().join("large.ron");
    user.set_receivers("60");
    user.save_as(&path);
    user.click("Arrow rest from waiting");
    user.click_without_waiting("Check");
    user.harness.key_press(Key::Delete);
    user.harness.key_press_modifiers(egui::Modifiers::COMMAND, Key::S);
    let is_progress = |text: &String| ["exploring states", " s  ·  ", " MB"].iter().all(|part| text.contains(part));
    let has_rest = || std::fs::read_to_string(&path).unwrap().contains("\"rest\"");
    while user.sees("Cancel job") && (has_rest() || !user.texts().iter().any(is_progress)) {
        std::thread::sleep(std::time::Duration::from_millis(20));
        user.harness.step();
    }
    user.click("Cancel job");
    assert!(!has_rest());
}
