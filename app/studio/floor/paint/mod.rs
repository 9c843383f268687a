//! Paints the part of a floor that is in sight, and names it for screen readers.

mod emblem;
pub mod ground;
pub mod heat;
pub mod traffic;

use std::collections::{BTreeMap, BTreeSet};

use cellwright_engine::diagnostic::Severity;
use cellwright_engine::floor::Sign;
use cellwright_engine::project::floor::Part;
use cellwright_engine::project::{Colour, Element};
use egui::{Color32, FontId, Pos2, Rect, Stroke, Vec2, vec2};

use super::sheet::{ARROWHEAD, LANE_WIDTH, LETTER, PLACE_RADIUS, Sheet};
use super::stage::{SIGN_RADIUS, Stage};
use super::{index, parts};
use crate::studio::canvas::scene::{Pattern, Pen};
use crate::studio::elements;
use crate::studio::session::Session;

/// On the screen, the least length of a usual lane for which places are drawn, and for which lanes are.
const CLOSE_PITCH: f32 = 24.0;
const MIDDLING_PITCH: f32 = 10.0;
/// A floor with no more places than this is drawn in full at any zoom.
const FEW_PLACES: usize = 400;
/// On the screen, the least side of what is drawn from afar, and the least size of a label.
const SMALLEST_BLOT: f32 = 2.0;
const SMALLEST_LABEL: f32 = 7.0;
/// On the screen. Of the problems in a square of this side, only the worst is marked.
const MARK_SPACING: f32 = 22.0;
/// The names of places are many, so they show only when they are easy to read.
const NAME_SIZE: f32 = 10.5;
const SMALLEST_NAME: f32 = 10.0;
/// From afar, a selection is marked part by part up to this many.
const MOST_FAR_MARKS: usize = 4000;
/// Where the name of a place can go, the preferred side first.
const NAME_SIDES: [Vec2; 4] = [vec2(1.0, 1.0), vec2(1.0, -1.0), vec2(-1.0, 1.0), vec2(-1.0, -1.0)];
/// Labels and icons reach this far beyond their parts.
const OVERHANG: f32 = 80.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Distance {
    Close,
    /// Lanes are thin lines.
    Middling,
    /// Only the ground that places cover shows.
    Far,
}

#[derive(Clone, Copy)]
pub struct Brush<'a> {
    pub pen: Pen<'a>,
    pub sheet: Sheet<'a>,
    pub stage: &'a Stage,
    pub signs: &'a [Sign],
    /// The source of the selection, the problems, the floor plan and the heat map.
    pub session: Option<&'a Session>,
    pub hovered: Option<Part>,
    /// The places that the selected vehicle senses.
    pub sensed: &'a [usize],
}

impl Distance {
    pub fn of(pen: Pen, sheet: &Sheet) -> Self {
        match pen.scaled(sheet.pitch()) {
            pitch if pitch >= CLOSE_PITCH || sheet.floor.places.len() <= FEW_PLACES => Self::Close,
            pitch if pitch >= MIDDLING_PITCH => Self::Middling,
            _ => Self::Far,
        }
    }
}

