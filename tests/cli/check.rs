use serde_json::json;

use crate::{BRIDGE, COUNTER, Folder};

#[test]
fn the_distributor_has_its_known_sizes_and_verdicts() {
    let folder = Folder::new();
    for (size, states) in [(2, "106"), (3, "1112"), (4, "10834")] {
        let ran = folder.run(&format!("check distributor.ron --set N={size} --json"));
        assert_eq!((ran.status, &ran.json()["reachable_states"]), (1, &json!(states)));
        assert_eq!(ran.verdicts(), ["fails", "fails", "fails", "fails", "holds"]);
        assert_eq!(ran.json()["deadlock"]["verdict"], "holds");
    }
}

#[test]
fn a_trace_names_its_states_and_actions() {
    let answer = Folder::new().run("check bridge.ispl --json").json();
    assert_eq!(answer["reachable_states"], "8");
    let trace = &answer["properties"][0]["trace"];
    let state = |light, place| json!({"Environment.light": light, "West.place": place, "East.place": place});
    assert_eq!(trace["states"], json!([state("west", "bank"), state("east", "bridge")]));
    assert_eq!(trace["actions"], json!([{"Environment": "turn", "West": "enter", "East": "enter"}]));
    assert_eq!(trace["loop_start"], json!(null));
}

#[test]
fn a_lasso_says_where_it_repeats() {
    let answer = Folder::new().ask("check bridge.ispl --json", &["AF west_on"]).json();
    let trace = &answer["properties"][0]["trace"];
    let (states, start) = (trace["states"].as_array().unwrap(), trace["loop_start"].as_u64().unwrap() as usize);
    assert!(start + 1 < states.len() && states.last() == states.get(start));
    assert!(states.iter().all(|state| state["West.place"] == "bank"));
}

#[test]
fn text_shows_a_table_and_only_what_changes() {
    let ran = Folder::new().ask("check bridge.ispl", &["2", "AG(west_on -> east_on)"]);
    let lines: Vec<&str> = ran.stdout.lines().collect();
    let table = ["holds    2                       AG(EF west_on and EF east_on)", "fails    AG(west_on -> east_on)"];
    assert_eq!((lines[0], &lines[2..4]), ("Reachable states: 8", &table[..]));
    let run = [
        "  step 0    Environment.light = west, West.place = bank, East.place = bank",
        "    does    Environment.turn, West.enter, East.wait",
        "  step 1    Environment.light = east, West.place = bridge",
    ];
    assert_eq!(lines[lines.len() - 3..], run);
}

#[test]
fn named_properties_come_in_file_order_before_formulas() {
    let ran = Folder::new().ask("check distributor.ron --json", &["EF go[1]", "servable", "served"]);
    let names =
        ran.json()["properties"].as_array().unwrap().iter().map(|each| each["name"].clone()).collect::<Vec<_>>();
    assert_eq!(names, ["served", "servable", "EF go[1]"]);
    assert_eq!(ran.json()["deadlock"], json!(null));
}

#[test]
fn a_formula_for_an_ispl_file_may_go_beyond_ispl() {
    let formulas = ["AG(west_on <-> West.place <> bank)", "AG(west_on -> AF<=1 !west_on)", "AG allowed(West.enter)"];
    let ran = Folder::new().ask("check bridge.ispl --json", &formulas);
    assert_eq!((ran.status, ran.verdicts()), (0, vec!["holds".to_owned(); 3]));
}

#[test]
fn a_model_fault_is_an_error_with_a_shortest_run() {
    let ran = Folder::new().run("check counter.ron --json");
    assert_eq!((ran.status, ran.verdicts()), (2, vec!["error".to_owned()]));
    let trace = &ran.json()["fault"]["trace"];
    assert_eq!([&trace["states"], &trace["actions"]].map(|list| list.as_array().unwrap().len()), [3, 3]);
    assert!(ran.stderr.starts_with("counter.ron:10:"), "{ran:?}");
}

#[test]
fn a_deadlock_alone_is_a_failure() {
    let folder = Folder::new();
    folder.write("stuck.ron", COUNTER.replace("action: \"tick\",", "action: \"tick\", guard: \"total < LIMIT\","));
    let ran = folder.run("check stuck.ron --json");
    assert_eq!((ran.status, ran.verdicts()), (1, vec!["holds".to_owned()]));
    assert_eq!(ran.json()["deadlock"]["verdict"], "fails");
}

#[test]
fn an_unfinished_check_is_unknown() {
    for limit in ["--set N=12 --timeout 0", "--set N=any --timeout 0"] {
        let ran = Folder::new().run(&format!("check distributor.ron {limit} --json"));
        assert_eq!((ran.status, ran.verdicts()), (3, vec!["unknown".to_owned(); 5]), "{limit}");
        assert_eq!(ran.json()["reachable_states"], json!(null));
    }
}

#[test]
fn an_open_environment_may_refuse_a_move_forever() {
    let folder = Folder::new();
    let optional =
        BRIDGE.replace("{turn}", "{turn, hold}").replace("if light = west", "if light = west and Action = turn");
    folder.write("optional.ispl", optional);
    let status = |flag| folder.ask(&format!("check optional.ispl {flag}"), &["EF Environment.light = east"]).status;
    assert_eq!([status(""), status("--open-environment")], [0, 1]);
}

#[test]
fn a_closed_pipe_leaves_the_status_as_it_is() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Folder::new().command("check bridge.ispl").stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(1), Vec::new()));
}

#[test]
fn an_ispl_deadlock_keeps_its_verdict_and_is_pointed_out_with_a_run() {
    let folder = Folder::new();
    folder.write(
        "stuck.ispl",
        "Agent C Vars: n : 0..2; end Vars Actions = {up}; Protocol: n < 2 : {up}; end Protocol
         Evolution: n = n + 1 if Action = up; end Evolution end Agent
         Evaluation low if C.n < 2; end Evaluation InitStates C.n = 0; end InitStates Formulae AG AF low; end Formulae",
    );
    let ran = folder.run("check stuck.ispl --json");
    assert_eq!((ran.status, ran.verdicts()), (0, vec!["holds".to_owned()]));
    assert_eq!(ran.json()["remarks"][0]["states"][2]["C.n"], 2);
    assert!(folder.run("check stuck.ispl").stdout.contains("warning: Deadlock at step 2: no action is enabled for C."));
}

#[test]
fn the_time_limit_covers_compiling() {
    // Only a finished compilation would find that the last operand is unknown.
    let slow = "(forall i in 1..1900: forall j in 1..1900: AG Counter.total + i != j + 5000) and nothing";
    for command in ["check", "synthesize --configure Counter.any"] {
        let ran = Folder::new().ask(&format!("{command} counter.ron --timeout 0.01"), &[slow]);
        assert!(ran.status == 3 && ran.stdout.contains("unknown"), "{ran:?}");
        assert!(ran.stderr.contains("before the model was compiled"), "{ran:?}");
    }
}

#[test]
fn a_variable_can_be_ordered_against_any_number() {
    let formulas = ["AG Counter.total < 1000", "AG -1 < Counter.total", "EF Counter.total >= 1000"];
    let folder = Folder::new();
    folder.write("full.ron", crate::COUNTER.replace("total += 1", "total := LIMIT"));
    assert_eq!(folder.ask("check full.ron --json", &formulas).verdicts(), ["holds", "holds", "fails"]);
}
