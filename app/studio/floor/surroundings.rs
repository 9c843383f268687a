//! What lies under the pointer on the floor, and where a point snaps to.

use std::collections::BTreeSet;

use cellwright_engine::project::floor::Part;
use cellwright_engine::project::{Element, Point};
use egui::{Pos2, Rect};

use super::edit::Edit;
use super::edit::adding::{self, Builder, Cell, Site};
use super::parts;
use super::sheet::{PITCH, PLACE_RADIUS, Sheet};
use super::stage::{Stage, VEHICLE_RADIUS};
use super::tool::Mode;
use crate::studio::canvas::placing::{self, Snapped};
use crate::studio::session::Session;

/// The part of a place's radius within which it is moved rather than connected.
const CORE: f32 = 0.7;
/// Places further away than this are no guide.
const GUIDE_REACH: f32 = 3.0 * PITCH;

pub struct Surroundings<'a> {
    pub session: &'a Session,
    pub sheet: Sheet<'a>,
    pub stage: &'a Stage,
    pub mode: Mode,
    /// The pointer's precision on the canvas.
    pub slack: f32,
    /// Single parts are large enough to be grabbed.
    pub is_close: bool,
    /// Shift or Ctrl is held.
    pub extends: bool,
    pub snaps: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hit {
    Part(Part),
    Rim(usize),
    /// One of the two points of the selected lane, wall or zone.
    Handle(Part, usize),
}

impl Hit {
    pub fn part(self) -> Part {
        match self {
            Self::Part(part) | Self::Handle(part, _) => part,
            Self::Rim(place) => Part::Place(place),
        }
    }
}

