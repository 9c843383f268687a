//! Which vehicles there are, where they start and what they do.

use rustc_hash::FxHashMap;

use super::network::UNREACHABLE;
use super::plant::Duty;
use super::{Plant, at};
use crate::diagnostic::Diagnostic;
use crate::project::floor::{Fleet, Floor, Part, Vehicle};

/// The rounds from each position to a station, for the stations that were asked about.
#[derive(Default)]
pub(crate) struct Routes(FxHashMap<usize, Vec<u32>>);

impl Routes {
    pub fn to(&mut self, plant: &Plant, station: usize) -> &[u32] {
        self.0.entry(station).or_insert_with(|| plant.network.distances_to(&plant.stations[station].places))
    }
}

/// The duty of each listed vehicle of a fleet or, if it lists none, the one that all of them have.
/// The floor must be free of errors.
pub(crate) fn patterns(plant: &Plant, fleet: &Fleet) -> Vec<Duty> {
    let stations: FxHashMap<&String, usize> = plant.stations.iter().map(|stop| &stop.name).zip(0..).collect();
    let duty = |vehicle: &Vehicle| Duty {
        start: plant.network.number(&vehicle.start).unwrap_or(0),
        cycle: if vehicle.cycle.is_empty() { &fleet.cycle } else { &vehicle.cycle }
            .iter()
            .map(|name| stations[name])
            .collect(),
        routing: vehicle.routing.unwrap_or(fleet.routing),
        range: vehicle.range.unwrap_or(fleet.range.0),
    };
    if fleet.vehicles.is_empty() { vec![duty(&Vehicle::default())] } else { fleet.vehicles.iter().map(duty).collect() }
}

/// Gives the plant's vehicles beyond their fleets' lists a start, and checks that each can do its round.
pub(crate) fn dispatch(floor: &Floor, plant: &mut Plant, routes: &mut Routes) -> Vec<Diagnostic> {
    let (mut loads, mut mistakes) = (vec![0; floor.places.len()], Vec::new());
    let (listed, unlisted): (Vec<usize>, Vec<usize>) =
        (0..plant.vehicles.len()).partition(|vehicle| plant.vehicles[*vehicle].listed.is_some());
    for vehicle in listed.iter().map(|index| &plant.vehicles[*index]) {
        let Some(listed) = vehicle.listed else { continue };
        let (part, place) = (Part::Vehicle(vehicle.fleet, listed), &floor.places[vehicle.duty.start]);
        let name = format!("{}[{}]", floor.fleets[vehicle.fleet].name, listed + 1);
        loads[vehicle.duty.start] += 1;
        let crowded = (loads[vehicle.duty.start] > place.capacity.0)
            .then(|| format!("{name} starts at \"{}\", which is full already", place.name));
        let complaint = crowded.or_else(|| unreachable(plant, routes, &vehicle.duty, &name));
        mistakes.extend(complaint.map(|message| Diagnostic::error(at(part), message)));
    }
    for (turn, index) in unlisted.iter().enumerate() {
        let (vehicle, places) = (&plant.vehicles[*index], floor.places.len());
        let (part, name) = (Part::Fleet(vehicle.fleet), &floor.fleets[vehicle.fleet].name);
        let distances = vehicle.duty.cycle.first().map(|first| routes.to(plant, *first));
        let suits = |place: &usize| loads[*place] == 0 && distances.is_none_or(|rounds| rounds[*place] != UNREACHABLE);
        // Evenly spread, so that nobody starts boxed in.
        let first = turn * places / unlisted.len();
        let Some(start) = (first..places).chain(0..first).find(suits) else {
            let message = format!("there is no free place left from which another {name} can reach its first station");
            mistakes.push(Diagnostic::error(at(part), message));
            break;
        };
        loads[start] += 1;
        plant.vehicles[*index].duty.start = start;
        let complaint = unreachable(plant, routes, &plant.vehicles[*index].duty, name);
        mistakes.extend(complaint.map(|message| Diagnostic::error(at(part), message)));
    }
    mistakes
}

/// Names the first station of a cycle to which no lanes lead from where the vehicle comes.
fn unreachable(plant: &Plant, routes: &mut Routes, duty: &Duty, name: &str) -> Option<String> {
    let (mut from, mut origin) = (std::slice::from_ref(&duty.start), &plant.network.positions[duty.start].name);
    for &station in duty.cycle.iter().chain(duty.cycle.first()) {
        let (distances, stop) = (routes.to(plant, station), &plant.stations[station]);
        if from.iter().all(|place| distances[*place] == UNREACHABLE) {
            return Some(format!("{name} cannot reach the station \"{}\" from \"{origin}\"", stop.name));
        }
        (from, origin) = (&stop.places, &stop.name);
    }
    None
}
