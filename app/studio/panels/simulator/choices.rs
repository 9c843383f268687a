//! The next round: what each agent will do, and which outcome that will have.

use cellwright_engine::diagnostic::Place;
use cellwright_engine::model::{AgentId, MoveId, RuleId};
use cellwright_engine::project::{Element, Project, floor};
use cellwright_engine::step::{Cause, Fork, Obstacle};
use egui::{Button, ComboBox, RichText, Ui};
use egui_phosphor::regular as icon;

use crate::studio::elements;
use crate::studio::request::Request;
use crate::studio::session::{Player, Session, Simulation};
use crate::studio::widgets::{self, long_menu, named};

const NAME_SHARE: f32 = 0.36;

enum Row<'p> {
    Action(AgentId),
    Outcome(&'p Fork),
}

pub fn title(player: &Player) -> &'static str {
    let recorded = (player.position() < player.last_step()).then(|| player.run().moment(player.position() + 1).round);
    let branches = recorded.zip(player.preview()).is_some_and(|(recorded, preview)| recorded != preview.round);
    if branches { "Next round: a branch" } else { "Next round" }
}

pub fn show(ui: &mut Ui, session: &Session, player: &Player, requests: &mut Vec<Request>) {
    let rows = rows(player);
    ui.add_enabled_ui(session.is_current(player.meaning), |ui| {
        let area = egui::ScrollArea::vertical().id_salt("choices").auto_shrink(false).min_scrolled_height(0.0);
        area.show_rows(ui, widgets::ROW_HEIGHT, rows.len(), |ui, range| {
            for row in &rows[range] {
                ui.horizontal(|ui| match row {
                    Row::Action(agent) => action(ui, player, *agent, requests),
                    Row::Outcome(fork) => outcome(ui, session.project(), player, fork, requests),
                });
            }
        });
    });
}

/// Another agent's choices, and any outcomes, would give away what the agent cannot see.
fn rows(player: &Player) -> Vec<Row<'_>> {
    if let Some(agent) = player.seeing_as {
        return vec![Row::Action(agent)];
    }
    let model = player.model();
    let has_a_say = |id: &AgentId| model.agents[*id].moves.len() > 1 || model.agents.len() == 1;
    let actions = model.agents.indices().filter(has_a_say).map(|id| (id, Row::Action(id)));
    let forks = player.preview().into_iter().flat_map(|preview| &preview.forks);
    let mut rows: Vec<_> =
        actions.chain(forks.map(|fork| (model.updates[fork.update].owner, Row::Outcome(fork)))).collect();
    rows.sort_by_key(|(agent, _)| *agent);
    rows.into_iter().map(|(_, row)| row).collect()
}

/// A sign says who decides: the user, a strategy or chance.
fn decided(text: &str, is_chosen: bool, is_piloted: bool) -> RichText {
    match (is_piloted, is_chosen) {
        (true, _) => RichText::new(format!("{} {text}", icon::LOCK_SIMPLE)),
        (false, true) => RichText::new(format!("{} {text}", icon::HAND_POINTING)),
        (false, false) => RichText::new(format!("{} {text}", icon::DICE_FIVE)).weak(),
    }
}

fn action(ui: &mut Ui, player: &Player, id: AgentId, requests: &mut Vec<Request>) {
    let (model, legal) = (player.model(), player.legal_moves(id));
    let (agent, chosen) = (&model.agents[id], player.chosen.picks.get(&id).copied());
    let is_piloted = player.preview().is_some_and(|preview| preview.piloted.picks.contains_key(&id));
    let text = match player.preview().and_then(|preview| *preview.round.picks.get(id)?).or(chosen) {
        Some(picked) => decided(&model.describe_move(player.state(), id, picked), chosen.is_some(), is_piloted),
        None => RichText::new(if legal.is_empty() { "cannot act" } else { "could act" }).weak(),
    };
    widgets::cell(ui, ui.available_width() * NAME_SHARE, &agent.name);
    let menu = ComboBox::from_id_salt(("choice", id.index())).width(ui.available_width()).height(400.0).truncate();
    let menu = ui.add_enabled_ui(!is_piloted, |ui| {
        menu.selected_text(text).show_ui(ui, |ui| {
            let obstacles: Vec<Obstacle> = model.obstacles(id, player.state()).collect();
            long_menu(ui, 1 + legal.len() + obstacles.len(), |ui, index| match index.checked_sub(1 + legal.len()) {
                None => offer(ui, player, id, index.checked_sub(1).map(|index| legal[index]), requests),
                Some(index) => refusal(ui, player, id, &obstacles[index], requests),
            });
        })
    });
    named(menu.inner.response, &format!("Action of {}", agent.name)).on_disabled_hover_text(why_fixed(is_piloted));
}

fn why_fixed(is_piloted: bool) -> &'static str {
    if is_piloted { "A strategy decides this." } else { "This run is out of date." }
}

