//! Solves a Markov chain by removing one node after another (Grassmann, Taksar and Heyman).
//!
//! Nothing is subtracted. If the weights of one row change by a factor, every value changes by at
//! most its square, however slowly the chain mixes. So floats give a bound on their own error.

use std::collections::{BTreeMap, BTreeSet};

use super::components::position;
use crate::chance::effort::{Attempt, Effort, Obstacle};
use crate::chance::game::{Choice, Game, Node};
use crate::chance::number::Number;

/// A choice in a component. Its weights need not sum to 1, as they are only compared with each other.
#[derive(Clone)]
pub struct Row<N> {
    /// By position in the component, without the row's own.
    pub inner: BTreeMap<usize, N>,
    /// The weight of the branches that leave the component, and that weight times their values.
    pub leak: N,
    pub gain: N,
}

impl<N: Number> Row<N> {
    pub fn of<W: Number>(
        game: &Game<W>,
        component: &[Node],
        (node, choice): (Node, Choice),
        values: &[W],
        convert: impl Fn(&W) -> N,
    ) -> Attempt<Self> {
        let mut row = Self { inner: BTreeMap::new(), leak: N::zero(), gain: N::zero() };
        for (target, weight) in game.branches(choice).filter(|(target, _)| *target != node) {
            if weight.has_underflowed() {
                return Err(Obstacle::Exhausted);
            }
            match position(component, target) {
                Some(at) => *row.inner.entry(at).or_insert_with(N::zero) += convert(weight),
                None => {
                    row.gain += product(&convert(weight), &convert(&values[target as usize]))?;
                    row.leak += convert(weight);
                }
            }
        }
        Ok(row)
    }

    /// Nothing for a choice that only stays.
    pub fn value(&self, values: &[N]) -> Option<N> {
        let gain = self.inner.iter().fold(self.gain.clone(), |sum, (at, weight)| sum + weight.clone() * &values[*at]);
        Some(self.total()).filter(N::is_positive).map(|total| gain / total)
    }

    fn total(&self) -> N {
        self.inner.values().fold(self.leak.clone(), |total, weight| total + weight)
    }
}

/// The value of each row, and how many roundings bound their relative errors. The rows' own
/// weights have been rounded `roundings` times.
pub fn eliminate<N: Number>(mut rows: Vec<Row<N>>, roundings: u64, effort: &mut Effort) -> Attempt<(Vec<N>, u64)> {
    let mut sources = vec![BTreeSet::new(); rows.len()];
    for (at, row) in rows.iter().enumerate() {
        row.inner.keys().for_each(|target| _ = sources[*target].insert(at));
    }
    let mut roundings = 3 * roundings * rows.len() as u64;
    for at in 0..rows.len() {
        let (pivot, later) = rows[at..].split_first_mut().expect("the position is in range");
        let (total, length) = (pivot.total(), pivot.inner.len() as u64 + 4);
        if total.is_zero() {
            return Err(Obstacle::Exhausted);
        }
        roundings += 2 * length;
        for source in std::mem::take(&mut sources[at]).split_off(&at) {
            effort.spend(length * (32 + 2 * total.cost()))?;
            roundings += 3 * length;
            let row = &mut later[source - at - 1];
            let share = row.inner.remove(&at).expect("a source leads here") / &total;
            row.leak += product(&share, &pivot.leak)?;
            row.gain += product(&share, &pivot.gain)?;
            for (target, weight) in pivot.inner.iter().filter(|(target, _)| **target != source) {
                *row.inner.entry(*target).or_insert_with(N::zero) += product(&share, weight)?;
                sources[*target].insert(source);
            }
        }
    }
    let mut values = vec![N::zero(); rows.len()];
    for (at, row) in rows.iter().enumerate().rev() {
        values[at] = row.value(&values).unwrap_or_else(N::zero);
        effort.spend(2 * (row.inner.len() as u64 + 1) * values[at].cost())?;
    }
    Ok((values, roundings))
}

fn product<N: Number>(one: &N, other: &N) -> Attempt<N> {
    let product = one.clone() * other;
    if product.has_underflowed() && !other.is_zero() { Err(Obstacle::Exhausted) } else { Ok(product) }
}
