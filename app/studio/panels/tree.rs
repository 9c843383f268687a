//! The project tree.

use std::collections::BTreeSet;

use cellwright_engine::project::floor::{Floor, Part};
use cellwright_engine::project::{Element, Machine, MachineId};
use egui::{RichText, Ui};
use egui_phosphor::regular as icon;

use super::link;
use crate::studio::elements;
use crate::studio::request::Request;
use crate::studio::session::{Addition, Session};
use crate::studio::theme::Palette;
use crate::studio::widgets;

const INDENT: f32 = 12.0;

#[derive(Default)]
pub struct Tree {
    /// The branches that the user has opened or closed.
    toggled: BTreeSet<Branch>,
}

/// A heading, under a machine or at the top.
type Branch = (Option<MachineId>, &'static str);

struct Row {
    depth: u8,
    content: Content,
}

#[derive(Clone, Copy)]
enum Content {
    Project,
    Heading { branch: Branch, count: usize, is_open: bool, addition: Option<Addition> },
    Machine { id: MachineId, is_open: bool },
    Leaf(Element),
}

impl Tree {
    pub fn show(&mut self, ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
        let rows = self.rows(session);
        widgets::rows(ui, "tree", rows.len(), None, |ui, index| self.row(ui, session, &rows[index], requests));
    }

    fn rows(&self, session: &Session) -> Vec<Row> {
        let project = session.project();
        let mut rows = vec![Row { depth: 0, content: Content::Project }];
        match &project.floor {
            Some(floor) => self.add_floor(&mut rows, floor),
            None if session.is_editable() => {
                self.add_list(&mut rows, (None, "Floor"), 0, Some(Addition::Floor), |_| Element::Floor(Part::Whole))
            }
            None => {}
        }
        for (title, addition) in [("Machines", Addition::Template), ("Sub-networks", Addition::Network)] {
            let machines =
                || project.machines().filter(|(_, machine)| machine.is_network == (addition == Addition::Network));
            let (branch, count, addition) = ((None, title), machines().count(), Some(addition));
            let is_open = !self.toggled.contains(&branch);
            if count > 0 || session.is_editable() {
                rows.push(Row { depth: 0, content: Content::Heading { branch, count, is_open, addition } });
            }
            machines().filter(|_| is_open).for_each(|(id, machine)| self.add_machine(&mut rows, id, machine));
        }
        let mut list = |title, count, addition, element: fn(usize) -> Element| {
            if count > 0 || session.is_editable() {
                self.add_list(&mut rows, (None, title), count, Some(addition), element);
            }
        };
        list("Constants", project.constants.len(), Addition::Constant, Element::Constant);
        list("Types", project.types.len(), Addition::Type, Element::Type);
        list("Messages", project.messages.len(), Addition::Message, Element::Message);
        list("Resources", project.resources.len(), Addition::Resource, Element::Resource);
        list("Propositions", project.propositions.len(), Addition::Proposition, Element::Proposition);
        list("Groups", project.groups.len(), Addition::Group, Element::Group);
        list("Fairness", project.fairness.len(), Addition::Fairness, Element::Fairness);
        list("Properties", project.properties.len(), Addition::Property, Element::Property);
        if !project.lemmas.is_empty() {
            list("Lemmas", project.lemmas.len(), Addition::Lemma, Element::Lemma);
        }
        if !project.scenarios.is_empty() {
            self.add_list(&mut rows, (None, "Scenarios"), project.scenarios.len(), None, Element::Scenario);
        }
        rows
    }

    fn add_floor(&self, rows: &mut Vec<Row>, floor: &Floor) {
        rows.push(Row { depth: 0, content: Content::Leaf(Element::Floor(Part::Whole)) });
        let first = rows.len();
        let mut list = |title, count, part: fn(usize) -> Part| {
            if count > 0 {
                self.add_list(rows, (None, title), count, None, |index| Element::Floor(part(index)));
            }
        };
        list("Fleets", floor.fleets.len(), Part::Fleet);
        list("Stations", floor.stations.len(), Part::Station);
        list("Zones", floor.zones.len(), Part::Zone);
        list("Places", floor.places.len(), Part::Place);
        rows[first..].iter_mut().for_each(|row| row.depth += 1);
    }

    fn add_machine(&self, rows: &mut Vec<Row>, id: MachineId, machine: &Machine) {
        let is_open = self.toggled.contains(&(Some(id), ""));
        rows.push(Row { depth: 1, content: Content::Machine { id, is_open } });
        if !is_open {
            return;
        }
        let mut list = |title, count, addition, element: fn(MachineId, usize) -> Element| {
            self.add_list(rows, (Some(id), title), count, addition, |index| element(id, index));
        };
        list("Variables", machine.variables.len(), Some(Addition::Variable(id)), Element::Variable);
        list("States", machine.states.len(), Some(Addition::State(id, None)), Element::State);
        list("Transitions", machine.transitions.len(), None, Element::Transition);
        if !machine.conditions.is_empty() {
            list("Conditions", machine.conditions.len(), Some(Addition::Condition(id)), Element::Condition);
        }
        if !machine.behaviours.is_empty() {
            list("Behaviours", machine.behaviours.len(), Some(Addition::Behaviour(id)), Element::Behaviour);
        }
        if !machine.notes.is_empty() {
            list("Notes", machine.notes.len(), Some(Addition::Note(id, None)), Element::Note);
        }
        if id == MachineId::Environment || !machine.reactions.is_empty() {
            list(
                "Reactions",
                machine.reactions.len(),
                (id == MachineId::Environment).then_some(Addition::Reaction),
                Element::Reaction,
            );
        }
    }

    fn add_list(
        &self,
        rows: &mut Vec<Row>,
        branch: Branch,
        count: usize,
        addition: Option<Addition>,
        element: impl Fn(usize) -> Element,
    ) {
        let depth = if branch.0.is_some() { 2 } else { 0 };
        let starts_open = !matches!(branch.1, "Transitions" | "Properties" | "Stations" | "Zones" | "Places");
        let is_open = starts_open != self.toggled.contains(&branch);
        rows.push(Row { depth, content: Content::Heading { branch, count, is_open, addition } });
        if is_open {
            rows.extend((0..count).map(|index| Row { depth: depth + 1, content: Content::Leaf(element(index)) }));
        }
    }

    fn row(&mut self, ui: &mut Ui, session: &Session, row: &Row, requests: &mut Vec<Request>) {
        let indent = f32::from(row.depth) * INDENT;
        match row.content {
            Content::Project => {
                let response = widgets::row(ui, "Project", session.selection.is_empty(), |ui| {
                    widgets::line(ui, format!("{}  {}", icon::FOLDER_SIMPLE, session.title()));
                });
                requests.extend(response.clicked().then(|| Request::Select(BTreeSet::new())));
            }
            Content::Heading { branch, count, is_open, addition } => {
                let response = widgets::row(ui, &format!("{} list", branch.1), false, |ui| {
                    ui.add_space(indent);
                    ui.add_visible(count > 0, egui::Label::new(RichText::new(caret(is_open)).weak()));
                    ui.weak(if count > 0 && !is_open {
                        format!("{} ({count})", branch.1)
                    } else {
                        branch.1.to_owned()
                    });
                    if let Some(addition) = addition.filter(|_| session.is_editable()) {
                        widgets::right_aligned(ui, |ui| {
                            ui.spacing_mut().button_padding.x = 3.0;
                            let clicked =
                                widgets::icon_button(ui, icon::PLUS, &format!("Add to {}", branch.1)).clicked();
                            requests.extend(clicked.then_some(Request::Add(addition)));
                        });
                    }
                });
                self.toggle(branch, response.clicked());
            }
            Content::Machine { id, is_open } => {
                let mut clicked = false;
                let doubled = leaf(ui, session, Element::Machine(id), requests, |ui| {
                    ui.add_space(indent);
                    let name = format!(
                        "Contents of {}",
                        elements::name(session.project(), Element::Machine(id)).unwrap_or_default()
                    );
                    clicked = widgets::named(ui.add(egui::Button::new(caret(is_open)).frame(false)), &name).clicked();
                });
                self.toggle((Some(id), ""), clicked || doubled);
            }
            Content::Leaf(element) => _ = leaf(ui, session, element, requests, |ui| ui.add_space(indent + 7.0)),
        }
    }

    fn toggle(&mut self, branch: Branch, clicked: bool) {
        if clicked && !self.toggled.remove(&branch) {
            self.toggled.insert(branch);
        }
    }
}

/// Whether the row was double-clicked.
fn leaf(
    ui: &mut Ui,
    session: &Session,
    element: Element,
    requests: &mut Vec<Request>,
    lead: impl FnOnce(&mut Ui),
) -> bool {
    let (palette, project) = (Palette::of(ui), session.project());
    let name = elements::name(project, element).unwrap_or_default();
    let (kind, sign) = elements::look(project, element);
    let spoken = format!("{kind} {name} in the tree");
    let response = widgets::row(ui, &spoken, session.selection.contains(&element), |ui| {
        lead(ui);
        match session.analysis.has_error(element) {
            true => ui.colored_label(palette.bad, icon::X_CIRCLE),
            false => ui.weak(sign),
        };
        match element {
            Element::Constant(index) => widgets::line(ui, format!("{name} = {}", project.constants[index].value)),
            _ => widgets::line(ui, name),
        };
    });
    link(&response, element, requests);
    response.double_clicked()
}

fn caret(is_open: bool) -> &'static str {
    if is_open { icon::CARET_DOWN } else { icon::CARET_RIGHT }
}
