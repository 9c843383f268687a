//! The strips above the floor: its tools, and what an import has to say.

use egui::{Button, Frame, Margin, Panel, RichText, Ui};
use egui_phosphor::regular as icon;

use super::actions::WITH_KEYS;
use super::tool::Mode;
use super::{FloorAction, FloorRequest};
use crate::studio::request::Request;
use crate::studio::session::Session;
use crate::studio::shell::Action;
use crate::studio::theme::Palette;
use crate::studio::widgets::{self, sentence};

const NOTES_HEIGHT: f32 = 90.0;
/// A narrower strip has icons alone.
const ROOMY_WIDTH: f32 = 900.0;

pub fn show(ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
    let palette = Palette::of(ui);
    let frame = Frame::new().fill(palette.panel).inner_margin(Margin::symmetric(8, 3));
    Panel::top("floor tools").frame(frame).show(ui, |ui| ui.horizontal_wrapped(|ui| tools(ui, session, requests)));
    if !session.storage.import_notes.is_empty() {
        let frame = frame.fill(palette.tint(palette.doubt));
        Panel::top("import notes").frame(frame).show(ui, |ui| notes(ui, &session.storage.import_notes, requests));
    }
}

fn tools(ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
    let is_roomy = ui.available_width() >= ROOMY_WIDTH;
    ui.spacing_mut().item_spacing.x = 1.0;
    ui.spacing_mut().button_padding.x = 6.0;
    for (action, sign, ..) in WITH_KEYS {
        let Action::Floor(FloorAction::Use(mode)) = *action else { continue };
        let is_used = session.floor.mode == mode;
        let text = if is_roomy || is_used { format!("{sign} {}", word(mode)) } else { (*sign).to_owned() };
        action.show(ui, Button::selectable(is_used, text), Some(session), requests);
    }
}

fn word(mode: Mode) -> &'static str {
    match mode {
        Mode::Select => "Select",
        Mode::TwoWay => "Lane",
        Mode::OneWay => "One-way",
        Mode::Brush => "Brush",
        Mode::Station(kind) => super::parts::station_kind(kind).0,
        Mode::Vehicle => "Vehicle",
        Mode::Wall => "Wall",
        Mode::Zone => "Zone",
        Mode::Measure => "Ruler",
    }
}

/// For the status bar.
pub fn hint(session: &Session) -> &'static str {
    match session.floor.mode {
        Mode::Select => "Double-click adds a place  ·  Drag from a place's rim for a lane  ·  Alt moves freely  ·  ",
        Mode::TwoWay | Mode::OneWay => "Drag a lane; missing places are added  ·  Esc ends  ·  ",
        Mode::Brush => "Drag to paint places and lanes  ·  Shift fills a rectangle  ·  Esc ends  ·  ",
        Mode::Station(_) => "Click a place to give it a station  ·  Esc ends  ·  ",
        Mode::Vehicle => "Click a place to start a vehicle there  ·  Esc ends  ·  ",
        Mode::Wall => "Drag a wall from end to end  ·  Esc ends  ·  ",
        Mode::Zone => "Drag a rectangle around places  ·  Esc ends  ·  ",
        Mode::Measure => "Drag to measure  ·  Esc ends  ·  ",
    }
}

fn notes(ui: &mut Ui, notes: &[String], requests: &mut Vec<Request>) {
    let color = Palette::of(ui).doubt;
    ui.horizontal(|ui| {
        let heading = format!("{} Imported. This was dropped, changed or is ignored:", icon::INFO);
        ui.label(RichText::new(heading).color(color));
        widgets::right_aligned(ui, |ui| {
            let close = widgets::icon_button(ui, icon::X, "Close the import's notes");
            requests.extend(close.clicked().then_some(Request::Floor(FloorRequest::DismissNotes)));
        });
    });
    let area = egui::ScrollArea::vertical().max_height(NOTES_HEIGHT).min_scrolled_height(NOTES_HEIGHT);
    area.auto_shrink([false, true]).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        notes.iter().for_each(|note| _ = ui.label(RichText::new(format!("•  {}", sentence(note))).small()));
    });
}
