//! Edits to where parts are and how they look.

use std::collections::BTreeSet;

use cellwright_engine::project::floor::{Floor, Part};
use cellwright_engine::project::{Colour, Element, Point};
use egui::Vec2;

use super::{Edit, Splice};
use crate::studio::canvas::placing::{self, Alignment};
use crate::studio::floor::parts::{self, selected};
use crate::studio::floor::sheet::{Sheet, position, saved};

/// Copies of the parts that move with a selection. A lane moves by its ends, and a station's icon
/// moves by itself only if its place stays.
pub fn lifted(sheet: &Sheet, selection: &BTreeSet<Element>) -> Edit {
    let (floor, plan) = (sheet.floor, sheet.plan);
    let ends = selected!(selection, Lane).filter_map(|lane| plan.ends(lane)).flatten();
    let places: BTreeSet<usize> = selected!(selection, Place).chain(ends).collect();
    let is_left = |station: &usize| plan.places_of(*station).first().is_some_and(|first| !places.contains(first));
    let mut stations = Splice::changing(&floor.stations, selected!(selection, Station).filter(is_left), |_| {});
    for (index, station) in stations.items_mut() {
        station.offset = Some(sheet.to_floor(sheet.station_offset(index).to_pos2()));
    }
    Edit {
        stations,
        places: Splice::changing(&floor.places, places.iter().copied(), |_| {}),
        walls: Splice::changing(&floor.walls, selected!(selection, Wall), |_| {}),
        zones: Splice::changing(&floor.zones, selected!(selection, Zone), |_| {}),
        ..Edit::default()
    }
}

/// Moves what an edit puts in by some metres.
pub fn shifted(mut edit: Edit, by: Vec2) -> Edit {
    let points = (edit.places.items_mut().map(|(_, place)| &mut place.at))
        .chain(edit.stations.items_mut().filter_map(|(_, station)| station.offset.as_mut()))
        .chain(edit.walls.items_mut().flat_map(|(_, wall)| [&mut wall.from, &mut wall.to]))
        .chain(edit.zones.items_mut().flat_map(|(_, zone)| [&mut zone.from, &mut zone.to]));
    points.for_each(|point| shift(point, by));
    edit
}

/// A coordinate that does not move keeps all its digits.
pub fn shift(point: &mut Point, by: Vec2) {
    let moved = saved(position(*point) + by);
    *point = Point(if by.x == 0.0 { point.0 } else { moved.0 }, if by.y == 0.0 { point.1 } else { moved.1 });
}

/// Gives a wall new ends or a zone new corners.
pub fn spanning(floor: &Floor, part: Part, from: Point, to: Point) -> Edit {
    let mut edit = Edit::default();
    match part {
        Part::Wall(index) => edit.walls = Splice::changing(&floor.walls, [index], |it| (it.from, it.to) = (from, to)),
        Part::Zone(index) => edit.zones = Splice::changing(&floor.zones, [index], |it| (it.from, it.to) = (from, to)),
        _ => {}
    }
    edit
}

pub fn aligned(floor: &Floor, selection: &BTreeSet<Element>, alignment: Alignment) -> Edit {
    let mut places = Splice::changing(&floor.places, selected!(selection, Place), |_| {});
    let mut points: Vec<_> = places.items_mut().map(|(_, place)| position(place.at)).collect();
    placing::line_up(points.iter_mut().collect(), alignment);
    places.items_mut().zip(points).for_each(|((_, place), at)| place.at = saved(at));
    Edit { places, ..Edit::default() }
}

pub fn coloured(floor: &Floor, selection: &BTreeSet<Element>, colour: Option<Colour>) -> Edit {
    let fleets: BTreeSet<usize> = parts::among(selection).filter_map(parts::fleet_of).collect();
    Edit {
        zones: Splice::changing(&floor.zones, selected!(selection, Zone), |zone| zone.colour = colour),
        fleets: Splice::changing(&floor.fleets, fleets, |fleet| fleet.colour = colour),
        ..Edit::default()
    }
}

pub fn reversed(floor: &Floor, selection: &BTreeSet<Element>) -> Edit {
    let lanes =
        Splice::changing(&floor.lanes, selected!(selection, Lane), |lane| std::mem::swap(&mut lane.from, &mut lane.to));
    Edit { lanes, ..Edit::default() }
}
