//! The pane: a property's least budgets, and the game against its strategy.

use cellwright_engine::budget::Finding;
use egui::Ui;
use egui_phosphor::regular as icon;

use super::{Game, StrategyRequest, Subject, ask, board, trade_off};
use crate::studio::request::Request;
use crate::studio::session::Session;
use crate::studio::views::{Page, Work, parts, plot};
use crate::studio::widgets::{self, ROW_HEIGHT};

const TABLE_WIDTH: f32 = 130.0;
const MOST_DOUBTS_LISTED: usize = 7;

#[derive(Default)]
pub struct StrategyPage;

impl Page for StrategyPage {
    fn show(&mut self, ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
        let Some(subject) = &session.strategy.subject else { return };
        let (change, height) = (subject.basis.change(session), plot::height(ui, 0.38));
        parts::heading(ui, &subject.property.name, &subject.property.formula, &subject.basis);
        ask(requests, parts::progress(ui, super::progress(session)), || StrategyRequest::Stop);
        if let Some(change) = change {
            parts::out_of_date(ui, change);
            parts::footnote(ui, "Check again, and follow the link below the verdict.");
        }
        egui::ScrollArea::vertical().id_salt("strategy").auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
            ui.add_enabled_ui(change.is_none(), |ui| {
                subject.inquiry.iter().for_each(|inquiry| inquiry.show(ui, subject.basis.settings(), requests));
                subject.least.iter().for_each(|least| least_budgets(ui, least, subject.picked, height, requests));
                games(ui, session, subject, requests);
            });
        });
    }
}

fn least_budgets(ui: &mut Ui, least: &Finding, picked: Option<usize>, height: f32, requests: &mut Vec<Request>) {
    parts::section(ui, if least.not_ruled_out.is_some() { "Known to suffice" } else { "Least budgets" });
    if least.budgets.is_empty() {
        ui.label(if least.not_ruled_out.is_some() { "No budget is known to suffice." } else { "No budget suffices." });
    } else if least.accounts.len() == 2 {
        ui.horizontal_top(|ui| {
            let clicked = ui.vertical(|ui| {
                ui.set_width(ui.available_width() - TABLE_WIDTH);
                trade_off::show(ui, least, picked, height)
            });
            requests.extend(clicked.inner.map(|budget| Request::Strategy(StrategyRequest::Pick(budget))));
            ui.vertical(|ui| table(ui, least, picked, height, requests));
        });
    } else {
        table(ui, least, picked, height, requests);
    }
    if let Some(possible) = &least.not_ruled_out {
        let listed = possible.iter().take(MOST_DOUBTS_LISTED).map(|amounts| trade_off::spelt(&least.accounts, amounts));
        let list = Vec::from_iter(listed.chain((possible.len() > MOST_DOUBTS_LISTED).then(|| "…".to_owned())));
        parts::setback(ui, &format!("not ruled out: any budget that suffices is at least one of {}", list.join("; ")));
    }
    if picked.is_none() && !least.budgets.is_empty() {
        ui.weak("Click a budget to play its strategy.");
    }
}

fn table(ui: &mut Ui, least: &Finding, picked: Option<usize>, height: f32, requests: &mut Vec<Request>) {
    let width = (ui.available_width() - 20.0) / least.accounts.len() as f32 - ui.spacing().item_spacing.x;
    let width = width.max(0.0);
    parts::column_titles(ui, least.accounts.iter().map(|name| (width, name.as_str())));
    parts::rows_within(ui, height - ROW_HEIGHT, "budgets", least.budgets.len(), None, |ui, index| {
        let amounts = &least.budgets[index];
        let name = format!("Budget {}", trade_off::spelt(&least.accounts, amounts));
        let row = widgets::row(ui, &name, picked == Some(index), |ui| {
            amounts.iter().for_each(|amount| widgets::cell(ui, width, amount.to_string()));
        });
        ask(requests, row.clicked(), || StrategyRequest::Pick(index));
    });
}

fn games(ui: &mut Ui, session: &Session, subject: &Subject, requests: &mut Vec<Request>) {
    match (&subject.games, subject.game()) {
        (Work::Ended(Ok(games)), Some(game)) => {
            ui.add_space(4.0);
            ui.horizontal_wrapped(|ui| controls(ui, subject, games, requests));
            board::show(ui, session, subject, game, requests);
        }
        (Work::Ended(Err(reason)), _) => parts::setback(ui, &format!("no strategy to show: {reason}")),
        (Work::Running(..), _) => drop(ui.weak("Working out a strategy, and rechecking it…")),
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
        ask(requests, button.on_hover_text(&game.strategy().formula).clicked(), || StrategyRequest::Play(index, 0));
    }
}
