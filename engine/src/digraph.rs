//! Graphs and other lists of lists, kept in two flat tables.

use std::ops::Range;

/// Lists of numbers, which are themselves numbered from 0.
#[derive(Default)]
pub struct Lists {
    ends: Vec<usize>,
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
        let mut items = vec![0; total];
        pairs.for_each(|(list, item)| {
            items[ends[list as usize]] = item;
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
        self.ends.push(self.items.len());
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
        list.checked_sub(1).map_or(0, |previous| self.ends[previous as usize])
    }
}

const UNSEEN: u32 = 0;
const PLACED: u32 = u32::MAX;

/// A node on the search's path.
struct Visit<I> {
    /// Its position on the stack, counted from 1.
    height: u32,
    /// The lowest height that it is known to reach.
    lowest: u32,
    untried: I,
}

/// Shows `visit` each component of the part of a graph that `nodes` make up, after all that it leads to.
/// Nodes are below `count`.
fn components<I: Iterator<Item = u32>>(
    count: u32,
    roots: impl Iterator<Item = u32>,
    is_inside: impl Fn(u32) -> bool,
    successors: impl Fn(u32) -> I,
    mut visit: impl FnMut(&[u32]),
) {
    let mut heights = Vec::from_iter((0..count).map(|node| if is_inside(node) { UNSEEN } else { PLACED }));
    let (mut stack, mut path) = (Vec::new(), Vec::<Visit<I>>::new());
    for root in roots {
        let mut entering = (heights[root as usize] == UNSEEN).then_some(root);
        loop {
            if let Some(node) = entering {
                stack.push(node);
                let height = stack.len() as u32;
                heights[node as usize] = height;
                path.push(Visit { height, lowest: height, untried: successors(node) });
            }
            let Some(Visit { lowest, untried, .. }) = path.last_mut() else { break };
            entering = untried.find(|next| match heights[*next as usize] {
                UNSEEN => true,
                height => {
                    *lowest = height.min(*lowest);
                    false
                }
            });
            let Some(done) = path.pop_if(|_| entering.is_none()) else { continue };
            if done.lowest == done.height {
                let start = done.height as usize - 1;
                stack[start..].iter().for_each(|member| heights[*member as usize] = PLACED);
                visit(&stack[start..]);
                stack.truncate(start);
            } else if let Some(parent) = path.last_mut() {
                parent.lowest = parent.lowest.min(done.lowest);
            }
        }
    }
}
