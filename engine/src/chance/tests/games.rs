//! Games that can be solved by hand.

use super::*;
use crate::chance::{Advice, Estimate, Strategy};
use crate::model::MoveId;
use crate::step::{Choices, Pilot, Round, Simulator};

const PENNIES: &str = "
    template A
    start > heads | | | won | does(B.heads) | | lost | does(B.tails)
    start > tails | | | won | does(B.tails) | | lost | does(B.heads)
    template B
    start > heads | | | done
    start > tails | | | done";

const HIDE_OR_RUN: &str = "
    template Runner
    hidden > hide | | | home | does(Thrower.throw)
    hidden > run | | | wet | does(Thrower.throw) | | home | !does(Thrower.throw)
    template Thrower
    may_wait
    armed > throw | | | empty";

/// Two fair coins give 1, 2 or 3, each with the same probability, or are thrown again.
const DIE: &str = "
    var face | 0..3
    start > throw | | | low @ 1/2 | | | high @ 1/2
    low > throw | | | done @ 1/2 | | face := 1 | done @ 1/2 | | face := 2
    high > throw | | | done @ 1/2 | | face := 3 | start @ 1/2";

#[test]
fn in_matching_pennies_neither_side_sees_the_other() {
    expect(
        &sketch(PENNIES),
        "1/2: <A> Pmax=? [X A.won]
        1/2: <A> Pmin=? [F A.won]
        1/2: <B> Pmax=? [G !A.won]
        1: <A, B> Pmax=? [F A.won]
        1: Pmax=? [F A.won]
        0: Pmin=? [F A.won]
        holds: <A> P>=0.5 [F A.won]
        fails: <A> P>0.5 [F A.won]
        holds: <B> P<=1/2 [F A.won]
        fails: <B> P<1/2 [F A.won]
        fails: P>=0.5 [F A.won]
        fails: P<=0.5 [F A.won]
        ask for Pmin=? or Pmax=?: P=? [F A.won]",
    );
}

#[test]
fn hide_or_run_has_a_value_that_no_strategy_attains() {
    expect(
        &sketch(HIDE_OR_RUN),
        "0: <Runner> Pmax=? [F<=0 Runner.home]
        1/2: <Runner> Pmax=? [F<=1 Runner.home]
        2/3: <Runner> Pmax=? [F<=2 Runner.home]
        100/101: <Runner> Pmax=? [F<=100 Runner.home]
        1: <Runner> Pmax=? [F Runner.home]
        holds: <Runner> P>=0.9999999999 [F Runner.home]
        fails: <Runner> P>=1 [F Runner.home]
        holds: <Runner> P>=3/4 [F<=3 Runner.home]
        fails: <Runner> P>3/4 [F<=3 Runner.home]
        0: <Thrower> Pmax=? [G !Runner.home]
        fails: <Thrower> P>0 [G !Runner.home]",
    );
}

#[test]
fn a_value_may_be_irrational() {
    // The matrix [[1, 0], [0, (1 + v) / 2]] has the value v = sqrt(2) - 1.
    let project = sketch(
        "template A
        start > left | | | won | does(B.left) | | lost | does(B.right)
        start > right | | | lost | does(B.left) | | won @ 1/2 | does(B.right) | | start @ 1/2 | does(B.right)
        template B
        here > left | | | here
        here > right | | | here",
    );
    let interval = finding(&answer(&project, "<A> Pmax=? [F A.won]")).interval;
    let square = |end: f64| (exact(end) + ratio("1")).pow(2);
    assert!(square(interval.low) < ratio("2") && ratio("2") < square(interval.high) && interval.width() <= 1e-6);
    expect(
        &project,
        "holds: <A> P>=0.41421356 [F A.won]
        fails: <A> P>=0.41421357 [F A.won]
        could not settle: <A> P>=0.414213562373095049 [F A.won]",
    );
}

#[test]
fn a_small_change_is_not_taken_for_a_small_error() {
    let ways_out = "goal @ 0.0000007 | | | dead @ 0.0000003";
    for rest in [
        "start @ 0.999999",
        "other @ 0.999999 \n other > back | | | start",
        "other @ 0.999999 \n other > back | | | start \n other > dawdle | | | other \n start > quit | | | goal @ 0.6 | | | dead @ 0.4",
    ] {
        let project = sketch(&format!("start > go | | | {ways_out} | | | {rest}"));
        expect(&project, "7/10: Pmax=? [F World.goal] \n holds: <World> P>=0.7 [F World.goal]");
    }
}

