//! A step that breaks an induction: its two states, drawn side by side and listed.

use cellwright_engine::model::VarId;
use cellwright_engine::proof::Breach;
use cellwright_engine::step::{Ending, Recording, Round, Simulator};
use egui::{CentralPanel, Frame, Label, Margin, Panel, RichText, Ui, UiBuilder, vec2};
use egui_phosphor::regular as icon;

use super::{ProofRequest, breach_on_show};
use crate::studio::canvas::camera::Camera;
use crate::studio::canvas::{Picture, Still};
use crate::studio::request::Request;
use crate::studio::session::{Player, Session, Tab};
use crate::studio::theme::Palette;
use crate::studio::views::Page;
use crate::studio::widgets::{self, named};

const GAP: f32 = 40.0;

#[derive(Default)]
pub struct Drawings {
    still: Still,
    camera: Camera,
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

fn player(session: &Session, breach: &Breach, step: usize) -> Player {
    let mut simulator = Simulator::following(breach.model.clone(), Recording::of(&breach.trace), 0);
    simulator.go_to(step);
    Player::new(simulator, session.revision().meaning, Vec::new())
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
        let (palette, steps) = (Palette::of(ui), breach.trace.states.len());
        let frame = Frame::new().fill(palette.canvas);
        let listing =
            Panel::bottom("breach values").frame(frame.inner_margin(Margin::symmetric(8, 5))).resizable(false);
        listing.show(ui, |ui| {
            ui.columns(steps, |columns| {
                for (step, ui) in columns.iter_mut().enumerate() {
                    let room = egui::ScrollArea::vertical().id_salt(step).max_height(72.0).min_scrolled_height(0.0);
                    room.show(ui, |ui| {
                        ui.vertical(|ui| ui.label(RichText::new(values(breach, step)).monospace().small()))
                    });
                }
            })
        });
        CentralPanel::default().frame(frame).show(ui, |ui| {
            let whole = ui.max_rect();
            let (left, right) = whole.split_left_right_at_fraction(1.0 / steps as f32);
            for (step, part) in [left, right].into_iter().enumerate().take(steps) {
                let mut part = ui.new_child(UiBuilder::new().id_salt(step).max_rect(part.shrink(4.0)));
                part.vertical_centered(|ui| widgets::line(ui, RichText::new(heading(breach, step)).strong()));
                named(
                    self.still.show(&mut part, session, &player(session, breach, step), &mut self.camera),
                    &format!("Drawing of state {}", step + 1),
                );
            }
            ui.painter().vline(right.left(), whole.y_range(), (1.0, palette.border));
        });
    }

    fn camera(&mut self) -> Option<&mut Camera> {
        Some(&mut self.camera)
    }

    fn picture(&self, session: &Session, palette: &Palette) -> Option<Picture> {
        let (breach, bounds) = (breach_on_show(session)?, self.still.bounds(session));
        let shift = |step: usize| vec2((bounds.width() + GAP) * step as f32, 0.0);
        let all = bounds.union(bounds.translate(shift(breach.trace.rounds.len()))).with_min_y(bounds.top() - GAP);
        Some(Picture::new(all, palette, |pen| {
            for step in 0..breach.trace.states.len() {
                let (pen, at) = (pen.shifted(shift(step)), bounds.left_top() - vec2(0.0, GAP / 2.0));
                pen.text(at, heading(breach, step), egui::FontId::proportional(17.0), palette.text);
                self.still.paint(pen, session, &player(session, breach, step));
            }
        }))
    }
}
