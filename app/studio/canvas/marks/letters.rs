//! The messages of the last round. Each flies from token to token, and stays until the next step.

use std::collections::BTreeMap;

use cellwright_engine::model::{AgentId, Fate, Traffic};
use egui::epaint::QuadraticBezierShape;
use egui::{Color32, FontId, Pos2, Rect, Stroke, Vec2, vec2};

use super::{along, length};
use crate::studio::canvas::label;
use crate::studio::canvas::scene::{Pattern, Pen};

const ENVELOPE: Vec2 = vec2(14.0, 10.0);
const TAG_HEIGHT: f32 = 18.0;
/// How far short of the receiver a message comes to rest, so that it covers no state.
const LANDING: f32 = 85.0;
/// From a token to an agent that is not in sight.
const BEYOND: Vec2 = vec2(80.0, -110.0);
/// Round a token: its neighbours, and the envelope of its mail.
const SEAT_ROW: Vec2 = vec2(110.0, 46.0);
const MOST_TAGS: usize = 12;
const MOST_TRAILS: usize = 24;
const PIECES: usize = 24;

pub struct Letter {
    pub traffic: Traffic,
    pub sentence: String,
}

/// Where each agent's token is, and which way from there is clear of its state.
type Homes = BTreeMap<AgentId, (Pos2, Vec2)>;

/// Equal messages in one place share a tag.
struct Tag<'l> {
    letter: &'l Letter,
    /// The middle of its envelope.
    at: Pos2,
    count: usize,
}

pub fn paint(pen: Pen, homes: &Homes, letters: &[Letter], fraction: f32) {
    let (mut tags, mut trails): (Vec<Tag>, Vec<Vec<Pos2>>) = Default::default();
    for letter in letters {
        let Some((at, trail)) = flight(homes, &letter.traffic, fraction) else { continue };
        if !trail.is_empty() && trails.len() < MOST_TRAILS && !trails.contains(&trail) {
            pen.line(&trail, pen.stroke(1.4, color(pen, letter)), Pattern::Dotted);
            trails.push(trail);
        }
        add(&mut tags, clear_of_receiver(Tag { letter, at, count: 1 }, homes));
    }
    for (index, tag) in tags.iter().enumerate() {
        let (color, font) = (color(pen, tag.letter), FontId::monospace(label::FONT_SIZE));
        pen.rect(tag.rect(), 4.0, pen.palette.tint(color), pen.stroke(1.0, color));
        envelope(pen, tag.at, color);
        pen.text(tag.at + vec2(ENVELOPE.x / 2.0 + 4.0, 0.0), &tag.text(), font, color);
        pen.announce(("letter", index), tag.rect(), || tag.letter.sentence.clone());
    }
}

/// A tag's text reaches to the right, where it could end up under the tokens that it flies to.
fn clear_of_receiver<'l>(mut tag: Tag<'l>, homes: &Homes) -> Tag<'l> {
    if let Some((home, outwards)) = homes.get(&tag.letter.traffic.receiver)
        && tag.letter.traffic.fate != Fate::Received
        && tag.rect().intersects(Rect::from_center_size(*home, SEAT_ROW))
    {
        tag.at.y = home.y + outwards.y * (SEAT_ROW.y + TAG_HEIGHT) / 2.0;
    }
    tag
}

fn add<'l>(tags: &mut Vec<Tag<'l>>, mut new: Tag<'l>) {
    let content = |tag: &Tag<'l>| (&tag.letter.traffic.text, tag.letter.traffic.fate);
    let is_near = |tag: &Tag| tag.at.distance(new.at) < LANDING;
    if let Some(equal) = tags.iter_mut().find(|tag| content(tag) == content(&new) && is_near(tag)) {
        equal.count += 1;
    } else if tags.len() < MOST_TAGS {
        for _ in 0..MOST_TAGS {
            let Some(other) = tags.iter().find(|tag| tag.rect().intersects(new.rect())) else { break };
            new.at.y = other.at.y - TAG_HEIGHT - 2.0;
        }
        tags.push(new);
    }
}

/// Where a message is, and the way that it has come. One that is received rises out of the token.
fn flight(homes: &Homes, traffic: &Traffic, fraction: f32) -> Option<(Pos2, Vec<Pos2>)> {
    let path = match (homes.get(&traffic.sender), homes.get(&traffic.receiver)) {
        (_, receiver) if traffic.fate == Fate::Received => {
            return receiver.map(|(at, outwards)| (*at + *outwards * (20.0 + 16.0 * fraction), Vec::new()));
        }
        (Some((from, _)), Some((to, _))) => arc(*from, *to),
        (Some((from, _)), None) => arc(*from, *from + BEYOND),
        (None, receiver) => receiver.map(|(to, _)| arc(*to + BEYOND, *to))?,
    };
    let whole = length(&path);
    let trail = (0..=PIECES).map(|piece| along(&path, fraction * whole * piece as f32 / PIECES as f32));
    Some((along(&path, (fraction * whole).min((whole - LANDING).max(whole / 2.0))), trail.collect()))
}

/// It bows to one side, so that a message and its answer keep apart. One to a near neighbour bows high.
fn arc(start: Pos2, end: Pos2) -> Vec<Pos2> {
    let across = if start.distance(end) < LANDING { vec2(0.0, -1.5 * LANDING) } else { (end - start).rot90() * 0.18 };
    let points = [start, start.lerp(end, 0.5) + across, end];
    let curve = QuadraticBezierShape::from_points_stroke(points, false, Color32::TRANSPARENT, Stroke::NONE);
    (0..=PIECES).map(|piece| curve.sample(piece as f32 / PIECES as f32)).collect()
}

fn color(pen: Pen, letter: &Letter) -> Color32 {
    if letter.traffic.fate == Fate::Discarded { pen.palette.bad } else { pen.palette.run }
}

pub fn envelope(pen: Pen, centre: Pos2, color: Color32) {
    let (rect, stroke) = (Rect::from_center_size(centre, ENVELOPE), pen.stroke(1.2, color));
    pen.rect(rect, 1.0, pen.palette.surface, stroke);
    pen.line(&[rect.left_top(), centre + vec2(0.0, 1.0), rect.right_top()], stroke, Pattern::Solid);
}

impl Tag<'_> {
    fn text(&self) -> String {
        let times = if self.count > 1 { format!(" ×{}", self.count) } else { String::new() };
        let fate = match self.letter.traffic.fate {
            Fate::Sent => "",
            Fate::Received => " received",
            Fate::Discarded => " discarded",
        };
        format!("{}{times}{fate}", self.letter.traffic.text)
    }

    fn rect(&self) -> Rect {
        let corner = self.at - vec2(ENVELOPE.x / 2.0 + 4.0, TAG_HEIGHT / 2.0);
        Rect::from_min_size(corner, vec2(ENVELOPE.x + label::width(&self.text()) + 14.0, TAG_HEIGHT))
    }
}
