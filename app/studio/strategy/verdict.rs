//! What stands below the verdict of a strategy formula.

use cellwright_engine::check::{Answer, Detail, Verdict};
use cellwright_engine::{strategy, sweep};
use egui::{RichText, Ui};
use egui_phosphor::regular as icon;

use super::{StrategyRequest, ask, checked};
use crate::studio::request::Request;
use crate::studio::session::Session;
use crate::studio::views::parts;
use crate::studio::widgets;

pub fn show(ui: &mut Ui, session: &Session, index: usize, answer: &Answer, requests: &mut Vec<Request>) {
    let Some((model, id)) = checked(session, index).filter(|(model, id)| strategy::is_about_strategies(model, *id))
    else {
        return;
    };
    let name = session.properties()[index].name.clone();
    let (sign, text, purpose) = match (&answer.verdict, &answer.detail) {
        (Verdict::Value, _) => (icon::TABLE, sweep::summary(answer), "Least budgets"),
        (_, Some(Detail::Budget(_))) => (icon::TABLE, "What is known".to_owned(), "Least budgets"),
        (Verdict::Holds, _) => (icon::STRATEGY, "Play the strategy".to_owned(), "Play the strategy"),
        (Verdict::Fails, _) => (icon::STRATEGY, "Try it yourself".to_owned(), "Play the strategy"),
        _ => return,
    };
    parts::below_verdict(ui, |ui| {
        let link = parts::link(ui, sign, &text, &format!("{purpose} of {name}"));
        ask(requests, link.on_hover_text(purpose).clicked(), || StrategyRequest::Open(index));
        if answer.verdict == Verdict::Holds && strategy::own_views(model, id).is_some() {
            let link = parts::link(ui, icon::EYE, "Do own views suffice?", &format!("Own views for {name}"));
            let help = "Looks for config-settings, which read only each agent's view, that achieve the goal";
            ask(requests, link.on_hover_text(help).clicked(), || StrategyRequest::AskOwnViews(index));
        }
        widgets::line(ui, RichText::new("Strategies see the whole state.").small().weak());
    });
}
