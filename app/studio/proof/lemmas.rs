//! The project's own lemmas, and the field for a new one.

use std::collections::BTreeSet;

use cellwright_engine::assist;
use cellwright_engine::check::Verdict;
use cellwright_engine::diagnostic::{Place, Span};
use cellwright_engine::project::{Definition, Element, Field};
use cellwright_engine::proof::Subject;
use egui::{Id, Key, Response, Ui};
use egui_phosphor::regular as icon;

use super::{ProofRequest, obstacle};
use crate::studio::document::{Command, Part};
use crate::studio::panels::inspector::editor::Editor;
use crate::studio::request::Request;
use crate::studio::session::Session;
use crate::studio::theme::Palette;
use crate::studio::views::parts;
use crate::studio::widgets::{self, named};

const HINT: &str = "a condition that always holds";

#[derive(Default)]
pub struct Lemmas {
    typed: String,
}

impl Lemmas {
    /// The list scrolls once it is higher than `room`.
    pub fn show(&mut self, ui: &mut Ui, session: &Session, room: f32, requests: &mut Vec<Request>) {
        if !session.is_editable() {
            return;
        }
        widgets::caption(ui, "Your lemmas");
        let lemmas = &session.project().lemmas;
        egui::ScrollArea::vertical().id_salt("own lemmas").max_height(room).min_scrolled_height(room).show(ui, |ui| {
            lemmas.iter().enumerate().for_each(|(index, lemma)| own(ui, session, index, lemma, requests));
        });
        let field = named(field(ui, session, lemmas.len(), Id::new("new lemma"), &mut self.typed), "New lemma");
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        let obstacle = obstacle(session).or(self.typed.trim().is_empty().then_some("Type a lemma first."));
        let help = "The lemma is saved in the project. It is proved, never assumed.";
        if parts::command(ui, icon::PLUS, "Add it and try again", help, obstacle) || is_entered && obstacle.is_none() {
            let text = std::mem::take(&mut self.typed).trim().to_owned();
            requests.extend([ProofRequest::AddLemma(text), ProofRequest::Retry].map(Request::Proof));
        }
    }
}

fn own(ui: &mut Ui, session: &Session, index: usize, lemma: &Definition, requests: &mut Vec<Request>) {
    let element = Element::Lemma(index);
    ui.horizontal(|ui| {
        widgets::right_aligned(ui, |ui| {
            if widgets::icon_button(ui, icon::TRASH, &format!("Delete {}", lemma.name)).clicked() {
                requests.push(Request::Edit(Command::Delete(BTreeSet::from([element])), None));
            }
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| widgets::line(ui, &lemma.name));
        });
    });
    let (mut text, id) = (lemma.text.clone(), Id::new(("lemma", index)));
    if named(field(ui, session, index, id, &mut text), &format!("Text of {}", lemma.name)).changed() {
        let lemma = Definition { text, ..lemma.clone() };
        requests.push(Request::Edit(Command::Set(element, Part::Definition(lemma)), Some(id)));
    }
}

fn field(ui: &mut Ui, session: &Session, index: usize, id: Id, text: &mut String) -> Response {
    let completer =
        |text: &str, cursor| assist::complete(session.project(), Element::Lemma(index), Field::Text, text, cursor);
    let faults = Vec::from_iter(mistake(session, index, text).map(|span| (span, Palette::of(ui).bad)));
    Editor { hint: HINT, faults, completer: Some(&completer), ..Editor::default() }.show(ui, id, text)
}

/// Where the last attempt found a mistake in this very text.
fn mistake(session: &Session, index: usize, text: &str) -> Option<Span> {
    let conclusion = session.proof.attempt.as_ref()?.conclusion(Subject::Lemma(index))?;
    match &conclusion.answer.verdict {
        Verdict::Error(mistake) if conclusion.text == text => match &mistake.place {
            Place::Field(Element::Lemma(_), _, span) => Some(span.clone()),
            _ => None,
        },
        _ => None,
    }
}
