//! A run that a person steps through, with chance making the choices that they leave open.

use std::sync::Arc;

use index_vec::index_vec;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Ending, InitialStates, Picks, Refusal, Round, Trace};
use crate::model::{AgentId, FaultId, Model, MoveId, State, Timing, VarId};

/// How many ranges the search for an initial state tries, beyond what one descent needs.
const INITIAL_SEARCH_LIMIT: usize = 1_000_000;
/// How many random rounds may leave a variable's range before the run is given up.
const ROUND_ATTEMPTS: usize = 1_000;

#[derive(Clone, Debug)]
pub struct Simulator {
    model: Arc<Model>,
    trace: Trace,
    position: usize,
    chance: ChaCha8Rng,
}

/// Why a run cannot start or go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Halt {
    NoInitialState,
    /// The search for an initial state was given up. There may still be one.
    InitialStateNotFound,
    /// These agents have no legal action, so there is no round.
    Stuck(Vec<AgentId>),
    /// The chosen moves are not legal together.
    Illegal,
    Fault(FaultId),
    /// Every round that was tried takes a variable out of its range, last this one.
    OutOfRange(VarId),
}

impl Simulator {
    /// Starts in an initial state that the seed picks.
    pub fn new(model: Arc<Model>, seed: u64) -> Result<Self, Halt> {
        let mut chance = ChaCha8Rng::seed_from_u64(seed);
        let mut search = InitialStates::new(&model);
        let limit = INITIAL_SEARCH_LIMIT + 128 * model.variables.len();
        match (0..limit).find_map(|_| search.advance(|| chance.random())) {
            Some(state) => Ok(Self { model, trace: Trace::starting_at(state), position: 0, chance }),
            None if search.is_finished() => Err(Halt::NoInitialState),
            None => Err(Halt::InitialStateNotFound),
        }
    }

    /// Starts at the beginning of a trace of this model.
    pub fn following(model: Arc<Model>, trace: Trace, seed: u64) -> Self {
        Self { model, trace, position: 0, chance: ChaCha8Rng::seed_from_u64(seed) }
    }

    pub fn model(&self) -> &Arc<Model> {
        &self.model
    }

    pub fn trace(&self) -> &Trace {
        &self.trace
    }

    /// The step that is shown: 0 for the initial state.
    pub fn position(&self) -> usize {
        self.position
    }

    pub fn state(&self) -> &State {
        &self.trace.states[self.position]
    }

    /// Goes to a step of the trace, or to its last.
    pub fn go_to(&mut self, step: usize) {
        self.position = step.min(self.trace.rounds.len());
    }

    /// Plays a round from the shown state, which replaces any later rounds. A round that meets a
    /// fault becomes the trace's ending; any other halt leaves the trace as it was.
    pub fn step(&mut self, chosen: &[(AgentId, MoveId)]) -> Result<(), Halt> {
        let mut halt = Halt::Illegal;
        for _ in 0..ROUND_ATTEMPTS {
            let round = self.random_round(chosen)?;
            match self.model.successor(self.state(), &round) {
                Ok(next) => {
                    self.trace.truncate(self.position);
                    self.trace.push(round, next);
                    self.position += 1;
                    return Ok(());
                }
                Err(Refusal::Fault(fault)) => {
                    self.trace.truncate(self.position);
                    self.trace.ending = Ending::Fault(round, fault);
                    return Err(Halt::Fault(fault));
                }
                Err(Refusal::Illegal) => return Err(Halt::Illegal),
                Err(Refusal::OutOfRange(variable)) => halt = Halt::OutOfRange(variable),
            }
        }
        Err(halt)
    }

    fn random_round(&mut self, chosen: &[(AgentId, MoveId)]) -> Result<Round, Halt> {
        let (model, state) = (&*self.model, &self.trace.states[self.position]);
        let mut picks: Picks = index_vec![None; model.agents.len()];
        for &(agent, picked) in chosen {
            *picks.get_mut(agent).ok_or(Halt::Illegal)? = Some(picked);
        }
        let mut random_move = |agent| model.legal_moves(agent, state).choose(&mut self.chance).copied();
        match model.timing {
            Timing::Synchronous => {
                for (agent, pick) in picks.iter_mut_enumerated() {
                    *pick = pick.or_else(|| random_move(agent));
                }
                let stuck: Vec<AgentId> = picks.indices().filter(|agent| picks[*agent].is_none()).collect();
                if !stuck.is_empty() {
                    return Err(Halt::Stuck(stuck));
                }
            }
            Timing::Interleaved if chosen.is_empty() => {
                let offers: Vec<_> = picks.indices().filter_map(|agent| Some((agent, random_move(agent)?))).collect();
                if let Some(&(agent, picked)) = offers.choose(&mut self.chance) {
                    picks[agent] = Some(picked);
                }
            }
            Timing::Interleaved => {}
        }
        let mut round = Round { picks, fired: index_vec![None; model.updates.len()] };
        for update in model.updates.indices() {
            round.fired[update] = model.ready_rules(update, state, &round).choose(&mut self.chance).copied();
        }
        Ok(round)
    }
}

impl Halt {
    pub fn describe(&self, model: &Model) -> String {
        match self {
            Self::NoInitialState => "no state satisfies the initial condition".to_owned(),
            Self::InitialStateNotFound => "the search for an initial state was given up".to_owned(),
            Self::Stuck(agents) => {
                let names: Vec<&str> = agents.iter().map(|agent| model.agents[*agent].name.as_str()).collect();
                format!("deadlock: no legal action for {}", names.join(", "))
            }
            Self::Illegal => "the chosen actions are not legal here".to_owned(),
            Self::Fault(fault) => format!("model fault: {}", model.faults[*fault].message),
            Self::OutOfRange(variable) => {
                format!("no round was found that keeps {} in its range", model.variable_name(*variable))
            }
        }
    }
}
