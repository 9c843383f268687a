//! What the pointer does on the canvas, as a state machine that needs no window.

use std::collections::BTreeSet;

use cellwright_engine::project::{Element, MachineId};
use egui::{Pos2, Rect};

use super::arrows::{Grip, saved};
use super::diagram::Hit;
use super::placing::{self, Snapped};
use super::reshape::{self, Grasp};
use super::sheet::Sheet;
use crate::studio::document::Gesture;
use crate::studio::elements;
use crate::studio::request::Request;
use crate::studio::session::{Addition, Session, Tab};
use crate::studio::shell::Action;

/// A new arrow that is let go at least this far from its state makes a new state.
const SHORTEST_NEW_ARROW: f32 = 70.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Tool {
    #[default]
    Idle,
    Moving {
        grip: Pos2,
        /// The state or note under the pointer, which is what snaps.
        leader: (Element, Pos2),
        origins: Vec<(Element, Pos2)>,
        /// The centres of the states that the leader lines up with.
        guides: Vec<Pos2>,
    },
    Connecting {
        machine: MachineId,
        from: usize,
    },
    /// Drags a bend, a fork or a label.
    Shaping(Grasp),
    /// Drags an end of an arrow.
    Reconnecting(Grasp),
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
    RightClick(Pos2),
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
    pub snaps: bool,
}

impl Tool {
    pub fn step(self, input: Input, around: &Surroundings, requests: &mut Vec<Request>) -> Self {
        let dragged = |command| Request::Edit(command, Some(Gesture::new("drag on the canvas")));
        match (self, input) {
            (Self::Idle, Input::DragFrom(point)) => return around.begin_drag(point, requests),
            (Self::Idle, Input::Click(point)) => requests.push(Request::Select(around.selection_after_click(point))),
            (Self::Idle, Input::RightClick(point)) => requests.push(Request::Select(around.selection_with(point))),
            (Self::Idle, Input::DoubleClick(point)) => requests.extend(around.double_click(point)),
            (Self::Moving { grip, leader, origins, .. }, Input::DragTo(point)) => {
                let Snapped { at, guides } = around.snap(leader.0, leader.1 + (point - grip));
                requests.push(dragged(placing::shifted(around.session.project(), &origins, at - leader.1)));
                return Self::Moving { grip, leader, origins, guides };
            }
            (Self::Shaping(grasp), Input::DragTo(point)) => {
                requests.push(dragged(grasp.dragged_to(point - around.sheet.offset_of(grasp.machine))));
                return Self::Shaping(grasp);
            }
            (Self::Moving { .. } | Self::Shaping(_), Input::Escape) => requests.push(Request::AbandonGesture),
            (Self::Banding { corner, kept }, Input::DragTo(point)) => {
                requests.push(Request::Select(&kept | &around.sheet.within(Rect::from_two_pos(corner, point))));
                return Self::Banding { corner, kept };
            }
            (Self::Connecting { machine, from }, Input::Release(point)) => {
                requests.extend(around.connect(machine, from, point))
            }
            (Self::Reconnecting(grasp), Input::Release(point)) => {
                let state = around
                    .state_at(grasp.machine, point)
                    .and_then(|state| around.session.project().machine(grasp.machine)?.states.get(state));
                requests.extend(state.map(|state| Request::Edit(grasp.reconnected(&state.name), None)));
            }
            (_, Input::Release(_) | Input::Escape) => {}
            (tool, _) => return tool,
        }
        Self::Idle
    }
}

impl<'a> Surroundings<'a> {
    pub fn hit(&self, point: Pos2) -> Option<(MachineId, Hit<'a>)> {
        self.sheet.hit(point, self.slack, self.handled())
    }

    /// The element whose handles are on show.
    pub fn handled(&self) -> Option<Element> {
        let selection = &self.session.selection;
        selection.first().copied().filter(|_| selection.len() == 1 && self.session.is_editable())
    }

    pub fn element_at(&self, point: Pos2) -> Option<Element> {
        self.hit(point).map(|(machine, hit)| match hit {
            Hit::Rim(state) => Element::State(machine, state),
            Hit::Arrow(arrow, _) => Element::Transition(machine, arrow.transition),
            Hit::Element(element) => element,
        })
    }

    pub fn state_at(&self, machine: MachineId, point: Pos2) -> Option<usize> {
        match self.sheet.hit(point, self.slack, None)? {
            (id, Hit::Rim(state) | Hit::Element(Element::State(_, state))) if id == machine => Some(state),
            _ => None,
        }
    }

