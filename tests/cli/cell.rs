//! The machining cell does what its comments say.

use crate::Folder;

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("cell.ron", include_str!("../../sample-projects/cell.ron"));
    folder
}

#[test]
fn another_product_needs_other_settings() {
    let folder = folder();
    assert_eq!(folder.run("check cell.ron --json").verdicts(), ["fails", "fails", "fails", "fails", "holds"]);
    for passes in [1, 2] {
        let ran =
            folder.run(&format!("synthesize cell.ron --set PASSES={passes} --save-as p{passes} --output cell.ron"));
        assert_eq!(ran.status, 0, "{ran:?}");
    }
    for (passes, saved) in [(1, 1), (1, 2), (2, 1), (2, 2)] {
        let ran = folder.run(&format!("check cell.ron --set PASSES={passes} --configuration p{saved}"));
        assert_eq!(ran.status, i32::from(passes != saved), "{ran:?}");
        let ran = folder.run(&format!("convert cell.ron cell.st --set PASSES={passes} --configuration p{saved}"));
        assert_eq!(ran.stderr.contains("the verdict of no_scrap is \"fails\""), passes != saved, "{ran:?}");
    }
}

#[test]
fn open_conveyor_can_starve_the_cell() {
    let folder = folder();
    let ran = folder.run("synthesize cell.ron --open-environment --json");
    assert_eq!(ran.json()["conflict"], serde_json::json!(["output_possible"]));
    let rest = ["arms_apart", "clear_of_spindle", "no_scrap", "finishes_its_work"];
    assert_eq!(folder.ask("synthesize cell.ron --open-environment", &rest).status, 0);

    let starve = "check cell.ron --open-environment --property output_possible";
    assert!(folder.run(starve).stdout.contains("without Conveyor.feed"));
    let trace = &folder.run(&format!("{starve} --json")).json()["properties"][0]["trace"];
    assert_eq!(trace["withheld"][0], serde_json::json!({"step": 0, "actions": ["Conveyor.feed"]}));
}
