//! The first screen: work to recover, recent files, samples, New and Open.

use std::path::PathBuf;

use egui::{Button, RichText, Ui, vec2};
use egui_phosphor::regular as icon;

use super::home::Home;
use super::{Action, Departure, Gallery, Leftover};
use crate::studio::floor::FloorAction;
use crate::studio::request::Request;
use crate::studio::theme::Palette;
use crate::studio::widgets;

const WIDEST: f32 = 1380.0;
const MARGIN: f32 = 24.0;
/// Of the lists above the gallery.
const LIST_WIDTH: f32 = 640.0;

pub fn show(ui: &mut Ui, home: &Home, gallery: &mut Gallery, requests: &mut Vec<Request>) {
    let width = WIDEST.min(ui.available_width() - 2.0 * MARGIN).max(0.0);
    let left = (ui.available_width() - width) / 2.0;
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.add_space(MARGIN / 2.0);
        ui.horizontal_top(|ui| {
            ui.add_space(left);
            ui.vertical(|ui| {
                ui.set_width(width);
                welcome(ui, requests);
                ui.scope(|ui| own_work(ui, home, requests));
                widgets::caption(ui, "Start from a sample");
                requests.extend(gallery.show(ui).map(|sample| Request::Leave(Departure::Sample(sample))));
            });
        });
        ui.add_space(MARGIN);
    });
}

fn welcome(ui: &mut Ui, requests: &mut Vec<Request>) {
    ui.horizontal(|ui| {
        ui.label(RichText::new(icon::GRAPH).size(34.0).color(Palette::of(ui).accent));
        ui.label(RichText::new("Cellwright").size(30.0));
    });
    ui.label(
        RichText::new("Draw cooperating machines, step them, check them, and find the settings that make them right.")
            .size(16.0)
            .weak(),
    );
    ui.add_space(8.0);
    ui.horizontal(|ui| {
        for action in [Action::Tour, Action::New, Action::Floor(FloorAction::New), Action::Open] {
            action.show(
                ui,
                Button::new(RichText::new(action.text(None)).size(15.0)).min_size(vec2(0.0, 34.0)),
                None,
                requests,
            );
        }
        ui.add_space(6.0);
        ui.weak("or drop a project, ISPL file or layout here");
    });
    ui.add_space(12.0);
}

fn own_work(ui: &mut Ui, home: &Home, requests: &mut Vec<Request>) {
    ui.set_max_width(LIST_WIDTH.min(ui.available_width()));
    for leftover in &home.leftovers {
        offer(ui, leftover, requests);
    }
    if !home.preferences.recent.is_empty() {
        let chosen = recent_files(ui, &home.preferences.recent);
        requests.extend(chosen.map(|path| Request::Leave(Departure::File(path.clone()))));
        ui.add_space(12.0);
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
                let change = if leftover.has_file_changed { ". The file has changed since" } else { "" };
                let text = format!("{} Unsaved work on {title}, {}{change}", icon::LIFEBUOY, leftover.age());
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
