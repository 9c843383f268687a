//! Lists the initial states by halving each variable's range until the condition is decided.

use index_vec::{IndexVec, index_vec};

use crate::model::{Bounds, Expr, ExprId, Model, State, VarId};

/// How many ranges [`InitialStates::search`] tries, beyond what one descent needs.
const SEARCH_LIMIT: usize = 1_000_000;

/// A search, depth first, that can be paused after any amount of work.
pub struct InitialStates<'m> {
    model: &'m Model,
    /// The parts of the initial condition that read each variable.
    conditions: IndexVec<VarId, Vec<ExprId>>,
    /// The range that each variable begins with.
    domains: IndexVec<VarId, Bounds>,
    ranges: IndexVec<VarId, Bounds>,
    /// Ranges still to try. Every variable before such a one has its value by then.
    pending: Vec<(VarId, Bounds)>,
    /// No variable after this one has a narrowed range.
    deepest: VarId,
    /// A model without variables has one state, which no range stands for.
    empty_state_is_due: bool,
}

impl<'m> InitialStates<'m> {
    pub fn new(model: &'m Model) -> Self {
        Self::with_values(model, &[])
    }

    /// Only those in which some variables have given values.
    pub(crate) fn with_values(model: &'m Model, values: &[(VarId, i64)]) -> Self {
        let mut conditions = index_vec![Vec::new(); model.variables.len()];
        for condition in model.exprs.conjuncts(model.initial) {
            for variable in model.exprs.reads([condition]).variables {
                conditions[variable].push(condition);
            }
        }
        let mut ranges: IndexVec<VarId, Bounds> = model.variables.iter().map(|v| v.domain.bounds()).collect();
        let mut possible = model.initial != ExprId::FALSE;
        for &(variable, value) in values {
            possible &= ranges[variable].contains(value);
            ranges[variable] = Bounds::exactly(value);
        }
        let pending = ranges.iter_enumerated().take(possible.into()).map(|(id, range)| (id, *range)).collect();
        let empty_state_is_due = possible && ranges.is_empty();
        Self { model, conditions, domains: ranges.clone(), ranges, pending, deepest: VarId::new(0), empty_state_is_due }
    }

    pub fn is_finished(&self) -> bool {
        self.pending.is_empty() && !self.empty_state_is_due
    }

    /// The next state, unless it takes too long to find.
    pub fn search(&mut self, mut upper_first: impl FnMut() -> bool) -> Option<State> {
        (0..SEARCH_LIMIT + 128 * self.ranges.len()).find_map(|_| self.advance(&mut upper_first))
    }

    /// Tries one range, which may complete a state. `upper_first` picks the half to search first;
    /// if it never says yes, states come in order.
    pub fn advance(&mut self, upper_first: impl FnOnce() -> bool) -> Option<State> {
        if std::mem::take(&mut self.empty_state_is_due) {
            return Some(State::new());
        }
        let (variable, range) = self.pending.pop()?;
        for later in (variable.index() + 1..=self.deepest.index()).map(VarId::new) {
            self.ranges[later] = self.domains[later];
        }
        self.deepest = variable;
        self.ranges[variable] = range;
        if self.conditions[variable].iter().any(|condition| self.bounds(*condition).high == 0) {
            return None;
        }
        if range.low < range.high {
            let middle = range.low + (range.high - range.low) / 2;
            let (lower, upper) = (Bounds { high: middle, ..range }, Bounds { low: middle + 1, ..range });
            let halves = if upper_first() { [lower, upper] } else { [upper, lower] };
            self.pending.extend(halves.map(|half| (variable, half)));
        } else if let Some(next) = self.ranges.get(variable + 1) {
            self.pending.push((variable + 1, *next));
        } else {
            return Some(self.ranges.iter().map(|range| range.low).collect());
        }
        None
    }

    fn bounds(&self, expr: ExprId) -> Bounds {
        match &self.model.exprs[expr] {
            Expr::Variable(variable) => self.ranges[*variable],
            other => other.bounds(|operand| self.bounds(operand)),
        }
    }
}
