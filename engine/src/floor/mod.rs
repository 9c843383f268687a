//! The factory floor: its graph, what vehicles do on it, and the layout formats of other tools.
//!
//! A floor has no meaning of its own. `compile` turns its vehicles into ordinary agents with what is
//! built here, and the rest of this module reads such a model in the floor's terms.

mod clash;
mod crossings;
pub(crate) mod delivery;
pub mod import;
mod lif;
pub(crate) mod motion;
mod movingai;
pub(crate) mod network;
pub(crate) mod plant;
pub(crate) mod problems;

pub(crate) mod roster;
mod scene;
mod signs;
#[cfg(test)]
mod tests;
mod traffic;
pub(crate) mod verdicts;

use crate::diagnostic::{Diagnostic, Place};
use crate::project::floor::{Fleet, Floor, Part};
use crate::project::{Element, Project, Property};
pub use delivery::{DeliveryTime, delivery_query};
pub use lif::{adapt_copy, export_lif};
pub use plant::{Plant, Vehicle};
pub use problems::problems;

pub use scene::{Collision, Scene, Spot, Standing, Wait};
pub use signs::{Sign, as_rule, is_for_vehicles, signs};
pub(crate) use signs::{adopt_rules, is_traffic_rule};
pub use traffic::{Traffic, traffic};

/// The actions of a vehicle, besides `wait`.
pub(crate) const MOVE: &str = "move";
pub(crate) const SERVE: &str = "serve";

/// The names of the floor's own properties, and what they ask.
pub const PROPERTIES: [(&str, &str); 3] = [
    ("no_collision", "No vehicles ever collide."),
    ("no_gridlock", "Each vehicle can always still reach its next station."),
    ("all_delivered", "Each vehicle reaches its next station again and again."),
];

/// The size of a floor, as other tools count it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Counts {
    pub places: usize,
    /// A two-way lane counts twice.
    pub lanes: usize,
    pub stations: usize,
}

pub fn counts(floor: &Floor) -> Counts {
    let lanes = floor.lanes.iter().map(|lane| 1 + usize::from(lane.two_way)).sum();
    Counts { places: floor.places.len(), lanes, stations: floor.stations.len() }
}

/// The properties that a floor with vehicles adds after the project's own. One of the project's takes
/// the place of the floor's with the same name.
pub fn properties(project: &Project) -> Vec<Property> {
    let Some(floor) = project.floor.as_ref().filter(|floor| floor.fleets.iter().any(has_vehicles)) else {
        return Vec::new();
    };
    // A halted vehicle never arrives, so the last part adds nothing. Standing apart, it lets evidence
    // show a jam without a collision where there is one.
    let (safe, v) = ("AG not collision()", unused_name(project, "v"));
    let for_each = |claim: String| {
        let fleets = floor.fleets.iter().filter(|fleet| has_vehicles(fleet));
        fleets.map(|fleet| format!("(forall {v} in {}: {claim}) and ", fleet.name)).collect::<String>() + safe
    };
    let formulas = [
        safe.to_owned(),
        for_each(format!("AG(collision() or EF arrived({v}))")),
        for_each(format!("AG AF arrived({v})")),
    ];
    let property = |((name, description), formula): ((&str, &str), String)| Property {
        name: name.to_owned(),
        formula,
        description: description.to_owned(),
        off: floor.off.iter().any(|off| off == name),
    };
    let is_own = |generated: &Property| project.properties.iter().any(|own| own.name == generated.name);
    PROPERTIES.into_iter().zip(formulas).map(property).filter(|generated| !is_own(generated)).collect()
}

/// The places that a vehicle senses from a place.
pub fn sensed(floor: &Floor, place: usize, range: u32) -> Vec<usize> {
    let cells = (place < floor.places.len()).then(|| network::Network::new(floor).sensed(place, range));
    cells.into_iter().flatten().map(|(cell, _)| cell).filter(|cell| *cell < floor.places.len()).collect()
}

/// Whether a fleet lists any vehicles or has a count.
pub fn has_vehicles(fleet: &Fleet) -> bool {
    !fleet.vehicles.is_empty() || !fleet.count.trim().is_empty()
}

/// A name that a generated text can bind.
pub(crate) fn unused_name(project: &Project, stem: &str) -> String {
    let mut name = stem.to_owned();
    while global_names(project).any(|taken| *taken == name) {
        name.push('_');
    }
    name
}

/// What every text of a project can name.
fn global_names(project: &Project) -> impl Iterator<Item = &String> {
    let fleets = project.floor.iter().flat_map(|floor| &floor.fleets).map(|fleet| &fleet.name);
    let definitions = project.types.iter().chain(&project.propositions).chain(&project.groups);
    (fleets.chain(project.machines().map(|(_, machine)| &machine.name)))
        .chain(project.environment.variables.iter().map(|variable| &variable.name))
        .chain(project.constants.iter().map(|constant| &constant.name))
        .chain(definitions.map(|definition| &definition.name))
}

/// A vehicle that is never served would stay at its station, and so meet each of the floor's properties.
pub(crate) fn service_refusal(place: Place) -> Diagnostic {
    Diagnostic::error(place, format!("a vehicle's \"{SERVE}\" cannot have a setting"))
        .with_remedy("to keep a vehicle at a station, give the lanes that leave it a rule")
}

pub(crate) fn at(part: Part) -> Place {
    Place::Element(Element::Floor(part))
}

/// Places, stations and zones share one set of names.
pub(crate) fn named_parts(floor: &Floor) -> impl Iterator<Item = (Part, &String)> {
    let places = floor.places.iter().enumerate().map(|(index, place)| (Part::Place(index), &place.name));
    let stations = floor.stations.iter().enumerate().map(|(index, station)| (Part::Station(index), &station.name));
    places.chain(stations).chain(floor.zones.iter().enumerate().map(|(index, zone)| (Part::Zone(index), &zone.name)))
}
