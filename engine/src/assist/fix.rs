//! Carries out the remedies that need no further choice.

use super::site::Site;
use crate::diagnostic::{Diagnostic, Place, Repair};
use crate::project::{Audience, Project, Variable};

/// A diagnostic's repair, where the editor can make it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    place: Place,
    repair: Repair,
}

impl Fix {
    pub fn of(problem: &Diagnostic) -> Option<Self> {
        let repair = problem.repair.as_deref()?;
        let is_at_hand = !matches!(repair, Repair::Replace(_)) || matches!(problem.place, Place::Field(..));
        is_at_hand.then(|| Self { place: problem.place.clone(), repair: repair.clone() })
    }

    /// What a button for it says.
    pub fn title(&self) -> String {
        match &self.repair {
            Repair::Replace(text) => format!("Change to {text}"),
            Repair::Show { variable, template } => {
                format!("Show {variable} to {}", template.as_deref().unwrap_or("its owner"))
            }
            Repair::Start(_) => "Start in the first state".to_owned(),
            Repair::Acquaint { sender, receiver } => format!("Let {sender} send to {receiver}"),
        }
    }

    /// The project must be the one that the problem was found in.
    pub fn apply(&self, project: &Project) -> Option<Project> {
        let mut fixed = project.clone();
        match &self.repair {
            Repair::Replace(new) => {
                let Place::Field(element, field, span) = &self.place else { return None };
                let text = Site::Field(*element, *field).text_mut(&mut fixed);
                text.filter(|text| text.get(span.clone()).is_some())?.replace_range(span.clone(), new);
            }
            Repair::Show { variable, template } => {
                show(fixed.environment.variables.iter_mut().find(|other| other.name == *variable)?, template.clone());
            }
            Repair::Start(id) => fixed.machine_mut(*id)?.states.first_mut()?.initial = true,
            Repair::Acquaint { sender, receiver } => {
                let template = fixed.templates.iter_mut().find(|template| template.name == *sender);
                template.unwrap_or(&mut fixed.environment).acquaintances.push(receiver.clone());
            }
        }
        Some(fixed)
    }
}

/// Nobody who sees the variable now may lose sight of it.
fn show(variable: &mut Variable, template: Option<String>) {
    let owners = variable.per.split_whitespace().last().map(str::to_owned);
    let mut viewers = match &variable.shown_to {
        Audience::Templates(names) => names.clone(),
        Audience::Owner => Vec::from_iter(owners.clone()),
        Audience::Nobody | Audience::All => Vec::new(),
    };
    variable.shown_to = if template.is_none() && viewers.is_empty() {
        Audience::Owner
    } else {
        viewers.extend(template.or(owners).filter(|name| !viewers.contains(name)));
        Audience::Templates(viewers)
    };
}
