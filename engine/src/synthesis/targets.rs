//! The actions that synthesis may restrict, and the agents that could share a setting.

use std::collections::{BTreeMap, BTreeSet};

use crate::diagnostic::{Diagnostic, Place};
use crate::floor;
use crate::model::{Action, ActionId, Agent, AgentId, Domain, ENVIRONMENT, Expr, Language, Model, Subject, VarId};
use crate::project::Setting;
use crate::space::View;

/// A shared view's value for a reference to the agent itself. 0 is nobody, as in any reference.
pub const SELF: i64 = 1;
/// A shared view's value for a reference to any other agent.
pub const OTHER: i64 = 2;
/// Agents do not share settings if one shared view would stand for more views than this.
const MOST_VIEWS_PER_SHARED_VIEW: usize = 10_000;

#[derive(Clone)]
pub struct Targets {
    pub actions: BTreeSet<(AgentId, ActionId)>,
    /// Agents of one kind have the same actions to configure, and views that line up.
    pub kinds: Vec<Vec<AgentId>>,
    /// For each vehicle, the lanes whose rules stay as they are. Its actions are configured elsewhere.
    pinned_lanes: BTreeMap<AgentId, BTreeSet<Subject>>,
}

impl Targets {
    /// What one of the `pinned` settings decides is left out. They must be in force in the model.
    pub fn resolve(model: &Model, names: &[String], pinned: &[Setting]) -> Result<Self, Vec<Diagnostic>> {
        let (mut actions, mut mistakes) = (BTreeSet::new(), Vec::new());
        for name in names {
            match name.split_once('.').map(|(agent, action)| find(model, agent.trim(), action.trim())) {
                Some(Ok(found)) => actions.extend(found),
                Some(Err(mistake)) => mistakes.push(mistake),
                None => mistakes.push(
                    Diagnostic::error(Place::Whole, format!("\"{name}\" does not name an action to configure"))
                        .with_remedy("write an agent or template, a dot and an action"),
                ),
            }
        }
        if !mistakes.is_empty() {
            return Err(mistakes);
        }
        let mut pinned_lanes: BTreeMap<AgentId, BTreeSet<Subject>> = BTreeMap::new();
        for (agents, subjects) in pinned.iter().map(|setting| model.subjects(setting)) {
            for (&agent, &subject) in agents.iter().flat_map(|agent| subjects.iter().map(move |it| (agent, it))) {
                match subject.position {
                    Some(_) => pinned_lanes.entry(agent).or_default().insert(subject),
                    None => actions.remove(&(agent, subject.action)),
                };
            }
        }
        let mut targets = Self { actions, kinds: Vec::new(), pinned_lanes };
        for agent in model.agents.indices().filter(|agent| targets.of(*agent).next().is_some()).collect::<Vec<_>>() {
            match targets.kinds.iter().position(|kind| targets.can_share(model, kind[0], agent)) {
                Some(kind) => targets.kinds[kind].push(agent),
                None => targets.kinds.push(vec![agent]),
            }
        }
        Ok(targets)
    }

    pub fn of(&self, agent: AgentId) -> impl Iterator<Item = ActionId> {
        let all = (agent, ActionId::new(0))..(agent + 1, ActionId::new(0));
        self.actions.range(all).map(|(_, action)| *action)
    }

    /// Whether a pinned traffic rule decides the action in this view, so that synthesis must not deny it.
    pub fn is_pinned(&self, model: &Model, agent: AgentId, action: ActionId, view: &View) -> bool {
        self.pinned_lanes.get(&agent).is_some_and(|lanes| {
            let position = model.position_column(agent, action).map(|column| view[column] as usize);
            lanes.contains(&Subject { position, action })
        })
    }

    /// ISPL has no templates, but agents that look alike there often do have a common solution.
    fn can_share(&self, model: &Model, one: AgentId, other: AgentId) -> bool {
        let labels = |agent: AgentId| model.agents[agent].actions.iter().map(Action::label);
        let spread = domains(model, one).fold(1_usize, |views, domain| match domain {
            Domain::Reference(agents) => views.saturating_mul(agents.len()),
            _ => views,
        });
        let is_same_template = model.agents[one].machine == model.agents[other].machine;
        (model.language == Language::Ispl || is_same_template && model.see_alike(one, other))
            && spread <= MOST_VIEWS_PER_SHARED_VIEW
            && self.of(one).eq(self.of(other))
            && self.pinned_lanes.get(&one) == self.pinned_lanes.get(&other)
            && labels(one).eq(labels(other))
            && domains(model, one).eq(domains(model, other))
    }
}

