//! All machines with the marks of some step, to look at and not to edit.

use std::cell::RefCell;

use egui::{Rect, Response, Sense, Ui};

use super::camera::Camera;
use super::drawings::Drawings;
use super::paint::Brush;
use super::scene::{Pen, Scene};
use super::{Marks, navigate};
use crate::studio::session::{Session, Tab};
use crate::studio::theme::Palette;

/// Can be shown in several places at once, which then pan and zoom together.
#[derive(Default)]
pub struct Still {
    drawings: Drawings,
    pub camera: Camera,
}

impl Still {
    pub fn show(&mut self, ui: &mut Ui, session: &Session, marks: &Marks) -> Response {
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::click_and_drag());
        let viewport = response.rect;
        self.drawings.redraw(session);
        if self.camera.follows || self.drawings.needs_packing(true) {
            self.drawings.pack(viewport.size());
        }
        if self.camera.follows {
            self.camera.fit(self.bounds(), viewport);
        }
        navigate(ui, &response, &mut self.camera);
        let scene = RefCell::<Scene>::default();
        let to_screen = self.camera.to_screen(viewport);
        self.paint(Pen { scene: &scene, palette: Palette::of(ui), to_screen, viewport }, session, marks);
        scene.into_inner().show(ui, &painter);
        response
    }

    pub fn bounds(&self) -> Rect {
        self.drawings.sheet(Tab::All).bounds()
    }

    pub fn paint(&self, pen: Pen, session: &Session, marks: &Marks) {
        let sheet = self.drawings.sheet(Tab::All);
        Brush { pen, session: Some(session), marks, hovered: None }.sheet(&sheet, session.project());
    }
}
