//! The geometry of one machine's drawing, in the coordinates that its states are saved in.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use cellwright_engine::project::{Element, Machine, MachineId, Note, Point, State};
use egui::{Pos2, Rect, Vec2, vec2};

use super::arrows::{Arrow, Builder, End, Grip, offset};
use super::label::{self, LINE_HEIGHT};
use super::route::{Room, distance_to_path, distance_to_pill};

pub const TITLE_HEIGHT: f32 = 28.0;
pub const STATE_FONT_SIZE: f32 = 15.0;
pub const NOTE_PADDING: f32 = 8.0;
const STATE_HEIGHT: f32 = 42.0;
const PADDING: f32 = 16.0;
const SMALLEST_FRAME: Vec2 = vec2(220.0, 110.0);
const MOST_DECLARATIONS: usize = 8;
const DECLARATION_COLUMNS: usize = 46;
const NOTE_COLUMNS: usize = 32;
const NOTE_LINES: usize = 40;
/// How far from its states an arrow looks for room.
const REACH: f32 = 320.0;

/// The lines about config-settings on the labels, by transition.
pub type Settings = BTreeMap<usize, Vec<String>>;

pub struct Diagram {
    pub id: MachineId,
    /// Surrounds everything, the title included.
    pub frame: Rect,
    pub states: Vec<Node>,
    pub arrows: Vec<Arrow>,
    pub notes: Vec<Sticker>,
    /// Variables and reactions, which have no shape of their own.
    pub declarations: Vec<Declaration>,
    source: Machine,
    settings: Settings,
    numbers: HashMap<String, usize>,
    /// Some arrows were routed later than the rest.
    is_patched: bool,
}

pub struct Node {
    pub centre: Pos2,
    pub rect: Rect,
    pub name: String,
    /// The mark of an initial state.
    pub entry: Option<Vec<Pos2>>,
    /// The middle of the row of tokens.
    pub perch: Pos2,
}

/// A note.
pub struct Sticker {
    pub rect: Rect,
    pub lines: Vec<String>,
}

pub struct Declaration {
    pub element: Element,
    pub text: String,
    pub rect: Rect,
}

#[derive(Clone, Copy)]
pub enum Hit<'a> {
    /// The edge of a state, from which a drag makes a transition.
    Rim(usize),
    Arrow(&'a Arrow, Grip),
    Element(Element),
}

impl Diagram {
    pub fn new(id: MachineId, machine: &Machine, position: impl Fn(usize) -> Point, settings: Settings) -> Self {
        let states = machine.states.iter().enumerate().map(|(index, state)| Node::new(state, position(index)));
        let mut diagram = Self {
            id,
            frame: Rect::NOTHING,
            states: states.collect(),
            arrows: Vec::new(),
            notes: machine.notes.iter().map(Sticker::new).collect(),
            declarations: Vec::new(),
            source: machine.clone(),
            settings,
            numbers: owned_numbers(machine),
            is_patched: false,
        };
        diagram.route(0..machine.transitions.len(), &Vec::from_iter(0..machine.states.len()), Rect::EVERYTHING);
        diagram.enclose(machine);
        diagram
    }

    /// Whether drawing anew would give the same.
    pub fn is_of(&self, machine: &Machine, position: impl Fn(usize) -> Point, settings: &Settings) -> bool {
        let in_place =
            || self.states.iter().enumerate().all(|(index, node)| node.centre.to_vec2() == offset(position(index)));
        !self.is_patched && self.source == *machine && self.settings == *settings && in_place()
    }

