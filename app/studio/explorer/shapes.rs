//! How the explorer's states and steps look.

use std::cell::RefCell;
use std::rc::Rc;

use cellwright_engine::explore::Truth;
use egui::emath::TSTransform;
use egui::{Color32, FontId, Pos2, Rect, Shape, Stroke, Vec2, vec2};
use egui_graphs::{DisplayEdge, DisplayNode, DrawContext, EdgeProps, Graph, Node, NodeProps};
use egui_phosphor::regular as icon;
use petgraph::Directed;
use petgraph::stable_graph::DefaultIx;

use crate::studio::canvas::scene::{Pattern, Pen, Scene};
use crate::studio::theme::Palette;

pub const CARD: Vec2 = vec2(170.0, 40.0);
/// The room at a card's right end for the sign that there is more to expand.
pub const HANDLE: f32 = 22.0;
pub const SUMMARY_LETTERS: usize = 22;
/// Below this zoom a card shows only its number and its mark.
const DETAIL_ZOOM: f32 = 0.55;

pub type StateGraph = Graph<Card, Link, Directed, DefaultIx, CardShape, LinkShape>;

/// egui_graphs copies both ends of every edge in every frame, so this must be cheap to copy.
#[derive(Clone)]
pub struct Card {
    pub number: usize,
    pub summary: Rc<str>,
    /// Such as "initial" or "fault".
    pub note: &'static str,
    pub truth: Option<Truth>,
    pub has_more: bool,
    pub is_selected: bool,
    /// The simulator shows this state.
    pub is_current: bool,
    pub palette: &'static Palette,
}

#[derive(Clone)]
pub struct Link {
    /// In columns, the steps by which states were found stand out from the rest.
    pub stands_out: bool,
}

#[derive(Clone)]
pub struct CardShape(NodeProps<Card>);

#[derive(Clone)]
pub struct LinkShape(Link);

/// An icon, a word and a colour.
pub fn look(palette: &Palette, truth: Truth) -> (&'static str, &'static str, Color32) {
    match truth {
        Truth::Holds => (icon::CHECK, "holds", palette.good),
        Truth::Fails => (icon::X, "fails", palette.bad),
        Truth::Undefined => (icon::QUESTION_MARK, "has no value", palette.doubt),
        Truth::Unfair => (icon::MINUS, "no fair run", palette.weak),
    }
}

impl Card {
    pub fn paint(&self, pen: Pen, centre: Pos2) {
        let (palette, rect) = (pen.palette, Rect::from_center_size(centre, CARD));
        let look = self.truth.map(|truth| look(palette, truth));
        if self.is_selected {
            pen.rect(rect.expand(4.0), 12.0, palette.tint(palette.accent), pen.stroke(2.5, palette.accent));
        }
        let fill = look.map_or(palette.surface, |(.., color)| palette.canvas.lerp_to_gamma(color, 0.22));
        pen.rect(rect, 8.0, fill, pen.stroke(1.3, look.map_or(palette.ink, |(.., color)| color)));
        if self.is_current {
            pen.circle(rect.left_top() + vec2(2.0, 2.0), 7.0, palette.run, Stroke::NONE);
        }
        if self.has_more {
            let at = rect.right_center() - vec2(HANDLE / 2.0 + 1.0, 0.0);
            for arm in [vec2(5.0, 0.0), vec2(0.0, 5.0)] {
                pen.line(&[at - arm, at + arm], pen.stroke(2.0, palette.accent), Pattern::Solid);
            }
        }
        if pen.to_screen.scaling < DETAIL_ZOOM {
            self.mark(pen, rect.left_center() + vec2(24.0, 0.0), 11.0);
            return pen.centred_text(centre, &self.number.to_string(), FontId::monospace(30.0), palette.text);
        }
        self.mark(pen, rect.left_top() + vec2(14.0, 12.0), 4.5);
        let (indent, word) = look.map_or((9.0, String::new()), |(_, word, _)| (24.0, format!(" {word}")));
        let title = format!("#{}{word} {}", self.number, self.note);
        pen.text(rect.left_top() + vec2(indent, 12.0), &title, FontId::proportional(13.0), palette.text);
        pen.text(rect.left_top() + vec2(9.0, 28.0), &self.summary, FontId::monospace(10.5), palette.weak);
    }

