//! Draws an ISPL file as a project: a machine for each agent, with labels in the file's words.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::conditions::Section;
use super::diagram::{self, Assumption, Bundle};
use super::residual::{Joiner, Outline, Residual, shortened};
use super::{Compiler, one_line};
use crate::diagnostic::Span;
use crate::model::{AgentId, Domain, ENVIRONMENT, ExprId, Model, VarId};
use crate::project::{Audience, Definition, Machine, Outcome, Project, Property, State, Transition, Variable};
use crate::syntax::Name;

/// The condition of the outcome in which an agent stays, since no line of its evolution fires.
pub const OTHERWISE: &str = "otherwise";

/// Lines with different effects that lead to one state share an arrow if there are more than this.
const MAX_PARALLEL_OUTCOMES: usize = 2;

/// An agent's lines, ready to be read in each drawn state.
struct Lines<'f> {
    agent: AgentId,
    single_assignment: bool,
    /// Each line's condition, which `Other` lacks, and its actions.
    protocol: Vec<(Option<Outline>, Vec<&'f str>)>,
    evolution: Vec<Evolution>,
}

struct Evolution {
    condition: Outline,
    /// The new value of the location.
    target: Option<ExprId>,
    /// The other assignments.
    effects: String,
}

pub(super) fn project(compiler: &mut Compiler) -> Project {
    let mut machines: Vec<Machine> = compiler.model.agents.indices().map(|agent| machine(compiler, agent)).collect();
    let (file, written) = (compiler.file, |span: &Span| one_line(&compiler.text[span.clone()]));
    let definition = |name: &str, text| Definition { name: name.to_owned(), text };
    let members = |names: &[Name]| names.iter().map(|name| name.text).collect::<Vec<_>>().join(", ");
    let properties = compiler.model.properties.iter().map(|property| Property {
        name: property.name.clone(),
        formula: property.text.clone(),
        ..Property::default()
    });
    Project {
        allow_deadlocks: true,
        environment: machines.remove(0),
        templates: machines,
        propositions: file.propositions.iter().map(|(name, node)| definition(name.text, written(&node.span))).collect(),
        groups: file.groups.iter().map(|(name, names)| definition(name.text, members(names))).collect(),
        fairness: file.fairness.iter().map(|condition| written(&condition.span)).collect(),
        properties: properties.collect(),
        ..Project::default()
    }
}

fn machine(compiler: &mut Compiler, id: AgentId) -> Machine {
    let lines = Lines::new(compiler, id);
    let (model, agent) = (&compiler.model, &compiler.model.agents[id]);
    let own = agent.view.iter().map(|seen| seen.variable).filter(|variable| model.variables[*variable].owner == id);
    let states = diagram::drawn_values(model, id).map(|value| State {
        name: state_name(model, id, value),
        initial: Assumption::new(model, id, value, &[]).bounds(model.initial).high != 0,
        ..State::default()
    });
    Machine {
        name: agent.name.clone(),
        variables: own.map(|id| variable(compiler, id)).collect(),
        states: states.collect(),
        transitions: diagram::bundles(model, id).iter().map(|bundle| lines.transition(model, bundle)).collect(),
        ..Machine::default()
    }
}

fn variable(compiler: &Compiler, id: VarId) -> Variable {
    let variable = &compiler.model.variables[id];
    let domain = match &variable.domain {
        Domain::Named(names) => format!("{{{}}}", names.join(", ")),
        Domain::Integer { low, high } => format!("{low}..{high}"),
        _ => "boolean".to_owned(),
    };
    let observers = compiler.names.of.iter().filter(|agent| agent.observed.binary_search(&id).is_ok());
    let shown_to = if compiler.names.declarations[id].public {
        Audience::All
    } else if variable.owner == ENVIRONMENT && observers.clone().next().is_some() {
        Audience::Templates(observers.map(|agent| agent.written.name.text.to_owned()).collect())
    } else {
        Audience::Nobody
    };
    Variable { name: variable.name.clone(), domain, shown_to, ..Variable::default() }
}

fn state_name(model: &Model, agent: AgentId, value: i64) -> String {
    let Some(location) = model.agents[agent].location else { return "any state".to_owned() };
    let (variable, value) = (&model.variables[location], model.value_name(location, value));
    if matches!(variable.domain, Domain::Named(_)) { value } else { format!("{} = {value}", variable.name) }
}

