//! The canvas in the middle of the window: machines drawn on egui's painter.

mod camera;
mod diagram;
pub mod label;
pub mod layout;
mod marks;
mod paint;
mod route;
mod sheet;
#[cfg(test)]
mod tests;
mod tool;

use std::collections::BTreeMap;

use cellwright_engine::project::{Element, MachineId};
use egui::emath::TSTransform;
use egui::{
    CursorIcon, Key, Painter, PointerButton, Pos2, Rect, Response, RichText, Sense, Stroke, StrokeKind, Ui, Vec2,
};

use super::elements;
use super::request::Request;
use super::session::{Session, Tab};
use super::theme::Palette;
use super::widgets::named;
use camera::Camera;
use diagram::Diagram;
pub use diagram::state_numbers;
pub use marks::Marks;
use paint::Brush;
use sheet::Sheet;
use tool::{Input, Surroundings, Tool};

/// How near the pointer must be, on the screen, to hit a line.
const POINTER_SLACK: f32 = 6.0;

#[derive(Default)]
pub struct Canvas {
    diagrams: Vec<Diagram>,
    /// The [`Session::drawing_version`] of the diagrams.
    version: Option<(u64, u64)>,
    /// Where each diagram lies in the tab that shows them all.
    offsets: Vec<Vec2>,
    cameras: BTreeMap<Tab, Camera>,
    tool: Tool,
    /// An element to bring into sight.
    pub wanted: Option<Element>,
}

impl Canvas {
    pub fn zoom(&self, tab: Tab) -> f32 {
        self.cameras.get(&tab).map_or(1.0, |camera| camera.zoom())
    }

    pub fn zoom_by(&mut self, tab: Tab, factor: f32) {
        self.cameras.entry(tab).or_default().zoom_by(factor, Vec2::ZERO);
    }

    pub fn fit(&mut self, tab: Tab) {
        self.cameras.remove(&tab);
    }

    pub fn show(&mut self, ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::click_and_drag());
        let (response, viewport) = (named(response, "Canvas"), painter.clip_rect());
        painter.rect_filled(viewport, 0, Palette::of(ui).canvas);
        let mut camera = self.cameras.get(&session.tab).copied().unwrap_or_default();
        self.redraw(session);
        self.arrange(session.tab, camera.follows, viewport);

        let sheet = sheet_of(&self.diagrams, &self.offsets, session.tab);
        if camera.follows {
            camera.fit(sheet.bounds(), viewport);
        } else if let Some(element) = self.wanted
            && let Some(bounds) = elements::machine_of(element).and_then(|id| sheet.bounds_of(id, element))
            && !viewport.contains_rect(camera.to_screen(viewport) * bounds)
        {
            camera.look_at(bounds.center());
        }
        self.wanted = None;
        navigate(ui, &response, &mut camera);

        let to_screen = camera.to_screen(viewport);
        let extends = ui.input(|input| input.modifiers.shift || input.modifiers.command);
        let around = Surroundings { session, sheet: &sheet, slack: POINTER_SLACK / camera.zoom(), extends };
        for input in inputs(ui, &response, to_screen.inverse()) {
            self.tool = std::mem::take(&mut self.tool).step(input, &around, requests);
            // What is being drawn must stay under the pointer.
            camera.follows &= matches!(input, Input::Click(_) | Input::Escape);
        }
        paint(ui, &painter, &response, &around, &self.tool, to_screen);
        if self.cameras.insert(session.tab, camera).is_none_or(|before| before.zoom() != camera.zoom()) {
            ui.ctx().request_repaint();
        }
    }

    fn redraw(&mut self, session: &Session) {
        if self.version.replace(session.drawing_version()) != self.version {
            let draw = |(id, machine)| {
                let settings = session.arrow_settings(id);
                let setting = |transition| settings.get(&transition).cloned().unwrap_or_default();
                Diagram::new(id, machine, |state| session.document.position(id, state), setting)
            };
            self.diagrams = session.project().machines().map(draw).collect();
        }
    }

    /// Machines keep their places while the user works, unless one grows into another.
    fn arrange(&mut self, tab: Tab, follows: bool, viewport: Rect) {
        let collides = || self.tool == Tool::Idle && sheet_of(&self.diagrams, &self.offsets, tab).has_overlap();
        if tab == Tab::All && (follows || self.offsets.len() != self.diagrams.len() || collides()) {
            let shown = || self.diagrams.iter().filter(|diagram| is_worth_showing(diagram));
            let mut packed =
                sheet::pack(&shown().map(|diagram| diagram.frame).collect::<Vec<_>>(), viewport.size()).into_iter();
            let offset = |diagram| is_worth_showing(diagram).then(|| packed.next()).flatten().unwrap_or_default();
            self.offsets = self.diagrams.iter().map(offset).collect();
        }
    }
}

