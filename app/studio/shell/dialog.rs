//! The modal questions about files. They are drawn in the window, so they need no desktop portal.

use std::path::PathBuf;

use egui::{Context, Id, Key, Modal, RichText, TextEdit, Ui};

use crate::studio::theme::Palette;
use crate::studio::widgets::{self, named};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Open,
    Save,
}

pub enum Dialog {
    Unsaved { title: String },
    Path { purpose: Purpose, typed: String },
    Overwrite { path: PathBuf, is_own: bool },
    Opening,
    Failure { title: &'static str, cause: String },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reply {
    Confirm,
    Discard,
    Browse,
    SaveElsewhere,
    Cancel,
}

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
        const CANCEL: (&str, Reply) = ("Cancel", Reply::Cancel);
        match self {
            Self::Unsaved { title } => {
                ui.heading(format!("Save the changes to {title}?"));
                ui.label("They will be lost otherwise.");
                buttons(ui, &[("Save changes", Reply::Confirm), ("Discard", Reply::Discard), CANCEL])
            }
            Self::Path { purpose, typed } => {
                let (title, verb) = match purpose {
                    Purpose::Open => ("Open a project or an ISPL file", "Open file"),
                    Purpose::Save => ("Save the project as", "Save file"),
                };
                ui.heading(title);
                let entered = path_field(ui, typed).then_some(Reply::Confirm);
                entered.or(buttons(ui, &[(verb, Reply::Confirm), ("Browse…", Reply::Browse), CANCEL]))
            }
            Self::Overwrite { path, is_own } => {
                ui.heading(if *is_own { "The file has changed on disk" } else { "The file already exists" });
                ui.label(format!("Overwriting {} loses what it holds now.", path.display()));
                buttons(ui, &[("Save elsewhere…", Reply::SaveElsewhere), ("Overwrite", Reply::Confirm), CANCEL])
            }
            Self::Opening => {
                ui.heading("Opening…");
                buttons(ui, &[CANCEL])
            }
            Self::Failure { title, cause } => {
                ui.heading(*title);
                egui::ScrollArea::vertical().max_height(260.0).show(ui, |ui| {
                    ui.add(
                        egui::Label::new(RichText::new(&*cause).monospace().color(Palette::of(ui).bad))
                            .selectable(true),
                    );
                });
                ui.weak("Nothing was changed.");
                buttons(ui, &[("OK", Reply::Cancel)])
            }
        }
    }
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
