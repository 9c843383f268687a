//! The studio's commands. Menus, buttons and shortcuts all come from this one table.

use egui::{Button, Context, Key, KeyboardShortcut, Modifiers, Ui};
use egui_phosphor::regular as icon;

use crate::studio::request::Request;
use crate::studio::session::Session;
use crate::studio::widgets::named;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    New,
    Open,
    SaveAs,
    Save,
    Close,
    Quit,
    Redo,
    Undo,
    Delete,
    SelectAll,
    Arrange,
    ZoomIn,
    ZoomOut,
    ZoomToFit,
    SwitchTheme,
    Check,
    Synthesize,
    Cancel,
    Step,
    Back,
    Forward,
    Play,
    Restart,
}

const NONE: Modifiers = Modifiers::NONE;
const COMMAND: Modifiers = Modifiers::COMMAND;
const SHIFT_COMMAND: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

/// A shortcut also matches with Shift added, so those with Shift come first.
const TABLE: &[(Action, &str, &str, Modifiers, Key)] = &[
    (Action::New, icon::FILE_PLUS, "New", COMMAND, Key::N),
    (Action::Open, icon::FOLDER_OPEN, "Open…", COMMAND, Key::O),
    (Action::SaveAs, icon::FLOPPY_DISK_BACK, "Save as…", SHIFT_COMMAND, Key::S),
    (Action::Save, icon::FLOPPY_DISK, "Save", COMMAND, Key::S),
    (Action::Close, icon::HOUSE, "Close project", COMMAND, Key::W),
    (Action::Quit, icon::SIGN_OUT, "Quit", COMMAND, Key::Q),
    (Action::Redo, icon::ARROW_U_UP_RIGHT, "Redo", SHIFT_COMMAND, Key::Z),
    (Action::Redo, icon::ARROW_U_UP_RIGHT, "Redo", COMMAND, Key::Y),
    (Action::Undo, icon::ARROW_U_UP_LEFT, "Undo", COMMAND, Key::Z),
    (Action::Delete, icon::TRASH, "Delete", NONE, Key::Delete),
    (Action::SelectAll, icon::SELECTION_ALL, "Select all", COMMAND, Key::A),
    (Action::Arrange, icon::TREE_STRUCTURE, "Arrange automatically", COMMAND, Key::L),
    (Action::ZoomIn, icon::MAGNIFYING_GLASS_PLUS, "Zoom in", NONE, Key::Plus),
    (Action::ZoomOut, icon::MAGNIFYING_GLASS_MINUS, "Zoom out", NONE, Key::Minus),
    (Action::ZoomToFit, icon::CORNERS_OUT, "Zoom to fit", NONE, Key::F),
    (Action::SwitchTheme, icon::CIRCLE_HALF, "Switch theme", COMMAND, Key::T),
    (Action::Cancel, icon::STOP_CIRCLE, "Cancel job", Modifiers::SHIFT, Key::F5),
    (Action::Check, icon::SHIELD_CHECK, "Check", NONE, Key::F5),
    (Action::Synthesize, icon::SLIDERS_HORIZONTAL, "Synthesize", NONE, Key::F6),
    (Action::Step, icon::FOOTPRINTS, "Step", NONE, Key::F10),
    (Action::Back, icon::SKIP_BACK, "Back", NONE, Key::Comma),
    (Action::Forward, icon::SKIP_FORWARD, "Forward", NONE, Key::Period),
    (Action::Play, icon::PLAY, "Play", NONE, Key::F8),
    (Action::Restart, icon::ARROW_COUNTER_CLOCKWISE, "Restart", COMMAND, Key::R),
];

impl Action {
    /// Takes the shortcuts out of the input before a text field can act on them.
    pub fn pressed(window: &Context) -> Vec<Self> {
        let is_typing = window.text_edit_focused();
        let usable = TABLE.iter().filter(|(action, ..)| !(is_typing && action.key_belongs_to_text()));
        let pressed =
            usable.filter(|(.., modifiers, key)| window.input_mut(|input| input.consume_key(*modifiers, *key)));
        pressed.map(|(action, ..)| *action).collect()
    }

