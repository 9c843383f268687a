//! The floor's words in texts. A fleet is read as a machine, and places, stations and zones as the
//! values of three enumerations, of which a vehicle's `place` and `goal` hold the first two.

use std::collections::{BTreeMap, BTreeSet};

use super::loose::Word;
use super::scope::{Members, Scope, Shape, Sort, Symbol};
use super::site::Site;
use crate::floor::network::Network;
use crate::floor::{MOVE, SERVE, named_parts};
use crate::project::floor::{Floor, Part};
use crate::project::{Element, Field, MachineId};
use crate::syntax::{Node, Token};

pub(super) const FUNCTIONS: [(&str, &str); 6] = [
    ("at", "a vehicle is in a place, zone or station"),
    ("free", "there is room"),
    ("load", "how many vehicles are there"),
    ("arrived", "a vehicle is being served"),
    ("collision", "some vehicles have collided"),
    ("delivery", "best and worst time"),
];

/// The enumerations of a floor's names.
pub(super) struct Areas {
    places: usize,
    stations: usize,
    zones: usize,
    /// The positions inside lanes, which are named after the lanes' ends.
    stops: BTreeSet<String>,
}

impl<'p> Scope<'p> {
    /// The machines must all be declared.
    pub fn declare_floor(&mut self) {
        let Some(floor) = &self.project.floor else { return };
        let places = self.declare_areas(floor.places.iter().map(|place| &*place.name), Part::Place);
        let stations = self.declare_areas(floor.stations.iter().map(|station| &*station.name), Part::Station);
        let zones = self.declare_areas(floor.zones.iter().map(|zone| &*zone.name), Part::Zone);
        self.areas = Some(Areas { places, stations, zones, stops: stop_names(floor).into_iter().collect() });
        for index in 0..floor.fleets.len() {
            let id = MachineId::Template(self.project.templates.len() + index);
            self.declare(Element::Floor(Part::Fleet(index)), Sort::Agent(id));
            let variable =
                |at, values| (Element::Variable(id, at), Shape { sort: Sort::Enumeration(values), index: None });
            let members = Members {
                states: self.enumerations.add(["running", "halted"], true),
                variables: BTreeMap::from([("place", variable(0, places)), ("goal", variable(1, stations))]),
                actions: BTreeMap::from([(MOVE, vec![Sort::Enumeration(places); 2]), (SERVE, Vec::new())]),
                relatives: vec![id],
                ..Members::default()
            };
            self.machines.insert(id, members);
        }
    }

    fn declare_areas(&mut self, names: impl Iterator<Item = &'p str>, part: fn(usize) -> Part) -> usize {
        self.declare_values(names.collect(), |index| Element::Floor(part(index)))
    }

    /// The enumeration of the place, station or zone with this name.
    pub fn area(&self, name: &str) -> Option<usize> {
        let Areas { places, stations, zones, stops } = self.areas.as_ref()?;
        let listing = [*places, *stations, *zones].into_iter().find(|id| self.enumerations.names[*id].contains(name));
        listing.or(stops.contains(name).then_some(*places))
    }

    /// Whether the values of an enumeration are names on the floor, or are compared with such.
    pub fn meets_floor(&self, id: usize) -> bool {
        let mut areas = self.areas.iter().flat_map(|areas| [areas.places, areas.stations, areas.zones]);
        areas.any(|area| self.enumerations.family(area) == self.enumerations.family(id))
    }

    pub fn is_stop_of(&self, id: usize, name: &str) -> bool {
        self.areas.as_ref().is_some_and(|areas| areas.places == id && areas.stops.contains(name))
    }

    pub fn is_floor_function(&self, callee: &Node) -> bool {
        self.areas.is_some() && FUNCTIONS.iter().any(|(name, _)| callee.as_name() == Some(name))
    }

