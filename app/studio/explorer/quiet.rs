//! An egui_graphs view that lets the window rest.
//!
//! `GraphView` asks for another frame whenever it is shown. So it runs only in frames with input, and
//! other frames paint the same shapes without it.

use egui::{Id, Pos2, Response, Sense, Stroke, Ui, UiBuilder, Vec2};
use egui_graphs::{
    DisplayEdge, DisplayNode, DrawContext, Graph, GraphChange, GraphView, Layout, LayoutStateRandom, MetadataFrame,
    SettingsInteraction, SettingsNavigation, SettingsStyle,
};
use petgraph::stable_graph::{DefaultIx, IndexType};
use petgraph::{Directed, EdgeType};

use crate::studio::canvas::camera::Camera;
use crate::studio::theme::Palette;

/// Leaves the nodes where they were put.
#[derive(Default)]
struct Fixed;

/// Fills the room there is. The camera alone pans and zooms.
pub fn show<N: Clone, E: Clone, Dn, De>(
    ui: &mut Ui,
    name: &str,
    graph: &mut Graph<N, E, Directed, DefaultIx, Dn, De>,
    camera: Camera,
) -> (Response, Vec<GraphChange>)
where
    Dn: DisplayNode<N, E, Directed, DefaultIx>,
    De: DisplayEdge<N, E, Directed, DefaultIx, Dn>,
{
    let (id, viewport) = (Id::new(name), ui.available_rect_before_wrap());
    let ui = &mut ui.new_child(UiBuilder::new().id(id).max_rect(viewport));
    let (to_screen, mut frame) = (camera.to_screen(viewport), MetadataFrame::new(Some(name.to_owned())));
    (frame.zoom, frame.pan) = (to_screen.scaling, to_screen.translation);
    let stroke = Stroke::new(1.2, Palette::of(ui).ink);
    let style = SettingsStyle::new().with_edge_stroke_hook(move |_, _, _, _| stroke);
    let last_corner: Option<Pos2> = ui.data(|data| data.get_temp(id));
    if last_corner.is_some() && ui.input(|input| input.events.is_empty()) {
        return (at_rest(ui, graph, &frame, &style), Vec::new());
    }
    if last_corner.is_none() {
        ui.ctx().request_discard("the view's first frame ignores the camera");
    }
    // The view counts from its own corner, and adds how far that has moved since it last ran.
    frame.pan -= viewport.min.to_vec2() + last_corner.map_or(Vec2::ZERO, |corner| viewport.min - corner);
    frame.save(ui);
    ui.data_mut(|data| data.insert_temp(id, viewport.min));
    let interaction = SettingsInteraction::new().with_dragging_enabled(false).with_hover_enabled(true);
    let shown = GraphView::<LayoutStateRandom, Fixed>::new()
        .with_id(Some(name.to_owned()))
        .with_interactions(&interaction.with_node_clicking_enabled(true))
        .with_navigations(&SettingsNavigation::new().with_fit_to_screen_enabled(false).with_zoom_and_pan_enabled(false))
        .with_styles(&style)
        .show(ui, graph);
    (shown.response, shown.changes)
}

fn at_rest<N: Clone, E: Clone, Dn, De>(
    ui: &mut Ui,
    graph: &mut Graph<N, E, Directed, DefaultIx, Dn, De>,
    meta: &MetadataFrame,
    style: &SettingsStyle,
) -> Response
where
    Dn: DisplayNode<N, E, Directed, DefaultIx>,
    De: DisplayEdge<N, E, Directed, DefaultIx, Dn>,
{
    let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::click_and_drag());
    let context = DrawContext { ctx: ui.ctx(), painter: &painter, style, is_directed: true, meta };
    for node in graph.g_mut().node_weights_mut() {
        let props = node.props().clone();
        node.display_mut().update(&props);
    }
    for (id, edge) in graph.edges_iter() {
        if let Some((from, to)) = graph.edge_endpoints(id) {
            painter.extend(De::from(edge.props().clone()).shapes(&graph.g()[from], &graph.g()[to], &context));
        }
    }
    graph.g_mut().node_weights_mut().for_each(|node| painter.extend(node.display_mut().shapes(&context)));
    response
}

impl Layout<LayoutStateRandom> for Fixed {
    fn from_state(_: LayoutStateRandom) -> impl Layout<LayoutStateRandom> {
        Self
    }

    fn next<N, E, Ty, Ix, Dn, De>(&mut self, _: &mut Graph<N, E, Ty, Ix, Dn, De>, _: &Ui)
    where
        N: Clone,
        E: Clone,
        Ty: EdgeType,
        Ix: IndexType,
        Dn: DisplayNode<N, E, Ty, Ix>,
        De: DisplayEdge<N, E, Ty, Ix, Dn>,
    {
    }

    fn state(&self) -> LayoutStateRandom {
        LayoutStateRandom::default()
    }
}
