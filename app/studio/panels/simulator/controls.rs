//! The two rows of controls: moving through the run, and making more of it.

use std::hash::{BuildHasher, RandomState};

use cellwright_engine::model::AgentId;
use egui::{Button, ComboBox, DragValue, Key, RichText, Slider, TextEdit, TextStyle, Ui};
use egui_phosphor::regular as icon;

use super::export::export;
use crate::studio::request::Request;
use crate::studio::session::{Player, SPEEDS, Session, Simulation};
use crate::studio::shell::Action;
use crate::studio::theme::Palette;
use crate::studio::widgets::{self, long_menu, named};

const FRESH_SEEDS: u64 = 100_000;

/// `extras` goes at the right end, from right to left.
pub fn transport(ui: &mut Ui, session: &Session, requests: &mut Vec<Request>, extras: impl FnOnce(&mut Ui)) {
    Action::Step.text_button(ui, Some(session), requests);
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        for action in [Action::Restart, Action::Back, Action::Play, Action::Forward] {
            action.icon_button(ui, Some(session), requests);
        }
    });
    let speed = ComboBox::from_id_salt("speed").width(64.0).selected_text(format!("{}/s", session.speed));
    let speed = speed.show_ui(ui, |ui| {
        let is_clicked = |speed: &f32| ui.selectable_label(*speed == session.speed, format!("{speed}/s")).clicked();
        requests.extend(SPEEDS.into_iter().filter(is_clicked).map(Simulation::SetSpeed).map(Request::Simulate));
    });
    named(speed.response, "Speed").on_hover_text("Steps per second of playback");
    let Some(player) = &session.player else { return };
    widgets::right_aligned(ui, |ui| {
        extras(ui);
        if !session.draft.lines.is_empty() {
            settings_switch(ui, session, player, requests);
        }
        scrubber(ui, player, requests);
    });
}

/// Laid out from the right, so that the slider takes the room that is left.
fn scrubber(ui: &mut Ui, player: &Player, requests: &mut Vec<Request>) {
    let (mut step, last) = (player.position(), player.last_step());
    let digits = last.max(10).ilog10() as f32 + 1.0;
    let text = format!("Step {step} of {last}");
    named(ui.weak(format!("of {last}")), &text);
    let field = DragValue::new(&mut step).range(0..=last).speed(0.2).update_while_editing(false);
    named(ui.add_sized([16.0 + 8.0 * digits, 20.0], field), "Go to step").on_hover_text("The step on show");
    if ui.available_width() > 40.0 {
        ui.spacing_mut().slider_width = ui.available_width() - 4.0;
        let slider = Slider::new(&mut step, 0..=last.max(1)).show_value(false).trailing_fill(last > 0).smart_aim(false);
        named(ui.add_enabled(last > 0, slider), "Scrub").on_disabled_hover_text("The run has no steps yet.");
    }
    requests.extend((step != player.position()).then_some(Request::GoToStep(step)));
}

/// It shows how the run was made, which is without settings that do not fit the model.
fn settings_switch(ui: &mut Ui, session: &Session, player: &Player, requests: &mut Vec<Request>) {
    let mut on = player.has_settings();
    let trial = session.draft.trial.as_ref();
    let fits = trial.is_some_and(|trial| trial.verdicts.model.is_some() && session.is_current(trial.verdicts.meaning));
    let text = RichText::new("With settings").color(Palette::of(ui).setting);
    let switch = named(ui.add_enabled(fits, egui::Checkbox::new(&mut on, text)), "Simulate with settings")
        .on_disabled_hover_text("The settings have a mistake, or have not been checked on the present model.");
    requests.extend(switch.changed().then_some(Request::UseSettings(on)));
}

pub fn tools(ui: &mut Ui, session: &Session, player: &Player, condition: &mut String, requests: &mut Vec<Request>) {
    let mut asked = Vec::new();
    seed(ui, session, &mut asked);
    let is_current = session.is_current(player.meaning);
    until(ui, session, is_current, condition, &mut asked);
    see_as(ui, player, &mut asked);
    branches(ui, player, &mut asked);
    let keep = ui.menu_button(format!("{} Keep", icon::FLOPPY_DISK), |ui| {
        let obstacle = session.scenario_obstacle();
        let save = ui.add_enabled(obstacle.is_none(), Button::new("Save as a scenario"));
        asked.extend(
            save.on_disabled_hover_text(obstacle.unwrap_or_default()).clicked().then_some(Simulation::SaveScenario),
        );
        requests.extend(ui.button("Export as CSV…").clicked().then(|| Request::Export(export(player, "csv"))));
        requests.extend(ui.button("Export as JSON…").clicked().then(|| Request::Export(export(player, "json"))));
    });
    named(keep.response, "Keep the run").on_hover_text("Save this branch in the project, or export it");
    requests.extend(asked.into_iter().map(Request::Simulate));
}

