//! Replaces a crowd of identical opponents, which the rest of the model knows only by the set of their
//! actions, with a game whose size does not depend on their number.
//!
//! The loose game is that of Lomuscio and Pirovano, "Parameterised Verification of Strategic Properties
//! in Probabilistic Multi-Agent Systems": it keeps the set of local states that may be occupied, and the
//! opponents add to each round any actions that are legal somewhere in that set. Whatever the crowd can
//! do, they can. Actions that nothing observes are always added, as a larger set only helps them.

mod member;
mod pool;
mod stand_in;

use std::collections::BTreeSet;

use index_vec::{IndexVec, index_vec};

use super::build::Quota;
use super::effort::{Attempt, Effort, refuse};
use super::task::Task;
use crate::diagnostic::Place;
use crate::model::{ActionId, AgentId, Domain, ExprId, Fault, Model, MoveId, Rule, Timing, Update, Variable};

use member::{Member, Way};
use pool::Pool;
pub use stand_in::StandIn;
use stand_in::{TAKE, add_stand_in};

/// A task without the crowd's agents, in which a stand-in for each action takes it or does not.
pub struct Crowd {
    task: Task,
    member: Member,
    actions: IndexVec<MoveId, ActionId>,
    stand_ins: IndexVec<ActionId, AgentId>,
    observed: BTreeSet<ActionId>,
}

impl Crowd {
    /// Any permutation of the agents, which are in order, must leave the model and its faults as they are.
    pub fn of(task: &Task, agents: &[AgentId], effort: &mut Effort) -> Attempt<Self> {
        let (conditions, mut task) = (task.conditions(), task.clone());
        let model = &mut task.model;
        if model.timing == Timing::Interleaved {
            return refuse("the timing is interleaved");
        }
        if !model.fairness.is_empty() && !task.goal.is_bounded() {
            return refuse("the model has fair actions, and the formula has no deadline");
        }
        let first = model.agents[agents[0]].clone();
        if first.has_settings() {
            return refuse(format!(
                "{} has config-settings in force; write them into the project first",
                first.template
            ));
        }
        let stand_ins: IndexVec<ActionId, AgentId> =
            first.actions.iter().map(|_| add_stand_in(model, &first)).collect();
        let is_taken = stand_ins.iter().map(|stand_in| model.exprs.picked(*stand_in, TAKE)).collect();
        let actions: IndexVec<MoveId, ActionId> = first.moves.iter().map(|each| each.action).collect();
        let mut pool = Pool::new(agents, actions.clone(), &is_taken);
        effort.spend(64 * model.exprs.count() as u64)?;
        pool_rounds(model, agents, &mut pool);
        let is_faulty = separate(model, agents, conditions)?;
        let member = Member::of(model, agents[0], is_faulty, effort)?;
        remove(model, agents);
        Ok(Self { task, member, actions, stand_ins, observed: pool.observed })
    }

    /// A move with which an agent can stay in its initial state for ever without being noticed.
    pub fn null_move(&self) -> Option<MoveId> {
        let is_null_at = |picked, from| self.null_ways().any(|way| way.from == from && way.picked == picked);
        self.actions.indices().find(|picked| (0..self.member.initial).all(|from| is_null_at(*picked, from)))
    }

    /// `agents` are those that the crowd was made of.
    pub fn stand_ins(&self, agents: &[AgentId]) -> impl Iterator<Item = StandIn> {
        self.stand_ins.iter_enumerated().map(|(action, agent)| StandIn {
            agent: *agent,
            action,
            crowd: agents.to_vec(),
        })
    }

    pub fn can_always_idle(&self) -> bool {
        (0..self.member.states.len()).all(|from| self.null_ways().any(|way| way.from == from))
    }

