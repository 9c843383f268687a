//! Copying and cutting parts of a floor. What is copied is a small floor.

use std::collections::{BTreeSet, HashSet};

use cellwright_engine::assist::Ways;
use cellwright_engine::floor::is_for_vehicles;
use cellwright_engine::project::floor::{Fleet, Floor, Lane, Part, Station};
use cellwright_engine::project::{Configuration, Element, Project};

use super::removal::Removal;
use super::ruling::{self, Passage, Renamed, Ruling};
use crate::studio::floor::parts::{self, selected};

/// In its rules, the vehicles that it has count from 1, and the rest of their fleet after them.
#[derive(Clone, Default)]
pub struct Clip {
    /// Its lanes, vehicles and rules can name parts that stayed behind.
    pub floor: Floor,
    /// The settings that a cut took out of each.
    pub configurations: Vec<Configuration>,
}

/// The parts that go into a clip.
struct Choice<'a> {
    floor: &'a Floor,
    selection: &'a BTreeSet<Element>,
    is_cut: bool,
    lanes: Vec<usize>,
    /// For each fleet.
    vehicles: Vec<Vec<usize>>,
    /// Without rules.
    piece: Floor,
}

/// Lanes and stations bring their places. Places bring the lanes between them, and the stations and vehicles on them.
/// Lanes bring their rules, and a vehicle that comes without its place brings its own.
pub fn copy(floor: &Floor, selection: &BTreeSet<Element>) -> Option<Clip> {
    if parts::among(selection).next()? == Part::Whole {
        return Some(Clip { floor: Floor { picture: None, ..floor.clone() }, ..Clip::default() });
    }
    Some(Choice::new(floor, selection, false).into_clip(None))
}

/// A cut also brings the lanes that it tears off, and every rule and setting that it removes or weakens.
pub fn cut(project: &Project, selection: &BTreeSet<Element>) -> Option<Clip> {
    let floor = project.floor.as_ref()?;
    match parts::among(selection).next()? {
        Part::Whole => copy(floor, selection),
        _ => Some(Choice::new(floor, selection, true).into_clip(Some(project))),
    }
}

impl<'a> Choice<'a> {
    fn new(floor: &'a Floor, selection: &'a BTreeSet<Element>, is_cut: bool) -> Self {
        let has = |part| selection.contains(&Element::Floor(part));
        let own: HashSet<&String> =
            selected!(selection, Place).filter_map(|at| Some(&floor.places.get(at)?.name)).collect();
        let is_within = |it: &Station| !it.places.is_empty() && it.places.iter().all(|at| own.contains(at));
        let stations =
            (0..floor.stations.len()).filter(|at| has(Part::Station(*at)) || is_within(&floor.stations[*at]));
        let stations = picked(&floor.stations, stations);
        let is_tied = |lane: &Lane| match (own.contains(&lane.from), own.contains(&lane.to)) {
            (true, true) => true,
            (from, to) => is_cut && (from || to),
        };
        let lanes = (0..floor.lanes.len()).filter(|at| has(Part::Lane(*at)) || is_tied(&floor.lanes[*at]));
        let lanes = Vec::from_iter(lanes);
        let (mut fleets, mut vehicles) = (Vec::new(), Vec::new());
        for (index, fleet) in floor.fleets.iter().enumerate() {
            let is_whole = has(Part::Fleet(index));
            let is_copied = |at: usize| has(Part::Vehicle(index, at)) || own.contains(&fleet.vehicles[at].start);
            let listed = Vec::from_iter((0..fleet.vehicles.len()).filter(|at| is_whole || is_copied(*at)));
            let is_taken = |name: &String| stations.iter().any(|station| station.name == *name);
            let is_idled = fleet.vehicles.is_empty() && !fleet.cycle.is_empty() && fleet.cycle.iter().all(is_taken);
            if is_whole || !listed.is_empty() || (is_cut && is_idled) {
                fleets.push(Fleet { vehicles: picked(&fleet.vehicles, listed.iter().copied()), ..fleet.clone() });
            }
            vehicles.push(listed);
        }
        let of_lanes = selected!(selection, Lane).filter_map(|at| floor.lanes.get(at));
        let needed: HashSet<&String> = (of_lanes.flat_map(|lane| [&lane.from, &lane.to]))
            .chain(stations.iter().flat_map(|station| &station.places))
            .chain(own.iter().copied())
            .collect();
        let piece = Floor {
            places: floor.places.iter().filter(|place| needed.contains(&place.name)).cloned().collect(),
            lanes: picked(&floor.lanes, lanes.iter().copied()),
            walls: picked(&floor.walls, selected!(selection, Wall)),
            zones: picked(&floor.zones, selected!(selection, Zone)),
            stations,
            fleets,
            ..Floor::default()
        };
        Self { floor, selection, is_cut, lanes, vehicles, piece }
    }

