//! The inspector's fields. They edit a copy of an element, and show the compiler's remarks on it.

use std::ops::Range;

use cellwright_engine::diagnostic::{Diagnostic, Place};
use cellwright_engine::project::{Element, Field, Machine};
use egui::text::{CCursor, CCursorRange, LayoutJob};
use egui::{ComboBox, Id, Response, RichText, Stroke, TextBuffer, TextEdit, TextFormat, TextStyle, Ui};

use crate::studio::document::Gesture;
use crate::studio::panels::problems;
use crate::studio::session::Session;
use crate::studio::theme::Palette;
use crate::studio::widgets::{self, named, sentence};

const LABEL_WIDTH: f32 = 72.0;

pub struct Form<'a> {
    pub ui: &'a mut Ui,
    pub session: &'a Session,
    /// Whose fields come next; nothing for the project's own.
    pub element: Option<Element>,
    /// The field that was typed in or dragged in this frame.
    pub gesture: Option<Gesture>,
    wants_focus: bool,
}

impl<'a> Form<'a> {
    pub fn new(ui: &'a mut Ui, session: &'a Session, element: Option<Element>) -> Self {
        Self { ui, session, element, gesture: None, wants_focus: session.wants_focus }
    }

    /// A name or an expression. An ISPL drawing shows only the fields that it fills.
    pub fn code(&mut self, label: &str, field: Field, text: &mut String, hint: &str) -> Option<Response> {
        let problems = self.problems(field);
        let is_exact = self.session.analysis.knows(self.session.document.revision());
        let span = problems.first().filter(|_| is_exact).and_then(|problem| match &problem.place {
            Place::Field(.., span) => Some(span.clone()),
            _ => None,
        });
        let response = self.text(label, text, hint, TextStyle::Monospace, span);
        self.remarks(&problems);
        response
    }

    pub fn prose(&mut self, label: &str, text: &mut String, hint: &str) {
        self.text(label, text, hint, TextStyle::Body, None);
    }

    /// A name that another element has stays in the field, but does not reach the project.
    pub fn unique_name(&mut self, name: &mut String, is_taken: impl Fn(&str) -> bool) {
        let memory = self.id("refused name");
        let mut typed = self.ui.data_mut(|data| data.remove_temp::<String>(memory)).unwrap_or_else(|| name.clone());
        let has_cursor = self.code("Name", Field::Name, &mut typed, "").is_some_and(|response| response.has_focus());
        if typed == *name || !is_taken(&typed) {
            *name = typed;
        } else if has_cursor {
            widgets::remark(
                self.ui,
                Palette::of(self.ui).bad,
                egui_phosphor::regular::X_CIRCLE,
                "Another state has this name.",
            );
            self.ui.data_mut(|data| data.insert_temp(memory, typed));
        }
    }

    pub fn number(&mut self, label: &str, value: &mut i64) {
        let response = self.labelled(label, |ui| named(ui.add(egui::DragValue::new(value).speed(0.05)), label));
        self.note_gesture(&response);
    }

    pub fn flag(&mut self, label: &str, value: &mut bool, help: &str) {
        let response = self.ui.add_enabled(self.session.is_editable(), egui::Checkbox::new(value, label));
        response.on_hover_text(help).on_disabled_hover_text("An ISPL file is read-only.");
    }

    pub fn choice<T: PartialEq + Clone>(&mut self, label: &str, value: &mut T, options: &[(T, &str)]) {
        let current = options.iter().find(|(option, _)| option == value).map_or("", |(_, text)| text);
        self.menu(label, current, |ui| {
            options.iter().for_each(|(option, text)| drop(ui.selectable_value(value, option.clone(), *text)))
        });
    }

    pub fn state(&mut self, label: &str, field: Field, name: &mut String, machine: &Machine) {
        self.menu(label, &name.clone(), |ui| {
            machine.states.iter().for_each(|state| drop(ui.selectable_value(name, state.name.clone(), &state.name)));
        });
        self.remarks(&self.problems(field));
    }

    pub fn section(&mut self, title: &str) {
        self.ui.add_space(6.0);
        widgets::caption(self.ui, title);
    }

    pub fn help(&mut self, text: &str) {
        self.ui.label(RichText::new(text).small().weak());
    }

    /// Whether it was clicked. It is left out where nothing can be edited.
    pub fn button(&mut self, icon: &str, name: &str) -> bool {
        self.session.is_editable() && widgets::button(self.ui, icon, name).clicked()
    }

