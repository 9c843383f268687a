//! The samples as cards, each with a picture of itself and something to try.

use cellwright_engine::project;
use egui::text::LayoutJob;
use egui::{
    Align2, Color32, ColorImage, FontId, Rect, Sense, Stroke, StrokeKind, TextureHandle, Ui, Vec2, WidgetInfo,
    WidgetType, pos2, vec2,
};

use crate::samples::{SAMPLES, Sample};
use crate::studio::canvas::Picture;
use crate::studio::theme::Palette;
use crate::studio::worker::Job;

const NARROWEST_CARD: f32 = 420.0;
const THUMBNAIL: Vec2 = vec2(150.0, 88.0);
const PADDING: f32 = 7.0;
const GAP: f32 = 8.0;
const SUMMARY_LINES: usize = 4;

#[derive(Default)]
pub struct Gallery {
    /// Of the first samples, as far as they are drawn.
    thumbnails: Vec<Option<TextureHandle>>,
    drawing: Option<Job<(), Option<ColorImage>>>,
    /// The theme that they are drawn in.
    is_dark: bool,
}

impl Gallery {
    /// The sample that was clicked.
    pub fn show(&mut self, ui: &mut Ui) -> Option<&'static Sample> {
        self.keep_drawing(ui);
        let columns = (((ui.available_width() + GAP) / (NARROWEST_CARD + GAP)) as usize).max(1);
        let width = (ui.available_width() + GAP) / columns as f32 - GAP;
        let (mut thumbnails, mut chosen) = (self.thumbnails.iter(), None);
        ui.spacing_mut().item_spacing = Vec2::splat(GAP);
        for row in SAMPLES.chunks(columns) {
            ui.horizontal(|ui| {
                for sample in row {
                    let is_clicked = card(ui, width, sample, thumbnails.next().and_then(Option::as_ref));
                    chosen = chosen.or(is_clicked.then_some(sample));
                }
            });
        }
        chosen
    }

    /// Leaves the processor to the open project.
    pub fn pause(&mut self) {
        self.drawing = None;
    }

    fn keep_drawing(&mut self, ui: &Ui) {
        if self.is_dark != ui.visuals().dark_mode {
            *self = Self { is_dark: ui.visuals().dark_mode, ..Self::default() };
        }
        let load = |image| ui.ctx().load_texture("thumbnail", image, egui::TextureOptions::LINEAR);
        if Job::poll_with(&mut self.drawing, |image| self.thumbnails.push(image.map(load))).is_some() {
            self.thumbnails.resize(SAMPLES.len(), None);
        }
        let (rest, palette) = (&SAMPLES[self.thumbnails.len()..], Palette::of(ui));
        if self.drawing.is_none() && !rest.is_empty() {
            self.drawing = Some(Job::spawn(ui.ctx(), move |line| {
                let wanted = rest.iter().take_while(|_| line.control.proceed().is_ok());
                let draw =
                    |sample: &Sample| Picture::thumbnail(&project::read(sample.text).ok()?, THUMBNAIL * 2.0, palette);
                wanted.for_each(|sample| line.send(draw(sample)));
            }));
        }
    }
}

/// Whether it was clicked.
fn card(ui: &mut Ui, width: f32, sample: &Sample, thumbnail: Option<&TextureHandle>) -> bool {
    let (rect, response) = ui.allocate_exact_size(vec2(width, THUMBNAIL.y + 2.0 * PADDING), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, format!("Sample {}", sample.name)));
    if response.gained_focus() {
        response.scroll_to_me(None);
    }
    let (palette, painter) = (Palette::of(ui), ui.painter());
    let rim = if response.hovered() || response.has_focus() { palette.accent } else { palette.border };
    painter.rect(rect, 8, palette.surface, Stroke::new(1.0, rim), StrokeKind::Inside);
    let frame = Rect::from_min_size(rect.min + Vec2::splat(PADDING), THUMBNAIL);
    painter.rect_filled(frame, 4, palette.canvas);
    if let Some(texture) = thumbnail {
        let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
        painter.image(
            texture.id(),
            Rect::from_center_size(frame.center(), texture.size_vec2() / 2.0),
            whole,
            Color32::WHITE,
        );
    }
    let corner = frame.right_top() + vec2(12.0, 1.0);
    painter.text(corner, Align2::LEFT_TOP, sample.name, FontId::proportional(15.5), palette.text);
    let mut summary = LayoutJob::simple(
        sample.summary.to_owned(),
        FontId::proportional(12.5),
        palette.weak,
        rect.right() - PADDING - corner.x,
    );
    summary.wrap.max_rows = SUMMARY_LINES;
    let summary = painter.layout_job(summary);
    let is_cut = summary.elided;
    painter.galley(corner + vec2(0.0, 23.0), summary, palette.weak);
    let response = if is_cut { response.on_hover_text(sample.summary) } else { response };
    response.on_hover_cursor(egui::CursorIcon::PointingHand).clicked()
}
