//! What the canvas shows of the tool in use: handles, guides, and what letting go would do.

use cellwright_engine::project::{Element, MachineId};
use egui::{CursorIcon, FontId, Pos2, Rect, Stroke, vec2};

use super::arrows::Grip;
use super::diagram::{Hit, state_size};
use super::route;
use super::scene::{Pattern, Pen};
use super::tool::{Surroundings, Tool};
use crate::studio::elements;

/// Returns the cursor that goes with it.
pub fn paint(pen: Pen, around: &Surroundings, tool: &Tool, pointer: Option<Pos2>) -> Option<CursorIcon> {
    let accent = pen.palette.accent;
    if let Some(Element::Transition(id, index)) = around.handled()
        && let Some((diagram, offset)) = around.sheet.diagram(id)
    {
        for arrow in diagram.arrows.iter().filter(|arrow| arrow.transition == index) {
            for (grip, at) in arrow.handles() {
                handle(pen, at + offset, matches!(grip, Grip::Tail | Grip::Head));
                pen.announce((grip, arrow.branch), Rect::from_pos(at + offset).expand(4.0), || handle_name(grip));
            }
        }
    }
    for (diagram, offset) in &around.sheet.placed {
        if diagram.states.is_empty() && around.session.is_editable() {
            let at = diagram.title().center_bottom() + vec2(0.0, 60.0) + *offset;
            pen.centred_text(at, "Double-click to add a state", FontId::proportional(13.0), pen.palette.weak);
        }
    }
    let pointer = pointer?;
    match tool {
        Tool::Banding { corner, .. } => {
            band(pen, Rect::from_two_pos(*corner, pointer));
            None
        }
        Tool::Connecting { machine, from } => {
            let mut end = pointer;
            let start = rim_point(around, *machine, *from, pointer)?;
            if let Some(at) = around.new_state_at(*machine, *from, pointer) {
                let ghost = Rect::from_center_size(at + around.sheet.offset_of(*machine), state_size(""));
                pen.rect(ghost, ghost.height() / 2.0, accent.gamma_multiply(0.08), Stroke::new(1.0, accent));
                end = route::rim(ghost, (start - ghost.center()).normalized());
            }
            pen.arrow(&[start, end], Stroke::new(2.0, accent), Pattern::Solid);
            Some(CursorIcon::Crosshair)
        }
        Tool::Reconnecting(grasp) => {
            let fixed = grasp.fixed_end + around.sheet.offset_of(grasp.machine);
            let path = if grasp.grip == Grip::Tail { [pointer, fixed] } else { [fixed, pointer] };
            pen.arrow(&path, Stroke::new(2.0, accent), Pattern::Solid);
            Some(CursorIcon::Crosshair)
        }
        Tool::Moving { leader, guides, .. } => {
            let id = elements::machine_of(leader.0)?;
            let centre = around.sheet.bounds_of(id, leader.0)?.center();
            for guide in guides {
                pen.line(&[centre, *guide + around.sheet.offset_of(id)], Stroke::new(1.0, accent), Pattern::Dotted);
            }
            Some(CursorIcon::Grabbing)
        }
        Tool::Shaping(_) => Some(CursorIcon::Grabbing),
        Tool::Idle => match around.hit(pointer).filter(|_| around.session.is_editable())? {
            (machine, Hit::Rim(state)) => {
                handle(pen, rim_point(around, machine, state, pointer)?, true);
                Some(CursorIcon::Crosshair)
            }
            (_, Hit::Arrow(..) | Hit::Element(Element::State(..) | Element::Note(..))) => Some(CursorIcon::Grab),
            _ => None,
        },
    }
}

pub fn band(pen: Pen, rect: Rect) {
    pen.rect(rect, 0.0, pen.palette.accent.gamma_multiply(0.1), Stroke::new(1.0, pen.palette.accent));
}

/// Round handles connect and square ones shape. Both keep their size at any zoom.
pub fn handle(pen: Pen, at: Pos2, connects: bool) {
    let radius = pen.unscaled(if connects { 4.5 } else { 3.5 });
    let corner = if connects { radius } else { 0.0 };
    pen.rect(Rect::from_pos(at).expand(radius), corner, pen.palette.canvas, Stroke::new(1.8, pen.palette.accent));
}

fn handle_name(grip: Grip) -> String {
    match grip {
        Grip::Bend(index) => format!("Bend {} of the arrow", index + 1),
        other => format!("{other:?} of the arrow"),
    }
}

fn rim_point(around: &Surroundings, machine: MachineId, state: usize, towards: Pos2) -> Option<Pos2> {
    let rect = around.sheet.bounds_of(machine, Element::State(machine, state))?;
    Some(route::rim(rect, (towards - rect.center()).normalized()))
}