    /// The game in which the opponents can do whatever `size` agents can, or any number of them.
    pub fn loose(&self, size: Option<usize>) -> Task {
        let mut task = self.task.clone();
        let model = &mut task.model;
        let mut occupied = vec![ExprId::TRUE; self.member.initial];
        let flags = Vec::from_iter((self.member.initial..self.member.states.len()).map(|state| {
            let (name, owner) = (format!("occupied[{state}]"), self.stand_ins[0]);
            model.variables.push(Variable { name, owner, domain: Domain::Boolean, origin: Place::Whole })
        }));
        occupied.extend(flags.iter().map(|flag| model.read(*flag)));
        let mut entries = vec![Vec::new(); occupied.len()];
        for way in &self.member.ways {
            let is_taken = model.exprs.picked(self.stand_ins[self.actions[way.picked]], TAKE);
            let is_followed = model.exprs.and([occupied[way.from], is_taken, way.guard]);
            way.steps.iter().for_each(|(when, to)| entries[*to].push(model.exprs.and([is_followed, *when])));
            let when = model.exprs.and([is_followed, way.is_faulty]);
            model.faults.extend((when != ExprId::FALSE).then(|| Fault {
                when,
                message: String::new(),
                origin: Place::Whole,
            }));
        }
        for (flag, entries) in flags.into_iter().zip(entries.split_off(self.member.initial)) {
            let (when, assignments) = (model.exprs.or(entries), vec![(flag, ExprId::TRUE)]);
            let rules = index_vec![Rule { when, assignments, chance: None, origin: Place::Whole }];
            model.updates.push(Update { owner: self.stand_ins[0], rules });
            let is_set = model.read(flag);
            let is_clear = model.exprs.not(is_set);
            model.initial = model.exprs.and(model.exprs.conjuncts(model.initial).into_iter().chain([is_clear]));
        }
        self.offer(&mut task, self.member.ways.iter().map(|way| (way, occupied[way.from])), size);
        task
    }

    /// The game in which `size` agents keep to the moves that leave them in their initial state. The
    /// crowd can do whatever these opponents can.
    pub fn still(&self, size: usize) -> Option<Task> {
        let ways = || self.member.ways.iter().filter(|way| way.from == 0 && way.steps.is_empty());
        if self.member.initial > 1 || ways().all(|way| way.guard != ExprId::TRUE) {
            return None;
        }
        let mut task = self.task.clone();
        self.offer(&mut task, ways().map(|way| (way, ExprId::TRUE)), Some(size));
        if self.null_move().is_none() {
            // Agents that cannot idle copy one that acts.
            let exprs = &mut task.model.exprs;
            let taken = Vec::from_iter(self.observed.iter().map(|action| exprs.picked(self.stand_ins[*action], TAKE)));
            let any = exprs.or(taken);
            task.restraint = exprs.and([task.restraint, any]);
        }
        Some(task)
    }

    fn null_ways(&self) -> impl Iterator<Item = &Way> {
        let is_unseen = |way: &Way| !self.observed.contains(&self.actions[way.picked]);
        self.member.ways.iter().filter(move |way| way.guard == ExprId::TRUE && way.steps.is_empty() && is_unseen(way))
    }

    /// Lets the stand-ins take the ways from occupied states, no more than `size` of them at once.
    fn offer<'w>(&self, task: &mut Task, ways: impl Iterator<Item = (&'w Way, ExprId)>, size: Option<usize>) {
        let Model { exprs, agents, .. } = &mut task.model;
        let mut offers = index_vec![Vec::new(); self.stand_ins.len()];
        ways.for_each(|(way, occupied)| offers[self.actions[way.picked]].push(exprs.and([occupied, way.guard])));
        for (action, offers) in IndexVec::<ActionId, _>::into_iter_enumerated(offers) {
            let (stand_in, is_offered) = (self.stand_ins[action], exprs.or(offers));
            agents[stand_in].moves[TAKE].guard = is_offered;
            if !self.observed.contains(&action) {
                agents[stand_in].moves[0].guard = exprs.not(is_offered);
            }
        }
        let agents = self.observed.iter().map(|action| self.stand_ins[*action]).collect();
        task.quotas.extend(size.map(|most| Quota { agents, most }));
    }
}

