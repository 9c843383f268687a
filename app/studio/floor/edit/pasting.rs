//! Adds copied parts to a floor, under names of their own.

use std::collections::{BTreeSet, HashMap, HashSet};

use cellwright_engine::assist::{Vanished, Ways};
use cellwright_engine::floor::adapt_copy;
use cellwright_engine::project::floor::{Fleet, Floor};
use cellwright_engine::project::{Element, Point, Project};
use egui::{Rect, Vec2};

use super::adding::Builder;
use super::clipboard::Clip;
use super::moving::shift;
use super::ruling::{self, Passage, Renamed, Ruling};
use crate::studio::floor::parts;
use crate::studio::floor::plan::Plan;
use crate::studio::floor::sheet::position;

/// A paste that would cover places is moved on at most this often.
const MOST_STAGGERS: usize = 20;

/// Where the vehicles of a copied fleet went.
struct Berth {
    fleet: String,
    /// How many that fleet listed before, and how many came.
    before: usize,
    added: usize,
}

/// What brings the rules of a clip into a floor.
struct Arrival<'a> {
    floor: &'a Floor,
    ways: &'a Ways,
    berths: HashMap<String, Berth>,
    /// For the clip's lanes, and for those that the floor had.
    pasted: Passage<'a>,
    present: Passage<'a>,
    /// The clip's names that the floor lacked, and those that it still lacks.
    lacked: Vanished,
    lacks: Vanished,
}

/// The project with the parts, around a point if there is one, and the elements that are new.
pub fn paste(project: &Project, floor: &Floor, clip: Clip, around: Option<Point>) -> (Project, BTreeSet<Element>) {
    let (Clip { floor: original, configurations }, mut builder) = (clip, Builder::new(project, floor));
    let mut copy = original.clone();
    let lanes = keep_joined_lanes(&mut copy, floor);
    let by = find_room(floor, &mut copy, around);
    adapt_copy(&mut copy, floor, Point(by.x, by.y));
    let renamed = rename(&mut builder, &mut copy);
    let mut new = floor.clone();
    let berths = std::mem::take(&mut copy.fleets).into_iter().map(|fleet| berth(&mut builder, &mut new.fleets, fleet));
    let berths = berths.collect();
    builder.new = copy;
    let edit = builder.edit();
    let added = edit.elements();
    edit.apply(&mut new);

    let ([clipped, before, after], same) = ([&original, floor, &new].map(Ways::new), Renamed::new());
    let lacked = ruling::missing((&original, &clipped), (floor, &before));
    let mut pasted = Passage::new(&clipped, &after, &renamed, |lane| lanes[lane]);
    let mut present = Passage::new(&before, &after, &same, Some);
    // A guard can watch stops of both floors. A rule that stayed behind watches only lanes that are back as they were.
    let keeps_name = |end: &String| renamed.get(end).is_none_or(|new| new == end);
    let is_back = |lane: usize| keeps_name(&original.lanes[lane].from) && keeps_name(&original.lanes[lane].to);
    let back = Passage::new(&clipped, &after, &same, |lane| lanes[lane].filter(|_| is_back(lane)));
    let own: HashSet<&String> = clipped.stops().collect();
    pasted.renamed.extend(present.renamed.clone().into_iter().filter(|(stop, _)| !own.contains(stop)));
    present.renamed.extend(back.renamed.into_iter().filter(|(stop, _)| lacked.contains_key(stop)));
    let mut lacks = ruling::vanished(&original, &new);
    lacks.extend(back.vanished.into_iter().filter(|(stop, _)| lacked.contains_key(stop)));
    let arrival = Arrival { floor: &new, ways: &after, berths, pasted, present, lacked, lacks };
    let mut rules = Vec::from_iter(floor.rules.iter().flat_map(|rule| arrival.present.rule(rule, &rule.vehicles)));
    original.rules.iter().for_each(|rule| arrival.add(rule, &mut rules));
    let mut kept = ruling::configurations(project, floor, |setting| arrival.present.rule(setting, &setting.agent));
    for cut in configurations {
        if let Some(known) = kept.iter_mut().find(|known| known.name == cut.name) {
            cut.settings.iter().for_each(|setting| arrival.add(setting, &mut known.settings));
        }
    }
    (Project { floor: Some(Floor { rules, ..new }), configurations: kept, ..project.clone() }, added)
}

/// The clip as a floor by itself, without the lanes and rules that tied it to the one that it was cut from.
pub fn alone(mut clip: Floor) -> Floor {
    keep_joined_lanes(&mut clip, &Floor::default());
    let ways = Ways::new(&clip);
    clip.rules.retain(|rule| rule.way().is_some_and(|way| ways.has(&way)));
    clip
}

