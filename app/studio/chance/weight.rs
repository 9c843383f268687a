//! How likely a strategy is to take an arrow, drawn on that arrow.

use cellwright_engine::project::Element;
use egui::{FontId, Pos2, Rect, Stroke, vec2};

use crate::studio::canvas::scene::{Pattern, Pen};

/// The font size on the screen, whatever the zoom.
const TEXT_SIZE: f32 = 11.5;

pub struct Weight {
    pub players: String,
    /// As text, for each of the players.
    pub shares: String,
    pub largest: f32,
}

impl Weight {
    /// A band that widens with the weight, and the weight itself.
    pub fn paint(&self, pen: Pen, arrow: Element, path: &[Pos2]) {
        let (palette, size) = (pen.palette, pen.unscaled(TEXT_SIZE));
        pen.line(path, pen.stroke(4.0 + 8.0 * self.largest, palette.setting.gamma_multiply(0.3)), Pattern::Solid);
        let extent = vec2(0.6 * self.shares.chars().count() as f32 + 0.9, 1.45) * size;
        let pill = Rect::from_center_size(path[path.len() / 2], extent);
        pen.rect(pill, extent.y / 2.0, palette.setting, Stroke::NONE);
        pen.centred_text(pill.center(), &self.shares, FontId::monospace(size), palette.canvas);
        pen.announce(("weight", arrow), pill, || format!("Weight for {}: {}", self.players, self.shares));
    }
}
