//! A picture as a list of plain figures. The window and the exported files are both made from it.

use std::cell::RefCell;
use std::sync::Arc;

use egui::emath::TSTransform;
use egui::{
    Align2, Color32, FontId, Id, Painter, Pos2, Rect, Sense, Shape, Stroke, StrokeKind, Ui, WidgetInfo, WidgetType,
};

use crate::studio::theme::Palette;

/// Text that would be smaller than this on the screen is left out.
const SMALLEST_TEXT: f32 = 4.5;
/// Below this zoom, a shape is a few pixels, and has neither details nor a name.
const SKETCH_ZOOM: f32 = 0.12;
/// The number of dashes grows with a line's length, which a stray coordinate can make huge.
const LONGEST_DASHED: f32 = 20_000.0;

#[derive(Clone, Default)]
pub struct Scene {
    /// From back to front.
    pub figures: Vec<Figure>,
    /// What a screen reader calls each part.
    names: Vec<(Id, Rect, String)>,
}

#[derive(Clone)]
pub enum Figure {
    /// The dashes are the lengths of a dash and of a gap.
    Line {
        points: Vec<Pos2>,
        stroke: Stroke,
        dashes: Option<[f32; 2]>,
    },
    Triangle {
        corners: [Pos2; 3],
        fill: Color32,
    },
    Box {
        rect: Rect,
        radius: f32,
        fill: Color32,
        stroke: Stroke,
    },
    Bitmap {
        rect: Rect,
        bitmap: Bitmap,
    },
    /// One line, centred vertically on `at`.
    Text {
        at: Pos2,
        is_centred: bool,
        text: String,
        font: FontId,
        color: Color32,
    },
}

/// The window paints the texture, and an exported file the pixels.
#[derive(Clone)]
pub struct Bitmap {
    pub texture: egui::TextureHandle,
    pub pixels: Arc<egui::ColorImage>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pattern {
    Solid,
    Dashed,
    Dotted,
}

/// Adds figures to a scene, given in the coordinates of a drawing.
#[derive(Clone, Copy)]
pub struct Pen<'a> {
    pub scene: &'a RefCell<Scene>,
    pub palette: &'a Palette,
    pub to_screen: TSTransform,
    /// On the screen.
    pub viewport: Rect,
}

impl Scene {
    pub fn paint(self, painter: &Painter) {
        painter.extend(self.into_shapes(painter));
    }

    pub fn into_shapes(self, painter: &Painter) -> Vec<Shape> {
        self.figures.into_iter().map(|figure| figure.into_shape(painter)).collect()
    }

    /// Paints it, and tells screen readers of its parts.
    pub fn show(mut self, ui: &Ui, painter: &Painter) {
        for (key, rect, name) in self.names.drain(..) {
            let response = ui.interact(rect, ui.id().with(key), Sense::hover());
            response.widget_info(|| WidgetInfo::labeled(WidgetType::Image, true, &name));
        }
        self.paint(painter);
    }
}

impl Figure {
    fn into_shape(self, painter: &Painter) -> Shape {
        match self {
            Self::Line { points, stroke, dashes: None } => Shape::line(points, stroke),
            Self::Line { points, stroke, dashes: Some([dash, gap]) } => {
                Shape::Vec(Shape::dashed_line(&points, stroke, dash, gap))
            }
            Self::Triangle { corners, fill } => Shape::convex_polygon(corners.into(), fill, Stroke::NONE),
            Self::Box { rect, radius, fill, stroke } => {
                egui::epaint::RectShape::new(rect, radius, fill, stroke, StrokeKind::Middle)
                    .with_round_to_pixels(radius < rect.height() / 2.0)
                    .into()
            }
            Self::Bitmap { rect, bitmap } => {
                Shape::image(bitmap.texture.id(), rect, Rect::from_x_y_ranges(0.0..=1.0, 0.0..=1.0), Color32::WHITE)
            }
            Self::Text { at, is_centred, text, font, color } => {
                let anchor = if is_centred { Align2::CENTER_CENTER } else { Align2::LEFT_CENTER };
                let galley = painter.layout_no_wrap(text, font, color);
                Shape::galley(anchor.anchor_size(at, galley.size()).min, galley, color)
            }
        }
    }
}

