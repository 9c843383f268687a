//! What is wrong or doubtful in a floor as drawn. Errors stop the model; warnings do not.

use indexmap::IndexMap;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use petgraph::visit::{Bfs, Walker};
use rustc_hash::{FxHashMap, FxHashSet};

use super::crossings::crossings;
use super::network::{MAX_EXITS, MAX_POSITIONS, MAX_ROUNDS, UNREACHABLE};
use super::{Plant, at, lif, named_parts};
use crate::diagnostic::Diagnostic;
use crate::project::floor::{Floor, Lane, Part, Routing};
use crate::syntax;

const MAX_CYCLE: usize = 200;
/// How many places get one kind of warning about their connections.
const MAX_MARKS: usize = 1_000;
const MAX_CAPACITY: u32 = 1_000;
/// Looking for a similar name reads every name, so only the first mistakes get a suggestion.
const MAX_SUGGESTIONS: usize = 20;

struct Survey<'f> {
    floor: &'f Floor,
    plant: &'f Plant,
    found: Vec<Diagnostic>,
}

/// Every problem that shows without compiling, errors first.
pub fn problems(floor: &Floor) -> Vec<Diagnostic> {
    problems_of(floor, &Plant::new(floor))
}

pub(crate) fn problems_of(floor: &Floor, plant: &Plant) -> Vec<Diagnostic> {
    let mut survey = Survey { floor, plant, found: Vec::new() };
    survey.names();
    survey.places();
    floor.lanes.iter().enumerate().for_each(|(index, lane)| survey.lane(index, lane));
    survey.stations();
    survey.fleets();
    survey.connections();
    survey.zones();
    survey.crossings();
    survey.found.extend(lif::ignored_restrictions(floor));
    survey.found.sort_by_key(|problem| problem.severity);
    survey.found
}

