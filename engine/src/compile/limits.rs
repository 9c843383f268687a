//! How large a model may be once it is expanded.

use super::{Checked, Compiler, Reported};
use crate::control::Control;
use crate::diagnostic::Place;
use crate::model::ExprId;

pub(super) const MAX_AGENTS: u64 = 10_000;
pub(super) const MAX_VARIABLES: u64 = 100_000;
pub(super) const MAX_MOVES: u64 = 500_000;
/// How many copies of one text its agents, parameters and quantifiers may ask for together.
pub(super) const MAX_COPIES: u64 = 4_000_000;
const MAX_EXPRESSIONS: usize = 4_000_000;
/// Bounds the work that leaves no expression behind, and the entries of views and domains.
const MAX_STEPS: u64 = 60_000_000;
/// A property that is switched off may never be asked for, so it gets only this many steps.
const MAX_STEPS_WHEN_OFF: u64 = 200_000;
/// A few milliseconds of work.
const STEPS_BETWEEN_LOOKS: u64 = 20_000;
/// A rough measure, with its share of the tables that refer to it.
const BYTES_PER_EXPRESSION: usize = 128;
/// Evaluation recurses this far.
const MAX_DEPTH: u32 = 1_000;

#[derive(Default)]
pub(super) struct Usage {
    steps: u64,
    pub is_exhausted: bool,
    /// The count of steps at which optional work is given up.
    ration: Option<u64>,
    /// The depth of each expression that has been measured.
    depths: Vec<u32>,
    control: Option<Control>,
    /// The steps since the control was last asked.
    unwatched: u64,
}

/// Where work began that may have to be done in another way.
pub(super) struct Checkpoint {
    steps: u64,
    diagnostics: usize,
}

impl Usage {
    pub fn new(control: Option<&Control>) -> Self {
        Self { control: control.cloned(), ..Self::default() }
    }

    fn is_stopped_after(&mut self, steps: u64, expressions: usize) -> bool {
        self.unwatched = self.unwatched.saturating_add(steps);
        if self.unwatched < STEPS_BETWEEN_LOOKS {
            return false;
        }
        self.unwatched = 0;
        let Some(control) = &self.control else { return false };
        // Whoever watches the memory of several jobs picks the one to stop by this.
        control.report(|progress| progress.memory = progress.memory.max(expressions * BYTES_PER_EXPRESSION));
        control.proceed().is_err()
    }
}

impl Compiler<'_> {
    /// Accounts for work that is about to be done.
    pub(super) fn spend(&mut self, steps: u64, place: impl FnOnce() -> Place) -> Checked<()> {
        if self.usage.is_exhausted {
            return Err(Reported);
        }
        self.usage.steps = self.usage.steps.saturating_add(steps);
        if self.usage.ration.is_some_and(|ration| self.usage.steps > ration) {
            return Err(Reported);
        }
        // A job that is stopped ends like one that is too large, and its caller drops the result.
        self.usage.is_exhausted = self.usage.steps > MAX_STEPS
            || self.model.exprs.count() > MAX_EXPRESSIONS
            || self.usage.is_stopped_after(steps, self.model.exprs.count());
        if self.usage.is_exhausted {
            return Err(self.error(place(), too_large()));
        }
        Ok(())
    }

    /// Does work that is not worth many steps. `None` if it was given up.
    pub(super) fn if_cheap<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let ration = self.usage.steps.saturating_add(MAX_STEPS_WHEN_OFF);
        self.usage.ration = Some(ration);
        let result = work(self);
        self.usage.ration = None;
        let is_finished = self.usage.steps <= ration;
        self.usage.steps = self.usage.steps.min(ration);
        is_finished.then_some(result)
    }

    pub(super) fn checkpoint(&self) -> Checkpoint {
        Checkpoint { steps: self.usage.steps, diagnostics: self.diagnostics.len() }
    }

    /// Takes back the steps and the mistakes since the checkpoint. Fails if a limit was crossed for good.
    pub(super) fn go_back(&mut self, to: Checkpoint) -> Checked<()> {
        if self.usage.is_exhausted || self.usage.ration.is_some_and(|ration| self.usage.steps > ration) {
            return Err(Reported);
        }
        self.usage.steps = to.steps;
        self.diagnostics.drain(to.diagnostics..).for_each(|mistake| _ = self.reported.remove(&mistake.place));
        Ok(())
    }

    pub(super) fn limit(&mut self, amount: u64, limit: u64, what: &str, place: Place) -> Checked<()> {
        if amount > limit {
            return Err(self.error(place, format!("this makes {amount} {what}; the limit is {limit}")));
        }
        Ok(())
    }

    /// Blames the place for the expressions that were made since the last call.
    pub(super) fn check_size(&mut self, place: &Place) -> Checked<()> {
        let (exprs, depths) = (&self.model.exprs, &mut self.usage.depths);
        let mut deepest = 0;
        for id in depths.len()..exprs.count() {
            let below = exprs[ExprId::new(id)].operands().iter().map(|operand| depths[operand.index()]).max();
            depths.push(below.unwrap_or(0) + 1);
            deepest = deepest.max(depths[id]);
        }
        if deepest > MAX_DEPTH {
            return Err(self.error(place.clone(), format!("this calculation is more than {MAX_DEPTH} steps deep")));
        }
        self.spend(0, || place.clone())
    }
}

pub(super) fn too_large() -> String {
    format!("the expanded model is too large; the limits are {MAX_EXPRESSIONS} expressions and {MAX_STEPS} steps")
}
