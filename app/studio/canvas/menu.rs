//! The canvas's context menu, which offers what fits the selection.

use cellwright_engine::project::Element;
use egui::Ui;
use egui_phosphor::regular as icon;

use crate::studio::document::Command;
use crate::studio::request::Request;
use crate::studio::session::{Session, Tab};
use crate::studio::shell::{Action, bars};
use crate::studio::{floor, widgets};

pub fn show(ui: &mut Ui, session: &Session, unlinking: Option<Command>, requests: &mut Vec<Request>) {
    if let Some(command) = unlinking {
        let clicked = widgets::button(ui, icon::EYE_SLASH, "Hide the variable from this template").clicked();
        return requests.extend(clicked.then_some(Request::Edit(command, None)));
    }
    let has = |is_kind: fn(&Element) -> bool| session.selection.iter().any(is_kind);
    let own: &[Action] = if session.tab == Tab::System {
        &[Action::AddTemplate, Action::AddSharedVariable]
    } else if session.tab == Tab::Floor {
        floor::actions::menu(session)
    } else if has(|element| matches!(element, Element::State(..))) {
        &[Action::Rename, Action::ToggleInitial, Action::ToggleFinal, Action::AddLoop]
    } else if has(|element| matches!(element, Element::Transition(..))) {
        &[Action::Rename, Action::Straighten]
    } else if session.selection.is_empty() {
        &[Action::AddState, Action::AddNote]
    } else {
        &[Action::Rename]
    };
    let common: &[&[Action]] = if session.selection.is_empty() {
        &[&[Action::Paste, Action::SelectAll], &[Action::Arrange, Action::ZoomToFit, Action::ExportPicture]]
    } else {
        &[&[Action::Cut, Action::Copy, Action::Paste, Action::Duplicate, Action::Delete]]
    };
    bars::menu(ui, &[&[own], common].concat(), Some(session), requests);
    if !session.selection.is_empty() && session.tab != Tab::System {
        ui.separator();
        bars::styles(ui, Some(session), requests);
    }
}
