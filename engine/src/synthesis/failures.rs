//! What is wrong with the settings in force.

use std::collections::{BTreeMap, BTreeSet};

use super::refute::{Grounds, Refuter};
use super::targets::Targets;
use crate::control::Stoppable;
use crate::logic::{Claim, Layers, Logic, Path};
use crate::model::{AgentId, Formula, PropertyId, Temporal};
use crate::space::{Space, StateSet};

/// Without a property, the settings are wrong whatever is asked of them.
pub type Failure = (Option<PropertyId>, Grounds);

pub struct Judge<'a, Set> {
    targets: &'a Targets,
    /// States in which the property is lost under any settings. Only a run to one has to be blamed.
    doomed: BTreeMap<PropertyId, Set>,
}

/// Finds the grounds on which one candidate fails.
struct Inquiry<'l, 's, S: Space> {
    logic: &'l Logic<'s, S>,
    targets: &'l Targets,
    ways: usize,
}

impl<'a, Set: StateSet> Judge<'a, Set> {
    /// No denials may be in force yet.
    pub fn new(space: &impl Space<Set = Set>, targets: &'a Targets, properties: &[PropertyId]) -> Stoppable<Self> {
        let mut doomed = BTreeMap::new();
        // Elsewhere, the search for such states has not paid for itself.
        for &id in properties.iter().filter(|_| space.model().floor.is_some()) {
            let mut kept = space.reachable().clone();
            let parts = space.model().properties[id].formula.iter().flat_map(Formula::conjuncts);
            for invariant in parts.filter_map(Formula::invariant) {
                kept = kept.intersect(&possible(space, invariant)?)?;
            }
            doomed.insert(id, space.reachable().minus(&kept)?);
        }
        Ok(Self { targets, doomed })
    }

    /// The states that no solution reaches, if any are known.
    pub fn doomed(&self) -> Stoppable<Option<Set>> {
        let mut sets = self.doomed.values();
        sets.next().map(|first| sets.try_fold(first.clone(), |all, set| all.union(set))).transpose()
    }

    /// How the denials in force leave one of the agents without a legal action, if they do.
    pub fn strandings(
        &self,
        space: &impl Space<Set = Set>,
        agents: &BTreeSet<AgentId>,
        ways: usize,
    ) -> Stoppable<Vec<Failure>> {
        for &agent in agents {
            let (moves, mut offered) = (Vec::from_iter(space.model().agents[agent].moves.indices()), space.empty());
            for action in self.targets.of(agent) {
                offered = offered.union(&space.offered(agent, action)?)?;
            }
            let stranded = offered.minus(&space.legal(agent, &moves)?)?;
            if !stranded.is_empty() {
                let inquiry = Inquiry { logic: &Logic::new(space)?, targets: self.targets, ways };
                let all = inquiry.along_paths(stranded, |refuter, path| refuter.of_stranding(path, agent))?;
                return Ok(all.into_iter().map(|grounds| (None, grounds)).collect());
            }
        }
        Ok(Vec::new())
    }

    /// For denials that strand nobody. No failures only if the settings are a solution. The search ends with the
    /// part of a property that brings them to `most`. Each thing that is wrong is refuted in up to `ways` ways.
    pub fn failures(
        &self,
        space: &impl Space<Set = Set>,
        properties: &[PropertyId],
        most: usize,
        ways: usize,
    ) -> Stoppable<Vec<Failure>> {
        let logic = Logic::new(space)?;
        let inquiry = Inquiry { logic: &logic, targets: self.targets, ways };
        let blaming = |id, all: Vec<Grounds>| all.into_iter().map(move |grounds| (id, grounds));
        let unsound = inquiry.unsoundness()?;
        if !unsound.is_empty() {
            return Ok(blaming(None, unsound).collect());
        }
        for (id, doomed) in properties.iter().filter_map(|id| Some((*id, self.doomed.get(id)?))) {
            let reached = inquiry.reaching(doomed.intersect(space.reachable())?, None)?;
            if !reached.is_empty() {
                return Ok(blaming(Some(id), reached).collect());
            }
        }
        let mut failures = Vec::new();
        for &id in properties {
            let property = &space.model().properties[id];
            for fault in &property.faults {
                failures.extend(blaming(Some(id), inquiry.reaching(space.satisfying(fault.when)?, None)?));
            }
            for part in property.formula.iter().flat_map(Formula::conjuncts) {
                if failures.len() >= most {
                    return Ok(failures);
                }
                failures.extend(blaming(Some(id), inquiry.breaking(part)?));
            }
        }
        Ok(failures)
    }
}

