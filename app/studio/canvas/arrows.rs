//! Turns transitions into arrows with labels.

use std::collections::{BTreeMap, HashMap};

use cellwright_engine::project::{Point, Route, Transition};
use egui::{Pos2, Rect, Vec2, vec2};

use super::diagram::Node;
use super::label::{self, Role, Text};
use super::route::{self, Room};

/// More arrows than this between two states share one line, with their labels stacked.
const MOST_PARALLEL: usize = 2;
/// How far along an arrow, from each end, the handle of that end is.
const HANDLE_INSET: f32 = 9.0;

/// A transition, or the stem or one branch of a forked one.
pub struct Arrow {
    pub transition: usize,
    /// The outcome that a branch stands for.
    pub branch: Option<usize>,
    pub ends: (End, End),
    /// Halfway between the ends, from where the bends count.
    pub anchor: Pos2,
    pub route: Route,
    pub path: Vec<Pos2>,
    pub text: Text,
    pub label: Rect,
    /// Labels in a stack share its first one's line to the arrow.
    pub leads_stack: bool,
    pub bounds: Rect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum End {
    State(usize),
    /// Where this transition forks.
    Fork(usize),
}

/// A part of an arrow that can be dragged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Grip {
    Tail,
    Head,
    Fork,
    Bend(usize),
    Line,
    Label,
}

pub struct Builder<'a> {
    room: &'a mut Room,
    states: &'a [Node],
    forks: HashMap<usize, Rect>,
    links: BTreeMap<(End, End), Vec<Arrow>>,
    bent: Vec<Arrow>,
}

impl Arrow {
    /// A stem leads to no state.
    pub fn target(&self) -> Option<usize> {
        self.ends.1.state()
    }

    pub fn middle(&self) -> Pos2 {
        self.path[self.path.len() / 2]
    }

    pub fn bends(&self) -> impl Iterator<Item = Pos2> {
        self.route.bends.iter().map(|bend| self.anchor + offset(*bend))
    }

    /// The handles of the ends are a little off the rims, from which a drag makes a new arrow.
    pub fn handles(&self) -> impl Iterator<Item = (Grip, Pos2)> {
        let inset = |end: Pos2, next: Pos2| end + (next - end).normalized() * HANDLE_INSET;
        let last = self.path.len() - 1;
        let tail = self.branch.is_none().then(|| (Grip::Tail, inset(self.path[0], self.path[1])));
        let head = match self.target() {
            Some(_) => (Grip::Head, inset(self.path[last], self.path[last - 1])),
            None => (Grip::Fork, self.path[last]),
        };
        self.bends().enumerate().map(|(index, at)| (Grip::Bend(index), at)).chain([head]).chain(tail)
    }

    pub fn translate(&mut self, shift: Vec2) {
        self.path.iter_mut().for_each(|point| *point += shift);
        (self.anchor, self.label, self.bounds) =
            (self.anchor + shift, self.label.translate(shift), self.bounds.translate(shift));
    }

    fn settle(&mut self, path: &[Pos2], label: Rect) {
        (self.path, self.label) = (path.to_vec(), label);
        self.bounds = Rect::from_points(path).union(label).expand(4.0);
    }
}

impl End {
    pub fn state(self) -> Option<usize> {
        if let Self::State(state) = self { Some(state) } else { None }
    }
}

impl<'a> Builder<'a> {
    pub fn new(room: &'a mut Room, states: &'a [Node]) -> Self {
        Self { room, states, forks: HashMap::new(), links: BTreeMap::new(), bent: Vec::new() }
    }

    /// A transition whose source is unknown cannot be drawn; the problems list leads to it.
    pub fn add(&mut self, index: usize, transition: &Transition, numbers: &HashMap<String, usize>, setting: &[String]) {
        let Some(&from) = numbers.get(&transition.from) else { return };
        let outcomes = label::drawn_outcomes(transition);
        let targets: Vec<usize> =
            outcomes.iter().map(|(_, outcome)| numbers.get(&outcome.to).copied().unwrap_or(from)).collect();
        let is_forked = targets.iter().any(|other| *other != targets[0]);
        let mut text = Text::default();
        if !text.add_as_named(transition) {
            text.add_trigger(transition);
            text.add_outcomes(if is_forked { &[] } else { &outcomes });
        }
        setting.iter().for_each(|line| text.add(Role::Setting, line));
        if !is_forked {
            let ends = (End::State(from), End::State(targets.first().copied().unwrap_or(from)));
            return self.link(index, None, ends, &transition.route, text);
        }
        self.place_fork(index, transition.fork, from, &targets);
        self.link(index, None, (End::State(from), End::Fork(index)), &transition.route, text);
        for ((branch, outcome), to) in outcomes.into_iter().zip(targets) {
            let mut text = Text::default();
            text.add_outcome(outcome);
            self.link(index, Some(branch), (End::Fork(index), End::State(to)), &outcome.route, text);
        }
    }

