use crate::Folder;

const BOTH: &str = "synthesize distributor.ron --configure Receiver.collect,Receiver.stay";

#[test]
fn project_keeps_its_verdicts_as_ispl() {
    let folder = Folder::new();
    assert_eq!(folder.run("convert distributor.ron three.ispl --set N=3").status, 0);
    let ran = folder.run("check three.ispl --json");
    assert_eq!(ran.verdicts(), ["fails", "fails", "fails", "fails", "holds"]);
    assert_eq!(ran.json()["reachable_states"], "1112");
}

#[test]
fn one_solution_is_written_in_every_format() {
    let folder = Folder::new();
    let ran = folder.run(&format!("{BOTH} --save-as a --output a.ron --output a.ispl --output a.csv --output a.ST"));
    assert_eq!(ran.status, 0, "{ran:?}");
    assert_eq!(folder.run("check a.ispl --json").verdicts(), ["holds"; 5]);
    assert!(folder.read("a.ST").contains("FUNCTION Allow_Receiver_collect : BOOL"));
    for extension in ["ispl", "csv", "ST"] {
        assert_eq!(folder.run(&format!("convert a.ron b.{extension} --configuration a")).status, 0);
        assert_eq!(folder.read(&format!("b.{extension}")), folder.read(&format!("a.{extension}")));
    }
    assert_eq!(folder.run("synthesize bridge.ispl --configure West.enter,East.enter --output bridge.st").status, 0);
    assert_eq!(folder.read("bridge.st").matches("END_FUNCTION").count(), 2);
}

#[test]
fn what_cannot_be_written_is_named() {
    let folder = Folder::new();
    folder.write("charger.ron", include_str!("../../sample-projects/charger.ron"));
    let ran = folder.run("convert charger.ron out.ispl");
    assert!(
        ran.stderr.starts_with("charger.ron:14:") && ran.stderr.contains("strong fairness of Cart.claim"),
        "{ran:?}"
    );
    assert!(folder.run("convert distributor.ron out.csv").stderr.contains("--configuration"));

    let ran = folder.ask(&format!("{BOTH} --output out.ispl --output out.st"), &["EF<=60 Receiver[1].trying"]);
    assert!(ran.status == 2 && ran.stdout.starts_with("configurable") && ran.stderr.contains("deadline"), "{ran:?}");
    assert!(folder.path("out.st").exists() && !folder.path("out.ispl").exists() && !folder.path("out.csv").exists());
}
