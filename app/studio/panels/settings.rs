//! Which actions synthesis may restrict, and what it found.

use cellwright_engine::project::{Element, Machine, MachineId};
use cellwright_engine::synthesis::Synthesis;
use egui::{RichText, Ui};
use egui_phosphor::regular as icon;

use crate::studio::elements;
use crate::studio::request::Request;
use crate::studio::session::{Finding, Session, wording};
use crate::studio::theme::Palette;
use crate::studio::widgets::{self, named};

pub fn show(ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
    egui::ScrollArea::vertical().id_salt("settings").auto_shrink(false).show(ui, |ui| {
        ui.weak("Tick the actions that may be restricted. Synthesize then works out when each is allowed, so that every property that is on holds.");
        for (id, machine) in session.project().machines() {
            if !machine.configurable.is_empty() || (id != MachineId::Environment && !machine.transitions.is_empty()) {
                ui.horizontal_wrapped(|ui| ticks(ui, session, id, machine, requests));
            }
        }
        summary(ui, session, requests);
        for found in session.analysis.solution().iter().flat_map(|(solution, _)| &solution.settings) {
            ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().interact_size.y = 0.0;
                ui.monospace(format!("{}.{}", found.text.agent, found.text.action));
                ui.label(RichText::new(wording(&found.text.guard)).monospace().color(Palette::of(ui).setting));
            });
        }
    });
}

fn ticks(ui: &mut Ui, session: &Session, id: MachineId, machine: &Machine, requests: &mut Vec<Request>) {
    let name = elements::machine_name(id, machine);
    widgets::cell(ui, 96.0, format!("{} {name}", elements::icon(Element::Machine(id))));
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

/// The answer of the last synthesis.
pub fn summary(ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
    let Some(finding @ Finding { answer: Some(answer), .. }) = &session.analysis.finding else { return };
    let palette = Palette::of(ui);
    let (color, icon, text, warnings) = match answer {
        Synthesis::Configurable(solution) => (
            palette.setting,
            icon::SLIDERS_HORIZONTAL,
            "Configurable: settings were found.".to_owned(),
            &solution.warnings[..],
        ),
        Synthesis::Impossible { conflict, warnings } => {
            let names: Vec<&str> = conflict
                .iter()
                .filter_map(|id| finding.verdicts.properties.get(id.index()))
                .map(|p| p.name.as_str())
                .collect();
            (palette.bad, icon::PROHIBIT, impossible(&finding.actions.join(", "), &names), &warnings[..])
        }
        Synthesis::Unknown(reason) => {
            (palette.doubt, icon::QUESTION, format!("Synthesis has no answer: {reason}."), &[][..])
        }
    };
    let is_current = session.is_finding_current(finding);
    let (color, text) = if is_current { (color, text) } else { (palette.weak, format!("Out of date. {text}")) };
    widgets::banner(ui, color, |ui| {
        ui.spacing_mut().interact_size.y = 16.0;
        ui.horizontal(|ui| {
            widgets::remark(ui, color, icon, &text);
            if matches!(answer, Synthesis::Configurable(_)) {
                let mut on = session.with_settings;
                widgets::right_aligned(ui, |ui| {
                    requests.extend(ui.checkbox(&mut on, "With settings").changed().then_some(Request::UseSettings(on)))
                });
            }
        });
        warnings
            .iter()
            .for_each(|warning| widgets::remark(ui, palette.doubt, icon::WARNING, &widgets::sentence(warning)));
    });
}

fn impossible(actions: &str, conflict: &[&str]) -> String {
    match conflict {
        [] => format!("Impossible: no settings for {actions} keep the model running without a fault."),
        [only] => format!("Impossible: no settings for {actions} make {only} hold."),
        [most @ .., last] => {
            format!("Impossible: no settings for {actions} make {} and {last} hold together.", most.join(", "))
        }
    }
}
