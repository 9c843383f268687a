//! Pan and zoom.

use egui::emath::TSTransform;
use egui::{Pos2, Rect, Vec2};

const ZOOM_RANGE: (f32, f32) = (0.002, 6.0);
/// A small drawing is not blown up to fill the window.
const LARGEST_FIT: f32 = 1.3;
const SMALLEST_READABLE: f32 = 0.25;
const FIT_MARGIN: f32 = 10.0;

#[derive(Clone, Copy, Debug)]
pub struct Camera {
    /// The point of the canvas in the middle of the viewport.
    centre: Pos2,
    zoom: f32,
    /// Keeps the whole drawing in sight until the user takes over.
    pub follows: bool,
}

impl Default for Camera {
    fn default() -> Self {
        Self { centre: Pos2::ZERO, zoom: 1.0, follows: true }
    }
}

impl Camera {
    pub fn to_screen(self, viewport: Rect) -> TSTransform {
        TSTransform::new(viewport.center().to_vec2() - self.centre.to_vec2() * self.zoom, self.zoom)
    }

    pub fn zoom(self) -> f32 {
        self.zoom
    }

    pub fn fit(&mut self, drawing: Rect, viewport: Rect) {
        if drawing.is_finite() {
            self.centre = drawing.center();
            self.zoom =
                (viewport.shrink(FIT_MARGIN).size() / drawing.size()).min_elem().clamp(ZOOM_RANGE.0, LARGEST_FIT);
        }
    }

    /// Brings something into sight, and comes closer if it would be too small to read.
    pub fn reveal(&mut self, bounds: Rect, viewport: Rect) {
        let is_tiny = self.zoom < SMALLEST_READABLE && bounds.width() < viewport.width() / 2.0;
        if is_tiny || !viewport.contains_rect(self.to_screen(viewport) * bounds) {
            self.zoom = if is_tiny { 1.0 } else { self.zoom };
            self.look_at(bounds.center());
        }
    }

    fn look_at(&mut self, on_canvas: Pos2) {
        (self.centre, self.follows) = (on_canvas, false);
    }

    pub fn pan(&mut self, on_screen: Vec2) {
        self.look_at(self.centre - on_screen / self.zoom);
    }

    /// What lies at `from_centre` on the screen stays there.
    pub fn zoom_by(&mut self, factor: f32, from_centre: Vec2) {
        let anchor = self.centre + from_centre / self.zoom;
        self.zoom = (self.zoom * factor).clamp(ZOOM_RANGE.0, ZOOM_RANGE.1);
        self.look_at(anchor - from_centre / self.zoom);
    }
}
