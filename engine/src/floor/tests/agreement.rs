//! Seeded random floors, on which every way of answering must agree with the naive reference.

use std::collections::BTreeSet;
use std::sync::Arc;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::reference::Reference;
use super::{checked, model_of, verdicts};
use crate::check::{Engine, Question};
use crate::control::Control;
use crate::floor::crossings::crossings;
use crate::floor::network::Network;
use crate::floor::{clash, import};
use crate::model::Model;
use crate::project::floor::{Amount, Fleet, Floor, Lane, Place, Routing, Station, Vehicle};
use crate::project::{Point, Project};
use crate::source::Options;
use crate::step::{Choices, Simulator};
use crate::{export, ispl};

/// A ring, so that every station can be reached, with some lanes across it.
fn random_project(seed: u64) -> Project {
    let mut dice = ChaCha8Rng::seed_from_u64(seed);
    let (vehicles, mut floor) = (if seed.is_multiple_of(6) { 3 } else { 2 }, Floor::default());
    let (places, roomy) = (dice.random_range(3..=7 - vehicles), if seed.is_multiple_of(3) { 0.5 } else { 0.0 });
    let name = |place: usize| format!("p{place}");
    for place in 0..places {
        let capacity = Amount(1 + u32::from(dice.random_bool(roomy)));
        floor.places.push(Place { name: name(place), at: Point(place as f32, 0.0), capacity, ..Place::default() });
        let across =
            (place + 2..places - usize::from(place == 0)).filter(|_| dice.random_bool(0.2)).collect::<Vec<_>>();
        for to in across.into_iter().chain([(place + 1) % places]) {
            let (two_way, rounds) = (dice.random_bool(0.35), Amount([1, 1, 1, 1, 2, 3][dice.random_range(0..6)]));
            floor.lanes.push(Lane { from: name(place), to: name(to), two_way, rounds, ..Lane::default() });
        }
    }
    for station in 0..3 {
        let places = (0..dice.random_range(1..=2)).map(|_| name(dice.random_range(0..places))).collect();
        let rounds = Amount(1 + u32::from(dice.random_bool(0.2)));
        floor.stations.push(Station { name: format!("S{station}"), places, rounds, ..Station::default() });
    }
    let vehicle = |start| Vehicle {
        start: name(start),
        cycle: (0..dice.random_range(1..=5 - vehicles)).map(|_| format!("S{}", dice.random_range(0..3))).collect(),
        routing: dice.random_bool(0.25).then_some(Routing::Free),
        range: [None, None, None, None, Some(0), Some(2)][dice.random_range(0..6)],
    };
    floor.fleets.push(Fleet {
        name: "V".to_owned(),
        vehicles: (0..vehicles).map(vehicle).collect(),
        ..Fleet::default()
    });
    Project { floor: Some(floor), ..Project::default() }
}

fn named(verdicts: [bool; 3]) -> [&'static str; 3] {
    verdicts.map(|holds| if holds { "holds" } else { "fails" })
}

#[test]
fn states_and_verdicts_are_those_of_the_reference() {
    let mut kinds = BTreeSet::new();
    for seed in 0..300 {
        let project = random_project(seed);
        let (reference, model) = (Reference::explore(project.floor.as_ref().unwrap()), model_of(&project, &[]));
        let (report, expected) = (checked(&model, Engine::Explicit), reference.verdicts());
        assert_eq!(report.reachable_states, Some(reference.states.len().to_string()), "seed {seed}");
        assert_eq!(verdicts(&report), named(expected), "seed {seed}");
        let found = clash::find(&model, model.floor.as_ref().unwrap(), &Control::default());
        assert!(found.is_none_or(|run| !expected[0] && run.replay(&model).is_ok()), "seed {seed}");
        kinds.insert(expected);
    }
    assert_eq!(kinds.len(), 4, "each property must be the first to fail somewhere: {kinds:?}");
}

