//! The simulator: its controls, the next round's choices, the timeline and the variables.

use cellwright_engine::model::{AgentId, MoveId, VarId};
use cellwright_engine::project::Element;
use egui::{CentralPanel, ComboBox, Frame, Margin, Panel, RichText, Ui};
use egui_phosphor::regular as icon;

use super::run_graph::RunGraph;
use super::timeline::Timeline;
use crate::studio::elements;
use crate::studio::request::Request;
use crate::studio::session::{Player, SPEEDS, Session, Simulation, obstacles};
use crate::studio::shell::Action;
use crate::studio::theme::Palette;
use crate::studio::widgets::{self, named, sentence};

#[derive(Default)]
pub struct SimulatorPanel {
    timeline: Timeline,
    /// The graph repaints without pause, so it exists only while the user asks for it.
    graph: Option<RunGraph>,
}

impl SimulatorPanel {
    pub fn show(&mut self, ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
        ui.horizontal(|ui| self.controls(ui, session, requests));
        let (palette, is_broken) = (Palette::of(ui), session.analysis.refuses(session.revision()));
        let Some(player) = session.player.as_ref().filter(|player| !(is_broken && player.is_untouched())) else {
            let failure = if is_broken { Some("the model has errors") } else { session.start_failure.as_deref() };
            return failure.into_iter().for_each(|cause| {
                widgets::remark(ui, palette.doubt, icon::WARNING, &format!("No run can start: {cause}."))
            });
        };
        if session.is_current(player.meaning) {
            evidence_banner(ui, player, requests);
            halt_banner(ui, session, player);
        } else if !player.is_untouched() {
            let text = "Out of date: the model has changed since this run. Restart begins a new one.";
            widgets::banner(ui, palette.doubt, |ui| widgets::remark(ui, palette.doubt, icon::CLOCK_COUNTDOWN, text));
        }
        let side = (ui.available_width() * 0.3).min(300.0);
        let column = |left, right| Frame::new().inner_margin(Margin { left, right, top: 0, bottom: 0 });
        Panel::right("variables")
            .frame(column(8, 0))
            .resizable(false)
            .exact_size(side)
            .show(ui, |ui| variables(ui, player, requests));
        if let Some(graph) = &mut self.graph {
            CentralPanel::default().frame(column(0, 8)).show(ui, |ui| graph.show(ui, player, requests));
            return;
        }
        if player.showing.is_none() {
            Panel::left("choices")
                .frame(column(0, 8))
                .resizable(false)
                .exact_size(side)
                .show(ui, |ui| choices(ui, session, player, requests));
        }
        let left = if player.showing.is_none() { 8 } else { 0 };
        CentralPanel::default().frame(column(left, 8)).show(ui, |ui| self.timeline.show(ui, session, player, requests));
    }

    fn controls(&mut self, ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
        Action::Step.text_button(ui, Some(session), requests);
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            for action in [Action::Restart, Action::Back, Action::Play, Action::Forward] {
                action.icon_button(ui, Some(session), requests);
            }
        });
        let speed = ComboBox::from_id_salt("speed").width(74.0).selected_text(format!("{}/s", session.speed)).show_ui(
            ui,
            |ui| {
                let chosen = SPEEDS
                    .into_iter()
                    .filter(|speed| ui.selectable_label(*speed == session.speed, format!("{speed}/s")).clicked());
                requests.extend(chosen.map(Simulation::SetSpeed).map(Request::Simulate));
            },
        );
        named(speed.response, "Speed").on_hover_text("Steps per second of playback");
        let Some(player) = &session.player else { return };
        ui.weak(format!("Step {} of {}", player.simulator.position(), player.last_step()));
        if !session.draft.lines.is_empty() {
            settings_switch(ui, session, player, requests);
        }
        widgets::right_aligned(ui, |ui| {
            let toggle = ui.selectable_label(self.graph.is_some(), format!("{} Graph", icon::GRAPH));
            if named(toggle, "Graph").on_hover_text("Show the run's states as a graph").clicked() {
                self.graph = self.graph.is_none().then(RunGraph::default);
            }
        });
    }
}

/// It shows how the run was made, which is without settings that do not fit the model.
fn settings_switch(ui: &mut Ui, session: &Session, player: &Player, requests: &mut Vec<Request>) {
    let mut on = player.has_settings();
    let fits = session
        .draft
        .trial
        .as_ref()
        .is_some_and(|trial| trial.verdicts.model.is_some() && session.is_current(trial.verdicts.meaning));
    let text = RichText::new("With settings").color(Palette::of(ui).setting);
    let switch = named(ui.add_enabled(fits, egui::Checkbox::new(&mut on, text)), "Simulate with settings")
        .on_disabled_hover_text("The settings have a mistake, or have not been checked on the present model.");
    requests.extend(switch.changed().then_some(Request::UseSettings(on)));
}

