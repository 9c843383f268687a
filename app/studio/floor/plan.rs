//! What is worked out once per version of a floor: where its names lead, and what lies where.
//! Positions are in metres.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use cellwright_engine::project::floor::{Floor, Part, Wall};
use egui::{Pos2, Rect, Vec2, pos2, vec2};
use rustc_hash::FxHashMap;

use super::index::{self, Index};
use super::parts;
use super::sheet::position;

const SHORTEST_PITCH: f32 = 0.01;
const COARSENESSES: usize = 24;
/// Where a station's icon can go, the preferred ones first.
const SIDES: [Vec2; 8] =
    [Vec2::UP, Vec2::DOWN, Vec2::LEFT, Vec2::RIGHT, vec2(0.8, -0.8), vec2(-0.8, -0.8), vec2(-0.8, 0.8), vec2(0.8, 0.8)];
/// The cosine of the least angle between an icon and a lane or another icon.
const CROWDED: f32 = 0.75;

pub struct Plan {
    /// A usual distance between neighbouring places.
    pub pitch: f32,
    pub bounds: Rect,
    pub index: Index<Part>,
    ends: Vec<Option<[usize; 2]>>,
    lanes_at: ByPlace,
    /// Each station at its first place.
    stations_at: ByPlace,
    station_places: Vec<Vec<usize>>,
    station_sides: Vec<Vec2>,
    /// By fleet, then by vehicle.
    starts: Vec<Vec<Option<usize>>>,
    blots: [OnceCell<Vec<Rect>>; COARSENESSES],
}

/// A list for each place, all in one allocation.
struct ByPlace {
    starts: Vec<usize>,
    items: Vec<usize>,
}

impl Plan {
    pub fn new(floor: &Floor) -> Self {
        let numbers: FxHashMap<&String, usize> =
            floor.places.iter().enumerate().rev().map(|(index, place)| (&place.name, index)).collect();
        let find = |name: &String| numbers.get(name).copied();
        let at = |place: usize| position(floor.places[place].at);
        let ends: Vec<_> = floor.lanes.iter().map(|lane| Some([find(&lane.from)?, find(&lane.to)?])).collect();
        let joined = || ends.iter().enumerate().filter_map(|(lane, ends)| Some((lane, (*ends)?)));
        let lanes_at = ByPlace::new(floor.places.len(), joined().flat_map(|(lane, ends)| ends.map(|end| (end, lane))));
        let pitch = pitch(joined().map(|(_, [from, to])| at(from).distance(at(to)))).unwrap_or(parts::grid(floor));
        let places = || (0..floor.places.len()).map(|place| (Rect::from_pos(at(place)), Part::Place(place)));
        let lanes = joined().map(|(lane, [from, to])| (Rect::from_two_pos(at(from), at(to)), Part::Lane(lane)));
        let walls = || floor.walls.iter().enumerate().map(|(index, wall)| (wall_bounds(wall), Part::Wall(index)));
        let zones = floor.zones.iter().map(|zone| Rect::from_two_pos(position(zone.from), position(zone.to)));
        let starts = floor.fleets.iter().map(|fleet| fleet.vehicles.iter().map(|one| find(&one.start)).collect());
        let station_places = floor.stations.iter().map(|station| station.places.iter().filter_map(find).collect());
        let station_places: Vec<Vec<usize>> = station_places.collect();
        let firsts = station_places.iter().enumerate().filter_map(|(station, at)| Some((*at.first()?, station)));
        let mut plan = Self {
            pitch,
            bounds: places().chain(walls()).map(|(bounds, _)| bounds).chain(zones).fold(Rect::NOTHING, Rect::union),
            index: Index::new(pitch * 1.5, places().chain(lanes).chain(walls())),
            ends,
            lanes_at,
            stations_at: ByPlace::new(floor.places.len(), firsts),
            station_places,
            station_sides: Vec::new(),
            starts: starts.collect(),
            blots: Default::default(),
        };
        plan.station_sides = plan.free_sides(floor);
        plan
    }

    /// Whether the floor's lists are as long as they were.
    pub fn fits(&self, floor: &Floor) -> bool {
        [self.lanes_at.starts.len() - 1, self.ends.len(), self.station_places.len()]
            == [floor.places.len(), floor.lanes.len(), floor.stations.len()]
            && self.starts.iter().map(Vec::len).eq(floor.fleets.iter().map(|fleet| fleet.vehicles.len()))
    }

    /// Nothing for a lane to a missing place.
    pub fn ends(&self, lane: usize) -> Option<[usize; 2]> {
        *self.ends.get(lane)?
    }

    pub fn lanes_at(&self, place: usize) -> &[usize] {
        self.lanes_at.get(place)
    }

    /// The stations whose icons stand beside a place.
    pub fn stations_at(&self, place: usize) -> &[usize] {
        self.stations_at.get(place)
    }

    pub fn places_of(&self, station: usize) -> &[usize] {
        self.station_places.get(station).map_or(&[], Vec::as_slice)
    }

    /// The direction from a station's first place in which there is room for its icon.
    pub fn side_of(&self, station: usize) -> Vec2 {
        self.station_sides.get(station).copied().unwrap_or(Vec2::UP)
    }

