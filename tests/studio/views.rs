//! What all views have in common: a job shows its progress and stops, and an idle view lets the window rest.

use egui::{Key, Modifiers};

use crate::user::User;

impl User {
    /// Waits for the progress of a job that would not end by itself, and stops it with its own button.
    #[track_caller]
    fn stop(&mut self, activity: &str) {
        let button = format!("Stop {}", activity.to_lowercase());
        while !self.sees(&button) {
            assert!(self.harness.state().is_busy(), "the job has ended, among {:#?}", self.texts());
            std::thread::sleep(std::time::Duration::from_millis(10));
            self.harness.step();
        }
        self.expect(&[&format!("{activity}  ·  ")]);
        self.click(&button);
        assert!(!self.sees(&button));
        self.expect(&["he job was cancelled."]);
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
