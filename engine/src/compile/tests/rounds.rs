//! Expected values are worked out by hand from the rules of a round.

use super::*;
use crate::model::{Expr, Fairness};

/// The values that a variable can reach, and then the faults that can be met.
#[track_caller]
fn check(lines: &str, variable: &str, expected: &[&str]) {
    let model = model_of(lines);
    let variable = model.variables.indices().find(|id| model.variable_name(*id).ends_with(variable)).unwrap();
    let found = explore(&model);
    let values: BTreeSet<i64> = found.states.iter().map(|state| state[variable]).collect();
    let values = Vec::from_iter(values.into_iter().map(|value| model.value_name(variable, value))).join(" ");
    assert_eq!(Vec::from_iter([values].into_iter().chain(found.faults)), expected);
}

/// Two robots and the environment each act once on `x`, which starts at 4.
#[track_caller]
fn writes(environment: &str, robots: &str, reaction: &str, expected: &[&str]) {
    let lines = format!(
        "var x | 0..9 | 4\na > tick ||| b || {environment}\non {reaction}\ntemplate R 2\na > go ||| b || {robots}"
    );
    check(&lines, ".x", expected);
}

const NO_REACTION: &str = "R[i].go";
const DIFFER: &str = "Environment.x is given different values in one round";
const READS: &str = "Environment.x is written twice in one round, from its old value";

#[test]
fn additions_add_up_before_the_range_is_checked() {
    writes("", "x -= 1", NO_REACTION, &["2 4"]);
    writes("x += 9", "x -= self", "R[i].go || x -= 2", &["4 6"]);
    writes("", "", "any R.go || x += 1", &["4 5"]);
    writes("", "x -= 3", NO_REACTION, &["4", "Environment.x would fall below 0"]);
    writes("x += 6", "", NO_REACTION, &["4", "Environment.x would rise above 9"]);
}

#[test]
fn several_writes_conflict_if_they_differ_or_read_the_variable() {
    writes("x := 7", "x := 7", NO_REACTION, &["4 7"]);
    writes("", "x := self", NO_REACTION, &["4", DIFFER]);
    writes("x := 1", "x := 7", NO_REACTION, &["4", DIFFER]);
    writes("", "x := 7", "R[1].go || x := 1", &["4", DIFFER]);
    writes("", "x := x - 1", NO_REACTION, &["4", READS]);
    writes("", "if self == 1 then x := x - 1", NO_REACTION, &["3 4"]);
    writes("x := 1", "x += 1", NO_REACTION, &["4", "Environment.x is both set and added to in one round"]);
    writes("x := 1; x := 2", "", NO_REACTION, &["4", DIFFER]);
    writes("", "", "R[i].go || x := i", &["4", DIFFER]);
}

#[test]
fn reaction_yields_only_to_a_write_that_the_environment_makes() {
    writes("x := 1", "", "R[i].go || x := i + 50", &["1 4"]);
    writes("x := 1", "", "R[i].go || x += 1", &["1 4"]);
    writes("x += 1", "", "any R.go || x := 0", &["4 5"]);
    writes("if x == 0 then x := 1", "", "any R.go || x := 8", &["4 8"]);
}

#[test]
fn computed_index_reads_only_the_element_that_it_picks() {
    let copy = |from| {
        format!("var a | 0..3 | k | k in 1..2\nvar i | 1..2 | {from}\ntemplate R 2\ns > go ||| t || a[1] := a[i]")
    };
    check(&copy(2), "a[1]", &["1 2"]);
    check(&copy(1), "a[1]", &["1", "Environment.a[1] is written twice in one round, from its old value"]);
}

#[test]
fn interleaved_agents_conflict_only_with_their_own_reactions() {
    let robots = "template R 2\na > go ||| b || x := x - 1";
    check(&format!("interleaved\nvar x | 0..9 | 4\n{robots}"), ".x", &["2 3 4"]);
    check(&format!("interleaved\nvar x | 0..9 | 4\non R[2].go || x := 3\n{robots}"), ".x", &["3 4", READS]);
}

