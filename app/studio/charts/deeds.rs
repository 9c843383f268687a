//! What agents do in a round and where they are, in words and on the drawing.

use cellwright_engine::model::{AgentId, ENVIRONMENT, Model, State, VarId};
use cellwright_engine::project::floor::Part;
use cellwright_engine::project::{Element, MachineId, Project};
use cellwright_engine::step::{Entry, Round};

use crate::studio::elements;

const MOST_ACTS: usize = 24;

/// Nothing if the agent waits.
pub fn action(model: &Model, before: &State, round: &Round, agent: AgentId) -> Option<String> {
    Some(model.describe_move(before, agent, round.picks[agent]?)).filter(|label| label != "wait")
}

/// Agents come before the environment, and those that wait are left out.
pub fn who_acted(model: &Model, before: &State, round: &Round) -> String {
    let act = |agent: AgentId| Some(format!("{}: {}", model.agents[agent].name, action(model, before, round, agent)?));
    let mut acts = model.agents.indices().skip(1).chain([ENVIRONMENT]).filter_map(act);
    let mut shown = Vec::from_iter(acts.by_ref().take(MOST_ACTS));
    shown.extend(acts.next().map(|_| "…".to_owned()));
    if shown.is_empty() { "Everybody waits".to_owned() } else { shown.join("  ·  ") }
}

/// The variable that says best where an agent is: a vehicle's place, or else its drawn state.
pub fn whereabouts(model: &Model, id: AgentId) -> Option<VarId> {
    let (agent, is_vehicle) =
        (&model.agents[id], model.floor.as_ref().is_some_and(|plant| plant.vehicle(id).is_some()));
    let place = || agent.view.iter().map(|seen| seen.variable).find(|seen| model.variables[*seen].name == "place");
    if is_vehicle { place() } else { agent.location }
}

/// The transitions, or the lane, that an agent follows in a round.
pub fn followed(project: &Project, model: &Model, before: &State, round: &Round, agent: AgentId) -> Vec<Element> {
    let (Some(picked), places) = (round.picks[agent], model.drawn_stack(agent, before)) else { return Vec::new() };
    let starts_here = |(machine, index): &(MachineId, usize)| {
        let Some(drawing) = project.machine(*machine) else { return false };
        let from = drawing.transitions.get(*index).map(|transition| &transition.from);
        places.iter().any(|(own, state)| own == machine && drawing.states.get(*state).map(|state| &state.name) == from)
    };
    let lane = model.floor.as_ref().and_then(|plant| plant.lane(before, agent, picked));
    let arrows = model.drawn_transitions(agent, picked).filter(starts_here);
    let arrows = arrows.map(|(machine, index)| Element::Transition(machine, index));
    arrows.chain(lane.map(|lane| Element::Floor(Part::Lane(lane)))).collect()
}

/// The drawn states that an agent is in, or its vehicle.
pub fn standing(model: &Model, state: &State, agent: AgentId) -> Vec<Element> {
    match model.floor.as_ref().and_then(|plant| plant.vehicle(agent)) {
        Some(vehicle) => {
            vec![Element::Floor(
                vehicle.listed.map_or(Part::Fleet(vehicle.fleet), |at| Part::Vehicle(vehicle.fleet, at)),
            )]
        }
        None => model.drawn_stack(agent, state).into_iter().map(|(machine, at)| Element::State(machine, at)).collect(),
    }
}

/// All that a round follows.
pub fn all_followed(project: &Project, model: &Model, before: &State, round: &Round) -> impl Iterator<Item = Element> {
    model.agents.indices().flat_map(move |agent| followed(project, model, before, round, agent))
}

/// An entry's declaration or, if it says where an agent is, that state or vehicle.
pub fn element(model: &Model, entry: Entry, state: &State) -> Option<Element> {
    let id = entry.first_variable(model);
    let variable = &model.variables[id];
    if whereabouts(model, variable.owner) == Some(id) {
        standing(model, state, variable.owner).first().copied()
    } else {
        elements::at(&variable.origin)
    }
}
