//! The widgets that make the views look and behave alike.

use std::time::Duration;

use cellwright_engine::check::Verdict;
use egui::{Color32, Label, Response, RichText, Ui};
use egui_phosphor::regular as icon;

use super::Basis;
use crate::studio::request::Request;
use crate::studio::shell::bars;
use crate::studio::theme::Palette;
use crate::studio::widgets::{self, named, sentence};
use crate::studio::worker::Status;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);
/// Lines up with the verdict, after its tick box.
const VERDICT_INDENT: f32 = 26.0;

/// The property that a pane is about.
pub fn heading(ui: &mut Ui, name: &str, formula: &str, basis: &Basis) {
    ui.horizontal(|ui| {
        widgets::line(ui, RichText::new(name).size(15.0));
        if !basis.settings().is_empty() {
            widgets::line(ui, RichText::new("with settings").small().color(Palette::of(ui).setting));
        }
    });
    ui.add(Label::new(RichText::new(formula).monospace().weak()).wrap());
}

pub fn section(ui: &mut Ui, title: &str) {
    ui.add_space(6.0);
    widgets::caption(ui, title);
}

pub fn footnote(ui: &mut Ui, text: &str) {
    ui.add(Label::new(RichText::new(text).small().weak()).wrap());
}

pub fn out_of_date(ui: &mut Ui, change: &str) {
    widgets::remark(ui, Palette::of(ui).doubt, icon::CLOCK_COUNTDOWN, &format!("Out of date: {change}."));
}

/// Why there is no answer, or not a whole one.
pub fn setback(ui: &mut Ui, reason: &str) {
    widgets::remark(ui, Palette::of(ui).doubt, icon::WARNING, &format!("{}.", sentence(reason)));
}

/// How far a job has come, beside its Stop button. Returns whether that was clicked.
pub fn progress(ui: &mut Ui, status: Option<Status>) -> bool {
    let Some((activity, progress, elapsed)) = status else { return false };
    ui.ctx().request_repaint_after(PROGRESS_INTERVAL);
    // A quick job would only make the view jump.
    if elapsed < PROGRESS_INTERVAL {
        return false;
    }
    let row = ui.horizontal(|ui| {
        let stop = widgets::button(ui, icon::STOP_CIRCLE, "Stop");
        let text = format!("{activity}  ·  {}", bars::describe(&progress, elapsed));
        widgets::line(ui, RichText::new(text).small().color(Palette::of(ui).accent));
        named(stop, &format!("Stop {}", activity.to_lowercase())).clicked()
    });
    row.inner
}

/// A button that says what it does or, while there is an obstacle, why it cannot. Returns whether it was clicked.
pub fn command(ui: &mut Ui, icon: &str, name: &str, help: &str, obstacle: Option<&str>) -> bool {
    let button = named(ui.add_enabled(obstacle.is_none(), egui::Button::new(format!("{icon} {name}"))), name);
    explained(button, help, obstacle)
}

/// The same for the button that starts a view's job.
pub fn main_command(ui: &mut Ui, icon: &str, name: &str, help: &str, obstacle: Option<&str>) -> bool {
    let button = named(ui.add_enabled(obstacle.is_none(), widgets::primary(ui, format!("{icon} {name}"))), name);
    explained(button, help, obstacle)
}

fn explained(button: Response, help: &str, obstacle: Option<&str>) -> bool {
    if let Some(reason) = obstacle {
        button.ctx.accesskit_node_builder(button.id, |node| node.set_description(reason));
    }
    button.on_hover_text(help).on_disabled_hover_text(obstacle.unwrap_or_default()).clicked()
}

/// A line of its own in the list of properties.
pub fn below_verdict(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        ui.spacing_mut().interact_size.y = 18.0;
        ui.add_space(VERDICT_INDENT);
        content(ui);
    });
}

/// Leads from a verdict to a view. `name` is what a screen reader calls it.
pub fn link(ui: &mut Ui, icon: &str, text: &str, name: &str) -> Response {
    named(ui.link(RichText::new(format!("{icon} {text}")).small()), name)
}

/// A verdict's colour and icon.
pub fn verdict_look(palette: &Palette, verdict: &Verdict) -> (Color32, &'static str) {
    match verdict {
        Verdict::Holds => (palette.good, icon::CHECK_CIRCLE),
        Verdict::Fails => (palette.bad, icon::X_CIRCLE),
        Verdict::Value => (palette.accent, icon::EQUALS),
        Verdict::Unknown(_) => (palette.doubt, icon::QUESTION),
        Verdict::Error(_) => (palette.bad, icon::WARNING_OCTAGON),
    }
}

/// A sentence in a verdict's colour, after its icon.
pub fn verdict(ui: &mut Ui, verdict: &Verdict, text: &str) {
    let (color, icon) = verdict_look(Palette::of(ui), verdict);
    widgets::remark(ui, color, icon, &format!("{}.", sentence(text)));
}

/// The titles above rows that are made of [`widgets::cell`]s of these widths.
pub fn column_titles<'t>(ui: &mut Ui, columns: impl IntoIterator<Item = (f32, &'t str)>) {
    ui.horizontal(|ui| {
        ui.add_space(5.0);
        columns.into_iter().for_each(|(width, title)| widgets::cell(ui, width, RichText::new(title).small().weak()));
    });
}

/// [`widgets::rows`], no higher than they need to be or than `room`.
pub fn rows_within(
    ui: &mut Ui,
    room: f32,
    id: &str,
    count: usize,
    reveal: Option<usize>,
    show: impl FnMut(&mut Ui, usize),
) {
    let size = egui::vec2(ui.available_width(), (count as f32 * widgets::ROW_HEIGHT).min(room));
    ui.allocate_ui(size, |ui| widgets::rows(ui, id, count, reveal, show));
}

/// Shows widgets whose highlights reach the drawing only if it is still the one that they are about.
pub fn lighting_if(is_current: bool, requests: &mut Vec<Request>, show: impl FnOnce(&mut Vec<Request>)) {
    let mut own = Vec::new();
    show(&mut own);
    requests.extend(own.into_iter().filter(|request| is_current || !matches!(request, Request::Light(_))));
}