#[test]
fn a_long_walk_is_solved_without_waiting_for_it_to_mix() {
    let project = sketch(
        "var x | 0..600 | 150 \n on_way > step | | x > 0 and x < 600 | on_way @ 1/2 | | x += 1 | on_way @ 1/2 | | x -= 1",
    );
    expect(&project, "1/4: P=? [F x == 600]");
}

#[test]
fn path_formulas_nest_and_combine() {
    expect(
        &sketch(DIE),
        "1/3: P=? [F face == 3]
        1/4: P=? [F<=3 face == 3]
        5/16: P=? [F<=4 face == 3]
        2/3: P=? [G face != 3]
        1/2: P=? [X World.high]
        1/8: P=? [X X X World.high]
        1/2: P=? [!World.high U World.done]
        1/6: P=? [(F World.high) and (F World.low)]
        1/6: P=? [F(World.high and X F(face < 3 and World.done))]
        3/4: P=? [G(World.high -> X World.done)]
        3/4: P=? [(F<=2 World.done) <-> (G<=2 true)]
        holds: P>=1 [F World.done]
        fails: P>=1 [F<=1000 World.done]
        holds: P>=1/3 [F face == 1]
        holds: P<=1/3 [F face == 1]
        neither safe nor co-safe: P=? [G F World.done]
        neither safe nor co-safe: P=? [(F face == 1) and (G face != 2)]",
    );
}

#[test]
fn a_long_deadline_is_not_counted_out() {
    expect(
        &sketch(DIE),
        "1/3: P=? [F<=4294967295 face == 3]
         1/3: P=? [X F<=4294967295 face == 3]
         2/3: P=? [X G<=4000000000 face != 3]
         1/6: P=? [(F<=4000000000 World.high) and (F<=3000000000 World.low)]
         holds: P>0.33 [X F<=4294967295 face == 3]
         fails: P>=1 [X F<=2000 World.done]",
    );
    // Here the deadline still matters.
    expect(&sketch(HIDE_OR_RUN), "2000/2001: <Runner> Pmax=? [F<=2000 Runner.home]");
}

#[test]
fn what_prism_would_read_otherwise_needs_parentheses() {
    for path in ["F (a) and (b)", "!G a -> b", "a or b U c", "a U b and c", "X(F a and b)"] {
        let mistake = crate::syntax::formula(&format!("P>0 [{path}]")).unwrap_err();
        assert!(mistake.message.contains("how far this operator reaches"), "{path}");
    }
    assert!(crate::syntax::formula("P>0 [a and F b] and AG a and P>0 [(F a) or G !b]").is_ok());
}

#[test]
fn probabilities_nest_in_and_around_other_formulas() {
    expect(
        &sketch(DIE),
        "holds: AG P>=1 [F World.done]
        fails: AG P>0 [F face == 3]
        holds: EF(World.high and P>=2/3 [F face == 3])
        holds: P>0.3 [F face == 1] and !P>0.4 [F face == 1]
        1/2: P=? [X P>0.5 [F face == 3]]
        1/2: P=? [X EF face == 3]
        must be the whole formula: AG(Pmax=? [F World.done])",
    );
}

#[test]
fn the_opponents_settle_open_outcomes_after_the_picks_and_before_the_draws() {
    let project = sketch(
        "template A
        start > risk | | | left | | | right
        start > spare | | | left @ 1/5 | | | lost @ 4/5
        template Coin
        start > toss | | | left @ 1/3 | | | right @ 2/3",
    );
    let matched = "F(A.left and Coin.left or A.right and Coin.right)";
    expect(&project, &format!("1/3: <A> Pmax=? [{matched}] \n 2/3: Pmax=? [{matched}] \n 1/15: Pmin=? [{matched}]"));
    expect(&project, "1/3: <A> Pmax=? [F<=1(A.left and Coin.left or A.right and Coin.right)]");
}

#[test]
fn the_worst_initial_state_counts() {
    let project = sketch("var x | 1..2 | any \n start > go | | | won @ x / 4 | | | lost @ 1 - x / 4");
    expect(&project, "1/4: <World> Pmax=? [F World.won] \n 1/2: Pmax=? [F World.won] \n fails: P>=0.3 [F World.won]");
}

