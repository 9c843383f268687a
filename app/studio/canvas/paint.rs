//! Paints the part of a diagram that is in sight, and names it for screen readers.

use cellwright_engine::model::AgentId;
use cellwright_engine::project::{Element, Machine, MachineId};
use egui::emath::TSTransform;
use egui::{
    Align2, Color32, FontId, Painter, Pos2, Rect, Sense, Shape, Stroke, StrokeKind, Ui, WidgetInfo, WidgetType, vec2,
};
use egui_phosphor::regular as icon;

use super::diagram::{Arrow, Diagram, Node, STATE_FONT_SIZE, name_size};
use super::label::{self, FONT_SIZE, ICON_WIDTH, LINE_HEIGHT, Role};
use super::marks::Marks;

use crate::studio::elements;
use crate::studio::session::Session;
use crate::studio::theme::Palette;

/// Text sizes on the screen: below the first, nothing is written; below the second, a label shows
/// only its action; below the third, names grow as far as they have room.
const SMALLEST_TEXT: f32 = 4.5;
const SMALLEST_DETAIL: f32 = 6.5;
const LEGIBLE_TEXT: f32 = 10.5;
const OVERVIEW_ACTION: f32 = 8.5;
const TOKEN_RADIUS: f32 = 9.5;
const MOST_TOKENS: usize = 5;

