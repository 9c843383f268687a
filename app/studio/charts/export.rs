//! Charts as pictures.

use std::sync::Arc;

use cellwright_engine::model::Model;
use cellwright_engine::step::Recording;

use super::grid::{Chart, Grid};
use super::{ChartKind, Lanes, STEP_WIDTHS};
use crate::studio::canvas::Picture;
use crate::studio::theme::{LIGHT, Palette};

/// Programs that show pictures give up on much more.
const MOST_STEPS: usize = 2_000;
const MOST_CELLS: usize = 50_000;
const MOST_LANES: usize = 2_500;
pub const EXTENT: &str = "The chart as filtered, as an .svg or .png file. One of more than 2,000 steps or 50,000 cells \
                          begins with what is in sight and ends at that size.";

/// The chart of a whole run, or why that is too large.
pub fn chart_picture(model: &Arc<Model>, run: &Recording, kind: ChartKind) -> Result<Picture, String> {
    let lanes = Lanes::all(model);
    let chart = lanes.chart(kind, run, STEP_WIDTHS[0]);
    let grid = chart.grid(None);
    if part(&grid) != grid.counts {
        let (steps, lanes) = (grid.counts[grid.step_axis], grid.counts[grid.lane_axis()]);
        return Err(format!(
            "the chart has {steps} steps and {lanes} lanes, and a picture holds at most \
             {MOST_STEPS} steps, {MOST_LANES} lanes and {MOST_CELLS} cells"
        ));
    }
    Ok(from_place(&*chart, [0.0; 2], None, &LIGHT))
}

/// As much as a picture holds, which takes in the cell at `scroll`.
pub(super) fn from_place(chart: &dyn Chart, scroll: [f64; 2], position: Option<usize>, palette: &Palette) -> Picture {
    let mut grid = chart.grid(None);
    for (axis, count) in part(&grid).into_iter().enumerate() {
        grid.size[axis] = grid.margin[axis] + count as f32 * grid.cell[axis];
        grid.scroll[axis] = scroll[axis].floor().min((grid.counts[axis] - count) as f64);
    }
    Picture::new(grid.whole(), palette, |pen| chart.paint(pen, &grid, position))
}

fn part(grid: &Grid) -> [usize; 2] {
    let (mut counts, lanes) = (grid.counts, grid.counts[grid.lane_axis()].min(MOST_LANES));
    counts[grid.lane_axis()] = lanes;
    counts[grid.step_axis] = counts[grid.step_axis].min(MOST_STEPS).min(MOST_CELLS / lanes.max(1));
    counts
}
