use expect_test::expect;

use super::*;
use crate::model::{Formula, Temporal};
use crate::project::{Definition, Property};

/// The formula's skeleton and how many faults it has, or its mistake.
fn lowered(formula: &str) -> String {
    let mut project = sketch(
        "var n | 0..3\nvar o | R\nvar x | bool | | R\ntemplate R 2\nvar c | {red, green}\na > pass | k in 1..2 || b",
    );
    project.propositions = vec![Definition { name: "held".into(), text: "x[o]".into() }];
    project.groups = vec![Definition { name: "all".into(), text: "R, Environment".into() }];
    project.properties = vec![Property { name: "p".into(), formula: formula.into(), ..Property::default() }];
    let property = compile(&project, &Options::default()).unwrap().properties.remove(0.into());
    match &property.formula {
        Ok(formula) => skeleton(formula) + &" fault".repeat(property.faults.len()),
        Err(mistake) => pointed(&project, mistake),
    }
}

fn skeleton(formula: &Formula) -> String {
    let head = match formula {
        Formula::Atom(_, label) | Formula::Unsupported(label) => return label.clone(),
        Formula::Allowed(agent, action) => return format!("allowed {} {}", agent.index(), action.index()),
        Formula::Knows(_, agents, _) => format!("K{agents:?}"),
        Formula::Branching(_, goal) if let Temporal::Eventually(_, Some(rounds)) = **goal => format!("Within{rounds}"),
        other => format!("{other:?}").split('(').next().unwrap().to_owned(),
    };
    format!("{head}({})", Vec::from_iter(formula.operands().into_iter().map(skeleton)).join(", "))
}

#[test]
fn formulas_expand_and_name_their_atoms() {
    assert_eq!(
        lowered("forall i, j in R: i != j -> (R[i].a -> o == j)"),
        "And(Implies(R[1].a, o == R[2]), Implies(R[2].a, o == R[1]))"
    );
    assert_eq!(
        lowered("exists i in R where x[i]: AF<=(1+2) i.b"),
        "Or(And(x[1], Within3(R[1].b)), And(x[2], Within3(R[2].b)))"
    );
    assert_eq!(lowered("forall i in 1..2: i < 2 -> AG x[i + 1]"), "Branching(x[1 + 1])");
    assert_eq!(lowered("GK(all, allowed(R[2].pass))"), "K[0, 1, 2](And(allowed 2 0, allowed 2 1))");
    assert_eq!(lowered("K(R[1], allowed(R[1].pass(2)))"), "K[1](allowed 1 1)");
}

#[test]
fn formula_has_a_fault_only_where_evaluation_gets() {
    assert_eq!(lowered("AG held"), "Branching(held) fault");
    let options =
        Options { formulas: vec!["AG(o != none -> x[o] and EF x[1])".into(), "AG x[o]".into()], ..Options::default() };
    let model = compile(&sketch("var o | R | any\nvar x | bool | | R\ntemplate R 2\na > go ||| a"), &options).unwrap();
    let states = explore(&model).states;
    let faulty = |index: usize| {
        states.iter().filter(|state| model.properties[index].faults.iter().any(|f| model.holds(f.when, state))).count()
    };
    assert_eq!([faulty(0), faulty(1)], [0, 1]);
}

#[test]
fn mistake_spoils_only_its_property() {
    let formulas = [
        "AG n != 4",
        "EF -1 == n",
        "AG R[1].c == gren",
        "AG R[3].a",
        "AG R[1].bb",
        "AG R.a",
        "AG a",
        "K(o, true)",
        "allowed(R[1].pass(3))",
        "AG R[1].pass",
        "forall v in {red, gren}: R[1].c == v",
        "AG(",
        "AF<=n x[1]",
        "AG c == red",
    ];
    expect![[r#"
        [4] "n" is never 4; its range is 0..3
        [-1] "n" is never -1; its range is 0..3
        [gren] expected one of red, green, found "gren"; try "green"
        [3] "R[3]" needs an index that is an agent from 1 to 2
        [bb] R has no state or variable "bb"; try "b"
        [R] R is a template; pick one agent, as in "R[1]"
        [a] expected true or false, found the value "a"; try "R[1].a"
        [o] "o" must be the same agent in every state, and so cannot read a variable or quantify over agents
        [pass] "pass" never has these arguments
        [pass] R has no state or variable "pass"; it is an action, as in "allowed(R[1].pass)"
        [gren] unknown name "gren"; try "green"
        [] expected a formula, found the end of the text
        [n] this must be a constant, but "n" can change
        [c] unknown name "c"; it is a variable of R, as in "R[1].c"
    "#]]
    .assert_eq(&String::from_iter(formulas.map(|formula| lowered(formula) + "\n")));
    let options = Options { formulas: vec!["true".into(), "AG nothing".into()], ..Options::default() };
    assert_eq!(compile(&samples::distributor(), &options).unwrap_err()[0].place, Place::Formula(1, 3..10));
}
