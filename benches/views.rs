//! Times each of the studio's views through its real widgets, on a usual input and on larger ones.
//! An argument keeps only the views whose names contain it.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/studio/user.rs"]
mod user;

use std::time::{Duration, Instant};

use cellwright::samples::SAMPLES;
use cellwright_engine::project::{self, Project};
use egui::{Event, Key, Modifiers, PointerButton, Pos2, vec2};
use user::User;

const FRAMES: usize = 21;
/// What playback at its fastest plays in a frame.
const STEPS_PER_FRAME: usize = 50;

/// A view, what grows in it, its sizes, and how to take its figures.
type Row = (&'static str, &'static str, &'static [usize], fn(usize) -> Figures);
type Figures = Vec<(&'static str, Duration)>;

const ROWS: [Row; 10] = [
    ("Charts", "steps of 2 agents", &[10_000, 100_000], |steps| charts(2, steps)),
    ("Charts", "agents, 2,000 steps", &[16, 160, 1_000], |agents| charts(agents, 2_000)),
    ("Explorer", "agents, up to 500 states", &[3, 30], explorer),
    ("Evidence", "steps of two runs", &[20, 200, 2_000], evidence),
    ("Strategy", "trips", &[20, 200], strategy),
    ("Chance", "rounds", &[15, 150], chance),
    ("Proof", "transitions", &[10, 100], proof),
    ("Sweep", "values", &[100, 1_000, 10_000], sweep),
    ("Floor", "places", &[4_900, 48_400], floor),
    ("Floor", "vehicles on 4,900 places", &[50, 500], fleet),
];

fn main() {
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    println!("An answer lasts until the studio is idle. A frame is the median of {FRAMES}.\n");
    println!("| View | Input | Milliseconds |\n|---|---|---|");
    for (view, dimension, sizes, measure) in ROWS.into_iter().filter(|(view, ..)| view.contains(&filter)) {
        for size in sizes {
            let figures =
                measure(*size).into_iter().map(|(name, time)| format!("{name} {:.1}", time.as_secs_f64() * 1e3));
            println!("| {view} | {size} {dimension} | {} |", Vec::from_iter(figures).join(", "));
        }
    }
}

fn charts(agents: usize, steps: usize) -> Figures {
    let user = &mut opened(&Project { properties: Vec::new(), ..sample("distributor", "N", agents) });
    user.choose("Speed", "1000/s");
    user.click("Play");
    user.harness.run_steps(steps / STEPS_PER_FRAME);
    user.click("Pause");
    user.click("Charts tab");
    let scrub = |chart| {
        user.click(chart);
        let bar = user.rect("Scroll through the steps").shrink(2.0);
        dragging(user, bar.center(), |jump| bar.min.lerp(bar.max, (jump * 13 % FRAMES) as f32 / FRAMES as f32))
    };
    ["sequence frame", "timeline frame"].into_iter().zip(["Sequence", "Timeline"].map(scrub)).collect()
}

fn explorer(agents: usize) -> Figures {
    let user = &mut opened(&sample("distributor", "N", agents));
    user.click("Explorer tab");
    let mut slowest = Duration::ZERO;
    while user.obstacle("Expand all").is_none() {
        slowest = slowest.max(timed(|| user.click("Expand all")));
    }
    let frame = hovering(user, "Explored states");
    vec![
        ("answer", slowest),
        ("frame", frame),
        ("grouping", timed(|| user.choose("Group by view", "As Receiver[1] sees"))),
    ]
}

/// A walker never learns a secret, which matters only at the end of its way.
fn evidence(steps: usize) -> Figures {
    let text = format!(
        r#"(version: 1, allow_deadlocks: true,
        environment: (variables: [(name: "secret", domain: "bool", initial: "any", shown_to: Nobody)]),
        templates: [(name: "Walker", variables: [(name: "n", domain: "0..{steps}")], states: [(name: "on", initial: true)],
            transitions: [(from: "on", action: "walk", guard: "n < {steps}", outcomes: [(to: "on", effects: "n += 1")])])],
        properties: [(name: "learns", formula: "AG(Walker.n == {steps} and secret -> K(Walker, secret))")])"#
    );
    let user = &mut User::with_text("walk.ron", &text);
    user.click("Check");
    vec![("answer", timed(|| user.click("learns: fails"))), ("frame", hovering(user, "Drawing of run 1"))]
}

fn strategy(trips: usize) -> Figures {
    let mut project = sample("shuttle", "TRIPS", trips);
    project.properties.truncate(1);
    let user = &mut opened(&project);
    user.click("Check");
    user.click("Least budgets of cheapest");
    vec![("answer", timed(|| user.click("Budget energy 0"))), ("frame", hovering(user, "Budget energy 0"))]
}

fn chance(rounds: usize) -> Figures {
    let user = &mut opened(&sample("jamming", "STEPS", rounds));
    user.click("Check");
    vec![("answer", timed(|| user.click("Strategy and plot for delivery"))), ("frame", hovering(user, "Plot of"))]
}

/// Robots go round a ring of states, and hold a token in all but the first.
fn proof(transitions: usize) -> Figures {
    let states = (1..transitions).map(|at| format!(r#"(name: "s{at}", at: ({}, {}))"#, at % 10 * 200, at / 10 * 150));
    let arrows = (1..transitions).map(|at| {
        let (to, effects) = if at + 1 == transitions { (0, "busy := false") } else { (at + 1, "") };
        format!(r#"(from: "s{at}", action: "go{at}", outcomes: [(to: "s{to}", effects: "{effects}")])"#)
    });
    let text = format!(
        r#"(version: 1, timing: Interleaved, constants: [(name: "N", value: 2)],
        environment: (variables: [(name: "busy", domain: "bool", shown_to: All)]),
        templates: [(name: "Robot", count: "N", states: [(name: "s0", initial: true, at: (0, 0)), {}], transitions: [
            (from: "s0", action: "take", guard: "!busy", outcomes: [(to: "s1", effects: "busy := true")]), {}])],
        properties: [(name: "alone", formula: "forall i, j in Robot where i != j: AG(Robot[i].s0 or Robot[j].s0)")])"#,
        Vec::from_iter(states).join(", "),
        Vec::from_iter(arrows).join(", "),
    );
    let user = &mut User::with_text("ring.ron", &text);
    vec![("answer", timed(|| user.press(Modifiers::NONE, Key::F7))), ("frame", hovering(user, "alone: proved"))]
}

fn sweep(values: usize) -> Figures {
    let text = r#"(version: 1, constants: [(name: "ODDS", value: 1)],
        templates: [(name: "Die", states: [(name: "held", initial: true), (name: "won", final: true), (name: "lost", final: true)],
            transitions: [(from: "held", action: "throw",
                outcomes: [(to: "won", probability: "1/(ODDS + 1)"), (to: "lost", probability: "ODDS/(ODDS + 1)")])])],
        properties: [(name: "luck", formula: "P=? [F Die.won]")])"#;
    let user = &mut User::with_text("die.ron", text);
    user.click("Sweep tab");
    user.fill("Last value", &values.to_string());
    user.press(Modifiers::NONE, Key::Enter);
    vec![("answer", timed(|| user.click("Start the sweep"))), ("frame", hovering(user, "Plot of"))]
}

fn floor(places: usize) -> Figures {
    let started = Instant::now();
    let user = &mut hall(places);
    let (import, afar) = (started.elapsed(), hovering(user, "Canvas"));
    let middle = user.project().floor.as_ref().expect("the hall is a floor").places[places / 2].name.clone();
    user.run(&middle);
    let start = user.centre(&format!("Place {middle}"));
    let drag = dragging(user, start, |step| start + vec2(60.0 + 60.0 * (step % 2) as f32, 30.0));
    user.press(Modifiers::NONE, Key::F2);
    let rename = median(|_| {
        let time = frame(user, Event::Text("x".to_owned())) + timed(|| user.harness.step());
        user.settle();
        time
    });
    user.press(Modifiers::NONE, Key::Enter);
    user.expect(&[&"x".repeat(FRAMES)]);
    let [delete, add] = [Key::Delete, Key::P].map(|key| keystroke(user, key));
    assert_eq!(user.project().floor.as_ref().map(|floor| floor.places.len()), Some(places), "one went and one came");
    vec![
        ("import", import),
        ("frame from afar", afar),
        ("drag frame", drag),
        ("rename", rename),
        ("delete", delete),
        ("add", add),
    ]
}

fn fleet(vehicles: usize) -> Figures {
    let user = &mut hall(4_900);
    user.click("Add a roaming fleet");
    user.fill("Count", &vehicles.to_string());
    user.press(Modifiers::NONE, Key::Enter);
    let round = median(|_| keystroke(user, Key::F10));
    user.expect(&[&format!("Step {FRAMES} of {FRAMES}")]);
    let frame = hovering(user, "Canvas");
    user.click("Point of view");
    vec![("round", round), ("frame", frame), ("see as", timed(|| user.click_without_waiting("See as Vehicle[1]")))]
}

fn hall(places: usize) -> User {
    let side = places.isqrt();
    let rows = format!("{}\n", ".".repeat(side)).repeat(side);
    let mut user = User::with_text("hall.map", &format!("height {side}\nwidth {side}\nmap\n{rows}"));
    user.click("Recheck after edits");
    user
}

fn sample(file: &str, constant: &str, value: usize) -> Project {
    let sample = SAMPLES.iter().find(|sample| sample.file == file).expect("there is such a sample");
    let mut project = project::read(sample.text).expect("a sample can be read");
    project.constants.iter_mut().filter(|own| own.name == constant).for_each(|own| own.value = value as i64);
    project
}

fn opened(project: &Project) -> User {
    User::with_text("model.ron", &project::write(project, None))
}

fn hovering(user: &mut User, widget: &str) -> Duration {
    let centre = user.centre(widget);
    median(|step| frame(user, Event::PointerMoved(centre + vec2((step % 2) as f32, 0.0))))
}

fn dragging(user: &mut User, pos: Pos2, spot: impl Fn(usize) -> Pos2) -> Duration {
    let button =
        |pressed| Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: Modifiers::NONE };
    frame(user, Event::PointerMoved(pos));
    frame(user, button(true));
    let time = median(|step| frame(user, Event::PointerMoved(spot(step))));
    frame(user, button(false));
    user.settle();
    time
}

/// The frame that takes a key, and the one that shows what it did.
fn keystroke(user: &mut User, key: Key) -> Duration {
    let event = |pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers: Modifiers::NONE };
    let time = frame(user, event(true)) + frame(user, event(false));
    user.settle();
    time
}

fn frame(user: &mut User, event: Event) -> Duration {
    user.harness.input_mut().events.push(event);
    timed(|| user.harness.step())
}

fn timed(work: impl FnOnce()) -> Duration {
    let started = Instant::now();
    work();
    started.elapsed()
}

fn median(sample: impl FnMut(usize) -> Duration) -> Duration {
    let mut times = Vec::from_iter((0..FRAMES).map(sample));
    times.sort();
    times[FRAMES / 2]
}
