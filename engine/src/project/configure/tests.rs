use super::{apply_settings, meaning};
use crate::compile::sketch::sketch;
use crate::control::Control;
use crate::diagnostic::{Diagnostic, Place};
use crate::project::{Element, MachineId, Project, Property, Setting, read};

const PROJECT: &str = r#"(version: 1, types: [(name: "Who", text: "R")], templates: [(
    name: "R", count: "2", states: [(name: "s", initial: true)],
    variables: [
        (name: "c", domain: "{red, green}"), (name: "red", domain: "bool"), (name: "x", domain: "0..1"),
        (name: "v", domain: "bool", per: "1..2"), (name: "w", domain: "bool", per: "{red, green}"),
    ],
    transitions: [
        (from: "s", action: "a", guard: "x < 1", outcomes: [(to: "s")]),
        (from: "s", action: "turn", parameters: "d in {l, r}", outcomes: [(to: "s")]),
        (from: "s", action: "set", parameters: "green in bool", outcomes: [(to: "s")]),
    ],
)])"#;

fn project(formula: &str) -> Project {
    Project { properties: vec![Property { formula: formula.into(), ..Property::default() }], ..read(PROJECT).unwrap() }
}

fn setting(action: &str, guard: &str) -> [Setting; 1] {
    [Setting { agent: "R".into(), action: action.into(), guard: guard.into() }]
}

fn refused_at<T: std::fmt::Debug>(result: Result<T, Vec<Diagnostic>>) -> Place {
    let refusal = result.unwrap_err().remove(0);
    assert!(refusal.to_string().contains("named configuration"), "{refusal}");
    refusal.place
}

#[test]
fn allowed_is_spelt_out_with_its_meaning() {
    for (action, guard, formula, expected) in [
        ("turn(l)", "red", "allowed(R[1].turn(l)) and allowed(R[1].turn(r))", "(R[1].red) and (true)"),
        (
            "a",
            "forall i in 1..2: exists j in 1..i: v[j]",
            "forall i in R: AG allowed(R[i].a)",
            "forall i in R: AG (forall i_ in 1..2: exists j in 1..i_: R[i].v[j])",
        ),
        ("a", "false", "forall i in Who: allowed(i.a) -> AX i.red", "forall i in Who: (false) -> AX i.red"),
        ("a", "red", "forall i in R: exists j in {i}: allowed(j.a)", "forall i in R: exists j in {i}: (j.red)"),
        ("a", "c == red or red or w[red]", "allowed(R[2].a)", "(R[2].c == red or R[2].red or R[2].w[red])"),
        ("set(false)", "red", "allowed(R[1].set(not true))", "((not true) != false or R[1].red)"),
        ("a", "x != 0 and 1 / x == 1", "allowed(R[1].a)", "(R[1].x != 0 and 1 / R[1].x == 1)"),
    ] {
        let configured =
            apply_settings(&project(formula), &setting(action, guard), &Control::default()).expect(formula);
        assert_eq!(configured.properties[0].formula, expected);
    }
}

#[test]
fn a_formula_that_would_divide_by_zero_is_refused_wherever_it_stands() {
    let (mut project, settings) = (project("AG allowed(R[1].a)"), setting("a", "1 / (1 - x) == 1"));
    for off in [false, true] {
        project.properties[0].off = off;
        assert_eq!(
            refused_at(apply_settings(&project, &settings, &Control::default())),
            Place::Element(Element::Property(0))
        );
    }
    (project.properties, project.fairness) = (vec![], vec!["true".into(), "for each i in R: allowed(i.a)".into()]);
    assert_eq!(
        refused_at(apply_settings(&project, &settings, &Control::default())),
        Place::Element(Element::Fairness(1))
    );
}

#[test]
fn any_other_formula_or_guard_is_refused() {
    let (original, settings) = (project("AG(allowed(R[1].a) -> AX R[1].red)"), setting("a", "red"));
    let confirm = |guard: &str, formula| {
        let mut configured = project(formula);
        configured.templates[0].transitions[0].guard = guard.into();
        meaning::confirm(&original, &settings, &configured)
    };
    assert_eq!(confirm("red and x == 0", "AG(not R[1].red or AX R[1].red)"), Ok(()));
    for formula in
        ["AG(R[2].red -> AX R[1].red)", "AG(R[1].red -> EX R[1].red)", "AG(", &original.properties[0].formula]
    {
        assert_eq!(refused_at(confirm("x < 1 and red", formula)), Place::Element(Element::Property(0)), "{formula}");
    }
    let transition = Place::Element(Element::Transition(MachineId::Template(0), 0));
    assert_eq!(refused_at(confirm("red", "AG(R[1].red -> AX R[1].red)")), transition);
}

#[test]
fn settings_that_leave_an_agent_no_action_are_refused() {
    for timing in ["", "interleaved"] {
        let lamp = sketch(&format!(
            "{timing}\ntemplate R\nvar x | bool\ndark > light ||| lit || x := true\nlit > glow ||| lit"
        ));
        let refusal = apply_settings(&lamp, &setting("glow", "not x"), &Control::default()).unwrap_err().remove(0);
        assert_eq!(refusal.message, "these settings leave R without a legal action, which guards would hide");
        // It is never lit without `x`.
        assert_eq!(
            apply_settings(&lamp, &setting("glow", "x"), &Control::default()).unwrap().templates[0].transitions[1]
                .guard,
            "x"
        );
    }
}
