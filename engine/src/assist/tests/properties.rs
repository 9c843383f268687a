//! Patterns and plain words.

use super::rename::WORKS;
use super::{DISTRIBUTOR, read};
use crate::assist::{Draft, Pattern, agents, conditions, in_words};
use crate::compile::compile;
use crate::source::Options;

#[test]
fn each_pattern_gives_its_formula_and_is_recognised_again() {
    for (pattern, each, first, second, agent, formula) in [
        (Pattern::Never, false, "a or b", "", "", "AG !(a or b)"),
        (Pattern::Always, true, "R[i].load < 2", "", "", "forall i in R: AG (R[i].load < 2)"),
        (Pattern::Eventually, false, "", "", "", "AF _"),
        (Pattern::Possibly, false, "a", "", "", "EF a"),
        (
            Pattern::LeadsTo,
            false,
            "exists j in R: j.busy",
            "a and b",
            "",
            "AG((exists j in R: j.busy) -> AF (a and b))",
        ),
        (Pattern::AgainAndAgain, false, "S.idle", "", "", "AG AF S.idle"),
        (Pattern::Recover, false, "S.idle", "", "", "AG EF S.idle"),
        (Pattern::Exclusion, true, "R[i].busy", "", "", "AG count(i in R: R[i].busy) <= 1"),
        (Pattern::Exclusion, false, "a or b", "c", "", "AG !((a or b) and c)"),
        (Pattern::Knows, true, "a -> b", "c", "R[i]", "forall i in R: AG((a -> b) -> K(R[i], c))"),
    ] {
        let each = each.then(|| ("i".into(), "R".into()));
        let draft = Draft {
            pattern,
            each,
            first: first.into(),
            second: second.into(),
            agent: agent.into(),
            ..Draft::default()
        };
        assert_eq!(draft.formula(), formula);
        assert_eq!(Draft::of(formula), Some(draft));
    }
}

#[test]
fn patterns_with_a_measure_are_recognised_again() {
    for (pattern, agent, measure, formula) in [
        (Pattern::CanEnsure, "R[1], S", "", "<R[1], S> F (a or b)"),
        (Pattern::CanAfford, "R", "fuel=3, cash=?", "<R : fuel=3, cash=?> F (a or b)"),
        (Pattern::CanAfford, "", "", "<_ : _=?> F (a or b)"),
        (Pattern::Chance, "", "P>=0.9", "P>=0.9 [F (a or b)]"),
    ] {
        let (agent, measure) = (agent.into(), measure.into());
        let draft = Draft { pattern, first: "a or b".into(), agent, measure, ..Draft::default() };
        assert_eq!(draft.formula(), formula);
        assert_eq!(Draft::of(formula), Some(draft));
    }
}

#[test]
fn written_formulas_are_recognised_only_where_they_fit() {
    let patterns = read(DISTRIBUTOR).properties.into_iter().map(|property| Some(Draft::of(&property.formula)?.pattern));
    let expected = [
        Some(Pattern::LeadsTo),
        Some(Pattern::AgainAndAgain),
        Some(Pattern::Exclusion),
        Some(Pattern::Knows),
        None,
        None,
        None,
        None,
    ];
    assert_eq!(Vec::from_iter(patterns), expected);
    let lopsided = Draft::of("AG(forall i, j in R: i != j -> !(R[i].busy and R[j].idle))");
    assert_eq!(lopsided.unwrap().pattern, Pattern::Always);
    assert_eq!(Draft::of("AF<=3 a"), None);
}

#[test]
fn formulas_are_read_in_plain_words() {
    for (formula, words) in [
        (
            "forall i in R: AG(R[i].idle -> AF R[i].busy)",
            "for every R i, whenever R i is in the state idle, sooner or later R i is in the state busy",
        ),
        ("AG !(R[1].busy and S.load)", "it never happens that both R 1 is in the state busy and S's load is true"),
        ("AG count(i in R: i.busy) <= 1", "at all times, for at most 1 R i, i is in the state busy"),
        (
            "(EF full) and not R[2].load < 1",
            "(it is possible that sooner or later full is true) and R 2's load is at least 1",
        ),
        ("K(S, AF<=3 !S.idle)", "S knows that within 3 rounds S is not in the state idle"),
        ("<R[1], S> G full", "R 1 and S can make sure that at all times, full is true"),
        (
            "<S : fuel=?, S.cash=2> F full",
            "with how little fuel and 2 cash for S, S can make sure that sooner or later full is true",
        ),
        ("P>=1/4 [F<=3 full]", "there is a chance of at least 0.25 that within 3 rounds full is true"),
        ("AG not S has bid(2) from R[1]", "it never happens that S has a message bid(2) from R 1 to read next"),
        ("size(S.inbox(R[1])) < 2", "the amount of S's mail from R 1 is less than 2"),
        ("LTL full U S.away", "on every run, sooner or later S is in the state away, and until then full is true"),
    ] {
        assert_eq!(in_words(&read(WORKS), formula).as_deref(), Some(words));
    }
    assert_eq!(in_words(&read(WORKS), "AG("), None);
}

#[test]
fn the_menus_list_vehicles_with_conditions_that_compile() {
    let project = read(include_str!("../../../../sample-projects/corridor.ron"));
    let each = Some(("i", "Vehicle"));
    assert_eq!(agents(&project, each), ["Vehicle[i]", "Vehicle[1]", "Vehicle[2]"]);
    let texts = Vec::from_iter(conditions(&project, each).into_iter().map(|choice| choice.text));
    for wanted in ["at(Vehicle[2], bay)", "(exists j in Vehicle: arrived(Vehicle[j]))", "free(west_aisle)"] {
        assert!(texts.iter().any(|text| text == wanted), "{wanted}");
    }
    let formulas = texts.iter().map(|text| format!("forall i in Vehicle: K(Vehicle[i], {text})")).collect();
    let model = compile(&project, &Options { formulas, ..Options::default() }).unwrap();
    model.properties.iter().for_each(|property| assert_eq!(property.formula.as_ref().err(), None));
}
