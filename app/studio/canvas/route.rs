//! Finds room for arrows and labels. Each tries a few shapes in order of preference and takes the
//! one that covers least of what is already there.

use std::collections::HashMap;
use std::f32::consts::{FRAC_PI_4, PI};

use egui::epaint::{CubicBezierShape, QuadraticBezierShape};
use egui::{Color32, Pos2, Rect, Stroke, Vec2, vec2};

const BUCKET: f32 = 96.0;
const SEGMENTS: usize = 28;
/// How much worse it is to cover a state or a label than an arrow.
const SOLID: f32 = 4.0;
const LINE_ROOM: Vec2 = Vec2::splat(9.0);
/// Bounds the work in a heap of overlapping shapes, where no place is good anyway.
const SHAPES_PER_BUCKET: usize = 160;
/// How far a label may stray from an arrow beside which there is no room.
const STRAYS: [f32; 7] = [12.0, 45.0, 90.0, 140.0, 200.0, 270.0, 350.0];
const LOOP_REACH: f32 = 52.0;
const LOOP_SPREAD: f32 = PI / 6.5;
/// Up, down, right, left, then the diagonals.
const HEADINGS: [f32; 8] = [-2.0, 2.0, 0.0, 4.0, -1.0, -3.0, 1.0, 3.0];

/// What the drawing covers so far, in buckets so that a lookup costs only what is near.
#[derive(Default)]
pub struct Room {
    /// States, notes, forks and labels.
    solids: Layer,
    lines: Layer,
}

#[derive(Default)]
struct Layer(HashMap<(i32, i32), Vec<Rect>>);

impl Room {
    pub fn claim(&mut self, rect: Rect) {
        self.solids.insert(rect);
    }

    /// A curve from rim to rim. It bends to its left if `must_bend`, which parts opposite arrows.
    pub fn connect(&mut self, from: Rect, to: Rect, must_bend: bool) -> Vec<Pos2> {
        let bends: &[f32] = if must_bend {
            &[22.0, 48.0, 80.0, 120.0, 170.0, -60.0, -110.0]
        } else {
            &[0.0, 32.0, -32.0, 64.0, -64.0, 105.0, -105.0, 160.0, -160.0]
        };
        // A state claims its whole box, whose corners a slanted arrow cannot help crossing.
        let is_clear = |point: &&Pos2| !from.expand(9.0).contains(**point) && !to.expand(9.0).contains(**point);
        let cost = |path: &Vec<Pos2>| {
            path.iter().filter(is_clear).map(|point| self.cost(Rect::from_center_size(*point, LINE_ROOM))).sum()
        };
        let path = cheapest(bends.iter().map(|bend| arc(from, to, *bend)), 45.0, cost);
        self.claim_path(&path);
        path
    }

    /// A self-loop, with the place of its label.
    pub fn loop_around(&mut self, state: Rect, label: Vec2) -> (Vec<Pos2>, Rect) {
        let candidates = [1.0, 1.9].into_iter().flat_map(|scale| headings().map(move |way| (way, scale)));
        let candidates = candidates.map(|(way, scale)| {
            let path = lobe(state, way, scale * LOOP_REACH);
            let rect = beside(path[path.len() / 2], way, 6.0, label);
            (path, rect)
        });
        let (path, rect) = cheapest(candidates, 12.0, |(path, rect)| self.cost_of_path(path) + self.cost(*rect));
        let rect = self.cleared(rect, path[path.len() / 2]);
        self.claim_path(&path);
        self.claim(rect.expand(3.0));
        (path, rect)
    }

    pub fn label(&mut self, path: &[Pos2], size: Vec2) -> Rect {
        let (first, last) = (path[0], path[path.len() - 1]);
        let left = (last - first).normalized().rot90();
        let outside = if (path[path.len() / 2] - first).dot(left) < -1.0 { -1.0 } else { 1.0 };
        let spots = [0.5, 0.35, 0.65, 0.2, 0.8].into_iter().flat_map(|along| [(along, outside), (along, -outside)]);
        let candidates = [8.0, 32.0, 70.0].into_iter().flat_map(|gap| {
            spots.clone().map(move |(along, side)| {
                let index = ((path.len() - 1) as f32 * along) as usize;
                beside(path[index], (path[index + 1] - path[index]).normalized().rot90() * side, gap, size)
            })
        });
        let rect = self.cleared(cheapest(candidates, 6.0, |rect| self.cost(*rect)), path[path.len() / 2]);
        self.claim(rect.expand(3.0));
        rect
    }

