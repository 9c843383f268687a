//! The studio's commands. Menus, buttons and shortcuts all come from this one table.

use cellwright_engine::project::{Colour, Element};
use egui::{Button, Context, Key, KeyboardShortcut, Modifiers, Ui};
use egui_phosphor::regular as icon;

use super::tour;
use crate::history::Way;
use crate::studio::canvas::label::around;
use crate::studio::canvas::placing::Alignment;
use crate::studio::floor::{FloorAction, actions as on_floor};
use crate::studio::panels::problems;
use crate::studio::proof;
use crate::studio::request::Request;
use crate::studio::session::{PrismFile, ResultsTab, Session, Tab};
use crate::studio::widgets::named;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Floor(FloorAction),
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
    Cut,
    Copy,
    Paste,
    Duplicate,
    Rename,
    AddState,
    AddLoop,
    AddNote,
    AddTemplate,
    AddSharedVariable,
    ToggleInitial,
    ToggleFinal,
    Straighten,
    Align(Alignment),
    Paint(Option<Colour>),
    Snap,
    ExportPicture,
    ExportReport,
    ExportPrism(PrismFile),
    Find,
    Panels,
    Larger,
    Smaller,
    NormalSize,
    Arrange,
    ZoomIn,
    ZoomOut,
    ZoomToFit,
    SwitchTheme,
    Check,
    Synthesize,
    Prove,
    Cancel,
    Step,
    Back,
    Forward,
    Play,
    Restart,
    Help,
    Tour,
}

const HAS_ERRORS: &str = "The model has errors. A click goes to the first.";
const NOTHING_TICKED: &str = "Tick an action as configurable in the Settings tab.";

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
    (Action::Delete, icon::TRASH, "Delete", NONE, Key::Backspace),
    (Action::Cut, icon::SCISSORS, "Cut", COMMAND, Key::X),
    (Action::Copy, icon::COPY, "Copy", COMMAND, Key::C),
    (Action::Paste, icon::CLIPBOARD, "Paste", COMMAND, Key::V),
    (Action::Duplicate, icon::COPY_SIMPLE, "Duplicate", COMMAND, Key::D),
    (Action::Rename, icon::PENCIL_SIMPLE, "Edit the text", NONE, Key::F2),
    (Action::AddState, icon::CIRCLE, "Add a state", NONE, Key::S),
    (Action::AddLoop, icon::ARROW_CLOCKWISE, "Add a loop", NONE, Key::L),
    (Action::AddNote, icon::NOTE, "Add a note", NONE, Key::N),
    (Action::ToggleInitial, icon::ARROW_CIRCLE_RIGHT, "Initial or not", NONE, Key::I),
    (Action::Snap, icon::MAGNET, "Snap or move freely", COMMAND, Key::G),
    (Action::ExportPicture, icon::IMAGE, "Export the diagram…", COMMAND, Key::E),
    (Action::Find, icon::MAGNIFYING_GLASS, "Find a command or element…", COMMAND, Key::K),
    (Action::Find, icon::MAGNIFYING_GLASS, "Find a command or element…", COMMAND, Key::P),
    (Action::Panels, icon::SIDEBAR, "Hide or show the panels", COMMAND, Key::B),
    (Action::Larger, icon::TEXT_AA, "Larger interface", COMMAND, Key::Plus),
    (Action::Larger, icon::TEXT_AA, "Larger interface", COMMAND, Key::Equals),
    (Action::Smaller, icon::TEXT_AA, "Smaller interface", COMMAND, Key::Minus),
    (Action::NormalSize, icon::TEXT_AA, "Interface at normal size", COMMAND, Key::Num0),
    (Action::SelectAll, icon::SELECTION_ALL, "Select all", COMMAND, Key::A),
    (Action::Arrange, icon::TREE_STRUCTURE, "Arrange automatically", COMMAND, Key::L),
    (Action::ZoomIn, icon::MAGNIFYING_GLASS_PLUS, "Zoom in", NONE, Key::Plus),
    (Action::ZoomIn, icon::MAGNIFYING_GLASS_PLUS, "Zoom in", NONE, Key::Equals),
    (Action::ZoomOut, icon::MAGNIFYING_GLASS_MINUS, "Zoom out", NONE, Key::Minus),
    (Action::ZoomToFit, icon::CORNERS_OUT, "Zoom to fit", NONE, Key::F),
    (Action::SwitchTheme, icon::CIRCLE_HALF, "Switch theme", COMMAND, Key::T),
    (Action::Cancel, icon::STOP_CIRCLE, "Cancel job", Modifiers::SHIFT, Key::F5),
    (Action::Check, icon::SHIELD_CHECK, "Check", NONE, Key::F5),
    (Action::Synthesize, icon::SLIDERS_HORIZONTAL, "Synthesize", NONE, Key::F6),
    (Action::Prove, icon::SEAL_CHECK, "Prove for any size", NONE, Key::F7),
    (Action::Step, icon::FOOTPRINTS, "Step", NONE, Key::F10),
    (Action::Back, icon::SKIP_BACK, "Back", NONE, Key::Comma),
    (Action::Forward, icon::SKIP_FORWARD, "Forward", NONE, Key::Period),
    (Action::Play, icon::PLAY, "Play", NONE, Key::F8),
    (Action::Restart, icon::ARROW_COUNTER_CLOCKWISE, "Restart", COMMAND, Key::R),
    (Action::Help, icon::BOOK_OPEN, "Formula operators", NONE, Key::F1),
];

