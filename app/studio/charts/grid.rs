//! What the charts share: steps along one axis, lanes along the other, and only a part in sight.

use std::ops::Range;

use cellwright_engine::project::{Element, Project};
use egui::{FontId, Pos2, Rangef, Rect, Vec2};

use crate::studio::canvas::label::{CHARACTER_WIDTH, FONT_SIZE};
use crate::studio::canvas::scene::Pen;

const TEXT_SIZE: f32 = 11.0;
pub const FONT: FontId = FontId::monospace(TEXT_SIZE);
pub const LETTER_WIDTH: f32 = CHARACTER_WIDTH * TEXT_SIZE / FONT_SIZE;

pub trait Chart {
    fn name(&self) -> &'static str;
    /// Not scrolled. `width` is the room there is, if it has a limit.
    fn grid(&self, width: Option<f32>) -> Grid;
    /// `position` is the step on show.
    fn paint(&self, pen: Pen, grid: &Grid, position: Option<usize>);
    /// What there is to say about a step of a lane, and what that is on the drawing.
    fn inspect(&self, project: &Project, step: usize, lane: usize) -> (String, Vec<Element>);
}

/// Arrays are indexed by axis, x first. Positions count from the corner of what is in sight, because
/// those of a millionth step would not fit an `f32`.
#[derive(Clone, Copy)]
pub struct Grid {
    pub step_axis: usize,
    pub counts: [usize; 2],
    pub cell: Vec2,
    /// The room for headings, which do not scroll.
    pub margin: Vec2,
    /// The first cell in sight, and how much of it is hidden.
    pub scroll: [f64; 2],
    pub size: Vec2,
}

impl Grid {
    pub fn new(step_axis: usize, counts: [usize; 2], cell: Vec2, margin: Vec2) -> Self {
        Self { step_axis, counts, cell, margin, scroll: [0.0; 2], size: Vec2::ZERO }
    }

    pub fn lane_axis(&self) -> usize {
        1 - self.step_axis
    }

    /// How many cells there is room for.
    pub fn span(&self, axis: usize) -> f64 {
        f64::from((self.size[axis] - self.margin[axis]).max(0.0)) / f64::from(self.cell[axis])
    }

    pub fn most_scroll(&self, axis: usize) -> f64 {
        (self.counts[axis] as f64 - self.span(axis)).max(0.0)
    }

    pub fn in_sight(&self, axis: usize) -> Range<usize> {
        let end = ((self.scroll[axis] + self.span(axis)).ceil() as usize).min(self.counts[axis]);
        (self.scroll[axis] as usize).min(end)..end
    }

    pub fn extent(&self, axis: usize, index: usize) -> Rangef {
        let start = self.margin[axis] + ((index as f64 - self.scroll[axis]) * f64::from(self.cell[axis])) as f32;
        Rangef::new(start, start + self.cell[axis])
    }

    /// A row or a column, from edge to edge.
    pub fn band(&self, axis: usize, index: usize) -> Rect {
        let (mut band, extent) = (self.whole(), self.extent(axis, index));
        (band.min[axis], band.max[axis]) = (extent.min, extent.max);
        band
    }

    pub fn whole(&self) -> Rect {
        Rect::from_min_size(Pos2::ZERO, self.size)
    }

    /// Nothing over the headings, or past the last cell.
    pub fn index_at(&self, axis: usize, point: Pos2) -> Option<usize> {
        let offset = f64::from((point[axis] - self.margin[axis]) / self.cell[axis]);
        Some((self.scroll[axis] + offset) as usize).filter(|index| offset >= 0.0 && *index < self.counts[axis])
    }
}

pub fn text_width(text: &str) -> f32 {
    text.chars().count() as f32 * LETTER_WIDTH
}

/// Cut short, if need be, to a width in [`FONT`].
pub fn fitted(text: &str, width: f32) -> String {
    match (width / LETTER_WIDTH) as usize {
        room if text.chars().count() <= room => text.to_owned(),
        0 | 1 => String::new(),
        room => text.chars().take(room - 1).chain(['…']).collect(),
    }
}
