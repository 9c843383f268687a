//! The same for the floors in layout files that are named on the command line.

use std::path::Path;
use std::time::Duration;

use cellwright::layouts;
use cellwright_engine::project;
use cellwright_engine::project::floor::Floor;
use egui::{Event, Key, Modifiers, MouseWheelUnit, TouchPhase, vec2};

use egui_kittest::kittest::Queryable;

use super::{REPEATS, Window, drag, frame, key_down, median, opened, press, timed};

const VEHICLES: usize = 100;
const COLUMNS: [&str; 6] = ["import", "pan (all)", "pan (near)", "drag", "delete", "round"];

pub fn report(files: &[String], folder: &Path) {
    println!("Median milliseconds. Import lasts until the studio is idle; the rest are frames.\n");
    println!("{:>8}{}", "places", COLUMNS.map(|name| format!("{name:>14}")).concat());
    for file in files {
        let (places, times) = measure(Path::new(file), folder);
        println!("{places:>8}{}", times.map(|time| format!("{:>14.2}", time.as_secs_f64() * 1e3)).concat());
    }
}

fn measure(path: &Path, folder: &Path) -> (usize, [Duration; COLUMNS.len()]) {
    let import = median(3, |_| timed(|| drop(opened(path))));
    let window = &mut opened(path);
    let (places, all) = (floor(window).places.len(), pan(window));
    let name = floor(window).places[places / 2].name.clone();
    press(window, Modifiers::COMMAND, Key::K);
    window.event(Event::Text(name.clone()));
    press(window, Modifiers::NONE, Key::Enter);
    let near = pan(window);
    let dragging = drag(window, &format!("Place {name}"), |window| Some(floor(window).places[places / 2].at));
    let delete = frame(window, key_down(Modifiers::NONE, Key::Delete)) + timed(|| window.step());
    assert_eq!(floor(window).places.len(), places - 1, "the place was deleted");
    (places, [import, all, near, dragging, delete, round(path, folder)])
}

fn pan(window: &mut Window) -> Duration {
    frame(window, Event::PointerMoved(egui::pos2(700.0, 300.0)));
    let scroll = |step: usize| Event::MouseWheel {
        unit: MouseWheelUnit::Point,
        delta: vec2(if step.is_multiple_of(2) { 5.0 } else { -5.0 }, 0.0),
        phase: TouchPhase::Move,
        modifiers: Modifiers::NONE,
    };
    median(REPEATS, |step| frame(window, scroll(step)))
}

/// The frame that plays a round of roaming vehicles, and the one that shows it.
fn round(path: &Path, folder: &Path) -> Duration {
    let (fleet, (project, _)) = (folder.join("fleet.ron"), layouts::import(path, Some(VEHICLES)).expect("it imports"));
    std::fs::write(&fleet, project::write(&project, None)).expect("the project can be written");
    let window = &mut opened(&fleet);
    let time = median(REPEATS, |_| frame(window, key_down(Modifiers::NONE, Key::F10)) + timed(|| window.step()));
    let last = format!("Step {REPEATS}");
    assert!(window.query_all_by_label_contains(&last).next().is_some(), "the rounds were played");
    time
}

fn floor(window: &Window) -> &Floor {
    window.state().project().and_then(|project| project.floor.as_ref()).expect("the floor is open")
}
