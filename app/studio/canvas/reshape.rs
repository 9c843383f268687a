//! The edits that dragging a part of an arrow makes.

use cellwright_engine::project::{Element, MachineId, Project, Route, Transition};
use egui::{Pos2, Vec2};

use super::arrows::{Arrow, Grip, saved};
use super::diagram::Diagram;
use crate::studio::document::{Command, Part};

/// An arrow as it was when a drag took hold of it. Points are in its machine's coordinates.
#[derive(Clone, Debug, PartialEq)]
pub struct Grasp {
    pub machine: MachineId,
    pub grip: Grip,
    /// The end that stays while the other is dragged.
    pub fixed_end: Pos2,
    index: usize,
    branch: Option<usize>,
    transition: Transition,
    /// Added to the pointer's position, it gives the point to save.
    to_saved: Vec2,
}

impl Grasp {
    /// Taking hold of a line puts a new bend there. A loop has only one.
    pub fn new(project: &Project, diagram: &Diagram, arrow: &Arrow, mut grip: Grip, at: Pos2) -> Option<Self> {
        let mut transition = project.machine(diagram.id)?.transitions.get(arrow.transition)?.clone();
        if grip == Grip::Line {
            let is_loop = arrow.ends.0 == arrow.ends.1;
            let place = if is_loop {
                0
            } else {
                arrow.bends().filter(|bend| progress(arrow, *bend) < progress(arrow, at)).count()
            };
            let bends = &mut route(&mut transition, arrow.branch).bends;
            bends.retain(|_| !is_loop);
            bends.insert(place, Default::default());
            grip = Grip::Bend(place);
        }
        let to_saved = match grip {
            Grip::Label => (arrow.label.center() - at) - arrow.middle().to_vec2(),
            Grip::Fork => -diagram.states[arrow.ends.0.state()?].centre.to_vec2(),
            _ => -arrow.anchor.to_vec2(),
        };
        let fixed_end = if grip == Grip::Tail { *arrow.path.last()? } else { arrow.path[0] };
        Some(Self {
            machine: diagram.id,
            grip,
            fixed_end,
            index: arrow.transition,
            branch: arrow.branch,
            transition,
            to_saved,
        })
    }

    pub fn dragged_to(&self, at: Pos2) -> Command {
        let (mut transition, point) = (self.transition.clone(), saved(at.to_vec2() + self.to_saved));
        match self.grip {
            Grip::Bend(bend) => route(&mut transition, self.branch).bends[bend] = point,
            Grip::Label => route(&mut transition, self.branch).label = Some(point),
            Grip::Fork => transition.fork = Some(point),
            Grip::Tail | Grip::Head | Grip::Line => {}
        }
        Command::Restyle(vec![(Element::Transition(self.machine, self.index), Part::Transition(transition))])
    }

    /// An arrow with a new end is routed afresh.
    pub fn reconnected(&self, state: &str) -> Command {
        let mut transition = self.transition.clone();
        match (self.grip, self.branch) {
            (Grip::Tail, _) => state.clone_into(&mut transition.from),
            (_, Some(branch)) => state.clone_into(&mut transition.outcomes[branch].to),
            (_, None) => {
                transition.outcomes.resize_with(transition.outcomes.len().max(1), Default::default);
                transition.outcomes.iter_mut().for_each(|outcome| state.clone_into(&mut outcome.to));
            }
        }
        if transition != self.transition {
            *route(&mut transition, self.branch) = Route::default();
        }
        Command::Set(Element::Transition(self.machine, self.index), Part::Transition(transition))
    }
}

pub fn without_bend(project: &Project, machine: MachineId, arrow: &Arrow, bend: usize) -> Option<Command> {
    let mut transition = project.machine(machine)?.transitions.get(arrow.transition)?.clone();
    route(&mut transition, arrow.branch).bends.remove(bend);
    Some(Command::Restyle(vec![(Element::Transition(machine, arrow.transition), Part::Transition(transition))]))
}

fn route(transition: &mut Transition, branch: Option<usize>) -> &mut Route {
    match branch {
        Some(branch) => &mut transition.outcomes[branch].route,
        None => &mut transition.route,
    }
}

/// Which point of the arrow's path is nearest.
fn progress(arrow: &Arrow, to: Pos2) -> Option<usize> {
    (0..arrow.path.len()).min_by(|a, b| arrow.path[*a].distance_sq(to).total_cmp(&arrow.path[*b].distance_sq(to)))
}
