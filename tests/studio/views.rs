//! What all views have in common: a job shows its progress and stops, and an idle view lets the window rest.

use egui::{Key, Modifiers};

use crate::user::User;

impl User {
    /// Waits for the progress of a job that would not end by itself, and stops it with its own button.
    #[track_caller]
    fn stop(&mut self, activity: &str) {
        self.stop_and_expect(activity, "he job was cancelled.");
    }

    #[track_caller]
    fn stop_and_expect(&mut self, activity: &str, text: &str) {
        let button = format!("Stop {}", activity.to_lowercase());
        while !self.sees(&button) {
            assert!(self.harness.state().is_busy(), "the job has ended, among {:#?}", self.texts());
            std::thread::sleep(std::time::Duration::from_millis(10));
            self.harness.step();
        }
        self.expect(&[&format!("{activity}  ·  ")]);
        self.click(&button);
        assert!(!self.sees(&button));
        self.expect(&[text]);
        self.expect_rest();
    }

    #[track_caller]
    pub fn expect_rest(&mut self) {
        self.wait(3);
        assert!(!self.harness.ctx.has_requested_repaint(), "{:?}", self.harness.ctx.repaint_causes());
    }

    pub fn enter_in(&mut self, field: &str, text: &str) {
        self.fill(field, text);
        self.press(Modifiers::NONE, Key::Enter);
    }
}

#[test]
fn a_sweep_stops_and_its_rows_go_out_of_date_until_an_undo() {
    let mut user = User::with_distributor().without_rechecks();
    user.click("Sweep tab");
    user.enter_in("Last value", "9999");
    user.click_without_waiting("Start the sweep");
    user.stop("Sweeping");
    assert_eq!(user.obstacle("Export as CSV"), None);
    user.click("Inspector tab");
    user.set_receivers("3");
    user.click("Sweep tab");
    user.expect(&["Out of date: the model has changed."]);
    assert_eq!(user.obstacle("Export as CSV").as_deref(), Some("These answers are out of date."));
    user.command(Key::Z);
    assert!(!user.sees("Out of date"));
    user.click("Open environment");
    user.expect(&["Out of date: this is for a closed environment."]);
}

#[test]
fn colouring_a_huge_system_stops() {
    let mut user = User::with_distributor().without_rechecks();
    user.set_receivers("60");
    user.click("Explorer tab");
    user.fill("Formula to colour by", "AG EF Receiver[1].collecting");
    user.harness.key_press(Key::Enter);
    user.harness.run_steps(3);
    user.stop("Colouring");
}

#[test]
fn the_command_that_cancels_a_job_reaches_a_view_that_is_closed() {
    let mut user = User::with_distributor();
    user.click("Sweep tab");
    user.enter_in("Last value", "9999");
    user.click_without_waiting("Start the sweep");
    user.click_without_waiting("Inspector tab");
    user.expect(&["Sweeping  ·  "]);
    user.press(Modifiers::SHIFT, Key::F5);
    user.expect_rest();
}

#[test]
fn a_long_random_run_stops() {
    let mut user = User::with_text("corridor.ron", include_str!("../../sample-projects/corridor.ron"));
    user.enter_in("Length", "10000000");
    user.click_without_waiting("Map the waiting");
    user.stop("Driving");
}

#[test]
fn a_plot_of_chances_stops_and_keeps_its_points() {
    let mut user = User::with_text("jamming.ron", include_str!("../../sample-projects/jamming.ron"));
    user.click("Check");
    user.click("Strategy and plot for delivery");
    user.enter_in("Last size", "200");
    user.click_without_waiting("Plot up to");
    user.stop("Plotting");
    user.expect(&["N=6: [0.110869977"]);
}

/// Diagrams give the verdict at once, but a strategy has to list the opponents' 2²⁴ joint moves.
#[test]
fn the_search_for_a_strategy_stops() {
    let text = r#"(version: 1, templates: [
        (name: "Guard", states: [(name: "on", initial: true)], transitions: [(from: "on", action: "stay", outcomes: [(to: "on")])]),
        (name: "Fly", count: "24", states: [(name: "up", initial: true)], transitions: [
            (from: "up", action: "buzz", outcomes: [(to: "up")]), (from: "up", action: "hum", outcomes: [(to: "up")])])],
        properties: [(name: "calm", formula: "<Guard> G Guard.on")])"#;
    let mut user = User::with_text("flies.ron", text).without_rechecks();
    user.click("Check");
    user.click_without_waiting("Play the strategy of calm");
    user.stop("Searching");
    user.expect(&["calm: holds"]);
}

/// That 21 parts do not fit into 20 bins is beyond any SAT solver.
#[test]
fn a_proof_stops() {
    let parts = Vec::from_iter((0..21).map(|part| format!(r#"(name: "p{part}", domain: "1..20", initial: "any")"#)));
    let clashes = Vec::from_iter((0..21).flat_map(|one| (0..one).map(move |other| format!("p{one} == p{other}"))));
    let text = format!(
        r#"(version: 1, constants: [(name: "N", value: 1)], environment: (variables: [{}]),
        templates: [(name: "Robot", count: "N", may_wait: true, states: [(name: "on", initial: true)])],
        properties: [(name: "crowded", formula: "AG({})")])"#,
        parts.join(", "),
        clashes.join(" or "),
    );
    let mut user = User::with_text("bins.ron", &text).without_rechecks();
    user.click("Proof tab");
    user.click_without_waiting("Prove for any N");
    user.stop_and_expect("Proving", "crowded: unknown");
    user.expect(&["he job was cancelled"]);
}

#[test]
fn a_job_of_a_view_holds_up_no_recheck() {
    let mut user = User::with_distributor();
    user.click("Sweep tab");
    user.enter_in("Last value", "9999");
    user.click_without_waiting("Start the sweep");
    user.click_without_waiting("Open environment");
    while !user.sees("exclusive: fails") {
        assert!(user.harness.ctx.time() < 600.0, "no recheck has come, among {:#?}", user.texts());
        std::thread::sleep(std::time::Duration::from_millis(5));
        user.harness.step();
    }
    user.stop("Sweeping");
}
