//! The SAT solver's side of synthesis: settings that no refutation so far rules out.

use std::collections::{BTreeMap, BTreeSet};

use batsat::{BasicSolver, Lit, SolverInterface, lbool};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::targets::{Targets, own_views, shared_view};
use crate::control::{Control, Stoppable};
use crate::model::{ActionId, AgentId, Model, PropertyId, State};
use crate::space::{Denials, View};

/// One line of a setting's table.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Entry {
    pub agent: AgentId,
    pub action: ActionId,
    pub view: View,
}

/// Entries with their values, such that all settings that agree with them are wrong.
pub type Refutation = BTreeMap<Entry, bool>;

/// Something that a candidate is asked to meet.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Wish {
    Property(PropertyId),
    /// The agents of the n-th kind share their settings.
    Shared(usize),
    Allowed(Entry),
}

/// An entry gets a variable only when a refutation depends on it. All others allow the action.
pub struct Candidates<'m> {
    model: &'m Model,
    targets: &'m Targets,
    control: &'m Control,
    solver: BasicSolver,
    literals: IndexMap<Wish, Lit, FxBuildHasher>,
    /// Shared views in which to try denying first, under the first agent of their kind.
    hinted: BTreeSet<Entry>,
    /// The agents that a candidate may leave without a legal action. The clauses protect all others.
    pub at_risk: BTreeSet<AgentId>,
}

impl<'m> Candidates<'m> {
    pub fn new(model: &'m Model, targets: &'m Targets, hints: &[Entry], control: &'m Control) -> Self {
        let mut solver = BasicSolver::default();
        let watched = control.clone();
        solver.cb_mut().set_stop(move || watched.proceed().is_err());
        let first_of_kind =
            |agent| targets.kinds.iter().find(|kind| kind.contains(&agent)).map_or(agent, |kind| kind[0]);
        let hinted = hints.iter().map(|&Entry { agent, action, ref view }| Entry {
            agent: first_of_kind(agent),
            action,
            view: shared_view(model, agent, view),
        });
        let (literals, hinted, at_risk) = (IndexMap::default(), hinted.collect(), BTreeSet::new());
        let mut candidates = Self { model, targets, control, solver, literals, hinted, at_risk };
        for hint in hints {
            candidates.literal(&Wish::Allowed(hint.clone()));
        }
        candidates
    }

    /// Settings that meet the wishes, or else some of the wishes that cannot be met together.
    pub fn propose(&mut self, wishes: &[Wish]) -> Stoppable<Result<Denials, Vec<Wish>>> {
        let assumptions: Vec<Lit> = wishes.iter().map(|wish| self.literal(wish)).collect();
        let outcome = self.solver.solve_limited(&assumptions);
        self.control.proceed()?;
        if outcome == lbool::FALSE {
            let core = wishes
                .iter()
                .zip(&assumptions)
                .filter(|(_, literal)| self.solver.unsat_core_contains_var(literal.var()));
            return Ok(Err(core.map(|(wish, _)| wish.clone()).collect()));
        }
        assert!(outcome == lbool::TRUE, "the solver gives up only when it is stopped");
        let mut denials = Denials::new();
        for (wish, literal) in &self.literals {
            if let Wish::Allowed(entry) = wish
                && self.solver.value_lit(*literal) == lbool::FALSE
            {
                denials.entry((entry.agent, entry.action)).or_default().push(entry.view.clone());
            }
        }
        denials.values_mut().for_each(|views| views.sort_unstable());
        Ok(Ok(denials))
    }

    /// Without a property, the refuted settings are wrong whatever is asked of them.
    pub fn rule_out(&mut self, property: Option<PropertyId>, refutation: Refutation) {
        let relied_on = refutation.into_iter().map(|(entry, value)| (Wish::Allowed(entry), value));
        let premises = property.map(|id| (Wish::Property(id), true)).into_iter().chain(relied_on);
        let mut clause = premises.map(|(wish, value)| self.literal(&wish).apply_sign(!value)).collect();
        self.solver.add_clause_reuse(&mut clause);
    }

