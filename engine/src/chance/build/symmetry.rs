//! Finds agents that can be counted instead of listed.
//!
//! Templates only suggest which agents may be alike. A class is accepted once renaming its agents is
//! seen to turn every guard, rule and condition of the model into the one that should take its place.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use index_vec::index_vec;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::normal::{Form, Forms, Renamed};
use super::renaming::{Renaming, Writers};
use crate::chance::effort::{Attempt, Effort};
use crate::model::{AgentId, Bounds, ENVIRONMENT, Expr, ExprId, Model, VarId};
use crate::space::Packing;

/// How many groups of one side's agents of a template are tried as classes. The rest are listed.
const MAX_GROUPS: usize = 18;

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
                    search.split(whole.part(side), &mut found, effort)?;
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
    /// One form for all that a renaming must keep, once it is needed.
    whole: Option<Form>,
    writers: Writers,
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
        let unchanged = Renamed::new(model, Expr::clone as _);
        Self { model, conditions, forms: Forms::default(), unchanged, whole: None, writers }
    }

    /// Each comparison is a pass over the model, so groups are guessed, and compared as wholes.
    fn split(&mut self, candidates: Class, found: &mut Symmetry, effort: &mut Effort) -> Attempt<()> {
        let (mut groups, first) = (VecDeque::from([candidates]), found.classes.len());
        for _ in 0..MAX_GROUPS {
            groups.retain(|group| group.agents.len() > 1);
            let Some(group) = groups.pop_front() else { break };
            let likeness = self.likeness_of_all(&group, effort)?;
            if likeness != Likeness::Different {
                found.hides_faults |= likeness == Likeness::ApartFromFaults;
                found.classes.push(group);
                continue;
            }
            let mut parts = self.by_use(&group, false, effort)?;
            if parts.len() == 1 {
                let alike = self.like_the_first(&group, effort)?;
                let rest = (0..group.agents.len()).filter(|at| alike.binary_search(at).is_err()).collect();
                parts = vec![alike, rest];
            }
            groups.extend(parts.into_iter().map(|part| group.part(part)));
        }
        found.classes[first..].sort_by_key(|class| class.agents[0]);
        Ok(())
    }

    /// The positions of the first agent's class. It is for agents that are all used in the same way and yet are not
    /// all alike, as in a ring or in two equal teams.
    fn like_the_first(&mut self, group: &Class, effort: &mut Effort) -> Attempt<Vec<usize>> {
        let (parts, mut alike) = (self.by_use(group, true, effort)?, vec![0]);
        let mut are_alike = |others: &[usize]| {
            let likeness = self.likeness_of_all(&group.part([0].iter().chain(others).copied()), effort);
            likeness.map(|likeness| likeness != Likeness::Different)
        };
        for part in parts {
            if are_alike(&part)? {
                alike.extend(part);
            } else if are_alike(&part[..1])? {
                for other in part {
                    alike.extend(are_alike(&[other])?.then_some(other));
                }
            }
        }
        alike.sort_unstable();
        Ok(alike)
    }

    /// One swap and one rotation generate every permutation.
    fn likeness_of_all(&mut self, class: &Class, effort: &mut Effort) -> Attempt<Likeness> {
        match self.likeness(&class.part([0, 1]), effort)? {
            swapped if swapped == Likeness::Different || class.agents.len() == 2 => Ok(swapped),
            swapped => Ok(swapped.min(self.likeness(class, effort)?)),
        }
    }

    /// How the model compares to itself when each of some agents takes the next one's place.
    fn likeness(&mut self, cycle: &Class, effort: &mut Effort) -> Attempt<Likeness> {
        let model = self.model;
        let renaming = Renaming::new(model, &self.writers, cycle, |at| (at + 1) % cycle.agents.len());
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

    /// The agents' positions in groups, largest first, by how the model uses them. Agents that are alike stay
    /// together. With `apart`, the first agent can be told from the others, and is left out.
    fn by_use(&mut self, class: &Class, apart: bool, effort: &mut Effort) -> Attempt<Vec<Vec<usize>>> {
        let (model, skipped) = (self.model, usize::from(apart));
        effort.spend(model.exprs.count() as u64)?;
        let whole = *self.whole.get_or_insert_with(|| self.unchanged.whole(&mut self.forms, self.conditions));
        let merged = Renaming::new(model, &self.writers, class, |at| at.min(skipped));
        let (mut picks, mut firings, mut reads) =
            (vec![0u64; model.agents.len()], vec![0; model.updates.len()], vec![0; model.variables.len()]);
        for (leaf, digest) in self.forms.uses(whole, |leaf| merged.leaf(leaf)) {
            let sum = match leaf {
                Expr::Picked(agent, _) => &mut picks[agent.index()],
                Expr::Fired(update, _) => &mut firings[update.index()],
                Expr::Variable(variable) => &mut reads[variable.index()],
                _ => continue,
            };
            *sum = sum.wrapping_add(digest);
        }
        let mut groups: IndexMap<Vec<u64>, Vec<usize>, FxBuildHasher> = IndexMap::default();
        for (at, (agent, variables)) in class.agents.iter().zip(&class.variables).enumerate().skip(skipped) {
            let digests = variables.iter().map(|variable| reads[variable.index()]);
            groups.entry(digests.chain([picks[agent.index()], firings[agent.index()]]).collect()).or_default().push(at);
        }
        let mut groups = Vec::from_iter(groups.into_values());
        groups.sort_by_key(|group| Reverse(group.len()));
        Ok(groups)
    }
}
