//! The floor's plan, and layouts from other tools.

use cellwright_engine::project;
use egui::{Key, vec2};

use crate::floor::corridor;
use crate::user::{User, file};

#[test]
fn the_floor_plan_follows_the_project_and_is_not_needed_to_open_it() {
    let (folder, path) = file("corridor.ron", corridor());
    let picture = folder.path().join("plan.png");
    image::RgbImage::from_pixel(40, 20, image::Rgb([255, 0, 255])).save(&picture).unwrap();
    let mut user = User::with_file(&path);
    user.click("Choose a picture…");
    user.answer_with_path(&picture);
    user.click("Choose a picture…");
    user.click("Use picture");
    user.expect(&["The picture could not be used", "is not a file"]);
    user.click("Cancel");
    assert_eq!(user.widget("Floor plan").value().as_deref(), Some("plan.png"));
    let plan = user.rect("Floor plan picture");
    assert!((plan.aspect_ratio() - 2.0).abs() < 0.01);
    user.click("Measure with the ruler");
    user.drag(plan.left_top() + vec2(0.0, 20.0), plan.center_top() + vec2(0.0, 20.0));
    user.enter_in("True length", "15");
    user.click("Scale the plan");
    assert!((user.floor().picture.as_ref().unwrap().width.0 - 30.0).abs() < 0.1);

    let exported = folder.path().join("floor.png");
    user.command(Key::E);
    user.answer_with_path(&exported);
    let is_magenta = |pixel: &image::Rgb<u8>| pixel[0].min(pixel[2]).saturating_sub(pixel[1]) > 120;
    assert!(image::open(exported).unwrap().into_rgb8().pixels().any(is_magenta));

    let moved = folder.path().join("deeper").join("moved.ron");
    std::fs::create_dir(moved.parent().unwrap()).unwrap();
    user.save_as(&moved);
    let saved = project::read(&std::fs::read_to_string(&moved).unwrap()).unwrap();
    assert_eq!(saved.floor.unwrap().picture.unwrap().path, "../plan.png");
    user.expect(&["Floor plan picture"]);
    std::fs::remove_file(picture).unwrap();
    user.open(&moved);
    user.expect(&["The floor plan is not shown", "Place bay"]);
}

#[test]
fn a_map_is_imported_with_its_notes_and_survives_lif() {
    let (folder, path) = file("yard.map", "type octile\nheight 2\nwidth 3\nmap\n..W\n.@@\n");
    let mut user = User::at_start();
    user.command(Key::I);
    user.answer_with_path(&path);
    user.expect(&["Imported. This was dropped, changed or is ignored"]);
    let imported = cellwright_engine::floor::counts(user.floor());
    assert_eq!((imported.places, imported.lanes), (3, 4));
    user.click("Close the import's notes");
    assert!(!user.sees("Imported."));
    let lif = folder.path().join("yard.json");
    user.run("export the floor as LIF");
    user.answer_with_path(&lif);
    user.click("OK");
    user.open(&lif);
    assert_eq!(cellwright_engine::floor::counts(user.floor()), imported);

    let (_folder, ragged) = file("ragged.map", "height 2\nwidth 3\nmap\n...\n..\n");
    user.open(&ragged);
    user.expect(&["The file could not be opened", "ragged.map:5"]);
}

#[test]
fn an_imported_restriction_is_labelled_as_ignored() {
    let text = r#"{"metaInformation": {"lifVersion": "1.0.0"}, "layouts": [{"layoutId": "hall", "stations": [],
        "nodes": [{"nodeId": "a", "nodePosition": {"x": 0, "y": 0}}, {"nodeId": "b", "nodePosition": {"x": 2, "y": 0}}],
        "edges": [{"edgeId": "e", "startNodeId": "a", "endNodeId": "b",
            "vehicleTypeEdgeProperties": [{"vehicleTypeId": "tug", "maxHeight": 1.5}]}]}]}"#;
    let mut user = User::with_text("hall.json", text);
    user.expect(&["Imported. This was dropped, changed or is ignored"]);
    user.click("Lane a → b");
    user.expect(&["IMPORTED, AND IGNORED", "maxHeight"]);
}

#[test]
fn a_hundred_vehicles_roam_on_an_imported_map() {
    let rows = format!("{}\n", ".".repeat(40)).repeat(30);
    let (_folder, path) = file("hall.map", &format!("height 30\nwidth 40\nmap\n{rows}"));
    let mut user = User::with_file(&path);
    user.click("Add a roaming fleet");
    user.enter_in("Count", "100");
    let whereabouts = |user: &User| Vec::from_iter(user.texts().into_iter().filter(|text| text.contains("] at ")));
    let before = whereabouts(&user);
    user.key(Key::F10);
    let moved = whereabouts(&user).iter().zip(&before).filter(|(now, then)| now != then).count();
    assert!(before.len() == 100 && moved > 10, "{moved} of {} moved", before.len());
}
