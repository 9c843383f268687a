//! Finds the items in a rectangle, in a time that follows their number and not that of all items.
//!
//! Each item is filed by its top left corner, in a grid whose cells are just larger than it is.

use std::collections::BTreeMap;

use egui::{Pos2, Rect};

/// A row and a column.
pub type Cell = (i32, i32);

pub struct Index<T> {
    /// The side of the finest grid's cells.
    finest: f32,
    /// By how often that side is doubled. Each is sorted by cell.
    grids: BTreeMap<u8, Vec<(Cell, T)>>,
}

impl<T: Copy> Index<T> {
    pub fn new(finest: f32, items: impl Iterator<Item = (Rect, T)>) -> Self {
        let mut index = Self { finest, grids: BTreeMap::new() };
        for (bounds, item) in items {
            let level =
                ((bounds.size().max_elem() / finest).ceil() as u64).min(1 << 63).next_power_of_two().ilog2() as u8;
            let cell = cell_at(bounds.min, index.side(level));
            index.grids.entry(level).or_default().push((cell, item));
        }
        index.grids.values_mut().for_each(|grid| grid.sort_by_key(|(cell, _)| *cell));
        index
    }

    /// Visits the items that touch the area, and some near it. Those smaller than `smallest` may be left out.
    pub fn near(&self, area: Rect, smallest: f32, mut visit: impl FnMut(T)) {
        for (level, grid) in self.grids.iter().filter(|(level, _)| self.side(**level) >= smallest) {
            let side = self.side(*level);
            let ((top, left), (bottom, right)) = (cell_at(area.min, side), cell_at(area.max, side));
            let left = left.saturating_sub(1);
            let mut rest = &grid[grid.partition_point(|((row, _), _)| *row < top.saturating_sub(1))..];
            while let Some(&((row, _), _)) = rest.first().filter(|((row, _), _)| *row <= bottom) {
                let line;
                (line, rest) = rest.split_at(rest.partition_point(|((other, _), _)| *other == row));
                let from_left = &line[line.partition_point(|((_, column), _)| *column < left)..];
                from_left.iter().take_while(|((_, column), _)| *column <= right).for_each(|(_, item)| visit(*item));
            }
        }
    }

    fn side(&self, level: u8) -> f32 {
        self.finest * (1_u64 << level) as f32
    }
}

pub fn cell_at(point: Pos2, side: f32) -> Cell {
    ((point.y / side).floor() as i32, (point.x / side).floor() as i32)
}
