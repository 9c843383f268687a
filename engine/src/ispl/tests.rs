use std::collections::BTreeSet;

use index_vec::IndexVec;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::diagnostic::line_and_column;
use crate::model::{AgentId, Formula, Knowledge, PropertyId, Quantifier, State, Temporal};
use crate::step::Round;

const CELL: &str = "Agent Environment
  Obsvars: lamp : {red, green}; end Obsvars
  Vars: near : boolean; far : boolean; end Vars
  Actions = {hold, flip};
  Protocol: end Protocol
  Evolution: lamp = green if Action = flip; end Evolution
end Agent
Agent Bot
  Lobsvars = {near};
  Vars: x : -2..2; y : -2..2; mode : {idle, busy, done}; seen : {green, red}; end Vars
  RedStates: x = 2; end RedStates
  Actions = {rest, work, quit};
  Protocol:
    mode = idle or x = 0 : {rest, work}; -- the usual
    mode = busy and y > 0 : {quit};
    Other : {rest};
  end Protocol
  Evolution:
    mode = busy and x = x + 1 if Action = work;
    mode = done if Action = quit and Environment.Action = hold;
  end Evolution
end Agent
Evaluation p if Bot.x = 0; q if Bot.y = 0; end Evaluation
InitStates Bot.mode = idle; end InitStates
Groups all = {Bot, Environment}; end Groups
Formulae AG p; end Formulae";

const BOT: AgentId = AgentId::from_raw_unchecked(1);
const FIRST_RULE: &str = "mode = busy and x = x + 1 if Action = work;";

fn model(text: &str) -> Model {
    compile(text, &Options::default()).unwrap()
}

fn product<T: Clone>(choices: impl IntoIterator<Item = Vec<T>>) -> Vec<Vec<T>> {
    choices.into_iter().fold(vec![Vec::new()], |rows, options| {
        rows.iter().flat_map(|row| options.iter().map(|last| [&row[..], std::slice::from_ref(last)].concat())).collect()
    })
}

fn all_states(model: &Model) -> Vec<State> {
    let ranges = model.variables.iter().map(|variable| variable.domain.bounds());
    product(ranges.map(|range| (range.low..=range.high).collect())).into_iter().map(State::from_vec).collect()
}

fn steps(model: &Model, state: &State) -> Vec<(Round, State)> {
    let moves = model.agents.indices().map(|agent| model.legal_moves(agent, state).into_iter().map(Some).collect());
    let mut steps = Vec::new();
    for picks in product(moves) {
        let picked = Round { picks: IndexVec::from_vec(picks), ..Round::default() };
        let firings = model.updates.indices().map(|update| match model.ready_rules(update, state, &picked) {
            none if none.is_empty() => vec![None],
            ready => ready.into_iter().map(Some).collect(),
        });
        for fired in product(firings) {
            let round = Round { fired: IndexVec::from_vec(fired), ..picked.clone() };
            steps.extend(model.successor(state, &round).map(|next| (round, next)));
        }
    }
    steps
}

/// The values of `x` and `y` after one round, with these lines as the evolution.
fn next_values(semantics: &str, lines: &str, x: i64, y: i64) -> Vec<(i64, i64)> {
    let model = model(&format!("Semantics = {semantics};\n{}", CELL.replace(FIRST_RULE, lines)));
    let steps = steps(&model, &State::from_vec(vec![0, 0, 0, x, y, 0, 0]));
    steps.iter().map(|(_, next)| (next[3], next[4])).collect::<BTreeSet<_>>().into_iter().collect()
}

#[test]
fn evolution_fires_one_line_per_agent_or_per_variable() {
    let lines = "x = 1 if y = 0; x = 2 if y = 0; y = 1 if y = 0;";
    assert_eq!(next_values("MA", lines, 0, 0), [(0, 1), (1, 0), (2, 0)]);
    assert_eq!(next_values("SA", lines, 0, 0), [(1, 1), (2, 1)]);
    assert_eq!(next_values("SA", lines, 0, 2), [(0, 2)]);
    assert_eq!(next_values("MA", "(x = y and (y = x)) if x < y;", 1, 2), [(2, 1)]);
}

