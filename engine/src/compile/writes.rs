//! What the writes of one round do to one variable, and when they are a fault.
//!
//! Additions add up. A reaction's write yields to one by the environment's own transition, unless
//! both are additions. Any other two writes conflict if they differ or if one reads the variable.
//! Writes are merged in a balanced tree, which finds every conflict without comparing every pair.

use index_vec::index_vec;
use rustc_hash::FxHashMap;

use super::Compiler;
use super::types::{ZERO, beyond, fold_balanced};
use crate::diagnostic::Place;
use crate::model::{AgentId, Arithmetic, Domain, ENVIRONMENT, ExprId, Fault, Rule, RuleId, Timing, Update, VarId};

#[derive(Clone)]
pub(super) struct Write {
    pub variable: VarId,
    pub when: ExprId,
    pub change: Change,
    pub source: Source,
    pub origin: Place,
}

#[derive(Clone, Copy)]
pub(super) enum Change {
    Set { value: ExprId, reads_target: ExprId },
    Add(ExprId),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Source {
    /// Whose action causes the write. A reaction to `any` agent has none.
    pub actor: Option<AgentId>,
    /// The actor's outcome. A reaction has none.
    pub outcome: Option<RuleId>,
}

/// How two groups of writes can meet in one round.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Meeting {
    Never,
    OnlyAdding,
    Freely,
}

/// The joint result of some writes, where they do not conflict.
struct Merged<'w> {
    sets: ExprId,
    value: ExprId,
    /// A write that sets the variable reads it.
    reads: ExprId,
    adds: ExprId,
    /// 0 where nothing adds.
    amount: ExprId,
    writes: Vec<&'w Write>,
}

struct Merger<'c, 'p> {
    compiler: &'c mut Compiler<'p>,
    variable: VarId,
    /// What the writes' conditions take for granted.
    given: ExprId,
}

impl Compiler<'_> {
    /// The value of an agent's own variable after an outcome with these writes to it, which happens
    /// where `fires` holds.
    pub(super) fn merge_own_writes(&mut self, writes: &[Write], fires: ExprId) -> ExprId {
        let mut merger = Merger { compiler: self, variable: writes[0].variable, given: fires };
        let merged = merger.together(writes);
        let (changes, value) = merger.result(&merged);
        let old = self.model.read(writes[0].variable);
        self.model.exprs.if_else(changes, value, old)
    }

    /// Gives each variable of the environment that is written an update of its own.
    pub(super) fn merge_shared_writes(&mut self) {
        for (variable, mut writes) in std::mem::take(&mut self.shared_writes) {
            writes.sort_by_key(|write| write.source);
            let is_own = |write: &Write| write.source.actor == Some(ENVIRONMENT) && write.source.outcome.is_some();
            let (own, mut others): (Vec<Write>, Vec<Write>) = writes.into_iter().partition(is_own);
            let mut merger = Merger { compiler: self, variable, given: ExprId::TRUE };
            let merged = merger.round(&own, &mut others);
            let (when, value) = merger.result(&merged);
            let origin = self.model.variables[variable].origin.clone();
            let rules = index_vec![Rule { when, assignments: vec![(variable, value)], chance: None, origin }];
            self.model.updates.push(Update { owner: ENVIRONMENT, rules });
        }
    }
}

impl Merger<'_, '_> {
    /// Both lists are in the order of their sources.
    fn round<'w>(&mut self, by_environment: &'w [Write], others: &'w mut [Write]) -> Merged<'w> {
        let first = self.by_one_actor(by_environment);
        let exprs = &mut self.compiler.model.exprs;
        let writes = exprs.or([first.sets, first.adds]);
        for reaction in others.iter_mut().filter(|write| write.source.outcome.is_none()) {
            let prevails = exprs.not(if let Change::Add(_) = reaction.change { first.sets } else { writes });
            reaction.when = exprs.and([reaction.when, prevails]);
        }
        let is_interleaved = self.compiler.model.timing == Timing::Interleaved;
        let (unattributed, attributed) = others.split_at(others.partition_point(|write| write.source.actor.is_none()));
        let actors = attributed.chunk_by(|a, b| a.source.actor == b.source.actor);
        let actors = actors.map(|writes| self.by_one_actor(writes)).collect();
        let actors = self.fold(actors, if is_interleaved { Meeting::Never } else { Meeting::Freely });
        let unattributed = self.together(unattributed);
        let rest = self.join(actors, unattributed, Meeting::Freely);
        let meets_agents = !is_interleaved && attributed.iter().any(|write| write.source.outcome.is_some());
        self.join(first, rest, if meets_agents { Meeting::Freely } else { Meeting::OnlyAdding })
    }