impl Pen<'_> {
    pub fn shifted(self, offset: egui::Vec2) -> Self {
        Self { to_screen: self.to_screen * TSTransform::from_translation(offset), ..self }
    }

    /// For what keeps its size at any zoom.
    pub fn on_screen_itself(self) -> Self {
        Self { to_screen: TSTransform::IDENTITY, ..self }
    }

    pub fn in_sight(&self) -> Rect {
        self.to_screen.inverse() * self.viewport
    }

    pub fn is_sketching(&self) -> bool {
        self.to_screen.scaling < SKETCH_ZOOM
    }

    pub fn scaled(&self, length: f32) -> f32 {
        length * self.to_screen.scaling
    }

    /// The length in the drawing that is this long on the screen.
    pub fn unscaled(&self, length: f32) -> f32 {
        length / self.to_screen.scaling
    }

    pub fn stroke(&self, width: f32, color: Color32) -> Stroke {
        Stroke::new(self.scaled(width).max(width * 0.55), color)
    }

    pub fn rect(&self, rect: Rect, radius: f32, fill: Color32, stroke: Stroke) {
        self.add(Figure::Box { rect: self.to_screen * rect, radius: self.scaled(radius), fill, stroke });
    }

    pub fn circle(&self, centre: Pos2, radius: f32, fill: Color32, stroke: Stroke) {
        self.rect(Rect::from_pos(centre).expand(radius), radius, fill, stroke);
    }

    pub fn triangle(&self, corners: [Pos2; 3], fill: Color32) {
        self.add(Figure::Triangle { corners: corners.map(|corner| self.to_screen * corner), fill });
    }

    pub fn bitmap(&self, rect: Rect, bitmap: &Bitmap) {
        self.add(Figure::Bitmap { rect: self.to_screen * rect, bitmap: bitmap.clone() });
    }

    pub fn line(&self, path: &[Pos2], stroke: Stroke, pattern: Pattern) {
        self.line_on_screen(self.on_screen(path), stroke, pattern);
    }

    pub fn arrow(&self, path: &[Pos2], stroke: Stroke, pattern: Pattern) {
        let mut points = self.on_screen(path);
        if !self.is_sketching() {
            let (tip, length) = (points[points.len() - 1], self.scaled(8.0) + stroke.width * 1.6);
            while points.len() > 1 && points[points.len() - 1].distance(tip) < length {
                points.pop();
            }
            let way = (tip - points[points.len() - 1]).normalized() * length;
            let corners = [tip, tip - way + way.rot90() * 0.42, tip - way - way.rot90() * 0.42];
            self.add(Figure::Triangle { corners, fill: stroke.color });
            points.push(tip - way * 0.8);
        }
        self.line_on_screen(points, stroke, pattern);
    }

    /// Begins at the point.
    pub fn text(&self, at: Pos2, text: &str, font: FontId, color: Color32) {
        self.write(at, false, text, font, color);
    }

    pub fn centred_text(&self, at: Pos2, text: &str, font: FontId, color: Color32) {
        self.write(at, true, text, font, color);
    }

    pub fn announce(&self, key: impl std::hash::Hash + std::fmt::Debug, rect: Rect, name: impl FnOnce() -> String) {
        if !self.is_sketching() {
            self.scene.borrow_mut().names.push((Id::new(key), self.to_screen * rect, name()));
        }
    }

    /// Sizes are rounded down to quarter points, or zooming would fill the font atlas.
    fn write(&self, at: Pos2, is_centred: bool, text: &str, mut font: FontId, color: Color32) {
        font.size = (self.scaled(font.size) * 4.0).floor() / 4.0;
        if font.size >= SMALLEST_TEXT {
            self.add(Figure::Text { at: self.to_screen * at, is_centred, text: text.to_owned(), font, color });
        }
    }

    fn on_screen(&self, path: &[Pos2]) -> Vec<Pos2> {
        let (inner, last) = path.split_at(path.len() - 1);
        let stride = if self.is_sketching() { 14 } else { 1 };
        inner.iter().step_by(stride).chain(last).map(|point| self.to_screen * *point).collect()
    }

    fn line_on_screen(&self, points: Vec<Pos2>, stroke: Stroke, pattern: Pattern) {
        let dashes = match pattern {
            Pattern::Solid => None,
            Pattern::Dashed => Some([self.scaled(7.0).max(3.0), self.scaled(4.0).max(2.0)]),
            Pattern::Dotted => Some([stroke.width.max(2.2), self.scaled(3.5).max(2.0)]),
        };
        let dashes = dashes.filter(|_| Rect::from_points(&points).size().max_elem() < LONGEST_DASHED);
        self.add(Figure::Line { points, stroke, dashes });
    }

    fn add(&self, figure: Figure) {
        self.scene.borrow_mut().figures.push(figure);
    }
}
