use std::sync::Arc;

use expect_test::expect;

use super::{LEACH, PATROL, SHUTTLE, ask, compile, read, told};
use crate::budget::with_shared_stock;
use crate::check::Verdict;
use crate::control::Control;
use crate::diagnostic::Place;
use crate::project::{Element, MachineId};
use crate::source::{Options, Source};

/// One agent that starts in the state `a`, with transitions given as source, cost and target.
fn game(resources: &str, transitions: &[(&str, &str, &str)]) -> String {
    let transitions = transitions.iter().enumerate().map(|(index, (from, cost, to))| {
        format!(r#"(from: "{from}", action: "m{index}", cost: "{cost}", outcomes: [(to: "{to}")])"#)
    });
    format!(
        r#"(version: 1, resources: [{resources}], templates: [(name: "M",
            states: [(name: "a", initial: true), (name: "b"), (name: "c")], transitions: [{}])])"#,
        Vec::from_iter(transitions).join(", ")
    )
}

const TWO: &str = r#"(name: "r"), (name: "s")"#;

/// Two workers who must each do one job, in the same round or not.
const CREW: &str = r#"(version: 1, resources: [(name: "fuel"), (name: "time", by_maximum: true)],
    templates: [(name: "W", count: "2", may_wait: true, states: [(name: "ready", initial: true), (name: "done", final: true)],
        transitions: [(from: "ready", action: "work", cost: "fuel: 2 * self, time: 1 + 3 * self", outcomes: [(to: "done")])])],
    propositions: [(name: "finished", text: "forall i in W: W[i].done")])"#;

#[test]
fn the_shuttles_least_budgets_are_the_minimal_solutions_of_the_inequality() {
    for trips in 1..=40 {
        let suffices = |energy: i64, money: i64| energy >= 0 && money >= 0 && energy + 2 * money >= 3 * trips;
        let pairs = (0..=3 * trips).flat_map(|energy| (0..=2 * trips).map(move |money| [energy, money]));
        let least = pairs.filter(|&[energy, money]| {
            suffices(energy, money) && !suffices(energy - 1, money) && !suffices(energy, money - 1)
        });
        let found = told(SHUTTLE, "<Shuttle : energy=?, money=?> F done", &[("TRIPS", trips)]);
        assert_eq!(found, format!("{:?}", Vec::from_iter(least)));
    }
}

#[test]
fn amounts_can_be_given_asked_and_unlimited_together() {
    assert_eq!(told(SHUTTLE, "<Shuttle : energy=5, money=?> F done", &[]), "[[4]]");
    assert_eq!(told(SHUTTLE, "<Shuttle : energy=?> F done", &[]), "[[0]]");
    assert_eq!(told(SHUTTLE, "<Shuttle : energy=inf, money=?> F done", &[]), "[[0]]");
    assert_eq!(told(SHUTTLE, "<Shuttle : energy=inf> F done", &[]), "holds");
    assert_eq!(told(SHUTTLE, "<Shuttle : energy=?, money=?> F<=5 done", &[]), "[[10, 1], [12, 0]]");
    assert_eq!(told(SHUTTLE, "<Shuttle : energy=?> F<=3 done", &[]), "[]");
}

#[test]
fn the_sensor_spends_seven_in_each_iteration() {
    let lasts = |iterations| told(LEACH, "<Node[1] : energy=80> F completed", &[("ITERATIONS", iterations)]);
    assert_eq!([lasts(11), lasts(12)], ["holds", "fails"]);
    assert_eq!(told(LEACH, "<Node : Node.energy=?> F completed", &[("ITERATIONS", 2)]), "[[14, 16, 18]]");
}

#[test]
fn members_pool_by_sum_or_maximum_or_pay_for_themselves() {
    assert_eq!(told(CREW, "<W : fuel=?, time=?> F finished", &[]), "[[6, 7]]");
    assert_eq!(told(CREW, "<W : W.fuel=?, W[1].time=?> F finished", &[]), "[[2, 4, 4]]");
    assert_eq!(told(CREW, "<W : time=?> F (W[1].done and W[2].ready and <W : remaining> F finished)", &[]), "[[11]]");
}

