//! Zero-sum matrix games: by a saddle point if there is one, and otherwise by the simplex method.
//!
//! The same code serves floats and fractions. With floats, nothing but the mixes is trusted: what
//! they guarantee is worked out afresh.

use crate::chance::effort::{Attempt, Effort};
use crate::chance::number::Number;

/// The weights of the rows, whose player maximises, and of the columns. Each sum is near 1.
pub struct Mixes<N> {
    pub rows: Vec<(usize, N)>,
    pub columns: Vec<(usize, N)>,
}

pub fn solve<N: Number>(entries: &[N], columns: usize, effort: &mut Effort) -> Attempt<Mixes<N>> {
    effort.spend(entries.len() as u64 * entries[0].cost())?;
    let (row, floor) = best(entries.chunks(columns).map(|row| best(row.iter(), false).1), true);
    let tops = (0..columns).map(|column| best(entries[column..].iter().step_by(columns), true).1);
    let (column, ceiling) = best(tops, false);
    let pure = || Mixes { rows: vec![(row, N::one())], columns: vec![(column, N::one())] };
    if floor >= ceiling {
        return Ok(pure());
    }
    Ok(Tableau::new(entries, columns).solve(effort)?.unwrap_or_else(pure))
}

impl<N: Number> Mixes<N> {
    /// The row mix's worst column and the column mix's best row, between which the value lies.
    pub fn guarantees(&self, entries: &[N], columns: usize) -> (N, N) {
        let against = |mix: &[(usize, N)], first: usize, stride: usize| {
            let add = |sum: N, (at, weight): &(usize, N)| sum + weight.clone() * &entries[first + at * stride];
            mix.iter().fold(N::zero(), add)
        };
        let low = best((0..columns).map(|column| against(&self.rows, column, columns)), false).1;
        let high = best((0..entries.len() / columns).map(|row| against(&self.columns, row * columns, 1)), true).1;
        (low, high)
    }
}

/// The first of the largest or of the smallest of some values, with its position.
#[inline]
pub fn best<V: PartialOrd>(values: impl Iterator<Item = V>, is_largest: bool) -> (usize, V) {
    let better = |kept: (usize, V), other: (usize, V)| {
        if if is_largest { other.1 > kept.1 } else { other.1 < kept.1 } { other } else { kept }
    };
    values.enumerate().reduce(better).expect("there is always a move")
}

/// Maximises the sum of the columns' weights while no row's payoff exceeds 1, with the entries
/// scaled to lie between 1 and 2. The last row is the objective and the last column the limits.
struct Tableau<N> {
    cells: Vec<Vec<N>>,
    /// The variable of each row and of each column. The game's columns are numbered before its rows.
    basic: Vec<usize>,
    free: Vec<usize>,
}

impl<N: Number> Tableau<N> {
    fn new(entries: &[N], columns: usize) -> Self {
        let least = best(entries.iter(), false).1;
        let range = best(entries.iter(), true).1.clone() - least;
        let scaled =
            |row: &[N]| row.iter().map(|entry| (entry.clone() - least) / &range + N::one()).chain([N::one()]).collect();
        let mut cells: Vec<Vec<N>> = entries.chunks(columns).map(scaled).collect();
        let basic = (columns..columns + cells.len()).collect();
        cells.push((0..columns).map(|_| -N::one()).chain([N::zero()]).collect());
        Self { cells, basic, free: (0..columns).collect() }
    }

    /// Nothing if rounding has led astray.
    fn solve(mut self, effort: &mut Effort) -> Attempt<Option<Mixes<N>>> {
        let (rows, columns, tolerance) = (self.basic.len(), self.free.len(), N::tolerance());
        let steep_pivots = 20 * rows.min(columns);
        for pivots in 0.. {
            let objective = &self.cells[rows];
            let improving = (0..columns).filter(|at| -objective[*at].clone() > tolerance);
            // Bland's rule is slower than the steepest column, but cannot cycle without rounding.
            let column = match pivots < steep_pivots {
                true => improving.reduce(|kept, other| if objective[other] < objective[kept] { other } else { kept }),
                false => improving.min_by_key(|at| self.free[*at]),
            };
            let is_lost = !tolerance.is_zero() && pivots > steep_pivots + 20 * (rows + columns);
            let Some(column) = column.filter(|_| !is_lost) else { break };
            let mut limiting: Vec<usize> = (0..rows).filter(|row| self.cells[*row][column] > tolerance).collect();
            if limiting.is_empty() {
                break;
            }
            limiting.sort_unstable_by_key(|row| self.basic[*row]);
            let ratios = limiting.iter().map(|row| self.cells[*row][columns].clone() / &self.cells[*row][column]);
            let row = limiting[best(ratios, false).0];
            effort.spend(2 * (rows * columns) as u64 * self.cells[row][column].cost())?;
            self.pivot(row, column);
        }
        let of_rows = self.free.iter().zip(&self.cells[rows]).filter(|(variable, _)| **variable >= columns);
        let of_columns = self.basic.iter().zip(&self.cells).filter(|(variable, _)| **variable < columns);
        let rows = normalised(of_rows.map(|(variable, weight)| (variable - columns, weight)));
        let columns = normalised(of_columns.map(|(variable, cells)| (*variable, &cells[columns])));
        Ok(rows.zip(columns).map(|(rows, columns)| Mixes { rows, columns }))
    }

    fn pivot(&mut self, row: usize, column: usize) {
        let mut lead = std::mem::take(&mut self.cells[row]);
        let pivot = std::mem::replace(&mut lead[column], N::one());
        lead.iter_mut().for_each(|cell| *cell /= &pivot);
        for cells in self.cells.iter_mut().filter(|cells| !cells.is_empty() && !cells[column].is_zero()) {
            let factor = std::mem::replace(&mut cells[column], N::zero());
            cells.iter_mut().zip(&lead).for_each(|(cell, lead)| *cell -= factor.clone() * lead);
        }
        self.cells[row] = lead;
        std::mem::swap(&mut self.basic[row], &mut self.free[column]);
    }
}

fn normalised<'n, N: Number + 'n>(weights: impl Iterator<Item = (usize, &'n N)>) -> Option<Vec<(usize, N)>> {
    let mut weights: Vec<_> = weights.filter(|(_, weight)| **weight > N::tolerance()).collect();
    weights.sort_unstable_by_key(|(at, _)| *at);
    let total = weights.iter().fold(N::zero(), |total, (_, weight)| total + *weight);
    total.is_positive().then(|| weights.into_iter().map(|(at, weight)| (at, weight.clone() / &total)).collect())
}