impl<'l, 's, S: Space> Inquiry<'l, 's, S> {
    /// Faults, agents without a legal action, and states without a fair run.
    fn unsoundness(&self) -> Stoppable<Vec<Grounds>> {
        let space = self.logic.space;
        let faulting = space.faulting()?;
        if !faulting.is_empty() {
            return self.along_paths(faulting, Refuter::of_fault);
        }
        for agent in space.model().agents.indices() {
            let stranding = space.stranding(agent)?;
            if !stranding.is_empty() {
                return self.reaching(stranding, None);
            }
        }
        self.along_paths(space.reachable().minus(&self.logic.viable()?)?, Refuter::of_dead_end)
    }

    fn breaking(&self, formula: &'s Formula) -> Stoppable<Vec<Grounds>> {
        if let Some(invariant) = formula.invariant() {
            let broken = Claim::new(invariant, false);
            return self.reaching(self.logic.states_where(broken)?, Some(broken));
        }
        let failing = self.logic.space.initial().minus(&self.logic.states(formula)?)?;
        self.reaching(failing, Some(Claim::new(formula, false)))
    }

    /// The states must not be reached or, if there is a claim, not while it is right in them.
    fn reaching(&self, states: S::Set, claim: Option<Claim<'s>>) -> Stoppable<Vec<Grounds>> {
        self.along_paths(states, |refuter, path| refuter.of_path(path, claim))
    }

    /// Refutes along shortest paths to some of the states, nearest first. To get different refutations, it passes
    /// over a state where an action that was blamed is denied already, or where its agent sees the same as before.
    fn along_paths(
        &self,
        mut states: S::Set,
        refute: impl Fn(Refuter<'l, 's, S>, &Path<S::Set>) -> Stoppable<Grounds>,
    ) -> Stoppable<Vec<Grounds>> {
        let (space, mut found) = (self.logic.space, Vec::<Grounds>::new());
        let mut search = Layers::new(space, space.initial());
        for _ in 0..2 * self.ways {
            if states.is_empty() {
                break;
            }
            let Some(path) = search.nearest(space.reachable(), &states)? else { break };
            let grounds = refute(Refuter::new(self.logic, self.targets), &path)?;
            let blamed = BTreeSet::from_iter(grounds.recent.iter().map(|(it, allows)| (it.agent, it.action, *allows)));
            found.extend(found.last().is_none_or(|last| last.recent != grounds.recent).then_some(grounds));
            if found.len() == self.ways || blamed.is_empty() {
                break;
            }
            for alike in Vec::from_iter(blamed).chunk_by(|one, next| one.0 == next.0) {
                let view = space.model().agents[alike[0].0].seen_variables();
                states = states.minus(&space.lookalikes(&view, path.end())?)?;
                for (agent, action, _) in alike.iter().filter(|(.., allows)| *allows) {
                    states = states.minus(&space.denied(*agent, *action)?)?;
                }
            }
        }
        Ok(found)
    }
}

/// Has every state in which the formula holds under some settings. Settings only take paths away.
fn possible<S: Space>(space: &S, formula: &Formula) -> Stoppable<S::Set> {
    let reachable = space.reachable();
    match formula {
        Formula::Atom(condition, _) => space.satisfying(*condition),
        Formula::Not(operand) if operand.is_plain() => reachable.minus(&possible(space, operand)?),
        Formula::Implies(premise, conclusion) if premise.is_plain() => {
            reachable.minus(&possible(space, premise)?)?.union(&possible(space, conclusion)?)
        }
        Formula::Iff(left, right) if formula.is_plain() => {
            let (left, right) = (possible(space, left)?, possible(space, right)?);
            reachable.minus(&left.union(&right)?.minus(&left.intersect(&right)?)?)
        }
        Formula::And(parts) => {
            parts.iter().try_fold(reachable.clone(), |all, part| all.intersect(&possible(space, part)?))
        }
        Formula::Or(parts) => parts.iter().try_fold(space.empty(), |any, part| any.union(&possible(space, part)?)),
        Formula::Branching(_, temporal) if let Temporal::Eventually(goal, _) = &**temporal => {
            space.until(reachable, &possible(space, goal)?)
        }
        _ => Ok(reachable.clone()),
    }
}
