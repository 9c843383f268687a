//! What an agent knows in a state: whatever is the same in all the fair reachable states that look
//! like it to the agent. This is the meaning of `K` in formulas.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::control::{Control, Stoppable, Stopped};
use crate::logic::Logic;
use crate::model::{AgentId, ExprId, Model, State, VarId};
use crate::space::{self, Engine, Space, StateSet};

/// The search for a hidden variable's possible values ends when it has found more than this.
pub const MOST_VALUES: usize = 4;

/// What an agent can deduce from its view of a state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Insight {
    /// How many states the agent cannot tell from this one, as a decimal number. It is 0 where no
    /// fair run passes through any of them, and then the rest is empty.
    pub states: String,
    /// The values that each hidden variable may have, in order.
    pub possible: BTreeMap<VarId, Vec<i64>>,
    /// For each of the model's probes, its value if the agent knows that.
    pub known: Vec<Option<i64>>,
}

struct Inquiry {
    /// Holds in the states with the same view.
    view: ExprId,
    hidden: Vec<VarId>,
    /// For each probe that has a value: that value, and the condition that it has it.
    claims: Vec<Option<(i64, ExprId)>>,
}

/// Searches all the reachable states.
pub fn insight(model: &Model, agent: AgentId, state: &State, control: &Control) -> Result<Insight, Stopped> {
    let (mut extended, mut seen) = (model.clone(), model.agents[agent].seen_variables());
    seen.sort_unstable();
    let mut has_value = |variable: &VarId| {
        let read = extended.read(*variable);
        extended.exprs.equal_to(read, state[*variable])
    };
    let tests: Vec<ExprId> = seen.iter().map(&mut has_value).collect();
    let exprs = &mut extended.exprs;
    let view = exprs.and(tests);
    let claims = model.probes.iter().map(|probe| {
        let probe = probe.as_ref().ok()?;
        let value = probe.value(model, state).ok()?;
        let is_undefined = exprs.or(probe.faults.iter().map(|fault| fault.when));
        let parts = [exprs.not(is_undefined), exprs.equal_to(probe.expr, value)];
        Some((value, exprs.and(parts)))
    });
    let claims = claims.collect();
    let hidden =
        model.variables.indices().filter(|id| seen.binary_search(id).is_err() && !model.is_sensor(*id)).collect();
    space::run(&Arc::new(extended), Engine::Automatic, control, Inquiry { view, hidden, claims }, drop)
}

impl space::Job for Inquiry {
    type Event = ();
    type Output = Insight;

    fn run<S: Space>(&self, space: &mut S, _: &dyn Fn(())) -> Stoppable<Insight> {
        let space = &*space;
        let alike = space.satisfying(self.view)?.intersect(Logic::new(space)?.world())?;
        let mut insight =
            Insight { states: space.count(&alike).to_string(), possible: BTreeMap::new(), known: Vec::new() };
        if alike.is_empty() {
            return Ok(insight);
        }
        for variable in &self.hidden {
            insight.possible.insert(*variable, possible_values(space, &alike, *variable)?);
        }
        for claim in &self.claims {
            insight.known.push(match claim {
                Some((value, has_it)) => alike.lies_in(&space.condition(*has_it)?)?.then_some(*value),
                None => None,
            });
        }
        Ok(insight)
    }
}

fn possible_values<S: Space>(space: &S, states: &S::Set, variable: VarId) -> Stoppable<Vec<i64>> {
    let (mut rest, mut values) = (states.clone(), Vec::new());
    while !rest.is_empty() && values.len() <= MOST_VALUES {
        space.control().proceed()?;
        let example = space.least(&rest)?;
        values.push(space.state(&example)[variable]);
        rest = rest.minus(&space.lookalikes(&[variable], &example)?)?;
    }
    values.sort_unstable();
    Ok(values)
}
