//! Times a frame of each chart, through the real widgets, while its scroll bar is dragged along a run.

use std::time::{Duration, Instant};

use cellwright::studio::Studio;
use cellwright_engine::project;
use egui::{Event, Modifiers, PointerButton};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

/// Receivers in the distributor sample, and steps.
const RUNS: [(i64, usize); 3] = [(16, 10_000), (2, 1_000_000), (1_000, 2_000)];
const JUMPS: usize = 21;
/// What playback at its fastest plays in a frame.
const STEPS_PER_FRAME: usize = 50;

type Window = Harness<'static, Studio>;

fn main() {
    let folder = tempfile::tempdir().expect("a temporary folder can be made");
    let mut sample = project::read(include_str!("../sample-projects/distributor.ron")).expect("the sample can be read");
    sample.properties.clear();
    println!("Median milliseconds a frame.\n\n| Agents | Steps | Sequence | Timeline |\n|---|---|---|---|");
    for (receivers, steps) in RUNS {
        let path = folder.path().join(format!("{receivers}.ron"));
        sample.constants[0].value = receivers;
        std::fs::write(&path, project::write(&sample, None)).expect("the project can be written");
        let builder = Harness::builder().with_size([1500.0, 900.0]).with_step_dt(0.1);
        let window = &mut builder.build_eframe(|creation| Studio::new(&creation.egui_ctx, Some(path)));
        ["Speed", "1000/s", "Play"].into_iter().for_each(|name| click(window, name));
        window.run_steps(steps / STEPS_PER_FRAME);
        // Playback pauses by itself after a million steps.
        window.query_by_label("Pause").into_iter().for_each(|pause| pause.click());
        click(window, "Charts tab");
        let [sequence, timeline] = ["Sequence", "Timeline"].map(|chart| scrub(window, chart).as_secs_f64() * 1e3);
        println!("| {receivers} | {steps} | {sequence:.1} | {timeline:.1} |");
    }
}

fn click(window: &mut Window, name: &str) {
    while window.state().is_busy() {
        std::thread::sleep(Duration::from_millis(1));
        window.step();
    }
    window.run_steps(2);
    window.get_all_by_label(name).last().expect("the widget is there").click();
    window.run_steps(2);
}

fn scrub(window: &mut Window, chart: &str) -> Duration {
    click(window, chart);
    let bar = window.get_by_label("Scroll through the steps").rect().shrink(2.0);
    let (pos, button, modifiers) = (bar.center(), PointerButton::Primary, Modifiers::NONE);
    let mut frame = |event| {
        window.input_mut().events.push(event);
        let began = Instant::now();
        window.step();
        began.elapsed()
    };
    frame(Event::PointerMoved(pos));
    frame(Event::PointerButton { pos, button, pressed: true, modifiers });
    let along = |jump: usize| bar.min.lerp(bar.max, (jump * 13 % JUMPS) as f32 / JUMPS as f32);
    let mut times = Vec::from_iter((0..JUMPS).map(|jump| frame(Event::PointerMoved(along(jump)))));
    frame(Event::PointerButton { pos, button, pressed: false, modifiers });
    times.sort();
    times[JUMPS / 2]
}
