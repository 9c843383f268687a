//! The steps of the run on show, with a lasso's lead-in and loop set apart.

use cellwright_engine::model::ENVIRONMENT;
use cellwright_engine::step::{Ending, Recording};
use egui::{RichText, Ui};
use egui_phosphor::regular as icon;

use crate::studio::charts::deeds::{self, who_acted};
use crate::studio::elements;
use crate::studio::request::Request;
use crate::studio::session::{Player, Session};
use crate::studio::theme::Palette;
use crate::studio::widgets;

/// The list holds the three pages around the step on show, as a scroll area loses rows of a longer one.
const PAGE_ROWS: usize = 100_000;

#[derive(Default)]
pub struct Timeline {
    /// The position and length that the list last scrolled to.
    followed: (usize, usize),
}

enum Row {
    Step(usize),
    /// With the step at which the loop begins and ends.
    LoopHeading(usize),
    Fault,
}

impl Timeline {
    pub fn title(player: &Player) -> &'static str {
        if player.loop_start().is_some() { "Lead-in" } else { "Steps" }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &Session, player: &Player, requests: &mut Vec<Request>) {
        let (run, position) = (player.run(), player.position());
        let count = run.last_step() + 1 + usize::from(*run.ending() != Ending::Open);
        let has_moved = std::mem::replace(&mut self.followed, (position, count)) != (position, count);
        let row_of_position = match *run.ending() {
            Ending::Loop(start) if position > start => position + 1,
            Ending::Fault(..) if position == player.last_step() => position + 1,
            _ => position,
        };
        let first = (row_of_position / PAGE_ROWS).saturating_sub(1) * PAGE_ROWS;
        let listed = (count - first).min(3 * PAGE_ROWS);
        widgets::rows(ui, "timeline", listed, has_moved.then_some(row_of_position - first), |ui, index| {
            match row_at(run, first + index) {
                Row::Step(step) => step_row(ui, session, player, step, requests),
                Row::LoopHeading(start) => {
                    let text = format!(
                        "Loop, repeated forever: step {} is the same state as step {start}",
                        player.last_step()
                    );
                    widgets::row(ui, &text, false, |ui| {
                        widgets::line(
                            ui,
                            RichText::new(format!("{} {text}", icon::REPEAT)).small().color(Palette::of(ui).run),
                        );
                    });
                }
                Row::Fault => fault_row(ui, player, requests),
            }
        });
    }
}

fn row_at(run: &Recording, index: usize) -> Row {
    match *run.ending() {
        Ending::Loop(start) if index == start + 1 => Row::LoopHeading(start),
        Ending::Loop(start) if index > start => Row::Step(index - 1),
        _ if index > run.last_step() => Row::Fault,
        _ => Row::Step(index),
    }
}

fn step_row(ui: &mut Ui, session: &Session, player: &Player, step: usize, requests: &mut Vec<Request>) {
    let (simulator, palette) = (&player.simulator, Palette::of(ui));
    let (model, excerpt) = (player.model(), player.run().excerpt(step.saturating_sub(1)..=step));
    let (before, round) = (&excerpt.states[0], excerpt.rounds.first());
    let text = match (round, player.seeing_as) {
        (None, _) => "Start".to_owned(),
        (Some(round), None) => who_acted(model, before, round),
        (Some(round), Some(agent)) => {
            format!(
                "{}: {}",
                model.agents[agent].name,
                deeds::action(model, before, round, agent).unwrap_or("wait".to_owned())
            )
        }
    };
    let environment = &simulator.model().agents[ENVIRONMENT];
    let withheld = environment.describe_moves(player.withheld(step));
    let withheld =
        (!withheld.is_empty()).then(|| format!("then {} withholds {}", environment.name, withheld.join(", ")));
    let spoken = [Some(format!("Step {step}: {text}")), withheld.clone()].into_iter().flatten().collect::<Vec<_>>();
    let response = widgets::row(ui, &spoken.join(", "), step == simulator.position(), |ui| {
        widgets::cell(
            ui,
            8.0 * (player.last_step().max(10).ilog10() + 1) as f32,
            RichText::new(step.to_string()).monospace().weak(),
        );
        widgets::right_aligned(ui, |ui| {
            if let Some(withheld) = &withheld {
                widgets::line(ui, RichText::new(format!("{} {withheld}", icon::HAND_PALM)).small().color(palette.bad));
            }
            let rest = egui::Layout::left_to_right(egui::Align::Center);
            ui.with_layout(rest, |ui| widgets::line(ui, RichText::new(&text).small()));
        });
    });
    if player.loop_start().is_some_and(|start| step > start) {
        ui.painter().vline(response.rect.left() + 1.0, response.rect.y_range(), (2.0, palette.run));
    }
    if let Some(round) = round.filter(|_| response.hovered() && session.is_current(player.meaning)) {
        requests.extend(deeds::all_followed(session.project(), model, before, round).map(Request::Light));
    }
    requests.extend(response.clicked().then_some(Request::GoToStep(step)));
}

fn fault_row(ui: &mut Ui, player: &Player, requests: &mut Vec<Request>) {
    let model = player.simulator.model();
    let Ending::Fault(round, fault) = player.run().ending() else { return };
    let text = format!(
        "Fault: {} ({})",
        model.faults[*fault].message,
        who_acted(model, &player.run().state(player.last_step()), round)
    );
    let response = widgets::row(ui, &text, false, |ui| {
        widgets::line(
            ui,
            RichText::new(format!("{} {text}", icon::WARNING_OCTAGON)).small().color(Palette::of(ui).bad),
        );
    });
    if let Some(element) = elements::at(&model.faults[*fault].origin) {
        super::link(&response, element, requests);
    }
}
