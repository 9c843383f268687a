//! Budgets, strategies and sweeps.

use serde_json::json;

use crate::Folder;

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("shuttle.ron", include_str!("../../sample-projects/shuttle.ron"));
    folder.write("leach.ron", include_str!("../../sample-projects/leach.ron"));
    folder.write("patrol.ron", include_str!("../../sample-projects/patrol.ron"));
    folder
}

#[test]
fn least_budgets_are_a_value_with_a_list() {
    let ran = folder().ask("check shuttle.ron --set TRIPS=1 --json", &["cheapest"]);
    let expected = json!([{"energy": 0, "money": 2}, {"energy": 1, "money": 1}, {"energy": 3, "money": 0}]);
    assert_eq!(
        (ran.status, ran.verdicts(), &ran.json()["properties"][0]["budgets"]),
        (0, vec!["value".into()], &expected)
    );
}

#[test]
fn bad_budgets_are_errors_with_a_place() {
    for (formula, place, cause) in [
        ("<Shuttle : energy=-1> F done", "1:19", "cannot be negative"),
        ("<Shuttle : fuel=1> F done", "1:12", "no resource \"fuel\""),
        ("<Shuttle : energy=1> F !<Shuttle : remaining> F done", "1:1", "undecidable"),
    ] {
        let ran = folder().ask("check shuttle.ron", &[formula]);
        assert!(
            ran.status == 2 && ran.stderr.contains(&format!("--property:{place}:")) && ran.stderr.contains(cause),
            "{ran:?}"
        );
    }
}

#[test]
fn a_strategy_is_printed_on_request_for_whichever_side_wins() {
    let ran = folder().ask("check patrol.ron --strategy --json", &["guarded", "alone"]);
    let winners = [0, 1].map(|index| ran.json()["properties"][index]["strategies"][0]["winner"].clone());
    assert_eq!((ran.status, winners), (1, [json!("coalition"), json!("opponents")]));
    let ran = folder().ask("check shuttle.ron --set TRIPS=1 --strategy", &["<Shuttle : energy=1, money=1> F done"]);
    let deeds = Vec::from_iter(ran.stdout.lines().map(str::trim).filter(|line| line.starts_with("do ")));
    assert_eq!(deeds, ["do Shuttle.charge, and go to 1", "do Shuttle.trip, and go to 2"]);
}

#[test]
fn the_question_about_own_views_can_be_run_as_it_is_printed() {
    let folder = folder();
    let ran =
        folder.ask("check distributor.ron", &["<Receiver> G !(Receiver[1].collecting and Receiver[2].collecting)"]);
    let advice = ran.stdout.lines().find(|line| line.contains("own views")).unwrap_or_else(|| panic!("{ran:?}"));
    let [_, actions, _, formula, _] = advice.split('\'').collect::<Vec<_>>()[..] else { panic!("{advice}") };
    assert_eq!(folder.ask(&format!("synthesize distributor.ron --configure {actions}"), &[formula]).status, 0);
}

#[test]
fn the_sweep_shows_where_the_sensors_battery_stops_sufficing() {
    let sweep = |format: &str| {
        folder().ask(&format!("check leach.ron --sweep ITERATIONS=11..12 {format}"), &["lasts", "needed"])
    };
    let rows = sweep("--json").json()["sweep"].as_array().unwrap().clone();
    let brief =
        rows.iter().map(|row| json!([row["value"], row["properties"][0]["verdict"], row["properties"][1]["budgets"]]));
    assert_eq!(Vec::from_iter(brief), [json!([11, "holds", [{"energy": 77}]]), json!([12, "fails", [{"energy": 84}]])]);
    let ran = sweep("--csv");
    assert!(
        ran.status == 1
            && ran.stdout.lines().any(|line| line.starts_with("12,needed,value,") && line.ends_with(",84,")),
        "{ran:?}"
    );
}

#[test]
fn a_sweep_that_makes_no_sense_is_refused() {
    for (words, cause) in [
        ("shuttle.ron --sweep TRIPS=3", "such as N=2..8"),
        ("shuttle.ron --sweep TRIP=1..2", "try \"TRIPS\""),
        ("shuttle.ron --sweep TRIPS=1..2 --set TRIPS=1", "gives TRIPS its values"),
        ("shuttle.ron --csv", "--sweep"),
        ("bridge.ispl --sweep N=1..2", "no constants"),
    ] {
        let ran = folder().run(&format!("check {words}"));
        assert!(ran.status == 2 && ran.stderr.contains(cause), "{ran:?}");
    }
}
