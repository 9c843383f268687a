//! The remedies that can be carried out without asking anything more.

use super::site::Site;
use crate::diagnostic::{Diagnostic, Place, Span};
use crate::project::{Audience, Element, MachineId, Project};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fix {
    Replace(Site, Span, String),
    /// Shows a variable of the environment to a template, or else each element to its owner.
    Show {
        variable: String,
        template: Option<String>,
    },
    /// Makes the machine's first state initial.
    Start(MachineId),
    /// Lets one machine send to another, by their names.
    Acquaint {
        sender: String,
        receiver: String,
    },
}

impl Fix {
    pub fn of(problem: &Diagnostic) -> Option<Self> {
        let remedy = problem.remedy.as_deref()?;
        let parts: Vec<&str> = remedy.split('"').collect();
        match (&problem.place, parts.as_slice()) {
            (Place::Field(element, field, span), ["try " | "write ", text, ""]) => {
                Some(Self::Replace(Site::Field(*element, *field), span.clone(), (*text).to_owned()))
            }
            (_, ["show ", variable, whom]) => {
                let whom = whom.strip_prefix(" to ")?.split(',').next().filter(|whom| *whom != "its owner");
                Some(Self::Show { variable: (*variable).to_owned(), template: whom.map(str::to_owned) })
            }
            (_, ["add ", receiver, " to the acquaintances of ", sender, ""]) => {
                Some(Self::Acquaint { sender: (*sender).to_owned(), receiver: (*receiver).to_owned() })
            }
            (Place::Element(Element::Machine(id)), ["mark one of its states as initial"]) => Some(Self::Start(*id)),
            _ => None,
        }
    }

    /// What a button for it says.
    pub fn title(&self) -> String {
        match self {
            Self::Replace(_, _, text) => format!("Change to {text}"),
            Self::Show { variable, template } => {
                format!("Show {variable} to {}", template.as_deref().unwrap_or("its owner"))
            }
            Self::Start(_) => "Start in the first state".to_owned(),
            Self::Acquaint { sender, receiver } => format!("Let {sender} send to {receiver}"),
        }
    }

    /// The project must be the one that the problem was found in.
    pub fn apply(&self, project: &Project) -> Option<Project> {
        let mut fixed = project.clone();
        match self {
            Self::Replace(site, span, new) => {
                site.text_mut(&mut fixed)
                    .filter(|text| text.get(span.clone()).is_some())?
                    .replace_range(span.clone(), new);
            }
            Self::Show { variable, template } => {
                let variable = fixed.environment.variables.iter_mut().find(|other| other.name == *variable)?;
                let owners = variable.per.split_whitespace().last().map(str::to_owned);
                // Nobody who sees the variable now may lose sight of it.
                let mut viewers = match &variable.shown_to {
                    Audience::Templates(names) => names.clone(),
                    Audience::Owner => Vec::from_iter(owners.clone()),
                    Audience::Nobody | Audience::All => Vec::new(),
                };
                variable.shown_to = if template.is_none() && viewers.is_empty() {
                    Audience::Owner
                } else {
                    viewers.extend(template.clone().or(owners).filter(|name| !viewers.contains(name)));
                    Audience::Templates(viewers)
                };
            }
            Self::Start(id) => fixed.machine_mut(*id)?.states.first_mut()?.initial = true,
            Self::Acquaint { sender, receiver } => {
                let template = fixed.templates.iter_mut().find(|template| template.name == *sender);
                template.unwrap_or(&mut fixed.environment).acquaintances.push(receiver.clone());
            }
        }
        Some(fixed)
    }
}
