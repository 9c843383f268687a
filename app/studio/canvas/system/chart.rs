//! The overview's geometry: the environment on the left, the templates in a column on the right,
//! and links between their rows.

use cellwright_engine::project::{Element, MachineId, Project};
use egui::epaint::CubicBezierShape;
use egui::{Color32, FontId, Pos2, Rect, Stroke, Vec2, pos2, vec2};

use super::links::{self, Relation};
use crate::studio::canvas::diagram::TITLE_HEIGHT;
use crate::studio::canvas::label::{self, FONT_SIZE};
use crate::studio::canvas::paint::{card, is_singled_out};
use crate::studio::canvas::route::distance_to_path;
use crate::studio::canvas::scene::{Pattern, Pen};
use crate::studio::elements;
use crate::studio::session::Session;
use crate::studio::widgets::counted;

const ROW_HEIGHT: f32 = 22.0;
const PADDING: f32 = 14.0;
const COLUMNS: usize = 44;
const COLUMN_GAP: f32 = 170.0;
const CARD_GAP: f32 = 18.0;
const ENVIRONMENT: MachineId = MachineId::Environment;

#[derive(Default)]
pub struct System {
    /// The environment's comes first.
    cards: Vec<Card>,
    links: Vec<Link>,
}

/// A variable of the environment that is shown to a template.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sight {
    pub variable: usize,
    pub template: usize,
}

/// What the pointer is over.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Target {
    pub machine: MachineId,
    pub element: Element,
    pub sight: Option<Sight>,
}

struct Card {
    id: MachineId,
    title: String,
    rect: Rect,
    rows: Vec<Row>,
}

struct Row {
    element: Element,
    text: String,
    sight: Option<Sight>,
    is_linked: bool,
}

/// A card, then one of its rows.
type Port = (usize, usize);

struct Link {
    ends: [Port; 2],
    /// Nothing for an action that another machine depends on.
    relation: Option<Relation>,
    sight: Option<Sight>,
    path: Vec<Pos2>,
}

impl System {
    pub fn new(project: &Project) -> Self {
        let mut system = Self::default();
        for (id, machine) in project.machines() {
            system.cards.push(Card { id, title: label::title(id, machine), rect: Rect::NOTHING, rows: Vec::new() });
            for (index, variable) in machine.variables.iter().enumerate() {
                system.row(id, Element::Variable(id, index), &label::variable(variable));
            }
        }
        system.link_variables(project);
        system.link_actions(project);
        system.link_messages(project);
        system.link_networks(project);
        for (id, machine) in project.machines().filter(|(_, machine)| !machine.states.is_empty()) {
            let size = format!(
                "{}, {}",
                counted(machine.states.len(), "state"),
                counted(machine.transitions.len(), "transition")
            );
            system.row(id, Element::Machine(id), &size);
        }
        system.place();
        system
    }

    pub fn bounds(&self) -> Rect {
        let links = self.links.iter().map(|link| Rect::from_points(&link.path));
        self.cards.iter().map(|card| card.rect).chain(links).fold(Rect::NOTHING, Rect::union).expand(8.0)
    }

    pub fn target(&self, point: Pos2, slack: f32) -> Option<Target> {
        let of_row = |(card, row): Port| {
            let (card, row) = (&self.cards[card], &self.cards[card].rows[row]);
            Target { machine: card.id, element: row.element, sight: row.sight }
        };
        let Some(index) = self.cards.iter().position(|card| card.rect.expand2(vec2(slack, 0.0)).contains(point)) else {
            let link = self.links.iter().find(|link| distance_to_path(&link.path, point) < slack)?;
            return Some(of_row(link.ends[1]));
        };
        let card = &self.cards[index];
        let row = (0..card.rows.len()).find(|row| card.row_rect(*row).y_range().contains(point.y));
        Some(row.map_or(Target { machine: card.id, element: Element::Machine(card.id), sight: None }, |row| {
            of_row((index, row))
        }))
    }

    /// Where a variable's links begin.
    pub fn port(&self, variable: usize) -> Pos2 {
        self.cards[0].row_rect(variable).right_center()
    }

