//! The dialog that saves the diagram on show as a picture.

use std::path::PathBuf;

use cellwright_engine::project::Element;
use egui::{Context, Id, Key, Modal, TextEdit, Ui};
use egui_phosphor::regular as icon;

use crate::files;
use crate::studio::canvas::{Picture, PictureFormat};
use crate::studio::elements;
use crate::studio::session::{Session, Tab};
use crate::studio::theme::Palette;
use crate::studio::widgets::{self, named, sentence};
use crate::studio::worker::Job;

pub struct PictureDialog {
    /// What the picture takes in.
    extent: &'static str,
    typed: String,
    complaint: Option<String>,
    /// The user has been told that this file exists.
    warned_of: Option<PathBuf>,
    browsing: Option<Job<Option<PathBuf>>>,
    writing: Option<Job<Result<(), String>>>,
}

impl PictureDialog {
    /// Suggests a file beside the project's.
    pub fn new(session: &Session) -> Self {
        let diagram = match session.tab {
            Tab::Machine(id) => elements::name(session.project(), Element::Machine(id)).unwrap_or_default(),
            Tab::System => "system",
            Tab::Floor => "floor",
            Tab::Explorer => "states",
            Tab::SideBySide => "runs",
            Tab::Breach => "step",
            _ => "machines",
        };
        Self::about(session, diagram, "The whole tab, with its highlights, as an .svg or .png file.")
    }

    pub fn about(session: &Session, diagram: &str, extent: &'static str) -> Self {
        let project = session
            .storage
            .path
            .clone()
            .unwrap_or_else(|| std::env::current_dir().unwrap_or_default().join(session.title()));
        let typed = format!("{}-{diagram}.svg", project.with_extension("").display());
        Self { extent, typed, complaint: None, warned_of: None, browsing: None, writing: None }
    }

    pub fn is_busy(&self) -> bool {
        self.writing.is_some()
    }

    /// Returns whether it stays open.
    pub fn show(&mut self, window: &Context, picture: impl FnOnce() -> Picture) -> bool {
        if let Some(Ok(Some(path))) = Job::poll(&mut self.browsing) {
            self.typed = path.display().to_string();
        }
        match Job::poll(&mut self.writing).map(Result::flatten) {
            Some(Ok(())) => return false,
            Some(Err(cause)) => self.complaint = Some(sentence(&cause)),
            None => {}
        }
        let frame = egui::Frame::popup(&window.global_style()).inner_margin(18).corner_radius(8);
        let response = Modal::new(Id::new("picture_dialog")).frame(frame).show(window, |ui| self.content(ui));
        if response.inner && !self.is_busy() {
            self.write(window, picture);
            window.request_repaint();
        }
        !response.should_close()
    }

    /// Returns whether the user confirmed.
    fn content(&mut self, ui: &mut Ui) -> bool {
        ui.set_width(500.0);
        ui.spacing_mut().item_spacing.y = 10.0;
        ui.heading("Export the diagram");
        ui.weak(self.extent);
        let field = named(ui.add(TextEdit::singleline(&mut self.typed).desired_width(f32::INFINITY).margin(5)), "Path");
        let mut confirmed = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if ui.memory(|memory| memory.focused().is_none()) {
            field.request_focus();
        }
        if field.changed() {
            (self.complaint, self.warned_of) = (None, None);
        }
        self.complaint.iter().for_each(|complaint| widgets::remark(ui, Palette::of(ui).bad, icon::WARNING, complaint));
        ui.horizontal(|ui| {
            let verb = if self.warned_of.is_some() { "Overwrite" } else { "Export" };
            confirmed |= ui.add_enabled(!self.is_busy(), widgets::primary(ui, verb)).clicked();
            if ui.add_enabled(self.browsing.is_none(), egui::Button::new("Browse…")).clicked() {
                let name = PathBuf::from(&self.typed).file_name().unwrap_or_default().to_string_lossy().into_owned();
                let browse = move |_: &_| {
                    rfd::FileDialog::new().add_filter("Pictures", &["svg", "png"]).set_file_name(name).save_file()
                };
                self.browsing = Some(Job::spawn(ui.ctx(), browse));
            }
            if ui.button("Cancel").clicked() {
                ui.close();
            }
        });
        confirmed
    }

    fn write(&mut self, window: &Context, picture: impl FnOnce() -> Picture) {
        let path = PathBuf::from(self.typed.trim());
        let Some(format) = PictureFormat::of(&path) else {
            return self.complaint = Some("The name must end in .svg or .png.".to_owned());
        };
        if path.exists() && self.warned_of.replace(path.clone()).as_ref() != Some(&path) {
            return self.complaint = Some("The file already exists.".to_owned());
        }
        let picture = picture();
        self.writing = Some(Job::spawn(window, move |_| {
            files::write_atomically(&path, &picture.encode(format)?)
                .map_err(|error| format!("cannot write the file: {error}"))
        }));
    }
}