/// Sorts what each ISPL agent observes by how the agent acts on it, so that agents which play the
/// same part list their views in the same order, whatever the variables are called.
pub fn line_up_views(model: &mut Model) {
    if model.language != Language::Ispl {
        return;
    }
    let mut influence: BTreeMap<(AgentId, VarId), BTreeSet<_>> = BTreeMap::new();
    for rule in model.updates.iter().flat_map(|update| &update.rules) {
        model.exprs.visit([rule.when], |expr| {
            let Expr::Picked(agent, picked) = expr else { return };
            for (variable, value) in &rule.assignments {
                influence.entry((*agent, *variable)).or_default().insert((model.exprs.as_constant(*value), *picked));
            }
        });
    }
    for (id, agent) in model.agents.iter_mut_enumerated() {
        let is_observed = |variable: VarId| model.variables[variable].owner != id;
        agent.view.sort_by_key(|seen| is_observed(seen.variable).then(|| influence.get(&(id, seen.variable))));
    }
}

/// The view with each agent reference read as nobody, [`SELF`] or [`OTHER`].
pub fn shared_view(model: &Model, agent: AgentId, view: &View) -> View {
    let shared = |(domain, value): (&Domain, &i64)| match domain {
        Domain::Reference(agents) if *value != 0 => {
            if agents[*value as usize - 1] == agent {
                SELF
            } else {
                OTHER
            }
        }
        _ => *value,
    };
    domains(model, agent).zip(view).map(shared).collect()
}

/// The agent's views that read as a shared view.
pub fn own_views(model: &Model, agent: AgentId, shared: &View) -> Vec<View> {
    domains(model, agent).zip(shared).fold(vec![View::new()], |views, (domain, shared)| {
        let values: Vec<i64> = match domain {
            Domain::Reference(agents) if *shared != 0 => (1..)
                .zip(agents)
                .filter(|(_, named)| (**named == agent) == (*shared == SELF))
                .map(|(value, _)| value)
                .collect(),
            _ => vec![*shared],
        };
        views.iter().flat_map(|view| values.iter().map(move |value| [&view[..], &[*value]].concat())).collect()
    })
}

pub fn domains(model: &Model, agent: AgentId) -> impl Iterator<Item = &Domain> {
    model.agents[agent].view.iter().map(|seen| &model.variables[seen.variable].domain)
}

fn find(model: &Model, agent_name: &str, action_name: &str) -> Result<Vec<(AgentId, ActionId)>, Diagnostic> {
    let error = |message: String| Diagnostic::error(Place::Whole, message);
    let is_named = |agent: &Agent| agent.name == agent_name || agent.template == agent_name;
    let agents: Vec<AgentId> = model.agents.indices().filter(|agent| is_named(&model.agents[*agent])).collect();
    if agents.is_empty() {
        let known = model.agents.iter().skip(1).flat_map(|agent| [&agent.template, &agent.name]);
        return Err(
            error(format!("there is no agent or template \"{agent_name}\" to configure")).suggesting(agent_name, known)
        );
    }
    if agents.contains(&ENVIRONMENT) {
        return Err(error(format!("{agent_name} is the environment, which has no config-settings")));
    }
    if model.language == Language::Project && action_name == "wait" {
        return Err(error("\"wait\" cannot be configured".to_owned())
            .with_remedy("draw a transition for the waiting, and configure its action"));
    }
    if action_name == floor::SERVE && model.floor.as_ref().is_some_and(|plant| plant.vehicle(agents[0]).is_some()) {
        return Err(floor::service_refusal(Place::Whole));
    }
    let actions = agents
        .iter()
        .flat_map(|agent| model.agents[*agent].actions.iter_enumerated().map(|(id, action)| ((*agent, id), action)));
    let unspaced = |label: &str| label.replace(' ', "");
    let matching = actions
        .clone()
        .filter(|(_, action)| action.name == action_name || unspaced(&action.label()) == unspaced(action_name));
    let found: Vec<(AgentId, ActionId)> = matching.map(|(found, _)| found).collect();
    if found.is_empty() {
        let known = actions.flat_map(|(_, action)| [action.name.clone(), action.label()]);
        return Err(error(format!("{agent_name} has no action \"{action_name}\"")).suggesting(action_name, known));
    }
    Ok(found)
}