    fn literal(&mut self, wish: &Wish) -> Lit {
        match (self.literals.get(wish), wish) {
            (Some(known), _) => return *known,
            (None, Wish::Allowed(entry)) => self.add_entries_like(entry),
            (None, _) => drop(self.add_variable(wish.clone(), lbool::FALSE)),
        }
        self.literals[wish]
    }

    /// Adds the entries of all actions, for every view of the agent's kind that reads the same.
    fn add_entries_like(&mut self, entry: &Entry) {
        let (model, targets) = (self.model, self.targets);
        let kind = targets.kinds.iter().position(|kind| kind.contains(&entry.agent)).expect("every target has a kind");
        let is_shared = self.literal(&Wish::Shared(kind));
        let shared = shared_view(model, entry.agent, &entry.view);
        let views: Vec<(AgentId, View)> = match &targets.kinds[kind][..] {
            [only] => vec![(*only, entry.view.clone())],
            agents => agents
                .iter()
                .flat_map(|agent| own_views(model, *agent, &shared).into_iter().map(|view| (*agent, view)))
                .collect(),
        };
        for action in targets.of(entry.agent) {
            let hint = Entry { agent: targets.kinds[kind][0], action, view: shared.clone() };
            let first_try = lbool::new(!self.hinted.contains(&hint));
            let entries = views.iter().map(|(agent, view)| Entry { agent: *agent, action, view: view.clone() });
            let literals: Vec<Lit> = entries.map(|entry| self.add_variable(Wish::Allowed(entry), first_try)).collect();
            for &other in &literals[1..] {
                self.solver.add_clause_reuse(&mut vec![!is_shared, !literals[0], other]);
                self.solver.add_clause_reuse(&mut vec![!is_shared, literals[0], !other]);
            }
            for ((agent, view), &literal) in views.iter().zip(&literals) {
                if targets.is_pinned(model, *agent, action, view) {
                    self.solver.add_clause_reuse(&mut vec![literal]);
                }
            }
        }
        self.keep_an_action(&views, is_shared);
    }

    /// Asking this of a view that turns out unreachable loses no solution if the view can be anything. That is
    /// not so while it is shared with one that is reachable and offers other actions. The clause is then asked only
    /// of settings that are not shared, and the search looks for the agents that shared ones leave stranded.
    fn keep_an_action(&mut self, views: &[(AgentId, View)], is_shared: Lit) {
        let choices = Vec::from_iter(views.iter().map(|(agent, view)| self.choice(*agent, view)));
        let of_any: Option<BTreeSet<ActionId>> =
            choices.iter().all(Option::is_some).then(|| choices.iter().flatten().flatten().copied().collect());
        for ((agent, view), choice) in views.iter().zip(&choices) {
            let mut demand = |actions: &BTreeSet<ActionId>, unless: Option<Lit>| {
                let entries = actions.iter().map(|&action| Entry { agent: *agent, action, view: view.clone() });
                let mut clause = entries.map(|entry| self.literals[&Wish::Allowed(entry)]).chain(unless).collect();
                self.solver.add_clause_reuse(&mut clause);
            };
            of_any.iter().for_each(|actions| demand(actions, None));
            if let Some(own) = choice.as_ref().filter(|_| *choice != of_any) {
                demand(own, Some(is_shared));
                self.at_risk.insert(*agent);
            }
        }
    }

    /// The actions that an agent has in a view, if it has any and settings could deny them all.
    fn choice(&self, agent: AgentId, view: &View) -> Option<BTreeSet<ActionId>> {
        let mut state: State = self.model.variables.iter().map(|variable| variable.domain.bounds().low).collect();
        self.model.agents[agent].view.iter().zip(view).for_each(|(seen, value)| state[seen.variable] = *value);
        let legal = self.model.legal_moves(agent, &state).into_iter();
        let actions: BTreeSet<ActionId> = legal.map(|legal| self.model.agents[agent].moves[legal].action).collect();
        let is_target = |action: &ActionId| self.targets.actions.contains(&(agent, *action));
        (!actions.is_empty() && actions.iter().all(is_target)).then_some(actions)
    }

    fn add_variable(&mut self, wish: Wish, first_try: lbool) -> Lit {
        let literal = Lit::new(self.solver.new_var(first_try, true), true);
        self.literals.insert(wish, literal);
        literal
    }
}
