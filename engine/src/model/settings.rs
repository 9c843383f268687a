//! What the config-settings in force are for, and which agents can have the same ones.

use std::collections::BTreeMap;

use super::{ActionId, AgentId, Model, MoveId, State};
use crate::floor::{MOVE, as_rule};
use crate::project::Setting;

/// The agents and actions that the compiler read from the texts of each setting. One action has many
/// spellings, such as `R[N].go(1)` and `R[2].go(R[1])`, so nothing else may compare those texts with names.
#[derive(Clone, Debug, Default)]
pub struct Scopes(BTreeMap<[String; 2], (Vec<AgentId>, Vec<ActionId>)>);

/// What a setting decides for an agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Subject {
    /// A traffic rule decides its action at only this position of the floor.
    pub position: Option<usize>,
    pub action: ActionId,
}

impl Scopes {
    pub(crate) fn insert(&mut self, setting: &Setting, agents: Vec<AgentId>, actions: Vec<ActionId>) {
        self.0.insert([setting.agent.clone(), setting.action.clone()], (agents, actions));
    }

    fn get(&self, agent: &str, action: &str) -> Option<&(Vec<AgentId>, Vec<ActionId>)> {
        self.0.get(&[agent, action].map(str::to_owned))
    }
}

impl Model {
    /// The agents that one of the settings in force is for, and what it decides for each of them.
    pub fn subjects(&self, setting: &Setting) -> (&[AgentId], Vec<Subject>) {
        match self.scopes.get(&setting.agent, &setting.action) {
            Some((agents, actions)) => {
                (agents, actions.iter().map(|&action| Subject { position: None, action }).collect())
            }
            None => self.lanes(setting).unwrap_or_default(),
        }
    }

    /// Whether one of the settings in force has a say in an agent's move in a state.
    pub fn governs(&self, setting: &Setting, state: &State, agent: AgentId, picked: MoveId) -> bool {
        let ((agents, subjects), action) = (self.subjects(setting), self.agents[agent].moves[picked].action);
        let here = self.floor.as_ref().and_then(|plant| plant.vehicle(agent)).map(|vehicle| vehicle.position(state));
        let applies = |subject: &Subject| subject.action == action && [None, here].contains(&subject.position);
        agents.contains(&agent) && subjects.iter().any(applies)
    }

    /// The compiler reads a traffic rule's vehicles as those of a setting for all their moves.
    fn lanes(&self, setting: &Setting) -> Option<(&[AgentId], Vec<Subject>)> {
        let (network, rule) = (&self.floor.as_ref()?.network, as_rule(setting)?);
        let (vehicles, _) = self.scopes.get(&setting.agent, MOVE)?;
        let from = network.number(&rule.from)?;
        let exits = network.exits_towards(from, network.number(&rule.to)?).into_iter();
        Some((vehicles, exits.map(|exit| Subject { position: Some(from), action: ActionId::new(exit) }).collect()))
    }

    /// Where a vehicle's views have its position, if the action takes an exit.
    pub(crate) fn position_column(&self, agent: AgentId, action: ActionId) -> Option<usize> {
        let vehicle = self.floor.as_ref().filter(|plant| plant.is_exit(agent, action))?.vehicle(agent)?;
        self.agents[agent].view.iter().position(|seen| seen.variable == vehicle.variables.place)
    }

    /// Whether one guard can speak of both agents' views, position by position. Within a template,
    /// mailboxes for other senders and bindings to other stations prevent that.
    pub fn see_alike(&self, one: AgentId, other: AgentId) -> bool {
        let spellings = |agent: AgentId| self.agents[agent].view.iter().map(|seen| &seen.spelling);
        spellings(one).eq(spellings(other))
    }
}
