//! Paints the part of a diagram that is in sight, and names it for screen readers.

use cellwright_engine::project::{Colour, Element, Machine, MachineId, Note, Project, State};
use egui::{Color32, FontId, Pos2, Rect, Stroke, Vec2, vec2};

use super::arrows::Arrow;
use super::diagram::{Diagram, NOTE_PADDING, Node, STATE_FONT_SIZE, Sticker, TITLE_HEIGHT, name_size};
use super::label::{self, FONT_SIZE, ICON_WIDTH, LINE_HEIGHT, Role};
use super::marks::{Marks, tokens};
use super::scene::{Pattern, Pen};
use super::sheet::Sheet;
use crate::studio::elements;
use crate::studio::session::Session;

/// Text sizes on the screen: below the first, a label shows only its action; below the second,
/// names grow as far as they have room.
const SMALLEST_DETAIL: f32 = 6.5;
const LEGIBLE_TEXT: f32 = 10.5;
const OVERVIEW_ACTION: f32 = 8.5;

#[derive(Clone, Copy)]
pub struct Brush<'a> {
    pub pen: Pen<'a>,
    /// The source of all highlights but the marks.
    pub session: Option<&'a Session>,
    pub marks: &'a Marks,
    pub hovered: Option<Element>,
}

/// Later looks are painted over earlier ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Look {
    Plain,
    Configured,
    /// Cannot be taken at this step.
    HeldBack,
    Enabled,
    /// The action was taken, but no outcome applied, so the agent stayed.
    Tried,
    Taken,
}