impl<'f> Lines<'f> {
    fn new(compiler: &mut Compiler<'f>, agent: AgentId) -> Self {
        let (text, written) = (compiler.text, compiler.names.of[agent].written);
        let (location, single_assignment) = (compiler.model.agents[agent].location, compiler.file.single_assignment);
        let reader = &mut compiler.reader(Section::Evolution(agent));
        let protocol = written.protocol.iter().map(|line| {
            let condition = line.condition.as_ref().map(|node| Outline::new(node, text, reader));
            (condition, line.actions.iter().map(|action| action.text).collect())
        });
        let protocol = protocol.collect();
        let evolution = written.evolution.iter().map(|line| {
            let (mut target, mut effects) = (None, Vec::new());
            for (variable, value) in &line.assignments {
                match reader.assignment(agent, variable, value) {
                    Ok((variable, value)) if Some(variable) == location => target = Some(value),
                    _ => effects.push(one_line(&text[variable.span.start..value.span.end])),
                }
            }
            Evolution {
                condition: Outline::new(&line.condition, text, reader),
                target,
                effects: shortened(effects, "; "),
            }
        });
        Self { agent, single_assignment, protocol, evolution: evolution.collect() }
    }

    fn transition(&self, model: &Model, bundle: &Bundle) -> Transition {
        let agent = &model.agents[self.agent];
        let actions: Vec<&str> = bundle.moves.iter().map(|id| agent.action_of(*id).name.as_str()).collect();
        let assumption = &mut Assumption::new(model, self.agent, bundle.from, &bundle.moves);
        Transition {
            from: state_name(model, self.agent, bundle.from),
            action: match actions[..] {
                [first, _, _, .., last] => format!("{first} … {last} ({})", actions.len()),
                _ => actions.join(", "),
            },
            parameters: String::new(),
            guard: self.guard(&actions, assumption).into_text(),
            outcomes: self.outcomes(model, bundle.from, assumption),
            ..Transition::default()
        }
    }

    fn guard(&self, actions: &[&str], assumption: &mut Assumption) -> Residual {
        let actions: FxHashSet<&str> = actions.iter().copied().collect();
        let (mut enabling, mut has_rival) = (Vec::new(), false);
        for (condition, listed) in &self.protocol {
            let residual = match condition {
                Some(condition) => condition.residual(assumption),
                None if has_rival => Residual::Open("Other".to_owned(), None),
                None => Residual::Decided(true),
            };
            has_rival |= residual != Residual::Decided(false);
            enabling.extend(listed.iter().any(|action| actions.contains(action)).then_some(residual));
        }
        Residual::join(Joiner::Or, enabling)
    }

    fn outcomes(&self, model: &Model, from: i64, assumption: &mut Assumption) -> Vec<Outcome> {
        let mut arrivals: BTreeMap<i64, Vec<(Residual, &str)>> = BTreeMap::new();
        let (mut side_effects, mut must_fire) = (Vec::new(), false);
        for line in &self.evolution {
            let condition = line.condition.residual(assumption);
            if condition == Residual::Decided(false) {
                continue;
            }
            if self.single_assignment && line.target.is_none() {
                side_effects.push(conditional_effect(condition, &line.effects));
                continue;
            }
            must_fire |= condition == Residual::Decided(true);
            let target = line.target.map(|target| assumption.bounds(target));
            for to in
                diagram::drawn_values(model, self.agent).filter(|to| target.map_or(*to == from, |t| t.contains(*to)))
            {
                arrivals.entry(to).or_default().push((condition.clone(), &line.effects));
            }
        }
        // When no line fires, the agent stays. A loop that is there anyway shows that too.
        if !must_fire {
            let condition =
                if arrivals.is_empty() { Residual::Decided(true) } else { Residual::Open(OTHERWISE.to_owned(), None) };
            arrivals.entry(from).or_insert(vec![(condition, "")]);
        }
        let side_effects = shortened(side_effects, "; ");
        let outcomes = arrivals.into_iter().flat_map(|(to, lines)| {
            merged(lines).into_iter().map(move |(condition, effects)| (to, condition, effects))
        });
        outcomes
            .map(|(to, condition, effects)| Outcome {
                to: state_name(model, self.agent, to),
                condition: condition.into_text(),
                effects: effects + &side_effects,
                ..Outcome::default()
            })
            .collect()
    }
}

/// Joins the lines that lead to one state: those with equal effects, or all if too many remain.
fn merged(mut lines: Vec<(Residual, &str)>) -> Vec<(Residual, String)> {
    lines.sort_by_key(|(_, effects)| *effects);
    let either = |lines: &[(Residual, &str)]| Residual::join(Joiner::Or, lines.iter().map(|line| line.0.clone()));
    let alike = lines.chunk_by(|left, right| left.1 == right.1);
    let outcomes: Vec<_> = alike.map(|lines| (either(lines), lines[0].1.to_owned())).collect();
    if outcomes.len() <= MAX_PARALLEL_OUTCOMES {
        return outcomes;
    }
    let effects = outcomes.into_iter().filter(|(_, effects)| !effects.is_empty());
    let effects = shortened(effects.map(|(condition, effects)| conditional_effect(condition, &effects)), "; ");
    vec![(Residual::Decided(true), effects)]
}

fn conditional_effect(condition: Residual, effects: &str) -> String {
    let effects = effects.replace("; ", " and ");
    match condition {
        Residual::Decided(_) => effects,
        Residual::Open(condition, _) => format!("{effects} if {condition}"),
    }
}