pub struct Brush<'a> {
    pub ui: &'a Ui,
    pub painter: &'a Painter,
    pub palette: &'a Palette,
    pub session: &'a Session,
    pub marks: &'a Marks,
    pub hovered: Option<Element>,
    /// From the diagram's coordinates.
    pub to_screen: TSTransform,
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
    pub fn diagram(&self, diagram: &Diagram, machine: &Machine) {
        let in_sight = self.to_screen.inverse() * self.painter.clip_rect();
        if !in_sight.intersects(diagram.frame) {
            return;
        }
        self.frame(diagram, machine);
        let arrows = diagram.arrows.iter().filter(|arrow| in_sight.intersects(arrow.bounds));
        let mut arrows: Vec<_> = arrows.map(|arrow| (self.look(diagram.id, arrow), arrow)).collect();
        arrows.sort_by_key(|(look, _)| *look);
        arrows.iter().for_each(|(_, arrow)| self.arrow_halo(diagram.id, arrow));
        arrows.iter().for_each(|(look, arrow)| self.arrow(arrow, *look));
        arrows.iter().for_each(|(look, arrow)| self.label(diagram.id, machine, arrow, *look));
        for (index, node) in
            diagram.states.iter().enumerate().filter(|(_, node)| in_sight.intersects(node.rect.expand(40.0)))
        {
            self.state(Element::State(diagram.id, index), node, machine.states[index].is_final);
        }
    }

    fn frame(&self, diagram: &Diagram, machine: &Machine) {
        let (palette, element) = (self.palette, Element::Machine(diagram.id));
        let rim = Stroke::new(1.0, self.halo(element).unwrap_or(palette.border));
        let fill = palette.canvas.lerp_to_gamma(palette.panel, 0.45);
        self.painter.rect(self.to_screen * diagram.frame, self.scaled(8.0), fill, rim, StrokeKind::Inside);
        let title = format!(
            "{}  {}{}",
            elements::icon(element),
            elements::machine_name(diagram.id, machine),
            label::around("  × ", &machine.count, "")
        );
        self.text(
            diagram.title().left_center() + vec2(14.0, 3.0),
            Align2::LEFT_CENTER,
            &title,
            FontId::proportional(self.legible(15.0, vec2(2.0, 2.0))),
            palette.text,
        );
        if diagram.states.is_empty() {
            let hint = if self.session.is_editable() { "Double-click to add a state" } else { "No states" };
            self.text(
                diagram.title().center_bottom() + vec2(0.0, 60.0),
                Align2::CENTER_CENTER,
                hint,
                FontId::proportional(13.0),
                palette.weak,
            );
        }
        if let Some(first) = diagram.notes.first() {
            let y = (self.to_screen * (first.rect.min - vec2(0.0, 8.0))).y;
            self.painter.hline((self.to_screen * diagram.frame).x_range(), y, Stroke::new(1.0, palette.border));
        }
        for note in &diagram.notes {
            let color = self.halo(note.element).unwrap_or(palette.weak);
            self.text(note.rect.left_center(), Align2::LEFT_CENTER, &note.text, FontId::monospace(FONT_SIZE), color);
        }
    }

    fn state(&self, element: Element, node: &Node, is_final: bool) {
        let (palette, rect) = (self.palette, self.to_screen * node.rect);
        let tokens = self.marks.tokens.get(&element);
        let pill = |grow: f32, fill, stroke| {
            let rect = rect.expand(self.scaled(grow));
            self.painter.rect(rect, rect.height() / 2.0, fill, stroke, StrokeKind::Middle);
        };
        if let Some(color) = self.halo(element) {
            pill(6.0, color.gamma_multiply(0.4), Stroke::NONE);
        }
        if let Some(entry) = &node.entry {
            self.line(entry, self.stroke(1.5, palette.text), false, true);
            self.painter.circle_filled(self.to_screen * entry[0], self.scaled(4.5), palette.text);
        }
        let (fill, rim) = match tokens {
            Some(_) => (palette.tint(palette.run), self.stroke(2.2, palette.run)),
            None => (palette.surface, self.stroke(1.4, palette.ink)),
        };
        pill(0.0, fill, rim);
        if is_final {
            pill(-4.0, Color32::TRANSPARENT, self.stroke(1.2, rim.color));
        }
        let size = self.legible(STATE_FONT_SIZE, (node.rect.size() - vec2(8.0, 0.0)) / name_size(&node.name));
        self.text(node.rect.center(), Align2::CENTER_CENTER, &node.name, FontId::proportional(size), palette.text);
        if self.session.analysis.has_error(element) {
            self.error_mark(node.rect.right_top());
        }
        if let Some(agents) = tokens {
            self.tokens(node, agents);
        }
        self.announce(element, node.rect, || format!("State {}", node.name));
    }

    /// A token shows its agent's index, or a dot if it has none.
    fn tokens(&self, node: &Node, agents: &[AgentId]) {
        let Some(player) = &self.session.player else { return };
        let shown = agents.len().min(MOST_TOKENS);
        for (place, agent) in agents.iter().take(shown).enumerate() {
            let name = &player.simulator.model().agents[*agent].name;
            let centre = node.perch + vec2((place as f32 - (shown - 1) as f32 / 2.0) * TOKEN_RADIUS * 2.15, 0.0);
            let text = match name.split_once('[') {
                _ if place + 1 == shown && agents.len() > shown => format!("+{}", agents.len() - place),
                Some((_, index)) => index.trim_end_matches(']').to_owned(),
                None => "•".to_owned(),
            };
            let rim = self.stroke(1.5, self.palette.canvas);
            self.painter.circle(self.to_screen * centre, self.scaled(TOKEN_RADIUS), self.palette.run, rim);
            self.text(centre, Align2::CENTER_CENTER, &text, FontId::monospace(11.5), self.palette.canvas);
            let rect = Rect::from_center_size(centre, vec2(TOKEN_RADIUS, TOKEN_RADIUS));
            self.announce(("token", agent.index()), rect, || format!("{name} is in {}", node.name));
        }
    }

    fn look(&self, machine: MachineId, arrow: &Arrow) -> Look {
        let element = Element::Transition(machine, arrow.transition);
        let reached = self.marks.taken.get(&element);
        if reached.is_some_and(|states| arrow.target.is_none_or(|to| states.contains(&to))) {
            Look::Taken
        } else if reached.is_some() && !arrow.is_branch {
            Look::Tried
        } else if self.marks.held_back.contains_key(&element) {
            Look::HeldBack
        } else if self.marks.enabled.contains(&element) {
            Look::Enabled
        } else if self.has_setting(arrow) {
            Look::Configured
        } else {
            Look::Plain
        }
    }

    fn has_setting(&self, arrow: &Arrow) -> bool {
        self.session.solution().is_some() && arrow.text.lines.iter().any(|(role, _)| *role == Role::Setting)
    }

    fn arrow_halo(&self, machine: MachineId, arrow: &Arrow) {
        let element = Element::Transition(machine, arrow.transition);
        if let Some(color) = self.halo(element) {
            self.line(&arrow.path, self.stroke(9.0, color.gamma_multiply(0.3)), false, false);
        } else if self.has_setting(arrow) {
            self.line(&arrow.path, self.stroke(8.0, self.palette.tint(self.palette.setting)), false, false);
        }
    }

    fn arrow(&self, arrow: &Arrow, look: Look) {
        let stroke = match look {
            Look::Plain | Look::Tried => self.stroke(1.4, self.palette.ink),
            Look::HeldBack => self.stroke(1.9, self.palette.bad),
            Look::Configured => self.stroke(2.2, self.palette.setting),
            Look::Enabled if self.has_setting(arrow) => self.stroke(2.2, self.palette.setting),
            Look::Enabled => self.stroke(1.9, self.palette.accent),
            Look::Taken => self.stroke(3.8, self.palette.run),
        };
        self.line(&arrow.path, stroke, look == Look::Enabled, arrow.target.is_some());
        if look == Look::Tried {
            let (start, stroke) = (&arrow.path[..arrow.path.len() / 4], self.stroke(3.8, self.palette.run));
            let (last, across) =
                (start[start.len() - 1], (start[start.len() - 1] - start[0]).normalized().rot90() * 7.0);
            self.line(start, stroke, false, false);
            self.line(&[last - across, last + across], stroke, false, false);
        }
        if arrow.target.is_none() {
            self.painter.circle_filled(
                self.to_screen * arrow.path[arrow.path.len() - 1],
                self.scaled(5.0),
                stroke.color,
            );
        }
        let gap = |point: &&Pos2| arrow.label.distance_sq_to_pos(**point);
        let foot = *arrow.path.iter().min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(&arrow.path[0]);
        let is_written = !arrow.text.lines.is_empty() && self.scaled(FONT_SIZE) >= SMALLEST_DETAIL;
        if arrow.leads_stack && is_written && arrow.label.distance_to_pos(foot) > 24.0 {
            let ends = [foot, arrow.label.clamp(foot)].map(|point| self.to_screen * point);
            self.painter.extend(Shape::dotted_line(&ends, self.palette.ink, self.scaled(4.0).max(3.0), 0.7));
        }
    }

    fn label(&self, id: MachineId, machine: &Machine, arrow: &Arrow, look: Look) {
        let (palette, element) = (self.palette, Element::Transition(id, arrow.transition));
        if arrow.text.lines.is_empty() {
            return;
        }
        let plate = self.halo(element).or((look >= Look::Tried).then_some(palette.run));
        let fill = plate
            .map_or(palette.canvas.lerp_to_gamma(palette.panel, 0.45).gamma_multiply(0.8), |color| palette.tint(color));
        self.painter.rect_filled(self.to_screen * arrow.label.expand2(vec2(3.0, 0.5)), self.scaled(3.0), fill);
        if self.scaled(FONT_SIZE) >= SMALLEST_DETAIL {
            self.label_lines(arrow, look);
        } else if let Some((Role::Action, action)) = arrow.text.lines.first() {
            let size = self.legible(
                FONT_SIZE,
                vec2(arrow.label.width() * 1.2 / label::width(action), arrow.label.height() * 1.2 / LINE_HEIGHT),
            );
            self.text(
                arrow.label.center(),
                Align2::CENTER_CENTER,
                action,
                FontId::monospace(size.min(OVERVIEW_ACTION / self.to_screen.scaling)),
                palette.text,
            );
        }
        if !arrow.is_branch {
            if self.session.analysis.has_error(element) {
                self.error_mark(arrow.label.right_top() + vec2(10.0, 6.0));
            }
            let held_back = self.marks.held_back.get(&element);
            if let Some(word) = held_back {
                let (at, text) = (arrow.label.left_top(), format!("{} {word}", icon::PROHIBIT));
                self.text(at, Align2::LEFT_BOTTOM, &text, FontId::proportional(FONT_SIZE), palette.bad);
            }
            let reason = || label::around(", ", held_back.map_or("", String::as_str), "");
            self.announce(element, arrow.label, || spoken(machine, arrow, look) + &reason());
        }
    }

    fn label_lines(&self, arrow: &Arrow, look: Look) {
        let (palette, mut previous) = (self.palette, Role::Action);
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
                    self.text(start, Align2::LEFT_CENTER, icon::SLIDERS_HORIZONTAL, FontId::proportional(13.0), color);
                }
                start.x += ICON_WIDTH;
            }
            self.text(start, Align2::LEFT_CENTER, line, FontId::monospace(FONT_SIZE), color);
            previous = *role;
        }
    }

    pub fn line(&self, path: &[Pos2], stroke: Stroke, dashed: bool, with_head: bool) {
        let mut points: Vec<Pos2> = path.iter().map(|point| self.to_screen * *point).collect();
        if with_head {
            let (tip, length) = (points[points.len() - 1], self.scaled(8.0) + stroke.width * 1.6);
            while points.len() > 1 && points[points.len() - 1].distance(tip) < length {
                points.pop();
            }
            let way = (tip - points[points.len() - 1]).normalized() * length;
            let corners = vec![tip, tip - way + way.rot90() * 0.42, tip - way - way.rot90() * 0.42];
            self.painter.add(Shape::convex_polygon(corners, stroke.color, Stroke::NONE));
            points.push(tip - way * 0.8);
        }
        // The number of dashes grows with the length, which a stray coordinate can make huge.
        if dashed && Rect::from_points(&points).size().max_elem() < 20_000.0 {
            self.painter.extend(Shape::dashed_line(
                &points,
                stroke,
                self.scaled(7.0).max(3.0),
                self.scaled(4.0).max(2.0),
            ));
        } else {
            self.painter.add(Shape::line(points, stroke));
        }
    }

    fn error_mark(&self, at: Pos2) {
        self.painter.circle_filled(self.to_screen * at, self.scaled(7.0), self.palette.bad);
        self.text(at, Align2::CENTER_CENTER, "!", FontId::monospace(11.0), self.palette.canvas);
    }

    /// The colour that sets off an element that is selected or pointed at.
    fn halo(&self, element: Element) -> Option<Color32> {
        if self.session.selection.contains(&element) || self.session.lit.contains(&element) {
            Some(self.palette.accent)
        } else {
            (self.hovered == Some(element)).then_some(self.palette.ink)
        }
    }

    /// A font size that grows when zoomed far out, by at most the factors that there is room for.
    fn legible(&self, size: f32, room: egui::Vec2) -> f32 {
        (LEGIBLE_TEXT / self.to_screen.scaling).min(size * room.min_elem()).max(size)
    }

    /// Sizes are rounded down to quarter points, or zooming would fill the font atlas.
    fn text(&self, at: Pos2, anchor: Align2, text: &str, mut font: FontId, color: Color32) {
        font.size = (self.scaled(font.size) * 4.0).floor() / 4.0;
        if font.size >= SMALLEST_TEXT {
            self.painter.text(self.to_screen * at, anchor, text, font, color);
        }
    }

    fn announce(&self, key: impl std::hash::Hash + std::fmt::Debug, rect: Rect, name: impl Fn() -> String) {
        let response = self.ui.interact(self.to_screen * rect, self.ui.id().with(key), Sense::hover());
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Image, true, name()));
    }

    fn scaled(&self, length: f32) -> f32 {
        length * self.to_screen.scaling
    }

    fn stroke(&self, width: f32, color: Color32) -> Stroke {
        Stroke::new(self.scaled(width).max(width * 0.55), color)
    }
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
