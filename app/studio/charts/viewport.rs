//! A chart in the window: it scrolls, follows the step on show, and answers the pointer.

use std::cell::RefCell;

use egui::emath::TSTransform;
use egui::{Pos2, Rect, Response, Sense, Ui, Vec2};

use super::grid::{Chart, Grid};
use crate::studio::canvas::scene::{Pen, Scene};
use crate::studio::request::Request;
use crate::studio::session::{Player, Session};
use crate::studio::theme::Palette;
use crate::studio::widgets::named;

const BAR: f32 = 10.0;
const SHORTEST_THUMB: f32 = 24.0;

/// egui's scroll areas count in points, which lose their precision in a long run.
#[derive(Default)]
pub struct Viewport {
    pub scroll: [f64; 2],
    /// The step that was last brought into sight, and the size of a step then.
    followed: Option<(usize, f32)>,
}

impl Viewport {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        chart: &dyn Chart,
        session: &Session,
        player: &Player,
        requests: &mut Vec<Request>,
    ) {
        let (area, _) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
        let viewport = Rect::from_min_size(area.min, (area.size() - Vec2::splat(BAR)).max(Vec2::ZERO));
        let response = named(ui.interact(viewport, ui.id().with(chart.name()), Sense::click_and_drag()), chart.name());
        let mut grid = Grid { scroll: self.scroll, size: viewport.size(), ..chart.grid(Some(viewport.width())) };
        self.follow(&mut grid, player.position());
        navigate(ui, &response, &mut grid);
        self.scroll = grid.scroll;

        let (scene, palette, painter) = (RefCell::<Scene>::default(), Palette::of(ui), ui.painter_at(viewport));
        painter.rect_filled(viewport, 4, palette.canvas);
        let to_screen = TSTransform::from_translation(viewport.min.to_vec2());
        let pen = Pen { scene: &scene, palette, to_screen, viewport };
        chart.paint(pen, &grid, Some(player.position()));
        let pointer = response.hover_pos().map(|point| to_screen.inverse() * point);
        let index = |axis| grid.index_at(axis, pointer?);
        if let Some(step) = index(grid.step_axis) {
            pen.rect(grid.band(grid.step_axis, step), 0.0, palette.accent.gamma_multiply(0.08), egui::Stroke::NONE);
            requests.extend(response.clicked().then_some(Request::GoToStep(step)));
        }
        scene.into_inner().show(ui, &painter);
        if let Some(lane) = index(grid.lane_axis()) {
            let step = index(grid.step_axis).unwrap_or(player.position());
            let (text, elements) = chart.inspect(session.project(), step, lane);
            requests.extend(elements.into_iter().filter(|_| session.is_current(player.meaning)).map(Request::Light));
            response.on_hover_text_at_pointer(text);
        }
    }

    fn follow(&mut self, grid: &mut Grid, position: usize) {
        let axis = grid.step_axis;
        if self.followed.replace((position, grid.cell[axis])) != self.followed {
            let step = position as f64;
            grid.scroll[axis] = grid.scroll[axis].max(step + 2.0 - grid.span(axis)).min((step - 1.0).max(0.0));
        }
    }
}

/// The wheel, a drag and the bars.
fn navigate(ui: &Ui, response: &Response, grid: &mut Grid) {
    let mut wheel = if response.hovered() { ui.input(|input| input.smooth_scroll_delta) } else { Vec2::ZERO };
    if grid.most_scroll(1) == 0.0 {
        wheel.x += wheel.y;
    }
    for axis in 0..2 {
        let shift = f64::from((wheel + response.drag_delta())[axis] / grid.cell[axis]);
        grid.scroll[axis] = (grid.scroll[axis] - shift).clamp(0.0, grid.most_scroll(axis));
        if grid.most_scroll(axis) > 0.0 {
            bar(ui, response, grid, axis);
        }
    }
}

fn bar(ui: &Ui, chart: &Response, grid: &mut Grid, axis: usize) {
    let (mut track, across) = (chart.rect, 1 - axis);
    (track.min[across], track.max[across]) = (chart.rect.max[across], chart.rect.max[across] + BAR);
    let name = if axis == grid.step_axis { "Scroll through the steps" } else { "Scroll through the lanes" };
    let response = named(ui.interact(track, chart.id.with(name), Sense::click_and_drag()), name);
    let (length, most) = (track.size()[axis], grid.most_scroll(axis));
    let thumb = (length * (grid.span(axis) / grid.counts[axis] as f64) as f32).max(SHORTEST_THUMB);
    let travel = f64::from(length - thumb).max(1.0);
    let thumb_at = |scroll: f64| {
        let mut rect = track;
        rect.min[axis] += (scroll / most * travel) as f32;
        rect.max[axis] = rect.min[axis] + thumb;
        rect
    };
    // A thumb that is grabbed keeps its place under the pointer. Any other press brings it there.
    let is_elsewhere = |pointer: &Pos2| !thumb_at(grid.scroll[axis]).contains(*pointer - response.drag_delta());
    let scroll = match response.interact_pointer_pos().filter(is_elsewhere) {
        Some(pointer) => f64::from(pointer[axis] - track.min[axis] - thumb / 2.0) / travel * most,
        None => grid.scroll[axis] + f64::from(response.drag_delta()[axis]) / travel * most,
    };
    grid.scroll[axis] = scroll.clamp(0.0, most);
    let color = if response.hovered() || response.dragged() { Palette::of(ui).ink } else { Palette::of(ui).border };
    ui.painter().rect_filled(thumb_at(grid.scroll[axis]).shrink(2.0), 3, color);
}