/// Drops the rules of all agents of the crowd but the first, and pools the others.
fn pool_rounds(model: &mut Model, crowd: &[AgentId], pool: &mut Pool) {
    crowd[1..].iter().for_each(|agent| model.updates[agent.index()].rules.clear());
    for rule in model.updates.iter_mut().flat_map(|update| &mut update.rules) {
        let chance = rule.chance.iter_mut().flat_map(|chance| [&mut chance.numerator, &mut chance.denominator]);
        let values = rule.assignments.iter_mut().map(|(_, value)| value);
        chance.chain(values).chain([&mut rule.when]).for_each(|expr| *expr = pool.pooled(&mut model.exprs, *expr));
    }
    model.faults.iter_mut().for_each(|fault| fault.when = pool.pooled(&mut model.exprs, fault.when));
}

/// Makes sure that nothing reads an agent of the crowd but that agent itself. The crowd's faults leave
/// the model, and the condition for one of its first agent is returned.
fn separate(model: &mut Model, crowd: &[AgentId], conditions: Vec<ExprId>) -> Attempt<ExprId> {
    let is_inside = |agent: &AgentId| crowd.binary_search(agent).is_ok();
    let read_by = |model: &Model, roots: Vec<ExprId>| -> BTreeSet<AgentId> {
        let reads = model.exprs.reads(roots);
        let owners = reads.variables.iter().map(|variable| model.variables[*variable].owner);
        let firing = reads.fired.iter().map(|update| AgentId::new(update.index()));
        owners.chain(firing).chain(reads.picks.iter().copied()).filter(is_inside).collect()
    };
    let (mut outer, mut own, mut is_mixed) = (conditions, Vec::new(), false);
    for (id, agent) in model.agents.iter_enumerated().filter(|(id, _)| !crowd[1..].contains(id)) {
        let guards = agent.moves.iter().map(|each| each.guard).chain(agent.actions.iter().map(|each| each.allowed));
        if id == crowd[0] { &mut own } else { &mut outer }.extend(guards);
    }
    for (id, update) in model.updates.iter_enumerated() {
        let is_own = id.index() == crowd[0].index();
        is_mixed |= update.variables().iter().any(|variable| is_inside(&model.variables[*variable].owner) != is_own);
        if is_own { &mut own } else { &mut outer }.extend(update.rules.iter().flat_map(expressions_of));
    }
    let (faults, mut of_first) = (std::mem::take(&mut model.faults), Vec::new());
    for fault in faults {
        match Vec::from_iter(read_by(model, vec![fault.when]))[..] {
            [] => drop(model.faults.push(fault)),
            [only] => of_first.extend((only == crowd[0]).then_some(fault.when)),
            _ => is_mixed = true,
        }
    }
    if is_mixed || !read_by(model, outer).is_empty() || read_by(model, own).iter().any(|agent| *agent != crowd[0]) {
        let template = &model.agents[crowd[0]].template;
        return refuse(format!("the model learns more about the agents of {template} than the set of their actions"));
    }
    Ok(model.exprs.or(of_first))
}

fn expressions_of(rule: &Rule) -> impl Iterator<Item = ExprId> {
    let chance = rule.chance.iter().flat_map(|chance| [chance.numerator, chance.denominator]);
    chance.chain(rule.assignments.iter().map(|(_, value)| *value)).chain([rule.when])
}

/// Leaves the crowd's agents with one move, no rules, and variables that take no room.
fn remove(model: &mut Model, crowd: &[AgentId]) {
    let variables = model.variables_of(|owner| crowd.binary_search(&owner).is_ok());
    let mut initial = model.exprs.conjuncts(model.initial);
    initial
        .retain(|part| model.exprs.reads([*part]).variables.iter().all(|read| variables.binary_search(read).is_err()));
    model.initial = model.exprs.and(initial);
    variables.iter().for_each(|variable| model.variables[*variable].domain = Domain::Integer { low: 0, high: 0 });
    for id in crowd {
        let agent = &mut model.agents[*id];
        agent.moves.truncate(1);
        (agent.moves[0].guard, agent.finished) = (ExprId::TRUE, ExprId::TRUE);
        model.updates[id.index()].rules.clear();
    }
}