const WITHOUT_KEYS: &[(Action, &str, &str)] = &[
    (Action::ExportReport, icon::FILE_HTML, "Export a report…"),
    (Action::ExportPrism(PrismFile::Model), icon::EXPORT, "Export the model for PRISM…"),
    (Action::ExportPrism(PrismFile::Properties), icon::EXPORT, "Export the properties for PRISM…"),
    (Action::Tour, icon::SIGNPOST, "Take the tour"),
    (Action::AddTemplate, icon::ROBOT, "Add a template"),
    (Action::AddSharedVariable, icon::CUBE, "Add a variable to the environment"),
    (Action::ToggleFinal, icon::RADIO_BUTTON, "Final or not"),
    (Action::Straighten, icon::LINE_SEGMENT, "Reset bends and labels"),
    (Action::Align(Alignment::Row), icon::ALIGN_CENTER_VERTICAL, "Align in a row"),
    (Action::Align(Alignment::Top), icon::ALIGN_TOP, "Align with the topmost"),
    (Action::Align(Alignment::Bottom), icon::ALIGN_BOTTOM, "Align with the lowest"),
    (Action::Align(Alignment::Column), icon::ALIGN_CENTER_HORIZONTAL, "Align in a column"),
    (Action::Align(Alignment::Left), icon::ALIGN_LEFT, "Align with the leftmost"),
    (Action::Align(Alignment::Right), icon::ALIGN_RIGHT, "Align with the rightmost"),
    (Action::Align(Alignment::SpreadAcross), icon::ARROWS_HORIZONTAL, "Distribute horizontally"),
    (Action::Align(Alignment::SpreadDown), icon::ARROWS_VERTICAL, "Distribute vertically"),
    (Action::Paint(None), icon::PALETTE, "No colour"),
    (Action::Paint(Some(Colour::Red)), icon::PALETTE, "Colour red"),
    (Action::Paint(Some(Colour::Yellow)), icon::PALETTE, "Colour yellow"),
    (Action::Paint(Some(Colour::Green)), icon::PALETTE, "Colour green"),
    (Action::Paint(Some(Colour::Teal)), icon::PALETTE, "Colour teal"),
    (Action::Paint(Some(Colour::Blue)), icon::PALETTE, "Colour blue"),
    (Action::Paint(Some(Colour::Pink)), icon::PALETTE, "Colour pink"),
];

impl Action {
    /// Each command once.
    pub fn all() -> Vec<Self> {
        let mut all: Vec<Self> = faces().map(|(action, ..)| action).collect();
        all.dedup();
        all
    }

    /// Takes the shortcuts out of the input before a text field can act on them. During a drag, which has
    /// hold of elements by their positions, they only zoom.
    pub fn pressed(window: &Context) -> Vec<Self> {
        let (is_typing, is_dragging) = (window.text_edit_focused(), window.dragged_id().is_some());
        let usable = with_keys().filter(|(action, .., modifiers, key)| {
            let is_character = modifiers.is_none() && key.symbol_or_name().chars().count() == 1;
            !(is_typing && (is_character || action.key_belongs_to_text()))
        });
        let pressed =
            usable.filter(|(.., modifiers, key)| window.input_mut(|input| input.consume_key(*modifiers, *key)));
        pressed
            .map(|(action, ..)| *action)
            .filter(|action| !is_dragging || matches!(action, Self::ZoomIn | Self::ZoomOut))
            .collect()
    }

