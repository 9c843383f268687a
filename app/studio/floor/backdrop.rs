//! The floor plan picture, loaded off the window's thread.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{ColorImage, Context, TextureOptions};

use crate::studio::canvas::scene::Bitmap;
use crate::studio::worker::Job;

/// A larger picture is scaled down to this many pixels a side.
const LONGEST_SIDE: usize = 4096;

#[derive(Default)]
pub struct Backdrop {
    /// The file that is loaded, or being loaded.
    path: Option<PathBuf>,
    outcome: Option<Result<Bitmap, String>>,
    loading: Option<Job<Result<ColorImage, String>>>,
}

impl Backdrop {
    pub fn bitmap(&self) -> Option<&Bitmap> {
        self.outcome.as_ref()?.as_ref().ok()
    }

    pub fn failure(&self) -> Option<&String> {
        self.outcome.as_ref()?.as_ref().err()
    }

    pub fn is_busy(&self) -> bool {
        self.loading.is_some()
    }

    /// A path that is being typed waits for the load before it, so there is one thread at a time.
    pub fn follow(&mut self, window: &Context, wanted: Option<PathBuf>) {
        if let Some(ending) = Job::poll(&mut self.loading) {
            self.outcome = Some(ending.flatten().map(|pixels| {
                let pixels = Arc::new(pixels);
                let options = TextureOptions::LINEAR.with_mipmap_mode(Some(egui::TextureFilter::Linear));
                Bitmap { texture: window.load_texture("floor plan", Arc::clone(&pixels), options), pixels }
            }));
        }
        if self.path != wanted && self.loading.is_none() {
            let side = LONGEST_SIDE.min(window.input(|input| input.max_texture_side)) as u32;
            self.loading = wanted.clone().map(|path| Job::spawn(window, move |_| load(&path, side)));
            (self.path, self.outcome) = (wanted, None);
        }
    }
}

fn load(path: &Path, side: u32) -> Result<ColorImage, String> {
    crate::floor_plan::check(path)?;
    let picture = image::open(path).map_err(|error| format!("{}: {error}", path.display()))?;
    let picture = if picture.width().max(picture.height()) > side { picture.thumbnail(side, side) } else { picture };
    let size = [picture.width(), picture.height()].map(|side| side as usize);
    Ok(ColorImage::from_rgba_unmultiplied(size, &picture.into_rgba8()))
}
