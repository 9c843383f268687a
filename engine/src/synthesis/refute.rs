//! Which settings the failure of a candidate depends on.
//!
//! A claim that a path exists stays right while the actions on that path stay allowed. A claim
//! that none exists stays right while the actions denied around it stay denied. In a solution
//! every reachable state has a fair path, so claims need only stay right among such settings.

use super::candidates::{Entry, Refutation};
use super::targets::Targets;
use crate::control::Stoppable;
use crate::logic::{Claim, Course, Logic, Path, Pruning, Way, is_universal, shortest_path};
use crate::model::{ActionId, AgentId, Fairness, Formula, Knowledge, Quantifier};
use crate::space::{Space, StateSet, Via};
use crate::step::Picks;

pub struct Refuter<'l, 's, S: Space> {
    logic: &'l Logic<'s, S>,
    targets: &'l Targets,
    relied_on: Refutation,
    /// What the first path relies on before its last round.
    lead_in: Option<Refutation>,
}

/// A refutation in two parts.
pub struct Grounds {
    lead_in: Refutation,
    /// All that matters from the round in which things go wrong.
    pub recent: Refutation,
}

impl Grounds {
    pub fn all(&self) -> Refutation {
        self.lead_in.clone().into_iter().chain(self.recent.clone()).collect()
    }
}

impl<'l, 's, S: Space> Refuter<'l, 's, S> {
    pub fn new(logic: &'l Logic<'s, S>, targets: &'l Targets) -> Self {
        Self { logic, targets, relied_on: Refutation::new(), lead_in: None }
    }

    fn grounds(self) -> Grounds {
        Grounds { lead_in: self.lead_in.unwrap_or_default(), recent: self.relied_on }
    }

    /// The path must not be taken or, if there is a claim, not while that is right at its end.
    pub fn of_path(mut self, path: &Path<S::Set>, claim: Option<Claim<'s>>) -> Stoppable<Grounds> {
        self.path(path)?;
        self.claims(claim.as_slice(), path.end())?;
        Ok(self.grounds())
    }

    /// The path ends in a state with a round that meets a fault.
    pub fn of_fault(mut self, path: &Path<S::Set>) -> Stoppable<Grounds> {
        self.path(path)?;
        self.round(path.end(), self.logic.space.refused_picks(path.end())?);
        Ok(self.grounds())
    }

    /// The agent has no legal action at the end of the path.
    pub fn of_stranding(mut self, path: &Path<S::Set>, agent: AgentId) -> Stoppable<Grounds> {
        self.path(path)?;
        self.targets.of(agent).try_for_each(|action| self.keep_where_offered(agent, action, path.end(), false))?;
        Ok(self.grounds())
    }

    /// No fair run goes on from the end of the path.
    pub fn of_dead_end(mut self, path: &Path<S::Set>) -> Stoppable<Grounds> {
        let space = self.logic.space;
        self.path(path)?;
        let region = space.onward(path.end(), space.reachable())?;
        self.keep_denied(&region)?;
        self.keep_fairness(&region, false)?;
        Ok(self.grounds())
    }

    fn claim(&mut self, claim: Claim<'s>, at: &S::Set) -> Stoppable<()> {
        let logic = self.logic;
        if at.is_empty() || claim.formula.is_plain() {
            return Ok(());
        }
        if let Some(alternatives) = claim.alternatives() {
            return logic
                .reasons(alternatives, at)?
                .iter()
                .try_for_each(|(claims, states)| self.claims(claims, states));
        }
        match claim.formula {
            Formula::Allowed(agent, action) => self.keep(*agent, *action, at, claim.value),
            Formula::Branching(quantifier, temporal) => {
                let ways = Way::all(*quantifier, temporal);
                if claim.value != (*quantifier == Quantifier::Exists) {
                    ways.iter().try_for_each(|way| self.no_path(way, at))
                } else if logic.space.least(at)? == *at {
                    self.one_path(&ways, at)
                } else {
                    ways.iter().try_for_each(|way| self.all_paths(way, &at.intersect(&logic.states_with(way)?)?))
                }
            }
            Formula::Knows(kind, agents, known) => self.knowledge(*kind, agents, Claim::new(known, claim.value), at),
            Formula::Obliged { green, formula, .. } => {
                let (inner, green) = (Claim::new(formula, claim.value), logic.space.satisfying(*green)?);
                if claim.value {
                    self.keep_denied(logic.space.reachable())?;
                    return self.claim(inner, &green);
                }
                let witness = self.reach(&green.intersect(&logic.states_where(inner)?)?)?;
                self.claim(inner, &witness)
            }
            Formula::Robust(formula) if !claim.value => self.pruning(Claim::new(formula, false), at),
            Formula::Paths(quantifier, path) => {
                let is_sought = *quantifier == Quantifier::Exists;
                self.linear(Claim::new(path, is_sought), claim.value == is_sought, at)
            }
            Formula::Strategy(coalition, goal) if logic.space.model().fairness.is_empty() => {
                self.strategy(coalition, &Way::all(Quantifier::Exists, goal)[0], claim.value, at)
            }
            _ => self.keep_everything(),
        }
    }