    pub fn paint(&self, pen: Pen, session: Option<&Session>, chosen: Option<Sight>) {
        let (palette, in_sight) = (pen.palette, pen.in_sight());
        let is_lit =
            |row: &Row| if chosen.is_some() { row.sight == chosen } else { is_singled_out(session, row.element) };
        for (number, one) in self.cards.iter().enumerate().filter(|(_, card)| in_sight.intersects(card.rect)) {
            card(
                pen,
                one.rect,
                one.id,
                &one.title,
                is_singled_out(session, Element::Machine(one.id)).then_some(palette.accent),
            );
            for (index, row) in
                one.rows.iter().enumerate().filter(|(index, _)| in_sight.intersects(one.row_rect(*index)))
            {
                let (rect, is_summary) = (one.row_rect(index), matches!(row.element, Element::Machine(_)));
                if is_lit(row) && !is_summary {
                    pen.rect(rect.shrink2(vec2(6.0, 1.0)), 4.0, palette.tint(palette.accent), Stroke::NONE);
                }
                let font = if is_summary { FontId::proportional(FONT_SIZE) } else { FontId::monospace(FONT_SIZE) };
                let color = if row.is_linked || (number == 0 && !is_summary) { palette.text } else { palette.weak };
                pen.text(rect.left_center() + vec2(PADDING, 0.0), &row.text, font, color);
                pen.announce(("row", number, index), rect, || format!("{}: {}", one.title, row.text));
            }
        }
        for link in self.links.iter().filter(|link| in_sight.intersects(Rect::from_points(&link.path))) {
            if link.ends.iter().any(|(card, row)| is_lit(&self.cards[*card].rows[*row]))
                && chosen.is_none_or(|_| link.sight == chosen)
            {
                pen.line(&link.path, pen.stroke(9.0, palette.accent.gamma_multiply(0.3)), Pattern::Solid);
            }
            let (color, pattern) = match link.relation {
                Some(Relation::Sees | Relation::SeesOwn) => (palette.accent, Pattern::Solid),
                Some(Relation::Senses) => (palette.ink, Pattern::Dotted),
                Some(Relation::Writes | Relation::Sends) => (palette.run, Pattern::Solid),
                None => (palette.ink, Pattern::Dashed),
            };
            pen.arrow(&link.path, pen.stroke(1.6, color), pattern);
        }
        let variables = self.cards[0].rows.iter().take_while(|row| matches!(row.element, Element::Variable(..)));
        for (index, _) in variables.enumerate() {
            pen.circle(self.port(index), 4.0, palette.canvas, pen.stroke(1.6, palette.accent));
        }
    }

    fn link_variables(&mut self, project: &Project) {
        for (template, machine) in project.templates.iter().enumerate() {
            for (variable, relation) in links::relations(project, machine) {
                let verb = match relation {
                    Relation::SeesOwn => "sees its own",
                    Relation::Sees => "sees",
                    Relation::Senses => "senses",
                    Relation::Writes => "writes",
                    Relation::Sends => continue,
                };
                let text = format!("{verb} {}", project.environment.variables[variable].name);
                let own = self.row(MachineId::Template(template), Element::Variable(ENVIRONMENT, variable), &text);
                let sight =
                    matches!(relation, Relation::Sees | Relation::SeesOwn).then_some(Sight { variable, template });
                self.cards[own.0].rows[own.1].sight = sight;
                let ends = if relation == Relation::Writes { [own, (0, variable)] } else { [(0, variable), own] };
                self.link(ends, Some(relation), sight);
            }
        }
    }

    fn link_actions(&mut self, project: &Project) {
        for (index, reaction) in project.environment.reactions.iter().enumerate() {
            self.row(ENVIRONMENT, Element::Reaction(ENVIRONMENT, index), &label::reaction(reaction));
        }
        // The reactions' rows come first, so links in this order cross least.
        let mut cues = Vec::from_iter(links::cues(project));
        cues.sort_by_key(|cue| !matches!(cue.listener, Element::Reaction(..)));
        for cue in cues {
            let (Some(listener), Some(actor)) = (elements::machine_of(cue.listener), project.machine(cue.actor)) else {
                continue;
            };
            let text = match cue.listener {
                Element::Reaction(ENVIRONMENT, index) => label::reaction(&project.environment.reactions[index]),
                other => format!("{} reacts to {}", elements::name(project, other).unwrap_or_default(), cue.action),
            };
            let first = actor.transitions.iter().position(|transition| transition.action == cue.action);
            let element = first.map_or(Element::Machine(cue.actor), |index| Element::Transition(cue.actor, index));
            let ends = [
                self.row(cue.actor, element, &format!("does {}", cue.action)),
                self.row(listener, cue.listener, &text),
            ];
            self.link(ends, None, None);
        }
    }

