//! Deleting parts of a floor, so that nothing is left pointing at them.

use std::collections::{BTreeSet, HashSet};

use cellwright_engine::project::floor::{Fleet, Floor, Lane, Part, Station};

use super::{Edit, Fate, Splice};

type Names<'a> = HashSet<&'a String>;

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
    let fleet_fate = |index, fleet: &Fleet| match goes(Part::Fleet, index) {
        true => Fate::Goes,
        false => trimmed_fleet(fleet, |number| doomed.contains(&Part::Vehicle(index, number)), &places, &stations),
    };
    let fleets = vanishing(floor.fleets.iter().map(|fleet| &fleet.name), |index| {
        matches!(fleet_fate(index, &floor.fleets[index]), Fate::Goes)
    });
    let rules = Splice::deciding(&floor.rules, |index, rule| {
        let joins = |lane: &Lane| {
            (&lane.from, &lane.to) == (&rule.from, &rule.to)
                || (lane.two_way && (&lane.to, &lane.from) == (&rule.from, &rule.to))
        };
        let mut lanes = floor.lanes.iter().enumerate().filter(|(_, lane)| joins(lane)).peekable();
        let loses_lane = lanes.peek().is_some() && lanes.all(|(index, lane)| lane_goes(index, lane));
        let fleet = rule.vehicles.split('[').next().unwrap_or_default().trim().to_owned();
        Fate::unless(goes(Part::Rule, index) || loses_lane || fleets.contains(&fleet))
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

/// A name that two parts share stays as long as one of them does.
fn vanishing<'a>(names: impl Iterator<Item = &'a String>, goes: impl Fn(usize) -> bool) -> Names<'a> {
    let (gone, kept): (Vec<_>, Vec<_>) = names.enumerate().partition(|(index, _)| goes(*index));
    let mut gone: Names = gone.into_iter().map(|(_, name)| name).collect();
    kept.into_iter().for_each(|(_, name)| _ = gone.remove(name));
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
fn trimmed_fleet(old: &Fleet, is_doomed: impl Fn(usize) -> bool, places: &Names, stations: &Names) -> Fate<Fleet> {
    let vehicles = old.vehicles.iter().enumerate();
    let left = vehicles.filter(|(number, vehicle)| !is_doomed(*number) && !places.contains(&vehicle.start));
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
