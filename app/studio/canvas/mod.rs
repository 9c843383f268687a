//! The canvas in the middle of the window: the machines' diagrams, the system's overview, or the floor.

mod arrows;
pub mod camera;
pub mod clipboard;
mod diagram;
mod drawings;
mod in_place;
pub mod label;
pub mod layout;
mod marks;
mod menu;
pub mod overlay;
mod paint;
mod picture;
pub mod placing;
mod raster;
mod reshape;
mod route;
pub mod scene;
mod sheet;
mod still;
mod system;
#[cfg(test)]
mod tests;
pub mod tool;

use std::cell::RefCell;
use std::collections::BTreeMap;

use cellwright_engine::project::{Element, MachineId, Point};
use egui::emath::TSTransform;
use egui::{Key, Modifiers, PointerButton, Pos2, Rect, Response, RichText, Sense, Ui, Vec2};

use super::document::{Command, Gesture};
use super::elements;
use super::floor::{self, FloorView};
use super::request::Request;
use super::session::{Session, Tab};
use super::theme::Palette;
use super::widgets::named;
use camera::Camera;
pub use diagram::state_numbers;
use drawings::Drawings;
use in_place::InPlace;
pub use marks::Marks;
use paint::Brush;
pub use picture::{Picture, PictureFormat};
use scene::{Pen, Scene};
pub use still::Still;
use system::Overview;
use tool::{Input, Surroundings, Tool};

/// How near the pointer must be, on the screen, to hit a line.
const POINTER_SLACK: f32 = 6.0;
/// The most that dragging beyond the edge scrolls in a frame.
const EDGE_SCROLL: f32 = 14.0;
pub const NUDGES: [(Key, Vec2); 4] = [
    (Key::ArrowLeft, Vec2::LEFT),
    (Key::ArrowRight, Vec2::RIGHT),
    (Key::ArrowUp, Vec2::UP),
    (Key::ArrowDown, Vec2::DOWN),
];

/// What a drawing is given in each frame. Positions and lengths are on the canvas.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub response: &'a Response,
    pub pen: Pen<'a>,
    pub inputs: &'a [Input],
    pub pointer: Option<Pos2>,
    pub slack: f32,
    pub extends: bool,
    pub snaps: bool,
}

#[derive(Default)]
pub struct Canvas {
    pub floor: FloorView,
    drawings: Drawings,
    overview: Overview,
    cameras: BTreeMap<Tab, Camera>,
    tool: Tool,
    in_place: Option<InPlace>,
    /// Snapping is off.
    pub moves_freely: bool,
    /// Where the pointer is, or was when the context menu opened, in the nearest machine.
    pub spot: Option<(MachineId, Point)>,
    /// An element to bring into sight.
    pub wanted: Option<Element>,
}

impl Canvas {
    pub fn is_busy(&self) -> bool {
        self.drawings.is_busy()
    }

    pub fn zoom(&self, tab: Tab) -> f32 {
        self.cameras.get(&tab).map_or(1.0, |camera| camera.zoom())
    }

    pub fn camera(&mut self, tab: Tab) -> &mut Camera {
        self.cameras.entry(tab).or_default()
    }

    pub fn zoom_by(&mut self, tab: Tab, factor: f32) {
        self.camera(tab).zoom_by(factor, Vec2::ZERO);
    }

    pub fn fit(&mut self, tab: Tab) {
        self.cameras.remove(&tab);
        self.drawings.loosen();
    }

    /// Opens a text field over the selected element, if it has a text on this tab.
    pub fn edit_in_place(&mut self, session: &Session) -> bool {
        let is_drawn = |element: &Element| match element {
            Element::Floor(_) => session.tab == Tab::Floor,
            _ => elements::machine_of(*element).is_some_and(|id| session.tab.shows(id)),
        };
        self.wanted = session.selection.first().copied().filter(is_drawn);
        self.in_place = self.wanted.and_then(|element| InPlace::new(session.project(), element));
        self.in_place.is_some()
    }

    /// The edit that removes the overview's selected link, if there is one.
    pub fn unlinking(&self, session: &Session) -> Option<Command> {
        self.overview.unlinking(session)
    }

    /// The whole of the tab on show, with its highlights.
    pub fn picture(&self, session: &Session, palette: &Palette) -> Picture {
        if session.tab == Tab::Floor {
            return self.floor.picture(session, palette);
        }
        if session.tab == Tab::System {
            let system = &self.overview.system;
            return Picture::new(system.bounds(), palette, |pen| system.paint(pen, Some(session), None));
        }
        let (sheet, marks) = (self.drawings.sheet(session.tab), session.marks());
        Picture::new(sheet.bounds(), palette, |pen| {
            Brush { pen, session: Some(session), marks: &marks, hovered: None }.sheet(&sheet, session.project())
        })
    }