fn offer(ui: &mut Ui, player: &Player, id: AgentId, picked: Option<MoveId>, requests: &mut Vec<Request>) {
    let text = picked.map_or("by chance".to_owned(), |picked| player.model().describe_move(player.state(), id, picked));
    let response = ui.selectable_label(picked.as_ref() == player.chosen.picks.get(&id), text);
    requests.extend(response.clicked().then_some(Request::Simulate(Simulation::Choose(id, picked))));
    picked.filter(|_| response.hovered()).into_iter().for_each(|picked| light(player, id, picked, requests));
}

fn refusal(ui: &mut Ui, player: &Player, id: AgentId, obstacle: &Obstacle, requests: &mut Vec<Request>) {
    let reason = match &obstacle.cause {
        Cause::Guard(need) => need.clone(),
        Cause::Setting => format!("blocked by the setting {}", player.settings_for(id, obstacle.blocked)),
    };
    let text = format!("{}: {reason}", player.model().describe_move(player.state(), id, obstacle.blocked));
    if ui.add_enabled(false, Button::selectable(false, text)).contains_pointer() {
        light(player, id, obstacle.blocked, requests);
    }
}

fn light(player: &Player, id: AgentId, picked: MoveId, requests: &mut Vec<Request>) {
    let arrows = player.model().drawn_transitions(id, picked);
    requests.extend(arrows.map(|(machine, index)| Request::Light(Element::Transition(machine, index))));
    let lane = player.model().floor.as_ref().and_then(|plant| plant.lane(player.state(), id, picked));
    requests.extend(lane.map(|lane| Request::Light(Element::Floor(floor::Part::Lane(lane)))));
}

fn outcome(ui: &mut Ui, project: &Project, player: &Player, fork: &Fork, requests: &mut Vec<Request>) {
    let (model, Some(preview)) = (player.model(), player.preview()) else { return };
    let (update, fired) = (&model.updates[fork.update], preview.round.fired[fork.update]);
    let text = |(rule, probability): &(RuleId, Option<f64>)| {
        let odds = probability.map(|probability| format!("  ({}%)", (probability * 1000.0).round() / 10.0));
        outcome_text(project, player, fork, *rule) + &odds.unwrap_or_default()
    };
    let forced = player.chosen.rules.get(&fork.update).copied().filter(|forced| Some(*forced) == fired);
    let is_piloted = preview.piloted.rules.contains_key(&fork.update);
    let current = fork.rules.iter().find(|(rule, _)| Some(*rule) == fired).map(text).unwrap_or_default();
    let name = RichText::new(format!("  {} outcome", icon::ARROW_ELBOW_DOWN_RIGHT)).weak();
    widgets::cell(ui, ui.available_width() * NAME_SHARE, name);
    let menu = ComboBox::from_id_salt(("outcome", fork.update.index())).width(ui.available_width()).height(400.0);
    let menu = ui.add_enabled_ui(!is_piloted, |ui| {
        menu.truncate().selected_text(decided(&current, forced.is_some(), is_piloted)).show_ui(ui, |ui| {
            long_menu(ui, 1 + fork.rules.len(), |ui, index| {
                let option = index.checked_sub(1).map(|index| &fork.rules[index]);
                let rule = option.map(|(rule, _)| *rule);
                let response = ui.selectable_label(rule == forced, option.map_or("by chance".to_owned(), text));
                requests.extend(response.clicked().then_some(Request::Simulate(Simulation::Force(fork.update, rule))));
                let arrow =
                    rule.filter(|_| response.hovered()).and_then(|rule| elements::at(&update.rules[rule].origin));
                requests.extend(arrow.map(Request::Light));
            });
        })
    });
    named(menu.inner.response, &format!("Outcome for {}", model.agents[update.owner].name))
        .on_disabled_hover_text(why_fixed(is_piloted));
}

/// As it is drawn, or else by what it assigns.
fn outcome_text(project: &Project, player: &Player, fork: &Fork, rule: RuleId) -> String {
    let (model, rule) = (player.model(), &player.model().updates[fork.update].rules[rule]);
    if let Place::Element(Element::Outcome(machine, transition, position)) = rule.origin
        && let Some(machine) = project.machine(machine)
        && let Some(drawn) = machine.transitions.get(transition).and_then(|drawn| drawn.outcomes.get(position))
    {
        let effects = drawn.effects.split_whitespace().collect::<Vec<_>>().join(" ");
        return format!("to {}{}{effects}", drawn.to, if effects.is_empty() { "" } else { ", " });
    }
    let assigned = rule.assignments.iter().filter_map(|&(variable, value)| {
        let value = model.value_in_round(value, player.state(), &player.preview()?.round);
        let about = &model.variables[variable];
        let spelt =
            if about.domain.bounds().contains(value) { model.value_name(variable, value) } else { value.to_string() };
        Some(format!("{} := {spelt}", about.name))
    });
    Some(assigned.collect::<Vec<_>>().join("; ")).filter(|text| !text.is_empty()).unwrap_or("no change".to_owned())
}
