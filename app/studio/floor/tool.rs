//! What the pointer does on the floor, as a state machine that needs no window.

use std::collections::BTreeSet;

use cellwright_engine::project::floor::{Part, StationKind};
use cellwright_engine::project::{Element, Point};
use egui::{Pos2, Rect};

use super::FloorRequest;
use super::edit::adding::{Cell, Site};
use super::edit::{Edit, Splice, moving};
use super::surroundings::{Hit, Surroundings};
use crate::studio::canvas::placing::Snapped;
use crate::studio::canvas::tool::Input;
use crate::studio::document::Gesture;
use crate::studio::request::Request;
use crate::studio::shell::Action;

/// One stroke of the brush paints no more cells than this.
const MOST_CELLS: usize = 10_000;

/// What a click or a drag makes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Select,
    TwoWay,
    OneWay,
    Brush,
    Station(StationKind),
    Vehicle,
    Wall,
    Zone,
    Measure,
}

/// Positions are on the canvas.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Tool {
    #[default]
    Idle,
    Moving {
        grip: Pos2,
        /// The point that snaps, as it was. A station's icon does not snap.
        leader: Option<Pos2>,
        lifted: Box<Edit>,
        guides: Vec<Pos2>,
    },
    Connecting(Site),
    /// Drags one of the two points of a lane, a wall or a zone.
    Stretching(Part, usize),
    /// Takes a vehicle of a fleet to another start.
    Carrying(usize, usize),
    Brushing {
        first: Cell,
        last: Cell,
        cells: BTreeSet<Cell>,
    },
    /// Draws a wall or a zone, or measures.
    Spanning(Pos2),
    Banding {
        corner: Pos2,
        kept: BTreeSet<Element>,
    },
}

impl Tool {
    pub fn step(self, input: Input, around: &Surroundings, requests: &mut Vec<Request>) -> Self {
        let (dragging, sheet) = (Some(Gesture::new("drag on the floor")), around.sheet);
        match (self, input) {
            (Self::Idle, Input::DragFrom(point)) => return begin_drag(around, point, requests),
            (Self::Idle, Input::Click(point)) => requests.extend(click(around, point)),
            (Self::Idle, Input::RightClick(point)) => requests.push(Request::Select(around.selection_with(point))),
            (Self::Idle, Input::DoubleClick(point)) if around.mode == Mode::Select => match around.hit(point) {
                Some(_) => requests.push(Request::Do(Action::Rename)),
                None => requests.extend(around.builder().add_place(around.snapped(point))),
            },
            (Self::Idle, Input::Escape) if around.mode != Mode::Select => {
                requests.push(Request::Floor(FloorRequest::Use(Mode::Select)))
            }
            (Self::Moving { grip, leader, lifted, .. }, Input::DragTo(point)) => {
                let Snapped { at, guides } = match leader {
                    Some(leader) => around.snap(leader + (point - grip), Some(&lifted)),
                    None => Snapped { at: point, guides: Vec::new() },
                };
                let by = (at - leader.unwrap_or(grip)) / sheet.scale;
                requests.push(moving::shifted(Edit::clone(&lifted), by).request(dragging));
                return Self::Moving { grip, leader, lifted, guides };
            }
            (Self::Stretching(part @ (Part::Wall(_) | Part::Zone(_)), end), Input::DragTo(point)) => {
                if let Some(mut points) = sheet.span(part).map(|span| span.map(|at| sheet.to_floor(at))) {
                    points[end] = around.snapped_between(point);
                    requests.push(moving::spanning(sheet.floor, part, points[0], points[1]).request(dragging));
                }
                return Self::Stretching(part, end);
            }
            (Self::Moving { .. } | Self::Stretching(..), Input::Escape) => requests.push(Request::AbandonGesture),
            (Self::Banding { corner, kept }, Input::DragTo(point)) => {
                requests.push(Request::Select(&kept | &sheet.within(Rect::from_two_pos(corner, point))));
                return Self::Banding { corner, kept };
            }
            (Self::Brushing { first, last, mut cells }, Input::DragTo(point)) => {
                let cell = around.cell_at(point);
                match around.extends {
                    true => cells = block(first, cell).take(MOST_CELLS).collect(),
                    false => cells.extend(stroke(last, cell).take(MOST_CELLS.saturating_sub(cells.len()))),
                }
                return Self::Brushing { first, last: cell, cells };
            }
            (tool, Input::Release(point)) => requests.extend(tool.release(around, point).into_iter().flatten()),
            (_, Input::Escape) => {}
            (tool, _) => return tool,
        }
        Self::Idle
    }

