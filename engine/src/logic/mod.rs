//! Where formulas hold, on any state space.
//!
//! CTL follows Clarke, Grumberg and Peled, "Model Checking", chapter 6, and knowledge follows
//! Fagin, Halpern, Moses and Vardi, "Reasoning About Knowledge". Both range over the *world*: the
//! reachable states or, with fairness, those of them where a fair path starts. A state without a
//! successor gets no self-loop.

mod fairness;
mod lasso;
mod linear;
mod open;
mod path;
mod pruning;
mod reasons;
mod revision;
mod stages;
mod strategy;
mod tableau;
mod ways;

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::control::Stoppable;
use crate::model::{AgentId, ExprId, Fairness, Formula, Knowledge, Model, Quantifier, Timing, VarId};
use crate::space::{Space, StateSet, Via, grow};
use fairness::Demand;
pub(crate) use open::{is_universal, opened};
pub(crate) use path::{Layers, Path, shortest_path};
pub(crate) use pruning::Pruning;
pub(crate) use reasons::Claim;
pub(crate) use stages::{Plan, Stages};
pub(crate) use strategy::Goal;
pub(crate) use ways::{Course, Way};

pub(crate) struct Logic<'s, S: Space> {
    pub space: &'s S,
    demands: Vec<Demand<S::Set>>,
    world: S::Set,
    known: RefCell<FxHashMap<&'s Formula, S::Set>>,
    /// Sets with their [`fairness::core`], which a lasso needs again after its verdict.
    recent_cores: RefCell<Vec<(S::Set, S::Set)>>,
}

/// Why a formula cannot be decided on a model, if it cannot.
pub(crate) fn unsupported(model: &Model, formula: &Formula) -> Option<String> {
    let has_fair_actions = model.fairness.len() > model.recurring_formulas().count();
    let own_reason = |formula: &Formula| match formula {
        Formula::Unsupported(reason) => Some(reason.clone()),
        Formula::Budget(_) => Some("a budget can be checked as a property, but not used here".to_owned()),
        Formula::Chance(_) => Some("a probability can be checked as a property, but not used here".to_owned()),
        Formula::Strategy(..) if model.timing == Timing::Interleaved => Some(
            "strategies need synchronous timing: interleaved, the scheduler and not the coalition decides who acts"
                .to_owned(),
        ),
        Formula::Strategy(..) if has_fair_actions && model.floor.is_some() => {
            Some("strategies cannot be combined with the vehicles' fairness; allow an unfair scheduler".to_owned())
        }
        Formula::Strategy(..) if has_fair_actions => Some("strategies cannot be combined with fair actions".to_owned()),
        Formula::Strategy(_, goal) if goal.deadline().is_some() && !model.fairness.is_empty() => {
            Some("a strategy's deadline cannot be combined with fairness".to_owned())
        }
        Formula::Robust(_) if !model.fairness.is_empty() => {
            Some("with fairness, an open environment is decided only for formulas about all paths".to_owned())
        }
        _ => None,
    };
    let mut pending: Vec<&Formula> = model.recurring_formulas().chain([formula]).collect();
    std::iter::from_fn(|| pending.pop().inspect(|formula| pending.extend(formula.operands()))).find_map(own_reason)
}

impl<'s, S: Space> Logic<'s, S> {
    pub fn new(space: &'s S) -> Stoppable<Self> {
        let unfair = Self::under(space, Vec::new());
        if space.model().fairness.is_empty() {
            return Ok(unfair);
        }
        let demands = space.model().fairness.iter().map(|fairness| {
            Ok(match fairness {
                Fairness::Recurring(formula) => Demand::Visit(unfair.states(formula)?),
                Fairness::Weak(agent, moves) | Fairness::Strong(agent, moves) => Demand::Take {
                    via: Via::Taking(*agent, moves.clone()),
                    legal: space.legal(*agent, moves)?,
                    is_strong: matches!(fairness, Fairness::Strong(..)),
                },
            })
        });
        let fair = Self::under(space, demands.collect::<Stoppable<_>>()?);
        Ok(if is_always_fair(space)? { fair } else { Self { world: fair.forever(&fair.world)?, ..fair } })
    }

