//! Floors: checking, traffic rules, and layouts from and for other tools.

use std::collections::BTreeSet;

use serde_json::json;

use super::Folder;

const CORRIDOR: &str = include_str!("../../sample-projects/corridor.ron");
const PLANT: &str = include_str!("../../sample-projects/plant.ron");

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("corridor.ron", CORRIDOR);
    folder.write("plant.ron", PLANT);
    folder
}

#[test]
fn the_corridor_is_safe_only_with_its_rules() {
    let folder = folder();
    assert_eq!(folder.run("check corridor.ron --property no_collision").status, 1);
    let found = folder
        .run("synthesize corridor.ron --configure Vehicle.move --output safe.ron --output rules.csv --output rules.st");
    assert!(found.status == 0 && found.stdout.contains("only when both of its places are free"), "{found:?}");
    assert_eq!(folder.run("check safe.ron").status, 0);
    assert!(
        folder.read("safe.ron").starts_with("// Two vehicles") && folder.read("rules.csv").contains("move(bay, west)")
    );
    // It is four lanes, but the other vehicle can be in the way.
    let time = folder.run("check safe.ron --property delivery_time --json").json()["properties"][0].clone();
    assert_eq!((&time["verdict"], &time["rounds"]["best"]), (&json!("value"), &json!(4)));
    assert!(time["rounds"]["worst"].as_u64() > Some(4));
}

#[test]
fn a_short_range_gets_a_suggestion_unasked() {
    let folder = folder();
    folder.write("short.ron", CORRIDOR.replace("range: 2", "range: 0"));
    let answer = folder.run("synthesize short.ron --json").json();
    assert_eq!(answer["verdict"], "impossible");
    assert_eq!(answer["suggestions"][0]["change"], "give Vehicle a sensing range of 1");
}

#[test]
fn the_plant_gets_verdicts_with_six_vehicles() {
    assert_eq!(folder().run("check plant.ron --set N=6 --json").verdicts(), ["fails"; 3]);
}

#[test]
fn layouts_are_converted_with_their_counts() {
    let folder = folder();
    folder.write("ring.map", "height 3\nwidth 3\nmap\n...\n.@.\n...\n");
    folder.write(
        "ring.scen",
        "version 1\n0\tmaps/ring.map\t3\t3\t0\t0\t2\t2\t4\n0\tmaps/ring.map\t3\t3\t2\t0\t0\t0\t2\n",
    );
    let counts = |words: &str| {
        let answer = folder.run(&format!("convert {words} --json")).json();
        ["places", "lanes", "stations"].map(|key| answer[key].as_u64().unwrap())
    };
    assert_eq!(counts("ring.map ring.ron --set N=3"), [8, 16, 0]);
    assert_eq!(folder.run("simulate ring.ron --steps 5").status, 0);
    assert_eq!(counts("ring.scen pair.ron"), [8, 16, 3]);
    assert_eq!(folder.run("check pair.ron --set N=1").status, 0);
    assert_eq!([counts("plant.ron plant.json"), counts("plant.json again.ron")], [[42, 48, 6]; 2]);
}

#[test]
fn a_broken_layout_is_refused_with_its_line() {
    let folder = folder();
    folder.write("ragged.map", "height 2\nwidth 2\nmap\n..\n.\n");
    let ran = folder.run("convert ragged.map out.ron");
    assert!(ran.status == 2 && ran.stderr.contains("ragged.map:5:1: error: row 1 has 1 cells"), "{ran:?}");
    assert!(!folder.path("out.ron").exists());
}

#[test]
fn tables_have_the_rules_that_are_part_of_the_floor() {
    let folder = folder();
    assert_eq!(folder.run("synthesize corridor.ron --output safe.ron --output found.csv").status, 0);
    let rows = |name| {
        let cells = |row: &str| BTreeSet::from_iter(row.split("\",\"").map(|cell| cell.trim_matches('"').to_owned()));
        BTreeSet::from_iter(folder.read(name).lines().map(cells))
    };
    // The rules are enough, so a second synthesis adds none.
    for command in ["convert safe.ron", "synthesize safe.ron --output"] {
        assert_eq!(folder.run(&format!("{command} drawn.csv")).status, 0);
        assert_eq!(rows("drawn.csv"), rows("found.csv"), "{command}");
    }

    let rule = r#"rules: [(vehicles: "Vehicle", from: "west", to: "bay", guard: "false")], fleets: ["#;
    folder.write("begun.ron", CORRIDOR.replace("fleets: [", rule));
    assert_eq!(folder.run("synthesize begun.ron --output rules.st").status, 0);
    let closed = "    Allow_Vehicle_move_west_bay := FALSE;\nEND_FUNCTION";
    assert!(
        folder.read("rules.st").contains(closed) && folder.read("rules.st").contains("Allow_Vehicle_move_bay_west")
    );
}

#[test]
fn only_the_properties_that_are_asked_for_are_swept_and_exported() {
    let folder = folder();
    let text = CORRIDOR
        .replace("version: 1,", r#"version: 1, constants: [(name: "N", value: 2)],"#)
        .replace("range: 2,", r#"range: 2, count: "N","#)
        .replace("fleets: [", r#"off: ["no_collision"], fleets: ["#);
    folder.write("sized.ron", text);
    for asked in ["no_collision", "no_gridlock", "EF arrived(Lathe)"] {
        let row = folder.ask("check sized.ron --sweep N=1..1 --json", &[asked]).json()["sweep"][0].clone();
        assert_eq!(Vec::from_iter(row["properties"].as_array().unwrap().iter().map(|it| &it["name"])), [asked]);
    }
    assert_eq!(folder.ask("synthesize sized.ron --output out.ispl --output out.ron", &["no_collision"]).status, 0);
    assert_eq!(folder.run("check out.ispl --json").verdicts(), ["holds"]);
    assert!(folder.read("out.ron").contains(r#"off: ["no_collision"],"#));
}

/// The second vehicle cannot sense `park`, so a rule that waits for it to be taken keeps that vehicle out.
#[test]
fn a_vehicle_of_shorter_range_gets_no_row_of_one_that_it_shares_a_rule_with() {
    let folder = Folder::new();
    folder.write("ranges.ron", include_str!("models/ranges.ron"));
    let found =
        "synthesize ranges.ron --configure V[1].move,V[2].move --output found.csv --save-as c --output kept.ron";
    assert_eq!(folder.run(found).status, 0);
    let table = folder.read("found.csv");
    let rows = Vec::from_iter(table.lines().filter(|row| row.starts_with("\"V[2].move(a, b)\"")));
    assert!(!rows.is_empty() && rows.iter().all(|row| row.contains("\"deny\"")), "{table}");
    assert_eq!(folder.run("convert kept.ron kept.csv --configuration c").status, 0);
    assert_eq!(folder.read("kept.csv"), table);
}

#[test]
fn a_floor_that_needs_no_rule_gets_an_empty_table() {
    let folder = Folder::new();
    folder.write("ranges.ron", include_str!("models/ranges.ron"));
    assert_eq!(folder.run("synthesize ranges.ron --configure V.move --property progress --output none.csv").status, 0);
    assert_eq!(folder.read("none.csv").lines().count(), 1);
}
