//! No way of opening, saving or leaving loses work.

use std::fs;

use cellwright::samples::SAMPLES;
use cellwright_engine::project::{self, Project};
use egui::{Key, ViewportCommand, ViewportEvent, ViewportId, vec2};

use crate::user::{User, file};

fn with_unsaved_work() -> User {
    let mut user = User::with_distributor();
    user.fill("Name", "Mine");
    user
}

#[test]
fn a_failed_open_names_the_place_and_keeps_the_project() {
    let mut user = User::with_distributor();
    let text = "(\n  version: 1,\n  colour: 3,\n)";
    let (_folder, path) = file("bad.ron", text);
    user.open(&path);
    user.expect(&["could not be opened", "bad.ron:3:3"]);
    user.click("OK");
    assert_eq!(user.project().name, "Distributor");
    assert_eq!(fs::read_to_string(path).unwrap(), text);
}

#[test]
fn a_failed_save_keeps_the_work_and_stops_the_departure() {
    let (_folder, path) = file("plain", "kept");
    let mut user = with_unsaved_work();
    user.command(Key::N);
    user.click("Save changes");
    user.answer_with_path(&path.join("below-a-file.ron"));
    user.expect(&["could not be saved", "below-a-file.ron"]);
    user.click("OK");
    user.expect(&["unsaved changes"]);
    assert_eq!((user.project().name.as_str(), fs::read_to_string(&path).unwrap().as_str()), ("Mine", "kept"));
    user.save_as(&path.with_file_name("later.ron"));
    assert_eq!(user.project().name, "Mine");
}

#[test]
fn every_way_out_asks_first_and_cancel_changes_nothing() {
    let (_folder, path) = file("other.ron", SAMPLES[0].text);
    let mut user = with_unsaved_work();
    user.click("State trying");
    let ways: [&dyn Fn(&mut User); 5] = [
        &|user| user.command(Key::N),
        &|user| user.command(Key::W),
        &|user| user.open(&path),
        &|user| user.choose("Samples", "Distributor"),
        &close_window,
    ];
    for leave in ways {
        leave(&mut user);
        user.expect(&["Save the changes to Mine?"]);
        user.click("Cancel");
        assert_eq!((&*user.project().name, user.widget("Name").value().as_deref()), ("Mine", Some("trying")));
    }
    assert_eq!(user.obstacle("Undo"), None);
    user.command(Key::N);
    user.click("Discard");
    assert_eq!(user.project().name, "Untitled");
}

fn close_window(user: &mut User) {
    user.harness.input_mut().viewports.entry(ViewportId::ROOT).or_default().events.push(ViewportEvent::Close);
    user.harness.step();
    assert!(user.harness.output().viewport_output[&ViewportId::ROOT].commands.contains(&ViewportCommand::CancelClose));
    user.settle();
}

#[test]
fn a_file_changed_on_disk_is_overwritten_only_on_request() {
    let (_folder, path) = file("shared.ron", SAMPLES[0].text);
    let mut user = User::with_file(&path);
    user.fill("Name", "Mine");
    let theirs = format!("// Theirs.\n{}", SAMPLES[0].text);
    fs::write(&path, &theirs).unwrap();
    user.command(Key::S);
    user.expect(&["changed on disk"]);
    user.click("Cancel");
    assert_eq!(fs::read_to_string(&path).unwrap(), theirs);
    user.command(Key::S);
    user.click("Overwrite");
    assert!(fs::read_to_string(&path).unwrap().contains("name: \"Mine\""));
}

#[test]
fn a_save_includes_the_half_typed_field_under_the_cursor() {
    let (_folder, path) = file("typing.ron", SAMPLES[0].text);
    let mut user = User::with_file(&path);
    user.click("Arrow ask from waiting");
    user.fill("Guard", "go and (");
    user.command(Key::S);
    assert!(fs::read_to_string(&path).unwrap().contains("guard: \"go and (\""));
    User::with_file(&path).expect(&["1 error"]);
}

