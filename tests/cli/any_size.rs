//! `check --set N=any`.

use serde_json::json;

use super::Folder;

const LOCK: &str = include_str!("../../sample-projects/lock.ron");

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("lock.ron", LOCK);
    folder.write("airline.ron", include_str!("../../sample-projects/airline.ron"));
    folder.write("crowd.ron", include_str!("../../sample-projects/crowd.ron"));
    folder
}

#[test]
fn the_lock_and_the_airline_are_proved() {
    let ran = folder().run("check lock.ron --set N=any");
    assert_eq!(ran.status, 0, "{ran:?}");
    assert!(ran.stdout.contains("forall i in Robot: Robot[i].working -> owner == i"), "{ran:?}");

    let ran = folder().run("check airline.ron --set N=any --property no_double_booking --json");
    assert_eq!((ran.status, ran.verdicts()), (0, vec!["holds".to_owned()]));
    let (report, property) = (ran.json(), &ran.json()["properties"][0]);
    assert!(report["reachable_states"].is_null() && property["size"].is_null());
    assert!(property["lemmas"].as_array().unwrap().len() > 1);
    assert_eq!(property["cases"][0], json!({"name": "base", "status": "holds"}));
}

#[test]
fn the_crowd_is_safe_with_six_and_first_fails_with_seven() {
    let folder = folder();
    assert_eq!(folder.run("check crowd.ron --set N=6").status, 0);
    let ran = folder.run("check crowd.ron --set N=any --json");
    let property = &ran.json()["properties"][0];
    assert_eq!((ran.status, &property["verdict"], &property["size"]), (1, &json!("fails"), &json!(7)));
    assert_eq!(property["trace"]["states"][2]["Visitor[7].state"], "aboard");
}

#[test]
fn a_kept_configuration_is_proved_and_the_other_properties_are_offered_a_sweep() {
    let folder = folder();
    folder
        .run("synthesize distributor.ron --configure Receiver.collect,Receiver.stay --output safe.ron --save-as found");
    let ran = folder.run("check safe.ron --set N=any --configuration found --json");
    assert_eq!((ran.status, ran.verdicts().join(" ")), (3, "unknown unknown holds unknown unknown".to_owned()));
    assert!(ran.json()["properties"][0]["reason"].as_str().unwrap().contains("not an invariant"));
    assert!(ran.stdout.contains("--sweep N="));
}

#[test]
fn a_false_lemma_is_refuted_and_one_with_a_mistake_is_placed() {
    let folder = folder();
    let with_lemma = |text: &str| {
        folder.write(
            "lemma.ron",
            LOCK.replace("    properties:", &format!("lemmas: [(name: \"guess\", text: \"{text}\")],\nproperties:")),
        );
        folder.run("check lemma.ron --set N=any --json")
    };
    let ran = with_lemma("owner == none");
    let lemma = &ran.json()["lemmas"][0];
    assert_eq!((ran.status, ran.verdicts()), (1, vec!["holds".to_owned()]));
    assert_eq!((&lemma["size"], lemma["trace"]["states"].as_array().unwrap().len()), (&json!(1), 3));
    let ran = with_lemma("true and ownr == none");
    assert!(ran.status == 2 && ran.stderr.contains(":42: error: unknown name \"ownr\""), "{ran:?}");
}

#[test]
fn arithmetic_on_indices_is_named() {
    let folder = folder();
    folder.write("ring.ron", LOCK.replace("\"owner == none\"", "\"owner == none and self % 2 == 1\""));
    let ran = folder.run("check ring.ron --set N=any");
    assert!(ran.status == 3 && ran.stdout.contains("arithmetic on the indices of Robot"), "{ran:?}");
}

#[test]
fn a_certificate_is_written_only_for_a_proof() {
    let folder = folder();
    assert_eq!(folder.run("check lock.ron --set N=any --certificate lock.smt2").status, 0);
    assert!(folder.read("lock.smt2").contains("(declare-sort |agents of Robot| 0)"));
    let ran = folder.run("check distributor.ron --set N=any --certificate none.smt2");
    assert!(ran.status == 1 && ran.stderr.contains("nothing was proved") && !folder.path("none.smt2").exists());
    for (words, complaint) in [
        ("check lock.ron --certificate a.smt2", "needs a proof"),
        ("check lock.ron --set N=any --certificate lock.ron", "must end in .smt2"),
        ("check lock.ron --set N=any --certificate no/a.smt2", "does not exist"),
    ] {
        let ran = folder.run(words);
        assert!(ran.status == 2 && ran.stderr.contains(complaint), "{ran:?}");
    }
    assert_eq!(folder.read("lock.ron"), LOCK);
}
