//! The tables of views behind settings that were typed, pinned or saved rather than synthesised.

use std::collections::BTreeMap;
use std::sync::Arc;

use index_vec::index_vec;

use crate::control::{Control, Stoppable, Stopped};
use crate::model::{Action, ActionId, Agent, AgentId, Domain, ExprId, Model, State};
use crate::project::Setting;
use crate::space::{Engine, Job, Space, View, run};
use crate::synthesis::FoundSetting;

/// How a setting that agents share reads a reference to an agent.
pub(super) const SHARED_REFERENCES: [&str; 3] = ["none", "self", "other"];

type Rows = Vec<(View, bool)>;

/// Finds the reachable views in which each of the actions is offered.
struct Survey(Vec<(AgentId, ActionId)>);

/// A table for each action that the settings name. They must be the ones in force in the model.
/// The agents of a template get one table if they agree.
pub fn tabulate(model: &Arc<Model>, settings: &[Setting], control: &Control) -> Result<Vec<FoundSetting>, Stopped> {
    let mut actions = Vec::new();
    for (id, agent) in model.agents.iter_enumerated() {
        let restricted = agent.actions.iter_enumerated().filter(|(_, action)| {
            action.allowed != ExprId::TRUE || settings.iter().any(|setting| names(setting, agent, action))
        });
        actions.extend(restricted.map(|(action, _)| (id, action)));
    }
    let rows = run(model, Engine::Automatic, control, Survey(actions.clone()), |()| {})?;
    let mut by_template: BTreeMap<_, Vec<(AgentId, Rows)>> = BTreeMap::new();
    for ((agent, action), rows) in actions.into_iter().zip(rows) {
        by_template.entry((model.agents[agent].machine, action)).or_default().push((agent, rows));
    }
    let mut tables = Vec::new();
    for ((_, action), members) in by_template {
        let table = |agents, rows| table(model, settings, agents, action, rows);
        match shared_rows(model, settings, action, &members) {
            Some(rows) => tables.push(table(members.iter().map(|(agent, _)| *agent).collect(), rows)),
            None => tables.extend(members.into_iter().map(|(agent, rows)| table(vec![agent], rows))),
        }
    }
    Ok(tables)
}

impl Job for Survey {
    type Event = ();
    type Output = Vec<Rows>;

    fn run<S: Space>(&self, space: &mut S, _: &dyn Fn(())) -> Stoppable<Vec<Rows>> {
        let (space, model) = (&*space, space.model());
        let mut state: State = index_vec![0; model.variables.len()];
        let rows = |&(id, action): &(AgentId, ActionId)| {
            let (agent, views) = (&model.agents[id], space.views(id, &space.offered(id, action)?)?);
            let decide = |view: View| {
                agent.view.iter().zip(&view).for_each(|(seen, value)| state[seen.variable] = *value);
                (view, model.holds(agent.actions[action].allowed, &state))
            };
            Ok(views.into_iter().map(decide).collect())
        };
        self.0.iter().map(rows).collect()
    }
}

fn names(setting: &Setting, agent: &Agent, action: &Action) -> bool {
    let is = |typed: &str, name: &str| typed.replace(' ', "") == name.replace(' ', "");
    (is(&setting.agent, &agent.name) || is(&setting.agent, &agent.template))
        && (is(&setting.action, &action.name) || is(&setting.action, &action.label()))
}

fn guard(settings: &[Setting], agent: &Agent, action: ActionId) -> String {
    let own = settings.iter().filter(|setting| names(setting, agent, &agent.actions[action]));
    match own.map(|setting| setting.guard.as_str()).collect::<Vec<_>>().as_slice() {
        [only] => (*only).to_owned(),
        guards => guards.iter().map(|guard| format!("({guard})")).collect::<Vec<_>>().join(" and "),
    }
}

/// The rows of a whole template, with references as positions in [`SHARED_REFERENCES`].
fn shared_rows(model: &Model, settings: &[Setting], action: ActionId, members: &[(AgentId, Rows)]) -> Option<Rows> {
    let first = &model.agents[members[0].0];
    let size = model.agents.iter().filter(|agent| agent.machine == first.machine).count();
    let is_like_first = |agent: AgentId| {
        guard(settings, &model.agents[agent], action) == guard(settings, first, action)
            && model.have_same_senders(agent, members[0].0)
    };
    if size == 1 || members.len() < size || !members.iter().all(|(agent, _)| is_like_first(*agent)) {
        return None;
    }
    let mut shared = BTreeMap::new();
    for (agent, rows) in members {
        for (view, allows) in rows {
            let values = model.agents[*agent].view.iter().zip(view).map(|(seen, value)| {
                match &model.variables[seen.variable].domain {
                    Domain::Reference(agents) if *value > 0 => 1 + i64::from(agents[*value as usize - 1] != *agent),
                    _ => *value,
                }
            });
            if shared.insert(values.collect::<View>(), *allows) == Some(!allows) {
                return None;
            }
        }
    }
    Some(shared.into_iter().collect())
}

fn table(model: &Model, settings: &[Setting], agents: Vec<AgentId>, action: ActionId, rows: Rows) -> FoundSetting {
    let (agent, is_shared) = (&model.agents[agents[0]], agents.len() > 1);
    let spelt = |view: &View| {
        let values = agent.view.iter().zip(view).map(|(seen, value)| match model.variables[seen.variable].domain {
            Domain::Reference(_) if is_shared => SHARED_REFERENCES[*value as usize].to_owned(),
            _ => model.value_name(seen.variable, *value),
        });
        values.collect()
    };
    let guard = guard(settings, agent, action);
    let states = agent.location.map_or(1, |location| model.variables[location].domain.bounds().high as usize + 1);
    FoundSetting {
        guard_by_state: vec![guard.clone(); states],
        text: Setting {
            agent: if is_shared { &agent.template } else { &agent.name }.clone(),
            action: agent.actions[action].label(),
            guard,
        },
        agents,
        action,
        columns: agent.view.iter().map(|seen| seen.spelling.clone()).collect(),
        views: rows.iter().map(|(view, allows)| (spelt(view), *allows)).collect(),
    }
}
