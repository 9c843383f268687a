//! What the method covers, what it refuses, and the user's own lemmas.

use super::*;
use crate::compile::sketch::sketch;
use crate::diagnostic::Place;
use crate::project::{Element, Field, MachineId};

/// Robots take one of two permits, which a counter keeps track of.
const PERMITS: &str = r#"(
    version: 1, timing: Interleaved, constants: [(name: "N", value: 2), (name: "K", value: 2)],
    environment: (variables: [(name: "free", domain: "0..K", initial: "K", shown_to: All)]),
    templates: [(name: "Robot", count: "N", states: [(name: "out", initial: true), (name: "inside")], transitions: [
        (from: "out", action: "enter", guard: "free > 0", outcomes: [(to: "inside", effects: "free -= 1")]),
        (from: "inside", action: "leave", outcomes: [(to: "out", effects: "free += 1")]),
    ])],
    properties: [(name: "bounded", formula: "AG(count(i in Robot: Robot[i].inside) <= K)")],
)"#;
const SOMEBODY_INSIDE: &str = "AG(free < K -> exists i in Robot: Robot[i].inside)";
const BALANCE: &str = "free + count(i in Robot: Robot[i].inside) == K";

fn small(task: Task) -> Task {
    Task { largest_size: 4, ..task }
}

#[test]
fn a_counter_is_proved_to_bound_a_count() {
    assert_eq!(first(&task(PERMITS)).answer.verdict, Verdict::Holds);
}

#[test]
fn additions_of_one_round_overflow_at_the_least_size_that_can() {
    let conclusion = first(&task(&PERMITS.replace("Interleaved", "Synchronous")));
    assert!(matches!(&conclusion.answer.verdict, Verdict::Error(fault) if fault.message.contains("below 0")));
    assert_eq!(conclusion.failure().unwrap().size(), 3);
}

#[test]
fn a_step_that_breaks_the_induction_is_real_and_a_lemma_mends_it() {
    let asked = small(asking(task(PERMITS), SOMEBODY_INSIDE));
    let conclusion = first(&asked);
    assert_eq!(reason(&conclusion), "the induction does not go through for Robot.leave; no size up to N=4 fails");
    let case = conclusion.proof().unwrap().cases.iter().find(|case| case.status != Status::Holds).unwrap();
    let Status::Broken(Breach { model, trace, size, .. }) = &case.status else { panic!("{case:?}") };
    assert_eq!((*size, &case.elements[..]), (1, &[Element::Transition(MachineId::Template(0), 1)][..]));
    // No permit is free although only one robot is inside, and that one leaves.
    assert_eq!(Vec::from_iter(trace.states.iter().map(|state| state.raw.clone())), [[0, 1], [1, 0]]);
    assert_eq!(model.successor(&trace.states[0], &trace.rounds[0]).as_ref(), Ok(&trace.states[1]));

    let report = run(&with_lemmas(asked, &[BALANCE]));
    assert!(report.conclusions().all(|conclusion| conclusion.answer.verdict == Verdict::Holds));
    assert_eq!(report.properties[0].proof().unwrap().lemmas[0].name.as_deref(), Some("l0"));
}

#[test]
fn a_false_lemma_is_refuted_with_a_run_and_proves_nothing() {
    let report = run(&with_lemmas(small(asking(task(PERMITS), SOMEBODY_INSIDE)), &["free == K"]));
    assert_eq!((&report.lemmas[0].answer.verdict, report.lemmas[0].failure().unwrap().size()), (&Verdict::Fails, 1));
    assert_eq!(report.lemmas[0].answer.evidence.as_ref().unwrap().runs[0].trace.rounds.len(), 1);
    assert_eq!(report.properties[0].answer.verdict.name(), "unknown");
}

#[test]
fn a_lemma_that_fails_only_beyond_the_search_is_not_assumed() {
    let mut crowd = Task { largest_size: 3, ..task(CROWD) };
    crowd.project.constants[1].value = 3;
    let report = run(&with_lemmas(crowd, &["count(i in Visitor: !Visitor[i].away) <= 3"]));
    assert!(report.conclusions().all(|conclusion| conclusion.answer.verdict.name() == "unknown"));
}

#[test]
fn a_mistake_in_a_lemma_is_placed_in_it_and_spoils_nothing_else() {
    let report = run(&with_lemmas(task(LOCK), &["ownr == none", "AF true", "owner =="]));
    let Verdict::Error(mistake) = &report.lemmas[0].answer.verdict else { panic!() };
    assert_eq!(mistake.place, Place::Field(Element::Lemma(0), Field::Text, 0..4));
    assert_eq!(report.lemmas[1].finding(), Some(&Finding::NoInvariant));
    assert_eq!(report.lemmas[2].answer.verdict.name(), "error");
    assert_eq!(report.properties[0].answer.verdict, Verdict::Holds);
}

