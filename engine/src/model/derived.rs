//! Variables whose values follow from the rest of the state, such as a vehicle's sensors.
//!
//! They are ordinary variables, which updates of their own keep right, so nothing has to know of
//! them. What does know can leave them out of its states and use their definitions instead.

use index_vec::index_vec;
use rustc_hash::FxHashMap;

use super::{ENVIRONMENT, ExprId, Exprs, Fairness, Formula, Model, Rule, Seen, State, Update, UpdateId, VarId};
use crate::diagnostic::Place;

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

    /// Makes a variable derived. The definition may read variables that are derived already.
    pub(crate) fn define(&mut self, variable: VarId, definition: ExprId) {
        let mut known = self.definitions();
        self.derived.insert(variable, replaced(&mut self.exprs, definition, &mut known));
    }

    /// Each definition, by the expression that reads its variable.
    fn definitions(&mut self) -> FxHashMap<ExprId, ExprId> {
        let read = |(variable, definition): (&VarId, &ExprId)| {
            (self.exprs.variable(*variable, self.variables[*variable].domain.bounds()), *definition)
        };
        self.derived.iter().map(read).collect()
    }

    /// Adds the update that keeps the derived variables right. At most one rule of an update that
    /// they depend on may hold at a time.
    pub(crate) fn add_derived_update(&mut self, origin: Place) {
        let read = self.exprs.reads(self.derived.values().copied()).variables;
        let mut next = FxHashMap::default();
        for rule in self.updates.iter().flat_map(|update| &update.rules) {
            for (variable, value) in rule.assignments.iter().filter(|(variable, _)| read.contains(variable)) {
                let now = self.exprs.variable(*variable, self.variables[*variable].domain.bounds());
                if self.exprs.as_constant(now).is_none() {
                    let so_far = next.get(&now).copied().unwrap_or(now);
                    next.insert(now, self.exprs.if_else(rule.when, *value, so_far));
                }
            }
        }
        let definitions = self.derived.iter();
        let assignments = definitions.map(|(id, value)| (*id, replaced(&mut self.exprs, *value, &mut next))).collect();
        let rules = index_vec![Rule { when: ExprId::TRUE, assignments, chance: None, origin }];
        self.updates.push(Update { owner: ENVIRONMENT, rules });
    }

    /// The same system, in which definitions stand for the derived variables, which nothing reads or writes.
    /// Agents see what the definitions read instead, so only their knowledge changes.
    pub(crate) fn with_definitions_inlined(&self) -> Self {
        let mut model = self.clone();
        let mut known = model.definitions();
        let kept: Vec<UpdateId> = self.stored_updates().map(|(id, _)| id).collect();
        model.updates.iter_mut_enumerated().filter(|(id, _)| !kept.contains(id)).for_each(|(_, it)| it.rules.clear());
        let mut exprs = std::mem::take(&mut model.exprs);
        let mut inline = |expr: &mut ExprId| *expr = replaced(&mut exprs, *expr, &mut known);
        for agent in &mut model.agents {
            agent.moves.iter_mut().for_each(|candidate| inline(&mut candidate.guard));
            agent.actions.iter_mut().for_each(|action| inline(&mut action.allowed));
            let definitions = agent.view.iter().filter_map(|seen| self.derived.get(&seen.variable).copied());
            let mut read = self.exprs.reads(definitions).variables;
            agent.view.retain(|seen| !self.is_derived(seen.variable));
            agent.view.iter().for_each(|seen| _ = read.remove(&seen.variable));
            agent
                .view
                .extend(read.into_iter().map(|variable| Seen { variable, spelling: self.variable_name(variable) }));
            agent.location = agent.location.filter(|location| !self.is_derived(*location));
        }
        for rule in model.updates.iter_mut().flat_map(|update| &mut update.rules) {
            inline(&mut rule.when);
            rule.assignments.iter_mut().for_each(|(_, value)| inline(value));
        }
        model.faults.iter_mut().for_each(|fault| inline(&mut fault.when));
        let properties = model.properties.iter_mut().flat_map(|property| &mut property.formula);
        let recurring = model.fairness.iter_mut().filter_map(|fairness| match fairness {
            Fairness::Recurring(formula) => Some(formula),
            Fairness::Weak(..) | Fairness::Strong(..) => None,
        });
        let mut formulas: Vec<&mut Formula> = properties.chain(recurring).collect();
        while let Some(formula) = formulas.pop() {
            match formula {
                Formula::Atom(condition, _) => inline(condition),
                _ => formulas.extend(formula.operands_mut()),
            }
        }
        let is_stored = |part: &ExprId| exprs.reads([*part]).variables.iter().all(|read| !self.is_derived(*read));
        let initial: Vec<ExprId> = exprs.conjuncts(self.initial).into_iter().filter(is_stored).collect();
        (model.initial, model.exprs) = (exprs.and(initial), exprs);
        let read = self.exprs.reads(self.derived.values().copied()).variables;
        for variable in read {
            let (name, shared) = (self.variable_name(variable), &mut model.variables[variable]);
            (shared.name, shared.owner) = (name, ENVIRONMENT);
        }
        model
    }
}

/// An expression with some of its parts replaced. `known` holds those, and all that has been worked out.
fn replaced(exprs: &mut Exprs, id: ExprId, known: &mut FxHashMap<ExprId, ExprId>) -> ExprId {
    if let Some(result) = known.get(&id) {
        return *result;
    }
    let parts: Vec<ExprId> = exprs[id].operands().into_iter().map(|part| replaced(exprs, part, known)).collect();
    let result = exprs.with_operands(id, &parts);
    known.insert(id, result);
    result
}
