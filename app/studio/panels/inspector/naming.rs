//! The fields that rename something, and the list of where it is used.

use std::sync::Arc;

use cellwright_engine::assist::{self, Site, Target, Usage};
use cellwright_engine::diagnostic::Place;
use cellwright_engine::project::{Element, Field, MachineId, Project};
use egui::{Id, RichText};
use egui_phosphor::regular as icon;

use super::editor::Editor;
use super::form::Form;
use super::jump;
use crate::studio::document::{Command, Part};
use crate::studio::panels::{link, problems};
use crate::studio::request::Request;
use crate::studio::theme::Palette;
use crate::studio::{elements, widgets};

/// How many uses the list shows at once.
const VISIBLE_USAGES: usize = 8;

/// A name that stays in its field, but does not reach the project.
#[derive(Clone)]
struct Refusal {
    typed: String,
    reason: String,
}

#[derive(Clone)]
struct Found {
    version: u64,
    shown_in_pass: u64,
    usages: Arc<[Usage]>,
}

impl Form<'_> {
    pub fn name(&mut self, element: Element) {
        let target = Target::Element(element);
        let current = Site::Field(element, Field::Name).text(self.session.project()).map_or("", String::as_str);
        let editor = self.editor(Field::Name, if current.is_empty() { elements::kind(element) } else { "" });
        self.renaming("Name", current, editor, |base, name| renamed(base, target, name));
        self.field_remarks(Field::Name);
    }

    /// A field for each value that a type or a variable lists.
    pub fn values(&mut self, element: Element) {
        let values = assist::values_of(self.session.project(), element);
        if !values.is_empty() && self.session.is_editable() {
            let noun = if let Element::Message(_) = element { "Field" } else { "Value" };
            self.section(&format!("Rename a {} everywhere", noun.to_lowercase()));
            for (index, value) in values.into_iter().enumerate() {
                let rename = |base: &Project, name: &str| renamed(base, Target::Value(element, index), name);
                self.renaming(&format!("{noun} {}", index + 1), value, Editor::default(), rename);
            }
        }
    }

    /// Typing renames an action that only this transition has. A shared one needs a tick for that,
    /// since the user may as well want to give this transition another action.
    pub fn action(&mut self, id: MachineId, index: usize) {
        let (project, element) = (self.session.project(), Element::Transition(id, index));
        let Some(current) = Site::Field(element, Field::Action).text(project) else { return };
        let memory = self.id("renames all");
        let mut renames_all = self.ui.data(|data| data.get_temp(memory)).unwrap_or(false);
        let completer = |text: &str, cursor| assist::complete(project, element, Field::Action, text, cursor);
        let editor = Editor {
            completer: Some(&completer),
            takes_new_names: true,
            ..self.editor(Field::Action, "such as enter")
        };
        self.renaming("Action", current, editor, |base, name| {
            let rename = || renamed(base, Target::Element(element), name);
            let reassign = || match Part::at(base, element) {
                Some(Part::Transition(mut transition)) => {
                    name.clone_into(&mut transition.action);
                    Ok(Command::Set(element, Part::Transition(transition)))
                }
                _ => rename(),
            };
            match sharers(base, id, index) {
                1 => rename().or_else(|_| reassign()),
                _ if renames_all => rename(),
                _ => reassign(),
            }
        });
        self.field_remarks(Field::Action);
        let count = sharers(project, id, index);
        if count > 1 && self.session.is_editable() {
            let help = "Typing then renames the action and all its uses. Otherwise only this transition changes.";
            self.flag(&format!("Rename in all {count} transitions"), &mut renames_all, help);
            self.ui.data_mut(|data| data.insert_temp(memory, renames_all));
        }
    }

    /// Each keystroke starts from the project as it was before the first. A name on the way to the
    /// one that is meant then leaves no trace.
    pub fn renaming(
        &mut self,
        label: &str,
        current: &str,
        editor: Editor,
        edit: impl Fn(&Project, &str) -> Result<Command, String>,
    ) {
        let id = self.id(label);
        let mut refusal = self.ui.data(|data| data.get_temp::<Refusal>(id));
        let mut typed = refusal.as_ref().map_or(current, |refusal| &refusal.typed).to_owned();
        let Some(response) = self.text(label, &mut typed, editor, None) else { return };
        if response.changed() {
            let base = self.base(id);
            let command = edit(&base, &typed);
            refusal = command.as_ref().err().map(|reason| Refusal { typed, reason: reason.clone() });
            let command = command.unwrap_or_else(|_| Command::Become(Box::new(Project::clone(&base))));
            self.requests.push(Request::Edit(command, Some(id)));
        }
        self.ui.data_mut(|data| data.remove::<Refusal>(id));
        if let Some(refusal) = refusal.filter(|_| response.has_focus()) {
            let reason = widgets::sentence(&refusal.reason) + ".";
            widgets::remark(self.ui, Palette::of(self.ui).bad, icon::X_CIRCLE, &reason);
            self.ui.data_mut(|data| data.insert_temp(id, refusal));
        }
    }

    fn base(&self, gesture: Id) -> Arc<Project> {
        let memory = Id::new("project before renaming");
        let is_under_way = self.session.document.gesture() == Some(gesture);
        let kept = self.ui.data(|data| data.get_temp::<Arc<Project>>(memory)).filter(|_| is_under_way);
        let base = kept.unwrap_or_else(|| Arc::new(self.session.project().clone()));
        self.ui.data_mut(|data| data.insert_temp(memory, Arc::clone(&base)));
        base
    }

    /// The list stays open until something else is selected.
    pub fn usages(&mut self, element: Element, is_asked: bool) {
        let (memory, project) = (self.id("usages"), self.session.project());
        let (pass, version) = (self.ui.ctx().cumulative_pass_nr(), self.session.revision().file);
        let open = self.ui.data(|data| data.get_temp::<Found>(memory)).filter(|found| found.shown_in_pass + 1 >= pass);
        if open.is_some() == is_asked {
            return self.ui.data_mut(|data| data.remove::<Found>(memory));
        }
        let current = open.filter(|found| found.version == version).map(|found| found.usages);
        let usages = current.unwrap_or_else(|| assist::usages(project, Target::Element(element)).into());
        widgets::caption(self.ui, &widgets::counted(usages.len(), "usage"));
        let height = usages.len().min(VISIBLE_USAGES) as f32 * widgets::ROW_HEIGHT;
        self.ui.allocate_ui(egui::vec2(self.ui.available_width(), height), |ui| {
            widgets::rows(ui, "usages", usages.len(), None, |ui, index| {
                usage(ui, project, &usages[index], self.requests)
            });
        });
        self.ui.separator();
        self.ui.data_mut(|data| data.insert_temp(memory, Found { version, shown_in_pass: pass, usages }));
    }
}

