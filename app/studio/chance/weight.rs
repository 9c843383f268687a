//! How likely a strategy is to take an arrow, drawn on that arrow.

use std::collections::BTreeMap;

use cellwright_engine::chance::Advice;
use cellwright_engine::project::Element;
use egui::{FontId, Pos2, Rect, Stroke, vec2};

use crate::studio::canvas::Marks;
use crate::studio::canvas::scene::{Pattern, Pen};
use crate::studio::session::Session;
use crate::studio::views;

/// The font size on the screen, whatever the zoom.
const TEXT_SIZE: f32 = 11.5;

pub struct Weight {
    players: String,
    /// As text, for each of the players.
    shares: String,
    largest: f32,
}

impl Weight {
    /// A band that widens with the weight, and the weight itself.
    pub fn paint(&self, pen: Pen, arrow: Element, path: &[Pos2]) {
        let (palette, size) = (pen.palette, pen.unscaled(TEXT_SIZE));
        pen.line(path, pen.stroke(4.0 + 8.0 * self.largest, palette.setting.gamma_multiply(0.3)), Pattern::Solid);
        let extent = vec2(0.6 * self.shares.chars().count() as f32 + 0.9, 1.45) * size;
        let pill = Rect::from_center_size(path[path.len() / 2], extent);
        pen.rect(pill, extent.y / 2.0, palette.setting, Stroke::NONE);
        pen.centred_text(pill.center(), &self.shares, FontId::monospace(size), palette.canvas);
        pen.announce(("weight", arrow), pill, || format!("Weight for {}: {}", self.players, self.shares));
    }
}

/// Gives each arrow the probability that the strategy takes it now, for each player that may.
pub(super) fn mark(session: &Session, marks: &mut Marks) {
    let Some((study, found)) = session.chance.study.as_ref().and_then(|it| Some((it, it.plan.search.value()?))) else {
        return;
    };
    if !super::VIEW.is_open(session) && views::piloted_by(session, &found.strategy).is_none() {
        return;
    }
    let Some(Advice::Mix(mix, _)) = study.plan.advice(session, &study.basis) else { return };
    let mut weights: BTreeMap<Element, BTreeMap<_, f64>> = BTreeMap::new();
    for (choices, weight) in &mix {
        for (agent, picked) in &choices.picks {
            for (machine, index) in found.model.drawn_transitions(*agent, *picked) {
                *weights.entry(Element::Transition(machine, index)).or_default().entry(*agent).or_default() += weight;
            }
        }
    }
    for (arrow, agents) in weights {
        let mut shares = Vec::from_iter(agents.values().map(|weight| percent(*weight)));
        shares.dedup();
        let players = found.model.list_agents(&Vec::from_iter(agents.keys().copied()));
        let largest = agents.into_values().fold(0.0, f64::max) as f32;
        marks.weights.insert(arrow, Weight { players, shares: shares.join(", "), largest });
    }
}

/// Neither a small chance nor a large one is rounded to a certainty.
pub(super) fn percent(weight: f64) -> String {
    // A solver's noise must not tip equal weights, such as sixteenths, to either side of a half.
    match ((weight * 1e5).round() / 100.0).round() / 10.0 {
        share if share < 0.1 => "<0.1%".to_owned(),
        share if share > 99.9 && weight < 1.0 - 1e-9 => ">99.9%".to_owned(),
        share => format!("{share}%"),
    }
}

#[test]
fn weights_that_differ_by_noise_read_the_same() {
    let weights = [0.0625 - 1e-7, 0.0625, 0.0625 + 1e-7, 0.25, 1.0 / 3.0, 1e-5, 0.999499, 1.0];
    assert_eq!(weights.map(percent), ["6.3%", "6.3%", "6.3%", "25%", "33.3%", "<0.1%", ">99.9%", "100%"]);
}
