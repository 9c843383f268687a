//! A text field on the canvas, over the state, label, note or part of the floor that it edits.

use cellwright_engine::assist::{self, Target};
use cellwright_engine::project::{Element, Note, Project, Transition};
use egui::text::{CCursor, CCursorRange};
use egui::{Align, FontId, Id, Key, KeyboardShortcut, Modifiers, Rect, TextEdit, Ui, UiBuilder, vec2};

use super::label::{self, around};
use crate::studio::document::{Command, Part};
use crate::studio::request::Request;
use crate::studio::session::Session;
use crate::studio::theme::Palette;
use crate::studio::widgets::{named, sentence};
use crate::studio::{elements, floor};

const WIDTHS: (f32, f32) = (110.0, 460.0);

pub struct InPlace {
    pub element: Element,
    /// Nothing for a part of the floor.
    before: Option<Part>,
    /// Each keystroke starts from this, so that a name on the way to the one that is meant leaves no trace.
    base: Project,
    /// Why the text cannot be the name.
    refusal: Option<String>,
    text: String,
    /// How many characters to select when the field appears.
    selects: Option<usize>,
}

impl InPlace {
    pub fn new(project: &Project, element: Element) -> Option<Self> {
        let before = Part::at(project, element);
        let (text, selected): (String, &str) = match (&before, element) {
            (_, Element::Floor(part)) if floor::parts::has_name(part) && floor::parts::fleet_of(part).is_none() => {
                floor::parts::name(project.floor.as_ref()?, part).map(|name| (name.to_owned(), name))?
            }
            (Some(Part::State(state)), _) => (state.name.clone(), &state.name),
            (Some(Part::Note(note)), _) => (note.text.clone(), &note.text),
            (Some(Part::Transition(transition)), _) => {
                (line_of(transition).unwrap_or_else(|| transition.action.clone()), &transition.action)
            }
            _ => return None,
        };
        Some(Self {
            element,
            selects: Some(selected.chars().count()),
            before,
            base: project.clone(),
            refusal: None,
            text,
        })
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
        if !matches!(self.before, Some(Part::State(_)) | None) {
            ui.painter().rect_filled(over.expand(4.0), 0, Palette::of(ui).card());
        }
        let response = self.field(ui, id, over);
        if response.changed() {
            let command = self.command();
            self.refusal = command.as_ref().err().map(|reason| sentence(reason) + ".");
            requests.push(command.map_or(Request::AbandonGesture, |command| Request::Edit(command, Some(id))));
        }
        if let Some(refusal) = &self.refusal {
            response.show_tooltip_text(egui::RichText::new(refusal).color(Palette::of(ui).bad));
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
            Some(Part::Note(_)) => (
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

    /// A new name also reaches the guards and formulas that use the old one.
    fn command(&self) -> Result<Command, String> {
        let renamed = |name: &str| assist::rename(&self.base, Target::Element(self.element), name);
        Ok(match (Part::at(&self.base, self.element), self.element) {
            (Some(Part::Note(note)), _) => {
                Command::Set(self.element, Part::Note(Note { text: self.text.clone(), ..note }))
            }
            (Some(Part::Transition(old)), Element::Transition(id, index)) => {
                let mut transitions =
                    self.base.machine(id).into_iter().flat_map(|machine| &machine.transitions).enumerate();
                let is_shared =
                    transitions.any(|(other, transition)| other != index && transition.action == old.action);
                let new = match line_of(&old) {
                    Some(_) => with_line(old, &self.text),
                    None => Transition { action: self.text.trim().to_owned(), ..old },
                };
                let mut project = if is_shared { None } else { renamed(&new.action).ok() };
                match project.as_mut().and_then(|project| project.machine_mut(id)) {
                    Some(machine) => machine.transitions[index] = new,
                    None => return Ok(Command::Set(self.element, Part::Transition(new))),
                }
                Command::Become(Box::new(project.unwrap_or_default()))
            }
            (_, Element::Floor(part)) => floor::inspector::renamed(&self.base, part, self.text.trim())?,
            _ => Command::Become(Box::new(renamed(self.text.trim())?)),
        })
    }

    /// Undo, say, has changed the element under the field.
    fn is_overtaken(&self, session: &Session, id: Id) -> bool {
        let look = |project| (Part::at(project, self.element), elements::name(project, self.element));
        session.document.gesture() != Some(id) && look(session.project()) != look(&self.base)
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
