//! For tests of what the studio does by itself, and of what it keeps between runs.

use std::path::Path;
use std::time::{Duration, Instant};

use cellwright::studio::Studio;
use egui_kittest::Harness;

use crate::user::User;

impl User {
    pub fn with_home(home: &Path) -> Self {
        let builder = Harness::builder().with_size([1500.0, 900.0]).with_step_dt(0.05);
        let studio = |window: &egui::Context| Studio::with_home(window, None, Some(home.to_owned()));
        let mut user = Self { _folder: None, harness: builder.build_eframe(|creation| studio(&creation.egui_ctx)) };
        user.settle();
        user
    }

    /// So that verdicts stay out of date for as long as a test looks at them.
    pub fn without_rechecks(mut self) -> Self {
        self.click("Recheck after edits");
        self
    }

    #[track_caller]
    pub fn wait_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        let started = Instant::now();
        while !is_done(self) {
            assert!(started.elapsed() < Duration::from_secs(60), "still waiting, among {:#?}", self.texts());
            std::thread::sleep(Duration::from_millis(5));
            self.harness.step();
        }
        self.settle();
    }

    #[track_caller]
    pub fn wait_for(&mut self, text: &str) {
        self.wait_until(|user| user.sees(text));
    }

    /// Drags the panels below the canvas up, so that long lists are in sight.
    pub fn enlarge_results(&mut self) {
        let edge = egui::pos2(800.0, self.rect("Properties tab").top() - 6.0);
        self.drag(edge, edge - egui::vec2(0.0, 280.0));
    }
}