impl Arrival<'_> {
    fn add<R: Ruling>(&self, rule: &R, rules: &mut Vec<R>) {
        let Some(vehicles) = self.vehicles(rule.vehicles()) else { return };
        if rule.way().is_some_and(|way| self.pasted.lanes.ways(&way).is_some()) {
            return rules.extend(self.pasted.rule(rule, &vehicles));
        }
        // It is for a lane that stayed behind. What a cut left of it there is made whole again.
        let present = |gone| {
            let rest = ruling::without_names(rule, gone);
            rest.map(|rest| self.present.rule(&rest, &vehicles)).unwrap_or_default()
        };
        let remains = present(&self.lacked);
        for new in present(&self.lacks) {
            if new.way().is_none_or(|way| self.ways.has(&way)) && !rules.contains(&new) {
                match rules.iter_mut().find(|old| remains.contains(old) && old.way() == new.way()) {
                    Some(old) => *old = new,
                    None => rules.push(new),
                }
            }
        }
    }

    /// Nothing if the floor has no such vehicles.
    fn vehicles(&self, text: &str) -> Option<String> {
        let (name, number) = parts::ruled(text);
        let berth = self.berths.get(name);
        let fleet = self.floor.fleets.iter().find(|fleet| fleet.name == berth.map_or(name, |berth| &berth.fleet))?;
        let Some(number) = number else { return Some(text.replacen(name, &fleet.name, 1)) };
        let new = match berth {
            Some(Berth { before, added, .. }) if number < *added => before + number,
            Some(Berth { before, added, .. }) if number - added < *before => number - added,
            _ => number,
        };
        (new < fleet.vehicles.len() || !fleet.count.trim().is_empty()).then(|| parts::vehicle_name(fleet, new))
    }
}

/// A lane that a cut tore off its far end needs that place. Returns the position that each lane will have.
fn keep_joined_lanes(clip: &mut Floor, floor: &Floor) -> Vec<Option<usize>> {
    let places: HashSet<&String> = clip.places.iter().chain(&floor.places).map(|place| &place.name).collect();
    let (mut positions, mut unused) = (Vec::new(), floor.lanes.len()..);
    clip.lanes.retain(|lane| {
        let is_joined = places.contains(&lane.from) && places.contains(&lane.to);
        positions.push(is_joined.then(|| unused.next()).flatten());
        is_joined
    });
    positions
}

/// Vehicles join the fleet of their name only if they behave there as they did in their own.
fn berth(builder: &mut Builder, fleets: &mut Vec<Fleet>, pasted: Fleet) -> (String, Berth) {
    let (name, added) = (pasted.name.clone(), pasted.vehicles.len());
    let roams = pasted.cycle.is_empty() && pasted.vehicles.iter().any(|vehicle| vehicle.cycle.is_empty());
    let suits = |known: &&mut Fleet| {
        (&known.name, known.routing, known.range) == (&name, pasted.routing, pasted.range)
            && known.count.trim() == pasted.count.trim()
            && (!roams || known.cycle.is_empty())
    };
    let Some(known) = fleets.iter_mut().find(suits) else {
        let fleet = builder.distinct(&name);
        fleets.push(Fleet { name: fleet.clone(), ..pasted });
        return (name, Berth { fleet, before: 0, added });
    };
    let before = known.vehicles.len();
    // A fleet with a count outlasts a cut of all its vehicles and stations.
    if before == 0 && known.cycle.is_empty() {
        known.cycle.clone_from(&pasted.cycle);
    }
    for mut vehicle in pasted.vehicles {
        if vehicle.cycle.is_empty() && pasted.cycle != known.cycle {
            vehicle.cycle.clone_from(&pasted.cycle);
        }
        known.vehicles.push(vehicle);
    }
    (name.clone(), Berth { fleet: name, before, added })
}

/// Gives the places, stations and zones names that are new.
fn rename(builder: &mut Builder, clip: &mut Floor) -> Renamed {
    let names = (clip.places.iter_mut().map(|place| &mut place.name))
        .chain(clip.stations.iter_mut().map(|station| &mut station.name))
        .chain(clip.zones.iter_mut().map(|zone| &mut zone.name));
    let renamed = Renamed::from_iter(names.map(|name| {
        let new = builder.distinct(name);
        (std::mem::replace(name, new.clone()), new)
    }));
    let of_fleets = clip.fleets.iter_mut().flat_map(|fleet| {
        let own = fleet.vehicles.iter_mut().flat_map(|vehicle| vehicle.cycle.iter_mut().chain([&mut vehicle.start]));
        own.chain(&mut fleet.cycle)
    });
    let uses = (clip.lanes.iter_mut().flat_map(|lane| [&mut lane.from, &mut lane.to]))
        .chain(clip.stations.iter_mut().flat_map(|station| &mut station.places))
        .chain(of_fleets);
    uses.for_each(|name| renamed.get(name).into_iter().for_each(|new| name.clone_from(new)));
    renamed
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
    let mut below = None;
    for _ in 0..MOST_STAGGERS {
        if !points(clip).any(|at| taken.contains(&spot(*at))) {
            break;
        }
        let below = *below.get_or_insert_with(|| Vec2::DOWN * stride(floor, clip, extent.height(), step));
        points(clip).for_each(|at| shift(at, below));
        by += below;
    }
    by
}

/// How far below its original a copy lies. Symbols are sized for the floor's usual lane, so the gap is one of those,
/// with more for stations that stand above or below their places.
fn stride(floor: &Floor, clip: &Floor, height: f32, step: f32) -> f32 {
    let pitch = Plan::new(floor).pitch;
    let rises = || clip.stations.iter().map(|station| station.offset.map_or(-pitch, |offset| offset.1));
    let overhang = rises().fold(0.0, f32::max) - rises().fold(0.0, f32::min);
    ((height + overhang + pitch) / step).round().max((height / step).floor() + 1.0) * step
}

fn points(floor: &mut Floor) -> impl Iterator<Item = &mut Point> {
    (floor.places.iter_mut().map(|place| &mut place.at))
        .chain(floor.walls.iter_mut().flat_map(|wall| [&mut wall.from, &mut wall.to]))
        .chain(floor.zones.iter_mut().flat_map(|zone| [&mut zone.from, &mut zone.to]))
}