    /// The remarks on the element as a whole.
    pub fn general_remarks(&mut self) {
        let place = self.element.map_or(Place::Whole, Place::Element);
        self.remarks(
            &self.session.analysis.diagnostics.iter().filter(|problem| problem.place == place).collect::<Vec<_>>(),
        );
    }

    fn text(
        &mut self,
        label: &str,
        text: &mut String,
        hint: &str,
        style: TextStyle,
        fault: Option<Range<usize>>,
    ) -> Option<Response> {
        if !self.session.is_editable() {
            if !text.is_empty() {
                let text = egui::Label::new(RichText::new(&*text).text_style(style)).wrap().selectable(true);
                self.row(label, |ui| egui::Frame::new().inner_margin(4).show(ui, |ui| ui.add(text)).inner);
            }
            return None;
        }
        let (id, wants_focus) = (self.id(label), std::mem::take(&mut self.wants_focus));
        let mut layouter = |ui: &Ui, text: &dyn TextBuffer, width: f32| {
            ui.painter().layout_job(underlined(ui, text.as_str(), &style, fault.clone(), width))
        };
        // Several lines, so that a long expression wraps; Enter still ends the edit.
        let edit = TextEdit::multiline(text)
            .id(id)
            .desired_rows(1)
            .return_key(None)
            .font(style.clone())
            .margin(egui::vec2(5.0, 4.0));
        let edit =
            edit.hint_text(RichText::new(hint).small().italics()).desired_width(f32::INFINITY).layouter(&mut layouter);
        let response = named(self.row(label, |ui| ui.add(edit)), label);
        if wants_focus {
            let mut state = TextEdit::load_state(self.ui.ctx(), id).unwrap_or_default();
            state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(text.chars().count()))));
            state.store(self.ui.ctx(), id);
            response.request_focus();
        } else if response.has_focus() && self.ui.input(|input| input.key_pressed(egui::Key::Enter)) {
            response.surrender_focus();
        }
        self.note_gesture(&response);
        Some(response)
    }

    fn menu(&mut self, label: &str, current: &str, options: impl FnOnce(&mut Ui)) {
        let id = self.id(label);
        self.labelled(label, |ui| {
            let menu = ComboBox::from_id_salt(id).width(ui.available_width()).truncate().selected_text(current);
            named(menu.show_ui(ui, options).response, label).on_disabled_hover_text("An ISPL file is read-only.")
        });
    }

    fn labelled(&mut self, label: &str, widget: impl FnOnce(&mut Ui) -> Response) -> Response {
        let is_editable = self.session.is_editable();
        self.row(label, |ui| ui.add_enabled_ui(is_editable, widget).inner)
    }

    fn row(&mut self, label: &str, widget: impl FnOnce(&mut Ui) -> Response) -> Response {
        let row = self.ui.horizontal_top(|ui| {
            widgets::cell(ui, LABEL_WIDTH, RichText::new(label).weak());
            widget(ui)
        });
        row.inner
    }

    fn problems(&self, field: Field) -> Vec<&'a Diagnostic> {
        let is_here = |place: &Place| matches!(place, Place::Field(element, other, _) if Some(*element) == self.element && *other == field);
        self.session.analysis.diagnostics.iter().filter(|problem| is_here(&problem.place)).collect()
    }

    fn remarks(&mut self, problems: &[&Diagnostic]) {
        for problem in problems.iter().take(3) {
            let (color, icon, _) = problems::appearance(Palette::of(self.ui), problem.severity);
            widgets::remark(self.ui, color, icon, &sentence(&problem.to_string()));
        }
    }

    fn note_gesture(&mut self, response: &Response) {
        if response.changed() {
            self.gesture = Some(response.id);
        }
    }

    /// Tied to the element, so that the cursor never carries over into another's field.
    fn id(&self, label: &str) -> Id {
        Id::new(("inspector", self.element, label))
    }
}

fn underlined(ui: &Ui, text: &str, style: &TextStyle, fault: Option<Range<usize>>, width: f32) -> LayoutJob {
    let palette = Palette::of(ui);
    let plain = TextFormat::simple(style.resolve(ui.style()), palette.text);
    let marked = TextFormat { underline: Stroke::new(1.5, palette.bad), color: palette.bad, ..plain.clone() };
    let fault = fault.filter(|span| text.get(span.clone()).is_some()).unwrap_or(0..0);
    let mut job = LayoutJob::default();
    job.wrap.max_width = width;
    job.append(&text[..fault.start], 0.0, plain.clone());
    job.append(&text[fault.clone()], 0.0, marked);
    job.append(&text[fault.end..], 0.0, plain);
    job
}
