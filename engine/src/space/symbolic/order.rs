//! A variable order from the model's structure.
//!
//! At each level, a diagram must remember whatever lies above and bears on something below. The
//! order keeps that small: linked variables end up close, and those that bear on many go on top.

use std::cmp::Reverse;

/// Bounds the time spent on improving an order, in visits to a link.
const IMPROVEMENT_BUDGET: usize = 30_000_000;
const PASSES: usize = 4;
/// A vertex with one link may stay this far from its neighbour.
const NEAR: usize = 3;

pub struct Vertex {
    pub bits: u32,
    /// With the strength of each link.
    pub neighbours: Vec<(usize, f32)>,
}

pub struct Arranger {
    /// What it costs to remember each vertex.
    weights: Vec<f32>,
    /// Strengths as shares of the busier end's total, so that no vertex outweighs the others.
    links: Vec<Vec<(usize, f32)>>,
    /// The vertices with far more links than is usual, busiest first.
    hubs: Vec<usize>,
}

impl Arranger {
    pub fn new(vertices: &[Vertex]) -> Self {
        let totals: Vec<f32> =
            vertices.iter().map(|vertex| vertex.neighbours.iter().map(|link| link.1).sum()).collect();
        let shares = |(from, vertex): (usize, &Vertex)| {
            vertex.neighbours.iter().map(|&(to, strength)| (to, strength / totals[from].max(totals[to]))).collect()
        };
        let degree = |vertex: &usize| vertices[*vertex].neighbours.len();
        let mut by_degree: Vec<usize> = (0..vertices.len()).collect();
        by_degree.sort_by_key(|vertex| Reverse(degree(vertex)));
        let usual = by_degree.get(vertices.len() / 4).map_or(0, degree);
        Self {
            weights: vertices.iter().map(|vertex| (vertex.bits as f32).sqrt()).collect(),
            links: vertices.iter().enumerate().map(shares).collect(),
            hubs: by_degree.into_iter().take_while(|vertex| degree(vertex) > 2 * usual + 1).collect(),
        }
    }

    /// The vertices from top to bottom.
    pub fn arrange(&self) -> Vec<usize> {
        let others: Vec<usize> = (0..self.links.len()).filter(|vertex| !self.hubs.contains(vertex)).collect();
        let starts = [[&self.hubs[..], &others].concat(), self.grown()];
        let [declared, grown] = starts.map(|start| self.improve(start, &others, self.hubs.len()));
        self.with_leaves_attached(if self.cost(&declared) <= self.cost(&grown) { declared } else { grown })
    }

    /// An order in which `fixed` keep theirs. The others start from their place in `old`.
    pub fn around(&self, fixed: &[usize], old: &[usize]) -> Vec<usize> {
        let (mut order, mut others) = (fixed.to_vec(), Vec::new());
        for (position, vertex) in old.iter().enumerate().filter(|(_, vertex)| !fixed.contains(vertex)) {
            let above = old[..position].last().and_then(|above| order.iter().position(|placed| placed == above));
            order.insert(above.map_or(0, |above| above + 1), *vertex);
            others.extend((!self.hubs.contains(vertex)).then_some(*vertex));
        }
        self.with_leaves_attached(self.improve(order, &others, 0))
    }

    /// A vertex with one link belongs near its neighbour, unless many compete for that place. The cost of an
    /// order misses this where the neighbour has to be remembered anyway, and so does a sample.
    fn with_leaves_attached(&self, order: Vec<usize>) -> Vec<usize> {
        let is_leaf = |vertex: usize| self.links[vertex].len() == 1;
        let mut position = vec![0; order.len()];
        order.iter().enumerate().for_each(|(at, vertex)| position[*vertex] = at);
        let mut attached = order;
        attached.sort_by_cached_key(|&vertex| {
            let is_sole_leaf = |stem: usize| self.links[stem].iter().filter(|link| is_leaf(link.0)).count() == 1;
            let anchor = match self.links[vertex][..] {
                [(stem, _)]
                    if position[stem].abs_diff(position[vertex]) > NEAR && !is_leaf(stem) && is_sole_leaf(stem) =>
                {
                    stem
                }
                _ => vertex,
            };
            (position[anchor], position[vertex])
        });
        attached
    }

