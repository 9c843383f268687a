//! What lies under the drawing and beside it: the floor plan, the grid and the scale.

use egui::{FontId, Rect, Stroke, pos2, vec2};

use crate::studio::canvas::scene::{Pattern, Pen};
use crate::studio::floor::parts;
use crate::studio::floor::sheet::{Sheet, tidy};
use crate::studio::session::Session;

/// On the screen.
const CLOSEST_LINES: f32 = 16.0;
const LONGEST_BAR: f32 = 130.0;
/// How much of the canvas's colour lies over the floor plan, so that the drawing stands out.
const VEIL: f32 = 0.45;

/// Where the floor plan lies on the canvas, once it has been loaded.
pub fn plan_bounds(sheet: &Sheet, session: &Session) -> Option<Rect> {
    let (picture, bitmap) = (sheet.floor.picture.as_ref()?, session.floor.backdrop.bitmap()?);
    let size = vec2(1.0, 1.0 / bitmap.texture.aspect_ratio()) * picture.width.0.abs() * sheet.scale;
    Some(Rect::from_min_size(sheet.to_canvas(picture.at), size))
}

pub fn floor_plan(pen: Pen, sheet: &Sheet, session: &Session) {
    if let Some((rect, bitmap)) = plan_bounds(sheet, session).zip(session.floor.backdrop.bitmap()) {
        pen.bitmap(rect, bitmap);
        pen.rect(rect, 0.0, pen.palette.canvas.gamma_multiply(VEIL), Stroke::NONE);
        pen.announce("floor plan", rect, || "Floor plan picture".to_owned());
    }
}

/// From afar, only every fifth line shows, and so on.
pub fn grid(pen: Pen, sheet: &Sheet) {
    let finest = pen.scaled(parts::grid(sheet.floor) * sheet.scale);
    let step = finest * 5f32.powf((CLOSEST_LINES / finest).log(5.0).ceil().max(0.0));
    let (origin, area, pen) = (pen.to_screen.translation, pen.viewport, pen.on_screen_itself());
    let stroke = Stroke::new(1.0, pen.palette.border.gamma_multiply(0.3));
    let lines = |axis: usize| {
        let first = area.min[axis] + (origin[axis] - area.min[axis]).rem_euclid(step);
        (0..=(area.size()[axis] / step) as usize).map(move |line| (first + line as f32 * step).round() + 0.5)
    };
    lines(0).for_each(|x| pen.line(&[pos2(x, area.top()), pos2(x, area.bottom())], stroke, Pattern::Solid));
    lines(1).for_each(|y| pen.line(&[pos2(area.left(), y), pos2(area.right(), y)], stroke, Pattern::Solid));
}

/// A bar of 1, 2 or 5 times a power of ten metres.
pub fn scale_bar(pen: Pen, sheet: &Sheet) {
    let metre = pen.scaled(sheet.scale);
    let power = 10f32.powf((LONGEST_BAR / metre).log10().floor());
    let metres =
        [5.0, 2.0].into_iter().map(|times| times * power).find(|it| it * metre <= LONGEST_BAR).unwrap_or(power);
    let (pen, text) = (pen.on_screen_itself(), length(metres));
    let left = pen.viewport.left_bottom() + vec2(14.0, -12.0);
    let (right, tick) = (left + vec2(metres * metre, 0.0), vec2(0.0, -6.0));
    let rect = Rect::from_two_pos(left + vec2(-6.0, 6.0), right + vec2(14.0 + 7.0 * text.len() as f32, -14.0));
    pen.rect(rect, 4.0, pen.palette.canvas.gamma_multiply(0.85), Stroke::NONE);
    pen.line(&[left + tick, left, right, right + tick], Stroke::new(1.5, pen.palette.weak), Pattern::Solid);
    pen.text(right + vec2(7.0, -4.0), &text, FontId::proportional(12.0), pen.palette.weak);
    pen.announce("scale", rect, || format!("Scale bar of {text}"));
}

pub fn length(metres: f32) -> String {
    format!("{} m", tidy(metres))
}