#[test]
fn derived_variables_mean_the_same_however_they_are_held() {
    let formulas = ["AG(K(V[1], free(p1)) or K(V[1], not free(p1)))", "EF K(V[2], at(V[1], p0))"];
    for seed in (1..14).filter(|seed| seed % 6 != 0) {
        let model = model_of(&random_project(seed), &formulas);
        let listed = checked(&model, Engine::Explicit);
        assert_eq!(listed, checked(&model, Engine::Symbolic), "seed {seed}");
        let stored = checked(&Arc::new(Model { derived: Default::default(), ..(*model).clone() }), Engine::Explicit);
        assert_eq!(
            (verdicts(&stored), stored.reachable_states),
            (verdicts(&listed), listed.reachable_states),
            "seed {seed}"
        );
    }
}

#[test]
fn the_ispl_export_has_the_same_verdicts() {
    for (seed, formulas) in (1..12).map(|seed| (seed, &[][..])).chain([(4, &["EF K(V[2], at(V[1], p0))"][..])]) {
        let model = model_of(&random_project(seed), formulas);
        let text = export::ispl(&model, &Question::whole(&model).properties, &Control::default()).unwrap().text;
        let exported = Arc::new(ispl::compile(&text, &Options::default()).unwrap());
        assert_eq!(
            verdicts(&checked(&exported, Engine::Explicit)),
            verdicts(&checked(&model, Engine::Explicit)),
            "seed {seed}"
        );
    }
}

/// With this many vehicles, the stepper finds the comparisons that a move concerns by their values.
#[test]
fn a_crowd_is_stepped_as_the_plain_rounds_are() {
    for (range, capacity, rounds) in [(1, 1, 1), (0, 1, 2), (2, 2, 1)] {
        let mut imported = import::map(&format!("height 6\nwidth 6\nmap\n{}", "......\n".repeat(6))).unwrap();
        imported.add_roaming_fleet(12);
        let floor = &mut imported.floor;
        floor.fleets[0].range = Amount(range);
        floor.places.iter_mut().skip(9).for_each(|place| place.capacity = Amount(capacity));
        floor.lanes.iter_mut().step_by(3).for_each(|lane| lane.rounds = Amount(rounds));
        let model = model_of(&imported.into_project("hall", Some(12)), &[]);
        let mut simulator = Simulator::new(Arc::clone(&model), 0).unwrap();
        for seed in 0..6 {
            simulator.set_seed(seed);
            simulator.go_to(seed as usize % 3);
            (0..10).find_map(|_| simulator.step(&Choices::default()).err());
            assert_eq!(simulator.run().excerpt(0..=20).replay(&model), Ok(()), "range {range}, seed {seed}");
        }
    }
}

#[test]
fn crossings_are_those_that_comparing_all_pairs_finds() {
    for seed in 0..20 {
        let mut dice = ChaCha8Rng::seed_from_u64(seed);
        let mut end = |near: [i32; 2], reach: i32| near.map(|value| value + dice.random_range(-reach..=reach));
        let mut lane = || Some(end([0, 0], 30)).map(|from| [from, end(from, 3)]);
        let lanes: Vec<[[i32; 2]; 2]> = std::iter::from_fn(&mut lane).take(100).collect();
        let mut floor = Floor::default();
        for (index, ends) in lanes.iter().enumerate() {
            let [from, to] = ["from", "to"].map(|end| format!("{end}{index}"));
            for (name, [x, y]) in [&from, &to].into_iter().zip(*ends) {
                floor.places.push(Place { name: name.clone(), at: Point(x as f32, y as f32), ..Place::default() });
            }
            floor.lanes.push(Lane { from, to, ..Lane::default() });
        }
        // The lines meet at `t / scale` along the one lane and `u / scale` along the other.
        let cross = |[one, other]: &[usize; 2]| {
            let ([p, q], [r, s]) = (lanes[*one], lanes[*other]);
            let area = |[a, b]: [[i32; 2]; 2], [c, d]: [[i32; 2]; 2]| {
                (b[0] - a[0]) * (d[1] - c[1]) - (b[1] - a[1]) * (d[0] - c[0])
            };
            let (scale, t, u) = (area([p, q], [r, s]), area([p, r], [r, s]), area([p, r], [p, q]));
            [t, u].iter().all(|part| (1..scale.abs()).contains(&(part * scale.signum())))
        };
        let pairs = (0..lanes.len()).flat_map(|other| (0..other).map(move |one| [one, other]));
        assert_eq!(crossings(&floor, &Network::new(&floor)), pairs.filter(cross).collect(), "seed {seed}");
    }
}