fn renamed(base: &Project, target: Target, name: &str) -> Result<Command, String> {
    assist::rename(base, target, name).map(|project| Command::Become(Box::new(project)))
}

/// How many of the machine's transitions have this one's action.
fn sharers(project: &Project, id: MachineId, index: usize) -> usize {
    let transitions = project.machine(id).map_or(&[][..], |machine| &machine.transitions);
    transitions.iter().filter(|other| transitions.get(index).is_some_and(|own| own.action == other.action)).count()
}

fn usage(ui: &mut egui::Ui, project: &Project, usage: &Usage, requests: &mut Vec<Request>) {
    let text = usage.site.text(project).map_or("", String::as_str);
    let element = usage.site.element().and_then(|element| elements::at(&Place::Element(element)));
    let (place, role) =
        (element.map_or("Settings".to_owned(), |element| problems::path(project, element)), role(usage.site));
    let response = widgets::row(ui, &format!("Usage in {place}, {role}"), false, |ui| {
        widgets::right_aligned(ui, |ui| {
            ui.label(RichText::new(&role).small().weak());
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| widgets::line(ui, &place));
        });
    });
    let response = response.on_hover_text(RichText::new(text).monospace());
    if let (Site::Field(element, field), true) = (usage.site, response.clicked()) {
        jump::ask(ui.ctx(), element, field, usage.span.clone());
    }
    element.into_iter().for_each(|element| link(&response, element, requests));
}

fn role(site: Site) -> String {
    match site {
        Site::Field(_, Field::Domain) => "type".to_owned(),
        Site::Field(_, Field::Per) => "one per".to_owned(),
        Site::Field(_, field) => format!("{field:?}").to_lowercase(),
        Site::Audience(..) => "shown to".to_owned(),
        Site::Configurable(..) => "configurable".to_owned(),
        Site::WeaklyFair(..) | Site::StronglyFair(..) => "fairness".to_owned(),
        Site::SettingAgent(..) | Site::SettingAction(..) | Site::SettingGuard(..) => "saved setting".to_owned(),
        Site::Acquaintance(..) => "sends to".to_owned(),
        Site::Scenario(..) => "run".to_owned(),
        Site::StationAgent(_) => "agent".to_owned(),
        Site::FleetCount(_) => "count".to_owned(),
    }
}
