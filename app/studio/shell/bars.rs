//! The bars along the top and the bottom of the window.

use std::time::Duration;

use cellwright_engine::control::Progress;
use cellwright_engine::diagnostic::Severity;
use cellwright_engine::project::Element;
use egui::{RichText, Ui};
use egui_phosphor::regular as icon;

use super::{Action, Departure};
use crate::samples::SAMPLES;
use crate::studio::floor::{self, FloorAction};
use crate::studio::panels::problems;
use crate::studio::request::Request;
use crate::studio::session::{PrismFile, Session, Tab};
use crate::studio::theme::Palette;
use crate::studio::widgets::{self, counted, named};

const DRAW: &str = "Draw";
const MENUS: &[(&str, &[&[Action]])] = &[
    (
        "File",
        &[
            &[Action::New, Action::Floor(FloorAction::New), Action::Open, Action::Floor(FloorAction::Import)],
            &[
                Action::Save,
                Action::SaveAs,
                Action::ExportPicture,
                Action::ExportReport,
                Action::Floor(FloorAction::ExportLif),
                Action::ExportPrism(PrismFile::Model),
                Action::ExportPrism(PrismFile::Properties),
            ],
            &[Action::Close, Action::Quit],
        ],
    ),
    (
        "Edit",
        &[
            &[Action::Undo, Action::Redo],
            &[Action::Cut, Action::Copy, Action::Paste, Action::Duplicate, Action::Delete],
            &[Action::SelectAll, Action::Rename, Action::Find],
        ],
    ),
    (
        DRAW,
        &[
            &[Action::AddState, Action::AddLoop, Action::AddNote, Action::AddTemplate],
            &[Action::Floor(FloorAction::Add), Action::Floor(FloorAction::AddPlace)],
            &[Action::ToggleInitial, Action::ToggleFinal],
            &[Action::Arrange, Action::Straighten, Action::Snap],
        ],
    ),
    (
        "View",
        &[
            &[Action::ZoomIn, Action::ZoomOut, Action::ZoomToFit],
            &[Action::Larger, Action::Smaller, Action::NormalSize],
            &[Action::Panels, Action::SwitchTheme],
        ],
    ),
    (
        "Run",
        &[
            &[Action::Check, Action::Synthesize, Action::Floor(FloorAction::Traffic), Action::Prove, Action::Cancel],
            &[Action::Step, Action::Back, Action::Forward, Action::Play, Action::Restart],
        ],
    ),
];
const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);

pub fn top(ui: &mut Ui, session: Option<&Session>, requests: &mut Vec<Request>) {
    egui::MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 7.0;
        for (title, groups) in MENUS {
            ui.menu_button(*title, |ui| {
                menu(ui, groups, session, requests);
                if *title == DRAW {
                    styles(ui, session, requests);
                }
            });
        }
        ui.menu_button("Samples", |ui| {
            let chosen = SAMPLES.iter().filter(|sample| ui.button(sample.name).clicked());
            requests.extend(chosen.map(|sample| Request::Leave(Departure::Sample(sample))));
        });
        ui.menu_button("Help", |ui| {
            menu(ui, &[&[Action::Tour, Action::Help]], session, requests);
            ui.separator();
            ui.weak(concat!("Cellwright ", env!("CARGO_PKG_VERSION")));
        });
        if session.is_some() {
            ui.separator();
            for action in [Action::Open, Action::Save, Action::Undo, Action::Redo, Action::Find] {
                action.icon_button(ui, session, requests);
            }
        }
        widgets::right_aligned(ui, |ui| {
            Action::SwitchTheme.icon_button(ui, session, requests);
            if let Some(session) = session {
                let note = if session.has_unsaved_work() { "  ·  unsaved changes" } else { "" };
                widgets::line(ui, RichText::new(session.title() + note).weak());
            }
        });
    });
}

