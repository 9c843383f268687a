//! Finds agents that can be counted instead of listed.
//!
//! Templates only suggest which agents may be alike. A class is accepted once renaming its agents is
//! seen to turn every guard, rule and condition of the model into the one that should take its place.

use std::collections::{BTreeMap, BTreeSet};

use index_vec::{IndexVec, index_vec};
use num_bigint::BigUint;

use super::normal::{Form, Forms, Renamed};
use crate::chance::effort::{Attempt, Effort};
use crate::model::{AgentId, Bounds, ENVIRONMENT, Expr, ExprId, Model, Rule, UpdateId, VarId};
use crate::space::Packing;

/// A template whose agents fall into more classes than this has the rest listed.
const MAX_CLASSES: usize = 6;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Symmetry {
    pub classes: Vec<Class>,
    /// A search that counts the classes' agents may miss a fault, unless this is false.
    pub hides_faults: bool,
}

/// At least two agents of one side, in order, that any permutation leaves alike.
#[derive(Clone, Debug, PartialEq)]
pub struct Class {
    pub agents: Vec<AgentId>,
    /// Each agent's local state: its variables, and its elements of the environment's arrays.
    pub variables: Vec<Vec<VarId>>,
    /// The ranges of one agent's variables, which fit into a word together.
    ranges: Vec<Bounds>,
}

impl Symmetry {
    /// The classes that leave the conditions as they are, and keep members apart from other agents.
    pub fn of(model: &Model, members: &[AgentId], conditions: &[ExprId], effort: &mut Effort) -> Attempt<Self> {
        let mut templates: BTreeMap<_, Vec<AgentId>> = BTreeMap::new();
        model.agents.iter_enumerated().for_each(|(id, agent)| templates.entry(agent.machine).or_default().push(id));
        templates.retain(|_, agents| agents.len() > 1);
        if templates.is_empty() || !model.derived.is_empty() {
            return Ok(Self::default());
        }
        let (mut search, mut symmetry) = (Search::new(model, conditions), Self::default());
        for agents in templates.values() {
            let mut best = Self::default();
            for whole in candidates(model, agents) {
                let mut found = Self::default();
                for is_member in [true, false] {
                    let side = (0..agents.len()).filter(|at| members.contains(&agents[*at]) == is_member);
                    search.split(&whole.part(side), &mut found, effort)?;
                }
                best = std::cmp::max_by_key(found, best, Self::counted);
            }
            symmetry.classes.extend(best.classes);
            symmetry.hides_faults |= best.hides_faults;
        }
        Ok(symmetry)
    }

    /// Turns a state into the one that stands for it, in which each class's local states are in order.
    pub fn sort(&self, packing: &Packing, state: &mut [u64], codes: &mut Vec<(u64, usize)>) {
        for class in &self.classes {
            class.codes(packing, state, codes);
            if !codes.is_sorted() {
                codes.sort_unstable();
                for (variables, (code, _)) in class.variables.iter().zip(codes.iter()) {
                    class.write(packing, state, variables, *code);
                }
            }
        }
    }

    /// How many states a sorted one stands for.
    pub fn orbit(&self, packing: &Packing, state: &[u64], codes: &mut Vec<(u64, usize)>) -> BigUint {
        let mut size = BigUint::from(1u8);
        for class in &self.classes {
            class.codes(packing, state, codes);
            let ranks = codes.chunk_by(|a, b| a.0 == b.0).flat_map(|run| 1..=run.len());
            size = (1usize..).zip(ranks).fold(size, |size, (placed, rank)| size * placed / rank);
        }
        size
    }

    fn counted(&self) -> usize {
        self.classes.iter().map(|class| class.agents.len() - 1).sum()
    }
}

impl Class {
    /// Each agent's local state as a number, with the agent's position in the class.
    pub fn codes(&self, packing: &Packing, state: &[u64], codes: &mut Vec<(u64, usize)>) {
        codes.clear();
        let code = |variables: &Vec<VarId>| {
            let fields = variables.iter().zip(&self.ranges);
            fields.fold(0, |code, (id, range)| code << range.bits() | (packing.get(state, *id) - range.low) as u64)
        };
        codes.extend(self.variables.iter().map(code).zip(0..));
    }

