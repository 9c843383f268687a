//! The message sequence chart: a line for each agent, and a row for each step.
//!
//! An arrow stands in the round that sends its message, and a bar on the receiver's line lasts while
//! mail waits there. So a row can be drawn from its own round, however long a message waits.

mod arrows;

use std::ops::Range;

use cellwright_engine::model::{AgentId, Fate, Fault, Model, State, Traffic};
use cellwright_engine::project::{Element, Project};
use cellwright_engine::step::{Ending, Recording, Round};
use egui::{Color32, Pos2, Rect, Stroke, pos2, vec2};

use super::deeds;
use super::grid::{Chart, FONT, Grid, LETTER_WIDTH, fitted, text_width};
use crate::studio::canvas::scene::{Pattern, Pen};
use crate::studio::elements;

const ROW_HEIGHT: f32 = 60.0;
const HEADING_HEIGHT: f32 = 30.0;
const LANE_WIDTHS: (f32, f32) = (104.0, 190.0);
/// From the top of a row.
const ACTION_LINE: f32 = 9.0;
const STATE_LINE: f32 = 50.0;

pub struct Sequence<'a> {
    pub model: &'a Model,
    pub run: &'a Recording,
    /// In order.
    pub agents: &'a [AgentId],
}

/// A step, or the round after the last that meets a fault.
struct Row<'a> {
    step: usize,
    /// Nothing at step 0.
    round: Option<&'a Round>,
    before: &'a State,
    after: &'a State,
    traffic: Vec<Traffic>,
}

impl Chart for Sequence<'_> {
    fn name(&self) -> &'static str {
        "Sequence chart"
    }

    fn grid(&self, width: Option<f32>) -> Grid {
        let gutter = (text_width(&self.run.last_step().to_string()) + 18.0).max(44.0);
        let share = width.map_or(f32::MAX, |width| ((width - gutter) / self.agents.len().max(1) as f32).floor());
        // A loop and a fault are told in a row of their own.
        let rows = self.run.last_step() + 1 + usize::from(*self.run.ending() != Ending::Open);
        let cell = vec2(share.clamp(LANE_WIDTHS.0, LANE_WIDTHS.1), ROW_HEIGHT);
        Grid::new(1, [self.agents.len(), rows], cell, vec2(gutter, HEADING_HEIGHT))
    }

    fn paint(&self, pen: Pen, grid: &Grid, position: Option<usize>) {
        let (palette, steps) = (pen.palette, grid.in_sight(1));
        let position = position.filter(|step| steps.contains(step));
        position
            .into_iter()
            .for_each(|step| pen.rect(grid.band(1, step), 0.0, palette.tint(palette.run), Stroke::NONE));
        let bottom = grid.extent(1, steps.end).min.min(grid.size.y);
        for x in grid.in_sight(0).map(|lane| grid.extent(0, lane).center()) {
            pen.line(&[pos2(x, grid.margin.y), pos2(x, bottom)], Stroke::new(1.2, palette.border), Pattern::Solid);
        }
        self.for_each_row(steps.clone(), |row| {
            let band = grid.band(1, row.step);
            pen.line(&[band.left_top(), band.right_top()], Stroke::new(0.4, palette.border), Pattern::Solid);
            grid.in_sight(0).for_each(|lane| self.cell(pen, grid, row, lane));
            self.actions(pen, grid, row);
            arrows::paint(pen, grid, self, row);
        });
        self.gutter(pen, grid, position);
        self.ending(pen, grid);
        self.headings(pen, grid);
    }

    fn inspect(&self, project: &Project, step: usize, lane: usize) -> (String, Vec<Element>) {
        let (model, agent, mut found) = (self.model, self.agents[lane], None);
        self.for_each_row(step..step + 1, |row| {
            let followed =
                row.round.into_iter().flat_map(|round| deeds::followed(project, model, row.before, round, agent));
            let elements = followed.chain(deeds::standing(model, row.after, agent));
            let fault = self.fault().filter(|_| step > self.run.last_step());
            let elements = elements.chain(fault.and_then(|fault| elements::at(&fault.origin)));
            found = Some((self.story(row, agent).join("\n"), elements.collect()));
        });
        found.unwrap_or_else(|| ("The loop repeats forever.".to_owned(), Vec::new()))
    }
}

