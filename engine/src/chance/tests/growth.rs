//! Work that must not grow faster than the game. It is counted, not timed.

use super::*;
use crate::chance::Checker;
use crate::chance::bracket::bracket;
use crate::chance::effort::Effort;
use crate::chance::task::Task;
use crate::model::Formula;

fn task(project: &Project, size: i64, formula: &str) -> Task {
    let (model, control) = (model(project, size, formula), Control::default());
    let Ok(Formula::Chance(odds)) = &model.properties[0].formula else { panic!("no probability") };
    Checker::new(&model, &control).flattener(&model.properties[0]).task(odds).unwrap()
}

#[test]
fn classes_are_found_in_a_few_passes_over_the_model() {
    let team = |rest| format!("(forall i in Coin where i % 2 == {rest}: Coin[i].heads)");
    let cases: [(&str, String, &[usize]); 7] = [
        ("1/2", "Coin[1].heads".to_owned(), &[399]),
        ("1/2", "Coin[2].heads and Coin[200].tails and Coin[N].heads".to_owned(), &[397, 2]),
        ("1/2", format!("{} or {}", team(0), team(1)), &[200, 200]),
        ("1/2", "(Coin[1].heads and Coin[2].heads) or (Coin[3].heads and Coin[4].heads)".to_owned(), &[2, 2, 396]),
        ("(self % 3 + 1) / 4", "true".to_owned(), &[134, 133, 133]),
        ("self / 401", "true".to_owned(), &[]),
        ("if does(Coin[self % N + 1].toss) then 1/2 else 1/3", "true".to_owned(), &[]),
    ];
    for (share, goal, sizes) in cases {
        let coins = sketch(&format!("template Coin N \n up > toss | | | heads @ {share} | | | tails @ 1 - ({share})"));
        let (task, control) = (task(&coins, 400, &format!("Pmax=? [X ({goal})]")), Control::default());
        let effort = &mut Effort::new(&control, Effort::UNLIMITED);
        let classes = task.lineup(effort).unwrap().symmetry.classes;
        assert_eq!(Vec::from_iter(classes.iter().map(|class| class.agents.len())), sizes, "{share} and {goal}");
        let passes = effort.spent() / task.model.exprs.count() as u64;
        assert!(passes < 100, "{passes} passes for {share} and {goal}");
    }
}

#[test]
fn agents_that_write_shared_variables_stay_in_one_class() {
    for timing in ["", "interleaved"] {
        let project = sketch(&format!(
            "{timing}
             var total | 0..N
             var done | bool | | Coin
             template Coin N
             up > toss | | | down @ 1/2 | | total += 1; done[self] := true | down @ 1/2"
        ));
        let (task, control) = (task(&project, 9, "Pmax=? [X (total == 2 and done[4])]"), Control::default());
        let classes = task.lineup(&mut Effort::new(&control, Effort::UNLIMITED)).unwrap().symmetry.classes;
        assert_eq!(Vec::from_iter(classes.iter().map(|class| class.agents.len())), [8], "{timing}");
    }
}

#[test]
fn a_small_crowd_takes_only_small_sets_of_actions() {
    let jammed = "count(k in 1..26: exists i in A: does(A[i].jam(k)))";
    let project = sketch(&format!(
        "template A N
         may_wait
         idle > jam | k in 1..26 | | idle
         template B
         start > send | | | lost @ {jammed} / 26 | | | won @ 1 - {jammed} / 26"
    ));
    let (task, control) = (task(&project, 3, "<B> Pmax=? [X B.won]"), Control::default());
    let lineup = task.lineup(&mut Effort::new(&control, Effort::UNLIMITED)).unwrap();
    let interval = bracket(&task, &lineup, 1e-6, &control).unwrap().unwrap().judgement.interval;
    assert!(contains(interval, &ratio("23/26")) && interval.width() <= 1e-6);
}

#[test]
fn counted_states_add_up_to_all_states() {
    let sides = Vec::from_iter((1..=5).map(|side| format!("side{side} @ 1/5"))).join(" | | | ");
    let model = model(&sketch(&format!("template Die N \n up > roll | | | {sides}")), 12, "P=? [X Die[1].side1]");
    let question = Question { deadlock: false, ..Question::whole(&model) };
    let report = check(&model, &question, &Control::default(), |_, _| {});
    assert_eq!(report.reachable_states, Some((5u64.pow(12) + 1).to_string()));
}
