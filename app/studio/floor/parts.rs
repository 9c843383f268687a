//! How the parts of a floor are named and pictured.

use std::collections::BTreeSet;

use cellwright_engine::project::Element;
use cellwright_engine::project::floor::{Fleet, Floor, Part, StationKind};
use egui_phosphor::regular as icon;

pub const STATION_KINDS: [StationKind; 4] =
    [StationKind::Machine, StationKind::Buffer, StationKind::Charger, StationKind::Dock];
/// In metres. A file may hold any number, and the editor divides by it.
pub const GRID_STEPS: std::ops::RangeInclusive<f32> = 0.01..=1000.0;

/// The positions of the selected parts of one kind, in ascending order.
macro_rules! selected {
    ($selection:expr, $kind:ident) => {{
        use cellwright_engine::project::{Element, floor::Part};
        let range = Element::Floor(Part::$kind(0))..=Element::Floor(Part::$kind(usize::MAX));
        $selection
            .range(range)
            .filter_map(|element| if let Element::Floor(Part::$kind(index)) = element { Some(*index) } else { None })
    }};
}
pub(super) use selected;

pub fn among(elements: &BTreeSet<Element>) -> impl Iterator<Item = Part> {
    let from_first = elements.range(Element::Floor(Part::Whole)..);
    from_first.map_while(|element| if let Element::Floor(part) = element { Some(*part) } else { None })
}

/// The kind and the icon.
pub fn appearance(part: Part) -> (&'static str, &'static str) {
    match part {
        Part::Whole => ("Floor", icon::FACTORY),
        Part::Place(_) => ("Place", icon::MAP_PIN),
        Part::Lane(_) => ("Lane", icon::ARROWS_LEFT_RIGHT),
        Part::Station(_) => ("Station", icon::GEAR),
        Part::Wall(_) => ("Wall", icon::WALL),
        Part::Zone(_) => ("Zone", icon::RECTANGLE_DASHED),
        Part::Fleet(_) => ("Fleet", icon::GARAGE),
        Part::Vehicle(..) => ("Vehicle", icon::CAR_PROFILE),
        Part::Rule(_) => ("Traffic rule", icon::TRAFFIC_SIGN),
    }
}

pub fn station_kind(kind: StationKind) -> (&'static str, &'static str) {
    match kind {
        StationKind::Machine => ("Machine", icon::GEAR),
        StationKind::Buffer => ("Buffer", icon::STACK),
        StationKind::Charger => ("Charger", icon::LIGHTNING),
        StationKind::Dock => ("Dock", icon::TRUCK),
    }
}

/// A part without a name goes by the place where it starts. Nothing if the floor has no such part.
pub fn name(floor: &Floor, part: Part) -> Option<&str> {
    Some(match part {
        Part::Whole => "Floor",
        Part::Place(index) => &floor.places.get(index)?.name,
        Part::Lane(index) => &floor.lanes.get(index)?.from,
        Part::Station(index) => &floor.stations.get(index)?.name,
        Part::Wall(index) => floor.walls.get(index).map(|_| "Wall")?,
        Part::Zone(index) => &floor.zones.get(index)?.name,
        Part::Fleet(index) => &floor.fleets.get(index)?.name,
        Part::Vehicle(fleet, index) => &floor.fleets.get(fleet)?.vehicles.get(index)?.start,
        Part::Rule(index) => &floor.rules.get(index)?.from,
    })
}

/// What tells a part from the others of its kind.
pub fn title(floor: &Floor, part: Part) -> Option<String> {
    Some(match part {
        Part::Lane(index) => {
            let lane = floor.lanes.get(index)?;
            format!("{} {} {}", lane.from, if lane.two_way { "↔" } else { "→" }, lane.to)
        }
        Part::Rule(index) => floor.rules.get(index).map(|rule| format!("{} → {}", rule.from, rule.to))?,
        Part::Vehicle(fleet, index) => vehicle_name(floor.fleets.get(fleet)?, index),
        _ => name(floor, part)?.to_owned(),
    })
}

pub fn vehicle_name(fleet: &Fleet, index: usize) -> String {
    format!("{}[{}]", fleet.name, index + 1)
}

/// The fleet that a rule is for, and the vehicle's position in it if the rule is for one alone.
pub fn ruled(vehicles: &str) -> (&str, Option<usize>) {
    let (fleet, rest) = vehicles.split_once('[').unwrap_or((vehicles, ""));
    let number = rest.trim_end().trim_end_matches(']').trim().parse::<usize>().ok();
    (fleet.trim(), number.and_then(|number| number.checked_sub(1)))
}

pub fn fleet_of(part: Part) -> Option<usize> {
    if let Part::Fleet(fleet) | Part::Vehicle(fleet, _) = part { Some(fleet) } else { None }
}

pub fn grid(floor: &Floor) -> f32 {
    floor.grid.0.clamp(*GRID_STEPS.start(), *GRID_STEPS.end())
}

/// The parts that have a name of their own.
pub fn named(floor: &Floor) -> impl Iterator<Item = Part> {
    (0..floor.fleets.len())
        .map(Part::Fleet)
        .chain((0..floor.stations.len()).map(Part::Station))
        .chain((0..floor.zones.len()).map(Part::Zone))
        .chain((0..floor.places.len()).map(Part::Place))
}

/// The parts that have a position of their own, or lie between such.
pub fn drawn(floor: &Floor) -> impl Iterator<Item = Part> {
    let lines = (0..floor.lanes.len()).map(Part::Lane).chain((0..floor.walls.len()).map(Part::Wall));
    named(floor).filter(|part| !matches!(part, Part::Fleet(_))).chain(lines)
}

pub fn has_name(part: Part) -> bool {
    matches!(part, Part::Place(_) | Part::Station(_) | Part::Zone(_) | Part::Fleet(_))
}
