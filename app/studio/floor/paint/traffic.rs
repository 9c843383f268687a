//! Paints vehicles, what has gone wrong between them, and the signs that they obey.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use cellwright_engine::floor::Sign;
use cellwright_engine::project::Element;
use cellwright_engine::project::floor::Part;
use egui::{Color32, FontId, Pos2, Rect, Stroke, Vec2, vec2};

use super::{Brush, OVERHANG};
use crate::studio::canvas::scene::{Pattern, Pen};
use crate::studio::floor::parts;
use crate::studio::floor::stage::{Condition, SIGN_RADIUS, TRAIL_STEPS, Token, VEHICLE_RADIUS, Waiting};

/// On the screen, however far away the floor is.
const SMALLEST_VEHICLE: f32 = 3.0;
const SMALLEST_BURST: f32 = 11.0;
const BURST_RADIUS: f32 = 40.0;
const MOST_GOALS: usize = 3;
/// With more vehicles waiting than this, only the arrows show.
const MOST_WAIT_LABELS: usize = 8;
/// The width of a character of a tag, in font sizes.
const CHARACTER_WIDTH: f32 = 0.5;

impl Brush<'_> {
    pub(super) fn signs(&self) {
        for (index, (sign, post)) in self.signs.iter().zip(&self.stage.posts).enumerate() {
            let shown = post.filter(|post| self.is_in_sight(*post) && !self.pen.is_sketching());
            shown.and_then(|at| self.sign(index + 1, sign, at));
        }
    }

    /// It stands on a post from its lane, and points the way that it is about.
    fn sign(&self, number: usize, sign: &Sign, at: Pos2) -> Option<()> {
        let (pen, palette, from) = (self.pen, self.pen.palette, self.sheet.place(sign.from)?);
        let (way, color) = ((self.sheet.place(sign.to)? - from).normalized(), palette.setting);
        let is_lit = |part| self.session.is_some_and(|session| session.lit.contains(&Element::Floor(part)));
        let lit = (is_lit(Part::Lane(sign.lane)) && is_lit(Part::Place(sign.to))).then_some(palette.accent);
        if let Some(halo) = sign.rule.and_then(|rule| self.halo(Part::Rule(rule))).or(lit) {
            pen.circle(at, SIGN_RADIUS + 6.0, halo.gamma_multiply(0.4), Stroke::NONE);
        }
        let (base, across) = (at + way * 7.0, way.rot90() * 6.0);
        let foot = from + way * (at - from).dot(way);
        pen.line(&[foot, at], pen.stroke(2.4, color), Pattern::Solid);
        pen.triangle([base + way * 10.0, base + across, base - across], color);
        let (text, font) = (number.to_string(), FontId::proportional(11.0));
        if sign.is_closed {
            pen.circle(at, SIGN_RADIUS, color, Stroke::NONE);
            pen.rect(Rect::from_center_size(at, vec2(13.0, 4.0)), 0.0, palette.canvas, Stroke::NONE);
            // On a ground of its own, since a wall may be there.
            let beside = at + (at - foot).normalized() * (SIGN_RADIUS + 7.0);
            pen.circle(beside, 7.0, palette.canvas, Stroke::NONE);
            pen.centred_text(beside, &text, font, color);
        } else {
            pen.circle(at, SIGN_RADIUS - 1.0, palette.surface, pen.stroke(2.4, color));
            pen.centred_text(at, &text, font, palette.text);
        }
        pen.announce(("sign", number), Rect::from_pos(at).expand(SIGN_RADIUS), || format!("Sign {number}"));
        None
    }

    /// They fade with age, so that a still picture shows how the vehicles came.
    pub(super) fn trails(&self) {
        for token in self.stage.tokens.iter().filter(|token| token.condition != Condition::Faint) {
            let (color, mut later) = (self.pen.palette.shade(token.colour), token.at);
            for (age, earlier) in token.trail.iter().enumerate() {
                let strength = 0.7 * (1.0 - age as f32 / (TRAIL_STEPS + 1) as f32);
                if *earlier != later {
                    self.pen.line(
                        &[*earlier, later],
                        self.pen.stroke(11.0, color.gamma_multiply(strength)),
                        Pattern::Solid,
                    );
                }
                later = *earlier;
            }
        }
    }

    pub(super) fn vehicles(&self) {
        self.goals();
        self.stage.collisions.iter().for_each(|(at, _)| self.burst(*at));
        self.stage.tokens.iter().filter(|token| self.is_in_sight(token.at)).for_each(|token| self.vehicle(token));
        self.stage.waits.iter().for_each(|wait| self.wait(wait));
        for (index, (at, words)) in self.stage.collisions.iter().enumerate() {
            let above = self.pen.to_screen * *at - vec2(0.0, self.pen.scaled(BURST_RADIUS).max(SMALLEST_BURST) + 12.0);
            let rect = tag(self.pen.on_screen_itself(), above, "Collision", self.pen.palette.bad);
            self.pen.on_screen_itself().announce(("collision", index), rect, || format!("Collision of {words}"));
        }
    }

    /// Each station wears the numbers of the vehicles that are bound for it.
    fn goals(&self) {
        let (pen, mut counts) = (self.pen, BTreeMap::<usize, usize>::new());
        for token in self.stage.tokens.iter().filter(|token| token.condition != Condition::Faint && !pen.is_sketching())
        {
            let Some((goal, rect)) = token.goal.and_then(|goal| Some((goal, self.sheet.station(goal)?))) else {
                continue;
            };
            let count = counts.entry(goal).or_default();
            let (at, color) =
                (rect.right_top() + vec2(2.0, 4.0 + 15.0 * *count as f32), pen.palette.shade(token.colour));
            if *count < MOST_GOALS && self.is_in_sight(at) {
                pen.circle(at, 7.5, pen.palette.surface, pen.stroke(1.8, color));
                pen.centred_text(at, &token.number.to_string(), FontId::proportional(10.0), pen.palette.text);
            }
            *count += 1;
        }
    }

    fn vehicle(&self, token: &Token) {
        let (pen, palette, at) = (self.pen, self.pen.palette, token.at);
        let (radius, color) = (VEHICLE_RADIUS.max(pen.unscaled(SMALLEST_VEHICLE)), palette.shade(token.colour));
        let body = Rect::from_pos(at).expand(radius - 1.0);
        let of_fleet = parts::fleet_of(token.part).and_then(|fleet| self.halo(Part::Fleet(fleet)));
        if let Some(halo) = self.halo(token.part).or(of_fleet) {
            pen.rect(body.expand(0.45 * radius), 13.0, halo.gamma_multiply(0.45), Stroke::NONE);
        }
        let (fill, rim, ink) = match token.condition {
            Condition::Faint => (palette.tint(color), pen.stroke(1.0, color.gamma_multiply(0.6)), palette.weak),
            Condition::Halted => (color, pen.stroke(2.0, palette.bad), palette.canvas),
            Condition::Ready | Condition::Served => {
                (color, Stroke::new(pen.scaled(1.5), palette.canvas), palette.canvas)
            }
        };
        if matches!(token.condition, Condition::Ready | Condition::Served) && token.heading != Vec2::ZERO {
            let (way, across) = (token.heading * radius, token.heading.rot90() * radius * 0.55);
            pen.triangle([at + way * 1.55, at + way * 0.8 + across, at + way * 0.8 - across], color);
        }
        pen.rect(body, 8.0, fill, rim);
        let size = if token.number < 100 { 16.0 } else { 13.0 };
        pen.centred_text(at, &token.number.to_string(), FontId::monospace(size), ink);
        if token.condition == Condition::Served {
            let dots = [-5.0, 0.0, 5.0].map(|x| at + vec2(x, 10.0));
            dots.into_iter().for_each(|dot| pen.circle(dot, 1.4, ink, Stroke::NONE));
        }
        let place = || self.sheet.floor.places.get(token.place).map_or("", |place| &place.name);
        pen.announce(("vehicle", &token.name), body, || format!("{} at {}", token.name, place()));
    }

    fn burst(&self, at: Pos2) {
        let (pen, radius) = (self.pen, BURST_RADIUS.max(self.pen.unscaled(SMALLEST_BURST)));
        let color = pen.palette.canvas.lerp_to_gamma(pen.palette.bad, 0.55);
        for turn in (0..12).map(|twelfth| twelfth as f32 * TAU / 12.0) {
            let corner = |turn: f32, length: f32| at + Vec2::angled(turn) * radius * length;
            pen.triangle([corner(turn, 1.0), corner(turn - 0.5, 0.55), corner(turn + 0.5, 0.55)], color);
        }
        pen.circle(at, radius * 0.6, color, Stroke::NONE);
    }

    /// An arrow that bows to its left, so that two vehicles that wait for each other both show it.
    fn wait(&self, wait: &Waiting) {
        let (pen, tokens) = (self.pen, &self.stage.tokens);
        let (waiter, awaited) = (&tokens[wait.vehicle], &tokens[wait.on]);
        if !self.is_in_sight(waiter.at) || (pen.is_sketching() && !wait.is_circular) {
            return;
        }
        let (way, color) =
            ((awaited.at - waiter.at).normalized(), if wait.is_circular { pen.palette.bad } else { pen.palette.doubt });
        let lean = |along: f32| (way.rot90() + way * along).normalized() * (VEHICLE_RADIUS + 3.0);
        let (from, to) = (waiter.at + lean(0.5), awaited.at + lean(-0.5));
        let bow = from.lerp(to, 0.5) + way.rot90() * 30.0;
        let path =
            Vec::from_iter((0..=16).map(|step| step as f32 / 16.0).map(|t| from.lerp(bow, t).lerp(bow.lerp(to, t), t)));
        pen.arrow(&path, pen.stroke(2.2, color), if wait.is_circular { Pattern::Solid } else { Pattern::Dashed });
        if self.stage.waits.len() <= MOST_WAIT_LABELS {
            let at = pen.to_screen * path[8] + way.rot90() * (15.0 + 34.0 * way.y.abs());
            tag(pen.on_screen_itself(), at, &format!("{} waits for {}", waiter.number, awaited.number), color);
        }
        let name = || format!("{} waits for {}", waiter.name, awaited.name);
        pen.announce(("wait", wait.vehicle, wait.on), Rect::from_pos(path[8]), name);
    }

    fn is_in_sight(&self, at: Pos2) -> bool {
        self.pen.in_sight().expand(OVERHANG).contains(at)
    }
}

/// A few words on a coloured ground. Returns where they are.
pub fn tag(pen: Pen, at: Pos2, text: &str, color: Color32) -> Rect {
    let font = FontId::proportional(12.5);
    let rect = Rect::from_center_size(at, vec2(text.chars().count() as f32 * font.size * CHARACTER_WIDTH + 12.0, 20.0));
    pen.rect(rect, 10.0, color, Stroke::NONE);
    pen.centred_text(at, text, font, pen.palette.canvas);
    rect
}
