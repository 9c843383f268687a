//! Any number of agents.

use super::counting::delivery;
use super::*;
use crate::chance::for_any_size;
use crate::diagnostic::Place;
use crate::project::{Definition, Element, Resource, Setting};

/// Each agent can spoil one round, after a round of preparation.
const ONE_SHOT: &str = "
    template A N
    may_wait
    idle > try | | | won @ 1/2 | !(exists i in A: does(A[i].jam)) | | idle @ 1/2 | !(exists i in A: does(A[i].jam))
    idle > prepare | | | armed @ 1/2 | | | spent @ 1/2
    armed > jam | | | spent";

fn any(project: &Project, formula: &str) -> Answer {
    any_with(project, &options(1, formula), 0)
}

fn any_with(project: &Project, options: &Options, property: usize) -> Answer {
    for_any_size(project, options, "N", PropertyId::new(property), &Control::default(), &mut |_| {})
}

fn definitions(pairs: &[(&str, &str)]) -> Vec<Definition> {
    pairs.iter().map(|(name, text)| Definition { name: (*name).into(), text: (*text).into() }).collect()
}

fn reason(answer: Answer) -> String {
    match answer.verdict {
        Verdict::Unknown(reason) => reason,
        other => panic!("{other:?}"),
    }
}

fn outcome(project: &Project, formula: &str) -> (&'static str, Option<i64>) {
    let answer = any(project, formula);
    (answer.verdict.name(), finding(&answer).sizes.as_ref().unwrap().failing)
}

#[test]
fn jamming_lies_between_one_node_and_a_crowd() {
    let answer = any(&jamming(), "<Node[1]> Pmax=? [F<=15 received == 3]");
    let (Finding { interval, sizes, .. }, near) = (finding(&answer), |a: f64, b: f64| (a - b).abs() < 1e-9);
    assert!(
        answer.verdict == Verdict::Value && near(interval.low, 0.110_869_977_7) && near(interval.high, 0.916_556_677_1)
    );
    let values = &sizes.as_ref().unwrap().values;
    assert!(values.len() == 5 && values.iter().all(|(size, value)| contains(*value, &delivery(*size, 15))));
    let mirrored = any(&jamming(), "<Node[1]> Pmin=? [G<=15 received < 3]");
    assert!(
        near(finding(&mirrored).interval.low, 1.0 - interval.high)
            && near(finding(&mirrored).interval.high, 1.0 - interval.low)
    );
}

#[test]
fn thresholds_outside_the_bounds_are_decided() {
    let ask = |claim| outcome(&jamming(), &format!("<Node[1]> {claim} received == 3]"));
    assert_eq!(ask("P>=0.1 [F<=15"), ("holds", None));
    assert_eq!(ask("P>=0.5 [F<=15"), ("fails", Some(4)));
    assert_eq!(ask("P>=0.001 [F<=6"), ("holds", None));
    assert_eq!(ask("P>0.001 [F<=6"), ("fails", Some(5)));
    assert_eq!(ask("P>=1 [F"), ("holds", None));
}

#[test]
fn with_a_deadline_the_search_goes_on_until_a_size_fails() {
    // The first try cannot be jammed. The second is unless all n - 1 preparations fail: 1/2 + 2^-(n + 1).
    let project = sketch(ONE_SHOT);
    assert_eq!(outcome(&project, "<A[1]> P>=0.5005 [F<=2 A[1].won]"), ("fails", Some(10)));
    assert_eq!(outcome(&project, "<A[1]> P>=0.5 [F<=2 A[1].won]"), ("holds", None));
    assert_eq!(outcome(&project, "<A[1]> P>0.5 [F<=2 A[1].won]"), ("unknown", None));
}

#[test]
fn without_a_deadline_a_gap_can_stay() {
    let answer = any(&sketch(ONE_SHOT), "<A[1]> P>=0.9 [F A[1].won]");
    let interval = finding(&answer).interval;
    assert!((interval.low - 0.5).abs() < 1e-6 && interval.high == 1.0);
    assert!(reason(answer).contains("between the bounds"));
}

#[test]
fn without_a_null_action_more_agents_can_help() {
    let both = "(exists i in A: does(A[i].a)) and (exists i in A: does(A[i].b))";
    let moves = ["a", "b"].map(|action| format!("start > {action} | | | won | {both} | | lost | !({both})")).join("\n");
    let answer = any(&sketch(&format!("template A N \n {moves}")), "<A[1]> Pmax=? [X A[1].won]");
    let Finding { interval, sizes: Some(sizes), .. } = finding(&answer) else { panic!("no sizes") };
    assert!(!sizes.has_null_action && *interval == Interval::ANY);
    assert!(["0", "1/2", "1/2"].iter().zip(&sizes.values).all(|(value, (_, found))| contains(*found, &ratio(value))));
    let answer = any(&sketch(&format!("template A N \n may_wait \n {moves}")), "<A[1]> Pmax=? [X A[1].won]");
    assert_eq!(finding(&answer).interval, Interval::exactly(0.0));
}

#[test]
fn the_least_size_has_every_agent_of_the_formula() {
    let answer = any(&sketch(ONE_SHOT), "<A[1], A[3]> P>=0.8 [F<=2 A[3].won]");
    assert_eq!(finding(&answer).sizes.as_ref().unwrap().failing, Some(3));
}

