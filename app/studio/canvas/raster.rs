//! Turns a scene into pixels without a display, from the same triangles that the window is given.

use egui::epaint::{Primitive, Vertex};
use egui::{Color32, ColorImage, Context, Pos2, RawInput, Rect, Vec2};

use super::scene::{Figure, Scene};
use crate::studio::theme;

/// The side of the font atlas.
const ATLAS: usize = 4096;

/// The scene must cover its size with something opaque.
pub fn pixels(scene: Scene, size: Vec2, scale: f32) -> ColorImage {
    let window = Context::default();
    theme::install(&window);
    let mut input = RawInput {
        screen_rect: Some(Rect::from_min_size(Pos2::ZERO, size)),
        max_texture_side: Some(ATLAS),
        ..RawInput::default()
    };
    input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point = Some(scale);
    let bitmap = |figure: &Figure| if let Figure::Bitmap { bitmap, .. } = figure { Some(bitmap.clone()) } else { None };
    let bitmaps = Vec::from_iter(scene.figures.iter().filter_map(bitmap));
    let mut scene = Some(scene);
    let mut output = window.run_ui(input, |ui| scene.take().into_iter().for_each(|scene| scene.paint(ui.painter())));
    output.textures_delta.clear();
    let atlas = window.fonts(|fonts| fonts.image());
    let mut image = ColorImage::filled([size.x, size.y].map(|side| ((side * scale) as usize).max(1)), Color32::BLACK);
    for clipped in window.tessellate(output.shapes, scale) {
        let Primitive::Mesh(mesh) = clipped.primitive else { continue };
        let texture =
            bitmaps.iter().find(|bitmap| bitmap.texture.id() == mesh.texture_id).map_or(&atlas, |it| &it.pixels);
        for corners in mesh.triangles() {
            let vertex =
                |index: u32| Vertex { pos: mesh.vertices[index as usize].pos * scale, ..mesh.vertices[index as usize] };
            fill(&mut image, corners.map(vertex), texture);
        }
    }
    image
}

/// Covers the pixels whose centres are inside, row by row, so that neighbours share none.
fn fill(image: &mut ColorImage, mut corners: [Vertex; 3], atlas: &ColorImage) {
    corners.sort_by(|a, b| a.pos.y.total_cmp(&b.pos.y));
    let [top, middle, bottom] = corners;
    let span = |from: f32, to: f32, limit: usize| (from - 0.5).ceil() as usize..((to - 0.5).ceil() as usize).min(limit);
    for row in span(top.pos.y, bottom.pos.y, image.height()) {
        let y = row as f32 + 0.5;
        let along = |from: Vertex, to: Vertex| between(from, to, (y - from.pos.y) / (to.pos.y - from.pos.y));
        let mut ends = [along(top, bottom), if y < middle.pos.y { along(top, middle) } else { along(middle, bottom) }];
        ends.sort_by(|a, b| a.pos.x.total_cmp(&b.pos.x));
        let ([left, right], width) = (ends, image.width());
        let columns = span(left.pos.x, right.pos.x, width);
        let flat = (left.color == right.color && left.uv == right.uv).then(|| shade(left, atlas));
        for column in columns {
            let fraction = || (column as f32 + 0.5 - left.pos.x) / (right.pos.x - left.pos.x);
            let color = flat.unwrap_or_else(|| shade(between(left, right, fraction()), atlas));
            let pixel = &mut image.pixels[row * width + column];
            *pixel = if color.is_opaque() { color } else { pixel.blend(color) };
        }
    }
}

fn between(from: Vertex, to: Vertex, fraction: f32) -> Vertex {
    let color = from.color.lerp_to_gamma(to.color, fraction);
    Vertex { pos: from.pos.lerp(to.pos, fraction), uv: from.uv.lerp(to.uv, fraction), color }
}

fn shade(vertex: Vertex, atlas: &ColorImage) -> Color32 {
    let texel = |fraction: f32, side: usize| ((fraction * side as f32) as usize).min(side - 1);
    vertex.color * atlas[(texel(vertex.uv.x, atlas.width()), texel(vertex.uv.y, atlas.height()))]
}
