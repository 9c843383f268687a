//! The text of an ISPL file, with highlighting, line numbers and its mistakes.

use std::any::TypeId;
use std::ops::Range;
use std::sync::Arc;

use cellwright_engine::assist;
use cellwright_engine::diagnostic::{Diagnostic, Place, Severity};
use cellwright_engine::syntax::Dialect;
use egui::text::{CCursor, CCursorRange, CharIndex, LayoutJob};
use egui::text_edit::TextEditOutput;
use egui::{Align2, Frame, Id, Margin, Panel, RichText, Stroke, TextBuffer, TextEdit, TextFormat, TextStyle, Ui};
use egui_phosphor::regular as icon;

use super::problems;
use crate::studio::request::Request;
use crate::studio::session::{Replacement, Session, Text};
use crate::studio::theme::Palette;
use crate::studio::widgets::{self, named, sentence};

/// The whole text is laid out at once, which takes some hundred bytes for each character.
const MOST_KILOBYTES: usize = 500;
const MISTAKES_IN_SIGHT: usize = 2;

/// What the editor remembers between frames.
#[derive(Clone, Default)]
struct Memory {
    shows_inspector: bool,
    /// Where to put the cursor, as an offset in the text.
    jump: Option<usize>,
    followed_travel: Option<(u64, usize)>,
    /// With whether it is for the dark theme, and the mistakes that it marks.
    layout: Option<Arc<(LayoutJob, bool, Vec<Diagnostic>)>>,
}

/// Notes each change that the text field makes, so that only those bytes of the file change.
struct Recorder {
    text: String,
    replacements: Vec<Replacement>,
}

/// Whether it took the panel. It does for an ISPL file, unless the user has turned to the inspector.
pub fn show(ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) -> bool {
    let Some(text) = &session.storage.ispl else { return false };
    let id = editor_id(session);
    let mut memory: Memory = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_default();
    ui.horizontal(|ui| heading(ui, &mut memory));
    let takes_panel = !memory.shows_inspector;
    if takes_panel && text.as_str().len() > MOST_KILOBYTES * 1000 {
        ui.weak(format!("A text of more than {MOST_KILOBYTES} kB cannot be edited here."));
        mistakes(ui, session, &mut memory);
    } else if takes_panel {
        let frame = Frame::new().inner_margin(Margin { top: 4, ..Margin::ZERO });
        Panel::bottom("mistakes").frame(frame).show(ui, |ui| mistakes(ui, session, &mut memory));
        if std::mem::replace(&mut memory.followed_travel, text.travelled_to) != text.travelled_to {
            memory.jump = text.travelled_to.map(|(_, offset)| offset);
        }
        Frame::new().fill(Palette::of(ui).canvas).corner_radius(4).show(ui, |ui| {
            let area = egui::ScrollArea::both().id_salt(id).auto_shrink(false).min_scrolled_height(0.0);
            area.show(ui, |ui| field(ui, id, session, text, &mut memory, requests));
        });
    }
    ui.data_mut(|data| data.insert_temp(id, memory));
    takes_panel
}

/// Puts the cursor at an offset in the text.
pub fn jump_to(session: &Session, offset: usize) {
    session.window.data_mut(|data| {
        let memory = data.get_temp_mut_or_default::<Memory>(editor_id(session));
        (memory.jump, memory.shows_inspector) = (Some(offset), false);
    });
}

fn editor_id(session: &Session) -> Id {
    Id::new(("ISPL text", &session.storage.path))
}

/// Highlighted text in the session's language, in which the mistakes are underlined.
pub fn coloured<'a>(
    ui: &Ui,
    session: &Session,
    text: &str,
    mistakes: impl Iterator<Item = &'a Diagnostic>,
) -> LayoutJob {
    let (palette, font) = (Palette::of(ui), TextStyle::Monospace.resolve(ui.style()));
    let faults = mistakes.filter_map(|mistake| match &mistake.place {
        Place::File(span) | Place::Setting(_, span) => Some((span, problems::appearance(palette, mistake.severity).0)),
        _ => None,
    });
    let faults: Vec<_> = faults.collect();
    let (mut job, mut end) = (LayoutJob { keep_trailing_whitespace: true, ..LayoutJob::default() }, 0);
    let mut format = TextFormat::simple(font, palette.text);
    for (span, kind) in assist::highlight(text, if session.is_editable() { Dialect::Project } else { Dialect::Ispl }) {
        format.underline = Stroke::NONE;
        job.append(&text[end..span.start], 0.0, format.clone());
        let fault =
            faults.iter().find(|(fault, _)| fault.start < span.end && span.start < fault.end.max(fault.start + 1));
        format.underline = fault.map_or(Stroke::NONE, |(_, color)| Stroke::new(1.5, *color));
        format.color = palette.highlight(kind);
        end = span.end;
        job.append(&text[span], 0.0, format.clone());
    }
    job.append(&text[end..], 0.0, TextFormat { underline: Stroke::NONE, ..format });
    job
}

