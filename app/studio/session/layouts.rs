//! The jobs that draw for the user: automatic layouts, and the diagrams of an ISPL text.

use cellwright_engine::ispl;
use cellwright_engine::project::{Machine, Project};
use egui::Context;

use super::Session;
use crate::studio::canvas::layout;
use crate::studio::document::{Command, Document, Positions};
use crate::studio::worker::Job;

impl Session {
    /// Lays out the machines of the tab on show, as one undo step.
    pub fn arrange(&mut self) {
        let shown = self.project().machines().filter(|(id, _)| self.tab.shows(*id));
        let machines: Vec<_> = shown.map(|(id, machine)| (id, machine.clone())).collect();
        let version = self.document.revision().file;
        self.arranging = Some(Job::spawn(&self.window, move |_| {
            let moves = machines.iter().flat_map(|(id, machine)| {
                layout::arrange(machine).into_iter().enumerate().map(|(index, at)| (*id, index, at))
            });
            (version, Command::Arrange(moves.collect()))
        }));
    }

    pub(super) fn poll_layout(&mut self) {
        if let Some(positions) = Job::poll(&mut self.suggesting) {
            self.document.suggest(positions.unwrap_or_default());
            (self.redraws, self.layouts) = (self.redraws + 1, self.layouts + 1);
        }
        if let Some(Ok((version, command))) = Job::poll(&mut self.arranging)
            && version == self.document.revision().file
        {
            self.document.apply(command, None);
            self.layouts += 1;
        }
    }

    /// Draws an ISPL text anew once it has compiled.
    pub(super) fn follow_text(&mut self) {
        if let Some(Ok(Some((project, positions)))) = Job::poll(&mut self.drawing) {
            self.document = Document::new(project);
            self.document.suggest(positions);
            (self.redraws, self.layouts) = (self.redraws + 1, self.layouts + 1);
            self.forget_missing();
        }
        let Some(text) = &self.storage.ispl else { return };
        let version = text.version();
        if self.drawing.is_none() && self.analysis.model(version).is_some() && self.drawn_version != Some(version) {
            let text = text.as_str().to_owned();
            self.drawn_version = Some(version);
            self.drawing = Some(Job::spawn(&self.window, move |_| {
                let project = ispl::draw(&text).ok()?;
                let positions = suggest_positions(&project);
                Some((project, positions))
            }));
        }
    }
}

pub(super) fn suggest_if_needed(window: &Context, project: &Project) -> Option<Job<Positions>> {
    let unplaced = project.machines().any(|(_, machine)| has_unplaced_states(machine)).then(|| project.clone());
    unplaced.map(|project| Job::spawn(window, move |_| suggest_positions(&project)))
}

fn has_unplaced_states(machine: &Machine) -> bool {
    machine.states.iter().any(|state| state.at.is_none())
}

fn suggest_positions(project: &Project) -> Positions {
    let unplaced = project.machines().filter(|(_, machine)| has_unplaced_states(machine));
    unplaced.map(|(id, machine)| (id, layout::suggest(machine))).collect()
}
