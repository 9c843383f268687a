//! Keeps the values of many expressions up to date by evaluating only those with a changed operand.

use std::sync::Arc;

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use crate::model::{Bounds, Expr, ExprId, Exprs};

/// Its inputs are the variables, picks and fired rules, which all begin as 0.
#[derive(Clone)]
pub(super) struct Circuit {
    wiring: Arc<Wiring>,
    values: IndexVec<ExprId, i64>,
    /// How many parts of a conjunction are false, or of a disjunction true.
    decisive: IndexVec<ExprId, u32>,
    /// By level, so that an expression is evaluated after its operands.
    due: Vec<Vec<ExprId>>,
    due_count: usize,
    changed_outputs: Vec<u32>,
}

struct Wiring {
    inputs: FxHashMap<Expr, ExprId>,
    /// Where each expression's part of `readers` begins.
    starts: Vec<u32>,
    readers: Vec<Reader>,
    /// Comparisons with a constant. However many there are, a new value concerns only two.
    tests: FxHashMap<(ExprId, i64), ExprId>,
    levels: IndexVec<ExprId, u32>,
}

#[derive(Clone, Copy)]
enum Reader {
    Conjunction(ExprId),
    Disjunction(ExprId),
    Calculation(ExprId),
    Tests,
    Output(u32),
}

impl Circuit {
    /// Keeps the values of `outputs`, whose changes are reported, and of `others`.
    pub fn new(exprs: &Exprs, outputs: &[ExprId], others: impl Iterator<Item = ExprId>) -> Self {
        let needed = needed(exprs, outputs.iter().copied().chain(others));
        let wiring = Wiring::new(exprs, &needed, outputs);
        let mut circuit = Self {
            values: index_vec![0; exprs.count()],
            decisive: index_vec![0; exprs.count()],
            due: vec![Vec::new(); wiring.levels.iter().max().map_or(0, |level| *level as usize + 1)],
            due_count: 0,
            changed_outputs: Vec::new(),
            wiring: Arc::new(wiring),
        };
        for id in needed {
            if let Expr::And(parts) | Expr::Or(parts) = &exprs[id] {
                let decides = matches!(exprs[id], Expr::Or(_));
                circuit.decisive[id] = parts.iter().filter(|part| circuit.holds(**part) == decides).count() as u32;
            }
            circuit.values[id] = circuit.evaluate(exprs, id);
        }
        circuit
    }

    pub fn value(&self, id: ExprId) -> i64 {
        self.values[id]
    }

    pub fn holds(&self, id: ExprId) -> bool {
        self.values[id] != 0
    }

    /// What reads the input is out of date until [`Self::settle`].
    pub fn set(&mut self, input: &Expr, value: i64) {
        if let Some(&id) = self.wiring.inputs.get(input) {
            self.assign(id, value);
        }
    }

    pub fn settle(&mut self, exprs: &Exprs) {
        let mut level = 0;
        while self.due_count > 0 {
            match self.due[level].pop() {
                Some(id) => {
                    self.due_count -= 1;
                    self.assign(id, self.evaluate(exprs, id));
                }
                None => level += 1,
            }
        }
    }

    /// The position of an output that has changed since it was last returned.
    pub fn next_changed_output(&mut self) -> Option<usize> {
        self.changed_outputs.pop().map(|output| output as usize)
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
        let Self { wiring, decisive, due, due_count, changed_outputs, .. } = self;
        let mut schedule = |reader: ExprId| {
            due[wiring.levels[reader] as usize].push(reader);
            *due_count += 1;
        };
        for reader in &wiring.readers[wiring.starts[id.index()] as usize..wiring.starts[id.index() + 1] as usize] {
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
                Reader::Output(output) => changed_outputs.push(output),
            }
        }
    }
}

impl Wiring {
    fn new(exprs: &Exprs, needed: &[ExprId], outputs: &[ExprId]) -> Self {
        let (mut inputs, mut tests) = (FxHashMap::default(), FxHashMap::default());
        let mut levels: IndexVec<ExprId, u32> = index_vec![0; exprs.count()];
        let mut is_tested: IndexVec<ExprId, bool> = index_vec![false; exprs.count()];
        let mut wires: Vec<(ExprId, Reader)> = outputs.iter().copied().zip((0..).map(Reader::Output)).collect();
        for &id in needed {
            let operands = exprs[id].operands();
            levels[id] = operands.iter().map(|operand| levels[*operand] + 1).max().unwrap_or(0);
            let mut connect = |reader| wires.extend(operands.iter().map(|operand| (*operand, reader)));
            match exprs[id] {
                Expr::Variable(_) | Expr::Picked(..) | Expr::Fired(..) => drop(inputs.insert(exprs[id].clone(), id)),
                Expr::Equal(tested, right) if let Some(constant) = exprs.as_constant(right) => {
                    tests.insert((tested, constant), id);
                    if !std::mem::replace(&mut is_tested[tested], true) {
                        wires.push((tested, Reader::Tests));
                    }
                }
                Expr::And(_) => connect(Reader::Conjunction(id)),
                Expr::Or(_) => connect(Reader::Disjunction(id)),
                _ => connect(Reader::Calculation(id)),
            }
        }
        wires.retain(|(operand, _)| exprs.as_constant(*operand).is_none());
        wires.sort_unstable_by_key(|(operand, _)| *operand);
        let mut starts = vec![0; exprs.count() + 1];
        wires.iter().for_each(|(operand, _)| starts[operand.index() + 1] += 1);
        (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        Self { inputs, starts, readers: wires.into_iter().map(|(_, reader)| reader).collect(), tests, levels }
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
