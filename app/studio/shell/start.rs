//! The first screen: work to recover, recent files, samples, New and Open.

use std::path::PathBuf;

use egui::{Align2, Button, FontId, RichText, Sense, Stroke, StrokeKind, Ui, WidgetInfo, WidgetType, vec2};
use egui_phosphor::regular as icon;

use super::home::Home;
use super::{Action, Departure, Leftover};
use crate::samples::{SAMPLES, Sample};
use crate::studio::request::Request;
use crate::studio::theme::Palette;
use crate::studio::widgets;

const WIDTH: f32 = 560.0;

pub fn show(ui: &mut Ui, home: &Home, requests: &mut Vec<Request>) {
    let above = if home.preferences.recent.is_empty() && home.leftovers.is_empty() { 0.14 } else { 0.05 };
    let margin = vec2((ui.available_width() - WIDTH) / 2.0, ui.available_height() * above).max(vec2(0.0, 0.0));
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.add_space(margin.y);
        ui.horizontal_top(|ui| {
            ui.add_space(margin.x);
            ui.vertical(|ui| content(ui, home, requests));
        });
    });
}

fn content(ui: &mut Ui, home: &Home, requests: &mut Vec<Request>) {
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
    ui.add_space(20.0);
    for leftover in &home.leftovers {
        offer(ui, leftover, requests);
    }
    if !home.preferences.recent.is_empty() {
        let chosen = recent_files(ui, &home.preferences.recent);
        requests.extend(chosen.map(|path| Request::Leave(Departure::File(path.clone()))));
        ui.add_space(12.0);
    }
    widgets::caption(ui, "Start from a sample");
    for sample in SAMPLES {
        requests.extend(card(ui, sample).then_some(Request::Leave(Departure::Sample(sample))));
    }
}

fn offer(ui: &mut Ui, leftover: &Leftover, requests: &mut Vec<Request>) {
    let (color, title) = (Palette::of(ui).doubt, &leftover.about.title);
    widgets::banner(ui, color, |ui| {
        ui.horizontal(|ui| {
            widgets::right_aligned(ui, |ui| {
                let delete = widgets::icon_button(ui, icon::TRASH, &format!("Delete the unsaved work on {title}"));
                requests.extend(delete.clicked().then(|| Request::DeleteLeftover(Box::new(leftover.clone()))));
                let recover = widgets::named(ui.add(widgets::primary(ui, "Recover")), &format!("Recover {title}"));
                requests
                    .extend(recover.clicked().then(|| Request::Leave(Departure::Recover(Box::new(leftover.clone())))));
                let text = format!("{} Unsaved work on {title}, {}", icon::LIFEBUOY, leftover.age());
                let rest = egui::Layout::left_to_right(egui::Align::Center);
                ui.with_layout(rest, |ui| widgets::line(ui, RichText::new(text).color(color)));
            });
        });
    });
    ui.add_space(6.0);
}

/// The one that was clicked.
pub fn recent_files<'a>(ui: &mut Ui, recent: &'a [PathBuf]) -> Option<&'a PathBuf> {
    if recent.is_empty() {
        return None;
    }
    let list = ui.vertical(|ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        widgets::caption(ui, "Recent files");
        recent.iter().fold(None, |chosen, path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let row = widgets::row(ui, &format!("Recent file {name}"), false, |ui| {
                widgets::line(ui, format!("{} {name}", icon::FILE));
                widgets::line(ui, RichText::new(path.parent().unwrap_or(path).display().to_string()).small().weak());
            });
            chosen.or(row.clicked().then_some(path))
        })
    });
    list.inner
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
