//! Long random runs, for where vehicles wait and how much they deliver.

use std::sync::Arc;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Plant, Spot, Vehicle};
use crate::control::{Control, Stoppable};
use crate::model::{AgentId, Model, MoveId, State, Timing};
use crate::step::{Choices, Recording, Round, Simulator};

/// How likely a vehicle is to wait though it could act. Without that, vehicles would keep step.
const DAWDLING: f64 = 0.1;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Traffic {
    pub rounds: usize,
    /// By place: the rounds that vehicles were held up there, or in a lane that leads there.
    pub waiting: Vec<u64>,
    /// By station: the services that were completed.
    pub deliveries: Vec<u64>,
    /// How often the run had to start again, for each reason. The last counts model faults and the like.
    pub collisions: u64,
    pub gridlocks: u64,
    pub halts: u64,
}

impl Traffic {
    pub fn deliveries_per_100_rounds(&self) -> f64 {
        100.0 * self.deliveries.iter().sum::<u64>() as f64 / self.rounds.max(1) as f64
    }
}

/// Plays random rounds in which vehicles mostly act if they can. A model without vehicles has none.
pub fn traffic(model: &Arc<Model>, rounds: usize, seed: u64, control: &Control) -> Stoppable<Traffic> {
    let (Some(plant), Ok(start)) = (&model.floor, Simulator::new(Arc::clone(model), seed)) else {
        return Ok(Traffic::default());
    };
    let (waiting, deliveries) = (vec![0; plant.places], vec![0; plant.stations.len()]);
    let mut traffic = Traffic { rounds, waiting, deliveries, ..Traffic::default() };
    let (mut chance, mut state) = (ChaCha8Rng::seed_from_u64(seed), start.state().clone());
    for _ in 0..rounds {
        control.proceed()?;
        let chosen = random_moves(model, plant, &state, &mut chance);
        let next = play(model, &state, &chosen, chance.random());
        traffic.halts += u64::from(next.is_none());
        let goes_on = next.filter(|(round, next)| traffic.record(model, plant, &state, round, next));
        state = goes_on.map_or_else(|| start.state().clone(), |(_, next)| next);
    }
    Ok(traffic)
}

/// One round with these moves, in which the seed decides the rest.
pub(super) fn play(
    model: &Arc<Model>,
    state: &State,
    chosen: &[(AgentId, MoveId)],
    seed: u64,
) -> Option<(Round, State)> {
    let mut simulator =
        Simulator::following(Arc::clone(model), Recording::starting_at(state.clone(), Vec::new()), seed);
    simulator.step(&Choices { picks: chosen.iter().copied().collect(), ..Choices::default() }).ok()?;
    Some((simulator.last_round()?.1.clone(), simulator.state().clone()))
}

/// With interleaved timing, the simulator's scheduler decides instead.
fn random_moves(model: &Model, plant: &Plant, state: &State, chance: &mut ChaCha8Rng) -> Vec<(AgentId, MoveId)> {
    let pick = |vehicle: &Vehicle| {
        let mut moves = model.legal_moves(vehicle.agent, state);
        moves.retain(|legal| *legal != vehicle.wait());
        let acting = moves.choose(chance).copied().filter(|_| !chance.random_bool(DAWDLING));
        (vehicle.agent, acting.unwrap_or(vehicle.wait()))
    };
    plant.vehicles.iter().filter(|_| model.timing == Timing::Synchronous).map(pick).collect()
}

impl Traffic {
    /// Whether the run can go on.
    fn record(&mut self, model: &Model, plant: &Plant, state: &State, round: &Round, next: &State) -> bool {
        for vehicle in plant.vehicles.iter().filter(|vehicle| round.picks[vehicle.agent] == Some(vehicle.serve())) {
            let is_complete = vehicle.variables.served.is_none_or(|served| next[served] == 0);
            self.deliveries[state[vehicle.variables.goal] as usize] += u64::from(is_complete);
        }
        let scene = plant.scene(model, next);
        for wait in &scene.waits {
            let standing = scene.vehicles.iter().find(|standing| standing.agent == wait.agent);
            let spot = standing.map(|standing| standing.spot);
            self.waiting[if let Some(Spot::Place(place)) = spot { place } else { wait.place }] += 1;
        }
        let has_collided = !scene.collisions.is_empty();
        let is_locked = !has_collided && scene.waits.iter().any(|wait| wait.is_circular);
        self.collisions += u64::from(has_collided);
        self.gridlocks += u64::from(is_locked);
        !has_collided && !is_locked
    }
}
