//! The Structured Text is read by an independent parser, and its tree is run on every view.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use expect_test::expect;
use iecst::{BinaryOp, Expr, ExprKind, Pou, Stmt, StmtKind, TypeKind, UnaryOp};

use super::*;
use crate::export::{controller_tables, csv, is_table_of, structured_text, tabulate};
use crate::model::Model;
use crate::synthesis::FoundSetting;

/// Structured Text does not tell upper case from lower.
type Memory = BTreeMap<String, i64>;

fn evaluate(expr: &Expr, memory: &Memory) -> i64 {
    match &expr.kind {
        ExprKind::IntLiteral(value) => *value,
        ExprKind::BoolLiteral(value) => (*value).into(),
        ExprKind::Ident(name) => memory[&name.to_lowercase()],
        ExprKind::Paren(inner) => evaluate(inner, memory),
        ExprKind::UnaryOp { op: UnaryOp::Neg, expr } => -evaluate(expr, memory),
        ExprKind::UnaryOp { op: UnaryOp::Not, expr } => 1 - evaluate(expr, memory),
        ExprKind::BinaryOp { left, op: BinaryOp::And, right } => evaluate(left, memory) & evaluate(right, memory),
        ExprKind::BinaryOp { left, op: BinaryOp::Eq, right } => {
            (evaluate(left, memory) == evaluate(right, memory)).into()
        }
        other => panic!("{other:?}"),
    }
}

fn execute(statements: &[Stmt], memory: &mut Memory) {
    for statement in statements {
        match &statement.kind {
            StmtKind::Assignment { target: Expr { kind: ExprKind::Ident(name), .. }, value } => {
                memory.insert(name.to_lowercase(), evaluate(value, memory));
            }
            StmtKind::If { condition, then_body, else_body: None, .. } => {
                execute(if evaluate(condition, memory) == 1 { then_body } else { &[] }, memory);
            }
            StmtKind::Empty => {}
            other => panic!("{other:?}"),
        }
    }
}

fn parse(text: &str) -> Vec<Pou> {
    let functions = text.trim_end().split_inclusive("END_FUNCTION");
    let functions: Vec<Pou> =
        functions.map(|one| iecst::parse_pou(one).unwrap_or_else(|e| panic!("{e}\n{one}"))).collect();
    let function_names = functions.iter().map(|function| &function.name);
    for function in &functions {
        let locals = function.var_blocks.iter().flat_map(|block| &block.vars).map(|variable| &variable.name);
        let names: Vec<String> = function_names.clone().chain(locals).map(|name| name.to_lowercase()).collect();
        assert_eq!(names.len(), BTreeSet::from_iter(&names).len(), "{names:?}");
        assert!(names.iter().all(|name| name.is_ascii() && !name.contains("__") && !name.ends_with('_')), "{names:?}");
    }
    functions
}

/// The inputs for which the function returns TRUE, among all combinations of the candidates.
fn accepted(function: &Pou, candidates: &[&[i64]]) -> Vec<Vec<i64>> {
    let views = candidates.iter().fold(vec![Vec::new()], |views: Vec<Vec<i64>>, values| {
        views.iter().flat_map(|view| values.iter().map(move |value| [&view[..], &[*value]].concat())).collect()
    });
    assert_eq!(function.var_blocks[0].vars.len(), candidates.len());
    let returns_true = |view: &Vec<i64>| {
        let inputs = function.var_blocks[0].vars.iter().map(|input| input.name.to_lowercase());
        let mut memory: Memory = inputs.zip(view.iter().copied()).collect();
        for constant in function.var_blocks[1..].iter().flat_map(|block| &block.vars) {
            memory.insert(constant.name.to_lowercase(), evaluate(constant.initial.as_ref().unwrap(), &memory));
        }
        execute(&function.body, &mut memory);
        memory[&function.name.to_lowercase()] == 1
    };
    views.into_iter().filter(returns_true).collect()
}

fn tables(project: Project, settings: &[Setting]) -> (Arc<Model>, Vec<FoundSetting>) {
    let options = Options { settings: settings.to_vec(), ..Options::default() };
    let model = Arc::new(source(project).compile(&options).unwrap());
    let tables = tabulate(&model, settings, &Control::default()).unwrap();
    (model, tables)
}

