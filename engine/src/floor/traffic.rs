//! Long random runs, for where vehicles wait and how much they deliver.

use std::sync::Arc;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Plant, Vehicle};
use crate::control::Control;
use crate::model::{Model, State, Timing};
use crate::step::{Choices, Round, Walk};

/// How likely a vehicle is to wait though it could act. Without that, vehicles would keep step.
const DAWDLING: f64 = 0.1;
const ROUNDS_PER_REPORT: usize = 1_000;

/// What a long random run has counted.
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

/// Plays random rounds in which vehicles mostly act if they can. The error says why there are none.
pub fn traffic(model: &Arc<Model>, rounds: usize, seed: u64, control: &Control) -> Result<Traffic, String> {
    let plant = model.floor.as_ref().ok_or("there are no vehicles")?;
    let mut walk = Walk::new(Arc::clone(model), seed).map_err(|halt| halt.describe(model))?;
    let (waiting, deliveries) = (vec![0; plant.places], vec![0; plant.stations.len()]);
    let mut traffic = Traffic { rounds, waiting, deliveries, ..Traffic::default() };
    let (mut chance, start) = (ChaCha8Rng::seed_from_u64(seed), walk.state().clone());
    for round in 0..rounds {
        control.proceed().map_err(|stopped| stopped.to_string())?;
        if round % ROUNDS_PER_REPORT == 0 {
            control.report(|progress| progress.phase = format!("round {round} of {rounds}"));
        }
        let (before, choices) = (walk.state().clone(), random_moves(&walk, plant, &mut chance));
        let is_played = walk.advance(&choices).is_ok();
        traffic.halts += u64::from(!is_played);
        if !(is_played && traffic.record(model, plant, &before, walk.round(), walk.state())) {
            walk.go_to(round + 1, &start);
        }
    }
    Ok(traffic)
}

/// With interleaved timing, the simulator's scheduler decides instead.
fn random_moves(walk: &Walk, plant: &Plant, chance: &mut ChaCha8Rng) -> Choices {
    let pick = |vehicle: &Vehicle| {
        let legal = walk.legal_moves(vehicle.agent);
        let acts = legal.strip_suffix(&[vehicle.wait()]).unwrap_or(legal);
        let acting = acts.choose(chance).copied().filter(|_| !chance.random_bool(DAWDLING));
        (vehicle.agent, acting.unwrap_or(vehicle.wait()))
    };
    let picks = plant.vehicles.iter().filter(|_| walk.model().timing == Timing::Synchronous).map(pick);
    Choices { picks: picks.collect(), ..Choices::default() }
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
            let position = plant.vehicle(wait.agent).map(|vehicle| vehicle.position(next));
            self.waiting[position.filter(|position| *position < plant.places).unwrap_or(wait.place)] += 1;
        }
        let has_collided = !scene.collisions.is_empty();
        let is_locked = !has_collided && scene.waits.iter().any(|wait| wait.is_circular);
        self.collisions += u64::from(has_collided);
        self.gridlocks += u64::from(is_locked);
        !has_collided && !is_locked
    }
}
