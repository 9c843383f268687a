//! The first screen: samples, New and Open.

use egui::{Align2, Button, FontId, RichText, Sense, Stroke, StrokeKind, Ui, WidgetInfo, WidgetType, vec2};
use egui_phosphor::regular as icon;

use super::{Action, Departure};
use crate::samples::{SAMPLES, Sample};
use crate::studio::request::Request;
use crate::studio::theme::Palette;
use crate::studio::widgets;

const WIDTH: f32 = 560.0;

pub fn show(ui: &mut Ui, requests: &mut Vec<Request>) {
    let margin = vec2((ui.available_width() - WIDTH) / 2.0, ui.available_height() * 0.17).max(vec2(0.0, 0.0));
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.add_space(margin.y);
        ui.horizontal_top(|ui| {
            ui.add_space(margin.x);
            ui.vertical(|ui| content(ui, requests));
        });
    });
}

fn content(ui: &mut Ui, requests: &mut Vec<Request>) {
    ui.set_width(WIDTH);
    ui.horizontal(|ui| {
        ui.label(RichText::new(icon::GRAPH).size(44.0).color(Palette::of(ui).accent));
        ui.label(RichText::new("Cellwright").size(40.0));
    });
    ui.label(
        RichText::new("Draw cooperating machines, step them, check them, and find the settings that make them right.")
            .size(16.0)
            .weak(),
    );
    ui.add_space(22.0);
    ui.horizontal(|ui| {
        for action in [Action::New, Action::Open] {
            action.show(
                ui,
                Button::new(RichText::new(action.text(None)).size(15.0)).min_size(vec2(0.0, 34.0)),
                None,
                requests,
            );
        }
        ui.add_space(6.0);
        ui.weak("or drop a .ron or .ispl file on this window");
    });
    ui.add_space(26.0);
    widgets::caption(ui, "Start from a sample");
    for sample in SAMPLES {
        requests.extend(card(ui, sample).then_some(Request::Leave(Departure::Sample(sample))));
    }
}

/// Whether it was clicked.
fn card(ui: &mut Ui, sample: &Sample) -> bool {
    let palette = Palette::of(ui);
    let summary =
        ui.painter().layout(sample.summary.to_owned(), FontId::proportional(13.5), palette.weak, WIDTH - 110.0);
    let (rect, response) = ui.allocate_exact_size(vec2(WIDTH, summary.size().y + 56.0), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, format!("Sample {}", sample.name)));
    let rim = if response.hovered() || response.has_focus() { palette.accent } else { palette.border };
    let painter = ui.painter();
    painter.rect(rect, 8, palette.surface, Stroke::new(1.0, rim), StrokeKind::Inside);
    painter.text(
        rect.left_center() + vec2(34.0, 0.0),
        Align2::CENTER_CENTER,
        icon::FACTORY,
        FontId::proportional(30.0),
        palette.accent,
    );
    painter.text(rect.min + vec2(68.0, 14.0), Align2::LEFT_TOP, sample.name, FontId::proportional(17.0), palette.text);
    painter.galley(rect.min + vec2(68.0, 40.0), summary, palette.weak);
    painter.text(
        rect.right_center() - vec2(20.0, 0.0),
        Align2::CENTER_CENTER,
        icon::CARET_RIGHT,
        FontId::proportional(16.0),
        palette.weak,
    );
    response.on_hover_cursor(egui::CursorIcon::PointingHand).clicked()
}