    /// What has the least freedom goes first: bent arrows, lines, loops, and then labels.
    pub fn route(mut self, after_lines: impl FnOnce(&mut Room)) -> Vec<Arrow> {
        let (mut links, mut bent) = (std::mem::take(&mut self.links), std::mem::take(&mut self.bent));
        let (mut lines, mut loops) = (Vec::new(), Vec::new());
        for stack in bent.chunks_mut(1) {
            let bends: Vec<Pos2> = stack[0].bends().collect();
            let path = match stack[0].ends {
                (from, to) if from == to => route::loop_through(self.rect(from), bends[0]),
                (from, to) => route::through(self.rect(from), self.rect(to), &bends),
            };
            self.room.claim_path(&path);
            lines.push((path, stack));
        }
        let opposed: Vec<bool> = links.keys().map(|(from, to)| links.contains_key(&(*to, *from))).collect();
        for (((from, to), arrows), is_opposed) in links.iter_mut().zip(opposed) {
            let (count, rects) = (arrows.len(), (self.rect(*from), self.rect(*to)));
            for stack in arrows.chunks_mut(if count > MOST_PARALLEL { count } else { 1 }) {
                if from == to {
                    loops.push((rects.0, stack));
                } else {
                    lines.push((self.room.connect(rects.0, rects.1, is_opposed), stack));
                }
            }
        }
        lines.iter_mut().for_each(|(path, stack)| self.settle_placed(stack, path));
        after_lines(self.room);
        for (state, stack) in loops {
            let (path, rect) = self.room.loop_around(state, stack_size(stack));
            self.settle_placed(stack, &path);
            settle_stack(stack, &path, rect);
        }
        for (path, stack) in lines {
            let rect = self.room.label(&path, stack_size(stack));
            settle_stack(stack, &path, rect);
        }
        links.into_values().flatten().chain(bent).collect()
    }

    fn place_fork(&mut self, transition: usize, placed: Option<Point>, from: usize, targets: &[usize]) {
        let source = self.states[from].rect;
        let sum = targets.iter().fold(Vec2::ZERO, |sum, to| sum + self.states[*to].centre.to_vec2());
        let spot = match placed {
            Some(placed) => source.center() + offset(placed),
            None => self.room.fork(source, (sum / targets.len() as f32).to_pos2()),
        };
        let rect = Rect::from_center_size(spot, Vec2::splat(8.0));
        self.room.claim(rect);
        self.forks.insert(transition, rect);
    }

    fn link(&mut self, transition: usize, branch: Option<usize>, ends: (End, End), route: &Route, text: Text) {
        let anchor = self.rect(ends.0).center().lerp(self.rect(ends.1).center(), 0.5);
        let (route, path, label, bounds) = (route.clone(), Vec::new(), Rect::NOTHING, Rect::NOTHING);
        let list = if route.bends.is_empty() { self.links.entry(ends).or_default() } else { &mut self.bent };
        list.push(Arrow { transition, branch, ends, anchor, route, path, text, label, leads_stack: true, bounds });
    }

    fn rect(&self, end: End) -> Rect {
        match end {
            End::State(state) => self.states[state].rect,
            End::Fork(transition) => self.forks[&transition],
        }
    }

    /// Settles the arrows whose labels the user has placed.
    fn settle_placed(&mut self, stack: &mut [Arrow], path: &[Pos2]) {
        for arrow in stack {
            if let Some(label) = arrow.route.label {
                arrow.settle(path, Rect::from_center_size(path[path.len() / 2] + offset(label), arrow.text.size()));
                self.room.claim(arrow.label);
            }
        }
    }
}

pub fn offset(Point(x, y): Point) -> Vec2 {
    vec2(x, y)
}

/// Whole numbers keep the file tidy.
pub fn saved(offset: Vec2) -> Point {
    // Adding zero turns a negative zero into a plain one.
    Point(offset.x.round() + 0.0, offset.y.round() + 0.0)
}

fn stack_size(stack: &[Arrow]) -> Vec2 {
    let sizes = stack.iter().filter(|arrow| arrow.route.label.is_none()).map(|arrow| arrow.text.size());
    sizes.fold(Vec2::ZERO, |all, one| vec2(all.x.max(one.x), all.y + one.y))
}

fn settle_stack(stack: &mut [Arrow], path: &[Pos2], rect: Rect) {
    let mut corner = rect.min;
    for (index, arrow) in stack.iter_mut().filter(|arrow| arrow.route.label.is_none()).enumerate() {
        arrow.settle(path, Rect::from_min_size(corner, arrow.text.size()));
        arrow.leads_stack = index == 0;
        corner = arrow.label.left_bottom();
    }
}
