//! Narrows a long list of conditions to those that one variable's value leaves possible, so that
//! a machine with thousands of transitions costs no more per state than a small one.

use std::collections::{BTreeMap, BTreeSet};

use super::states::Packing;
use crate::model::{Expr, ExprId, Exprs, Model, VarId};

const SHORTEST_LIST: usize = 6;

/// Conditions are named by their position in the list.
pub struct Shortlist {
    variable: Option<VarId>,
    by_value: BTreeMap<i64, Vec<usize>>,
    /// Those that are possible for a value that no condition names.
    others: Vec<usize>,
}

/// For some variables, the only values with which a condition can hold.
type Needs = BTreeMap<VarId, BTreeSet<i64>>;

impl Shortlist {
    pub fn new(model: &Model, conditions: impl ExactSizeIterator<Item = ExprId>) -> Self {
        let mut list = Self { variable: None, by_value: BTreeMap::new(), others: (0..conditions.len()).collect() };
        if conditions.len() < SHORTEST_LIST {
            return list;
        }
        let needs: Vec<Needs> = conditions.map(|condition| needs(&model.exprs, condition, 4)).collect();
        let mut uses: BTreeMap<VarId, usize> = BTreeMap::new();
        needs.iter().flat_map(Needs::keys).for_each(|variable| *uses.entry(*variable).or_default() += 1);
        uses.retain(|variable, _| !model.is_derived(*variable));
        let Some((variable, _)) = uses.into_iter().max_by_key(|(_, uses)| *uses) else { return list };
        list.others.retain(|position| !needs[*position].contains_key(&variable));
        for (position, needs) in needs.iter().enumerate() {
            for value in needs.get(&variable).into_iter().flatten() {
                list.by_value.entry(*value).or_insert_with(|| list.others.clone()).push(position);
            }
        }
        list.by_value.values_mut().for_each(|positions| positions.sort_unstable());
        Self { variable: Some(variable), ..list }
    }

    /// In order.
    #[inline]
    pub fn possible(&self, packing: &Packing, state: &[u64]) -> &[usize] {
        self.variable.and_then(|variable| self.by_value.get(&packing.get(state, variable))).unwrap_or(&self.others)
    }
}

fn needs(exprs: &Exprs, condition: ExprId, depth: usize) -> Needs {
    let of_parts = |parts: &[ExprId]| {
        parts.iter().filter(|_| depth > 0).map(|part| needs(exprs, *part, depth - 1)).collect::<Vec<_>>()
    };
    match &exprs[condition] {
        Expr::Equal(left, right) => match (&exprs[*left], &exprs[*right]) {
            (Expr::Variable(variable), Expr::Constant(value)) => Needs::from([(*variable, BTreeSet::from([*value]))]),
            _ => Needs::new(),
        },
        Expr::And(parts) => of_parts(parts).into_iter().flatten().collect(),
        Expr::Or(parts) => {
            let either = |mut one: Needs, other: Needs| {
                one.retain(|variable, values| other.get(variable).inspect(|more| values.extend(*more)).is_some());
                one
            };
            of_parts(parts).into_iter().reduce(either).unwrap_or_default()
        }
        _ => Needs::new(),
    }
}