    fn write(&self, packing: &Packing, state: &mut [u64], variables: &[VarId], mut code: u64) {
        for (variable, range) in variables.iter().zip(&self.ranges).rev() {
            packing.set(state, *variable, (code & ((1 << range.bits()) - 1)) as i64 + range.low);
            code >>= range.bits();
        }
    }

    /// Nothing if the agents' variables do not line up.
    fn new(model: &Model, agents: &[AgentId], variables: Vec<Vec<VarId>>) -> Option<Self> {
        let ranges_of = |own: &[VarId]| Vec::from_iter(own.iter().map(|id| model.variables[*id].domain.bounds()));
        let ranges = ranges_of(&variables[0]);
        let fits = ranges.iter().map(|range| range.bits()).sum::<u32>() < u64::BITS;
        (fits && variables.iter().all(|own| ranges_of(own) == ranges)).then(|| Self {
            agents: agents.to_vec(),
            variables,
            ranges,
        })
    }

    fn part(&self, positions: impl IntoIterator<Item = usize>) -> Self {
        let (agents, variables) = positions.into_iter().map(|at| (self.agents[at], self.variables[at].clone())).unzip();
        Self { agents, variables, ranges: self.ranges.clone() }
    }
}

/// Guesses at the local states of a template's agents. An array as long as the template is large
/// may have an element per agent, or may not.
fn candidates(model: &Model, agents: &[AgentId]) -> Vec<Class> {
    let mut own = vec![Vec::new(); agents.len()];
    for (id, variable) in model.variables.iter_enumerated() {
        if let Ok(at) = agents.binary_search(&variable.owner) {
            own[at].push(id);
        }
    }
    let shared = model.variables_of(|owner| owner == ENVIRONMENT);
    let arrays = shared.chunk_by(|a, b| model.variables[*a].origin == model.variables[*b].origin);
    let mut with_arrays = own.clone();
    for array in arrays.filter(|array| array.len() == agents.len()) {
        with_arrays.iter_mut().zip(array).for_each(|(variables, element)| variables.push(*element));
    }
    let mut guesses = vec![own, with_arrays];
    guesses.dedup();
    guesses.into_iter().filter_map(|variables| Class::new(model, agents, variables)).collect()
}

struct Search<'a> {
    model: &'a Model,
    conditions: &'a [ExprId],
    forms: Forms,
    unchanged: Renamed<'a, fn(&Expr) -> Expr>,
    writers: IndexVec<VarId, Option<UpdateId>>,
}

/// A permutation of agents, and of what belongs to them.
struct Renaming {
    agents: IndexVec<AgentId, AgentId>,
    variables: IndexVec<VarId, VarId>,
    updates: IndexVec<UpdateId, UpdateId>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    Different,
    ApartFromFaults,
    Same,
}

impl<'a> Search<'a> {
    fn new(model: &'a Model, conditions: &'a [ExprId]) -> Self {
        let mut writers = index_vec![None; model.variables.len()];
        for (id, update) in model.updates.iter_enumerated() {
            update.variables().into_iter().for_each(|variable| writers[variable] = Some(id));
        }
        Self { model, conditions, forms: Forms::default(), unchanged: Renamed::new(model, Expr::clone), writers }
    }

    fn split(&mut self, candidates: &Class, found: &mut Symmetry, effort: &mut Effort) -> Attempt<()> {
        let mut rest: Vec<usize> = (0..candidates.agents.len()).collect();
        for _ in 0..MAX_CLASSES {
            if rest.len() < 2 {
                break;
            }
            // One swap and one rotation generate every permutation.
            let mut likeness = self.likeness(&candidates.part(rest[..2].iter().copied()), effort)?;
            if likeness != Likeness::Different {
                likeness = likeness.min(self.likeness(&candidates.part(rest.iter().copied()), effort)?);
            }
            let mut class = std::mem::take(&mut rest);
            if likeness == Likeness::Different {
                likeness = Likeness::Same;
                for other in class.split_off(1) {
                    match self.likeness(&candidates.part([class[0], other]), effort)? {
                        Likeness::Different => rest.push(other),
                        alike => {
                            likeness = likeness.min(alike);
                            class.push(other);
                        }
                    }
                }
            }
            found.hides_faults |= likeness == Likeness::ApartFromFaults;
            found.classes.extend((class.len() > 1).then(|| candidates.part(class)));
        }
        Ok(())
    }

