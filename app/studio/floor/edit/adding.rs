//! New parts of a floor, with contents that are valid from the start.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use cellwright_engine::project::floor::{
    Fleet, Floor, Lane, Metres, Part, Place, Routing, Station, StationKind, Vehicle, Wall, Zone,
};
use cellwright_engine::project::{Element, Point, Project};
use rustc_hash::FxHashSet;

use super::{Edit, Splice};
use crate::studio::elements;
use crate::studio::floor::parts;
use crate::studio::floor::sheet::tidy;
use crate::studio::request::Request;

/// In grid steps.
const WALL_THICKNESS: f32 = 0.15;
/// A new vehicle is sent round all stations only if there are this few.
const LONGEST_FIRST_CYCLE: usize = 4;
const PLACES_PER_ROAMER: usize = 20;
const MOST_FIRST_ROAMERS: usize = 10;
/// How far off a grid point, in grid steps, a place still counts as being on it.
const ON_GRID: f32 = 0.25;

/// A row and a column of the grid.
pub type Cell = (i64, i64);

/// A place that exists, or the spot for a new one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Site {
    Place(usize),
    Free(Point),
}

/// Collects new parts, to add them as one edit.
pub struct Builder<'a> {
    floor: &'a Floor,
    pub new: Floor,
    /// Formulas name places, stations and zones side by side with agents and constants.
    used: FxHashSet<Cow<'a, str>>,
    last_numbers: BTreeMap<String, usize>,
}

impl<'a> Builder<'a> {
    pub fn new(project: &'a Project, floor: &'a Floor) -> Self {
        let used = elements::all(project).filter_map(|element| elements::name(project, element)).map(Cow::from);
        Self { floor, new: Floor::default(), used: used.collect(), last_numbers: BTreeMap::new() }
    }

    /// The stem with the lowest number that makes it new.
    pub fn numbered(&mut self, stem: &str) -> String {
        let number = self.last_numbers.entry(stem.to_owned()).or_default();
        loop {
            *number += 1;
            if self.used.insert(format!("{stem}{number}").into()) {
                return format!("{stem}{number}");
            }
        }
    }

    /// The name itself if it is new.
    pub fn distinct(&mut self, name: &str) -> String {
        match self.used.insert(name.to_owned().into()) {
            true => name.to_owned(),
            false => self.numbered(name.trim_end_matches(|last: char| last.is_ascii_digit())),
        }
    }

    /// Returns its name.
    pub fn place(&mut self, site: Site) -> String {
        match site {
            Site::Place(index) => self.floor.places[index].name.clone(),
            Site::Free(at) => {
                let name = self.numbered("p");
                self.new.places.push(Place { name: name.clone(), at, ..Place::default() });
                name
            }
        }
    }

    pub fn edit(self) -> Edit {
        let Self { floor, new, .. } = self;
        Edit {
            traits: None,
            places: Splice::appending(&floor.places, new.places),
            lanes: Splice::appending(&floor.lanes, new.lanes),
            stations: Splice::appending(&floor.stations, new.stations),
            walls: Splice::appending(&floor.walls, new.walls),
            zones: Splice::appending(&floor.zones, new.zones),
            fleets: Splice::appending(&floor.fleets, new.fleets),
            rules: Splice::appending(&floor.rules, new.rules),
        }
    }

    pub fn add_place(mut self, at: Point) -> Vec<Request> {
        self.place(Site::Free(at));
        let part = Part::Place(self.floor.places.len());
        selecting(self.edit(), part)
    }

    /// Places that a lane joins already get no second one: that lane opens in the new direction.
    pub fn add_lane(mut self, from: Site, to: Site, two_way: bool) -> Vec<Request> {
        let (floor, ends) = (self.floor, [self.place(from), self.place(to)]);
        let joins = |lane: &Lane| ends.contains(&lane.from) && ends.contains(&lane.to) && lane.from != lane.to;
        if let Some(index) = floor.lanes.iter().position(joins) {
            let is_alone = floor.lanes.iter().filter(|lane| joins(lane)).count() == 1;
            let open = |lane: &mut Lane| lane.two_way |= is_alone && (two_way || lane.from != ends[0]);
            let edit = Edit { lanes: Splice::changing(&floor.lanes, [index], open), ..Edit::default() };
            return selecting(edit, Part::Lane(index));
        }
        let [from, to] = ends;
        self.new.lanes.push(Lane { from, to, two_way, ..Lane::default() });
        selecting(self.edit(), Part::Lane(floor.lanes.len()))
    }

    pub fn add_station(mut self, site: Site, kind: StationKind) -> Vec<Request> {
        let (places, name) = (vec![self.place(site)], self.numbered(parts::station_kind(kind).0));
        self.new.stations.push(Station { name, kind, places, ..Station::default() });
        let part = Part::Station(self.floor.stations.len());
        selecting(self.edit(), part)
    }

