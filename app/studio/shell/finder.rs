//! The command palette: one field that finds commands to run and elements to go to.

use cellwright_engine::project::Element;
use egui::{Align2, Context, Id, Key, Modal, Modifiers, RichText, TextEdit, Ui, vec2};

use super::Action;
use crate::studio::elements;
use crate::studio::request::Request;
use crate::studio::session::Session;
use crate::studio::widgets::{self, ROW_HEIGHT, named};

const WIDTH: f32 = 560.0;
const ROWS: f32 = 12.0;

#[derive(Default)]
pub struct Finder {
    query: String,
    /// The best first, with the version of the project that they were found in.
    matches: Option<((u64, u64), Vec<Entry>)>,
    cursor: usize,
}

#[derive(Clone, Copy)]
enum Entry {
    Command(Action),
    Element(Element),
}

impl Finder {
    /// Returns whether it stays open.
    pub fn show(&mut self, window: &Context, session: &Session, requests: &mut Vec<Request>) -> bool {
        let id = Id::new("finder");
        let area = Modal::default_area(id).anchor(Align2::CENTER_TOP, vec2(0.0, 70.0));
        let response = Modal::new(id).area(area).show(window, |ui| self.content(ui, session));
        requests.extend(response.inner.map(|entry| match entry {
            Entry::Command(action) => Request::Do(action),
            Entry::Element(element) => Request::Reveal(element),
        }));
        response.inner.is_none() && !response.should_close()
    }

    fn content(&mut self, ui: &mut Ui, session: &Session) -> Option<Entry> {
        ui.set_width(WIDTH);
        let [up, down, enter] = [Key::ArrowUp, Key::ArrowDown, Key::Enter]
            .map(|key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)));
        let field =
            TextEdit::singleline(&mut self.query).hint_text("Type a command, or the name of something in the project");
        let field = named(ui.add(field.desired_width(f32::INFINITY).margin(6)), "Search");
        if !field.has_focus() {
            field.request_focus();
        }
        let version = session.drawing_version();
        if self.matches.take_if(|(found_in, _)| field.changed() || *found_in != version).is_some() {
            self.cursor = 0;
        }
        let (_, matches) = self.matches.get_or_insert_with(|| (version, search(session, &self.query)));
        if matches.is_empty() {
            ui.weak("Nothing matches.");
            return None;
        }
        self.cursor = (self.cursor + usize::from(down) + matches.len() - usize::from(up)) % matches.len();
        let mut chosen = enter.then_some(matches[self.cursor]);
        ui.allocate_ui(vec2(WIDTH, ROW_HEIGHT * ROWS), |ui| {
            ui.set_height(ROW_HEIGHT * ROWS);
            widgets::rows(
                ui,
                "matches",
                matches.len(),
                (up || down || field.changed()).then_some(self.cursor),
                |ui, index| {
                    if matches[index].show(ui, session, index == self.cursor) {
                        chosen = Some(matches[index]);
                    }
                },
            );
        });
        chosen.filter(|entry| entry.obstacle(session).is_none())
    }
}

impl Entry {
    /// The icon, the name, and the words that tell it from others of that name.
    fn texts(self, session: &Session) -> (&'static str, &str, String) {
        let name = |element| elements::name(session.project(), element).unwrap_or_default();
        match self {
            Self::Command(action) => (action.face(Some(session)).0, action.face(Some(session)).1, String::new()),
            Self::Element(element) => {
                let owner = elements::machine_of(element).map(Element::Machine).filter(|owner| *owner != element);
                let source = match element {
                    Element::Transition(id, index) => {
                        session.project().machine(id).and_then(|machine| machine.transitions.get(index))
                    }
                    _ => None,
                };
                let source = source.map(|transition| format!(" from {}", transition.from)).unwrap_or_default();
                let owner = owner.map(|owner| format!(" in {}", name(owner))).unwrap_or_default();
                (elements::icon(element), name(element), format!("{}{source}{owner}", elements::kind(element)))
            }
        }
    }

    fn obstacle(self, session: &Session) -> Option<&'static str> {
        if let Self::Command(action) = self { action.obstacle(Some(session)) } else { None }
    }

    /// Returns whether it was clicked.
    fn show(self, ui: &mut Ui, session: &Session, is_current: bool) -> bool {
        let ((icon, name, detail), obstacle) = (self.texts(session), self.obstacle(session));
        let response = widgets::row(ui, format!("Match {name} {detail}").trim_end(), is_current, |ui| {
            ui.weak(icon);
            widgets::line(ui, if obstacle.is_some() { RichText::new(name).weak() } else { RichText::new(name) });
            let shortcut = if let Self::Command(action) = self { action.shortcut_text(ui) } else { detail.clone() };
            widgets::right_aligned(ui, |ui| {
                drop(widgets::line(ui, RichText::new(obstacle.unwrap_or(&shortcut)).small().weak()))
            });
        });
        response.clicked()
    }
}

/// Every word of the query must occur. What can be used comes first, then names that are or begin with the query.
fn search(session: &Session, query: &str) -> Vec<Entry> {
    let query = query.trim().to_lowercase();
    let commands = Action::all().into_iter().filter(|action| *action != Action::Find).map(Entry::Command);
    let ranked = commands.chain(elements::all(session.project()).map(Entry::Element)).filter_map(|entry| {
        let (_, name, detail) = entry.texts(session);
        let (name, detail) = (name.to_lowercase(), detail.to_lowercase());
        let rank =
            [entry.obstacle(session).is_some(), name != query, !name.starts_with(&query), !name.contains(&query)];
        query.split_whitespace().all(|word| name.contains(word) || detail.contains(word)).then_some((rank, entry))
    });
    let mut ranked: Vec<_> = ranked.collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, entry)| entry).collect()
}
