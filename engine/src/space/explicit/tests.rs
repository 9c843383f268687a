use std::collections::BTreeSet;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::components::components;
use super::set::{Bits, Marks, Set};

#[test]
fn sets_agree_with_ordered_sets() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..200 {
        let [one, other] = [(); 2].map(|()| {
            let (count, end) = (1 << random.random_range(0..9), 1 << random.random_range(1..14));
            Vec::from_iter((1..count).map(|_| random.random_range(0..end)))
        });
        let [left, right] = [&one, &other].map(|states| Set::from_iter(states.iter().copied()));
        let [one, other] = [one, other].map(BTreeSet::from_iter);
        assert!(left.iter().eq(one.iter().copied()));
        assert_eq!(left.or(&right), one.union(&other).copied().collect());
        assert_eq!(left.and(&right), one.intersection(&other).copied().collect());
        assert_eq!(left.without(&right), one.difference(&other).copied().collect());
        assert_eq!(left.filter(|state| right.contains(state)), Bits::of(&right).left_of(&left));
        let mut marks = Marks::new(1 << 14);
        one.iter().rev().for_each(|state| marks.mark(*state));
        assert_eq!([marks.take(), marks.take()], [left, Set::default()]);
    }
    for end in [0, 1, 63, 64, 65, 4096] {
        assert!(Set::below(end).iter().eq(0..end));
    }
}

#[test]
fn components_are_the_nodes_that_reach_each_other() {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    for _ in 0..200 {
        let edges = Vec::from_iter((0..18).map(|_| (random.random_range(0..12), random.random_range(0..12))));
        let successors = |node: u32| edges.iter().filter(move |edge| edge.0 == node).map(|edge| edge.1);
        let reached = |start: u32| {
            (0..12).fold(BTreeSet::from([start]), |nodes, _| {
                nodes.iter().flat_map(|node| successors(*node).chain([*node])).filter(|node| *node != 0).collect()
            })
        };
        let mut placed = BTreeSet::new();
        let visit = |component: &[u32]| {
            let ahead = reached(component[0]);
            let expected = ahead.iter().filter(|node| reached(**node).contains(&component[0]));
            assert_eq!(BTreeSet::from_iter(component), expected.collect(), "{edges:?}");
            assert!(component.iter().all(|node| placed.insert(*node)) && ahead.is_subset(&placed), "{edges:?}");
        };
        components(12, 1..3, |node| node != 0, successors, visit);
        assert_eq!(placed, &reached(1) | &reached(2));
    }
}