fn evidence_banner(ui: &mut Ui, player: &Player, requests: &mut Vec<Request>) {
    let Some(showing) = &player.showing else { return };
    let (palette, runs) = (Palette::of(ui), &showing.evidence.runs);
    widgets::banner(ui, palette.run, |ui| {
        ui.spacing_mut().interact_size.y = 18.0;
        ui.horizontal_wrapped(|ui| {
            ui.colored_label(palette.run, format!("{} {}", icon::PLAY_CIRCLE, showing.title));
            for (index, run) in runs.iter().enumerate().filter(|_| runs.len() > 1) {
                let button = egui::Button::selectable(index == showing.run, format!("Run {}", index + 1)).small();
                if ui.add(button).on_hover_text(&run.caption).clicked() {
                    requests
                        .push(Request::ShowRun(index, run.lookalike.as_ref().map_or(0, |lookalike| lookalike.step)));
                }
            }
            ui.label(sentence(&showing.run().caption));
            if let Some(alike) = &showing.run().lookalike {
                let agents: Vec<&str> =
                    alike.agents.iter().map(|agent| player.simulator.model().agents[*agent].name.as_str()).collect();
                let text = format!(
                    "To {}, step {} looks like step {} of run {}.",
                    agents.join(" and "),
                    alike.step,
                    alike.other_step,
                    alike.other_run + 1
                );
                requests.extend(ui.link(text).clicked().then_some(Request::ShowRun(alike.other_run, alike.other_step)));
            }
        });
    });
}

fn halt_banner(ui: &mut Ui, session: &Session, player: &Player) {
    let (model, Some(halt)) = (player.model(), player.halt().filter(|_| !player.is_untouched())) else { return };
    let (headline, blocked) = (halt.describe(model), halt.blocked_agents());
    let reasons = blocked.iter().take(4).map(|agent| {
        let (name, obstacles) = (&model.agents[*agent].name, obstacles(session.project(), player, *agent));
        match obstacles.first_key_value() {
            Some((action, reason)) => format!(" {name} cannot {action}: {reason}."),
            None => format!(" {name} has no transition from here."),
        }
    });
    let (color, text) = (Palette::of(ui).doubt, format!("{}.{}", sentence(&headline), reasons.collect::<String>()));
    widgets::banner(ui, color, |ui| widgets::remark(ui, color, icon::HAND_PALM, &text));
}

fn choices(ui: &mut Ui, session: &Session, player: &Player, requests: &mut Vec<Request>) {
    widgets::caption(ui, "Next round");
    let model = player.simulator.model();
    ui.add_enabled_ui(session.is_current(player.meaning), |ui| {
        let area = egui::ScrollArea::vertical().id_salt("choices").auto_shrink(false).min_scrolled_height(0.0);
        area.show_rows(ui, widgets::ROW_HEIGHT, model.agents.len(), |ui, range| {
            for agent in range.map(AgentId::new) {
                ui.horizontal(|ui| choice(ui, session, player, agent, requests));
            }
        });
    });
}

fn choice(ui: &mut Ui, session: &Session, player: &Player, id: AgentId, requests: &mut Vec<Request>) {
    let (model, state) = (player.simulator.model(), player.simulator.state());
    let (agent, chosen) = (&model.agents[id], player.chosen.picks.get(&id).copied());
    let text = |picked: Option<MoveId>| picked.map_or("by chance".to_owned(), |picked| agent.action_of(picked).label());
    widgets::cell(ui, ui.available_width() * 0.4, &agent.name);
    let menu = ComboBox::from_id_salt(("choice", id.index()))
        .width(ui.available_width())
        .truncate()
        .selected_text(text(chosen));
    let menu = menu.show_ui(ui, |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        for picked in [None].into_iter().chain(model.legal_moves(id, state).into_iter().map(Some)) {
            let response = ui.selectable_label(picked == chosen, text(picked));
            requests.extend(response.clicked().then_some(Request::Simulate(Simulation::Choose(id, picked))));
            let arrows =
                picked.filter(|_| response.hovered()).into_iter().flat_map(|picked| &agent.moves[picked].transitions);
            requests.extend(arrows.map(|index| Request::Light(Element::Transition(agent.machine, *index))));
        }
        for (action, reason) in obstacles(session.project(), player, id) {
            ui.add_enabled(false, egui::Button::selectable(false, format!("{action}: {reason}")));
        }
    });
    named(menu.response, &format!("Action of {}", agent.name)).on_disabled_hover_text("This run is out of date.");
}

/// Those that the last round changed come first, so that they are in sight.
fn variables(ui: &mut Ui, player: &Player, requests: &mut Vec<Request>) {
    widgets::caption(ui, "Variables");
    let (palette, model, now) = (Palette::of(ui), player.simulator.model(), player.simulator.state());
    let before = player.motion().map_or(now, |motion| motion.before);
    let mut order: Vec<VarId> = model.variables.indices().collect();
    order.sort_by_key(|variable| before[*variable] == now[*variable]);
    widgets::rows(ui, "variables", order.len(), None, |ui, index| {
        let variable = order[index];
        let (name, new) = (model.variable_name(variable), model.value_name(variable, now[variable]));
        let (value, color) = match before[variable] == now[variable] {
            true => (new, palette.text),
            false => (format!("{} → {new}", model.value_name(variable, before[variable])), palette.run),
        };
        let response = widgets::row(ui, &format!("{name}: {value}"), false, |ui| {
            widgets::right_aligned(ui, |ui| {
                widgets::line(ui, RichText::new(&value).small().color(color));
                ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                    widgets::line(ui, RichText::new(&name).small().weak())
                });
            });
        });
        if let Some(element) = elements::at(&model.variables[variable].origin) {
            requests.extend(response.hovered().then_some(Request::Light(element)));
        }
    });
}