#[test]
fn nested_operators_have_fresh_budgets_or_what_remains() {
    let halfway = "Shuttle.trips == 2";
    let nested = |inner: &str| told(SHUTTLE, &format!("<Shuttle : energy=?, money=0> F ({halfway} and {inner})"), &[]);
    assert_eq!(nested("<Shuttle : energy=6, money=0> F done"), "[[6]]");
    assert_eq!(nested("<Shuttle : energy=5, money=0> F done"), "[]");
    assert_eq!(nested("<Shuttle : remaining> F done"), "[[12]]");
    assert_eq!(nested("<Shuttle : energy=remaining, money=1> F done"), "[[10]]");
    assert_eq!(nested("<Shuttle : remaining, money=inf> F done"), "[[6]]");
    assert_eq!(told(SHUTTLE, &format!("AG({halfway} -> <Shuttle : energy=6, money=0> F done)"), &[]), "holds");
    assert_eq!(told(SHUTTLE, "AG <Shuttle : energy=6, money=0> F done", &[]), "fails");
    assert_eq!(told(SHUTTLE, "<Shuttle> X !<Shuttle : energy=11, money=0> F done", &[]), "holds");
}

#[test]
fn production_above_a_capacity_is_lost() {
    let moves = [("a", "r: -10", "b"), ("b", "r: 9", "a"), ("a", "r: 5", "c")];
    assert_eq!(told(&game(r#"(name: "r", capacity: "10")"#, &moves), "<M : r=?> F M.c", &[]), "[[5]]");
    assert_eq!(told(&game(r#"(name: "r", capacity: "14")"#, &moves), "<M : r=?> F M.c", &[]), "[[0]]");
    let small = game(r#"(name: "r", capacity: "4")"#, &moves);
    assert_eq!(told(&small, "<M : r=9> F M.c", &[]), "fails; a budget of 9 r counts as 4, its capacity");
}

/// None of these would end if a cycle were gone round once for each unit that it gains.
#[test]
fn cycles_are_followed_at_once_however_large_the_numbers() {
    let pump = [("a", "r: 7, s: 0", "b"), ("b", "r: -8", "a"), ("a", "r: 1000000000000000, s: 3", "c")];
    assert_eq!(told(&game(TWO, &pump), "<M : r=?, s=?> F M.c", &[]), "[[7, 3]]");
    let leak = [("a", "r: 1000000000001", "b"), ("b", "r: -1000000000000", "a")];
    assert_eq!(told(&game(TWO, &leak), "<M : r=?> G true", &[]), "[]");
    let leak_or_pay = [leak[0], leak[1], ("a", "r: 5000000000000, s: 1", "c")];
    assert_eq!(told(&game(TWO, &leak_or_pay), "<M : r=?> G true", &[]), "[[5000000000000]]");
    assert_eq!(told(&game(TWO, &leak_or_pay), "<M : r=?, s=?> G true", &[]), "[[5000000000000, 1]]");
}

/// With one more for leaving, the only rota that fits the batteries loses 1 on each of them in every turn.
#[test]
fn a_slow_drain_on_two_batteries_is_followed_at_once() {
    let scaled = PATROL.replace("energy: ", "energy: 1000000000000 * ").replacen(" * 1\"", " * 1 + 1\"", 1);
    assert_eq!(told(&scaled, "<Robot : Robot.energy=?> G safe", &[("BATTERY", 12_000_000_000_000)]), "[]");
}

#[test]
fn a_drain_that_can_be_shifted_between_resources_is_still_a_drain() {
    let either = [("a", "r: 1", "a"), ("a", "r: -2, s: 1", "b"), ("b", "r: 1", "a")];
    assert_eq!(told(&game(TWO, &either), "<M : r=?, s=?> G true", &[]), "[]");
    let exchange = [("a", "r: 2, s: -3", "a"), ("a", "r: -2, s: 3", "a")];
    assert_eq!(told(&game(TWO, &exchange), "<M : r=?, s=?> G true", &[]), "[[0, 3], [2, 0]]");
}

/// Each exchange loses something, but only when `r` counts between 3/2 and 5/3 times as much as `s`.
#[test]
fn an_open_bracket_is_unknown_with_both_sides() {
    let lossy = game(TWO, &[("a", "r: 2, s: -3", "a"), ("a", "r: -3, s: 5", "a")]);
    let answer = told(&lossy, "<M : r=?, s=?> G true", &[]);
    assert!(answer.starts_with("[], perhaps Some([[0, "), "{answer}");
    assert_eq!(told(&lossy, "<M : r=6, s=6> G true", &[]), "fails");
}

#[test]
fn what_cannot_be_decided_is_refused_with_the_reason() {
    let refusals = [
        told(SHUTTLE, "<Shuttle : energy=3> F !<Shuttle : remaining> F done", &[]),
        told(SHUTTLE, "<Shuttle : energy=3> F (<Shuttle : remaining> F done -> done)", &[]),
        told(SHUTTLE, "<Shuttle : energy=3> F AX <Shuttle : remaining> F done", &[]),
        told(SHUTTLE, "<Shuttle : remaining> F done", &[]),
        told(LEACH, "<Node[1] : energy=3> X <Node[1] : remaining> F completed", &[]),
        told(PATROL, "<Robot[1] : Robot[2].energy=3> G safe", &[]),
        told(PATROL, "<Robot : energy=3> X <Robot : Robot[1].energy=remaining> G safe", &[]),
        told(SHUTTLE, "AG <Shuttle : energy=?> F done", &[]),
        told(SHUTTLE, "<Shuttle : energy=-1> F done", &[]),
        told(SHUTTLE, "<Shuttle : enrgy=1> F done", &[]),
        told(&SHUTTLE.replace("version: 1,", "version: 1, timing: Interleaved,"), "<Shuttle : energy=1> F done", &[]),
        told(&SHUTTLE.replace("version: 1,", r#"version: 1, fairness: ["done"],"#), "<Shuttle : energy=1> F done", &[]),
    ];
    expect![[r#"
        error: "remaining" under a negation makes checking undecidable; give the inner operator a budget of its own
        error: "remaining" under a negation makes checking undecidable; give the inner operator a budget of its own
        error: "remaining" cannot be passed through another operator, whose rounds no budget pays for; give the inner operator a budget of its own
        error: "remaining" needs a budget round it, of which something can remain
        error: "remaining" makes checking undecidable unless the coalition may always wait, and Node may not; let Node wait at any time, or give the inner operator a budget of its own
        error: "Robot[2]" is not in the coalition, and a bound on opponents makes checking undecidable
        error: nothing remains of Robot[1].energy, as the budget round it pools energy
        error: "?" gives budgets and not a truth value, so it cannot be part of a larger formula; ask for it in a property of its own
        error: a budget cannot be negative, and this is -1
        error: there is no resource "enrgy"; try "energy"
        unknown: strategies need synchronous timing: interleaved, the scheduler and not the coalition decides who acts
        unknown: a budget cannot be combined with fairness: fairness says that something happens in the end, but not at what cost"#]].assert_eq(&refusals.join("\n"));
}

#[test]
fn a_sum_that_overflows_is_an_error_with_a_place() {
    let place = |text: &str, formula| match ask(&compile(read(text), formula, &[])).verdict {
        Verdict::Error(mistake) if mistake.message.contains("add up") => mistake.place,
        other => panic!("{other:?}"),
    };
    let costly = CREW.replace("fuel: 2 * self", "fuel: 1152921504606846976");
    assert_eq!(
        place(&costly, "<W : fuel=?> F finished"),
        Place::Element(Element::Transition(MachineId::Template(0), 0))
    );
    let long = game(TWO, &[("a", "r: 1152921504606846976", "b"), ("b", "r: 1", "c")]);
    assert!(matches!(place(&long, "<M : r=?> F M.c"), Place::Formula(0, _)));
    assert_eq!(told(&long, "<M : r=1152921504606846976> F M.c", &[]), "fails");
}

#[test]
fn a_shared_stock_is_drawn_on_by_opponents_and_never_faults() {
    let ask_shared = |text: &str, formula| {
        let shared = with_shared_stock(&read(text), &compile(read(text), "true", &[]), 0)?;
        Ok::<_, String>(ask(&compile(shared, formula, &[])).verdict)
    };
    assert_eq!(ask_shared(PATROL, "EF(energy == 0 and EX energy == 5)"), Ok(Verdict::Holds));
    assert_eq!(ask_shared(PATROL, "<Robot[2]> X energy <= 10"), Ok(Verdict::Holds));
    assert_eq!(ask_shared(PATROL, "<Robot[1]> X energy == 12"), Ok(Verdict::Fails));
    assert_eq!(
        ask_shared(SHUTTLE, "EF done and AG(Shuttle.trips == 0 -> energy == 10) and EX energy == 7"),
        Ok(Verdict::Holds)
    );
    assert_eq!(ask_shared(LEACH, "true"), Err("\"forward\" does not always cost the same energy".to_owned()));
}

#[test]
fn the_ispl_export_unfolds_a_budget_and_keeps_its_verdict() {
    let export = |text: &str, formula: &str| {
        let model = compile(read(text), formula, &[]);
        let exported = crate::export::ispl(&model, &[model.properties.last_idx()], &Control::default());
        let text = exported.map_err(|refusal| refusal.message)?.text;
        Ok::<_, String>(ask(&Arc::new(Source::Ispl(text).compile(&Options::default()).unwrap())).verdict.name())
    };
    for (text, formula, expected) in [
        (SHUTTLE, "<Shuttle : energy=2, money=5> F done", "holds"),
        (SHUTTLE, "<Shuttle : energy=1, money=5> F done", "fails"),
        (SHUTTLE, "<Shuttle : energy=0, money=6> (Shuttle.trips == 0 U<=5 Shuttle.trips == 1)", "holds"),
        (PATROL, "<Robot : Robot.energy=8> G safe and !<Robot[1] : energy=12> G safe", "holds"),
        (CREW, "<W : time=7, fuel=6> F finished and !<W : time=6> F finished", "holds"),
        (LEACH, "<Node[1] : energy=76> F completed", "fails"),
    ] {
        assert_eq!(export(text, formula), Ok(expected), "{formula}");
    }
    assert_eq!(
        export(SHUTTLE, "<Shuttle : energy=?> F done").unwrap_err(),
        "ISPL cannot express a question for the least budgets"
    );
    assert!(export(SHUTTLE, "AG <Shuttle : energy=3> F done").unwrap_err().contains("a budget inside another"));
}

#[test]
fn a_premise_may_take_what_remains() {
    let later = "<Shuttle : remaining> F done";
    for goal in [format!("!{later} -> done"), format!("{later} or done")] {
        assert_eq!(told(SHUTTLE, &format!("<Shuttle : energy=12> F ({goal})"), &[]), "holds");
    }
}

#[test]
fn a_fault_comes_with_its_run() {
    let counter = r#"(version: 1, resources: [(name: "e")], templates: [(name: "M", variables: [(name: "n", domain: "0..2")],
        states: [(name: "a", initial: true)], transitions: [(from: "a", action: "go", outcomes: [(to: "a", effects: "n += 1")])])])"#;
    let answer = ask(&compile(read(counter), "<M : e=?> F M.n == 2", &[]));
    assert_eq!((answer.verdict.name(), answer.evidence.unwrap().runs[0].trace.rounds.len()), ("error", 2));
}
