//! The outline of each agent's diagram: which variable its drawn states stand for, and which
//! actions share an arrow. Every compilation needs this much, so it reads only the protocols.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use crate::model::{Agent, AgentId, Bounds, Domain, Expr, ExprId, Model, MoveId, VarId};

/// A variable with more values than this is data, not control state.
const MAX_DRAWN_STATES: u64 = 40;
/// With more actions than this in one state, they are bundled.
const MAX_TRANSITIONS_PER_STATE: usize = 4;

/// The actions that one drawn transition stands for.
pub(super) struct Bundle {
    pub from: i64,
    pub moves: Vec<MoveId>,
}

/// What can be told about expressions in one drawn state, and perhaps along one transition.
pub(super) struct Assumption<'m> {
    model: &'m Model,
    agent: AgentId,
    value: i64,
    /// In order. Empty if nothing is known of the agent's pick.
    moves: &'m [MoveId],
    known: FxHashMap<ExprId, Bounds>,
}

/// Fills in each agent's location and each move's transitions.
pub(super) fn attach(model: &mut Model) {
    let scores = scores(model);
    for agent in model.agents.indices() {
        let own = model.agents[agent].view.iter().map(|seen| seen.variable);
        let candidates = own.filter(|variable| model.variables[*variable].owner == agent && scores[*variable] > 0);
        model.agents[agent].location = candidates.rev().max_by_key(|variable| scores[*variable]);
        for (transition, bundle) in bundles(model, agent).into_iter().enumerate() {
            bundle.moves.iter().for_each(|id| model.agents[agent].moves[*id].transitions.push(transition));
        }
    }
}

/// How much each variable looks like control state: it changes, protocols and evolutions ask about
/// it, and it has a few named values.
fn scores(model: &Model) -> IndexVec<VarId, u64> {
    let mut uses = index_vec![(0, 0); model.variables.len()];
    for agent in &model.agents {
        let mut guards: Vec<ExprId> = agent.moves.iter().map(|candidate| candidate.guard).collect();
        guards.sort_unstable();
        guards.dedup();
        count_tests(model, guards, |variable| {
            uses[variable].1 +=
                if model.agents[model.variables[variable].owner].machine == agent.machine { 4 } else { 0 };
        });
    }
    let rules = || model.updates.iter().flat_map(|update| &update.rules);
    count_tests(model, rules().map(|rule| rule.when), |variable| uses[variable].1 += 1);
    rules().flat_map(|rule| &rule.assignments).for_each(|(variable, _)| uses[*variable].0 += 1);
    let score = |(variable, (assigned, tested)): (VarId, (u64, u64))| {
        let domain = &model.variables[variable].domain;
        let size = domain.bounds().high.abs_diff(domain.bounds().low) + 1;
        let kind = if matches!(domain, Domain::Named(_)) { 300 } else { 100 };
        let is_fit = (2..=MAX_DRAWN_STATES).contains(&size) && assigned > 0;
        // A large variable that is set more than it is asked about gives arrows from everywhere.
        if is_fit && (size <= 8 || tested >= size) { kind * (2 * assigned + tested) / (size + 4) } else { 0 }
    };
    uses.into_iter_enumerated().map(score).collect()
}

/// Reports a variable once for each distinct expression that has it as an operand.
fn count_tests(model: &Model, roots: impl IntoIterator<Item = ExprId>, mut tested: impl FnMut(VarId)) {
    model.exprs.visit(roots, |expr| {
        let mut note = |id: &ExprId| {
            if let Expr::Variable(variable) = model.exprs[*id] {
                tested(variable);
            }
        };
        match expr {
            Expr::Not(operand) => note(operand),
            Expr::And(parts) | Expr::Or(parts) => parts.iter().for_each(note),
            Expr::Equal(left, right) | Expr::Less(left, right) => [left, right].into_iter().for_each(note),
            _ => {}
        }
    });
}

/// The values of the location that are drawn, or just 0 if there is no location.
pub(super) fn drawn_values(model: &Model, agent: AgentId) -> std::ops::RangeInclusive<i64> {
    let location = model.agents[agent].location;
    let bounds = location.map_or(Bounds::exactly(0), |location| model.variables[location].domain.bounds());
    bounds.low..=bounds.high
}

/// The agent's transitions, in the order in which they are drawn.
pub(super) fn bundles(model: &Model, id: AgentId) -> Vec<Bundle> {
    let agent = &model.agents[id];
    let mut bundles = Vec::new();
    for from in drawn_values(model, id) {
        let mut assumption = Assumption::new(model, id, from, &[]);
        let possible = agent.moves.indices().filter(|each| assumption.bounds(agent.moves[*each].guard).high != 0);
        bundles.extend(bundled(agent, possible.collect()).into_iter().map(|moves| Bundle { from, moves }));
    }
    bundles
}

/// Each move alone if there are few, else families such as `mark_1_1`, `mark_1_2`, else all together.
fn bundled(agent: &Agent, moves: Vec<MoveId>) -> Vec<Vec<MoveId>> {
    if moves.len() <= MAX_TRANSITIONS_PER_STATE {
        return moves.into_iter().map(|only| vec![only]).collect();
    }
    let family = |id: MoveId| agent.action_of(id).name.split(|letter: char| !letter.is_ascii_alphabetic()).next();
    let mut families: Vec<Vec<MoveId>> = Vec::new();
    for &id in &moves {
        match families.iter().position(|members| family(members[0]) == family(id)) {
            Some(position) => families[position].push(id),
            None if families.len() == MAX_TRANSITIONS_PER_STATE => return vec![moves],
            None => families.push(vec![id]),
        }
    }
    families
}

impl<'m> Assumption<'m> {
    pub fn new(model: &'m Model, agent: AgentId, value: i64, moves: &'m [MoveId]) -> Self {
        Self { model, agent, value, moves, known: FxHashMap::default() }
    }

    pub fn bounds(&mut self, id: ExprId) -> Bounds {
        let model = self.model;
        match &model.exprs[id] {
            Expr::Variable(variable) if model.agents[self.agent].location == Some(*variable) => {
                Bounds::exactly(self.value)
            }
            Expr::Picked(agent, picked) if *agent == self.agent && !self.moves.is_empty() => {
                let is_possible = self.moves.binary_search(picked).is_ok();
                Bounds { low: (self.moves == [*picked]).into(), high: is_possible.into() }
            }
            Expr::Variable(_) | Expr::Constant(_) => model.exprs.bounds(id),
            other => self.known.get(&id).copied().unwrap_or_else(|| {
                let bounds = other.bounds(|operand| self.bounds(operand));
                self.known.insert(id, bounds);
                bounds
            }),
        }
    }
}
