//! The least budgets of two resources, as a staircase above which everything suffices.

use cellwright_engine::budget::Finding;
use egui::{Color32, Rect, Sense, Ui, WidgetInfo, WidgetType, vec2};
use egui_plot::{GridInput, GridMark, Line, Plot, PlotPoint, Points};

use crate::studio::theme::Palette;

/// Points that are any denser could not be told apart, and are picked in the table.
const MOST_CLICKABLE: usize = 200;
const MOST_MARKS: f64 = 9.0;
const TARGET_SIZE: f32 = 16.0;

/// Such as `energy 4, money 1`.
pub fn spelt(accounts: &[String], amounts: &[i64]) -> String {
    Vec::from_iter(accounts.iter().zip(amounts).map(|(account, amount)| format!("{account} {amount}"))).join(", ")
}

/// A plot that always shows all of its data, over whole numbers.
pub fn still_plot<'p>(id: &'static str, horizontal: &str, height: f32) -> Plot<'p> {
    Plot::new(id)
        .height(height)
        .x_axis_label(horizontal.to_owned())
        .x_axis_formatter(|mark, _| whole_number(mark))
        .x_grid_spacer(whole_marks)
        .y_grid_spacer(whole_marks)
        .set_margin_fraction(vec2(0.06, 0.1))
        .show_crosshair(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_drag(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
}

/// Every 1, 2, 5, 10, … whole numbers. The plot hides labels that it takes to be close, so the step is overstated.
fn whole_marks(input: GridInput) -> Vec<GridMark> {
    let (low, high) = input.bounds;
    let mut steps = (0..20).flat_map(|power| [1.0, 2.0, 5.0].map(|factor| factor * 10_f64.powi(power)));
    let Some(step) = steps.find(|step| step * MOST_MARKS >= high - low) else { return Vec::new() };
    let multiples = (low / step).ceil() as i64..=(high / step).floor() as i64;
    multiples.map(|multiple| GridMark { value: multiple as f64 * step, step_size: 3.0 * step }).collect()
}

pub fn whole_number(mark: GridMark) -> String {
    if mark.value.fract() == 0.0 { format!("{}", mark.value + 0.0) } else { String::new() }
}

pub fn corners(least: &Finding) -> Vec<[f64; 2]> {
    least.budgets.iter().map(|amounts| [amounts[0] as f64, amounts[1] as f64]).collect()
}

pub fn staircase<'l>(name: &str, corners: &[[f64; 2]], color: Color32) -> Line<'l> {
    let steps = corners.windows(2).flat_map(|pair| [pair[0], [pair[1][0], pair[0][1]]]);
    Line::new(name, Vec::from_iter(steps.chain(corners.last().copied()))).color(color).width(1.5).allow_hover(false)
}

/// Returns the budget that was clicked.
pub fn show(ui: &mut Ui, least: &Finding, picked: Option<usize>, height: f32) -> Option<usize> {
    let (palette, corners) = (Palette::of(ui), corners(least));
    let plot = still_plot("trade-off", &least.accounts[0], height).y_axis_label(&least.accounts[1]);
    let plot =
        plot.y_axis_formatter(|mark, _| whole_number(mark)).include_x(0).include_y(0).show_x(false).show_y(false);
    let shown = plot.show(ui, |plot| {
        plot.line(staircase("", &corners, palette.accent));
        plot.points(Points::new("", corners.clone()).radius(4.0).color(palette.accent));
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