    /// Why the command cannot be used now.
    pub fn obstacle(self, session: Option<&Session>) -> Option<&'static str> {
        if matches!(
            self,
            Self::New | Self::Open | Self::Quit | Self::SwitchTheme | Self::Larger | Self::Smaller | Self::NormalSize
        ) || matches!(self, Self::Help | Self::Tour | Self::Floor(FloorAction::New | FloorAction::Import))
        {
            return None;
        }
        let Some(session) = session else { return Some("No project is open.") };
        let (analysis, player) = (&session.analysis, session.current_player());
        Some(match self {
            Self::Undo if !session.can_go(Way::Back) => "There is nothing to undo.",
            Self::Redo if !session.can_go(Way::Forward) => "There is nothing to redo.",
            Self::Arrange if session.is_laying_out() => "A layout is being worked out.",
            Self::Check
            | Self::Synthesize
            | Self::Prove
            | Self::Restart
            | Self::Step
            | Self::Play
            | Self::ExportPrism(_)
                if analysis.refuses(session.revision()) =>
            {
                HAS_ERRORS
            }
            Self::Prove => return proof::obstacle(session),
            Self::ExportReport if session.reportable().is_none() => {
                "Check first: a report needs a current verdict for each property."
            }
            Self::Cancel if session.progress().is_none() => "No job is running.",
            Self::Check | Self::Synthesize if analysis.is_running() => "A job is running. Wait for it or cancel it.",
            Self::Synthesize if session.ticked_actions().is_empty() => NOTHING_TICKED,
            Self::Step | Self::Back | Self::Forward | Self::Play if player.is_none() => {
                "There is no run of the current model. Restart."
            }
            Self::Back if player?.simulator.position() == 0 => "This is the start of the run.",
            Self::Forward if player?.next_step().is_none() => "This is the end of the run. Step makes it longer.",
            _ if on_floor::takes_over(self, session) => return on_floor::obstacle(self, session),
            _ => return self.drawing_obstacle(session),
        })
    }

    /// Takes the user who tries a disabled command to where its obstacle can be removed.
    pub fn lead_to_obstacle(self, session: &Session, requests: &mut Vec<Request>) {
        match self.obstacle(Some(session)) {
            Some(HAS_ERRORS) => problems::go_to_first(session, requests),
            Some(NOTHING_TICKED) => requests.push(Request::ShowResults(ResultsTab::Settings)),
            _ => {}
        }
    }

    fn drawing_obstacle(self, session: &Session) -> Option<&'static str> {
        let count = |is_kind: fn(&&Element) -> bool| session.selection.iter().filter(is_kind).take(3).count();
        let states = || count(|element| matches!(element, Element::State(..)));
        let needs = |is_met: bool, reason| (!is_met).then_some(reason);
        let obstacle = match self {
            Self::Copy => return needs(!session.selection.is_empty(), "Nothing is selected."),
            Self::Delete | Self::Cut | Self::Duplicate => needs(!session.selection.is_empty(), "Nothing is selected."),
            Self::Rename => needs(session.selection.len() == 1, "Select one element."),
            Self::AddLoop => needs(states() == 1, "Select one state."),
            Self::ToggleInitial | Self::ToggleFinal => needs(states() > 0, "Select a state."),
            Self::Align(Alignment::SpreadAcross | Alignment::SpreadDown) => {
                needs(states() > 2, "Select three or more states.")
            }
            Self::Align(_) => needs(states() > 1, "Select two or more states."),
            Self::Straighten => {
                needs(count(|element| matches!(element, Element::Transition(..))) > 0, "Select an arrow.")
            }
            Self::Paint(_) => {
                let drawn = count(|element| {
                    matches!(element, Element::State(..) | Element::Transition(..) | Element::Note(..))
                });
                needs(drawn > 0, "Select a state, an arrow or a note.")
            }
            Self::AddState | Self::AddNote | Self::Arrange => {
                needs(session.tab != Tab::System, "Go to a tab that shows a machine.")
            }
            Self::Paste | Self::AddTemplate | Self::AddSharedVariable => None,
            _ => return None,
        };
        needs(session.is_editable(), "The drawing of an ISPL file follows its text.").or(obstacle)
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
            .on_hover_text(name.to_owned() + &around(" (", &self.shortcut_text(ui), ")"))
            .on_disabled_hover_text(format!("{name}: {}", obstacle.unwrap_or_default()));
        if let Some(reason) = obstacle {
            ui.ctx().accesskit_node_builder(response.id, |node| node.set_description(reason));
        }
        tour::spotlight(ui, self, response.rect);
        // A disabled button senses no click, but trying it brings an explanation.
        let is_tried =
            obstacle.is_some() && response.contains_pointer() && ui.input(|input| input.pointer.primary_clicked());
        requests.extend((response.clicked() || is_tried).then_some(Request::Do(self)));
    }

    /// The icon and the name.
    pub fn face(self, session: Option<&Session>) -> (&'static str, &'static str) {
        let is_playing = session.and_then(Session::current_player).is_some_and(|player| player.is_playing);
        let (_, icon, name) = faces().find(|(action, ..)| *action == self).expect("every action is in a table");
        if self == Self::Play && is_playing { (icon::PAUSE, "Pause") } else { (icon, name) }
    }

    pub fn shortcut_text(self, ui: &Ui) -> String {
        let entry = with_keys().find(|(action, ..)| *action == self);
        entry
            .map(|(.., modifiers, key)| ui.ctx().format_shortcut(&KeyboardShortcut::new(*modifiers, *key)))
            .unwrap_or_default()
    }

    fn key_belongs_to_text(self) -> bool {
        matches!(
            self,
            Self::Delete
                | Self::SelectAll
                | Self::Cut
                | Self::Copy
                | Self::Paste
                | Self::ZoomIn
                | Self::ZoomOut
                | Self::ZoomToFit
                | Self::Back
                | Self::Forward
        )
    }
}

fn faces() -> impl Iterator<Item = (Action, &'static str, &'static str)> {
    let without_keys = WITHOUT_KEYS.iter().chain(on_floor::WITHOUT_KEYS).copied();
    with_keys().map(|(action, icon, name, ..)| (*action, *icon, *name)).chain(without_keys)
}

fn with_keys() -> impl Iterator<Item = &'static (Action, &'static str, &'static str, Modifiers, Key)> {
    TABLE.iter().chain(on_floor::WITH_KEYS)
}
