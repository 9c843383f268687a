//! A first search for traffic rules, among only the plainest: "here, do not take this exit", either at
//! all or while one place ahead is taken.
//!
//! A vehicle has thousands of views, and a refutation rules out few of them at a time. There are few
//! such rules, and each covers many views. What is found is only a hint, which the full search checks
//! and then loosens.

use std::collections::{BTreeMap, BTreeSet};

use batsat::{BasicSolver, Lit, SolverInterface, lbool};

use super::candidates::{Entry, Refutation};
use super::failures::Judge;
use super::targets::Targets;
use crate::control::{Control, Stoppable};
use crate::floor::Plant;
use crate::model::{ActionId, Model, PropertyId};
use crate::space::{Denials, Space};

const MOST_CANDIDATES: usize = 1_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Rule {
    /// Of vehicles that share settings.
    kind: usize,
    position: usize,
    exit: ActionId,
    /// Without one, the exit is closed.
    sensor: Option<usize>,
}

struct PlainSearch {
    solver: BasicSolver,
    /// Each entry that can matter, with the rules that would deny it.
    entries: BTreeMap<Entry, Vec<Rule>>,
    rules: BTreeMap<Rule, Lit>,
    /// For a list of rules: none of them is chosen.
    spared: BTreeMap<Vec<Rule>, Lit>,
    /// Assumptions that are given up, from the end of the list, where they stand in the way.
    preferences: Vec<Lit>,
}

/// The entries that some plain solution denies. It needs a space without denials, and leaves some in force.
pub fn denials<S: Space>(
    space: &mut S,
    judge: &Judge<S::Set>,
    targets: &Targets,
    properties: &[PropertyId],
) -> Stoppable<Option<Vec<Entry>>> {
    let Some(entries) = entries(space, targets)? else { return Ok(None) };
    let mut search = PlainSearch::new(entries, space.control().clone());
    let mut refute = |search: &PlainSearch, chosen: &BTreeSet<Rule>| {
        space.deny(&search.denials(chosen))?;
        space.control().report(|progress| progress.candidates += 1);
        judge.failures(space, properties, 1, 1).map(|mut failures| failures.pop())
    };
    for _ in 0..MOST_CANDIDATES {
        let Some(mut chosen) = search.propose() else { break };
        if let Some((_, grounds)) = refute(&search, &chosen)? {
            search.rule_out(&grounds.all(), None);
            search.guess(&grounds.recent);
            continue;
        }
        for rule in chosen.clone() {
            chosen.remove(&rule);
            chosen.extend(refute(&search, &chosen)?.map(|_| rule));
        }
        return Ok(Some(search.denied(&chosen).cloned().collect()));
    }
    Ok(None)
}

/// Nothing unless only vehicles' exits are to be configured.
fn entries(space: &impl Space, targets: &Targets) -> Stoppable<Option<BTreeMap<Entry, Vec<Rule>>>> {
    let model = space.model();
    let Some(plant) = model.floor.as_deref().filter(|plant| targets.actions.iter().all(|it| plant.is_exit(it.0, it.1)))
    else {
        return Ok(None);
    };
    let mut entries = BTreeMap::new();
    for (kind, &agent) in
        targets.kinds.iter().enumerate().flat_map(|(kind, agents)| agents.iter().map(move |it| (kind, it)))
    {
        for action in targets.of(agent) {
            for view in space.views(agent, &space.offered(agent, action)?)? {
                let is_pinned = targets.is_pinned(model, agent, action, &view);
                let entry = Entry { agent, action, view };
                let rules = if is_pinned { Vec::new() } else { rules_against(model, plant, kind, &entry) };
                entries.insert(entry, rules);
            }
        }
    }
    Ok(Some(entries))
}

fn rules_against(model: &Model, plant: &Plant, kind: usize, entry: &Entry) -> Vec<Rule> {
    let vehicle = plant.vehicle(entry.agent).expect("only vehicles have exits");
    let value = |variable| {
        let mut seen = model.agents[entry.agent].view.iter().zip(&entry.view);
        seen.find(|(seen, _)| seen.variable == variable).map_or(0, |(_, value)| *value)
    };
    let (position, exit) = (value(vehicle.variables.place) as usize, entry.action);
    let ahead = plant.sensors_ahead(vehicle, position, exit.index());
    let taken = ahead.into_iter().filter(|sensor| value(vehicle.variables.sensors[*sensor]) != 0);
    let closed = (plant.network.positions[position].exits.len() > 1).then_some(None);
    taken.map(Some).chain(closed).map(|sensor| Rule { kind, position, exit, sensor }).collect()
}

impl PlainSearch {
    fn new(entries: BTreeMap<Entry, Vec<Rule>>, control: Control) -> Self {
        let mut solver = BasicSolver::default();
        solver.cb_mut().set_stop(move || control.proceed().is_err());
        let rules: BTreeSet<Rule> = entries.values().flatten().copied().collect();
        let rules: BTreeMap<Rule, Lit> =
            rules.into_iter().map(|rule| (rule, Lit::new(solver.new_var(lbool::FALSE, true), true))).collect();
        // Closing a lane is the last resort.
        let preferences = rules.iter().filter(|(rule, _)| rule.sensor.is_none()).map(|(_, closed)| !*closed).collect();
        Self { solver, entries, rules, spared: BTreeMap::new(), preferences }
    }

    fn propose(&mut self) -> Option<BTreeSet<Rule>> {
        while self.solver.solve_limited(&self.preferences) != lbool::TRUE {
            let given_up = self.preferences.iter().rposition(|it| self.solver.unsat_core_contains_var(it.var()))?;
            self.preferences.remove(given_up);
        }
        let chosen = self.rules.iter().filter(|(_, literal)| self.solver.value_lit(**literal) == lbool::TRUE);
        Some(chosen.map(|(rule, _)| *rule).collect())
    }

    /// Prefers to mend a run where it goes wrong, and not somewhere on the way there.
    fn guess(&mut self, recent: &Refutation) {
        let is_followed = Lit::new(self.solver.new_var(lbool::FALSE, true), true);
        self.rule_out(recent, Some(is_followed));
        self.preferences.insert(0, is_followed);
    }

    fn rule_out(&mut self, refutation: &Refutation, premise: Option<Lit>) {
        let mut clause = Vec::from_iter(premise.map(|premise| !premise));
        for (entry, is_allowed) in refutation {
            match self.entries.get(entry).cloned() {
                Some(rules) if *is_allowed => clause.extend(rules.iter().map(|rule| self.rules[rule])),
                Some(rules) => clause.push(self.spared(rules)),
                None => {}
            }
        }
        self.solver.add_clause_reuse(&mut clause);
    }

    fn spared(&mut self, rules: Vec<Rule>) -> Lit {
        *self.spared.entry(rules).or_insert_with_key(|rules| {
            let spared = Lit::new(self.solver.new_var(lbool::FALSE, true), true);
            rules.iter().for_each(|rule| _ = self.solver.add_clause_reuse(&mut vec![!spared, !self.rules[rule]]));
            spared
        })
    }

    fn denied(&self, chosen: &BTreeSet<Rule>) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|(_, rules)| rules.iter().any(|rule| chosen.contains(rule))).map(|(entry, _)| entry)
    }

    fn denials(&self, chosen: &BTreeSet<Rule>) -> Denials {
        let mut denials = Denials::new();
        self.denied(chosen).for_each(|it| denials.entry((it.agent, it.action)).or_default().push(it.view.clone()));
        denials
    }
}