#[test]
fn fairness_is_either_harmless_or_refused() {
    let machines = "template A \n start > go | | | won @ 1/2 | | | lost @ 1/2 \n template B \n here > spin | | | here";
    expect(
        &sketch(&format!("interleaved \n {machines}")),
        "1/2: Pmax=? [F A.won]
        0: Pmin=? [F<=9 A.won]
        fairness could change: Pmin=? [F A.won]
        synchronous timing: <A> Pmax=? [F A.won]",
    );
    expect(&sketch(&format!("interleaved \n unfair \n {machines}")), "0: Pmin=? [F A.won]");
}

#[test]
fn a_fault_beyond_the_goal_is_still_an_error() {
    let project = sketch("var x | 0..3 \n here > go | | | here @ 1/2 | | x += 1 | here @ 1/2");
    assert!(matches!(answer(&project, "Pmax=? [F x == 1]").verdict, Verdict::Error(_)));
    let answer = answer(&sketch(DIE), "P=? [F 6 / (3 - face) == 3]");
    assert!(matches!(answer.verdict, Verdict::Error(_)) && answer.evidence.is_some());
}

#[test]
fn the_ends_of_an_interval_are_rounded_outwards() {
    assert_eq!(Interval { low: 0.123_456_789, high: 0.123_457_1 }.to_string(), "[0.12345678, 0.12345711]");
    assert_eq!(Interval::exactly(1.0).to_string(), "1");
    assert_eq!(Interval::exactly(1.0 / 3.0).to_string(), "[0.33333333333, 0.33333333334]");
    let tiny = Interval::exactly(1e-20).complement();
    assert!(tiny.low < 1.0 && tiny.high == 1.0);
}

#[test]
fn the_runner_runs_more_readily_as_time_runs_out() {
    let model = model(&sketch(HIDE_OR_RUN), 1, "<Runner> Pmax=? [F<=3 Runner.home]");
    let strategy = Strategy::find(&model, PropertyId::new(0), &Control::default()).unwrap();
    let hidden = Simulator::new(Arc::clone(&model), 0).unwrap().state().clone();
    let (runner, run, mut memory) = (strategy.players[0], MoveId::new(1), strategy.start(&model, &hidden));
    for share in [1.0 / 4.0, 1.0 / 3.0, 1.0 / 2.0] {
        let Advice::Mix(mix, _) = strategy.advice(&hidden, &memory) else { panic!("the game is not over") };
        let running = mix.iter().find(|(choices, _)| choices.picks[&runner] == run).unwrap().1;
        assert!((running - share).abs() < 1e-9, "{running}");
        strategy.remember(&model, &mut memory, &hidden, &Round::default(), &hidden);
    }
    assert_eq!(strategy.advice(&hidden, &memory), Advice::Settled(false));
}

#[test]
fn playing_a_strategy_gives_its_value() {
    // Dawdling keeps the value, and never gains it. The agents are counted, and so must be told apart again.
    let project = sketch(
        "var done | 0..N \n template A N \n may_wait
        start > rush | | | off @ 1/2 | | done += 1 | off @ 1/2
        start > prepare | | | set @ 1/2 | | | start @ 1/2
        set > finish | | | off @ 3/4 | | done += 1 | off @ 1/4",
    );
    let (model, control) = (model(&project, 3, "Pmax=? [F done == 3]"), Control::default());
    let strategy = Arc::new(Strategy::find(&model, PropertyId::new(0), &control).unwrap());
    assert!(contains(strategy.value, &ratio("27/64")) && strategy.value.width() < 1e-5);
    let is_won = |seed: &u64| {
        let mut simulator = Simulator::new(Arc::clone(&model), *seed).unwrap().with_pilot(strategy.clone());
        (0..40).for_each(|_| drop(simulator.step(&Choices::default())));
        strategy.advice(simulator.state(), simulator.situation().memory) == Advice::Settled(true)
    };
    let played = Estimate { runs: 400, successes: (0..400).filter(is_won).count() as u64 };
    for estimate in [played, strategy.sample(Estimate::default(), 4_000, &control).unwrap()] {
        assert!((estimate.mean() - 27.0 / 64.0).abs() < estimate.confidence().width(), "{estimate:?}");
    }
}

#[test]
fn the_confidence_interval_is_wilsons() {
    // The roots of (p - 81/263)^2 = 1.96^2 p (1 - p) / 263.
    let Interval { low, high } = Estimate { runs: 263, successes: 81 }.confidence();
    assert!((low - 0.2553).abs() < 1e-4 && (high - 0.3662).abs() < 1e-4);
}