#[test]
fn functions_allow_exactly_the_verified_views() {
    let found = solution(&source(distributor()), &task(&["Receiver.collect", "Receiver.stay"], &[0, 1, 2, 3]));
    let functions = parse(&structured_text(&found.model, &found.settings));
    assert_eq!(functions.len(), found.settings.len());
    let number = |value: &String| match value.as_str() {
        "waiting" | "false" => 0,
        "trying" | "true" => 1,
        _ => 2,
    };
    for (function, setting) in functions.iter().zip(&found.settings) {
        let allowed = setting.views.iter().filter(|(_, allows)| *allows);
        let allowed: Vec<Vec<i64>> = allowed.map(|(view, _)| view.iter().map(number).collect()).collect();
        assert!(!allowed.is_empty());
        assert_eq!(accepted(function, &[&[-1, 0, 1, 2, 3], &[0, 1], &[0, 1]]), allowed);
    }
    let typed: Vec<Setting> = found.settings.iter().map(|setting| setting.text.clone()).collect();
    assert_eq!(csv(&found.model, &tables(distributor(), &typed).1), csv(&found.model, &found.settings));
}

#[test]
fn shared_setting_reads_references_as_none_self_or_other() {
    let charger = || project::read(include_str!("../../../../sample-projects/charger.ron")).unwrap();
    let carry = |agent, guard| {
        let (model, tables) = tables(charger(), &[setting(agent, "carry", guard)]);
        let functions = parse(&structured_text(&model, &tables));
        Vec::from_iter(functions.iter().map(|function| accepted(function, &[&[0, 1, 2], &[0, 1, 2, 3]])))
    };
    // A working cart is never the user, so that view is denied although the guard holds in it.
    assert_eq!(carry("Cart", "user != none"), [[[0, 2]]]);
    assert_eq!(carry("Cart[2]", "user != none"), [[[0, 1], [0, 3]]]);
    assert_eq!(carry("Cart[1 + 1]", "user != none"), [[[0, 1], [0, 3]]]);
    assert_eq!(carry("Cart", "user == Cart[3]"), [vec![[0, 3]], vec![[0, 3]], vec![]]);
}

const AWKWARD: &str = r#"(version: 1, templates: [(
    name: "Ρομπότ",
    variables: [
        (name: "END_IF", domain: "bool"), (name: "end_if", domain: "bool", initial: "true"),
        (name: "_end__if_", domain: "-40000..3", initial: "-40000"),
        (name: "温度", domain: "0..5000000000", initial: "5000000000"),
    ],
    states: [(name: "MARCH1", initial: true), (name: "march1")],
    transitions: [
        (from: "MARCH1", action: "Go", outcomes: [(to: "march1")]),
        (from: "march1", action: "go", outcomes: [(to: "MARCH1")]),
    ],
)])"#;

fn awkward() -> (Arc<Model>, Vec<FoundSetting>) {
    tables(project::read(AWKWARD).unwrap(), &[setting("Ρομπότ", "Go", "end_if"), setting("Ρομπότ", "go", "true")])
}

#[test]
fn any_names_give_distinct_identifiers_and_types_fit() {
    let (model, mut tables) = awkward();
    tables[0].text.guard = "*) x := 1; (*) \n (* /*".into();
    let functions = parse(&structured_text(&model, &tables));
    let types = functions[0].var_blocks[0].vars.iter().map(|input| input.var_type.kind.clone());
    assert_eq!(
        Vec::from_iter(types),
        ["INT", "BOOL", "BOOL", "DINT", "LINT"].map(|name| TypeKind::Simple(name.into()))
    );
    for (state, function) in (0..).zip(&functions) {
        let candidates: [&[i64]; 5] = [&[0, 1], &[0, 1], &[0, 1], &[-40_000, 0], &[0, 5_000_000_000]];
        assert_eq!(accepted(function, &candidates), [[state, 0, 1, -40_000, 5_000_000_000]]);
    }
}