    /// Catches up with an edit, and routes only the arrows that it changed or stretched.
    pub fn follow(&mut self, machine: &Machine, position: impl Fn(usize) -> Point) {
        let mut stale = self.resize(machine);
        let shifts: Vec<Option<Vec2>> = machine
            .states
            .iter()
            .enumerate()
            .map(|(index, state)| self.follow_state(index, state, position(index)))
            .collect();
        let renewed: Vec<usize> = (0..shifts.len()).filter(|index| shifts[*index].is_none()).collect();
        if !renewed.is_empty() || self.numbers.len() != machine.states.len() {
            self.numbers = owned_numbers(machine);
        }
        for (index, (old, new)) in self.source.transitions.iter_mut().zip(&machine.transitions).enumerate() {
            if old != new {
                old.clone_from(new);
                stale.insert(index);
            }
        }
        self.carry_arrows(&shifts, &mut stale);
        self.is_patched |= !stale.is_empty() || shifts.iter().any(|shift| *shift != Some(Vec2::ZERO));
        self.notes = machine.notes.iter().map(Sticker::new).collect();
        let ends = stale.iter().map(|index| &machine.transitions[*index]);
        let ends =
            ends.flat_map(|transition| transition.outcomes.iter().map(|outcome| &outcome.to).chain([&transition.from]));
        let near = ends.filter_map(|name| self.numbers.get(name)).chain(&renewed).map(|state| self.states[*state].rect);
        let region = near.fold(Rect::NOTHING, Rect::union).expand(REACH);
        self.route(stale.into_iter(), &renewed, region);
        self.enclose(machine);
    }