    /// Where a new arrow that is let go at this point would make a state, in the machine's coordinates.
    pub fn new_state_at(&self, machine: MachineId, from: usize, point: Pos2) -> Option<Pos2> {
        let source = self.sheet.bounds_of(machine, Element::State(machine, from))?;
        let is_elsewhere = |(id, _): (MachineId, Pos2)| id != machine && self.sheet.is_in_frame(id, point);
        let is_free =
            self.state_at(machine, point).is_none() && !self.sheet.nearest_machine(point).is_some_and(is_elsewhere);
        let at = || self.snap(Element::State(machine, usize::MAX), point - self.sheet.offset_of(machine)).at;
        (is_free && source.distance_to_pos(point) > SHORTEST_NEW_ARROW).then(at)
    }

    /// The machine that is nearest to a point, and the place there for a new state.
    pub fn spot(&self, point: Pos2) -> Option<(MachineId, Pos2)> {
        let (machine, at) = self.sheet.nearest_machine(point)?;
        Some((machine, self.snap(Element::State(machine, usize::MAX), at).at))
    }

    /// The point is in the coordinates of the element's machine.
    fn snap(&self, element: Element, at: Pos2) -> Snapped {
        match element {
            _ if !self.snaps => Snapped { at: at.round(), guides: Vec::new() },
            Element::State(id, moved) if let Some((diagram, _)) = self.sheet.diagram(id) => {
                let is_fixed = |index: usize| {
                    moved == usize::MAX
                        || !(index == moved || self.session.selection.contains(&Element::State(id, index)))
                };
                let others = diagram.states.iter().enumerate().filter(|(index, _)| is_fixed(*index));
                placing::snap(at, others.map(|(_, node)| node.centre), self.slack)
            }
            _ => placing::snap(at, std::iter::empty(), self.slack),
        }
    }

    fn kept_selection(&self) -> BTreeSet<Element> {
        if self.extends { self.session.selection.clone() } else { BTreeSet::new() }
    }

    fn selection_after_click(&self, point: Pos2) -> BTreeSet<Element> {
        &self.kept_selection() ^ &self.element_at(point).into_iter().collect()
    }

    /// The selection as it is if it has what is at the point, and otherwise that.
    fn selection_with(&self, point: Pos2) -> BTreeSet<Element> {
        match self.element_at(point) {
            Some(element) if self.session.selection.contains(&element) => self.session.selection.clone(),
            element => self.kept_selection().into_iter().chain(element).collect(),
        }
    }

    fn double_click(&self, point: Pos2) -> Option<Request> {
        Some(match self.hit(point) {
            Some((id, Hit::Arrow(arrow, Grip::Bend(bend)))) => {
                Request::Edit(reshape::without_bend(self.session.project(), id, arrow, bend)?, None)
            }
            Some((_, Hit::Element(Element::Machine(id)))) if self.session.tab == Tab::All => {
                Request::ShowTab(Tab::Machine(id))
            }
            Some((_, Hit::Element(state)))
                if let Some(network) = elements::network_of(self.session.project(), state) =>
            {
                Request::ShowTab(Tab::Machine(network))
            }
            Some(_) => Request::Do(Action::Rename),
            None => {
                let (machine, at) = self.spot(point)?;
                Request::Add(Addition::State(machine, Some(saved(at.to_vec2()))))
            }
        })
    }

    fn connect(&self, machine: MachineId, from: usize, point: Pos2) -> Option<Request> {
        let to_state = self.state_at(machine, point).map(|to| Addition::Transition { machine, from, to });
        let to_new = || {
            Some(Addition::Successor { machine, from, at: saved(self.new_state_at(machine, from, point)?.to_vec2()) })
        };
        to_state.or_else(to_new).map(Request::Add)
    }

    fn begin_drag(&self, point: Pos2, requests: &mut Vec<Request>) -> Tool {
        let tool = self.hit(point).filter(|_| self.session.is_editable()).and_then(|(machine, hit)| match hit {
            Hit::Rim(from) => Some(Tool::Connecting { machine, from }),
            Hit::Arrow(arrow, grip) => {
                let (diagram, offset) = self.sheet.diagram(machine)?;
                let grasp = Grasp::new(self.session.project(), diagram, arrow, grip, point - offset)?;
                requests.push(Request::Select([Element::Transition(machine, arrow.transition)].into()));
                Some(if matches!(grip, Grip::Tail | Grip::Head) {
                    Tool::Reconnecting(grasp)
                } else {
                    Tool::Shaping(grasp)
                })
            }
            Hit::Element(grabbed) => {
                let leader = *placing::positions(self.session, &[grabbed].into()).first()?;
                let selection = self.selection_with(point);
                let origins = placing::positions(self.session, &selection);
                requests.push(Request::Select(selection));
                Some(Tool::Moving { grip: point, leader, origins, guides: Vec::new() })
            }
        });
        tool.unwrap_or_else(|| Tool::Banding { corner: point, kept: self.kept_selection() })
    }
}
