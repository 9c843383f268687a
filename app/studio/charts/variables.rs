//! The timeline: a row for each variable or mailbox, with the steps from left to right.

use std::collections::BTreeMap;
use std::ops::Range;

use cellwright_engine::model::{Domain, Model, State};
use cellwright_engine::project::{Element, Project};
use cellwright_engine::step::{Ending, Entry, Recording};
use egui::{Pos2, Rangef, Rect, Stroke, pos2, vec2};

use super::deeds;
use super::grid::{Chart, FONT, Grid, LETTER_WIDTH, fitted, text_width};
use crate::studio::canvas::scene::{Pattern, Pen};

/// From the widest.
pub const STEP_WIDTHS: [f32; 7] = [96.0, 48.0, 24.0, 12.0, 6.0, 3.0, 1.0];
const ROW_HEIGHT: f32 = 26.0;
const HEADING_HEIGHT: f32 = 34.0;
const WIDEST_NAMES: f32 = 260.0;
/// How many of a row's values a screen reader is told.
const MOST_SPOKEN: usize = 12;

pub struct Variables<'a> {
    pub model: &'a Model,
    pub run: &'a Recording,
    pub entries: &'a [Entry],
    pub step_width: f32,
}

/// A value, which lasts until the next stretch begins.
struct Stretch {
    first_step: usize,
    text: String,
    /// The value of the entry's first variable.
    number: i64,
}

impl Chart for Variables<'_> {
    fn name(&self) -> &'static str {
        "Timeline of variables"
    }

    fn grid(&self, width: Option<f32>) -> Grid {
        let name_length = |entry: &Entry| {
            let variable = &self.model.variables[entry.first_variable(self.model)];
            self.model.agents[variable.owner].name.len() + 1 + variable.name.len()
        };
        let names = self.entries.iter().map(name_length).max().unwrap_or(0) as f32 * LETTER_WIDTH + 14.0;
        let names = width.map_or(names, |width| names.min(WIDEST_NAMES).min(width * 0.45)).max(44.0);
        let counts = [self.run.last_step() + 1, self.entries.len()];
        Grid::new(0, counts, vec2(self.step_width, ROW_HEIGHT), vec2(names, HEADING_HEIGHT))
    }

    fn paint(&self, pen: Pen, grid: &Grid, position: Option<usize>) {
        let (palette, steps, lanes) = (pen.palette, grid.in_sight(0), grid.in_sight(1));
        let position = position.filter(|step| steps.contains(step));
        position
            .into_iter()
            .for_each(|step| pen.rect(grid.band(0, step), 0.0, palette.tint(palette.run), Stroke::NONE));
        for (lane, stretches) in lanes.clone().zip(self.stretches(steps, &self.entries[lanes.clone()])) {
            self.row(pen, grid, lane, &stretches);
        }
        let names = grid.whole().with_max_x(grid.margin.x);
        pen.rect(names, 0.0, palette.card(), Stroke::NONE);
        for lane in lanes {
            let name = fitted_name(&self.entries[lane].name(self.model), names.width() - 10.0);
            pen.text(pos2(6.0, grid.extent(1, lane).center()), &name, FONT, palette.text);
        }
        self.headings(pen, grid, position);
    }

    fn inspect(&self, _project: &Project, step: usize, lane: usize) -> (String, Vec<Element>) {
        let (model, entry, state) = (self.model, self.entries[lane], self.run.state(step));
        let (old, new) = (entry.value(model, &self.run.state(step.saturating_sub(1))), entry.value(model, &state));
        let value = if old == new { new } else { format!("{old} → {new}") };
        (format!("{} at step {step}: {value}", entry.name(model)), Vec::from_iter(deeds::element(model, entry, &state)))
    }
}

