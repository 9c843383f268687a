//! The floor in the canvas's coordinates, in which its symbols have a fixed size.

use std::collections::BTreeSet;

use cellwright_engine::project::floor::{Floor, Part};
use cellwright_engine::project::{Element, Point};
use egui::{Align2, Pos2, Rect, Vec2, pos2, vec2};

use super::parts::selected;
use super::plan::{Plan, wall_bounds};

/// How long a usual lane is on the canvas, whatever it measures in metres. A floor that is too large
/// or too small for the room at hand departs from that, as far as the second allows.
pub const PITCH: f32 = 80.0;
const PITCHES: (f32, f32) = (58.0, 150.0);
pub const PLACE_RADIUS: f32 = 12.0;
pub const LANE_WIDTH: f32 = 18.0;
pub const STATION_SIZE: f32 = 36.0;
/// The room that a line of a label takes, and one character of it.
pub const LETTER: Vec2 = vec2(6.8, 16.0);
const ROUNDS_LETTERS: usize = 7;
const STATION_DISTANCE: f32 = 46.0;
/// Where a lane's arrowhead is, so that those of two opposite lanes both show.
pub const ARROWHEAD: f32 = 0.58;
/// Room for the labels around the outermost places and stations.
const MARGIN: Vec2 = vec2(30.0, 22.0);

#[derive(Clone, Copy)]
pub struct Sheet<'a> {
    pub floor: &'a Floor,
    pub plan: &'a Plan,
    /// The length of a metre.
    pub scale: f32,
    /// What a gesture may have moved since the plan was made.
    pub loose: Option<&'a BTreeSet<Element>>,
}

