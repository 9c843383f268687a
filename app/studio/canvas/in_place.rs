//! A text field on the canvas, over the state, label or note that it edits.

use cellwright_engine::project::{Element, Note, Project, State, Transition};
use egui::text::{CCursor, CCursorRange};
use egui::{Align, FontId, Id, Key, KeyboardShortcut, Modifiers, Rect, TextEdit, Ui, UiBuilder, vec2};

use super::label::{self, around};
use crate::studio::document::{Command, Part};
use crate::studio::request::Request;
use crate::studio::session::Session;
use crate::studio::theme::Palette;
use crate::studio::widgets::named;

const WIDTHS: (f32, f32) = (110.0, 460.0);

pub struct InPlace {
    pub element: Element,
    before: Part,
    text: String,
    /// How many characters to select when the field appears.
    selects: Option<usize>,
}

impl InPlace {
    pub fn new(project: &Project, element: Element) -> Option<Self> {
        let before = Part::at(project, element)?;
        let (text, selected) = match &before {
            Part::State(state) => (state.name.clone(), &state.name),
            Part::Note(note) => (note.text.clone(), &note.text),
            Part::Transition(transition) => {
                (line_of(transition).unwrap_or_else(|| transition.action.clone()), &transition.action)
            }
            _ => return None,
        };
        Some(Self { element, selects: Some(selected.chars().count()), before, text })
    }

    /// What is typed reaches the project at once, as one gesture. Returns whether the field stays.
    pub fn show(&mut self, ui: &mut Ui, session: &Session, over: Rect, requests: &mut Vec<Request>) -> bool {
        let id = Id::new("text on the canvas");
        // A dialog keeps the keyboard for a frame after it has closed.
        if self.selects.is_some() && ui.memory(|memory| memory.top_modal_layer().is_some()) {
            ui.ctx().request_repaint();
            return true;
        }
        if let Some(count) = self.selects.take() {
            let mut state = egui::text_edit::TextEditState::default();
            state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(count))));
            state.store(ui.ctx(), id);
            ui.memory_mut(|memory| memory.request_focus(id));
        } else if self.is_overtaken(session, id) {
            return false;
        }
        if ui.input(|input| input.key_pressed(Key::Escape)) {
            requests.push(Request::AbandonGesture);
            return false;
        }
        if !matches!(self.before, Part::State(_)) {
            ui.painter().rect_filled(over.expand(4.0), 0, Palette::of(ui).card());
        }
        let response = self.field(ui, id, over);
        if response.changed() {
            requests.push(Request::Edit(self.command(), Some(id)));
        }
        if self.is_name_taken(session) {
            response.show_tooltip_text(egui::RichText::new("Another state has this name.").color(Palette::of(ui).bad));
        }
        if ui.input(|input| input.key_pressed(Key::Enter) && !input.modifiers.shift) {
            response.surrender_focus();
        }
        response.has_focus()
    }

    fn field(&mut self, ui: &mut Ui, id: Id, over: Rect) -> egui::Response {
        let widest = self.text.lines().map(label::width).fold(0.0, f32::max);
        let width = (widest * 1.1 + 30.0).clamp(WIDTHS.0, WIDTHS.1);
        let (rect, align, new_line) = match self.before {
            Part::Note(_) => (
                Rect::from_min_size(over.min, vec2(width.max(250.0), 24.0)),
                Align::Min,
                Some(KeyboardShortcut::new(Modifiers::SHIFT, Key::Enter)),
            ),
            _ => (Rect::from_center_size(over.center(), vec2(width, 24.0)), Align::Center, None),
        };
        let room = ui.clip_rect().shrink2(rect.size() / 2.0);
        let rect = Rect::from_center_size(rect.center().min(room.max).max(room.min), rect.size());
        let field = TextEdit::multiline(&mut self.text)
            .id(id)
            .desired_rows(1)
            .return_key(new_line)
            .font(FontId::monospace(13.0));
        let field = field.horizontal_align(align).desired_width(rect.width()).margin(vec2(5.0, 4.0));
        named(ui.new_child(UiBuilder::new().max_rect(rect)).add(field), "Text on the canvas")
    }

    fn command(&self) -> Command {
        let part = match self.before.clone() {
            Part::State(state) => Part::State(State { name: self.text.trim().to_owned(), ..state }),
            Part::Note(note) => Part::Note(Note { text: self.text.clone(), ..note }),
            Part::Transition(old) if line_of(&old).is_some() => Part::Transition(with_line(old, &self.text)),
            Part::Transition(old) => Part::Transition(Transition { action: self.text.trim().to_owned(), ..old }),
            other => other,
        };
        Command::Set(self.element, part)
    }

    /// Undo, say, has changed the element under the field.
    fn is_overtaken(&self, session: &Session, id: Id) -> bool {
        let now = Part::at(session.project(), self.element);
        session.document.gesture() != Some(id) && now.as_ref() != Some(&self.before)
    }

    fn is_name_taken(&self, session: &Session) -> bool {
        let Element::State(id, index) = self.element else { return false };
        let mut states =
            session.project().machine(id).into_iter().flat_map(|machine| machine.states.iter().enumerate());
        states.any(|(other, state)| other != index && state.name == self.text.trim())
    }
}

/// The transition as `action(parameters) [guard] / effects`, if that reads back the same.
fn line_of(transition: &Transition) -> Option<String> {
    let effects = if let [only] = &transition.outcomes[..] { &only.effects } else { "" };
    let line = [
        transition.action.clone(),
        around("(", &transition.parameters, ")"),
        around(" [", &transition.guard, "]"),
        around(" / ", effects, ""),
    ]
    .concat();
    (with_line(transition.clone(), &line) == *transition).then_some(line)
}

/// Text that has no place, such as effects for several outcomes, stays in the action and shows as an error.
pub fn with_line(mut transition: Transition, line: &str) -> Transition {
    let (action, rest) = line.split_at(line.find(['(', '[', '/']).unwrap_or(line.len()));
    let (parameters, rest) = bracketed(rest, '(', ')');
    let (guard, mut rest) = bracketed(rest, '[', ']');
    if let [only] = &mut transition.outcomes[..] {
        let (stray, effects) = rest.split_once('/').unwrap_or((rest, ""));
        (only.effects, rest) = (effects.trim().to_owned(), stray);
    }
    let action = action.trim().to_owned() + &around(" ", rest, "");
    Transition { action, parameters: parameters.to_owned(), guard: guard.to_owned(), ..transition }
}

/// What is in the brackets that the text begins with, and what follows. An open one runs to the end.
fn bracketed(text: &str, open: char, close: char) -> (&str, &str) {
    let Some(inside) = text.trim_start().strip_prefix(open) else { return ("", text) };
    let mut depth = 1;
    let end = inside.find(|character| {
        depth += i32::from(character == open) - i32::from(character == close);
        depth == 0
    });
    end.map_or((inside.trim(), ""), |end| (inside[..end].trim(), &inside[end + 1..]))
}