    /// Hubs first, then always the vertex that is most tied to what is already placed.
    fn grown(&self) -> Vec<usize> {
        let (count, mut order) = (self.links.len(), self.hubs.clone());
        let mut waiting: Vec<usize> = (0..count).filter(|vertex| !order.contains(vertex)).collect();
        let mut is_touched = vec![false; count];
        let mut gain: Vec<f32> = self.links.iter().map(|links| -links.iter().map(|link| link.1).sum::<f32>()).collect();
        while let Some(best) = (0..waiting.len()).rev().max_by(|left, right| {
            let (left, right) = (waiting[*left], waiting[*right]);
            is_touched[left].cmp(&is_touched[right]).then(gain[left].total_cmp(&gain[right]))
        }) {
            let placed = waiting.remove(best);
            order.push(placed);
            for &(neighbour, share) in &self.links[placed] {
                is_touched[neighbour] = true;
                gain[neighbour] += 2.0 * share;
            }
        }
        order
    }

    /// Moves each movable vertex in turn to its best position, from `highest` down.
    fn improve(&self, mut order: Vec<usize>, movable: &[usize], highest: usize) -> Vec<usize> {
        let move_cost = self.links.iter().map(|links| links.len() + 4).sum::<usize>().max(1);
        let mut moves_left = IMPROVEMENT_BUDGET / move_cost;
        for _ in 0..PASSES {
            let mut has_moved = false;
            for &vertex in movable.iter().take(moves_left) {
                moves_left -= 1;
                let old = order.iter().position(|other| *other == vertex).unwrap_or(0);
                order.remove(old);
                let costs = self.insertion_costs(&order, vertex);
                let best =
                    (highest..costs.len()).fold(old, |best, at| if costs[at] < costs[best] - 1e-3 { at } else { best });
                order.insert(best, vertex);
                has_moved |= best != old;
            }
            if !has_moved {
                break;
            }
        }
        order
    }

    fn cost(&self, order: &[usize]) -> f64 {
        order.split_first().map_or(0.0, |(first, rest)| self.insertion_costs(rest, *first)[0])
    }

    /// The cost of the whole order for each position at which `vertex` could join the others.
    fn insertion_costs(&self, others: &[usize], vertex: usize) -> Vec<f64> {
        let end = others.len();
        let mut position = vec![usize::MAX; end + 1];
        others.iter().enumerate().for_each(|(at, other)| position[*other] = at);
        // Cut `j` has `others[..j]` above it. These hold how its width differs from the cut before,
        // with the vertex below the cut and with the vertex above it.
        let (mut if_below, mut if_above) = (vec![0.0; end + 2], vec![0.0; end + 2]);
        let widen = |changes: &mut [f32], first: usize, last: usize, amount: f32| {
            changes[first] += amount;
            changes[last + 1] -= amount;
        };
        for (at, &other) in others.iter().enumerate() {
            let (mut last, mut knows_vertex) = (at, false);
            for &(neighbour, share) in &self.links[other] {
                if neighbour == vertex {
                    knows_vertex = true;
                    widen(&mut if_below, at + 1, end, share);
                    widen(&mut if_above, 0, at, share);
                } else if position[neighbour] > at {
                    last = last.max(position[neighbour]);
                    widen(&mut if_below, at + 1, position[neighbour], share);
                    widen(&mut if_above, at + 1, position[neighbour], share);
                }
            }
            widen(&mut if_below, at + 1, if knows_vertex { end } else { last }, self.weights[other]);
            widen(&mut if_above, at + 1, last, self.weights[other]);
        }
        if let Some(last) = self.links[vertex].iter().map(|link| position[link.0]).max() {
            widen(&mut if_above, 0, last, self.weights[vertex]);
        }
        let squared_widths = |changes: Vec<f32>| -> Vec<f64> {
            let widths = changes[..=end].iter().scan(0.0, |width, change| {
                *width += f64::from(*change);
                Some(*width * *width)
            });
            widths.collect()
        };
        let (if_below, if_above) = (squared_widths(if_below), squared_widths(if_above));
        let mut cost: f64 = if_above.iter().sum();
        let at_each = if_below.iter().zip(&if_above).map(|(below, above)| {
            let here = cost + below;
            cost = here - above;
            here
        });
        at_each.collect()
    }
}
