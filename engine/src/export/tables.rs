//! The tables of views behind settings that were typed, pinned or saved rather than synthesised.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use index_vec::index_vec;

use super::faults::rule_out_faults;
use crate::control::{Control, Stoppable, Stopped};
use crate::floor::MOVE;
use crate::model::{ActionId, AgentId, Domain, Model, State, Subject};
use crate::project::Setting;
use crate::project::floor::Rule;
use crate::source::{Options, Source};
use crate::space::{Engine, Job, Space, View, run};
use crate::synthesis::FoundSetting;

/// How a setting that agents share reads a reference to an agent.
pub(super) const SHARED_REFERENCES: [&str; 3] = ["none", "self", "other"];

type Rows = Vec<(View, bool)>;

/// The guards of the settings for an agent's subject, and the views in which they matter.
struct Member<'s> {
    agent: AgentId,
    guards: Vec<&'s str>,
    rows: Rows,
}

/// Finds the reachable views in which each of the actions is offered.
struct Survey(Vec<(AgentId, ActionId)>);

/// The tables that controllers need, and the model that they are about: those of the options' settings, and those
/// of the floor's own rules. A vehicle's controller knows of no rule but by its table. The error is a reason,
/// such as a reachable fault.
pub fn controller_tables(
    source: &Source,
    options: &Options,
    control: &Control,
) -> Result<(Arc<Model>, Vec<FoundSetting>), String> {
    let (mut source, mut options) = (source.clone(), Options { without_properties: true, ..options.clone() });
    if let Source::Project(project) = &mut source {
        let rules = project.floor.iter_mut().flat_map(|floor| std::mem::take(&mut floor.rules));
        options.settings.splice(0..0, rules.map(as_setting));
    }
    let compiled = source.compile_within(&options, control).map_err(|stopped| stopped.to_string())?;
    let model = Arc::new(compiled.map_err(|mistakes| mistakes[0].to_string())?);
    if let Some(doubt) =
        rule_out_faults("a table", &model, [].into_iter(), control).map_err(|fault| fault.to_string())?
    {
        return Err(doubt);
    }
    let tables = tabulate(&model, &options.settings, control).map_err(|stopped| stopped.to_string())?;
    Ok((model, tables))
}

fn as_setting(Rule { vehicles, from, to, guard }: Rule) -> Setting {
    let guard = if guard.trim().is_empty() { "true".to_owned() } else { guard };
    Setting { agent: vehicles, action: format!("{MOVE}({from}, {to})"), guard }
}

/// A table for each action and each lane that the settings name. They must be the ones in force in the model.
/// The agents of a template get one table if they agree.
pub fn tabulate(model: &Arc<Model>, settings: &[Setting], control: &Control) -> Result<Vec<FoundSetting>, Stopped> {
    let mut guards: BTreeMap<(AgentId, Subject), Vec<&str>> = BTreeMap::new();
    for setting in settings {
        let (agents, subjects) = subjects(model, setting);
        for (agent, subject) in agents.iter().flat_map(|agent| subjects.iter().map(move |it| (*agent, *it))) {
            guards.entry((agent, subject)).or_default().push(&setting.guard);
        }
    }
    let actions = Vec::from_iter(BTreeSet::from_iter(guards.keys().map(|(agent, subject)| (*agent, subject.action))));
    let surveyed = run(model, Engine::Automatic, control, Survey(actions.clone()), |()| {})?;
    let mut rows: BTreeMap<(AgentId, Subject), Rows> = BTreeMap::new();
    for ((agent, action), own) in actions.into_iter().zip(surveyed) {
        let column = model.position_column(agent, action);
        for row in own {
            let position = column.map(|column| row.0[column] as usize);
            rows.entry((agent, Subject { position, action })).or_default().push(row);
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
    let (agents, subjects) = subjects(model, setting);
    let is_decided = |subject: &Subject| {
        subject.action == table.action && label(model, table.agents[0], *subject) == table.text.action
    };
    table.agents.iter().any(|agent| agents.contains(agent)) && subjects.iter().any(is_decided)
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

/// A setting's agents and the subjects of its tables. An exit has a table for each position where it exists.
fn subjects<'m>(model: &'m Model, setting: &Setting) -> (&'m [AgentId], Vec<Subject>) {
    let (agents, subjects) = model.subjects(setting);
    let by_position = |subject @ Subject { position, action }| match model.floor.as_deref() {
        Some(plant) if position.is_none() && agents.iter().any(|agent| plant.is_exit(*agent, action)) => {
            let positions =
                plant.network.positions.iter().enumerate().filter(|(_, at)| action.index() < at.exits.len());
            positions.map(|(position, _)| Subject { position: Some(position), action }).collect()
        }
        _ => vec![subject],
    };
    (agents, subjects.into_iter().flat_map(by_position).collect())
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
    // A vehicle's controller has inputs only for what is in its own range.
    let range = |member: &Member| Some(model.floor.as_ref()?.vehicle(member.agent)?.duty.range);
    let is_like_first = |other: &Member| {
        other.guards == first.guards && model.see_alike(other.agent, first.agent) && range(other) == range(first)
    };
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
