use super::*;

/// The tree's grouping: the text with every operator's extent in square brackets.
fn grouped(text: &str, node: &Node) -> String {
    let (mut result, mut done) = (String::new(), node.span.start);
    for operand in node.operands() {
        result += &text[done..operand.span.start];
        result += &grouped(text, operand);
        done = operand.span.end;
    }
    result += &text[done..node.span.end];
    let is_plain = node.operands().is_empty() || matches!(node.kind, Kind::Member(..) | Kind::Index(..));
    if is_plain || node.parenthesized { result } else { format!("[{result}]") }
}

fn grouping(text: &str, dialect: Dialect) -> String {
    grouped(text, &Parser::whole(text, dialect, Parser::sentence).unwrap().body)
}

#[test]
fn project_operators_bind_as_documented() {
    for (text, expected) in [
        ("a or b && not c = 1 + 2 * -d", "[a or [b && [not [c = [1 + [2 * [-d]]]]]]]"),
        ("a -> b -> c <-> d", "[[a -> [b -> c]] <-> d]"),
        ("AG x > 0 and p", "[[AG [x > 0]] and p]"),
        ("AF<=12 (p) or A(p and q U<=3 r)", "[[AF<=12 (p)] or [A([p and q] U<=3 r)]]"),
        ("forall i, j in R where i != j: p -> q", "[forall i, j in R where [i != j]: [p -> q]]"),
        ("count(i in 0..N-1: p) <= count", "[[count(i in 0..N-1: p)] <= count]"),
        ("K(A, A.x > K) and GCK({A, R[2]}, E)", "[[K(A, [A.x > K])] and [GCK({A, R[2]}, E)]]"),
        ("AG <<A, B[1]>> G !hit or größe", "[[AG [<<A, B[1]>> G [!hit]]] or größe]"),
        ("<A : energy=6, money=?> F p", "[<A : energy=6, money=?> F p]"),
        ("<A> P>=0.5 [F<=15 p] or Pmax=? [p U q]", "[[<A> P>=0.5 [[F<=15 p]]] or [Pmax=? [[p U q]]]]"),
        ("P>1/3 [(X F p) and G A(p U q)]", "[P>1/3 [[(X [F p]) and [G [A(p U q)]]]]]"),
        ("LTL !p U q and G !q U r", "[[[!p] U q] and [[G [!q]] U r]]"),
        ("LTL G X - 1 < F-1 or X -n < 0", "[[G [[X - 1] < [F-1]]] or [X [[-n] < 0]]]"),
        ("if a then 1 else min(b, 2) + 1", "[if a then 1 else [[min(b, 2)] + 1]]"),
    ] {
        assert_eq!(grouping(text, Dialect::Project), expected);
    }
}

#[test]
fn ispl_operators_bind_as_documented() {
    for (text, expected) in [
        ("!a = ~b & c | d ^ e", "[![a = [[[~b] & c] | d ^ e]]]"),
        ("x--1\n+2", "[x--1\n+2]"),
        ("LTL G !p U q and F p U q U r", "[[G [![p U q]]] and [[[F p] U q] U r]]"),
        ("CTL* E(F p and G q)", "[E([F p] and [G q])]"),
        ("<g>(p or q U AGp) -> O(a, p)", "[[<g>([p or q] U AGp)] -> [O(a, p)]]"),
    ] {
        assert_eq!(grouping(text, Dialect::Ispl), expected);
    }
}

#[test]
fn fields_have_their_own_grammars() {
    let parsed =
        effects("x += 1\nfor each i in R where i != self { a[i] := 0; if p then b := 1 else b -= 1 };").unwrap();
    assert!(matches!(&parsed[..], [_, Effect { kind: EffectKind::ForEach { body, .. }, .. }] if body.len() == 2));
    assert_eq!(effects("x := 1 y := 2").unwrap_err().span, 7..8);
    assert_eq!(parameters("i, j in R, k in 0..2").unwrap().len(), 3);
    assert_eq!(domain("bool").unwrap().kind, DomainKind::Boolean);
    assert!(matches!(domain("N..2*N").unwrap().kind, DomainKind::Range(..)));
    let any = trigger("any Node.deliver(k)").unwrap();
    assert_eq!((any.any, any.agent.text, any.action.text, any.arguments.len()), (true, "Node", "deliver", 1));
    assert!(is_name("größe") && is_name("A") && !is_name("if") && !is_name("a b"));
}

#[test]
fn long_chains_are_flat_and_deep_nesting_is_refused() {
    for joiner in [" and ", " or ", " + "] {
        assert_eq!(expression(&vec!["x"; 50_000].join(joiner)).unwrap().operands().len(), 50_000);
    }
    let openers = ["(", "!", "- ", "AG ", "A(p U ", "K(a, ", "<a> F ", "f(", "a[", "a.", "p -> ", "p <-> ", "p and ("];
    for opener in openers.into_iter().chain(["if ", "forall i in ", "forall i in R: ", "K(a[", "AF<=("]) {
        assert!(formula(&opener.repeat(10_000)).unwrap_err().message.contains("nested"), "{opener}");
    }
    assert!(effects(&"if p then {".repeat(10_000)).unwrap_err().message.contains("nested"));
}

#[test]
fn names_that_share_a_domain_do_not_multiply_it() {
    let nested = (0..20).fold("1".to_owned(), |inner, _| format!("count(a, b, c, d, e, f in {{{inner}}}: true)"));
    assert!(expression(&nested).is_ok());
}