#[test]
fn invariants_are_recognised_in_every_spelling_and_nothing_else_is() {
    let project = task(LOCK).project;
    let invariants = [
        "AG p",
        "LTL G p",
        "CTL* A G p",
        "!EF p",
        "AG p and AG q",
        "forall i, j in Robot: i != j -> AG p",
        "forall i in Robot where i != 1: AG p",
    ];
    let others = ["p", "AF p", "AG EF p", "AG<=3 p", "AG p or AG q", "p -> AG q", "exists i in Robot: AG p", "!AG p"];
    invariants.iter().for_each(|formula| assert!(is_invariant(&project, formula), "{formula}"));
    others.iter().for_each(|formula| assert!(!is_invariant(&project, formula), "{formula}"));
    assert!(reason(&first(&asking(task(LOCK), "AG EF owner == none"))).contains("not an invariant"));
}

#[test]
fn what_the_method_does_not_cover_is_named_and_never_holds() {
    let cases = [
        ("owner == none", "owner == none and N > 0", "arithmetic on N, as in \"owner == none and N > 0\""),
        ("owner := self", "owner := self + 0", "arithmetic on the indices of Robot"),
        ("owner == none", "owner < 1", "arithmetic on the indices of Robot"),
        ("owner == none", "owner == none and self != 2", "naming Robot[2]"),
        ("count: \"N\"", "count: \"N + 1\"", "arithmetic on N"),
        ("domain: \"Robot\")", "domain: \"Robot\"), (name: \"n\", domain: \"0..N\")", "arithmetic on N"),
        ("owner == none", "owner == none and count(i, j in Robot: true) > 0", "a count of pairs"),
        ("owner == none", "owner == none and count(i in Robot: true) % 1 == 0", "a count of agents that is not"),
        ("owner == none", "owner == none and count(i in Robot: true) < 50", "counting beyond 12"),
    ];
    for (from, to, construct) in cases {
        let conclusion = first(&small(task(&LOCK.replace(from, to))));
        let reason = reason(&conclusion);
        assert!(reason.contains(construct) && reason.ends_with("no size up to N=4 fails"), "{reason}");
    }
    let auction = asking(task(include_str!("../../../../sample-projects/auction.ron")), "AG true");
    assert!(reason(&first(&Task { largest_size: 3, ..auction })).contains("messages"));
}

#[test]
fn a_model_outside_the_method_is_still_searched() {
    let conclusion = first(&task(&LOCK.replace("owner == none", "owner == none or N > 4")));
    assert_eq!((&conclusion.answer.verdict, conclusion.failure().unwrap().size()), (&Verdict::Fails, 5));
}

#[test]
fn a_formula_without_a_value_in_some_state_is_no_theorem() {
    let conclusion = first(&asking(task(LOCK), "AG(Robot[owner].working or true)"));
    assert_eq!(conclusion.answer.verdict.name(), "error");
    assert_eq!(first(&asking(task(LOCK), "AG(owner != none -> Robot[owner].working)")).answer.verdict, Verdict::Holds);
}

#[test]
fn a_fault_in_a_fairness_condition_of_a_large_system_stops_the_proof() {
    let mut task = Task { largest_size: 3, ..task(LOCK) };
    task.project.fairness = vec!["count(i in Robot: Robot[i].waiting) > 3 -> Robot[owner].working".to_owned()];
    assert!(reason(&first(&task)).contains("guards"));
}

#[test]
fn two_constants_vary_apart() {
    let mut task = asking(task(LOCK), "AG(count(c in Cart: true) >= 2 -> count(r in Robot: true) >= 2)");
    let mut cart = task.project.templates[0].clone();
    (cart.name, cart.count, cart.transitions) = ("Cart".to_owned(), "M".to_owned(), Vec::new());
    task.project.templates.push(cart);
    task.project.constants.push(project::Constant { name: "M".to_owned(), value: 1 });
    task.constants.push("M".to_owned());
    assert_eq!(first(&task).failure().unwrap().to_string(), "N=1, M=2");
}

#[test]
fn a_cancelled_proof_is_unknown() {
    let control = Control::default();
    control.cancel();
    assert_eq!(reason(&prove(&task(LOCK), &control).properties[0]), "the job was cancelled");
}

#[test]
fn a_mistake_at_a_size_that_is_never_searched_stops_the_proof() {
    let mut task = small(task(LOCK));
    task.project.templates[0].transitions[0].guard = "count(i in Robot: true) != 7 or Robot[1].working".to_owned();
    let conclusion = first(&task);
    assert!(reason(&conclusion).contains("may be a mistake at some size (Robot cannot see"), "{}", reason(&conclusion));
    assert!(matches!(conclusion.finding(), Some(Finding::Obstacle(at)) if matches!(at.place, Place::Field(..))));
}

#[test]
fn a_filter_on_the_round_that_is_always_false_keeps_the_target_from_being_read() {
    let mut project = sketch(
        "constant N 2
        var x | bool
        on R[i].go | count(j in R: true) > 3 | x := exists k in R where does(R[k].go) and not does(R[k].go): x
        template R N
        a > go ||| b",
    );
    project.allow_deadlocks = true;
    let task = asking(Task::whole(project, Options::default(), vec!["N".to_owned()]), "AG true");
    assert_eq!([&verdicts_at(&task, 4)[0], &first(&task).answer.verdict], [&Verdict::Holds; 2]);
}
