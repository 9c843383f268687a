use std::sync::Arc;
use std::time::Duration;

use expect_test::{Expect, expect};

use super::{Engine, Question, Report, Verdict, check};
use crate::control::Control;
use crate::model::Model;
use crate::source::{Options, Source};

/// The environment opens a gate or leaves it shut. The walker cannot see it, and passes once it is open.
const GATE: &str = "
Agent Environment Vars: open : boolean; end Vars Actions = {lift, rest};
  Protocol: Other : {lift, rest}; end Protocol Evolution: open = true if Action = lift; end Evolution end Agent
Agent Walker Vars: at : {home, gate, through}; end Vars RedStates: at = through; end RedStates Actions = {go, stay};
  Protocol: Other : {go, stay}; end Protocol
  Evolution: at = gate if at = home and Action = go; at = through if at = gate and Environment.Action = lift; end Evolution
end Agent
Evaluation open if Environment.open = true; waiting if Walker.at = gate; through if Walker.at = through; end Evaluation
InitStates Environment.open = false and Walker.at = home; end InitStates
Groups walker = {Walker}; both = {Walker, Environment}; end Groups
Formulae EF through; end Formulae";

/// Too many states to list, and a product, which no variable order makes small.
const ENDLESS: &str = "
Agent Mixer Vars: x : 0..1099511627775; y : 0..1048575; end Vars Actions = {tick};
  Protocol: Other : {tick}; end Protocol Evolution: x = x + y * y + 1 if x >= 0; end Evolution end Agent
Evaluation odd if Mixer.x = 1; end Evaluation
InitStates Mixer.x = 0; end InitStates
Formulae EF odd; end Formulae";

fn compile(text: &str, formula: &str) -> Arc<Model> {
    let options = Options { formulas: vec![formula.to_owned()], ..Options::default() };
    Arc::new(Source::Ispl(text.to_owned()).compile(&options).unwrap())
}

fn ask(model: &Arc<Model>, question: Question, control: &Control) -> Report {
    check(model, &Question { properties: vec![model.properties.last_idx()], ..question }, control, |_, _| {})
}

/// The verdict, its warnings, and each run's length and caption.
fn answer(text: &str, formula: &str, open_environment: bool, expected: Expect) {
    let model = compile(text, formula);
    for engine in [Engine::Explicit, Engine::Symbolic] {
        let report = ask(&model, Question { engine, open_environment, ..Question::default() }, &Control::default());
        let answer = &report.properties[0].1;
        let runs = answer.evidence.iter().flat_map(|evidence| &evidence.runs).chain(&report.remarks);
        let runs = runs.map(|run| format!("{} rounds. {}", run.trace.rounds.len(), run.caption));
        let notes = report.warnings.iter().chain(&answer.warnings).cloned();
        expected.assert_eq(
            &[answer.verdict.name().to_owned()].into_iter().chain(notes).chain(runs).collect::<Vec<_>>().join("\n"),
        );
    }
}