    /// `inner` is right in all states that the agents consider possible or, if it is a denial, in some.
    fn knowledge(&mut self, kind: Knowledge, agents: &[AgentId], inner: Claim<'s>, at: &S::Set) -> Stoppable<()> {
        let (logic, right) = (self.logic, self.logic.states_where(inner)?);
        if !inner.value && logic.space.least(at)? == *at {
            let mut at = at.clone();
            for link in logic.links_to(kind, agents, &at, right)? {
                at = self.reach(&logic.confusable(kind, agents, &at)?.intersect(&link)?)?;
            }
            return self.claim(inner, &at);
        }
        let reachable = logic.space.reachable();
        if inner.value {
            self.keep_denied(reachable)?
        } else {
            self.keep_allowed(reachable)?
        }
        self.claim(inner, &logic.considered_possible(kind, agents, at)?.intersect(&right)?)
    }

    /// A win stays one if its side keeps its moves, and the other side gains none.
    fn strategy(&mut self, coalition: &[AgentId], way: &Way<'s>, wins: bool, at: &S::Set) -> Stoppable<()> {
        let contested = at.intersect(&self.logic.states_with(way)?)?;
        self.no_path(way, &at.minus(&contested)?)?;
        let (inner, seen) = self.surroundings(way, &contested)?;
        // Where a round leads nowhere, one more move can help either side.
        let unclear = inner.intersect(&self.logic.space.refusing()?)?;
        for &(agent, action) in &self.targets.actions {
            let is_winner = coalition.contains(&agent) == wins;
            self.keep_where_offered(agent, action, &inner, is_winner)?;
            self.keep_where_offered(agent, action, &unclear, !is_winner)?;
        }
        let mut operands = way.hold.iter().chain(&way.goal);
        operands.try_for_each(|claim| self.where_right(if wins { *claim } else { claim.opposite() }, &seen))
    }

    /// The environment can make the claim right, and only what happens on its plays matters.
    fn pruning(&mut self, claim: Claim<'s>, from: &S::Set) -> Stoppable<()> {
        let game = Pruning::solve(self.logic, claim)?;
        let territory = game.territory(from)?;
        self.keep_denied(&territory)?;
        if !is_universal(claim) {
            self.keep_allowed(&territory)?;
        }
        game.state_claims.iter().try_for_each(|claim| self.where_right(*claim, &territory))
    }

    /// A path on which the claim is right exists from each of the states, or from none.
    fn linear(&mut self, claim: Claim<'s>, exists: bool, from: &S::Set) -> Stoppable<()> {
        let space = self.logic.space;
        let region = if exists && space.least(from)? == *from {
            let path = self.logic.path_with(claim, from)?;
            self.path(&path)?;
            path.states.iter().try_fold(space.empty(), |all, state| all.union(state))?
        } else {
            let region = space.onward(from, space.reachable())?;
            if exists {
                self.keep_allowed(&region)?
            } else {
                self.keep_denied(&region)?
            }
            region
        };
        self.keep_fairness(&region, exists)?;
        let mut state_claims = self.logic.state_claims(claim).into_iter();
        state_claims.try_for_each(|claim| self.where_right(if exists { claim } else { claim.opposite() }, &region))
    }

    fn where_right(&mut self, claim: Claim<'s>, among: &S::Set) -> Stoppable<()> {
        self.claim(claim, &among.intersect(&self.logic.states_where(claim)?)?)
    }

