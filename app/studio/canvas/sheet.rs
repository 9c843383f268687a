//! The diagrams of one tab, side by side on one canvas.

use std::collections::BTreeSet;

use cellwright_engine::project::{Element, MachineId};
use egui::{Pos2, Rect, Vec2, vec2};

use super::diagram::{Diagram, Hit};

const GAP: f32 = 18.0;
const MOST_COLUMNS: usize = 24;

pub struct Sheet<'a> {
    /// Each diagram with what is added to its coordinates to get the canvas's.
    pub placed: Vec<(&'a Diagram, Vec2)>,
}

impl<'a> Sheet<'a> {
    pub fn bounds(&self) -> Rect {
        self.frames().fold(Rect::NOTHING, Rect::union)
    }

    pub fn has_overlap(&self) -> bool {
        self.frames().enumerate().any(|(index, frame)| self.frames().take(index).any(|other| other.intersects(frame)))
    }

    pub fn hit(&self, on_canvas: Pos2, slack: f32, selected: Option<Element>) -> Option<(MachineId, Hit<'a>)> {
        let mut near = self.placed.iter().filter(|(diagram, offset)| diagram.frame.contains(on_canvas - *offset));
        near.find_map(|(diagram, offset)| Some((diagram.id, diagram.hit(on_canvas - *offset, slack, selected)?)))
    }

    /// The machine whose frame is nearest, and the point in its coordinates.
    pub fn nearest_machine(&self, on_canvas: Pos2) -> Option<(MachineId, Pos2)> {
        let distances = self.placed.iter().map(|(diagram, offset)| {
            (diagram.frame.distance_to_pos(on_canvas - *offset), diagram.id, on_canvas - *offset)
        });
        distances.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, id, point)| (id, point))
    }

    pub fn diagram(&self, machine: MachineId) -> Option<(&'a Diagram, Vec2)> {
        self.placed.iter().find(|(diagram, _)| diagram.id == machine).copied()
    }

    pub fn offset_of(&self, machine: MachineId) -> Vec2 {
        self.diagram(machine).map_or(Vec2::ZERO, |(_, offset)| offset)
    }

    pub fn is_in_frame(&self, machine: MachineId, on_canvas: Pos2) -> bool {
        self.diagram(machine).is_some_and(|(diagram, offset)| diagram.frame.contains(on_canvas - offset))
    }

    pub fn bounds_of(&self, machine: MachineId, element: Element) -> Option<Rect> {
        let (diagram, offset) = self.diagram(machine)?;
        Some(diagram.bounds_of(element).translate(offset))
    }

    /// The states and notes that a rubber band touches and the arrows that it surrounds.
    pub fn within(&self, band: Rect) -> BTreeSet<Element> {
        let mut elements = BTreeSet::new();
        for (diagram, offset) in &self.placed {
            let band = band.translate(-*offset);
            let states = diagram.states.iter().enumerate().filter(|(_, node)| band.intersects(node.rect));
            elements.extend(states.map(|(index, _)| Element::State(diagram.id, index)));
            let notes = diagram.notes.iter().enumerate().filter(|(_, note)| band.intersects(note.rect));
            elements.extend(notes.map(|(index, _)| Element::Note(diagram.id, index)));
            let arrows = diagram.arrows.iter().filter(|arrow| arrow.path.iter().all(|point| band.contains(*point)));
            elements.extend(arrows.map(|arrow| Element::Transition(diagram.id, arrow.transition)));
        }
        elements
    }

    fn frames(&self) -> impl Iterator<Item = Rect> {
        self.placed.iter().map(|(diagram, offset)| diagram.frame.translate(*offset))
    }
}

/// How many frames to put in a row, so that they show largest in the viewport.
pub fn best_columns(frames: &[Rect], viewport: Vec2) -> usize {
    let crowding = |columns: &usize| (in_rows(frames, *columns).1 / viewport).max_elem();
    (1..=frames.len().min(MOST_COLUMNS)).rev().min_by(|a, b| crowding(a).total_cmp(&crowding(b))).unwrap_or(1)
}

/// The offsets that put the frames in rows, and the size of the whole.
pub fn in_rows(frames: &[Rect], columns: usize) -> (Vec<Vec2>, Vec2) {
    let (mut offsets, mut size) = (Vec::new(), Vec2::ZERO);
    for row in frames.chunks(columns) {
        let mut corner = vec2(0.0, size.y);
        for frame in row {
            offsets.push(corner - frame.min.to_vec2());
            corner.x += frame.width() + GAP;
            size = size.max(corner + vec2(0.0, frame.height() + GAP));
        }
    }
    (offsets, size)
}
