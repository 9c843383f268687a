//! ISPL files in the text editor.

use std::fs;
use std::path::PathBuf;

use egui::{Event, Key, Modifiers};

use crate::user::{User, file};

const CROSSING: &str = include_str!("crossing.ispl");

fn open(bytes: &[u8]) -> (tempfile::TempDir, PathBuf, User) {
    let (folder, path) = file("model.ispl", "");
    fs::write(&path, bytes).unwrap();
    let user = User::with_file(&path);
    (folder, path, user)
}

/// Puts the cursor at the end of a line, counted from 1.
fn go_to_line(user: &mut User, line: usize) {
    user.widget("ISPL text").focus();
    user.settle();
    user.command(Key::ArrowUp);
    (1..line).for_each(|_| user.harness.key_press(Key::ArrowDown));
    user.press(Modifiers::NONE, Key::End);
}

/// As an old Windows editor saves it, with one line that ends otherwise and two Latin-1 letters.
fn awkward(second_line: &[u8], rest: &str) -> Vec<u8> {
    [b"\xef\xbb\xbf-- caf\xe9\r\n", second_line, b"\n", rest.replace('\n', "\r\n").trim_end().as_bytes()].concat()
}

#[test]
fn a_save_changes_only_the_bytes_that_were_edited() {
    let original = awkward(b"-- \xe4\xf6", CROSSING);
    let (_folder, path, mut user) = open(&original);
    go_to_line(&mut user, 2);
    user.press(Modifiers::NONE, Key::Backspace);
    user.type_text("ß");
    user.press(Modifiers::NONE, Key::Enter);
    user.harness.event(Event::Paste("-- one\r\n-- two".to_owned()));
    user.command(Key::S);
    assert_eq!(fs::read(&path).unwrap(), awkward(b"-- \xe4\xc3\x9f\r\n-- one\r\n-- two", CROSSING));
    user.command(Key::Z);
    user.command(Key::Z);
    user.click("Save");
    assert_eq!(fs::read(&path).unwrap(), original);
    user.click("Redo");
    user.command(Key::W);
    user.expect(&["Save the changes to model.ispl?"]);
}

#[test]
fn a_file_with_a_mistake_opens_and_is_drawn_once_that_is_mended() {
    let (_folder, _, mut user) = open(CROSSING.replace("Agent North", "Agnt North").as_bytes());
    assert!(!user.sees("State outside"));
    user.click("Line 16, column 1");
    (0..2).for_each(|_| user.press(Modifiers::NONE, Key::ArrowRight));
    user.type_text("e");
    user.expect(&["State outside", "No errors"]);
    user.wait_for("8 reachable states");

    go_to_line(&mut user, 18);
    (0..2).for_each(|_| user.press(Modifiers::NONE, Key::ArrowLeft));
    user.type_text(", parked");
    user.expect(&["State parked"]);
    user.type_text(",,");
    user.expect(&["State parked", "Line 18, column", "out of date"]);
}

#[test]
fn settings_go_into_the_protocols_and_leave_the_other_bytes() {
    let original = awkward(b"-- \xe4\xf6", CROSSING);
    let (_folder, path, mut user) = open(&original);
    user.enlarge_results();
    user.tick(&["North.enter", "West.cross"]);
    user.click("Synthesize");
    user.command(Key::W);
    user.expect(&["Discard the config-settings?"]);
    user.click("Cancel");
    user.click("Settings tab");
    user.click("Apply to guards");
    user.click("Check");
    user.expect(&["Verdicts as drawn", "1: holds", "2: holds"]);
    user.command(Key::S);
    let saved = fs::read(&path).unwrap();
    assert!(saved != original && saved[..200] == original[..200]);
    user.command(Key::Z);
    user.command(Key::S);
    assert_eq!(fs::read(&path).unwrap(), original);
}

#[test]
fn a_run_to_a_deadlock_is_a_warning_that_plays() {
    let (_folder, _, mut user) = open(CROSSING.replace("    at = inside : {quit};\n", "").as_bytes());
    user.click("Check");
    user.click("Warning: Deadlock at step 1");
    user.wait(2);
    user.expect(&["North is in inside", "Step 1 of 1"]);
}

#[test]
fn a_text_too_long_to_edit_is_still_drawn() {
    let (_folder, _, user) = open(format!("{CROSSING}{}", "-- A remark.\n".repeat(50_000)).as_bytes());
    user.expect(&["cannot be edited here", "State outside"]);
}

#[test]
fn the_menus_undo_redo_and_save_the_text() {
    let (folder, path, mut user) = open(CROSSING.as_bytes());
    user.widget("ISPL text").focus();
    user.settle();
    user.command(Key::ArrowUp);
    user.paste("-- new\n");
    user.expect(&["model.ispl  ·  unsaved changes"]);
    user.choose("Edit", "Undo");
    assert!(!user.sees("unsaved changes"));
    user.choose("Edit", "Redo");
    user.choose("File", "Save");
    assert_eq!(fs::read_to_string(&path).unwrap(), format!("-- new\n{CROSSING}"));
    user.click("Undo");
    user.click("File");
    user.click("Save as");
    user.answer_with_path(&folder.path().join("copy.ispl"));
    assert_eq!(fs::read_to_string(folder.path().join("copy.ispl")).unwrap(), CROSSING);
}

#[test]
fn the_inspector_has_its_own_width_again_after_a_text() {
    let (_folder, path) = file("model.ispl", CROSSING);
    let mut user = User::with_distributor();
    let before = user.rect("Name");
    user.open(&path);
    user.choose("Samples", "Distributor");
    assert_eq!(user.rect("Name"), before);
}

#[test]
fn trying_a_blocked_command_takes_the_cursor_to_the_mistake() {
    let (_folder, _, mut user) = open(CROSSING.replace("Agent North", "gent North").as_bytes());
    user.click("Inspector tab");
    user.click("Check");
    user.type_text("A");
    user.expect(&["State outside", "No errors"]);
}
