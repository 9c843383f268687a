use std::sync::Arc;

use expect_test::{Expect, expect};

use crate::check::{Engine, Evidence, Question, check};
use crate::control::Control;
use crate::model::Model;
use crate::project;
use crate::source::{Options, Source};

/// A part goes from raw to cut, and then to done or scrap. The clerk is told only that it is finished.
const LINE: &str = r#"(version: 1, allow_deadlocks: true,
    environment: (name: "Part",
        variables: [(name: "finished", domain: "bool", shown_to: All), (name: "age", domain: "0..2")],
        states: [(name: "raw", initial: true), (name: "cut"), (name: "done"), (name: "scrap")],
        transitions: [
            (from: "raw", action: "saw", outcomes: [(to: "cut", effects: "age := 1")]),
            (from: "cut", action: "test", outcomes: [
                (to: "done", effects: "finished := true; age := 2"), (to: "scrap", effects: "finished := true; age := 2")]),
        ]),
    templates: [(name: "Clerk", states: [(name: "on", initial: true)])])"#;

fn evidence(text: &str, formula: &str) -> (Arc<Model>, Evidence) {
    let options = Options { formulas: vec![formula.to_owned()], ..Options::default() };
    let model = Arc::new(Source::Project(Box::new(project::read(text).unwrap())).compile(&options).unwrap());
    let [listed, symbolic] = [Engine::Explicit, Engine::Symbolic].map(|engine| {
        let question = Question { properties: vec![model.properties.last_idx()], engine, ..Question::default() };
        check(&model, &question, &Control::default(), |_, _| {}).properties.remove(0).1.evidence.unwrap()
    });
    assert_eq!(listed, symbolic);
    (model, listed)
}

/// The sentence of each run, and then the tree.
fn told(formula: &str, expected: Expect) {
    let (_, Evidence { runs, tree }) = evidence(LINE, formula);
    let reasons = tree.iter().map(|reason| {
        let line = format!(
            "{}{} {}: {}",
            "  ".repeat(reason.depth),
            reason.formula,
            reason.finding(runs.len()),
            reason.because
        );
        line.trim_end_matches(": ").to_owned()
    });
    expected.assert_eq(&Vec::from_iter(runs.iter().map(|run| run.caption.clone()).chain(reasons)).join("\n"));
}

