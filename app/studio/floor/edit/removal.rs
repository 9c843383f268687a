//! Deleting parts of a floor, so that nothing is left pointing at them.

use std::collections::BTreeSet;

use cellwright_engine::project::floor::{Fleet, Floor, Lane, Part, Rule, Station};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Edit, Fate, Splice};
use crate::studio::floor::parts;

type Names<'a> = FxHashSet<&'a String>;

/// A place takes its lanes and vehicles with it, a lane its rules, and a station its stops in cycles.
pub fn without(floor: &Floor, doomed: &BTreeSet<Part>) -> Edit {
    let goes = |part: fn(usize) -> Part, index: usize| doomed.contains(&part(index));
    let places = vanishing(floor.places.iter().map(|place| &place.name), |index| goes(Part::Place, index));
    let lane_goes =
        |index, lane: &Lane| goes(Part::Lane, index) || places.contains(&lane.from) || places.contains(&lane.to);
    let station_fate = |index, station: &Station| match goes(Part::Station, index) {
        true => Fate::Goes,
        false => trimmed_station(station, &places),
    };
    let stations = vanishing(floor.stations.iter().map(|station| &station.name), |index| {
        matches!(station_fate(index, &floor.stations[index]), Fate::Goes)
    });
    let vehicle_goes = |fleet: usize, number: usize| {
        doomed.contains(&Part::Vehicle(fleet, number)) || places.contains(&floor.fleets[fleet].vehicles[number].start)
    };
    let fleet_fate = |index, fleet: &Fleet| match goes(Part::Fleet, index) {
        true => Fate::Goes,
        false => trimmed_fleet(fleet, |number| vehicle_goes(index, number), &stations),
    };
    let fleets = vanishing(floor.fleets.iter().map(|fleet| &fleet.name), |index| {
        matches!(fleet_fate(index, &floor.fleets[index]), Fate::Goes)
    });
    let loses_lanes = losing_their_lanes(floor, lane_goes);
    let rules = Splice::deciding(&floor.rules, |index, rule| {
        match goes(Part::Rule, index) || loses_lanes[index] || fleets.contains(&parts::ruled(rule).0.to_owned()) {
            true => Fate::Goes,
            false => following_its_vehicle(floor, rule, vehicle_goes),
        }
    });
    Edit {
        traits: None,
        places: Splice::deciding(&floor.places, |index, _| Fate::unless(goes(Part::Place, index))),
        lanes: Splice::deciding(&floor.lanes, |index, lane| Fate::unless(lane_goes(index, lane))),
        stations: Splice::deciding(&floor.stations, station_fate),
        walls: Splice::deciding(&floor.walls, |index, _| Fate::unless(goes(Part::Wall, index))),
        zones: Splice::deciding(&floor.zones, |index, _| Fate::unless(goes(Part::Zone, index))),
        fleets: Splice::deciding(&floor.fleets, fleet_fate),
        rules,
    }
}

/// For each rule, whether it has lanes and all of them go.
fn losing_their_lanes(floor: &Floor, lane_goes: impl Fn(usize, &Lane) -> bool) -> Vec<bool> {
    let mut all_go: FxHashMap<_, Option<bool>> = floor.rules.iter().map(|it| ((&it.from, &it.to), None)).collect();
    for (index, lane) in floor.lanes.iter().enumerate() {
        for way in parts::ways(lane) {
            all_go.entry(way).and_modify(|so_far| *so_far = Some(so_far.unwrap_or(true) && lane_goes(index, lane)));
        }
    }
    floor.rules.iter().map(|rule| all_go[&(&rule.from, &rule.to)] == Some(true)).collect()
}

/// Vehicles go by their positions, so a rule for one of them must follow it as earlier ones go.
fn following_its_vehicle(floor: &Floor, rule: &Rule, vehicle_goes: impl Fn(usize, usize) -> bool) -> Fate<Rule> {
    let (name, number) = parts::ruled(rule);
    let (Some(fleet), Some(number)) = (floor.fleets.iter().position(|fleet| fleet.name == name), number) else {
        return Fate::Stays;
    };
    let listed = floor.fleets[fleet].vehicles.len();
    match (0..number.min(listed)).filter(|earlier| vehicle_goes(fleet, *earlier)).count() {
        _ if number < listed && vehicle_goes(fleet, number) => Fate::Goes,
        0 => Fate::Stays,
        gone => {
            Fate::Becomes(Rule { vehicles: parts::vehicle_name(&floor.fleets[fleet], number - gone), ..rule.clone() })
        }
    }
}

/// A name that two parts share stays as long as one of them does.
fn vanishing<'a>(names: impl Iterator<Item = &'a String> + Clone, goes: impl Fn(usize) -> bool) -> Names<'a> {
    let mut gone: Names = names.clone().enumerate().filter(|(index, _)| goes(*index)).map(|(_, name)| name).collect();
    for (index, name) in names.enumerate() {
        if gone.contains(name) && !goes(index) {
            gone.remove(name);
        }
    }
    gone
}

fn trimmed_station(station: &Station, places: &Names) -> Fate<Station> {
    let left: Vec<String> = station.places.iter().filter(|place| !places.contains(place)).cloned().collect();
    match left.len() {
        count if count == station.places.len() => Fate::Stays,
        0 => Fate::Goes,
        _ => Fate::Becomes(Station { places: left, ..station.clone() }),
    }
}

/// A fleet that is only a list goes with its last vehicle.
fn trimmed_fleet(old: &Fleet, is_doomed: impl Fn(usize) -> bool, stations: &Names) -> Fate<Fleet> {
    let vehicles = old.vehicles.iter().enumerate();
    let left = vehicles.filter(|(number, _)| !is_doomed(*number));
    let mut fleet = Fleet { vehicles: left.map(|(_, vehicle)| vehicle.clone()).collect(), ..old.clone() };
    for cycle in fleet.vehicles.iter_mut().map(|vehicle| &mut vehicle.cycle).chain([&mut fleet.cycle]) {
        cycle.retain(|station| !stations.contains(station));
    }
    if fleet == *old {
        Fate::Stays
    } else if fleet.vehicles.is_empty() && !old.vehicles.is_empty() && fleet.count.trim().is_empty() {
        Fate::Goes
    } else {
        Fate::Becomes(fleet)
    }
}
