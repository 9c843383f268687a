//! The floor plan is a file of its own, which the project must neither lose nor damage.

use std::fs;
use std::path::PathBuf;

use egui::{Key, Modifiers};

use crate::user::{User, file};

/// With the project's folder.
fn with_plan() -> (User, PathBuf) {
    let corridor = include_str!("../../sample-projects/corridor.ron");
    let (folder, path) = file("hall.ron", &corridor.replace("floor: (", r#"floor: (picture: (path: "plan.png"),"#));
    let place = folder.path().to_owned();
    ["plan.png", "other.png"].iter().for_each(|name| image::RgbImage::new(4, 2).save(place.join(name)).unwrap());
    (User { _folder: Some(folder), ..User::with_file(&path) }, place)
}

fn plan(user: &User) -> &str {
    &user.project().floor.as_ref().unwrap().picture.as_ref().unwrap().path
}

#[test]
fn undo_after_saving_in_another_folder_takes_back_the_last_edit_and_keeps_the_plan() {
    let (mut user, folder) = with_plan();
    user.click("Choose a picture…");
    user.answer_with_path(&folder.join("other.png"));
    fs::create_dir(folder.join("deeper")).unwrap();
    user.save_as(&folder.join("deeper/moved.ron"));
    assert_eq!(plan(&user), "../other.png");
    user.command(Key::Z);
    assert_eq!(plan(&user), "../plan.png");
    user.expect(&["unsaved changes"]);
    user.save_as(&folder.join("back.ron"));
    user.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    assert_eq!(plan(&user), "other.png");
    user.command(Key::Z);
    assert!(plan(&user) == "plan.png" && !user.sees("unsaved changes"));
}

#[test]
fn an_exported_picture_does_not_replace_the_plan() {
    let (mut user, folder) = with_plan();
    let before = fs::read(folder.join("plan.png")).unwrap();
    user.command(Key::E);
    user.answer_with_path(&folder.join("plan.png"));
    user.expect(&["the project's floor plan; name another"]);
    assert_eq!(fs::read(folder.join("plan.png")).unwrap(), before);
}

#[test]
fn what_is_no_picture_is_refused_and_its_path_stays_to_be_corrected() {
    let (mut user, folder) = with_plan();
    fs::write(folder.join("text.png"), "no picture").unwrap();
    user.click("Choose a picture…");
    for (name, reason) in
        [("hall.ron", "not a PNG or JPEG"), ("text.png", "not a PNG or JPEG"), ("other.pn", "not a file")]
    {
        user.answer_with_path(&folder.join(name));
        user.expect(&[reason]);
        assert_eq!(plan(&user), "plan.png");
    }
    user.press(Modifiers::NONE, Key::End);
    user.enter("g");
    assert_eq!(plan(&user), "other.png");
}
