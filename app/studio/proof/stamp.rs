//! The sign that a case of a proof puts on its arrow or its state.

use egui::{Color32, FontId, Pos2, Rect, Vec2};
use egui_phosphor::regular as icon;

use crate::studio::canvas::scene::Pen;
use crate::studio::theme::Palette;

const RADIUS: f32 = 9.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stamp {
    Holds,
    Breaks,
    Open,
}

impl Stamp {
    pub fn look(self, palette: &Palette) -> (Color32, &'static str) {
        match self {
            Self::Holds => (palette.good, icon::CHECK),
            Self::Breaks => (palette.bad, icon::X),
            Self::Open => (palette.doubt, icon::QUESTION_MARK),
        }
    }

    /// `name` is that of the action or the state.
    pub fn paint(self, pen: Pen, key: impl std::hash::Hash + std::fmt::Debug, at: Pos2, name: &str) {
        let (color, icon) = self.look(pen.palette);
        pen.circle(at, RADIUS, color, pen.stroke(1.5, pen.palette.canvas));
        pen.centred_text(at, icon, FontId::proportional(12.0), pen.palette.canvas);
        pen.announce(("stamp", key), Rect::from_center_size(at, Vec2::splat(RADIUS)), || format!("{self:?} on {name}"));
    }
}
