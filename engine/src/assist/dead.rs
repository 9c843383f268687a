//! The parts of a drawing that no run ever uses.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::rounds::Possibility;
use crate::control::{Control, Stoppable, Stopped};
use crate::diagnostic::{Diagnostic, Place};
use crate::model::{AgentId, ExprId, Language, Model, VarId};
use crate::project::{Element, Machine, MachineId, Project};
use crate::space::{self, Engine, Job, Space, StateSet};

/// For each part, the conditions on a state under which some agent uses it there.
type Uses = BTreeMap<Element, Vec<ExprId>>;
type Drawing<'p> = (MachineId, &'p Machine);

/// A warning at each unreachable state, each transition that can never fire, and each outcome that
/// can never happen although its transition fires. A template's part is dead only if it is dead for
/// all its agents. The model must be the project's, or that of the ISPL file which the project draws.
pub fn dead_parts(model: &Arc<Model>, project: &Project, control: &Control) -> Result<Vec<Diagnostic>, Stopped> {
    let (mut probed, mut uses) = (Model::clone(model), Uses::new());
    for agent in model.agents.indices() {
        control.proceed()?;
        add_states_and_transitions(model, &mut probed, agent, project, &mut uses);
    }
    add_outcomes(model, &mut probed, &mut uses, control)?;
    let probes = uses.into_iter().map(|(element, conditions)| (element, probed.exprs.or(conditions))).collect();
    let used = space::run(&Arc::new(probed), Engine::Automatic, control, Search { probes }, drop)?;
    let known: BTreeSet<&Element> = model
        .warnings
        .iter()
        .filter_map(|warning| if let Place::Element(element) = &warning.place { Some(element) } else { None })
        .collect();
    // A sub-network that nobody runs has a warning as a whole.
    let networks: BTreeSet<MachineId> = model.nests.values().flatten().map(|nest| nest.network).collect();
    let drawings = project.machines().filter(|(id, of)| !of.is_network || networks.contains(id));
    let mut warnings = Vec::from_iter(drawings.flat_map(|(id, of)| warnings(id, of, model.language, &used)));
    warnings.retain(|warning| !matches!(&warning.place, Place::Element(element) if known.contains(element)));
    Ok(warnings)
}

/// The conditions that the agent is in each state of a drawing, given the one that the drawing runs.
fn add_states(
    model: &mut Model,
    location: Option<VarId>,
    runs: ExprId,
    drawing: Drawing,
    uses: &mut Uses,
) -> Vec<ExprId> {
    let location = location.map(|variable| (model.read(variable), model.variables[variable].domain.bounds().low));
    let is_in = (0..drawing.1.states.len()).map(|index| {
        let is_there = location.map_or(ExprId::TRUE, |(value, low)| model.exprs.equal_to(value, low + index as i64));
        let is_there = model.exprs.and([runs, is_there]);
        uses.entry(Element::State(drawing.0, index)).or_default().push(is_there);
        is_there
    });
    is_in.collect()
}

fn add_states_and_transitions(model: &Model, probed: &mut Model, id: AgentId, project: &Project, uses: &mut Uses) {
    let agent = &model.agents[id];
    let Some(machine) = project.machine(agent.machine) else { return };
    let own = add_states(probed, agent.location, ExprId::TRUE, (agent.machine, machine), uses);
    let is_in: FxHashMap<&String, ExprId> = machine.states.iter().map(|state| &state.name).zip(own.clone()).collect();
    let mut by_location = BTreeMap::from([(agent.location, own)]);
    for nest in model.nests.get(&id).into_iter().flatten() {
        let Some(network) = project.machine(nest.network) else { return };
        let runs = by_location[&Some(nest.outer)][nest.state];
        by_location
            .insert(Some(nest.location), add_states(probed, Some(nest.location), runs, (nest.network, network), uses));
    }
    for (picked, candidate) in agent.moves.iter_enumerated() {
        for (drawing, index) in model.drawn_transitions(id, picked) {
            // A move of an ISPL agent follows arrows from several states.
            let transition = machine.transitions.get(index).filter(|_| drawing == agent.machine);
            let is_there = transition.and_then(|transition| is_in.get(&transition.from));
            let fires =
                [is_there.copied().unwrap_or_default(), candidate.guard, agent.actions[candidate.action].allowed];
            uses.entry(Element::Transition(drawing, index)).or_default().push(probed.exprs.and(fires));
        }
    }
}

fn add_outcomes(model: &Model, probed: &mut Model, uses: &mut Uses, control: &Control) -> Stoppable<()> {
    let mut possibility = Possibility::new(model, &mut probed.exprs);
    for update in &model.updates {
        for rule in &update.rules {
            if let Place::Element(outcome @ Element::Outcome(..)) = rule.origin {
                control.proceed()?;
                uses.entry(outcome).or_default().push(possibility.of(rule.when, update.owner));
            }
        }
    }
    Ok(())
}

struct Search {
    probes: Vec<(Element, ExprId)>,
}

impl Job for Search {
    type Event = ();
    /// The parts that are used.
    type Output = BTreeSet<Element>;

    fn run<S: Space>(&self, space: &mut S, _emit: &dyn Fn(())) -> Stoppable<Self::Output> {
        let mut used = BTreeSet::new();
        for (element, condition) in &self.probes {
            used.extend((!space.satisfying(*condition)?.is_empty()).then_some(*element));
        }
        Ok(used)
    }
}

fn warnings(id: MachineId, machine: &Machine, language: Language, used: &BTreeSet<Element>) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    let mut warn = |element, message: String| warnings.push(Diagnostic::warning(Place::Element(element), message));
    let mut unreached = BTreeSet::new();
    for (index, state) in machine.states.iter().enumerate() {
        if !used.contains(&Element::State(id, index)) {
            unreached.insert(&state.name);
            warn(Element::State(id, index), format!("the state \"{}\" is never reached", state.name));
        }
    }
    for (index, transition) in machine.transitions.iter().enumerate() {
        let (action, from) = (&transition.action, &transition.from);
        if !used.contains(&Element::Transition(id, index)) {
            let cause =
                if unreached.contains(from) { "the machine never gets there" } else { "it is never legal there" };
            warn(Element::Transition(id, index), format!("\"{action}\" can never fire from \"{from}\": {cause}"));
        } else if language == Language::Project {
            for (number, outcome) in transition.outcomes.iter().enumerate() {
                let element = Element::Outcome(id, index, number);
                if !used.contains(&element) {
                    let what = format!("the outcome of \"{action}\" that leads to \"{}\"", outcome.to);
                    warn(element, format!("{what} can never happen: its condition is always false"));
                }
            }
        }
    }
    warnings
}
