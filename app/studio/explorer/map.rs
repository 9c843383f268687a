//! The picture of the states that have been expanded.

use std::cell::RefCell;

use cellwright_engine::explore::{Arrival, Exploration, Node, NodeId, Truth};
use cellwright_engine::model::{AgentId, Model, State, VarId};
use cellwright_engine::step::Refusal;
use egui::{FontId, PointerButton, Rect, Response, Ui, vec2};
use egui_graphs::GraphChange;
use petgraph::stable_graph::NodeIndex;

use super::layout::Layout;
use super::shapes::{self, CARD, Card, HANDLE, Link, SUMMARY_LETTERS, StateGraph};
use super::{ExplorerRequest, ExplorerState, quiet};
use crate::studio::canvas::camera::Camera;
use crate::studio::canvas::scene::{Pen, Scene};
use crate::studio::canvas::{Picture, label, navigate};
use crate::studio::charts::deeds;
use crate::studio::theme::Palette;
use crate::studio::widgets::{counted, named};

const NAME: &str = "Explored states";

/// A state's index in the graph is its number.
#[derive(Default)]
pub struct Map {
    pub camera: Camera,
    /// The version and the grouping that the graph is for.
    built: Option<(u64, Option<AgentId>)>,
    layout: Layout,
    graph: Option<StateGraph>,
}

impl Map {
    /// Builds the graph if it is out of date, and marks the selected state and the simulator's.
    pub fn refresh(
        &mut self,
        explorer: &ExplorerState,
        exploration: &Exploration,
        current: Option<NodeId>,
        palette: &'static Palette,
    ) {
        let old = self.built.replace((explorer.version, explorer.grouped_by));
        if old != self.built {
            let layout = match explorer.grouped_by {
                Some(agent) => Layout::by_view(exploration, agent),
                None => Layout::by_distance(exploration),
            };
            self.keep_in_place(explorer.selected, &layout);
            self.camera.follows |= old.is_some_and(|(_, grouped_by)| grouped_by != explorer.grouped_by);
            self.graph = Some(graph(explorer, exploration, &layout, palette));
            self.layout = layout;
        }
        for card in
            self.graph.iter_mut().flat_map(|graph| graph.g_mut().node_weights_mut()).map(|node| node.payload_mut())
        {
            let id = Some(NodeId::new(card.number));
            (card.is_selected, card.is_current, card.palette) = (id == explorer.selected, id == current, palette);
        }
    }

    pub fn truths(&self) -> impl Iterator<Item = Truth> {
        self.graph.iter().flat_map(StateGraph::nodes_iter).filter_map(|(_, node)| node.payload().truth)
    }

    pub fn show(&mut self, ui: &mut Ui, exploration: &Exploration, reveal: Option<NodeId>) -> Option<ExplorerRequest> {
        let (palette, viewport) = (Palette::of(ui), ui.available_rect_before_wrap());
        if self.camera.follows {
            self.camera.fit(self.layout.bounds(), viewport);
        } else if let Some(centre) = reveal.and_then(|id| self.layout.centres.get(id.index())) {
            self.camera.reveal(Rect::from_center_size(*centre, CARD), viewport);
        }
        let (scene, to_screen) = (RefCell::<Scene>::default(), self.camera.to_screen(viewport));
        let pen = Pen { scene: &scene, palette, to_screen, viewport };
        self.paint_groups(pen);
        let graph = self.graph.as_mut()?;
        for (_, node) in graph.nodes_iter().filter(|(_, node)| pen.in_sight().contains(node.location())) {
            let rect = Rect::from_center_size(node.location(), CARD);
            pen.announce(node.payload().number, rect, || spoken(node.payload()));
        }
        scene.into_inner().show(ui, &ui.painter_at(viewport));

        let (response, changes) = quiet::show(ui, NAME, graph, self.camera);
        let response = named(response, NAME);
        if let Some(node) = graph.hovered_node().filter(|_| response.hovered()) {
            ui.ctx().set_cursor_icon(egui::CursorIcon::PointingHand);
            response
                .clone()
                .on_hover_text_at_pointer(summary(exploration.model(), &exploration.nodes()[node.index()].state));
        }
        let request = changes.into_iter().find_map(|change| match change {
            GraphChange::NodeDoubleClicked { node } => Some(ExplorerRequest::Expand(NodeId::new(node.index()))),
            GraphChange::NodeClicked { node } => Some(self.click(&response, NodeId::new(node.index()))),
            _ => None,
        });
        if response.dragged_by(PointerButton::Primary) {
            self.camera.pan(response.drag_delta());
        } else {
            navigate(ui, &response, &mut self.camera);
        }
        request
    }

    pub fn picture(&self, palette: &Palette) -> Option<Picture> {
        let graph = self.graph.as_ref()?;
        Some(Picture::new(self.layout.bounds().expand(40.0), palette, |pen| {
            self.paint_groups(pen);
            for ((from, to), edge) in
                graph.edges_iter().filter_map(|(id, edge)| Some((graph.edge_endpoints(id)?, edge)))
            {
                edge.payload().paint(pen, shapes::end(&graph.g()[from]), shapes::end(&graph.g()[to]));
            }
            graph.nodes_iter().for_each(|(_, node)| node.payload().paint(pen, node.location()));
        }))
    }

