//! Graphs and other lists of lists, kept in two flat tables.

use std::ops::Range;

use crate::space::components;

/// Lists of numbers, which are themselves numbered from 0. They have fewer than 2^32 items in all.
#[derive(Default)]
pub struct Lists {
    ends: Vec<u32>,
    items: Vec<u32>,
}

impl Lists {
    /// `count` lists, from pairs of a list's number and an item. The items keep their order.
    pub fn grouped(count: u32, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let (mut ends, mut total) = (vec![0; count as usize], 0);
        pairs.clone().for_each(|(list, _)| ends[list as usize] += 1);
        for end in &mut ends {
            (*end, total) = (total, total + *end);
        }
        let mut items = vec![0; total as usize];
        pairs.for_each(|(list, item)| {
            items[ends[list as usize] as usize] = item;
            ends[list as usize] += 1;
        });
        Self { ends, items }
    }

    /// The strongly connected components of the nodes inside that the roots reach through such nodes, each after all
    /// that it leads to. Within one, later nodes come first, as values mostly flow against the order of discovery.
    pub fn components<'g>(
        count: u32,
        roots: impl Iterator<Item = u32>,
        is_inside: impl Fn(u32) -> bool,
        successors: impl Fn(u32) -> &'g [u32],
    ) -> Self {
        let mut found = Self::default();
        let keep = |members: &[u32]| {
            let start = found.items.len();
            found.push(members);
            found.items[start..].sort_unstable_by(|one, other| other.cmp(one));
        };
        components(count, roots, is_inside, |node| successors(node).iter().copied(), keep);
        found
    }

    pub fn push(&mut self, list: &[u32]) {
        self.items.extend_from_slice(list);
        self.ends.push(self.items.len() as u32);
    }

    pub fn count(&self) -> u32 {
        self.ends.len() as u32
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.ends[..]) + size_of_val(&self.items[..])
    }

    #[inline]
    pub fn of(&self, list: u32) -> &[u32] {
        self.joined(list..list + 1)
    }

    /// The items of some lists, one after the other.
    #[inline]
    pub fn joined(&self, lists: Range<u32>) -> &[u32] {
        &self.items[self.start(lists.start)..self.start(lists.end)]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u32]> + Clone {
        (0..self.count()).map(|list| self.of(list))
    }

    #[inline]
    fn start(&self, list: u32) -> usize {
        list.checked_sub(1).map_or(0, |previous| self.ends[previous as usize] as usize)
    }
}
