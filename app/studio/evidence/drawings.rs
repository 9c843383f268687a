//! The drawing twice, with the tokens of one run on each.

use std::sync::Arc;

use cellwright_engine::model::Model;
use cellwright_engine::step::{Entry, Recording, Simulator};
use egui::{RichText, Ui};

use super::{Pair, comparison, pair};
use crate::studio::canvas::Picture;
use crate::studio::canvas::camera::Camera;
use crate::studio::request::Request;
use crate::studio::session::{Player, Session};
use crate::studio::theme::Palette;
use crate::studio::views::{Page, Twins};
use crate::studio::widgets::{self, named, sentence};

const MOST_VALUES: usize = 8;

type Subject = (u64, [usize; 2]);

#[derive(Default)]
pub struct Drawings {
    twins: Twins,
    /// One for each side, with the evidence and the runs that they are for.
    players: Option<(Subject, [Player; 2])>,
}

impl Page for Drawings {
    fn show(&mut self, ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
        let Some((player, pair)) = session.current_player().and_then(|player| Some((player, pair(player)?))) else {
            return;
        };
        self.follow(session, player, &pair);
        let Some((_, players)) = &self.players else { return };
        Twins::footer(ui, |ui| likeness(ui, player, &pair));
        let mut chosen = None;
        let drawings = self.twins.show(ui, session, players, |ui, side| {
            let button = ui.selectable_label(side == pair.side, heading(&pair, side));
            chosen = chosen.or(button.on_hover_text("Put this run in the simulator").clicked().then_some(side));
            let values = RichText::new(own_values(player.model(), &pair, side));
            widgets::line(ui, values.small().color(Palette::of(ui).run));
        });
        for ((side, drawing), run) in drawings.into_iter().enumerate().zip(pair.pairing.runs) {
            if named(drawing, &format!("Drawing of run {}", run + 1)).clicked() || chosen == Some(side) {
                requests.push(Request::ShowRun(run, nearest_step(&pair, side)));
            }
        }
    }

    fn camera(&mut self) -> Option<&mut Camera> {
        Some(&mut self.twins.camera)
    }

    fn picture(&self, session: &Session, palette: &Palette) -> Option<Picture> {
        let (pair, (_, players)) = (pair(session.current_player()?)?, self.players.as_ref()?);
        Some(self.twins.picture(session, palette, players, |side| heading(&pair, side)))
    }
}

impl Drawings {
    fn follow(&mut self, session: &Session, player: &Player, pair: &Pair) {
        let subject = (session.evidence.watched, pair.pairing.runs);
        self.players.take_if(|(made_for, _)| *made_for != subject);
        let own = |trace| {
            let simulator = Simulator::following(Arc::clone(player.model()), Recording::of(trace), 0);
            Player::new(simulator, player.meaning, player.settings.clone())
        };
        let (_, players) = self.players.get_or_insert_with(|| (subject, pair.pairing.traces.map(own)));
        for (side, own) in players.iter_mut().enumerate() {
            if own.position() != nearest_step(pair, side) {
                own.simulator.go_to(nearest_step(pair, side));
            }
        }
    }
}

fn heading(pair: &Pair, side: usize) -> String {
    let (pairing, run) = (&pair.pairing, pair.pairing.runs[side] + 1);
    match pairing.step(side, pair.row) {
        Some(step) => format!("Run {run} at step {step}"),
        None if pair.row < pairing.meeting => format!("Run {run}, about to begin"),
        None => format!("Run {run}, over"),
    }
}

fn nearest_step(pair: &Pair, side: usize) -> usize {
    let end = if pair.row < pair.pairing.meeting { 0 } else { pair.pairing.traces[side].rounds.len() };
    pair.pairing.step(side, pair.row).unwrap_or(end)
}

/// The drawings do not show variables, which may be all that differs.
fn own_values(model: &Model, pair: &Pair, side: usize) -> String {
    let Some(states) = pair.pairing.states(pair.row) else { return " ".to_owned() };
    let value = |entry: Entry| format!("{} = {}", entry.name(model), entry.value(model, states[side]));
    match Vec::from_iter(comparison::differing(model, pair).into_iter().take(MOST_VALUES).map(value)) {
        values if values.is_empty() => "the very same state".to_owned(),
        values => values.join(", "),
    }
}

fn likeness(ui: &mut Ui, player: &Player, pair: &Pair) {
    let (mark, color, words) = comparison::likeness(Palette::of(ui), player.model(), &pair.pairing, pair.row);
    let point = if pair.row == pair.pairing.meeting { ", and this is where knowledge fails" } else { "" };
    ui.vertical_centered(|ui| {
        widgets::line(ui, RichText::new(format!("{mark} {}{point}.", sentence(&words))).color(color))
    });
}