    pub fn start_of(&self, fleet: usize, vehicle: usize) -> Option<usize> {
        *self.starts.get(fleet)?.get(vehicle)?
    }

    /// The places that a vehicle senses. The engine is shown only the lanes within range, because it reads all of a
    /// floor, and playback asks at every step.
    pub fn sensed(&self, floor: &Floor, place: usize, range: u32) -> Vec<usize> {
        let mut rim = Vec::from_iter((place < floor.places.len()).then_some(place));
        let (mut places, mut lanes) = (BTreeSet::from_iter(rim.clone()), BTreeSet::new());
        for _ in 0..range {
            let new = rim.iter().flat_map(|place| self.lanes_at(*place)).filter(|lane| lanes.insert(**lane));
            rim = new.filter_map(|lane| self.ends(*lane)).flatten().filter(|end| places.insert(*end)).collect();
            if rim.is_empty() {
                break;
            }
        }
        let places = Vec::from_iter(places);
        let excerpt = Floor {
            places: places.iter().map(|index| floor.places[*index].clone()).collect(),
            lanes: lanes.iter().map(|index| floor.lanes[*index].clone()).collect(),
            ..Floor::default()
        };
        let own = places.partition_point(|other| *other < place);
        cellwright_engine::floor::sensed(&excerpt, own, range).into_iter().map(|index| places[index]).collect()
    }

    /// The ground that places cover, as rows of squares with at least this side, from top to bottom.
    pub fn blots(&self, floor: &Floor, least_side: f32) -> &[Rect] {
        let coarseness = ((least_side / self.pitch).log2().ceil() as usize).min(COARSENESSES - 1);
        self.blots[coarseness].get_or_init(|| {
            let side = self.pitch * (coarseness as f32).exp2();
            let origin =
                floor.places.first().map_or(Pos2::ZERO, |first| position(first.at)) - Vec2::splat(self.pitch / 2.0);
            let cells = floor.places.iter().map(|place| index::cell_at(position(place.at) - origin.to_vec2(), side));
            let mut cells: Vec<_> = cells.collect();
            cells.sort_unstable();
            let square = |(row, column): index::Cell| {
                Rect::from_min_size(pos2(column as f32, row as f32) * side + origin.to_vec2(), Vec2::splat(side))
            };
            let runs = cells.chunk_by(|left, right| left.0 == right.0 && right.1 <= left.1.saturating_add(1));
            runs.map(|run| square(run[0]).union(square(run[run.len() - 1]))).collect()
        })
    }

    fn free_sides(&self, floor: &Floor) -> Vec<Vec2> {
        let mut taken: FxHashMap<[u32; 2], Vec<Vec2>> = FxHashMap::default();
        let side = |places: &Vec<usize>| {
            let Some(&place) = places.first() else { return Vec2::UP };
            let towards =
                |other: usize| (position(floor.places[other].at) - position(floor.places[place].at)).normalized();
            let lanes = || self.lanes_at(place).iter().filter_map(|lane| self.ends[*lane]).flatten().map(towards);
            // Several places may share a spot, as the levels of a rack do.
            let spot = floor.places[place].at;
            let taken = taken.entry([spot.0, spot.1].map(f32::to_bits)).or_default();
            taken.extend(lanes());
            let is_free = |side: &Vec2| taken.iter().all(|other| other.dot(side.normalized()) < CROWDED);
            let side = SIDES.into_iter().find(is_free);
            taken.extend(side.map(Vec2::normalized));
            side.unwrap_or(Vec2::UP)
        };
        self.station_places.iter().map(side).collect()
    }
}

impl ByPlace {
    /// Each pair is a place and an item.
    fn new(places: usize, pairs: impl Iterator<Item = (usize, usize)> + Clone) -> Self {
        let mut starts = vec![0; places + 1];
        pairs.clone().for_each(|(place, _)| starts[place] += 1);
        (1..=places).for_each(|place| starts[place] += starts[place - 1]);
        // Each entry is now the end of its list, which is filled from there back to its start.
        let mut items = vec![0; starts[places]];
        for (place, item) in pairs {
            starts[place] -= 1;
            items[starts[place]] = item;
        }
        Self { starts, items }
    }

    fn get(&self, place: usize) -> &[usize] {
        self.starts.get(place..place + 2).map_or(&[], |ends| &self.items[ends[0]..ends[1]])
    }
}

pub fn wall_bounds(wall: &Wall) -> Rect {
    Rect::from_two_pos(position(wall.from), position(wall.to)).expand(wall.thickness.0.abs() / 2.0)
}

/// The lower quartile, so that most lanes are long enough for the symbols at their ends.
fn pitch(lengths: impl Iterator<Item = f32>) -> Option<f32> {
    let mut lengths: Vec<f32> = lengths.filter(|length| length.is_finite() && *length >= SHORTEST_PITCH).collect();
    let quartile = lengths.len().checked_sub(1)? / 4;
    Some(*lengths.select_nth_unstable_by(quartile, f32::total_cmp).1)
}