    /// How the model compares to itself when each of some agents takes the next one's place.
    fn likeness(&mut self, cycle: &Class, effort: &mut Effort) -> Attempt<Likeness> {
        let (model, renaming) = (self.model, self.rotation(cycle));
        effort.spend(model.exprs.count() as u64)?;
        let mut renamed = Renamed::new(model, |leaf| renaming.leaf(leaf));
        let (forms, unchanged) = (&mut self.forms, &mut self.unchanged);
        let mut becomes = |old: ExprId, new: ExprId| renamed.form(forms, old) == unchanged.form(forms, new);
        let is_kept = self.conditions.iter().chain([&model.initial]).all(|condition| becomes(*condition, *condition))
            && renaming.keeps_agents(model, &mut becomes)
            && renaming.keeps_updates(model, &mut becomes);
        if !is_kept {
            return Ok(Likeness::Different);
        }
        let old: BTreeSet<Form> = model.faults.iter().map(|fault| unchanged.form(forms, fault.when)).collect();
        let keeps_faults = model.faults.iter().all(|fault| old.contains(&renamed.form(forms, fault.when)));
        Ok(if keeps_faults { Likeness::Same } else { Likeness::ApartFromFaults })
    }

    fn rotation(&self, cycle: &Class) -> Renaming {
        let model = self.model;
        let mut renaming = Renaming {
            agents: model.agents.indices().collect(),
            variables: model.variables.indices().collect(),
            updates: model.updates.indices().collect(),
        };
        for (at, agent) in cycle.agents.iter().enumerate() {
            let next = (at + 1) % cycle.agents.len();
            renaming.agents[*agent] = cycle.agents[next];
            renaming.updates[agent.index()] = UpdateId::new(cycle.agents[next].index());
            for (old, new) in cycle.variables[at].iter().zip(&cycle.variables[next]) {
                renaming.variables[*old] = *new;
                if let (Some(old), Some(new)) = (self.writers[*old], self.writers[*new]) {
                    renaming.updates[old] = new;
                }
            }
        }
        renaming
    }
}

impl Renaming {
    fn leaf(&self, leaf: &Expr) -> Expr {
        match *leaf {
            Expr::Variable(variable) => Expr::Variable(self.variables[variable]),
            Expr::Picked(agent, picked) => Expr::Picked(self.agents[agent], picked),
            Expr::Fired(update, rule) => Expr::Fired(self.updates[update], rule),
            _ => leaf.clone(),
        }
    }

    fn keeps_agents(&self, model: &Model, becomes: &mut impl FnMut(ExprId, ExprId) -> bool) -> bool {
        model.agents.iter().zip(&self.agents).all(|(old, new)| {
            let new = &model.agents[*new];
            old.moves.len() == new.moves.len()
                && becomes(old.finished, new.finished)
                && old.moves.indices().all(|id| {
                    becomes(old.moves[id].guard, new.moves[id].guard)
                        && becomes(old.action_of(id).allowed, new.action_of(id).allowed)
                })
        })
    }

    fn keeps_updates(&self, model: &Model, becomes: &mut impl FnMut(ExprId, ExprId) -> bool) -> bool {
        // An agent's outcomes are counted along with its picks, so its update must follow it.
        let is_permutation = self.updates.iter().collect::<BTreeSet<_>>().len() == self.updates.len()
            && self.agents.iter().zip(&self.updates).all(|(agent, update)| agent.index() == update.index());
        is_permutation
            && model.updates.iter().zip(&self.updates).all(|(old, new)| {
                let (old, new) = (&old.rules, &model.updates[*new].rules);
                old.len() == new.len() && old.iter().zip(new).all(|(old, new)| self.keeps_rule(old, new, becomes))
            })
    }

    fn keeps_rule(&self, old: &Rule, new: &Rule, becomes: &mut impl FnMut(ExprId, ExprId) -> bool) -> bool {
        let keeps_chance = match (old.chance, new.chance) {
            (Some(old), Some(new)) => {
                becomes(old.numerator, new.numerator) && becomes(old.denominator, new.denominator)
            }
            (old, new) => old == new,
        };
        keeps_chance
            && becomes(old.when, new.when)
            && old.assignments.len() == new.assignments.len()
            && (old.assignments.iter().zip(&new.assignments))
                .all(|(old, new)| self.variables[old.0] == new.0 && becomes(old.1, new.1))
    }
}
