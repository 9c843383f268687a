//! What is wrong with the settings in force.

use std::collections::BTreeMap;

use super::refute::{Grounds, Refuter};
use super::targets::Targets;
use crate::control::Stoppable;
use crate::logic::Logic;
use crate::model::{Formula, PropertyId, Quantifier, Temporal};
use crate::space::{Space, StateSet};

/// Without a property, the settings are wrong whatever is asked of them.
pub type Failure = (Option<PropertyId>, Grounds);

pub struct Judge<'a, Set> {
    targets: &'a Targets,
    /// States in which the property is lost under any settings. Only a run to one has to be blamed.
    doomed: BTreeMap<PropertyId, Set>,
}

impl<'a, Set: StateSet> Judge<'a, Set> {
    /// No denials may be in force yet.
    pub fn new(space: &impl Space<Set = Set>, targets: &'a Targets, properties: &[PropertyId]) -> Stoppable<Self> {
        let mut doomed = BTreeMap::new();
        // Elsewhere, the search for such states has not paid for itself.
        for &id in properties.iter().filter(|_| space.model().floor.is_some()) {
            let mut kept = space.reachable().clone();
            for part in space.model().properties[id].formula.iter().flat_map(Formula::conjuncts) {
                if let Formula::Branching(Quantifier::All, temporal) = part
                    && let Temporal::Always(invariant, None) = &**temporal
                {
                    kept = kept.intersect(&possible(space, invariant)?)?;
                }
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

    /// At most `most` failures, and none only if the settings are a solution.
    pub fn failures(
        &self,
        space: &impl Space<Set = Set>,
        properties: &[PropertyId],
        most: usize,
    ) -> Stoppable<Vec<Failure>> {
        let logic = Logic::new(space)?;
        let refuter = || Refuter::new(&logic, self.targets);
        let faulting = space.faulting()?;
        if !faulting.is_empty() {
            return Ok(vec![(None, refuter().of_fault(&faulting)?)]);
        }
        for agent in space.model().agents.indices() {
            let stranding = space.stranding(agent)?;
            if !stranding.is_empty() {
                return Ok(vec![(None, refuter().of_reaching(&stranding)?)]);
            }
        }
        let dead_ends = space.reachable().minus(&logic.viable()?)?;
        if !dead_ends.is_empty() {
            return Ok(vec![(None, refuter().of_dead_end(&dead_ends)?)]);
        }
        for (id, doomed) in properties.iter().filter_map(|id| Some((*id, self.doomed.get(id)?))) {
            let reached = doomed.intersect(space.reachable())?;
            if !reached.is_empty() {
                return Ok(vec![(Some(id), refuter().of_reaching(&reached)?)]);
            }
        }
        let mut failures = Vec::new();
        for &id in properties {
            let property = &space.model().properties[id];
            for fault in &property.faults {
                let undefined = space.satisfying(fault.when)?;
                if !undefined.is_empty() {
                    failures.push((Some(id), refuter().of_reaching(&undefined)?));
                }
            }
            for part in property.formula.iter().flat_map(Formula::conjuncts) {
                if failures.len() >= most {
                    return Ok(failures);
                }
                let failing = space.initial().minus(&logic.states(part)?)?;
                if !failing.is_empty() {
                    failures.push((Some(id), refuter().of_failure(part, &failing)?));
                }
            }
        }
        Ok(failures)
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
        Formula::Branching(Quantifier::Exists, temporal) | Formula::Branching(Quantifier::All, temporal)
            if let Temporal::Eventually(goal, _) = &**temporal =>
        {
            space.until(reachable, &possible(space, goal)?)
        }
        _ => Ok(reachable.clone()),
    }
}
