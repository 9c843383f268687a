//! The tables of views behind settings that were typed, pinned or saved rather than synthesised.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use index_vec::index_vec;

use crate::control::{Control, Stoppable, Stopped};
use crate::floor::as_rule;
use crate::model::{ActionId, AgentId, Domain, ExprId, Model, State};
use crate::project::Setting;
use crate::space::{Engine, Job, Space, View, run};
use crate::synthesis::FoundSetting;

/// How a setting that agents share reads a reference to an agent.
pub(super) const SHARED_REFERENCES: [&str; 3] = ["none", "self", "other"];

type Rows = Vec<(View, bool)>;

/// What one table decides: an action or, if that takes a vehicle's n-th exit, the action at one position.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Subject {
    position: Option<usize>,
    action: ActionId,
}

/// The guards of the settings for an agent's subject, and the views in which they matter.
struct Member<'s> {
    agent: AgentId,
    guards: Vec<&'s str>,
    rows: Rows,
}

/// Finds the reachable views in which each of the actions is offered.
struct Survey(Vec<(AgentId, ActionId)>);

/// A table for each action and each lane that the settings name. They must be the ones in force in the model.
/// The agents of a template get one table if they agree.
pub fn tabulate(model: &Arc<Model>, settings: &[Setting], control: &Control) -> Result<Vec<FoundSetting>, Stopped> {
    let mut guards: BTreeMap<(AgentId, Subject), Vec<&str>> = BTreeMap::new();
    for (agent, setting) in model.agents.indices().flat_map(|agent| settings.iter().map(move |own| (agent, own))) {
        for subject in subjects(model, setting, agent) {
            guards.entry((agent, subject)).or_default().push(&setting.guard);
        }
    }
    let is_set = |&(agent, action): &(AgentId, ActionId)| model.agents[agent].actions[action].allowed != ExprId::TRUE;
    let all = model.agents.iter_enumerated().flat_map(|(id, agent)| agent.actions.indices().map(move |own| (id, own)));
    let named = guards.keys().map(|(agent, subject)| (*agent, subject.action));
    let actions = Vec::from_iter(BTreeSet::from_iter(all.filter(is_set).chain(named)));
    let surveyed = run(model, Engine::Automatic, control, Survey(actions.clone()), |()| {})?;
    let mut rows: BTreeMap<(AgentId, Subject), Rows> = BTreeMap::new();
    for ((agent, action), own) in actions.into_iter().zip(surveyed) {
        let column = place_column(model, agent, action);
        for row in own {
            let position = column.map(|column| row.0[column] as usize);
            let key = (agent, Subject { position, action });
            // A setting may spell its agent or arguments in a way that only the compiler reads, such as `Robot[N]`.
            if position.is_none() || !row.1 {
                guards.entry(key).or_default();
            }
            rows.entry(key).or_default().push(row);
        }
    }
    let mut by_template: BTreeMap<_, Vec<Member>> = BTreeMap::new();
    for (key @ (agent, subject), guards) in guards {
        let member = Member { agent, guards, rows: rows.remove(&key).unwrap_or_default() };
        by_template.entry((model.agents[agent].machine, subject)).or_default().push(member);
    }
    let mut tables = Vec::new();
    for ((_, subject), members) in by_template {
        match shared_rows(model, &members) {
            Some(rows) => tables.push(table(model, subject, &members, &rows)),
            None => tables.extend(members.chunks(1).map(|one| table(model, subject, one, &one[0].rows))),
        }
    }
    Ok(tables)
}

