//! Which expressions of a circuit a change concerns, and the order in which they are evaluated.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use crate::model::{Bounds, Expr, ExprId, Exprs};

/// From this many comparisons with others, and as many values, an expression has [`Reader::Peers`].
const MANY: u32 = 8;

#[derive(Default)]
pub(super) struct Wiring {
    pub inputs: FxHashMap<Expr, ExprId>,
    /// Each comparison with a constant, by its operand and that constant.
    pub tests: FxHashMap<(ExprId, i64), ExprId>,
    /// For an expression with peers, the values that any of them can have.
    pub reaches: FxHashMap<ExprId, Bounds>,
    /// Above those of its operands.
    pub levels: IndexVec<ExprId, u32>,
    /// What reads only the state has a lower level, and nothing else has.
    pub first_round_level: u32,
    /// Each comparison of peers, by its operands.
    pairs: FxHashMap<[ExprId; 2], ExprId>,
    /// Where each expression's part of `readers` begins.
    starts: Vec<u32>,
    readers: Vec<Reader>,
}

#[derive(Clone, Copy)]
pub(super) enum Reader {
    Conjunction(ExprId),
    Disjunction(ExprId),
    Calculation(ExprId),
    /// Its comparisons with constants. However many there are, a new value concerns only two.
    Tests,
    /// Its comparisons with many others, as of each vehicle's place with each other's. A new value
    /// concerns only those with a peer that has the old value or the new.
    Peers,
    Output(u32),
}

impl Wiring {
    /// `needed` has operands first.
    pub fn new(exprs: &Exprs, needed: &[ExprId], outputs: &[ExprId]) -> Self {
        let (mut wiring, has_peers) = (Self::default(), much_compared(exprs, needed));
        let mut is_tested: IndexVec<ExprId, bool> = index_vec![false; exprs.count()];
        let mut wires: Vec<(ExprId, Reader)> = outputs.iter().copied().zip((0..).map(Reader::Output)).collect();
        for &id in needed {
            let mut connect = |reader| wires.extend(exprs[id].operands().into_iter().map(|operand| (operand, reader)));
            match exprs[id] {
                Expr::Variable(_) | Expr::Picked(..) | Expr::Fired(..) => {
                    _ = wiring.inputs.insert(exprs[id].clone(), id)
                }
                Expr::Equal(tested, right) if let Some(constant) = exprs.as_constant(right) => {
                    wiring.tests.insert((tested, constant), id);
                    if !std::mem::replace(&mut is_tested[tested], true) {
                        wires.push((tested, Reader::Tests));
                    }
                }
                Expr::Equal(left, right) if has_peers[left] && has_peers[right] => {
                    wiring.pairs.insert([left, right], id);
                    for (own, peer) in [(left, exprs.bounds(right)), (right, exprs.bounds(left))] {
                        wiring.reaches.entry(own).and_modify(|reach| *reach = reach.hull(peer)).or_insert(peer);
                    }
                }
                Expr::And(_) => connect(Reader::Conjunction(id)),
                Expr::Or(_) => connect(Reader::Disjunction(id)),
                _ => connect(Reader::Calculation(id)),
            }
        }
        wires.extend(wiring.reaches.keys().map(|id| (*id, Reader::Peers)));
        wires.retain(|(operand, _)| exprs.as_constant(*operand).is_none());
        wiring.file(wires, exprs.count());
        wiring.rank(exprs, needed);
        wiring
    }

    pub fn readers_of(&self, id: ExprId) -> &[Reader] {
        &self.readers[self.starts[id.index()] as usize..self.starts[id.index() + 1] as usize]
    }

    /// The comparisons of two peers, in either order.
    pub fn comparisons(&self, one: ExprId, other: ExprId) -> impl Iterator<Item = ExprId> {
        [[one, other], [other, one]].into_iter().filter_map(|operands| self.pairs.get(&operands).copied())
    }

    fn file(&mut self, mut wires: Vec<(ExprId, Reader)>, count: usize) {
        wires.sort_unstable_by_key(|(operand, _)| *operand);
        self.starts = vec![0; count + 1];
        wires.iter().for_each(|(operand, _)| self.starts[operand.index() + 1] += 1);
        (1..=count).for_each(|index| self.starts[index] += self.starts[index - 1]);
        self.readers = wires.into_iter().map(|(_, reader)| reader).collect();
    }

    fn rank(&mut self, exprs: &Exprs, needed: &[ExprId]) {
        let mut reads_round: IndexVec<ExprId, bool> = index_vec![false; exprs.count()];
        self.levels = index_vec![0; exprs.count()];
        for &id in needed {
            reads_round[id] = matches!(exprs[id], Expr::Picked(..) | Expr::Fired(..));
            for operand in exprs[id].operands() {
                self.levels[id] = self.levels[id].max(self.levels[operand] + 1);
                reads_round[id] |= reads_round[operand];
            }
            if !reads_round[id] {
                self.first_round_level = self.first_round_level.max(self.levels[id] + 1);
            }
        }
        needed.iter().filter(|id| reads_round[**id]).for_each(|id| self.levels[*id] += self.first_round_level);
    }
}

fn much_compared(exprs: &Exprs, needed: &[ExprId]) -> IndexVec<ExprId, bool> {
    let mut counts: IndexVec<ExprId, u32> = index_vec![0; exprs.count()];
    for id in needed {
        if let Expr::Equal(left, right) = exprs[*id]
            && exprs.as_constant(right).is_none()
        {
            counts[left] += 1;
            counts[right] += 1;
        }
    }
    let is_wide = |bounds: Bounds| bounds.high.abs_diff(bounds.low) >= MANY.into();
    counts.iter_enumerated().map(|(id, count)| *count >= MANY && is_wide(exprs.bounds(id))).collect()
}
