//! Deleting parts of a floor, so that nothing is left pointing at them.

use std::collections::BTreeSet;

use cellwright_engine::assist::Ways;
use cellwright_engine::project::floor::{Fleet, Floor, Lane, Part, Station};
use cellwright_engine::project::{Configuration, Project};
use rustc_hash::FxHashSet;

use super::ruling::{self, Passage, Renamed, Ruling};
use super::{Edit, Fate, Splice};
use crate::studio::floor::parts;

type Names<'a> = FxHashSet<&'a String>;

/// A place takes its lanes and vehicles with it, a lane its rules, and a station its stops in cycles.
pub struct Removal<'a> {
    floor: &'a Floor,
    doomed: &'a BTreeSet<Part>,
    places: Names<'a>,
    /// Of all but the rules.
    edit: Edit,
}

/// The floor that a removal leaves.
pub struct Remainder {
    floor: Floor,
    ways: Ways,
}

/// The edit, and the configurations that go with it.
pub fn without(project: &Project, floor: &Floor, doomed: &BTreeSet<Part>) -> (Edit, Vec<Configuration>) {
    let (removal, same) = (Removal::new(floor, doomed), Renamed::new());
    if !ruling::has_any(project, floor) {
        return (removal.edit, project.configurations.clone());
    }
    let (whole, remainder) = (Ways::new(floor), removal.remainder());
    let passage = removal.passage(&whole, &remainder, &same);
    let spared = floor.rules.iter().enumerate().filter(|(index, _)| !doomed.contains(&Part::Rule(*index)));
    let rules = Vec::from_iter(spared.flat_map(|(_, rule)| removal.rule(rule, &passage, &remainder)));
    let configurations = ruling::configurations(project, floor, |it| removal.rule(it, &passage, &remainder));
    (Edit { rules: Splice::between(&floor.rules, &rules), ..removal.edit }, configurations)
}

impl<'a> Removal<'a> {
    pub fn new(floor: &'a Floor, doomed: &'a BTreeSet<Part>) -> Self {
        let goes = |part: fn(usize) -> Part, index: usize| doomed.contains(&part(index));
        let places = vanishing(floor.places.iter().map(|place| &place.name), |index| goes(Part::Place, index));
        let bare = Self { floor, doomed, places, edit: Edit::default() };
        let station_fate = |index, station: &Station| match goes(Part::Station, index) {
            true => Fate::Goes,
            false => trimmed_station(station, &bare.places),
        };
        let stations = vanishing(floor.stations.iter().map(|station| &station.name), |index| {
            matches!(station_fate(index, &floor.stations[index]), Fate::Goes)
        });
        let fleet_fate = |index, fleet: &Fleet| match goes(Part::Fleet, index) {
            true => Fate::Goes,
            false => trimmed_fleet(fleet, |number| bare.takes_vehicle(index, number), &stations),
        };
        let edit = Edit {
            places: Splice::deciding(&floor.places, |index, _| Fate::unless(goes(Part::Place, index))),
            lanes: Splice::deciding(&floor.lanes, |index, lane| Fate::unless(bare.takes_lane(index, lane))),
            stations: Splice::deciding(&floor.stations, station_fate),
            walls: Splice::deciding(&floor.walls, |index, _| Fate::unless(goes(Part::Wall, index))),
            zones: Splice::deciding(&floor.zones, |index, _| Fate::unless(goes(Part::Zone, index))),
            fleets: Splice::deciding(&floor.fleets, fleet_fate),
            ..Edit::default()
        };
        Self { edit, ..bare }
    }

    pub fn remainder(&self) -> Remainder {
        let floor = self.edit.applied_to(self.floor);
        Remainder { ways: Ways::new(&floor), floor }
    }

    pub fn passage<'w>(&self, whole: &'w Ways, remainder: &'w Remainder, same: &'w Renamed) -> Passage<'w> {
        let mut unused = 0..;
        let position = |lane| (!self.takes_lane(lane, &self.floor.lanes[lane])).then(|| unused.next()).flatten();
        let mut passage = Passage::new(whole, &remainder.ways, same, position);
        passage.vanished.extend(ruling::vanished(self.floor, &remainder.floor));
        passage
    }

    /// Vehicles go by their positions, so a rule for one of them must follow it as earlier ones go.
    fn rule<R: Ruling>(&self, rule: &R, passage: &Passage, remainder: &Remainder) -> Vec<R> {
        let (name, number) = parts::ruled(rule.vehicles());
        let find = |floor: &Floor| floor.fleets.iter().position(|fleet| fleet.name == name);
        match (find(self.floor), number) {
            (Some(_), _) if find(&remainder.floor).is_none() => Vec::new(),
            (Some(index), Some(number)) if self.takes_vehicle(index, number) => Vec::new(),
            (Some(index), Some(number)) => {
                let fleet = &self.floor.fleets[index];
                let gone = (0..number.min(fleet.vehicles.len())).filter(|it| self.takes_vehicle(index, *it)).count();
                passage.rule(rule, &parts::vehicle_name(fleet, number - gone))
            }
            _ => passage.rule(rule, rule.vehicles()),
        }
    }

    fn takes_lane(&self, index: usize, lane: &Lane) -> bool {
        self.doomed.contains(&Part::Lane(index)) || self.places.contains(&lane.from) || self.places.contains(&lane.to)
    }

    fn takes_vehicle(&self, fleet: usize, number: usize) -> bool {
        self.floor.fleets[fleet].vehicles.get(number).is_some_and(|vehicle| {
            self.doomed.contains(&Part::Vehicle(fleet, number)) || self.places.contains(&vehicle.start)
        })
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