    /// Drawn with lines, because an exported picture has no font for icons.
    fn mark(&self, pen: Pen, at: Pos2, size: f32) {
        let Some(truth) = self.truth else { return };
        let strokes: &[&[(f32, f32)]] = match truth {
            Truth::Holds => &[&[(-1.0, 0.0), (-0.3, 0.8), (1.0, -0.8)]],
            Truth::Fails => &[&[(-0.8, -0.8), (0.8, 0.8)], &[(-0.8, 0.8), (0.8, -0.8)]],
            Truth::Undefined => &[&[(-0.6, -0.6), (0.0, -1.0), (0.6, -0.5), (0.0, 0.3)], &[(0.0, 0.7), (0.0, 1.1)]],
            Truth::Unfair => &[&[(-0.9, 0.0), (0.9, 0.0)]],
        };
        for corners in strokes {
            let path = Vec::from_iter(corners.iter().map(|corner| at + Vec2::from(corner) * size));
            pen.line(&path, pen.stroke(size * 0.35, look(pen.palette, truth).2), Pattern::Solid);
        }
    }
}

impl Link {
    /// Each end is a centre and whether that state is selected.
    pub fn paint(&self, pen: Pen, (from, leaves_selected): (Pos2, bool), (to, enters_selected): (Pos2, bool)) {
        let palette = pen.palette;
        let stroke = match self.stands_out {
            _ if leaves_selected => pen.stroke(1.8, palette.accent),
            false if !enters_selected => pen.stroke(1.0, palette.ink.gamma_multiply(0.33)),
            _ => pen.stroke(1.3, palette.ink),
        };
        let side = vec2(CARD.x / 2.0, 0.0);
        let (start, end, pulls) = if from == to {
            (from - side - vec2(0.0, 10.0), from - side + vec2(0.0, 12.0), [vec2(-26.0, -14.0), vec2(-30.0, 10.0)])
        } else if from.x == to.x {
            let pull = vec2(30.0 + (to.y - from.y).abs().sqrt() * 2.0, 0.0);
            (from + side, to + side + vec2(0.0, 9.0), [pull; 2])
        } else {
            let way = (to.x - from.x).signum();
            let lane = vec2(0.0, if way < 0.0 { -9.0 } else { 0.0 });
            (from + side * way + lane, to - side * way + lane, [vec2(45.0 * way, 0.0), vec2(-45.0 * way, 0.0)])
        };
        let points = [start, start + pulls[0], end + pulls[1], end];
        if Rect::from_points(&points).intersects(pen.in_sight()) {
            let curve = egui::epaint::CubicBezierShape::from_points_stroke(points, false, Color32::TRANSPARENT, stroke);
            let path = Vec::from_iter((0..=16_u8).map(|part| curve.sample(f32::from(part) / 16.0)));
            pen.arrow(&path, stroke, Pattern::Solid);
        }
    }
}

fn shapes(context: &DrawContext, palette: &Palette, paint: impl FnOnce(Pen)) -> Vec<Shape> {
    let (scene, to_screen) = (RefCell::<Scene>::default(), TSTransform::new(context.meta.pan, context.meta.zoom));
    paint(Pen { scene: &scene, palette, to_screen, viewport: context.painter.clip_rect() });
    scene.into_inner().into_shapes(context.painter)
}

impl From<NodeProps<Card>> for CardShape {
    fn from(props: NodeProps<Card>) -> Self {
        Self(props)
    }
}

impl DisplayNode<Card, Link, Directed, DefaultIx> for CardShape {
    fn closest_boundary_point(&self, direction: Vec2) -> Pos2 {
        self.0.location() + direction / (direction.abs() / CARD * 2.0).max_elem()
    }

    fn shapes(&mut self, context: &DrawContext) -> Vec<Shape> {
        let (card, centre) = (&self.0.payload, self.0.location());
        shapes(context, card.palette, |pen| {
            if pen.in_sight().expand2(CARD).contains(centre) {
                card.paint(pen, centre);
            }
        })
    }

    fn update(&mut self, props: &NodeProps<Card>) {
        self.0 = props.clone();
    }

    fn is_inside(&self, point: Pos2) -> bool {
        Rect::from_center_size(self.0.location(), CARD).contains(point)
    }
}

impl From<EdgeProps<Link>> for LinkShape {
    fn from(props: EdgeProps<Link>) -> Self {
        Self(props.payload)
    }
}

type StateNode = Node<Card, Link, Directed, DefaultIx, CardShape>;

pub fn end(node: &StateNode) -> (Pos2, bool) {
    (node.location(), node.payload().is_selected)
}

impl DisplayEdge<Card, Link, Directed, DefaultIx, CardShape> for LinkShape {
    fn shapes(&mut self, from: &StateNode, to: &StateNode, context: &DrawContext) -> Vec<Shape> {
        shapes(context, from.payload().palette, |pen| self.0.paint(pen, end(from), end(to)))
    }

    fn update(&mut self, props: &EdgeProps<Link>) {
        self.0 = props.payload.clone();
    }

    fn is_inside(&self, _: &StateNode, _: &StateNode, _: Pos2) -> bool {
        false
    }
}
