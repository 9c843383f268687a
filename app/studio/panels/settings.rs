//! Which actions synthesis may restrict, the settings in hand, and the project's configurations.

use cellwright_engine::project::{Configuration, Element, Machine, MachineId};
use egui::{Button, Id, RichText, TextEdit, Ui};
use egui_phosphor::regular as icon;

use super::{setting_lines, summary};
use crate::studio::proof;
use crate::studio::request::Request;
use crate::studio::session::{ExportFormat, Session, Tuning};
use crate::studio::shell::Action;
use crate::studio::widgets::{self, counted, named};
use crate::studio::{elements, floor};

const FORMATS: [(ExportFormat, &str); 3] = [
    (ExportFormat::Csv, "Table (CSV)…"),
    (ExportFormat::StructuredText, "Structured Text…"),
    (ExportFormat::Ispl, "Configured model (ISPL)…"),
];

pub fn show(ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
    egui::ScrollArea::vertical().id_salt("settings").auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
        if session.draft.lines.is_empty() && session.analysis.finding.is_none() {
            ui.weak(
                "Tick the actions that may be restricted. Synthesize then works out when each is allowed, so that \
                 every property that is on holds.",
            );
        }
        for (id, machine) in session.project().machines() {
            if !machine.configurable.is_empty() || (id != MachineId::Environment && !machine.transitions.is_empty()) {
                let title = format!("{} {}", elements::icon(Element::Machine(id)), elements::machine_name(id, machine));
                ui.horizontal_top(|ui| {
                    widgets::cell(ui, 96.0, title);
                    ui.vertical(|ui| ui.horizontal_wrapped(|ui| ticks(ui, session, id, machine, requests)));
                });
            }
        }
        floor::rules::ticks(ui, session, requests);
        summary::of_synthesis(ui, session, requests);
        // Above the lines, which can be many.
        ui.horizontal_wrapped(|ui| commands(ui, session, requests));
        setting_lines::show(ui, session, requests);
        summary::of_settings(ui, session, requests);
        proof::offer_for_settings(ui, session, requests);
        floor::rules::own_section(ui, session, requests);
        let configurations = &session.project().configurations;
        if !configurations.is_empty() {
            widgets::caption(ui, "Configurations");
        }
        let in_hand = session.configuration_in_hand();
        for (index, kept) in configurations.iter().enumerate() {
            ui.horizontal(|ui| configuration(ui, session, index, kept, in_hand == Some(index), requests));
        }
    });
}

fn ticks(ui: &mut Ui, session: &Session, id: MachineId, machine: &Machine, requests: &mut Vec<Request>) {
    let name = elements::machine_name(id, machine);
    ui.spacing_mut().item_spacing.x = 14.0;
    for action in session.actions(machine) {
        let mut ticked = session.is_ticked(id, action);
        let response = named(
            ui.checkbox(&mut ticked, RichText::new(action).monospace()),
            &format!("{name}.{action} is configurable"),
        );
        if response.changed() {
            requests.push(Request::Tick(id, action.clone(), ticked));
        }
        if response.hovered() {
            let arrows = machine.transitions.iter().enumerate().filter(|(_, transition)| transition.action == *action);
            requests.extend(arrows.map(|(index, _)| Request::Light(Element::Transition(id, index))));
        }
    }
}

fn commands(ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
    let unchecked = session.tried_settings().is_none().then_some("Check the settings on the present model first.");
    let unkeepable = match session.configuration_in_hand() {
        _ if !session.is_editable() => Some("An ISPL file has no place for configurations. Export or apply them."),
        Some(_) => Some("The project has these settings as a configuration."),
        None => None,
    };
    let mut command = |ui: &mut Ui, name: &str, help: &str, obstacle: Option<&str>, tuning| {
        let response = ui.add_enabled(obstacle.is_none(), Button::new(name));
        let response = response.on_hover_text(help).on_disabled_hover_text(obstacle.unwrap_or_default());
        requests.extend(response.clicked().then_some(Request::Tune(tuning)));
    };
    let mut format = None;
    ui.spacing_mut().item_spacing.x = 4.0;
    if !session.draft.lines.is_empty() {
        let busy = Action::Synthesize.obstacle(Some(session));
        command(ui, "Another solution", "Synthesize again, past the solutions seen", busy, Tuning::AnotherSolution);
        command(ui, "Keep", "Keep these settings in the project as a configuration", unkeepable, Tuning::Keep);
        command(
            ui,
            "Apply to guards",
            "Write them into the guards, as one undo step",
            unchecked,
            Tuning::ApplyToGuards,
        );
        ui.add_enabled_ui(unchecked.is_none(), |ui| {
            let menu =
                ui.menu_button("Export", |ui| format = FORMATS.iter().find(|(_, name)| ui.button(*name).clicked()));
            menu.response.on_disabled_hover_text(unchecked.unwrap_or_default());
        });
        command(ui, "Clear", "Put these settings aside. Previous brings them back.", None, Tuning::TakeUp(Vec::new()));
    }
    if session.draft.has_earlier() {
        let name = if session.draft.lines.is_empty() { "Previous settings" } else { "Previous" };
        command(ui, name, "Go back to the settings before these", None, Tuning::GoBack);
    }
    requests.extend(format.and_then(|(format, _)| session.export(*format)).map(Request::Export));
}

fn configuration(
    ui: &mut Ui,
    session: &Session,
    index: usize,
    kept: &Configuration,
    is_in_hand: bool,
    requests: &mut Vec<Request>,
) {
    let (mut name, id) = (kept.name.clone(), Id::new(("configuration", index)));
    let field = ui.add(TextEdit::singleline(&mut name).id(id).margin(4).desired_width(ui.available_width() * 0.4));
    if named(field, &format!("Name of configuration {}", index + 1)).changed() {
        requests.push(Request::Tune(Tuning::Rename(index, name, id)));
    }
    ui.weak(if is_in_hand { "in use".to_owned() } else { counted(kept.settings.len(), "setting") });
    widgets::right_aligned(ui, |ui| {
        let delete = widgets::icon_button(ui, icon::TRASH, &format!("Delete {}", kept.name));
        requests.extend(delete.clicked().then_some(Request::Tune(Tuning::Delete(index))));
        if !is_in_hand {
            let load = named(ui.button("Load"), &format!("Load {}", kept.name));
            requests.extend(load.clicked().then(|| Request::Tune(Tuning::TakeUp(kept.settings.clone()))));
        }
        if !is_in_hand && !session.draft.lines.is_empty() {
            let replace = named(ui.button("Replace"), &format!("Replace {}", kept.name))
                .on_hover_text("Keep the settings above under this name");
            requests.extend(replace.clicked().then_some(Request::Tune(Tuning::Overwrite(index))));
        }
    });
}