/// Many models leave the environment empty.
fn is_worth_showing(diagram: &Diagram) -> bool {
    diagram.id != MachineId::Environment || !diagram.states.is_empty() || !diagram.notes.is_empty()
}

fn sheet_of<'a>(diagrams: &'a [Diagram], offsets: &[Vec2], tab: Tab) -> Sheet<'a> {
    let placed = match tab {
        Tab::All => {
            diagrams.iter().zip(offsets.iter().copied()).filter(|(diagram, _)| is_worth_showing(diagram)).collect()
        }
        Tab::Machine(id) => {
            diagrams.iter().filter(|diagram| diagram.id == id).map(|diagram| (diagram, Vec2::ZERO)).collect()
        }
    };
    Sheet { placed }
}

fn navigate(ui: &Ui, response: &Response, camera: &mut Camera) {
    if response.dragged_by(PointerButton::Middle) || response.dragged_by(PointerButton::Secondary) {
        camera.pan(response.drag_delta());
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
        at_pointer(twice, Input::DoubleClick),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn paint(ui: &Ui, painter: &Painter, response: &Response, around: &Surroundings, tool: &Tool, to_screen: TSTransform) {
    let (session, palette) = (around.session, Palette::of(ui));
    let pointer_on_screen = response.interact_pointer_pos().or(response.hover_pos());
    let pointer_on_canvas = pointer_on_screen.map(|point| to_screen.inverse() * point);
    let hovered = pointer_on_canvas.and_then(|point| around.element_at(point));
    let marks = session.marks();
    let brush = Brush { ui, painter, palette, session, marks: &marks, hovered, to_screen };
    for (diagram, offset) in &around.sheet.placed {
        if let Some(machine) = session.project().machine(diagram.id) {
            Brush { to_screen: to_screen * TSTransform::from_translation(*offset), ..brush }.diagram(diagram, machine);
        }
    }
    let Some(pointer) = pointer_on_canvas else { return };
    let rim_point = |machine, state| {
        let rect = around.sheet.bounds_of(machine, Element::State(machine, state))?;
        Some(route::rim(rect, (pointer - rect.center()).normalized()))
    };
    match tool {
        Tool::Banding { corner, .. } => {
            let band = to_screen * Rect::from_two_pos(*corner, pointer);
            painter.rect(
                band,
                0,
                palette.accent.gamma_multiply(0.1),
                Stroke::new(1.0, palette.accent),
                StrokeKind::Inside,
            );
        }
        Tool::Connecting { machine, from } => {
            let start = rim_point(*machine, *from).unwrap_or(pointer);
            brush.line(&[start, pointer], Stroke::new(2.0, palette.accent), false, true);
        }
        Tool::Moving { .. } => ui.ctx().set_cursor_icon(CursorIcon::Grabbing),
        Tool::Idle => {
            if let Some(handle) = around.rim_at(pointer).and_then(|(machine, state)| rim_point(machine, state)) {
                ui.ctx().set_cursor_icon(CursorIcon::Crosshair);
                painter.circle(to_screen * handle, 5.0, palette.canvas, Stroke::new(2.0, palette.accent));
            } else if let Some(Element::Transition(id, index)) = hovered
                && let Some(transition) =
                    session.project().machine(id).and_then(|machine| machine.transitions.get(index))
            {
                response.clone().on_hover_text_at_pointer(RichText::new(label::in_full(transition)).monospace());
            }
        }
    }
}
