//! A text field for names and expressions, with colours, underlined mistakes and completion.

use cellwright_engine::assist::{self, Completion};
use cellwright_engine::diagnostic::Span;
use cellwright_engine::syntax::Dialect;
use egui::text::{CCursor, CCursorRange, LayoutJob};
use egui::{
    Color32, EventFilter, Id, Key, KeyboardShortcut, Modifiers, Popup, Rect, Response, RichText, Stroke, TextBuffer,
    TextEdit, TextFormat, TextStyle, Ui,
};

use crate::studio::theme::Palette;
use crate::studio::widgets;

const VISIBLE_CANDIDATES: usize = 7;
const LIST_WIDTH: f32 = 240.0;

/// Given the text and the cursor's byte offset.
pub type Completer<'a> = &'a dyn Fn(&str, usize) -> Completion;

#[derive(Default)]
pub struct Editor<'a> {
    pub hint: &'a str,
    pub is_prose: bool,
    pub faults: Vec<(Span, Color32)>,
    pub completer: Option<Completer<'a>>,
    /// A new name is as likely here as a known one, so Enter completes only after an arrow key.
    pub takes_new_names: bool,
    /// Takes the cursor, and selects these bytes.
    pub selection: Option<Span>,
}

/// The list of candidates, while it is open.
#[derive(Clone)]
struct List {
    completion: Completion,
    /// What the completion is for.
    text: String,
    cursor: usize,
    chosen: usize,
    has_moved: bool,
    rect: Rect,
}

impl Editor<'_> {
    pub fn show(self, ui: &mut Ui, id: Id, text: &mut String) -> Response {
        let memory = id.with("candidates");
        let mut list = ui.data(|data| data.get_temp::<List>(memory)).filter(|list| list.text == *text);
        let has_cursor = ui.memory(|memory| memory.has_focus(id));
        let is_asked = has_cursor && ui.input_mut(|input| input.consume_key(Modifiers::CTRL, Key::Space));
        let mut is_accepted = has_cursor && self.steer(ui, &mut list);
        let (mut response, cursor) = self.field(ui, id, text, list.is_some());
        if let (Some(completer), Some(cursor), true) = (self.completer, cursor, is_asked || response.changed()) {
            list = List::open(completer(text, cursor), text, cursor, is_asked, self.takes_new_names);
            is_accepted = false;
        }
        // A click on a candidate takes the cursor out of the field first.
        let pointer = ui.input(|input| input.pointer.interact_pos());
        let is_pointed_at = |list: &List| has_cursor && pointer.is_some_and(|pointer| list.rect.contains(pointer));
        list = list.filter(|list| if response.has_focus() { cursor == Some(list.cursor) } else { is_pointed_at(list) });
        is_accepted |= list.as_mut().is_some_and(|list| list.show(&response));
        if let Some(List { completion: Completion { span, candidates }, chosen, .. }) = list.take_if(|_| is_accepted) {
            let (word, start) = (&candidates[chosen].text, span.start);
            text.replace_range(span, word);
            select(&response, text, start + word.len()..start + word.len());
            response.mark_changed();
        } else if let Some(selection) = self.selection {
            select(&response, text, selection);
            response.scroll_to_me(None);
        } else if response.has_focus() && ui.input(|input| input.key_pressed(Key::Enter) && !input.modifiers.shift) {
            response.surrender_focus();
            list = None;
        }
        ui.data_mut(|data| match list {
            Some(list) => drop(data.insert_temp(memory, list)),
            None => data.remove::<List>(memory),
        });
        response
    }

    /// Takes the keys that belong to an open list, and tells whether they accept a candidate.
    fn steer(&self, ui: &Ui, open: &mut Option<List>) -> bool {
        let Some(list) = open else { return false };
        let pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let count = list.completion.candidates.len();
        for (key, step) in [(Key::ArrowDown, 1), (Key::ArrowUp, count - 1)] {
            if pressed(key) {
                (list.chosen, list.has_moved) = ((list.chosen + step) % count, true);
            }
        }
        let is_accepted = pressed(Key::Tab) || (list.has_moved || !self.takes_new_names) && pressed(Key::Enter);
        if pressed(Key::Escape) {
            *open = None;
        }
        is_accepted
    }

    /// With the cursor's byte offset.
    fn field(&self, ui: &mut Ui, id: Id, text: &mut String, has_list: bool) -> (Response, Option<usize>) {
        let mut layouter = |ui: &Ui, text: &dyn TextBuffer, width: f32| {
            let mut job = self.layout(ui, text.as_str());
            job.wrap.max_width = width;
            ui.painter().layout_job(job)
        };
        // Several lines, so that a long expression wraps; Enter still ends the edit.
        let output = TextEdit::multiline(text)
            .id(id)
            .desired_rows(1)
            .return_key(KeyboardShortcut::new(Modifiers::SHIFT, Key::Enter))
            .event_filter(EventFilter {
                tab: has_list,
                escape: has_list,
                horizontal_arrows: true,
                vertical_arrows: true,
            })
            .font(self.style())
            .margin(egui::vec2(5.0, 4.0))
            .hint_text(RichText::new(self.hint).small().italics())
            .desired_width(f32::INFINITY)
            .layouter(&mut layouter)
            .show(ui);
        let offset =
            |range: CCursorRange| text.char_indices().nth(range.primary.index.0).map_or(text.len(), |(at, _)| at);
        (output.response.response, output.cursor_range.map(offset))
    }

    fn style(&self) -> TextStyle {
        if self.is_prose { TextStyle::Body } else { TextStyle::Monospace }
    }

    fn layout(&self, ui: &Ui, text: &str) -> LayoutJob {
        let (palette, font) = (Palette::of(ui), self.style().resolve(ui.style()));
        let words = if self.is_prose { Vec::new() } else { assist::highlight(text, Dialect::Project) };
        // What is missing at the end is marked on the word before.
        let widen = |span: &Span| match words.iter().rfind(|(word, _)| word.start < span.start) {
            Some((word, _)) if span.is_empty() => word.clone(),
            _ => span.clone(),
        };
        let faults = self.faults.iter().map(|(span, color)| (widen(span), *color));
        let faults: Vec<_> = faults.filter(|(span, _)| text.get(span.clone()).is_some()).collect();
        let spans = words.iter().map(|(span, _)| span).chain(faults.iter().map(|(span, _)| span));
        let mut cuts: Vec<usize> = spans.flat_map(|span| [span.start, span.end]).chain([0, text.len()]).collect();
        cuts.sort_unstable();
        cuts.dedup();
        let mut job = LayoutJob::default();
        job.append("", 0.0, TextFormat::simple(font.clone(), palette.text));
        for part in cuts.windows(2) {
            let word = words.get(words.partition_point(|(span, _)| span.end <= part[0]));
            let mut format =
                TextFormat::simple(font.clone(), word.map_or(palette.text, |(_, kind)| palette.highlight(*kind)));
            if let Some((_, color)) = faults.iter().find(|(span, _)| span.contains(&part[0])) {
                (format.color, format.underline) = (*color, Stroke::new(1.5, *color));
            }
            job.append(&text[part[0]..part[1]], 0.0, format);
        }
        job
    }
}

