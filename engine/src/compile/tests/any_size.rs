//! Compiling for any size, against compiling at each.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::samples::with_size;
use super::*;
use crate::compile::compile_for_any_size;
use crate::control::Control;
use crate::project::Definition;

const ROBOTS: &str = "constant N 2
    var secret | bool
    var go | bool | | R | owner
    var y | 0..1 | | 1..4 | all
    template R N
    var x | 0..3
    condition Many | count(k in R: true) == 5";

fn doubt(project: &Project) -> Option<String> {
    let compiled = compile_for_any_size(project, &Options::default(), &["N".to_owned()], &Control::default());
    compiled.unwrap().err().map(|mistakes| pointed(project, &mistakes[0]))
}

fn broken_sizes(project: &Project, largest: i64) -> Vec<i64> {
    (1..=largest).filter(|size| compile(project, &with_size(*size)).is_err()).collect()
}

fn with_proposition(text: &str) -> Project {
    let propositions = vec![Definition { name: "unused".into(), text: text.into() }];
    Project { propositions, ..sketch(&format!("{ROBOTS}\na > act ||| a")) }
}

#[test]
fn a_mistake_that_only_some_sizes_have_is_found_with_its_place() {
    let drawn = |lines: &str| sketch(&format!("{ROBOTS}\n{lines}"));
    let distinct = "exists i, j, k, l in R where i != self and j != self and k != self and l != self \
        and i != j and i != k and i != l and j != k and j != l and k != l";
    let cases = [
        (drawn("a > act || Many and secret | a"), vec![5], "[secret] R cannot see"),
        (drawn(&format!("a > act || {distinct}: typo | a")), vec![5, 6], "[typo] unknown name"),
        (drawn("var z | 0..1 | if Many then 2 else 0\na > act ||| a"), vec![5], "[if Many then 2 else 0] this must"),
        (drawn("mailbox 95 + N\na > act ||| a"), vec![6], "[N] N is read as a number"),
        (with_proposition("R[1].x == N"), vec![4, 5, 6], "[N] N is read as a number"),
        (with_proposition("forall i in R: y[i] == 0"), vec![5, 6], "[i] expected a number"),
        (with_proposition("R[1].Many -> y[4 + 1] == 0"), vec![5], "[4 + 1] \"y[4 + 1]\" needs an index"),
    ];
    for (project, sizes, expected) in cases {
        assert_eq!(broken_sizes(&project, 6), sizes, "{expected}");
        assert!(doubt(&project).is_some_and(|found| found.starts_with(expected)), "{:?}", doubt(&project));
    }
}

#[test]
fn what_is_hidden_at_every_size_is_no_doubt() {
    for guard in ["forall i in R where i == self: go[i]", "1 == self and go[1]", "false and secret", "Many and go"] {
        assert_eq!(doubt(&sketch(&format!("{ROBOTS}\na > act || {guard} | a"))), None, "{guard}");
    }
}

#[test]
fn a_value_that_a_size_decides_is_a_fault_and_no_mistake() {
    let shares = sketch(&format!("{ROBOTS}\na > act ||| a @ 1/2 | Many"));
    let texts = ["y[if R[1].Many then 5 else 1] == 0", "R[1].x == count(i in R: true)", "R[1].Many == true"];
    for project in texts.map(with_proposition).into_iter().chain([shares]) {
        assert_eq!((doubt(&project), broken_sizes(&project, 6)), (None, vec![]));
    }
}

fn random_condition(chance: &mut ChaCha8Rng, agents: &[&str], depth: usize) -> String {
    let [one, other] = [(); 2].map(|()| *agents.choose(chance).unwrap());
    let fresh = ["i", "j", "k", "l"][depth];
    let mut part = |agents: &[&str]| match depth {
        0 => format!("{one} != {other}"),
        _ => random_condition(chance, agents, depth - 1),
    };
    let (plain, inner) = (part(agents), part(&[agents, &[fresh]].concat()));
    match chance.random_range(0..9) {
        0 => format!("{one} == {other}"),
        1 => format!("go[{one}]"),
        2 => format!("({one} != {other} and {plain})"),
        3 => format!("(exists {fresh} in R where {fresh} != {one} and {fresh} != {other}: {inner})"),
        4 => format!("(forall {fresh} in R where {fresh} == {one}: {inner})"),
        5 => format!("(count({fresh} in R: {fresh} != {one}) == {} and {plain})", chance.random_range(0..6)),
        6 => format!("(count({fresh} in R: {inner}) < {} or go[{other}])", chance.random_range(1..6)),
        7 => format!("((if x > 0 then {one} else none) == {other} -> {plain})"),
        _ => format!("not {plain}"),
    }
}

#[test]
fn a_random_guard_without_doubt_compiles_at_every_size() {
    let (mut accepted, mut late) = (0, 0);
    for seed in 0..150 {
        let guard = random_condition(&mut ChaCha8Rng::seed_from_u64(seed), &["self", "R[1]"], 2);
        let project = sketch(&format!("{ROBOTS}\na > act || {guard} | a"));
        let (broken, is_doubted) = (broken_sizes(&project, 6), doubt(&project).is_some());
        assert!(is_doubted || broken.is_empty(), "seed {seed}: {guard} is a mistake at {broken:?}");
        accepted += usize::from(!is_doubted);
        late += usize::from(broken.first().is_some_and(|size| *size > 2));
    }
    assert!(accepted >= 30 && late >= 5, "{accepted} accepted and {late} late");
}
