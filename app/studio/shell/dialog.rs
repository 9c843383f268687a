//! The modal questions about files. They are drawn in the window, so they need no desktop portal.

use std::path::PathBuf;

use egui::{Context, Id, Key, Modal, RichText, TextEdit, Ui};

use super::recovery::Leftover;
use super::{Export, start};
use crate::studio::session::Session;
use crate::studio::theme::Palette;
use crate::studio::widgets::{self, named, sentence};

#[derive(Clone)]
pub enum Purpose {
    Open,
    /// For the floor plan.
    Picture,
    Save,
    Export(Export),
}

pub enum Dialog {
    Unsaved {
        title: String,
        has_settings: bool,
    },
    /// The file is saved, but the settings in hand are not in it.
    Settings {
        can_keep: bool,
    },
    Path {
        purpose: Purpose,
        typed: String,
        recent: Vec<PathBuf>,
        setback: Option<Setback>,
    },
    Overwrite {
        purpose: Purpose,
        path: PathBuf,
        is_own: bool,
    },
    Waiting(&'static str),
    Exported {
        path: PathBuf,
        remarks: Vec<String>,
    },
    Failure {
        title: &'static str,
        cause: String,
        leftover: Option<Leftover>,
    },
    Recover(Leftover),
    Delete(Leftover),
}

/// Why a path is still being asked for.
pub enum Setback {
    /// Browsing was cancelled, or the system has no such window.
    NothingPicked,
    Refused(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reply {
    Confirm,
    Discard,
    Browse,
    SaveElsewhere,
    Cancel,
}

const LIST_HEIGHT: f32 = 260.0;
const NOTHING_PICKED: &str =
    "Nothing was picked. If no window opened, type the path, or install a desktop portal or zenity.";
const FILE_CHANGED: &str = "The file has changed since then. The recovered work lacks those changes, and saving it \
                            asks before it overwrites them.";
const CANCEL: (&str, Reply) = ("Cancel", Reply::Cancel);
const DISCARD: (&str, Reply) = ("Discard", Reply::Discard);
const OK: (&str, Reply) = ("OK", Reply::Cancel);
const RECOVER: (&str, Reply) = ("Recover the work", Reply::Confirm);

impl Dialog {
    pub fn show(&mut self, window: &Context) -> Option<Reply> {
        let frame = egui::Frame::popup(&window.global_style()).inner_margin(18).corner_radius(8);
        let response = Modal::new(Id::new(("dialog", std::mem::discriminant(self)))).frame(frame).show(window, |ui| {
            ui.set_width(500.0);
            ui.spacing_mut().item_spacing.y = 10.0;
            self.content(ui)
        });
        response.inner.or(response.should_close().then_some(Reply::Cancel))
    }

    fn content(&mut self, ui: &mut Ui) -> Option<Reply> {
        match self {
            Self::Unsaved { title, has_settings } => {
                ui.heading(format!("Save the changes to {title}?"));
                let settings = if *has_settings { ", and so will the config-settings" } else { "" };
                ui.label(format!("They will be lost otherwise{settings}."));
                buttons(ui, &[("Save changes", Reply::Confirm), DISCARD, CANCEL])
            }
            Self::Settings { can_keep: true } => {
                ui.heading("Keep the config-settings?");
                ui.label("They are not in the project, and will be lost otherwise.");
                buttons(ui, &[("Keep and save", Reply::Confirm), DISCARD, CANCEL])
            }
            Self::Settings { can_keep: false } => {
                ui.heading("Discard the config-settings?");
                ui.label("An ISPL file has no place for them. The Settings tab can export them or apply them.");
                buttons(ui, &[CANCEL, DISCARD])
            }
            Self::Path { purpose, typed, recent, setback } => {
                let reply = path_question(ui, purpose, typed, recent);
                match setback {
                    Some(Setback::NothingPicked) => drop(ui.weak(NOTHING_PICKED)),
                    Some(Setback::Refused(reason)) => {
                        widgets::remark(ui, Palette::of(ui).bad, egui_phosphor::regular::X_CIRCLE, reason)
                    }
                    None => {}
                }
                reply
            }
            Self::Overwrite { path, is_own, .. } => {
                ui.heading(if *is_own { "The file has changed on disk" } else { "The file already exists" });
                ui.label(format!("Overwriting {} loses what it holds now.", path.display()));
                buttons(ui, &[("Save elsewhere…", Reply::SaveElsewhere), ("Overwrite", Reply::Confirm), CANCEL])
            }
            Self::Waiting(activity) => {
                ui.heading(*activity);
                buttons(ui, &[CANCEL])
            }
            Self::Exported { path, remarks } => {
                ui.heading("Exported");
                ui.label(format!("{} has been written.", path.display()));
                egui::ScrollArea::vertical()
                    .max_height(LIST_HEIGHT)
                    .show(ui, |ui| remarks.iter().for_each(|remark| caution(ui, remark)));
                buttons(ui, &[OK])
            }
            Self::Failure { title, cause, leftover } => failure(ui, title, cause, leftover.as_ref()),
            Self::Recover(leftover) => {
                ui.heading(format!("Recover unsaved work on {}?", leftover.about.title));
                ui.label(format!("A window ended without saving it, {}.", leftover.age()));
                if leftover.has_file_changed {
                    caution(ui, FILE_CHANGED);
                }
                buttons(ui, &[RECOVER, ("Delete it", Reply::Discard), ("Not now", Reply::Cancel)])
            }
            Self::Delete(leftover) => {
                ui.heading(format!("Delete the unsaved work on {}?", leftover.about.title));
                ui.label("There is no other copy of it.");
                buttons(ui, &[CANCEL, ("Delete it", Reply::Discard)])
            }
        }
    }
}

impl Purpose {
    /// Those that the file may have, the usual one first.
    pub fn extensions(&self, session: Option<&Session>) -> Vec<&'static str> {
        match self {
            Self::Open => [&["ron", "ispl"][..], &crate::layouts::EXTENSIONS].concat(),
            Self::Picture => vec!["png", "jpg", "jpeg"],
            Self::Save => Vec::from_iter(session.map(|session| session.storage.format().extension())),
            Self::Export(export) => export.extensions.clone(),
        }
    }
}

fn path_question(ui: &mut Ui, purpose: &Purpose, typed: &mut String, recent: &[PathBuf]) -> Option<Reply> {
    let (title, verb) = match purpose {
        Purpose::Open => ("Open a project, an ISPL file or a layout", "Open file"),
        Purpose::Picture => ("Choose a PNG or JPEG picture of the floor", "Use picture"),
        Purpose::Save => ("Save as", "Save file"),
        Purpose::Export(export) => (export.title, "Export file"),
    };
    ui.heading(title);
    let mut is_entered = path_field(ui, typed);
    match purpose {
        Purpose::Open => {
            if let Some(path) = start::recent_files(ui, recent) {
                (*typed, is_entered) = (path.display().to_string(), true);
            }
        }
        Purpose::Export(export) => {
            export.about.into_iter().for_each(|text| drop(ui.weak(text)));
            export.caution.into_iter().for_each(|text| caution(ui, text));
        }
        Purpose::Picture | Purpose::Save => {}
    }
    let reply = buttons(ui, &[(verb, Reply::Confirm), ("Browse…", Reply::Browse), CANCEL]);
    is_entered.then_some(Reply::Confirm).or(reply)
}

fn failure(ui: &mut Ui, title: &str, cause: &str, leftover: Option<&Leftover>) -> Option<Reply> {
    ui.heading(title);
    egui::ScrollArea::vertical().max_height(LIST_HEIGHT).show(ui, |ui| {
        ui.add(egui::Label::new(RichText::new(cause).monospace().color(Palette::of(ui).bad)).selectable(true));
    });
    ui.weak("Nothing was changed.");
    let Some(leftover) = leftover else { return buttons(ui, &[OK]) };
    ui.label(format!("There is a recovery copy of this file, made {}.", leftover.age()));
    buttons(ui, &[RECOVER, CANCEL])
}

fn caution(ui: &mut Ui, text: &str) {
    widgets::remark(ui, Palette::of(ui).doubt, egui_phosphor::regular::WARNING, &sentence(text));
}

/// Whether Enter was pressed in it.
fn path_field(ui: &mut Ui, typed: &mut String) -> bool {
    let field = TextEdit::singleline(typed).hint_text("Type a path, or browse").desired_width(f32::INFINITY).margin(6);
    let response = named(ui.add(field), "Path");
    let entered = response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    if !entered && ui.memory(|memory| memory.focused().is_none()) {
        response.request_focus();
    }
    entered
}

/// The first is the one that loses nothing, and stands on the right.
fn buttons(ui: &mut Ui, choices: &[(&str, Reply)]) -> Option<Reply> {
    let mut reply = None;
    ui.horizontal(|ui| {
        widgets::right_aligned(ui, |ui| {
            ui.spacing_mut().button_padding = egui::vec2(14.0, 5.0);
            for (index, (text, meaning)) in choices.iter().enumerate() {
                let button = if index == 0 { widgets::primary(ui, *text) } else { egui::Button::new(*text) };
                reply = reply.or(ui.add(button).clicked().then_some(*meaning));
            }
        });
    });
    reply
}
