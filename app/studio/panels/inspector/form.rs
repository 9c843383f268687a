//! The inspector's fields. They edit a copy of an element, and show the compiler's remarks on it.

use cellwright_engine::assist;
use cellwright_engine::diagnostic::{Diagnostic, Place};
use cellwright_engine::project::{Colour, Element, Field, Machine};
use egui::{ComboBox, Id, Response, RichText, TextStyle, Ui};
use egui_phosphor::regular as icon;

use super::editor::Editor;
use super::jump;
use super::picker::{self, Joining, Picker};
use crate::studio::document::Gesture;
use crate::studio::panels::problems;
use crate::studio::request::Request;
use crate::studio::session::Session;
use crate::studio::theme::Palette;
use crate::studio::widgets::{self, named, sentence};

const LABEL_WIDTH: f32 = 72.0;
const EDITED_AS_TEXT: &str = "An ISPL file is edited in the Text tab.";

pub struct Form<'a> {
    pub ui: &'a mut Ui,
    pub session: &'a Session,
    /// Whose fields come next; nothing for the project's own.
    pub element: Option<Element>,
    /// The field that was typed in or dragged in this frame.
    pub gesture: Option<Gesture>,
    pub requests: &'a mut Vec<Request>,
    /// The next field has no label beside it.
    pub is_wide: bool,
    wants_focus: bool,
}

impl<'a> Form<'a> {
    pub fn new(ui: &'a mut Ui, session: &'a Session, element: Option<Element>, requests: &'a mut Vec<Request>) -> Self {
        Self { ui, session, element, gesture: None, requests, is_wide: false, wants_focus: session.wants_focus }
    }

    /// An expression, with completion and a menu of ready-made texts.
    pub fn code(&mut self, label: &str, field: Field, text: &mut String, hint: &str) {
        let (project, Some(element)) = (self.session.project(), self.element) else { return };
        let completer = |text: &str, cursor| assist::complete(project, element, field, text, cursor);
        let editor = Editor { completer: Some(&completer), ..self.editor(field, hint) };
        let choices = || assist::choices(project, element, field);
        let joining = match (element, field) {
            (_, Field::Name | Field::Formula) => None,
            (_, Field::Effects) | (Element::Behaviour(..), _) => Some(Joining::List("; ")),
            (Element::Group(_) | Element::Message(_), _) | (_, Field::Cost) => Some(Joining::List(", ")),
            (_, Field::Guard | Field::Condition)
            | (Element::Proposition(_) | Element::Fairness(_) | Element::Condition(..) | Element::Lemma(_), _) => {
                Some(Joining::Condition)
            }
            _ => Some(Joining::Replace),
        };
        self.text(label, text, editor, joining.map(|joining| Picker { joining, choices: &choices }));
        self.field_remarks(field);
    }

    pub fn prose(&mut self, label: &str, text: &mut String, hint: &str) {
        self.text(label, text, Editor { hint, is_prose: true, ..Editor::default() }, None);
    }

