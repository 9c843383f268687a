//! The settings in hand and the watches are not in the project, yet must follow its names. A rename is recognised
//! from the project before and after, so that it counts however it came about, by undo and redo too.

use cellwright_engine::assist::{self, Target};
use cellwright_engine::project::{Configuration, Element, Project};

use super::{Line, Session};
use crate::studio::elements;

impl Session {
    pub(super) fn follow_renames(&mut self) {
        let has_texts =
            self.draft.all_mut().any(|lines| !lines.is_empty()) || !self.simulation.watching.watches.is_empty();
        let (revision, is_needed) = (self.revision(), has_texts && self.is_editable());
        let earlier = self.spelt_for.take_if(|(then, _)| *then != revision || !is_needed);
        if let Some((_, earlier)) = earlier.filter(|(then, _)| is_needed && then.meaning != revision.meaning) {
            self.respell(earlier);
        }
        if is_needed && self.spelt_for.is_none() {
            self.spelt_for = Some((revision, self.project().clone()));
        }
    }

    /// The texts ride along in the earlier project, as configurations and as fairness conditions.
    fn respell(&mut self, mut earlier: Project) {
        let now = self.document.project();
        let Some((target, name)) = new_name(&earlier, now) else { return };
        let (configurations, conditions) = (earlier.configurations.len(), earlier.fairness.len());
        let settings = self.draft.all_mut().map(|lines| lines.iter().map(Line::setting).collect());
        earlier.configurations.extend(settings.map(|settings| Configuration { settings, ..Default::default() }));
        earlier.fairness.extend_from_slice(&self.simulation.watching.watches);
        let Ok(mut renamed) = assist::rename(&earlier, target, name) else { return };
        let (settings, watches) =
            (renamed.configurations.split_off(configurations), renamed.fairness.split_off(conditions));
        // An edit of one name alone leaves its uses as they were.
        if unplaced(renamed) != unplaced(now.clone()) {
            return;
        }
        for (lines, new) in self.draft.all_mut().zip(settings) {
            let changed = lines.iter_mut().zip(new.settings).filter(|(line, new)| line.setting() != *new);
            changed.for_each(|(line, new)| *line = Line::new(&new, line.is_pinned));
        }
        self.simulation.watching.edit(|old| *old = watches);
    }
}

/// The first declaration whose name differs, or else the first value.
fn new_name<'p>(earlier: &Project, now: &'p Project) -> Option<(Target, &'p str)> {
    let has_name = |element: &Element| {
        !matches!(element, Element::Reaction(..) | Element::Fairness(_) | Element::Note(..) | Element::Property(_))
    };
    let of_element = elements::all(earlier).filter(has_name).find_map(|element| {
        let name = elements::name(now, element).filter(|name| Some(*name) != elements::name(earlier, element))?;
        Some((Target::Element(element), name))
    });
    of_element.or_else(|| {
        elements::all(earlier).find_map(|element| {
            let pairs = assist::values_of(earlier, element).into_iter().zip(assist::values_of(now, element));
            let (index, (_, name)) = pairs.enumerate().find(|(_, (old, new))| old != new)?;
            Some((Target::Value(element, index), name))
        })
    })
}

/// An edit writes down the positions of states that had none.
fn unplaced(mut project: Project) -> Project {
    let machines = project.templates.iter_mut().chain([&mut project.environment]);
    machines.flat_map(|machine| &mut machine.states).for_each(|state| state.at = None);
    project
}
