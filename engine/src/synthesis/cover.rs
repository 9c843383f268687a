//! A short condition that tells two sets of views apart. Views in neither set can go either way.

use std::cmp::Reverse;

use crate::space::View;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Test {
    /// A position in the view.
    pub column: usize,
    pub relation: Relation,
    pub value: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Relation {
    Is,
    AtMost,
    AtLeast,
    IsNot,
}

/// True where all tests of some term are.
pub type Cover = Vec<Vec<Test>>;

impl Test {
    pub fn passes(self, view: &View) -> bool {
        match self.relation {
            Relation::Is => view[self.column] == self.value,
            Relation::IsNot => view[self.column] != self.value,
            Relation::AtMost => view[self.column] <= self.value,
            Relation::AtLeast => view[self.column] >= self.value,
        }
    }
}

/// A greedy cover of `wanted` that misses `unwanted`, with no test or term to spare.
/// `is_number` says for each column whether its values are ordered.
pub fn cover(wanted: &[&View], unwanted: &[&View], is_number: &[bool]) -> Cover {
    let (mut terms, mut uncovered) = (Cover::new(), wanted.to_vec());
    while let Some(seed) = uncovered.first() {
        let term = term_around(seed, &uncovered, unwanted, is_number);
        uncovered.retain(|view| !passes_all(&term, view));
        terms.push(term);
    }
    without_spares(terms, |terms| wanted.iter().all(|view| terms.iter().any(|term| passes_all(term, view))))
}

fn term_around(seed: &View, uncovered: &[&View], unwanted: &[&View], is_number: &[bool]) -> Vec<Test> {
    let (mut term, mut gained, mut offending) = (Vec::new(), uncovered.to_vec(), unwanted.to_vec());
    while !offending.is_empty() {
        let passing = |views: &[&View], test: &Test| views.iter().filter(|view| test.passes(view)).count();
        let merit = |test: &Test| passing(&gained, test) * (offending.len() - passing(&offending, test));
        // Among equals, "go" reads better than "not busy".
        let best = separating_tests(seed, &offending, is_number)
            .min_by_key(|test| (Reverse(merit(test)), test.relation, test.value == 0));
        let best = best.expect("a view that is unwanted differs from one that is wanted");
        gained.retain(|view| best.passes(view));
        offending.retain(|view| best.passes(view));
        term.push(best);
    }
    term.sort_unstable();
    without_spares(term, |term| !unwanted.iter().any(|view| passes_all(term, view)))
}

/// The tests that the seed passes and some offending view does not.
fn separating_tests(seed: &View, offending: &[&View], is_number: &[bool]) -> impl Iterator<Item = Test> {
    seed.iter().enumerate().flat_map(move |(column, &own)| {
        let mut others: Vec<i64> = offending.iter().map(|view| view[column]).filter(|other| *other != own).collect();
        others.sort_unstable();
        others.dedup();
        let test = move |relation, value| Test { column, relation, value };
        let mut tests = Vec::from_iter((!others.is_empty()).then(|| test(Relation::Is, own)));
        if is_number[column] {
            let (below, above) = others.split_at(others.partition_point(|other| *other < own));
            tests.extend(below.last().map(|nearest| test(Relation::AtLeast, nearest + 1)));
            tests.extend(above.first().map(|nearest| test(Relation::AtMost, nearest - 1)));
            others.truncate(usize::from(others.len() == 1));
        }
        tests.into_iter().chain(others.into_iter().map(move |other| test(Relation::IsNot, other)))
    })
}

fn passes_all(term: &[Test], view: &View) -> bool {
    term.iter().all(|test| test.passes(view))
}

fn without_spares<T>(mut parts: Vec<T>, is_enough: impl Fn(&[T]) -> bool) -> Vec<T> {
    for position in (0..parts.len()).rev() {
        let part = parts.remove(position);
        if !is_enough(&parts) {
            parts.insert(position, part);
        }
    }
    parts
}
