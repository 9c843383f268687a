//! The menu beside a field, which fills it without typing.

use cellwright_engine::assist::Choice;
use cellwright_engine::syntax::{self, Kind};
use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{Button, Id, PopupCloseBehavior, RichText, ScrollArea, Ui};
use egui_phosphor::regular as icon;

use crate::studio::widgets::named;

pub const WIDTH: f32 = 22.0;
const MIN_MENU_WIDTH: f32 = 150.0;
const MAX_HEIGHT: f32 = 300.0;

/// How a choice goes with what the field already holds.
#[derive(Clone, Copy)]
pub enum Joining {
    Replace,
    /// As one more item, after this separator.
    List(&'static str),
    /// The user says how.
    Condition,
}

pub struct Picker<'a> {
    pub joining: Joining,
    /// Asked only while the menu is open.
    pub choices: &'a dyn Fn() -> Vec<Choice>,
}

impl Picker<'_> {
    pub fn show(&self, ui: &mut Ui, id: Id, label: &str, text: &mut String) {
        ui.spacing_mut().button_padding.x = 3.0;
        let button = MenuButton::from_button(Button::new(icon::CARET_DOWN).min_size(egui::Vec2::splat(WIDTH)));
        let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        let (response, _) = button.config(config).ui(ui, |ui| {
            let separator = match self.joining {
                _ if text.trim().is_empty() => None,
                Joining::Replace => None,
                Joining::List(separator) => Some(separator),
                Joining::Condition => connective(ui, id.with("connective")),
            };
            if let Some(choice) = menu(ui, &(self.choices)()) {
                *text = separator.map_or(String::new(), |separator| followed_by(text, separator)) + &choice;
                ui.data_mut(|data| data.remove::<Option<&'static str>>(id.with("connective")));
            }
        });
        named(response, &format!("Choices for {label}")).on_hover_text("Pick from a list");
    }
}

fn connective(ui: &mut Ui, memory: Id) -> Option<&'static str> {
    let mut chosen = ui.data(|data| data.get_temp(memory)).flatten();
    ui.horizontal(|ui| {
        for (connective, word) in [(None, "Replace"), (Some(" and "), "and …"), (Some(" or "), "or …")] {
            ui.selectable_value(&mut chosen, connective, word);
        }
    });
    ui.separator();
    ui.data_mut(|data| data.insert_temp(memory, chosen));
    chosen
}

/// The text stays one operand of the connective.
fn followed_by(text: &str, separator: &str) -> String {
    let is_loose = |node: syntax::Node| match node.kind {
        _ if node.parenthesized => false,
        Kind::And(_) | Kind::Or(_) if !node.contains(&is_open_ended) => {
            matches!(node.kind, Kind::Or(_)) && separator == " and "
        }
        Kind::Implies(..) | Kind::Iff(..) => true,
        _ => node.contains(&is_open_ended),
    };
    let text = text.trim();
    if syntax::expression(text).is_ok_and(is_loose) {
        format!("({text}){separator}")
    } else {
        format!("{text}{separator}")
    }
}

fn is_open_ended(node: &syntax::Node) -> bool {
    matches!(node.kind, Kind::Quantified(_) | Kind::If(_)) && !node.parenthesized
}

fn menu(ui: &mut Ui, choices: &[Choice]) -> Option<String> {
    if choices.is_empty() {
        ui.weak("Nothing to offer yet. Add a variable, or draw a transition.");
    }
    let groups: Vec<&[Choice]> = choices.chunk_by(|a, b| a.group == b.group).collect();
    scrolled(ui, |ui| {
        let picks = groups.iter().map(|group| match group[0].group.as_str() {
            "" => items(ui, group),
            title => ui.menu_button(title, |ui| scrolled(ui, |ui| items(ui, group))).inner.flatten(),
        });
        picks.fold(None, Option::or)
    })
}

fn scrolled<R>(ui: &mut Ui, content: impl FnOnce(&mut Ui) -> R) -> R {
    ui.set_min_width(MIN_MENU_WIDTH);
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    ScrollArea::vertical().max_height(MAX_HEIGHT).show(ui, content).inner
}

fn items(ui: &mut Ui, choices: &[Choice]) -> Option<String> {
    let clicked = choices.iter().filter(|choice| ui.button(RichText::new(&choice.text).monospace()).clicked());
    let picked = clicked.fold(None, |_, choice| Some(choice.text.clone()));
    if picked.is_some() {
        egui::Popup::close_all(ui.ctx());
    }
    picked
}
