//! A state as a person reads it: variables, with each mailbox in place of those that it is made of.

use super::Change;
use crate::model::{AgentId, MailboxId, Model, MoveId, State, VarId};

/// One line in a list of values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Entry {
    Variable(VarId),
    Mailbox(MailboxId),
}

impl Model {
    /// A vehicle's sensors only repeat where the others are, so no list shows them.
    pub(super) fn is_sensor(&self, variable: VarId) -> bool {
        self.floor.as_ref().is_some_and(|plant| plant.is_sensor(variable))
    }

    /// The label of a move's action, in which a vehicle's names where it leads from a state: `move(dock)`.
    pub(crate) fn move_label(&self, state: &State, agent: AgentId, picked: MoveId) -> String {
        let on_floor = self.floor.as_ref().and_then(|plant| plant.move_label(state, agent, picked));
        on_floor.unwrap_or_else(|| self.agents[agent].action_of(picked).label())
    }

    /// The same for people to read: `move to dock`.
    pub fn describe_move(&self, state: &State, agent: AgentId, picked: MoveId) -> String {
        let on_floor = self.floor.as_ref().and_then(|plant| plant.describe_move(state, agent, picked));
        on_floor.unwrap_or_else(|| self.agents[agent].action_of(picked).label())
    }
}

impl Entry {
    pub fn holding(model: &Model, variable: VarId) -> Self {
        model.mailbox_of(variable).map_or(Self::Variable(variable), Self::Mailbox)
    }

    pub fn all(model: &Model) -> Vec<Self> {
        Self::of(model, model.variables.indices())
    }

    pub fn changed(model: &Model, changes: &[Change]) -> Vec<Self> {
        Self::of(model, changes.iter().map(|change| change.variable))
    }

    /// The variables must be in order.
    pub fn of(model: &Model, variables: impl Iterator<Item = VarId>) -> Vec<Self> {
        let shown = variables.filter(|variable| !model.is_sensor(*variable));
        let mut entries: Vec<Self> = shown.map(|variable| Self::holding(model, variable)).collect();
        entries.dedup();
        entries
    }

    /// Whoever sees this variable sees the entry.
    pub fn first_variable(self, model: &Model) -> VarId {
        match self {
            Self::Variable(variable) => variable,
            Self::Mailbox(mailbox) => model.mailboxes[mailbox].slots[0].kind,
        }
    }

    pub fn is_empty_mailbox(self, model: &Model, state: &State) -> bool {
        matches!(self, Self::Mailbox(mailbox) if state[model.mailboxes[mailbox].slots[0].kind] == 0)
    }

    pub fn name(self, model: &Model) -> String {
        model.variable_name(self.first_variable(model))
    }

    /// A mailbox reads `empty`, or like `[call, bid(2)]` with the oldest message first.
    pub fn value(self, model: &Model, state: &State) -> String {
        match self {
            Self::Variable(variable) => model.value_name(variable, state[variable]),
            Self::Mailbox(mailbox) => match model.mailbox_contents(mailbox, state) {
                messages if messages.is_empty() => "empty".to_owned(),
                messages => format!("[{}]", messages.join(", ")),
            },
        }
    }
}