#[test]
fn a_result_out_of_range_or_not_whole_gives_no_successor() {
    assert_eq!(next_values("MA", "x = x + 1 if y = 0;", 2, 0), []);
    assert_eq!(next_values("MA", "x = x + 1 if y = 0; y = 1 if y = 0;", 2, 0), [(2, 1)]);
    let divided = |x, y| next_values("MA", "x = x / y if x = x;", x, y);
    assert_eq!(
        [divided(2, -2), divided(1, 2), divided(1, 0), divided(0, 0)],
        [vec![(-1, -2)], vec![], vec![], vec![(0, 0)]]
    );
}

/// A random calculation, with its value in floating point, which is exact for such small numbers
/// up to rounding. ISPL has no negative zero, and what has no value is 0.
fn calculation(chance: &mut ChaCha8Rng, depth: u32, x: f64, y: f64) -> (String, f64) {
    if depth == 0 {
        let (text, value) = [("Bot.x", x), ("Bot.y", y), ("2", 2.0), ("-1", -1.0)][chance.random_range(0..4)];
        return (text.to_owned(), value);
    }
    let (mut text, mut value) = calculation(chance, depth - 1, x, y);
    let additive = chance.random_bool(0.5);
    for _ in 0..chance.random_range(1..if depth == 1 { 4 } else { 2 }) {
        let (right_text, right) = calculation(chance, depth - 1, x, y);
        let results = [("*", value * right), ("/", value / right), ("+", value + right), ("-", value - right)];
        let (sign, result) = results[2 * usize::from(additive) + chance.random_range(0..2)];
        (text, value) = (format!("{text} {sign} {right_text}"), if result.is_nan() { 0.0 } else { result + 0.0 });
    }
    (format!("({text})"), value)
}

#[test]
fn arithmetic_agrees_with_floating_point() {
    for seed in 0..150 {
        let sides = |x, y| {
            let mut chance = ChaCha8Rng::seed_from_u64(seed);
            (calculation(&mut chance, 2, x, y), calculation(&mut chance, 1, x, y))
        };
        let ((left, _), (right, _)) = sides(0.0, 0.0);
        let formulas = vec![format!("{left} = {right}"), format!("{left} < {right}")];
        let model = compile(CELL, &Options { formulas, ..Options::default() }).unwrap();
        for pair in product([(-2..=2).collect(), (-2..=2).collect()]) {
            let ((_, first), (_, second)) = sides(pair[0] as f64, pair[1] as f64);
            let state = State::from_vec(vec![0, 0, 0, pair[0], pair[1], 0, 0]);
            let is_equal = first == second || (first - second).abs() < 1e-9;
            let found = [1, 2].map(|property| holds(&model, property, &state));
            assert_eq!(found, [is_equal, !is_equal && first < second], "{left} and {right} at {pair:?}");
        }
    }
}

fn holds(model: &Model, property: usize, state: &State) -> bool {
    match &model.properties[PropertyId::new(property)].formula {
        Ok(Formula::Atom(condition, _)) => model.holds(*condition, state),
        other => panic!("not a condition: {other:?}"),
    }
}

#[test]
fn enumerations_match_by_name_and_booleans_have_operators() {
    let formulas = ["Bot.seen = Environment.lamp", "(~Environment.near & Environment.far | false ^ true) = true"];
    let model = compile(CELL, &Options { formulas: formulas.map(str::to_owned).into(), ..Options::default() }).unwrap();
    for state in all_states(&model) {
        assert_eq!(holds(&model, 1, &state), state[6] != state[0]);
        assert_eq!(holds(&model, 2, &state), !(state[1] == 0 && state[2] == 1));
    }
}

#[test]
fn a_view_lists_own_variables_and_then_observed_ones() {
    let model = model(CELL);
    let view: Vec<&str> = model.agents[BOT].view.iter().map(|seen| seen.spelling.as_str()).collect();
    assert_eq!(view, ["x", "y", "mode", "seen", "Environment.lamp", "Environment.near"]);
}

