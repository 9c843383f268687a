//! The pane: a property's least budgets, and the game against its strategy.

use cellwright_engine::budget::Finding;
use egui::{RichText, Ui};
use egui_phosphor::regular as icon;

use super::{Game, StrategyRequest, Subject, ask, board, trade_off};
use crate::studio::request::Request;
use crate::studio::session::Session;
use crate::studio::theme::Palette;
use crate::studio::views::Page;
use crate::studio::widgets::{self, named};

const PLOT_HEIGHT: f32 = 190.0;
const TABLE_WIDTH: f32 = 150.0;
const MOST_ROWS_IN_SIGHT: usize = 7;

#[derive(Default)]
pub struct StrategyPage;

impl Page for StrategyPage {
    fn show(&mut self, ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
        let Some(subject) = &session.strategy.subject else {
            return drop(ui.weak("Check a strategy formula, and follow the link below its verdict."));
        };
        egui::ScrollArea::vertical().id_salt("strategy").auto_shrink(false).show(ui, |ui| {
            ui.label(RichText::new(&subject.property.name).size(15.0));
            ui.label(RichText::new(&subject.property.formula).monospace().weak());
            let is_current = subject.is_current(session);
            if !is_current {
                let text = "Out of date: the model or the formula has changed. Check again.";
                widgets::remark(ui, Palette::of(ui).doubt, icon::CLOCK_COUNTDOWN, text);
            }
            ui.add_enabled_ui(is_current, |ui| {
                subject.inquiry.iter().for_each(|inquiry| inquiry.show(ui));
                subject.least.iter().for_each(|least| least_budgets(ui, least, subject.picked, requests));
                games(ui, session, subject, requests);
            });
            if subject.is_busy() {
                ask(requests, widgets::button(ui, icon::STOP_CIRCLE, "Stop").clicked(), || StrategyRequest::Stop);
            }
        });
    }
}

fn least_budgets(ui: &mut Ui, least: &Finding, picked: Option<usize>, requests: &mut Vec<Request>) {
    widgets::caption(ui, if least.not_ruled_out.is_some() { "Known to suffice" } else { "Least budgets" });
    if least.budgets.is_empty() {
        ui.label(if least.not_ruled_out.is_some() { "No budget is known to suffice." } else { "No budget suffices." });
    } else if least.accounts.len() == 2 {
        ui.horizontal_top(|ui| {
            let clicked = ui.vertical(|ui| {
                ui.set_width(ui.available_width() - TABLE_WIDTH);
                trade_off::show(ui, least, picked, PLOT_HEIGHT)
            });
            requests.extend(clicked.inner.map(|budget| Request::Strategy(StrategyRequest::Pick(budget))));
            ui.vertical(|ui| table(ui, least, picked, requests));
        });
    } else {
        table(ui, least, picked, requests);
    }
    if let Some(possible) = &least.not_ruled_out {
        let list = Vec::from_iter(
            possible.iter().take(MOST_ROWS_IN_SIGHT).map(|amounts| trade_off::spelt(&least.accounts, amounts)),
        );
        let more = if possible.len() > list.len() { "; …" } else { "" };
        let text = format!("Not ruled out: any budget that suffices is at least one of {}{more}.", list.join("; "));
        widgets::remark(ui, Palette::of(ui).doubt, icon::QUESTION, &text);
    }
    if picked.is_none() && !least.budgets.is_empty() {
        ui.weak("Click a budget to play its strategy.");
    }
}

fn table(ui: &mut Ui, least: &Finding, picked: Option<usize>, requests: &mut Vec<Request>) {
    let width = (ui.available_width() - 20.0) / least.accounts.len() as f32 - ui.spacing().item_spacing.x;
    ui.horizontal(|ui| {
        ui.add_space(5.0);
        least.accounts.iter().for_each(|name| widgets::cell(ui, width, RichText::new(name).small().weak()));
    });
    let height = least.budgets.len().min(MOST_ROWS_IN_SIGHT) as f32 * widgets::ROW_HEIGHT;
    ui.allocate_ui(egui::vec2(ui.available_width(), height), |ui| {
        widgets::rows(ui, "budgets", least.budgets.len(), None, |ui, index| {
            let amounts = &least.budgets[index];
            let name = format!("Budget {}", trade_off::spelt(&least.accounts, amounts));
            let row = widgets::row(ui, &name, picked == Some(index), |ui| {
                amounts.iter().for_each(|amount| widgets::cell(ui, width, amount.to_string()));
            });
            ask(requests, row.clicked(), || StrategyRequest::Pick(index));
        });
    });
}

fn games(ui: &mut Ui, session: &Session, subject: &Subject, requests: &mut Vec<Request>) {
    match (&subject.games, subject.game()) {
        (Some(Ok(games)), Some(game)) => {
            ui.add_space(4.0);
            ui.horizontal_wrapped(|ui| controls(ui, subject, games, requests));
            board::show(ui, session, subject, game, requests);
        }
        (Some(Err(reason)), _) => {
            widgets::remark(ui, Palette::of(ui).doubt, icon::QUESTION, &format!("No strategy to show: {reason}."))
        }
        _ if subject.searching.is_some() => drop(ui.weak("Working out a strategy, and rechecking it…")),
        _ => {}
    }
}

fn controls(ui: &mut Ui, subject: &Subject, games: &[Game], requests: &mut Vec<Request>) {
    let (shown, start) = subject.shown;
    let again = widgets::button(ui, icon::ARROW_COUNTER_CLOCKWISE, "Play from the start");
    ask(requests, again.clicked(), || StrategyRequest::Play(shown, start));
    let starts = games[shown].strategy().starts.len();
    if starts > 1 {
        let next = widgets::button(ui, icon::SHUFFLE, "Another start")
            .on_hover_text(format!("This is start {} of {starts}", start + 1));
        ask(requests, next.clicked(), || StrategyRequest::Play(shown, (start + 1) % starts));
    }
    for (index, game) in games.iter().enumerate().filter(|_| games.len() > 1) {
        let button = ui.selectable_label(index == shown, format!("Game {}", index + 1));
        let button = named(button, &format!("Game {}", index + 1)).on_hover_text(&game.strategy().formula);
        ask(requests, button.clicked(), || StrategyRequest::Play(index, 0));
    }
}
