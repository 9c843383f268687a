//! Looks for a collision that two vehicles can have while all the others wait.
//!
//! It lists each vehicle's states apart from the others', so it works where no state space does. It
//! can miss a collision, and the run that it finds need not be the shortest.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexSet;

use super::{Plant, Vehicle};
use crate::control::Control;
use crate::model::{AgentId, Model, MoveId, State, Timing, VarId};
use crate::step::{Choices, Round, Trace, Walk};

/// How many states of each vehicle are listed, in one attempt after another.
const REACHES: [usize; 3] = [16, 128, 1_024];
const MOST_REPLAYS: usize = 40;

/// A way into a cell: who drives, and with which moves.
type Approach = (AgentId, Vec<MoveId>);

/// A run that the stepper has played, which ends in a collision.
pub(super) fn find(model: &Arc<Model>, plant: &Plant, control: &Control) -> Option<Trace> {
    let mut walk = Walk::new(Arc::clone(model), 0).ok()?;
    let start = walk.state().clone();
    REACHES.into_iter().find_map(|reach| {
        let mut by_cell: BTreeMap<usize, Vec<Approach>> = BTreeMap::new();
        let mut plans: Vec<Vec<Approach>> = Vec::new();
        for vehicle in &plant.vehicles {
            control.proceed().ok()?;
            for (cell, moves, is_crash) in approaches(model, plant, vehicle, &start, reach) {
                let (own, earlier) = ((vehicle.agent, moves), by_cell.entry(cell).or_default());
                plans.extend(is_crash.then(|| vec![own.clone()]));
                let rivals = earlier.iter().filter(|(other, _)| *other != vehicle.agent).take(2);
                plans.extend(rivals.map(|rival| vec![rival.clone(), own.clone()]));
                earlier.push(own);
            }
        }
        plans.sort_by_key(|plan| plan.iter().map(|(_, moves)| moves.len()).max());
        let plans = plans.iter().filter(|plan| enter_apart(model, plant, &start, plan));
        plans
            .take(MOST_REPLAYS)
            .take_while(|_| control.proceed().is_ok())
            .find_map(|plan| replay(&mut walk, plant, &start, plan))
            .filter(|trace| trace.replay(model).is_ok())
    })
}

/// Each way in which one vehicle can enter a cell while the others stay, nearest first, and whether it
/// collides with one of them there.
fn approaches(
    model: &Model,
    plant: &Plant,
    vehicle: &Vehicle,
    start: &State,
    reach: usize,
) -> Vec<(usize, Vec<MoveId>, bool)> {
    let own: Vec<VarId> = model.updates[vehicle.agent.index()].variables();
    let values = |state: &State| Vec::from_iter(own.iter().map(|variable| state[*variable]));
    let (mut seen, mut paths) = (IndexSet::from([values(start)]), vec![Vec::new()]);
    let (mut state, mut found) = (start.clone(), Vec::new());
    for next in (0..reach).take_while(|_| !own.is_empty()) {
        let Some(here) = seen.get_index(next).cloned() else { break };
        let restore = |state: &mut State| own.iter().zip(&here).for_each(|(variable, value)| state[*variable] = *value);
        restore(&mut state);
        sense(model, vehicle, &mut state);
        for picked in model.legal_moves(vehicle.agent, &state).into_iter().filter(|legal| *legal != vehicle.wait()) {
            restore(&mut state);
            act_alone(model, vehicle.agent, picked, &mut state);
            let path = [&paths[next][..], &[picked]].concat();
            if picked != vehicle.serve() {
                let is_crash = model.holds(model.derived[&vehicle.variables.halted], &state);
                found.push((plant.cell(vehicle, &state), path.clone(), is_crash));
            }
            paths.extend(seen.insert(values(&state)).then_some(path));
        }
    }
    found
}

fn sense(model: &Model, vehicle: &Vehicle, state: &mut State) {
    for variable in vehicle.variables.sensors.iter().chain([&vehicle.variables.halted]) {
        state[*variable] = model.value(model.derived[variable], state);
    }
}

/// Changes only the vehicle's own stored variables.
fn act_alone(model: &Model, agent: AgentId, picked: MoveId, state: &mut State) {
    let mut round = Round { picks: vec![None; agent.index()].into(), ..Round::default() };
    round.picks.push(Some(picked));
    let rules = model.updates[agent.index()].rules.iter();
    let assignments = rules.filter(|rule| model.value_in_round(rule.when, state, &round) != 0);
    let assignments = assignments.flat_map(|rule| &rule.assignments);
    let next: Vec<_> =
        assignments.map(|(variable, value)| (*variable, model.value_in_round(*value, state, &round))).collect();
    next.into_iter().for_each(|(variable, value)| state[variable] = value);
}

/// Whether the vehicles' ways share no cell but the last. Otherwise one would wait behind the other.
fn enter_apart(model: &Model, plant: &Plant, start: &State, plan: &[Approach]) -> bool {
    let mut state = start.clone();
    let mut way = |(agent, moves): &Approach| {
        let vehicle = plant.vehicle(*agent).expect("only vehicles approach");
        let mut cell_before = |picked: &MoveId| {
            let cell = plant.cell(vehicle, &state);
            act_alone(model, *agent, *picked, &mut state);
            cell
        };
        Vec::from_iter(moves.iter().map(&mut cell_before))
    };
    let [one, other] = plan else { return true };
    let (one, other) = (way(one), way(other));
    !one.iter().any(|cell| other.contains(cell))
}

/// Whoever is there first waits before its last move.
fn replay(walk: &mut Walk, plant: &Plant, start: &State, plan: &[Approach]) -> Option<Trace> {
    let (rounds, mut trace) = (plan.iter().map(|(_, moves)| moves.len()).max()?, Trace::starting_at(start.clone()));
    for round in 0..rounds {
        let due = |(agent, moves): &Approach| {
            let (last, earlier) = moves.split_last()?;
            Some((*agent, *if round + 1 == rounds { last } else { earlier.get(round)? }))
        };
        let (round, next) = drive(walk, plant, trace.last_state(), plan.iter().filter_map(due).collect())?;
        trace.push(round, next);
    }
    walk.model().holds(plant.collision, trace.last_state()).then_some(trace)
}

/// A round from a state in which no other vehicle acts. Chance decides for the drawn agents.
pub(super) fn drive(
    walk: &mut Walk,
    plant: &Plant,
    state: &State,
    chosen: Vec<(AgentId, MoveId)>,
) -> Option<(Round, State)> {
    let waiting = plant.vehicles.iter().filter(|_| walk.model().timing == Timing::Synchronous);
    let mut picks: BTreeMap<_, _> = waiting.map(|vehicle| (vehicle.agent, vehicle.wait())).collect();
    picks.extend(chosen);
    walk.go_to(0, state);
    walk.advance(&Choices { picks, ..Choices::default() }).ok()?;
    Some((walk.round().clone(), walk.state().clone()))
}