    fn link_messages(&mut self, project: &Project) {
        for (from, message, to) in links::mail(project) {
            let (element, name) = (Element::Message(message), &project.messages[message].name);
            let ends =
                [self.row(from, element, &format!("sends {name}")), self.row(to, element, &format!("receives {name}"))];
            self.link(ends, Some(Relation::Sends), None);
        }
    }

    fn link_networks(&mut self, project: &Project) {
        for (id, machine) in project.machines() {
            for (index, state) in machine.states.iter().enumerate().filter(|(_, state)| !state.runs.is_empty()) {
                let element = Element::State(id, index);
                let Some(network) = elements::network_of(project, element) else { continue };
                let ends = [
                    self.row(id, element, &format!("{} runs {}", state.name, state.runs)),
                    self.row(
                        network,
                        element,
                        &format!("runs in {}.{}", elements::machine_name(id, machine), state.name),
                    ),
                ];
                self.link(ends, None, None);
            }
        }
    }

    /// Adds a row to a card. Those about actions and messages are shared by all links that need them.
    fn row(&mut self, id: MachineId, element: Element, text: &str) -> Port {
        let card = if let MachineId::Template(index) = id { index + 1 } else { 0 };
        let (rows, text) = (&mut self.cards[card].rows, label::wrap(text, COLUMNS, 1).concat());
        let is_same =
            |row: &Row| row.text == text && (row.element == element || matches!(element, Element::Transition(..)));
        let known = if matches!(element, Element::Variable(..)) { None } else { rows.iter().position(is_same) };
        rows.extend(known.is_none().then_some(Row { element, text, sight: None, is_linked: false }));
        (card, known.unwrap_or(rows.len() - 1))
    }

    fn link(&mut self, ends: [Port; 2], relation: Option<Relation>, sight: Option<Sight>) {
        ends.iter().for_each(|(card, row)| self.cards[*card].rows[*row].is_linked = true);
        if relation.is_some() || self.links.iter().all(|link| link.ends != ends) {
            self.links.push(Link { ends, relation, sight, path: Vec::new() });
        }
    }

    fn place(&mut self) {
        let (environment, templates) = self.cards.split_at_mut(1);
        let (width, mut top) = (templates.iter().map(|card| card.size().x).fold(0.0, f32::max), 0.0);
        for card in templates {
            card.rect = Rect::from_min_size(pos2(COLUMN_GAP, top), vec2(width, card.size().y));
            top = card.rect.bottom() + CARD_GAP;
        }
        let size = environment[0].size();
        environment[0].rect = Rect::from_min_size(pos2(-size.x, (top - CARD_GAP - size.y) / 2.0), size);
        for link in &mut self.links {
            // Links within a column go round its outer side.
            let is_across = (link.ends[0].0 == 0) != (link.ends[1].0 == 0);
            let [(from, out), (to, back)] = link.ends.map(|(card, row)| {
                let rect = self.cards[card].row_rect(row);
                if (card == 0) == is_across {
                    (rect.right_center(), Vec2::RIGHT)
                } else {
                    (rect.left_center(), Vec2::LEFT)
                }
            });
            let clear = if link.relation == Some(Relation::Writes) { back * 5.0 } else { Vec2::ZERO };
            let pull = if is_across { COLUMN_GAP / 2.0 } else { 40.0 + (from.y - to.y).abs() * 0.2 };
            let curve = CubicBezierShape::from_points_stroke(
                [from, from + out * pull, to + back * pull, to + clear],
                false,
                Color32::TRANSPARENT,
                Stroke::NONE,
            );
            link.path = (0..=32).map(|step| curve.sample(step as f32 / 32.0)).collect();
        }
    }
}

impl Card {
    fn size(&self) -> Vec2 {
        let widest =
            self.rows.iter().map(|row| label::width(&row.text)).fold(label::width(&self.title) + 110.0, f32::max);
        vec2(widest + 2.0 * PADDING, TITLE_HEIGHT + PADDING + self.rows.len() as f32 * ROW_HEIGHT)
    }

    fn row_rect(&self, row: usize) -> Rect {
        let corner = self.rect.min + vec2(0.0, TITLE_HEIGHT + PADDING / 2.0 + row as f32 * ROW_HEIGHT);
        Rect::from_min_size(corner, vec2(self.rect.width(), ROW_HEIGHT))
    }
}