fn seed(ui: &mut Ui, session: &Session, asked: &mut Vec<Simulation>) {
    let mut seed = session.simulation.seed;
    let field = ui.add(DragValue::new(&mut seed).prefix("Seed ").speed(0.1).update_while_editing(false));
    named(field, "Seed").on_hover_text("The same seed and the same choices give the same run");
    ui.add_space(-ui.spacing().item_spacing.x);
    if widgets::icon_button(ui, icon::DICE_FIVE, "Another seed").clicked() {
        seed = (RandomState::new().hash_one(seed) % FRESH_SEEDS) as u32;
    }
    asked.extend((seed != session.simulation.seed).then_some(Simulation::SetSeed(seed)));
}

fn until(ui: &mut Ui, session: &Session, is_current: bool, condition: &mut String, asked: &mut Vec<Simulation>) {
    let is_running = session.simulation.until.is_running();
    let (sign, name) = if is_running { (icon::STOP, "Stop running") } else { (icon::FAST_FORWARD, "Run until") };
    let button = named(ui.add_enabled(is_current, Button::new(format!("{sign} {name}"))), name)
        .on_hover_text("Goes on until the condition holds, the run ends, or a million rounds have passed")
        .on_disabled_hover_text("This run is out of date.");
    let width = (ui.max_rect().width() - 620.0).clamp(130.0, 420.0);
    let field = TextEdit::singleline(condition).font(TextStyle::Monospace).hint_text("the end; or a condition");
    let field = named(ui.add(field.desired_width(width)), "Condition to run until");
    let is_entered = is_current && field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    if button.clicked() && is_running {
        asked.push(Simulation::StopRunning);
    } else if button.clicked() || is_entered {
        asked.push(Simulation::RunUntil(condition.clone()));
    }
}

fn see_as(ui: &mut Ui, player: &Player, asked: &mut Vec<Simulation>) {
    let agents = &player.model().agents;
    let text =
        |agent: Option<AgentId>| agent.map_or("See everything".to_owned(), |id| format!("See as {}", agents[id].name));
    let menu = ui.menu_button(format!("{} {}", icon::EYE, text(player.seeing_as)), |ui| {
        long_menu(ui, agents.len(), |ui, index| {
            // The environment sees everything.
            let agent = (index > 0).then(|| AgentId::new(index));
            asked.extend(
                ui.selectable_label(agent == player.seeing_as, text(agent))
                    .clicked()
                    .then_some(Simulation::SeeAs(agent)),
            );
        });
    });
    named(menu.response, "Point of view").on_hover_text("Hide what an agent cannot see, and show what it knows");
}

fn branches(ui: &mut Ui, player: &Player, asked: &mut Vec<Simulation>) {
    let (all, current) = (player.simulator.runs().branches(), player.simulator.runs().current());
    let title = format!("Branch {} of {}", current + 1, all.len());
    let menu = ui.menu_button(format!("{} {title}", icon::GIT_BRANCH), |ui| {
        long_menu(ui, all.len(), |ui, index| {
            let origin = all[index].left_at.map(|step| format!(", leaves after step {step}")).unwrap_or_default();
            let text =
                format!("Branch {}: {}{origin}", index + 1, widgets::counted(all[index].run.last_step(), "step"));
            asked
                .extend(ui.selectable_label(index == current, text).clicked().then_some(Simulation::ShowBranch(index)));
        });
        ui.separator();
        let begin = ui.button(format!("Branch off after step {}", player.position()));
        asked.extend(
            begin
                .on_hover_text("Choosing differently at any step does that too")
                .clicked()
                .then_some(Simulation::BranchOff),
        );
        let forget = ui.add_enabled(all.len() > 1, Button::new("Forget this branch"));
        asked.extend(forget.on_disabled_hover_text("It is the only one.").clicked().then_some(Simulation::DropBranch));
    });
    named(menu.response, &title);
}
