//! The drawing twice, with the tokens of one run on each.

use std::sync::Arc;

use cellwright_engine::model::Model;
use cellwright_engine::step::{Entry, Recording, Simulator};
use egui::{CentralPanel, Frame, Margin, Panel, RichText, Ui, UiBuilder, vec2};

use super::{Pair, comparison, pair};
use crate::studio::canvas::camera::Camera;
use crate::studio::canvas::{Picture, Still};
use crate::studio::request::Request;
use crate::studio::session::{Player, Session};
use crate::studio::theme::Palette;
use crate::studio::views::Page;
use crate::studio::widgets::{self, named, sentence};

const GAP: f32 = 40.0;
const MOST_VALUES: usize = 8;

type Subject = (u64, [usize; 2]);

#[derive(Default)]
pub struct Drawings {
    stills: [Still; 2],
    camera: Camera,
    /// One for each side, with the evidence and the runs that they are for.
    players: Option<(Subject, [Player; 2])>,
}

impl Page for Drawings {
    fn show(&mut self, ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
        let Some((player, pair)) = session.current_player().and_then(|player| Some((player, pair(player)?))) else {
            return;
        };
        self.follow(session, player, &pair);
        let frame = Frame::new().fill(Palette::of(ui).canvas);
        let verdict = Panel::bottom("likeness").frame(frame.inner_margin(Margin::symmetric(8, 5))).resizable(false);
        verdict.show(ui, |ui| likeness(ui, player, &pair));
        CentralPanel::default().frame(frame).show(ui, |ui| {
            let whole = ui.max_rect();
            let (left, right) = whole.split_left_right_at_fraction(0.5);
            for (side, half) in [left, right].into_iter().enumerate() {
                let mut half = ui.new_child(UiBuilder::new().id_salt(side).max_rect(half.shrink(4.0)));
                self.side(&mut half, session, &pair, side, requests);
            }
            ui.painter().vline(whole.center().x, whole.y_range(), (1.0, Palette::of(ui).border));
        });
    }

    fn camera(&mut self) -> Option<&mut Camera> {
        Some(&mut self.camera)
    }

    fn picture(&self, session: &Session, palette: &Palette) -> Option<Picture> {
        let (player, bounds) = (session.current_player()?, self.stills[0].bounds(session));
        let (_, players) = self.players.as_ref()?;
        let (pair, shift) = (pair(player)?, vec2(bounds.width() + GAP, 0.0));
        let both = bounds.union(bounds.translate(shift)).with_min_y(bounds.top() - GAP);
        Some(Picture::new(both, palette, |pen| {
            for (side, (still, player)) in self.stills.iter().zip(players).enumerate() {
                let (pen, at) = (pen.shifted(shift * side as f32), bounds.left_top() - vec2(0.0, GAP / 2.0));
                pen.text(at, &heading(&pair, side), egui::FontId::proportional(17.0), palette.text);
                still.paint(pen, session, player);
            }
        }))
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

    fn side(&mut self, ui: &mut Ui, session: &Session, pair: &Pair, side: usize, requests: &mut Vec<Request>) {
        let Some(player) = self.players.as_ref().map(|(_, players)| &players[side]) else { return };
        let (run, heading) = (pair.pairing.runs[side], heading(pair, side));
        let button = ui.vertical_centered(|ui| ui.selectable_label(side == pair.side, &heading)).inner;
        let button = button.on_hover_text("Put this run in the simulator");
        let values = RichText::new(own_values(player.model(), pair, side)).small().color(Palette::of(ui).run);
        ui.vertical_centered(|ui| widgets::line(ui, values));
        let drawing = self.stills[side].show(ui, session, player, &mut self.camera);
        if button.clicked() || named(drawing, &format!("Drawing of run {}", run + 1)).clicked() {
            requests.push(Request::ShowRun(run, nearest_step(pair, side)));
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
