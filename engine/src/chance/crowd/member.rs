//! The local states that one agent of a crowd can be in, and the ways between them.

use indexmap::IndexSet;

use crate::chance::effort::{Attempt, Effort, refuse};
use crate::chance::rewrite::Substitution;
use crate::model::{AgentId, Expr, ExprId, Model, MoveId, Rule, RuleId, UpdateId, VarId};

const MAX_LOCAL_STATES: usize = 512;

/// The agent's rules and faults must read nothing of the crowd but the agent itself.
pub struct Member {
    agent: AgentId,
    variables: Vec<VarId>,
    /// The initial ones come first.
    pub states: IndexSet<Vec<i64>>,
    pub initial: usize,
    pub ways: Vec<Way>,
}

/// A move from a local state. Its conditions read the rest of the model.
pub struct Way {
    pub from: usize,
    pub picked: MoveId,
    pub guard: ExprId,
    /// The other local states that it may lead to, and when.
    pub steps: Vec<(ExprId, usize)>,
    pub is_faulty: ExprId,
}

impl Member {
    pub fn of(model: &mut Model, agent: AgentId, is_faulty: ExprId, effort: &mut Effort) -> Attempt<Self> {
        let variables = model.variables_of(|owner| owner == agent);
        let mut member = Self { agent, variables, states: IndexSet::new(), initial: 0, ways: Vec::new() };
        member.states = member.initial_states(model)?.into_iter().collect();
        member.initial = member.states.len();
        let mut from = 0;
        while from < member.states.len() {
            for picked in model.agents[agent].moves.indices() {
                effort.spend(256 * model.updates[agent.index()].rules.len() as u64)?;
                member.add_way(model, from, picked, is_faulty)?;
            }
            from += 1;
        }
        Ok(member)
    }

    fn initial_states(&self, model: &mut Model) -> Attempt<Vec<Vec<i64>>> {
        let conjuncts = model.exprs.conjuncts(model.initial);
        let mut options = Vec::new();
        for &variable in &self.variables {
            let is_about = |part: &ExprId| model.exprs.reads([*part]).variables.contains(&variable);
            let parts = Vec::from_iter(conjuncts.iter().copied().filter(is_about));
            let (condition, bounds) = (model.exprs.and(parts), model.variables[variable].domain.bounds());
            if model.exprs.reads([condition]).variables.len() > 1 || bounds.bits() > 16 {
                return too_many(model, self.agent);
            }
            let is_initial = |value: &i64| {
                let value_of = |leaf: &Expr| matches!(leaf, Expr::Variable(_)).then_some(*value);
                Substitution::new(value_of).apply(&mut model.exprs, condition) == ExprId::TRUE
            };
            options.push((bounds.low..=bounds.high).filter(is_initial).collect());
        }
        combinations(&options).map_or_else(|| too_many(model, self.agent), Ok)
    }

    fn add_way(&mut self, model: &mut Model, from: usize, picked: MoveId, is_faulty: ExprId) -> Attempt<()> {
        let (agent, update) = (self.agent, UpdateId::new(self.agent.index()));
        let (variables, state) = (self.variables.clone(), self.states[from].clone());
        let given = |fired: Option<RuleId>| {
            let (variables, state) = (&variables, &state);
            Substitution::new(move |leaf: &Expr| match *leaf {
                Expr::Variable(variable) => variables.binary_search(&variable).ok().map(|at| state[at]),
                Expr::Picked(picker, other) if picker == agent => Some((other == picked).into()),
                Expr::Fired(firing, rule) if firing == update => Some((Some(rule) == fired).into()),
                _ => None,
            })
        };
        let mut before = given(None);
        let guard = before.apply(&mut model.exprs, model.agents[agent].moves[picked].guard);
        if guard == ExprId::FALSE {
            return Ok(());
        }
        let (mut steps, mut faults) = (Vec::new(), vec![before.apply(&mut model.exprs, is_faulty)]);
        for (id, Rule { when, assignments, .. }) in model.updates[update].rules.clone().into_iter_enumerated() {
            let when = before.apply(&mut model.exprs, when);
            if when == ExprId::FALSE {
                continue;
            }
            let is_faulty = given(Some(id)).apply(&mut model.exprs, is_faulty);
            faults.push(model.exprs.and([when, is_faulty]));
            let value = |(variable, old): (&VarId, &i64)| match assignments.iter().find(|(own, _)| own == variable) {
                Some((_, value)) => before.apply(&mut model.exprs, *value),
                None => model.exprs.constant(*old),
            };
            let values = Vec::from_iter(variables.iter().zip(&state).map(value));
            steps.extend(self.steps(model, when, &values)?.into_iter().filter(|(_, to)| *to != from));
        }
        self.ways.push(Way { from, picked, guard, steps, is_faulty: model.exprs.or(faults) });
        Ok(())
    }

    /// The local states that the values may make, each with the condition that they do.
    fn steps(&mut self, model: &mut Model, when: ExprId, values: &[ExprId]) -> Attempt<Vec<(ExprId, usize)>> {
        let range = |(variable, value): (&VarId, &ExprId)| {
            let (domain, bounds) = (model.variables[*variable].domain.bounds(), model.exprs.bounds(*value));
            (domain.low.max(bounds.low)..=domain.high.min(bounds.high)).take(MAX_LOCAL_STATES + 1).collect()
        };
        let targets = combinations(&Vec::from_iter(self.variables.iter().zip(values).map(range)));
        let Some(targets) = targets.filter(|_| self.states.len() <= MAX_LOCAL_STATES) else {
            return too_many(model, self.agent);
        };
        let step = |target: Vec<i64>| {
            let tests = Vec::from_iter(values.iter().zip(&target).map(|(value, to)| model.exprs.equal_to(*value, *to)));
            (model.exprs.and(tests.into_iter().chain([when])), self.states.insert_full(target).0)
        };
        Ok(targets.into_iter().map(step).collect())
    }
}

/// Every way of taking one value from each list, unless there are too many.
fn combinations(options: &[Vec<i64>]) -> Option<Vec<Vec<i64>>> {
    options.iter().try_fold(vec![Vec::new()], |starts, values| {
        let extended = starts.iter().flat_map(|start| values.iter().map(|value| [&start[..], &[*value]].concat()));
        (starts.len() * values.len() <= MAX_LOCAL_STATES).then(|| extended.collect())
    })
}

fn too_many<T>(model: &Model, agent: AgentId) -> Attempt<T> {
    refuse(format!("an agent of {} has more than {MAX_LOCAL_STATES} local states", model.agents[agent].template))
}
