//! Settings that a template's agents share often work for any number of them. So a large model is
//! first solved at a small size, and that solution is the first candidate. It is only a hint: what
//! it saves is the many wrong candidates, each of which is costly on the large model.

use super::candidates::Entry;
use super::search::{Found, SearchJob, Table};
use super::targets::{Targets, domains, own_views};
use super::{Task, prepare};
use crate::control::Control;
use crate::model::{AgentId, Domain, Model};
use crate::source::{Options, Source};
use crate::space::run;

/// Enough for a first agent, a last one and one between them.
const SMALL: usize = 3;

/// The entries of the large model that the small solution denies, for one agent of each kind.
pub fn denials(
    source: &Source,
    options: &Options,
    task: &Task,
    large: &Model,
    targets: &Targets,
    control: &Control,
) -> Option<Vec<Entry>> {
    let Source::Project(project) = source else { return None };
    let crowds = targets.kinds.iter().filter(|kind| kind.len() > SMALL);
    let counts = crowds.filter_map(|kind| Some(project.machine(large.agents[kind[0]].machine)?.count.trim()));
    let sizes: Vec<&str> =
        counts.filter(|count| project.constants.iter().any(|constant| constant.name == *count)).collect();
    if sizes.is_empty() {
        return None;
    }
    let mut options = options.clone();
    options.constants.retain(|(name, _)| !sizes.contains(&name.as_str()));
    options.constants.extend(sizes.iter().map(|name| ((*name).to_owned(), SMALL as i64)));
    let (small, small_targets) = prepare(source, &options, &mut task.clone(), control).ok()?.ok()?;
    let task = Task { skip: 0, ..task.clone() };
    let job = SearchJob { targets: small_targets, hints: Vec::new(), must_share: true, task: task.clone() };
    let Ok(Found::Tables { tables, .. }) = run(&small, task.engine, control, job, |_| {}) else { return None };
    let carried = tables.iter().filter_map(|table| carry_over(table, &small, large, targets));
    Some(carried.flatten().collect())
}

/// `None` if the view or the action is not the same at both sizes.
fn carry_over(table: &Table, small: &Model, large: &Model, targets: &Targets) -> Option<Vec<Entry>> {
    let [one, _, ..] = table.agents[..] else { return None };
    let is_alike = |agent: &AgentId| {
        let same = |(left, right): (&Domain, &Domain)| {
            left == right || matches!((left, right), (Domain::Reference(_), Domain::Reference(_)))
        };
        large.agents[*agent].machine == small.agents[one].machine
            && large.agents[*agent].view.len() == small.agents[one].view.len()
            && domains(large, *agent).zip(domains(small, one)).all(same)
    };
    let agent = targets.kinds.iter().filter(|kind| kind.len() > 1).map(|kind| kind[0]).find(is_alike)?;
    let label = small.agents[one].actions[table.action].label();
    let action = targets.of(agent).find(|action| large.agents[agent].actions[*action].label() == label)?;
    let denied = table.allows.iter().filter(|(_, allows)| !**allows);
    Some(
        denied
            .filter_map(|(shared, _)| own_views(large, agent, shared).pop())
            .map(|view| Entry { agent, action, view })
            .collect(),
    )
}
