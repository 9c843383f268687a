use crate::assist::{Highlight, highlight};
use crate::syntax::Dialect;

#[track_caller]
fn check(text: &str, dialect: Dialect, expected: &str) {
    let spans = highlight(text, dialect).into_iter();
    let spans = spans.filter(|(_, kind)| !matches!(kind, Highlight::Name | Highlight::Symbol));
    assert_eq!(Vec::from_iter(spans.map(|(span, kind)| format!("{kind:?}({})", &text[span]))).join(" "), expected);
}

#[test]
fn a_half_typed_formula_is_highlighted_to_its_end() {
    check(
        "forall i in R: AG(R[i].büsy $ -> AF<=3 not K(R[",
        Dialect::Project,
        "Keyword(forall) Keyword(in) Modal(AG) Member(büsy) Invalid($) Modal(AF) Literal(3) Keyword(not) Modal(K)",
    );
}

#[test]
fn words_that_are_not_reserved_are_names_unless_applied() {
    check("count + K == A.F", Dialect::Project, "Member(F)");
    check("count(i in R: does(go)) --1", Dialect::Project, "Keyword(count) Keyword(in) Keyword(does) Literal(1)");
}

#[test]
fn ispl_has_comments() {
    check(
        "\u{feff}-- one\r\n  -- two\nAgent Car --end\nx : boolean; -- last",
        Dialect::Ispl,
        "Comment(-- one) Comment(-- two) Keyword(Agent) Comment(--end) Keyword(boolean) Comment(-- last)",
    );
}