    fn claims(&mut self, claims: &[Claim<'s>], at: &S::Set) -> Stoppable<()> {
        claims.iter().try_for_each(|claim| self.claim(*claim, at))
    }

    /// In each state, some claim is wrong.
    fn not_all(&mut self, claims: &[Claim<'s>], at: &S::Set) -> Stoppable<()> {
        let alternatives = claims.iter().map(|claim| vec![claim.opposite()]).collect();
        self.logic.reasons(alternatives, at)?.iter().try_for_each(|(claims, states)| self.claims(claims, states))
    }

    fn one_path(&mut self, ways: &[Way<'s>], from: &S::Set) -> Stoppable<()> {
        let (way, path) = self.logic.witness(ways, from)?;
        self.path(&path)?;
        let held = path.states.len() - usize::from(way.course != Course::Always);
        path.states[..held].iter().try_for_each(|state| self.claims(&way.hold, state))?;
        if let Some(start) = path.loop_start.filter(|_| way.deadline.is_none()) {
            path.states[start..].iter().try_for_each(|state| self.keep_fairness(state, true))?;
        }
        self.claims(&way.goal, path.end())
    }

    /// Many states each have such a path, so all steps between them are kept.
    fn all_paths(&mut self, way: &Way<'s>, from: &S::Set) -> Stoppable<()> {
        let (inner, seen) = self.surroundings(way, from)?;
        self.keep_allowed(&inner)?;
        if way.course == Course::Always {
            self.keep_fairness(&inner, true)?;
        }
        self.claims(&way.hold, &inner)?;
        self.claims(&way.goal, &seen.intersect(&self.logic.states_where_all(&way.goal)?)?)
    }

    fn no_path(&mut self, way: &Way<'s>, from: &S::Set) -> Stoppable<()> {
        let (inner, seen) = self.surroundings(way, from)?;
        self.keep_denied(&inner)?;
        if way.course == Course::Always {
            self.keep_fairness(&inner, false)?;
        }
        self.not_all(&way.hold, &seen)?;
        self.not_all(&way.goal, &seen)
    }

    /// The states from which such a path could take a step, and those that it could visit.
    fn surroundings(&self, way: &Way<'s>, from: &S::Set) -> Stoppable<(S::Set, S::Set)> {
        let (space, world) = (self.logic.space, self.logic.world());
        if way.course == Course::Next {
            return Ok((from.clone(), space.post(from, &Via::Any, world)?));
        }
        let mut going_on = self.logic.states_where_all(&way.hold)?;
        if way.course == Course::Until && way.deadline.is_none() {
            going_on = going_on.minus(&self.logic.states_where_all(&way.goal)?)?;
        }
        let inner = space.onward(&from.intersect(&going_on)?, &going_on)?;
        let seen = from.union(&space.post(&inner, &Via::Any, world)?)?;
        Ok((inner, seen))
    }

    /// Keeps a shortest path to one of the states, and gives that state.
    fn reach(&mut self, goal: &S::Set) -> Stoppable<S::Set> {
        let space = self.logic.space;
        let path = shortest_path(space, space.initial(), space.reachable(), goal)?;
        self.path(&path)?;
        Ok(path.end().clone())
    }

    fn path(&mut self, path: &Path<S::Set>) -> Stoppable<()> {
        for (step, (pair, via)) in path.states.windows(2).zip(&path.steps).enumerate() {
            if step + 1 == path.loop_start.unwrap_or(path.steps.len()).max(1) && self.lead_in.is_none() {
                self.lead_in = Some(std::mem::take(&mut self.relied_on));
            }
            self.round(&pair[0], self.logic.space.picks(&pair[0], via, &pair[1])?);
        }
        Ok(())
    }

    fn round(&mut self, from: &S::Set, picks: Picks) {
        let (model, state) = (self.logic.space.model(), self.logic.space.state(from));
        for (id, agent) in model.agents.iter_enumerated() {
            let Some(action) = picks[id].map(|picked| agent.moves[picked].action) else { continue };
            if self.targets.actions.contains(&(id, action)) {
                let view = agent.view.iter().map(|seen| state[seen.variable]).collect();
                self.relied_on.insert(Entry { agent: id, action, view }, true);
            }
        }
    }

    /// Paths through the states stay fair while no more is legal in them, and unfair while no less is.
    fn keep_fairness(&mut self, states: &S::Set, is_fair: bool) -> Stoppable<()> {
        let model = self.logic.space.model();
        model.fairness.iter().try_for_each(|fairness| match fairness {
            Fairness::Recurring(formula) if formula.is_plain() => Ok(()),
            Fairness::Recurring(_) => self.keep_everything(),
            Fairness::Weak(agent, moves) | Fairness::Strong(agent, moves) => {
                let is_demanded =
                    |action: &ActionId| moves.iter().any(|it| model.agents[*agent].moves[*it].action == *action);
                let mut demanded = self.targets.of(*agent).filter(is_demanded);
                demanded.try_for_each(|action| self.keep_where_offered(*agent, action, states, !is_fair))
            }
        })
    }

    fn keep_everything(&mut self) -> Stoppable<()> {
        let reachable = self.logic.space.reachable();
        let mut values = self.targets.actions.iter().flat_map(|target| [(*target, true), (*target, false)]);
        values.try_for_each(|((agent, action), value)| self.keep(agent, action, reachable, value))
    }

    fn keep_allowed(&mut self, states: &S::Set) -> Stoppable<()> {
        self.targets
            .actions
            .iter()
            .try_for_each(|&(agent, action)| self.keep_where_offered(agent, action, states, true))
    }

    fn keep_denied(&mut self, states: &S::Set) -> Stoppable<()> {
        self.targets
            .actions
            .iter()
            .try_for_each(|&(agent, action)| self.keep_where_offered(agent, action, states, false))
    }

    fn keep_where_offered(&mut self, agent: AgentId, action: ActionId, states: &S::Set, value: bool) -> Stoppable<()> {
        self.keep(agent, action, &states.intersect(&self.logic.space.offered(agent, action)?)?, value)
    }

    /// Keeps the entries with this value, for the agent's views of the states.
    fn keep(&mut self, agent: AgentId, action: ActionId, states: &S::Set, value: bool) -> Stoppable<()> {
        if self.targets.actions.contains(&(agent, action)) {
            let (space, denied) = (self.logic.space, self.logic.space.denied(agent, action)?);
            let views = space.views(agent, &if value { states.minus(&denied)? } else { states.intersect(&denied)? })?;
            self.relied_on.extend(views.into_iter().map(|view| (Entry { agent, action, view }, value)));
        }
        Ok(())
    }
}
