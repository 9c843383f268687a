//! The heat map of waiting, with its legend. The longer the wait, the larger and darker the spot.

use cellwright_engine::floor::Traffic;
use egui::{Color32, FontId, Rect, Stroke, vec2};

use super::{Brush, Distance};
use crate::studio::canvas::scene::Pen;
use crate::studio::floor::sheet::PLACE_RADIUS;
use crate::studio::theme::Palette;

const LEGEND_SIZE: egui::Vec2 = vec2(232.0, 92.0);
const LEGEND_STEPS: usize = 5;

impl Brush<'_> {
    pub(super) fn heat(&self) {
        let Some(traffic) = self.session.and_then(|session| session.floor.traffic.on_show(session)) else { return };
        let (pen, in_sight) = (self.pen, self.pen.in_sight().expand(self.sheet.pitch()));
        let (most, is_close) = (longest(traffic) as f32, Distance::of(pen, &self.sheet) == Distance::Close);
        for (place, waited) in traffic.waiting.iter().enumerate().filter(|(_, waited)| **waited > 0) {
            let Some(at) = self.sheet.place(place).filter(|at| in_sight.contains(*at)) else { continue };
            let share = *waited as f32 / most;
            if is_close {
                pen.circle(at, PLACE_RADIUS + 5.0 + 20.0 * share.sqrt(), shade(pen.palette, share), Stroke::NONE);
                let figure = format!("{:.1}", per_100_rounds(traffic, *waited));
                self.label(at + vec2(13.0, -20.0), false, &figure, 11.0, pen.palette.text);
            } else {
                let side = (self.sheet.pitch() * (0.5 + 0.5 * share.sqrt())).max(pen.unscaled(2.0));
                pen.rect(Rect::from_pos(at).expand(side / 2.0), 0.0, shade(pen.palette, share), Stroke::NONE);
            }
        }
    }
}

pub fn legend(pen: Pen, traffic: &Traffic) {
    let (pen, palette) = (pen.on_screen_itself(), pen.palette);
    let rect = Rect::from_min_size(pen.viewport.max - LEGEND_SIZE - vec2(10.0, 10.0), LEGEND_SIZE);
    let (corner, small) = (rect.min + vec2(12.0, 16.0), FontId::proportional(12.0));
    pen.rect(rect, 6.0, palette.surface, Stroke::new(1.0, palette.border));
    pen.text(corner, "Waiting at a place, per 100 rounds", small.clone(), palette.weak);
    let most = per_100_rounds(traffic, longest(traffic));
    for step in 1..=LEGEND_STEPS {
        let (share, at) = (step as f32 / LEGEND_STEPS as f32, corner + vec2(step as f32 * 42.0 - 22.0, 22.0));
        pen.circle(at, 3.0 + 8.0 * share.sqrt(), shade(palette, share), Stroke::NONE);
        pen.centred_text(at + vec2(0.0, 19.0), &format!("{:.1}", most * f64::from(share)), small.clone(), palette.text);
    }
    pen.text(corner + vec2(0.0, 61.0), &deliveries(traffic), FontId::proportional(13.0), palette.text);
    pen.announce("legend", rect, || format!("Heat map legend: waiting of up to {most:.1} per 100 rounds"));
}

pub fn deliveries(traffic: &Traffic) -> String {
    format!("{:.1} deliveries per 100 rounds", traffic.deliveries_per_100_rounds())
}

pub fn per_100_rounds(traffic: &Traffic, count: u64) -> f64 {
    100.0 * count as f64 / (traffic.rounds as f64).max(1.0)
}

fn longest(traffic: &Traffic) -> u64 {
    traffic.waiting.iter().copied().max().unwrap_or_default()
}

fn shade(palette: &Palette, share: f32) -> Color32 {
    let cool = palette.shade(cellwright_engine::project::Colour::Yellow);
    cool.lerp_to_gamma(palette.bad, share).gamma_multiply(0.3 + 0.4 * share)
}
