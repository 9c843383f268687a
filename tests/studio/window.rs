//! The window's theme, scale and arrangement.

use cellwright::studio::Studio;
use egui::accesskit::Toggled;
use egui::{Key, Theme};
use egui_kittest::kittest::NodeT;

use crate::user::User;

#[test]
fn theme_scale_and_snapping_outlast_the_window() {
    let home = tempfile::tempdir().unwrap();
    let snaps = |user: &User| user.widget("Snap or move freely").accesskit_node().toggled();
    let mut user = User::with_home(home.path());
    user.click("Sample Distributor");
    assert_eq!((user.harness.ctx.theme(), snaps(&user)), (Theme::Dark, Some(Toggled::True)));
    [Key::T, Key::Minus, Key::G].into_iter().for_each(|key| user.command(key));
    drop(user);
    let mut user = User::with_home(home.path());
    user.command(Key::N);
    assert_eq!((user.harness.ctx.zoom_factor(), snaps(&user)), (0.9, Some(Toggled::False)));
    // The harness sets a theme of its own.
    let window = egui::Context::default();
    Studio::with_home(&window, None, Some(home.path().to_owned()));
    assert_eq!(window.theme(), Theme::Light);
}

#[test]
fn a_narrow_window_has_the_simulator_as_a_tab() {
    let mut user = User::with_distributor();
    let roomy = user.rect("Check");
    assert!(!user.sees("Simulator tab"));
    user.harness.set_size(egui::vec2(640.0, 360.0));
    user.settle();
    user.click("Simulator tab");
    user.click("Step");
    user.expect(&["Step 1 of 1"]);
    assert!(user.rect("Graph").right() <= 640.0);
    user.harness.set_size(egui::vec2(1500.0, 900.0));
    user.settle();
    user.expect(&["exclusive: not checked", "Step 1 of 1"]);
    assert_eq!(user.rect("Check"), roomy);
}

#[test]
fn a_narrow_simulator_shows_its_choices_or_its_steps() {
    let mut user = User::with_distributor();
    user.harness.set_size(egui::vec2(1000.0, 700.0));
    user.settle();
    assert!(user.rect("Action of Receiver[1]").width() > 130.0 && !user.sees("Step 0: Start"));
    user.click("Steps tab");
    user.expect(&["Step 0: Start"]);
}

#[test]
fn a_tab_that_opens_by_itself_comes_into_sight() {
    let mut user = User::with_distributor();
    user.harness.set_size(egui::vec2(1000.0, 700.0));
    user.settle();
    user.click("Add to Machines");
    user.wait(1);
    let (tab, tools) = (user.rect("Agent1 tab"), user.rect("Zoom out"));
    assert!(tab.right().floor() <= tools.left().ceil(), "{tab:?} {tools:?}");
}