/// Whether a setting bears on a table that [`tabulate`] or synthesis has made.
pub fn is_table_of(model: &Model, setting: &Setting, table: &FoundSetting) -> bool {
    table.agents.iter().any(|agent| {
        let mut own = subjects(model, setting, *agent).into_iter().filter(|subject| subject.action == table.action);
        own.any(|subject| label(model, *agent, subject) == table.text.action)
    })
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

/// What a setting restricts of an agent's.
fn subjects(model: &Model, setting: &Setting, id: AgentId) -> Vec<Subject> {
    let (agent, is) = (&model.agents[id], |typed: &str, name: &str| typed.replace(' ', "") == name.replace(' ', ""));
    if !is(&setting.agent, &agent.name) && !is(&setting.agent, &agent.template) {
        return Vec::new();
    }
    let plant = model.floor.as_deref().filter(|plant| plant.vehicle(id).is_some());
    let lane = plant.zip(as_rule(setting)).and_then(|(plant, rule)| {
        let from = plant.network.number(&rule.from)?;
        let exits = plant.network.exits_towards(from, plant.network.number(&rule.to)?).into_iter();
        Some(exits.map(|exit| Subject { position: Some(from), action: ActionId::new(exit) }).collect())
    });
    let everywhere = |action: ActionId| match plant.filter(|plant| plant.is_exit(id, action)) {
        Some(plant) => {
            let positions =
                plant.network.positions.iter().enumerate().filter(|(_, at)| action.index() < at.exits.len());
            positions.map(|(position, _)| Subject { position: Some(position), action }).collect()
        }
        None => vec![Subject { position: None, action }],
    };
    let is_named = |action: &ActionId| {
        is(&setting.action, &agent.actions[*action].name) || is(&setting.action, &agent.actions[*action].label())
    };
    lane.unwrap_or_else(|| agent.actions.indices().filter(is_named).flat_map(everywhere).collect())
}

/// Where a vehicle's views have its place, if the action takes an exit.
fn place_column(model: &Model, agent: AgentId, action: ActionId) -> Option<usize> {
    let vehicle = model.floor.as_ref().filter(|plant| plant.is_exit(agent, action))?.vehicle(agent)?;
    model.agents[agent].view.iter().position(|seen| seen.variable == vehicle.variables.place)
}

fn label(model: &Model, agent: AgentId, Subject { position, action }: Subject) -> String {
    match model.floor.as_ref().map(|plant| &plant.network).zip(position) {
        Some((network, at)) => {
            format!("move({}, {})", network.positions[at].name, network.exit_name(at, action.index()))
        }
        None => model.agents[agent].actions[action].label(),
    }
}

/// The rows of a whole template, with references as positions in [`SHARED_REFERENCES`].
fn shared_rows(model: &Model, members: &[Member]) -> Option<Rows> {
    let first = &members[0];
    let size = model.agents.iter().filter(|agent| agent.machine == model.agents[first.agent].machine).count();
    let is_like_first =
        |other: &Member| other.guards == first.guards && model.have_same_senders(other.agent, first.agent);
    if size == 1 || members.len() < size || !members.iter().all(is_like_first) {
        return None;
    }
    let mut shared = BTreeMap::new();
    for Member { agent, rows, .. } in members {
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

fn table(model: &Model, subject: Subject, members: &[Member], rows: &Rows) -> FoundSetting {
    let (agent, is_shared) = (&model.agents[members[0].agent], members.len() > 1);
    let spelt = |view: &View| {
        let values = agent.view.iter().zip(view).map(|(seen, value)| match model.variables[seen.variable].domain {
            Domain::Reference(_) if is_shared => SHARED_REFERENCES[*value as usize].to_owned(),
            _ => model.value_name(seen.variable, *value),
        });
        values.collect()
    };
    let guard = match &members[0].guards[..] {
        [only] => (*only).to_owned(),
        guards => Vec::from_iter(guards.iter().map(|guard| format!("({guard})"))).join(" and "),
    };
    let states = agent.location.map_or(1, |location| model.variables[location].domain.bounds().high as usize + 1);
    FoundSetting {
        guard_by_state: vec![guard.clone(); states],
        text: Setting {
            agent: if is_shared { &agent.template } else { &agent.name }.clone(),
            action: label(model, members[0].agent, subject),
            guard,
        },
        agents: members.iter().map(|member| member.agent).collect(),
        action: subject.action,
        columns: agent.view.iter().map(|seen| seen.spelling.clone()).collect(),
        views: rows.iter().map(|(view, allows)| (spelt(view), *allows)).collect(),
    }
}
