//! The open project and its history. Every edit goes through [`Document::apply`].

mod change;
mod command;
mod difference;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use cellwright_engine::project::{MachineId, Point, Project};

use crate::history::{History, Way};
use change::Change;
pub use change::{Impact, Overview, Part, Traits, unrouted};
pub use command::{Command, unused_name};

/// A position for each state of some machines.
pub type Positions = BTreeMap<MachineId, Vec<Point>>;

/// Commands of one gesture replace each other and make one undo step.
pub type Gesture = egui::Id;

/// Names a version of the project. Undo brings the old numbers back, so results become current
/// again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Revision {
    /// Differs after any edit.
    pub file: u64,
    /// Differs when the compiler could say something else.
    pub source: u64,
    /// Differs when the machines could behave otherwise or a formula could mean something else.
    pub meaning: u64,
}

/// What leads to a neighbouring version, applied from last to first.
struct Step {
    changes: Vec<Change>,
    revision: Revision,
}

pub struct Document {
    project: Project,
    /// Where states without a position are shown. They count by position in the project as it was
    /// opened, so an edit that could shift them first writes them into the project.
    suggested: Positions,
    revision: Revision,
    last_number: u64,
    history: History<Step>,
    /// The gesture that made the newest undo step, while it lasts.
    gesture: Option<Gesture>,
}

impl Step {
    /// Returns the step that leads back.
    fn take(self, project: &mut Project, revision: &mut Revision) -> Self {
        let changes = self.changes.into_iter().rev().map(|change| change.apply(project)).collect();
        Self { changes, revision: std::mem::replace(revision, self.revision) }
    }
}

impl Document {
    pub fn new(project: Project) -> Self {
        Self {
            project,
            suggested: Positions::new(),
            revision: Revision::default(),
            last_number: 0,
            history: History::new(),
            gesture: None,
        }
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    pub fn revision(&self) -> Revision {
        self.revision
    }

    /// Of the version that undo leads to.
    pub fn previous_revision(&self) -> Option<Revision> {
        self.history.past.last().map(|step| step.revision)
    }

    /// Rewrites the floor plan's path in every version. This is no undo step, as the file stays in its new folder.
    pub fn relink_plan(&mut self, moved: impl Fn(&str) -> String) {
        let changes = self.history.steps_mut().flat_map(|step| &mut step.changes);
        changes.filter_map(Change::plan_mut).for_each(|plan| plan.path = moved(&plan.path));
        if let Some(plan) = self.project.floor.as_mut().and_then(|floor| floor.picture.as_mut())
            && moved(&plan.path) != plan.path
        {
            plan.path = moved(&plan.path);
            // Whatever is being made from the project as it was would bring the old path back.
            self.gesture = None;
            self.advance(Impact::File);
        }
    }

    /// Shows states without a position at these places. This is not an edit.
    pub fn suggest(&mut self, positions: Positions) {
        self.suggested = positions;
    }

    pub fn position(&self, machine: MachineId, state: usize) -> Point {
        let own = self.project.machine(machine).and_then(|machine| machine.states.get(state)?.at);
        let suggested = || self.suggested.get(&machine)?.get(state).copied();
        own.or_else(suggested).unwrap_or(Point((state % 6) as f32 * 220.0, (state / 6) as f32 * 160.0))
    }

    pub fn apply(&mut self, command: Command, gesture: Option<Gesture>) {
        if !command.is_possible(&self.project) {
            return;
        }
        // Starting over from before the gesture keeps its step small, and lets a name that is
        // being typed pass through other names without harm.
        if gesture.is_some()
            && gesture == self.gesture
            && let Some(step) = self.history.past.pop()
        {
            step.take(&mut self.project, &mut self.revision);
        }
        self.gesture = None;
        let changes = command.changes(self);
        let Some(impact) = changes.iter().map(|change| change.impact(&self.project)).max() else { return };
        let changes = changes.into_iter().map(|change| change.apply(&mut self.project)).collect();
        self.history.record(Step { changes, revision: self.revision });
        self.gesture = gesture;
        self.advance(impact);
    }

    /// Makes the last two edits one undo step.
    pub fn join_last_steps(&mut self) {
        if let [.., earlier, later] = &mut self.history.past[..] {
            earlier.changes.append(&mut later.changes);
            self.history.past.pop();
        }
    }

    pub fn gesture(&self) -> Option<Gesture> {
        self.gesture
    }

    pub fn end_gesture(&mut self) {
        self.gesture = None;
    }

    /// Takes back what an unfinished gesture did.
    pub fn abandon_gesture(&mut self) {
        if self.gesture.is_some() {
            self.go(Way::Back);
            self.history.forget_future();
        }
    }

    pub fn can_go(&self, way: Way) -> bool {
        self.history.can_go(way)
    }

    /// Undoes or redoes.
    pub fn go(&mut self, way: Way) {
        self.gesture = None;
        self.history.go(way, |step| step.take(&mut self.project, &mut self.revision));
    }

    fn advance(&mut self, impact: Impact) {
        self.last_number += 1;
        self.revision.file = self.last_number;
        if impact >= Impact::Source {
            self.revision.source = self.last_number;
        }
        if impact >= Impact::Meaning {
            self.revision.meaning = self.last_number;
        }
    }
}
