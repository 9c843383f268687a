//! Finds a real step, in the smallest system that has one, that breaks an induction.

use std::sync::Arc;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::Halt;
use super::agents::{Agent, Agents, combinations};
use super::circuit::Fuel;
use super::induction::Stage;
use super::report::Breach;
use super::terms::{Range, Symbol, Term};
use super::theory::{Argument, Claim, Party, Theory};
use crate::model::{AgentId, Model, MoveId, State};
use crate::step::{Ending, Picks, Refusal, Trace};

const LARGEST: usize = 6;

/// A solution of a solver whose agents are numbered, in the terms of the model of that size.
pub struct Solution<'a> {
    pub theory: &'a Theory<'a>,
    pub agents: &'a Agents,
    pub model: &'a Model,
}

/// The stepper has confirmed the step. Its first state satisfies the hypotheses.
pub fn find(
    theory: &Theory,
    stage: Stage,
    (goal, hypotheses): (Claim, &[Term]),
    model_of_size: &mut dyn FnMut(usize) -> Option<Arc<Model>>,
    fuel: &Fuel,
) -> Result<Option<Breach>, Halt> {
    let observed = Vec::from_iter(theory.terms.functions.indices());
    for size in 1..=LARGEST {
        let mut ground = stage.ground(theory, Agents::closed(theory, size, fuel)?)?;
        for hypothesis in hypotheses.iter().filter(|_| stage != Stage::Base) {
            let holds = ground.premise(&theory.terms, *hypothesis)?;
            ground.circuit().clause([holds]);
        }
        for claim in [None, Some(goal)] {
            if let Some(assumptions) = stage.counterexample(theory, &mut ground, claim)?
                && ground.is_satisfiable(&theory.terms, &observed, &assumptions)?
                && let Some(model) = model_of_size(size)
                && let Some(trace) =
                    (Solution { theory, agents: &ground.agents, model: &model }).trace(stage, claim.is_none())
            {
                return Ok(Some(Breach { size: size as i64, model, trace, is_fault: claim.is_none() }));
            }
        }
    }
    Ok(None)
}

impl Solution<'_> {
    pub fn state(&self, is_next: bool) -> Option<State> {
        let (theory, mut values) = (self.theory, FxHashMap::default());
        for variable in &theory.variables {
            let symbol = if is_next { variable.next } else { variable.now };
            let function = &theory.terms.functions[symbol];
            let members = Vec::from_iter(function.arguments.iter().map(|sort| self.members(*sort)));
            for tuple in combinations(&members) {
                let (numbers, agents): (Vec<String>, Vec<Agent>) =
                    tuple.iter().map(|(n, of)| (n.to_string(), *of)).unzip();
                let (owner, name) = variable.spell(theory, &numbers);
                let value = self.value(symbol, &agents)?;
                let position = |names: &[i64]| names.iter().position(|name| *name == value).map(|at| at as i64);
                values.insert(
                    format!("{owner}.{name}"),
                    if let Range::Names(names) = &function.range { position(names)? } else { value },
                );
            }
        }
        self.model.variables.indices().map(|id| values.get(&self.model.variable_name(id)).copied()).collect()
    }

    fn trace(&self, stage: Stage, is_fault: bool) -> Option<Trace> {
        let (model, before) = (self.model, self.state(false)?);
        let mut trace = Trace::starting_at(before.clone());
        if !matches!(stage, Stage::Step(_)) {
            return Some(trace);
        }
        let after = if is_fault { None } else { Some(self.state(true)?) };
        let round = model.complete_round(&before, self.picks()?, after.as_ref())?;
        match model.successor(&before, &round) {
            Ok(after) => trace.push(round, after),
            Err(Refusal::Fault(fault)) => trace.ending = Ending::Fault(round, fault),
            Err(_) => return None,
        }
        Some(trace)
    }

    /// A sort's agents, each with its number.
    fn members(&self, sort: usize) -> Vec<(i64, Agent)> {
        (1..).zip(self.agents.active(sort).iter().copied()).collect()
    }

    /// An agent is its number, and `none` is 0.
    fn value(&self, symbol: Symbol, agents: &[Agent]) -> Option<i64> {
        let function = &self.theory.terms.functions[symbol];
        let value = self.agents.value(&self.theory.terms, symbol, &agents[..function.arguments.len()])?;
        let Range::Agents { sort, .. } = function.range else { return Some(value) };
        Some(self.members(sort).into_iter().find(|(_, agent)| *agent as i64 == value).map_or(0, |(number, _)| number))
    }

    fn picks(&self) -> Option<Picks> {
        let mut picks = IndexVec::new();
        for party in &self.theory.parties {
            for (number, agent) in if party.number == 0 { self.members(party.machine) } else { vec![(party.number, 0)] }
            {
                let takes_part = party.actor.is_none_or(|actor| self.value(actor, &[]) == Some(number));
                picks.push(if takes_part { self.pick(party, agent, picks.next_idx()) } else { None });
            }
        }
        (picks.len() == self.model.agents.len()).then_some(picks)
    }

    fn pick(&self, party: &Party, agent: Agent, id: AgentId) -> Option<MoveId> {
        let code = self.value(party.pick, &[agent])?;
        let taken = party.moves.iter().find(|of| of.code == code)?;
        let spell = |argument: &Argument| match argument {
            Argument::Fixed(kind, value) => Some(self.theory.spell(kind, *value)),
            Argument::Chosen(_, symbol) => Some(self.theory.spell(&argument.kind(), self.value(*symbol, &[agent])?)),
        };
        let arguments: Vec<String> = taken.arguments.iter().map(spell).collect::<Option<_>>()?;
        let agent = self.model.agents.get(id)?;
        agent.moves.position(|of| {
            of.transitions.first() == taken.transition.as_ref() && agent.actions[of.action].arguments == arguments
        })
    }
}