#[test]
fn a_response_that_never_comes_unfolds_into_its_premise_and_a_loop() {
    told(
        "AG(Part.cut -> AF Part.done)",
        expect![[r#"
        At step 1, Part is in the state cut, yet from step 1 on, Part is not in the state done, and that lasts forever, as the run loops from step 3 back to step 2.
        AG (Part.cut -> AF Part.done) fails at step 0: the run goes on to step 1
          Part.cut -> AF Part.done fails at step 1
            Part.cut holds at step 1: Part.state = cut
            AF Part.done fails at step 1: the run loops from step 3 back to step 2
              Part.done fails forever from step 1"#]],
    );
}

#[test]
fn a_comparison_comes_with_its_numbers() {
    told(
        "AG(age < 2 or not finished)",
        expect![[r#"
        At step 2, age < 2 is false (Part.age = 2) and finished is true.
        AG ((age < 2) or not finished) fails at step 0: the run goes on to step 2
          (age < 2) or not finished fails at step 2
            age < 2 fails at step 2: Part.age = 2
            finished holds at step 2: Part.finished = true"#]],
    );
}

#[test]
fn a_claim_about_all_runs_is_stated() {
    told(
        "AG EF Part.done",
        expect![[r#"
        At step 2, no run from there reaches a point where Part is in the state done.
        AG EF Part.done fails at step 0: the run goes on to step 2
          EF Part.done fails at step 2: this is about all runs, so no single one shows it"#]],
    );
}

#[test]
fn two_possibilities_take_two_runs() {
    told(
        "EX(EX Part.done and EX Part.scrap)",
        expect![[r#"
        At step 2, Part is in the state done, and at step 2 of run 2, Part is in the state scrap.
        At step 2, Part is in the state scrap.
        EX (EX Part.done and EX Part.scrap) holds at step 0 of run 1: run 1 goes on to step 1
          EX Part.done and EX Part.scrap holds at step 1 of run 1
            EX Part.done holds at step 1 of run 1: run 1 goes on to step 2
              Part.done holds at step 2 of run 1: Part.state = done
            EX Part.scrap holds at step 1 of run 1: run 2 goes on to step 2
              Part.scrap holds at step 2 of run 2: Part.state = scrap"#]],
    );
}

#[test]
fn until_shows_what_held_on_the_way() {
    told(
        "A(not finished U Part.done)",
        expect![[r#"
        Up to step 1, Part is not in the state done, and at step 2, finished is true and Part is not in the state done.
        A(not finished U Part.done) fails at step 0: the run goes on to step 2
          Part.done fails at steps 0 to 1
          finished holds at step 2: Part.finished = true
          Part.done fails at step 2: Part.state = scrap"#]],
    );
}

#[test]
fn ignorance_is_shown_by_a_run_that_looks_the_same_throughout() {
    let formula = "AG(Part.done -> K(Clerk, Part.done))";
    told(
        formula,
        expect![[r#"
        At step 2, Part is in the state done, yet Clerk does not know that Part is in the state done, because Clerk cannot tell that step from step 2 of run 2, where Part is not in the state done.
        To Clerk, step 2 looks like step 2 of run 1, although here Part is not in the state done.
        AG (Part.done -> K(Clerk, Part.done)) fails at step 0 of run 1: run 1 goes on to step 2
          Part.done -> K(Clerk, Part.done) fails at step 2 of run 1
            Part.done holds at step 2 of run 1: Part.state = done
            K(Clerk, Part.done) fails at step 2 of run 1: to Clerk, step 2 of run 2 looks the same
              Part.done fails at step 2 of run 2: Part.state = scrap"#]],
    );
    let (model, evidence) = evidence(LINE, formula);
    let pairing = evidence.pairing(&model, 0).unwrap();
    let differences = pairing.differences(2).unwrap();
    assert_eq!((pairing.rows(), differences.seen.len()), (3, 0));
    assert_eq!(Vec::from_iter(differences.hidden.iter().map(|id| model.variable_name(*id))), ["Part.state"]);
    assert_eq!(pairing.likeness(&model), "To Clerk, the runs look the same at every step up to step 2.");
}

/// The rows of the first pair of runs, and how alike they are.
fn paired(text: &str, formula: &str) -> (Vec<[Option<usize>; 2]>, String) {
    let (model, evidence) = evidence(text, formula);
    let pairing = evidence.pairing(&model, 1).unwrap();
    ((0..pairing.rows()).map(|row| [0, 1].map(|side| pairing.step(side, row))).collect(), pairing.likeness(&model))
}

#[test]
fn the_quicker_of_two_runs_waits_for_the_other() {
    let (rows, likeness) = paired(LINE, "AG(Part.cut -> K(Clerk, Part.cut))");
    assert_eq!(rows, [[Some(0), Some(0)], [Some(1), Some(0)]]);
    assert_eq!(
        likeness,
        "To Clerk, steps 0 to 1 of run 1 and step 0 of run 2 look the same, except in how long each view lasts."
    );
}

/// Here a part is finished when it is cut, and scrap is then unfinished again.
#[test]
fn runs_that_an_agent_could_tell_apart_by_memory_meet_at_their_ends() {
    let text = LINE
        .replace("age := 1", "finished := true")
        .replace(r#""scrap", effects: "finished := true"#, r#""scrap", effects: "finished := false"#);
    let (rows, likeness) = paired(&text, "K(Clerk, Part.raw)");
    assert_eq!(rows, [[None, Some(0)], [None, Some(1)], [Some(0), Some(2)]]);
    assert!(likeness.starts_with("To Clerk, step 0 of run 1 and step 2 of run 2 look the same; an agent knows only"));
}

/// A shortcut to scrap sounds an alarm, which the way to a good part does not.
#[test]
fn a_longer_run_that_looks_the_same_all_along_is_preferred() {
    let text = LINE
        .replace(
            r#"(name: "age", domain: "0..2")"#,
            r#"(name: "age", domain: "0..2"), (name: "alarm", domain: "bool", shown_to: All)"#,
        )
        .replace(r#"(name: "scrap")"#, r#"(name: "scrap"), (name: "jam"), (name: "slow")"#)
        .replace(r#"(to: "scrap", effects: "finished := true; age := 2")"#, r#"(to: "slow")"#)
        .replace(
            "transitions: [",
            r#"transitions: [(from: "raw", action: "force", outcomes: [(to: "jam", effects: "alarm := true")]),
                (from: "jam", action: "clear", outcomes: [(to: "scrap", effects: "alarm := false; finished := true")]),
                (from: "slow", action: "drop", outcomes: [(to: "scrap", effects: "finished := true")]),"#,
        );
    let (rows, _) = paired(&text, "AG(Part.done -> K(Clerk, Part.done))");
    assert_eq!(rows, [[Some(0), Some(0)], [Some(1), Some(1)], [Some(1), Some(2)], [Some(2), Some(3)]]);
}

#[test]
fn a_success_that_rests_on_the_first_step_has_evidence_too() {
    told(
        "EF Part.raw",
        expect![[r#"
        At step 0, Part is in the state raw.
        EF Part.raw holds at step 0: this very step shows it
          Part.raw holds at step 0: Part.state = raw"#]],
    );
    told(
        "not K(Clerk, Part.raw)",
        expect![[r#"
        At step 0, Clerk does not know that Part is in the state raw, because Clerk cannot tell that step from step 1 of run 2, where Part is not in the state raw.
        To Clerk, step 1 looks like step 0 of run 1, although here Part is not in the state raw.
        K(Clerk, Part.raw) fails at step 0 of run 1: to Clerk, step 1 of run 2 looks the same
          Part.raw fails at step 1 of run 2: Part.state = cut"#]],
    );
}