    /// What is at a point. `slack` is the pointer's precision on the canvas, and the handles of
    /// the `selected` element come before all else.
    pub fn hit(&self, point: Pos2, slack: f32, selected: Option<Element>) -> Option<Hit<'_>> {
        let near: Vec<&Arrow> = self.arrows.iter().filter(|arrow| arrow.bounds.expand(slack).contains(point)).collect();
        let grip =
            |arrow: &Arrow, radius| arrow.handles().find(|(_, at)| at.distance(point) < radius).map(|(grip, _)| grip);
        let mut chosen = near.iter().filter(|arrow| Some(Element::Transition(self.id, arrow.transition)) == selected);
        let handle = chosen.find_map(|arrow| Some(Hit::Arrow(arrow, grip(arrow, (slack * 1.3).min(9.0))?)));
        let label =
            || near.iter().find(|arrow| arrow.label.contains(point)).map(|arrow| Hit::Arrow(arrow, Grip::Label));
        let line = || {
            let distances = near.iter().map(|arrow| (distance_to_path(&arrow.path, point), arrow));
            let (_, arrow) = distances.filter(|(distance, _)| *distance < slack).min_by(|a, b| a.0.total_cmp(&b.0))?;
            Some(Hit::Arrow(arrow, grip(arrow, 10.0).unwrap_or(Grip::Line)))
        };
        handle
            .or_else(|| self.state_at(point, slack))
            .or_else(label)
            .or_else(line)
            .or_else(|| self.text_at(point).map(Hit::Element))
    }

    pub fn title(&self) -> Rect {
        self.frame.with_max_y(self.frame.top() + TITLE_HEIGHT)
    }

    pub fn bounds_of(&self, element: Element) -> Rect {
        match element {
            Element::State(_, index) => self.states.get(index).map(|node| node.rect),
            Element::Transition(_, index) => {
                self.arrows.iter().find(|a| a.transition == index && a.branch.is_none()).map(|a| a.label)
            }
            Element::Note(_, index) => self.notes.get(index).map(|note| note.rect),
            _ => None,
        }
        .unwrap_or(self.title())
    }

    fn state_at(&self, point: Pos2, slack: f32) -> Option<Hit<'_>> {
        let near = self.states.iter().enumerate().rev().filter(|(_, node)| node.rect.expand(slack).contains(point));
        let (index, distance) = near
            .map(|(index, node)| (index, distance_to_pill(node.rect, point)))
            .find(|(_, distance)| *distance < slack)?;
        let on_rim = distance > -slack.min(STATE_HEIGHT / 5.0);
        Some(if on_rim { Hit::Rim(index) } else { Hit::Element(Element::State(self.id, index)) })
    }

    fn text_at(&self, point: Pos2) -> Option<Element> {
        let note =
            self.notes.iter().rposition(|note| note.rect.contains(point)).map(|index| Element::Note(self.id, index));
        let declaration = || self.declarations.iter().find(|line| line.rect.contains(point)).map(|line| line.element);
        note.or_else(declaration).or_else(|| self.title().contains(point).then_some(Element::Machine(self.id)))
    }

    /// Forgets the states and transitions past the machine's last, and returns the transitions that then need arrows.
    fn resize(&mut self, machine: &Machine) -> BTreeSet<usize> {
        let (states, transitions) = (machine.states.len(), machine.transitions.len());
        let is_gone = |end: End| end.state().is_some_and(|state| state >= states);
        let loose = self.arrows.iter().filter(|arrow| is_gone(arrow.ends.0) || is_gone(arrow.ends.1));
        let mut stale: BTreeSet<usize> = loose.map(|arrow| arrow.transition).collect();
        self.arrows.retain(|arrow| arrow.transition < transitions && !stale.contains(&arrow.transition));
        stale.retain(|transition| *transition < transitions);
        stale.extend(self.source.transitions.len()..transitions);
        self.is_patched |= (states, transitions) != (self.states.len(), self.source.transitions.len());
        self.states.truncate(states);
        self.source.states.truncate(states);
        self.source.transitions.resize_with(transitions, Default::default);
        stale
    }

    /// How far the state moved, or nothing if it is new or its shape changed.
    fn follow_state(&mut self, index: usize, state: &State, at: Point) -> Option<Vec2> {
        if index == self.states.len() {
            self.source.states.push(state.clone());
            self.states.push(Node::new(state, at));
            return None;
        }
        let (old, node) = (&mut self.source.states[index], &mut self.states[index]);
        if old.name != state.name || old.runs != state.runs || old.initial != state.initial {
            (*old, *node) = (state.clone(), Node::new(state, at));
            return None;
        }
        let shift = offset(at) - node.centre.to_vec2();
        if shift != Vec2::ZERO {
            (node.centre, node.rect) = (offset(at).to_pos2(), node.rect.translate(shift));
            node.entry.iter_mut().flatten().chain([&mut node.perch]).for_each(|point| *point += shift);
        }
        Some(shift)
    }

    /// Moves the transitions whose states all moved alike. The others become stale and lose their
    /// arrows, as do those that run beside them.
    fn carry_arrows(&mut self, shifts: &[Option<Vec2>], stale: &mut BTreeSet<usize>) {
        let mut carried: Vec<Option<Vec2>> = vec![None; self.source.transitions.len()];
        for arrow in &self.arrows {
            for state in [arrow.ends.0.state(), arrow.ends.1.state()].into_iter().flatten() {
                if shifts[state].is_none_or(|shift| *carried[arrow.transition].get_or_insert(shift) != shift) {
                    stale.insert(arrow.transition);
                }
            }
        }
        let pair = |arrow: &Arrow| (arrow.ends.0.min(arrow.ends.1), arrow.ends.0.max(arrow.ends.1));
        let pairs: BTreeSet<(End, End)> =
            self.arrows.iter().filter(|arrow| stale.contains(&arrow.transition)).map(pair).collect();
        stale.extend(self.arrows.iter().filter(|arrow| pairs.contains(&pair(arrow))).map(|arrow| arrow.transition));
        self.arrows.retain(|arrow| !stale.contains(&arrow.transition));
        for arrow in &mut self.arrows {
            if let Some(shift) = carried[arrow.transition].filter(|shift| *shift != Vec2::ZERO) {
                arrow.translate(shift);
            }
        }
    }

    /// Adds arrows for some transitions and marks for some states, clear of what is in the region.
    fn route(&mut self, transitions: impl Iterator<Item = usize>, states: &[usize], region: Rect) {
        let mut room = Room::default();
        let solids = self.states.iter().map(|node| node.rect).chain(self.notes.iter().map(|note| note.rect));
        solids.filter(|rect| region.intersects(*rect)).for_each(|rect| room.claim(rect.expand(3.0)));
        for arrow in self.arrows.iter().filter(|arrow| region.intersects(arrow.bounds)) {
            room.claim_path(&arrow.path);
            room.claim(arrow.label.expand(3.0));
        }
        let mut builder = Builder::new(&mut room, &self.states);
        for index in transitions {
            let setting = self.settings.get(&index).map_or(&[][..], Vec::as_slice);
            builder.add(index, &self.source.transitions[index], &self.numbers, setting);
        }
        let mut entries = Vec::new();
        let arrows = builder.route(|room| {
            let entry =
                |index: &usize| self.source.states[*index].initial.then(|| room.entry(self.states[*index].rect));
            entries = states.iter().map(entry).collect();
        });
        self.arrows.extend(arrows);
        for (index, entry) in states.iter().zip(entries) {
            let node = &mut self.states[*index];
            (node.entry, node.perch) = (entry, room.perch(node.rect));
        }
    }

    fn enclose(&mut self, machine: &Machine) {
        let entries = self.states.iter().flat_map(|node| &node.entry).map(|path| Rect::from_points(path).expand(4.0));
        let shapes = self.states.iter().map(|node| node.rect.expand(8.0)).chain(self.arrows.iter().map(|a| a.bounds));
        let drawn = shapes
            .chain(entries)
            .chain(self.notes.iter().map(|note| note.rect))
            .reduce(Rect::union)
            .unwrap_or(Rect::ZERO);
        let lines = declarations(self.id, machine);
        let widest =
            lines.iter().map(|(_, text)| label::width(text)).fold(label::width(&machine.name) + 110.0, f32::max);
        let mut content =
            Rect::from_center_size(drawn.center(), drawn.size().max(SMALLEST_FRAME).max(vec2(widest, 0.0)));
        content.max.y += if lines.is_empty() { 0.0 } else { PADDING };
        self.declarations.clear();
        for (element, text) in lines {
            let rect = Rect::from_min_size(content.left_bottom(), vec2(label::width(&text), LINE_HEIGHT));
            content.max.y += LINE_HEIGHT;
            self.declarations.push(Declaration { element, text, rect });
        }
        self.frame = content.expand2(vec2(PADDING, PADDING * 0.7));
        self.frame.min.y -= TITLE_HEIGHT;
    }
}