    pub fn add_wall(mut self, from: Point, to: Point) -> Vec<Request> {
        let like_last = self.floor.walls.last().map(|wall| wall.thickness);
        let thickness = like_last.unwrap_or(Metres(tidy(self.floor.grid.0 * WALL_THICKNESS)));
        self.new.walls.push(Wall { from, to, thickness });
        let part = Part::Wall(self.floor.walls.len());
        selecting(self.edit(), part)
    }

    pub fn add_zone(mut self, from: Point, to: Point) -> Vec<Request> {
        let name = self.numbered("Zone");
        self.new.zones.push(Zone { name, from, to, ..Zone::default() });
        let part = Part::Zone(self.floor.zones.len());
        selecting(self.edit(), part)
    }

    /// It joins the given fleet, or founds one.
    pub fn add_vehicle(mut self, site: Site, fleet: Option<usize>) -> Vec<Request> {
        let (floor, start) = (self.floor, self.place(site));
        let index = fleet.unwrap_or(floor.fleets.len());
        let joined = floor.fleets.get(index);
        let has_cycle = joined.is_some_and(|fleet| !fleet.cycle.is_empty());
        let cycle = if has_cycle { Vec::new() } else { first_cycle(floor, &start) };
        let vehicle = Vehicle { start, cycle, ..Vehicle::default() };
        let part = Part::Vehicle(index, joined.map_or(0, |fleet| fleet.vehicles.len()));
        if joined.is_some() {
            let fleets = Splice::changing(&floor.fleets, [index], |fleet| fleet.vehicles.push(vehicle.clone()));
            return selecting(Edit { fleets, ..self.edit() }, part);
        }
        let name = self.distinct("Vehicle");
        self.new.fleets.push(Fleet { name, vehicles: vec![vehicle], ..Fleet::default() });
        selecting(self.edit(), part)
    }

    pub fn add_roaming_fleet(mut self) -> Vec<Request> {
        let count = (self.floor.places.len() / PLACES_PER_ROAMER).clamp(1, MOST_FIRST_ROAMERS).to_string();
        let (name, part) = (self.distinct("Vehicle"), Part::Fleet(self.floor.fleets.len()));
        self.new.fleets.push(Fleet { name, count, routing: Routing::Free, ..Fleet::default() });
        selecting(self.edit(), part)
    }

    /// Puts a place on each cell that has none, and joins it to its four neighbours.
    pub fn add_cells(mut self, cells: &BTreeSet<Cell>) -> Vec<Request> {
        let (floor, step) = (self.floor, parts::grid(self.floor));
        let on_grid = floor.places.iter().rev().filter_map(|place| {
            let (cell, Point(x, y)) = (cell_at(place.at, step), place.at);
            let Point(near_x, near_y) = centre_of(cell, step);
            ((x - near_x).hypot(y - near_y) <= step * ON_GRID).then_some((cell, &place.name))
        });
        let is_near = |&(row, column): &Cell| {
            let beside = |(down, right): Cell| (row.saturating_add(down), column.saturating_add(right));
            [(0, 0), (0, 1), (0, -1), (1, 0), (-1, 0)].into_iter().any(|way| cells.contains(&beside(way)))
        };
        let mut names: BTreeMap<Cell, String> =
            on_grid.filter(|(cell, _)| is_near(cell)).map(|(cell, name)| (cell, name.clone())).collect();
        let fresh: BTreeSet<Cell> = cells.iter().filter(|cell| !names.contains_key(cell)).copied().collect();
        names.extend(fresh.iter().map(|cell| (*cell, self.place(Site::Free(centre_of(*cell, step))))));
        let joined: FxHashSet<_> =
            floor.lanes.iter().flat_map(|lane| [(&lane.from, &lane.to), (&lane.to, &lane.from)]).collect();
        for (cell @ &(row, column), from) in &names {
            for next in [(row, column.saturating_add(1)), (row.saturating_add(1), column)] {
                let is_painted = cells.contains(cell) && cells.contains(&next);
                if let Some(to) = names.get(&next)
                    && (is_painted || fresh.contains(cell) || fresh.contains(&next))
                    && !joined.contains(&(from, to))
                {
                    self.new.lanes.push(Lane { from: from.clone(), to: to.clone(), two_way: true, ..Lane::default() });
                }
            }
        }
        vec![self.edit().request(None), Request::Select(BTreeSet::new())]
    }
}

pub fn cell_at(Point(x, y): Point, step: f32) -> Cell {
    ((y / step).round() as i64, (x / step).round() as i64)
}

pub fn centre_of((row, column): Cell, step: f32) -> Point {
    Point(tidy(column as f32 * step), tidy(row as f32 * step))
}

fn selecting(edit: Edit, part: Part) -> Vec<Request> {
    vec![edit.request(None), Request::Select([Element::Floor(part)].into())]
}

/// The station at which the vehicle stands comes last, so that it sets off at once.
fn first_cycle(floor: &Floor, start: &String) -> Vec<String> {
    let mut stations: Vec<&Station> = floor.stations.iter().take(LONGEST_FIRST_CYCLE).collect();
    stations.sort_by_key(|station| station.places.contains(start));
    stations.into_iter().map(|station| station.name.clone()).collect()
}