    /// A click elsewhere just before makes egui count a double click as a triple one.
    fn click(&self, response: &Response, id: NodeId) -> ExplorerRequest {
        let handle = self.layout.centres[id.index()] + vec2(CARD.x / 2.0 - HANDLE, 0.0);
        let handle = self.camera.to_screen(response.rect) * handle;
        let is_on_handle = response.hover_pos().is_some_and(|pointer| pointer.x > handle.x);
        if is_on_handle || response.triple_clicked() {
            ExplorerRequest::Expand(id)
        } else {
            ExplorerRequest::Select(id)
        }
    }

    /// Once the user has taken the camera, the selected state stays where it is on the screen.
    fn keep_in_place(&mut self, selected: Option<NodeId>, new: &Layout) {
        let centre = |layout: &Layout| layout.centres.get(selected?.index()).copied();
        if let (Some(old), Some(new), false) = (centre(&self.layout), centre(new), self.camera.follows) {
            self.camera.pan((old - new) * self.camera.zoom());
        }
        self.camera.follows |= new.centres.len() < self.layout.centres.len();
    }

    fn paint_groups(&self, pen: Pen) {
        let palette = pen.palette;
        for (index, group) in
            self.layout.groups.iter().enumerate().filter(|(_, group)| pen.in_sight().intersects(group.rect))
        {
            pen.rect(group.rect, 10.0, palette.panel, pen.stroke(1.3, palette.setting));
            for (line, text) in group.lines.iter().enumerate() {
                let at = group.rect.left_top() + vec2(10.0, 14.0 + line as f32 * label::LINE_HEIGHT);
                pen.text(at, text, FontId::monospace(label::FONT_SIZE), palette.setting);
            }
            let name = || format!("View {}: {}", group.lines.join(" "), counted(group.members, "state"));
            pen.announce(("view", index), group.rect, name);
        }
    }
}

fn graph(
    explorer: &ExplorerState,
    exploration: &Exploration,
    layout: &Layout,
    palette: &'static Palette,
) -> StateGraph {
    let (mut graph, nodes) = (StateGraph::new(), exploration.nodes());
    let colouring = explorer.colouring.value();
    for (id, node) in nodes.iter_enumerated() {
        let summary = summary(exploration.model(), &node.state);
        let cut = summary.char_indices().nth(SUMMARY_LETTERS).and(summary.char_indices().nth(SUMMARY_LETTERS - 1));
        let card = Card {
            number: id.index(),
            summary: cut.map_or(summary.clone(), |(end, _)| format!("{}…", &summary[..end])).into(),
            note: note(node),
            truth: colouring.map(|colouring| colouring.truth(&node.state)),
            has_more: !node.is_complete(),
            is_selected: false,
            is_current: false,
            palette,
        };
        graph.add_node_with_label_and_location(card, String::new(), layout.centres[id.index()]);
    }
    for (id, node) in nodes.iter_enumerated() {
        for (target, _) in &node.successors {
            let is_first = matches!(nodes[*target].arrival, Arrival::From(before, _) if before == id);
            let [from, to] = [id, *target].map(|id| NodeIndex::new(id.index()));
            graph.add_edge_with_label(
                from,
                to,
                Link { stands_out: is_first && explorer.grouped_by.is_none() },
                String::new(),
            );
        }
    }
    graph
}

fn note(node: &Node) -> &'static str {
    match (&node.refused, &node.arrival) {
        (Some((_, Refusal::Fault(_))), _) => "(fault)",
        _ if node.is_complete() && node.successors.is_empty() => "(dead end)",
        (_, Arrival::Initial) => "(initial)",
        (_, Arrival::After(_)) => "(from a run)",
        (_, Arrival::From(..)) => "",
    }
}

fn spoken(card: &Card) -> String {
    let truth = card.truth.map(|truth| format!(", {}", shapes::look(card.palette, truth).1)).unwrap_or_default();
    format!("Explored state {}{truth}: {} {}", card.number, card.summary, card.note)
}

/// The drawn states, with neighbours in the same state counted together, such as "full, 2 trying".
/// A model without drawn states shows its values.
fn summary(model: &Model, state: &State) -> String {
    const MOST_PARTS: usize = 40;
    let mut variables: Vec<VarId> =
        model.agents.indices().filter_map(|agent| deeds::whereabouts(model, agent)).collect();
    variables.retain(|variable| model.variables[*variable].domain.bounds().only().is_none());
    if variables.is_empty() {
        let value = |id: VarId| format!("{}={}", model.variables[id].name, model.value_name(id, state[id]));
        return Vec::from_iter(model.variables.indices().take(MOST_PARTS).map(value)).join(" ");
    }
    let machine = |variable: VarId| model.agents[model.variables[variable].owner].machine;
    let crowds = variables.chunk_by(|one, other| state[*one] == state[*other] && machine(*one) == machine(*other));
    let parts = crowds.take(MOST_PARTS).map(|crowd| match (crowd.len(), model.value_name(crowd[0], state[crowd[0]])) {
        (1, name) => name,
        (count, name) => format!("{count}×{name}"),
    });
    Vec::from_iter(parts).join(" ")
}