impl Node {
    fn new(state: &State, at: Point) -> Self {
        let centre = offset(at).to_pos2();
        let name = label::state(state);
        let rect = Rect::from_center_size(centre, state_size(&name));
        Self { centre, rect, name: shortened(&name), entry: None, perch: centre }
    }
}

impl Sticker {
    pub fn new(note: &Note) -> Self {
        let wrapped = |line| Some(label::wrap(line, NOTE_COLUMNS, NOTE_LINES)).filter(|lines| !lines.is_empty());
        let lines = note.text.lines().flat_map(|line| wrapped(line).unwrap_or_else(|| vec![String::new()]));
        let lines: Vec<String> = lines.take(NOTE_LINES).collect();
        let size = vec2(
            lines.iter().map(|line| label::width(line)).fold(60.0, f32::max),
            lines.len().max(1) as f32 * LINE_HEIGHT,
        );
        Self { rect: Rect::from_min_size(offset(note.at).to_pos2(), size + Vec2::splat(2.0 * NOTE_PADDING)), lines }
    }
}

/// Of several states with one name, arrows lead to the first.
pub fn state_numbers(machine: &Machine) -> HashMap<&str, usize> {
    machine.states.iter().enumerate().rev().map(|(index, state)| (state.name.as_str(), index)).collect()
}

fn owned_numbers(machine: &Machine) -> HashMap<String, usize> {
    state_numbers(machine).into_iter().map(|(name, index)| (name.to_owned(), index)).collect()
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

fn declarations(id: MachineId, machine: &Machine) -> Vec<(Element, String)> {
    let variables = machine
        .variables
        .iter()
        .enumerate()
        .map(|(index, variable)| (Element::Variable(id, index), label::variable(variable)));
    let reactions = machine
        .reactions
        .iter()
        .enumerate()
        .map(|(index, reaction)| (Element::Reaction(id, index), label::reaction(reaction)));
    let shown = variables.chain(reactions).take(MOST_DECLARATIONS);
    let mut lines: Vec<_> =
        shown.map(|(element, text)| (element, label::wrap(&text, DECLARATION_COLUMNS, 1).concat())).collect();
    let hidden = machine.variables.len() + machine.reactions.len() - lines.len();
    if hidden > 0 {
        lines.push((Element::Machine(id), format!("and {hidden} more")));
    }
    lines
}