#[test]
fn a_lasso_is_as_short_as_can_be() {
    answer(
        GATE,
        "AG(waiting -> AF through)",
        false,
        expect![[r#"
            fails
            2 rounds. At step 1, waiting is true, yet from step 1 on, through is false, and that lasts forever, as the run loops from step 2 back to step 1."#]],
    );
}

#[test]
fn a_missed_deadline_shows_every_round_of_it() {
    answer(
        GATE,
        "AG(waiting -> AF<=2 through)",
        false,
        expect![[r#"
            fails
            3 rounds. At step 1, waiting is true, yet from step 1 to the deadline at step 3, through is false."#]],
    );
}

#[test]
fn ignorance_shows_a_second_run_that_looks_the_same() {
    answer(
        GATE,
        "AG(open -> K(Walker, open))",
        false,
        expect![[r#"
            fails
            1 rounds. At step 1, open is true, yet Walker does not know that open is true, because Walker cannot tell that step from step 1 of run 2, where open is false.
            1 rounds. To Walker, step 1 looks like step 1 of run 1, although here open is false."#]],
    );
}

#[test]
fn an_obligation_ranges_over_green_states() {
    answer(GATE, "O(Walker, !through)", false, expect!["holds"]);
    answer(
        GATE,
        "O(Walker, !open)",
        false,
        expect![[r#"
            fails
            0 rounds. At step 0, O(Walker, not open) is false, because Walker is green at step 1 of run 2, where open is true.
            1 rounds. At step 0 of run 1, O(Walker, not open) is false, because Walker is green at step 1, where open is true."#]],
    );
}

#[test]
fn a_linear_formula_fails_on_one_looping_run() {
    answer(
        GATE,
        "LTL G(open -> F through)",
        false,
        expect![[r#"
            fails
            2 rounds. From step 0 on, a run that loops from step 2 back to step 1 forever breaks G (open -> F through)."#]],
    );
}

#[test]
fn only_walker_and_environment_together_force_a_passage() {
    answer(GATE, "<both> F through", false, expect!["holds"]);
    answer(GATE, "!<walker> F through", false, expect!["holds"]);
}

#[test]
fn an_open_environment_withholds_what_the_walker_needs() {
    answer(GATE, "AG EF through", false, expect!["holds"]);
    answer(
        GATE,
        "AG EF through",
        true,
        expect![[r#"
            fails
            2 rounds. From step 0 on, Environment can see to it that no run from there reaches a point where through is true, beginning by withholding lift at step 1."#]],
    );
}

#[test]
fn an_action_that_is_withheld_only_in_part_is_named_so() {
    let coin = crate::compile::sketch::sketch("environment\nvar x | bool\nz > flip ||| z || x := true\nz > flip ||| z");
    let options = Options { formulas: vec!["EF x".to_owned()], ..Options::default() };
    let model = Arc::new(crate::compile::compile(&coin, &options).unwrap());
    let report = ask(&model, Question { open_environment: true, ..Question::default() }, &Control::default());
    let caption = &report.properties[0].1.evidence.as_ref().unwrap().runs[0].caption;
    assert!(caption.ends_with("withholding flip (1 of its 2 transitions) at step 0."), "{caption}");
}

#[test]
fn a_premise_that_is_never_reached_is_pointed_out() {
    answer(
        GATE,
        "AG(through and !open -> waiting)",
        false,
        expect![[r#"
        holds
        a premise is never reached, so what follows from it was not tested: through and not open"#]],
    );
}

#[test]
fn a_premise_that_only_a_pruning_makes_true_is_not_pointed_out() {
    answer(GATE, "AG(AG !open -> EX !open)", true, expect!["holds"]);
}

#[test]
fn fairness_that_no_run_meets_is_pointed_out() {
    answer(
        &GATE.replace("Formulae EF", "Fairness waiting and through; end Fairness Formulae EF"),
        "AG open",
        false,
        expect![[r#"
            holds
            no run is fair, so every property holds
            this holds only because the model has no run that counts"#]],
    );
}

#[test]
fn a_step_out_of_range_is_left_out_and_pointed_out() {
    let counter = "Agent C Vars: n : 0..2; end Vars Actions = {up}; Protocol: Other : {up}; end Protocol
        Evolution: n = n + 1 if Action = up; end Evolution end Agent
        Evaluation low if C.n < 2; end Evaluation InitStates C.n = 0; end InitStates Formulae low; end Formulae";
    answer(
        counter,
        "AG AF low",
        false,
        expect![[r#"
        holds
        2 rounds. Deadlock at step 2: every round leaves a range. There, ISPL makes every AX and AF formula true.
        2 rounds. A round after step 2 takes C.n out of its range. ISPL leaves that round out."#]],
    );
}

#[test]
fn a_limit_or_a_cancel_gives_unknown() {
    let model = compile(ENDLESS, "AG EF odd");
    let cancelled = Control::default();
    cancelled.cancel();
    for (control, reason) in [
        (cancelled, "the job was cancelled"),
        (Control::default().with_time_limit(Duration::from_millis(50)), "the time limit was reached"),
        (Control::default().with_memory_limit(1 << 20), "the memory limit was reached"),
    ] {
        let report = ask(&model, Question::default(), &control);
        assert_eq!(report.properties[0].1.verdict, Verdict::Unknown(reason.to_owned()));
        assert_eq!(report.reachable_states, None);
    }
}

/// A million states on a parabola have no small diagram, so the search is a long one.
#[test]
fn an_invariant_fails_before_the_search_ends() {
    let text =
        ENDLESS.replace("y : 0..1048575", "y : 0..1099511627775").replace("x + y * y + 1", "x + 1 and y = y + x");
    let model = compile(&text.replace("Mixer.x = 0", "Mixer.x = 0 and Mixer.y = 0"), "AG !odd");
    let (control, question) =
        (Control::default(), Question { properties: vec![model.properties.last_idx()], ..Question::default() });
    let report = check(&model, &question, &control, |_, _| control.cancel());
    let answer = &report.properties[0].1;
    assert_eq!((&answer.verdict, &report.reachable_states), (&Verdict::Fails, &None));
    assert_eq!(answer.evidence.as_ref().unwrap().runs[0].trace.rounds.len(), 1);
}

#[test]
fn a_verdict_stands_where_its_run_is_too_long_to_show() {
    let counter = ENDLESS
        .replace("0..1099511627775; y : 0..1048575", "0..150000")
        .replace("x + y * y + 1 if x >= 0", "x + 1 if x < 150000");
    let model = compile(&counter, "AG Mixer.x < 150000");
    let report = ask(&model, Question { engine: Engine::Explicit, ..Question::default() }, &Control::default());
    let answer = &report.properties[0].1;
    assert_eq!((&answer.verdict, &answer.evidence), (&Verdict::Fails, &None));
    assert_eq!(answer.warnings, ["the run that shows it has more than 100,000 rounds"]);
}

#[test]
fn a_fault_too_deep_to_show_is_still_the_error_of_a_budget() {
    let project = r#"(version: 1, resources: [(name: "fuel")], templates: [(name: "Clock",
        variables: [(name: "n", domain: "0..100005")], states: [(name: "on", initial: true)],
        transitions: [(from: "on", action: "tick", outcomes: [(to: "on", effects: "n := n + 1")])])],
        properties: [(name: "soon", formula: "<Clock : fuel=3> F Clock.n == 2")])"#;
    let model =
        Arc::new(Source::Project(crate::project::read(project).unwrap().into()).compile(&Options::default()).unwrap());
    let report = ask(&model, Question { engine: Engine::Explicit, ..Question::default() }, &Control::default());
    let fault = report.fault.unwrap();
    assert_eq!((&report.properties[0].1.verdict, fault.trace), (&Verdict::Error(fault.diagnostic), None));
}

/// Were each assumption a part of the automaton, it would have a million nodes.
#[test]
fn assumptions_of_recurrence_cost_no_nodes() {
    let clock = ENDLESS.replace("0..1099511627775; y : 0..1048575", "0..20");
    let clock = clock.replace("x + y * y + 1 if x >= 0", "x + 1 if x < 20; x = 0 if x > 9");
    for (last, expected) in [(20, Verdict::Holds), (19, Verdict::Fails)] {
        let assumed = Vec::from_iter((1..=last).map(|value| format!("G F Mixer.x = {value}"))).join(" and ");
        let model = compile(&clock, &format!("LTL ({assumed}) -> G F Mixer.x > 19"));
        assert_eq!(ask(&model, Question::default(), &Control::default()).properties[0].1.verdict, expected);
    }
}

/// Late in these fixpoints only one state changes in a round.
#[test]
fn long_fixpoints_count_every_round() {
    let clock = ENDLESS.replace("0..1099511627775; y : 0..1048575", "0..200");
    let clock = clock
        .replace("x + y * y + 1 if x >= 0", "x + 1 if x < 200")
        .replace("Formulae EF", "Groups g = {Mixer}; end Groups Formulae EF");
    for (formula, expected) in [
        ("AF<=200 Mixer.x = 200", Verdict::Holds),
        ("AF<=199 Mixer.x = 200", Verdict::Fails),
        ("<g> F<=200 Mixer.x = 200", Verdict::Holds),
        ("<g> F<=199 Mixer.x = 200", Verdict::Fails),
        ("<g> G<=199 Mixer.x < 200", Verdict::Holds),
        ("<g> G<=200 Mixer.x < 200", Verdict::Fails),
    ] {
        let question = Question { engine: Engine::Explicit, ..Question::default() };
        assert_eq!(
            ask(&compile(&clock, formula), question, &Control::default()).properties[0].1.verdict,
            expected,
            "{formula}"
        );
    }
}
