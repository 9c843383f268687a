//! Plays rounds as [`Model::successor`] does, in time that follows what changes. It keeps lists of
//! the legal moves, ready rules and met faults, so it never scans those that the state rules out.

use std::collections::BTreeSet;
use std::sync::Arc;

use index_vec::{IndexVec, index_vec};

use super::circuit::Circuit;
use super::{Change, Picks, Refusal, Round};
use crate::model::{AgentId, Expr, ExprId, FaultId, Model, MoveId, RuleId, State, UpdateId, VarId};

#[derive(Clone)]
pub(crate) struct Stepper {
    model: Arc<Model>,
    circuit: Circuit,
    /// What each output of the circuit decides.
    roles: Arc<[Role]>,
    state: State,
    round: Round,
    /// The updates that fire a rule in `round`.
    firing: Vec<(UpdateId, RuleId)>,
    legal: IndexVec<AgentId, Vec<MoveId>>,
    /// The agents that have a legal move.
    able: Vec<AgentId>,
    ready: BTreeSet<(UpdateId, RuleId)>,
    faults: BTreeSet<FaultId>,
}

#[derive(Clone, Copy)]
enum Role {
    Move(AgentId, MoveId),
    Rule(UpdateId, RuleId),
    Fault(FaultId),
}

impl Stepper {
    pub fn new(model: Arc<Model>, state: &State) -> Self {
        let (outputs, roles): (Vec<ExprId>, Vec<Role>) = conditions(&model).unzip();
        let mut stepper = Self {
            circuit: Circuit::new(&model.exprs, state, &outputs, model.round_expressions().chain([ExprId::TRUE])),
            roles: roles.into(),
            state: state.clone(),
            round: Round { picks: index_vec![None; model.agents.len()], fired: index_vec![None; model.updates.len()] },
            firing: Vec::new(),
            legal: index_vec![Vec::new(); model.agents.len()],
            able: Vec::new(),
            ready: BTreeSet::new(),
            faults: BTreeSet::new(),
            model,
        };
        (0..outputs.len()).for_each(|output| stepper.review(stepper.roles[output]));
        stepper
    }

