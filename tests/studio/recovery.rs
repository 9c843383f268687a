//! Work outlasts a killed process, and the studio knows what happens to its file.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use cellwright::samples::SAMPLES;
use egui::Key;

use crate::user::{User, file};

/// Set for the process that is to be killed.
const VICTIM_FOLDER: &str = "CELLWRIGHT_TEST_VICTIM";

/// The text of each complete recovery copy of a project.
fn copies(home: &Path) -> Vec<String> {
    let folders = fs::read_dir(home.join("recovery")).into_iter().flatten().map(|entry| entry.unwrap().path());
    let complete = folders.filter(|folder| folder.join("about.json").exists());
    complete.filter_map(|folder| fs::read_to_string(folder.join("work.ron")).ok()).collect()
}

fn rename(user: &mut User, home: &Path, name: &str) {
    user.fill("Name", name);
    user.wait_until(|_| copies(home).iter().any(|copy| copy.contains(&format!("name: \"{name}\""))));
}

fn editing(home: &Path, path: &Path, name: &str) -> User {
    let mut user = User::with_home(home);
    user.open(path);
    rename(&mut user, home, name);
    user
}

#[test]
fn work_is_recovered_after_the_process_is_killed_in_mid_edit() {
    if let Some(folder) = std::env::var_os(VICTIM_FOLDER).map(PathBuf::from) {
        let mut user = editing(&folder, &folder.join("cell.ron"), "Rescued");
        println!("\nediting");
        return (0..2000).for_each(|_| user.type_text("!"));
    }
    let (folder, path) = file("cell.ron", SAMPLES[0].text);
    let mut victim = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "recovery::work_is_recovered_after_the_process_is_killed_in_mid_edit", "--nocapture"])
        .env(VICTIM_FOLDER, folder.path())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    assert!(BufReader::new(victim.stdout.as_mut().unwrap()).lines().any(|line| line.unwrap() == "editing"));
    let is_offered_too_soon = User::with_home(folder.path()).sees("Recover");
    victim.kill().unwrap();
    assert!(!victim.wait().unwrap().success() && !is_offered_too_soon);

    let mut user = User::with_home(folder.path());
    user.click("Recover cell.ron");
    assert!(user.project().name.starts_with("Rescued"));
    user.expect(&["cell.ron  ·  unsaved changes"]);
    assert_eq!(fs::read_to_string(&path).unwrap(), SAMPLES[0].text);
    user.command(Key::S);
    let saved = fs::read_to_string(&path).unwrap();
    assert!(saved.contains("name: \"Rescued") && saved.contains("// A grant in the same round"));
    user.wait_until(|_| copies(folder.path()).is_empty());
}

#[test]
fn the_copy_is_offered_on_opening_the_file_even_if_that_is_broken() {
    let (folder, path) = file("cell.ron", SAMPLES[0].text);
    drop(editing(folder.path(), &path, "Rescued"));
    let mut user = User::with_home(folder.path());
    user.open(&folder.path().join("recovery").join("..").join("cell.ron"));
    user.expect(&["Recover unsaved work on cell.ron?"]);
    user.click("Not now");
    assert_eq!(user.project().name, "Distributor");
    fs::write(&path, &SAMPLES[0].text[..900]).unwrap();
    user.open(&path);
    user.expect(&["could not be opened"]);
    user.click("Recover the work");
    assert_eq!(user.project().name, "Rescued");
}

#[test]
fn the_offer_says_whether_the_file_has_changed_since() {
    let (folder, path) = file("cell.ron", SAMPLES[0].text);
    drop(editing(folder.path(), &path, "Rescued"));
    for (text, has_changed) in [(SAMPLES[0].text.to_owned(), false), (format!("// Later.\n{}", SAMPLES[0].text), true)]
    {
        fs::write(&path, text).unwrap();
        let mut user = User::with_home(folder.path());
        assert_eq!(user.sees("has changed since"), has_changed);
        user.open(&path);
        user.expect(&["Recover unsaved work on cell.ron?"]);
        assert_eq!(user.sees("has changed since"), has_changed);
    }
}

#[test]
fn two_windows_keep_their_copies_apart_and_settings_are_in_them() {
    let (folder, path) = file("cell.ron", SAMPLES[0].text);
    let mut first = editing(folder.path(), &path, "First");
    let mut second = User::with_home(folder.path());
    second.open(&path);
    second.tick(&["Receiver.collect", "Receiver.stay"]);
    second.click("Synthesize");
    rename(&mut second, folder.path(), "Second");
    assert_eq!(copies(folder.path()).len(), 2);
    first.command(Key::W);
    first.click("Discard");
    drop((first, second));
    assert_eq!(copies(folder.path()).len(), 1);

    let mut user = User::with_home(folder.path());
    user.click("Recover cell.ron");
    assert_eq!(user.project().name, "Second");
    user.expect(&["These settings meet every property."]);
    drop(user);
    let mut user = User::with_home(folder.path());
    user.click("Delete the unsaved work");
    user.click("Delete it");
    assert!(copies(folder.path()).is_empty() && !user.sees("Recover"));
}

#[test]
fn a_folder_that_cannot_take_a_copy_is_reported() {
    let (_folder, not_a_folder) = file("plain", "");
    let mut user = User::with_home(&not_a_folder);
    user.click("Sample Distributor");
    user.fill("Name", "Mine");
    user.wait_for("No recovery copy can be kept");
}

#[test]
fn a_change_on_disk_wakes_an_idle_window_and_can_be_reloaded() {
    let (folder, path) = file("cell.ron", SAMPLES[0].text);
    let mut user = User::with_home(folder.path());
    user.open(&path);
    user = user.without_rechecks();
    rename(&mut user, folder.path(), "Mine");
    user.command(Key::S);
    user.wait(3);
    std::thread::sleep(std::time::Duration::from_millis(1600));
    assert!(!user.harness.ctx.has_requested_repaint(), "{:?}", user.harness.ctx.repaint_causes());

    fs::write(&path, SAMPLES[0].text.replacen("\"Distributor\"", "\"Theirs\"", 1)).unwrap();
    user.wait_for("cell.ron has changed on disk");
    user.click("Reload");
    assert_eq!(user.project().name, "Theirs");
    fs::remove_file(&path).unwrap();
    user.wait_for("is no longer on disk");
    user.wait_until(|_| copies(folder.path()).iter().any(|copy| copy.contains("Theirs")));
    user.command(Key::W);
    user.click("Cancel");
    user.click("Save it again");
    assert!(!user.sees("on disk") && fs::read_to_string(&path).unwrap().contains("Theirs"));
}

#[test]
fn recent_files_are_on_the_start_screen_and_in_the_open_dialog() {
    let (folder, path) = file("cell.ron", SAMPLES[0].text);
    let mut user = User::with_home(folder.path());
    user.open(&path);
    user.fill("Name", "Copy");
    user.save_as(&path.with_file_name("copy.ron"));
    drop(user);
    let mut user = User::with_home(folder.path());
    assert!(user.rect("Recent file copy.ron").top() < user.rect("Recent file cell.ron").top());
    user.click("Recent file cell.ron");
    assert_eq!(user.project().name, "Distributor");
    user.command(Key::O);
    user.click("Recent file copy.ron");
    assert_eq!(user.project().name, "Copy");
}