impl Brush<'_> {
    pub fn floor(&self) {
        let (pen, distance) = (self.pen, Distance::of(self.pen, &self.sheet));
        let smallest = if distance == Distance::Far { 2.0 * self.sheet.pitch() } else { 0.0 };
        let in_sight = self.sheet.parts_in(pen.in_sight().expand(OVERHANG), smallest);
        let each = |paint: &dyn Fn(Part) -> Option<()>| in_sight.iter().for_each(|part| _ = paint(*part));
        each(&|part| if let Part::Zone(index) = part { self.zone(index) } else { None });
        if distance == Distance::Far {
            self.blots();
        }
        each(&|part| if let Part::Wall(index) = part { self.wall(index) } else { None });
        if distance == Distance::Close {
            each(&|part| self.pavement(part));
        } else {
            each(&|part| if let Part::Lane(index) = part { self.thread(index) } else { None });
            self.far_selection();
        }
        self.heat();
        self.trails();
        self.sensed.iter().for_each(|place| _ = self.sensed_place(*place));
        if distance == Distance::Close {
            each(&|part| if let Part::Lane(index) = part { self.lane(index) } else { None });
            each(&|part| if let Part::Station(index) = part { self.stalks(index) } else { None });
            each(&|part| if let Part::Place(index) = part { self.place(index) } else { None });
        }
        each(&|part| if let Part::Station(index) = part { self.station(index) } else { None });
        each(&|part| if let Part::Zone(index) = part { self.zone_title(index) } else { None });
        self.signs();
        self.vehicles();
        self.problems();
    }

    fn zone(&self, index: usize) -> Option<()> {
        let (pen, part, zone) = (self.pen, Part::Zone(index), &self.sheet.floor.zones[index]);
        let (rect, color) = (self.sheet.bounds_of(part)?, pen.palette.shade(zone.colour.unwrap_or(Colour::Teal)));
        let rim = self.halo(part).map_or(pen.stroke(1.0, color.gamma_multiply(0.55)), |halo| pen.stroke(2.4, halo));
        pen.rect(rect, 8.0, color.gamma_multiply(0.08), rim);
        None
    }

    fn zone_title(&self, index: usize) -> Option<()> {
        let (pen, zone, title) = (self.pen, &self.sheet.floor.zones[index], self.sheet.zone_title(index)?);
        let ink = pen.palette.shade(zone.colour.unwrap_or(Colour::Teal)).lerp_to_gamma(pen.palette.text, 0.35);
        pen.centred_text(title.center(), &zone.name, FontId::proportional(13.0), ink);
        self.announce(Part::Zone(index), title)
    }

    fn blots(&self) {
        let (pen, scale, in_sight) = (self.pen, self.sheet.scale, self.pen.in_sight());
        let blots = self.sheet.plan.blots(self.sheet.floor, pen.unscaled(SMALLEST_BLOT) / scale);
        let from_top = blots[blots.partition_point(|blot| blot.bottom() * scale < in_sight.top())..].iter();
        let rows = from_top.map(|blot| *blot * scale).take_while(|blot| blot.top() <= in_sight.bottom());
        rows.filter(|blot| blot.intersects(in_sight)).for_each(|blot| pen.rect(blot, 0.0, self.road(), Stroke::NONE));
    }

    fn wall(&self, index: usize) -> Option<()> {
        let (pen, part) = (self.pen, Part::Wall(index));
        let ([from, to], bounds) = (self.sheet.span(part)?, self.sheet.bounds_of(part)?);
        let thickness = (self.sheet.floor.walls[index].thickness.0 * self.sheet.scale).max(pen.unscaled(1.5));
        let color = self.halo(part).unwrap_or(pen.palette.canvas.lerp_to_gamma(pen.palette.ink, 0.62));
        if (from.x == to.x || from.y == to.y) && pen.scaled(bounds.size().min_elem()) >= 1.5 {
            pen.rect(bounds, 0.0, color, Stroke::NONE);
        } else {
            pen.line(&[from, to], Stroke::new(pen.scaled(thickness), color), Pattern::Solid);
            [from, to].into_iter().for_each(|end| pen.circle(end, thickness / 2.0, color, Stroke::NONE));
        }
        self.announce(part, bounds)
    }

    /// The road under a lane or a place.
    fn pavement(&self, part: Part) -> Option<()> {
        match part {
            Part::Place(index) => {
                self.pen.circle(self.sheet.place(index)?, PLACE_RADIUS + 4.0, self.road(), Stroke::NONE)
            }
            Part::Lane(index) => {
                let stroke = Stroke::new(self.pen.scaled(LANE_WIDTH).max(1.0), self.road());
                self.pen.line(&self.sheet.lane(index)?, stroke, Pattern::Solid);
            }
            _ => {}
        }
        None
    }

    fn thread(&self, index: usize) -> Option<()> {
        let color = self.halo(Part::Lane(index)).unwrap_or(self.road().lerp_to_gamma(self.pen.palette.ink, 0.25));
        self.pen.line(&self.sheet.lane(index)?, Stroke::new(self.pen.scaled(10.0).max(1.0), color), Pattern::Solid);
        None
    }

    fn far_selection(&self) {
        let selected = self.session.into_iter().flat_map(|session| parts::among(&session.selection));
        let places = selected.chain(self.hovered).filter(|part| matches!(part, Part::Place(_)));
        let rects: Vec<Rect> = places.filter_map(|part| self.sheet.bounds_of(part)).collect();
        let (pen, accent) = (self.pen, self.pen.palette.accent);
        if rects.len() <= MOST_FAR_MARKS {
            rects.into_iter().for_each(|rect| pen.rect(rect.expand(pen.unscaled(1.0)), 0.0, accent, Stroke::NONE));
        } else {
            let all = rects.into_iter().fold(Rect::NOTHING, Rect::union);
            pen.rect(all, 0.0, accent.gamma_multiply(0.15), Stroke::new(1.5, accent));
        }
    }

    fn sensed_place(&self, index: usize) -> Option<()> {
        let (pen, at, accent) = (self.pen, self.sheet.place(index)?, self.pen.palette.accent);
        pen.circle(at, PLACE_RADIUS + 13.0, accent.gamma_multiply(0.13), pen.stroke(1.0, accent.gamma_multiply(0.6)));
        let name = || format!("Sensed: {}", self.sheet.floor.places[index].name);
        pen.announce(("sensed", index), Rect::from_pos(at), name);
        None
    }

    fn lane(&self, index: usize) -> Option<()> {
        let (pen, part, lane) = (self.pen, Part::Lane(index), &self.sheet.floor.lanes[index]);
        let ([from, to], halo) = (self.sheet.lane(index)?, self.halo(part));
        if let Some(color) = halo {
            pen.line(&[from, to], Stroke::new(pen.scaled(LANE_WIDTH), color.gamma_multiply(0.35)), Pattern::Solid);
        }
        let (way, middle, ink) = ((to - from).normalized(), from.lerp(to, 0.5), halo.unwrap_or(pen.palette.ink));
        let head = |at: Pos2, way: Vec2| {
            pen.triangle([at + way * 4.5, at - way * 3.5 + way.rot90() * 4.5, at - way * 3.5 - way.rot90() * 4.5], ink);
        };
        if lane.two_way {
            [way, -way].into_iter().for_each(|way| head(middle + way * 6.0, way));
        } else {
            head(from.lerp(to, ARROWHEAD), way);
        }
        if lane.rounds.0 > 1 {
            let aside = way.rot90() * (LANE_WIDTH / 2.0 + 9.0 + 20.0 * way.y.abs());
            self.label(middle + aside, true, &format!("{} rounds", lane.rounds.0), 10.5, pen.palette.weak);
        }
        self.announce(part, Rect::from_pos(from.lerp(to, if lane.two_way { 0.5 } else { ARROWHEAD })).expand(6.0))
    }

    fn place(&self, index: usize) -> Option<()> {
        let (pen, part, place) = (self.pen, Part::Place(index), &self.sheet.floor.places[index]);
        let (at, palette) = (self.sheet.place(index)?, pen.palette);
        if let Some(color) = self.halo(part) {
            pen.circle(at, PLACE_RADIUS + 9.0, color.gamma_multiply(0.4), Stroke::NONE);
        }
        pen.circle(at, PLACE_RADIUS - 2.0, palette.surface, pen.stroke(1.4, palette.ink));
        if place.capacity.0 != 1 {
            pen.centred_text(at, &place.capacity.0.to_string(), FontId::proportional(12.0), palette.text);
        }
        if pen.scaled(NAME_SIZE) >= SMALLEST_NAME {
            self.label(self.name_spot(index, at), true, &place.name, NAME_SIZE, palette.weak);
        }
        self.announce(part, self.sheet.bounds_of(part)?)
    }

    /// On a side from which no lane leaves, and on which no station's icon and no sign is. The names of places on one
    /// spot stand in a column.
    fn name_spot(&self, place: usize, at: Pos2) -> Pos2 {
        let (sheet, half_width) = (self.sheet, self.sheet.floor.places[place].name.chars().count() as f32 * 2.7);
        let neighbours = || sheet.plan.lanes_at(place).iter().filter_map(|lane| sheet.lane(*lane)).flatten();
        let icons =
            Vec::from_iter(sheet.plan.stations_at(place).iter().map(|at| sheet.station_offset(*at).normalized()));
        let is_free = |side: &Vec2| {
            neighbours().all(|other| (other - at).normalized().dot(side.normalized()) < 0.85)
                && icons.iter().all(|icon| icon.dot(side.normalized()) < 0.5)
        };
        let line = sheet.earlier_on_same_spot(place) as f32 * NAME_SIZE * 1.2;
        let spot = |side: Vec2| at + side * vec2(12.0 + half_width, 22.0 + line);
        let is_uncovered = |side: &Vec2| {
            let name = Rect::from_center_size(spot(*side), vec2(2.0 * half_width, NAME_SIZE));
            self.stage.posts.iter().flatten().all(|post| name.distance_to_pos(*post) > SIGN_RADIUS)
        };
        // Straight below or above, a name fits between two signs.
        let mut sides = NAME_SIDES.into_iter().chain([Vec2::DOWN, Vec2::UP]).filter(is_free);
        let first = sides.clone().next().unwrap_or(NAME_SIDES[0]);
        spot(sides.find(is_uncovered).unwrap_or(first))
    }

    fn stalks(&self, index: usize) -> Option<()> {
        let centre = self.sheet.station(index)?.center();
        for at in self.sheet.plan.places_of(index).iter().filter_map(|place| self.sheet.place(*place)) {
            self.pen.line(&[centre, at], self.pen.stroke(1.4, self.pen.palette.ink), Pattern::Dotted);
        }
        None
    }

    fn station(&self, index: usize) -> Option<()> {
        let (pen, part, station) = (self.pen, Part::Station(index), &self.sheet.floor.stations[index]);
        let (rect, palette) = (self.sheet.station(index)?, pen.palette);
        if let Some(color) = self.halo(part) {
            pen.rect(rect.expand(5.0), 12.0, color.gamma_multiply(0.4), Stroke::NONE);
        }
        pen.rect(rect, 8.0, palette.surface, pen.stroke(1.4, palette.ink));
        if !pen.is_sketching() {
            emblem::paint(pen, station.kind, rect.center());
        }
        if pen.scaled(13.0) >= SMALLEST_LABEL {
            let first = self.sheet.station_label(index)?.center_top() + vec2(0.0, LETTER.y / 2.0);
            self.label(first, true, &station.name, 13.5, palette.text);
            if station.rounds.0 > 1 {
                self.label(
                    first + vec2(0.0, LETTER.y),
                    true,
                    &format!("{} rounds", station.rounds.0),
                    11.0,
                    palette.weak,
                );
            }
        }
        self.announce(part, rect)
    }

    /// They keep their size on the screen, so that they can be found from afar.
    fn problems(&self) {
        let mut worst: BTreeMap<Part, Severity> = BTreeMap::new();
        for problem in self.session.iter().flat_map(|session| &session.analysis.diagnostics) {
            if let Some(Element::Floor(part)) = elements::at(&problem.place) {
                worst.entry(part).or_insert(problem.severity);
            }
        }
        let (pen, palette) = (self.pen.on_screen_itself(), self.pen.palette);
        let (mut worst, mut marked) = (Vec::from_iter(worst), BTreeSet::new());
        worst.sort_by_key(|(_, severity)| *severity);
        for (part, severity) in worst {
            let Some(at) = self.mark_spot(part).map(|at| self.pen.to_screen * at) else { continue };
            if !pen.viewport.contains(at) || !marked.insert(index::cell_at(at, MARK_SPACING)) {
                continue;
            }
            let (sign, word) = if severity == Severity::Error {
                pen.circle(at, 7.5, palette.bad, Stroke::NONE);
                ("×", "Error")
            } else {
                pen.triangle([at + vec2(0.0, -10.0), at + vec2(9.0, 6.5), at + vec2(-9.0, 6.5)], palette.doubt);
                ("!", "Warning")
            };
            pen.centred_text(at, sign, FontId::monospace(12.0), palette.canvas);
            let title = || format!("{word} mark on {}", parts::title(self.sheet.floor, part).unwrap_or_default());
            pen.announce(("problem", part), Rect::from_pos(at).expand(7.0), title);
        }
    }

    fn mark_spot(&self, part: Part) -> Option<Pos2> {
        Some(match part {
            Part::Lane(_) => self.sheet.bounds_of(part)?.center() - vec2(0.0, LANE_WIDTH),
            Part::Vehicle(..) => self.sheet.bounds_of(part)?.left_bottom() + vec2(-3.0, 3.0),
            _ => self.sheet.bounds_of(part)?.left_top(),
        })
    }

    fn label(&self, at: Pos2, is_centred: bool, text: &str, size: f32, color: Color32) {
        match self.pen.scaled(size) >= SMALLEST_LABEL {
            true if is_centred => self.pen.centred_text(at, text, FontId::proportional(size), color),
            true => self.pen.text(at, text, FontId::proportional(size), color),
            false => {}
        }
    }

    fn road(&self) -> Color32 {
        self.pen.palette.canvas.lerp_to_gamma(self.pen.palette.ink, 0.17)
    }

    fn halo(&self, part: Part) -> Option<Color32> {
        let (session, element, palette) = (self.session?, Element::Floor(part), self.pen.palette);
        let is_marked = session.selection.contains(&element) || session.lit.contains(&element);
        is_marked.then_some(palette.accent).or((self.hovered == Some(part)).then_some(palette.ink))
    }

    fn announce(&self, part: Part, rect: Rect) -> Option<()> {
        let title =
            || format!("{} {}", parts::appearance(part).0, parts::title(self.sheet.floor, part).unwrap_or_default());
        (Distance::of(self.pen, &self.sheet) == Distance::Close).then(|| self.pen.announce(part, rect, title))
    }
}
