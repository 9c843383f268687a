//! Times the editor's everyday operations, through the real widgets, on machines of growing size.

use std::path::Path;
use std::time::{Duration, Instant};

use cellwright::studio::Studio;
use cellwright_engine::project::{self, Machine, Outcome, Point, Project, Property, State, Transition, Variable};
use egui::{Event, Key, Modifiers, PointerButton, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

const SIZES: [usize; 3] = [30, 300, 3000];
const REPEATS: usize = 15;
const COLUMNS: [&str; 7] = ["open", "frame (all)", "frame (near)", "drag", "type", "undo", "save"];

/// Adds one more, under a name.
type Growth = fn(&mut Project, String);
const CROWDS: [(&str, Growth); 4] = [
    ("agents", |project, name| project.templates[0].count = format!("1 + {}", &name[1..])),
    ("variables", |project, name| {
        project.templates[0].variables.push(Variable { name, domain: "bool".to_owned(), ..Variable::default() })
    }),
    ("properties", |project, name| {
        project.properties.push(Property { name, formula: "EF Walker.s3".to_owned(), ..Property::default() })
    }),
    ("problems", |project, name| project.fairness.push(name)),
];

type Window = Harness<'static, Studio>;

fn main() {
    let folder = tempfile::tempdir().expect("a temporary folder can be made");
    println!("Median milliseconds. Open and save last until the studio is idle; the rest are one frame.\n");
    println!("{:>6}{}", "states", COLUMNS.map(|name| format!("{name:>14}")).concat());
    for size in SIZES {
        let path = folder.path().join(format!("{size}.ron"));
        std::fs::write(&path, project::write(&lattice(size), None)).expect("the project can be written");
        println!("{size:>6}{}", measure(&path).map(|time| format!("{:>14.2}", time.as_secs_f64() * 1e3)).concat());
    }
    println!("\nOne frame after three steps, with 10 and with 1,000 of each.\n");
    for (name, grow) in CROWDS {
        let times = [10, 1000].map(|count| {
            let (mut project, path) =
                (Project { allow_deadlocks: true, ..lattice(4) }, folder.path().join("crowd.ron"));
            (0..count).for_each(|index| grow(&mut project, format!("n{index}")));
            std::fs::write(&path, project::write(&project, None)).expect("the project can be written");
            let window = &mut opened(&path);
            (0..3).for_each(|_| press(window, Modifiers::NONE, Key::F10));
            median(REPEATS, |_| timed(|| window.step()))
        });
        println!("{name:>10}{}", times.map(|time| format!("{:>10.2}", time.as_secs_f64() * 1e3)).concat());
    }
}

/// States on a square grid, each with an arrow to the next and one to the state below.
fn lattice(size: usize) -> Project {
    let (columns, name) = (size.isqrt(), |index: usize| format!("s{index}"));
    let at = |index: usize| Some(Point((index % columns) as f32 * 220.0, (index / columns) as f32 * 160.0));
    let states =
        (0..size).map(|index| State { name: name(index), initial: index == 0, at: at(index), ..State::default() });
    let ends = (0..size).flat_map(|from| [("next", from, from + 1), ("down", from, from + columns)]);
    let transitions = ends.filter(|(action, _, to)| *to < size && (*action == "down" || to % columns != 0)).map(
        |(action, from, to)| Transition {
            from: name(from),
            action: action.to_owned(),
            outcomes: vec![Outcome { to: name(to), ..Outcome::default() }],
            ..Transition::default()
        },
    );
    let walker = Machine {
        name: "Walker".to_owned(),
        states: states.collect(),
        transitions: transitions.collect(),
        ..Machine::default()
    };
    Project { templates: vec![walker], ..Project::default() }
}

fn measure(path: &Path) -> [Duration; COLUMNS.len()] {
    let open = median(3, |_| timed(|| drop(opened(path))));
    let window = &mut opened(path);
    let all = median(REPEATS, |_| timed(|| window.step()));
    press(window, Modifiers::COMMAND, Key::K);
    window.event(Event::Text("s7".to_owned()));
    press(window, Modifiers::NONE, Key::Enter);
    let near = median(REPEATS, |_| timed(|| window.step()));
    let dragging = drag(window, "State s7", |window| state(window).at);
    press(window, Modifiers::NONE, Key::F2);
    let typing = median(REPEATS, |_| frame(window, Event::Text("x".to_owned())));
    press(window, Modifiers::NONE, Key::Enter);
    assert_eq!(state(window).name.len(), REPEATS, "the typing reached the state");
    let undo = median(REPEATS, |_| {
        window.input_mut().events.push(key_down(Modifiers::COMMAND, Key::Z));
        window.step();
        let redrawing = timed(|| window.step());
        press(window, Modifiers::COMMAND, Key::Y);
        redrawing
    });
    let save = median(3, |_| {
        press(window, Modifiers::NONE, Key::ArrowDown);
        timed(|| {
            frame(window, key_down(Modifiers::COMMAND, Key::S));
            wait(window);
        })
    });
    assert!(std::fs::read_to_string(path).is_ok_and(|text| text.contains(&state(window).name)), "the edits were saved");
    [open, all, near, dragging, typing, undo, save]
}

fn drag(window: &mut Window, label: &str, position: impl Fn(&Window) -> Option<Point>) -> Duration {
    let (before, start) = (position(window), window.get_by_label(label).rect().center());
    let button = |pos, pressed| Event::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    };
    frame(window, Event::PointerMoved(start));
    frame(window, button(start, true));
    // Each move is further than the grid's step, so that each frame has an edit to draw.
    let spot = |step: usize| start + vec2(60.0 + 60.0 * (step % 2) as f32, 30.0);
    let time = median(REPEATS, |step| frame(window, Event::PointerMoved(spot(step))));
    frame(window, button(spot(0), false));
    window.run_steps(2);
    assert_ne!(position(window), before, "the drag moved it");
    time
}

fn state(window: &Window) -> &State {
    &window.state().project().expect("the project is open").templates[0].states[7]
}

fn opened(path: &Path) -> Window {
    let builder = Harness::builder().with_size([1500.0, 900.0]).with_step_dt(0.02);
    let mut window = builder.build_eframe(|creation| Studio::new(&creation.egui_ctx, Some(path.to_owned())));
    wait(&mut window);
    window
}

fn wait(window: &mut Window) {
    while window.state().is_busy() {
        std::thread::sleep(Duration::from_millis(1));
        window.step();
    }
}

fn key_down(modifiers: Modifiers, key: Key) -> Event {
    Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers }
}

fn press(window: &mut Window, modifiers: Modifiers, key: Key) {
    window.key_press_modifiers(modifiers, key);
    window.run_steps(3);
    wait(window);
}

fn frame(window: &mut Window, event: Event) -> Duration {
    window.input_mut().events.push(event);
    timed(|| window.step())
}

fn timed(work: impl FnOnce()) -> Duration {
    let started = Instant::now();
    work();
    started.elapsed()
}

fn median(count: usize, sample: impl FnMut(usize) -> Duration) -> Duration {
    let mut times: Vec<Duration> = (0..count).map(sample).collect();
    times.sort();
    times[count / 2]
}
