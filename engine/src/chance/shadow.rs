//! Follows a real run in the loose game of its crowds, so that a strategy for that game can be played.
//!
//! The loose model has the real one's variables, agents and updates first. Its further variables say which local
//! states may be occupied, which depends on the run so far.

use super::crowd::StandIn;
use crate::model::{Model, State};
use crate::step::Round;

pub struct Shadow {
    pub loose: Model,
    pub stand_ins: Vec<StandIn>,
}

impl Shadow {
    /// The further variables at the start.
    pub fn first_flags(&self, real: &State) -> Vec<i64> {
        vec![0; self.loose.variables.len() - real.len()]
    }

    /// The loose state, in which the crowds' own variables have one value.
    pub fn state(&self, real: &State, flags: &[i64]) -> State {
        let values = real.iter().chain(flags).zip(&self.loose.variables);
        values.map(|(value, variable)| variable.domain.bounds().only().unwrap_or(*value)).collect()
    }

    pub fn follow(&self, real: &Model, flags: &mut [i64], before: &State, round: &Round) {
        let (state, mut mirrored) = (self.state(before, flags), round.clone());
        mirrored.picks.resize(self.loose.agents.len(), None);
        mirrored.fired.resize(self.loose.updates.len(), None);
        for stand_in in &self.stand_ins {
            mirrored.picks[stand_in.agent] = stand_in.pick(&self.loose, &state, real, round);
        }
        // The n-th further update sets the n-th flag.
        for (flag, update) in flags.iter_mut().zip(self.loose.updates.indices().skip(real.updates.len())) {
            *flag |= i64::from(!self.loose.ready_rules(update, &state, &mirrored).is_empty());
        }
    }
}