    /// Where the outcomes of a transition part, on the way to the middle of its targets.
    pub fn fork(&self, from: Rect, towards: Pos2) -> Pos2 {
        let way = towards - from.center();
        let ahead =
            (way.length() > 1.0).then(|| [0.0, 0.6, -0.6, 1.1, -1.1].map(|turn| Vec2::angled(way.angle() + turn)));
        let reach = (way.length() * 0.4).clamp(70.0, 130.0);
        let spots = ahead.into_iter().flatten().chain(headings()).map(|way| rim(from, way) + way * reach);
        cheapest(spots, 20.0, |spot| self.cost(Rect::from_center_size(*spot, Vec2::splat(36.0))))
    }

    /// The short arrow that marks an initial state.
    pub fn entry(&mut self, state: Rect) -> Vec<Pos2> {
        let ways = [4.0, -3.0, 3.0, -2.0, 2.0, 0.0].map(|eighths| Vec2::angled(eighths * FRAC_PI_4));
        let stub = |way: Vec2| (0..=6).rev().map(|step| rim(state, way) + way * 5.0 * step as f32).collect::<Vec<_>>();
        let path = cheapest(ways.into_iter().map(stub), 10.0, |path| self.cost_of_path(path));
        self.claim_path(&path);
        path
    }

    /// Where tokens sit on a state's rim without hiding the ends of arrows.
    pub fn perch(&self, state: Rect) -> Pos2 {
        let spots = [
            state.center_bottom(),
            state.center_top(),
            state.right_bottom() - vec2(9.0, 3.0),
            state.left_bottom() + vec2(9.0, -3.0),
        ];
        let tokens = |spot: &Pos2| Rect::from_center_size(*spot, vec2(44.0, 22.0));
        cheapest(spots.into_iter(), 10.0, |spot| self.lines.overlap(tokens(spot)))
    }

    pub fn claim_path(&mut self, path: &[Pos2]) {
        for point in path {
            self.lines.insert(Rect::from_center_size(*point, LINE_ROOM));
        }
    }

    /// A label that would cover another, or a state, moves to the nearest free place round a point of its arrow.
    fn cleared(&self, label: Rect, foot: Pos2) -> Rect {
        let is_free = |rect: &Rect| self.solids.overlap(rect.shrink(3.0)) == 0.0;
        if is_free(&label) || !label.is_positive() {
            return label;
        }
        let ring = |gap| headings().map(move |way| beside(foot, way, gap, label.size())).filter(is_free);
        let least_crossed = |gap| ring(gap).min_by(|a, b| self.cost(*a).total_cmp(&self.cost(*b)));
        STRAYS.into_iter().find_map(least_crossed).unwrap_or(label)
    }

    /// The ends touch their states whatever the shape, so they do not count.
    fn cost_of_path(&self, path: &[Pos2]) -> f32 {
        let inner = path.iter().filter(|point| point.distance(path[0]).min(point.distance(path[path.len() - 1])) > 9.0);
        inner.map(|point| self.cost(Rect::from_center_size(*point, LINE_ROOM))).sum()
    }

    fn cost(&self, rect: Rect) -> f32 {
        self.lines.overlap(rect) + SOLID * self.solids.overlap(rect)
    }
}

impl Layer {
    fn insert(&mut self, rect: Rect) {
        buckets(rect).for_each(|key| self.0.entry(key).or_default().push(rect));
    }

    fn overlap(&self, rect: Rect) -> f32 {
        let near =
            buckets(rect).filter_map(|key| self.0.get(&key)).flat_map(|shapes| shapes.iter().take(SHAPES_PER_BUCKET));
        near.filter(|other| other.intersects(rect)).map(|other| other.intersect(rect).area()).sum()
    }
}

/// A smooth curve from rim to rim that passes through each bend, parallel there to the line between its neighbours.
pub fn through(from: Rect, to: Rect, bends: &[Pos2]) -> Vec<Pos2> {
    let knots = [&[from.center()], bends, &[to.center()]].concat();
    let last = knots.len() - 1;
    let pull = |knot: usize, length: f32| knots[knot] + (knots[knot + 1] - knots[knot - 1]).normalized() * length;
    let piece = |index: usize| {
        let (start, end) = (knots[index], knots[index + 1]);
        let length = start.distance(end) / 3.0;
        let (out, back) =
            ((index > 0).then(|| pull(index, length)), (index + 1 < last).then(|| pull(index + 1, -length)));
        let (out, back) =
            (out.unwrap_or(start.lerp(back.unwrap_or(end), 0.5)), back.unwrap_or(end.lerp(out.unwrap_or(start), 0.5)));
        let curve =
            CubicBezierShape::from_points_stroke([start, out, back, end], false, Color32::TRANSPARENT, Stroke::NONE);
        let at = |t| curve.sample(t);
        let first = if index == 0 { leaving(from, 0.0, 0.9, at) } else { 0.0 };
        let points = sample(first, if index + 1 == last { leaving(to, 1.0, 0.1, at) } else { 1.0 }, at);
        points.into_iter().skip(usize::from(index > 0))
    };
    (0..last).flat_map(piece).collect()
}