#[test]
fn effects_read_the_old_state() {
    check("template R\nvar x | 0..9 | 1\nvar y | 0..9 | 2\na > go ||| b || x := y; y := x * 5", ".y", &["2 5"]);
    check("template R\nvar x | 0..9\na > go ||| b || for each k in 1..3 where k != 2: x += k", ".x", &["0 4"]);
    check("template R\nvar x | 0..2\na > go ||| a || x := x + 1", ".x", &["0 1 2", "R.x would rise above 2"]);
    check(
        "template R 3\nvar x | 0..9\na > go ||| b || x := count(j in R: does(R[j].go) and j != self)",
        ".x",
        &["0 2"],
    );
}

#[test]
fn faults_respect_short_circuits_and_the_source_state() {
    let guarded =
        |guard| format!("var x | bool | true | R | all\ntemplate R 2\nvar i | R\nvar n | 0..1\na > go || {guard} | b");
    for guard in ["i != none and x[i]", "not (i == none or x[i])", "if n > 0 then 1 / n > 0 else false"] {
        check(&guarded(guard), "state", &["a"]);
    }
    check(&guarded("x[i]"), "state", &["a", "R[1]: \"x[i]\" needs an index that is an agent from 1 to 2"]);
    check(&guarded("3 % n == 0"), "state", &["a", "R[1]: \"3 % n\" divides by zero"]);
    check(&guarded("self < 2 -> x[self + 1]"), "state", &["a b"]);
    check(&(guarded("false") + "\nb > back || x[i] | a"), "state", &["a"]);
    let follows_none = "var o | R\na > look || o.a | b\ntemplate R 2\na > go ||| b";
    check(follows_none, "state", &["a", "Environment: \"o\" is none, where an agent is needed"]);
}

#[test]
fn only_overlapping_outcomes_are_told_apart_by_the_rule_fired() {
    let fired = |lines: &str| {
        let model = model_of(lines);
        (0..model.exprs.count()).any(|id| matches!(model.exprs[crate::model::ExprId::new(id)], Expr::Fired(..)))
    };
    let split = |first, second| {
        format!("var x | 0..9 | 4\ntemplate R\na > go ||| b | {first} | x := 1 | c | {second} | x := 2")
    };
    check(&split("x < 5", "x > 3"), ".x", &["1 2 4"]);
    check(&split("x < 4", "x > 4"), "state", &["a"]);
    assert!(fired(&split("x < 5", "x > 3")) && fired(&split("", "")) && fired(&split("x <= 4", "x >= 4")));
    assert!(
        !fired(&split("x < 5", "x > 4")) && !fired(&split("x == 4", "x != 4")) && !fired(&split("x == 0", "x > 0"))
    );
    assert_eq!(explore(&model_of(&split("", ""))).states.len(), 3);
}

#[test]
fn parameters_reach_reactions_and_enumerations_convert_by_name() {
    let painter = "template R 2\na > paint | c in {green, red} | self == 2 | b";
    check(&format!("var x | {{blue, red, green}}\non R[i].paint(c) || x := c\n{painter}"), ".x", &["blue red green"]);
    check(&format!("var x | R\non R[i].paint(red) || x := i\n{painter}"), ".x", &["none R[2]"]);
    let fault = "Environment.x is given a value that it cannot take";
    check(&format!("var x | {{blue, red}}\non any R.paint(c) || x := c\n{painter}"), ".x", &["blue red", fault]);
}

#[test]
fn wait_is_legal_when_nothing_else_is_or_when_it_is_allowed() {
    let legal = |header: &str, at: i64| {
        let model = model_of(&format!("template R\na > go ||| b\nb > back ||| a\nfinal b\n{header}"));
        let agent = model.agents.last_idx();
        let moves = model.legal_moves(agent, &index_vec![at]);
        Vec::from_iter(moves.into_iter().map(|picked| model.agents[agent].action_of(picked).label())).join(" ")
    };
    for (header, expected) in [
        ("", ["go", "wait"]),
        ("may_wait", ["go wait", "wait"]),
        ("interleaved", ["go", ""]),
        ("interleaved\nmay_wait", ["go wait", ""]),
    ] {
        assert_eq!([legal(header, 0), legal(header, 1)], expected, "{header}");
    }
}

