//! Finds lanes that cross on the drawing. They share no room, so no collision is ever found there.

use std::collections::BTreeSet;

use super::network::Network;
use crate::project::floor::Floor;

/// A floor with more crossings than this has levels, and needs no mark on each.
const MOST_CROSSINGS: usize = 20;
/// This many lanes are compared in pairs.
const FEW: usize = 16;

#[derive(Clone, Copy)]
struct Segment {
    lane: usize,
    ends: [[f32; 2]; 2],
}

/// Pairs of lanes, in order. Lanes that only touch do not cross.
pub(super) fn crossings(floor: &Floor, network: &Network) -> BTreeSet<[usize; 2]> {
    let point = |name| floor.places.get(network.number(name)?).map(|place| [place.at.0, place.at.1]);
    let segments = (0..)
        .zip(&floor.lanes)
        .filter_map(|(lane, drawn)| Some(Segment { lane, ends: [point(&drawn.from)?, point(&drawn.to)?] }));
    let mut found = BTreeSet::new();
    search(segments.collect(), &mut found);
    found
}

/// Halves the floor for as long as that separates many of the segments.
fn search(mut segments: Vec<Segment>, found: &mut BTreeSet<[usize; 2]>) {
    let count = segments.len();
    let mut splits = (0..2).filter(|_| count > FEW).map(|axis| halves(&mut segments, axis));
    if let Some(halves) = splits.find(|halves| halves.iter().all(|half| 4 * half.len() <= 3 * count)) {
        return halves.into_iter().for_each(|half| search(half, found));
    }
    for (position, one) in segments.iter().enumerate() {
        for other in segments[..position].iter().filter(|other| one.separates(other) && other.separates(one)) {
            if found.len() == MOST_CROSSINGS {
                return;
            }
            found.insert([one.lane.min(other.lane), one.lane.max(other.lane)]);
        }
    }
}

/// The segments that reach below the middle one's centre, and those that reach it or beyond.
fn halves(segments: &mut [Segment], axis: usize) -> [Vec<Segment>; 2] {
    let centre = |segment: &Segment| segment.ends[0][axis].midpoint(segment.ends[1][axis]);
    let (_, median, _) = segments.select_nth_unstable_by(segments.len() / 2, |a, b| centre(a).total_cmp(&centre(b)));
    let middle = centre(median);
    [true, false].map(|is_below| {
        let reaches = |segment: &Segment| segment.ends.iter().any(|end| (end[axis] < middle) == is_below);
        segments.iter().copied().filter(reaches).collect()
    })
}

impl Segment {
    /// Whether the other's ends lie on opposite sides of this one's line.
    fn separates(&self, other: &Self) -> bool {
        let [[x, y], [to_x, to_y]] = self.ends.map(|end| end.map(f64::from));
        let side = |end: [f32; 2]| (to_x - x) * (f64::from(end[1]) - y) - (to_y - y) * (f64::from(end[0]) - x);
        side(other.ends[0]) * side(other.ends[1]) < 0.0
    }
}