/// The submenus that line up and colour the selection.
pub fn styles(ui: &mut Ui, session: Option<&Session>, requests: &mut Vec<Request>) {
    let alignments: Vec<Action> =
        Action::all().into_iter().filter(|action| matches!(action, Action::Align(_))).collect();
    named(
        ui.menu_button(format!("{}  Align", icon::ALIGN_LEFT), |ui| {
            menu(ui, &Vec::from_iter(alignments.chunks(3)), session, requests)
        })
        .response,
        "Align",
    );
    let colours = ui.menu_button(format!("{}  Colour", icon::PALETTE), |ui| {
        for action in Action::all() {
            let Action::Paint(colour) = action else { continue };
            let swatch = RichText::new("●")
                .color(colour.map_or(egui::Color32::TRANSPARENT, |colour| Palette::of(ui).shade(colour)));
            action.show(ui, egui::Button::new((swatch, action.face(session).1)), session, requests);
        }
    });
    named(colours.response, "Colour");
}

pub fn menu(ui: &mut Ui, groups: &[&[Action]], session: Option<&Session>, requests: &mut Vec<Request>) {
    for (index, group) in groups.iter().enumerate() {
        if index > 0 {
            ui.separator();
        }
        group.iter().for_each(|action| action.menu_item(ui, session, requests));
    }
}

pub fn status(ui: &mut Ui, session: &Session, notice: Option<&str>, requests: &mut Vec<Request>) {
    ui.spacing_mut().interact_size.y = 18.0;
    ui.style_mut().override_text_style = Some(egui::TextStyle::Small);
    ui.horizontal(|ui| {
        let palette = Palette::of(ui);
        let errors = session.analysis.diagnostics.iter().filter(|problem| problem.severity == Severity::Error).count();
        let (color, text) = match errors {
            0 => (palette.weak, format!("{} No errors", icon::CHECK)),
            _ => (palette.bad, format!("{} {}", icon::X_CIRCLE, counted(errors, "error"))),
        };
        if ui.add(egui::Button::new(RichText::new(text).color(color)).frame(false)).clicked() {
            problems::go_to_first(session, requests);
        }
        ui.separator();
        let (asked, unasked) = (session.progress(), session.recheck.progress());
        if asked.is_some() || unasked.is_some() {
            ui.ctx().request_repaint_after(PROGRESS_INTERVAL);
        }
        if let Some(notice) = notice {
            ui.colored_label(palette.doubt, format!("{} {notice}", icon::INFO));
        }
        // A quick recheck would only make the bar flicker.
        if let Some((job, progress, elapsed)) =
            asked.or(unasked.filter(|(.., elapsed)| *elapsed > 2 * PROGRESS_INTERVAL))
        {
            widgets::line(
                ui,
                RichText::new(format!("{} {job}  ·  {}", icon::HOURGLASS, describe(&progress, elapsed)))
                    .color(palette.accent),
            );
        } else if session.is_laying_out() {
            ui.weak("Working out a layout…");
        } else if notice.is_none() {
            let editing = if session.is_editable() { hint(session) } else { "" };
            widgets::line(
                ui,
                RichText::new(format!("{editing}Scroll or right-drag pans  ·  Ctrl+scroll zooms")).weak(),
            );
        }
    });
}

fn hint(session: &Session) -> &'static str {
    match session.selection.first() {
        _ if session.tab == Tab::Floor => floor::bars::hint(session),
        _ if session.tab == Tab::System => {
            "Drag a variable to a template to show it  ·  Drag a link off to hide it  ·  "
        }
        _ if matches!(session.tab, Tab::Explorer | Tab::SideBySide | Tab::Breach) => "",
        Some(Element::Transition(..)) => {
            "Drag an end to reconnect, the line to bend, or the label  ·  Double-click to type action [guard] / effects  ·  "
        }
        _ => "Double-click adds a state  ·  Drag from a state's rim to connect  ·  Right-click for more  ·  ",
    }
}

pub fn describe(progress: &Progress, elapsed: Duration) -> String {
    let states =
        if progress.states < 1e12 { format!("{:.0}", progress.states) } else { format!("{:.2e}", progress.states) };
    let parts = [
        Some(progress.phase.clone()).filter(|phase| !phase.is_empty()),
        (progress.depth > 0).then(|| format!("depth {}", progress.depth)),
        (!progress.phase.is_empty()).then(|| format!("{states} states")),
        (progress.nodes > 0).then(|| counted(progress.nodes, "node")),
        (progress.candidates > 0).then(|| counted(progress.candidates, "candidate")),
        Some(format!("{:.1} s", elapsed.as_secs_f32())),
        (!progress.phase.is_empty()).then(|| format!("{} MB", progress.memory >> 20)),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("  ·  ")
}
