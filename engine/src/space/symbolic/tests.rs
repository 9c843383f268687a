use std::rc::Rc;
use std::time::Duration;

use super::kernel::{Bdd, Kernel, Level};
use super::sample::Sample;
use super::sifting::Reviewer;
use super::words::{Word, Words};
use crate::control::Control;
use crate::model::{Arithmetic, Bounds};

fn reviewed_kernel(bits: u32) -> (Kernel, Rc<Reviewer>) {
    let control = Control::default();
    let reviewer = Rc::new(Reviewer::new((0..bits as usize).collect(), 0, None, &control));
    (Kernel::new(bits, 1 << 12, Rc::clone(&reviewer), &control), reviewer)
}

fn word(kernel: &Kernel, first_bit: Level, bounds: Bounds) -> Word {
    Word { bits: (0..bounds.bits()).map(|bit| kernel.literal(2 * (first_bit + bit)).unwrap()).collect(), bounds }
}

/// Floating point is exact for numbers this small.
fn expected(operator: Arithmetic, left: f64, right: f64) -> f64 {
    match operator {
        Arithmetic::Add => left + right,
        Arithmetic::Subtract => left - right,
        Arithmetic::Multiply => left * right,
        Arithmetic::Divide | Arithmetic::Remainder if right == 0.0 => 0.0,
        Arithmetic::Divide => (left / right).floor(),
        Arithmetic::Remainder => left - right * (left / right).floor(),
    }
}

#[test]
fn arithmetic_is_exact_for_all_operands() {
    use Arithmetic::{Add, Divide, Multiply, Remainder, Subtract};
    let ranges =
        [(0, 0), (3, 3), (-2, -2), (0, 1), (0, 6), (-4, 3), (-7, -2), (5, 12)].map(|(low, high)| Bounds { low, high });
    let (kernel, _) = reviewed_kernel(6);
    for (left, right) in ranges.into_iter().flat_map(|left| ranges.map(|right| (left, right))) {
        let operands = (word(&kernel, 0, left), word(&kernel, 3, right));
        for operator in [Add, Subtract, Multiply, Divide, Remainder] {
            let result = Words(&kernel).apply(operator, &operands.0, &operands.1).unwrap();
            for (a, b) in (left.low..=left.high).flat_map(|a| (right.low..=right.high).map(move |b| (a, b))) {
                let code = (a - left.low) | (b - right.low) << 3;
                let values: Vec<Option<bool>> = (0..12).map(|level| Some(code >> (level / 2) & 1 == 1)).collect();
                let bit = |bit: &Bdd| i64::from(kernel.assume(bit, &values).unwrap().is_true());
                let value = result.bounds.low + result.bits.iter().rev().fold(0, |number, next| 2 * number + bit(next));
                assert_eq!(value as f64, expected(operator, a as f64, b as f64), "{a} {operator:?} {b}");
                assert_eq!(value, operator.apply(a, b));
                assert!(result.bounds.contains(value));
            }
        }
    }
}

/// Comparing two numbers takes exponential space unless their bits alternate (Bryant, 1986).
#[test]
fn sifting_brings_compared_bits_together() {
    let ((kernel, reviewer), byte) = (reviewed_kernel(16), Bounds { low: 0, high: 255 });
    let equal = Words(&kernel).equal(&word(&kernel, 0, byte), &word(&kernel, 8, byte)).unwrap();
    kernel.review(&[&equal]);
    let has_order = |_| {
        std::thread::sleep(Duration::from_millis(10));
        reviewer.better_order()
    };
    let order = (0..3_000).find_map(has_order).expect("a better order");
    let position = |bit: usize| order.iter().position(|placed| *placed == bit).unwrap();
    assert!((0..8).all(|bit| position(bit).abs_diff(position(bit + 8)) == 1), "{order:?}");
}

/// oxidd, building the same product with the bits in the new order, gives the expected size.
#[test]
fn a_swap_gives_the_size_of_the_new_order() {
    let (kernel, _) = reviewed_kernel(8);
    let product = |positions: &[Level]| {
        let number = |bits: &[Level]| Word {
            bits: bits.iter().map(|position| kernel.literal(2 * position).unwrap()).collect(),
            bounds: Bounds { low: 0, high: 15 },
        };
        Words(&kernel).apply(Arithmetic::Multiply, &number(&positions[..4]), &number(&positions[4..])).unwrap().bits
    };
    let mut positions: Vec<Level> = (0..8).collect();
    let mut sample = Sample::of(&product(&positions));
    for upper in (0..200).map(|step: Level| (step * step + step / 3) % 7) {
        sample.swap(upper as usize);
        positions
            .iter_mut()
            .filter(|position| [upper, upper + 1].contains(position))
            .for_each(|position| *position = 2 * upper + 1 - *position);
        assert_eq!(sample.size(), Sample::of(&product(&positions)).size());
    }
}
