use super::{Solution, Synthesis, Task, synthesize};
use crate::compile::sketch::sketch;
use crate::control::Control;
use crate::export::tests::row;
use crate::project::{self, Project, Setting};
use crate::source::{Options, Source};
use crate::space::Engine;

fn solution(project: &str, action: &str, formula: &str, control: &Control) -> Solution {
    let source = Source::Project(Box::new(project::read(project).unwrap()));
    let options = Options { formulas: vec![formula.to_owned()], ..Options::default() };
    let properties = vec![source.compile(&options).unwrap().properties.last_idx()];
    let task = Task { configure: vec![action.to_owned()], properties, engine: Engine::Explicit, ..Task::default() };
    match synthesize(&source, &options, &task, control).unwrap() {
        Synthesis::Configurable(solution) => *solution,
        other => panic!("{other:?}"),
    }
}

/// The dock has one lane, so no rule for a lane can deny a second one there.
#[test]
fn an_exit_can_be_denied_where_there_is_none() {
    let corridor = include_str!("../../../sample-projects/corridor.ron");
    let found = solution(corridor, "Vehicle.move", "AG not allowed(Vehicle[1].move(2))", &Control::default());
    assert!(found.settings.iter().any(|setting| setting.text.action == "move(2)"), "{:?}", found.settings);
}

#[test]
fn one_candidate_settles_many_views() {
    let tally = r#"(version: 1, templates: [(name: "Tally", variables: [(name: "sum", domain: "0..99")],
        states: [(name: "on", initial: true)], transitions: [(from: "on", action: "rest", outcomes: [(to: "on")]),
            (from: "on", action: "add", outcomes: [(to: "on", effects: "sum := (sum + 1) % 100")])])])"#;
    let control = Control::default();
    let found = solution(tally, "Tally.rest", "AG AF Tally.sum == 0", &control);
    assert_eq!(found.settings[0].text.guard, "sum == 0");
    assert!(control.progress().candidates < 20, "{} candidates", control.progress().candidates);
}

/// The settings that both spaces find, or else `impossible`. Each pin is written as on the command line.
fn found(project: &Project, configure: &[&str], pins: &[&str], formulas: &[&str]) -> Vec<String> {
    let pin = |text: &&str| {
        let (subject, guard) = text.split_once('=').unwrap();
        let (agent, action) = subject.split_once('.').unwrap();
        Setting { agent: agent.into(), action: action.into(), guard: guard.into() }
    };
    let owned = |texts: &[&str]| Vec::from_iter(texts.iter().map(|text| (*text).to_owned()));
    let source = Source::Project(Box::new(project.clone()));
    let options = Options { formulas: owned(formulas), settings: pins.iter().map(pin).collect(), ..Options::default() };
    let properties = Vec::from_iter(source.compile(&options).unwrap().properties.indices());
    let properties = properties[properties.len() - formulas.len()..].to_vec();
    let line = |Setting { agent, action, guard }: &Setting| format!("{agent}.{action}={guard}");
    let [explicit, symbolic] = [Engine::Explicit, Engine::Symbolic].map(|engine| {
        let task = Task { configure: owned(configure), properties: properties.clone(), engine, ..Task::default() };
        match synthesize(&source, &options, &task, &Control::default()).unwrap() {
            Synthesis::Configurable(solution) => solution.settings.iter().map(|found| line(&found.text)).collect(),
            Synthesis::Impossible { .. } => vec!["impossible".to_owned()],
            Synthesis::Unknown(reason) => panic!("{reason}"),
        }
    });
    assert_eq!(explicit, symbolic);
    explicit
}

#[test]
fn a_pin_holds_however_it_is_spelt() {
    let project = sketch("constant N 2\ntemplate R N\ns > go | k in R || t\ns > rest ||| s\nt > rest ||| t");
    let found = |pin| found(&project, &["R[2].go"], &[pin], &["AG not R[2].t"]);
    for pin in ["R[2].go=true", "R[N].go=true", "R[1 + 1].go=", "R[2].go(1)=true", "R.go(R[N])=true"] {
        assert_eq!(found(pin), ["impossible"], "{pin}");
    }
    assert_eq!(found("R[N].go(N - 1)=false"), ["R[2].go(R[2])=false"]);
}

