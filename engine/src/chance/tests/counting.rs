//! Which agents are counted, and what that saves.

use num_traits::{One, Pow};

use super::*;
use crate::chance::build::Arena;
use crate::chance::effort::Effort;
use crate::chance::{Advice, Checker, Strategy};
use crate::model::{Formula, MoveId};
use crate::step::{Choices, Pilot, Simulator};

/// The chance of at least `least` successes in some tries.
fn binomial_tail(tries: u32, success: &BigRational, least: u32) -> BigRational {
    let ways = |count: u32| {
        (0..count).map(|at| BigRational::new((tries - at).into(), (at + 1).into())).product::<BigRational>()
    };
    let failure = BigRational::one() - success;
    (least..=tries).map(|count| ways(count) * Pow::pow(success, count) * Pow::pow(&failure, tries - count)).sum()
}

/// The sender spreads its tries evenly and so do the jammers, and each message takes a round to deliver.
pub fn delivery(nodes: i64, steps: u32) -> BigRational {
    let success = ratio("2/5") - ratio("3/40") * BigRational::from_integer((nodes - 1).min(4).into());
    binomial_tail(steps.saturating_sub(3), &success, 3)
}

/// The sizes of the classes, and the number of states that are listed.
fn counted(project: &Project, size: i64, formula: &str) -> (Vec<usize>, u32) {
    let (model, control) = (model(project, size, formula), Control::default());
    let Ok(Formula::Chance(odds)) = &model.properties[0].formula else { panic!("no probability") };
    let task = Checker::new(&model, &control).flattener(&model.properties[0]).task(odds).unwrap();
    let effort = &mut Effort::new(&control, Effort::UNLIMITED);
    let lineup = task.lineup(effort).unwrap();
    let states = Arena::<f64>::build(&task.model, &lineup, effort).unwrap().states.count();
    (lineup.symmetry.classes.iter().map(|class| class.agents.len()).collect(), states)
}

#[test]
fn jamming_has_its_known_values() {
    for (nodes, steps) in (1..=6).chain([20]).flat_map(|nodes| [5, 6, 15, 30].map(|steps| (nodes, steps))) {
        let formula = format!("<Node[1], Base> Pmax=? [F<={steps} received == 3]");
        assert_value(&answer_of(&model(&jamming(), nodes, &formula)), &delivery(nodes, steps));
    }
}

#[test]
fn jammers_that_cannot_wait_are_bounded_too() {
    let mut project = jamming();
    project.templates[0].may_wait = false;
    assert_value(&answer_of(&model(&project, 30, "<Node[1]> Pmax=? [F<=15 received == 3]")), &delivery(30, 15));
}

#[test]
fn a_strategy_against_a_crowd_needs_only_the_loose_game() {
    let model = model(&jamming(), 30, "<Node[1]> Pmax=? [F<=15 received == 3]");
    let strategy = Arc::new(Strategy::find(&model, PropertyId::new(0), &Control::default()).unwrap());
    assert!(contains(strategy.value, &delivery(30, 15)) && strategy.value.width() < 1e-5);
    for seed in 0..5 {
        let mut simulator = Simulator::new(Arc::clone(&model), seed).unwrap().with_pilot(strategy.clone());
        (0..15).for_each(|_| drop(simulator.step(&Choices::default())));
        let received = simulator.state()[model.variables.position(|variable| variable.name == "received").unwrap()];
        assert_eq!(strategy.advice(simulator.state(), simulator.situation().memory), Advice::Settled(received == 3));
    }
}