impl<'a> Surroundings<'a> {
    pub fn builder(&self) -> Builder<'a> {
        Builder::new(self.session.project(), self.sheet.floor)
    }

    pub fn hit(&self, point: Pos2) -> Option<Hit> {
        if let Some((part, handles)) = self.handles()
            && let Some(end) = handles.iter().position(|handle| handle.distance(point) <= self.slack)
        {
            return Some(Hit::Handle(part, end));
        }
        if let Some(token) = self.stage.tokens.iter().rfind(|token| token.at.distance(point) <= VEHICLE_RADIUS) {
            return Some(Hit::Part(token.part));
        }
        if let Some(rule) = self.stage.post_at(point).and_then(|post| self.session.floor.signs.get(post)?.rule) {
            return Some(Hit::Part(Part::Rule(rule)));
        }
        Some(match self.sheet.part_at(point, self.slack)? {
            Part::Place(place) if self.is_close && self.sheet.place(place)?.distance(point) > CORE * PLACE_RADIUS => {
                Hit::Rim(place)
            }
            part => Hit::Part(part),
        })
    }

    /// The only selected part, if it has handles. A lane's lie just outside its places.
    pub fn handles(&self) -> Option<(Part, [Pos2; 2])> {
        let part = parts::among(&self.session.selection).next().filter(|_| self.session.selection.len() == 1)?;
        let [from, to] = self.sheet.span(part)?;
        let inset = (to - from).normalized() * if matches!(part, Part::Lane(_)) { PLACE_RADIUS + 8.0 } else { 0.0 };
        Some((part, [from + inset, to - inset]))
    }

    pub fn place_at(&self, point: Pos2) -> Option<usize> {
        let near = self.places_near(point, self.slack).map(|(place, at)| (place, at.distance(point)));
        near.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(place, _)| place)
    }

    /// A new place never goes on top of one that exists.
    pub fn site_at(&self, point: Pos2) -> Site {
        let at = self.snap(point, None).at;
        self.place_at(point).or_else(|| self.place_at(at)).map_or(Site::Free(self.sheet.to_floor(at)), Site::Place)
    }

    /// Where a lane that is let go at this point would end.
    pub fn lane_end(&self, from: Site, point: Pos2) -> Option<Site> {
        let to = self.site_at(point);
        let is_apart = self.position(from)?.distance(self.position(to)?) > 2.0 * PLACE_RADIUS;
        (to != from && (is_apart || matches!(to, Site::Place(_)))).then_some(to)
    }

    pub fn position(&self, site: Site) -> Option<Pos2> {
        match site {
            Site::Place(place) => self.sheet.place(place),
            Site::Free(at) => Some(self.sheet.to_canvas(at)),
        }
    }

    pub fn cell_at(&self, point: Pos2) -> Cell {
        adding::cell_at(self.sheet.to_floor(point), parts::grid(self.sheet.floor))
    }

    /// Lines a point up with a place nearby that is not being moved, or else with the grid.
    pub fn snap(&self, at: Pos2, moved: Option<&Edit>) -> Snapped {
        if !self.snaps {
            return Snapped { at, guides: Vec::new() };
        }
        let stays = |place: usize| moved.is_none_or(|moved| moved.places.get(place).is_none());
        let others = self.places_near(at, GUIDE_REACH).filter(|(place, _)| stays(*place)).map(|(_, at)| at);
        placing::snap_to(parts::grid(self.sheet.floor) * self.sheet.scale, at, others, self.slack)
    }

    pub fn snapped(&self, point: Pos2) -> Point {
        self.sheet.to_floor(self.snap(point, None).at)
    }

    /// Walls and zones run between places, so they snap to half steps.
    pub fn snapped_between(&self, point: Pos2) -> Point {
        let step = parts::grid(self.sheet.floor) * self.sheet.scale / 2.0;
        self.sheet.to_floor(if self.snaps { (point / step).round() * step } else { point })
    }

    /// Measuring does not snap.
    pub fn span_end(&self, point: Pos2) -> Point {
        if self.mode == Mode::Measure { self.sheet.to_floor(point) } else { self.snapped_between(point) }
    }

    /// The fleet that a new vehicle joins: the selected one, or else the last.
    pub fn fleet_in_hand(&self) -> Option<usize> {
        let selected = parts::among(&self.session.selection).find_map(parts::fleet_of);
        selected.or(self.sheet.floor.fleets.len().checked_sub(1))
    }

    pub fn is_selected(&self, part: Part) -> bool {
        self.session.selection.contains(&Element::Floor(part))
    }

    pub fn kept_selection(&self) -> BTreeSet<Element> {
        if self.extends { self.session.selection.clone() } else { BTreeSet::new() }
    }

    /// A second click on a vehicle reaches the place under it.
    pub fn selection_after_click(&self, point: Pos2) -> BTreeSet<Element> {
        let part = match self.hit(point).map(Hit::part) {
            Some(part) if parts::fleet_of(part).is_some() && self.is_selected(part) && !self.extends => {
                self.place_at(point).map(Part::Place).or(Some(part))
            }
            part => part,
        };
        &self.kept_selection() ^ &part.map(Element::Floor).into_iter().collect()
    }

    /// The selection as it is if it has what is at the point, and otherwise that.
    pub fn selection_with(&self, point: Pos2) -> BTreeSet<Element> {
        match self.grabbed(point) {
            Some(part) if self.is_selected(part) => self.session.selection.clone(),
            part => self.kept_selection().into_iter().chain(part.map(Element::Floor)).collect(),
        }
    }

    /// A selected place is grabbed through the vehicle on it.
    pub fn grabbed(&self, point: Pos2) -> Option<Part> {
        let under = self.place_at(point).map(Part::Place).filter(|place| self.is_selected(*place));
        under.or_else(|| self.hit(point).map(Hit::part))
    }

    fn places_near(&self, point: Pos2, reach: f32) -> impl Iterator<Item = (usize, Pos2)> {
        let parts = self.sheet.parts_in(Rect::from_pos(point).expand(reach), 0.0).into_iter();
        parts.filter_map(
            |part| if let Part::Place(place) = part { Some((place, self.sheet.place(place)?)) } else { None },
        )
    }
}
