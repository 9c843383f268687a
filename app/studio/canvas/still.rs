//! The floor or else all machines, at the step that some player shows, to look at and not to edit.

use std::cell::RefCell;

use egui::{Rect, Response, Sense, Ui};

use super::camera::Camera;
use super::drawings::Drawings;
use super::paint::Brush;
use super::scene::{Pen, Scene};
use super::{Marks, navigate};
use crate::studio::floor::FloorView;
use crate::studio::session::{Player, Session, Tab};
use crate::studio::theme::Palette;

#[derive(Default)]
pub struct Still {
    drawings: Drawings,
    floor: FloorView,
}

impl Still {
    pub fn show(&mut self, ui: &mut Ui, session: &Session, player: &Player, camera: &mut Camera) -> Response {
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::click_and_drag());
        let viewport = response.rect;
        self.floor.redraw_for(session, Some(player), camera.follows, viewport);
        self.drawings.redraw(session);
        if camera.follows || self.drawings.needs_packing(true) {
            self.drawings.pack(viewport.size());
        }
        if camera.follows {
            camera.fit(self.bounds(session), viewport);
        }
        navigate(ui, &response, camera);
        let (scene, to_screen) = (RefCell::<Scene>::default(), camera.to_screen(viewport));
        self.paint(Pen { scene: &scene, palette: Palette::of(ui), to_screen, viewport }, session, player);
        scene.into_inner().show(ui, &painter);
        response
    }

    pub fn bounds(&self, session: &Session) -> Rect {
        self.floor.sheet(session).map_or_else(|| self.drawings.sheet(Tab::All).bounds(), |sheet| sheet.bounds())
    }

    pub fn paint(&self, pen: Pen, session: &Session, player: &Player) {
        if let Some(sheet) = self.floor.sheet(session) {
            return self.floor.paint(pen, sheet, session, None);
        }
        let (sheet, marks) = (self.drawings.sheet(Tab::All), Marks::of_player(session.project(), player));
        Brush { pen, session: Some(session), marks: &marks, hovered: None }.sheet(&sheet, session.project());
    }
}