#[test]
fn forty_coins_are_counted() {
    let coins = "var heads | 0..N \n template Coin N \n up > toss | | | down @ 1/3 | | heads += 1 | down @ 2/3";
    let model = model(&sketch(coins), 40, "P=? [F heads >= 15]");
    let report =
        check(&model, &Question { deadlock: false, ..Question::whole(&model) }, &Control::default(), |_, _| {});
    assert_value(&report.properties[0].1, &binomial_tail(40, &ratio("1/3"), 15));
    assert_eq!(report.reachable_states.as_deref(), Some("42"));
    let sides = sketch("template Coin N \n up > toss | | | heads @ 1/3 | | | tails @ 2/3");
    assert_eq!(counted(&sides, 40, "P=? [F forall i in Coin: Coin[i].heads]"), (vec![40], 42));
    assert_eq!(counted(&sketch(&format!("interleaved \n {coins}")), 12, "Pmax=? [F heads == 3]"), (vec![12], 91));
}

#[test]
fn only_agents_that_nothing_tells_apart_are_counted() {
    let coins = |share: &str| {
        sketch(&format!("template Coin N \n up > toss | | | heads @ {share} | | | tails @ 1 - ({share})"))
    };
    let classes = |share, formula| counted(&coins(share), 5, formula).0;
    assert_eq!(classes("1/2", "P=? [F Coin[2].heads]"), [4]);
    assert_eq!(classes("1/2", "<Coin[1], Coin[4]> Pmax=? [F exists i in Coin: Coin[i].heads]"), [2, 3]);
    assert_eq!(classes("if self > 2 then 1/2 else 1/3", "P=? [F true]"), [2, 3]);
    assert_eq!(classes("self / 7", "P=? [F true]"), [0; 0]);
    assert_eq!(classes("if does(Coin[self % N + 1].toss) then 1/2 else 1/3", "P=? [F true]"), [0; 0]);
}

#[test]
fn a_conflict_between_counted_agents_is_found() {
    let project = sketch("var x | 0..3 \n template A N \n may_wait \n here > take | | x < 3 | gone | | x := x + 1");
    assert!(matches!(answer_of(&model(&project, 4, "Pmax=? [F x == 1]")).verdict, Verdict::Error(_)));
}

#[test]
fn counted_draws_stay_in_range() {
    // The number is odd, so one side has the majority. The chance of 1,075 heads in a row is too small for a float.
    let coins = sketch("var heads | 0..N \n template Coin N \n up > toss | | | down @ 1/2 | | heads += 1 | down @ 1/2");
    assert_value(&answer_of(&model(&coins, 2101, "P=? [X 2 * heads > N]")), &ratio("1/2"));
}

#[test]
fn a_strategy_from_the_loose_game_gives_only_a_bound_from_here() {
    // One jammer makes it 1/2. Once all have left it is 3/4, which the loose game cannot know.
    let share = "(if exists i in A: does(A[i].jam) then 1/2 else 3/4)";
    let project = sketch(&format!(
        "template A N
         idle > leave | | | gone
         idle > jam | | | idle
         template B
         start > aim | | | ready
         ready > send | | | won @ {share} | | | lost @ 1 - {share}"
    ));
    for (size, formula, expected) in [
        (5, "<B> Pmax=? [F B.won]", "at least 0.4999"),
        (5, "<B> Pmin=? [G !B.won]", "at most 0.5001"),
        (5, "<B> Pmin=? [F B.lost]", "at most 0.5001"),
        (2, "<B> Pmax=? [F B.won]", "0.7500"),
    ] {
        let model = model(&project, size, formula);
        let strategy = Arc::new(Strategy::find(&model, PropertyId::new(0), &Control::default()).unwrap());
        assert!(contains(strategy.value, &ratio("1/2")) && strategy.value.width() < 1e-5);
        let mut simulator = Simulator::new(Arc::clone(&model), 0).unwrap().with_pilot(strategy.clone());
        let crowd = model.agents.indices().filter(|agent| model.agents[*agent].template == "A");
        let leaves = crowd.map(|agent| (agent, MoveId::new(0)));
        simulator.step(&Choices { picks: leaves.collect(), ..Choices::default() }).unwrap();
        assert_eq!(strategy.remark(&simulator.situation()), format!("probability from here: {expected}"), "{formula}");
    }
}