/// Both lanes to the east are the first exit of their place, and so one action.
#[test]
fn a_pinned_traffic_rule_holds_for_its_lane_alone() {
    let found = |pins| found(&row("", ""), &["Cart.move"], pins, &["AG not at(Cart[1], c)"]);
    assert_eq!(found(&["Cart.move(b, c)=true"]), ["Cart.move(a, b)=false"]);
    assert_eq!(found(&["Cart[1].move(a,b)=free(b)"]), ["Cart.move(b, c)=false"]);
    assert_eq!(found(&["Cart.move(a, b)=true", "Cart[2 - 1].move(b, c)=true"]), ["impossible"]);
}

#[test]
fn agents_of_different_stations_have_settings_of_their_own() {
    let formulas = ["AG(allowed(M[1].work) <-> arrived(West))", "AG(allowed(M[2].work) <-> arrived(East))"];
    assert_eq!(
        found(&row("M[1]", "M[2]"), &["M.work"], &[], &formulas),
        ["M[1].work=arrived(West)", "M[2].work=arrived(East)"]
    );
}

#[test]
fn a_view_that_only_a_formula_asks_about_is_not_verified() {
    let lamp = project::write(&sketch("template Lamp\ndark > light ||| lit\nlit > glow ||| lit"), None);
    let found = solution(&lamp, "Lamp.light", "AG allowed(Lamp.light)", &Control::default());
    assert_eq!(found.settings[0].views, [(vec!["dark".to_owned()], true)]);
}

/// Where `x` holds, the second agent has nothing to do but fall.
fn ledge(timing: &str, x: &str) -> Project {
    sketch(&format!(
        "{timing}\ntemplate R 2\nvar x | bool | {x}
        up > fall ||| down\nup > stay || self == R[1] or not x | up\ndown > stay ||| down"
    ))
}

#[test]
fn a_view_that_an_agent_never_has_does_not_prevent_sharing() {
    for timing in ["", "interleaved"] {
        let found = |x| found(&ledge(timing, x), &["R.fall"], &[], &["AG R[1].up"]);
        assert_eq!(found("self == R[1]"), ["R.fall=not x"], "{timing}");
        assert_eq!(found("true"), ["R[1].fall=false", "R[2].fall=true"], "{timing}");
    }
}

/// Once the agents of `B` differ, those of the others need not, whichever conflict the search meets first.
#[test]
fn a_template_shares_its_setting_although_another_cannot() {
    let differ = |name| format!("not (allowed({name}[1].go) <-> allowed({name}[2].go))");
    let template = |name| format!("template {name} 2\nmay_wait\ns > go ||| s\n");
    let project = sketch(&["A", "B", "C"].map(template).concat());
    let [with_a, with_c] = ["A", "C"].map(|other| format!("{} or {}", differ("B"), differ(other)));
    for formulas in [[&*with_a, &with_c, &differ("B")], [&*with_c, &differ("B"), &with_a], [&with_c, &with_a, "true"]] {
        let found = found(&project, &["A.go", "B.go", "C.go"], &[], &formulas);
        let is_shared = |name: &str| found.iter().any(|line| line.starts_with(&format!("{name}.")));
        assert!(is_shared("A") != is_shared("B") && is_shared("C") != is_shared("B"), "{formulas:?} {found:?}");
    }
}

#[test]
fn a_value_that_a_variable_hides_is_tested_through_the_others() {
    let text = "
        Agent Environment Vars: signal : {lane, left, right}; crash : boolean; end Vars Actions = {tick};
          Protocol: Other : {tick}; end Protocol
          Evolution: crash = true if P.Action = go and !(signal = lane); end Evolution end Agent
        Agent P Lobsvars = {signal}; Vars: lane : boolean; end Vars Actions = {go, stay};
          Protocol: Other : {go, stay}; end Protocol Evolution: lane = true if Action = go; end Evolution end Agent
        Evaluation bad if Environment.crash = true; gone if P.lane = true;
          open if Environment.signal <> left and Environment.signal <> right; end Evaluation
        InitStates Environment.crash = false and P.lane = false; end InitStates
        Formulae AG !bad and (open -> EF gone); end Formulae";
    let task = crate::export::tests::task(&["P.go"], &[0]);
    let found = crate::export::tests::solution(&Source::Ispl(text.to_owned()), &task);
    assert_eq!(found.settings[0].text.guard, "(Environment.signal <> left and Environment.signal <> right)");
}