#[test]
fn a_model_that_breaks_the_conditions_is_told_why() {
    for (line, complaint) in [
        ("idle > peek | | | won | count(i in A: does(A[i].jam)) > 7", "\"peek\" of A from \"idle\" counts the agents"),
        ("idle > peek | | | won | does(A[2].jam)", "reads the state or the identity"),
        ("idle > peek | | | won | exists i in A: i > 5 and does(A[i].jam)", "reads the identity"),
        ("idle > peek | | self > 9 | won", "own identity"),
        ("idle > peek | | N > 9 | won", "reads N"),
        ("idle > peek | | | won | | x := true", "writes the shared variable \"x\""),
        ("on A[i].jam | | x := true", "fires once per agent"),
        ("interleaved", "synchronous timing"),
    ] {
        let project = sketch(&format!("var x | bool \n {ONE_SHOT} \n {line}"));
        let reason = reason(any(&project, "<A[1]> Pmax=? [F A[1].won]"));
        assert!(reason.contains(complaint) && reason.contains("fixed sizes"), "{reason}");
    }
    for formula in ["<A> Pmax=? [F A[1].won]", "<A[1]> Pmax=? [F exists i in A: A[i].won]"] {
        assert!(reason(any(&sketch(ONE_SHOT), formula)).contains("the formula ranges over the agents of A"));
    }
}

#[test]
fn a_fault_that_needs_a_crowd_is_never_a_success() {
    let trouble = "var x | 0..0 \n on any A.jam | exists i in A: does(A[i].prepare) | x += 1";
    let answer = any(&sketch(&format!("{trouble} \n {ONE_SHOT}")), "<A[1]> P>=0.1 [F A[1].won]");
    assert!(matches!(answer.verdict, Verdict::Error(mistake) if mistake.message.starts_with("with N=2")));
}

/// B wins by `go(6)`, whatever the crowd does.
const GATE: &str = "
    template A N
    may_wait
    idle > rest | | | idle
    template B
    start > go | k in 1..6 | | won | k == 6 | | lost | k != 6";
const GATE_OPENS: &str = "<B> P>=1 [X B.won]";

#[test]
fn a_setting_whose_action_reads_the_size_is_refused() {
    let setting = Setting { agent: "B".into(), action: "go(N)".into(), guard: "false".into() };
    let at = |size| Options { settings: vec![setting.clone()], ..options(size, GATE_OPENS) };
    assert_eq!(answer_of(&Arc::new(compile(&sketch(GATE), &at(6)).unwrap())).verdict, Verdict::Fails);
    assert!(reason(any_with(&sketch(GATE), &at(1), 0)).contains("the config-setting for B.go(N) reads N"));
}

#[test]
fn a_capacity_or_a_fair_action_that_reads_the_size_is_refused() {
    assert_eq!(any(&sketch(GATE), GATE_OPENS).verdict, Verdict::Holds);
    type Change = fn(&mut Project);
    let changes: [(Change, &str); 3] = [
        (
            |it| it.resources.push(Resource { name: "fuel".into(), capacity: "6 - N".into(), by_maximum: false }),
            "the capacity of \"fuel\" reads N",
        ),
        (|it| it.templates[1].weakly_fair.push("go(N)".into()), "a fair action of B reads N"),
        (|it| it.templates[1].strongly_fair.push("go(N)".into()), "a fair action of B reads N"),
    ];
    for (change, complaint) in changes {
        let mut project = sketch(GATE);
        change(&mut project);
        assert!(compile(&project, &options(7, GATE_OPENS)).is_err());
        let reason = reason(any(&project, GATE_OPENS));
        assert!(reason.contains(complaint), "{reason}");
    }
}

#[test]
fn other_formulas_and_probes_are_left_out() {
    let mut project = sketch(GATE);
    project.propositions = definitions(&[("third", "A[3].idle"), ("open", "B.won")]);
    project.groups = definitions(&[("pair", "A[1], A[2]")]);
    project.templates[1].configurable.push("go(N)".into());
    let formulas = ["AG third", "<B> P>=1 [X open]", "<pair> X A[N].idle", "AG A[2].idle"].map(String::from).to_vec();
    let options = Options { formulas, probes: vec!["third".into()], ..options(3, "") };
    assert_eq!(any_with(&project, &options, 1).verdict, Verdict::Holds);
}

#[test]
fn fairness_conditions_are_refused_as_at_one_size() {
    let mut project = sketch(GATE);
    project.propositions = definitions(&[("open", "B.won")]);
    project.fairness.push("open".into());
    assert_eq!(reason(any(&project, GATE_OPENS)), reason(answer(&project, GATE_OPENS)));
}

#[test]
fn a_mistake_at_one_size_keeps_its_place() {
    let mut project = sketch(&format!("var x | 0..1 \n {GATE}"));
    project.propositions = definitions(&[("unused", "true"), ("odd", "1 / World.x == 1")]);
    let Verdict::Error(mistake) = any(&project, "<B> P>=1 [X odd]").verdict else { panic!("no error") };
    assert!(matches!(mistake.place, Place::Field(Element::Proposition(1), ..)), "{mistake:?}");
}
