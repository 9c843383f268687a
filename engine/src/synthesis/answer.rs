//! The questions and answers of synthesis.

use std::sync::Arc;

use crate::check::{Engine, Report};
use crate::floor::has_vehicles;
use crate::model::{ActionId, AgentId, Model, PropertyId};
use crate::project::{MachineId, Project, Setting};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Task {
    /// The actions to restrict, each as `Template.action` or `Agent.action`. An action or a lane that
    /// the options already give a setting keeps it.
    pub configure: Vec<String>,
    pub properties: Vec<PropertyId>,
    /// The properties must hold however the environment prunes its own moves.
    pub open_environment: bool,
    /// How many solutions to pass over. If there are no more, the answer is the last one again.
    pub skip: usize,
    pub engine: Engine,
}

impl Task {
    /// What a project asks to have configured: the actions that it marks, and the moves of each fleet that is not fixed.
    /// A sub-network's actions belong to each machine that runs it.
    pub fn marked_actions(project: &Project) -> Vec<String> {
        let drawn = project.machines().filter(|(_, machine)| !machine.is_network).flat_map(|(id, machine)| {
            let is_unnamed = id == MachineId::Environment && machine.name.is_empty();
            let name = if is_unnamed { "Environment" } else { &machine.name };
            let marked = project.drawings_run_by(machine).into_iter().flat_map(|drawing| &drawing.configurable);
            marked.map(move |action| format!("{name}.{action}"))
        });
        let fleets = project.floor.iter().flat_map(|floor| &floor.fleets);
        let steered = fleets.filter(|fleet| !fleet.fixed && has_vehicles(fleet));
        drawn.chain(steered.map(|fleet| format!("{}.move", fleet.name))).collect()
    }
}

#[derive(Clone, Debug)]
pub enum Synthesis {
    Configurable(Box<Solution>),
    /// No settings exist. `conflict` is a minimal set of properties that none can meet together;
    /// it is empty if none leave every agent a legal action and a fair run without a fault.
    Impossible {
        conflict: Vec<PropertyId>,
        warnings: Vec<String>,
    },
    /// With the reason.
    Unknown(String),
}

#[derive(Clone, Debug)]
pub struct Solution {
    pub settings: Vec<FoundSetting>,
    /// The source compiled afresh with the settings' text in force.
    pub model: Arc<Model>,
    /// The check of that model, in which every chosen property holds.
    pub report: Report,
    /// There were fewer solutions than [`Task::skip`] asked for, and this is the last one.
    pub is_repeated: bool,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FoundSetting {
    /// Its guard is `true` for always and `false` for never.
    pub text: Setting,
    /// Several agents, if they share the setting.
    pub agents: Vec<AgentId>,
    pub action: ActionId,
    /// What is left of the guard in each of the drawing's states, by their position.
    pub guard_by_state: Vec<String>,
    /// What the agent sees, as its guards spell it.
    pub columns: Vec<String>,
    /// The reachable views in which the action's guard holds, and whether the setting allows it there.
    pub views: Vec<(Vec<String>, bool)>,
}
