//! The geometry of one machine's drawing, in the coordinates that its states are saved in.

use std::collections::{BTreeMap, HashMap};

use cellwright_engine::project::{Element, Machine, MachineId, Point, Transition};
use egui::{Pos2, Rect, Vec2, pos2, vec2};

use super::label::{self, LINE_HEIGHT, Role, Text};
use super::route::{Room, distance_to_path, distance_to_pill};

pub const TITLE_HEIGHT: f32 = 28.0;
pub const STATE_FONT_SIZE: f32 = 15.0;
const STATE_HEIGHT: f32 = 42.0;
const PADDING: f32 = 16.0;
const SMALLEST_FRAME: Vec2 = vec2(220.0, 110.0);
/// More arrows than this between two states share one line, with their labels stacked.
const MOST_PARALLEL: usize = 2;
const MOST_NOTES: usize = 8;
const NOTE_COLUMNS: usize = 46;

pub struct Diagram {
    pub id: MachineId,
    /// Surrounds everything, the title included.
    pub frame: Rect,
    pub states: Vec<Node>,
    pub arrows: Vec<Arrow>,
    /// Variables and reactions, which have no shape of their own.
    pub notes: Vec<Note>,
}

pub struct Node {
    pub rect: Rect,
    pub name: String,
    /// The mark of an initial state.
    pub entry: Option<Vec<Pos2>>,
    /// The middle of the row of tokens.
    pub perch: Pos2,
}

/// A transition, or the stem or one branch of a forked one.
pub struct Arrow {
    pub transition: usize,
    /// A stem leads to no state.
    pub target: Option<usize>,
    pub is_branch: bool,
    pub path: Vec<Pos2>,
    pub text: Text,
    pub label: Rect,
    /// Labels in a stack share its first one's line to the arrow.
    pub leads_stack: bool,
    pub bounds: Rect,
}

pub struct Note {
    pub element: Element,
    pub text: String,
    pub rect: Rect,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hit {
    /// The edge of a state, from which a drag makes a transition.
    Rim(usize),
    Element(Element),
}

/// A state, or the junction of a forked transition.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum End {
    State(usize),
    Junction(usize),
}

struct Builder {
    room: Room,
    ends: BTreeMap<End, Rect>,
    links: BTreeMap<(End, End), Vec<Arrow>>,
}

impl Diagram {
    /// `setting` gives the lines about config-settings on a transition's label.
    pub fn new(
        id: MachineId,
        machine: &Machine,
        position: impl Fn(usize) -> Point,
        setting: impl Fn(usize) -> Vec<String>,
    ) -> Self {
        let mut builder = Builder { room: Room::default(), ends: BTreeMap::new(), links: BTreeMap::new() };
        let mut states = Vec::new();
        for (index, state) in machine.states.iter().enumerate() {
            let Point(x, y) = position(index);
            let rect = Rect::from_center_size(pos2(x, y), state_size(&state.name));
            builder.room.claim(rect.expand(3.0));
            builder.ends.insert(End::State(index), rect);
            states.push(Node { rect, name: shortened(&state.name), entry: None, perch: rect.center() });
        }
        let numbers = state_numbers(machine);
        for (index, transition) in machine.transitions.iter().enumerate() {
            builder.add(index, transition, &numbers, &setting(index));
        }
        let arrows = builder.route(|room| {
            for (node, _) in states.iter_mut().zip(&machine.states).filter(|(_, state)| state.initial) {
                node.entry = Some(room.entry(node.rect));
            }
        });
        states.iter_mut().for_each(|node| node.perch = builder.room.perch(node.rect));
        let mut diagram = Self { id, frame: Rect::NOTHING, states, arrows, notes: Vec::new() };
        diagram.enclose(machine);
        diagram
    }

