//! Works out which entries of an edited list continue which old ones, so that comments follow them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashMap;

use super::value::{Shape, Value};

/// A field value that more entries share says little, and counting it would take quadratic time.
const MAX_SHARERS: usize = 8;

type Entries = [(String, Value)];

/// For each new entry, the position of the old one that it continues.
pub(super) fn match_entries(old: &Entries, new: &Entries) -> Vec<Option<usize>> {
    let mut matching = Matching { old, new, sources: vec![None; new.len()], taken: vec![false; old.len()] };
    matching.pair_equal();
    matching.pair_similar();
    matching.pair_in_place();
    matching.sources
}

struct Matching<'v> {
    old: &'v Entries,
    new: &'v Entries,
    sources: Vec<Option<usize>>,
    taken: Vec<bool>,
}

impl Matching<'_> {
    fn pair(&mut self, new: usize, old: usize) {
        if self.sources[new].is_none() && !self.taken[old] {
            self.sources[new] = Some(old);
            self.taken[old] = true;
        }
    }

    fn pair_equal(&mut self) {
        // The ends come first, so that editing one of several equal entries leaves the rest in place.
        let (old, new) = (self.old, self.new);
        let prefix = old.iter().zip(new).take_while(|(old, new)| old == new).count();
        let suffix = old[prefix..].iter().rev().zip(new[prefix..].iter().rev()).take_while(|(old, new)| old == new);
        (0..prefix).for_each(|index| self.pair(index, index));
        (1..=suffix.count()).for_each(|back| self.pair(new.len() - back, old.len() - back));
        let mut positions: FxHashMap<&Value, VecDeque<usize>> = FxHashMap::default();
        for index in (0..old.len()).filter(|index| !self.taken[*index]) {
            positions.entry(&old[index].1).or_default().push_back(index);
        }
        for (index, (_, value)) in new.iter().enumerate() {
            if self.sources[index].is_none()
                && let Some(source) = positions.get_mut(value).and_then(VecDeque::pop_front)
            {
                self.pair(index, source);
            }
        }
    }

    /// Pairs records by the fields that they share. The same name outweighs everything else.
    fn pair_similar(&mut self) {
        let mut sharers: FxHashMap<&(String, Value), Vec<usize>> = FxHashMap::default();
        for (index, (_, record)) in self.old.iter().enumerate().filter(|(index, _)| !self.taken[*index]) {
            record.items.iter().for_each(|field| sharers.entry(field).or_default().push(index));
        }
        let mut scores: BTreeMap<(usize, usize), usize> = BTreeMap::new();
        for (new, (_, record)) in self.new.iter().enumerate().filter(|(index, _)| self.sources[*index].is_none()) {
            for field in &record.items {
                let weight = if field.0 == "name" { record.items.len() } else { 1 };
                for old in sharers.get(field).filter(|sharers| sharers.len() <= MAX_SHARERS).into_iter().flatten() {
                    *scores.entry((new, *old)).or_default() += weight;
                }
            }
        }
        let mut candidates: Vec<_> = scores.into_iter().collect();
        candidates.sort_by_key(|&((new, old), score)| (Reverse(score), new.abs_diff(old)));
        candidates.into_iter().for_each(|((new, old), _)| self.pair(new, old));
    }

    /// An entry that stands where an old one stood is that one rewritten, unless every one of
    /// several fields differs.
    fn pair_in_place(&mut self) {
        let mut next = 0;
        for new in 0..self.new.len() {
            if let Some((_, old)) = self.old.get(next) {
                let is_record = old.shape == Shape::Record && old.items.len() > 1;
                if !is_record || old.items.iter().any(|field| self.new[new].1.items.contains(field)) {
                    self.pair(new, next);
                }
            }
            next = self.sources[new].map_or(next, |source| source + 1);
        }
    }
}
