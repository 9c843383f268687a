//! Proofs against ordinary checks at the sizes 1 to 7.

use super::*;
use crate::proof::circuit::Fuel;
use crate::proof::induction::{Effort, Induction};
use crate::proof::theory::Theory;

/// The induction on its own. It has seen no small system, so no search can cover up a wrong proof.
fn is_proved_blindly(task: &Task) -> bool {
    let Ok(mut theory) = Theory::new(&task.project, &task.options, &task.constants) else { return false };
    let goal = theory.claim(&task.project.properties[0].formula, None).unwrap();
    let (effort, fuel) = (Effort { width: 2, reach: 1 }, Fuel::new(&Control::default()));
    let induction = Induction::new(&mut theory, &[], effort, false, &fuel);
    induction.and_then(|mut induction| induction.prove(goal, &[], false)).unwrap_or(false)
}

/// Checks every proof at the sizes up to `largest`, and every failure for being the least.
fn hunt(seeds: std::ops::Range<u64>, is_small: bool, largest: i64) {
    let (mut proofs, mut failures) = (0, 0);
    for seed in seeds.clone() {
        let task = Task { largest_size: 4, ..random::mostly_faultless(seed, is_small) };
        let conclusion = first(&task);
        let is_proved = conclusion.answer.verdict == Verdict::Holds || is_proved_blindly(&task);
        let last = if is_proved { largest } else { conclusion.failure().map_or(0, Instance::size) };
        let failing = (1..=last).find(|size| verdicts_at(&task, *size) != [Verdict::Holds]);
        assert_eq!(failing, conclusion.failure().map(Instance::size), "{}", random::describe(seed, &task));
        assert!(!is_proved || failing.is_none(), "{}", random::describe(seed, &task));
        proofs += usize::from(conclusion.answer.verdict == Verdict::Holds);
        failures += usize::from(conclusion.answer.verdict == Verdict::Fails);
    }
    println!("{proofs} proofs and {failures} failures in {seeds:?}");
    assert!(proofs.min(failures) * 6 >= seeds.count(), "{proofs} proofs and {failures} failures");
}

#[test]
fn no_size_up_to_seven_contradicts_a_proof() {
    hunt(random::seeds(30), true, 7);
}

#[test]
#[ignore = "slow"]
fn no_size_up_to_four_contradicts_a_proof_about_references_between_agents() {
    hunt(random::seeds(30), false, 4);
}

/// From four agents on, all of them have the effect in one round.
fn writing_together(effect: &str) -> Task {
    let project = crate::compile::sketch::sketch(&format!(
        "constant N 1
         var x | bool | | 0..1 | all
         var y | 0..1 | 2 - k | k in 1..2 | all
         var j | 0..2 | | | all
         template A N
         idle > go | | | idle | count(i in A: does(A[i].go)) >= 4 | {effect}"
    ));
    asking(Task::new(project, Options::default(), vec!["N".to_owned()], Vec::new()), "AG !x[0]")
}

#[test]
fn a_write_reads_its_target_only_where_evaluation_gets_there() {
    for (effect, verdict) in [
        ("x[1] := j > 0 and x[y[j]]", "holds"),
        ("x[1] := j > 0 and x[y[3 - j]]", "holds"),
        ("x[1] := j == 0 or x[1]", "holds"),
        ("x[1] := j > 0 -> x[1]", "holds"),
        ("x[1] := if j > 0 then x[1] else true", "holds"),
        ("x[1] := exists i in A where j > 0: x[1]", "holds"),
        ("x[1] := j == 0 and x[y[j + 1]]", "error"),
        ("x[1] := x[1] and j > 0", "error"),
    ] {
        let task = writing_together(effect);
        assert_eq!(verdicts_at(&task, 4)[0].name(), verdict, "{effect}");
        assert_eq!(first(&task).answer.verdict.name(), verdict, "{effect}");
    }
}
