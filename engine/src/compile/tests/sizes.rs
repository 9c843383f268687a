use super::*;
use crate::compile::compile_within;
use crate::control::{Control, Stopped};

fn size(model: &Model) -> usize {
    let ids = (0..model.exprs.count()).map(crate::model::ExprId::new);
    ids.map(|id| 1 + model.exprs[id].operands().len()).sum::<usize>() + model.faults.len()
}

#[test]
fn model_grows_in_step_with_agents_and_states() {
    let crowd = |n| {
        model_of(&format!(
            "var x | 0..9\nvar o | R\non R[i].go || x += 1\ntemplate R {n}\na > go ||| b || o := self; x -= 1"
        ))
    };
    assert!(size(&crowd(1000)) < 13 * size(&crowd(100)));
    let ring = |n| {
        let transitions =
            (0..n).map(|k| format!("s{k} > a{k} || state != s0 or x > 0 | s{} || x := {}\n", (k + 1) % n, k % 9));
        model_of(&format!("var x | 0..9 ||| all\ntemplate R\n{}", String::from_iter(transitions)))
    };
    assert!(size(&ring(3000)) < 11 * size(&ring(300)));
}

#[test]
fn oversized_models_are_refused() {
    let long_sum = format!("var x | 0..1\na > go || {} > 0 | a", ["x"; 2000].join(" + "));
    for (lines, expected) in [
        ("template R 1000000000", "this makes 1000000000 agents; the limit is 10000"),
        ("var x | bool | | 1..1000000000000", "this makes 1000000000000 variables; the limit is 100000"),
        ("a > go | i, j in 1..1000 || a", "this makes 1000000 moves; the limit is 500000"),
        (
            "a > go || forall i in 1..1000: exists j, k in 1..1000: i < j + k | a",
            "this makes 1000000000 copies of the text; the limit is 4000000",
        ),
        ("var x | 0..1000000000000\na > go || x * x > 0 | a", "this calculation could exceed the limit of 2^60"),
        (&long_sum, "this calculation is more than 1000 steps deep"),
    ] {
        assert_eq!(compile(&sketch(lines), &Options::default()).unwrap_err()[0].message, expected);
    }
}

#[test]
fn deepest_texts_do_not_overflow_the_stack() {
    for (open, close) in
        [("not ", ""), ("x[1] -> ", ""), ("(x[1] and ", ")"), ("x[if ", " then 1 else 2]"), ("AG ", "")]
    {
        let compiles = |depth: &usize| {
            let formulas = vec![format!("{}x[1]{}", open.repeat(*depth), close.repeat(*depth))];
            compile(&sketch("var x | bool | | 1..2"), &Options { formulas, ..Options::default() }).is_ok()
        };
        assert!((20..300).step_by(3).filter(compiles).count() > 10, "{open}");
    }
}

#[test]
fn deepest_named_texts_do_not_overflow_the_stack() {
    let mistakes = |last: usize| {
        let nested = |depth: usize, inner: String| format!("{}{inner}", "x -> ".repeat(depth));
        let conditions = (1..=last).map(|n| format!("condition C{n} | {}\n", nested(30, format!("C{}", n - 1))));
        let guard = nested(250, format!("C{last}"));
        let lines = format!("var x | bool\ncondition C0 | x\n{}a > go || {guard} | a", String::from_iter(conditions));
        Vec::from_iter(compile(&sketch(&lines), &Options::default()).err().into_iter().flatten().map(|it| it.message))
    };
    assert_eq!(mistakes(5), [""; 0]);
    assert_eq!(mistakes(6), ["at most 6 named texts can stand inside each other"]);
}

#[test]
fn large_property_is_expanded_only_when_it_is_on() {
    let mut project = samples::distributor();
    project.properties[2..].iter_mut().for_each(|property| property.off = true);
    let is_expanded = |project: &Project, agents| {
        let model = compile(project, &samples::with_size(agents)).unwrap();
        assert!(model.exprs.count() < 300_000);
        let formulas = model.properties.iter().map(|property| property.formula.as_ref().unwrap());
        Vec::from_iter(formulas.map(|formula| !matches!(formula, crate::model::Formula::Unsupported(_))))
    };
    assert_eq!(is_expanded(&project, 1000)[..5], [true, true, false, false, true]);
    assert!(!is_expanded(&project, 200)[2]);
    project.properties[2].off = false;
    assert!(is_expanded(&project, 200)[2]);
}

#[test]
fn a_choice_between_values_costs_the_same_however_many_the_enumeration_has() {
    let chooser = |n| {
        let values = Vec::from_iter((0..n).map(|k| format!("e{k}")));
        let arrows = values.iter().map(|value| format!("a > go ||| a || x := if x == e0 then {value} else x\n"));
        model_of(&format!("var x | {{{}}}\n{}", values.join(", "), String::from_iter(arrows)))
    };
    assert!(size(&chooser(300)) < 13 * size(&chooser(30)));
}

#[test]
fn a_stopped_job_gets_neither_a_model_nor_a_mistake() {
    let control = Control::default();
    control.cancel();
    let project = sketch("a > go || forall i, j in 1..2000: i + j > 0 | a");
    assert_eq!(compile_within(&project, &Options::default(), &control).err(), Some(Stopped::Cancelled));
}