#[test]
fn no_cell_is_a_bare_name_or_value() {
    let (model, tables) = awkward();
    let text = csv(&model, &tables);
    expect![[r#"
        "setting","view","decision","sees state","sees END_IF","sees end_if","sees _end__if_","sees 温度"
        "Ρομπότ.Go","view 1","allow","state = MARCH1","END_IF = false","end_if = true","_end__if_ = -40000","温度 = 5000000000"
        "Ρομπότ.Go","any other view","deny","","","","",""
        "Ρομπότ.go","view 1","allow","state = march1","END_IF = false","end_if = true","_end__if_ = -40000","温度 = 5000000000"
        "Ρομπότ.go","any other view","deny","","","","",""
    "#]]
    .assert_eq(&text.strip_prefix('\u{feff}').unwrap().replace("\r\n", "\n"));
}

#[test]
fn traffic_rules_are_by_lane_and_name_what_is_sensed() {
    let row = r#"(version: 1, floor: (
        places: [(name: "a", at: (0, 0)), (name: "b", at: (1, 0)), (name: "c", at: (2, 0))],
        lanes: [(from: "a", to: "b", two_way: true), (from: "b", to: "c", two_way: true)],
        stations: [(name: "West", places: ["a"]), (name: "East", places: ["c"])],
        fleets: [(name: "Cart", count: "1", vehicles: [(start: "a", cycle: ["East", "West"])])],
    ))"#;
    let rules = [setting("Cart", "move(a, b)", "free(b)"), setting("Cart", "move(b, c)", "false")];
    let (model, tables) = tables(project::read(row).unwrap(), &rules);
    expect![[r#"
        "setting","view","decision","sees state","sees goal","sees occupied(b)","sees occupied(a)","sees occupied(c)"
        "Cart[1].move(a, b)","view 1","allow","state = running","goal = East","occupied(b) = false","",""
        "Cart[1].move(a, b)","any other view","deny","","","","",""
        "Cart[1].move(b, c)","view 1","deny","state = running","goal = East","","occupied(a) = false","occupied(c) = false"
        "Cart[1].move(b, c)","any other view","deny","","","","",""
    "#]]
    .assert_eq(&csv(&model, &tables).strip_prefix('\u{feff}').unwrap().replace("\r\n", "\n"));
    let functions = parse(&structured_text(&model, &tables));
    assert_eq!(functions[0].name, "Allow_Cart1_move_a_b");
    assert_eq!(accepted(&functions[0], &[&[0, 1], &[0, 1], &[0, 1]]), [[0, 1, 0]]);
    assert_eq!(rules.each_ref().map(|rule| is_table_of(&model, rule, &tables[1])), [false, true]);
}

#[test]
fn agents_of_different_stations_have_tables_of_their_own() {
    for (east_agent, first) in [("M[1]", "M[1]: state, arrived(East)"), ("", "M[1]: state")] {
        let (model, tables) = tables(row("M[2]", east_agent), &[setting("M", "work", "true")]);
        assert_eq!(parse(&structured_text(&model, &tables)).len(), 2);
        let headings = tables.iter().map(|table| format!("{}: {}", table.text.agent, table.columns.join(", ")));
        assert_eq!(Vec::from_iter(headings), [first, "M[2]: state, arrived(West)"]);
    }
}

#[test]
fn a_setting_has_its_table_however_it_is_spelt() {
    for typed in [setting("M[1 + 1]", "work", "true"), setting("Cart[2 - 1]", "move(a, b)", "true")] {
        let (model, tables) = tables(row("M[2]", ""), std::slice::from_ref(&typed));
        assert!(matches!(&tables[..], [only] if only.text.guard == "true" && is_table_of(&model, &typed, only)));
    }
}

/// Synthesis lists what the robot has a say in, `mine`, after `light`.
#[test]
fn the_inputs_of_an_ispl_agent_keep_their_own_types() {
    let text = "
        Agent Environment Obsvars: mine : boolean; light : {red, amber, green}; end Obsvars Actions = {tick};
          Protocol: Other : {tick}; end Protocol Evolution: mine = true if R.Action = go; end Evolution end Agent
        Agent R Vars: on : boolean; end Vars Actions = {go, stay};
          Protocol: Other : {go, stay}; end Protocol Evolution: on = true if on = true; end Evolution end Agent
        Evaluation mine if Environment.mine = true; green if Environment.light = green; end Evaluation
        InitStates Environment.mine = false and R.on = true; end InitStates
        Formulae AG(mine -> green); green -> EF mine; end Formulae";
    let found = solution(&Source::Ispl(text.to_owned()), &task(&["R.go"], &[0, 1]));
    let program = structured_text(&found.model, &found.settings);
    for declaration in ["in_Environment_light : INT;", "in_Environment_mine : BOOL;"] {
        assert!(program.contains(declaration), "{program}");
    }
}

#[test]
fn settings_that_fault_or_strand_an_agent_get_no_tables() {
    let counter = source(sketch("template R\nvar n | 0..2\ns > up ||| s || n := (n + 1) % 3"));
    let tables = |guard| {
        let options = Options { settings: vec![setting("R", "up", guard)], ..Options::default() };
        controller_tables(&counter, &options, &Control::default()).map(|(_, tables)| tables.len())
    };
    assert_eq!(tables("n < 3"), Ok(1));
    for guard in ["n < 2", "2 / n > 0"] {
        assert!(tables(guard).unwrap_err().starts_with("a table cannot express a model fault"), "{guard}");
    }
}
