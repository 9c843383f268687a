//! Pinning, saving and varying settings, and asking what would make them exist.

use serde_json::json;

use crate::Folder;

const BOTH: &str = "synthesize distributor.ron --configure Receiver.collect,Receiver.stay";

#[test]
fn pinned_setting_is_kept() {
    let folder = Folder::new();
    let ran = folder.run(&format!("{BOTH} --pin Receiver.collect=go --json --output out.csv --output out.ron"));
    assert_eq!(ran.json()["pinned"], json!([{"agent": "Receiver", "action": "collect", "guard": "go"}]));
    assert!(ran.json()["settings"].as_array().unwrap().iter().all(|setting| setting["action"] == "stay"));
    assert!(folder.read("out.csv").contains("Receiver.collect"));
    assert_eq!(folder.run("check out.ron").status, 0);
    assert_eq!(folder.run(&format!("{BOTH} --pin Receiver.collect=false --pin Receiver.stay=true")).status, 1);

    let misspelt = folder.run(&format!("{BOTH} --pin Receiver.collect=og"));
    assert!(misspelt.stderr.starts_with("setting Receiver.collect:1:1: error"), "{misspelt:?}");
    assert_eq!((misspelt.status, folder.run(&format!("{BOTH} --pin collect")).status), (2, 2));
}

#[test]
fn further_solutions_differ_until_there_are_no_more() {
    let solution = |number| {
        let words = "synthesize bridge.ispl --configure West.enter,East.enter --json --solution";
        Folder::new().run(&format!("{words} {number}")).json()
    };
    assert_ne!(solution(1)["settings"], solution(2)["settings"]);
    assert_eq!([1, 50].map(|number| solution(number)["repeated"].clone()), [false, true]);
}

#[test]
fn saved_configuration_is_in_force_only_when_named() {
    let folder = Folder::new();
    let save = format!("{BOTH} --save-as turns --output distributor.ron");
    assert_eq!(folder.ask(&save, &["served", "leaves", "exclusive", "knows_alone", "permission_ends"]).status, 0);
    assert_eq!(folder.read("distributor.ron").matches("off: true").count(), 3);
    assert_eq!(folder.run(&save).status, 0);
    assert_eq!(folder.read("distributor.ron").matches("\"turns\"").count(), 1);
    assert_eq!(folder.run("check distributor.ron").status, 1);
    assert_eq!(folder.run("check distributor.ron --configuration turns").status, 0);
    let run = folder.run("simulate distributor.ron --configuration turns --steps 200 --json").json();
    let collects = |state: &serde_json::Value, number| state[format!("Receiver[{number}].state")] == "collecting";
    assert!(!run["trace"]["states"].as_array().unwrap().iter().any(|state| collects(state, 1) && collects(state, 2)));
    assert_eq!(folder.run("convert distributor.ron applied.ron --configuration turns").status, 0);
    assert_eq!(folder.run("check applied.ron").status, 0);

    assert!(folder.run("check distributor.ron --configuration turn").stderr.contains("try \"turns\""));
    assert_eq!(folder.run(&format!("{BOTH} --save-as turns --output out.csv")).status, 2);
}

#[test]
fn suggestion_names_the_missing_action() {
    let folder = Folder::new();
    let words = "synthesize distributor.ron --configure Receiver.collect --suggest";
    let ran = folder.run(&format!("{words} --json"));
    assert_eq!((ran.status, &ran.json()["undecided"]), (1, &json!([])));
    assert!(
        ran.json()["suggestions"].as_array().unwrap().iter().any(|one| one["change"] == "also configure Receiver.stay")
    );
    assert!(folder.run(words).stdout.contains("\n  also configure Receiver.stay\n"));
}

/// Runs would end where the receiver is stuck, and `served` would hold for that reason alone.
#[test]
fn settings_that_strand_an_agent_are_an_error_and_no_solution() {
    for timing in ["Synchronous", "Interleaved"] {
        let folder = Folder::new();
        let stuck = r#"configurations: [(name: "stuck", settings: [
            (agent: "Receiver", action: "stay", guard: "false"), (agent: "Receiver", action: "collect", guard: "false"),
        ])],"#;
        let text =
            folder.read("distributor.ron").replace("version: 1,", &format!("version: 1, timing: {timing}, {stuck}"));
        folder.write("stuck.ron", text);
        let ran = folder.run("check stuck.ron --configuration stuck --property served --json");
        assert_eq!((ran.status, ran.verdicts()), (2, vec!["error".to_owned()]));
        assert!(ran.stderr.contains("Receiver[1] is left without a legal action"), "{ran:?}");

        for output in ["out.ron", "out.ispl", "out.prism"] {
            let ran = folder.run(&format!("convert stuck.ron {output} --configuration stuck"));
            assert!(ran.status == 2 && ran.stderr.contains("without a legal action"), "{ran:?}");
            assert!(!folder.path(output).exists());
        }

        let pins = "--pin Receiver.stay=false --pin Receiver.collect=false";
        let ran =
            folder.run(&format!("synthesize stuck.ron {pins} --configure Receiver.leave --property exclusive --json"));
        assert_eq!(ran.json()["verdict"], "impossible");
    }
}