    fn by_one_actor<'w>(&mut self, writes: &'w [Write]) -> Merged<'w> {
        let (reactions, own) = writes.split_at(writes.partition_point(|write| write.source.outcome.is_none()));
        let outcomes = own.chunk_by(|a, b| a.source == b.source).map(|writes| self.together(writes)).collect();
        let (own, reactions) = (self.fold(outcomes, Meeting::Never), self.together(reactions));
        self.join(own, reactions, Meeting::Freely)
    }

    fn together<'w>(&mut self, writes: &'w [Write]) -> Merged<'w> {
        let singles = writes.iter().map(|write| self.single(write)).collect();
        self.fold(singles, Meeting::Freely)
    }

    fn single<'w>(&mut self, write: &'w Write) -> Merged<'w> {
        let (exprs, writes) = (&mut self.compiler.model.exprs, vec![write]);
        match write.change {
            Change::Set { value, reads_target } => Merged {
                sets: write.when,
                value,
                reads: exprs.and([write.when, reads_target]),
                writes,
                ..Merged::NOTHING
            },
            Change::Add(amount) => {
                Merged { adds: write.when, amount: exprs.if_else(write.when, amount, ZERO), writes, ..Merged::NOTHING }
            }
        }
    }

    fn fold<'w>(&mut self, groups: Vec<Merged<'w>>, meeting: Meeting) -> Merged<'w> {
        fold_balanced(groups, |left, right| self.join(left, right, meeting)).unwrap_or(Merged::NOTHING)
    }

    fn join<'w>(&mut self, left: Merged<'w>, right: Merged<'w>, meeting: Meeting) -> Merged<'w> {
        if meeting == Meeting::Freely {
            self.add_conflicts(&left, &right);
        }
        let amount = match meeting {
            Meeting::Never => self.compiler.model.exprs.if_else(left.adds, left.amount, right.amount),
            _ => self.sum(left.amount, right.amount),
        };
        let exprs = &mut self.compiler.model.exprs;
        Merged {
            sets: exprs.or([left.sets, right.sets]),
            value: if right.sets == ExprId::FALSE {
                left.value
            } else {
                exprs.if_else(left.sets, left.value, right.value)
            },
            reads: exprs.or([left.reads, right.reads]),
            adds: exprs.or([left.adds, right.adds]),
            amount,
            writes: [left.writes, right.writes].concat(),
        }
    }

    fn add_conflicts(&mut self, left: &Merged, right: &Merged) {
        let exprs = &mut self.compiler.model.exprs;
        let (agree, reads) = (exprs.equal(left.value, right.value), exprs.or([left.reads, right.reads]));
        let differ = exprs.not(agree);
        let mixed = [exprs.and([left.sets, right.adds]), exprs.and([left.adds, right.sets])];
        let conflicts = [
            (exprs.and([left.sets, right.sets, reads]), "is written twice in one round, from its old value"),
            (exprs.and([left.sets, right.sets, differ]), "is given different values in one round"),
            (exprs.or(mixed), "is both set and added to in one round"),
        ];
        for (when, complaint) in conflicts {
            self.blame(when, &right.writes, complaint);
        }
    }

    /// The condition that the variable is written, and its value then. Adds the faults of its range.
    fn result(&mut self, merged: &Merged) -> (ExprId, ExprId) {
        let domain = &self.compiler.model.variables[self.variable].domain;
        let bounds = domain.bounds();
        let complaints = match domain {
            Domain::Integer { low, high } => [format!("would fall below {low}"), format!("would rise above {high}")],
            _ => ["is given a value that it cannot take"; 2].map(str::to_owned),
        };
        let old = self.compiler.model.read(self.variable);
        let total = self.sum(old, merged.amount);
        for (side, complaint) in complaints.iter().enumerate() {
            let mut adders = Vec::new();
            for write in &merged.writes {
                let exprs = &mut self.compiler.model.exprs;
                match write.change {
                    Change::Set { value, .. } => {
                        let is_beyond = beyond(exprs, value, bounds)[side];
                        self.blame(is_beyond, &[write], complaint);
                    }
                    Change::Add(amount) => {
                        let amount = exprs.bounds(amount);
                        adders.extend([amount.low < 0, amount.high > 0][side].then_some(*write));
                    }
                }
            }
            let is_beyond = beyond(&mut self.compiler.model.exprs, total, bounds)[side];
            self.blame(is_beyond, &adders, complaint);
        }
        let exprs = &mut self.compiler.model.exprs;
        let value =
            if merged.adds == ExprId::FALSE { merged.value } else { exprs.if_else(merged.sets, merged.value, total) };
        (exprs.or([merged.sets, merged.adds]), value)
    }

    /// Adds a fault for each effect behind the writes, so that it points at one that took place.
    fn blame(&mut self, condition: ExprId, writes: &[&Write], complaint: &str) {
        if condition == ExprId::FALSE {
            return;
        }
        let mut positions = FxHashMap::default();
        let mut effects: Vec<(&Place, Vec<ExprId>)> = Vec::new();
        for write in writes {
            let position = *positions.entry(&write.origin).or_insert(effects.len());
            if position == effects.len() {
                effects.push((&write.origin, Vec::new()));
            }
            effects[position].1.push(write.when);
        }
        let model = &mut self.compiler.model;
        for (origin, conditions) in effects {
            let takes_place = model.exprs.or(conditions);
            let when = model.exprs.and([self.given, takes_place, condition]);
            let message = format!("{} {complaint}", model.variable_name(self.variable));
            model.faults.push(Fault { when, message, origin: origin.clone() });
        }
    }

    fn sum(&mut self, left: ExprId, right: ExprId) -> ExprId {
        self.compiler.model.exprs.arithmetic(Arithmetic::Add, left, right).unwrap_or_else(|| {
            let origin = self.compiler.model.variables[self.variable].origin.clone();
            self.compiler.error(origin, "what is added to this variable in one round could exceed the limit of 2^60");
            left
        })
    }
}

impl Merged<'_> {
    const NOTHING: Self = Self {
        sets: ExprId::FALSE,
        value: ZERO,
        reads: ExprId::FALSE,
        adds: ExprId::FALSE,
        amount: ZERO,
        writes: Vec::new(),
    };
}