#[test]
fn mistakes_have_their_place_and_cause() {
    for (old, new, expected) in [
        ("x = 0 :", "x != 0 :", "14:22 expected \":\", found \"!=\"; ISPL writes"),
        ("x = 0 :", "z = 0 :", "14:20 unknown variable \"z\""),
        ("x = 0 :", "x < 9 :", "14:24 9 is outside the range -2..2 of \"x\""),
        ("x = 0 :", "1 = 1 :", "14:20 this compares two literals"),
        ("x = 0 :", "x = true :", "14:24 expected a number, found a boolean"),
        ("x = 0 :", "mode < done :", "14:20 booleans and enumerations are compared with"),
        ("x = 0 :", "mode = bsy :", "14:27 \"bsy\" is not a value of \"mode\"; try \"busy\""),
        ("x = 0 :", "mode = seen :", "14:20 neither of these variables"),
        ("x = 0 :", "Environment.near :", "14:20 expected a comparison"),
        ("x = 0 :", "Environment.far = true :", "14:20 Bot cannot see Environment.far"),
        ("x = 0 :", "Action = rest :", "14:20 an action can be read only"),
        ("x = 0 :", "x * 2000000000 * 2000000000 = y :", "14:20 this calculation can pass 2^60"),
        ("x = x + 1", "mode = done", "19:21 this variable is assigned twice"),
        ("x = x + 1", "x = Environment.near & true", "19:25 expected a number, found a boolean"),
        ("x = x + 1", "Environment.near = true", "19:21 an agent assigns only its own"),
        ("Action = work", "Action <> work", "19:34 an action is tested only"),
        ("y : -2..2", "y : 2..-2", "10:20 the range 2..-2 has its low end above"),
        ("seen :", "red :", "10:58 \"red\" is both a variable and a value"),
        ("Bot.mode = idle", "Bot.x > 0", "24:12 under InitStates"),
        ("AG p", "K(all, p)", "26:12 \"all\" is a group"),
        ("AG p", "<Bot> X p", "26:11 \"Bot\" is an agent"),
        ("AG p", "AF<=2 p", "26:10 a formula in an ISPL file cannot use deadlines"),
        ("AG p", "CTL* A K(Bot, F p)", "26:24 this temporal operator needs"),
        ("AG p", "CTL* AG p", "26:15 expected a formula, found \"AG\""),
    ] {
        let text = CELL.replace(old, new);
        let first = compile(&text, &Options::default()).unwrap_err().remove(0);
        let Place::File(span) = &first.place else { panic!("{first:?}") };
        let (line, column) = line_and_column(&text, span.start);
        let found = format!("{line}:{column} {first}");
        assert!(found.starts_with(expected), "{new}: {found}");
    }
}

#[test]
fn doubtful_text_gets_a_warning() {
    for (old, new, count) in [
        ("x : -2..2;", "x : -2..2; x : boolean;", 1),
        ("q if", "p if", 1),
        ("AG p", "LTL !p U q", 1),
        ("AG p", "LTL !(p U q) and (!p) U q", 0),
        ("AG p", "CTL* E(F p and G q)", 1),
        ("AG p", "CTL* E((F p) and G q)", 0),
    ] {
        assert_eq!(model(&CELL.replace(old, new)).warnings.len(), count, "{new}");
    }
}

#[test]
fn ltl_quantifies_over_all_paths_inside_knowledge_too() {
    let formula = |text| model(&CELL.replace("AG p", text)).properties.raw.remove(0).formula.unwrap();
    let finally = Formula::Linear(Box::new(Temporal::Eventually(formula("p"), None)));
    let always_finally = Box::new(Formula::Paths(Quantifier::All, Box::new(finally)));
    assert_eq!(formula("LTL K(Bot, F p)"), Formula::Knows(Knowledge::Everybody, vec![BOT], always_finally));
    assert_eq!(formula("CTL* E(p and K(Bot, q))"), formula("p and K(Bot, q)"));
    assert_eq!(formula("CTL* E A p"), Formula::Paths(Quantifier::Exists, Box::new(formula("p"))));
}

#[test]
fn long_and_deep_conditions_fit_a_small_stack() {
    let sum = format!("0{} = y", " + x - x".repeat(10_000));
    let nested = format!("{}x = 0{}", "!(y = 0 or ".repeat(60), ")".repeat(60));
    for condition in [sum, vec!["x = 0"; 20_000].join(" or "), nested] {
        let text = CELL.replace("mode = idle or x = 0", &condition);
        let model = model(&text);
        assert!(!model.legal_moves(BOT, &State::from_vec(vec![0; 7])).is_empty());
        assert_eq!(draw(&text).unwrap().templates.len(), 1);
    }
    let divisions = CELL.replace("x = 0 :", &format!("x{} = 0 :", " / y".repeat(40)));
    assert!(compile(&divisions, &Options::default()).unwrap_err()[0].message.contains("too many operations"));
}

