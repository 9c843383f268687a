//! Times the simulator: a step as the agents grow in number, and scrubbing through a million steps.
//! Then times opening a floor, and saving it with one place moved.
//!
//! `cargo bench --bench simulator`

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cellwright_engine::model::Model;
use cellwright_engine::project;
use cellwright_engine::source::{Options, Source};
use cellwright_engine::step::{Choices, Simulator};

const LONG_RUN: usize = 1_000_000;
const JUMPS: usize = 1_000;
const REPEATS: usize = 5;
/// Some runs end, so each measurement plays as many as this takes.
const STEPS_MEASURED: usize = 5_000;

fn main() {
    println!("| Model | N | Microseconds a step |\n|---|---|---|");
    let table = [
        ("auction", sample("auction"), &[10, 100, 1_000][..]),
        ("distributor", sample("distributor"), &[10, 100]),
        ("vehicles on 900 places", grid(30), &[10, 100, 300]),
    ];
    for (name, text, sizes) in table {
        for size in sizes {
            let start = Simulator::new(model(&text, *size), 0).expect("the model has an initial state");
            let best = (0..REPEATS).map(|_| step_time(&start)).min().unwrap_or_default();
            println!("| {name} | {size} | {:.1} |", best.as_secs_f64() * 1e6);
        }
    }
    println!("\n| Model | N | Seconds for a million steps | MB | Microseconds a jump |\n|---|---|---|---|---|");
    long_run("distributor", 10);
    long_run("charger", 30);
    println!("\n| Places | Seconds to open | Seconds to save |\n|---|---|---|");
    [75, 240].into_iter().for_each(open_and_save);
}

fn sample(name: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("sample-projects/{name}.ron"));
    std::fs::read_to_string(path).expect("the sample exists")
}

/// A square floor whose `N` vehicles go between two corners.
fn grid(side: usize) -> String {
    let (mut places, mut lanes, last) = (String::new(), String::new(), side * side - 1);
    for place in 0..=last {
        let (x, y) = (place % side, place / side);
        places += &format!(r#"(name: "p{place}", at: ({x}, {y})),"#);
        for next in [(x + 1 < side).then_some(place + 1), (y + 1 < side).then_some(place + side)].iter().flatten() {
            lanes += &format!(r#"(from: "p{place}", to: "p{next}", two_way: true),"#);
        }
    }
    format!(
        r#"(version: 1, constants: [(name: "N", value: 1)], floor: (places: [{places}], lanes: [{lanes}],
            stations: [(name: "First", places: ["p0"]), (name: "Last", places: ["p{last}"])],
            fleets: [(name: "Vehicle", count: "N", range: 1, vehicles: [(start: "p0", cycle: ["Last", "First"])])]))"#
    )
}

fn model(text: &str, size: i64) -> Arc<Model> {
    let project = project::read(text).expect("the project can be read");
    let options = Options { constants: vec![("N".to_owned(), size)], ..Options::default() };
    let source = Source::Project(Box::new(project::Project { properties: Vec::new(), ..project }));
    Arc::new(source.compile(&options).expect("the sample compiles"))
}

fn step_time(start: &Simulator) -> Duration {
    let (mut steps, mut spent) = (0, Duration::ZERO);
    while steps < STEPS_MEASURED {
        let mut simulator = start.clone();
        simulator.set_seed(steps as u64);
        let began = Instant::now();
        while simulator.position() < STEPS_MEASURED && simulator.step(&Choices::default()).is_ok() {}
        (steps, spent) = (steps + simulator.position(), spent + began.elapsed());
    }
    spent / steps as u32
}

fn long_run(name: &str, size: i64) {
    let mut simulator = Simulator::new(model(&sample(name), size), 0).expect("the sample has an initial state");
    let began = Instant::now();
    (0..LONG_RUN).for_each(|_| simulator.step(&Choices::default()).expect("the sample runs forever"));
    let (playing, began) = (began.elapsed(), Instant::now());
    // A stride with no factor in common with the length scatters the jumps.
    (0..JUMPS).for_each(|jump| simulator.go_to(jump * 618_033 % LONG_RUN));
    let (jump, megabytes) = (began.elapsed() / JUMPS as u32, simulator.run().bytes() >> 20);
    println!("| {name} | {size} | {:.1} | {megabytes} | {} |", playing.as_secs_f64(), jump.as_micros());
}

fn open_and_save(side: usize) {
    let text = project::write(&project::read(&grid(side)).expect("the floor can be read"), None);
    let began = Instant::now();
    let mut project = project::read(&text).expect("what was written can be read");
    let (opening, began) = (began.elapsed(), Instant::now());
    project.floor.iter_mut().for_each(|floor| floor.places[0].at.0 -= 1.0);
    std::hint::black_box(project::write(&project, Some(&text)));
    println!("| {} | {:.3} | {:.3} |", side * side, opening.as_secs_f64(), began.elapsed().as_secs_f64());
}
