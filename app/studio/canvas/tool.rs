//! What the pointer does on the canvas, as a state machine that needs no window.

use std::collections::BTreeSet;

use cellwright_engine::project::{Element, MachineId, Point};
use egui::{Pos2, Rect};

use super::diagram::Hit;
use super::sheet::Sheet;
use crate::studio::document::Command;
use crate::studio::request::Request;
use crate::studio::session::{Addition, Session, Tab};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Tool {
    #[default]
    Idle,
    Moving {
        grip: Pos2,
        origins: Vec<(MachineId, usize, Point)>,
    },
    Connecting {
        machine: MachineId,
        from: usize,
    },
    Banding {
        corner: Pos2,
        kept: BTreeSet<Element>,
    },
}

/// Positions are on the canvas.
#[derive(Clone, Copy, Debug)]
pub enum Input {
    Click(Pos2),
    DoubleClick(Pos2),
    DragFrom(Pos2),
    DragTo(Pos2),
    Release(Pos2),
    Escape,
}

pub struct Surroundings<'a> {
    pub session: &'a Session,
    pub sheet: &'a Sheet<'a>,
    /// The pointer's precision on the canvas.
    pub slack: f32,
    /// Shift or Ctrl is held, so the selection grows.
    pub extends: bool,
}

impl Tool {
    pub fn step(self, input: Input, around: &Surroundings, requests: &mut Vec<Request>) -> Self {
        match (self, input) {
            (Self::Idle, Input::DragFrom(point)) => return around.begin_drag(point, requests),
            (Self::Idle, Input::Click(point)) => requests.push(Request::Select(around.selection_after_click(point))),
            (Self::Idle, Input::DoubleClick(point)) => requests.extend(around.double_click(point)),
            (Self::Moving { grip, origins }, Input::DragTo(point)) => {
                let shift = (point - grip).round();
                let moves =
                    origins.iter().map(|&(id, index, Point(x, y))| (id, index, Point(x + shift.x, y + shift.y)));
                requests.push(Request::Edit(Command::MoveStates(moves.collect()), Some(egui::Id::new("move states"))));
                return Self::Moving { grip, origins };
            }
            (Self::Moving { .. }, Input::Escape) => requests.push(Request::AbandonGesture),
            (Self::Banding { corner, kept }, Input::DragTo(point)) => {
                requests.push(Request::Select(&kept | &around.sheet.within(Rect::from_two_pos(corner, point))));
                return Self::Banding { corner, kept };
            }
            (Self::Connecting { machine, from }, Input::Release(point)) => {
                if let Some(Element::State(id, to)) = around.element_at(point)
                    && id == machine
                {
                    requests.push(Request::Add(Addition::Transition { machine, from, to }));
                }
            }
            (_, Input::Release(_) | Input::Escape) => {}
            (tool, _) => return tool,
        }
        Self::Idle
    }
}

impl Surroundings<'_> {
    pub fn element_at(&self, point: Pos2) -> Option<Element> {
        self.sheet.hit(point, self.slack).map(|(machine, hit)| match hit {
            Hit::Rim(state) => Element::State(machine, state),
            Hit::Element(element) => element,
        })
    }

    /// The state from which a drag at this point would draw a transition.
    pub fn rim_at(&self, point: Pos2) -> Option<(MachineId, usize)> {
        match self.sheet.hit(point, self.slack)? {
            (machine, Hit::Rim(state)) if self.session.is_editable() => Some((machine, state)),
            _ => None,
        }
    }

    fn kept_selection(&self) -> BTreeSet<Element> {
        if self.extends { self.session.selection.clone() } else { BTreeSet::new() }
    }

    fn selection_after_click(&self, point: Pos2) -> BTreeSet<Element> {
        &self.kept_selection() ^ &self.element_at(point).into_iter().collect()
    }

    fn double_click(&self, point: Pos2) -> Option<Request> {
        match self.element_at(point) {
            Some(Element::Machine(id)) if self.session.tab == Tab::All => {
                return Some(Request::ShowTab(Tab::Machine(id)));
            }
            Some(_) => return Some(Request::FocusInspector),
            None => {}
        }
        let (machine, at) = self.sheet.nearest_machine(point)?;
        Some(Request::Add(Addition::State(machine, Some(Point(at.x.round(), at.y.round())))))
    }

    fn begin_drag(&self, point: Pos2, requests: &mut Vec<Request>) -> Tool {
        if let Some((machine, from)) = self.rim_at(point) {
            return Tool::Connecting { machine, from };
        }
        let Some(grabbed @ Element::State(..)) = self.element_at(point).filter(|_| self.session.is_editable()) else {
            return Tool::Banding { corner: point, kept: self.kept_selection() };
        };
        let is_selected = self.session.selection.contains(&grabbed);
        let mut selection = if is_selected { self.session.selection.clone() } else { self.kept_selection() };
        selection.insert(grabbed);
        let origins = selection.iter().filter_map(|element| match *element {
            Element::State(id, index) => Some((id, index, self.session.document.position(id, index))),
            _ => None,
        });
        let tool = Tool::Moving { grip: point, origins: origins.collect() };
        requests.push(Request::Select(selection));
        tool
    }
}