impl Survey<'_> {
    fn error(&mut self, part: Part, message: String) {
        self.found.push(Diagnostic::error(at(part), message));
    }

    fn warn(&mut self, part: Part, message: String) {
        self.found.push(Diagnostic::warning(at(part), message));
    }

    fn names(&mut self) {
        let mut seen = FxHashSet::default();
        for (part, name) in named_parts(self.floor) {
            if !syntax::is_name(name) {
                let remedy = "use letters, digits and \"_\", start with a letter, and avoid reserved words";
                self.found
                    .push(Diagnostic::error(at(part), format!("\"{name}\" cannot be a name")).with_remedy(remedy));
            } else if !seen.insert(name) {
                self.error(part, format!("there is already a place, station or zone \"{name}\""));
            }
        }
    }

    fn places(&mut self) {
        let (floor, mut spots) = (self.floor, FxHashMap::default());
        for (index, place) in floor.places.iter().enumerate() {
            let (part, name) = (Part::Place(index), &place.name);
            self.amount(part, place.capacity.0, MAX_CAPACITY, || format!("the capacity of \"{name}\""));
            if self.plant.network.positions[index].exits.len() > MAX_EXITS {
                self.error(part, format!("more than {MAX_EXITS} lanes leave \"{name}\""));
            }
            let millimetres = [place.at.0, place.at.1].map(|metres| (f64::from(metres) * 1e3).round() as i64);
            let first = *spots.entry(millimetres).or_insert(index);
            if first != index {
                let other = &floor.places[first].name;
                self.warn(part, format!("\"{name}\" and \"{other}\" are separate places on one spot"));
            }
        }
        if self.plant.network.positions.len() > MAX_POSITIONS {
            self.error(Part::Whole, format!("places and the rounds of lanes come to more than {MAX_POSITIONS}"));
        }
    }

    fn lane(&mut self, index: usize, lane: &Lane) {
        let (part, subject) = (Part::Lane(index), || describe(lane));
        self.place(part, &lane.from, subject);
        self.place(part, &lane.to, subject);
        self.amount(part, lane.rounds.0, MAX_ROUNDS, || format!("the rounds of {}", subject()));
        if lane.from == lane.to {
            self.warn(part, format!("{} leads nowhere, and is ignored", subject()));
        } else if lane.rounds.0 == 1 && self.is_doubled(index, lane) {
            self.warn(part, format!("{} runs beside another of one round, and is ignored", subject()));
        }
    }

    /// Whether vehicles get from one end of the lane to the other by a different lane.
    fn is_doubled(&self, index: usize, lane: &Lane) -> bool {
        let network = &self.plant.network;
        let Some((from, to)) = network.number(&lane.from).zip(network.number(&lane.to)) else { return false };
        network.positions[from].exits.iter().any(|exit| exit.target == to && exit.lane != index)
    }

    fn crossings(&mut self) {
        let floor = self.floor;
        for [index, other] in crossings(floor, &self.plant.network) {
            let [one, other] = [index, other].map(|lane| describe(&floor.lanes[lane]));
            let message = format!("{one} crosses {other} without a place, so vehicles pass there as on a bridge");
            let remedy = "if they can collide there, lead both lanes through one place";
            self.found.push(Diagnostic::warning(at(Part::Lane(index)), message).with_remedy(remedy));
        }
    }

    fn stations(&mut self) {
        for (index, station) in self.floor.stations.iter().enumerate() {
            let (part, subject) = (Part::Station(index), || format!("the station \"{}\"", station.name));
            station.places.iter().for_each(|place| self.place(part, place, subject));
            self.amount(part, station.rounds.0, MAX_ROUNDS, || format!("the rounds of {}", subject()));
            if station.places.is_empty() {
                self.warn(part, format!("{} has no place, so no vehicle can reach it", subject()));
            }
        }
    }

    fn fleets(&mut self) {
        let floor = self.floor;
        let stations: FxHashSet<&str> = floor.stations.iter().map(|station| station.name.as_str()).collect();
        for (index, fleet) in floor.fleets.iter().enumerate() {
            self.cycle(Part::Fleet(index), &fleet.name, &fleet.cycle, &stations);
            for (listed, vehicle) in fleet.vehicles.iter().enumerate() {
                let (part, name) = (Part::Vehicle(index, listed), format!("{}[{}]", fleet.name, listed + 1));
                self.place(part, &vehicle.start, || name.clone());
                self.cycle(part, &name, &vehicle.cycle, &stations);
                let is_idle = vehicle.cycle.is_empty() && fleet.cycle.is_empty();
                if is_idle && vehicle.routing.unwrap_or(fleet.routing) == Routing::Shortest {
                    self.warn(part, format!("{name} has no stations to visit, so it stays where it is"));
                }
            }
        }
    }

    fn cycle(&mut self, part: Part, subject: &str, cycle: &[String], stations: &FxHashSet<&str>) {
        if cycle.len() > MAX_CYCLE {
            self.error(part, format!("the cycle of {subject} has more than {MAX_CYCLE} stations"));
        }
        for name in cycle.iter().filter(|name| !stations.contains(name.as_str())) {
            let error = Diagnostic::error(at(part), format!("{subject} visits \"{name}\", which is not a station"));
            self.misspelt(error, name, self.floor.stations.iter().map(|station| &station.name));
        }
    }

    /// Measures every place against the largest part of the floor in which all reach each other.
    fn connections(&mut self) {
        let network = &self.plant.network;
        let mut graph = DiGraph::<(), ()>::new();
        let nodes: Vec<_> = network.positions.iter().map(|_| graph.add_node(())).collect();
        for (from, position) in nodes.iter().zip(&network.positions) {
            graph.extend_with_edges(position.exits.iter().map(|exit| (*from, nodes[exit.target])));
        }
        let Some(main) = kosaraju_scc(&graph).into_iter().max_by_key(Vec::len).filter(|_| nodes.len() > 1) else {
            return;
        };
        // Without a circuit there is no main part, and only a place's own lanes count.
        let mut reached: Vec<bool> =
            network.positions.iter().map(|at| main.len() == 1 && !at.entries.is_empty()).collect();
        Bfs::new(&graph, main[0]).iter(&graph).filter(|_| main.len() > 1).for_each(|node| reached[node.index()] = true);
        let returns = network.distances_to(&[main[0].index()]);
        let mut complaints: IndexMap<&str, Vec<usize>> = IndexMap::new();
        for (place, position) in network.positions[..self.floor.places.len()].iter().enumerate() {
            let is_one_way = main.len() > 1 && returns[place] == UNREACHABLE;
            let complaint = match (reached[place], position.exits.is_empty(), is_one_way) {
                (false, true, _) | (false, _, true) => "is not joined to the rest of the floor",
                (false, ..) => "cannot be reached from the rest of the floor",
                (_, true, _) => "cannot be left",
                (_, _, true) => "has no way back to the rest of the floor",
                _ => continue,
            };
            complaints.entry(complaint).or_default().push(place);
        }
        for (complaint, places) in complaints {
            for (number, &place) in (1..).zip(&places).take(MAX_MARKS) {
                let unmarked = if number == MAX_MARKS { places.len() - number } else { 0 };
                let others = if unmarked > 0 { format!(", and so it is with {unmarked} more") } else { String::new() };
                self.warn(Part::Place(place), format!("\"{}\" {complaint}{others}", network.cell_name(place)));
            }
        }
        for (index, stop) in self.plant.stations.iter().enumerate() {
            if !stop.places.is_empty() && !stop.places.iter().any(|place| reached[*place]) {
                let message = format!("the station \"{}\" cannot be reached from the rest of the floor", stop.name);
                self.warn(Part::Station(index), message);
            }
        }
    }

    fn zones(&mut self) {
        for (index, zone) in self.floor.zones.iter().enumerate() {
            if self.plant.areas[&zone.name].is_empty() {
                self.warn(Part::Zone(index), format!("there is no place in the zone \"{}\"", zone.name));
            }
        }
    }

    fn place(&mut self, part: Part, name: &str, subject: impl Fn() -> String) {
        if self.plant.network.number(name).is_none_or(|place| place >= self.floor.places.len()) {
            let error =
                Diagnostic::error(at(part), format!("{} needs the place \"{name}\", which is missing", subject()));
            self.misspelt(error, name, self.floor.places.iter().map(|place| &place.name));
        }
    }

    fn amount(&mut self, part: Part, amount: u32, most: u32, subject: impl Fn() -> String) {
        if !(1..=most).contains(&amount) {
            self.error(part, format!("{} must be from 1 to {most}, not {amount}", subject()));
        }
    }

    fn misspelt<'n>(&mut self, error: Diagnostic, typed: &str, known: impl Iterator<Item = &'n String>) {
        let is_worthwhile = self.found.len() < MAX_SUGGESTIONS && typed.len() < 100;
        self.found.push(if is_worthwhile { error.suggesting(typed, known) } else { error });
    }
}

fn describe(lane: &Lane) -> String {
    format!("the lane from \"{}\" to \"{}\"", lane.from, lane.to)
}