    /// Why the command cannot be used now.
    pub fn obstacle(self, session: Option<&Session>) -> Option<&'static str> {
        if matches!(self, Self::New | Self::Open | Self::Quit | Self::SwitchTheme) {
            return None;
        }
        let Some(session) = session else { return Some("No project is open.") };
        let (analysis, player) = (&session.analysis, session.current_player());
        let is_broken = analysis.refuses(session.document.revision());
        Some(match self {
            Self::Save | Self::SaveAs | Self::Delete | Self::Arrange if !session.is_editable() => {
                "An ISPL file is read-only."
            }
            Self::Undo if !session.document.can_undo() => "There is nothing to undo.",
            Self::Redo if !session.document.can_redo() => "There is nothing to redo.",
            Self::Delete if session.selection.is_empty() => "Nothing is selected.",
            Self::Arrange if session.is_laying_out() => "A layout is being worked out.",
            Self::Cancel if !analysis.is_running() => "No job is running.",
            Self::Check | Self::Synthesize if analysis.is_running() => "A job is running. Wait for it or cancel it.",
            Self::Check | Self::Synthesize | Self::Restart | Self::Step | Self::Play if is_broken => {
                "The model has errors. The Problems tab leads to them."
            }
            Self::Synthesize if session.ticked_actions().is_empty() => {
                "Tick an action as configurable in the Settings tab."
            }
            Self::Step | Self::Back | Self::Forward | Self::Play if player.is_none() => {
                "There is no run of the current model. Restart."
            }
            Self::Back if player?.simulator.position() == 0 => "This is the start of the run.",
            Self::Forward if player?.next_step().is_none() => "This is the end of the run. Step makes it longer.",
            _ => return None,
        })
    }

    pub fn icon_button(self, ui: &mut Ui, session: Option<&Session>, requests: &mut Vec<Request>) {
        let button = Button::new(egui::RichText::new(self.face(session).0).size(16.0)).frame_when_inactive(false);
        self.show(ui, button, session, requests);
    }

    pub fn text_button(self, ui: &mut Ui, session: Option<&Session>, requests: &mut Vec<Request>) {
        self.show(ui, Button::new(self.text(session)), session, requests);
    }

    pub fn menu_item(self, ui: &mut Ui, session: Option<&Session>, requests: &mut Vec<Request>) {
        let button = Button::new(self.text(session)).shortcut_text(self.shortcut_text(ui));
        self.show(ui, button, session, requests);
    }

    pub fn text(self, session: Option<&Session>) -> String {
        let (icon, name) = self.face(session);
        format!("{icon}  {name}")
    }

    pub fn show(self, ui: &mut Ui, button: Button, session: Option<&Session>, requests: &mut Vec<Request>) {
        let (name, obstacle) = (self.face(session).1, self.obstacle(session));
        let response = named(ui.add_enabled(obstacle.is_none(), button), name)
            .on_hover_text(format!("{name} ({})", self.shortcut_text(ui)))
            .on_disabled_hover_text(format!("{name}: {}", obstacle.unwrap_or_default()));
        if let Some(reason) = obstacle {
            ui.ctx().accesskit_node_builder(response.id, |node| node.set_description(reason));
        }
        requests.extend(response.clicked().then_some(Request::Do(self)));
    }

    fn face(self, session: Option<&Session>) -> (&'static str, &'static str) {
        let is_playing = session.and_then(Session::current_player).is_some_and(|player| player.is_playing);
        let (_, icon, name, ..) = self.entry();
        if self == Self::Play && is_playing { (icon::PAUSE, "Pause") } else { (icon, name) }
    }

    fn shortcut_text(self, ui: &Ui) -> String {
        let (.., modifiers, key) = self.entry();
        ui.ctx().format_shortcut(&KeyboardShortcut::new(modifiers, key))
    }

    fn entry(self) -> (Self, &'static str, &'static str, Modifiers, Key) {
        *TABLE.iter().find(|(action, ..)| *action == self).expect("every action is in the table")
    }

    fn key_belongs_to_text(self) -> bool {
        matches!(
            self,
            Self::Delete
                | Self::SelectAll
                | Self::ZoomIn
                | Self::ZoomOut
                | Self::ZoomToFit
                | Self::Back
                | Self::Forward
        )
    }
}
