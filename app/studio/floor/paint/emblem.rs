//! The stations' icons. They are figures and not glyphs, so that an SVG file needs no icon font.

use std::f32::consts::TAU;

use cellwright_engine::project::floor::StationKind;
use egui::{Pos2, Rect, Stroke, Vec2, vec2};

use crate::studio::canvas::scene::{Pattern, Pen};

pub fn paint(pen: Pen, kind: StationKind, centre: Pos2) {
    let (ink, paper) = (pen.palette.weak, pen.palette.surface);
    let at = |x: f32, y: f32| centre + vec2(x, y);
    let block = |from: Pos2, to: Pos2| pen.rect(Rect::from_two_pos(from, to), 1.5, ink, Stroke::NONE);
    match kind {
        StationKind::Machine => {
            for tooth in (0..4).map(|eighth| Vec2::angled(eighth as f32 * TAU / 8.0) * 11.5) {
                pen.line(&[centre - tooth, centre + tooth], Stroke::new(pen.scaled(4.6), ink), Pattern::Solid);
            }
            pen.circle(centre, 8.5, ink, Stroke::NONE);
            pen.circle(centre, 4.0, paper, Stroke::NONE);
        }
        StationKind::Buffer => {
            block(at(-5.0, -10.5), at(5.0, -1.0));
            block(at(-11.0, 1.0), at(-1.0, 10.5));
            block(at(1.0, 1.0), at(11.0, 10.5));
        }
        StationKind::Charger => {
            pen.triangle([at(3.0, -12.5), at(1.5, 2.5), at(-8.0, 2.5)], ink);
            pen.triangle([at(-3.0, 12.5), at(-1.5, -2.5), at(8.0, -2.5)], ink);
        }
        StationKind::Dock => {
            block(at(-12.0, -8.0), at(3.0, 5.0));
            block(at(4.5, -3.5), at(12.0, 5.0));
            for x in [-6.5, 7.0] {
                pen.circle(at(x, 6.0), 3.4, ink, Stroke::new(pen.scaled(1.3), paper));
            }
        }
    }
}
