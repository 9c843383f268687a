//! A step that breaks an induction: its two states, drawn side by side and listed.

use cellwright_engine::model::VarId;
use cellwright_engine::proof::Breach;
use cellwright_engine::step::{Ending, Recording, Round, Simulator};
use egui::{Label, RichText, Ui};
use egui_phosphor::regular as icon;

use super::{ProofRequest, breach_on_show};
use crate::studio::canvas::Picture;
use crate::studio::canvas::camera::Camera;
use crate::studio::request::Request;
use crate::studio::session::{Player, Session, Tab};
use crate::studio::theme::Palette;
use crate::studio::views::{Page, Twins};
use crate::studio::widgets::{self, named};

#[derive(Default)]
pub struct Drawings {
    twins: Twins,
}

/// What the pane says below a case that breaks.
pub fn details(ui: &mut Ui, session: &Session, breach: &Breach, case: usize, requests: &mut Vec<Request>) {
    let palette = Palette::of(ui);
    widgets::banner(ui, palette.doubt, |ui| {
        ui.add(Label::new(breach.caption()).wrap());
        if let Some(actions) = actions(breach) {
            ui.add(Label::new(RichText::new(actions).monospace()).wrap());
        }
        if let Ending::Fault(_, fault) = breach.trace.ending {
            widgets::remark(ui, palette.bad, icon::WARNING_OCTAGON, &breach.model.faults[fault].message);
        }
        for variable in breach.model.variables.indices() {
            let (text, changes) = value_line(breach, variable);
            let text = RichText::new(text).monospace().small();
            widgets::line(ui, if changes { text.strong() } else { text });
        }
        let is_drawable = breach_on_show(session).is_some() && session.tab != Tab::Breach;
        if is_drawable && widgets::button(ui, icon::LINK_BREAK, "Draw the step").clicked() {
            requests.push(Request::Proof(ProofRequest::ChooseCase(case)));
        }
    });
}

fn round(breach: &Breach) -> Option<&Round> {
    if let Ending::Fault(round, _) = &breach.trace.ending { Some(round) } else { breach.trace.rounds.first() }
}

fn actions(breach: &Breach) -> Option<String> {
    let taken = breach
        .model
        .actions_in(&breach.trace.states[0], round(breach)?)
        .map(|(agent, action)| format!("{agent}.{action}"));
    Some(Vec::from_iter(taken).join(", "))
}

/// With whether the variable changes.
fn value_line(breach: &Breach, variable: VarId) -> (String, bool) {
    let mut values =
        Vec::from_iter(breach.trace.states.iter().map(|state| breach.model.value_name(variable, state[variable])));
    values.dedup();
    (format!("{} = {}", breach.model.variable_name(variable), values.join(" → ")), values.len() > 1)
}

fn heading(breach: &Breach, step: usize) -> &'static str {
    match (step, round(breach)) {
        (0, None) if !breach.is_fault => "An initial state",
        (0, _) => "Before, which may be unreachable",
        _ => "After, which breaks the invariant",
    }
}

/// One for each state of the step.
fn players(session: &Session, breach: &Breach) -> Vec<Player> {
    let at = |step| {
        let mut simulator = Simulator::following(breach.model.clone(), Recording::of(&breach.trace), 0);
        simulator.go_to(step);
        Player::new(simulator, session.revision().meaning, Vec::new())
    };
    (0..breach.trace.states.len()).map(at).collect()
}

/// The values that the drawing does not show.
fn values(breach: &Breach, step: usize) -> String {
    let (model, state) = (&breach.model, &breach.trace.states[step]);
    let undrawn = model.variables.indices().filter(|id| model.agents[model.variables[*id].owner].location != Some(*id));
    Vec::from_iter(undrawn.map(|id| format!("{} = {}", model.variable_name(id), model.value_name(id, state[id]))))
        .join(",  ")
}

impl Page for Drawings {
    fn show(&mut self, ui: &mut Ui, session: &Session, _: &mut Vec<Request>) {
        let Some(breach) = breach_on_show(session) else { return };
        let players = players(session, breach);
        Twins::footer(ui, |ui| {
            ui.columns(players.len(), |columns| {
                for (step, ui) in columns.iter_mut().enumerate() {
                    let room = egui::ScrollArea::vertical().id_salt(step).max_height(72.0).min_scrolled_height(0.0);
                    let text = RichText::new(values(breach, step)).monospace().small();
                    room.show(ui, |ui| ui.vertical(|ui| ui.label(text)));
                }
            });
        });
        let title = |ui: &mut Ui, step| drop(widgets::line(ui, RichText::new(heading(breach, step)).strong()));
        for (number, drawing) in (1..).zip(self.twins.show(ui, session, &players, title)) {
            named(drawing, &format!("Drawing of state {number}"));
        }
    }

    fn camera(&mut self) -> Option<&mut Camera> {
        Some(&mut self.twins.camera)
    }

    fn picture(&self, session: &Session, palette: &Palette) -> Option<Picture> {
        let breach = breach_on_show(session)?;
        Some(self.twins.picture(session, palette, &players(session, breach), |step| heading(breach, step).to_owned()))
    }
}