    pub fn show(&mut self, ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
        if session.tab == Tab::Floor {
            floor::bars::show(ui, session, requests);
        }
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::click_and_drag());
        let (response, viewport, palette) = (named(response, "Canvas"), painter.clip_rect(), Palette::of(ui));
        painter.rect_filled(viewport, 0, palette.canvas);
        let mut camera = self.cameras.get(&session.tab).copied().unwrap_or_default();
        self.aim(session, &mut camera, viewport);
        navigate(ui, &response, &mut camera);

        let scene = RefCell::<Scene>::default();
        let pen = Pen { scene: &scene, palette, to_screen: camera.to_screen(viewport), viewport };
        let inputs = inputs(ui, &response, pen.to_screen.inverse());
        let pointer =
            response.interact_pointer_pos().or(response.hover_pos()).map(|point| pen.to_screen.inverse() * point);
        if session.tab == Tab::System {
            self.spot = None;
            self.overview.run(ui, pen, session, &inputs, pointer, requests);
        } else {
            // What is being drawn must stay under the pointer.
            camera.follows &= inputs.iter().all(|input| match input {
                Input::Click(_) => !floor::adds_by_click(session),
                other => matches!(other, Input::RightClick(_) | Input::Escape),
            });
            let (modifiers, slack) = (ui.input(|input| input.modifiers), pen.unscaled(POINTER_SLACK));
            let (extends, snaps) = (modifiers.shift || modifiers.command, self.moves_freely == modifiers.alt);
            let frame = Frame { response: &response, pen, inputs: &inputs, pointer, slack, extends, snaps };
            if session.tab == Tab::Floor {
                self.spot = None;
                self.floor.run(frame, session, requests);
            } else {
                self.run(frame, session, requests);
            }
            self.nudge(ui, &response, session, requests);
        }
        let to_screen = pen.to_screen;
        scene.into_inner().show(ui, &painter);
        self.show_in_place(ui, session, to_screen, requests);
        response.context_menu(|ui| menu::show(ui, session, self.overview.unlinking(session), requests));
        if self.cameras.insert(session.tab, camera).is_none_or(|before| before.zoom() != camera.zoom()) {
            ui.ctx().request_repaint();
        }
    }

    /// Brings the drawing up to date and points the camera at it.
    fn aim(&mut self, session: &Session, camera: &mut Camera, viewport: Rect) {
        let (tab, wanted) = (session.tab, self.wanted.take());
        match tab {
            Tab::System => self.overview.redraw(session),
            Tab::Floor => self.floor.redraw(session, camera.follows, viewport),
            _ => self.drawings.redraw(session),
        }
        // Machines keep their places while the user works, unless one grows into another.
        if tab == Tab::All && (camera.follows || self.drawings.needs_packing(self.tool == Tool::Idle)) {
            self.drawings.pack(viewport.size());
        }
        if camera.follows {
            let bounds = match tab {
                Tab::System => self.overview.system.bounds(),
                Tab::Floor => self.floor.bounds(session),
                _ => self.drawings.sheet(tab).bounds(),
            };
            camera.fit(bounds, viewport);
        }
        let target = wanted.and_then(|element| self.bounds_of(session, element));
        target.into_iter().for_each(|bounds| camera.reveal(bounds, viewport));
    }

    fn bounds_of(&self, session: &Session, element: Element) -> Option<Rect> {
        match session.tab {
            Tab::Floor => self.floor.bounds_of(session, element),
            tab => self.drawings.sheet(tab).bounds_of(elements::machine_of(element)?, element),
        }
    }

    /// Steps the tool and paints the diagrams.
    fn run(&mut self, frame: Frame, session: &Session, requests: &mut Vec<Request>) {
        let Frame { response, pen, inputs, pointer, slack, extends, snaps } = frame;
        let sheet = self.drawings.sheet(session.tab);
        let around = Surroundings { session, sheet: &sheet, slack, extends, snaps };
        for input in inputs {
            self.tool = std::mem::take(&mut self.tool).step(*input, &around, requests);
        }
        if !response.context_menu_opened() {
            self.spot = pointer.and_then(|point| around.spot(point)).map(|(id, at)| (id, arrows::saved(at.to_vec2())));
        }
        let hovered = pointer.and_then(|point| around.element_at(point));
        Brush { pen, session: Some(session), marks: &session.marks(), hovered }.sheet(&sheet, session.project());
        if let Some(cursor) = overlay::paint(pen, &around, &self.tool, pointer) {
            response.ctx.set_cursor_icon(cursor);
        }
        if let Some(Element::Transition(id, index)) =
            hovered.filter(|_| self.tool == Tool::Idle && self.in_place.is_none())
            && let Some(transition) = session.project().machine(id).and_then(|machine| machine.transitions.get(index))
        {
            response.clone().on_hover_text_at_pointer(RichText::new(label::in_full(transition)).monospace());
        }
    }

    fn show_in_place(&mut self, ui: &mut Ui, session: &Session, to_screen: TSTransform, requests: &mut Vec<Request>) {
        self.in_place = self.in_place.take().and_then(|mut field| {
            let bounds = self.bounds_of(session, field.element)?;
            field.show(ui, session, to_screen * bounds, requests).then_some(field)
        });
    }

    /// The arrow keys move the selection, unless another widget has the keyboard.
    fn nudge(&self, ui: &Ui, response: &Response, session: &Session, requests: &mut Vec<Request>) {
        let is_free = ui
            .memory(|memory| memory.focused().is_none_or(|id| id == response.id) && memory.top_modal_layer().is_none());
        if !is_free || session.selection.is_empty() {
            return;
        }
        let pressed = |(key, way): &(Key, Vec2)| {
            *way * ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, *key)) as f32
        };
        let (steps, is_fine) = (
            NUDGES.iter().map(pressed).fold(Vec2::ZERO, |sum, step| sum + step),
            ui.input(|input| input.modifiers.shift),
        );
        let command = match session.tab {
            _ if steps == Vec2::ZERO => None,
            Tab::Floor => self.floor.nudged(session, steps, is_fine),
            _ => {
                let shift = steps * if is_fine { 1.0 } else { placing::GRID };
                Some(placing::shifted(session.project(), &placing::positions(session, &session.selection), shift))
            }
        };
        requests.extend(command.map(|command| Request::Edit(command, Some(Gesture::new("nudge")))));
    }
}