    pub fn model(&self) -> &Arc<Model> {
        &self.model
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    /// The round that was last played, whether or not its changes were applied.
    pub fn round(&self) -> &Round {
        &self.round
    }

    pub fn legal_moves(&self, agent: AgentId) -> &[MoveId] {
        &self.legal[agent]
    }

    pub fn able_agents(&self) -> &[AgentId] {
        &self.able
    }

    /// The rules that hold in the round that was last played, until its changes are applied.
    pub fn ready_rules(&self, update: UpdateId) -> impl Iterator<Item = RuleId> {
        self.ready.range((update, RuleId::new(0))..(update + 1, RuleId::new(0))).map(|(_, rule)| *rule)
    }

    /// What that round assigns, until its changes are applied.
    pub fn assignments(&self) -> impl Iterator<Item = (VarId, i64)> {
        let assignments = self.firing.iter().flat_map(|(id, rule)| &self.model.updates[*id].rules[*rule].assignments);
        assignments.map(|(variable, value)| (*variable, self.circuit.value(*value)))
    }

    pub fn go_to(&mut self, state: &State) {
        self.apply(&Change::between(&self.state, state));
    }

    pub fn apply(&mut self, changes: &[Change]) {
        for change in changes {
            debug_assert!(self.model.variables[change.variable].domain.bounds().contains(change.new));
            self.state[change.variable] = change.new;
            self.circuit.set(&Expr::Variable(change.variable), change.new);
        }
        self.circuit.settle_state(&self.model.exprs);
        self.review_changes();
    }

    /// What a round with these legal picks would change. `choose` settles each update that has
    /// several ready rules, and is shown the round so far.
    pub fn play(
        &mut self,
        picks: &Picks,
        mut choose: impl FnMut(&Self, UpdateId, &[RuleId]) -> RuleId,
    ) -> Result<Vec<Change>, Refusal> {
        self.begin_round(picks);
        let (mut next, mut ready) = (UpdateId::new(0), Vec::new());
        while let Some(&(update, _)) = self.ready.range((next, RuleId::new(0))..).next() {
            ready.clear();
            ready.extend(self.ready_rules(update));
            let rule = if let [only] = ready[..] { only } else { choose(self, update, &ready) };
            self.round.fired[update] = Some(rule);
            self.firing.push((update, rule));
            self.circuit.set(&Expr::Fired(update, rule), 1);
            self.settle();
            next = update + 1;
        }
        self.changes()
    }

    fn begin_round(&mut self, picks: &Picks) {
        for (update, rule) in self.firing.drain(..) {
            self.round.fired[update] = None;
            self.circuit.set(&Expr::Fired(update, rule), 0);
        }
        for ((agent, old), new) in self.round.picks.iter_mut_enumerated().zip(picks) {
            if old != new {
                old.iter().for_each(|picked| self.circuit.set(&Expr::Picked(agent, *picked), 0));
                new.iter().for_each(|picked| self.circuit.set(&Expr::Picked(agent, *picked), 1));
                *old = *new;
            }
        }
        self.settle();
    }

    fn changes(&self) -> Result<Vec<Change>, Refusal> {
        if let Some(fault) = self.faults.first() {
            return Err(Refusal::Fault(*fault));
        }
        let mut changes = Vec::new();
        for (variable, new) in self.assignments() {
            if !self.model.variables[variable].domain.bounds().contains(new) {
                return Err(Refusal::OutOfRange(variable));
            }
            changes
                .extend(Some(Change { variable, old: self.state[variable], new }).filter(|change| change.old != new));
        }
        changes.sort_unstable_by_key(|change| change.variable);
        Ok(changes)
    }

    fn settle(&mut self) {
        self.circuit.settle(&self.model.exprs);
        self.review_changes();
    }

    fn review_changes(&mut self) {
        while let Some(output) = self.circuit.next_changed_output() {
            self.review(self.roles[output]);
        }
    }

    fn review(&mut self, role: Role) {
        let (model, circuit) = (&self.model, &self.circuit);
        match role {
            Role::Move(id, offer) => {
                let agent = &model.agents[id];
                let is_legal = circuit.holds(agent.moves[offer].guard) && circuit.holds(agent.action_of(offer).allowed);
                keep_sorted(&mut self.legal[id], offer, is_legal);
                keep_sorted(&mut self.able, id, !self.legal[id].is_empty());
            }
            Role::Rule(update, rule) => {
                keep(&mut self.ready, (update, rule), circuit.holds(model.updates[update].rules[rule].when));
            }
            Role::Fault(fault) => keep(&mut self.faults, fault, circuit.holds(model.faults[fault].when)),
        }
    }
}

fn conditions(model: &Model) -> impl Iterator<Item = (ExprId, Role)> {
    let moves = model.agents.iter_enumerated().flat_map(|(id, agent)| {
        agent.moves.iter_enumerated().flat_map(move |(offer, details)| {
            let setting = Some(agent.action_of(offer).allowed).filter(|allowed| *allowed != ExprId::TRUE);
            setting.into_iter().chain([details.guard]).map(move |condition| (condition, Role::Move(id, offer)))
        })
    });
    let rules = model.updates.iter_enumerated().flat_map(|(id, update)| {
        update.rules.iter_enumerated().map(move |(rule, details)| (details.when, Role::Rule(id, rule)))
    });
    moves.chain(rules).chain(model.faults.iter_enumerated().map(|(id, fault)| (fault.when, Role::Fault(id))))
}

fn keep<T: Ord>(set: &mut BTreeSet<T>, item: T, belongs: bool) {
    if belongs {
        set.insert(item);
    } else {
        set.remove(&item);
    }
}

/// A list, unlike a set, lets chance take its n-th item at once.
fn keep_sorted<T: Ord>(list: &mut Vec<T>, item: T, belongs: bool) {
    match (list.binary_search(&item), belongs) {
        (Err(position), true) => list.insert(position, item),
        (Ok(position), false) => drop(list.remove(position)),
        _ => {}
    }
}
