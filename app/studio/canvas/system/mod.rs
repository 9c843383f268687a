//! The system's overview, in which dragging a link shows or hides a variable of the environment.

mod chart;
mod links;

use cellwright_engine::project::{Audience, Element, MachineId};
use egui::{CursorIcon, FontId, Pos2, Stroke, Ui, vec2};

use super::POINTER_SLACK;
use super::scene::{Pattern, Pen};
use super::tool::Input;
use crate::studio::document::Command;
use crate::studio::request::Request;
use crate::studio::session::{Session, Tab};
pub use chart::System;
use chart::{Sight, Target};

#[derive(Default)]
pub struct Overview {
    pub system: System,
    version: Option<(u64, u64)>,
    /// The link that was clicked last.
    chosen: Option<Sight>,
    dragged: Option<Loose>,
}

/// A link whose far end is being dragged.
#[derive(Clone, Copy)]
struct Loose {
    variable: usize,
    /// The template that it was pulled off.
    from: Option<usize>,
}

impl Overview {
    pub fn redraw(&mut self, session: &Session) {
        if self.version.replace(session.drawing_version()) != self.version {
            self.system = System::new(session.project());
        }
    }

    pub fn unlinking(&self, session: &Session) -> Option<Command> {
        let sight = self.chosen(session).filter(|_| session.is_editable())?;
        links::relinked(session.project(), sight.variable, Some(sight.template), None)
    }

    pub fn run(
        &mut self,
        ui: &Ui,
        pen: Pen,
        session: &Session,
        inputs: &[Input],
        pointer: Option<Pos2>,
        requests: &mut Vec<Request>,
    ) {
        let slack = pen.unscaled(POINTER_SLACK);
        for input in inputs {
            self.step(*input, slack, session, requests);
        }
        self.system.paint(pen, Some(session), self.chosen(session));
        let Some(pointer) = pointer else { return };
        let target = self.system.target(pointer, slack);
        if let Some(loose) = self.dragged {
            pen.arrow(
                &[self.system.port(loose.variable), pointer],
                Stroke::new(2.0, pen.palette.accent),
                Pattern::Solid,
            );
            let (hint, font) = (loose.hint(session, template(target)), FontId::proportional(pen.unscaled(13.0)));
            let at = pointer + vec2(14.0, 20.0) * pen.unscaled(1.0);
            let plate =
                egui::Align2::LEFT_CENTER.anchor_size(at, vec2(hint.chars().count() as f32 * 0.5, 1.2) * font.size);
            pen.rect(plate.expand(pen.unscaled(4.0)), 4.0, pen.palette.surface, Stroke::new(1.0, pen.palette.border));
            pen.text(at, &hint, font, pen.palette.text);
        } else if session.is_editable() && target.and_then(Loose::at).is_some() {
            ui.ctx().set_cursor_icon(CursorIcon::Crosshair);
        }
    }

    /// A link stays chosen while it exists and its variable alone is selected.
    fn chosen(&self, session: &Session) -> Option<Sight> {
        let (sight, project) = (self.chosen?, session.project());
        links::sight(project.environment.variables.get(sight.variable)?, project.templates.get(sight.template)?)?;
        let is_selected = session.selection.iter().eq([&Element::Variable(MachineId::Environment, sight.variable)]);
        (is_selected && session.tab == Tab::System).then_some(sight)
    }

    fn step(&mut self, input: Input, slack: f32, session: &Session, requests: &mut Vec<Request>) {
        match input {
            Input::Click(point) | Input::RightClick(point) => {
                let target = self.system.target(point, slack);
                self.chosen = target.and_then(|target| target.sight);
                requests.push(Request::Select(target.map(|target| target.element).into_iter().collect()));
            }
            Input::DoubleClick(point) => {
                requests.extend(self.system.target(point, slack).map(|target| match target.element {
                    Element::Machine(id) => Request::ShowTab(Tab::Machine(id)),
                    _ => Request::FocusInspector,
                }))
            }
            Input::DragFrom(point) if session.is_editable() => {
                self.dragged = self.system.target(point, slack).and_then(Loose::at)
            }
            Input::Release(point) => {
                let to = template(self.system.target(point, slack));
                let loose = self.dragged.take().filter(|loose| loose.from != to);
                let command =
                    loose.and_then(|loose| links::relinked(session.project(), loose.variable, loose.from, to));
                requests.extend(command.map(|command| Request::Edit(command, None)));
            }
            Input::Escape => self.dragged = None,
            Input::DragFrom(_) | Input::DragTo(_) => {}
        }
    }
}

impl Loose {
    fn at(target: Target) -> Option<Self> {
        match target {
            Target { sight: Some(sight), .. } => Some(Self { variable: sight.variable, from: Some(sight.template) }),
            Target { machine: MachineId::Environment, element: Element::Variable(_, variable), .. } => {
                Some(Self { variable, from: None })
            }
            _ => None,
        }
    }

    /// What letting go would do.
    fn hint(self, session: &Session, to: Option<usize>) -> String {
        let project = session.project();
        let Some(variable) = project.environment.variables.get(self.variable) else { return String::new() };
        let (name, called) =
            (&variable.name, |index: usize| project.templates.get(index).map_or("", |template| &template.name));
        match (self.from, to) {
            (Some(from), None) => format!("Hide {name} from {}", called(from)),
            (None, None) => format!("Drop on a template to show it {name}"),
            (None, Some(to)) if variable.shown_to == Audience::Owner => {
                format!("Show all of {name} to {} and to its owners", called(to))
            }
            (_, Some(to)) => format!("Show {name} to {}", called(to)),
        }
    }
}

fn template(target: Option<Target>) -> Option<usize> {
    if let MachineId::Template(index) = target?.machine { Some(index) } else { None }
}
