//! Plots over whole numbers, which always show all of their data.

use std::ops::RangeInclusive;

use cellwright_engine::budget::Finding;
use cellwright_engine::chance::Interval;
use egui::{Color32, Response, RichText, Ui, WidgetInfo, WidgetType, vec2};
use egui_plot::{GridInput, GridMark, Line, Plot, PlotUi, Points};

use crate::studio::theme::Palette;

pub const POINT_RADIUS: f32 = 3.5;
pub const LINE_WIDTH: f32 = 1.5;
/// The room for a label's digit and for its line, in the plot's least distance between grid lines, which is 8 points.
const DIGIT_WIDTH: f64 = 1.0;
const LABEL_HEIGHT: f64 = 2.5;
/// How many of a plot's values a screen reader is told.
const MOST_SPOKEN: usize = 20;
/// A wider interval is drawn as a bar, since its middle would be a guess.
const WIDEST_POINT: f64 = 0.01;

/// Takes a share of the room that is left.
pub fn height(ui: &Ui, share: f32) -> f32 {
    (ui.clip_rect().height().min(ui.available_height()) * share).clamp(120.0, 240.0)
}

/// Of whole numbers against whole numbers.
pub fn still<'p>(ui: &Ui, id: &'static str, horizontal: &str, height: f32) -> Plot<'p> {
    Plot::new(id)
        .height(height)
        .grid_color(Palette::of(ui).border)
        .x_axis_label(axis_title(horizontal))
        .x_axis_formatter(number)
        .y_axis_formatter(number)
        .x_grid_spacer(|input| whole_marks(&input, DIGIT_WIDTH * (digits(&input) + 2.0)))
        .y_grid_spacer(|input| whole_marks(&input, LABEL_HEIGHT))
        .include_y(0)
        .set_margin_fraction(vec2(0.06, 0.1))
        .show_crosshair(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_drag(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
}

/// Against a range of a constant.
pub fn over<'p>(ui: &Ui, id: &'static str, constant: &str, range: &RangeInclusive<i64>, height: f32) -> Plot<'p> {
    still(ui, id, constant, height).include_x(*range.start() as f64).include_x(*range.end() as f64)
}

pub fn axis_title(text: &str) -> RichText {
    RichText::new(text).small().weak()
}

/// Probabilities against a constant, in the order of its values. `add` draws what else belongs there.
pub fn probabilities<'p>(
    ui: &mut Ui,
    plot: Plot<'p>,
    constant: &str,
    values: &[(i64, Interval)],
    add: impl FnOnce(&mut PlotUi<'p>) + 'p,
) -> Response {
    let color = Palette::of(ui).accent;
    let (narrow, wide): (Vec<_>, Vec<_>) = values.iter().copied().partition(|(_, value)| value.width() <= WIDEST_POINT);
    let quarters = |_| (0..=4).map(|quarter| GridMark { value: f64::from(quarter) / 4.0, step_size: 1.0 }).collect();
    let shown = plot.include_y(1).y_grid_spacer(quarters).show_x(false).show_y(false).show(ui, move |plot| {
        add(plot);
        let points = Vec::from_iter(narrow.iter().map(|(at, value)| [*at as f64, value.middle()]));
        plot.line(Line::new("", points.clone()).color(color).width(LINE_WIDTH));
        plot.points(Points::new("", points).color(color).radius(POINT_RADIUS));
        for (at, Interval { low, high }) in wide {
            plot.line(Line::new("", vec![[at as f64, low], [at as f64, high]]).color(color).width(POINT_RADIUS));
        }
        plot.pointer_coordinate().map(|pointer| pointer.x.round() as i64)
    });
    let describe = |(at, value): &(i64, Interval)| format!("{constant}={at}: {value}");
    let spoken = || format!("Plot of {}", Vec::from_iter(values.iter().take(MOST_SPOKEN).map(describe)).join("; "));
    shown.response.widget_info(|| WidgetInfo::labeled(WidgetType::Image, true, spoken()));
    match values.iter().find(|(at, _)| Some(*at) == shown.inner) {
        Some(hovered) => shown.response.on_hover_text_at_pointer(describe(hovered)),
        None => shown.response,
    }
}

/// The least budgets of two resources.
pub fn corners(least: &Finding) -> Vec<[f64; 2]> {
    least.budgets.iter().map(|amounts| [amounts[0] as f64, amounts[1] as f64]).collect()
}

/// The line above which every budget suffices.
pub fn staircase<'l>(name: &str, corners: &[[f64; 2]], color: Color32) -> Line<'l> {
    let steps = corners.windows(2).flat_map(|pair| [pair[0], [pair[1][0], pair[0][1]]]);
    let points = Vec::from_iter(steps.chain(corners.last().copied()));
    Line::new(name, points).color(color).width(LINE_WIDTH).allow_hover(false)
}

/// Every 1, 2, 5, 10, … whole numbers. The plot hides labels that it takes to be close, so the step is overstated.
fn whole_marks(input: &GridInput, spacing: f64) -> Vec<GridMark> {
    let ((low, high), least) = (input.bounds, input.base_step_size * spacing);
    let mut steps = (0..20).flat_map(|power| [1.0, 2.0, 5.0].map(|factor| factor * 10_f64.powi(power)));
    let Some(step) = steps.find(|step| *step >= least) else { return Vec::new() };
    let multiples = (low / step).ceil() as i64..=(high / step).floor() as i64;
    multiples.map(|multiple| GridMark { value: multiple as f64 * step, step_size: 3.0 * step }).collect()
}

fn digits(GridInput { bounds: (low, high), .. }: &GridInput) -> f64 {
    low.abs().max(high.abs()).max(1.0).log10().floor() + 1.0
}

fn number(mark: GridMark, _: &RangeInclusive<f64>) -> String {
    // Adding zero turns a negative zero into a plain one.
    (mark.value + 0.0).to_string()
}