pub fn navigate(ui: &Ui, response: &Response, camera: &mut Camera) {
    if response.dragged_by(PointerButton::Middle) || response.dragged_by(PointerButton::Secondary) {
        camera.pan(response.drag_delta());
    }
    if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.dragged_by(PointerButton::Primary))
        && !response.rect.contains(pointer)
    {
        camera.pan((response.rect.clamp(pointer) - pointer).clamp(Vec2::splat(-EDGE_SCROLL), Vec2::splat(EDGE_SCROLL)));
        ui.ctx().request_repaint();
    }
    if let Some(pointer_on_screen) = response.hover_pos() {
        let (zoom, scroll) = ui.input(|input| (input.zoom_delta(), input.smooth_scroll_delta));
        if zoom != 1.0 {
            camera.zoom_by(zoom, pointer_on_screen - response.rect.center());
        } else if scroll != Vec2::ZERO {
            camera.pan(scroll);
        }
    }
}

fn inputs(ui: &Ui, response: &Response, to_canvas: TSTransform) -> Vec<Input> {
    let (pressed_at, escape) = ui.input(|input| (input.pointer.press_origin(), input.key_pressed(Key::Escape)));
    let pointer_on_canvas = response.interact_pointer_pos().map(|point| to_canvas * point);
    let at_pointer = |happened: bool, input: fn(Pos2) -> Input| pointer_on_canvas.filter(|_| happened).map(input);
    let primary = PointerButton::Primary;
    // A click elsewhere just before makes egui count a double click as a triple one.
    let twice = response.double_clicked() || response.triple_clicked();
    [
        pressed_at.filter(|_| response.drag_started_by(primary)).map(|point| Input::DragFrom(to_canvas * point)),
        at_pointer(response.dragged_by(primary) || response.drag_stopped_by(primary), Input::DragTo)
            .filter(|_| !escape),
        escape.then_some(Input::Escape),
        response.drag_stopped().then(|| pointer_on_canvas.map_or(Input::Escape, Input::Release)),
        at_pointer(response.clicked(), Input::Click),
        at_pointer(response.secondary_clicked(), Input::RightClick),
        at_pointer(twice, Input::DoubleClick),
    ]
    .into_iter()
    .flatten()
    .collect()
}
