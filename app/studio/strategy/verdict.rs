//! What stands below the verdict of a strategy formula.

use cellwright_engine::check::{Answer, Detail, Verdict};
use cellwright_engine::{strategy, sweep};
use egui::{RichText, Ui};
use egui_phosphor::regular as icon;

use super::{StrategyRequest, ask, checked};
use crate::studio::request::Request;
use crate::studio::session::Session;
use crate::studio::widgets::{self, named};

pub fn show(ui: &mut Ui, session: &Session, index: usize, answer: &Answer, requests: &mut Vec<Request>) {
    let Some((model, id)) = checked(session, index).filter(|(model, id)| strategy::is_about_strategies(model, *id))
    else {
        return;
    };
    let name = session.properties()[index].name.clone();
    let (text, purpose) = match (&answer.verdict, &answer.detail) {
        (Verdict::Value, _) => (format!("{} {}", icon::TABLE, sweep::summary(answer)), "Least budgets"),
        (_, Some(Detail::Budget(_))) => (format!("{} What is known", icon::TABLE), "Least budgets"),
        (Verdict::Holds, _) => (format!("{} Play the strategy", icon::STRATEGY), "Play the strategy"),
        (Verdict::Fails, _) => (format!("{} Try it yourself", icon::STRATEGY), "Play the strategy"),
        _ => return,
    };
    ui.horizontal(|ui| {
        ui.spacing_mut().interact_size.y = 18.0;
        ui.add_space(26.0);
        let link = named(ui.link(RichText::new(text).small()), &format!("{purpose} of {name}"));
        ask(requests, link.on_hover_text(purpose).clicked(), || StrategyRequest::Open(index));
        widgets::line(ui, RichText::new("Strategies see the whole state.").small().weak());
        if answer.verdict == Verdict::Holds && strategy::own_views(model, id).is_some() {
            let link = named(ui.link(RichText::new("Do own views suffice?").small()), &format!("Own views for {name}"));
            let link = link
                .on_hover_text("Looks for config-settings, which read only each agent's view, that achieve the goal");
            ask(requests, link.clicked(), || StrategyRequest::AskOwnViews(index));
        }
    });
}