    fn release(self, around: &Surroundings, point: Pos2) -> Option<Vec<Request>> {
        let floor = around.sheet.floor;
        let name_here = || Some(&floor.places[around.place_at(point)?].name);
        Some(match self {
            Self::Connecting(from) => {
                around.builder().add_lane(from, around.lane_end(from, point)?, around.mode != Mode::OneWay)
            }
            Self::Stretching(Part::Lane(index), end) => {
                let (name, lane) = (name_here()?, floor.lanes.get(index)?);
                let mut new = Some(lane.clone()).filter(|lane| lane.from != *name && lane.to != *name)?;
                name.clone_into(if end == 0 { &mut new.from } else { &mut new.to });
                vec![Edit { lanes: Splice::replacing([(index, new)]), ..Edit::default() }.request(None)]
            }
            Self::Carrying(fleet, index) => {
                let name = name_here().filter(|_| around.sheet.plan.start_of(fleet, index).is_some())?;
                vec![Edit::of_fleet(floor, fleet, |it| it.vehicles[index].start.clone_from(name)).request(None)]
            }
            Self::Brushing { cells, .. } => around.builder().add_cells(&cells),
            Self::Spanning(start) => span(around, around.sheet.to_floor(start), around.span_end(point))?,
            _ => return None,
        })
    }
}

fn span(around: &Surroundings, from: Point, to: Point) -> Option<Vec<Request>> {
    match around.mode {
        Mode::Wall if from != to => Some(around.builder().add_wall(from, to)),
        Mode::Zone if from.0 != to.0 && from.1 != to.1 => Some(around.builder().add_zone(from, to)),
        Mode::Measure if from != to => Some(vec![Request::Floor(FloorRequest::Measured([from, to]))]),
        _ => None,
    }
}

fn click(around: &Surroundings, point: Pos2) -> Vec<Request> {
    let part = around.hit(point).map(Hit::part);
    match (around.mode, around.site_at(point), part) {
        (Mode::Station(_), _, Some(Part::Station(_))) | (Mode::Vehicle, _, Some(Part::Vehicle(..))) => {
            vec![Request::Select(around.selection_with(point))]
        }
        (Mode::TwoWay | Mode::OneWay, Site::Free(at), None) => around.builder().add_place(at),
        (Mode::Brush, ..) => around.builder().add_cells(&[around.cell_at(point)].into()),
        (Mode::Station(kind), site, _) => around.builder().add_station(site, kind),
        (Mode::Vehicle, site, _) => around.builder().add_vehicle(site, around.fleet_in_hand()),
        _ => vec![Request::Select(around.selection_after_click(point))],
    }
}

fn begin_drag(around: &Surroundings, point: Pos2, requests: &mut Vec<Request>) -> Tool {
    let cell = around.cell_at(point);
    let grabbed = match (around.mode, around.hit(point)) {
        (Mode::TwoWay | Mode::OneWay, _) => return Tool::Connecting(around.site_at(point)),
        (Mode::Brush, _) => return Tool::Brushing { first: cell, last: cell, cells: [cell].into() },
        (_, Some(Hit::Handle(part, end))) if around.mode != Mode::Wall => return Tool::Stretching(part, end),
        (Mode::Wall | Mode::Zone | Mode::Measure, _) => {
            return Tool::Spanning(around.sheet.to_canvas(around.span_end(point)));
        }
        (_, Some(Hit::Rim(place))) => return Tool::Connecting(Site::Place(place)),
        _ => around.grabbed(point).filter(|part| around.is_close || around.is_selected(*part)),
    };
    let Some(part) = grabbed else { return Tool::Banding { corner: point, kept: around.kept_selection() } };
    let selection = around.selection_with(point);
    let lifted = Box::new(moving::lifted(&around.sheet, &selection));
    requests.push(Request::Select(selection));
    let leader = match part {
        Part::Vehicle(fleet, index) => return Tool::Carrying(fleet, index),
        Part::Place(place) => around.sheet.place(place),
        Part::Lane(_) => around.sheet.span(part).map(|[from, _]| from),
        // A wall or a zone may lie between the grid's lines, and then stays so.
        Part::Wall(_) | Part::Zone(_) => Some(around.sheet.to_canvas(around.snapped(point))),
        _ => None,
    };
    Tool::Moving { grip: point, leader, lifted, guides: Vec::new() }
}

fn block((top, left): Cell, (bottom, right): Cell) -> impl Iterator<Item = Cell> {
    (top.min(bottom)..=top.max(bottom))
        .flat_map(move |row| (left.min(right)..=left.max(right)).map(move |at| (row, at)))
}

/// The cells after the first, each of which shares a side with the one before.
fn stroke(from: Cell, to: Cell) -> impl Iterator<Item = Cell> {
    let next = move |&(row, column): &Cell| {
        let (down, right) = (to.0.saturating_sub(row), to.1.saturating_sub(column));
        let is_steep = down.unsigned_abs() > right.unsigned_abs();
        let cell = if is_steep { (row + down.signum(), column) } else { (row, column + right.signum()) };
        ((row, column) != to).then_some(cell)
    };
    std::iter::successors(next(&from), next)
}
