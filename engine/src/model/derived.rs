//! Variables whose values follow from the rest of the state, such as a vehicle's sensors.
//!
//! They are ordinary variables, which updates of their own keep right, so nothing has to know of
//! them. What does know can leave them out of its states and use their definitions instead.

use super::{Model, State, Update, UpdateId, VarId};

impl Model {
    pub fn is_derived(&self, variable: VarId) -> bool {
        self.derived.contains_key(&variable)
    }

    /// The variables that are not derived, in order.
    pub fn stored_variables(&self) -> impl Iterator<Item = VarId> + Clone {
        self.variables.indices().filter(|variable| !self.is_derived(*variable))
    }

    /// The updates of those variables, in order.
    pub fn stored_updates(&self) -> impl Iterator<Item = (UpdateId, &Update)> {
        self.updates.iter_enumerated().filter(|(_, update)| {
            let first = update.rules.first().and_then(|rule| rule.assignments.first());
            first.is_none_or(|(variable, _)| !self.is_derived(*variable))
        })
    }

    /// Gives the derived variables the values that follow from the others.
    pub fn derive(&self, state: &mut State) {
        for (variable, definition) in &self.derived {
            state[*variable] = self.value(*definition, state);
        }
    }
}