    /// The project is the one that is cut.
    fn into_clip(self, project: Option<&Project>) -> Clip {
        let (floor, same) = (self.floor, Renamed::new());
        if project.map_or(floor.rules.is_empty(), |project| !ruling::has_any(project, floor)) {
            return Clip { floor: self.piece, ..Clip::default() };
        }
        let [whole, clipped] = [floor, &self.piece].map(Ways::new);
        let mut taken = Passage::new(&whole, &clipped, &same, |lane| self.lanes.binary_search(&lane).ok());
        let doomed = parts::among(self.selection).collect();
        let removal = self.is_cut.then(|| Removal::new(floor, &doomed));
        let remainder = removal.as_ref().map(|removal| removal.remainder());
        let left = removal.as_ref().zip(remainder.as_ref()).map(|(removal, rest)| removal.passage(&whole, rest, &same));
        taken.renamed.extend(left.iter().flat_map(|left| left.renamed.clone()));
        let rules = floor.rules.iter().enumerate();
        let rules =
            rules.flat_map(|(at, rule)| self.carry(rule, doomed.contains(&Part::Rule(at)), &taken, left.as_ref()));
        let of_settings = |kept: &Configuration| {
            let settings = kept.settings.iter().filter(|setting| is_for_vehicles(floor, setting));
            let settings = Vec::from_iter(settings.flat_map(|it| self.carry(it, false, &taken, left.as_ref())));
            (!settings.is_empty()).then(|| Configuration { name: kept.name.clone(), settings })
        };
        let configurations = project.iter().flat_map(|it| &it.configurations).filter_map(of_settings).collect();
        Clip { configurations, floor: Floor { rules: rules.collect(), ..self.piece } }
    }

    /// What the clip has of a rule. `taken` leads into the clip, and `left` into what a cut leaves.
    fn carry<R: Ruling>(&self, rule: &R, is_selected: bool, taken: &Passage, left: Option<&Passage>) -> Vec<R> {
        let Some((vehicles, needs_all)) = self.vehicles(rule.vehicles()) else { return Vec::new() };
        let way = rule.way();
        let ways = |passage: &Passage| way.as_ref().and_then(|way| passage.lanes.ways(way));
        let is_weakened = left.is_some_and(|left| ruling::without_names(rule, &left.vanished).as_ref() != Some(rule));
        let guard = ruling::with_new_names(rule.guard(), &taken.renamed);
        let mut carried = Vec::from_iter(ways(taken).into_iter().flatten().map(Some));
        if is_selected || needs_all || is_weakened {
            match left.and_then(ways) {
                Some(staying) => carried.extend(staying.into_iter().map(Some)),
                None => carried.extend(carried.is_empty().then_some(None)),
            }
        }
        carried.into_iter().map(|way| rule.with(&vehicles, way, &guard)).collect()
    }

    /// What the clip calls some vehicles, and whether they need their rules for lanes that stay behind. A copy of some
    /// vehicles leaves out the rules of the others.
    fn vehicles(&self, text: &str) -> Option<(String, bool)> {
        let (name, number) = parts::ruled(text);
        let Some(index) = self.floor.fleets.iter().position(|fleet| fleet.name == name) else {
            return Some((text.to_owned(), false));
        };
        let (fleet, listed) = (&self.floor.fleets[index], &self.vehicles[index]);
        let is_whole = self.selection.contains(&Element::Floor(Part::Fleet(index)));
        let is_emptied = !listed.is_empty() && listed.len() == fleet.vehicles.len() && fleet.count.trim().is_empty();
        let Some(number) = number else { return Some((text.to_owned(), self.is_cut && (is_whole || is_emptied))) };
        match listed.binary_search(&number) {
            Ok(new) => {
                let has_place = self.piece.places.iter().any(|place| place.name == fleet.vehicles[number].start);
                Some((parts::vehicle_name(fleet, new), self.is_cut || !has_place))
            }
            Err(_) if !self.is_cut && !is_whole && !listed.is_empty() => None,
            Err(gone) => Some((parts::vehicle_name(fleet, listed.len() + number - gone), self.is_cut && is_whole)),
        }
    }
}

fn picked<T: Clone>(list: &[T], positions: impl Iterator<Item = usize>) -> Vec<T> {
    positions.filter_map(|index| list.get(index).cloned()).collect()
}
