//! The smallest changes that make an impossible task possible: one more action to configure, one more
//! variable of the environment to show, or a longer sensing range. Each is tried by synthesising.

#[cfg(test)]
mod tests;

use std::time::Duration;

use super::targets::Targets;
use super::{Solution, Synthesis, Task, synthesize};
use crate::control::Control;
use crate::diagnostic::Diagnostic;
use crate::floor::Vehicle;
use crate::model::{Agent, AgentId, ENVIRONMENT, Formula, Model, VarId};
use crate::project::{Audience, Project};
use crate::source::{Options, Source};
use crate::syntax::{Dialect, Parser, Token};

/// Each change gets this long at first, so that a hard one does not hold up the easy ones.
const FIRST_ATTEMPT: Duration = Duration::from_secs(2);
/// How much further than now vehicles are made to sense, at most.
const MOST_ADDED_RANGE: u32 = 4;

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// Lets synthesis restrict one more action of a template, or of an agent in ISPL.
    Configure { template: String, action: String },
    /// Gives a variable of the environment a wider audience. In ISPL the templates are agents.
    Show { variable: String, to: Audience },
    /// Lets each vehicle of a fleet sense at least this far.
    Range { fleet: String, range: u32 },
}

/// A change under which settings exist, with the source and the task that it gives.
#[derive(Clone, Debug)]
pub struct Remedy {
    pub change: Change,
    pub source: Source,
    pub task: Task,
    pub solution: Box<Solution>,
}

#[derive(Clone, Debug, Default)]
pub struct Remedies {
    pub found: Vec<Remedy>,
    /// The changes under which settings are proved not to exist.
    pub useless: Vec<Change>,
    /// The changes that were left undecided, each with the reason.
    pub unknown: Vec<(Change, String)>,
}

/// Tries each single change to a task that is impossible, calling `on_found` for each that helps as
/// soon as it is verified. A change is left out if a smaller one helps. The error is for bad input.
pub fn remedies(
    source: &Source,
    options: &Options,
    task: &Task,
    control: &Control,
    mut on_found: impl FnMut(&Remedy),
) -> Result<Remedies, Vec<Diagnostic>> {
    let changes = changes(source, &source.compile(options)?, options, task)?;
    let mut remedies = Remedies::default();
    remedies.unknown.extend(changes.iter().map(|change| (change.clone(), String::new())));
    for patience in [FIRST_ATTEMPT, Duration::MAX] {
        for (change, _) in std::mem::take(&mut remedies.unknown) {
            if remedies.found.iter().any(|remedy| remedy.change.is_part_of(&change, source)) {
                continue;
            }
            if let Err(stopped) = control.proceed() {
                remedies.unknown.push((change, stopped.to_string()));
                continue;
            }
            let (source, task) = change.apply(source, task);
            match synthesize(&source, options, &task, &control.clone().with_time_limit(patience)) {
                Ok(Synthesis::Configurable(solution)) => {
                    let remedy = Remedy { change, source, task, solution };
                    on_found(&remedy);
                    remedies.found.push(remedy);
                }
                Ok(Synthesis::Impossible { .. }) => remedies.useless.push(change),
                Ok(Synthesis::Unknown(reason)) => remedies.unknown.push((change, reason)),
                Err(mistakes) => remedies.unknown.push((change, mistakes[0].to_string())),
            }
        }
    }
    // Which attempt decided a change depends on the clock, and the result must not.
    let position = |change: &Change| changes.iter().position(|listed| listed == change);
    let helpful: Vec<Change> = remedies.found.iter().map(|remedy| remedy.change.clone()).collect();
    remedies.found.retain(|remedy| !helpful.iter().any(|smaller| smaller.is_part_of(&remedy.change, source)));
    remedies.found.sort_by_key(|remedy| position(&remedy.change));
    remedies.useless.sort_by_key(position);
    Ok(remedies)
}

