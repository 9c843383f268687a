//! The arrows of one row. Agents that are out of sight share one arrow at the edge.

use std::collections::BTreeMap;

use cellwright_engine::model::{AgentId, ENVIRONMENT, Fate};
use egui::{Pos2, Stroke, pos2, vec2};

use super::{Row, Sequence};
use crate::studio::canvas::scene::{Pattern, Pen};
use crate::studio::charts::grid::{FONT, Grid, fitted, text_width};

/// From the top of a row.
pub const LINE: f32 = 31.0;
const DISCARDED: &str = "discarded";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum End {
    LeftEdge,
    Lane(usize),
    RightEdge,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Message,
    Discarded,
    /// A variable of the environment that the agent sees has changed.
    Shown,
}

/// All that goes from one end to another.
#[derive(Default)]
struct Bundle {
    texts: Vec<String>,
    out_of_sight: Vec<AgentId>,
}

pub fn paint(pen: Pen, grid: &Grid, chart: &Sequence, row: &Row) {
    let (palette, lanes) = (pen.palette, grid.in_sight(0));
    let x = |end| match end {
        End::LeftEdge => grid.margin.x,
        End::Lane(lane) => grid.extent(0, lane).center(),
        End::RightEdge => grid.extent(0, lanes.end).min.min(grid.size.x),
    };
    // One text for each gap between lines, which is named by the end on its left.
    let mut labels: BTreeMap<End, Vec<String>> = BTreeMap::new();
    for ((from, to, kind), bundle) in bundles(grid, chart, row) {
        let (color, pattern) = match kind {
            Kind::Message => (palette.accent, Pattern::Solid),
            Kind::Discarded => (palette.bad, Pattern::Dashed),
            Kind::Shown => (palette.ink, Pattern::Dashed),
        };
        // A longer arrow runs lower, or one sender's arrows would look like a chain of senders.
        let passed = (((x(to) - x(from)).abs() / grid.cell.x).ceil() - 1.0).clamp(0.0, 3.0);
        let y = grid.extent(1, row.step).min + LINE + passed * 3.5 + if from < to { -2.0 } else { 0.0 };
        let (tail, tip, stroke) = (pos2(x(from), y), pos2(x(to), y), Stroke::new(1.3, color));
        if let End::Lane(_) = from {
            pen.circle(tail, 2.5, color, Stroke::NONE);
        }
        if from == to {
            pen.arrow(&[tail - vec2(0.0, 8.0), tail + vec2(16.0, -8.0), tail + vec2(16.0, 0.0), tip], stroke, pattern);
        } else if kind == Kind::Discarded {
            crossed_line(pen, tail, tip, stroke);
        } else if (tip.x - tail.x).abs() > 1.0 {
            pen.arrow(&[tail, tip], stroke, pattern);
        }
        // The text stands at the right end, where a crowd's arrows have parted from one another.
        let gap = match from.max(to) {
            End::Lane(lane) if from != to => before(lane, lanes.start),
            End::RightEdge => before(lanes.end, lanes.start),
            own => own,
        };
        let texts = labels.entry(gap).or_default();
        let text = bundle.text(chart, kind, matches!(from, End::Lane(_)));
        texts.extend((!texts.contains(&text)).then_some(text));
    }
    for (gap, texts) in labels {
        let next = match gap {
            End::Lane(lane) if lane + 1 < lanes.end => End::Lane(lane + 1),
            End::LeftEdge => End::Lane(lanes.start),
            _ => End::RightEdge,
        };
        let text = fitted(&texts.join(", "), grid.cell.x - 8.0);
        let middle = ((x(gap) + x(next)) / 2.0).max(grid.margin.x + text_width(&text) / 2.0);
        let middle = middle.min(grid.size.x - text_width(&text) / 2.0);
        pen.centred_text(pos2(middle, grid.extent(1, row.step).min + LINE - 9.0), &text, FONT, palette.text);
    }
}

fn before(lane: usize, first: usize) -> End {
    if lane == first { End::LeftEdge } else { End::Lane(lane - 1) }
}

fn bundles(grid: &Grid, chart: &Sequence, row: &Row) -> BTreeMap<(End, End, Kind), Bundle> {
    let (model, lanes) = (chart.model, grid.in_sight(0));
    let in_sight = &chart.agents[lanes.clone()];
    let mut bundles: BTreeMap<(End, End, Kind), Bundle> = BTreeMap::new();
    let mut add = |from: AgentId, to: AgentId, kind, text: &str| {
        let end = |agent: AgentId, other: AgentId| match in_sight.binary_search(&agent) {
            Ok(index) => End::Lane(lanes.start + index),
            Err(_) if agent < other => End::LeftEdge,
            Err(_) => End::RightEdge,
        };
        let (ends, is_edge) = ([end(from, to), end(to, from)], |end: End| !matches!(end, End::Lane(_)));
        if !ends.into_iter().all(is_edge) {
            let bundle = bundles.entry((ends[0], ends[1], kind)).or_default();
            bundle.texts.extend((!bundle.texts.iter().any(|known| known == text)).then(|| text.to_owned()));
            bundle
                .out_of_sight
                .extend([from, to].into_iter().zip(ends).filter(|(_, end)| is_edge(*end)).map(|(id, _)| id));
        }
    };
    for traffic in row.traffic.iter().filter(|traffic| traffic.fate != Fate::Received) {
        let kind = if traffic.fate == Fate::Sent { Kind::Message } else { Kind::Discarded };
        add(traffic.sender, traffic.receiver, kind, &traffic.text);
    }
    let is_sensor = |id| model.floor.as_ref().is_some_and(|plant| plant.is_sensor(id));
    // Without messages, the environment's variables are how agents hear of anything.
    for agent in in_sight.iter().filter(|agent| **agent != ENVIRONMENT && model.mailboxes.is_empty()) {
        for seen in &model.agents[*agent].view {
            let id = seen.variable;
            if model.variables[id].owner == ENVIRONMENT && row.before[id] != row.after[id] && !is_sensor(id) {
                let text = format!("{}={}", seen.spelling, model.value_name(id, row.after[id]));
                add(ENVIRONMENT, *agent, Kind::Shown, &text);
            }
        }
    }
    bundles
}

impl Bundle {
    fn text(mut self, chart: &Sequence, kind: Kind, leaves_sight: bool) -> String {
        self.out_of_sight.dedup();
        let way = if leaves_sight { "to" } else { "from" };
        let other = match self.out_of_sight[..] {
            [agent] if kind != Kind::Shown => format!(" {way} {}", chart.model.agents[agent].name),
            [] | [_] => String::new(),
            _ => format!(" {way} {} more", self.out_of_sight.len()),
        };
        self.texts.join(", ") + &other
    }
}

fn crossed_line(pen: Pen, tail: Pos2, tip: Pos2, stroke: Stroke) {
    let end = tip - vec2(9.0_f32.copysign(tip.x - tail.x), 0.0);
    pen.line(&[tail, end], stroke, Pattern::Dashed);
    let below = end + vec2((text_width(DISCARDED) / 2.0).copysign(tail.x - tip.x), 12.0);
    pen.centred_text(below, DISCARDED, FONT, stroke.color);
    for slant in [vec2(4.0, 4.0), vec2(4.0, -4.0)] {
        pen.line(&[end - slant, end + slant], stroke, Pattern::Solid);
    }
}
