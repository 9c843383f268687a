//! What stands above the run: its title, why it has stopped, and what an agent or a strategy knows.

use cellwright_engine::project::Element;
use cellwright_engine::step::Halt;
use egui::{RichText, Ui};
use egui_phosphor::regular as icon;

use crate::studio::elements;
use crate::studio::panels::link;
use crate::studio::request::Request;
use crate::studio::session::{Player, Session, Simulation};
use crate::studio::theme::Palette;
use crate::studio::widgets::{self, sentence};

const MOST_OBSTACLES: usize = 8;
const BLOCKAGE_HEIGHT: f32 = 54.0;

pub fn show(ui: &mut Ui, session: &Session, player: &Player, requests: &mut Vec<Request>) {
    let palette = Palette::of(ui);
    if !session.is_current(player.meaning) {
        if !player.is_untouched() {
            let text = "Out of date: the model has changed since this run. Restart begins a new one.";
            widgets::banner(ui, palette.doubt, |ui| widgets::remark(ui, palette.doubt, icon::CLOCK_COUNTDOWN, text));
        }
        return;
    }
    title(ui, player, requests);
    viewpoint(ui, session, player);
    let halted = player.halt();
    let refusal =
        session.simulation.scenarios.refusal.as_ref().map(|cause| format!("The run cannot be saved: {cause}."));
    let (color, text) = match (halted, session.simulation.until.result(), refusal) {
        (_, Some(Err(mistake)), _) => (palette.bad, format!("Cannot run until that: {mistake}.")),
        (_, _, Some(refusal)) => (palette.bad, refusal),
        (_, Some(Ok(ending)), _) if halted.is_none_or(|halt| halt.describe(player.model()) != *ending) => {
            (palette.accent, format!("Stopped: {ending}."))
        }
        (Some(halt), ..) => return halt_banner(ui, player, halt, requests),
        _ => return,
    };
    widgets::banner(ui, color, |ui| widgets::remark(ui, color, icon::HAND_PALM, &text));
}

fn title(ui: &mut Ui, player: &Player, requests: &mut Vec<Request>) {
    let (palette, Some(title)) = (Palette::of(ui), player.title()) else { return };
    widgets::banner(ui, palette.run, |ui| {
        ui.spacing_mut().interact_size.y = 18.0;
        ui.horizontal_wrapped(|ui| {
            ui.colored_label(palette.run, format!("{} {title}", icon::PLAY_CIRCLE));
            evidence(ui, player, requests);
            if let Some(pilot) = player.simulator.pilot() {
                ui.label(sentence(&pilot.remark(&player.simulator.situation())));
            }
            if let Some(flaw) = player.flaw() {
                let text =
                    RichText::new(format!("{} {}.", icon::X_CIRCLE, sentence(&flaw.to_string()))).color(palette.bad);
                requests.extend(flaw.step.filter(|_| ui.link(text).clicked()).map(Request::GoToStep));
            }
        });
    });
}

fn evidence(ui: &mut Ui, player: &Player, requests: &mut Vec<Request>) {
    let Some(showing) = &player.showing else { return };
    let runs = &showing.evidence.runs;
    for (index, run) in runs.iter().enumerate().filter(|_| runs.len() > 1) {
        let button = egui::Button::selectable(index == showing.run, format!("Run {}", index + 1)).small();
        if ui.add(button).on_hover_text(&run.caption).clicked() {
            requests.push(Request::ShowRun(index, run.lookalike.as_ref().map_or(0, |lookalike| lookalike.step)));
        }
    }
    ui.label(sentence(&showing.run().caption));
    let take_over =
        ui.small_button("Choose from here").on_hover_text("Choose the actions yourself, from the step on show");
    requests.extend(take_over.clicked().then_some(Request::Simulate(Simulation::TakeOver(player.position()))));
}

fn viewpoint(ui: &mut Ui, session: &Session, player: &Player) {
    let (color, Some(agent)) = (Palette::of(ui).accent, player.seeing_as) else { return };
    let name = &player.model().agents[agent].name;
    let text = match session.simulation.watching.insight(player) {
        None => format!("Working out what {name} knows…"),
        Some(Err(cause)) => format!("What {name} knows was not worked out: {cause}."),
        Some(Ok(insight)) if insight.states == "0" => {
            format!("No fair run has a state that looks like this to {name}.")
        }
        Some(Ok(insight)) if insight.states == "1" => format!("{name} knows the whole state: no other looks like it."),
        Some(Ok(insight)) => format!("{} states look like this to {name}. It knows what holds in all.", insight.states),
    };
    widgets::banner(ui, color, |ui| widgets::remark(ui, color, icon::EYE, &text));
}

/// A deadlock's list has a line for each agent that it holds up.
fn halt_banner(ui: &mut Ui, player: &Player, halt: &Halt, requests: &mut Vec<Request>) {
    let (model, palette) = (player.model(), Palette::of(ui));
    let color = if *halt == Halt::Finished { palette.good } else { palette.doubt };
    let blocked: Vec<_> =
        halt.blocked_agents().iter().filter(|id| player.seeing_as.is_none_or(|own| own == **id)).collect();
    widgets::banner(ui, color, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        widgets::remark(ui, color, icon::HAND_PALM, &format!("{}.", sentence(&halt.describe(model))));
        let area = egui::ScrollArea::vertical().id_salt("blocked").max_height(BLOCKAGE_HEIGHT).min_scrolled_height(0.0);
        area.auto_shrink([false, true]).show_rows(
            ui,
            ui.text_style_height(&egui::TextStyle::Body),
            blocked.len(),
            |ui, range| {
                for agent in &blocked[range] {
                    let (moves, sentences): (Vec<_>, Vec<_>) =
                        model.blockage(**agent, player.state()).take(MOST_OBSTACLES).unzip();
                    let line = ui.add(egui::Label::new(sentences.join(" ")).truncate().sense(egui::Sense::click()));
                    let arrow = moves[0].and_then(|blocked| elements::at(&model.agents[**agent].moves[blocked].origin));
                    link(&line, arrow.unwrap_or(Element::Machine(model.agents[**agent].machine)), requests);
                }
            },
        );
    });
}
