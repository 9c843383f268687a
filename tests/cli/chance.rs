//! Probabilities on the command line.

use serde_json::Value;

use crate::Folder;

const JAMMING: &str = include_str!("../../sample-projects/jamming.ron");
const PICK_AND_PLACE: &str = include_str!("../../sample-projects/pick-and-place.ron");

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("jamming.ron", JAMMING);
    folder.write("cell.ron", PICK_AND_PLACE);
    folder
}

fn ends(interval: &Value) -> [f64; 2] {
    [0, 1].map(|end| interval[end].as_f64().unwrap())
}

/// The expected ends have ten decimals.
fn is_near(interval: &Value, expected: [f64; 2]) -> bool {
    ends(interval).into_iter().zip(expected).all(|(end, expected)| (end - expected).abs() < 1e-9)
}

#[test]
fn a_value_comes_with_its_interval_and_the_count_of_all_states() {
    let ran = folder().run("check jamming.ron --json");
    let (json, three_nodes) = (ran.json(), 0.609_324_991_7);
    assert_eq!((ran.status, ran.verdicts(), &json["reachable_states"]), (0, vec!["value".to_owned()], &"32".into()));
    assert!(is_near(&json["properties"][0]["interval"], [three_nodes; 2]), "{json}");
    assert_eq!(json["deadlock"]["verdict"], "holds");
}

#[test]
fn any_size_gives_bounds_and_the_least_size_that_fails() {
    let folder = folder();
    let ran = folder.run("check jamming.ron --set N=any --json");
    assert_eq!(ran.status, 0, "{ran:?}");
    assert!(is_near(&ran.json()["properties"][0]["interval"], [0.110_869_977_7, 0.916_556_677_1]), "{ran:?}");
    let claims = ["<Node[1]> P>=0.1 [F<=15 received == 3]", "<Node[1]> P>=0.5 [F<=15 received == 3]"];
    let ran = folder.ask("check jamming.ron --set N=any --json", &claims);
    assert_eq!((ran.status, ran.verdicts()), (1, vec!["holds".to_owned(), "fails".to_owned()]));
    assert_eq!(ran.json()["properties"][1]["size"], 4);
    let ran = folder.run("check cell.ron --set N=any --property in_time");
    assert!(ran.status == 3 && ran.stdout.contains("the variable \"placed\" of Cell reads N"), "{ran:?}");
}

#[test]
fn a_threshold_on_the_value_is_settled_exactly() {
    // One arm picks and then hurries: 0.9 * 0.75.
    let claims = ["<Arm> P>=0.675 [F<=2 filled]", "<Arm> P>0.675 [F<=2 filled]"];
    let ran = folder().ask("check cell.ron --set N=1 --set ORDER=1 --json", &claims);
    assert_eq!(
        (ran.verdicts(), &ran.json()["properties"][0]["exact"]),
        (vec!["holds".to_owned(), "fails".to_owned()], &"27/40".into())
    );
}

#[test]
fn the_width_of_an_interval_can_be_chosen() {
    let (folder, formula) = (folder(), "Pmax=? [F(filled and X X Arm[2].steady)]");
    let ran = folder.ask("check cell.ron --precision 1e-11 --json", &[formula, "at_all"]);
    for property in ran.json()["properties"].as_array().unwrap() {
        let [low, high] = ends(&property["interval"]);
        assert!(low <= high && high - low <= 1e-11, "{ran:?}");
    }
    assert_eq!(folder.run("check cell.ron --precision 0").status, 2);
}

#[test]
fn convert_writes_a_prism_model_and_its_properties() {
    let folder = folder();
    assert_eq!(folder.run("convert cell.ron cell.prism").status, 0);
    assert!(folder.read("cell.prism").starts_with("mdp\n"));
    assert!(folder.read("cell.props").contains("\n\"in_time\": Pmax=? [ F<=8 \"is_filled\" ];\n"));
    assert_eq!(folder.run("convert jamming.ron jamming.prism --set N=2").status, 0);
    assert!(folder.read("jamming.prism").starts_with("csg\n"));
    let ran = folder.run("convert jamming.ron crowd.prism --set N=9");
    assert!(ran.status == 2 && ran.stderr.contains("PRISM cannot express") && !folder.path("crowd.props").exists());
}

#[test]
fn an_export_replaces_its_own_properties_but_not_the_users() {
    let folder = folder();
    folder.run("convert cell.ron cell.prism");
    let written = folder.read("cell.props");
    folder.write("cell.props", format!("{written}stale"));
    folder.run("convert cell.ron cell.prism");
    assert_eq!(folder.read("cell.props"), written);
    folder.write("cell.props", "Pmin=? [ F true ];");
    let ran = folder.run("convert cell.ron cell.prism");
    assert!(ran.status == 0 && ran.stderr.contains("cell.props: warning"), "{ran:?}");
    assert_eq!(folder.read("cell.props"), "Pmin=? [ F true ];");
}

#[test]
fn a_probability_for_any_size_refuses_what_it_would_ignore() {
    let folder = folder();
    assert_eq!(folder.run("check jamming.ron --set N=any --open-environment --json").verdicts(), ["unknown"]);
    assert_eq!(folder.run("check jamming.ron --set N=any --strategy").status, 2);
}
