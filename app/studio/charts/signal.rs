//! The parts of a state as a person reads them, with each mailbox as one.

use cellwright_engine::model::{MailboxId, Model, State, VarId};
use cellwright_engine::project::Element;

use crate::studio::elements;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Signal {
    Variable(VarId),
    Mailbox(MailboxId),
}

impl Signal {
    pub fn of(model: &Model, variable: VarId) -> Self {
        model.mailbox_of(variable).map_or(Self::Variable(variable), Self::Mailbox)
    }

    /// Those that some variables, given in order, are part of.
    pub fn among(model: &Model, variables: impl IntoIterator<Item = VarId>) -> impl Iterator<Item = Self> {
        let mut last = None;
        variables
            .into_iter()
            .map(|variable| Self::of(model, variable))
            .filter(move |signal| last.replace(*signal) != last)
    }

    pub fn all(model: &Model) -> impl Iterator<Item = Self> {
        Self::among(model, model.variables.indices())
    }

    /// Whoever sees this variable sees the signal.
    pub fn variable(self, model: &Model) -> VarId {
        match self {
            Self::Variable(variable) => variable,
            Self::Mailbox(mailbox) => model.mailboxes[mailbox].slots[0].kind,
        }
    }

    pub fn name(self, model: &Model) -> String {
        model.variable_name(self.variable(model))
    }

    pub fn value(self, model: &Model, state: &State) -> String {
        match self {
            Self::Variable(variable) => model.value_name(variable, state[variable]),
            Self::Mailbox(mailbox) => match model.mailbox_contents(mailbox, state) {
                messages if messages.is_empty() => "empty".to_owned(),
                messages => messages.join(", "),
            },
        }
    }

    /// Its declaration or, for an agent's drawn state, the state that the agent is in.
    pub fn element(self, model: &Model, state: &State) -> Option<Element> {
        let id = self.variable(model);
        let (variable, owner) = (&model.variables[id], model.variables[id].owner);
        match model.agents[owner].location {
            Some(location) if location == id => {
                Some(Element::State(model.agents[owner].machine, model.drawn_state(owner, state)))
            }
            _ => elements::at(&variable.origin),
        }
    }
}