    /// An editor that marks the field's mistakes, and takes the cursor if a jump leads here.
    pub fn editor<'e>(&self, field: Field, hint: &'e str) -> Editor<'e> {
        let is_exact = self.session.analysis.knows(self.session.revision());
        let faults = self.problems(field).into_iter().filter_map(|problem| match &problem.place {
            Place::Field(.., span) if is_exact => {
                Some((span.clone(), problems::appearance(Palette::of(self.ui), problem.severity).0))
            }
            _ => None,
        });
        let selection = self.element.and_then(|element| jump::take(self.ui.ctx(), element, field));
        Editor { hint, faults: faults.collect(), selection, ..Editor::default() }
    }

    /// The colour that was picked. A selection of several colours has no current one.
    pub fn colour(&mut self, current: Option<Option<Colour>>) -> Option<Option<Colour>> {
        let colours = [Colour::Red, Colour::Yellow, Colour::Green, Colour::Teal, Colour::Blue, Colour::Pink];
        let title = |colour: Option<Colour>| colour.map_or("Plain".to_owned(), |colour| format!("{colour:?}"));
        let mut chosen = current;
        self.menu("Colour", &current.map_or("Several".to_owned(), title), |ui| {
            for colour in [None].into_iter().chain(colours.map(Some)) {
                ui.selectable_value(&mut chosen, Some(colour), title(colour));
            }
        });
        chosen.filter(|_| chosen != current)
    }

    pub fn number(&mut self, label: &str, value: &mut i64) {
        self.drag(label, egui::DragValue::new(value).speed(0.05));
    }

    pub fn drag(&mut self, label: &str, field: egui::DragValue) -> Response {
        let response = self.labelled(label, |ui| named(ui.add(field), label));
        self.note_gesture(&response);
        response
    }

    pub fn flag(&mut self, label: &str, value: &mut bool, help: &str) {
        let response = self.ui.add_enabled(self.session.is_editable(), egui::Checkbox::new(value, label));
        response.on_hover_text(help).on_disabled_hover_text(EDITED_AS_TEXT);
    }

    pub fn choice<T: PartialEq + Clone>(&mut self, label: &str, value: &mut T, options: &[(T, &str)]) {
        let current = options.iter().find(|(option, _)| option == value).map_or("", |(_, text)| text);
        self.menu(label, current, |ui| {
            options.iter().for_each(|(option, text)| drop(ui.selectable_value(value, option.clone(), *text)))
        });
    }

    pub fn state(&mut self, label: &str, field: Field, name: &mut String, machine: &Machine) {
        self.menu(label, &name.clone(), |ui| {
            widgets::long_menu(ui, machine.states.len(), |ui, index| {
                ui.selectable_value(name, machine.states[index].name.clone(), &machine.states[index].name);
            });
        });
        self.field_remarks(field);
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

    pub fn field_remarks(&mut self, field: Field) {
        self.remarks(&self.problems(field));
    }

    /// An ISPL drawing shows only the fields that it fills.
    pub fn text(
        &mut self,
        label: &str,
        text: &mut String,
        mut editor: Editor,
        picker: Option<Picker>,
    ) -> Option<Response> {
        if !self.session.is_editable() {
            if !text.is_empty() {
                let style = if editor.is_prose { TextStyle::Body } else { TextStyle::Monospace };
                let text = egui::Label::new(RichText::new(&*text).text_style(style)).wrap().selectable(true);
                self.row(label, |ui| egui::Frame::new().inner_margin(4).show(ui, |ui| ui.add(text)).inner);
            }
            return None;
        }
        let id = self.id(label);
        editor.selection = editor.selection.or(std::mem::take(&mut self.wants_focus).then_some(0..text.len()));
        let response = self.row(label, |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            let width = ui.available_width() - picker.as_ref().map_or(0.0, |_| picker::WIDTH + 2.0);
            let response = ui.allocate_ui(egui::vec2(width, 0.0), |ui| editor.show(ui, id, text)).inner;
            picker.into_iter().for_each(|picker| picker.show(ui, id, label, text));
            response
        });
        self.note_gesture(&response);
        Some(named(response, label))
    }

    pub fn menu(&mut self, label: &str, current: &str, options: impl FnOnce(&mut Ui)) {
        let id = self.id(label);
        self.labelled(label, |ui| {
            let menu =
                ComboBox::from_id_salt(id).height(320.0).width(ui.available_width()).truncate().selected_text(current);
            named(menu.show_ui(ui, options).response, label).on_disabled_hover_text(EDITED_AS_TEXT)
        });
    }

    fn labelled(&mut self, label: &str, widget: impl FnOnce(&mut Ui) -> Response) -> Response {
        let is_editable = self.session.is_editable();
        self.row(label, |ui| ui.add_enabled_ui(is_editable, widget).inner)
    }

    fn row(&mut self, label: &str, widget: impl FnOnce(&mut Ui) -> Response) -> Response {
        let row = self.ui.horizontal_top(|ui| {
            if !self.is_wide {
                widgets::cell(ui, LABEL_WIDTH, RichText::new(label).weak());
            }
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
            let (color, sign, _) = problems::appearance(Palette::of(self.ui), problem.severity);
            widgets::remark(self.ui, color, sign, &sentence(&problems::wording(problem)));
            if let Some(fix) = problems::fix(self.session, problem)
                && self.button(icon::WRENCH, &fix.title())
            {
                self.requests.extend(problems::carry_out(self.session, &fix));
            }
        }
    }

    fn note_gesture(&mut self, response: &Response) {
        if response.changed() {
            self.gesture = Some(response.id);
        }
    }

    /// Tied to the element, so that the cursor never carries over into another's field.
    pub fn id(&self, label: &str) -> Id {
        Id::new(("inspector", self.element, label))
    }
}
