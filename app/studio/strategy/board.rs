//! The game on show: gauges, what the strategy does, and the moves that are the user's to try.

use cellwright_engine::project::Project;
use cellwright_engine::step::{Choices, Round};
use cellwright_engine::strategy::{Position, Side, Standing};
use egui::{ProgressBar, RichText, Ui};
use egui_phosphor::regular as icon;

use super::{Game, StrategyRequest, Subject, arrows_of, ask};
use crate::studio::request::Request;
use crate::studio::session::{Player, Session};
use crate::studio::theme::Palette;
use crate::studio::views::parts;
use crate::studio::widgets::{self, counted, named};

const MOST_MOVES_LISTED: usize = 200;

pub(super) fn show(ui: &mut Ui, session: &Session, subject: &Subject, game: &Game, requests: &mut Vec<Request>) {
    let (palette, strategy) = (Palette::of(ui), game.strategy());
    if let Some(player) = game.player(session) {
        let memory = player.simulator.situation().memory;
        gauges(ui, game, game.play.levels(memory));
        match game.play.standing(memory) {
            Standing::Open(position) if !position.turns.is_empty() => {
                moves(ui, session.project(), player, game, position, requests)
            }
            _ => widgets::remark(ui, palette.run, icon::FLAG_CHECKERED, &game.play.news(player.model(), memory)),
        }
    }
    ui.add_space(4.0);
    let rechecked = format!("It has {}, which were all rechecked.", counted(strategy.positions.len(), "position"));
    let legend = format!("Its transitions carry {} on the drawing. It sees the whole state.", icon::STRATEGY);
    parts::footnote(ui, &format!("{} {rechecked} {legend}", strategy.caption(&subject.model)));
}

/// A gauge without a capacity is as long as the most that the strategy ever counts on.
fn gauges(ui: &mut Ui, game: &Game, levels: &[i64]) {
    let palette = Palette::of(ui);
    for ((account, level), most) in game.strategy().accounts.iter().zip(levels).zip(&game.most) {
        let text = account.capacity.map_or_else(|| level.to_string(), |capacity| format!("{level} of {capacity}"));
        let share = *level as f32 / account.capacity.unwrap_or(*most).max(*level).max(1) as f32;
        ui.horizontal(|ui| {
            widgets::cell(ui, ui.available_width() * 0.3, &account.name);
            widgets::cell(ui, 64.0, &text);
            let bar = ProgressBar::new(share).desired_height(10.0).corner_radius(2).fill(palette.run);
            named(ui.add(bar), &format!("Gauge of {}: {text}", account.name));
        });
    }
}

fn moves(
    ui: &mut Ui,
    project: &Project,
    player: &Player,
    game: &Game,
    position: &Position,
    requests: &mut Vec<Request>,
) {
    let (palette, strategy, model) = (Palette::of(ui), game.strategy(), player.model());
    let rounds = || position.turns.iter().flat_map(|turn| &turn.replies).map(|reply| &reply.round);
    if let (Side::Coalition, Some(round)) = (strategy.winner, rounds().next()) {
        widgets::remark(
            ui,
            palette.good,
            icon::STRATEGY,
            &format!("The strategy does {}.", strategy.own_actions(model, round)),
        );
    }
    let time = position.rounds_left.map(|rounds| format!(", with {} left", counted(rounds as usize, "round")));
    parts::section(ui, &format!("Your move{}", time.unwrap_or_default()));
    let memory = player.simulator.situation().memory;
    let can_pay = |round: &&Round| game.play.levels_after(model, &position.state, memory, &round.picks).is_some();
    ui.spacing_mut().item_spacing.y = 0.0;
    let mut payable = rounds().filter(can_pay).map(|round| (round, strategy.other_actions(model, round)));
    let tried = Vec::from_iter(payable.by_ref().take(MOST_MOVES_LISTED));
    for (index, (round, actions)) in tried.iter().enumerate() {
        let alike = |others: &[(&Round, String)]| others.iter().filter(|(_, other)| other == actions).count();
        let own = match actions.as_str() {
            _ if alike(&tried) > 1 => format!("{actions}, outcome {}", alike(&tried[..=index])),
            "nothing" => "Next round".to_owned(),
            _ => actions.clone(),
        };
        let answer = (strategy.winner == Side::Opponents)
            .then(|| format!("is answered by {}", strategy.own_actions(model, round)));
        let name =
            format!("Try {own}{}", answer.as_ref().map(|answer| format!(", which {answer}")).unwrap_or_default());
        let row = widgets::row(ui, &name, false, |ui| {
            ui.colored_label(palette.accent, icon::PLAY);
            widgets::line(ui, &own);
            answer.iter().for_each(|answer| drop(widgets::line(ui, RichText::new(answer).weak())));
        });
        if row.hovered() {
            requests
                .extend(arrows_of(project, model, &position.state, round, |_| true).into_iter().map(Request::Light));
        }
        ask(requests, row.clicked(), || StrategyRequest::Step(Choices::of(round)));
    }
    if payable.next().is_some() {
        parts::footnote(ui, "There are more moves. The simulator offers them all.");
    } else if tried.is_empty() {
        widgets::remark(ui, palette.run, icon::FLAG_CHECKERED, "The game is over: what is left pays for no move.");
    }
}
