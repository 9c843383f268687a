//! The diagrams of all machines, kept from frame to frame and redrawn only where they changed.

use cellwright_engine::project::MachineId;
use egui::Vec2;

use super::diagram::Diagram;
use super::sheet::{self, Sheet};
use crate::studio::session::{Session, Tab};

#[derive(Default)]
pub struct Drawings {
    diagrams: Vec<Diagram>,
    /// The [`Session::drawing_version`] of the diagrams, and whether a gesture was going on.
    version: Option<((u64, u64), bool)>,
    /// Where each diagram lies in the tab that shows them all.
    offsets: Vec<Vec2>,
}

impl Drawings {
    pub fn packed(diagrams: Vec<Diagram>, viewport: Vec2) -> Self {
        let mut drawings = Self { diagrams, ..Self::default() };
        drawings.pack(viewport);
        drawings
    }

    /// During a gesture, only the arrows that it touches are routed again. Its end redraws the
    /// machine, so that a drawing depends on the project alone and reopens as it was left.
    pub fn redraw(&mut self, session: &Session) {
        let in_gesture = session.document.gesture().is_some();
        if self.version.replace((session.drawing_version(), in_gesture)) == self.version {
            return;
        }
        let mut old = std::mem::take(&mut self.diagrams).into_iter();
        for (id, machine) in session.project().machines() {
            let position = |state| session.document.position(id, state);
            self.diagrams.push(match old.next() {
                Some(mut diagram) if in_gesture && diagram.can_follow(machine) => {
                    diagram.follow(machine, position);
                    diagram
                }
                old => {
                    let settings = session.arrow_settings(id);
                    let kept = old.filter(|diagram| diagram.is_of(machine, position, &settings));
                    kept.unwrap_or_else(|| Diagram::new(id, machine, position, settings))
                }
            });
        }
    }

    pub fn needs_packing(&self, may_move: bool) -> bool {
        self.offsets.len() != self.diagrams.len() || (may_move && self.sheet(Tab::All).has_overlap())
    }

    pub fn pack(&mut self, viewport: Vec2) {
        let shown = self.diagrams.iter().filter(|diagram| is_worth_showing(diagram));
        let mut packed = sheet::pack(&shown.map(|diagram| diagram.frame).collect::<Vec<_>>(), viewport).into_iter();
        let offset = |diagram| is_worth_showing(diagram).then(|| packed.next()).flatten().unwrap_or_default();
        self.offsets = self.diagrams.iter().map(offset).collect();
    }

    pub fn sheet(&self, tab: Tab) -> Sheet<'_> {
        let placed = if tab == Tab::All {
            let all = self.diagrams.iter().zip(self.offsets.iter().copied());
            all.filter(|(diagram, _)| is_worth_showing(diagram)).collect()
        } else {
            self.diagrams.iter().filter(|diagram| tab.shows(diagram.id)).map(|diagram| (diagram, Vec2::ZERO)).collect()
        };
        Sheet { placed }
    }
}

/// Many models leave the environment empty.
fn is_worth_showing(diagram: &Diagram) -> bool {
    let is_empty = diagram.states.is_empty() && diagram.declarations.is_empty() && diagram.notes.is_empty();
    diagram.id != MachineId::Environment || !is_empty
}
