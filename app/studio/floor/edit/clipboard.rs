//! Copying and pasting parts of a floor. What is copied is a small floor.

use std::collections::{BTreeSet, HashMap, HashSet};

use cellwright_engine::assist::{Highlight, highlight};
use cellwright_engine::floor::adapt_copy;
use cellwright_engine::project::floor::{Fleet, Floor, Part, Rule, Station};
use cellwright_engine::project::{Element, Point, Project};
use cellwright_engine::syntax::Dialect;
use egui::{Rect, Vec2};

use super::adding::Builder;
use super::moving::shift;
use super::{Edit, Splice};
use crate::studio::floor::parts::{self, selected};
use crate::studio::floor::sheet::position;

/// A paste that would cover places is moved on at most this often.
const MOST_STAGGERS: usize = 20;

/// Lanes and stations bring their places. What a cut would take with it comes along: the lanes between selected
/// places, the stations and vehicles on them, and the rules of the lanes.
pub fn copy(floor: &Floor, selection: &BTreeSet<Element>) -> Option<Floor> {
    if parts::among(selection).next()? == Part::Whole {
        return Some(Floor { picture: None, ..floor.clone() });
    }
    let has = |part| selection.contains(&Element::Floor(part));
    let own: HashSet<&String> =
        selected!(selection, Place).filter_map(|at| Some(&floor.places.get(at)?.name)).collect();
    let is_within = |station: &Station| !station.places.is_empty() && station.places.iter().all(|at| own.contains(at));
    let stations = (0..floor.stations.len()).filter(|at| has(Part::Station(*at)) || is_within(&floor.stations[*at]));
    let stations = picked(&floor.stations, stations);
    let lanes = floor.lanes.iter().enumerate();
    let lanes = lanes.filter(|(at, lane)| has(Part::Lane(*at)) || (own.contains(&lane.from) && own.contains(&lane.to)));
    let lanes: Vec<_> = lanes.map(|(_, lane)| lane.clone()).collect();
    let ways: HashSet<_> = lanes.iter().flat_map(parts::ways).collect();
    let mut rules = Vec::from_iter(floor.rules.iter().filter(|rule| ways.contains(&(&rule.from, &rule.to))).cloned());
    let mut fleets = Vec::new();
    for (index, fleet) in floor.fleets.iter().enumerate() {
        let is_copied = |at: &usize| has(Part::Vehicle(index, *at)) || own.contains(&fleet.vehicles[*at].start);
        let listed = Vec::from_iter((0..fleet.vehicles.len()).filter(is_copied));
        if has(Part::Fleet(index)) {
            fleets.push(fleet.clone());
        } else if !listed.is_empty() {
            renumber(&mut rules, fleet, |old| listed.binary_search(&old).ok());
            fleets.push(Fleet { vehicles: picked(&fleet.vehicles, listed.into_iter()), ..fleet.clone() });
        }
    }
    let needed: HashSet<&String> = (lanes.iter().flat_map(|lane| [&lane.from, &lane.to]))
        .chain(stations.iter().flat_map(|station| &station.places))
        .chain(own.iter().copied())
        .collect();
    let places = floor.places.iter().filter(|place| needed.contains(&place.name)).cloned().collect();
    let (walls, zones) =
        (picked(&floor.walls, selected!(selection, Wall)), picked(&floor.zones, selected!(selection, Zone)));
    Some(Floor { places, lanes, stations, walls, zones, fleets, rules, ..Floor::default() })
}

/// Adds the parts under names of their own, around a point if there is one.
pub fn paste(project: &Project, floor: &Floor, mut clip: Floor, around: Option<Point>) -> Edit {
    let by = find_room(floor, &mut clip, around);
    adapt_copy(&mut clip, floor, Point(by.x, by.y));
    let mut builder = Builder::new(project, floor);
    let places = rename(&mut builder, clip.places.iter_mut().map(|place| &mut place.name));
    let stations = rename(&mut builder, clip.stations.iter_mut().map(|station| &mut station.name));
    let zones = rename(&mut builder, clip.zones.iter_mut().map(|zone| &mut zone.name));
    follow(&places, clip.lanes.iter_mut().flat_map(|lane| [&mut lane.from, &mut lane.to]));
    follow(&places, clip.stations.iter_mut().flat_map(|station| &mut station.places));
    follow(&places, clip.rules.iter_mut().flat_map(|rule| [&mut rule.from, &mut rule.to]));
    let (mut fleets, mut renamed_fleets) = (floor.fleets.clone(), HashMap::new());
    for mut fleet in std::mem::take(&mut clip.fleets) {
        follow(&places, fleet.vehicles.iter_mut().map(|vehicle| &mut vehicle.start));
        follow(&stations, fleet.vehicles.iter_mut().flat_map(|vehicle| &mut vehicle.cycle).chain(&mut fleet.cycle));
        match fleets.iter_mut().find(|known| known.name == fleet.name) {
            Some(known) => {
                let (before, added) = (known.vehicles.len(), fleet.vehicles.len());
                renumber(&mut clip.rules, known, |old| Some(if old < added { before + old } else { old }));
                join(known, fleet);
            }
            None => {
                let name = builder.distinct(&fleet.name);
                renamed_fleets.insert(std::mem::replace(&mut fleet.name, name.clone()), name);
                fleets.push(fleet);
            }
        }
    }
    for rule in &mut clip.rules {
        rule.vehicles = with_new_names(&rule.vehicles, &[&renamed_fleets]);
        rule.guard = with_new_names(&rule.guard, &[&places, &stations, &zones]);
    }
    clip.rules.retain(|rule| fleets.iter().any(|fleet| fleet.name == parts::ruled(rule).0));
    builder.new = clip;
    Edit { fleets: Splice::between(&floor.fleets, &fleets), ..builder.edit() }
}