    /// What is at a point. `slack` is the pointer's precision on the canvas.
    pub fn hit(&self, point: Pos2, slack: f32) -> Option<Hit> {
        let depths = self.states.iter().map(|node| distance_to_pill(node.rect, point)).enumerate();
        if let Some((index, distance)) = depths.rev().find(|(_, distance)| *distance < slack) {
            let on_rim = distance > -slack.min(STATE_HEIGHT / 5.0);
            return Some(if on_rim { Hit::Rim(index) } else { Hit::Element(Element::State(self.id, index)) });
        }
        let near = || self.arrows.iter().filter(|arrow| arrow.bounds.expand(slack).contains(point));
        let arrow = near()
            .find(|arrow| arrow.label.contains(point))
            .or_else(|| near().find(|arrow| distance_to_path(&arrow.path, point) < slack));
        let arrow = arrow.map(|arrow| Element::Transition(self.id, arrow.transition));
        let note = || self.notes.iter().find(|note| note.rect.contains(point)).map(|note| note.element);
        let title = || self.title().contains(point).then_some(Element::Machine(self.id));
        arrow.or_else(note).or_else(title).map(Hit::Element)
    }

    pub fn title(&self) -> Rect {
        self.frame.with_max_y(self.frame.top() + TITLE_HEIGHT)
    }

    pub fn bounds_of(&self, element: Element) -> Rect {
        match element {
            Element::State(_, index) => self.states.get(index).map(|node| node.rect),
            Element::Transition(_, index) => self.arrows.iter().find(|a| a.transition == index).map(|a| a.label),
            _ => None,
        }
        .unwrap_or(self.title())
    }

    fn enclose(&mut self, machine: &Machine) {
        let entries = self.states.iter().flat_map(|node| &node.entry).map(|path| Rect::from_points(path).expand(4.0));
        let shapes = self.states.iter().map(|node| node.rect.expand(8.0)).chain(self.arrows.iter().map(|a| a.bounds));
        let drawn = shapes.chain(entries).reduce(Rect::union).unwrap_or(Rect::ZERO);
        let notes = notes(self.id, machine);
        let widest =
            notes.iter().map(|(_, text)| label::width(text)).fold(label::width(&machine.name) + 90.0, f32::max);
        let mut content =
            Rect::from_center_size(drawn.center(), drawn.size().max(SMALLEST_FRAME).max(vec2(widest, 0.0)));
        content.max.y += if notes.is_empty() { 0.0 } else { PADDING };
        for (element, text) in notes {
            let rect = Rect::from_min_size(content.left_bottom(), vec2(label::width(&text), LINE_HEIGHT));
            content.max.y += LINE_HEIGHT;
            self.notes.push(Note { element, text, rect });
        }
        self.frame = content.expand2(vec2(PADDING, PADDING * 0.7));
        self.frame.min.y -= TITLE_HEIGHT;
    }
}

impl Builder {
    /// A transition whose source is unknown cannot be drawn; the problems list leads to it.
    fn add(&mut self, index: usize, transition: &Transition, numbers: &HashMap<&str, usize>, setting: &[String]) {
        let Some(&from) = numbers.get(transition.from.as_str()) else { return };
        let target = |name: &String| numbers.get(name.as_str()).copied().unwrap_or(from);
        let mut link = |ends: (End, End), text| {
            let target = if let End::State(state) = ends.1 { Some(state) } else { None };
            let is_branch = matches!(ends.0, End::Junction(_));
            let (path, label, bounds) = (Vec::new(), Rect::NOTHING, Rect::NOTHING);
            let arrow = Arrow { transition: index, target, is_branch, path, text, label, leads_stack: false, bounds };
            self.links.entry(ends).or_default().push(arrow);
        };
        let outcomes = label::drawn_outcomes(transition);
        let targets: Vec<usize> = outcomes.iter().map(|outcome| target(&outcome.to)).collect();
        let is_forked = targets.iter().any(|other| *other != targets[0]);
        let mut text = Text::default();
        text.add_trigger(transition);
        if !is_forked {
            text.add_outcomes(&outcomes);
        }
        setting.iter().for_each(|line| text.add(Role::Setting, line));
        if !is_forked {
            return link((End::State(from), End::State(targets.first().copied().unwrap_or(from))), text);
        }
        link((End::State(from), End::Junction(index)), text);
        for (outcome, to) in outcomes.iter().zip(&targets) {
            let mut text = Text::default();
            text.add_outcome(outcome);
            link((End::Junction(index), End::State(*to)), text);
        }
        let sum = targets.iter().fold(Vec2::ZERO, |sum, to| sum + self.ends[&End::State(*to)].center().to_vec2());
        let junction = self.room.junction(self.ends[&End::State(from)], (sum / targets.len() as f32).to_pos2());
        self.ends.insert(End::Junction(index), junction);
    }