impl Brush<'_> {
    pub fn sheet(&self, sheet: &Sheet, project: &Project) {
        for (diagram, offset) in &sheet.placed {
            if let Some(machine) = project.machine(diagram.id) {
                Brush { pen: self.pen.shifted(*offset), ..*self }.diagram(diagram, machine);
            }
        }
        tokens::paint(self.pen, sheet, &self.marks.tokens, &self.marks.letters, self.marks.fraction);
    }

    fn diagram(&self, diagram: &Diagram, machine: &Machine) {
        let (id, in_sight) = (diagram.id, self.pen.in_sight().expand(40.0));
        if !in_sight.intersects(diagram.frame) {
            return;
        }
        self.frame(diagram, machine);
        for (index, sticker) in diagram.notes.iter().enumerate().filter(|(_, note)| in_sight.intersects(note.rect)) {
            self.note(Element::Note(id, index), sticker, &machine.notes[index]);
        }
        let arrows = diagram.arrows.iter().filter(|arrow| in_sight.intersects(arrow.bounds));
        let mut arrows: Vec<_> = arrows.map(|arrow| (self.look(id, arrow), arrow)).collect();
        arrows.sort_by_key(|(look, _)| *look);
        arrows.iter().for_each(|(_, arrow)| self.arrow_halo(id, arrow));
        arrows.iter().for_each(|(look, arrow)| self.arrow(arrow, *look, machine.transitions[arrow.transition].colour));
        if !self.pen.is_sketching() {
            arrows.iter().for_each(|(look, arrow)| self.label(id, machine, arrow, *look));
            for (_, arrow) in arrows.iter().filter(|(_, arrow)| arrow.branch.is_none()) {
                if let Some(word) = self.marks.held_back.get(&Element::Transition(id, arrow.transition)) {
                    self.barrier(arrow, word);
                }
                let (element, action) =
                    (Element::Transition(id, arrow.transition), &machine.transitions[arrow.transition].action);
                self.marks.weights.get(&element).iter().for_each(|it| it.paint(self.pen, element, &arrow.path));
                self.stamp(element, arrow.path[arrow.path.len() * 2 / 3], action);
            }
        }
        for (index, node) in diagram.states.iter().enumerate().filter(|(_, node)| in_sight.intersects(node.rect)) {
            self.state(Element::State(id, index), node, &machine.states[index]);
        }
    }

    fn frame(&self, diagram: &Diagram, machine: &Machine) {
        let (pen, palette) = (self.pen, self.pen.palette);
        card(
            pen,
            diagram.frame,
            diagram.id,
            &label::title(diagram.id, machine),
            self.halo(Element::Machine(diagram.id)),
        );
        if let Some(first) = diagram.declarations.first() {
            let ends = [diagram.frame.left(), diagram.frame.right()].map(|x| Pos2::new(x, first.rect.top() - 8.0));
            pen.line(&ends, Stroke::new(1.0, palette.border), Pattern::Solid);
        }
        for line in &diagram.declarations {
            let color = self.halo(line.element).unwrap_or(if self.has_error(line.element) {
                palette.bad
            } else {
                palette.weak
            });
            pen.text(line.rect.left_center(), &line.text, FontId::monospace(FONT_SIZE), color);
            if self.has_error(line.element) {
                self.error_mark(line.rect.left_center() - vec2(9.0, 0.0));
            }
        }
    }

    fn note(&self, element: Element, sticker: &Sticker, note: &Note) {
        let (pen, palette) = (self.pen, self.pen.palette);
        let color = palette.shade(note.colour.unwrap_or(Colour::Yellow));
        let rim = self.halo(element).map_or(pen.stroke(1.0, color.gamma_multiply(0.5)), |halo| pen.stroke(2.2, halo));
        pen.rect(sticker.rect, 2.0, palette.tint(color), rim);
        for (index, line) in sticker.lines.iter().enumerate() {
            let at = sticker.rect.min + vec2(NOTE_PADDING, NOTE_PADDING + (index as f32 + 0.5) * LINE_HEIGHT);
            pen.text(at, line, FontId::monospace(FONT_SIZE), palette.text);
        }
        pen.announce(element, sticker.rect, || format!("Note {}", note.text));
    }

    fn state(&self, element: Element, node: &Node, state: &State) {
        let (pen, palette) = (self.pen, self.pen.palette);
        let (is_occupied, own) =
            (self.marks.occupied.contains(&element), state.colour.map(|colour| palette.shade(colour)));
        let pill = |grow: f32, fill, stroke| {
            let rect = node.rect.expand(grow);
            pen.rect(rect, if pen.is_sketching() { 0.0 } else { rect.height() / 2.0 }, fill, stroke);
        };
        if let Some(color) = self.halo(element) {
            pill(6.0, color.gamma_multiply(0.4), Stroke::NONE);
        }
        if let Some(entry) = &node.entry {
            pen.arrow(entry, pen.stroke(1.5, palette.text), Pattern::Solid);
            pen.circle(entry[0], 4.5, palette.text, Stroke::NONE);
        }
        let fill = own.or(is_occupied.then_some(palette.run)).map_or(palette.surface, |color| palette.tint(color));
        let rim = if is_occupied { pen.stroke(2.2, palette.run) } else { pen.stroke(1.4, own.unwrap_or(palette.ink)) };
        pill(0.0, fill, rim);
        if state.is_final {
            pill(-4.0, Color32::TRANSPARENT, pen.stroke(1.2, rim.color));
        }
        if !pen.is_sketching() {
            let size = legible(pen, STATE_FONT_SIZE, (node.rect.size() - vec2(8.0, 0.0)) / name_size(&node.name));
            pen.centred_text(node.centre, &node.name, FontId::proportional(size), palette.text);
        }
        if self.has_error(element) {
            self.error_mark(node.rect.right_top());
        }
        self.stamp(element, node.rect.right_bottom() - vec2(6.0, 4.0), &node.name);
        pen.announce(element, node.rect, || format!("State {}", node.name));
    }

    fn look(&self, machine: MachineId, arrow: &Arrow) -> Look {
        let element = Element::Transition(machine, arrow.transition);
        let reached = self.marks.taken.get(&element);
        if reached.is_some_and(|states| arrow.target().is_none_or(|to| states.contains(&to))) {
            Look::Taken
        } else if reached.is_some() && arrow.branch.is_none() {
            Look::Tried
        } else if self.marks.enabled.contains(&element) {
            Look::Enabled
        } else if self.marks.held_back.contains_key(&element) {
            Look::HeldBack
        } else if self.has_setting(arrow) {
            Look::Configured
        } else {
            Look::Plain
        }
    }

    fn has_setting(&self, arrow: &Arrow) -> bool {
        self.session.and_then(Session::solution).is_some()
            && arrow.text.lines.iter().any(|(role, _)| *role == Role::Setting)
    }

    fn has_error(&self, element: Element) -> bool {
        self.session.is_some_and(|session| session.analysis.has_error(element))
    }

    fn arrow_halo(&self, machine: MachineId, arrow: &Arrow) {
        let (pen, palette) = (self.pen, self.pen.palette);
        if let Some(color) = self.halo(Element::Transition(machine, arrow.transition)) {
            pen.line(&arrow.path, pen.stroke(9.0, color.gamma_multiply(0.3)), Pattern::Solid);
        } else if self.marks.in_strategy.contains(&Element::Transition(machine, arrow.transition)) {
            pen.line(&arrow.path, pen.stroke(9.0, palette.good.gamma_multiply(0.3)), Pattern::Solid);
        } else if self.has_setting(arrow) {
            pen.line(&arrow.path, pen.stroke(8.0, palette.tint(palette.setting)), Pattern::Solid);
        }
    }

    fn arrow(&self, arrow: &Arrow, look: Look, colour: Option<Colour>) {
        let (pen, palette) = (self.pen, self.pen.palette);
        let own = colour.map(|colour| palette.shade(colour));
        let (width, color, pattern) = match look {
            Look::Plain | Look::Tried => {
                (if own.is_some() { 1.9 } else { 1.4 }, own.unwrap_or(palette.ink), Pattern::Solid)
            }
            Look::Configured => (2.2, palette.setting, Pattern::Solid),
            Look::HeldBack => (1.9, palette.bad, Pattern::Dotted),
            Look::Enabled if self.has_setting(arrow) => (2.2, palette.setting, Pattern::Dashed),
            Look::Enabled => (1.9, own.unwrap_or(palette.accent), Pattern::Dashed),
            Look::Taken => (3.8, palette.run, Pattern::Solid),
        };
        if arrow.target().is_some() {
            pen.arrow(&arrow.path, pen.stroke(width, color), pattern);
        } else {
            pen.line(&arrow.path, pen.stroke(width, color), pattern);
            pen.circle(arrow.path[arrow.path.len() - 1], 5.0, color, Stroke::NONE);
        }
        if look == Look::Tried {
            let (start, stroke) = (&arrow.path[..arrow.path.len() / 4], pen.stroke(3.8, palette.run));
            let (last, across) =
                (start[start.len() - 1], (start[start.len() - 1] - start[0]).normalized().rot90() * 7.0);
            pen.line(start, stroke, Pattern::Solid);
            pen.line(&[last - across, last + across], stroke, Pattern::Solid);
        }
        if arrow.leads_stack && !arrow.text.lines.is_empty() && pen.scaled(FONT_SIZE) >= SMALLEST_DETAIL {
            let gap = |point: &&Pos2| arrow.label.distance_sq_to_pos(**point);
            let foot = *arrow.path.iter().min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(&arrow.path[0]);
            if arrow.label.distance_to_pos(foot) > 24.0 {
                pen.line(&[foot, arrow.label.clamp(foot)], Stroke::new(1.0, palette.ink), Pattern::Dotted);
            }
        }
    }

    fn label(&self, id: MachineId, machine: &Machine, arrow: &Arrow, look: Look) {
        let (pen, palette, element) = (self.pen, self.pen.palette, Element::Transition(id, arrow.transition));
        if arrow.text.lines.is_empty() {
            return;
        }
        let mark = self.halo(element).or((look >= Look::Tried).then_some(palette.run));
        let fill = mark.map_or(palette.card().gamma_multiply(0.8), |color| palette.tint(color));
        let brief = self.brief_label(arrow);
        pen.rect(brief.map_or(arrow.label, |(rect, ..)| rect).expand2(vec2(3.0, 0.5)), 3.0, fill, Stroke::NONE);
        if let Some((rect, action, size)) = brief {
            pen.centred_text(rect.center(), action, FontId::monospace(size), palette.text);
        } else if pen.scaled(FONT_SIZE) >= SMALLEST_DETAIL {
            self.label_lines(arrow, look);
        }
        if arrow.branch.is_none() {
            if self.has_error(element) {
                self.error_mark(arrow.label.right_top() + vec2(10.0, 6.0));
            }
            if self.marks.in_strategy.contains(&element) {
                self.strategy_mark(element, arrow.path[arrow.path.len() / 3]);
            }
            let held_back = self.marks.held_back.get(&element);
            let reason = || label::around(", ", held_back.map_or("", String::as_str), "");
            pen.announce(element, arrow.label, || spoken(machine, arrow, look) + &reason());
        }
    }

    /// Zoomed far out, a label is only its action: this is its place, text and font size. It keeps
    /// to the side of the whole label's place that is nearest to the arrow.
    fn brief_label<'t>(&self, arrow: &'t Arrow) -> Option<(Rect, &'t str, f32)> {
        let is_far = self.pen.scaled(FONT_SIZE) < SMALLEST_DETAIL;
        let (_, action) = arrow.text.lines.first().filter(|(role, _)| is_far && *role == Role::Action)?;
        let (natural, room) = (vec2(label::width(action), LINE_HEIGHT), arrow.label);
        let size = legible(self.pen, FONT_SIZE, room.size() * 1.2 / natural).min(self.pen.unscaled(OVERVIEW_ACTION));
        let extent = (natural * size / FONT_SIZE).min(room.size());
        let centre = arrow.middle().min(room.max - extent / 2.0).max(room.min + extent / 2.0);
        Some((Rect::from_center_size(centre, extent), action, size))
    }

    fn label_lines(&self, arrow: &Arrow, look: Look) {
        let (palette, mut previous) = (self.pen.palette, Role::Action);
        for (index, (role, line)) in arrow.text.lines.iter().enumerate() {
            let mut start = arrow.label.min + vec2(0.0, (index as f32 + 0.5) * LINE_HEIGHT);
            let color = match role {
                Role::Action if look >= Look::Tried => palette.run,
                Role::Action => palette.text,
                Role::Detail => palette.weak,
                Role::Setting => palette.setting,
            };
            if *role == Role::Setting {
                if previous != Role::Setting {
                    self.sliders(start, color);
                }
                start.x += ICON_WIDTH;
            }
            self.pen.text(start, line, FontId::monospace(FONT_SIZE), color);
            previous = *role;
        }
    }

    /// Icons are drawn as shapes, since an exported file cannot count on an icon font.
    fn sliders(&self, left: Pos2, color: Color32) {
        for (y, knob) in [(-2.5, 4.0), (2.5, 8.0)] {
            self.pen.line(&[left + vec2(0.0, y), left + vec2(12.0, y)], self.pen.stroke(1.0, color), Pattern::Solid);
            self.pen.circle(left + vec2(knob, y), 1.9, color, Stroke::NONE);
        }
    }

    /// A no-entry sign on the arrow, and the word on the side of the label that is away from it.
    fn barrier(&self, arrow: &Arrow, word: &str) {
        let (pen, palette, sign) = (self.pen, self.pen.palette, arrow.path[arrow.path.len() / 4]);
        pen.circle(sign, 6.5, palette.bad, Stroke::NONE);
        pen.line(&[sign - vec2(4.0, 0.0), sign + vec2(4.0, 0.0)], pen.stroke(2.2, palette.canvas), Pattern::Solid);
        let label = self.brief_label(arrow).map_or(arrow.label, |(rect, ..)| rect);
        let size = legible(pen, FONT_SIZE, Vec2::splat(1.6));
        let gap = vec2(0.0, size * 0.6);
        let at = if label.center().y < arrow.middle().y { label.left_top() - gap } else { label.left_bottom() + gap };
        pen.text(at, word, FontId::proportional(size), palette.bad);
    }

    fn stamp(&self, element: Element, at: Pos2, name: &str) {
        self.marks.stamps.get(&element).into_iter().for_each(|stamp| stamp.paint(self.pen, element, at, name));
    }

    fn strategy_mark(&self, element: Element, at: Pos2) {
        self.pen.circle(at, 9.0, self.pen.palette.good, Stroke::NONE);
        self.pen.centred_text(
            at,
            egui_phosphor::regular::STRATEGY,
            FontId::proportional(13.0),
            self.pen.palette.canvas,
        );
        self.pen.announce(("strategy", element), Rect::from_pos(at).expand(9.0), || {
            "This arrow is in the strategy".to_owned()
        });
    }

    fn error_mark(&self, at: Pos2) {
        self.pen.circle(at, 7.0, self.pen.palette.bad, Stroke::NONE);
        self.pen.centred_text(at, "!", FontId::monospace(11.0), self.pen.palette.canvas);
    }

    /// The colour that sets off an element that is selected or pointed at.
    fn halo(&self, element: Element) -> Option<Color32> {
        if is_singled_out(self.session, element) {
            Some(self.pen.palette.accent)
        } else {
            (self.hovered == Some(element)).then_some(self.pen.palette.ink)
        }
    }
}

