//! What the floor shows of the tool in use: handles, guides, and what letting go would do.

use cellwright_engine::project::floor::Part;
use egui::{CursorIcon, FontId, Pos2, Rect, Stroke, vec2};

use super::edit::adding::{self, Cell, Site};
use super::paint::{ground, traffic};
use super::parts;
use super::sheet::PLACE_RADIUS;
use super::stage::VEHICLE_RADIUS;
use super::surroundings::{Hit, Surroundings};
use super::tool::{Mode, Tool};
use crate::studio::canvas::overlay::{band, handle};
use crate::studio::canvas::scene::{Pattern, Pen};

/// Returns the cursor that goes with it.
pub fn paint(pen: Pen, around: &Surroundings, tool: &Tool, pointer: Option<Pos2>) -> Option<CursorIcon> {
    let (sheet, accent) = (around.sheet, pen.palette.accent);
    standing(pen, around);
    let pointer = pointer?;
    match tool {
        Tool::Idle => return idle(pen, around, pointer),
        Tool::Banding { corner, .. } => {
            band(pen, Rect::from_two_pos(*corner, pointer));
            return None;
        }
        Tool::Moving { grip, leader, guides, lifted } => {
            let moved = leader.map(|leader| around.snap(leader + (pointer - *grip), Some(lifted)).at);
            let lines = guides.iter().filter_map(|guide| Some([moved?, *guide]));
            lines.for_each(|line| pen.line(&line, Stroke::new(1.0, accent), Pattern::Dotted));
            return Some(CursorIcon::Grabbing);
        }
        Tool::Connecting(from) => {
            let to = around.lane_end(*from, pointer);
            [Some(*from), to].into_iter().flatten().for_each(|site| ghost(pen, around, site));
            let ends = [around.position(*from)?, to.and_then(|to| around.position(to)).unwrap_or(pointer)];
            pen.arrow(&ends, Stroke::new(2.0, accent), Pattern::Solid);
            measure(pen, around, ends);
        }
        Tool::Stretching(part @ Part::Lane(_), end) => {
            let mut ends = sheet.span(*part)?;
            ends[*end] = pointer;
            pen.arrow(&ends, Stroke::new(2.0, accent), Pattern::Solid);
        }
        Tool::Stretching(..) => {}
        Tool::Carrying(..) => {
            let at = around.place_at(pointer).and_then(|place| sheet.place(place)).unwrap_or(pointer);
            pen.rect(
                Rect::from_pos(at).expand(VEHICLE_RADIUS),
                8.0,
                accent.gamma_multiply(0.3),
                Stroke::new(1.5, accent),
            );
            return Some(CursorIcon::Grabbing);
        }
        Tool::Brushing { cells, .. } => cells.iter().for_each(|painted| cell(pen, around, *painted)),
        Tool::Spanning(start) => {
            let ends = [*start, sheet.to_canvas(around.span_end(pointer))];
            if around.mode == Mode::Zone {
                band(pen, Rect::from_points(&ends));
            } else {
                pen.line(&ends, Stroke::new(2.5, accent), Pattern::Solid);
                measure(pen, around, ends);
            }
        }
    }
    Some(CursorIcon::Crosshair)
}

/// What shows wherever the pointer is.
fn standing(pen: Pen, around: &Surroundings) {
    if let Some((part, handles)) = around.handles() {
        for (at, name) in handles.into_iter().zip(["Start", "End"]) {
            handle(pen, at, matches!(part, Part::Lane(_)));
            pen.announce(name, Rect::from_pos(at).expand(4.0), || format!("{name} of the selection"));
        }
    }
    if let Some(ends) = around.session.floor.measured.map(|ends| ends.map(|end| around.sheet.to_canvas(end))) {
        pen.line(&ends, Stroke::new(2.0, pen.palette.accent), Pattern::Dashed);
        measure(pen, around, ends);
    }
    if parts::drawn(around.sheet.floor).next().is_none() {
        let lines = [
            "Double-click to add a place, and drag from its rim to draw a lane.",
            "Or paint aisles with the grid brush.",
        ];
        for (row, line) in lines.into_iter().enumerate() {
            let at = pen.viewport.center_top() + vec2(0.0, 40.0 + 22.0 * row as f32);
            pen.on_screen_itself().centred_text(at, line, FontId::proportional(14.0), pen.palette.weak);
        }
    }
}

fn idle(pen: Pen, around: &Surroundings, pointer: Pos2) -> Option<CursorIcon> {
    match (around.mode, around.hit(pointer)) {
        (Mode::Select, Some(Hit::Rim(place))) => {
            let centre = around.sheet.place(place)?;
            handle(pen, centre + (pointer - centre).normalized() * PLACE_RADIUS, true);
        }
        (Mode::Select, hit) => return hit.map(|_| CursorIcon::Grab),
        (Mode::Brush, _) => cell(pen, around, around.cell_at(pointer)),
        (Mode::Wall | Mode::Zone, _) => handle(pen, around.sheet.to_canvas(around.span_end(pointer)), false),
        (Mode::Measure, _) => {}
        _ => ghost(pen, around, around.site_at(pointer)),
    }
    Some(CursorIcon::Crosshair)
}

fn ghost(pen: Pen, around: &Surroundings, site: Site) {
    let (accent, at) = (pen.palette.accent, around.position(site));
    at.into_iter().for_each(|at| pen.circle(at, PLACE_RADIUS, accent.gamma_multiply(0.1), Stroke::new(1.2, accent)));
}

fn cell(pen: Pen, around: &Surroundings, cell: Cell) {
    let step = parts::grid(around.sheet.floor);
    let square = Rect::from_pos(around.sheet.to_canvas(adding::centre_of(cell, step)));
    pen.rect(
        square.expand(0.46 * step * around.sheet.scale),
        4.0,
        pen.palette.accent.gamma_multiply(0.2),
        Stroke::NONE,
    );
}

fn measure(pen: Pen, around: &Surroundings, [from, to]: [Pos2; 2]) {
    let metres = (from.distance(to) / around.sheet.scale * 100.0).round() / 100.0;
    let at = pen.to_screen * from.lerp(to, 0.5) - vec2(0.0, 20.0);
    traffic::tag(pen.on_screen_itself(), at, &ground::length(metres), pen.palette.accent);
}