    fn under(space: &'s S, demands: Vec<Demand<S::Set>>) -> Self {
        let world = space.reachable().clone();
        Self { space, demands, world, known: RefCell::default(), recent_cores: RefCell::default() }
    }

    pub fn world(&self) -> &S::Set {
        &self.world
    }

    /// The initial states that formulas are about.
    pub fn start(&self) -> Stoppable<S::Set> {
        self.space.initial().intersect(&self.world)
    }

    /// The reachable states from which some run goes on forever, fairly if the model has fairness.
    pub fn viable(&self) -> Stoppable<S::Set> {
        if self.demands.is_empty() { self.space.endless(&self.world) } else { Ok(self.world.clone()) }
    }

    /// Initial states in which a formula fails: not always all of them, but some if there are any.
    pub fn failing_start(&self, formula: &'s Formula) -> Stoppable<S::Set> {
        let start = self.start()?;
        match formula {
            Formula::Strategy(coalition, goal) => start.minus(&self.states_forcing(coalition, goal, Some(&start))?),
            _ => start.minus(&self.states(formula)?),
        }
    }

    /// Where the claim is right.
    pub fn states_where(&self, claim: Claim<'s>) -> Stoppable<S::Set> {
        self.states_where_all(&[claim])
    }

    pub fn states_where_all(&self, claims: &[Claim<'s>]) -> Stoppable<S::Set> {
        self.narrowed(&self.world, claims)
    }

    /// Those of some states of the world in which all claims are right.
    fn narrowed(&self, states: &S::Set, claims: &[Claim<'s>]) -> Stoppable<S::Set> {
        claims.iter().try_fold(states.clone(), |states, claim| {
            let truth = self.truth(claim.formula)?;
            if claim.value { states.intersect(&truth) } else { states.minus(&truth) }
        })
    }

    /// Where a formula holds. It must not be [`unsupported`].
    pub fn states(&self, formula: &'s Formula) -> Stoppable<S::Set> {
        self.states_where(Claim::new(formula, true))
    }

    /// Takes it as known that a formula, which is decided elsewhere, holds in these states too.
    pub fn assume(&self, formula: &'s Formula, states: S::Set) -> Stoppable<()> {
        let earlier = self.known.borrow_mut().remove(formula).unwrap_or_else(|| self.space.empty());
        self.known.borrow_mut().insert(formula, earlier.union(&states)?);
        Ok(())
    }

    /// For each condition of fairness on states, where it is met.
    pub fn fair_sets(&self) -> Stoppable<Vec<S::Set>> {
        self.demands.iter().map(|demand| demand.met_at(&self.world)).collect()
    }

    /// Right for the states of the world, and arbitrary for others.
    fn truth(&self, formula: &'s Formula) -> Stoppable<S::Set> {
        if let Some(known) = self.known.borrow().get(formula) {
            return Ok(known.clone());
        }
        self.space.control().proceed()?;
        let states = self.evaluate(formula)?;
        self.known.borrow_mut().insert(formula, states.clone());
        Ok(states)
    }

    /// The states of the world that one of the agents cannot tell from a state of the set or,
    /// for distributed knowledge, that they cannot tell from one together.
    pub fn confusable(&self, kind: Knowledge, agents: &[AgentId], set: &S::Set) -> Stoppable<S::Set> {
        let confused = observers(kind, agents).into_iter().try_fold(self.space.empty(), |confused, observer| {
            self.space.control().proceed()?;
            confused.union(&self.space.lookalikes(&pooled_view(self.space.model(), observer), set)?)
        });
        confused?.intersect(&self.world)
    }

    /// Like [`Self::confusable`], but for common knowledge through chains of any length.
    pub fn considered_possible(&self, kind: Knowledge, agents: &[AgentId], set: &S::Set) -> Stoppable<S::Set> {
        let confusable = self.confusable(kind, agents, set)?;
        if kind != Knowledge::Common {
            return Ok(confusable);
        }
        grow(self.space.control(), &confusable, None, |frontier| self.confusable(kind, agents, frontier))
    }

    /// The sets that a shortest chain of confusions passes through, from one state to `target`.
    /// There must be such a chain. It is empty if the state lies in the target.
    pub fn links_to(
        &self,
        kind: Knowledge,
        agents: &[AgentId],
        from: &S::Set,
        target: S::Set,
    ) -> Stoppable<Vec<S::Set>> {
        let (mut links, mut nearer) = (Vec::new(), target);
        while !from.meets(&nearer)? {
            let farther = self.confusable(kind, agents, &nearer)?;
            links.insert(0, std::mem::replace(&mut nearer, farther));
        }
        Ok(links)
    }

    fn evaluate(&self, formula: &'s Formula) -> Stoppable<S::Set> {
        let (space, world) = (self.space, &self.world);
        let not = |states: S::Set| space.condition(ExprId::TRUE)?.minus(&states);
        match formula {
            Formula::Atom(condition, _) => space.condition(*condition),
            Formula::Allowed(agent, action) => space.allowed(*agent, *action),
            Formula::Not(operand) => not(self.truth(operand)?),
            Formula::And(parts) => {
                parts.iter().try_fold(not(space.empty())?, |all, part| all.intersect(&self.truth(part)?))
            }
            Formula::Or(parts) => parts.iter().try_fold(space.empty(), |any, part| any.union(&self.truth(part)?)),
            Formula::Implies(left, right) => not(self.truth(left)?.minus(&self.truth(right)?)?),
            Formula::Iff(left, right) => {
                let (left, right) = (self.truth(left)?, self.truth(right)?);
                not(left.union(&right)?.minus(&left.intersect(&right)?)?)
            }
            Formula::Branching(quantifier, temporal) => {
                let ways = Way::all(*quantifier, temporal);
                let possible = ways.iter().try_fold(space.empty(), |any, way| any.union(&self.states_with(way)?))?;
                if *quantifier == Quantifier::Exists { Ok(possible) } else { world.minus(&possible) }
            }
            Formula::Knows(kind, agents, known) => {
                world.minus(&self.considered_possible(*kind, agents, &world.minus(&self.states(known)?)?)?)
            }
            Formula::Obliged { green, formula, .. } => {
                let is_kept = space.satisfying(*green)?.intersect(world)?.lies_in(&self.states(formula)?)?;
                Ok(if is_kept { world.clone() } else { space.empty() })
            }
            Formula::Strategy(coalition, goal) => self.states_forcing(coalition, goal, None),
            Formula::Paths(Quantifier::Exists, path) => self.states_with_path(Claim::new(path, true)),
            Formula::Paths(Quantifier::All, path) => world.minus(&self.states_with_path(Claim::new(path, false))?),
            Formula::Robust(formula) => world.minus(Pruning::solve(self, Claim::new(formula, false))?.enforceable()),
            Formula::Linear(_) | Formula::Budget(_) | Formula::Chance(_) | Formula::Unsupported(_) => {
                unreachable!("this is not a state formula that can be decided")
            }
        }
    }
}

/// Whether every run can go on fairly. Where no round is refused, it can by taking legal actions in turn.
fn is_always_fair(space: &impl Space) -> Stoppable<bool> {
    Ok(space.model().recurring_formulas().next().is_none()
        && space.faulting()?.is_empty()
        && space.stepping(&Via::Any)? == *space.reachable())
}

/// The groups of agents that each look at the state as one.
pub(crate) fn observers(kind: Knowledge, agents: &[AgentId]) -> Vec<&[AgentId]> {
    if kind == Knowledge::Distributed { vec![agents] } else { agents.chunks(1).collect() }
}

pub(crate) fn pooled_view(model: &Model, agents: &[AgentId]) -> Vec<VarId> {
    agents.iter().flat_map(|agent| model.agents[*agent].seen_variables()).collect()
}
