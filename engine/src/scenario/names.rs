//! The texts of a scenario, and what they mean in a model. Spaces in them do not matter.

use rustc_hash::FxHashMap;

use crate::diagnostic::{Diagnostic, Place};
use crate::model::{ActionId, AgentId, Domain, ENVIRONMENT, Model, MoveId, State, VarId};

const ENVIRONMENT_ALIAS: &str = "Environment";
const ACTION_EXAMPLE: &str = "Robot[2].pass(1)";
const VALUE_EXAMPLE: &str = "Coin.face == heads";

pub(super) struct Names<'m> {
    model: &'m Model,
    agents: FxHashMap<&'m str, AgentId>,
    variables: FxHashMap<(AgentId, String), VarId>,
}

impl<'m> Names<'m> {
    pub fn new(model: &'m Model) -> Self {
        let agents = model.agents.iter_enumerated().map(|(id, agent)| (agent.name.as_str(), id));
        let variables = model.variables.iter_enumerated().map(|(id, about)| ((about.owner, squeezed(&about.name)), id));
        Self {
            model,
            agents: agents.chain([(ENVIRONMENT_ALIAS, ENVIRONMENT)]).collect(),
            variables: variables.collect(),
        }
    }

    /// Reads a text like `Robot[2].pass(1)`. What a vehicle's `move(dock)` is depends on the state.
    pub fn action(&self, text: &str, state: &State) -> Result<(AgentId, ActionId), String> {
        let (id, label) = self.member(text, ACTION_EXAMPLE)?;
        let agent = &self.model.agents[id];
        if let Some(found) = self.model.floor.as_ref().and_then(|plant| plant.labelled(state, id, &label)) {
            return found.map(|action| (id, action)).map_err(|cause| format!("{} cannot move: {cause}", agent.name));
        }
        let name = label.split('(').next().unwrap_or_default();
        let found = agent.actions.position(|action| action.name == name && squeezed(&action.label()) == label);
        let known = agent.actions.iter().map(|action| action.label());
        Ok((id, found.ok_or_else(|| unknown(format!("{} has no action \"{label}\"", agent.name), &label, known))?))
    }

    /// Reads a text like `Coin.face == heads`. A name without an agent is the environment's.
    pub fn value(&self, text: &str) -> Result<(VarId, i64), String> {
        let (model, example) = (self.model, VALUE_EXAMPLE);
        let (subject, spelt) = text.split_once("==").ok_or_else(|| misshapen(text, example))?;
        let (owner, name) =
            if subject.contains('.') { self.member(subject, example)? } else { (ENVIRONMENT, squeezed(subject)) };
        let spelt = squeezed(spelt);
        let variable = *self.variables.get(&(owner, name.clone())).ok_or_else(|| {
            let known = model.variables.iter().filter(|other| other.owner == owner).map(|other| other.name.clone());
            unknown(format!("{} has no variable \"{name}\"", model.agents[owner].name), &name, known)
        })?;
        let value = match &model.variables[variable].domain {
            Domain::Integer { .. } => spelt.parse().ok(),
            domain => (0..=domain.bounds().high).find(|value| model.value_name(variable, *value) == spelt),
        };
        Ok((variable, value.ok_or_else(|| format!("{} cannot be \"{spelt}\"", model.variable_name(variable)))?))
    }

    fn member(&self, text: &str, example: &str) -> Result<(AgentId, String), String> {
        let plain = squeezed(text);
        let (agent, member) = plain.split_once('.').ok_or_else(|| misshapen(text, example))?;
        let known = self.model.agents.iter().map(|agent| agent.name.clone());
        let id =
            self.agents.get(agent).ok_or_else(|| unknown(format!("there is no agent \"{agent}\""), agent, known))?;
        Ok((*id, member.to_owned()))
    }
}

/// What is wrong with the first of the texts that could mean nothing in any model.
pub(super) fn first_misshapen(actions: &[String], values: &[String]) -> Option<String> {
    let action = actions.iter().find(|text| !text.contains('.')).map(|text| misshapen(text, ACTION_EXAMPLE));
    action.or_else(|| values.iter().find(|text| !text.contains("==")).map(|text| misshapen(text, VALUE_EXAMPLE)))
}

pub(super) fn action_text(model: &Model, state: &State, agent: AgentId, picked: MoveId) -> String {
    format!("{}.{}", model.agents[agent].name, model.move_label(state, agent, picked))
}

/// A number can be spelt even beyond its range, which is how a run comes to that fault.
pub(super) fn value_text(model: &Model, variable: VarId, value: i64) -> Option<String> {
    let domain = &model.variables[variable].domain;
    (matches!(domain, Domain::Integer { .. }) || domain.bounds().contains(value))
        .then(|| format!("{} == {}", model.variable_name(variable), model.value_name(variable, value)))
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

fn misshapen(text: &str, example: &str) -> String {
    format!("\"{text}\" must read like \"{example}\"")
}

fn unknown(complaint: String, typed: &str, known: impl Iterator<Item = String>) -> String {
    let complaint = Diagnostic::error(Place::Whole, complaint);
    // Comparing names takes time in the product of their lengths.
    if typed.len() < 100 { complaint.suggesting(typed, known) } else { complaint }.to_string()
}