impl Variables<'_> {
    fn stretches(&self, steps: Range<usize>, entries: &[Entry]) -> Vec<Vec<Stretch>> {
        let (model, mut reader) = (self.model, self.run.reader(steps.start));
        let stretch = |entry: Entry, first_step, state: &State| Stretch {
            first_step,
            text: entry.value(model, state),
            number: state[entry.first_variable(model)],
        };
        let lanes: BTreeMap<Entry, usize> = entries.iter().copied().zip(0..).collect();
        let mut rows =
            Vec::from_iter(entries.iter().map(|entry| vec![stretch(*entry, steps.start, &reader.moment().state)]));
        while reader.step() + 1 < steps.end && reader.advance() {
            for entry in Entry::changed(model, reader.changes()) {
                if let Some(lane) = lanes.get(&entry) {
                    rows[*lane].push(stretch(entry, reader.step(), &reader.moment().state));
                }
            }
        }
        rows
    }

    /// Truth values and numbers are a line that rises and falls. Names and messages stand in boxes.
    fn row(&self, pen: Pen, grid: &Grid, lane: usize, stretches: &[Stretch]) {
        let (palette, entry, band) = (pen.palette, self.entries[lane], grid.band(1, lane));
        pen.line(&[band.left_bottom(), band.right_bottom()], Stroke::new(0.6, palette.border), Pattern::Solid);
        let domain = &self.model.variables[entry.first_variable(self.model)].domain;
        let (bounds, mut curve) = (domain.bounds(), Vec::<Pos2>::new());
        let ends = stretches.iter().skip(1).map(|next| next.first_step).chain([grid.in_sight(0).end]);
        for (stretch, end) in stretches.iter().zip(ends) {
            let across = Rangef::new(grid.extent(0, stretch.first_step).min, grid.extent(0, end).min);
            let rect = Rect::from_x_y_ranges(
                across.intersection(Rangef::new(grid.margin.x, grid.size.x)),
                band.y_range().shrink(4.0),
            );
            let is_blank =
                stretch.number == 0 && (matches!(entry, Entry::Mailbox(_)) || matches!(domain, Domain::Reference(_)));
            if let Domain::Boolean | Domain::Integer { .. } = domain {
                let share = (stretch.number - bounds.low) as f64 / (bounds.high - bounds.low).max(1) as f64;
                let y = rect.bottom() - share as f32 * rect.height();
                pen.rect(rect.with_min_y(y), 0.0, palette.accent.gamma_multiply(0.14), Stroke::NONE);
                curve.extend([pos2(rect.left(), y), pos2(rect.right(), y)]);
            } else if !is_blank {
                let gap = if rect.width() > 4.0 { 1.0 } else { 0.0 };
                pen.rect(rect.shrink2(vec2(gap, 0.0)), 4.0, palette.surface, Stroke::new(1.0, palette.ink));
            }
            // Half a number would be another number.
            let is_cut = text_width(&stretch.text) > rect.width() - 6.0;
            let text = fitted(&stretch.text, rect.width() - 6.0);
            if !(text.is_empty() || is_cut && !curve.is_empty()) {
                let color = if is_blank || *domain == Domain::Boolean && stretch.number == 0 {
                    palette.weak
                } else {
                    palette.text
                };
                pen.text(rect.left_center() + vec2(4.0, 0.0), &text, FONT, color);
            }
        }
        if !curve.is_empty() {
            pen.line(&curve, Stroke::new(1.3, palette.accent), Pattern::Solid);
        }
        pen.announce(("timeline", lane), band, || {
            let spoken = stretches
                .iter()
                .take(MOST_SPOKEN)
                .map(|stretch| format!("{} from step {}", stretch.text, stretch.first_step));
            format!("{} is {}", entry.name(self.model), Vec::from_iter(spoken).join(", "))
        });
    }

    fn headings(&self, pen: Pen, grid: &Grid, position: Option<usize>) {
        let (palette, strip, steps) = (pen.palette, grid.whole().with_max_y(HEADING_HEIGHT), grid.in_sight(0));
        pen.rect(strip, 0.0, palette.card(), Stroke::NONE);
        let needed = text_width(&self.run.last_step().to_string()) + 10.0;
        let mut strides = (0..7).flat_map(|power| [1, 2, 5].map(|factor| factor * 10_usize.pow(power)));
        let stride = strides.find(|stride| *stride as f32 * self.step_width >= needed).unwrap_or(1);
        for step in steps.clone().filter(|step| step.is_multiple_of(stride)) {
            let color = if position == Some(step) { palette.run } else { palette.weak };
            pen.centred_text(
                pos2(grid.extent(0, step).center(), HEADING_HEIGHT - 11.0),
                &step.to_string(),
                FONT,
                color,
            );
        }
        if let Some(across) = position.map(|step| grid.extent(0, step)) {
            let mark = Rect::from_x_y_ranges(across, HEADING_HEIGHT - 3.0..=HEADING_HEIGHT).expand2(vec2(1.0, 0.0));
            pen.rect(mark, 0.0, palette.run, Stroke::NONE);
        }
        self.ending(pen, grid);
        pen.rect(strip.with_max_x(grid.margin.x), 0.0, palette.card(), Stroke::NONE);
        pen.text(pos2(6.0, HEADING_HEIGHT - 11.0), "step", FONT, palette.weak);
    }

    fn ending(&self, pen: Pen, grid: &Grid) {
        let (steps, last) = (grid.in_sight(0), self.run.last_step());
        let (first, text, color) = match self.run.ending() {
            Ending::Open => return,
            Ending::Loop(start) => (start + 1, format!("loop to {start}"), pen.palette.run),
            Ending::Fault(..) => (last, "then fault".to_owned(), pen.palette.bad),
        };
        if first >= steps.end {
            return;
        }
        let left = grid.extent(0, first.max(steps.start)).min.max(grid.margin.x);
        pen.line(&[pos2(left, 1.5), pos2(grid.extent(0, steps.end).min, 1.5)], Stroke::new(3.0, color), Pattern::Solid);
        pen.text(pos2(left + 4.0, 10.0), &text, FONT, color);
        if grid.extent(0, first).min >= grid.margin.x {
            let bottom = grid.extent(1, grid.in_sight(1).end).min;
            pen.line(&[pos2(left, 0.0), pos2(left, bottom)], Stroke::new(1.5, color), Pattern::Dashed);
        }
        pen.announce("timeline ending", grid.whole().with_min_x(left).with_max_y(16.0), || {
            format!("From step {first}: {text}")
        });
    }
}

/// The end of a name is what tells it from its neighbours.
fn fitted_name(name: &str, width: f32) -> String {
    fitted(&String::from_iter(name.chars().rev()), width).chars().rev().collect()
}
