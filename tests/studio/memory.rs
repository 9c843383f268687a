//! The studio keeps to its share of the memory.

use std::process::Command;

use egui::{Key, Modifiers};

use crate::user::User;

const LIMIT: &str = "CELLWRIGHT_MEMORY_LIMIT";

/// The limit holds for a whole process, so the test starts itself again in one of its own.
#[test]
fn a_model_too_large_to_compile_is_given_up_and_a_smaller_one_is_checked() {
    if std::env::var(LIMIT).as_deref() != Ok("256") {
        let name = "memory::a_model_too_large_to_compile_is_given_up_and_a_smaller_one_is_checked";
        let output = Command::new(std::env::current_exe().unwrap()).args(["--exact", name]).env(LIMIT, "256").output();
        let text = String::from_utf8(output.unwrap().stdout).unwrap();
        return assert!(text.contains("1 passed"), "{text}");
    }
    let mut user = User::with_distributor().without_rechecks();
    user.click("Constant N in the tree");
    user.click("Value");
    user.command(Key::A);
    user.harness.event(egui::Event::Text("1300".to_owned()));
    user.harness.run_steps(2);
    user.press(Modifiers::NONE, Key::F5);
    user.expect(&["exclusive: unknown", "no deadlock: unknown", "the memory limit was reached"]);
    user.click("Problems tab");
    user.expect(&["he memory limit was reached"]);
    user.set_receivers("2");
    user.press(Modifiers::NONE, Key::F5);
    user.expect(&["exclusive: fails"]);
}