pub fn is_singled_out(session: Option<&Session>, element: Element) -> bool {
    session.is_some_and(|session| session.selection.contains(&element) || session.lit.contains(&element))
}

/// A machine's frame and title.
pub fn card(pen: Pen, frame: Rect, id: MachineId, title: &str, halo: Option<Color32>) {
    let (palette, start) = (pen.palette, frame.min + vec2(14.0, TITLE_HEIGHT / 2.0 + 3.0));
    pen.rect(
        frame,
        8.0,
        palette.card(),
        halo.map_or(Stroke::new(1.0, palette.border), |color| Stroke::new(1.5, color)),
    );
    let size = legible(pen, 15.0, Vec2::splat(2.0));
    pen.text(start, title, FontId::proportional(size), palette.text);
    let kind = elements::kind(Element::Machine(id));
    if id == MachineId::Environment && title != kind && size == 15.0 {
        pen.text(Pos2::new(frame.right() - 82.0, start.y), "environment", FontId::proportional(11.5), palette.weak);
    }
    pen.announce(Element::Machine(id), frame.with_max_y(frame.top() + TITLE_HEIGHT), || format!("Title of {title}"));
}

/// A font size that grows when zoomed far out, by at most the factors that there is room for.
fn legible(pen: Pen, size: f32, room: Vec2) -> f32 {
    pen.unscaled(LEGIBLE_TEXT).min(size * room.min_elem()).max(size)
}

fn spoken(machine: &Machine, arrow: &Arrow, look: Look) -> String {
    let transition = &machine.transitions[arrow.transition];
    let setting = arrow.text.lines.iter().filter(|(role, _)| *role == Role::Setting).map(|(_, line)| line.as_str());
    let setting = label::around(", ", &setting.collect::<Vec<_>>().join(" "), "");
    let mark = match look {
        Look::Taken => ", just taken",
        Look::Tried => ", just taken without leaving",
        Look::Enabled => ", enabled",
        Look::Plain | Look::Configured | Look::HeldBack => "",
    };
    format!("Arrow {} from {}{setting}{mark}", transition.action, transition.from)
}
