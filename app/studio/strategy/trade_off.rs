//! The least budgets of two resources, as a staircase above which everything suffices.

use cellwright_engine::budget::Finding;
use egui::{Rect, Sense, Ui, WidgetInfo, WidgetType};
use egui_plot::{PlotPoint, Points};

use crate::studio::theme::Palette;
use crate::studio::views::plot::{self, POINT_RADIUS, corners, staircase};

/// Points that are any denser could not be told apart, and are picked in the table.
const MOST_CLICKABLE: usize = 200;
const TARGET_SIZE: f32 = 16.0;

/// Such as `energy 4, money 1`.
pub fn spelt(accounts: &[String], amounts: &[i64]) -> String {
    Vec::from_iter(accounts.iter().zip(amounts).map(|(account, amount)| format!("{account} {amount}"))).join(", ")
}

/// Returns the budget that was clicked.
pub fn show(ui: &mut Ui, least: &Finding, picked: Option<usize>, height: f32) -> Option<usize> {
    let (palette, corners) = (Palette::of(ui), corners(least));
    let frame = plot::still(ui, "trade-off", &least.accounts[0], height).include_x(0).show_x(false).show_y(false);
    let shown = frame.y_axis_label(plot::axis_title(&least.accounts[1])).show(ui, |plot| {
        plot.line(staircase("", &corners, palette.accent));
        plot.points(Points::new("", corners.clone()).radius(POINT_RADIUS).color(palette.accent));
        plot.points(
            Points::new("", Vec::from_iter(picked.map(|picked| corners[picked]))).radius(7.0).color(palette.run),
        );
    });
    let mut clicked = None;
    for index in (0..corners.len()).step_by(corners.len().div_ceil(MOST_CLICKABLE).max(1)) {
        let centre = shown.transform.position_from_point(&PlotPoint::from(corners[index]));
        let rect = Rect::from_center_size(centre, egui::Vec2::splat(TARGET_SIZE));
        let (target, text) = (
            ui.interact(rect, ui.id().with(("corner", index)), Sense::click()),
            spelt(&least.accounts, &least.budgets[index]),
        );
        target.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, format!("Point {text}")));
        if target.on_hover_cursor(egui::CursorIcon::PointingHand).on_hover_text(&text).clicked() {
            clicked = Some(index);
        }
    }
    clicked
}