/// A self-loop whose far end is at the point.
pub fn loop_through(state: Rect, apex: Pos2) -> Vec<Pos2> {
    let way = Vec2::angled((apex - state.center()).angle());
    // The middle of a cubic curve is three quarters of the way to its control points.
    lobe(state, way, (apex - rim(state, way)).dot(way).max(20.0) / (0.75 * LOOP_SPREAD.cos()))
}

/// How far a point is outside the pill that fills a rectangle; negative inside.
pub fn distance_to_pill(pill: Rect, point: Pos2) -> f32 {
    let radius = pill.height() / 2.0;
    let offset = point - pill.center();
    vec2((offset.x.abs() - (pill.width() / 2.0 - radius)).max(0.0), offset.y).length() - radius
}

pub fn distance_to_path(path: &[Pos2], point: Pos2) -> f32 {
    let feet = path.windows(2).map(|ends| {
        let along = ends[1] - ends[0];
        ends[0] + along * ((point - ends[0]).dot(along) / along.length_sq().max(f32::EPSILON)).clamp(0.0, 1.0)
    });
    feet.map(|foot| foot.distance(point)).fold(f32::INFINITY, f32::min)
}

/// Where a ray from the centre leaves the pill.
pub fn rim(pill: Rect, way: Vec2) -> Pos2 {
    let at = |t: f32| pill.center() + way * pill.width() * t;
    at(leaving(pill, 0.0, 1.0, at))
}

/// Each later candidate costs `penalty` more, so the search ends as soon as none can win.
fn cheapest<T>(candidates: impl Iterator<Item = T>, penalty: f32, cost: impl Fn(&T) -> f32) -> T {
    let mut best: Option<(f32, T)> = None;
    for (rank, candidate) in candidates.enumerate() {
        let handicap = rank as f32 * penalty;
        if best.as_ref().is_some_and(|(least, _)| *least <= handicap) {
            break;
        }
        let total = handicap + cost(&candidate);
        if best.as_ref().is_none_or(|(least, _)| total < *least) {
            best = Some((total, candidate));
        }
    }
    best.expect("there is always a candidate").1
}

fn headings() -> impl Iterator<Item = Vec2> + Clone {
    HEADINGS.into_iter().map(|eighths| Vec2::angled(eighths * FRAC_PI_4))
}

fn buckets(rect: Rect) -> impl Iterator<Item = (i32, i32)> {
    let span = |low: f32, high: f32| ((low / BUCKET).floor() as i32..=(high / BUCKET).floor() as i32).take(64);
    span(rect.left(), rect.right()).flat_map(move |x| span(rect.top(), rect.bottom()).map(move |y| (x, y)))
}

/// A rectangle that keeps `gap` from a line through `point` with this normal.
fn beside(point: Pos2, normal: Vec2, gap: f32, size: Vec2) -> Rect {
    let shift = (normal * 2.5).clamp(Vec2::splat(-1.0), Vec2::splat(1.0)) * size / 2.0;
    Rect::from_center_size(point + normal * gap + shift, size)
}

fn arc(from: Rect, to: Rect, bend: f32) -> Vec<Pos2> {
    let (start, end) = (from.center(), to.center());
    let control = start.lerp(end, 0.5) + (end - start).normalized().rot90() * bend * 2.0;
    let curve =
        QuadraticBezierShape::from_points_stroke([start, control, end], false, Color32::TRANSPARENT, Stroke::NONE);
    let at = |t| curve.sample(t);
    sample(leaving(from, 0.0, 0.6, at), leaving(to, 1.0, 0.4, at), at)
}

fn lobe(state: Rect, way: Vec2, reach: f32) -> Vec<Pos2> {
    let base = rim(state, way);
    let foot = |side: f32| rim(state, (base + way.rot90() * 13.0 * side - state.center()).normalized());
    let pull = |side: f32| foot(side) + Vec2::angled(way.angle() - side * LOOP_SPREAD) * reach;
    let points = [foot(1.0), pull(1.0), pull(-1.0), foot(-1.0)];
    let curve = CubicBezierShape::from_points_stroke(points, false, Color32::TRANSPARENT, Stroke::NONE);
    sample(0.0, 1.0, |t| curve.sample(t))
}

fn sample(first: f32, last: f32, at: impl Fn(f32) -> Pos2) -> Vec<Pos2> {
    (0..=SEGMENTS).map(|step| at(egui::lerp(first..=last, step as f32 / SEGMENTS as f32))).collect()
}

/// Bisects for the parameter at which a curve crosses the rim.
fn leaving(pill: Rect, mut inside: f32, mut outside: f32, at: impl Fn(f32) -> Pos2) -> f32 {
    for _ in 0..14 {
        let middle = (inside + outside) / 2.0;
        *(if distance_to_pill(pill, at(middle)) < 0.0 { &mut inside } else { &mut outside }) = middle;
    }
    outside
}
