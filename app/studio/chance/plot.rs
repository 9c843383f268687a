//! The value against the number of agents, between its two bounds.

use egui::{Align2, RichText, Ui, WidgetInfo, WidgetType};
use egui_plot::{GridMark, HLine, Line, LineStyle, MarkerShape, Plot, PlotPoint, Points, Text};

use super::curve::Curve;
use crate::studio::theme::Palette;

const HEIGHT: f32 = 200.0;

pub fn show(ui: &mut Ui, curve: &Curve) {
    let (palette, constant) = (Palette::of(ui), curve.constant());
    let points = Vec::from_iter(curve.values.iter().map(|(size, value)| [*size as f64, value.middle()]));
    let right = curve.values.keys().last().map_or(curve.last, |last| curve.last.max(*last)) as f64 + 0.5;
    let step = (right / 8.0).ceil();
    let plot = Plot::new("value against size")
        .height(HEIGHT)
        .x_axis_label(constant)
        .default_x_bounds(0.5, right)
        .default_y_bounds(-0.12, 1.12)
        .auto_bounds(false)
        .reset()
        .x_grid_spacer(move |_| marks(step, right))
        .y_grid_spacer(|_| marks(0.2, 1.01))
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
        .show_x(false)
        .show_y(false);
    let shown = plot.show(ui, |plot| {
        for (name, level, anchor) in bounds(curve) {
            plot.hline(HLine::new(name, level).color(palette.bad).style(LineStyle::dashed_loose()));
            let text = RichText::new(format!("{name} {level:.4} ")).small().color(palette.bad);
            plot.text(
                Text::new(
                    name,
                    PlotPoint::new(right, level + if anchor == Align2::RIGHT_TOP { -0.02 } else { 0.02 }),
                    text,
                )
                .anchor(anchor),
            );
        }
        plot.line(Line::new("value", points.clone()).color(palette.accent).width(1.5));
        plot.points(Points::new("value", points.clone()).color(palette.accent).radius(3.5));
        let drawn = Vec::from_iter(points.iter().copied().filter(|[size, _]| *size == curve.current as f64));
        plot.points(
            Points::new("as drawn", drawn).color(palette.accent).shape(MarkerShape::Circle).filled(false).radius(7.0),
        );
        plot.pointer_coordinate().map(|pointer| pointer.x.round() as i64)
    });
    let describe = |size: &i64| Some(format!("{constant}={size}: {}", curve.values.get(size)?));
    let spoken = || Vec::from_iter(curve.values.keys().filter_map(describe)).join("; ");
    shown.response.widget_info(|| WidgetInfo::labeled(WidgetType::Image, true, format!("Plot of {}", spoken())));
    if let Some(text) = shown.inner.as_ref().and_then(describe) {
        shown.response.on_hover_text_at_pointer(text);
    }
}

/// Those that are known so far, each with where its name stands.
fn bounds(curve: &Curve) -> Vec<(&'static str, f64, Align2)> {
    let Some((finding, sizes)) = curve.bounds.as_ref().and_then(|finding| Some((finding, finding.sizes.as_ref()?)))
    else {
        return Vec::new();
    };
    let mut is_known = [sizes.limit.is_some(), sizes.has_null_action && !sizes.values.is_empty()];
    if !sizes.maximises {
        is_known.reverse();
    }
    let both = [
        ("lower bound", finding.interval.low, Align2::RIGHT_TOP),
        ("upper bound", finding.interval.high, Align2::RIGHT_BOTTOM),
    ];
    both.into_iter().zip(is_known).filter(|(_, is_known)| *is_known).map(|(bound, _)| bound).collect()
}

fn marks(step: f64, last: f64) -> Vec<GridMark> {
    let values = (0..).map(|count| f64::from(count) * step).take_while(|value| *value <= last);
    values.map(|value| GridMark { value, step_size: step }).collect()
}
