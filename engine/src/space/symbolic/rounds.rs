//! The conditions that make up a round, as factors of a relation.

use std::collections::BTreeMap;

use super::encode::Encoder;
use super::kernel::Bdd;
use super::layout::Slot;
use super::relation::{Factor, Schedule, cluster};
use crate::control::Stoppable;
use crate::model::{ActionId, AgentId, Timing};
use crate::space::{Denials, StateSet, Via};

pub struct Rounds {
    /// For each agent: it picks a legal move, denials aside.
    acts: Vec<Bdd>,
    denied: BTreeMap<(AgentId, ActionId), Bdd>,
    /// The picks are legal, under the denials and the timing.
    picks: Vec<Factor>,
    /// The rules that something reads may fire.
    firings: Vec<Factor>,
    faults: Vec<Bdd>,
    /// No fault is met, and the next state is the one that the choices lead to.
    effects: Vec<Factor>,
}

impl Rounds {
    pub fn new(encoder: &Encoder) -> Stoppable<Self> {
        let model = encoder.model;
        let acts = model.agents.indices().map(|agent| encoder.acts(agent)).collect::<Stoppable<_>>()?;
        let firings =
            model.observed_updates().into_iter().map(|update| encoder.firing_is_legal(update).map(Factor::new));
        let faults: Vec<Bdd> =
            model.faults.iter().map(|fault| encoder.condition(fault.when)).collect::<Stoppable<_>>()?;
        let mut is_assigned = vec![false; model.variables.len()];
        model
            .updates
            .iter()
            .flat_map(|update| update.variables())
            .for_each(|variable| is_assigned[variable.index()] = true);
        let constants = model.stored_variables().filter(|variable| !is_assigned[variable.index()]);
        let effects = (model.stored_updates().map(|(update, _)| encoder.effect(update)))
            .chain(constants.map(|variable| encoder.unchanged(variable)))
            .chain(faults.iter().map(Bdd::not))
            .map(|effect| effect.map(Factor::new))
            .collect::<Stoppable<_>>()?;
        let firings = firings.collect::<Stoppable<_>>()?;
        let mut rounds = Self { acts, denied: BTreeMap::new(), picks: Vec::new(), firings, faults, effects };
        rounds.deny(encoder, &Denials::new())?;
        Ok(rounds)
    }

    pub fn deny(&mut self, encoder: &Encoder, denials: &Denials) -> Stoppable<()> {
        self.denied.clear();
        let mut acts = self.acts.clone();
        for (&(agent, action), views) in denials {
            let views = views.iter().map(|view| encoder.having_view(agent, view));
            let denied = encoder.kernel.any(views.collect::<Stoppable<_>>()?)?;
            let denied = encoder.defined(&encoder.model.agents[agent].seen_variables(), &denied)?;
            let taken = encoder.picked_any(agent, encoder.model.agents[agent].moves_of(action))?;
            acts[agent.index()] = acts[agent.index()].minus(&denied.and(&taken)?)?;
            self.denied.insert((agent, action), denied);
        }
        let turns = (encoder.model.timing == Timing::Interleaved).then(|| encoder.one_acts(&acts)).transpose()?;
        for (agent, acts) in encoder.model.agents.indices().zip(&mut acts).filter(|_| turns.is_some()) {
            *acts = acts.or(&encoder.picked(agent, None)?)?;
        }
        self.picks = acts.into_iter().map(Factor::new).chain(turns.map(Factor::of_turns)).collect();
        Ok(())
    }

    pub fn denied(&self, agent: AgentId, action: ActionId) -> Option<&Bdd> {
        self.denied.get(&(agent, action))
    }

    /// The rounds that have a successor and count as a step.
    pub fn steps(&self, encoder: &Encoder, via: &Via) -> Stoppable<Vec<Factor>> {
        let counts = match via {
            Via::Any => encoder.kernel.constant(true),
            Via::Taking(agent, moves) => encoder.picked_any(*agent, moves.iter().copied())?,
            Via::Changing(variables) => encoder.one_changes(variables)?,
        };
        let factors = [&self.picks[..], &self.firings, &self.effects, &[Factor::new(counts)]].concat();
        let (Via::Taking(actor, _), Timing::Interleaved) = (via, encoder.model.timing) else { return Ok(factors) };
        // All the others are idle, which leaves little of most factors.
        let (layout, mut values) = (encoder.layout, vec![None; 2 * encoder.layout.bits() as usize]);
        let others = encoder.model.agents.indices().filter(|agent| agent != actor);
        let idle = others.flat_map(|agent| layout.spell(Slot::Pick(agent), layout.pick_code(None)));
        idle.for_each(|(level, value)| values[level as usize] = Some(value));
        factors.iter().map(|factor| factor.assuming(encoder.kernel, &values)).collect()
    }

    /// The steps in which an agent takes an action, whatever it is denied.
    pub fn ventures(&self, encoder: &Encoder, agent: AgentId, action: ActionId) -> Stoppable<Vec<Factor>> {
        let mut factors = self.steps(encoder, &Via::Taking(agent, encoder.model.agents[agent].moves_of(action)))?;
        factors[agent.index()] = Factor::new(self.acts[agent.index()].clone());
        Ok(factors)
    }

    /// The rounds from some states that are refused.
    pub fn refused(&self, encoder: &Encoder, from: &Bdd) -> Stoppable<Vec<Factor>> {
        let met = self.refusals(encoder)?.iter().map(|refusal| refusal.and(from)).collect::<Stoppable<_>>()?;
        Ok([&[Factor::new(encoder.kernel.any(met)?)], &self.picks[..], &self.firings].concat())
    }

    /// The states among `within` that have a round that is refused.
    pub fn refusing(&self, encoder: &Encoder, within: &Bdd) -> Stoppable<Bdd> {
        let (kernel, layout, refusals) = (encoder.kernel, encoder.layout, self.refusals(encoder)?);
        if refusals.is_empty() {
            return Ok(kernel.constant(false));
        }
        let choices = cluster(kernel, layout, [&self.picks[..], &self.firings].concat(), |_| false)?;
        let schedule = Schedule::new(kernel, layout, &choices, |level| layout.is_choice(level))?;
        let refusing = refusals.into_iter().map(|refusal| schedule.apply(kernel, refusal)?.and(within));
        kernel.any(refusing.collect::<Stoppable<_>>()?)
    }

    /// Conditions on a round, any one of which refuses it.
    fn refusals(&self, encoder: &Encoder) -> Stoppable<Vec<Bdd>> {
        let mut refusals = self.faults.clone();
        if refusals.is_empty() {
            refusals = encoder
                .model
                .stored_updates()
                .map(|(update, _)| encoder.oversteps(update))
                .collect::<Stoppable<_>>()?;
        }
        refusals.retain(|refusal| !refusal.is_empty());
        Ok(refusals)
    }
}