impl List {
    /// Unasked, it opens only within an unfinished word or after a dot.
    fn open(
        mut completion: Completion,
        text: &str,
        cursor: usize,
        is_asked: bool,
        takes_new_names: bool,
    ) -> Option<Self> {
        let word = &text[completion.span.clone()];
        if takes_new_names {
            completion.candidates.retain(|candidate| candidate.text != word);
        }
        let is_finished = completion.candidates.iter().any(|candidate| candidate.text == word);
        let is_due = !is_finished && (!word.is_empty() || text[..cursor].ends_with('.'));
        let is_open = (is_asked || is_due) && !completion.candidates.is_empty();
        is_open.then(|| Self {
            completion,
            text: text.to_owned(),
            cursor,
            chosen: 0,
            has_moved: false,
            rect: Rect::NOTHING,
        })
    }

    /// Whether a candidate was clicked.
    fn show(&mut self, field: &Response) -> bool {
        let (first, mut clicked) = ((self.chosen + 1).saturating_sub(VISIBLE_CANDIDATES), None);
        let candidates = &self.completion.candidates;
        let popup = Popup::from_response(field).id(field.id.with("popup")).gap(2.0).show(|ui| {
            ui.set_width(LIST_WIDTH);
            ui.spacing_mut().item_spacing.y = 0.0;
            for (index, candidate) in candidates.iter().enumerate().skip(first).take(VISIBLE_CANDIDATES) {
                let row = widgets::row(ui, &format!("Complete to {}", candidate.text), index == self.chosen, |ui| {
                    widgets::line(ui, RichText::new(&candidate.text).monospace());
                    widgets::right_aligned(ui, |ui| {
                        drop(widgets::line(ui, RichText::new(candidate.detail).small().weak()))
                    });
                });
                clicked = clicked.or(row.clicked().then_some(index));
            }
            if candidates.len() > first + VISIBLE_CANDIDATES {
                ui.label(
                    RichText::new(format!(" and {} more", candidates.len() - first - VISIBLE_CANDIDATES))
                        .small()
                        .weak(),
                );
            }
        });
        self.rect = popup.map_or(Rect::NOTHING, |popup| popup.response.rect);
        self.chosen = clicked.unwrap_or(self.chosen);
        clicked.is_some()
    }
}

fn select(field: &Response, text: &str, bytes: Span) {
    let cursor = |offset| CCursor::new(text[..text.floor_char_boundary(offset)].chars().count());
    let mut state = TextEdit::load_state(&field.ctx, field.id).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::two(cursor(bytes.start), cursor(bytes.end))));
    state.store(&field.ctx, field.id);
    field.request_focus();
    field.ctx.request_repaint();
}
