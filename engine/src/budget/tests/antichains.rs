//! Sets of budgets against their definition, point by point, on staircases longer than random games give.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::budget::antichain::Antichain;

const SIDE: i64 = 60;

/// Some steps near the diagonal, between two random columns.
fn staircase(dice: &mut ChaCha8Rng, steps: usize) -> Antichain {
    let left = dice.random_range(0..SIDE / 2);
    let columns = left..=dice.random_range(left..SIDE);
    let mut step = |_| {
        let x = dice.random_range(columns.clone());
        [x, SIDE - x + dice.random_range(0..3)]
    };
    Antichain::above(2, Vec::from_iter((0..steps).map(&mut step)).as_flattened())
}

fn where_it_holds(test: impl Fn(&[i64]) -> bool) -> Antichain {
    let plane = (0..SIDE + 3).flat_map(|x| (0..SIDE + 3).map(move |y| [x, y]));
    Antichain::above(2, Vec::from_iter(plane.filter(|point| test(point))).as_flattened())
}

#[test]
fn a_long_staircase_meets_and_absorbs_a_short_one() {
    for seed in 0..100 {
        let dice = &mut ChaCha8Rng::seed_from_u64(seed);
        let (long, short) = (staircase(dice, 80), staircase(dice, 1 + seed as usize % 3));
        let (mut either, mut both) = (long.clone(), long.clone());
        either.absorb(&short);
        both.intersect_with(&short);
        assert_eq!(either, where_it_holds(|point| long.contains(point) || short.contains(point)), "seed {seed}");
        assert_eq!(both, where_it_holds(|point| long.contains(point) && short.contains(point)), "seed {seed}");
    }
}