impl Sequence<'_> {
    fn for_each_row(&self, steps: Range<usize>, mut visit: impl FnMut(&Row)) {
        let mut reader = self.run.reader(steps.start.saturating_sub(1));
        for step in steps {
            let before = reader.moment().state.clone();
            let round = match (step > 0 && reader.advance(), self.run.ending()) {
                (true, _) => Some(&reader.moment().round),
                _ if step == 0 => None,
                (false, Ending::Fault(round, _)) => Some(round),
                (false, _) => return,
            };
            let traffic = round.map(|round| self.model.traffic(&before, round)).unwrap_or_default();
            visit(&Row { step, round, before: &before, after: &reader.moment().state, traffic });
        }
    }

    fn cell(&self, pen: Pen, grid: &Grid, row: &Row, lane: usize) {
        let (model, palette, agent) = (self.model, pen.palette, self.agents[lane]);
        let rect = Rect::from_x_y_ranges(grid.extent(0, lane), grid.extent(1, row.step));
        let (at, room) = (|line: f32| rect.center_top() + vec2(0.0, line), rect.width() - 14.0);
        let has_mail =
            |state: &State| model.inboxes(agent).any(|inbox| state[model.mailboxes[inbox].slots[0].kind] != 0);
        for (has_mail, from, to) in
            [(has_mail(row.before), 0.0, arrows::LINE), (has_mail(row.after), arrows::LINE, ROW_HEIGHT)]
        {
            if has_mail {
                pen.line(&[at(from), at(to)], Stroke::new(4.0, palette.accent), Pattern::Solid);
            }
        }
        if let Some(state) = self.new_state(row, agent) {
            tag(pen, at(STATE_LINE), &fitted(&state, room), palette.text, 8.0, Stroke::new(1.0, palette.ink));
        }
        pen.announce(("sequence", row.step, lane), rect, || self.story(row, agent).join(". "));
    }

    /// An agent that acts alone can use the whole row.
    fn actions(&self, pen: Pen, grid: &Grid, row: &Row) {
        let acts =
            Vec::from_iter(grid.in_sight(0).filter_map(|lane| Some((lane, self.action(row, self.agents[lane])?))));
        let body = grid.whole().with_min_x(grid.margin.x).x_range();
        for (lane, action) in &acts {
            let receives =
                |traffic: &&Traffic| traffic.receiver == self.agents[*lane] && traffic.fate == Fate::Received;
            let (text, color) = match Vec::from_iter(row.traffic.iter().filter(receives).map(|traffic| &*traffic.text))
            {
                received if received.is_empty() => (action.clone(), pen.palette.text),
                received => (format!("{action} ← {}", received.join(", ")), pen.palette.accent),
            };
            let line = grid.extent(0, *lane).center();
            let room = if acts.len() == 1 && body.contains(line) { body } else { grid.extent(0, *lane) };
            let text = fitted(&text, room.span() - 14.0);
            let reach = text_width(&text) / 2.0 + 6.0;
            let at = pos2(line.max(room.min + reach).min(room.max - reach), grid.extent(1, row.step).min + ACTION_LINE);
            tag(pen, at, &text, color, 2.0, Stroke::NONE);
        }
    }

    fn action(&self, row: &Row, agent: AgentId) -> Option<String> {
        deeds::action(self.model, row.before, row.round?, agent)
    }

    /// With the states of its sub-networks, if the agent has just come there.
    fn new_state(&self, row: &Row, agent: AgentId) -> Option<String> {
        let model = self.model;
        let mut location = deeds::whereabouts(model, agent)?;
        let place = |state: &State| (state[location], model.drawn_stack(agent, state));
        if row.round.is_some() && place(row.before) == place(row.after) {
            return None;
        }
        let mut names = vec![model.value_name(location, row.after[location])];
        for nest in model.nests.get(&agent).into_iter().flatten() {
            if nest.outer == location && row.after[location] as usize == nest.state {
                location = nest.location;
                names.push(model.value_name(location, row.after[location]));
            }
        }
        Some(names.join("."))
    }

    fn story(&self, row: &Row, agent: AgentId) -> Vec<String> {
        const MOST_MESSAGES: usize = 8;
        let deeds = [self.action(row, agent), self.new_state(row, agent).map(|state| format!("now {state}"))];
        let deeds = Vec::from_iter(deeds.into_iter().flatten());
        let deeds = if deeds.is_empty() { "nothing new".to_owned() } else { deeds.join(", ") };
        let own = row.traffic.iter().filter(|traffic| traffic.sender == agent || traffic.receiver == agent);
        let more = own.clone().count().saturating_sub(MOST_MESSAGES);
        let mut lines = vec![format!("{} at step {}: {deeds}", self.model.agents[agent].name, row.step)];
        lines.extend(own.take(MOST_MESSAGES).map(|traffic| self.model.describe_traffic(traffic)));
        lines.extend((more > 0).then(|| format!("and {more} more")));
        lines
    }

    fn fault(&self) -> Option<&Fault> {
        if let Ending::Fault(_, fault) = self.run.ending() { Some(&self.model.faults[*fault]) } else { None }
    }

    fn gutter(&self, pen: Pen, grid: &Grid, position: Option<usize>) {
        let palette = pen.palette;
        pen.rect(grid.whole().with_max_x(grid.margin.x), 0.0, palette.card(), Stroke::NONE);
        for step in grid.in_sight(1).filter(|step| *step <= self.run.last_step()) {
            let (text, color) = match position == Some(step) {
                true => (format!("▸{step}"), palette.run),
                false => (step.to_string(), palette.weak),
            };
            pen.text(pos2(grid.margin.x - 6.0 - text_width(&text), grid.extent(1, step).center()), &text, FONT, color);
        }
    }

    fn ending(&self, pen: Pen, grid: &Grid) {
        let (palette, last) = (pen.palette, self.run.last_step());
        let (text, color) = match self.run.ending() {
            Ending::Open => return,
            Ending::Fault(_, fault) => (format!("Fault: {}", self.model.faults[*fault].message), palette.bad),
            Ending::Loop(start) => {
                self.frame_loop(pen, grid, *start);
                (format!("Step {last} is step {start} again, forever"), palette.run)
            }
        };
        if grid.in_sight(1).contains(&(last + 1)) {
            let line = if self.fault().is_some() { STATE_LINE } else { ACTION_LINE + 4.0 };
            let middle = (grid.margin.x + grid.size.x) / 2.0;
            let at = pos2(middle, grid.extent(1, last + 1).min + line);
            tag(pen, at, &fitted(&text, grid.size.x - grid.margin.x - 14.0), color, 2.0, Stroke::new(1.0, color));
            pen.announce("sequence ending", grid.band(1, last + 1), || text);
        }
    }

    fn frame_loop(&self, pen: Pen, grid: &Grid, start: usize) {
        let (steps, stroke) = (grid.in_sight(1), Stroke::new(1.5, pen.palette.run));
        let (first, end) = ((start + 1).max(steps.start), (self.run.last_step() + 1).min(steps.end));
        if first >= end {
            return;
        }
        let [top, bottom] = [first, end].map(|step| grid.extent(1, step).min);
        pen.line(&[pos2(2.0, top), pos2(2.0, bottom)], Stroke::new(3.0, stroke.color), Pattern::Solid);
        pen.text(pos2(7.0, top.max(grid.margin.y) + 9.0), "loop", FONT, stroke.color);
        for (y, is_end) in [(top, first == start + 1), (bottom, end > self.run.last_step())] {
            if is_end {
                pen.line(&[pos2(0.0, y), pos2(grid.size.x, y)], stroke, Pattern::Dashed);
            }
        }
    }

    fn headings(&self, pen: Pen, grid: &Grid) {
        let (palette, strip) = (pen.palette, grid.whole().with_max_y(HEADING_HEIGHT));
        pen.rect(strip, 0.0, palette.card(), Stroke::NONE);
        for lane in grid.in_sight(0) {
            let rect = Rect::from_x_y_ranges(grid.extent(0, lane), strip.y_range()).shrink(4.0);
            pen.rect(rect, 4.0, palette.surface, Stroke::new(1.0, palette.ink));
            let name = fitted(&self.model.agents[self.agents[lane]].name, rect.width() - LETTER_WIDTH);
            pen.centred_text(rect.center(), &name, FONT, palette.text);
        }
        pen.rect(strip.with_max_x(grid.margin.x), 0.0, palette.card(), Stroke::NONE);
        pen.text(pos2(7.0, strip.center().y), "step", FONT, palette.weak);
    }
}

/// A text that hides the line behind it.
fn tag(pen: Pen, centre: Pos2, text: &str, color: Color32, radius: f32, rim: Stroke) {
    let rect = Rect::from_center_size(centre, vec2(text_width(text) + 6.0 + radius, 15.0));
    pen.rect(rect, radius, if rim.is_empty() { pen.palette.canvas } else { pen.palette.surface }, rim);
    pen.centred_text(centre, text, FONT, color);
}