#[test]
fn no_prefix_of_a_file_panics_and_windows_text_reads_the_same() {
    assert!((0..CELL.len()).all(|end| compile(&CELL[..end], &Options::default()).is_err()));
    assert_eq!(draw(&format!("\u{feff}{}", CELL.replace('\n', "\r\n"))), draw(CELL));
}

#[test]
fn a_diagram_shows_what_is_left_of_each_line() {
    let machine = draw(CELL).unwrap().templates.remove(0);
    let states: Vec<_> = machine.states.iter().map(|state| (state.name.as_str(), state.initial)).collect();
    assert_eq!(states, [("idle", true), ("busy", false), ("done", false)]);
    let arrows = machine.transitions.iter().filter(|arrow| arrow.from != "done").flat_map(|arrow| {
        let start = format!("{} {} [{}]", arrow.from, arrow.action, arrow.guard);
        arrow.outcomes.iter().map(move |end| format!("{start} {} [{}] {}", end.to, end.condition, end.effects))
    });
    let expected = [
        "idle rest [] idle [] ",
        "idle work [] busy [] x = x + 1",
        "busy rest [x = 0 or Other] busy [] ",
        "busy work [x = 0] busy [] x = x + 1",
        "busy quit [y > 0] busy [otherwise] ",
        "busy quit [y > 0] done [Environment.Action = hold] ",
    ];
    assert_eq!(arrows.collect::<Vec<_>>(), expected);
}

#[test]
fn every_step_has_an_arrow() {
    let single = CELL.replace(FIRST_RULE, "x = x + y if Action = work; x = 0 - x if x < y; x = 1 if x = 2;");
    let crowded = CELL.replace("rest, work", "rest, work, go_1, go_2, go_3");
    for text in [CELL.to_owned(), format!("Semantics = SA; {single}"), single, crowded] {
        let (model, drawing) = (model(&text), draw(&text).unwrap());
        for state in all_states(&model) {
            for ((round, next), (id, agent)) in steps(&model, &state)
                .iter()
                .flat_map(|step| model.agents.iter_enumerated().map(move |agent| (step, agent)))
            {
                let machine = drawing.machine(agent.machine).unwrap();
                let [from, to] = [&state, next].map(|state| &machine.states[model.drawn_state(id, state)].name);
                let mut arrows =
                    agent.moves[round.picks[id].unwrap()].transitions.iter().map(|n| &machine.transitions[*n]);
                assert!(arrows.any(|arrow| arrow.from == *from && arrow.outcomes.iter().any(|end| end.to == *to)));
            }
        }
    }
}

#[test]
fn rewritten_protocols_allow_what_the_settings_do() {
    let bot = ["true", "false", "x < y or Environment.near = true -- why"];
    let guards = [&bot, &bot, &bot, &["true", "false", "far = true"], &["true", "false", "lamp = red"]];
    let actions = [("Bot", "rest"), ("Bot", "work"), ("Bot", "quit"), ("Environment", "hold"), ("Environment", "flip")];
    let states = all_states(&model(CELL));
    for choice in product(guards.map(|guards| guards.to_vec())) {
        let setting = |((agent, action), guard): (&(&str, &str), &&str)| Setting {
            agent: agent.to_string(),
            action: action.to_string(),
            guard: guard.to_string(),
        };
        let settings: Vec<Setting> = actions.iter().zip(&choice).map(setting).collect();
        let text = crate::project::rewrite(CELL, &(0..CELL.len()), configuring_edits(CELL, &settings).unwrap());
        assert!(text.contains("-- the usual"));
        let (rewritten, restricted) =
            (model(&text), compile(CELL, &Options { settings, ..Options::default() }).unwrap());
        for (state, agent) in
            states.iter().step_by(7).flat_map(|state| rewritten.agents.indices().map(move |id| (state, id)))
        {
            assert_eq!(rewritten.legal_moves(agent, state), restricted.legal_moves(agent, state), "{text}");
        }
    }
}