/// Vehicles go by their positions. A rule for one alone follows it to its new position, or is left behind with it.
fn renumber(rules: &mut Vec<Rule>, fleet: &Fleet, new_position: impl Fn(usize) -> Option<usize>) {
    rules.retain_mut(|rule| match parts::ruled(rule) {
        (name, Some(old)) if name == fleet.name => {
            new_position(old).map(|new| rule.vehicles = parts::vehicle_name(fleet, new)).is_some()
        }
        _ => true,
    });
}

/// The vehicles keep the cycle that their own fleet gave them.
fn join(known: &mut Fleet, pasted: Fleet) {
    for mut vehicle in pasted.vehicles {
        if vehicle.cycle.is_empty() && pasted.cycle != known.cycle {
            vehicle.cycle.clone_from(&pasted.cycle);
        }
        known.vehicles.push(vehicle);
    }
}

fn with_new_names(text: &str, renamed: &[&HashMap<String, String>]) -> String {
    let mut new = text.to_owned();
    for (span, _) in highlight(text, Dialect::Project).into_iter().rev().filter(|(_, kind)| *kind == Highlight::Name) {
        let is_function = text[span.end..].trim_start().starts_with('(');
        if let Some(name) = renamed.iter().find_map(|names| names.get(&text[span.clone()])).filter(|_| !is_function) {
            new.replace_range(span, name);
        }
    }
    new
}

fn picked<T: Clone>(list: &[T], positions: impl Iterator<Item = usize>) -> Vec<T> {
    positions.filter_map(|index| list.get(index).cloned()).collect()
}

/// Returns the new name for each old one.
fn rename<'a>(builder: &mut Builder, names: impl Iterator<Item = &'a mut String>) -> HashMap<String, String> {
    let pairs = names.map(|name| {
        let new = builder.distinct(name);
        (std::mem::replace(name, new.clone()), new)
    });
    pairs.collect()
}

fn follow<'a>(renamed: &HashMap<String, String>, uses: impl Iterator<Item = &'a mut String>) {
    uses.for_each(|name| renamed.get(name).into_iter().for_each(|new| name.clone_from(new)));
}

/// The copy moves by whole grid steps, so that what was on the grid stays on it. Returns how far.
fn find_room(floor: &Floor, clip: &mut Floor, around: Option<Point>) -> Vec2 {
    let (step, spot) = (parts::grid(floor), |at: Point| (at.0.to_bits(), at.1.to_bits()));
    let extent = Rect::from_points(&points(clip).map(|at| position(*at)).collect::<Vec<_>>());
    let mut by = Vec2::ZERO;
    if let Some(around) = around.filter(|_| extent.is_finite()) {
        by = ((position(around) - extent.center()) / step).round() * step;
        points(clip).for_each(|at| shift(at, by));
    }
    let corners = floor.walls.iter().map(|wall| wall.from).chain(floor.zones.iter().map(|zone| zone.from));
    let taken: HashSet<_> = floor.places.iter().map(|place| place.at).chain(corners).map(spot).collect();
    let below = Vec2::DOWN * ((extent.height() / step).floor() + 1.0) * step;
    for _ in 0..MOST_STAGGERS {
        if !points(clip).any(|at| taken.contains(&spot(*at))) {
            break;
        }
        points(clip).for_each(|at| shift(at, below));
        by += below;
    }
    by
}

fn points(floor: &mut Floor) -> impl Iterator<Item = &mut Point> {
    (floor.places.iter_mut().map(|place| &mut place.at))
        .chain(floor.walls.iter_mut().flat_map(|wall| [&mut wall.from, &mut wall.to]))
        .chain(floor.zones.iter_mut().flat_map(|zone| [&mut zone.from, &mut zone.to]))
}