    /// Notes the arguments of one of the [`FUNCTIONS`].
    pub fn floor_arguments(&mut self, function: &str, arguments: &[Node<'p>]) {
        let stations = self.areas.as_ref().map(|areas| areas.stations);
        for (position, argument) in arguments.iter().enumerate() {
            let area = |name| match (function, position) {
                ("at" | "delivery", 0) => None,
                ("arrived", _) if self.bound_sort(name).is_some() => None,
                ("arrived" | "delivery", _) => stations.filter(|id| self.enumerations.names[*id].contains(name)),
                _ => self.area(name),
            };
            match argument.as_name().and_then(|name| Some((name, area(name)?))) {
                Some((name, id)) => self.note_name(argument, name, Symbol::Value(id)),
                None => self.visit(argument),
            }
        }
    }

    pub fn read_traffic_rules(&mut self) {
        for index in 0..self.project.floor.as_ref().map_or(0, |floor| floor.rules.len()) {
            let rule = Element::Floor(Part::Rule(index));
            self.enter(Element::Floor(Part::Whole));
            self.read_expression(Site::Field(rule, Field::On));
            self.enter(rule);
            self.read_expression(Site::Field(rule, Field::Guard));
        }
    }

    /// What can follow, if only a name on the floor can.
    pub fn about_floor(&self, before: &[Word]) -> Option<Vec<(&'p str, &'static str)>> {
        let floor = self.project.floor.as_ref()?;
        let parts = |is_wanted: fn(Part) -> bool| {
            let kind = |part| match part {
                Part::Station(_) => "station",
                Part::Zone(_) => "zone",
                _ => "place",
            };
            named_parts(floor).filter(|(part, _)| is_wanted(*part)).map(|(part, name)| (&**name, kind(part))).collect()
        };
        let open = before.iter().rposition(|word| matches!(word.0, Token::Open | Token::Close));
        let callee = open.filter(|at| before[*at].0 == Token::Open).and_then(|at| before.get(at.checked_sub(1)?));
        match (before.last()?.0, callee?.1) {
            (Token::Open, "free" | "load") | (Token::Comma, "at") => Some(parts(|_| true)),
            (Token::Open, "arrived") | (Token::Comma, "delivery") => {
                Some(parts(|part| matches!(part, Part::Station(_))))
            }
            _ => None,
        }
    }
}

/// Renames a place or a station in the floor's own lists. Gives the new name of each stop that changes with it.
pub(super) fn rename_part(floor: &mut Floor, part: Part, old: &str, new: &str) -> BTreeMap<String, String> {
    let before = stop_names(floor);
    // The uses of a name that two parts have are the first one's.
    let is_used = named_parts(floor).find(|(_, name)| *name == old).is_some_and(|(first, _)| first == part);
    references(floor, part).into_iter().filter(|used| is_used && *used == old).for_each(|used| new.clone_into(used));
    let stops = BTreeMap::from_iter(before.into_iter().zip(stop_names(floor)).filter(|(old, new)| old != new));
    for end in floor.rules.iter_mut().flat_map(|rule| [&mut rule.from, &mut rule.to]) {
        stops.get(end).into_iter().for_each(|new| end.clone_from(new));
    }
    stops
}

/// In the order of the lanes.
fn stop_names(floor: &Floor) -> Vec<String> {
    if floor.lanes.iter().all(|lane| lane.rounds.0 <= 1) {
        return Vec::new();
    }
    Network::new(floor).positions.into_iter().skip(floor.places.len()).map(|stop| stop.name).collect()
}

/// The floor's fields that hold the name of a part of this kind, with a place's own.
fn references(floor: &mut Floor, part: Part) -> Vec<&mut String> {
    let mut names = Vec::new();
    match part {
        Part::Place(index) => {
            names.push(&mut floor.places[index].name);
            names.extend(floor.lanes.iter_mut().flat_map(|lane| [&mut lane.from, &mut lane.to]));
            names.extend(floor.rules.iter_mut().flat_map(|rule| [&mut rule.from, &mut rule.to]));
            names.extend(floor.stations.iter_mut().flat_map(|station| &mut station.places));
            names.extend(floor.fleets.iter_mut().flat_map(|fleet| &mut fleet.vehicles).map(|own| &mut own.start));
        }
        Part::Station(_) => {
            for fleet in &mut floor.fleets {
                names.extend(fleet.cycle.iter_mut().chain(fleet.vehicles.iter_mut().flat_map(|own| &mut own.cycle)));
            }
        }
        _ => {}
    }
    names
}
