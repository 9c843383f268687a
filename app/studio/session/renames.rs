//! The settings in hand and the watches are not in the project, yet must follow its names. A rename is recognised
//! from the project before and after, so that it counts however it came about, by undo and redo too.

use cellwright_engine::assist::{self, Target};
use cellwright_engine::project::{Configuration, Element, Project};

use super::{Line, Session};
use crate::studio::document::Revision;
use crate::studio::elements;

/// The version that the texts were last respelt for, and the one that they were respelt from.
pub(super) struct Spellings {
    latest: Spelling,
    origin: Option<Spelling>,
}

/// A version of the project, and the texts in its names.
struct Spelling {
    revision: Revision,
    project: Project,
    texts: Texts,
}

#[derive(Clone, PartialEq)]
struct Texts {
    settings: Vec<Vec<Line>>,
    watches: Vec<String>,
}

impl Session {
    pub(super) fn follow_renames(&mut self) {
        let has_texts =
            self.draft.all_mut().any(|lines| !lines.is_empty()) || !self.simulation.watching.watches.is_empty();
        if !has_texts || !self.is_editable() {
            self.spellings = None;
            return;
        }
        let revision = self.revision();
        if self.spellings.as_ref().is_some_and(|known| known.latest.revision == revision) {
            return;
        }
        let origin = self.spellings.take().map(|known| self.starting_point(known));
        if let Some(origin) = &origin {
            let has_changed = origin.revision.meaning != revision.meaning;
            let respelt = has_changed.then(|| origin.respelt(self.project())).flatten();
            self.set_texts(respelt.unwrap_or_else(|| origin.texts.clone()));
        }
        let latest = Spelling { revision, project: self.project().clone(), texts: self.texts() };
        self.spellings = Some(Spellings { latest, origin });
    }

    /// Each keystroke replaces the edit of the one before, and may pass through a name that is none. So the texts
    /// start again from before that edit, unless they have been changed since.
    fn starting_point(&mut self, Spellings { latest, origin }: Spellings) -> Spelling {
        let (texts, near) = (self.texts(), [Some(self.revision()), self.document.previous_revision()]);
        let origin = origin.filter(|origin| texts == latest.texts && near.contains(&Some(origin.revision)));
        origin.unwrap_or(Spelling { texts, ..latest })
    }

    fn texts(&mut self) -> Texts {
        let settings = self.draft.all_mut().map(|lines| lines.clone()).collect();
        Texts { settings, watches: self.simulation.watching.watches.clone() }
    }

    fn set_texts(&mut self, Texts { settings, watches }: Texts) {
        self.draft.all_mut().zip(settings).for_each(|(lines, new)| *lines = new);
        if watches != self.simulation.watching.watches {
            self.simulation.watching.edit(|old| *old = watches);
        }
    }
}

impl Spelling {
    /// The texts ride along in the earlier project, as configurations and as fairness conditions. Nothing unless a
    /// rename leads to the other project.
    fn respelt(&self, now: &Project) -> Option<Texts> {
        let (target, name) = new_name(&self.project, now)?;
        let (mut earlier, mut settings) = (self.project.clone(), self.texts.settings.clone());
        let (configurations, conditions) = (earlier.configurations.len(), earlier.fairness.len());
        let riders = settings.iter().map(|lines| lines.iter().map(Line::setting).collect());
        earlier.configurations.extend(riders.map(|settings| Configuration { settings, ..Default::default() }));
        earlier.fairness.extend_from_slice(&self.texts.watches);
        let mut renamed = assist::rename(&earlier, target, name).ok()?;
        let (riders, watches) =
            (renamed.configurations.split_off(configurations), renamed.fairness.split_off(conditions));
        for (lines, new) in settings.iter_mut().zip(riders) {
            let changed = lines.iter_mut().zip(new.settings).filter(|(line, new)| line.setting() != *new);
            changed.for_each(|(line, new)| *line = Line::new(&new, line.is_pinned));
        }
        // An edit of one name alone leaves its uses as they were.
        (unplaced(renamed) == unplaced(now.clone())).then_some(Texts { settings, watches })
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