fn heading(ui: &mut Ui, memory: &mut Memory) {
    ui.spacing_mut().item_spacing.x = 0.0;
    for (shows_inspector, name) in [(false, "Text"), (true, "Inspector")] {
        if widgets::tab(ui, memory.shows_inspector == shows_inspector, name, name).clicked() {
            memory.shows_inspector = shows_inspector;
        }
    }
}

fn mistakes(ui: &mut Ui, session: &Session, memory: &mut Memory) {
    let palette = Palette::of(ui);
    ui.spacing_mut().item_spacing.y = 2.0;
    let errors = session.analysis.diagnostics.iter().filter(|problem| problem.severity == Severity::Error);
    for error in errors.clone().take(MISTAKES_IN_SIGHT) {
        let text = format!("{}: {error}", sentence(&problems::place(session, error)));
        let button = egui::Button::new(RichText::new(format!("{} {text}", icon::X_CIRCLE)).small().color(palette.bad));
        if let (true, Place::File(span)) = (named(ui.add(button.frame(false).wrap()), &text).clicked(), &error.place) {
            memory.jump = Some(span.start);
        }
    }
    let note = match errors.count() {
        0 => "The diagrams follow the text.",
        _ => "The diagrams are drawn again once the text has no errors.",
    };
    widgets::line(ui, RichText::new(note).small().weak());
}

fn field(ui: &mut Ui, id: Id, session: &Session, text: &Text, memory: &mut Memory, requests: &mut Vec<Request>) {
    let jump = memory
        .jump
        .take()
        .map(|offset| CCursor::new(text.as_str()[..text.as_str().floor_char_boundary(offset)].chars().count()));
    if let Some(cursor) = jump {
        let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
        state.cursor.set_char_range(Some(CCursorRange::one(cursor)));
        state.store(ui.ctx(), id);
    }
    let mut layouter = |ui: &Ui, shown: &dyn TextBuffer, _: f32| {
        let is_known = session.analysis.knows(session.revision()) && shown.as_str() == text.as_str();
        let (mistakes, is_dark) =
            (if is_known { &session.analysis.diagnostics[..] } else { &[] }, ui.visuals().dark_mode);
        memory.layout.take_if(|known| known.0.text != shown.as_str() || known.1 != is_dark || known.2 != mistakes);
        let layout = memory.layout.get_or_insert_with(|| {
            Arc::new((coloured(ui, session, shown.as_str(), mistakes.iter()), is_dark, mistakes.to_vec()))
        });
        ui.painter().layout_job(layout.0.clone())
    };
    let mut recorder = Recorder { text: text.as_str().to_owned(), replacements: Vec::new() };
    let digits = (text.as_str().matches('\n').count() + 1).ilog10() as i8 + 1;
    let margin = Margin { left: 14 + 7 * digits.max(2), ..Margin::same(4) };
    let editor = TextEdit::multiline(&mut recorder).id(id).code_editor().frame(Frame::new().inner_margin(margin));
    let output = editor.min_size(ui.available_size()).desired_width(f32::INFINITY).layouter(&mut layouter).show(ui);
    number_lines(ui, &output);
    if let Some(cursor) = jump {
        let place = output.galley.pos_from_cursor(cursor).translate(output.galley_pos.to_vec2());
        ui.scroll_to_rect(place.expand(40.0), None);
        output.response.request_focus();
    }
    named(output.response.response, "ISPL text");
    requests.extend((!recorder.replacements.is_empty()).then_some(Request::EditText(recorder.replacements)));
}

/// Lines do not wrap, so each row is one.
fn number_lines(ui: &Ui, output: &TextEditOutput) {
    let (rows, sight) = (&output.galley.rows, ui.clip_rect().translate(-output.galley_pos.to_vec2()));
    let first = rows.partition_point(|row| row.rect().bottom() < sight.top());
    for (index, row) in rows.iter().enumerate().skip(first).take_while(|(_, row)| row.rect().top() < sight.bottom()) {
        let corner = output.galley_pos + egui::vec2(-8.0, row.rect().top());
        let font = TextStyle::Monospace.resolve(ui.style());
        ui.painter().text(corner, Align2::RIGHT_TOP, index + 1, font, Palette::of(ui).ink);
    }
}

impl Recorder {
    fn replace(&mut self, characters: Range<CharIndex>, new: String) {
        let bytes =
            self.byte_index_from_char_index(characters.start).0..self.byte_index_from_char_index(characters.end).0;
        if !bytes.is_empty() || !new.is_empty() {
            self.text.replace_range(bytes.clone(), &new);
            self.replacements.push((bytes, new));
        }
    }
}

impl TextBuffer for Recorder {
    fn is_mutable(&self) -> bool {
        true
    }

    fn as_str(&self) -> &str {
        &self.text
    }

    fn insert_text(&mut self, text: &str, at: CharIndex) -> usize {
        let text = text.replace("\r\n", "\n");
        let length = text.chars().count();
        self.replace(at..at, text);
        length
    }

    fn delete_char_range(&mut self, characters: Range<CharIndex>) {
        self.replace(characters, String::new());
    }

    fn type_id(&self) -> TypeId {
        TypeId::of::<Self>()
    }
}
