//! Keeps the values of many expressions up to date by evaluating only those with a changed operand.

use std::sync::Arc;

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use super::wiring::{Reader, Wiring};
use crate::model::{Bounds, Expr, ExprId, Exprs, State};

/// Its inputs are the variables, which must stay within their domains, and the picks and fired rules, which begin as 0.
#[derive(Clone)]
pub(super) struct Circuit {
    wiring: Arc<Wiring>,
    values: IndexVec<ExprId, i64>,
    /// How many parts of a conjunction are false, or of a disjunction true.
    decisive: IndexVec<ExprId, u32>,
    /// The expressions that have a [`Reader::Peers`], by their present values.
    holders: FxHashMap<i64, Vec<ExprId>>,
    agenda: Agenda,
    changed_outputs: Vec<u32>,
}

/// The expressions that are out of date.
#[derive(Clone)]
struct Agenda {
    /// By level, so that an expression is evaluated after its operands.
    due: Vec<Vec<ExprId>>,
    is_due: IndexVec<ExprId, bool>,
    count: usize,
    /// No level below this one has anything due.
    lowest: usize,
}

impl Circuit {
    /// Keeps the values of `outputs`, whose changes are reported, and of `others`.
    pub fn new(exprs: &Exprs, state: &State, outputs: &[ExprId], others: impl Iterator<Item = ExprId>) -> Self {
        let needed = needed(exprs, outputs.iter().copied().chain(others));
        let wiring = Arc::new(Wiring::new(exprs, &needed, outputs));
        let due = vec![Vec::new(); wiring.levels.iter().max().map_or(0, |level| *level as usize + 1)];
        let mut circuit = Self {
            wiring,
            values: index_vec![0; exprs.count()],
            decisive: index_vec![0; exprs.count()],
            holders: FxHashMap::default(),
            agenda: Agenda { due, is_due: index_vec![false; exprs.count()], count: 0, lowest: 0 },
            changed_outputs: Vec::new(),
        };
        for id in needed {
            if let Expr::And(parts) | Expr::Or(parts) = &exprs[id] {
                let decides = matches!(exprs[id], Expr::Or(_));
                circuit.decisive[id] = parts.iter().filter(|part| circuit.holds(**part) == decides).count() as u32;
            }
            circuit.values[id] = match exprs[id] {
                Expr::Variable(variable) => state[variable],
                _ => circuit.evaluate(exprs, id),
            };
        }
        for (id, reach) in &circuit.wiring.reaches {
            if reach.contains(circuit.values[*id]) {
                circuit.holders.entry(circuit.values[*id]).or_default().push(*id);
            }
        }
        circuit
    }

    pub fn value(&self, id: ExprId) -> i64 {
        self.values[id]
    }

    pub fn holds(&self, id: ExprId) -> bool {
        self.values[id] != 0
    }

    /// What reads the input is out of date until it is settled.
    pub fn set(&mut self, input: &Expr, value: i64) {
        if let Some(&id) = self.wiring.inputs.get(input) {
            self.assign(id, value);
        }
    }

    pub fn settle(&mut self, exprs: &Exprs) {
        self.settle_below(usize::MAX, exprs);
    }

    /// Leaves out what reads a pick or a fired rule, which the next round would change again.
    pub fn settle_state(&mut self, exprs: &Exprs) {
        self.settle_below(self.wiring.first_round_level as usize, exprs);
    }

    /// The position of an output that has changed since it was last returned.
    pub fn next_changed_output(&mut self) -> Option<usize> {
        self.changed_outputs.pop().map(|output| output as usize)
    }

    fn settle_below(&mut self, level: usize, exprs: &Exprs) {
        while let Some(id) = self.agenda.next_below(level) {
            self.assign(id, self.evaluate(exprs, id));
        }
    }

    fn evaluate(&self, exprs: &Exprs, id: ExprId) -> i64 {
        match &exprs[id] {
            Expr::Variable(_) | Expr::Picked(..) | Expr::Fired(..) => self.values[id],
            Expr::And(_) => (self.decisive[id] == 0).into(),
            Expr::Or(_) => (self.decisive[id] > 0).into(),
            other => other.bounds(|operand| Bounds::exactly(self.values[operand])).low,
        }
    }

    fn assign(&mut self, id: ExprId, new: i64) {
        let old = std::mem::replace(&mut self.values[id], new);
        if old == new {
            return;
        }
        let Self { wiring, decisive, holders, agenda, changed_outputs, .. } = self;
        let mut schedule = |reader: ExprId| agenda.add(reader, wiring.levels[reader] as usize);
        for reader in wiring.readers_of(id) {
            match *reader {
                Reader::Conjunction(_) | Reader::Disjunction(_) if (old == 0) == (new == 0) => {}
                Reader::Conjunction(junction) | Reader::Disjunction(junction) => {
                    let decides = (new == 0) == matches!(reader, Reader::Conjunction(_));
                    let count = &mut decisive[junction];
                    *count = if decides { *count + 1 } else { *count - 1 };
                    if *count == u32::from(decides) {
                        schedule(junction);
                    }
                }
                Reader::Calculation(calculation) => schedule(calculation),
                Reader::Tests => {
                    [old, new].iter().filter_map(|value| wiring.tests.get(&(id, *value))).for_each(|id| schedule(*id));
                }
                Reader::Peers => {
                    let reach = wiring.reaches[&id];
                    for value in [old, new].into_iter().filter(|value| reach.contains(*value)) {
                        let peers = holders.entry(value).or_default();
                        peers.retain(|peer| *peer != id);
                        peers.iter().flat_map(|peer| wiring.comparisons(id, *peer)).for_each(&mut schedule);
                        peers.extend((value == new).then_some(id));
                        if peers.is_empty() {
                            holders.remove(&value);
                        }
                    }
                }
                Reader::Output(output) => changed_outputs.push(output),
            }
        }
    }
}

impl Agenda {
    fn add(&mut self, id: ExprId, level: usize) {
        if !std::mem::replace(&mut self.is_due[id], true) {
            self.due[level].push(id);
            self.lowest = if self.count == 0 { level } else { self.lowest.min(level) };
            self.count += 1;
        }
    }

    fn next_below(&mut self, level: usize) -> Option<ExprId> {
        while self.count > 0 && self.lowest < level {
            if let Some(id) = self.due[self.lowest].pop() {
                self.is_due[id] = false;
                self.count -= 1;
                return Some(id);
            }
            self.lowest += 1;
        }
        None
    }
}

/// The roots and all that they read, operands first.
fn needed(exprs: &Exprs, roots: impl Iterator<Item = ExprId>) -> Vec<ExprId> {
    let mut is_needed: IndexVec<ExprId, bool> = index_vec![false; exprs.count()];
    roots.for_each(|root| is_needed[root] = true);
    for id in (0..exprs.count()).rev().map(ExprId::new) {
        if is_needed[id] {
            exprs[id].operands().into_iter().for_each(|operand| is_needed[operand] = true);
        }
    }
    is_needed.indices().filter(|id| is_needed[*id]).collect()
}