#[test]
fn automatic_layout_is_not_an_edit() {
    let text = r#"(version: 1, templates: [(name: "A", states: [(name: "a", initial: true), (name: "b")],
        transitions: [(from: "a", action: "go", outcomes: [(to: "b")])])])"#;
    let (_folder, path) = file("bare.ron", text);
    let mut user = User::with_file(&path);
    assert!(user.rect("State a").right() < user.rect("State b").left());
    assert_eq!(user.obstacle("Undo").as_deref(), Some("There is nothing to undo."));
    user.command(Key::S);
    assert_eq!(fs::read_to_string(&path).unwrap(), text);
    user.drag_state("b", vec2(0.0, 40.0));
    assert_eq!(user.template().states.iter().map(|state| state.at.is_some()).collect::<Vec<_>>(), [false, true]);
}

#[derive(Debug)]
struct Dropped(std::path::PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &std::path::Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        fs::read(&self.0).map_err(|error| error.to_string())
    }
}

#[test]
fn a_dropped_file_opens_after_the_prompt_which_takes_the_keyboard() {
    let (_folder, path) = file("crossing.ispl", include_str!("crossing.ispl"));
    let mut user = with_unsaved_work();
    user.harness.input_mut().dropped_files.push(std::sync::Arc::new(Dropped(path)));
    user.settle();
    user.type_text("stray");
    assert_eq!(user.project().name, "Mine");
    user.click("Discard");
    user.expect(&["State outside"]);
}

#[test]
fn two_windows_on_one_file_overwrite_nothing_unasked() {
    let (_folder, path) = file("shared.ron", SAMPLES[0].text);
    let [mut first, mut second] = ["First", "Second"].map(|name| {
        let mut user = User::with_file(&path);
        user.fill("Name", name);
        user
    });
    let holds = |name: &str| fs::read_to_string(&path).unwrap().contains(&format!("name: \"{name}\""));
    first.command(Key::S);
    second.wait_for("shared.ron has changed on disk");
    second.click("Keep my version");
    second.command(Key::S);
    assert!(holds("First"));
    second.click("Overwrite");
    first.command(Key::S);
    first.expect(&["The file has changed on disk"]);
    assert!(holds("Second"));
}

#[test]
fn a_floor_plan_follows_only_a_save_that_happens() {
    let (folder, path) = file("hall.ron", r#"(version: 1, floor: (picture: (path: "plan.png")))"#);
    let taken = folder.path().join("deeper").join("taken.ron");
    fs::create_dir(taken.parent().unwrap()).unwrap();
    fs::write(&taken, "").unwrap();
    let plan = |project: &Project| project.floor.clone().unwrap().picture.unwrap().path;
    let mut user = User::with_file(&path);
    user.save_as(&taken);
    user.click("Cancel");
    assert_eq!(plan(user.project()), "plan.png");
    user.save_as(&taken);
    user.click("Overwrite");
    let saved = project::read(&fs::read_to_string(&taken).unwrap()).unwrap();
    assert_eq!([plan(&saved), plan(user.project())], ["../plan.png"; 2]);
    assert!(!user.sees("unsaved changes"));
}

#[test]
fn the_tab_the_watches_and_the_open_environment_come_back_with_their_file() {
    let (folder, path) = file("cell.ron", SAMPLES[0].text);
    let mut user = User::with_home(folder.path());
    user.open(&path);
    user.click("Open environment");
    user.click("Receiver tab");
    user.click("New watch");
    user.enter("Receiver[1].waiting");
    drop(user);
    let mut user = User::with_home(folder.path());
    user.open(&path);
    user.click("Check");
    user.expect(&["Receiver[1].waiting: true", "open environment", "State trying"]);
    assert!(!user.sees("State full"));
    assert_eq!(fs::read_to_string(&path).unwrap(), SAMPLES[0].text);
}

#[test]
fn remembered_watches_follow_a_rename_only_once_it_is_saved() {
    for (is_saved, watch) in [(false, "Receiver[1].waiting: true"), (true, "Receiver[1].idle: true")] {
        let (folder, path) = file("cell.ron", SAMPLES[0].text);
        let mut user = User::with_home(folder.path());
        user.open(&path);
        user.click("New watch");
        user.enter("Receiver[1].waiting");
        user.click("State waiting");
        user.enter_in("Name", "idle");
        user.expect(&["Receiver[1].idle: true"]);
        if is_saved {
            user.command(Key::S);
        }
        user.command(Key::W);
        if !is_saved {
            user.click("Discard");
        }
        user.open(&path);
        user.expect(&[watch]);
    }
}