    /// Lines between states have the least freedom, so they go first, and their labels last.
    fn route(&mut self, after_lines: impl FnOnce(&mut Room)) -> Vec<Arrow> {
        let opposed: Vec<bool> = self.links.keys().map(|(from, to)| self.links.contains_key(&(*to, *from))).collect();
        let (mut lines, mut loops) = (Vec::new(), Vec::new());
        for (((from, to), arrows), is_opposed) in self.links.iter_mut().zip(opposed) {
            let count = arrows.len();
            for stack in arrows.chunks_mut(if count > MOST_PARALLEL { count } else { 1 }) {
                if from == to {
                    loops.push((self.ends[from], stack));
                } else {
                    lines.push((self.room.connect(self.ends[from], self.ends[to], is_opposed), stack));
                }
            }
        }
        after_lines(&mut self.room);
        for (state, stack) in loops {
            let (path, rect) = self.room.loop_around(state, stack_size(stack));
            settle(stack, &path, rect);
        }
        for (path, stack) in lines {
            let rect = self.room.label(&path, stack_size(stack));
            settle(stack, &path, rect);
        }
        std::mem::take(&mut self.links).into_values().flatten().collect()
    }
}

/// Of several states with one name, arrows lead to the first.
pub fn state_numbers(machine: &Machine) -> HashMap<&str, usize> {
    machine.states.iter().enumerate().rev().map(|(index, state)| (state.name.as_str(), index)).collect()
}

pub fn state_size(name: &str) -> Vec2 {
    vec2((name_size(&shortened(name)).x + 30.0).max(76.0), STATE_HEIGHT)
}

/// An estimate that needs no fonts.
pub fn name_size(name: &str) -> Vec2 {
    vec2(name.chars().count() as f32 * 0.54, 1.15) * STATE_FONT_SIZE
}

fn shortened(name: &str) -> String {
    label::wrap(name, 32, 1).concat()
}

fn stack_size(stack: &[Arrow]) -> Vec2 {
    stack.iter().map(|arrow| arrow.text.size()).fold(Vec2::ZERO, |all, one| vec2(all.x.max(one.x), all.y + one.y))
}

fn settle(stack: &mut [Arrow], path: &[Pos2], rect: Rect) {
    let mut corner = rect.min;
    for (index, arrow) in stack.iter_mut().enumerate() {
        arrow.path = path.to_vec();
        arrow.label = Rect::from_min_size(corner, arrow.text.size());
        arrow.leads_stack = index == 0;
        arrow.bounds = Rect::from_points(path).union(arrow.label).expand(4.0);
        corner = arrow.label.left_bottom();
    }
}

fn notes(id: MachineId, machine: &Machine) -> Vec<(Element, String)> {
    let variables = machine.variables.iter().enumerate().map(|(index, variable)| {
        let text = format!("{}{}: {}", variable.name, label::around("[", &variable.per, "]"), variable.domain);
        (Element::Variable(id, index), text)
    });
    let reactions = machine.reactions.iter().enumerate().map(|(index, reaction)| {
        let text =
            format!("on {}{}: {}", reaction.on, label::around(" if ", &reaction.condition, ""), reaction.effects);
        (Element::Reaction(id, index), text)
    });
    let shown = variables.chain(reactions).take(MOST_NOTES);
    let mut notes: Vec<_> =
        shown.map(|(element, text)| (element, label::wrap(&text, NOTE_COLUMNS, 1).concat())).collect();
    let hidden = machine.variables.len() + machine.reactions.len() - notes.len();
    if hidden > 0 {
        notes.push((Element::Machine(id), format!("and {hidden} more")));
    }
    notes
}
