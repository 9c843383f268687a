//! Edits to how the selection is drawn: moving, snapping, lining up, straightening and colouring.

use std::collections::BTreeSet;

use cellwright_engine::project::{Colour, Element, Note, Project, State, Transition};
use egui::{Pos2, Vec2};

use super::arrows::{offset, saved};
use crate::studio::document::{Command, Part, unrouted};
use crate::studio::session::Session;

pub const GRID: f32 = 10.0;
/// States further away than this are no guide, or a large drawing would have one everywhere.
const GUIDE_REACH: f32 = 900.0;

/// States are lined up by their centres.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alignment {
    Left,
    Column,
    Right,
    Top,
    Row,
    Bottom,
    SpreadAcross,
    SpreadDown,
}

pub struct Snapped {
    pub at: Pos2,
    /// The points that it lines up with.
    pub guides: Vec<Pos2>,
}

pub fn snap(at: Pos2, others: impl Iterator<Item = Pos2>, slack: f32) -> Snapped {
    snap_to(GRID, at, others, slack)
}

/// Along each axis, lines a point up with the nearest other that is within `slack`, or else with the grid.
pub fn snap_to(grid: f32, at: Pos2, others: impl Iterator<Item = Pos2>, slack: f32) -> Snapped {
    let near: Vec<Pos2> = others.filter(|other| other.distance_sq(at) < GUIDE_REACH * GUIDE_REACH).collect();
    let mut snapped = Snapped { at: (at / grid).round() * grid, guides: Vec::new() };
    for axis in 0..2 {
        let in_line = near.iter().filter(|other| (other[axis] - at[axis]).abs() < slack);
        if let Some(guide) = in_line.min_by(|a, b| a.distance_sq(at).total_cmp(&b.distance_sq(at))) {
            snapped.at[axis] = guide[axis];
            snapped.guides.push(*guide);
        }
    }
    snapped
}

/// The states and notes among some elements, with their places.
pub fn positions(session: &Session, elements: &BTreeSet<Element>) -> Vec<(Element, Pos2)> {
    let position = |element: Element| match element {
        Element::State(id, index) => Some(session.document.position(id, index)),
        Element::Note(id, index) => Some(session.project().machine(id)?.notes.get(index)?.at),
        _ => None,
    };
    elements.iter().filter_map(|element| Some((*element, offset(position(*element)?).to_pos2()))).collect()
}

pub fn shifted(project: &Project, origins: &[(Element, Pos2)], shift: Vec2) -> Command {
    let moved = origins.iter().filter_map(|(element, origin)| {
        let at = saved(origin.to_vec2() + shift);
        Some((
            *element,
            match Part::at(project, *element)? {
                Part::State(state) => Part::State(State { at: Some(at), ..state }),
                Part::Note(note) => Part::Note(Note { at, ..note }),
                other => other,
            },
        ))
    });
    Command::Restyle(moved.collect())
}

/// Each machine has coordinates of its own, so its states are lined up among themselves.
pub fn aligned(session: &Session, alignment: Alignment) -> Command {
    let states = positions(session, &session.selection).into_iter().filter_map(|(element, at)| match element {
        Element::State(id, index) => Some((id, index, at)),
        _ => None,
    });
    let mut states: Vec<_> = states.collect();
    for group in states.chunk_by_mut(|a, b| a.0 == b.0) {
        line_up(group.iter_mut().map(|(.., at)| at).collect(), alignment);
    }
    Command::MoveStates(states.into_iter().map(|(id, index, at)| (id, index, saved(at.to_vec2()))).collect())
}

pub fn line_up(mut points: Vec<&mut Pos2>, alignment: Alignment) {
    use Alignment::{Bottom, Column, Left, Right, Row, SpreadAcross, SpreadDown, Top};
    let axis = usize::from(matches!(alignment, Top | Row | Bottom | SpreadDown));
    points.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
    let [first, .., last] = &points[..] else { return };
    let (span, gaps) = (first[axis]..=last[axis], points.len() - 1);
    for (rank, at) in points.into_iter().enumerate() {
        let fraction = match alignment {
            Left | Top => 0.0,
            Column | Row => 0.5,
            Right | Bottom => 1.0,
            SpreadAcross | SpreadDown => rank as f32 / gaps as f32,
        };
        at[axis] = egui::lerp(span.clone(), fraction);
    }
}

pub fn coloured(session: &Session, colour: Option<Colour>) -> Command {
    restyled(session, |part| match part {
        Part::State(state) => Some(Part::State(State { colour, ..state })),
        Part::Transition(transition) => Some(Part::Transition(Transition { colour, ..transition })),
        Part::Note(note) => Some(Part::Note(Note { colour, ..note })),
        _ => None,
    })
}

pub fn straightened(session: &Session) -> Command {
    restyled(session, |part| match part {
        Part::Transition(transition) => Some(Part::Transition(unrouted(transition))),
        _ => None,
    })
}

/// Makes all the selected states initial, say, or none of them if all are.
pub fn toggled(session: &Session, flag: fn(&mut State) -> &mut bool) -> Command {
    let parts = session.selection.iter().filter_map(|element| Part::at(session.project(), *element));
    let is_set = parts
        .filter_map(|part| if let Part::State(mut state) = part { Some(*flag(&mut state)) } else { None })
        .all(|set| set);
    restyled(session, |part| {
        let Part::State(mut state) = part else { return None };
        *flag(&mut state) = !is_set;
        Some(Part::State(state))
    })
}

fn restyled(session: &Session, change: impl Fn(Part) -> Option<Part>) -> Command {
    let changed = |element: &Element| Some((*element, change(Part::at(session.project(), *element)?)?));
    Command::Restyle(session.selection.iter().filter_map(changed).collect())
}
