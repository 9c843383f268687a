//! Edits of random floors with rules, judged by the compiler and the checker.

use std::sync::Arc;

use cellwright_engine::assist::Ways;
use cellwright_engine::check::{Engine, Question, check};
use cellwright_engine::compile::compile;
use cellwright_engine::control::Control;
use cellwright_engine::diagnostic::Severity;
use cellwright_engine::project::floor::{Amount, Fleet, Floor, Lane, Part, Place, Routing, Rule, Station, Vehicle};
use cellwright_engine::project::{Configuration, Element, Point, Project, Setting};
use cellwright_engine::source::Options;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{cut, elements, everything, floor, paste};
use crate::studio::document::{Command, Document};
use crate::studio::floor::edit::{Edit, Splice};

const PLACES: [&str; 4] = ["a", "b", "c", "d"];

/// A ring with stations at `a` and `b`, and two more lanes, which may run beside others.
fn random_project(random: &mut ChaCha8Rng) -> Project {
    let mut ends = vec![(0, 1), (1, 2), (2, 3), (3, 0)];
    ends.extend([0, 2].map(|from| (from, (from + random.random_range(1..4)) % 4)));
    let lane = |(from, to): (usize, usize)| Lane {
        from: PLACES[from].to_owned(),
        to: PLACES[to].to_owned(),
        two_way: random.random(),
        rounds: Amount(random.random_range(1..=3)),
        ..Lane::default()
    };
    let place = |(x, name): (u8, &str)| Place { name: name.to_owned(), at: Point(x.into(), 0.0), ..Place::default() };
    let station = |at: &str| Station { name: at.to_uppercase(), places: vec![at.to_owned()], ..Station::default() };
    let mut floor = Floor {
        places: (0..).zip(PLACES).map(place).collect(),
        lanes: ends.into_iter().map(lane).collect(),
        stations: ["a", "b"].map(station).into(),
        ..Floor::default()
    };
    let starts = PLACES.choose_multiple(random, 2).map(|start| (*start).to_owned());
    let vehicles = Vec::from_iter(starts.map(|start| Vehicle { start, ..Vehicle::default() }));
    floor.fleets.push(Fleet {
        name: "V".to_owned(),
        count: if random.random_bool(0.3) { "2" } else { "" }.to_owned(),
        routing: if random.random() { Routing::Free } else { Routing::Shortest },
        range: Amount(20),
        cycle: vec!["A".to_owned(), "B".to_owned()],
        vehicles,
        ..Fleet::default()
    });
    let mut rules = random_rules(&floor, random);
    let setting = |rule: Rule| Setting {
        agent: rule.vehicles,
        action: format!("move({}, {})", rule.from, rule.to),
        guard: rule.guard,
    };
    let settings = rules.split_off(5).into_iter().map(setting).collect();
    let configurations = vec![Configuration { name: "kept".to_owned(), settings }];
    Project { floor: Some(Floor { rules, ..floor }), configurations, ..Project::default() }
}

fn random_rules(floor: &Floor, random: &mut ChaCha8Rng) -> Vec<Rule> {
    let (ways, mut rules) = (Ways::new(floor), Vec::new());
    let names = Vec::from_iter(floor.places.iter().map(|place| &place.name).chain(ways.stops()));
    while rules.len() < 8 {
        let [from, to, one, other] = [(); 4].map(|()| (*names.choose(random).unwrap()).clone());
        let guards = [
            format!("free({one})"),
            format!("free({one}) and free({other})"),
            format!("goal == A or not free({one})"),
            format!("load({one}) + load({other}) < 1"),
        ];
        if ways.has(&[from.clone(), to.clone()]) && ![&one, &other].contains(&&from) {
            let vehicles = (*["V", "V[1]", "V[2]"].choose(random).unwrap()).to_owned();
            rules.push(Rule { vehicles, from, to, guard: guards.choose(random).unwrap().clone() });
        }
    }
    rules
}

fn under_configuration(project: &Project) -> Options {
    Options { settings: project.configurations[0].settings.clone(), ..Options::default() }
}

/// The number of states and the verdicts.
fn behaviour(project: &Project) -> (Option<String>, Vec<&'static str>) {
    let model = Arc::new(compile(project, &under_configuration(project)).unwrap());
    let question = Question { engine: Engine::Explicit, ..Question::whole(&model) };
    let report = check(&model, &question, &Control::default(), |_, _| {});
    (report.reachable_states, report.properties.iter().map(|(_, answer)| answer.verdict.name()).collect())
}

/// An edit can cut off a station, or a place that a rule watches. Those are for the user to mend.
fn expect_nothing_dangling(project: &Project, seed: u64) {
    let errors = compile(project, &under_configuration(project)).err().unwrap_or_default();
    for error in errors.iter().filter(|it| it.severity == Severity::Error).map(ToString::to_string) {
        assert!(["cannot reach", "range", "no free place"].iter().any(|it| error.contains(it)), "seed {seed}: {error}");
    }
}

fn for_random_floors(count: u64, mut test: impl FnMut(u64, Document, &mut ChaCha8Rng)) {
    for seed in 0..count {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        test(seed, Document::new(random_project(&mut random)), &mut random);
    }
}

#[test]
fn cutting_everything_and_pasting_it_gives_the_same_project() {
    for_random_floors(200, |seed, mut document, _| {
        let (before, all) = (document.project().clone(), everything(&document));
        let clip = cut(&mut document, all);
        assert!(floor(&document).rules.is_empty(), "seed {seed}");
        paste(&mut document, clip, None);
        assert_eq!(*document.project(), before, "seed {seed}");
    });
}

#[test]
fn cutting_places_and_vehicles_and_pasting_them_keeps_the_states_and_the_verdicts() {
    for_random_floors(150, |seed, mut document, random| {
        let before = behaviour(document.project());
        let parts = [Part::Place(2), Part::Place(3), Part::Vehicle(0, 0), Part::Vehicle(0, 1), Part::Rule(0)];
        let count = random.random_range(1..=3);
        let clip = cut(&mut document, parts.choose_multiple(random, count).copied().map(Element::Floor).collect());
        paste(&mut document, clip, None);
        assert_eq!(behaviour(document.project()), before, "seed {seed}");
    });
}

#[test]
fn no_deletion_leaves_a_dangling_rule() {
    for_random_floors(300, |seed, mut document, random| {
        let mut parts = Vec::from_iter(everything(&document));
        parts.extend(elements(&[Part::Vehicle(0, 0), Part::Vehicle(0, 1), Part::Fleet(0)]));
        let count = random.random_range(1..=2);
        document.apply(Command::Delete(parts.choose_multiple(random, count).copied().collect()), None);
        expect_nothing_dangling(document.project(), seed);
    });
}

#[test]
fn no_change_of_a_lane_leaves_a_dangling_rule() {
    for_random_floors(300, |seed, mut document, random| {
        let lanes = Splice::changing(&floor(&document).lanes, [random.random_range(0..6)], |lane| {
            match random.random_range(0..4) {
                0 => lane.rounds.0 = random.random_range(1..=4),
                1 => lane.two_way ^= true,
                2 => std::mem::swap(&mut lane.from, &mut lane.to),
                _ => lane.to = PLACES.into_iter().find(|it| *it != lane.from && *it != lane.to).unwrap().to_owned(),
            }
        });
        document.apply(Command::Floor(Box::new(Edit { lanes, ..Edit::default() })), None);
        expect_nothing_dangling(document.project(), seed);
    });
}