/// Every change that could matter, each after those that are a part of it.
fn changes(source: &Source, model: &Model, options: &Options, task: &Task) -> Result<Vec<Change>, Vec<Diagnostic>> {
    let targets = Targets::resolve(model, &task.configure, &options.settings)?;
    let agents = || model.agents.iter_enumerated().skip(1);
    let mut changes = Vec::new();
    let mut templates: Vec<&Agent> = agents().map(|(_, agent)| agent).collect();
    templates.dedup_by_key(|agent| agent.machine);
    for agent in templates {
        let is_vehicle =
            model.floor.iter().flat_map(|it| it.vehicles()).any(|it| model.agents[it.agent].machine == agent.machine);
        let mut names: Vec<&String> = agent.actions.iter().map(|action| &action.name).collect();
        names.dedup();
        names.retain(|name| !is_vehicle || *name == "move");
        // A project's `wait` cannot have a setting.
        for name in names.into_iter().filter(|name| *name != "wait" || matches!(source, Source::Ispl(_))) {
            let added = Targets::resolve(model, &[format!("{}.{name}", agent.template)], &options.settings)?;
            if !added.actions.is_subset(&targets.actions) {
                changes.push(Change::Configure { template: agent.template.clone(), action: name.clone() });
            }
        }
    }
    // A view matters only to a setting or to knowledge.
    let formulas = task.properties.iter().flat_map(|id| &model.properties[*id].formula);
    let formulas: Vec<&Formula> = formulas.chain(model.recurring_formulas()).collect();
    let knows = |id: AgentId| {
        let is_knowledge = |part: &Formula| matches!(part, Formula::Knows(_, group, _) if group.contains(&id));
        formulas.iter().any(|formula| formula.contains(&is_knowledge))
    };
    let viewers = agents().filter(|(id, _)| targets.of(*id).next().is_some() || knows(*id));
    let mut viewers: Vec<&Agent> = viewers.map(|(_, agent)| agent).collect();
    viewers.dedup_by_key(|agent| agent.machine);
    changes.extend(longer_ranges(model));
    changes.extend(match source {
        Source::Project(project) => project_showings(project, &viewers),
        Source::Ispl(_) => ispl_showings(model, &viewers),
    });
    Ok(changes)
}

fn longer_ranges(model: &Model) -> Vec<Change> {
    let vehicles = model.floor.as_ref().map_or(&[][..], |plant| plant.vehicles());
    let ranges = |fleet: &[Vehicle]| {
        let (name, ranges) = (&model.agents[fleet[0].agent].template, fleet.iter().map(|vehicle| vehicle.duty.range));
        let shortest = ranges.min().unwrap_or(0);
        (1..=MOST_ADDED_RANGE)
            .map(move |more| Change::Range { fleet: name.clone(), range: shortest.saturating_add(more) })
    };
    vehicles.chunk_by(|one, next| one.fleet == next.fleet).flat_map(ranges).collect()
}

fn project_showings(project: &Project, viewers: &[&Agent]) -> Vec<Change> {
    let mut changes = Vec::new();
    for variable in &project.environment.variables {
        let show = |to| Change::Show { variable: variable.name.clone(), to };
        let owner = owner_of(project, &variable.name);
        let shown = match &variable.shown_to {
            Audience::All => continue,
            Audience::Templates(names) => names.clone(),
            Audience::Nobody | Audience::Owner => Vec::new(),
        };
        if variable.shown_to == Audience::Nobody && viewers.iter().any(|agent| Some(&*agent.template) == owner) {
            changes.push(show(Audience::Owner));
        }
        let blind = viewers.iter().map(|agent| &agent.template).filter(|template| !shown.contains(template));
        for added in each_then_all(blind.cloned().collect()) {
            let mut audience = [shown.clone(), added].concat();
            // Owners must not lose sight of their own elements.
            let kept =
                owner.filter(|owner| variable.shown_to == Audience::Owner && !audience.iter().any(|t| t == owner));
            audience.extend(kept.map(str::to_owned));
            changes.push(show(Audience::Templates(audience)));
        }
    }
    changes
}

fn ispl_showings(model: &Model, viewers: &[&Agent]) -> Vec<Change> {
    let showings = |variable: VarId| {
        let blind = viewers.iter().filter(|agent| agent.view.iter().all(|seen| seen.variable != variable));
        each_then_all(blind.map(|agent| agent.name.clone()).collect()).into_iter().map(move |agents| Change::Show {
            variable: model.variables[variable].name.clone(),
            to: Audience::Templates(agents),
        })
    };
    model.variables_of(|owner| owner == ENVIRONMENT).into_iter().flat_map(showings).collect()
}

