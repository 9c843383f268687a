use num_rational::Ratio;

use super::*;

/// A robot whose one action has these outcomes, each as its condition and its probability.
fn robot(outcomes: &[(&str, &str)]) -> Result<Model, Vec<Diagnostic>> {
    let mut project = sketch("var x | 0..4 | any\ntemplate R\nidle > go | | | idle");
    let outcome = |(condition, probability): &(&str, &str)| Outcome {
        to: "idle".into(),
        condition: (*condition).into(),
        probability: (*probability).into(),
        ..Outcome::default()
    };
    project.templates[0].transitions[0].outcomes = outcomes.iter().map(outcome).collect();
    compile(&project, &Options::default())
}

/// The probabilities of the outcomes that can happen where `x` has the value.
fn chances_at(x: i64, outcomes: &[(&str, &str)]) -> String {
    let (model, update) = (robot(outcomes).unwrap(), UpdateId::new(1));
    let mut state: State = index_vec![0; model.variables.len()];
    state[model.variables.position(|variable| variable.name == "x").unwrap()] = x;
    let round = rounds(&model, &state).remove(0);
    if let Err(Refusal::Fault(fault)) = model.successor(&state, &round) {
        return model.faults[fault].message.clone();
    }
    let chances =
        model.ready_rules(update, &state, &round).into_iter().map(|rule| model.updates[update].rules[rule].chance);
    let shown = chances.map(|chance| {
        let value = |expr| model.value_in_round(expr, &state, &round);
        chance.map_or("open".to_owned(), |chance| {
            Ratio::new(value(chance.numerator), value(chance.denominator)).to_string()
        })
    });
    Vec::from_iter(shown).join(" ")
}

#[test]
fn probabilities_are_exact_fractions() {
    assert_eq!(chances_at(0, &[("", "0.1"), ("", "0.20"), ("", "1 - 0.3")]), "1/10 1/5 7/10");
    assert_eq!(chances_at(0, &[("", "1/3"), ("", "2/3")]), "1/3 2/3");
    assert_eq!(chances_at(3, &[("", "1/(x + 1)"), ("", "-x/(-1 - x)")]), "1/4 3/4");
    assert_eq!(chances_at(1, &[("", "if x = 1 then 0.1 else 1/3"), ("", "if x = 1 then 0.9 else 2/3")]), "1/10 9/10");
}

#[test]
fn an_outcome_of_probability_zero_cannot_happen() {
    assert_eq!(chances_at(0, &[("", "x/4"), ("", "1 - x/4")]), "1");
}

#[test]
fn only_the_outcomes_that_apply_are_summed() {
    let outcomes = [("x < 2", "0.4"), ("x < 2", "0.6"), ("x = 2", ""), ("x = 2", "")];
    assert_eq!([0, 2, 3].map(|x| chances_at(x, &outcomes)), ["2/5 3/5", "open open", ""]);
    assert!(robot(&outcomes).unwrap().faults.is_empty());
}

#[test]
fn a_breach_that_depends_on_the_state_is_a_fault_there() {
    let sum = "R: the probabilities of the outcomes that apply do not sum to 1";
    assert_eq!([2, 3].map(|x| chances_at(x, &[("", "x/4"), ("", "0.5")])), ["1/2 1/2", sum]);
    assert_eq!(chances_at(3, &[("", "x/2"), ("", "1 - x/2")]), "R: \"1 - x/2\" is a negative probability");
    assert_eq!(chances_at(0, &[("", "1/x"), ("", "1 - 1/x")]), "R: \"1/x\" divides by zero");
    assert_eq!(
        chances_at(4, &[("", "1"), ("x = 4", "")]),
        "R: only some of the outcomes that apply have a probability"
    );
}

#[test]
fn a_breach_in_every_state_is_an_error() {
    let mistake = |first, second| robot(&[("", first), ("", second)]).unwrap_err().remove(0).message;
    assert_eq!(mistake("0.5", "0.4"), "the probabilities of the outcomes that apply sum to 9/10, not to 1");
    assert_eq!(mistake("-0.5", "1.5"), "a probability cannot be negative");
    assert_eq!(mistake("1", ""), "only some of the outcomes that apply have a probability");
    assert_eq!(mistake("if x < 0.5 then 1 else 0", "0"), "only a whole number can stand here");
}