#[test]
fn fairness_is_per_agent_and_per_value() {
    let mut project = sketch("interleaved\ntemplate R 2\nmay_wait\na > pass | k in 1..2 || b\nb > back ||| a");
    project.templates[0].strongly_fair = vec!["pass".into()];
    project.fairness = vec!["for each i in R: i.a".into(), "forall i in R: i.b".into()];
    let kinds = |project: &Project| {
        let describe = |fairness: &Fairness| match fairness {
            Fairness::Recurring(_) => "r".to_owned(),
            Fairness::Weak(_, moves) => format!("w{}", moves.len()),
            Fairness::Strong(_, moves) => format!("s{}", moves.len()),
        };
        Vec::from_iter(compile(project, &Options::default()).unwrap().fairness.iter().map(describe)).join(" ")
    };
    assert_eq!(kinds(&project), "r r r w3 w3 s1 s1 s1 s1");
    project.unfair_scheduler = true;
    assert_eq!(kinds(&project), "r r r s1 s1 s1 s1");
}

/// One write to `x`: its text, whether it adds, its value or amount, and whether it reads `x`.
type Spec = (&'static str, bool, i64, bool);

/// The rules of a round, pair by pair, for `x` in 0..9 at 4. `None` is a fault.
fn by_the_rules(environment: &[Spec], agents: &[Spec], reactions: &[Spec]) -> Option<i64> {
    let survives = |reaction: &&Spec| environment.iter().all(|own| own.1 && reaction.1);
    let writes = Vec::from_iter(environment.iter().chain(agents).chain(reactions.iter().filter(survives)));
    let agree = |a: &Spec, b: &Spec| a.1 == b.1 && (a.1 || a.2 == b.2 && !a.3 && !b.3);
    let is_clean = (0..writes.len()).all(|a| (0..a).all(|b| agree(writes[a], writes[b])));
    let value =
        writes.iter().find(|write| !write.1).map_or(4 + writes.iter().map(|write| write.2).sum::<i64>(), |set| set.2);
    (is_clean && (0..=9).contains(&value)).then_some(value)
}

#[test]
fn random_writes_follow_the_rules() {
    use rand::seq::IndexedRandom;
    use rand::{Rng, SeedableRng};
    const SPECS: [Spec; 6] = [
        ("x := 3", false, 3, false),
        ("x := x - 1", false, 3, true),
        ("x := 5", false, 5, false),
        ("x += 2", true, 2, false),
        ("x -= 3", true, -3, false),
        ("x += x", true, 4, true),
    ];
    for seed in 0..150 {
        let random = &mut rand_chacha::ChaCha8Rng::seed_from_u64(seed);
        let timing = ["", "interleaved"].choose(random).unwrap();
        // Two actions each for the environment and the robots, and two kinds of reaction.
        let lists: [Vec<Spec>; 6] = std::array::from_fn(|_| {
            (0..random.random_range(0..5) / 2).map(|_| *SPECS.choose(random).unwrap()).collect()
        });
        let [e0, e1, r0, r1, each, any] =
            lists.each_ref().map(|list| Vec::from_iter(list.iter().map(|spec| spec.0)).join(";"));
        let model = model_of(&format!(
            "{timing}\nvar x | 0..9 | 4\na > p ||| a || {e0}\na > q ||| a || {e1}\non R[i].p || {each}\non any R.q || {any}
            template R 3\nmay_wait\na > p ||| a || {r0}\na > q ||| a || {r1}"
        ));
        let state: State = index_vec![0, 4, 0, 0, 0];
        for round in rounds(&model, &state) {
            let picked = Vec::from_iter(round.picks.iter().map(|pick| pick.map_or(2, |pick| pick.index())));
            let (mut agents, mut reactions) = (Vec::new(), Vec::new());
            for pick in picked[1..].iter().filter(|pick| **pick < 2) {
                agents.extend(&lists[2 + pick]);
                reactions.extend(lists[4].iter().filter(|_| *pick == 0));
            }
            reactions.extend(lists[5].iter().filter(|_| picked[1..].contains(&1)));
            let expected = by_the_rules(if picked[0] < 2 { &lists[picked[0]] } else { &[] }, &agents, &reactions);
            let next = model.successor(&state, &round);
            assert!(!matches!(next, Err(Refusal::OutOfRange(_) | Refusal::Illegal)), "seed {seed}");
            assert_eq!(next.ok().map(|next| next[1]), expected, "seed {seed}, picks {picked:?}");
        }
    }
}

#[test]
fn each_blank_in_a_trigger_matches_anything() {
    let lines = "var x | 0..9\non R[_].pass(_, _) || x += 1\ntemplate R\na > pass | j in {2}, k in {3} || b";
    check(lines, ".x", &["0 1"]);
}