impl Sheet<'_> {
    /// The length of a usual lane.
    pub fn pitch(&self) -> f32 {
        self.plan.pitch * self.scale
    }

    pub fn to_canvas(self, point: Point) -> Pos2 {
        position(point) * self.scale
    }

    pub fn to_floor(self, on_canvas: Pos2) -> Point {
        saved(on_canvas / self.scale)
    }

    pub fn place(&self, index: usize) -> Option<Pos2> {
        Some(self.to_canvas(self.floor.places.get(index)?.at))
    }

    pub fn lane(&self, index: usize) -> Option<[Pos2; 2]> {
        let [from, to] = self.plan.ends(index)?;
        Some([self.place(from)?, self.place(to)?])
    }

    pub fn station_offset(&self, index: usize) -> Vec2 {
        let own = self.floor.stations.get(index).and_then(|station| station.offset);
        own.map_or(self.plan.side_of(index) * STATION_DISTANCE, |offset| self.to_canvas(offset).to_vec2())
    }

    pub fn station(&self, index: usize) -> Option<Rect> {
        let centre = self.place(*self.plan.places_of(index).first()?)? + self.station_offset(index);
        Some(Rect::from_center_size(centre, Vec2::splat(STATION_SIZE)))
    }

    /// Where a station's name goes: beside its icon, on a side that is clear if there is one.
    pub fn station_label(&self, index: usize) -> Option<Rect> {
        let (icon, station) = (self.station(index)?, self.floor.stations.get(index)?);
        let (letters, lines) = if station.rounds.0 > 1 { (ROUNDS_LETTERS, 2.0) } else { (0, 1.0) };
        let size = vec2(station.name.chars().count().max(letters) as f32, lines) * LETTER;
        let reach = (icon.size() + size) / 2.0 + vec2(6.0, 3.0);
        let sides = [Vec2::UP, Vec2::DOWN, Vec2::LEFT, vec2(1.3, 0.0), vec2(-1.5, 0.0), vec2(1.5, 0.0)];
        let spots = sides.map(|side| Rect::from_center_size(icon.center() + side * reach, size));
        Some(spots.into_iter().find(|spot| self.is_clear(*spot)).unwrap_or(spots[0]))
    }

    /// Where a zone's name goes: at its rim, inside or else outside, on a spot which is clear if any is.
    pub fn zone_title(&self, index: usize) -> Option<Rect> {
        let (zone, name) = (self.bounds_of(Part::Zone(index))?, &self.floor.zones.get(index)?.name);
        let size = vec2(name.chars().count() as f32, 1.0) * LETTER;
        let corners =
            [Align2::LEFT_TOP, Align2::RIGHT_TOP, Align2::CENTER_TOP, Align2::LEFT_BOTTOM, Align2::RIGHT_BOTTOM];
        let frames =
            [vec2(-7.0, -4.0), vec2(-4.0, size.y + 2.0), vec2(size.x + 5.0, 0.0), vec2(size.x + 22.0, -size.y)];
        let mut spots =
            frames.into_iter().flat_map(|by| corners.map(|at| at.align_size_within_rect(size, zone.expand2(by))));
        let first = spots.clone().next();
        let stations = || (0..self.floor.stations.len()).filter_map(|station| self.station(station));
        spots.find(|spot| self.is_clear(*spot) && !stations().any(|icon| icon.expand(8.0).intersects(*spot))).or(first)
    }

    /// The two points that give a lane, a wall or a zone.
    pub fn span(&self, part: Part) -> Option<[Pos2; 2]> {
        let points = match part {
            Part::Lane(index) => return self.lane(index),
            Part::Wall(index) => self.floor.walls.get(index).map(|wall| [wall.from, wall.to]),
            Part::Zone(index) => self.floor.zones.get(index).map(|zone| [zone.from, zone.to]),
            _ => None,
        };
        Some(points?.map(|point| self.to_canvas(point)))
    }

    pub fn bounds_of(&self, part: Part) -> Option<Rect> {
        let around = |place| Some(Rect::from_pos(self.place(place)?).expand(PLACE_RADIUS));
        match part {
            Part::Place(index) => around(index),
            Part::Vehicle(fleet, index) => around(self.plan.start_of(fleet, index)?),
            Part::Station(index) => self.station(index),
            Part::Wall(index) => Some(wall_bounds(self.floor.walls.get(index)?) * self.scale),
            Part::Lane(_) => Some(Rect::from_points(&self.span(part)?).expand(LANE_WIDTH / 2.0)),
            Part::Zone(_) => Some(Rect::from_points(&self.span(part)?)),
            Part::Whole | Part::Fleet(_) | Part::Rule(_) => None,
        }
    }

    pub fn bounds(&self) -> Rect {
        let stations = (0..self.floor.stations.len()).filter_map(|index| self.station(index));
        stations.fold(self.plan.bounds * self.scale, Rect::union).expand2(MARGIN)
    }

    /// The parts that reach into an area, kind by kind. Places, lanes and walls below a size may be left out.
    pub fn parts_in(&self, area: Rect, smallest: f32) -> Vec<Part> {
        let stations = (0..self.floor.stations.len()).map(Part::Station);
        let mut parts: Vec<Part> = stations.chain((0..self.floor.zones.len()).map(Part::Zone)).collect();
        self.plan.index.near(area.expand(PLACE_RADIUS) / self.scale, smallest / self.scale, |part| parts.push(part));
        if let Some(loose) = self.loose.filter(|_| smallest == 0.0) {
            let ends = selected!(loose, Lane).filter_map(|lane| self.plan.ends(lane)).flatten();
            for place in selected!(loose, Place).chain(ends) {
                parts.push(Part::Place(place));
                parts.extend(self.plan.lanes_at(place).iter().copied().map(Part::Lane));
            }
            parts.extend(selected!(loose, Wall).map(Part::Wall));
        }
        parts.retain(|part| self.bounds_of(*part).is_some_and(|bounds| bounds.intersects(area)));
        parts.sort_unstable();
        parts.dedup();
        parts
    }

    /// Small things lie on top of large ones, and a zone is taken by its title or its outline.
    pub fn part_at(&self, point: Pos2, slack: f32) -> Option<Part> {
        let candidates = self.parts_in(Rect::from_pos(point).expand(slack), 0.0).into_iter();
        let hits = candidates.filter_map(|part| Some((self.nearness(part, point, slack)?, part)));
        hits.min_by(|(a, _), (b, _)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))).map(|(_, part)| part).or_else(|| {
            let is_near = |zone: &usize| {
                self.bounds_of(Part::Zone(*zone)).is_some_and(|it| it.distance_to_pos(point) < 2.0 * PITCH)
            };
            let mut near = (0..self.floor.zones.len()).filter(is_near);
            near.find(|zone| self.zone_title(*zone).is_some_and(|title| title.contains(point))).map(Part::Zone)
        })
    }

    /// The places and stations that a rubber band touches, and the other parts that it surrounds.
    pub fn within(&self, band: Rect) -> BTreeSet<Element> {
        let is_caught = |part: &Part| self.span(*part).is_none_or(|span| band.contains_rect(Rect::from_points(&span)));
        self.parts_in(band, 0.0).into_iter().filter(is_caught).map(Element::Floor).collect()
    }

    /// How many places before this one in the list have its very position.
    pub fn earlier_on_same_spot(&self, place: usize) -> usize {
        let (spot, mut count) = (self.floor.places[place].at, 0);
        self.plan.index.near(Rect::from_pos(position(spot)), 0.0, |part| {
            count += usize::from(matches!(part, Part::Place(it) if it < place && self.floor.places[it].at == spot));
        });
        count
    }

    /// Whether the edge of a lane is nearer than this.
    pub fn has_lane_within(&self, point: Pos2, distance: f32) -> bool {
        let (reach, mut is_near) = (distance + LANE_WIDTH / 2.0, false);
        self.plan.index.near(Rect::from_pos(point).expand(reach) / self.scale, 0.0, |part| {
            let ends = self.span(part).filter(|_| matches!(part, Part::Lane(_)));
            is_near |= ends.is_some_and(|ends| distance_to_segment(point, ends) < reach);
        });
        is_near
    }

    /// Whether no place, lane or wall is there.
    fn is_clear(&self, area: Rect) -> bool {
        let mut is_clear = true;
        self.plan.index.near(area.expand(PLACE_RADIUS) / self.scale, 0.0, |part| {
            is_clear &= !self.bounds_of(part).is_some_and(|bounds| bounds.intersects(area));
        });
        is_clear
    }

    /// A rank by kind and a distance, if the point is on the part.
    fn nearness(&self, part: Part, point: Pos2, slack: f32) -> Option<(u8, f32)> {
        let bounds = self.bounds_of(part)?;
        let (rank, is_on, distance) = match (part, self.span(part)) {
            (Part::Station(_), _) => (0, bounds.contains(point), point.distance(bounds.center())),
            (Part::Place(_), _) => {
                let distance = point.distance(bounds.center());
                (1, distance <= PLACE_RADIUS + slack, distance)
            }
            (Part::Lane(_), Some(ends)) => {
                let is_on = distance_to_segment(point, ends) <= slack.max(LANE_WIDTH / 2.0);
                (2, is_on, point.distance(ends[0].lerp(ends[1], ARROWHEAD)))
            }
            (Part::Wall(index), Some(ends)) => {
                let distance = distance_to_segment(point, ends);
                (3, distance <= slack.max(self.floor.walls[index].thickness.0 * self.scale / 2.0), distance)
            }
            _ => (4, !bounds.shrink(slack).contains(point), bounds.area()),
        };
        is_on.then_some((rank, distance))
    }
}

/// The length of a metre with which the floor fills about this much of the canvas.
pub fn scale_for(plan: &Plan, room: Vec2) -> f32 {
    let filling = (room / (plan.bounds.size() / plan.pitch + Vec2::splat(2.0))).min_elem();
    (if plan.bounds.is_finite() { filling.max(PITCHES.0).min(PITCHES.1) } else { PITCH }) / plan.pitch
}

pub fn position(Point(x, y): Point) -> Pos2 {
    pos2(x, y)
}

pub fn saved(at: Pos2) -> Point {
    Point(tidy(at.x), tidy(at.y))
}

/// Whole millimetres keep the file tidy, and a file can hold no infinity.
pub fn tidy(metres: f32) -> f32 {
    // Adding zero turns a negative zero into a plain one.
    let rounded = ((f64::from(metres) * 1000.0).round() / 1000.0) as f32 + 0.0;
    if rounded.is_finite() { rounded } else { 0.0 }
}

fn distance_to_segment(point: Pos2, [from, to]: [Pos2; 2]) -> f32 {
    let along = (point - from).dot(to - from) / (to - from).length_sq().max(f32::EPSILON);
    point.distance(from.lerp(to, along.clamp(0.0, 1.0)))
}
