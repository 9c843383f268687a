//! The diagrams of all machines, kept from frame to frame and redrawn only where they changed.

use cellwright_engine::project::MachineId;
use egui::Vec2;

use super::diagram::Diagram;
use super::sheet::{self, Sheet};
use crate::studio::session::{Session, Tab};
use crate::studio::worker::Job;

/// Routing this many takes a few milliseconds.
const MOST_ARROWS_AT_ONCE: usize = 400;

#[derive(Default)]
pub struct Drawings {
    diagrams: Vec<Diagram>,
    /// The [`Session::drawing_version`] of the diagrams, and whether a gesture was going on.
    version: Option<((u64, u64), bool)>,
    /// Where each diagram lies in the tab that shows them all.
    offsets: Vec<Vec2>,
    /// How many lie in a row, with what that was chosen for.
    columns: Option<((Vec2, usize, u64), usize)>,
    /// As in [`Session::layouts`].
    layouts: u64,
    /// Ends with diagrams of the present version, each with its position in the list.
    redrawing: Option<Job<Vec<(usize, Diagram)>>>,
}

impl Drawings {
    pub fn packed(diagrams: Vec<Diagram>, viewport: Vec2) -> Self {
        let mut drawings = Self { diagrams, ..Self::default() };
        drawings.pack(viewport);
        drawings
    }

    pub fn is_busy(&self) -> bool {
        self.redrawing.as_ref().is_some_and(Job::is_silent)
    }

    /// During a gesture, only the arrows that it touches are routed again. Its end redraws the
    /// machine, so that a drawing depends on the project alone and reopens as it was left. A large
    /// machine is patched after any edit, and redrawn by a job.
    pub fn redraw(&mut self, session: &Session) {
        self.layouts = session.layouts;
        let in_gesture = session.document.gesture().is_some();
        if self.version.replace((session.drawing_version(), in_gesture)) == self.version {
            let redrawn = Job::poll(&mut self.redrawing).and_then(Result::ok).unwrap_or_default();
            return redrawn.into_iter().for_each(|(index, diagram)| self.diagrams[index] = diagram);
        }
        let (mut old, mut orders) = (std::mem::take(&mut self.diagrams).into_iter(), Vec::new());
        for (index, (id, machine)) in session.project().machines().enumerate() {
            let position = |state| session.document.position(id, state);
            let settings = if in_gesture { None } else { Some(session.arrow_settings(id)) };
            self.diagrams.push(match (old.next(), settings) {
                (Some(diagram), Some(settings)) if diagram.is_of(machine, position, &settings) => diagram,
                (Some(mut diagram), settings) if in_gesture || machine.transitions.len() > MOST_ARROWS_AT_ONCE => {
                    let positions = || Vec::from_iter((0..machine.states.len()).map(position));
                    orders.extend(settings.map(|settings| (index, id, machine.clone(), positions(), settings)));
                    diagram.follow(machine, position);
                    diagram
                }
                _ => Diagram::new(id, machine, position, session.arrow_settings(id)),
            });
        }
        self.redrawing = (!orders.is_empty()).then(|| {
            Job::spawn(&session.window, move |_| {
                let drawn = orders.into_iter().map(|(index, id, machine, positions, settings)| {
                    (index, Diagram::new(id, &machine, |state| positions[state], settings))
                });
                drawn.collect()
            })
        });
    }

    /// Lets the next packing choose its rows afresh.
    pub fn loosen(&mut self) {
        self.columns = None;
    }

    pub fn needs_packing(&self, may_move: bool) -> bool {
        self.offsets.len() != self.diagrams.len() || (may_move && self.sheet(Tab::All).has_overlap())
    }

    /// Edits move no machine to another row. Only another viewport, number of machines or layout does.
    pub fn pack(&mut self, viewport: Vec2) {
        let frames =
            Vec::from_iter(self.diagrams.iter().filter(|diagram| is_worth_showing(diagram)).map(|shown| shown.frame));
        let occasion = (viewport, frames.len(), self.layouts);
        self.columns.take_if(|(chosen_for, _)| *chosen_for != occasion);
        let (_, columns) = self.columns.get_or_insert_with(|| (occasion, sheet::best_columns(&frames, viewport)));
        let mut packed = sheet::in_rows(&frames, *columns).0.into_iter();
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
