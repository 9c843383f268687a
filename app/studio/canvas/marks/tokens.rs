//! Tokens, one per agent, that move along the arrows just taken.

use std::collections::{BTreeMap, BTreeSet};

use cellwright_engine::model::{AgentId, Fate};
use cellwright_engine::project::MachineId;
use egui::{FontId, Pos2, Rect, Vec2, vec2};

use super::letters::{self, Letter};
use super::{along, length};
use crate::studio::canvas::label;
use crate::studio::canvas::scene::Pen;
use crate::studio::canvas::sheet::Sheet;

/// The last of a state's seats holds all the agents that the others do not.
const SEATS: usize = 5;
const RADIUS: f32 = 9.5;
const TEXT_SIZE: f32 = 11.5;

/// An agent in one drawing. One that runs a sub-network has a token there too.
pub struct Token {
    pub agent: AgentId,
    pub name: String,
    pub machine: MachineId,
    pub seat: Seat,
    /// Where it was before the last round, and the transition that it then took.
    pub from: Option<(Seat, Option<usize>)>,
    /// How many messages wait for it.
    pub mail: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Seat {
    pub state: usize,
    /// Among the agents in that state, and how many those are.
    pub rank: usize,
    pub company: usize,
}

impl Seat {
    fn is_shared(self) -> bool {
        self.company > SEATS && self.rank >= SEATS - 1
    }
}

/// `fraction` says how far the last round's animation has come.
pub fn paint(pen: Pen, sheet: &Sheet, tokens: &[Token], letters: &[Letter], fraction: f32) {
    let placed: Vec<_> = tokens.iter().filter_map(|token| Some((token, place(sheet, token, fraction)?))).collect();
    // An agent's first token is in its own drawing.
    let homes = placed.iter().rev().map(|(token, at)| (token.agent, (*at, outwards(sheet, token))));
    letters::paint(pen, &homes.collect(), letters, fraction);
    let mut in_flight = BTreeMap::new();
    for letter in letters.iter().filter(|letter| fraction < 1.0 && letter.traffic.fate == Fate::Sent) {
        *in_flight.entry(letter.traffic.receiver).or_insert(0) += 1;
    }
    let mut drawn = BTreeSet::new();
    for (token, at) in placed.into_iter().filter(|(_, at)| pen.in_sight().expand(RADIUS).contains(*at)) {
        let is_in_pile = token.seat.is_shared() && (fraction >= 1.0 || token.from.is_none_or(|(_, by)| by.is_none()));
        if drawn.insert((at.x as i32, at.y as i32)) || !token.seat.is_shared() {
            paint_token(pen, sheet, token, at, is_in_pile);
            if !is_in_pile && token.mail > in_flight.get(&token.agent).copied().unwrap_or(0) {
                letters::envelope(pen, at + outwards(sheet, token) * (RADIUS + 7.0), pen.palette.run);
            }
        }
    }
}

fn place(sheet: &Sheet, token: &Token, fraction: f32) -> Option<Pos2> {
    let (diagram, offset) = sheet.diagram(token.machine)?;
    let spot = |seat: Seat| {
        let (shown, column) = (seat.company.min(SEATS) as f32, seat.rank.min(SEATS - 1) as f32);
        Some(diagram.states.get(seat.state)?.perch + vec2((column - (shown - 1.0) / 2.0) * RADIUS * 2.15, 0.0))
    };
    let end = spot(token.seat)?;
    let Some((from, transition)) = token.from.filter(|_| fraction < 1.0) else { return Some(end + offset) };
    let own = || diagram.arrows.iter().filter(|arrow| Some(arrow.transition) == transition);
    let last_leg = own().find(|arrow| arrow.target() == Some(token.seat.state));
    let stem = own().find(|arrow| arrow.target().is_none()).filter(|_| last_leg.is_some());
    let between = stem.into_iter().chain(last_leg).flat_map(|arrow| arrow.path.iter().copied());
    let path: Vec<Pos2> = spot(from).into_iter().chain(between).chain([end]).collect();
    Some(along(&path, fraction * length(&path)) + offset)
}

/// A token shows its agent's index, or a dot if it has none.
fn paint_token(pen: Pen, sheet: &Sheet, token: &Token, at: Pos2, is_in_pile: bool) {
    let palette = pen.palette;
    let text = match token.name.split_once('[') {
        _ if is_in_pile => format!("+{}", token.seat.company - (SEATS - 1)),
        Some((_, index)) => index.trim_end_matches(']').to_owned(),
        None => "•".to_owned(),
    };
    let (reach, extra) = (RADIUS + 0.7, (label::width(&text) - RADIUS * 1.6).max(0.0));
    let rect = Rect::from_pos(at).expand(reach).with_max_x(at.x + reach + extra);
    pen.rect(rect, reach, palette.run, pen.stroke(1.5, palette.canvas));
    pen.centred_text(rect.center(), &text, FontId::monospace(TEXT_SIZE), palette.canvas);
    pen.announce(
        ("token", token.agent.index(), token.machine),
        Rect::from_center_size(at, Vec2::splat(RADIUS)),
        || {
            let node = sheet.diagram(token.machine).and_then(|(diagram, _)| diagram.states.get(token.seat.state));
            let mail = if token.mail > 0 { format!(", with {} in its mail", token.mail) } else { String::new() };
            format!("{} is in {}{mail}", token.name, node.map_or("", |node| &node.name))
        },
    );
}

/// Up or down: the way from a token's seat that leads away from its state.
fn outwards(sheet: &Sheet, token: &Token) -> Vec2 {
    let node = sheet.diagram(token.machine).and_then(|(diagram, _)| diagram.states.get(token.seat.state));
    if node.is_some_and(|node| node.perch.y > node.centre.y) { Vec2::DOWN } else { Vec2::UP }
}
