//! The states of the run on show as a graph, in which a state that comes again is one node.

use std::collections::BTreeMap;
use std::f32::consts::{PI, TAU};
use std::ops::Range;

use cellwright_engine::step::{Ending, Recording};
use egui::{Color32, FontId, Pos2, Rect, Shape, Ui, Vec2, pos2, vec2};
use egui_graphs::{DisplayNode, DrawContext, Graph, GraphChange, NodeProps};
use petgraph::Directed;
use petgraph::stable_graph::DefaultIx;

use crate::studio::canvas::camera::Camera;
use crate::studio::explorer::quiet;
use crate::studio::request::Request;
use crate::studio::session::Player;
use crate::studio::theme::Palette;
use crate::studio::widgets;

const MOST_STEPS: usize = 48;
const PER_ROW: usize = 12;
const SPACING: f32 = 56.0;
const RADIUS: f32 = 14.0;

type StateGraph = Graph<Visit, (), Directed, DefaultIx, Disc>;

/// Keeps the graph between frames, because egui_graphs stores the pointer's state in it.
#[derive(Default)]
pub struct RunGraph {
    built: Option<(Outline, StateGraph)>,
}

/// For each step in sight, the first step in sight with the same state.
#[derive(PartialEq)]
struct Outline {
    firsts: BTreeMap<usize, usize>,
    loop_start: Option<usize>,
}

#[derive(Clone, Default)]
struct Visit {
    step: usize,
    fill: Color32,
    ink: Color32,
}

#[derive(Clone)]
struct Disc(NodeProps<Visit>);

impl RunGraph {
    pub fn show(&mut self, ui: &mut Ui, player: &Player, requests: &mut Vec<Request>) {
        let (palette, run, position) = (Palette::of(ui), player.run(), player.position());
        let first = position / MOST_STEPS * MOST_STEPS;
        let steps = first..(run.last_step() + 1).min(first + MOST_STEPS);
        widgets::caption(ui, &format!("States of steps {first} to {}", steps.end - 1));
        let outline = Outline::of(run, steps);
        self.built.take_if(|(built, _)| *built != outline);
        let (outline, graph) = self.built.get_or_insert_with(|| {
            let graph = outline.graph();
            (outline, graph)
        });
        for node in graph.g_mut().node_weights_mut() {
            let visit = node.payload_mut();
            let is_here = outline.firsts[&position] == visit.step;
            (visit.fill, visit.ink) =
                if is_here { (palette.run, palette.canvas) } else { (palette.button, palette.text) };
        }
        let (mut camera, centres) =
            (Camera::default(), Vec::from_iter(graph.nodes_iter().map(|(_, node)| node.location())));
        camera.fit(Rect::from_points(&centres).expand(2.5 * RADIUS), ui.available_rect_before_wrap());
        let (response, changes) = quiet::show(ui, "Graph of the run", graph, camera);
        widgets::named(response, "Graph of the run");
        for change in changes {
            if let GraphChange::NodeClicked { node } = change {
                requests.extend(graph.node(node).map(|node| Request::GoToStep(node.payload().step)));
            }
        }
    }
}

impl Outline {
    fn of(run: &Recording, steps: Range<usize>) -> Self {
        let states = run.excerpt(steps.start..=steps.end - 1).states;
        let state = |step: usize| &states[step - steps.start];
        let first_like = |step: usize| steps.clone().find(|other| state(*other) == state(step)).unwrap_or(step);
        let firsts: BTreeMap<usize, usize> = steps.clone().map(|step| (step, first_like(step))).collect();
        let loop_start = match *run.ending() {
            Ending::Loop(start) if steps.end > run.last_step() => firsts.get(&start).copied(),
            _ => None,
        };
        Self { firsts, loop_start }
    }

    fn graph(&self) -> StateGraph {
        let mut graph = StateGraph::new();
        let distinct: Vec<usize> =
            self.firsts.iter().filter(|(step, first)| step == first).map(|(step, _)| *step).collect();
        let lead_in = distinct.iter().position(|step| Some(*step) == self.loop_start);
        let mut nodes = BTreeMap::new();
        for (place, &step) in distinct.iter().enumerate() {
            let at =
                lead_in.map_or_else(|| on_snake(place), |lead_in| on_lasso(place, lead_in, distinct.len() - lead_in));
            nodes.insert(step, graph.add_node_with_location(Visit { step, ..Default::default() }, at));
        }
        for (from, to) in self.firsts.values().zip(self.firsts.values().skip(1)) {
            if !graph.g().contains_edge(nodes[from], nodes[to]) {
                graph.add_edge(nodes[from], nodes[to], ());
            }
        }
        graph
    }
}

/// Rows run back and forth, in a zigzag so that an arrow to an earlier state passes the others.
fn on_snake(place: usize) -> Pos2 {
    let (row, column) = (place / PER_ROW, place % PER_ROW);
    let column = if row % 2 == 0 { column } else { PER_ROW - 1 - column };
    pos2(column as f32, row as f32 * 1.3 + (column % 2) as f32 * 0.55) * SPACING
}

fn on_lasso(place: usize, lead_in: usize, loop_length: usize) -> Pos2 {
    let Some(along) = place.checked_sub(lead_in) else { return pos2(place as f32 * SPACING, 0.0) };
    let radius = (loop_length as f32 * SPACING / TAU).max(SPACING * 0.6) * vec2(1.4, 0.8);
    pos2(lead_in as f32 * SPACING + radius.x, 0.0) + Vec2::angled(PI + TAU * along as f32 / loop_length as f32) * radius
}

impl From<NodeProps<Visit>> for Disc {
    fn from(props: NodeProps<Visit>) -> Self {
        Self(props)
    }
}

impl DisplayNode<Visit, (), Directed, DefaultIx> for Disc {
    fn closest_boundary_point(&self, direction: Vec2) -> Pos2 {
        self.0.location() + direction.normalized() * RADIUS
    }

    fn shapes(&mut self, context: &DrawContext) -> Vec<Shape> {
        let (centre, radius) =
            (context.meta.canvas_to_screen_pos(self.0.location()), context.meta.canvas_to_screen_size(RADIUS));
        let Visit { step, fill, ink } = self.0.payload;
        let text =
            context.painter.layout_no_wrap(step.to_string(), FontId::monospace(radius.clamp(6.0, 24.0).round()), ink);
        vec![Shape::circle_filled(centre, radius, fill), Shape::galley(centre - text.size() / 2.0, text, ink)]
    }

    fn update(&mut self, props: &NodeProps<Visit>) {
        self.0 = props.clone();
    }

    fn is_inside(&self, point: Pos2) -> bool {
        point.distance(self.0.location()) <= RADIUS
    }
}