fn each_then_all(names: Vec<String>) -> Vec<Vec<String>> {
    let mut audiences: Vec<Vec<String>> = names.chunks(1).map(<[String]>::to_vec).collect();
    audiences.extend((names.len() > 1).then_some(names));
    audiences
}

/// The template for whose agents a variable of the environment has one element each.
fn owner_of<'p>(project: &'p Project, variable: &str) -> Option<&'p str> {
    let variable = project.environment.variables.iter().find(|declared| declared.name == variable)?;
    let index = variable.per.split_whitespace().last()?;
    project.templates.iter().any(|template| template.name == index).then_some(index)
}

impl Change {
    /// The source and the task with this change made.
    pub fn apply(&self, source: &Source, task: &Task) -> (Source, Task) {
        let (mut source, mut task) = (source.clone(), Task { skip: 0, ..task.clone() });
        match (self, &mut source) {
            (Self::Configure { template, action }, _) => task.configure.push(format!("{template}.{action}")),
            (Self::Show { variable, to }, Source::Project(project)) => {
                let named = project.environment.variables.iter_mut().filter(|declared| declared.name == *variable);
                named.for_each(|declared| declared.shown_to = to.clone());
            }
            (Self::Show { variable, to: Audience::Templates(agents) }, Source::Ispl(text)) => {
                agents.iter().for_each(|agent| add_lobsvar(text, agent, variable));
            }
            (Self::Range { fleet, range }, Source::Project(project)) => {
                for fleet in project.floor.iter_mut().flat_map(|it| &mut it.fleets).filter(|it| it.name == *fleet) {
                    let own = fleet.vehicles.iter_mut().flat_map(|vehicle| &mut vehicle.range);
                    own.chain([&mut fleet.range.0]).for_each(|own| *own = (*own).max(*range));
                }
            }
            (Self::Show { .. } | Self::Range { .. }, Source::Ispl(_)) => {}
        }
        (source, task)
    }

    /// Whether the other change shows all that this one does, and more.
    fn is_part_of(&self, other: &Self, source: &Source) -> bool {
        if let (Self::Range { fleet, range }, Self::Range { fleet: same, range: longer }) = (self, other) {
            return fleet == same && range < longer;
        }
        let (Self::Show { variable, to }, Self::Show { variable: same, to: Audience::Templates(wider) }) =
            (self, other)
        else {
            return false;
        };
        variable == same
            && match (to, source) {
                (Audience::Templates(names), _) => names != wider && names.iter().all(|name| wider.contains(name)),
                (_, Source::Project(project)) => wider.iter().any(|name| owner_of(project, variable) == Some(name)),
                (_, Source::Ispl(_)) => false,
            }
    }
}

fn add_lobsvar(text: &mut String, agent: &str, variable: &str) {
    let mut parser = Parser::new(text, Dialect::Ispl);
    let mut previous = "";
    while !parser.at(Token::End) && (previous, parser.word()) != ("Agent", agent) {
        previous = parser.advance().text;
    }
    let name = parser.advance();
    let (position, addition) = if parser.eat_word("Lobsvars") {
        let mut last = parser.advance();
        while !parser.at(Token::End) && parser.word() != "}" {
            last = parser.advance();
        }
        (last.span.end, if last.text == "{" { variable.to_owned() } else { format!(", {variable}") })
    } else {
        let gap = &text[name.span.end..parser.start()];
        let layout = &gap[gap.trim_end().len()..];
        (parser.start(), format!("Lobsvars = {{{variable}}};{layout}"))
    };
    text.insert_str(position, &addition);
}

impl std::fmt::Display for Change {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Configure { template, action } => write!(f, "also configure {template}.{action}"),
            Self::Range { fleet, range } => write!(f, "give {fleet} a sensing range of {range}"),
            Self::Show { variable, to } => match to {
                Audience::Owner => write!(f, "show each agent its own {variable}"),
                Audience::Templates(names) => write!(f, "show {variable} to {}", names.join(", ")),
                Audience::All => write!(f, "show {variable} to all agents"),
                Audience::Nobody => write!(f, "hide {variable}"),
            },
        }
    }
}
